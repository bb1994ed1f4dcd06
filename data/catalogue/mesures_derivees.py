"""The measures that a table's columns make, and how each one adds up."""

from collections.abc import Mapping
from typing import Any

from data.annotations import lire_annotation
from data.catalogue import grain
from data.catalogue.budgets import PREVISIONS, est_une_colonne_de_versions
from data.catalogue.etude import Etude
from data.catalogue.expressions import colonne_sql
from data.catalogue.lexique import concepts_de, natures_de, sens_des_mots
from data.catalogue.modele import Axe, Mesure, Mots, Texte
from data.catalogue.montants import colonnes_de_sens, est_de_l_argent, noms_des_montants
from data.catalogue.mots import au_pluriel, identifiant, mots_de
from data.catalogue.roles import OUI, echelle_de, unite_de
from data.origine import origine_de
from data.structure import Colonne
from data.texte import libelle, plier

# The name of the amount that quantity times price gives, where no column holds it.
CALCULE = "montant"
_ADDITIFS = ("montant", "quantite", "niveau")
# Where what is refused was never owed. Elsewhere, a refusal is an outcome like another.
_DUS = {"facture", "commande", "note_frais", "paiement", "piece", "ecriture", "depense", "achat"}
_DUS |= {"saisie"}
_DEFAVORABLES = {"cout", "depense", "delai", "retard", "rebut", "defaut", "arret", "absence"}
_DEFAVORABLES |= {"erreur", "impaye", "penalite", "gaspillage", "rebond", "co2", "reponse"}
_DEFAVORABLES |= {"perdu", "panne", "reclamation"}
_ANNULATIONS = {"annulation", "brouillon"}
_NEGATIONS = {"non", "not", "pas", "no", "hors", "sans", "avant"}


def mesures_de(etude: Etude, axes: Mapping[str, Axe]) -> dict[str, Mesure]:
    """By column; the number of rows is under the empty name. Axes are still named by column."""
    mesures = {
        colonne.nom: _mesure(etude, colonne, axes)
        for colonne in etude.colonnes
        if colonne.nom in grain.mesures_de(etude.roles)
    }
    if calcule := _quantite_fois_prix(etude, mesures):
        mesures[CALCULE] = calcule
    for nom, indices in noms_des_montants(etude, mesures).items():
        tous = Mots(communs=[*mesures[nom].indices.tous(), *indices])
        mesures[nom] = mesures[nom].model_copy(update={"indices": tous})
    return {"": _decompte(etude, axes[""]), **mesures}


def _mesure(etude: Etude, colonne: Colonne, axes: Mapping[str, Axe]) -> Mesure:
    role, sens = etude.roles[colonne.nom], concepts_de(colonne.nom)
    echelle = echelle_de(colonne, etude.profil[colonne.nom]) if role == "taux" else 1
    sql = colonne_sql(etude.table.nom, colonne.nom)
    cumulable = role in _ADDITIFS or (
        role == "duree" and not sens & {"delai", "retard", "duree", "reponse", "attente"}
    )
    passe = sens & {"surface", "arret", "absence", "heure", "passe"}
    cumulable |= bool(passe) and role in ("note", "duree")
    expression = f"SUM({sql})" if cumulable else f"AVG({sql}{' * 100' * (echelle == 100)})"
    if role == "taux" or (role == "prix" and sens & {"moyen", "panier", "par_unite"}):
        expression = _recalcule(etude, colonne.nom, echelle) or expression
    champs: dict[str, Any] = {"role": role, "echelle": echelle}
    if role == "niveau":
        champs |= _suivi(etude, colonne.nom)
    # A lone `Valeur` is what the table is named after.
    anonyme = sens <= {"montant"} and len(grain.mesures_de(etude.roles)) == 1
    return Mesure(
        table=etude.table.nom,
        colonne=colonne.nom,
        expression=expression,
        variantes=True,
        libelle=Texte(fr=libelle(colonne.nom)),
        description=Texte(fr=lire_annotation(colonne.description).texte),
        synonymes=Mots(communs=etude.synonymes(colonne.nom)),
        indices=Mots(communs=[etude.titre] * (anonyme and _nomme_un_chiffre(etude.titre))),
        unite="%" if role == "taux" else unite_de(colonne) or _devise_unique(etude, role),
        defavorable=bool(sens & _DEFAVORABLES),
        une_fois_par=etude.profil.repetees.get(colonne.nom, ""),
        cloisons=_cloisons(etude, colonne),
        hors=annulations(etude, axes, sens) if role in ("montant", "quantite") else {},
        **champs,
    )


