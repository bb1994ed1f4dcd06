"""The SQL fragments of a catalogue: naming columns, and finding what a fragment reads."""

from functools import lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from data.erreurs import ErreurConfiguration
from data.langue import _
from data.structure import Dialecte, citer


def alias_de(table: str) -> str:
    """A table's name inside a query: two schemas may hold the same table name."""
    return table.replace(".", "_")


def colonne_sql(table: str, colonne: str) -> str:
    return f"{citer(alias_de(table))}.{citer(colonne)}"


@lru_cache(maxsize=1024)
def analyser(fragment: str, dialecte: Dialecte) -> exp.Expr:
    """The tree is shared: copy it before changing it."""
    try:
        return sqlglot.parse_one(fragment, read=dialecte)
    except SqlglotError as cause:
        raise ErreurConfiguration(
            _("Le catalogue contient du SQL illisible : {sql}").format(sql=fragment),
            _("Corrigez cette expression dans le catalogue."),
        ) from cause


def colonnes_lues(fragment: str, dialecte: Dialecte) -> list[tuple[str, str]]:
    """(table alias, column) pairs."""
    if not fragment:
        return []
    return [(c.table, c.name) for c in analyser(fragment, dialecte).find_all(exp.Column)]


def valeurs_exigees(filtre: str, dialecte: Dialecte) -> tuple[str, ...]:
    """The texts of a filter written `column = 'a'` or `column IN ('a', 'b')`; else nothing."""
    arbre = analyser(filtre, dialecte)
    if not isinstance(arbre, exp.EQ | exp.In) or not isinstance(arbre.this, exp.Column):
        return ()
    valeurs = arbre.expressions if isinstance(arbre, exp.In) else [arbre.expression]
    return tuple(v.name for v in valeurs) if all(v.is_string for v in valeurs) else ()
