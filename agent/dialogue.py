"""Asks the agent one question."""

from contextlib import aclosing
from typing import Any

from google.adk.agents.llm_agent import LlmAgent
from google.adk.runners import Runner
from google.adk.sessions import InMemorySessionService

from agent.agent import AnalysteSql, root_agent
from agent.historique import message
from agent.question import Question, pendant
from agent.tour import Tour
from audit.contexte import Utilisateur, utilisateur_local
from audit.traces import activer_traces, portee
from data.erreurs import ErreurConfiguration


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
    if not isinstance(agent, AnalysteSql):
        agent = root_agent.clone(update={"model": agent.model})
    try:
        posee = Question(
            question, utilisateur or utilisateur_local(), agent.nom_du_modele, conversation, source
        )
        tour = await repondre(posee, agent)
    except ErreurConfiguration as cause:
        # `.env` is unreadable, so not even the log can be found.
        tour = Tour(question="", trace="", statut="erreur", code=cause.code, reponse=str(cause))
    return tour.parties.texte, tour.etat


async def repondre(question: Question, agent: AnalysteSql = root_agent) -> Tour:
    activer_traces()
    # A session per question: nothing is left in memory, and none goes stale between servers.
    runner = Runner(
        app_name="agent",
        agent=agent,
        session_service=InMemorySessionService(),
        auto_create_session=True,
    )
    evenements = runner.run_async(
        user_id="analyste",
        session_id=question.contexte.trace,
        new_message=message("user", question.texte or "?"),
    )
    with pendant(question), portee("vigie.question", question.contexte):
        async with aclosing(evenements):
            async for _evenement in evenements:
                pass
    return question.tour
