"""Reduces a query to text that the parser and the engine cannot read differently.

Comments are dropped, and the quoting forms on which they could disagree are refused.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime

from data.langue import _
from data.structure import Dialecte, ecrire_litteral
from garde_fous.catalogue import PREFIXE_RESERVE
from garde_fous.erreurs import (
    RequeteRefusee,
    forme_interdite,
    parametre_inutilisable,
    trop_complexe,
)
from garde_fous.resultat import Parametre

LONGUEUR_MAX = 50_000
PROFONDEUR_MAX = 40

_BLANCS = r"\s\u200b-\u200f\u2060\ufeff"
_MOT = rf"[^\x00-/:-@\[-^`{{-\x7f{_BLANCS}]+"
_CLOTURE = re.compile(
    r"(`{3,}|~{3,})(?:[\w-]*[ \t]*\r?\n|sql\b)?(.*?)\1\s*;?", re.DOTALL | re.IGNORECASE
)
_ILLISIBLE = re.compile(r"[\x00\ud800-\udfff]")


def _motif(autres_citations: str = "") -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<commentaire>--[^\r\n]*|/\*.*?(?:\*/|\Z))
        |(?P<blanc>[{_BLANCS}]+)
        |(?P<cite>'[^']*(?:''[^']*)*'|"[^"]*(?:""[^"]*)*"{autres_citations})
        |(?P<mot>{_MOT})
        |(?P<parametre>:[A-Za-z_]\w*)
        |(?P<signe>::|\#>|[-+*/%<>=!~^&|@?.,:;()\[\]{{}}])
        |(?P<inconnu>.)""",
        re.VERBOSE | re.DOTALL,
    )


_MOTIF = _motif()
_MOTIF_SQLITE = _motif(r"|`[^`]*(?:``[^`]*)*`|\[[^\]]*\]")


@dataclass
class TexteSql:
    """Parameters are spelt out in both texts, so that the checks see ordinary literals."""

    # The author's text, for people.
    affiche: str = ""
    # The text that is checked, and run once its tables are replaced.
    sql: str = ""
    # Where each string and quoted name ends in `sql`.
    fins_de_citations: set[int] = field(default_factory=set)
    # Where each parameter's value stands in `sql`, and its name.
    parametres: list[tuple[int, int, str]] = field(default_factory=list)


def lexemes(sql: str, dialecte: Dialecte) -> list[tuple[str, str]]:
    """Each piece of the text, after its kind."""
    motif = _MOTIF_SQLITE if dialecte == "sqlite" else _MOTIF
    return [(piece.lastgroup or "", piece[0]) for piece in motif.finditer(sql)]


def nettoyer(requete: str, dialecte: Dialecte, parametres: Mapping[str, Parametre]) -> TexteSql:
    if len(requete) > LONGUEUR_MAX:
        raise trop_complexe()
    if illisible := _ILLISIBLE.search(requete):
        raise _caractere_inattendu(illisible[0])
    requete = requete.strip()
    if cloture := _CLOTURE.fullmatch(requete):
        requete = cloture[2].strip()
    pieces = _une_seule_instruction(lexemes(requete, dialecte))
    _verifier(pieces)
    texte = TexteSql()
    for genre, piece in pieces:
        propre = piece
        if genre == "parametre" and piece[1:] in parametres:
            nom = piece[1:]
            piece = _ecrire_parametre(nom, parametres[nom], dialecte)
            propre = f" {piece} "
            debut = len(texte.sql) + 1
            texte.parametres.append((debut, debut + len(piece), nom))
            if piece.endswith("'"):
                texte.fins_de_citations.add(debut + len(piece))
        elif genre == "commentaire" or (genre == "blanc" and piece.strip(" \t\r\n")):
            propre = " "
        elif genre == "cite":
            texte.fins_de_citations.add(len(texte.sql) + len(piece))
        texte.affiche += piece
        texte.sql += propre
    return texte


def marque_de_parametre(dialecte: Dialecte, numero: int) -> str:
    return "?" if dialecte in ("sqlite", "trino") else f"${numero}"


def _une_seule_instruction(pieces: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Drops the final semicolons and what follows them, which can only be comments."""
    utiles = [
        i
        for i, (genre, piece) in enumerate(pieces)
        if genre not in ("blanc", "commentaire") and piece != ";"
    ]
    if not utiles:
        raise RequeteRefusee("requete_vide", _("La requête est vide."), _("Écrivez un SELECT."))
    if ("signe", ";") in pieces[utiles[0] : utiles[-1]]:
        raise RequeteRefusee(
            "plusieurs_requetes",
            _("Une seule requête est permise à la fois."),
            _("Écrivez un seul SELECT ; WITH et UNION ALL permettent d'en réunir plusieurs."),
        )
    return [piece for piece in pieces[: utiles[-1] + 1] if piece != ("signe", ";")]


def _verifier(pieces: list[tuple[str, str]]) -> None:
    profondeur = 0
    precedente = ""
    for genre, piece in pieces:
        if genre == "inconnu":
            raise _caractere_inattendu(piece)
        if genre == "signe":
            profondeur += (piece in "([{") - (piece in ")]}")
            if profondeur > PROFONDEUR_MAX:
                raise trop_complexe()
            if profondeur < 0:
                raise _caractere_inattendu(piece)
        elif genre == "cite" and _citation_ambigue(precedente, piece):
            raise forme_interdite(precedente[-2:] + piece)
        if genre in ("mot", "cite") and piece.lstrip("'\"`[").lower().startswith(PREFIXE_RESERVE):
            raise forme_interdite(piece)
        if genre not in ("blanc", "commentaire"):
            precedente = precedente + piece if piece == "&" else piece


def _citation_ambigue(precedente: str, citation: str) -> bool:
    """A backslash escapes the quote in E'…' and in a string continuing it; U&"…" hides names."""
    if precedente.lower() == "u&":
        return True
    apres_un_e = precedente.lower().lstrip("0123456789_") == "e"
    return "\\'" in citation and (apres_un_e or precedente.endswith("'"))


def _ecrire_parametre(nom: str, valeur: Parametre, dialecte: Dialecte) -> str:
    match valeur:
        case None:
            return "NULL"
        case bool():
            return str(valeur).upper()
        case str() if len(valeur) <= LONGUEUR_MAX and not _ILLISIBLE.search(valeur):
            return ecrire_litteral(valeur)
        case int() | float() if abs(valeur) < 1e300 and math.isfinite(valeur):
            # Bare, a negative number after a minus sign would open a comment.
            return f"({valeur})" if str(valeur).startswith("-") else str(valeur)
        case date():
            prefixe = "TIMESTAMP " if isinstance(valeur, datetime) else "DATE "
            return f"{'' if dialecte == 'sqlite' else prefixe}'{valeur}'"
    raise parametre_inutilisable(nom)


def _caractere_inattendu(caractere: str) -> RequeteRefusee:
    lisible = caractere if caractere.isprintable() else f"U+{ord(caractere):04X}"
    return RequeteRefusee(
        "syntaxe",
        _("Caractère inattendu ou jamais refermé dans la requête : {signe}").format(signe=lisible),
        _("Écrivez les textes entre apostrophes, et les noms entre guillemets doubles."),
    )
