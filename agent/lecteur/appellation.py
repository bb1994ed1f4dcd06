"""A header, a stored value or a synonym, made ready for a question's words to be matched with."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from agent.lecteur.grammaire import liste
from agent.lecteur.lien import Cible
from agent.lecteur.oublis import CHIFFRES, UNITES, Sens, autour_de_la_tete, oublis_de
from data.catalogue import lexique
from data.catalogue.lexique import Unite, concept, natures_de
from data.catalogue.mots import mots_de

# A flag named with one of these says that something went wrong: `SLA` alone is its opposite.
_MANQUEMENTS = {"depasse", "retard", "echec"}
_AGENT = re.compile(r"(eur|er|or|iste)$")
_BANALES = ("generiques", "entites", "categories", "montants", "quantites", "verbes")


@dataclass(frozen=True)
class Usage:
    """How a name may be said."""

    # Otherwise some of its words are enough.
    entier: bool = True
    doute: float = 0
    # Other words of its words' families will do.
    familles: bool = True
    # A question may name it by its opposite.
    reversible: bool = False
    # It has a label beside it.
    code: bool = False


class Appellation:
    """Sets of its words are bits, the first word lowest."""

    def __init__(self, texte: str, cible: Cible, usage: Usage, sujets: Sens) -> None:
        self.cible, self.usage = cible, usage
        self.entete = cible.sens != "valeur" or usage.reversible
        self._mots = mots = mots_de(texte)
        self._unites = self._decouper(texte, mots)
        sens: list[Sens] = [frozenset()] * len(mots)
        for unite in sorted(self._unites, key=lambda u: u.fin - u.debut):
            for rang in range(unite.debut, unite.fin) if unite.concepts else ():
                sens[rang] = frozenset(unite.concepts)
        self._sens = sens
        sujets = sujets if self.entete else frozenset()
        self.oublis = oublis_de(texte, sens, cible, sujets, code=usage.code)
        self.tetes, self.nuances = (
            autour_de_la_tete(sens, self.oublis, cible) if mots[0] != "dont" else (0, self.oublis)
        )
        self.negations = sum(
            1 << rang
            for rang, mot in enumerate(mots)
            if len(mots) > 1 and cible.sens == "valeur"
            if mot in liste("negations") or (usage.reversible and sens[rang] & _MANQUEMENTS)
        )
        # Those that say something by themselves. `Tarif (€/kWh)` holds no kWh.
        mesure = cible.sens == "mesure"
        self.pleins = ~self.negations & sum(
            1 << rang
            for rang, mot in enumerate(mots)
            if self.oublis[rang] and mot.isalpha() and not (mesure and "/" in mots[1:rang])
            if len(mot) > 1 or (mesure and sens[rang] & UNITES)
        )
        # Those that only say what a figure is of, unless it is their number.
        choses = self._de_nature("entites", "evenements", "etats", sauf="paiement")
        # And those that name a place or a kind: `agence` is no `Marge agence`.
        self.sortes = sum(1 << rang for rang, s in enumerate(sens) if "categories" in natures_de(s))
        self.complements = 0 if any("nombre" in s for s in sens) else choses
        # Common nouns of business, which alone hardly name a value.
        self.banals = self._de_nature(*_BANALES, "evenements")
        self.oublies = cache(self._oublies)

    def _de_nature(self, *natures: str, sauf: str = "") -> int:
        connus = ((rang, sens) for rang, sens in enumerate(self._sens) if sens and sauf not in sens)
        return sum(1 << rang for rang, sens in connus if natures_de(sens) <= {*natures})

    def _decouper(self, texte: str, mots: Sequence[str]) -> list[Unite]:
        familles = self.usage.familles
        if self.entete and familles:
            trouvees = lexique.unites_d_un_nom(texte)
        else:
            trouvees = [*lexique.unites(mots, nom=True, familles=familles)]
        if self.entete and not familles:
            trouvees = [
                Unite(u.debut, u.fin, {c: q for c, q in u.cles.items() if c[0] != "c"})
                for u in trouvees
            ]
        if len(mots) > 1:
            trouvees.append(Unite(0, len(mots), {f"m:{''.join(mots)}": 1.0}))
        if familles:
            trouvees += lexique.expressions_traduites(mots)
            trouvees += _raccourcis(mots)
        return trouvees

    def _oublies(self, dits: int) -> list[int]:
        """The words that count and were not said. In `Encours CRD`, one repeats the other."""
        rangs = range(len(self._mots))
        if self.usage.entier and any(mot[0].isdigit() for mot in self._mots):
            return [rang for rang in rangs if not dits >> rang & 1]  # `2026` is not `L2026`.
        redits = {u.debut for u in self._unites if u.fin == u.debut + 1 and u.concepts}
        sens = {self._sens[rang] for rang in redits if dits >> rang & 1 and self.entete}
        return [
            rang
            for rang in rangs
            if self.oublis[rang] and not dits >> rang & 1
            if not (rang in redits and self._sens[rang] in sens and not self.usage.entier)
        ]

    def cles(self) -> Iterator[tuple[str, int, float]]:
        """Each key that leads to some of its words, and how surely."""
        for unite in self._unites:
            bits = (1 << unite.fin) - (1 << unite.debut)
            for cle, qualite in _selon_la_cible(unite, self.cible).items():
                yield cle, bits, qualite - 0.1 * self._reserves(unite, cle)
            if unite.debut and self.negations and self._mots[unite.debut - 1] in liste("negations"):
                contraires = (c for nom in unite.concepts for c in concept(nom).contraires)
                # `Non conforme` is whatever is the opposite of `conforme`.
                yield from ((f"c:{c}", bits | 1 << unite.debut - 1, 0.95) for c in contraires)

    def _reserves(self, unite: Unite, cle: str) -> int:
        # In `Centre de coût`, `coût` is no cost.
        exclus = {*unite.concepts} - self._sens[unite.debut]
        etouffee = cle[2:] in exclus if cle[0] == "c" else exclus and exclus == {*unite.concepts}
        nature = concept(cle[2:]).nature if cle[0] == "c" and not self.usage.reversible else ""
        # A `Fromager` is of the family of `fromage`, and is no cheese.
        famille = cle[0] == "f" and self.cible.sens == "axe"
        agent = famille and _AGENT.search(self._mots[unite.debut])
        # `Employé` as a grade is not what `salariés` means, nor `Medium` `canal`.
        banale = self.cible.sens == "valeur" and nature in _BANALES
        # `Recette` is a sum of money sooner than a row of `ventes`, or its date.
        argent = nature in ("montants", "niveaux") and self.cible.sens in ("axe", "date", "valeur")
        return (
            bool(etouffee) * (1 if self.cible.sens == "axe" and not unite.debut else 3)
            + 2 * bool(agent)
            + (banale or argent)
            + (banale and nature == "entites")
            + 3 * (argent and self.cible.sens != "valeur")
        )


def _raccourcis(mots: Sequence[str]) -> Iterator[Unite]:
    """`CP` for `Congés payés`."""
    sigle = "".join(mot[0] for mot in mots if mot not in liste("entre_les_mots"))
    if len(sigle) > 1 and sigle.isalpha():
        yield Unite(0, len(mots), {f"s:{sigle}": 0.88})


def _selon_la_cible(unite: Unite, cible: Cible) -> dict[str, float]:
    """Once its accent is gone, `Solde` is a balance over figures, and settled in a status."""
    chiffres = {f"c:{nom}" for nom in unite.concepts if concept(nom).nature in CHIFFRES}
    autres = {f"c:{nom}" for nom in unite.concepts} - chiffres - {"c:retard"}
    exclues = (autres if cible.sens == "mesure" else chiffres) if chiffres and autres else set()
    return {cle: qualite for cle, qualite in unite.cles.items() if cle not in exclues}
