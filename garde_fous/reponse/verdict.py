"""What the answer check is given, and what it finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from garde_fous.resultat import Execution

Origine = Literal["cellule", "lignes", "requete", "question", "document", "fait", "aujourdhui"]


@dataclass(frozen=True)
class Preuves:
    # Those of the whole conversation, the current ones last.
    questions: Sequence[str]
    executions: Sequence[Execution]
    # By id, the entries returned for this question. One counts only if the answer cites it.
    documents: Mapping[str, str]
    # Other trusted texts, such as a service's reply.
    faits: Sequence[str]
    aujourdhui: date
    # Stored values that the model was shown elsewhere. Digits in them are names, not figures.
    valeurs: Sequence[str] = ()


class Source(NamedTuple):
    """Positions count from 0; `execution` is one in `Preuves.executions`."""

    origine: Origine
    execution: int | None = None
    ligne: int | None = None
    colonne: int | None = None


class Chiffre(NamedTuple):
    """The figure at `debut:fin` of the answer, and its `Source`."""

    debut: int
    fin: int
    texte: str
    origine: Origine
    execution: int | None = None
    ligne: int | None = None
    colonne: int | None = None


@dataclass(frozen=True)
class Verdict:
    chiffres: tuple[Chiffre, ...]
    # As written in the answer: figures that nothing supports, or given to the wrong row.
    sans_preuve: tuple[str, ...]
    citations: tuple[str, ...]
    citations_inconnues: tuple[str, ...]

    @property
    def conforme(self) -> bool:
        return not self.sans_preuve and not self.citations_inconnues
