"""Questions answered in the background, so that a click or a reload interrupts nothing."""

import asyncio
import threading
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from agent.choix_du_modele import SANS_MODELE, modele_configure
from agent.conversations import Conversation
from agent.fils import boucle_de_fond, en_fil
from audit.contexte import Utilisateur

# Imported with the first question: the welcome screen need not wait for the local model.
if TYPE_CHECKING:
    from agent.question import Question

_verrou = threading.Lock()
_en_cours: dict[str, list["Suivi"]] = {}


class Suivi:
    """A question that waits for the earlier ones of its conversation, then runs."""

    def __init__(self, question: "Question", requete: str | None = None) -> None:
        self.question = question
        self.termine = threading.Event()
        self._requete = requete
        self._tache: asyncio.Task[None] | None = None
        self._conversation = question.contexte.conversation
        with _verrou:
            _en_cours.setdefault(self._conversation, []).append(self)
            boucle_de_fond().call_soon_threadsafe(self._demarrer)

    def _demarrer(self) -> None:
        with _verrou:
            devant = [suivi._tache for suivi in _en_cours[self._conversation] if suivi._tache]
        self._tache = asyncio.create_task(self._repondre(devant))
        self._tache.add_done_callback(self._finir)

    async def _repondre(self, devant: list[asyncio.Task[None]]) -> None:
        question = self.question
        # Stopped while it waits, it is still logged and stored.
        async with question.menee():
            if devant:
                await asyncio.wait(devant)
            if self._requete is None:
                dialogue = await en_fil(lambda: import_module("agent.dialogue"))
                await dialogue.repondre(question)
            else:
                from agent.edition import executer_a_la_main

                await question.faire(partial(executer_a_la_main, question, self._requete))

    def _finir(self, _tache: asyncio.Task[None]) -> None:
        with _verrou:
            _en_cours[self._conversation].remove(self)
            if not _en_cours[self._conversation]:
                del _en_cours[self._conversation]
        self.termine.set()

    def arreter(self) -> None:
        """Cancels the model call and the query."""
        if not self.question.annulation.is_set():
            self.question.annulation.set()
            boucle = boucle_de_fond()
            # One turn of the loop later, so that a task that was just created has started.
            boucle.call_soon_threadsafe(boucle.call_soon, self._annuler)

    def _annuler(self) -> None:
        assert self._tache
        self._tache.cancel()


def en_cours(conversation: Conversation) -> list[Suivi]:
    with _verrou:
        return list(_en_cours.get(conversation.id, ()))


def poser(
    utilisateur: Utilisateur, conversation: Conversation, texte: str, modele: str | None = None
) -> Suivi:
    return Suivi(_question(utilisateur, conversation, texte, modele or modele_configure()))


def executer(
    utilisateur: Utilisateur, conversation: Conversation, titre: str, requete: str
) -> Suivi:
    return Suivi(_question(utilisateur, conversation, titre, SANS_MODELE), requete)


def _question(
    utilisateur: Utilisateur, conversation: Conversation, texte: str, modele: str
) -> "Question":
    from agent.question import Question

    question = Question(texte, utilisateur, modele, conversation.id, conversation.source)
    question.tour.conversation = conversation.id
    return question
