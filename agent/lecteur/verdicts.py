"""The ways in which reading a question can end."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.indicateurs.demande import Demande
from agent.lecteur.lien import Lien
from data.erreurs import Refus


@dataclass(frozen=True)
class Comprise:
    demande: Demande
    # Sentences for the explanation: corrected words, matched values, words set aside.
    remarques: tuple[str, ...] = ()
    # It leans on the previous question.
    suite: bool = False
    # By measure, the question's own word for it, where that is not its name.
    mots: dict[str, str] = field(default_factory=dict)
    # What each of its words was read as.
    liens: Sequence[Lien] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Precision:
    """Each of `choix` is a question that settles the doubt."""

    texte: str
    choix: tuple[str, ...]
    mots_incompris: tuple[str, ...] = ()
    # By choice, the word that it explains and the measure or axis that this word would mean.
    lecons: dict[str, tuple[str, str]] = field(default_factory=dict)
    suite: bool = False


@dataclass(frozen=True)
class Abstention:
    texte: str
    code: str
    mots_incompris: tuple[str, ...] = ()
    suggestions: tuple[str, ...] = ()
    suite: bool = False


Lecture = Comprise | Precision | Abstention | Refus
