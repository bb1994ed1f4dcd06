"""The trades' own words, beyond the lexicon: their translations, and their abbreviations."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from babel import Locale

from data.catalogue.mots import cle_d_expression, racine, singulier_anglais
from data.texte import plier

Expression = tuple[str, ...]


def _lignes(nom: str) -> list[str]:
    lignes = Path(__file__).with_name(nom).read_text(encoding="utf-8").splitlines()
    return [ligne for ligne in lignes if ligne and not ligne.startswith("#")]


@cache
def _familles() -> dict[Expression, list[list[Expression]]]:
    francais, anglais = Locale("fr").languages, Locale("en").languages
    langues = [f"{francais[code]}, {anglais[code]}" for code in francais if len(str(code)) == 2]
    familles = defaultdict(list)
    for ligne in (*_lignes("dictionnaire.txt"), *langues):
        termes = [cle_d_expression(re.findall(r"[a-z]+|\d+", t)) for t in plier(ligne).split(",")]
        for terme in termes:
            familles[terme].append(termes)
    return familles


def equivalents(mots: Sequence[str]) -> list[Expression]:
    """The other ways to say these words."""
    cle = cle_d_expression(mots)
    formes = (cle, (*cle[:-1], singulier_anglais(mots[-1])), (*cle[:-1], racine(mots[-1])))
    familles = next(filter(None, map(_familles().get, formes)), [])
    return [*dict.fromkeys(terme for termes in familles for terme in termes if terme != cle)]


@cache
def abreviations_connues() -> dict[str, str]:
    return dict(ligne.split(" = ") for ligne in _lignes("abreviations.txt"))
