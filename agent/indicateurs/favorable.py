"""Whether a figure's rise is good news (1), bad (-1), or neither as far as is known (0)."""

from collections.abc import Iterable

from agent.indicateurs import expressions as x
from agent.indicateurs.plan import Plan
from agent.indicateurs.termes import AxeChoisi
from data.catalogue.favorable import est_un_compte_de_resultat, sens_de_la_mesure, sens_du_libelle


def sens_de(plan: Plan, formule: x.Expression) -> int:
    """A difference or a ratio goes the way of its first term."""
    connaissance, catalogue = plan.connaissance, plan.connaissance.catalogue
    match formule:
        case x.Nom(nom) if mesure := catalogue.mesures.get(nom):
            retenues = (v for f in plan.demande.filtres if not f.exclure for v in f.valeurs)
            dits = {*map(sens_du_libelle, retenues)} - {0}
            if len(dits) == 1 and _melange_les_sens(plan):
                return dits.pop()
            return sens_de_la_mesure(catalogue, connaissance.profil(mesure.table), mesure)
        case x.Operation(_, gauche, _):
            return sens_de(plan, gauche)
        case x.Agregat("compte") | x.Si():
            return 0  # More late orders, or more of what else, is not more orders.
    valeur = getattr(formule, "valeur", None)
    return sens_de(plan, valeur) if isinstance(valeur, x.Expression) else 0


def _melange_les_sens(plan: Plan) -> bool:
    catalogue, mesure = plan.connaissance.catalogue, plan.feuilles[0].mesure
    profil = plan.connaissance.profil(mesure.table)
    return est_un_compte_de_resultat(catalogue, profil, mesure) and not sens_de_la_mesure(
        catalogue, profil, mesure
    )


def sens_des_valeurs(plan: Plan, axe: AxeChoisi, valeurs: Iterable[str]) -> dict[str, int]:
    if not (plan.faces and axe.definition and _melange_les_sens(plan)):
        return {}
    return {valeur: sens for valeur in valeurs if (sens := sens_du_libelle(valeur))}
