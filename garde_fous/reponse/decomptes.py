"""What anyone can read off a short result: how many rows do something, which side of a mark.

These are recomputed from the rows, so `6 sont en hausse` passes only if six are.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.attribution import PhraseDuNombre
from garde_fous.reponse.mesures import valeurs_converties
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.texte import racines
from garde_fous.reponse.verdict import Justification
from garde_fous.resultat import LIGNES_VUES

# Further than this many times from a column's values, a mark is about something else.
_PORTEE = 3


def decompte(phrase: PhraseDuNombre, tableau: ResultatLu) -> bool:
    """Whether the number counts the rows that its sentence describes."""
    nombre = phrase.nombre
    if not _lisible(tableau) or tableau.mesure_nommee(nombre.mot_suivant):
        return False
    comptes = {*_par_valeur(phrase, tableau), *_par_libelle(phrase, tableau)}
    comptes.update(_par_sens(phrase, tableau))
    if mots.DUREE.match(nombre.apres) and tableau.du_genre("temps"):
        comptes.update(len(colonne.cellules) for colonne in tableau.colonnes)
    return _lignes_dites(nombre, tableau) in comptes - {0}


def _lignes_dites(nombre: NombreEcrit, tableau: ResultatLu) -> float:
    """How many rows `six` or `la moitié` stand for; 0 if it is no count."""
    if nombre.unite == "part":
        return round(nombre.valeur * tableau.total, 6)
    return nombre.valeur if nombre.nu else 0


def borne_verifiee(phrase: PhraseDuNombre, tableau: ResultatLu) -> Justification | None:
    """A loose mark, as in `sous les 500 €`, if it holds for every cell that it may be about."""
    borne = phrase.nombre
    if borne.nuance not in ("plus", "moins") or borne.nuance_imposee or borne.valeur <= 0:
        return None
    comptes = {_lignes_dites(figure, tableau) for figure in phrase.figures if figure is not borne}
    if mots.SEUL.search(phrase.texte.phrase(borne.debut)):
        comptes.add(1)
    debut, fin = phrase.clause
    restreinte = any(debut <= repere.debut < fin for repere in phrase.reperes)
    toutes = mots.TOUS.search(borne.avant) and not restreinte
    visees: list[tuple[ColonneDuResultat, int, float]] = []
    for colonne, valeurs in _a_l_echelle(borne, tableau):
        retenues = sum(_respecte(borne, valeur) for valeur in valeurs.values())
        if _lisible(tableau) and retenues in comptes - {0}:
            return tableau.source("lignes")
        siennes = {i: v for i, v in valeurs.items() if toutes or not phrase.contredit(colonne, i)}
        if any(_proche(borne, valeur) for valeur in siennes.values()):
            visees += [(colonne, ligne, valeur) for ligne, valeur in siennes.items()]
    if not visees or not all(_respecte(borne, valeur) for _, _, valeur in visees):
        return None
    colonne, ligne, _ = min(visees, key=lambda visee: abs(visee[2] - borne.valeur))
    source = colonne.source(ligne)
    # In `900 clients, dont plus de 500 pros`, the cell is already told: 500 is something new.
    neuve = source in phrase.sources.values() and mots.BORNE_QUANTITE.search(borne.avant)
    return None if tableau.total > LIGNES_VUES or (neuve and len(visees) == 1) else source


def _lisible(tableau: ResultatLu) -> bool:
    return 1 < tableau.total <= LIGNES_VUES and tableau.requete.lignes_reelles


def _proche(borne: NombreEcrit, valeur: float) -> bool:
    return borne.valeur / _PORTEE <= valeur <= borne.valeur * _PORTEE


def _respecte(borne: NombreEcrit, valeur: float) -> bool:
    return valeur >= borne.valeur if borne.nuance == "plus" else valeur <= borne.valeur


def _a_l_echelle(
    borne: NombreEcrit, tableau: ResultatLu
) -> Iterator[tuple[ColonneDuResultat, dict[int, float]]]:
    for colonne in tableau.du_genre("mesure"):
        for valeurs in valeurs_converties(borne, colonne):
            if any(_proche(borne, valeur) for valeur in valeurs.values()):
                yield colonne, valeurs


def _par_valeur(phrase: PhraseDuNombre, tableau: ResultatLu) -> Iterator[int]:
    """`Quatre régions dépassent 220 000 €`."""
    for figure in phrase.figures:
        if figure is not phrase.nombre and figure.nuance in ("plus", "moins"):
            for _, valeurs in _a_l_echelle(figure, tableau):
                yield sum(_respecte(figure, valeur) for valeur in valeurs.values())


def _par_libelle(phrase: PhraseDuNombre, tableau: ResultatLu) -> Iterator[int]:
    """`8 sont des vélos`, `3 catégories`."""
    nommes = {repere.racines for repere in phrase.reperes}
    for colonne in tableau.du_genre("texte"):
        libelles = [racines(str(cellule)) for cellule in colonne.cellules.values()]
        if len(set(libelles)) < len(libelles):
            yield from map(libelles.count, nommes)
            if phrase.nombre.mot_suivant in colonne.mots:
                yield len(set(libelles))


def _par_sens(phrase: PhraseDuNombre, tableau: ResultatLu) -> Iterator[int]:
    """`6 sont en hausse`, `trois baisses de suite`."""
    nombre = phrase.nombre
    sens = mots.SENS.search(nombre.apres) or mots.SENS.search(nombre.avant)
    if not sens:
        return
    mesures = tableau.du_genre("mesure")
    series = [[v for _, v in colonne.nombres] for colonne in mesures if colonne.formule.difference]
    if not series and tableau.du_genre("temps"):
        series = [[b - a for (_, a), (_, b) in pairwise(colonne.nombres)] for colonne in mesures]
    de_suite = mots.DE_SUITE.search(phrase.texte.phrase(nombre.debut))
    for ecarts in series:
        allant = [ecart < 0 if sens["baisse"] else ecart > 0 for ecart in ecarts]
        if not de_suite:
            yield sum(allant)
        if de_suite or nombre.valeur < len(phrase.figures):
            yield from (sum(suite) for _, suite in groupby(allant))
