"""Whether a written number states a cell: same value once rounded, same unit, same sign."""

from collections.abc import Iterator

from data.catalogue.lexique import concepts_de, natures_de
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.arrondi import intervalles
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.texte import racines
from garde_fous.reponse.unites import devises_dans

_VARIATIONS = set(racines("evolution evol variation var croissance growth change progression yoy"))
_PERTES = set(racines("baisse perte recul remise reduction drop decline decrease loss discount"))
_ECHELLES = {
    **dict.fromkeys(racines("k keur milliers thousands"), 10**3),
    **dict.fromkeys(racines("meur millions"), 10**6),
    **dict.fromkeys(racines("md mds milliards billions"), 10**9),
}
# A quotient that stays under this is a ratio, not a percentage.
_RATIO_MAX = 5


def cellules_egales(
    nombre: NombreEcrit, tableaux: list[ResultatLu]
) -> Iterator[tuple[ColonneDuResultat, int]]:
    bornes = intervalles(nombre)
    for tableau in tableaux:
        for colonne in tableau.du_genre("mesure"):
            for facteur, decalage in conversions(nombre, colonne):
                for bas, haut in bornes:
                    for ligne, valeur in colonne.nombres:
                        if bas <= abs(valeur * facteur + decalage) <= haut and (
                            decalage or _meme_sens(nombre, valeur, colonne)
                        ):
                            yield colonne, ligne


def valeurs_converties(
    nombre: NombreEcrit, colonne: ColonneDuResultat
) -> Iterator[dict[int, float]]:
    """The column by row, in the number's unit; a fall counts as positive if it is told as one."""
    sens = -1 if (nombre.signe or sens_annonce(nombre)) == "-" else 1
    for facteur, decalage in conversions(nombre, colonne):
        yield {ligne: sens * valeur * facteur + decalage for ligne, valeur in colonne.nombres}


def meme_unite(nombre: NombreEcrit, colonne: ColonneDuResultat) -> bool:
    """False for euros told as dollars or as orders, and for litres told as tonnes."""
    if nombre.unite == "monnaie":
        dites = devises_dans(nombre.texte.net[nombre.debut : nombre.fin])
        if colonne.unite_de_mesure and not devises_dans(colonne.nom):
            # `prix_kg` is an amount all the same.
            return bool({"montants", "prix"} & natures_de(concepts_de(colonne.nom)))
        return not colonne.devises or dites <= colonne.devises
    if devises_dans(colonne.unite) and any(
        voisine.decompte and nombre.mot_suivant in voisine.mots
        for voisine in colonne.tableau.colonnes
    ):
        return False
    if nombre.unite in ("%", "part") and colonne.unite_de_mesure and not colonne.formule.quotient:
        return False
    if not (dite := nombre.unite_de_mesure):
        return True
    if sienne := colonne.unite_de_mesure:
        return sienne.dimension == dite.dimension
    return all(voisine.unite_de_mesure != dite for voisine in colonne.tableau.du_genre("mesure"))


def conversions(nombre: NombreEcrit, colonne: ColonneDuResultat) -> list[tuple[float, float]]:
    """The ways, as a factor and an offset, to put the column's values in the number's unit."""
    formule = colonne.formule
    if not meme_unite(nombre, colonne):
        return []
    if nombre.unite_de_mesure and colonne.unite_de_mesure:
        return [(colonne.unite_de_mesure.taille / nombre.unite_de_mesure.taille, 0)]
    pourcentage = 100 in formule.facteurs or 100 in formule.constantes
    if colonne.decompte:
        return [(1, 0)] if nombre.unite in ("", "rang", "points") else []
    if nombre.unite in ("%", "points", "part"):
        cent = 100 if nombre.unite == "part" else 1
        return [
            (facteur / cent, 0) for facteur in ([1] if pourcentage else _vers_pourcents(colonne))
        ]
    if nombre.unite == "fois":
        rapport = formule.quotient or not nombre.en_lettres
        return [(0.01 if pourcentage else 1, int(formule.difference))] if rapport else []
    taux = pourcentage and formule.quotient and not mots.SUR_CENT.search(nombre.texte.net)
    # `8 sont en hausse` is not the 7.7 % of some row.
    compte = nombre.nu and nombre.apres[1:2].isalpha() and not nombre.en_fourchette
    if nombre.unite == "rang" or (taux and (nombre.unite == "monnaie" or compte)):
        return []
    echelles: list[float] = [_ECHELLES[mot] for mot in colonne.mots if mot in _ECHELLES]
    echelles += [n for n in formule.diviseurs if n in _ECHELLES.values() and nombre.echelle > 1]
    return [(facteur, 0) for facteur in (1, *echelles)]


def _vers_pourcents(colonne: ColonneDuResultat) -> list[int]:
    """A ratio of 0.1 is 10 %, never 0.1 %. A stored rate may be either."""
    formule = colonne.formule
    if any(abs(valeur) > _RATIO_MAX for _, valeur in colonne.nombres):
        return [1]
    return [100] if formule.quotient or not formule.colonnes_lues else [1, 100]


def _meme_sens(nombre: NombreEcrit, valeur: float, colonne: ColonneDuResultat) -> bool:
    if not valeur or colonne.formule.sans_signe:
        return True
    dit = nombre.signe or sens_annonce(nombre)
    # In a column of losses, a positive value is a fall.
    if colonne.formule.a_rebours or (valeur > 0 and colonne.mots & _PERTES):
        return dit != ("+" if valeur > 0 else "-") or not colonne.formule.a_rebours
    if valeur > 0:
        variation = colonne.formule.difference or colonne.mots & _VARIATIONS
        return nombre.signe != "-" and not (dit == "-" and variation)
    phrase = nombre.texte.phrase(nombre.debut)
    # Between two things rather than two dates, either may be said to lead.
    mene = mots.AVANCE.search(phrase) and not colonne.tableau.du_genre("temps")
    return (
        dit == "-" if dit else bool(mene or mots.BAISSE.search(phrase) or mots.ECART.search(phrase))
    )


def sens_annonce(nombre: NombreEcrit) -> str:
    avant = nombre.avant.rstrip("+-")
    if mots.BAISSE_AVANT.search(avant) or mots.BAISSE_APRES.match(nombre.apres):
        return "-"
    if mots.HAUSSE_AVANT.search(avant) or mots.HAUSSE_APRES.match(nombre.apres):
        return "+"
    return ""
