"""Whether a sentence gives a real figure to the wrong row or period.

Only clear cases count: in doubt, the figure stands.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from data.texte import plier
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.appellation import autre_agregat, mal_nommee
from garde_fous.reponse.calculs import Cellule
from garde_fous.reponse.dates import Intervalle
from garde_fous.reponse.mentions import mentions
from garde_fous.reponse.mesures import sens_annonce
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.texte import TexteLu, racines, titre_au_dessus
from garde_fous.reponse.verdict import Justification, RenvoiEcrit

TEMPS = ""


class Repere(NamedTuple):
    """A label in the answer. Its axis is a column's name, or `TEMPS`."""

    debut: int
    fin: int
    axe: str
    racines: tuple[str, ...] = ()
    periodes: tuple[Intervalle, ...] = ()


def designees(reperes: Sequence[Repere], axe: ColonneDuResultat) -> set[int]:
    """The rows that these labels name in one column. A year names none of its months."""
    if axe.genre == "temps":
        lues = [lue for repere in reperes for lue in repere.periodes]
        return {
            ligne
            for ligne, periode in axe.periodes.items()
            if any(lue.jours <= periode.jours + 3 and lue.croise(periode) for lue in lues)
        }
    dits = {repere.racines for repere in reperes if repere.axe == axe.nom.lower()}
    return {ligne for ligne, cellule in axe.cellules.items() if racines(str(cellule)) in dits}


def lignes_nommees(reperes: Sequence[Repere], tableau: ResultatLu) -> set[int]:
    """Those that fit these labels on every axis for which there are some."""
    par_axe = [lignes for axe in tableau.axes if (lignes := designees(reperes, axe))]
    return set.intersection(*par_axe) if par_axe else set()


def clause_de(texte: TexteLu, debut: int, fin: int) -> tuple[int, int]:
    """The part of a sentence, between two commas or conjunctions, that holds `debut:fin`."""
    gauche, droite = texte.bornes_de_phrase(debut)
    coupures = [coupure.start() for coupure in mots.PROPOSITION.finditer(texte.net, gauche, droite)]
    return (
        max((coupure for coupure in coupures if coupure < debut), default=gauche),
        min((coupure for coupure in coupures if coupure >= fin), default=droite),
    )


