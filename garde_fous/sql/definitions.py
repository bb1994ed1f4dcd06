"""Reads the SQL that an engine keeps for its views, generated columns and indexes."""

from data.structure import Dialecte
from garde_fous.catalogue import minuscules
from garde_fous.sql.lexique import lexemes


def noms_cites(sql: str, dialecte: Dialecte) -> set[str]:
    """Every word that could be a column's name, in lower case."""
    return {_nom(piece) for genre, piece in lexemes(sql, dialecte) if genre in ("mot", "cite")}


def colonnes_calculees(creation: str, dialecte: Dialecte) -> tuple[tuple[str, str], ...]:
    """The generated columns of a CREATE TABLE, each with what follows its AS."""
    definitions: list[list[str]] = [[]]
    profondeur = 0
    for genre, piece in lexemes(creation, dialecte):
        profondeur -= piece == ")"
        if piece == "," and profondeur == 1:
            definitions.append([])
        elif profondeur and genre not in ("blanc", "commentaire"):
            # The AS of a CAST lies deeper.
            definitions[-1].append("" if piece.upper() == "AS" and profondeur == 1 else piece)
        profondeur += piece == "("
    return tuple(
        (_nom(pieces[0]), " ".join(pieces[pieces.index("") + 1 :]))
        for pieces in definitions
        if "" in pieces
    )


def requete_de_vue(definition: str, dialecte: Dialecte) -> str:
    """The SELECT of a CREATE VIEW."""
    if not definition.lstrip().upper().startswith("CREATE"):
        return definition
    pieces = [piece for _genre, piece in lexemes(definition, dialecte)]
    debut = next((rang for rang, piece in enumerate(pieces) if piece.upper() == "AS"), 0)
    return "".join(pieces[debut + 1 :])


def _nom(piece: str) -> str:
    if piece[0] in "\"'`[":
        piece = piece[1:-1].replace(piece[-1] * 2, piece[-1])
    return minuscules(piece)