def _suivi(etude: Etude, niveau: str) -> dict[str, Any]:
    """Where every holder is restated on every date, one that is missing has gone."""
    profil, titulaire = etude.profil, grain.titulaire(etude.roles, etude.profil)
    courant = grain.solde_courant(etude.roles, profil, niveau)
    cases = profil[etude.date].distinctes * profil[titulaire].distinctes
    return {
        "courant": courant,
        "titulaire": titulaire if courant or profil.lignes < cases / 2 else "",
    }


def _nomme_un_chiffre(titre: str) -> bool:
    return bool(natures_de(concepts_de(titre)) & {"montants", "quantites", "niveaux", "notes"})


def _recalcule(etude: Etude, nom: str, echelle: int) -> str:
    if not (quotient := grain.quotient_de(nom, etude.roles, etude.profil)):
        return ""
    haut, bas = (colonne_sql(etude.table.nom, c) for c in (quotient.haut, quotient.bas))
    if quotient.retranche:
        haut += f" - {colonne_sql(etude.table.nom, quotient.retranche)}"
    # Only the rows that have the figure: one with a target and no result yet would lower it.
    connue = f" FILTER (WHERE {colonne_sql(etude.table.nom, nom)} IS NOT NULL)"
    lignes = connue * bool(etude.profil.part_vide(nom))
    return f"{quotient.facteur * echelle}.0 * SUM({haut}){lignes} / NULLIF(SUM({bas}){lignes}, 0)"


def _colonnes_de_devise(etude: Etude) -> list[str]:
    return [
        n
        for n in grain.de_role(etude.roles, "categorie", "identifiant")
        if "devise" in concepts_de(n)
    ]


def _devise_unique(etude: Etude, role: str) -> str:
    devises = [v for nom in _colonnes_de_devise(etude) for v in etude.profil[nom].valeurs]
    seule = devises[0] if len(devises) == 1 and role == "montant" else ""
    return {"EUR": "€", "USD": "$", "GBP": "£"}.get(seule, seule)


def _cloisons(etude: Etude, colonne: Colonne) -> list[str]:
    role, noms = etude.roles[colonne.nom], []
    argent = role in ("montant", "prix") or "solde" in concepts_de(colonne.nom)
    # `Montant EUR` is already converted.
    if argent and not unite_de(colonne) and "converti" not in plier(colonne.nom):
        # Beside a converted amount, a `Devise d'origine` is only that of the amount that says so.
        converti = any(unite_de(autre) in ("€", "$", "£") for autre in etude.colonnes)
        sienne = concepts_de(colonne.nom) & {
            "devise",
            "origine",
            "initial",
        } or grain.est_un_montant_nu(colonne.nom)
        devises = _colonnes_de_devise(etude)
        noms += [
            nom for nom in devises if sienne or not (converti and "origine" in concepts_de(nom))
        ]
    noms += colonnes_de_sens(etude, colonne.nom) if role in ("montant", "quantite") else []
    noms += [c.nom for c in etude.colonnes if origine_de(c.description) == "variantes"]
    for nom in grain.de_role(etude.roles, "categorie"):
        valeurs = [*etude.profil[nom].valeurs]
        sens = [concepts_de(valeur) for valeur in valeurs] if len(valeurs) <= 5 else []
        scenario = any("realise" in s for s in sens) and any("budget" in s for s in sens)
        prevues = concepts_de(" ; ".join([etude.titre, *valeurs[:20]])) & PREVISIONS
        scenario |= bool(prevues) and est_une_colonne_de_versions(nom)
        unites = mots_de(nom) in (["unite"], ["unit"], ["uom"], ["unite", "de", "mesure"])
        # `Nb journées` has a unit of its own, whatever the `Unité` of a ward is.
        nue = not natures_de(concepts_de(colonne.nom) - {"quantite"}) & {"quantites", "entites"}
        if scenario or (unites and role == "quantite" and nue and not unite_de(colonne)):
            noms.append(nom)
    return [nom for nom in dict.fromkeys(noms) if etude.profil[nom].distinctes > 1]


