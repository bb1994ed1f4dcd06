"""The tables of a source, described the same way for every engine."""

from dataclasses import dataclass
from typing import Literal

# sqlglot's names for them.
Dialecte = Literal["sqlite", "duckdb", "postgres", "trino"]
TypeColonne = Literal["texte", "entier", "decimal", "date", "horodatage", "booleen", "autre"]


@dataclass(frozen=True)
class Colonne:
    nom: str
    type: TypeColonne
    type_sql: str
    masquee: bool = False
    description: str = ""


@dataclass(frozen=True)
class CleEtrangere:
    colonnes: tuple[str, ...]
    table_cible: str
    colonnes_cibles: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """`nom` is the policy's name for it; `reference` is its SQL, quoted where needed."""

    nom: str
    reference: str
    colonnes: tuple[Colonne, ...]
    cle_primaire: tuple[str, ...] = ()
    cles_etrangeres: tuple[CleEtrangere, ...] = ()
    vue: bool = False
    description: str = ""


@dataclass(frozen=True)
class Structure:
    dialecte: Dialecte
    tables: tuple[Table, ...]
