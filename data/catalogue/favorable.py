"""Whether more of a measure is good news (1) or bad (-1). In doubt it is neither (0)."""

from data.catalogue.lexique import concepts_de
from data.catalogue.modele import Catalogue, Mesure
from data.catalogue.profil import ProfilTable

_PRODUITS = {"ca", "marge", "mrr", "arr", "don", "economie", "conversion"}
_CHARGES = {"cout", "depense", "achat", "salaire", "charges_sociales", "amortissement", "demarque"}
# Only a buyer's table has these for a category; alone, they could as well be income.
_POSTES = {*_CHARGES, "loyer", "honoraires", "interet", "maindoeuvre"}
_LIBELLES_LUS = 300


def sens_du_libelle(libelle: str) -> int:
    """`Coût des ventes` is a cost."""
    sens = concepts_de(libelle)
    return -1 if sens & _POSTES else 1 if sens & _PRODUITS else 0


def _categories(catalogue: Catalogue, table: str) -> list[str]:
    axes = catalogue.axes.values()
    return [axe.colonne for axe in axes if axe.table == table and axe.role == "categorie"]


def est_un_compte_de_resultat(catalogue: Catalogue, profil: ProfilTable, mesure: Mesure) -> bool:
    """One column holds income and costs, and a row's heading says which."""
    if mesure.role != "montant" or concepts_de(mesure.colonne) & (_PRODUITS | _CHARGES):
        return False
    return any(
        {*map(sens_du_libelle, [*profil[colonne].valeurs][:_LIBELLES_LUS])} >= {1, -1}
        for colonne in _categories(catalogue, mesure.table)
        if concepts_de(colonne) & {"compte", "poste", "type", "categorie", "libelle", "ligne"}
        or not concepts_de(colonne)
    )


def sens_de_la_mesure(catalogue: Catalogue, profil: ProfilTable, mesure: Mesure) -> int:
    sens, vu = concepts_de(mesure.colonne or mesure.libelle.fr), profil[mesure.colonne]
    negatifs = sum(isinstance(c, int | float) and c < 0 for c in vu.echantillon)
    if mesure.role == "montant" and negatifs > len(vu.echantillon) / 3:
        return 1  # Costs are written with their sign.
    if mesure.defavorable or sens & _CHARGES:
        return -1
    if sens & _PRODUITS or (not mesure.role and mesure.description):
        return 1
    if est_un_compte_de_resultat(catalogue, profil, mesure):
        return 0
    indices = concepts_de(" ; ".join(mesure.indices.tous()))
    voisines = (m for m in catalogue.mesures.values() if m.table == mesure.table)
    if "ca" in indices or (
        mesure.role == "quantite"
        and "quantite" in sens
        and any("ca" in concepts_de(" ; ".join([m.colonne, *m.indices.tous()])) for m in voisines)
    ):
        return 1
    if not (indices & {"montant"} or "realise" in sens):
        return 0
    return _sens_de_la_table(catalogue, profil, mesure.table)


def _sens_de_la_table(catalogue: Catalogue, profil: ProfilTable, table: str) -> int:
    """For an amount that names nothing: its table's name, its headers, then its categories."""
    colonnes = _categories(catalogue, table)
    entetes = concepts_de(" ; ".join(colonnes))
    if dit := sens_du_libelle(table) or -bool(entetes & {*_CHARGES, "centre", "fournisseur"}):
        return dit
    rubriques = (c for c in colonnes if concepts_de(c) & {"poste", "compte"})
    postes = [valeur for colonne in rubriques for valeur in profil[colonne].valeurs]
    return -any(concepts_de(poste) & _CHARGES for poste in postes[:_LIBELLES_LUS])
