"""Questions answered in the background, so that a click or a reload interrupts nothing."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable
from functools import cache
from importlib import import_module

from agent.choix_du_modele import SANS_MODELE, modele_configure
from agent.conversations import Conversation
from agent.edition import executer_a_la_main
from agent.fils import boucle_de_fond, en_fil
from agent.question import Question
from audit.contexte import Utilisateur

_verrou = threading.Lock()
_en_cours: dict[str, list["Suivi"]] = {}


class Suivi:
    """A question that waits for the previous one of its conversation, then runs."""

    def __init__(self, question: Question, travail: Callable[[], Awaitable[object]]) -> None:
        self.question = question
        self.termine = threading.Event()
        self._travail = travail
        self._tache: asyncio.Task[None] | None = None
        self._conversation = question.contexte.conversation
        with _verrou:
            file = _en_cours.setdefault(self._conversation, [])
            self._precedent = file[-1] if file else None
            file.append(self)
            boucle_de_fond().call_soon_threadsafe(self._demarrer)

    def _demarrer(self) -> None:
        self._tache = asyncio.create_task(self._repondre())
        self._tache.add_done_callback(self._finir)

    async def _repondre(self) -> None:
        if self._precedent and self._precedent._tache:
            await asyncio.wait([self._precedent._tache])
        await self._travail()

    def _finir(self, tache: asyncio.Task[None]) -> None:
        if not tache.cancelled() and (cause := tache.exception()):
            logging.getLogger(__name__).error("A question failed", exc_info=cause)
        self._precedent = None
        with _verrou:
            _en_cours[self._conversation].remove(self)
            if not _en_cours[self._conversation]:
                del _en_cours[self._conversation]
        self.termine.set()

    def arreter(self) -> None:
        """Cancels the model call and the query."""
        if not self.question.annulation.is_set():
            self.question.annulation.set()
            boucle_de_fond().call_soon_threadsafe(lambda: self._tache and self._tache.cancel())


def en_cours(conversation: Conversation) -> list[Suivi]:
    with _verrou:
        return list(_en_cours.get(conversation.id, ()))


@cache
def prechauffer() -> None:
    """Imports ADK while the analyst reads the page, instead of during the first question."""
    # After a pause, so that the page is sent first.
    minuterie = threading.Timer(0.5, import_module, ("agent.dialogue",))
    minuterie.daemon = True
    minuterie.start()


def poser(
    utilisateur: Utilisateur, conversation: Conversation, texte: str, modele: str | None = None
) -> Suivi:
    question = Question(texte, utilisateur, modele or modele_configure(), conversation.id)

    async def travail() -> None:
        dialogue = await en_fil(lambda: import_module("agent.dialogue"))
        await dialogue.repondre(question)

    return Suivi(question, travail)


def executer(
    utilisateur: Utilisateur, conversation: Conversation, titre: str, requete: str
) -> Suivi:
    question = Question(titre, utilisateur, SANS_MODELE, conversation.id)
    return Suivi(question, lambda: executer_a_la_main(question, requete))
