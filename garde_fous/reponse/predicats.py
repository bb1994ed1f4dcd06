"""What a claim says of each row. A claim that can be read in several ways gives several answers."""

import re
from collections.abc import Iterator
from itertools import pairwise, permutations, product

from data.texte import plier
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import Cellule
from garde_fous.reponse.mesures import conversions
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, Passage, Repere, designees, est_sien, lignes_nommees
from garde_fous.reponse.signification import cles, est_une_cible, noms, sens_favorable
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu

Verites = dict[int, bool]

_ECART_STABLE = 0.15
# Further than this many times from a column's values, a mark is about something else.
_PORTEE = 3
_MOTS_D_UNE_AMORCE = 3


class Affirmation:
    """The words at `debut:fin`, read as a claim about one result."""

    def __init__(self, lecture: Lecture, debut: int, fin: int, tableau: ResultatLu) -> None:
        self.lecture, self.debut, self.fin, self.tableau = lecture, debut, fin, tableau
        self.phrase, self.proposition = lecture.phrase(debut), lecture.proposition(debut)
        # Its clause, with those that only complete it: `: Lyon`, `(12 %)`, `, avec 12 %`.
        self.suite = self.proposition
        for suivante in self.phrase.propositions:
            if suivante.debut == self.suite.fin and mots.COMPLEMENT.fullmatch(suivante.mots):
                self.suite = Passage(lecture, self.suite.debut, suivante.fin)
        negation = mots.NEGATION.search(lecture.squelette, self.proposition.debut, debut)
        self.niee = bool(negation) or lecture.squelette.startswith(" pas ", fin)
        # The numbers of its clause that may count the rows of which it is true.
        self.comptes = [
            figure
            for figure in self.proposition.figures
            if tableau.total > 1 and (figure.nu or figure.unite == "part") and not figure.nuance
            if lecture.sources.get(figure.debut, tableau.source("lignes")).origine == "lignes"
            if not mots.TOUS.search(figure.avant)
            if figure.debut > debut or len(lecture.autour(figure)[0].split()) < _MOTS_D_UNE_AMORCE
        ]
        self.sujets = [repere for repere in self._sujets() if not lecture.est_un_terme(repere)]
        # In `Lyon mène en taux et en nombre (98)`, the figure says who is meant.
        avant = [repere for repere in self.phrase.reperes if repere.racines and repere.fin <= debut]
        cites = (r for r in avant if any(est_sien(r, c) for c in self.suite.cellules))
        self.sujets = self.sujets or [*cites]

    def _sujets(self) -> list[Repere]:
        """The labels of its clause, and those put before it: `En 2025, Lyon (12 %) mène`."""
        sujets, suivante = [*self.proposition.reperes], self.proposition
        for proposition in reversed([p for p in self.phrase.propositions if p.fin <= self.debut]):
            amorce = not proposition.figures and len(proposition.mots.split()) <= _MOTS_D_UNE_AMORCE
            liee = suivante is not self.proposition and re.match(",| et | and ", suivante.mots)
            if not (liee or suivante.mots[0] in (",:()" if amorce else "()")):
                break
            axes, suivante = {repere.axe for repere in self.proposition.reperes}, proposition
            sujets += (repere for repere in proposition.reperes if repere.axe not in axes)
        return sujets


def rang(dite: Affirmation, mot: re.Match[str]) -> Iterator[Verites]:
    """First, second or last: among all the rows, or those that share another label."""
    tableau, squelette, proposition = dite.tableau, dite.lecture.squelette, dite.proposition
    if squelette.startswith(":", proposition.fin):
        dite.sujets += dite.lecture.proposition(proposition.fin).reperes
    dite.comptes, siennes = [], lignes_nommees(dite.sujets, tableau)
    nommes = [axe for axe in tableau.axes if designees(dite.sujets, axe)]
    alentour = squelette[dite.phrase.debut : dite.debut] + squelette[dite.fin : proposition.fin]
    # In `le premier mois`, the order is that of the calendar.
    date = mot["ordinal"] and all(axe.genre == "temps" for axe in tableau.axes)
    if not nommes or date or mots.RESTRICTION.search(alentour):
        return
    # Beside a name, a year or a category only says among which rows it stands first.
    principal = max(nommes, key=lambda axe: (axe.genre != "temps", len({*axe.libelles.values()})))
    cadres = [a for a in tableau.axes if a.genre == "temps" or designees(dite.lecture.reperes, a)]
    place = int(mot["place"] or (2 if mot["deux"] else 3 if mot["trois"] else 1)) - 1
    change = mots.TENDANCE.search(proposition.mots) or mots.SIGNE.search(proposition.mots)
    totaux = {i for i, nom in principal.libelles.items() if mots.ENSEMBLE.fullmatch(nom.lower())}
    for mesure in _mesures(dite):
        # `le vélo le moins cher` is the first within its own row.
        interne = mesure.formule.agregat in ("min", "max") and squelette[: dite.debut][-2:] == "§ "
        if interne or (change and not mesure.signee):
            continue
        facteur = (mesure.formule.sens or 1) * (-1 if change["moins"] else 1) if change else 1
        valeurs = {i: v * facteur for i, v in mesure.nombres.items() if i not in totaux}
        groupes = [
            {i: v for i, v in valeurs.items() if axe.libelles[i] == axe.libelles[ligne]}
            for axe, ligne in product({*cadres} - {principal}, siennes)
        ]
        groupes = [valeurs, *(groupe for groupe in groupes if groupe.keys() - siennes)]
        for groupe, sens in product(groupes, sens_dit(dite, mot, mesure)):
            attendue = sorted(groupe.values(), reverse=sens > 0)[place : place + 1]
            # The lone row of a sorted list stands at one end of it only.
            bout = not (tableau.total == 1 and tableau.coupe and mesure.tri * facteur == -sens)
            yield {ligne: bout and valeur in attendue for ligne, valeur in groupe.items()}


