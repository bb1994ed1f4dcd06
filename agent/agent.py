"""The public entry points. Both take `question.chemin`, so every runner gets the same checks."""

from collections.abc import AsyncGenerator, Iterator
from typing import Any

from google.adk.agents.invocation_context import InvocationContext
from google.adk.agents.llm_agent import LlmAgent
from google.adk.events import Event, EventActions
from google.adk.models.base_llm import BaseLlm
from google.adk.plugins.plugin_manager import PluginManager
from google.genai import types

from agent.modeles.choix import modele_configure
from agent.modeles.instruction import METHODE
from agent.modeles.langage import NOM_DE_L_AGENT, ModeleDeLangage, OutilAdk, message, texte_de
from agent.modeles.modele import Modele, modele_nomme
from agent.outils.declares import OUTILS
from agent.question.chemin import repondre
from agent.question.question import Appel, Question
from agent.question.tour import Tour
from data.erreurs import ErreurConfiguration
from garde_fous.acces.utilisateur import Utilisateur, utilisateur_local


class AnalysteSql(LlmAgent):
    """With no `model`, it uses the one that the environment names when a question is asked."""

    async def _run_async_impl(self, ctx: InvocationContext) -> AsyncGenerator[Event, None]:
        modele = _modele_de(self, ctx.plugin_manager)
        texte, conversation = texte_de(ctx.user_content), ctx.session.state.get("conversation")
        question = Question.posee(texte, utilisateur_local(), modele.nom, conversation)
        tour = await repondre(question, modele)
        commun: dict[str, Any] = {
            "invocation_id": ctx.invocation_id,
            "author": self.name,
            "branch": ctx.branch,
        }
        for contenu in _echanges(question.parcours.appels):
            yield Event(content=contenu, **commun)
        etat = EventActions(state_delta=tour.etat)
        yield Event(content=message("model", tour.parties.texte), actions=etat, **commun)


root_agent = AnalysteSql(
    name=NOM_DE_L_AGENT,
    # A function, because ADK would read braces in a plain string as placeholders.
    instruction=lambda _contexte: METHODE,
    tools=[OutilAdk(outil) for outil in OUTILS.values()],
)


async def demander(
    question: str,
    agent: LlmAgent = root_agent,
    conversation: str | None = None,
    source: str | None = None,
    *,
    utilisateur: Utilisateur | None = None,
) -> tuple[str, dict[str, Any]]:
    """Returns the checked text and the state. A failure is a `statut`, never an exception.

    Of an agent that is not `root_agent` or a clone of it, only the model is used.
    """
    try:
        modele, qui = _modele_de(agent), utilisateur or utilisateur_local()
        tour = await repondre(
            Question.posee(question, qui, modele.nom, conversation, source), modele
        )
    except ErreurConfiguration as cause:
        # `.env` is unreadable, so not even the log can be found.
        tour = Tour(question="", trace="", statut="erreur", code=cause.code, reponse=str(cause))
    return tour.parties.texte, tour.etat


def _modele_de(agent: LlmAgent, greffons: PluginManager | None = None) -> Modele:
    gabarit = agent if isinstance(agent, AnalysteSql) else None
    if isinstance(agent.model, BaseLlm):
        return ModeleDeLangage(agent.model.model, agent.model, gabarit, greffons)
    modele = modele_nomme(agent.model or modele_configure())
    de_langage = isinstance(modele, ModeleDeLangage)
    return ModeleDeLangage(modele.nom, None, gabarit, greffons) if de_langage else modele


def _echanges(appels: list[Appel]) -> Iterator[types.Content]:
    """The tool calls, for a runner's session to show."""
    for rang, appel in enumerate(appels):
        nom, cle = appel.outil, f"appel-{rang}"
        demande = types.FunctionCall(id=cle, name=nom, args=appel.arguments)
        retour = types.FunctionResponse(id=cle, name=nom, response=appel.retour)
        yield types.Content(role="model", parts=[types.Part(function_call=demande)])
        yield types.Content(role="user", parts=[types.Part(function_response=retour)])
