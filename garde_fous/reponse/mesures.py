"""Whether a written number states a cell: the same value once rounded, in the same unit."""

from collections.abc import Iterator
from datetime import date
from itertools import product
from math import isclose, log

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
_PORTEE_D_UNE_MARQUE = 4
_PORTEE_D_UN_CALCUL = 0.05


def cellules_egales(nombre: NombreEcrit, tableaux: list[ResultatLu]) -> Iterator[Cellule]:
    bornes = intervalles(nombre)
    for colonne in (colonne for tableau in tableaux for colonne in tableau.mesures):
        for facteur, (bas, haut) in product(conversions(nombre, colonne), bornes):
            for ligne, valeur in colonne.nombres.items():
                if bas <= abs(valeur * facteur) <= haut:
                    yield colonne, ligne


def donne(valeur: Valeur, nombre: NombreEcrit) -> bool:
    """The same for a computed value."""
    colonne = valeur.cellules[0][0]
    if valeur.unite == "%":
        facteurs = {"%": [1.0], "part": [0.01]}.get(nombre.unite, [])
    elif nombre.unite == "fois":
        facteurs = [1.0] * (valeur.genre == "quotient")
    elif nombre.unite in ("%", "part") and colonne.unite != "%":
        facteurs = []
    else:
        facteurs = conversions(nombre, colonne)
    vraies = [abs(valeur.nombre * facteur) for facteur in facteurs]
    if nombre.borne and len(valeur.cellules) <= 2 and nombre.unite in ("", "monnaie"):
        # A loose bound meets too many amounts by chance.
        vraies = [
            vraie for vraie in vraies if isclose(vraie, nombre.valeur, rel_tol=_PORTEE_D_UN_CALCUL)
        ]
    return any(bas <= vraie <= haut for vraie in vraies for bas, haut in intervalles(nombre))


def marques(dossier: Dossier) -> Iterator[tuple[NombreEcrit, ColonneDuResultat]]:
    """Each figure of the question, with the columns that are of its unit and nearest in size."""
    for marque in (n for q in dossier.preuves.questions[-1:] for n in mentions(q).nombres):
        if annee(marque) or marque.palmares or marque.valeur <= 0 or marque.unite == "fois":
            continue
        ecarts = {
            colonne: min(abs(log(v / marque.valeur)) for v in valeurs)
            for colonne in dossier.mesures
            if 1 in conversions(marque, colonne)
            and not (marque.unite_de_mesure and colonne.decompte)
            if (
                valeurs := [
                    v for v in (*colonne.nombres.values(), sum(colonne.nombres.values())) if v > 0
                ]
            )
        }
        proches = min([*ecarts.values(), log(_PORTEE_D_UNE_MARQUE / 2)]) + log(2)
        yield from ((marque, colonne) for colonne, ecart in ecarts.items() if ecart <= proches)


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
    compte = mots.PLURIEL.match(nombre.apres) and not nombre.unite and not nombre.unite_de_mesure
    montant = devises_dans(colonne.unite or colonne.nom) and nombre.mot_suivant != "franc"
    if compte and (montant or (colonne.unite_de_mesure and nombre.valeur % 1)):
        return False
    if nombre.unite in ("%", "part") and colonne.unite_de_mesure and not colonne.formule.quotient:
        return False
    if not (dite := nombre.unite_de_mesure):
        return True
    if sienne := colonne.unite_de_mesure:
        return sienne.dimension == dite.dimension
    taux = colonne.unite == "%" or "pct" in colonne.mots
    return not taux and all(voisine.unite_de_mesure != dite for voisine in colonne.tableau.mesures)


def conversions(nombre: NombreEcrit, colonne: ColonneDuResultat) -> list[float]:
    """The factors that may put the column's values in the number's unit."""
    formule = colonne.formule
    if not meme_unite(nombre, colonne):
        return []
    if nombre.unite_de_mesure and colonne.unite_de_mesure:
        return [colonne.unite_de_mesure.taille / nombre.unite_de_mesure.taille]
    if colonne.decompte:
        return [1] if nombre.unite in ("", "rang", "points") else []
    if nombre.unite == "points" and not (formule.quotient or formule.facteurs):
        return [1, *_pourcents(colonne)]  # Those of a score, or of a stored rate.
    if nombre.unite in ("%", "points", "part"):
        return [facteur / (100 if nombre.unite == "part" else 1) for facteur in _pourcents(colonne)]
    if nombre.unite == "fois":
        return [1] if formule.quotient and not formule.difference else []
    # `8 sont en hausse` is not the 7.7 % of some row, nor `3 silos` its 3.4 days.
    compte = nombre.nu and nombre.apres[1:2].isalpha() and not nombre.en_fourchette
    lignes = compte and nombre.valeur <= colonne.tableau.total
    if lignes and any(nombre.mot_suivant in axe.mots for axe in colonne.tableau.axes):
        return []
    if nombre.unite == "rang" or (colonne.unite == "%" and (compte or nombre.unite == "monnaie")):
        return []
    echelles = [_ECHELLES[mot] for mot in colonne.mots if mot in _ECHELLES]
    return [1, *echelles, *(n for n in formule.diviseurs if n in _ECHELLES.values())]


def _pourcents(colonne: ColonneDuResultat) -> list[int]:
    """A ratio of 0.1 is 10 %, never 0.1 %. A stored percentage may be either; a sum is neither."""
    formule = colonne.formule
    calcule = formule.quotient or not formule.colonnes_lues
    if 100 in formule.facteurs | formule.constantes:
        return [1]
    if formule.agregat == "sum" and not calcule:
        return []
    if any(abs(valeur) > _RATIO_MAX for valeur in colonne.nombres.values()):
        return [1]
    return [1, 100] if colonne.unite == "%" and not calcule else [100]
