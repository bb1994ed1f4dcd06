"""Whether rows stand in the order that an answer gives them: first, second, or above another."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.appellation import cles, noms
from garde_fous.reponse.attribution import Repere, clause_de, designees, lignes_nommees
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.texte import TexteLu, racines
from garde_fous.reponse.verdict import Justification


def ordres_contredits(
    texte: TexteLu,
    reperes: list[Repere],
    tableaux: list[ResultatLu],
    chiffres: Mapping[int, Justification],
) -> Iterator[tuple[int, int]]:
    """Each claim that every result able to tell contradicts. `chiffres` are by position."""
    for motif, juger in ((mots.RANG, _Ordre.rang), (mots.COMPARATIF, _Ordre.comparaison)):
        for mot in motif.finditer(texte.reste):
            debut, fin = texte.bornes_de_phrase(mot.start())
            dits = [repere for repere in reperes if debut <= repere.debut < fin]
            cites = {place: source for place, source in chiffres.items() if debut <= place < fin}
            avis = [juger(_Ordre(texte, mot, dits, cites, tableau)) for tableau in tableaux]
            if False in avis and True not in avis:
                bornes = [*mot.span(), *(n for r in _sujets(texte, mot, dits) for n in r[:2])]
                yield min(bornes), max(bornes)


def _sujets(texte: TexteLu, mot: re.Match[str], reperes: list[Repere]) -> list[Repere]:
    gauche, droite = clause_de(texte, *mot.span())
    return [r for r in reperes if gauche <= r.debut < droite or texte.net[droite : r.debut] == ": "]


class _Ordre(NamedTuple):
    """One claim, with its sentence's labels and figures. A verdict is None if it cannot tell."""

    texte: TexteLu
    mot: re.Match[str]
    reperes: list[Repere]
    chiffres: Mapping[int, Justification]
    tableau: ResultatLu

    def rang(self) -> bool | None:
        mot, net, tableau = self.mot, self.texte.net, self.tableau
        gauche, droite = clause_de(self.texte, *mot.span())
        amont = net[self.texte.bornes_de_phrase(mot.start())[0] : mot.start()]
        if mots.RESTRICTION.search(f"{amont} {net[mot.end() : droite]}"):
            return None
        sujets = _sujets(self.texte, mot, self.reperes)
        nommes = {axe: lignes for axe in tableau.axes if (lignes := designees(sujets, axe))}
        change = mots.SENS.search(self.texte.reste, gauche, droite)
        if not nommes or change or (tableau.total == 1 and not tableau.coupe):
            return None
        # Beside a name, a year or a category only says among which rows it stands first.
        axe = max(nommes, key=lambda axe: (axe.genre != "temps", len(set(axe.libelles.values()))))
        if mot["ordinal"]:
            suivant = set(racines(self.texte.apres(mot.end()))[:1])
            if axe.genre == "temps" or not (suivant & axe.mots or mots.PLACE.match(net, mot.end())):
                return None
        siennes = lignes_nommees(sujets, tableau) or nommes[axe]
        place = 1 if mot["deux"] else 2 if mot["trois"] else 0
        avis = [
            groupe.get(ligne) in sorted(groupe.values(), reverse=sens > 0)[place : place + 1]
            for mesure in self._mesures(siennes, net[mot.start() : droite])
            for groupe in _groupes(axe, mesure, siennes)
            for sens in self._sens(mesure)
            for ligne in siennes
        ]
        return any(avis) if avis else None

    def comparaison(self) -> bool | None:
        mot, net, tableau = self.mot, self.texte.net, self.tableau
        gauche, _droite = clause_de(self.texte, *mot.span())
        if mots.NEGATION.search(net, gauche, mot.end()):
            return None
        terme = mots.TERME.match(self.texte.reste, mot.end())
        assert terme, "every part of the pattern is optional"
        avant = [r for r in self.reperes if r.debut < mot.end()]
        apres = [r for r in self.reperes if mot.end() <= r.debut <= terme.end()][:1]
        mesures, paires = tableau.du_genre("mesure"), []
        dit = net[gauche : mot.end()]
        for axe in tableau.axes:
            for a, b in product(designees(avant, axe), designees(apres, axe)):
                paires += [(m, a, m, b) for m in self._mesures({a, b}, dit) if a != b]
        visees = [m for m in mesures if cles(terme[0]) & cles(m.nom, nom=True)]
        if not apres and len(visees) == 1 and len(mesures) == 2 and not mot["merite"]:
            # `Dole dépasse son objectif`: one column against the other.
            (autre,) = (m for m in mesures if m is not visees[0])
            lignes = lignes_nommees(avant[-1:], tableau)
            if (autre.unite, autre.decompte) == (visees[0].unite, visees[0].decompte):
                paires = [(autre, i, visees[0], i) for i in lignes or range(tableau.total == 1)]
        if mot["depuis"] and (droit := self.chiffres.get(terme.end())):
            cites = {source for place, source in self.chiffres.items() if place < mot.start()}
            paires = [
                (m, a, m, droit.ligne or 0)
                for m, a in product(mesures, tableau.lignes)
                if a != droit.ligne and m.source(a) in cites and m.source(droit.ligne or 0) == droit
            ]
        avis = [
            (x - y) * sens > 0
            for m, a, n, b in paires
            if (x := dict(m.nombres).get(a)) is not None
            if (y := dict(n.nombres).get(b)) is not None
            for sens in self._sens(m)
        ]
        return any(avis) if avis else None

    def _mesures(self, lignes: set[int], dit: str) -> list[ColonneDuResultat]:
        """Those that the claim names or that its figures come from; failing that, all."""
        debut = self.mot.start()
        mesures = [mesure for mesure in self.tableau.du_genre("mesure") if mesure.nombres]
        nommees = [m for m in mesures if cles(dit) & noms(m)]
        if mots.CONCESSION.search(self.texte.phrase(debut)):
            return nommees or mesures
        cites = {source for place, source in self.chiffres.items() if place > debut}
        citees = [m for m in mesures if cites & {*map(m.source, lignes)}]
        return [m for m in nommees if m in citees] or [*nommees, *citees] or mesures

    def _sens(self, mesure: ColonneDuResultat) -> set[int]:
        """1 if the claim is that its value is the higher, -1 the lower; both if that is unsure."""
        mot = self.mot
        sens = -1 if mots.MOINDRE.search(mot[0]) else 1
        degre = bool(mot.groupdict().get("degre"))
        qualite = " ".join([mot[0], *self.texte.apres(mot.end()).split()[:degre]])
        if mot.groupdict().get("extreme") and mesure.formule.agregat in ("min", "max"):
            return set()
        durees = [c for c in self.tableau.colonnes if "temps" in (c.unite_de_mesure or ())]
        duree = mesure in durees
        valeurs = [valeur for _, valeur in mesure.nombres]
        if mot["merite"]:
            # Less may be better: a delay, a rate of failure, whatever is sorted upwards on purpose.
            taux = mesure.unite == "%" or 100 in mesure.formule.facteurs | mesure.formule.constantes
            montante = mesure.tableau.requete.tri_croissant and valeurs == sorted(valeurs)
            return {1, -1} if taux or duree or mesure.formule.difference or montante else {sens}
        if not (dite := mots.QUALITE.search(qualite)):
            directe = not degre and not mot["adjectif"]
            return {sens} if directe or cles(qualite) & noms(mesure) else {1, -1}
        if dite["rapide"] or dite["lent"]:
            return {-sens if dite["rapide"] else sens} if duree else set() if durees else {1, -1}
        return {-sens if dite["petit"] else sens}


def _groupes(
    axe: ColonneDuResultat, mesure: ColonneDuResultat, siennes: set[int]
) -> Iterator[dict[int, float]]:
    """All the rows, those that share another label with its own, and each name's total."""
    yield (nombres := dict(mesure.nombres))
    for autre, ligne in product(mesure.tableau.axes, siennes):
        groupe = {i: n for i, n in nombres.items() if autre.libelles[i] == autre.libelles[ligne]}
        if autre is not axe and len(groupe) > 1:
            yield groupe
    if len(siennes) > 1:
        noms = axe.libelles
        yield {i: sum(n for j, n in nombres.items() if noms[j] == noms[i]) for i in nombres}
