"""Currencies and units of measure, as a text or a column's name gives them."""

import re
from functools import lru_cache
from typing import NamedTuple

from data.texte import libelle, plier

_DEVISES = {
    "€": r"€|(?<![a-z])eur(?:os?)?(?![a-z])",
    "$": r"\$|(?<![a-z])(?:usd|cad|aud|dollars?)(?![a-z])",
    "USD": r"(?<![a-z])(?:usd(?![a-z])|us ?\$)|(?:\$|dollars?) us\b",
    "CAD": r"(?<![a-z])(?:cad(?![a-z])|ca?\$)|(?:\$|dollars?) ca\b",
    "AUD": r"(?<![a-z])(?:aud(?![a-z])|au?\$)",
    "£": r"£|(?<![a-z])(?:gbp|pounds)(?![a-z])",
    "¥": r"¥|(?<![a-z])(?:jpy|yens?)(?![a-z])",
    "CHF": r"(?<![a-z])chf(?![a-z])",
}
# By dimension, each unit's names and its size.
_UNITES: dict[str, dict[str, float]] = {
    "temps": {
        **{
            "s seconde second": 1,
            "min minute": 60,
            "h heure hour": 3600,
            "j jour day nuit night": 86_400,
        },
        **{"semaine week": 604_800, "mois month": 2_629_800, "an annee year": 31_557_600},
    },
    "masse": {
        **{"gramme gram": 0.001, "kg kilo": 1, "quintal quintaux": 100, "t tonne ton": 1000},
        **{"oz ounce": 0.0283495, "lb": 0.45359237},
    },
    "energie": {"wh": 1, "kwh": 1e3, "mwh": 1e6, "gwh": 1e9, "twh": 1e12},
    "puissance": {"kw kwc kwp": 1e3, "mw mwc mwp": 1e6, "gw gwc gwp": 1e9},
    "autonomie": {"mpg": 1},
    "longueur": {"cm": 0.01, "metre meter": 1, "km kmh kilometre": 1000, "mile mph": 1609.344},
    "surface": {"m2": 1, "acre": 4046.8564, "ha hectare": 10_000},
    "volume": {
        **{"l litre liter": 1, "gallon": 3.7854118, "hl hectolitre": 100, "m3": 1000},
        **{"bushel boisseau": 35.23907, "barrel baril": 158.9873},
    },
    "donnees": {"ko kb": 1e3, "mo mb": 1e6, "go gb": 1e9, "tb": 1e12},
}


class UniteDeMesure(NamedTuple):
    dimension: str
    taille: float


_PAR_NOM = {
    nom: UniteDeMesure(dimension, taille)
    for dimension, unites in _UNITES.items()
    for noms, taille in unites.items()
    for nom in noms.split()
}


@lru_cache(maxsize=256)
def devises_dans(texte: str) -> frozenset[str]:
    return frozenset(nom for nom, motif in _DEVISES.items() if re.search(motif, texte.lower()))


def unite_de_mesure(mot: str) -> UniteDeMesure | None:
    mot = plier(mot)
    return _PAR_NOM.get(mot) or (_PAR_NOM.get(mot.removesuffix("s")) if len(mot) > 2 else None)


@lru_cache(maxsize=2048)
def unite_du_nom(nom: str) -> UniteDeMesure | None:
    """That of `poids_kg` or `avg_days_to_hire`; `prix_min` and `ventes_par_jour` have none."""
    mots = re.split(r" (?:par|per|\d+) ", plier(libelle(nom)))[0].split()
    for mot in mots:
        unite = unite_de_mesure(mot)
        if unite and len(mot) > 1 and (unite.dimension != "temps" or mot.endswith("s")):
            return None if mot == "mois" else unite
    return None
