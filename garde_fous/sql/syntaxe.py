"""Parses a cleaned query, and refuses any statement but a SELECT."""

import logging
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType

from data.langue import _
from data.structure import Dialecte
from garde_fous.erreurs import RequeteRefusee, forme_interdite
from garde_fous.sql.lexique import TexteSql

# Its warnings quote the query.
logging.getLogger("sqlglot").disabled = True

# Only these calls have a grammar of their own. sqlglot would otherwise model every function that
# it knows, and reorder, convert or drop its arguments on the way.
_APPELS_SPECIAUX = (
    *("CAST", "TRY_CAST", "EXTRACT", "TRIM", "SUBSTRING", "POSITION", "OVERLAY", "NORMALIZE"),
    "COLUMNS",
)
_APPELS_SPECIAUX_DE_TRINO = ("LISTAGG", "JSON_QUERY", "JSON_VALUE", "JSON_OBJECT")
_AUTRES_INSTRUCTIONS = """
    abort alter analyze attach begin call checkpoint cluster comment commit copy create deallocate
    declare delete desc describe detach discard do drop end exec execute explain export force grant
    import insert install listen load lock merge notify pragma prepare refresh reindex release
    replace reset revoke rollback savepoint set show start summarize truncate unload update upsert
    use vacuum"""


@dataclass(frozen=True)
class Arbre:
    racine: exp.Expr
    jetons: list[Token]
    # Where the parser read a table name, whether or not it kept it in the tree.
    debuts_de_tables: frozenset[int]


@cache
def _analyseur(dialecte: Dialecte) -> tuple[Dialect, Any]:
    grammaire = Dialect.get_or_raise(dialecte)
    parent: type[Parser] = grammaire.parser_class
    speciaux = _APPELS_SPECIAUX + (_APPELS_SPECIAUX_DE_TRINO if dialecte == "trino" else ())

    class Analyseur(parent):  # type: ignore[valid-type,misc]
        FUNCTIONS: dict[str, Any] = {}
        EXTRACT_FUNCTIONS: dict[str, Any] = {}
        FUNCTION_PARSERS = {n: f for n, f in parent.FUNCTION_PARSERS.items() if n in speciaux}
        # Outside Trino, `f(a -> 'b')` is no lambda: it reads a JSON column.
        LAMBDAS = {
            signe: construire
            for signe, construire in parent.LAMBDAS.items()
            if signe != TokenType.ARROW or dialecte == "trino"
        }
        debuts_de_tables: set[int]

        def _parse_table_parts(self, *args: Any, **options: Any) -> Any:
            debut = self._curr.start
            table = super()._parse_table_parts(*args, **options)
            if isinstance(table, exp.Table) and isinstance(table.this, exp.Identifier):
                table.meta["etendue"] = (debut, self._prev.end + 1)
                self.debuts_de_tables.add(debut)
            return table

        def _parse_group(self, *args: Any, **options: Any) -> Any:
            if groupe := super()._parse_group(*args, **options):
                groupe.meta["fin"] = self._prev.end + 1
            return groupe

        def _parse_simplified_pivot(self, *args: Any, **options: Any) -> Any:
            pivot = super()._parse_simplified_pivot(*args, **options)
            pivot.set("order", self._parse_order())
            pivot.set("limit", self._parse_limit())
            return pivot

    return grammaire, Analyseur(dialect=grammaire)


def lire_arbre(texte: TexteSql, dialecte: Dialecte) -> Arbre:
    grammaire, analyseur = _analyseur(dialecte)
    analyseur.debuts_de_tables = set()
    try:
        jetons = grammaire.tokenize(texte.sql)
        if jetons and jetons[0].text.lower() in _AUTRES_INSTRUCTIONS.split():
            raise lecture_seule()
        _verifier_le_decoupage(texte, jetons)
        (racine,) = analyseur.parse(jetons, texte.sql)
    except ParseError as cause:
        raise _illisible(cause.errors[0]["highlight"] if cause.errors else "") from None
    except (SqlglotError, ValueError, LookupError, AttributeError, TypeError, AssertionError):
        # On malformed input, sqlglot raises more than its own errors.
        raise _illisible("") from None
    if isinstance(racine, exp.DML | exp.DDL | exp.Command):
        raise lecture_seule()
    if not isinstance(racine, exp.Query | exp.Values | exp.Pivot):
        raise _illisible(texte.sql.split()[0])
    return Arbre(racine, jetons, frozenset(analyseur.debuts_de_tables))


def lecture_seule() -> RequeteRefusee:
    return RequeteRefusee(
        "lecture_seule",
        _("Vigie ne fait que lire les données : seul un SELECT est permis."),
        _("Écrivez un SELECT sur les tables autorisées."),
    )


def _verifier_le_decoupage(texte: TexteSql, jetons: list[Token]) -> None:
    """sqlglot must have skipped nothing, and ended each quotation where the engine will."""
    fin = 0
    fins_de_citations = set()
    for jeton in jetons:
        if saute := texte.sql[fin : jeton.start].strip():
            raise forme_interdite(saute)
        fin = jeton.end + 1
        if jeton.token_type == TokenType.IDENTIFIER or texte.sql[jeton.end] == "'":
            fins_de_citations.add(fin)
    if texte.sql[fin:].strip() or fins_de_citations != texte.fins_de_citations:
        raise _illisible("")


def _illisible(endroit: str | None) -> RequeteRefusee:
    return RequeteRefusee(
        "syntaxe",
        _("Erreur de syntaxe près de « {endroit} ».").format(endroit=endroit[:80])
        if endroit
        else _("La requête n'est pas du SQL lisible."),
        _("Écrivez un seul SELECT, sans texte autour, dans le dialecte de la source."),
    )
