"""Finds the names that some words of a question match, wholly or in part."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from agent.indicateurs.expressions import Non, nier
from agent.lecteur.appellation import Appellation, Usage
from agent.lecteur.grammaire import est_petit, liste, sens_de
from agent.lecteur.lien import Cible, Lien
from data.catalogue import lexique
from data.catalogue.lexique import Unite, concept, concepts_de
from data.catalogue.mots import mots_de, singulier

# Alone, they name no column that has them.
_VIDES = (["nb"], ["nombre"], ["number"], ["%"], ["pourcentage"], ["percentage"], ["percent"])
_CONTRAIRE, _ABREGE, _SIGLE, _EN_TOUTES_LETTRES = 0.96, 0.94, 0.9, 0.02
# `Remboursé par la mutuelle` is one name, where `coût par kilo` is two.
_AGENTS = {"par le", "par la", "par l", "par les", "by the"}
_PARTICIPE = re.compile(r"(ees?|[^rdt]es?|ed|us?|paid|sold)$")
_GENRES = {"depense", "cout", "ca", "montant"}
_MOTS_PAR_NOM = 10
_PERTE_D_UNE_VALEUR = 0.26


@dataclass(frozen=True)
class _Accord:
    """Some words of the question are some words of a name."""

    debut: int
    fin: int
    mots: int
    perte: float
    contraire: bool
    desordre: bool = False

    def suivi_de(self, suite: "_Accord") -> "_Accord":
        mots, perte = self.mots | suite.mots, self.perte + suite.perte
        contraire = self.contraire != suite.contraire
        desordre = self.desordre or suite.mots < self.mots
        return _Accord(self.debut, suite.fin, mots, perte, contraire, desordre)


class Index:
    def __init__(self) -> None:
        self._noms: list[Appellation] = []
        self._par_cle: dict[str, list[tuple[int, int, float]]] = defaultdict(list)
        self.mots: set[str] = set()
        self.abreviations: set[str] = set()
        self.sigles: set[str] = set()
        # The concepts that the source is all about, which a header need not repeat.
        self.sujets: frozenset[str] = frozenset()

    def ajouter(self, texte: str, cible: Cible, **reglages: Any) -> None:
        """`reglages` are those of `Usage`."""
        usage = Usage(**reglages)
        self._ajouter(texte, cible, usage)
        if usage.familles and mots_de(long := lexique.en_toutes_lettres(texte)) != mots_de(texte):
            self._ajouter(long, cible, replace(usage, doute=usage.doute + _EN_TOUTES_LETTRES))

    def _ajouter(self, texte: str, cible: Cible, usage: Usage) -> None:
        if not 0 < len(mots := mots_de(texte)) <= _MOTS_PAR_NOM:
            return
        nom = Appellation(texte, cible, usage, self.sujets)
        self.mots.update(mots)
        capitales = re.findall(r"\b[A-Z]{2,4}\b", texte)
        # Among hundreds of codes, one always has the initials of some words.
        self.sigles |= {s.lower() for s in capitales if usage.familles and not concepts_de(s)}
        if nom.entete and not usage.entier:
            self.abreviations |= lexique.abreviations(texte)
        for cle, bits, qualite in nom.cles():
            self._par_cle[cle].append((len(self._noms), bits, qualite))
        self._noms.append(nom)

    def liens(self, mots: Sequence[str], dites: Sequence[Unite]) -> Iterator[Lien]:
        accords: dict[int, dict[tuple[int, int, int], _Accord]] = defaultdict(dict)
        for unite in (*dites, *self._sigles(mots)):
            for cle, qualite, contraire in (*_cles(unite), *self._abreges(mots, unite)):
                for rang, bits, la_sienne in self._par_cle.get(cle, ()):
                    if contraire and self._noms[rang].cible.sens != "valeur":
                        continue
                    sure = max(qualite, la_sienne) > 0.94
                    perte = 1 - (min(qualite, la_sienne) if sure else qualite * la_sienne + 0.04)
                    accord = _Accord(unite.debut, unite.fin, bits, perte, contraire)
                    connu = accords[rang].setdefault((unite.debut, unite.fin, bits), accord)
                    if accord.perte < connu.perte:
                        accords[rang][unite.debut, unite.fin, bits] = accord
        for rang, siens in accords.items():
            simples = [*siens.values()][:24]
            for accord in _enchainer(mots, simples):
                ailleurs = 0
                for autre in simples:
                    dehors = autre.fin <= accord.debut or autre.debut >= accord.fin
                    ailleurs |= autre.mots * (dehors and autre.perte < 0.15)
                if lien := _lien(mots, self._noms[rang], accord, ailleurs):
                    yield lien

    def _abreges(self, mots: Sequence[str], unite: Unite) -> Iterator[tuple[str, float, bool]]:
        for court in self.abreviations if unite.fin == unite.debut + 1 else ():
            if lexique.abrege(court, mots[unite.debut]):
                yield f"m:{singulier(court)}", _ABREGE, False

    def _sigles(self, mots: Sequence[str]) -> Iterator[Unite]:
        """`DG` for `dangerous goods`, and `RTW` for `right to work`."""
        for debut, fin in combinations(range(len(mots) + 1), 2):
            dits = mots[debut:fin]
            pleins = [mot for mot in dits if mot not in liste("entre_les_mots")]
            if 1 < len(dits) <= 4 and dits[0] in pleins and not any(map(sens_de, dits[-1:])):
                sigles = {"".join(mot[0] for mot in suite) for suite in (dits, pleins)}
                for sigle in sigles & self.sigles if not sens_de(dits[0]) else ():
                    yield Unite(debut, fin, {f"m:{sigle}": _SIGLE})


def _cles(unite: Unite) -> Iterator[tuple[str, float, bool]]:
    for cle, qualite in unite.cles.items():
        yield cle, qualite, False
        if cle.startswith("c:"):
            dit = concept(cle[2:])
            yield from ((f"c:{nom}", qualite * p, False) for nom, p in dit.proches.items())
            yield from ((f"c:{nom}", qualite * _CONTRAIRE, True) for nom in dit.contraires)


def _enchainer(mots: Sequence[str], simples: list[_Accord]) -> list[_Accord]:
    """Words that follow one another, in any order of the name's."""
    tous = [*simples]
    for accord in tous:
        for suite in simples:
            entre = mots[accord.fin : suite.debut]
            if suite.mots < accord.mots and {"et", "and"} & {*entre}:
                continue  # `CA et objectif` are two figures, and no `Objectif CA`.
            lies = {*entre} <= liste("entre_les_mots") or " ".join(entre) in _AGENTS
            voisin = suite.debut >= accord.fin and len(entre) < 3 and lies
            if voisin and not accord.mots & suite.mots and len(tous) < 80:
                tous.append(accord.suivi_de(suite))
    return tous


