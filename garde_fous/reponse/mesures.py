"""Whether a written number states a cell: the same value once rounded, in the same unit."""

from collections.abc import Iterator
from datetime import date
from itertools import product
from math import isclose

from data.catalogue.lexique import concepts_de, natures_de
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.arrondi import intervalles
from garde_fous.reponse.calculs import Cellule, Valeur
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.mentions import annee, mentions
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.texte import racines
from garde_fous.reponse.unites import devises_dans

_ECHELLES = {
    **dict.fromkeys(racines("k keur milliers thousands"), 10**3),
    **dict.fromkeys(racines("meur millions"), 10**6),
    **dict.fromkeys(racines("md mds milliards billions"), 10**9),
}
_DOLLARS = {"USD", "CAD", "AUD"}
# A quotient that stays under this is a ratio, not a percentage.
_RATIO_MAX = 5
_PORTEE, _SERREE = 3, 0.05


def cellules_egales(nombre: NombreEcrit, tableaux: list[ResultatLu]) -> Iterator[Cellule]:
    bornes = intervalles(nombre)
    for colonne in (colonne for tableau in tableaux for colonne in tableau.mesures):
        for facteur, (bas, haut) in product(_facteurs(nombre, colonne), bornes):
            lignes = [i for i, v in colonne.nombres.items() if bas <= abs(v * facteur) <= haut]
            yield from ((colonne, i) for i in lignes if meme_unite(nombre, colonne))


def donne(valeur: Valeur, nombre: NombreEcrit) -> bool:
    """The same for a computed value."""
    if valeur.unite == "%" or nombre.unite in ("%", "part"):
        facteur = {"%": 1, "part": 0.01}.get(nombre.unite, 0) * (valeur.unite in ("%", "points"))
        facteurs = [facteur] if facteur else []
    elif nombre.unite == "fois":
        facteurs = [1] * (valeur.genre == "quotient")
    else:
        facteurs = conversions(nombre, valeur.cellules[0][0])
    # A loose bound meets too many amounts by chance.
    serree = nombre.borne and len(valeur.cellules) <= 2 and nombre.unite in ("", "monnaie")
    return any(
        bas <= vraie <= haut and (not serree or isclose(vraie, nombre.valeur, rel_tol=_SERREE))
        for vraie in (abs(valeur.nombre * facteur) for facteur in facteurs)
        for bas, haut in intervalles(nombre)
    )


def marques(dossier: Dossier) -> Iterator[tuple[NombreEcrit, ColonneDuResultat]]:
    """Each figure of the question, with the columns that are of its unit and near it in size."""
    lues = (n for question in dossier.preuves.questions[-1:] for n in mentions(question).nombres)
    for marque, colonne in product(lues, dossier.mesures):
        valeurs = (*colonne.nombres.values(), sum(colonne.nombres.values()))
        proche = any(v / _PORTEE < marque.valeur < v * _PORTEE for v in valeurs)
        cadre = annee(marque) or marque.palmares or (marque.unite_de_mesure and colonne.decompte)
        if proche and not cadre and 1 in conversions(marque, colonne):
            yield marque, colonne


def periodes_couvertes(nombre: NombreEcrit, colonne: ColonneDuResultat) -> int:
    """For a figure told `par mois`, how many months its query covers. Otherwise 0."""
    par, etendue = mots.PAR_PERIODE.match(nombre.apres), colonne.tableau.requete.filtres.etendue
    if not par or not etendue or colonne.tableau.du_genre("temps"):
        return 0
    fin = colonne.tableau.preuves.aujourdhui if etendue.dernier == date.max else etendue.dernier
    return round(((fin - etendue.premier).days + 1) / mots.JOURS[str(par.lastgroup)])


def meme_unite(nombre: NombreEcrit, colonne: ColonneDuResultat) -> bool:
    """False for euros told as dollars or as orders, and for litres told as tonnes."""
    if nombre.unite == "monnaie":
        dites = devises_dans(nombre.texte.net[nombre.debut : nombre.fin])
        if colonne.unite_de_mesure and not devises_dans(colonne.nom):
            # `prix_kg` is an amount all the same.
            return bool({"montants", "prix"} & natures_de(concepts_de(colonne.nom)))
        # A plain `$` may be any dollar.
        tues = set() if colonne.devises & _DOLLARS else _DOLLARS
        return not colonne.devises or dites - tues <= colonne.devises
    # An amount, or a quantity with a fraction, counts nothing: `812,5 vols` for hours.
    compte = nombre.pluriel and not nombre.unite and not nombre.unite_de_mesure
    montant = devises_dans(colonne.unite or colonne.nom) and nombre.mot_suivant != "franc"
    if compte and (montant or (colonne.unite_de_mesure and nombre.valeur % 1)):
        return False
    if not (dite := nombre.unite_de_mesure):
        return True
    if sienne := colonne.unite_de_mesure:
        return sienne.dimension == dite.dimension
    return colonne.unite != "%" and dite not in (c.unite_de_mesure for c in colonne.tableau.mesures)


def conversions(nombre: NombreEcrit, colonne: ColonneDuResultat) -> list[float]:
    """The factors that may put the column's values in the number's unit."""
    return _facteurs(nombre, colonne) if meme_unite(nombre, colonne) else []


def _facteurs(nombre: NombreEcrit, colonne: ColonneDuResultat) -> list[float]:
    formule = colonne.formule
    if nombre.unite_de_mesure and colonne.unite_de_mesure:
        return [colonne.unite_de_mesure.taille / nombre.unite_de_mesure.taille]
    if colonne.decompte:
        return [1] if nombre.unite in ("", "rang", "points") else []
    if nombre.unite in ("%", "points", "part"):
        note = [1] * (nombre.unite == "points" and not formule.quotient)
        return [f / (100 if nombre.unite == "part" else 1) for f in (*_pourcents(colonne), *note)]
    if nombre.unite == "fois":
        return [1] if formule.quotient and not formule.difference else []
    # `8 sont en hausse` is not the 7.7 % of some row, nor `3 silos` its 3.4 days.
    compte = nombre.nu and nombre.apres[1:2].isalpha() and not nombre.en_fourchette
    axes = colonne.tableau.axes if compte and nombre.valeur <= colonne.tableau.total else ()
    taux = (compte or nombre.unite == "monnaie") and colonne.unite == "%"
    if taux or nombre.unite == "rang" or any(nombre.mot_suivant in axe.mots for axe in axes):
        return []
    echelles = [_ECHELLES[mot] for mot in colonne.mots if mot in _ECHELLES]
    return [1, *echelles, *(n for n in formule.diviseurs if n in _ECHELLES.values())]


def _pourcents(colonne: ColonneDuResultat) -> list[int]:
    """A ratio of 0.1 is 10 %, never 0.1 %. A stored percentage may be either; a sum is neither."""
    formule, grand = colonne.formule, any(abs(v) > _RATIO_MAX for v in colonne.nombres.values())
    if 100 in formule.facteurs | formule.constantes:
        return [1]
    somme = formule.agregat == "sum" and formule.colonnes_lues
    if not formule.quotient and (colonne.unite_de_mesure or somme):
        return []
    return [1] if grand else [1, 100] if colonne.unite == "%" and not formule.quotient else [100]