def comparaison(dite: Affirmation, mot: re.Match[str]) -> Iterator[Verites]:
    """Against other rows, or against the column that holds a target."""
    squelette, tableau, reperes = dite.lecture.squelette, dite.tableau, dite.phrase.reperes
    termes = [r for r in reperes if mots.OBJET.fullmatch(squelette, dite.fin, r.debut)]
    # Of two rows, `Lyon est plus cher` needs no object.
    seule = tableau.total == 2 and (mot["degre"] or mot["seul"])
    avant = dite.sujets if seule else [repere for repere in reperes if repere.fin <= dite.fin]
    reunis = mots.REUNIS.search(squelette, dite.fin, dite.phrase.fin)
    for axe, mesure in product(() if mot["cible"] else tableau.axes, _mesures(dite)):
        valeurs, sujets = mesure.nombres, designees(avant, axe)
        autres = designees(reperes, axe) - sujets or valeurs.keys() - sujets
        bases = [autres] if reunis or seule else [{objet} for objet in designees(termes, axe)]
        for sens, lignes in product(sens_dit(dite, mot, mesure), bases if sujets else ()):
            dite.sujets, marque = avant, sum(valeurs.get(ligne, 0) for ligne in lignes)
            yield {ligne: (valeur - marque) * sens > 0 for ligne, valeur in valeurs.items()}
    sens = -1 if mots.MOINDRE.search(mot[0]) else 1
    for a, b in permutations(tableau.mesures, 2):
        if est_une_cible(b) and a.unite == b.unite and mots.MARQUE.search(dite.proposition.mots):
            communes = a.nombres.keys() & b.nombres
            yield {i: (a.nombres[i] - b.nombres[i]) * sens >= 0 for i in communes}


def tendance(dite: Affirmation, mot: re.Match[str]) -> Iterator[Verites]:
    """A rise, a fall or a standstill, between the periods that it names or the last ones."""
    portee = Passage(dite.lecture, dite.fin, dite.suite.fin)
    if (portee.mots.startswith(" ¤") and not mots.DE_SUITE.search(portee.mots)) or portee.calculee:
        return  # The figure is the change itself, and its sign is checked with it.
    continu = bool(mots.CONTINU.search(dite.proposition.mots))
    for mesure in dite.tableau.mesures:
        for sens in sens_dit(dite, mot, mesure):
            if mesure.signee and (attendu := sens * (mesure.formule.sens or 1)):
                yield {i: v * attendu > 0 for i, v in mesure.nombres.items()}
            series = dict(_series(dite, mesure, portee.cellules, entieres=continu))
            if series and not mesure.formule.difference and mesure in _mesures(dite):
                yield {i: _suit(serie, sens, continu=continu) for i, serie in series.items()}


def _suit(serie: list[Cellule], sens: int, *, continu: bool) -> bool:
    *avant, fin = valeurs = [colonne.nombres.get(ligne, 0) for colonne, ligne in serie]
    if not sens:
        return any(abs(fin - valeur) <= _ECART_STABLE * abs(valeur) for valeur in avant)
    if continu:
        return all((b - a) * sens > 0 for a, b in pairwise(valeurs))
    return any((fin - valeur) * sens > 0 for valeur in avant)


