"""Mends small typos, and only those: a real word is never turned into another."""

from collections.abc import Sequence
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from data.catalogue.lexique import concepts_de
from data.catalogue.mots import racine, singulier
from data.langue import Langue
from data.texte import plier


@cache
def _dictionnaire(langue: Langue) -> frozenset[str]:
    # Loaded at the first typo only: it takes a few tenths of a second.
    from spellchecker import SpellChecker

    return frozenset(mot if mot.isascii() else plier(mot) for mot in SpellChecker(language=langue))


def corriger(
    brut: str, langue: Langue, connus: Sequence[str], valeurs: Sequence[str]
) -> str | None:
    """The one known word that `brut` is a slip for."""
    mot = plier(brut)
    if len(mot) < 4:
        return None
    # People clip long words: `qualif`, `perm`, `honos`.
    debut, siens = singulier(mot), (*connus, *valeurs) if valeurs else ()
    entiers = [m for m in siens if len(m) > len(debut) + 2 and m.startswith(debut)]
    coupe = not brut.istitle() and (debut.endswith("o") or mot not in _dictionnaire(langue))
    if coupe and not concepts_de(mot) and len({*map(racine, entiers)}) == 1:
        return entiers[0]
    tolerance = 1 if len(mot) < 9 else 2
    # One letter turns Nantes into Mantes: in a stored name, a replaced letter is no typo.
    noms = [n for n in valeurs if len(mot) > 7 or len(n) != len(mot) or sorted(n) == sorted(mot)]
    tous = [*connus, *noms]
    candidats = [
        candidat
        for forme in {mot, debut}
        for candidat in process.extract(
            forme, tous, scorer=OSA.distance, score_cutoff=tolerance, limit=None
        )
    ]
    proches = [
        (distance, proche)
        for proche, distance, _rang in candidats
        if proche[0] == mot[0] and proche.isalpha()
        if len(proche) >= 4 and max(len(mot), len(proche)) > 4
    ]
    if not proches or mot in _dictionnaire(langue):
        return None
    meilleurs = sorted({proche for distance, proche in proches if distance == min(proches)[0]})
    if not all(proche.startswith(racine(meilleurs[0])) for proche in meilleurs):
        return None
    return min(meilleurs, key=lambda proche: proche.endswith("s") != mot.endswith("s"))
