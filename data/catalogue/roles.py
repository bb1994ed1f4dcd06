"""What a column is, from its header and its values."""

import re
from typing import get_args

from data.annotations import lire_annotation
from data.catalogue.lexique import (
    concepts_de,
    en_toutes_lettres,
    est_un_code,
    natures_de,
    sens_des_mots,
)
from data.catalogue.modele import Role, RoleDeMesure
from data.catalogue.mots import mots_de, singulier
from data.catalogue.profil import ProfilColonne, ProfilTable
from data.structure import Colonne, Table
from data.texte import plier

MESURES = frozenset(get_args(RoleDeMesure))
OUI = frozenset({"oui", "o", "yes", "y", "true", "vrai", "x", "1"})
_NON = frozenset({"non", "n", "no", "false", "faux", "0"})
JOUR_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T].*)?")
MOIS_ECRIT = re.compile(r"(19|20)\d\d-(0[1-9]|1[0-2])|(0[1-9]|1[0-2])/(19|20)\d\d")
_ANNEES = range(1900, 2101)
_DEVISES = {"€": "€", "eur": "€", "euro": "€", "euros": "€", "$": "$", "usd": "$", "£": "£"}
_DEVISES |= {"gbp": "£", "chf": "CHF", "keur": "k€"}
_UNITES = {"kwh": "kWh", "mwh": "MWh", "kg": "kg", "km": "km", "min": "min", "mn": "min", "h": "h"}
_UNITES |= {"minutes": "min", "hrs": "h", "j": "j", "ha": "ha", "t": "t", "l": "L", "sec": "s"}
_UNITES |= {"s": "s"}
_AVEC_DES_MINUTES = {"duree", "delai", "retard", "reponse", "attente", "arret", "traitement"}
# What the nature of a header's words says of its figures. The first that it has decides.
_ROLES: dict[str, Role] = {
    "niveaux": "niveau",
    "durees": "duree",
    "notes": "note",
    "ratios": "prix",
    "quantites": "quantite",
    "montants": "montant",
}


def role_de(table: Table, colonne: Colonne, profil: ProfilTable) -> Role:
    vu = profil[colonne.nom]
    if colonne.type in ("date", "horodatage") or est_une_date_ecrite(colonne, vu):
        return "date"
    if colonne.type == "booleen" or _est_un_drapeau(colonne, vu):
        return "drapeau"
    if _est_une_annee(colonne, vu):
        return "annee"
    liees = {nom for cle in table.cles_etrangeres for nom in cle.colonnes}
    if colonne.nom in (*table.cle_primaire, *liees):
        return "identifiant"
    if colonne.type in ("entier", "decimal"):
        return _role_d_un_nombre(colonne, vu)
    if "commentaire" in concepts_de(colonne.nom):
        return "texte"
    return "identifiant" if est_un_code(colonne.nom) else "categorie"


def est_une_date_ecrite(colonne: Colonne, vu: ProfilColonne) -> bool:
    """ISO days or months kept as text, as in SQLite."""
    cellules = [cellule for cellule in vu.echantillon if cellule is not None]
    return (
        colonne.type == "texte"
        and bool(cellules)
        and any(all(f.fullmatch(str(c)) for c in cellules) for f in (JOUR_ISO, MOIS_ECRIT))
    )


def _est_un_drapeau(colonne: Colonne, vu: ProfilColonne) -> bool:
    valeurs = {plier(valeur).strip() for valeur in vu.valeurs}
    if colonne.type == "entier":
        sens = concepts_de(colonne.nom)
        compte = sens & {"nombre", "quantite", "numero"} or "montants" in natures_de(sens)
        return valeurs == {"0", "1"} and not compte
    return bool(valeurs) and valeurs <= OUI | _NON and (len(valeurs) > 1 or valeurs != {"n"})


def _est_une_annee(colonne: Colonne, vu: ProfilColonne) -> bool:
    if colonne.type != "entier" or "annee" not in concepts_de(colonne.nom):
        return False
    return vu.minimum in _ANNEES and vu.maximum in _ANNEES if vu.remplies else True