def annulations(
    etude: Etude, axes: Mapping[str, Axe], mesure: frozenset[str] = frozenset()
) -> dict[str, list[str]]:
    """By column, the values that void a row. `mesure` holds the concepts of what is added up."""
    annulantes: dict[str, list[str]] = {}
    if "sortie" in etude.roles.values():
        return annulantes  # A subscription that was cancelled has ended: it was not void.
    cles = " ".join([etude.cle, *grain.de_role(etude.roles, "document")])
    sujets = concepts_de(f"{etude.titre} {cles}")
    lignes = concepts_de(cles) - {"numero"} or sujets
    due = lignes & _DUS and not (sujets | mesure) & {"demande", "devis"}
    nuls = {*_ANNULATIONS, "refus"} if due else _ANNULATIONS
    statuts = [nom for nom in axes if concepts_de(nom) & {"statut", "etape"}]
    for nom, axe in axes.items():
        valeurs, sens = etude.profil[nom].valeurs, concepts_de(nom)
        # `Assurance annulation` and `Statut du membre` are not about the row.
        propres = {*sujets, *_ANNULATIONS, "statut", "etape", "ligne", "piece"}
        etranger = any(
            natures_de(s) & {"entites", "valeurs"} and not s & propres and not min(s).isupper()
            for s in sens_des_mots(nom)
        )
        if etranger and (axe.role == "drapeau" or len(statuts) > 1):
            continue
        if axe.role == "drapeau" and sens & _ANNULATIONS and not _NEGATIONS & {*mots_de(nom)}:
            trouvees = [valeur for valeur in valeurs if plier(valeur).strip() in OUI]
        elif axe.role == "categorie" and sens & {"statut", "etape"}:
            trouvees = [
                valeur
                for valeur in valeurs
                if concepts_de(valeur) & nuls and not _NEGATIONS & {*mots_de(valeur)}
            ]
        else:
            continue
        cellules = etude.profil[nom].echantillon
        touchees = sum(str(cellule) in trouvees for cellule in cellules)
        # What befalls a third of the rows is a kind of row, and no accident.
        if 0 < len(trouvees) < len(valeurs) and touchees <= max(20, len(cellules) / 3):
            annulantes[nom] = trouvees
    return annulantes


def _quantite_fois_prix(etude: Etude, mesures: Mapping[str, Mesure]) -> Mesure | None:
    def premiere(role: str, *sens: str) -> Mesure | None:
        voulues = (m for n, m in mesures.items() if m.role == role and concepts_de(n) & {*sens})
        return next(voulues, None)

    quantite, prix = premiere("quantite", "quantite"), premiere("prix", "pu", "prix")
    if not (quantite and prix) or etude.referencee or any(map(est_de_l_argent, mesures.values())):
        return None
    facteurs = [colonne_sql(etude.table.nom, m.colonne) for m in (quantite, prix)]
    formule = f"{quantite.libelle} × {prix.libelle}"
    if remise := premiere("taux", "remise"):
        taux = f"COALESCE({colonne_sql(etude.table.nom, remise.colonne)}, 0)"
        facteurs.append(f"(1 - {taux}{' / 100.0' * (remise.echelle == 1)})")
        formule += f" × (1 − {remise.libelle})"
    return Mesure(
        table=etude.table.nom,
        expression=f"SUM({' * '.join(facteurs)})",
        variantes=True,
        role="montant",
        libelle=Texte(fr="montant", en="amount"),
        description=Texte(fr=formule),
        unite=prix.unite,
        cloisons=prix.cloisons,
        hors=quantite.hors,
    )


def _decompte(etude: Etude, entite: Axe) -> Mesure:
    nom = entite.libelle.fr
    francais, anglais = au_pluriel(nom), au_pluriel(entite.libelle.en or nom)
    de = "d'" if identifiant(francais)[:1] in tuple("aeiou") else "de "
    return Mesure(
        table=etude.table.nom,
        expression="COUNT(*)",
        libelle=Texte(
            fr=f"nombre {de}{francais}" if francais else f"nombre de lignes ({nom})",
            en=f"number of {anglais}" if anglais else f"number of rows ({nom})",
        ),
    )
