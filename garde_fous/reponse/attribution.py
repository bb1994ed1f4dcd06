"""Whether a sentence gives a real figure to the wrong row or period.

Only clear cases count: in doubt, the figure stands.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.dates import Intervalle
from garde_fous.reponse.mentions import mentions
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.tableau import ColonneDuResultat
from garde_fous.reponse.texte import racines, titre_au_dessus
from garde_fous.reponse.verdict import Justification

TEMPS = ""
_NOM_PROPRE = re.compile(r"(?<=[a-z,] )[A-ZÀ-Þ][a-zà-ÿ]")


class Repere(NamedTuple):
    """A label in the answer. Its axis is a column's name, or `TEMPS`."""

    debut: int
    fin: int
    axe: str
    racines: tuple[str, ...] = ()
    periodes: tuple[Intervalle, ...] = ()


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
        return self._fausse_moyenne(colonne) or self._noms_echanges(colonne)

    def contredit_toutes(self, cellules: list[tuple[ColonneDuResultat, int]]) -> bool:
        """For a figure computed from cells: whether it is given to a row that is none of theirs."""
        if all(self.contredit(colonne, ligne) for colonne, ligne in cellules):
            nommes = {repere.axe for repere in self.reperes}
            # `de 2024 à 2026` names both ends, and each then seems to stand for the other.
            return not nommes or not all(
                any(est_sien(repere) for repere in self.reperes if repere.axe == axe)
                for colonne, ligne in cellules
                for axe, est_sien in self._coordonnees(colonne, ligne)
                if axe in nommes
            )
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

    def _noms_echanges(self, colonne: ColonneDuResultat) -> bool:
        """`11 commandes de 13 clients`, when each count bears the other column's name."""
        nom = self.nombre.mot_suivant
        voisines = colonne.tableau.du_genre("mesure")
        if nom in colonne.mots or not any(nom in voisine.mots for voisine in voisines):
            return False
        return any(
            figure.mot_suivant in colonne.mots
            and not any(figure.vaut(valeur) for _, valeur in colonne.nombres)
            for figure in self.figures
            if figure.nu and self.nombre.nu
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
        avant = [repere for repere in reperes if repere.fin <= nombre.debut]
        apres = [repere for repere in reperes if repere.debut >= nombre.fin]
        colle = self._colle(avant, apres, siens)
        if colle is not None:
            return not colle
        if siens:
            return bool(avant) and not colonne.formule.difference and self._echange(avant, siens)
        return self._seul_sujet(avant, apres, colonne)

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
            if sien.debut >= nombre.fin and not mots.RUPTURE.search(net, nombre.fin, sien.debut):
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
        pronom = mots.PRONOM.search(net, self.debut, nombre.debut)
        if avant and self._suit_sa_figure(avant[-1]):
            return False
        if avant and mots.LIE_AVANT.fullmatch(net, avant[-1].fin, nombre.debut):
            return not pronom
        sujets = [r for r in (*avant[::-1], *apres) if not self._precede(mots.REFERENCE, r)]
        if not sujets or mots.POINT_DE_DEPART.match(net, nombre.fin):
            return False
        debut, fin = min(sujets[0].fin, nombre.debut), max(sujets[0].debut, nombre.fin)
        return not (
            self._deja_servi(sujets[0], colonne)
            or (pronom and pronom.start() < sujets[0].debut)
            or mots.DETOUR.search(net, debut, fin)
            or mots.DETOUR.search(self.texte.avant(sujets[0].debut))
            or (sujets[0].axe == TEMPS and mots.AUTRE_MOMENT.search(nombre.apres))
            or mots.EXCLUSION.search(net, self.debut, self.fin)
            # A label that we do not know, such as a translated one.
            or _NOM_PROPRE.search(self._hors_reperes(debut, fin))
        )

    def _suit_sa_figure(self, repere: Repere) -> bool:
        """`de 7 en mai à 12…`: the label closes an earlier figure of this kind."""
        net = self.texte.net
        return any(
            mots.COLLE_APRES.fullmatch(net, figure.fin, repere.debut)
            or mots.RUPTURE.search(net, repere.fin, self.nombre.debut)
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

    def _hors_reperes(self, debut: int, fin: int) -> str:
        extrait = self.texte.extrait(debut, fin)
        for repere in self.reperes:
            extrait = extrait.replace(self.texte.extrait(repere.debut, repere.fin), "")
        return extrait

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