def _lien(mots: Sequence[str], nom: Appellation, accord: _Accord, ailleurs: int) -> Lien | None:
    cible, dits, perte = nom.cible, mots[accord.debut : accord.fin], accord.perte
    if accord.desordre and cible.sens not in ("mesure", "axe", "date", "valeur", "palier"):
        return None
    if accord.desordre and (dits[0] == "no" or dits[-1] == "en"):
        return None  # `No flights` is no `Flight No`.
    # A stored value is one thing, and not whatever comes near it.
    if not nom.entete and perte > _PERTE_D_UNE_VALEUR:
        return None
    oublies, nie = nom.oublies(accord.mots), bool(nom.negations & ~accord.mots)
    creux = all(map(est_petit, dits)) or not (accord.mots | ailleurs) & nom.pleins
    if (oublies and (nom.usage.entier or creux)) or (nie and not nom.usage.reversible):
        return None
    if accord.contraire and isinstance(cible.formule, Non):
        return None  # All that has no `Motif de perte` is not open for that.
    if accord.contraire != nie and cible.formule:
        cible = replace(cible, formule=nier(cible.formule))
    if cible.sens == "mesure" and perte > 0.11:
        cible = replace(cible, vague=True)
    # `salaire annuel moyen brut` names its column in two places.
    couts = nom.nuances if accord.mots & nom.tetes else nom.oublis
    incomplet = sum(couts[r] * (0.2 if ailleurs >> r & 1 else 1) for r in oublies)
    if oublies and not nom.entete:
        incomplet = min(incomplet, 0.12) + 0.2 * (not accord.mots & ~nom.banals)
        # `Experience` is not `Lack of experience`, nor `new` `Nouvelle-Aquitaine`.
        incomplet += 0.1 * (perte > 0.03) + 0.06 * (not accord.mots & 1)
    elif oublies and dits in _VIDES:
        incomplet += 0.2
    elif oublies and cible.sens == "mesure" and not (accord.mots | ailleurs) & ~nom.sortes:
        incomplet += 0.25 * (accord.mots > 1)
    elif oublies and cible.sens == "mesure" and not (accord.mots | ailleurs) & ~nom.complements:
        # `Livraisons` are no `Qté livrée`, and `recrutements` no `Coût recrutement`.
        incomplet += 0.12 * (incomplet > 0.03 and not _PARTICIPE.search(dits[-1]))
    # Another word for only part of a name is weaker than either alone.
    cumul = min(perte, incomplet)
    doutes = {"synonyme": perte + nom.usage.doute, "incomplet": incomplet + cumul * (cumul > 0.07)}
    partiel = incomplet > 0.04 and accord.mots.bit_count() == 1
    generique = partiel and bool(concepts_de(" ".join(dits)) & _GENRES)
    return Lien(accord.debut, accord.fin, cible, doutes, generique=generique)
