"""What an engine says of its tables, before any policy."""

import re
import string
from dataclasses import dataclass
from functools import cached_property

from data.structure import Colonne, Dialecte, TypeColonne, citer

# Names that the guard gives to things start with this, and a query may not.
PREFIXE_RESERVE = "_vigie"

_MINUSCULES = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_TYPES: tuple[tuple[TypeColonne, str], ...] = (
    ("autre", r".*\]$|(array|map|row|struct|union|interval)\b"),
    ("booleen", r"bool"),
    ("horodatage", r"timestamp|(small)?datetime"),
    ("date", r"date$"),
    ("entier", r"(unsigned )?u?(tiny|small|medium|big|huge)? ?int(eger|\d+)?\b"),
    ("decimal", r"dec|num(eric|ber)?\b|real|double|float"),
    ("texte", r".*(char|text|clob|string)|enum|name$"),
)


@dataclass(frozen=True)
class CleDeclaree:
    """A foreign key. No target column means the target's primary key."""

    colonnes: tuple[str, ...]
    schema: str
    table: str
    colonnes_cibles: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Objet:
    """A table or a view."""

    schema: str
    nom: str
    colonnes: tuple[Colonne, ...]
    cle_primaire: tuple[str, ...] = ()
    liens: tuple[CleDeclaree, ...] = ()
    vue: bool = False
    # A view's SELECT or CREATE VIEW; empty when the engine does not tell.
    definition: str = ""
    # Each generated column, with SQL that names what it is computed from.
    calculees: tuple[tuple[str, str], ...] = ()
    # For each index, SQL that names the columns that it covers.
    index: tuple[str, ...] = ()
    # SQLite: the primary key is the rowid, or the table has no rowid. Rows are then in key order.
    cle_est_rowid: bool = False
    sans_rowid: bool = False
    description: str = ""
    # PostgreSQL: the tables, as (schema, name), that it inherits from or is a partition of.
    parents: tuple[tuple[str, str], ...] = ()
    partition: bool = False
    materialisee: bool = False
    # SQLite: the tables whose values this virtual or shadow table holds, in a form of its own.
    reflete: tuple[tuple[str, str], ...] = ()
    # Columns that a query reads through an expression, in place of the stored value.
    conversions: tuple[tuple[str, str], ...] = ()
    # PostgreSQL: a lock keeps this view's definition from being read.
    verrouillee: bool = False
    # PostgreSQL: it rests on a user's function or an extension's type, which look names up.
    exige_le_chemin: bool = False
    # DuckDB: the files that this view reads.
    fichiers: tuple[str, ...] = ()

    def __hash__(self) -> int:
        return hash((self.schema, self.nom))


@dataclass(frozen=True, kw_only=True)
class CatalogueDuMoteur:
    dialecte: Dialecte
    # What an author may write before the schema, and what the engine needs there.
    nom: str = ""
    prefixe: str = ""
    # Where a table without a schema is looked for, in order.
    schemas: tuple[str, ...]
    objets: tuple[Objet, ...]
    # DuckDB: files, as tables that only a view's definition may name.
    externes: tuple[Objet, ...] = ()

    @cached_property
    def par_nom(self) -> dict[tuple[str, str], Objet]:
        return {(objet.schema, objet.nom): objet for objet in self.objets}

    def ancetres(self, objet: Objet) -> list[Objet]:
        parents = [self.par_nom[nom] for nom in objet.parents if nom in self.par_nom]
        return [ancetre for parent in parents for ancetre in (parent, *self.ancetres(parent))]

    def cle(self, nom: str) -> str:
        return cle_de_nom(nom, self.dialecte)

    def chemin(self, objet: Objet) -> str:
        """The name that reaches it whatever the query calls its own tables."""
        return ".".join(citer(nom) for nom in (self.prefixe, objet.schema, objet.nom) if nom)

    def reference(self, objet: Objet) -> str:
        """How a query should write it."""
        return ".".join(map(citer, self._parties(objet)))

    def nom_court(self, objet: Objet) -> str:
        """How a policy should write it."""
        return ".".join(self._parties(objet))

    def _parties(self, objet: Objet) -> tuple[str, ...]:
        return (objet.nom,) if (objet.schema,) == self.schemas[:1] else (objet.schema, objet.nom)


def minuscules(nom: str) -> str:
    """The engines fold ASCII only: `É` and `é` are two names."""
    return nom.translate(_MINUSCULES)


def cle_de_nom(nom: str, dialecte: Dialecte, *, cite: bool = True) -> str:
    """Two names are the same to the engine when their keys are equal."""
    if dialecte == "trino":
        return nom.lower()
    return nom if cite and dialecte == "postgres" else minuscules(nom)


def colonne_de(nom: str, type_sql: str, description: str | None = None) -> Colonne:
    # An enumeration's labels are data, and may come from masked values or hidden rows.
    type_sql = re.sub(r"ENUM\((?:'(?:[^']|'')*'|[, ])*\)", "VARCHAR", type_sql)
    familles = (famille for famille, motif in _TYPES if re.match(motif, type_sql.lower()))
    return Colonne(nom, next(familles, "autre"), type_sql, description=description or "")
