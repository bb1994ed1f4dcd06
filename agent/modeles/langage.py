"""A language model: an ADK agent calls the tools and drafts, and its draft is judged."""

from contextlib import aclosing
from dataclasses import dataclass
from functools import cache
from typing import Any

from google.adk.agents.invocation_context import InvocationContext
from google.adk.agents.llm_agent import LlmAgent
from google.adk.agents.run_config import RunConfig
from google.adk.events import Event
from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.plugins.plugin_manager import PluginManager
from google.adk.sessions import InMemorySessionService, Session
from google.adk.telemetry import ContentCapturingMode, TelemetryConfig
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types
from opentelemetry.trace import get_current_span

from agent.jugement.decision import Correction, juger, renoncer
from agent.modeles.historique import rappels
from agent.modeles.instruction import rediger
from agent.modeles.pannes import PanneDuModele
from agent.modeles.surveillance import ModeleSurveille
from agent.outils.appel import executer, recevoir
from agent.outils.declares import OUTILS
from agent.outils.outil import Outil, Retour
from agent.question.issue import Issue, LimiteAtteinte
from agent.question.question import Question, assainir

NOM_DE_L_AGENT = "analyste_sql"
# What a clone of `root_agent` may bring besides its model. None of it gets past the check.
_REPRIS = (
    *("generate_content_config", "planner", "before_model_callback", "after_model_callback"),
    "after_tool_callback",
)
# Result rows stay out of a host program's spans too.
_SANS_CONTENU = ContentCapturingMode.NO_CONTENT
_REGLAGES = RunConfig(telemetry=TelemetryConfig(capture_message_content=_SANS_CONTENU))
# In its default format, ADK copies the tools' schemas at each call, even for a span that it drops.
_REGLAGES_SANS_TRACE = RunConfig(
    telemetry=TelemetryConfig(
        capture_message_content=_SANS_CONTENU, genai_semconv_stability_opt_in="stable"
    )
)


@dataclass(frozen=True)
class ModeleDeLangage:
    nom: str
    # A caller's own client, its clone of `root_agent` and its runner's plugins.
    client: BaseLlm | None = None
    gabarit: LlmAgent | None = None
    greffons: PluginManager | None = None

    async def repondre(self, question: Question) -> Issue:
        contexte = self._contexte(question, await question.faire(rediger))
        brouillon = await _rediger(contexte, question.texte)
        issue = await question.faire(juger, brouillon, corrigeable=True)
        if not isinstance(correction := issue, Correction):
            return correction
        try:
            brouillon = await _rediger(contexte, correction.consigne)
        except (PanneDuModele, LimiteAtteinte):
            # It failed to correct its draft, but the result behind that draft is still good.
            return await question.faire(renoncer, correction.retenue)
        issue = await question.faire(juger, brouillon, corrigeable=False)
        assert isinstance(issue, Issue)
        return issue

    def _contexte(self, question: Question, instruction: str) -> InvocationContext:
        """An agent and a session for this question alone: nothing goes stale between servers."""

        async def refuser_les_autres(
            tool: BaseTool, args: dict[str, Any], tool_context: ToolContext
        ) -> Retour | None:
            # ADK also calls this for a name that matches no tool.
            if isinstance(tool, OutilAdk):
                return None
            return await question.faire(executer, recevoir(question, tool.name[:80], args), None)

        offerts = [outil for outil in OUTILS.values() if outil.offert(question)]
        repris = {nom: getattr(self.gabarit, nom) for nom in _REPRIS} if self.gabarit else {}
        agent = LlmAgent(
            name=NOM_DE_L_AGENT,
            model=ModeleSurveille(
                model=self.nom,
                impose=self.client,
                question=question,
                passe=[message(role, texte) for role, texte in rappels(question)],
            ),
            tools=[_Trousse([OutilAdk(outil, question) for outil in offerts])],
            # A function, because ADK would read braces in a plain string as placeholders.
            instruction=lambda _contexte: instruction,
            before_tool_callback=refuser_les_autres,
            # It has nobody to hand over to, which ADK would otherwise work out at each call.
            disallow_transfer_to_parent=True,
            disallow_transfer_to_peers=True,
            **repris,
        )
        trace = question.contexte.trace
        return InvocationContext(
            agent=agent,
            invocation_id=trace,
            session=Session(id=trace, app_name="agent", user_id="analyste"),
            session_service=InMemorySessionService(),
            run_config=_REGLAGES if get_current_span().is_recording() else _REGLAGES_SANS_TRACE,
            plugin_manager=self.greffons or PluginManager(),
        )


async def _rediger(contexte: InvocationContext, texte: str) -> str:
    """Sends `texte`, lets the model call its tools, and returns its last message, unchecked."""
    assert isinstance(contexte.agent, LlmAgent)
    evenements = contexte.session.events
    evenements.append(
        Event(invocation_id=contexte.invocation_id, author="user", content=message("user", texte))
    )
    async with aclosing(contexte.agent.run_async(contexte)) as suite:
        async for evenement in suite:
            evenements.append(evenement)
    return assainir(texte_de(evenements[-1].content))


class OutilAdk(BaseTool):
    """With no question, it only describes the tool."""

    def __init__(self, outil: Outil, question: Question | None = None) -> None:
        super().__init__(name=outil.nom, description=outil.description)
        self._outil, self._question = outil, question

    def _get_declaration(self) -> types.FunctionDeclaration:
        return _declaration(self._outil.nom)

    async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> Retour:
        if not (question := self._question):
            raise RuntimeError("Vigie's tools only run inside its agent.")
        # Received before any `await`, so that parallel calls keep the model's order.
        return await question.faire(executer, recevoir(question, self.name, args), self._outil)


class _Trousse(BaseTool):
    """Declares all the tools at once: one by one, each costs ADK a task and a context per call."""

    def __init__(self, outils: list[BaseTool]) -> None:
        super().__init__(name="outils", description="")
        self._outils = outils

    async def process_llm_request(
        self, *, tool_context: ToolContext, llm_request: LlmRequest
    ) -> None:
        llm_request.append_tools(self._outils)


@cache
def _declaration(nom: str) -> types.FunctionDeclaration:
    outil = OUTILS[nom]
    return types.FunctionDeclaration(
        name=nom, description=outil.description, parameters_json_schema=outil.schema
    )


def message(role: str, texte: str) -> types.Content:
    return types.Content(role=role, parts=[types.Part(text=texte)])


def texte_de(contenu: types.Content | None) -> str:
    parts = (contenu and contenu.parts) or []
    return "".join(part.text or "" for part in parts if not part.thought)
