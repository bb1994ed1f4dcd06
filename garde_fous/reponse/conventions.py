"""What the catalogue says of a result's columns and values: units, sums and other names."""

import re
from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import dataclass, field

from data.catalogue import Catalogue
from data.catalogue.mots import developper
from data.catalogue.profil import ProfilTable
from data.texte import plier
from garde_fous.reponse.requete import FormuleDeColonne, lire_requete
from garde_fous.reponse.vocabulaire import GROUPE

_TABLE = re.compile(r'(?:"[^"]+"|\b[^\W\d]\w*)\.(?=["\w])')
_POURCENT = re.compile(
    r"%|pct|p(?:er|our)cent|(?<![a-z])(?:part|share|taux|rate|[eé]vol|variation|croissance|growth)"
)
_SANS_SOMME = ("taux", "note", "niveau")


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
        if 100 in formule.facteurs and (formule.quotient or _POURCENT.search(nom.lower())):
            # Litres per 100 km are computed alike: a share of rows, or its name, tells them apart.
            part = not formule.divise_par_une_colonne or _POURCENT.search(nom.lower())
            return "%" if part else ""
        return "" if formule.divise_par_une_colonne else self.unites.get(formule.signature, "")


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
            unites.setdefault(formule.signature, set()).add(mesure.unite)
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
