"""A question, which no step changes, and the record of what happens on the way to its answer."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, Concatenate, ParamSpec, TypeVar

from agent.connaissance import Connaissance
from agent.question.discretion import sans_lignes
from agent.question.fils import en_fil
from agent.question.issue import Obtenu
from agent.question.tour import Etape, Jetons, Tour
from audit.contexte import Contexte
from audit.journal import journal
from audit.journal.evenements import DemandeRefusee, Evenement, QuestionPosee
from data.erreurs import ErreurVigie, Refus
from data.fuseau import fuseau_demande
from data.langue import Langue, en_langue, langue_courante
from garde_fous.acces.utilisateur import Utilisateur
from garde_fous.erreurs import RequeteRefusee
from garde_fous.question import LONGUEUR_MAX

T = TypeVar("T")
P = ParamSpec("P")


@dataclass(eq=False)
class Appel:
    """One tool call. Each has its own record, so that parallel calls lose nothing."""

    outil: str
    arguments: dict[str, Any]
    # Which model reply asked for it.
    rang: int = 0
    # For a query, the number in the name by which a model refers to its result: `r1`.
    numero: int = 0
    requete: str | None = None
    obtenu: Obtenu | None = None
    # The id of the ticket that it prepared.
    proposition: str = ""
    erreur: ErreurVigie | None = None
    retour: dict[str, Any] = field(default_factory=dict)


@dataclass
class Parcours:
    """Only grows. The page reads it while the question runs, and a failure leaves it whole."""

    appels: list[Appel] = field(default_factory=list)
    etapes: list[Etape] = field(default_factory=list)
    appels_modele: int = 0
    jetons: Jetons = field(default_factory=Jetons)
    # Events that change nothing on screen, kept for the next write.
    a_inscrire: list[Evenement] = field(default_factory=list)
    annulation: threading.Event = field(default_factory=threading.Event)
    instant: datetime = field(default_factory=lambda: datetime.now(UTC))
    debut: float = field(default_factory=time.monotonic)
    verrou: threading.Lock = field(default_factory=threading.Lock)

    def demarrer(self) -> None:
        """Time spent in a queue is not the question's own."""
        self.debut = time.monotonic()

    @property
    def duree_s(self) -> float:
        return time.monotonic() - self.debut

    @property
    def obtenus(self) -> list[Obtenu]:
        return [appel.obtenu for appel in self.appels if appel.obtenu]

    def a_appele(self, outil: str) -> bool:
        return any(appel.outil == outil for appel in self.appels)

    def signaler(self, libelle: str, **details: Any) -> None:
        self.etapes.append(Etape(libelle=libelle, **details))


@dataclass(frozen=True)
class Question:
    texte: str
    contexte: Contexte
    conversation_demandee: str
    langue: Langue
    parcours: Parcours
    # SQL or a typed query given in place of words, kept so that a failure can be retried.
    requete: str = ""
    demande: dict[str, Any] | None = None
    # Known once it is placed: its conversation so far, and its source's time zone.
    precedents: tuple[Tour, ...] = ()
    fuseau: str = ""
    # Known once it is admitted.
    connue: Connaissance | None = None
    aujourdhui: date | None = None

    @classmethod
    def posee(
        cls,
        texte: str,
        utilisateur: Utilisateur,
        modele: str,
        conversation: str | None = None,
        source: str | None = None,
    ) -> "Question":
        contexte = Contexte(utilisateur, source or "", "", modele)
        texte = assainir(texte).strip()
        question = cls(texte, contexte, conversation or "", langue_courante(), Parcours())
        question.noter(QuestionPosee(question=question.texte_garde))
        return question

    @property
    def texte_garde(self) -> str:
        """Enough of a text that is too long to show why it was refused."""
        return self.texte[: 2 * LONGUEUR_MAX]

    @property
    def connaissance(self) -> Connaissance:
        assert self.connue, "only an admitted question reaches a model"
        return self.connue

    @property
    def politique(self) -> str:
        return self.connue.source.politique.version if self.connue else ""

    async def faire(
        self, etape: Callable[Concatenate["Question", P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Runs a blocking step in a thread, in the question's language and time zone."""

        def travail() -> T:
            # The thread has its own copy of the context.
            fuseau_demande.set(lambda: self.fuseau)
            with en_langue(self.langue):
                return etape(self, *args, **kwargs)

        return await en_fil(travail, self.parcours.instant.timestamp())

    def noter(self, evenement: Evenement) -> None:
        # No lock: the event loop calls this, and must not wait for a thread's write.
        self.parcours.a_inscrire.append(evenement)

    def noter_refus(self, refus: ErreurVigie, requete: str = "") -> None:
        if isinstance(refus, Refus):
            if refus.inscrit:
                return
            refus.inscrit = True
        masquees = refus.colonnes_masquees if isinstance(refus, RequeteRefusee) else ()
        self.noter(
            DemandeRefusee(
                code=refus.code,
                message=refus.message,
                sql_propose=requete,
                colonnes_masquees=masquees,
            )
        )

    def inscrire(self, *evenements: Evenement, tour: Tour | None = None) -> None:
        """Writes what was noted, then `evenements`. `tour` is given with the outcome."""
        parcours = self.parcours
        with parcours.verrou:
            notes = parcours.a_inscrire[:]
            if tous := [*notes, *evenements]:
                executions = [obtenu.execution for obtenu in parcours.obtenus]
                connu = (tour, executions, self.contexte.listes, self.precedents)
                journal.inscrire(self.contexte, *(sans_lignes(e, *connu) for e in tous))
            del parcours.a_inscrire[: len(notes)]


def assainir(texte: str) -> str:
    """Neither a database nor JSON takes a NUL or half a surrogate pair."""
    return texte.encode(errors="replace").decode().replace("\0", "")
