"""What the catalogue says of a measure: its axes, its weight if it is a rate, its quantity."""

from dataclasses import replace

from sqlglot import exp

from agent.connaissance import Connaissance
from agent.indicateurs import calendrier
from agent.indicateurs import expressions as x
from agent.indicateurs.compilation import compiler
from agent.indicateurs.plan import Plan, planifier
from agent.indicateurs.typage import Feuille, est_additive, feuilles_de
from data.catalogue import Axe
from data.catalogue.expressions import alias_de, analyser, colonnes_lues
from data.catalogue.lexique import concepts_de
from data.erreurs import Refus
from data.origine import nom_d_origine

AXES_MAX = 12
_MEMBRES_SURS = 30
# Against a budget, the last resort.
MOIS = ":mois"


def axes_a_essayer(plan: Plan) -> list[str]:
    """Those that give each row one value, and whose values can last from a period to the next."""
    connaissance = plan.connaissance
    feuille = feuilles_de(plan.colonnes[plan.faces[0].valeur].calcul)[0]
    axes = connaissance.catalogue.axes
    datee = axes[feuille.date].table if feuille.date in axes else feuille.mesure.table
    fixes = {f.axe for f in plan.demande.filtres if len(f.valeurs) == 1 and not f.exclure}
    # That cancelled orders make the cancellation rate is no finding.
    lues = {
        lue
        for autre in plan.feuilles
        for lue in colonnes_lues(autre.mesure.expression, connaissance.structure.dialecte)
    }
    fixes |= {nom for f in plan.feuilles for c in f.portee.conditions for nom in x.noms_lus(c)}
    lignes = connaissance.profil(feuille.mesure.table).lignes
    noms = [
        nom
        for nom, axe in axes.items()
        if axe.colonne
        and not axe.temporel
        and axe.role in ("", "categorie", "identifiant")
        and not (axe.entite and axe.table in (datee, feuille.mesure.table))
        # Nor does an invoice number that was not taken for the rows' key.
        and not connaissance.vu(axe).distinctes > max(0.8 * lignes, _MEMBRES_SURS)
        and nom not in (*fixes, *feuille.mesure.hors)
        # The latest rows are always the open ones.
        and "statut" not in concepts_de(axe.colonne)
        and (alias_de(axe.table), axe.colonne) not in lues
        and connaissance.graphe.mene_a_une_ligne(feuille.mesure.table, axe.table)
        and not _nomme_sa_periode(connaissance, axe, axes.get(feuille.date))
    ]
    # A name is grouped by its code already.
    codes = {(axes[nom].table, axes[nom].cle) for nom in noms if axes[nom].cle != axes[nom].colonne}
    noms = [nom for nom in noms if (axes[nom].table, axes[nom].colonne) not in codes]
    # Of a code and its name, which tie, the first is kept.
    noms.sort(key=lambda nom: axes[nom].role == "identifiant")
    if not plan.demande.contre:
        return noms[:AXES_MAX]
    partages = [nom for nom in noms if _est_au_budget(plan, nom)][:AXES_MAX]
    periodes = plan.demande.periodes
    longue = not periodes or calendrier.grain_de(periodes[0]) != "mois"
    return [*partages, *[MOIS] * (longue and _est_au_budget(plan, MOIS))]


def _nomme_sa_periode(connaissance: Connaissance, axe: Axe, date: Axe | None) -> bool:
    """As the file of a monthly export does. With one file for each branch, it is a real axis."""
    colonne = connaissance.colonne(axe.table, axe.colonne)
    origine = colonne and nom_d_origine(colonne.description)
    return bool(origine and date and connaissance.determine(date, axe))


def _est_au_budget(plan: Plan, axe: str) -> bool:
    try:
        compiler(planifier(plan.connaissance, plan.demande.avec(axes=[axe])))
    except Refus:
        return False
    return True


def est_decomposable(plan: Plan) -> bool:
    calcul = plan.colonnes[plan.faces[0].valeur].calcul
    return est_additive(calcul) or poids_de(plan, calcul) is not None


def poids_de(plan: Plan, calcul: x.Expression) -> x.Expression | None:
    """What a rate or an average is divided by, over the same rows."""
    if isinstance(calcul, x.Operation):
        quotient = calcul.signe in ("/", "pourcent") and est_additive(calcul.gauche)
        return calcul.droite if quotient and isinstance(calcul.droite, Feuille) else None
    if not isinstance(calcul, Feuille) or calcul.par:
        return None
    nom = f"{calcul.nom}_poids"
    if calcul.fonction:
        return replace(calcul, nom=nom, fonction="compte") if calcul.nature == "moyenne" else None
    dialecte = plan.connaissance.structure.dialecte
    arbre = analyser(calcul.mesure.expression, dialecte)
    if moyenne := arbre.find(exp.Avg):
        diviseur = exp.Count(this=moyenne.this.copy()).sql(dialecte)
    elif division := arbre.find(exp.Div):
        diviseur = division.expression.sql(dialecte)
    else:
        return None
    mesure = calcul.mesure.model_copy(update={"expression": diviseur})
    return replace(calcul, nom=nom, mesure=mesure, naturelle="")


def quantite_et_article(plan: Plan) -> tuple[str, str] | None:
    """For an amount of goods: the measure that counts them, and the axis that names them."""
    catalogue = plan.connaissance.catalogue
    montant = catalogue.mesures.get(plan.demande.mesures[0])
    if not (montant and (montant.role == "montant" or (not montant.role and montant.unite))):
        return None
    quantites = [
        nom
        for nom, mesure in catalogue.mesures.items()
        if (mesure.table, mesure.filtre) == (montant.table, montant.filtre)
        # Kilograms and litres make no volume.
        and {*mesure.cloisons} <= {*montant.cloisons}
    ]
    axes = {nom: catalogue.axes[nom] for nom in axes_a_essayer(plan) if nom != MOIS}
    if ecrit := next((nom for nom, axe in axes.items() if axe.quantite in quantites), None):
        return axes[ecrit].quantite, ecrit
    comptees = [nom for nom in quantites if catalogue.mesures[nom].role == "quantite"]
    articles = [nom for nom, axe in axes.items() if "produit" in concepts_de(axe.colonne)]
    # The finest: within a family, a shift towards dearer products would pass for a price effect.
    article = max(articles, key=lambda nom: plan.connaissance.vu(axes[nom]).distinctes, default="")
    return (comptees[0], article) if len(comptees) == 1 and article else None