def _series(
    dite: Affirmation, mesure: ColonneDuResultat, citees: list[Cellule], *, entieres: bool
) -> Iterator[tuple[int, list[Cellule]]]:
    """Each row that a trend may end on, with the cells that lead up to it."""
    dates = [repere for repere in (*dite.sujets, *dite.suite.reperes) if repere.periodes]
    series = {i: [*mesure.precedentes(i), (mesure, i)] for i in mesure.nombres}
    cellules = {cellule for serie in series.values() for cellule in serie}
    par_date = [{cellule for cellule in cellules if est_sien(r, cellule)} for r in dates]
    dites = cellules.intersection(citees).union(*(lot for lot in par_date if lot != cellules))
    depuis = not citees and all(map(dite.lecture.est_un_terme, dates))
    fins = cellules if depuis or not dites else dites
    depassees = {c for i, serie in series.items() if (mesure, i) in fins for c in serie[:-1]}
    for ligne, serie in series.items():
        if dite.comptes and len(serie) > 1:
            yield ligne, serie[-2:]
        elif len(serie) > 1 and serie[-1] in fins - depassees:
            if bases := [cellule for cellule in serie[:-1] if cellule in dites]:
                yield ligne, serie[serie.index(bases[0]) :] if entieres else [bases[0], serie[-1]]
            else:
                # `baisse en mai` is against April, unless another base is given.
                yield ligne, serie if entieres or depuis or not dates else serie[-2:]


def signe(dite: Affirmation, mot: re.Match[str]) -> Iterator[Verites]:
    """A profit or a loss, where a column holds losses."""
    for mesure in dite.tableau.mesures:
        if any(valeur < 0 for valeur in mesure.nombres.values()):
            yield {i: (valeur < 0) == bool(mot["moins"]) for i, valeur in mesure.nombres.items()}


def borne(dite: Affirmation, marque: NombreEcrit) -> Iterator[Verites]:
    """Above or below a typed mark."""
    # `ne dépasse pas` is already read as a ceiling, but `aucun` brings its own negation.
    nie = mots.AUCUN.search(marque.avant) and mots.PLAFOND.search(marque.avant)
    sens = -marque.borne if nie else marque.borne
    dite.niee, tableau = False, dite.tableau
    for mesure in tableau.mesures:
        for facteur in conversions(marque, mesure):
            valeurs = {i: v * facteur for i, v in mesure.nombres.items()}
            verites = {i: (v - marque.valeur) * sens >= 0 for i, v in valeurs.items()}
            # Of a long list, only a sorted one shows all that lie beyond the mark.
            toutes = dite.comptes and mesure.tri == sens and not all(verites.values())
            proches = any(v / _PORTEE <= marque.valeur <= v * _PORTEE for v in valeurs.values())
            if proches and (toutes or tableau.total == len(tableau.lignes)):
                yield verites


def sens_dit(dite: Affirmation, mot: re.Match[str], mesure: ColonneDuResultat) -> set[int]:
    """1 if the claim is that its value is the higher, -1 the lower; both if that is unsure."""
    favorable = sens_favorable(mesure)
    if mot.re is mots.TENDANCE:
        sens = 0 if mot["stable"] else -1 if mot["moins"] or mot["pire"] else 1
        return {sens * favorable} - {0} if mot["jugement"] else {sens}
    sens = -1 if mots.MOINDRE.search(mot[0]) else 1
    adjectif = " ".join([mot[0], *dite.lecture.texte.apres(dite.fin).split()[: bool(mot["degre"])]])
    nature = qualite.lastgroup if (qualite := mots.QUALITE.search(adjectif)) else ""
    # The query was sorted to answer the question's own word.
    repris = mesure.tri and adjectif.split()[-1] in plier(str(dite.tableau.preuves.questions[-1:]))
    doute = {mesure.tri} if repris and mot.re is mots.RANG else {1, -1}
    if nature == "bon" and (favorable or not mesure.sommable):
        return {sens * favorable} if favorable else doute
    if mot["merite"]:
        devant = mot.re is mots.COMPARATIF and mesure.tri < 0  # The lowest is listed in front.
        return {1, -1} if favorable < 0 or devant else {sens}
    if nature in ("rapide", "lent"):
        durees = [c for c in dite.tableau.colonnes if "temps" in (c.unite_de_mesure or ())]
        sens *= -1 if nature == "rapide" else 1
        return {sens} if mesure in durees else set() if durees else doute
    connu = nature or not (mot["degre"] or mot["adjectif"]) or cles(adjectif) & noms(mesure)
    return {-sens if nature == "petit" else sens} if connu else doute


def _mesures(dite: Affirmation) -> list[ColonneDuResultat]:
    """Those that a claim names and quotes, or else either, in any result; failing that, all."""
    mesures = [mesure for mesure in dite.lecture.dossier.mesures if mesure.nombres]
    dits = cles(dite.lecture.sans_noms_propres[dite.proposition.debut : dite.proposition.fin])
    nommees = [mesure for mesure in mesures if mesures[1:] and dits & noms(mesure)]
    citees = [colonne for colonne, _ in dite.suite.cellules]
    retenues = [c for c in citees if c in nommees][:1] or [*nommees, *citees[:1]] or mesures
    return [m for m in mesures if m.tableau is dite.tableau and any(map(m.comparable, retenues))]
