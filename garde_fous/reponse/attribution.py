"""Whether a sentence gives a real figure to the wrong row or period.

Only clear cases count: in doubt, the figure stands.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import Cellule
from garde_fous.reponse.dates import Intervalle
from garde_fous.reponse.mentions import mentions
from garde_fous.reponse.mesures import sens_annonce
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.texte import TexteLu, racines, titre_au_dessus
from garde_fous.reponse.verdict import Justification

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
    ) -> None:
        """`sources` holds, by position, the figures that are already traced."""
        self.nombre = nombre
        self.texte = nombre.texte
        self.debut, self.fin = self.texte.bornes_de_phrase(nombre.debut)
        self.tous_les_reperes = reperes
        self.reperes = [repere for repere in reperes if self.debut <= repere.debut < self.fin]
        self.figures = [autre for autre in figures if self.debut <= autre.debut < self.fin]
        self.sources = sources

    def contredit(self, colonne: ColonneDuResultat, ligne: int) -> bool:
        return (
            self._autre_ligne(colonne, ligne)
            or self._fausse_moyenne(colonne)
            or self._autre_colonne(colonne)
        )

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

    def lignes_nommees(self, tableau: ResultatLu) -> set[int]:
        """Those that fit the sentence's labels on every axis for which it has some."""
        par_axe = [lignes for axe in tableau.axes if (lignes := designees(self.reperes, axe))]
        return set.intersection(*par_axe) if par_axe else set()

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

    def contredit_toutes(self, cellules: list[Cellule]) -> bool:
        """For a figure computed from cells: whether it is given to rows that are not theirs."""
        if len({(colonne.tableau, ligne) for colonne, ligne in cellules}) == 1:
            return all(self._autre_ligne(*cellule) for cellule in cellules)
        if self._autres_termes(cellules):
            return True
        if all(self._autre_ligne(colonne, ligne) for colonne, ligne in cellules):
            nommes = {repere.axe for repere in self.reperes}
            # `de 2024 à 2026` names both ends, and each then seems to stand for the other.
            return not nommes or not all(
                any(est_sien(repere) for repere in self.reperes if repere.axe == axe)
                for colonne, ligne in cellules
                for axe, est_sien in self._coordonnees(colonne, ligne)
                if axe in nommes
            )
        return False

    def _autres_termes(self, cellules: list[Cellule]) -> bool:
        """`de plus que B` for the gap with C, or one row's name on the total of all."""
        if self._figures_entre(self.nombre.fin, self.clause[1]):
            return False
        virgule = self.texte.net.rfind(",", 0, self.nombre.debut)
        debut = max(
            virgule, self.debut, *(f.fin for f in self._figures_entre(0, self.nombre.debut))
        )
        proches = [repere for repere in self.reperes if debut <= repere.debut < self.clause[1]]
        tableau = cellules[0][0].tableau
        siennes = {ligne for colonne, ligne in cellules if colonne.tableau is tableau}
        for axe in tableau.axes:
            nommes = {str(axe.cellules.get(ligne)) for ligne in designees(proches, axe)}
            siens = {str(axe.cellules.get(ligne)) for ligne in siennes}
            if nommes - siens and not self.nomme_toutes(cellules):
                return True
            if len(nommes) == 1 and len(siens) > 2:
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

    def _fausse_moyenne(self, colonne: ColonneDuResultat) -> bool:
        """One row's count is not the average of them all."""
        return bool(
            colonne.formule.denombrement
            and colonne.tableau.total > 1
            and all(isinstance(valeur, int) for valeur in colonne.cellules.values())
            and all(repere.periodes and repere.periodes[0].jours > 360 for repere in self.reperes)
            and mots.MOYENNE.search(self.texte.net, self.debut, self.nombre.debut)
        )

    def _autre_colonne(self, colonne: ColonneDuResultat) -> bool:
        """The words that are this figure's alone name another measure of its kind, not its own."""
        debut, fin = self.clause
        if self._figures_entre(debut, self.nombre.debut):
            debut = self.nombre.fin
        if self._figures_entre(self.nombre.fin, fin):
            debut, fin = self.nombre.fin, self.nombre.fin
        dits = {*racines(self.texte.reste[debut:fin]), self.nombre.mot_suivant}
        # A count may go by the name of what it is a part of, unless another figure took its own.
        if colonne.decompte and not any(f.mot_suivant in colonne.mots for f in self.figures):
            return False
        return not dits & colonne.tous_ses_mots and any(
            dits & voisine.mots
            for voisine in colonne.tableau.du_genre("mesure")
            if (voisine.unite, voisine.decompte) == (colonne.unite, colonne.decompte)
        )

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
        constats = [c for c in colonne.tableau.du_genre("temps") if c.formule.agregat]
        if colonne.tableau.total == 1 and any(
            c.periodes.get(0) in repere.periodes for c in constats
        ):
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
        nombre = self.nombre
        if mots.RESPECTIVEMENT.search(self.texte.net, self.debut, self.fin):
            pareilles = [autre.debut for autre in self.figures if autre.unite == nombre.unite]
            apparies = len(pareilles) == len(reperes) and nombre.debut in pareilles
            return apparies and reperes[pareilles.index(nombre.debut)] not in siens
        if siens and mots.OPPOSITION.match(self.texte.net, nombre.fin):
            return False  # `A dépasse B (12 contre 7)`: the second figure will tell a swap.
        if colonne.formule.difference:
            # A change is told against another row, which it may well stand beside.
            reperes = [r for r in reperes if r in siens or not self._precede(mots.REFERENCE, r)]
        if voisins := self._seuls_dans_sa_clause(reperes, siens):
            return not any(repere in siens for repere in voisins)
        avant = [repere for repere in reperes if repere.fin <= nombre.debut]
        apres = [repere for repere in reperes if repere.debut >= nombre.fin]
        colle = self._colle(avant, apres, siens)
        if colle is not None:
            return not colle
        if siens:
            return bool(avant) and not colonne.formule.difference and self._echange(avant, siens)
        return self._seul_sujet(avant, apres, colonne)

    def _seuls_dans_sa_clause(self, reperes: list[Repere], siens: list[Repere]) -> list[Repere]:
        """The labels of a plain clause that holds no other figure: it is about one of them."""
        net, (debut, fin) = self.texte.net, self.clause
        detour = mots.DETOUR.search(net, debut + 2, fin) or mots.EXCLUSION.search(net, debut, fin)
        if detour or len(self._figures_entre(debut, fin)) > 1:
            return []
        voisins = [repere for repere in reperes if debut <= repere.debut < fin]
        return [r for r in voisins if r in siens or not self._precede(mots.REFERENCE, r)]

    def _colle(self, avant: list[Repere], apres: list[Repere], siens: list[Repere]) -> bool | None:
        """Whether the label that touches the figure is its own; None if none touches it."""
        net, nombre = self.texte.net, self.nombre
        groupes = []
        en_tableau = net[self.debut : self.fin].count("|") > 1 and len(avant) == 1
        if avant and (en_tableau or mots.COLLE_AVANT.fullmatch(net, avant[-1].fin, nombre.debut)):
            # `A et B (12 et 7)`: several labels in a row share the figures that follow.
            groupes += self._groupe(avant[::-1]) if len(self.figures) > 1 else avant[-1:]
            groupes += [r for r in self._groupe(avant[::-1]) if r.axe == TEMPS]
        if apres and mots.COLLE_APRES.fullmatch(net, nombre.fin, apres[0].debut):
            groupes += self._groupe(apres)
        return any(repere in siens for repere in groupes) if groupes else None

    def _echange(self, avant: list[Repere], siens: list[Repere]) -> bool:
        """`A avec 7, devant B avec 12`, when 12 is A's: its own label already has a figure."""
        nombre = self.nombre
        if any(repere in siens for repere in self._groupe(avant[::-1])):
            return False
        net = self.texte.net
        ecart = net[avant[-1].fin : nombre.debut]
        if self._pareilles(avant[-1].fin, nombre.debut) or mots.DETOUR.search(ecart):
            return False
        for sien in siens:
            if nombre.fin <= sien.debut <= self.clause[1] + 1:
                return False  # Its own label follows in the same clause.
        if "(" in ecart.rstrip("( "):
            return False  # An aside has labels of its own.
        if "," in ecart and not mots.LIE_AVANT.fullmatch(ecart):
            return False
        return all(self._pareilles(sien.fin, self.fin) for sien in siens)

    def _seul_sujet(
        self, avant: list[Repere], apres: list[Repere], colonne: ColonneDuResultat
    ) -> bool:
        """Its own label is absent: whether the sentence can only be about another one."""
        net, nombre = self.texte.net, self.nombre
        if avant and self._suit_sa_figure(avant[-1]):
            return False
        if avant and mots.LIE_AVANT.fullmatch(net, avant[-1].fin, nombre.debut):
            return True
        sujets = [r for r in (*avant[::-1], *apres) if not self._precede(mots.REFERENCE, r)]
        if not sujets or mots.POINT_DE_DEPART.match(net, nombre.fin):
            return False
        debut, fin = min(sujets[0].fin, nombre.debut), max(sujets[0].debut, nombre.fin)
        return not (
            self._deja_servi(sujets[0], colonne)
            or mots.DETOUR.search(net, debut, fin)
            or mots.DETOUR.search(self.texte.avant(sujets[0].debut))
            or (sujets[0].axe == TEMPS and mots.AUTRE_MOMENT.search(nombre.apres))
            or mots.EXCLUSION.search(net, self.debut, self.fin)
        )

    def _suit_sa_figure(self, repere: Repere) -> bool:
        """`de 7 en mai à 12…`: the label closes an earlier figure of this kind."""
        net = self.texte.net
        return any(
            mots.COLLE_APRES.fullmatch(net, figure.fin, repere.debut)
            for figure in self._pareilles(self.debut, repere.debut)[-1:]
        )

    def _deja_servi(self, sujet: Repere, colonne: ColonneDuResultat) -> bool:
        """Whether the label has a figure of this kind already, so that ours is about another."""
        nombre = self.nombre
        if sujet.debut > nombre.debut:
            return bool(self._pareilles(sujet.fin, self.fin))
        autres = [repere for repere in self.reperes if sujet.fin <= repere.debut < nombre.debut]
        if autres and self.texte.net[sujet.fin :].lstrip().startswith(":"):
            return False  # In `2024 : web 804, boutique 474`, the year holds for both.
        for figure in self._figures_entre(self.debut, nombre.debut):
            source = self.sources.get(figure.debut)
            meme_colonne = source and source == colonne.source(source.ligne or 0)
            if meme_colonne or (figure.unite == nombre.unite != "" and figure.debut > sujet.debut):
                return True
        return False

    def _groupe(self, reperes: list[Repere]) -> list[Repere]:
        """The first label, and those next to it with no figure in between."""
        return [
            repere
            for repere in reperes
            if not self._figures_entre(*sorted((reperes[0].debut, repere.debut)))
        ]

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
    elif etendue and not tableau.requete.relative:
        datees = [etendue]
    sans_annee = [periode for periode in de_la_ligne if not periode.datee]
    return [periodes for periodes in (datees, sans_annee) if periodes]