def _role_d_un_nombre(colonne: Colonne, vu: ProfilColonne) -> Role:
    sens, mots = concepts_de(colonne.nom), mots_de(en_toutes_lettres(colonne.nom))
    # `Units sold` are counted, and a `Unit cost` is that of one.
    sens -= (
        {"unitaire"}
        if {"units", "unites"} & {*mots} or not sens - {"unitaire", "quantite"}
        else set()
    )
    natures, unite = natures_de(sens), unite_de(colonne)
    tete = next(iter(sens_des_mots(colonne.nom)), frozenset())
    chiffre = natures & {*_ROLES, "prix", "taux"} or sens & {"montant", "nombre"} or unite
    # A vintage, a harvest, a year of building.
    annees = colonne.type == "entier" and vu.minimum in _ANNEES and vu.maximum in _ANNEES
    if annees and not unite and vu.remplies > 3 * vu.distinctes and not natures & {"montants"}:
        return "categorie"
    if (
        colonne.type == "entier"
        and (not chiffre or "niveau" in tete)
        and (role := _role_d_un_code(colonne, vu))
    ):
        return role
    if ("numero" in tete and not _est_un_decompte(mots)) or mots[-1:] in (["id"], ["code"]):
        return "identifiant"
    if re.search(r"\((en |in )?(mois|months?|mo|mths|ans|years?)\)", colonne.nom.lower()):
        return "duree"
    if sens & {"tjm", "horaire"} or ("prix" in natures and unite != "%" and "montant" not in tete):
        return "prix"
    # `Bounces` are counted, and a `Bounce rate` is not.
    if unite == "%" or (
        "taux" in natures and ("taux" in sens or colonne.type != "entier" or mots[0][-1] != "s")
    ):
        par_unite = unite != "%" and (unite or {"/", "per"} & {*mots} or _est_un_tarif(sens, vu))
        return "prix" if par_unite else "taux"
    if (
        sens & {"cout", "montant"}
        and sens & {"jour", "heure"}
        and len(sens_des_mots(colonne.nom)) <= 3
        and "heuresup" not in sens
        and mots[:1] not in (["mt"], ["montant"])
    ):
        return "prix"
    # `Péage/parking` is either, and a `Loyer / mois` adds up over tenants.
    diviseur = not natures_de(concepts_de(" ".join(mots[-1:]))) & {"valeurs", "montants"}
    periodique = "notes" in natures or sens & {"annuel", "mensuel", "mois", "annee"}
    if {"/", "par", "per"} & {*mots} and (diviseur or len(mots) > 3) and not periodique:
        return "prix"
    if sens & {"remise", "marge", "tva"} and not unite and 0 < (vu.maximum or 0) <= 1:
        return "taux"
    # `Courses réalisées` are counted, whatever a lone `Réalisé` is.
    if colonne.type == "entier" and "entites" in natures and mots[0].endswith("s") and not unite:
        sens -= {"realise", "budget", "objectif", "engage", "reste"}
    role = (
        "quantite"
        if "nombre" in tete and colonne.type == "entier" and "montants" in natures
        else _role_d_une_grandeur(sens, unite, physique=mots[0] in _UNITES)
    )
    # Large figures with cents, under a name that says nothing else, are money.
    muet = not natures & _ROLES.keys() and not unite and "nombre" not in sens
    centimes = colonne.type == "decimal" and (vu.maximum or 0) > 200 and (muet or "note" in sens)
    return "montant" if centimes or ("note" in sens and (vu.maximum or 0) > 1000) else role


def _est_un_decompte(mots: list[str]) -> bool:
    """`No. Bids` counts them, where `No. Bid` would name one."""
    return mots[0] in ("no", "num", "number") and singulier(mots[-1]) != mots[-1]


def _role_d_un_code(colonne: Colonne, vu: ProfilColonne) -> Role | None:
    """Whole numbers under `Compte`, `Étage` or `Mois` sort rows; under `Visiteurs` they count."""
    sens = concepts_de(colonne.nom)
    natures = natures_de(sens)
    if est_un_code(colonne.nom) and not _est_un_decompte(mots_de(colonne.nom)):
        return "identifiant"
    if "effectif" in sens or any(singulier(mot) != mot for mot in mots_de(colonne.nom)):
        return None
    if natures == {"entites"} and (vu.minimum or 0) >= 1000:
        return "identifiant"
    if natures & {"categories", "calendrier"} or natures == {"entites"}:
        seule = len(sens_des_mots(colonne.nom)) == 1
        return "categorie" if (seule and (vu.minimum or 0) >= 0) or vu.distinctes <= 12 else None
    return None


def _est_un_tarif(sens: frozenset[str], vu: ProfilColonne) -> bool:
    """In English a `rate` is also what an hour or a night costs."""
    return bool(sens & {"heure", "nuit", "jour", "journalier", "chambre", "devise"}) and (
        vu.maximum is None or vu.maximum > 1
    )


def _role_d_une_grandeur(sens: frozenset[str], unite: str, *, physique: bool) -> Role:
    """`physique` if its name starts with a unit, as `Km en charge` does."""
    natures = natures_de(sens)
    argent = unite in _DEVISES.values() or bool(sens & {"montant", "ht", "ttc"})
    if ("retard" in sens or unite in ("min", "s")) and not argent:
        return "duree"
    arretee = "quantite" in sens and sens & {
        "cloture",
        "final",
        "initial",
        "creation",
        "fin",
        "debut",
    }
    if arretee or sens & {"mrr", "arr", "effectif", "etp", "population", "actif"}:
        return "niveau"
    role = next((_ROLES[nature] for nature in _ROLES if nature in natures), None)
    if role != "niveau" and (
        argent or (role == "quantite" and sens & {"cout", "depense", "salaire"} and not physique)
    ):
        return "montant"
    return role or "quantite"


def unite_de(colonne: Colonne) -> str:
    """From its cells, else from its header: `Poids (kg)`, `handle_time_min`, `% Rem`."""
    if unite := lire_annotation(colonne.description).unite:
        return unite
    mots = mots_de(colonne.nom)
    if entre := re.search(r"[(\[]\s*(?:en |in )?((?:k?€|\$)/\w+|k€|m[23²³])\s*[)\]]", colonne.nom):
        return entre[1]
    if {"%", "pct"} & set(mots):
        return "%"
    if devise := next((_DEVISES[mot] for mot in mots if mot in _DEVISES), ""):
        return devise
    temps = concepts_de(colonne.nom) & _AVEC_DES_MINUTES or "(" in colonne.nom
    # Not in `Stock min` or `Déboursé sec`.
    minimum = mots[-1:] in (["min"], ["sec"], ["s"]) and not temps
    return _UNITES.get(mots[-1], "") if len(mots) > 1 and not minimum else ""


def echelle_de(colonne: Colonne, vu: ProfilColonne) -> int:
    """100 for a percentage stored as 0.1, and 1 for one stored as 10."""
    annotation = lire_annotation(colonne.description)
    if annotation.unite == "%" or not vu.remplies:
        return 100 if annotation.fraction else 1
    grandeurs = sorted(abs(c) for c in vu.echantillon if isinstance(c, int | float))
    # A header that says `%` over small figures may well mean 0.8 %.
    plafond = 1 if unite_de(colonne) == "%" else 1.5
    petites = bool(grandeurs) and grandeurs[len(grandeurs) * 95 // 100] <= plafond
    return 100 if colonne.type == "decimal" and petites else 1
