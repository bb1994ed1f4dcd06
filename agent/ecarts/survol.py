"""Reads the members of several axes at once, to choose the one that is worth breaking down."""

import re
from dataclasses import replace
from typing import Any

from agent.ecarts.requetes import cotes
from agent.indicateurs.agregation import Agregation
from agent.indicateurs.bloc import famille
from agent.indicateurs.compilation import Compilation
from agent.indicateurs.plan import ColonnePrevue, Plan
from agent.indicateurs.requete import Chantier, Requete
from agent.indicateurs.typage import Feuille

# Past this, the engine ranks an axis's members faster than they are read.
_MEMBRES_PAR_AXE = 600
# Both periods' must fit in the door's 5,000 rows.
_MEMBRES_PAR_LOT = 2000


def lots(total: Plan, plans: list[Plan]) -> list[list[Plan]]:
    """The plans that have few members, by query. `total` is the same comparison with no axis."""
    seuls, ensemble, place = [], [], _MEMBRES_PAR_LOT
    for plan in [] if total.demande.contre else plans:
        axe = plan.axes[0].definition
        if not (axe and 0 < (membres := plan.connaissance.vu(axe).distinctes) <= _MEMBRES_PAR_AXE):
            continue
        # Trino's grouping sets take nothing but columns.
        if membres <= place and not (axe.graphies or axe.expression) and _se_groupe(total, plan):
            ensemble.append(plan)
            place -= membres
        else:
            seuls.append([plan])
    return [ensemble, *seuls] if ensemble else seuls


def _se_groupe(total: Plan, plan: Plan) -> bool:
    """SQLite has no grouping sets, and an axis that lifts a measure's filter reads other rows."""
    return plan.connaissance.structure.dialecte != "sqlite" and all(
        isinstance(cote, Feuille) and famille(plan, cote) == famille(total, cote)
        for cote in cotes(plan)
    )


class Survol:
    """The members of several axes, in one pass over each period.

    Nobody reads it as a table: pairing the periods in SQL would double the time to check and plan.
    """

    def __init__(self, plans: list[Plan]) -> None:
        plan = replace(plans[0], axes=[plan.axes[0] for plan in plans])
        chantier, requetes = Chantier(plan.connaissance.tables), []
        self._axes = len(plans)
        for cote, calcul in enumerate(cotes(plan)):
            seul = replace(plan, colonnes={"valeur_": ColonnePrevue(calcul, calcul)})
            requete = Agregation(seul, chantier, continue_=False).requete()
            requete.colonnes |= {"cote_": str(cote), "axes_": "0"}
            if len(plans) > 1:
                _par_ensembles(requete, [axe.alias for axe in plan.axes])
            requetes.append(requete.corps())
        sql = chantier.entete() + "\nUNION ALL\n".join(requetes)
        parametres = {nom: chantier.parametres[nom] for nom in re.findall(r":(p\d+)\b", sql)}
        self.requete = Compilation(sql, parametres, [])

    def lire(self, lignes: list[list[Any]]) -> list[list[list[float]]]:
        """For each axis, each member's value in the reference period, then in the other."""
        # GROUPING clears the bit of the axis that a row is of, the first axis being the highest.
        bits = [2**rang for rang in reversed(range(self._axes))]
        axes: dict[int, dict[tuple[Any, ...], list[float]]] = {sum(bits) - bit: {} for bit in bits}
        for *membre, valeur, cote, masque in lignes:
            axes[masque].setdefault(tuple(membre), [0, 0])[cote] += valeur or 0
        return [[*membres.values()] for membres in axes.values()]


def _par_ensembles(requete: Requete, axes: list[str]) -> None:
    colonnes = requete.colonnes
    ensembles = (", ".join(filter(None, (colonnes[a], colonnes.get(f"{a}_cle")))) for a in axes)
    requete.groupes = [f"GROUPING SETS ({', '.join(f'({e})' for e in ensembles)})"]
    colonnes["axes_"] = f"GROUPING({', '.join(colonnes[axe] for axe in axes)})"
