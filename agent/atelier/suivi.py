"""Questions answered in the background, so that a click or a reload interrupts nothing."""

import asyncio
import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from agent.atelier import conversations
from agent.atelier.conversations import Conversation
from agent.modeles.choix import modele_configure
from agent.question.fils import boucle_de_fond
from agent.question.tour import Tour
from data.erreurs import ErreurVigie
from garde_fous.acces.utilisateur import Utilisateur

# Imported with the first question: the welcome screen need not wait for them.
if TYPE_CHECKING:
    from agent.indicateurs import Demande
    from agent.modeles.modele import Modele

_verrou = threading.Lock()
_en_cours: dict[str, list["Suivi"]] = {}


class Suivi:
    """A question that waits for the earlier ones of its conversation, then runs."""

    def __init__(
        self,
        utilisateur: Utilisateur,
        conversation: Conversation,
        texte: str,
        modele: "Modele",
        requete: str = "",
        demande: "Demande | None" = None,
    ) -> None:
        from agent.question.bilan import tour_interrompu
        from agent.question.chemin import repondre
        from agent.question.question import Question, assainir

        posee = Question.posee(texte, utilisateur, modele.nom, conversation.id, conversation.source)
        # Stopped while it waits, it is still logged and stored in its conversation.
        self._question = replace(
            posee,
            contexte=replace(posee.contexte, conversation=conversation.id),
            requete=assainir(requete),
            demande=demande.model_dump(mode="json", exclude_defaults=True) if demande else None,
        )
        self._repondre = partial(repondre, self._question, modele)
        self._conversation = conversation.id
        self._tache: asyncio.Task[Tour] | None = None
        self.termine = threading.Event()
        # If the store is down, the question itself will say so.
        with suppress(ErreurVigie):
            conversations.ajouter(tour_interrompu(self._question))
        with _verrou:
            _en_cours.setdefault(self._conversation, []).append(self)
            boucle_de_fond().call_soon_threadsafe(self._demarrer)

    @property
    def tour(self) -> Tour:
        """Until it ends, only its question and its steps so far."""
        if self._tache and self.termine.is_set():
            return self._tache.result()
        question = self._question
        etapes = list(question.parcours.etapes)
        return Tour(question=question.texte_garde, trace=question.contexte.trace, etapes=etapes)

    @property
    def arrete(self) -> bool:
        return self._question.parcours.annulation.is_set()

    def _demarrer(self) -> None:
        with _verrou:
            devant = [suivi._tache for suivi in _en_cours[self._conversation] if suivi._tache]
        self._tache = asyncio.create_task(self._repondre(asyncio.wait(devant) if devant else None))
        self._tache.add_done_callback(self._finir)

    def _finir(self, _tache: asyncio.Task[Tour]) -> None:
        with _verrou:
            _en_cours[self._conversation].remove(self)
            if not _en_cours[self._conversation]:
                del _en_cours[self._conversation]
        self.termine.set()

    def arreter(self) -> None:
        """Cancels the model call and the query."""
        if not self.arrete:
            self._question.parcours.annulation.set()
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
    from agent.modeles.modele import modele_nomme

    return Suivi(utilisateur, conversation, texte, modele_nomme(modele or modele_configure()))


def executer(
    utilisateur: Utilisateur, conversation: Conversation, titre: str, requete: str
) -> Suivi:
    from agent.modeles.sans_lecture import SqlDonne

    return Suivi(utilisateur, conversation, titre, SqlDonne(), requete=requete)


def calculer(
    utilisateur: Utilisateur, conversation: Conversation, titre: str, demande: "Demande"
) -> Suivi:
    from agent.modeles.sans_lecture import DemandeDonnee

    return Suivi(utilisateur, conversation, titre, DemandeDonnee(demande), demande=demande)
