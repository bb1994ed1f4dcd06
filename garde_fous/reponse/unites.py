"""What the catalogue says of a result's columns and values: units, sums and other names."""

import re
from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from data.catalogue import Catalogue
from data.catalogue.mots import developper
from data.catalogue.profil import ProfilTable
from data.texte import libelle, plier
from garde_fous.reponse.requete import FormuleDeColonne, lire_requete
from garde_fous.reponse.vocabulaire import GROUPE

_DEVISES = {
    "€": r"€|(?<![a-z])eur(?:os?)?(?![a-z])",
    "$": r"\$|(?<![a-z])(?:usd|cad|aud|dollars?)(?![a-z])",
    "£": r"£|(?<![a-z])(?:gbp|pounds)(?![a-z])",
    "¥": r"¥|(?<![a-z])(?:jpy|yens?)(?![a-z])",
    "CHF": r"(?<![a-z])chf(?![a-z])",
}
# By dimension, each unit's names and its size.
_UNITES: dict[str, dict[str, float]] = {
    "temps": {
        **{"s seconde second": 1, "min minute": 60, "h heure hour": 3600, "j jour day": 86_400},
        **{"semaine week": 604_800, "mois month": 2_629_800, "an annee year": 31_557_600},
    },
    "masse": {
        **{"gramme gram": 0.001, "kg kilo": 1, "quintal quintaux": 100, "t tonne ton": 1000},
        **{"oz ounce": 0.0283495, "lb": 0.45359237},
    },
    "energie": {"wh": 1, "kwh": 1e3, "mwh": 1e6, "gwh": 1e9, "twh": 1e12},
    "longueur": {"cm": 0.01, "metre meter": 1, "km kmh kilometre": 1000, "mile mph": 1609.344},
    "surface": {"m2": 1, "acre": 4046.8564, "ha hectare": 10_000},
    "volume": {
        **{"l litre liter": 1, "gallon": 3.7854118, "hl hectolitre": 100, "m3": 1000},
        **{"bushel boisseau": 35.23907, "barrel baril": 158.9873},
    },
    "donnees": {"ko kb": 1e3, "mo mb": 1e6, "go gb": 1e9, "tb": 1e12},
}
_TABLE = re.compile(r'(?:"[^"]+"|\b[^\W\d]\w*)\.(?=["\w])')
_POURCENT = re.compile(
    r"%|pct|p(?:er|our)cent|(?<![a-z])(?:part|share|taux|rate|[eé]vol|variation|croissance|growth)"
)
_SANS_SOMME = ("taux", "note", "niveau")


class UniteDeMesure(NamedTuple):
    dimension: str
    taille: float


_PAR_NOM = {
    nom: UniteDeMesure(dimension, taille)
    for dimension, unites in _UNITES.items()
    for noms, taille in unites.items()
    for nom in noms.split()
}


@dataclass(frozen=True)
class UnitesDeclarees:
    # By `signature` of a measure's formula.
    unites: Mapping[Hashable, str] = field(default_factory=dict)
    # Stored columns whose totals may not be added up again: levels, rates, several currencies.
    sans_somme: frozenset[str] = frozenset()
    # By stored value, its translations and synonyms.
    autres_noms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # By stored column, the values that its profile lists.
    valeurs: Mapping[str, Set[str]] = field(default_factory=dict)

    def unite(self, formule: FormuleDeColonne, nom: str) -> str:
        """Empty unless the column is a percentage, or is computed as one of the measures is."""
        if formule.quotient and 100 in formule.facteurs:
            # Litres per 100 km are computed alike: a share of rows, or its name, tells them apart.
            return (
                "%" if not formule.divise_par_une_colonne or _POURCENT.search(nom.lower()) else ""
            )
        return "" if formule.divise_par_une_colonne else self.unites.get(signature(formule), "")


def signature(formule: FormuleDeColonne) -> tuple[frozenset[Any], ...]:
    """A total, an average and a difference of the same thing share it, as they share a unit."""
    operandes = (formule.colonnes_lues, formule.facteurs - {1}, formule.diviseurs - {1})
    return tuple(frozenset(ensemble) for ensemble in operandes)


def conventions_de(
    catalogue: Catalogue, dialecte: str, profils: Iterable[ProfilTable] = ()
) -> UnitesDeclarees:
    unites: dict[Hashable, set[str]] = {}
    sans_somme: set[str] = set()
    for mesure in catalogue.mesures.values():
        # Its columns may come from several tables, of which only the names matter here.
        expression = _TABLE.sub("", mesure.expression)
        (formule,) = lire_requete(f"SELECT {expression} FROM t", dialecte, ("",)).formules
        if formule.colonnes_lues and not formule.quotient:
            unites.setdefault(signature(formule), set()).add(mesure.unite)
        if len(formule.colonnes_lues) == 1 and (mesure.role in _SANS_SOMME or mesure.cloisons):
            sans_somme |= formule.colonnes_lues
    noms = {
        stockee: tuple(nom for motif in valeur.noms() for nom in developper(motif))
        for axe in catalogue.axes.values()
        for stockee, valeur in axe.valeurs.items()
    }
    sures = {cle: unite for cle, (unite, *autres) in unites.items() if not autres}
    valeurs: dict[str, set[str]] = {}
    for nom, profil in (colonne for table in profils for colonne in table.colonnes.items()):
        # `Autre` is a stored value, but more often a plain word.
        propres = (valeur for valeur in profil.valeurs if not GROUPE.fullmatch(plier(valeur)))
        valeurs.setdefault(nom.lower(), set()).update(propres)
    return UnitesDeclarees(sures, frozenset(sans_somme), noms, valeurs)


@lru_cache(maxsize=256)
def devises_dans(texte: str) -> frozenset[str]:
    return frozenset(nom for nom, motif in _DEVISES.items() if re.search(motif, texte.lower()))


def unite_de_mesure(mot: str) -> UniteDeMesure | None:
    mot = plier(mot)
    return _PAR_NOM.get(mot) or (_PAR_NOM.get(mot.removesuffix("s")) if len(mot) > 2 else None)


def unite_du_nom(nom: str) -> UniteDeMesure | None:
    """That of `poids_kg` or `avg_days_to_hire`; `prix_min` and `ventes_par_jour` have none."""
    mots = re.split(r" (?:par|per|\d+) ", plier(libelle(nom)))[0].split()
    for mot in mots:
        unite = unite_de_mesure(mot)
        if unite and len(mot) > 1 and (unite.dimension != "temps" or mot.endswith("s")):
            return None if mot == "mois" else unite
    return None
