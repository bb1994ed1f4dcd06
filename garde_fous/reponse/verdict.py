"""What the answer check is given, and what it finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from garde_fous.reponse.conventions import UnitesDeclarees
from garde_fous.resultat import Execution

Origine = Literal[
    "cellule", "calcul", "lignes", "requete", "question", "document", "fait", "aujourdhui"
]
# What a figure is to its cells. A `reste` is what a rate leaves of 100 %.
Genre = Literal["cellule", "somme", "moyenne", "part", "reste", "quotient", "ecart", "variation"]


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
    conventions: UnitesDeclarees = field(default_factory=UnitesDeclarees)
    # By position in `executions`, the units of a result whose columns the catalogue named.
    unites: Mapping[int, Sequence[str]] = field(default_factory=dict)
    # By the number in its name, such as `r2`, the position of a result that may be referred to.
    numeros: Mapping[int, int] = field(default_factory=dict)
    # False for a question back or an abstention, which may repeat the question's figures.
    affirme: bool = True


class Justification(NamedTuple):
    """Positions count from 0; `execution` is one in `Preuves.executions`."""

    origine: Origine
    execution: int | None = None
    ligne: int | None = None
    colonne: int | None = None


class RenvoiEcrit(NamedTuple):
    """What code wrote at `debut:fin` in place of a reference. A label has no `valeur`."""

    debut: int
    fin: int
    cellules: tuple[Justification, ...]
    valeur: float | None = None
    unite: str = ""
    # As the model wrote it; empty for a single cell.
    calcul: str = ""
    genre: Genre = "cellule"


class Chiffre(NamedTuple):
    """The figure at `debut:fin` of the answer, and its `Justification`."""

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
    # The typed figures that were found again by computing them.
    calculs: tuple[RenvoiEcrit, ...] = ()

    @property
    def conforme(self) -> bool:
        return not self.sans_preuve and not self.citations_inconnues
