"""The tables of a source, described the same way for every engine."""

import re
from dataclasses import dataclass
from typing import Literal

# sqlglot's names for them.
Dialecte = Literal["sqlite", "duckdb", "postgres", "trino"]
TypeColonne = Literal["texte", "entier", "decimal", "date", "horodatage", "booleen", "autre"]

# Words that at least one engine does not read as a bare name.
_RESERVES = frozenset(
    re.findall(
        r"\w+",
        """add all alter analyse analyze and anti any array as asc asof asymmetric at authorization
        autoincrement between binary both by case cast check collate collation column commit
        concurrently constraint create cross cube current_catalog current_date current_path
        current_role current_schema current_time current_timestamp current_user deallocate default
        deferrable delete desc describe distinct do drop else end escape except execute exists
        extract false fetch for foreign freeze from full glob grant group grouping having if ilike
        in index initially inner insert intersect into is isnull join lambda lateral leading left
        like limit listagg localtime localtimestamp natural normalize not nothing notnull null
        offset on only or order outer overlaps pivot placing positional prepare primary qualify
        raise recursive references returning right rollup select semi session_user set show similar
        skip some summarize symmetric system_user table tablesample then to trailing transaction
        trim true uescape union unique unnest unpack unpivot update user using values variadic
        verbose when where window with""",
    )
)


def citer(nom: str) -> str:
    """A name as SQL for any of the engines, quoted only where needed."""
    if re.fullmatch(r"[a-z_][a-z0-9_]*", nom) and nom not in _RESERVES:
        return nom
    return '"' + nom.replace('"', '""') + '"'


def ecrire_litteral(texte: str) -> str:
    return "'" + texte.replace("'", "''") + "'"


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
