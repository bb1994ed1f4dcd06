"""What running a query gives back."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

# Pydantic, which stores results, refuses the standard one before Python 3.12.
from typing_extensions import TypedDict

Parametre = str | int | float | bool | date | None
# The result holds a column's values, or figures computed over them, or rows that they chose.
Usage = Literal["montree", "agregee", "filtree"]
# A model is sent no more of a result: a figure that matches a later row does so by chance.
LIGNES_VUES = 50


class Resultat(TypedDict):
    """Plain JSON: numbers are numbers, dates ISO text, NaN and infinities null."""

    colonnes: list[str]
    lignes: list[list[Any]]
    tronque: bool
    colonnes_masquees: list[str]


@dataclass(frozen=True)
class Avertissement:
    """A mistake that runs without error."""

    code: str
    message: str


@dataclass(frozen=True)
class Sondage:
    """A look-up behind a warning. `colonne` is `table.colonne`."""

    sql: str
    table: str
    colonne: str
    usage: Usage
    valeur: str = ""
    lignes: int = 0
    duree_ms: float = 0


@dataclass(frozen=True, kw_only=True)
class Execution:
    """A result, and what the log and the answer check need to know about its query."""

    resultat: Resultat
    # The author's text without fences, its parameters spelt out: it can be run again as it is.
    requete: str
    # What the engine received, policy subqueries included.
    sql_execute: str
    # sqlglot's name for it.
    dialecte: str = "sqlite"
    tables: tuple[str, ...] = ()
    # Positions of the result's columns that hold NULL in place of a masked value.
    positions_masquees: tuple[int, ...] = ()
    # Positions of the result's columns that depend on no table, as in `SELECT 6318`.
    positions_constantes: tuple[int, ...] = ()
    # By `table.colonne`. A masked column is never read.
    colonnes_lues: dict[str, Usage] = field(default_factory=dict)
    avertissements: tuple[Avertissement, ...] = ()
    sondages: tuple[Sondage, ...] = ()
    duree_ms: float = 0

    @property
    def est_une_liste(self) -> bool:
        """Anything but a single row of figures computed over many: it may describe someone."""
        lignes = self.resultat["lignes"]
        if len(lignes) != 1:
            return bool(lignes)
        textes = {rang for rang, v in enumerate(lignes[0]) if not isinstance(v, int | float | None)}
        return "montree" in self.colonnes_lues.values() or not textes <= {
            *self.positions_constantes
        }


@dataclass(frozen=True)
class Decision:
    """What an accepted query would read."""

    tables: tuple[str, ...]
    colonnes_masquees: tuple[str, ...]
    colonnes_lues: dict[str, Usage] = field(default_factory=dict)
    # The subqueries that would stand for the tables whose rows are filtered.
    tables_filtrees: tuple[str, ...] = ()


@dataclass(frozen=True)
class Privileges:
    """The script that makes a least-privilege role, and what the current role has beyond it."""

    grants: str
    excedents: list[str]


def abreger(resultat: Resultat, lignes_max: int) -> Resultat:
    lignes = resultat["lignes"]
    return {
        **resultat,
        "lignes": lignes[:lignes_max],
        "tronque": resultat["tronque"] or len(lignes) > lignes_max,
    }
