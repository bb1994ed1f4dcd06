"""Finds the values that a refused query compares with a masked column.

A refused query may not parse, or even tokenise, so this reads it loosely and errs on the side of
hiding: once a masked column is in play, a value stays only if it sits in a condition on other,
ordinary columns. That also covers values that arrive by an alias, a subquery or VALUES.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from data.texte import plier

MASQUE = "[masque]"

_JETON = re.compile(
    r"""(?xs)
      (?P<commentaire> --[^\n]* | /\*.*?(?:\*/|\Z) | ```\w* )
    | (?P<texte> [eE]'(?:[^'\\]|\\.|'')*+'? | [xXnN]?'(?:[^']|'')*+(?:'(?:(?<=\w')\w++'?)?)?
               | \$(?P<balise>\w{0,32})\$.*?(?:\$(?P=balise)\$|\Z) | [‘’“«][^‘’”»]*[‘’”»]? )
    | (?P<cite> "(?:[^"]|"")*+"? | `[^`]*`? | \[[^\W\d][^\]\[']{0,128}\] )
    | (?P<parametre> (?<!:):[^\W\d]\w* )
    | (?P<nombre> \d[\w.]* )
    | (?P<nom> \w+ )
    | (?P<signe> \S )"""
)
_COUPURES = {
    "select", "from", "where", "on", "and", "or", "having", "when", "then", "else", "join",
    "using", "union", "intersect", "except", "values", "set", "qualify", "order", "group",
    "limit", "offset", "fetch", "with",
}  # fmt: skip
_COMPARAISONS = {
    "=", "<", ">", "~", "like", "ilike", "glob", "regexp", "match", "in", "is", "between", "to",
}  # fmt: skip
_MOTS_CLES = _COUPURES | _COMPARAISONS | {
    "all", "any", "as", "asc", "by", "case", "collate", "cross", "date", "desc", "distinct",
    "end", "escape", "exists", "false", "full", "inner", "left", "natural", "nocase", "not",
    "null", "outer", "right", "similar", "text", "timestamp", "true", "varchar",
}  # fmt: skip
_SANS_VALEURS = {"order", "group", "limit", "offset", "fetch"}


class _Jeton(NamedTuple):
    genre: str
    # Folded and unquoted for a name.
    nom: str
    debut: int
    fin: int

    @property
    def identifiant(self) -> bool:
        return self.genre == "cite" or (self.genre == "nom" and self.nom not in _MOTS_CLES)


_VIDE = _Jeton("signe", "", 0, 0)


@dataclass
class Caviardage:
    sql: str
    valeurs: set[str] = field(default_factory=set)
    parametres: set[str] = field(default_factory=set)


def _jetons(sql: str) -> list[_Jeton]:
    jetons = []
    for trouve in _JETON.finditer(sql):
        genre = trouve.lastgroup or ""
        nom = plier(trouve[0].strip('"`[]')) if genre in ("nom", "cite") else trouve[0]
        if genre != "commentaire":
            jetons.append(_Jeton(genre, nom, *trouve.span()))
    return [_VIDE, _VIDE, *jetons, _VIDE, _VIDE]


def _nom_court(nom: str) -> str:
    return plier(nom.rpartition(".")[2])


def _references_masquees(
    jetons: Sequence[_Jeton], masquees: Collection[str], tables: Collection[str]
) -> set[int]:
    """Positions of a masked column's name, unless it plainly belongs to another table."""
    citees = {jeton.nom for jeton in jetons} & set(map(_nom_court, tables))
    proprietaires: dict[str, set[str]] = {}
    for masquee in masquees:
        table = _nom_court(masquee.rpartition(".")[0])
        proprietaires.setdefault(_nom_court(masquee), set()).add(table)
    alias = {table: {table} for table in citees}
    for nomme, suivant in pairwise(jeton for jeton in jetons if jeton.nom != "as"):
        if nomme.nom in citees and suivant.identifiant:
            alias.setdefault(suivant.nom, set()).add(nomme.nom)
    positions = set()
    for i, jeton in enumerate(jetons):
        if jeton.genre in ("nom", "cite") and (a_risque := proprietaires.get(jeton.nom)):
            # An unknown qualifier may be a misspelt table.
            candidates = alias.get(jetons[i - 2].nom) if jetons[i - 1].nom == "." else citees
            if not candidates or a_risque & candidates:
                positions.add(i)
    return positions


def _noms_inventes(jetons: Sequence[_Jeton]) -> set[str]:
    """Aliases and column lists, any of which may stand for a masked column or for its value."""
    noms: set[str] = set()
    for i, (avant, jeton) in enumerate(pairwise(jetons), start=1):
        apres_une_valeur = avant.identifiant or avant.genre in ("texte", "nombre", "parametre")
        if not jeton.identifiant:
            continue
        fin = i + 1
        while jetons[fin].nom == ("(" if fin == i + 1 else ",") and jetons[fin + 1].identifiant:
            fin += 2
        cte = [suivant.nom for suivant in jetons[fin : fin + 3]] == [")", "as", "("]
        if cte or apres_une_valeur or avant.nom in ("as", ")", "end"):
            noms.update(nom.nom for nom in jetons[i:fin:2])
    return noms


def _conditions(jetons: Sequence[_Jeton]) -> Iterator[range]:
    """Cuts at clauses, at AND and OR, and at the commas and brackets that end an expression."""
    debut, profondeur, intervalle = 0, 0, False
    for i, jeton in enumerate(jetons):
        mot = jeton.nom if jeton.genre in ("nom", "signe") else ""
        profondeur += (mot == "(") - (mot == ")")
        if mot == "between" or (mot == "and" and intervalle):
            intervalle = mot == "between"
        elif mot in _COUPURES or profondeur < 0 or (mot in (",", ";") and not profondeur):
            yield range(debut, i)
            debut, profondeur = i, 0
    yield range(debut, len(jetons))


def _est_une_colonne(jetons: Sequence[_Jeton], i: int) -> bool:
    return jetons[i].identifiant and jetons[i + 1].nom not in (".", "(")


def _a_cacher(jetons: Sequence[_Jeton], masquees: set[int]) -> Iterator[_Jeton]:
    inventes = _noms_inventes(jetons)
    for condition in _conditions(jetons):
        colonnes = [i for i in condition if _est_une_colonne(jetons, i)]
        suspectes = [
            i
            for i in colonnes
            if i in masquees or (jetons[i].nom in inventes and jetons[i - 1].nom != "as")
        ]
        anodines = [i for i in colonnes if jetons[i].nom not in inventes]
        directe = not masquees.isdisjoint(condition)
        if not directe and (
            jetons[condition.start].nom in _SANS_VALEURS or (anodines and not suspectes)
        ):
            continue
        compare = False
        for i in condition:
            jeton = jetons[i]
            compare |= jeton.genre != "cite" and jeton.nom in _COMPARAISONS
            # "Martin" in double quotes, or with none, is a value to whoever wrote it.
            nue = _est_une_colonne(jetons, i) and i not in masquees
            nue &= jetons[i - 1].nom not in (".", "as")
            # A small number on its own is a position or a flag, as in `SELECT 1`.
            isole = not colonnes and (len(jeton.nom) > 2 or jetons[condition.start].nom == "when")
            if (
                jeton.genre in ("texte", "parametre")
                or (jeton.genre == "nombre" and (compare or directe or isole))
                or (nue and directe and (compare or jeton.genre == "cite"))
            ):
                yield jeton


def caviarder_sql(
    sql: str, masquees: Collection[str], tables: Collection[str], *, touchees: Collection[str] = ()
) -> Caviardage:
    """`tables` are the allowed ones; `touchees`, the masked columns that the guard saw in play."""
    jetons = _jetons(sql)
    references = _references_masquees(jetons, {*masquees, *touchees}, tables)
    caviardage = Caviardage(sql)
    noms = {jeton.nom for jeton in jetons}
    # A column list or a whole-row reference reaches a masked column without naming it.
    if not (references or touchees) and not (
        "natural" in noms and any(_nom_court(m.rpartition(".")[0]) in noms for m in masquees)
    ):
        return caviardage
    morceaux, position = [], 0
    for jeton in _a_cacher(jetons, references):
        if jeton.genre == "parametre":
            caviardage.parametres.add(jeton.nom[1:])
            continue
        valeur = sql[jeton.debut : jeton.fin]
        caviardage.valeurs.add(re.sub(r"^\w(?=')|^\$\w*\$|\$\w*\$$", "", valeur).replace("''", "'"))
        morceaux += [sql[position : jeton.debut], f"'{MASQUE}'"]
        position = jeton.fin
    caviardage.sql = "".join(morceaux) + sql[position:]
    return caviardage
