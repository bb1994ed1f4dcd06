"""The ways in which reading a question can end."""

from dataclasses import dataclass

from agent.indicateurs.demande import Demande
from data.erreurs import Refus
from data.langue import Langue


@dataclass(frozen=True)
class Comprise:
    demande: Demande
    langue: Langue
    # Sentences for the explanation: corrected words, matched values, what a follow-up kept.
    remarques: tuple[str, ...] = ()
    # It leans on the previous question.
    suite: bool = False
    # The fields of the demand that come from the previous question unchanged.
    gardes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Precision:
    """Each of `choix` is a question that settles the doubt."""

    texte: str
    choix: tuple[str, ...]
    langue: Langue


@dataclass(frozen=True)
class Abstention:
    texte: str
    code: str
    mots_incompris: tuple[str, ...]
    suggestions: tuple[str, ...]
    langue: Langue


Lecture = Comprise | Precision | Abstention | Refus
