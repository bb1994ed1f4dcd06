"""What the resolver knows about a table, a column or an expression."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from data.structure import Colonne
from garde_fous.catalogue import Objet

if TYPE_CHECKING:
    from garde_fous.sql.portee import PorteeDesNoms

# A column of a FROM item: the item's number in the query, and the column's rank.
Place = tuple[int, int]
# PostgreSQL sums "long" integers into decimals, and the others into integers.
Entier = Literal["", "court", "long"]


@dataclass(frozen=True, eq=False, kw_only=True)
class TableLisible:
    """A table under a policy."""

    objet: Objet
    nom: str
    # What stands for it after FROM: its full name, or the policy's subquery.
    sql: str
    masquees: frozenset[str] = frozenset()
    # The columns that identify a row: its primary key, or else the one that looks like it.
    cle: tuple[str, ...] = ()
    filtree: bool = False
    # Why a view cannot be read under this policy.
    obstacle: Literal["", "masque", "filtre", "opaque", "verrou"] = ""
    # For a view: what each of its columns is made from, and the columns that choose its rows.
    provenances: Mapping[str, "Champ"] = field(default_factory=dict)
    consultees: frozenset[str] = frozenset()

    @property
    def remplacee(self) -> bool:
        return self.sql.startswith("(")


class Origine(NamedTuple):
    """A stored column, reached through FROM items whose numbers tell apart two reads of a table."""

    chemin: tuple[int, ...]
    table: TableLisible
    colonne: Colonne


class ValeurCherchee(NamedTuple):
    table: TableLisible
    colonne: str
    valeur: str


class Champ(NamedTuple):
    nom: str = ""
    # The masked columns that it depends on, and whether it is more than one of them as it is.
    masques: frozenset[str] = frozenset()
    masque_transforme: bool = False
    # It depends on no table.
    constant: bool = True
    # Its text, when it is a string literal.
    texte: str = ""
    entier: Entier = ""
    origine: Origine | None = None
    # The column that it is, if it is just one, and those that it reads outside any aggregate.
    place: Place | None = None
    places: frozenset[Place] = frozenset()
    agrege: bool = False
    # The stored columns that it is made from: row by row, and only through an aggregate.
    montrees: frozenset[str] = frozenset()
    resumees: frozenset[str] = frozenset()

    def sans_provenance(self) -> "Champ":
        return self._replace(montrees=frozenset(), resumees=frozenset())

    def avec_provenance(self, autre: "Champ") -> "Champ":
        return self._replace(montrees=autre.montrees, resumees=autre.resumees)


INCONNU = Champ(constant=False)


def combiner(champs: Iterable[Champ]) -> Champ:
    """An expression computed from these."""
    masques = montrees = resumees = frozenset[str]()
    places: frozenset[Place] = frozenset()
    constant, agrege = True, False
    for champ in champs:
        masques |= champ.masques
        montrees |= champ.montrees
        resumees |= champ.resumees
        places |= champ.places
        constant &= champ.constant
        agrege |= champ.agrege
    return Champ(
        "",
        masques,
        bool(masques),
        constant,
        places=places,
        agrege=agrege,
        montrees=montrees,
        resumees=resumees,
    )


def superposer(premier: Champ, second: Champ) -> Champ:
    """A column that holds the values of one or the other, as in a UNION."""
    meme = premier.origine and second.origine and premier.origine[1:] == second.origine[1:]
    return combiner([premier, second])._replace(
        nom=premier.nom,
        masque_transforme=premier.masque_transforme or second.masque_transforme,
        entier=premier.entier and second.entier,
        origine=premier.origine if meme else None,
    )


@dataclass
class Sortie:
    """The columns of a query or of a FROM item."""

    champs: list[Champ] = field(default_factory=list)
    # It has further columns, whose names only the engine knows (PIVOT, COLUMNS).
    ouverte: bool = False
    # Its rows depend on a table.
    lit_une_table: bool = False
    # The ranks of columns that identify a row, when known. Empty for a single row.
    cle: frozenset[int] | None = None
    # When it passes its own FROM's rows on, one for one: that scope, and its columns there.
    detail: "tuple[PorteeDesNoms, list[Champ]] | None" = None


@dataclass(eq=False)
class Relation:
    """A FROM item."""

    numero: int
    nom: str
    sortie: Sortie
    table: TableLisible | None = None
    fonction: bool = False
