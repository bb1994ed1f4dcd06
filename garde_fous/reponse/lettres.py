"""Whole numbers written in French or English words."""

import re


def _suite(mots: str, depart: int, pas: int = 1) -> dict[str, int]:
    return {mot: depart + rang * pas for rang, mot in enumerate(mots.split())}


UNITES = {
    **_suite("zero un deux trois quatre cinq six sept huit neuf dix", 0),
    **_suite("onze douze treize quatorze quinze seize", 11),
    **_suite("vingt trente quarante cinquante soixante septante huitante nonante", 20, 10),
    **_suite("one two three four five six seven eight nine ten eleven twelve", 1),
    **_suite("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13),
    **_suite("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    "une": 1,
    "vingts": 20,
}
CENTAINES = ("cent", "cents", "hundred")
ECHELLES = {
    **dict.fromkeys(("mille", "millier", "milliers", "thousand"), 10**3),
    **dict.fromkeys(("million", "millions"), 10**6),
    **dict.fromkeys(("milliard", "milliards", "billion", "billions"), 10**9),
    **dict.fromkeys(("trillion", "trillions"), 10**12),
}
# Round quantities, loose by nature.
PAQUETS = {
    **_suite("dizaine vingtaine trentaine quarantaine cinquantaine soixantaine", 10, 10),
    **{"douzaine": 12, "dozen": 12, "quinzaine": 15, "centaine": 100, "millier": 1000},
}
PARTS = {
    **_suite("moitie tiers quart cinquieme sixieme septieme huitieme neuvieme dixieme", 2),
    **_suite("half third quarter fourth", 2),
    **_suite("fourth fifth sixth seventh eighth ninth tenth", 4),
}

_MOT = "(?:{})".format("|".join(sorted({*UNITES, *CENTAINES, *ECHELLES}, key=len, reverse=True)))
# `et` joins only in `vingt et un`, and `and` only after a hundred or a thousand.
_JOINT = r"(?:[ -]|(?<=[te])[ -]et[ -](?=une?\b|onze)|(?:(?<=hundred)|(?<=thousand)) and )"
EN_LETTRES = rf"{_MOT}\b(?:{_JOINT}{_MOT}\b){{0,24}}"


def valeur_en_lettres(passage: str) -> tuple[int, int]:
    """The number, and the scale word that ends it (1 if none does)."""
    total = groupe = 0
    echelle, precedent = 1, ""
    for mot in re.findall(r"[a-z]+", passage):
        echelle = ECHELLES.get(mot, 1)
        if echelle > 1:
            total, groupe = total + (groupe or 1) * echelle, 0
        elif mot in CENTAINES:
            groupe = (groupe or 1) * 100
        elif mot.startswith("vingt") and precedent == "quatre":
            groupe += 80 - 4
        else:
            groupe += UNITES.get(mot, 0)
        precedent = mot
    return total + groupe, echelle
