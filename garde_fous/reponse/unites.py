"""What the catalogue says of a result's columns and values: units, sums and other names."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from data.catalogue import Catalogue
from data.catalogue.mots import developper
from garde_fous.reponse.requete import FormuleDeColonne, lire_requete

_DEVISES = {
    "€": r"€|(?<![a-z])eur(?:os?)?(?![a-z])",
    "$": r"\$|(?<![a-z])(?:usd|dollars?)(?![a-z])",
    "£": r"£|(?<![a-z])(?:gbp|pounds)(?![a-z])",
    "¥": r"¥|(?<![a-z])jpy(?![a-z])",
    "CHF": r"(?<![a-z])chf(?![a-z])",
}
_DUREES = {"s": "secondes?|seconds?", "min": "min|minutes?", "h": "h|heures?|hours?"}
_DUREES["j"] = "j|jours?|days?"
_TABLE = re.compile(r'(?:"[^"]+"|\b[^\W\d]\w*)\.(?=["\w])')
_POURCENT = re.compile(
    r"%|pct|p(?:er|our)cent|(?<![a-z])(?:part|share|taux|rate|[eé]vol|variation|croissance|growth)"
)
_SANS_SOMME = ("prix", "taux", "note", "niveau")


@dataclass(frozen=True)
class UnitesDeclarees:
    # By `signature` of a measure's formula.
    unites: Mapping[Hashable, str] = field(default_factory=dict)
    # Stored columns whose totals may not be added up again: levels, rates, several currencies.
    sans_somme: frozenset[str] = frozenset()
    # By stored value, its translations and synonyms.
    autres_noms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def unite(self, formule: FormuleDeColonne, nom: str) -> str:
        """Empty unless the column is a percentage, or is computed as one of the measures is."""
        if formule.quotient and 100 in formule.facteurs:
            # Litres per 100 km are computed alike: only counts, or its name, make it a percentage.
            return "%" if not formule.colonnes_lues or _POURCENT.search(nom.lower()) else ""
        return "" if formule.divise_par_une_colonne else self.unites.get(signature(formule), "")


def signature(formule: FormuleDeColonne) -> Hashable:
    """A total, an average and a difference of the same thing share it, as they share a unit."""
    operandes = (formule.colonnes_lues, formule.facteurs - {1}, formule.diviseurs - {1})
    return tuple(frozenset(ensemble) for ensemble in operandes)


def conventions_de(catalogue: Catalogue, dialecte: str) -> UnitesDeclarees:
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
    return UnitesDeclarees(sures, frozenset(sans_somme), noms)


def devises_dans(texte: str) -> set[str]:
    return {devise for devise, motif in _DEVISES.items() if re.search(motif, texte.lower())}


def unite_de_temps(mot: str) -> str:
    return next((unite for unite, motif in _DUREES.items() if re.fullmatch(motif, mot)), "")
