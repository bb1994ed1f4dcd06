"""What a model makes of a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agent.indicateurs import Calcul
from agent.indicateurs.redaction import Cellule
from agent.question.tour import Document, OrigineDuChiffre
from agent.resultats.entete import Entete
from audit.journal.evenements import Statut
from data.erreurs import ErreurVigie, Refus
from garde_fous.resultat import Execution


class LimiteAtteinte(ErreurVigie):
    """The model used up what one question may cost."""


@dataclass(frozen=True, eq=False)
class Obtenu:
    """A query's result. It has a `calcul` if the query was compiled from the catalogue."""

    execution: Execution
    entetes: Sequence[Entete] = ()
    calcul: Calcul | None = None

    def origine(self, cellule: Cellule, requete: int) -> OrigineDuChiffre:
        """`requete` is its own position among the results shown."""
        return OrigineDuChiffre(
            debut=cellule.debut,
            fin=cellule.fin,
            origine="cellule",
            colonne=self.entetes[cellule.colonne].libelle,
            ligne=cellule.ligne + 1,
            valeur=self.execution.resultat["lignes"][cellule.ligne][cellule.colonne],
            requete=requete,
        )


@dataclass(frozen=True)
class Issue:
    statut: Statut
    reponse: str
    code: str = ""
    explication: str = ""
    # The results that it rests on, the main one last. Some may come from earlier questions.
    montres: Sequence[Obtenu] = ()
    provenances: Sequence[OrigineDuChiffre] = ()
    legende: Sequence[str] = ()
    documents: Sequence[Document] = ()
    # A language model's text failed the check, and the result was put in words instead.
    retenue: bool = False
    suggestions: Sequence[str] = ()
    mots_incompris: Sequence[str] = ()
    lecons: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # By measure, the question's own word for it.
    mots: Mapping[str, str] = field(default_factory=dict)
    # Whether it leans on the question before; None if the model cannot tell.
    suite: bool | None = None
    # The rule or the limit that ended it, for the log.
    refus: ErreurVigie | None = None


def echec(cause: ErreurVigie) -> Issue:
    statut: Statut = "refus" if isinstance(cause, Refus) else "erreur"
    refus = cause if isinstance(cause, Refus | LimiteAtteinte) else None
    return Issue(statut, str(cause), cause.code, refus=refus)