class PhraseDuNombre:
    """The sentence of one number, with its labels and its other figures."""

    def __init__(
        self,
        nombre: NombreEcrit,
        reperes: list[Repere],
        figures: list[NombreEcrit],
        sources: dict[int, Justification],
        tableaux: list[ResultatLu],
    ) -> None:
        """`sources` holds, by position, the figures that are already traced."""
        self.nombre = nombre
        self.texte = nombre.texte
        self.debut, self.fin = self.texte.bornes_de_phrase(nombre.debut)
        self.tous_les_reperes = reperes
        self.reperes = [repere for repere in reperes if self.debut <= repere.debut < self.fin]
        self.figures = [autre for autre in figures if self.debut <= autre.debut < self.fin]
        self.sources, self.tableaux = sources, tableaux

    def contredit(self, colonne: ColonneDuResultat, ligne: int) -> bool:
        return (
            self._autre_ligne(colonne, ligne)
            or self._autre_agregat(colonne, ligne)
            or mal_nommee(self.nombre, *self.ses_mots, colonne, self.tableaux)
        )

    @cached_property
    def ses_mots(self) -> tuple[str, str]:
        """Those of its clause, before and after it, that no other figure has a better claim to."""
        net, nombre, (debut, fin) = self.texte.net, self.nombre, self.clause
        titre = net[debut : nombre.debut].strip() == ":" or len(net[self.debut : debut].split()) < 3
        if titre and debut > self.debut and not self._figures_entre(self.debut, debut):
            debut = clause_de(self.texte, debut - 1, debut - 1)[0]
        precedentes, apres = self._figures_entre(debut, nombre.debut), net[nombre.fin : fin]
        avant = net[precedentes[-1].fin if precedentes else debut : nombre.debut]
        if precedentes:
            avant = avant[len(mots.PREPOSITION.split(avant)[0]) :]
        if suivantes := self._figures_entre(nombre.fin, fin):
            apres = net[nombre.fin : suivantes[0].debut]
            siens, *autres = mots.PREPOSITION.split(apres)
            apres = siens if autres else " ".join(apres.split()[:1])
        return re.split(r" (?:avec|with) ", avant)[-1], apres

    def _autre_agregat(self, colonne: ColonneDuResultat, ligne: int) -> bool:
        """One row told as the whole, or a figure told as another kind of aggregate."""
        dit, formule, tableau = " ".join(self.ses_mots), colonne.formule, colonne.tableau
        sien = f"{formule.agregat} {plier(colonne.nom).replace('_', ' ')}"
        if self.nombre.nuance in ("plus", "moins") or mots.DETERMINANT.search(self.nombre.avant):
            return False
        if tableau.total > 1 and tableau.axes and not tableau.requete.sous_totaux:
            anonyme = not self._nommee((colonne, ligne), self.tous_les_reperes)
            if anonyme and mots.ENSEMBLE.search(dit) and not mots.ENSEMBLE.search(sien):
                return True
        if not tableau.requete.ligne_unique:
            # Among several rows, any figure can be the highest.
            dit = mots.AGREGAT.sub(lambda mot: "" if mot["max"] or mot["min"] else mot[0], dit)
        simple = formule.agregat and not (formule.quotient or formule.diviseurs)
        return bool(simple) and not formule.difference and autre_agregat(dit, sien)

    def _autre_ligne(self, colonne: ColonneDuResultat, ligne: int) -> bool:
        for axe, est_sien in self._coordonnees(colonne, ligne):
            reperes = [repere for repere in self.reperes if repere.axe == axe]
            siens = [repere for repere in reperes if est_sien(repere)]
            if len(siens) < len(reperes) and self._donne_a_un_autre(reperes, siens, colonne):
                return True
            if axe != TEMPS and not siens and self._borne_grossiere(reperes):
                return True
            titres = [] if reperes else [titre for titre in self._titres if titre.axe == axe]
            if titres and not colonne.formule.difference and not any(map(est_sien, titres)):
                return True
        return False

    @cached_property
    def clause(self) -> tuple[int, int]:
        return clause_de(self.texte, self.nombre.debut, self.nombre.fin)

    @cached_property
    def comparaison(self) -> str:
        """`+` for `12 de plus`, `-` for `12 fewer`."""
        dite = mots.COMPARAISON.match(self.nombre.apres)
        return "" if not dite else "-" if dite["moins"] else "+"

    @cached_property
    def sens(self) -> str:
        """The direction in which the figure is told, if it is told as a change."""
        return self.nombre.signe or sens_annonce(self.nombre) or self.comparaison

    def _nommee(self, cellule: Cellule, reperes: Sequence[Repere]) -> bool:
        """Whether one of these labels tells its row from the others."""
        colonne, ligne = cellule
        return any(ligne in designees(reperes, axe) for axe in colonne.tableau.axes)

    def cite(self, cellule: Cellule) -> bool:
        return cellule[0].source(cellule[1]) in self.sources.values()

    def nomme_toutes(self, cellules: Sequence[Cellule]) -> bool:
        return all(self._nommee(cellule, self.reperes) for cellule in cellules)

    def est_le_sujet(self, cellule: Cellule) -> bool:
        """Whether its row is the first that the figure's own clause names, before the figure."""
        avant = [r for r in self.reperes if self.clause[0] <= r.debut < self.nombre.debut]
        return self._nommee(cellule, avant[:1])

    def reference(self, a: Cellule, b: Cellule) -> Cellule | None:
        """Of two cells, the one that the other is set against: named after `que`, or earlier."""
        reperes = [r for r in self.reperes if self.nombre.fin <= r.debut < self.clause[1]]
        reperes = [repere for repere in reperes if self._precede(mots.REFERENCE, repere)]
        if len(nommees := [cellule for cellule in (a, b) if self._nommee(cellule, reperes)]) == 1:
            return nommees[0]
        debut, fin = (colonne.periode(ligne) for colonne, ligne in (a, b))
        return None if not debut or not fin or debut == fin else a if debut < fin else b

    def contredit_calcul(self, renvoi: RenvoiEcrit, cellules: list[Cellule]) -> bool:
        """For a figure computed from cells: whether it is given to rows that are not theirs."""
        somme = re.fullmatch(r"somme\([^/]*\)|[^/(]*\+[^/]*", renvoi.calcul)
        if somme and self._fausse_somme(cellules):
            return True
        if len({(colonne.tableau, ligne) for colonne, ligne in cellules}) == 1:
            return all(self._autre_ligne(*cellule) for cellule in cellules)
        return self._autres_termes(cellules)

    def _fausse_somme(self, cellules: list[Cellule]) -> bool:
        """A sum told as an average or a gap, or one of some rows that does not say which."""
        dit, tableau = " ".join(self.ses_mots), cellules[0][0].tableau
        ecart = mots.DIFFERENCE.search(self.ses_mots[0]) and not mots.ENSEMBLE.search(dit)
        precisee = (
            any(self._nommee(cellule, self.tous_les_reperes) for cellule in cellules)
            or (tableau.du_genre("temps") and any(repere.periodes for repere in self.reperes))
            or any(motif.search(dit) for motif in (mots.RESTE, mots.SUPERLATIF))
        )
        partielle = 1 < len({ligne for _, ligne in cellules}) < tableau.total and not precisee
        return bool(ecart and not self.nombre.nuance) or partielle or autre_agregat(dit, "sum")

    def _autres_termes(self, cellules: list[Cellule]) -> bool:
        """`de plus que B` for the gap with C, or one row's name on the total of all."""
        fins = (figure.fin for figure in self._figures_entre(0, self.nombre.debut))
        debut = max(self.texte.net.rfind(",", 0, self.nombre.debut), self.debut, *fins)
        proches = [repere for repere in self.reperes if debut <= repere.debut < self.clause[1]]
        proches = [repere for repere in proches if not self._precede(mots.DEPUIS, repere)]
        tableau = cellules[0][0].tableau
        for axe in () if self._figures_entre(self.nombre.fin, self.clause[1]) else tableau.axes:
            siens = {axe.libelles[i] for colonne, i in cellules if colonne.tableau is tableau}
            dits = self.reperes if len(siens) == 2 and axe.genre == "texte" else proches
            nommes = {axe.libelles[ligne] for ligne in designees(dits, axe)}
            if (nommes - siens and not self.nomme_toutes(cellules)) or len(nommes) == 1 < len(
                siens
            ) - 1:
                return True
        return False

    def _borne_grossiere(self, reperes: list[Repere]) -> bool:
        """`plus de 300 000` meets some row by chance: it must be one that the sentence names."""
        chiffres = f"{self.nombre.valeur:.0f}".rstrip("0")
        grossiere = self.nombre.valeur >= 10 and len(chiffres) == 1
        autres = mots.RESTE.search(self.texte.net, self.debut, self.fin)
        sujet = any(not self._precede(mots.REFERENCE, repere) for repere in reperes)
        return grossiere and self.nombre.nuance in ("plus", "moins") and sujet and not autres

    @cached_property
    def _titres(self) -> list[Repere]:
        if mots.DETOUR.search(self.texte.net, self.debut, self.fin):
            return []
        debut, fin = titre_au_dessus(self.texte.net, self.nombre.debut)
        return [repere for repere in self.tous_les_reperes if debut <= repere.debut < fin]

    def _coordonnees(
        self, colonne: ColonneDuResultat, ligne: int
    ) -> Iterator[tuple[str, Callable[[Repere], bool]]]:
        """For each axis, the test of whether a label is this cell's."""
        tableau = colonne.tableau
        propres = {
            axe: {racines(valeur) for valeur in valeurs}
            for axe, valeurs in (tableau.requete.filtres.valeurs | colonne.filtres.valeurs).items()
            # A proper noun is the subject of a sentence; a status may only be mentioned in it.
            if all(valeur[:1].isupper() for valeur in valeurs)
        }
        voisines = tableau.du_genre("texte") + tableau.du_genre("identifiant")
        de_la_ligne = {racines(str(voisine.cellules.get(ligne))) for voisine in voisines}
        propres |= {voisine.nom.lower(): de_la_ligne for voisine in voisines}
        for axe, valeurs in propres.items():
            yield axe, lambda repere, valeurs=valeurs: repere.racines in valeurs  # type: ignore[misc]
        for periodes in _periodes(colonne, ligne):
            yield TEMPS, lambda repere, p=periodes: self._dans(repere, p, colonne)  # type: ignore[misc]

    def _dans(self, repere: Repere, periodes: list[Intervalle], colonne: ColonneDuResultat) -> bool:
        if any(jour in repere.periodes for jour in colonne.tableau.requete.filtres.lendemains):
            return True
        # The date of the latest order, told beside a count, is not when that count stands.
        constats = [
            c.periodes.get(0) for c in colonne.tableau.du_genre("temps") if c.formule.agregat
        ]
        if colonne.tableau.total == 1 and {*constats} & {*repere.periodes}:
            return True
        seul = sum(autre.axe == TEMPS for autre in self.reperes) == 1
        etendue = colonne.tableau.requete.filtres.etendue
        if seul and periodes == [etendue] and len(colonne.tableau.colonnes) == 1:
            # A year's total is not its December's.
            partie = all(1 < lue.jours * 2 <= periodes[0].jours <= 366 for lue in repere.periodes)
            if partie and repere.periodes[0].jours > 1 and self._precede(mots.PENDANT, repere):
                return False
        return any(lue.croise(periode) for lue in repere.periodes for periode in periodes)

    def _donne_a_un_autre(
        self, reperes: list[Repere], siens: list[Repere], colonne: ColonneDuResultat
    ) -> bool:
        """Whether another row's label, which has no figure yet, is nearer than its own."""
        net, nombre = self.texte.net, self.nombre
        if mots.RESPECTIVEMENT.search(net, self.debut, self.fin):
            pareilles = [autre.debut for autre in self._pareilles(self.debut, self.fin)]
            apparies = len(pareilles) == len(reperes) and nombre.debut in pareilles
            return apparies and reperes[pareilles.index(nombre.debut)] not in siens
        if siens and mots.OPPOSITION.match(net, nombre.fin):
            return False  # `A dépasse B (12 contre 7)`: the second figure will tell a swap.
        proche = min((self._distance(sien, nombre) for sien in siens), default=math.inf)
        for autre in (repere for repere in reperes if repere not in siens):
            colle = mots.COLLE_AVANT.fullmatch(net, autre.fin, nombre.debut)
            colle = colle or mots.COLLE_APRES.fullmatch(net, nombre.fin, autre.debut)
            if self._precede(mots.REFERENCE, autre) and (colonne.formule.difference or not colle):
                continue
            libre = colle or not (
                self._servi(autre, colonne) or (not siens and self._quitte(autre))
            )
            if libre and self._distance(autre, nombre) < proche:
                return True
        return False

    def _distance(self, repere: Repere, nombre: NombreEcrit) -> int:
        """The breaks and the like figures in between. `A et B (12 et 7)` stand together."""
        net = self.texte.net
        debut, fin = min(repere.fin, nombre.fin), max(repere.debut, nombre.debut)
        for voisin in self.reperes if len(self.figures) > 1 else ():
            if voisin.fin <= fin <= nombre.debut and mots.LISTE.fullmatch(net, debut, voisin.debut):
                debut = voisin.fin
            if nombre.fin <= voisin.debut < fin and mots.LISTE.fullmatch(net, voisin.fin, fin):
                fin = voisin.debut
        entre = mots.LIE_AVANT.sub("", net[debut:fin]) if fin == nombre.debut else net[debut:fin]
        return len(mots.PROPOSITION.findall(entre)) + len(self._pareilles(debut, fin))

    def _servi(self, autre: Repere, colonne: ColonneDuResultat) -> bool:
        """Whether that label stands as near to another figure of this kind."""
        suite = [r for r in self.reperes if autre.fin <= r.debut < self.nombre.debut]
        if suite and self.texte.net[autre.fin :].lstrip().startswith(":"):
            return False  # In `2024 : web 804, boutique 474`, the year holds for both.
        return any(
            self._distance(autre, figure) <= self._distance(autre, self.nombre)
            for figure in self._pareilles(self.debut, self.fin)
            if figure is not self.nombre
            for source in [self.sources.get(figure.debut)]
            if figure.unite or not source or source.colonne == colonne.position
        )

    def _quitte(self, autre: Repere) -> bool:
        """Whether the sentence has moved on from that label to something that it does not name."""
        net, nombre = self.texte.net, self.nombre
        return bool(
            mots.DETOUR.search(net, min(autre.fin, nombre.debut), max(autre.debut, nombre.fin))
            or mots.DETOUR.search(self.texte.avant(autre.debut))
            or mots.POINT_DE_DEPART.match(net, nombre.fin)
            or (autre.axe == TEMPS and mots.AUTRE_MOMENT.search(nombre.apres))
            or mots.EXCLUSION.search(net, self.debut, self.fin)
        )

    def _figures_entre(self, debut: int, fin: int) -> list[NombreEcrit]:
        return [figure for figure in self.figures if debut <= figure.debut < fin]

    def _pareilles(self, debut: int, fin: int) -> list[NombreEcrit]:
        return [f for f in self._figures_entre(debut, fin) if f.unite == self.nombre.unite]

    def _precede(self, motif: re.Pattern[str], repere: Repere) -> bool:
        return bool(motif.search(self.texte.avant(repere.debut)))


def _periodes(colonne: ColonneDuResultat, ligne: int) -> list[list[Intervalle]]:
    """When a cell stands. A label must meet one period of each list: a year, and a month."""
    tableau = colonne.tableau
    # A first or last date is a finding about the row, not the time when it stands.
    axes = [axe for axe in tableau.du_genre("temps") if not axe.formule.agregat]
    de_la_ligne = [axe.periodes[ligne] for axe in axes if ligne in axe.periodes]
    datees = [periode for periode in de_la_ligne if periode.datee]
    etendue = tableau.requete.filtres.etendue
    if propres := mentions(colonne.nom.replace("_", " ")).periodes:
        datees = propres if not colonne.formule.difference else []
    elif datees:
        # A date that the filter does not bound, such as a sign-up's, is only a detail of the row.
        datees += [etendue] if etendue and not any(map(etendue.croise, datees)) else []
    elif colonne.filtres.etendue and not colonne.formule.quotient:
        datees = [colonne.filtres.etendue]
    elif etendue:
        datees = [etendue]
    sans_annee = [periode for periode in de_la_ligne if not periode.datee]
    return [periodes for periodes in (datees, sans_annee) if periodes]
