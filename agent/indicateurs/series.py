"""The weeks, months… that a series must show, whether or not they have rows."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import islice
from textwrap import fill

from agent.indicateurs import calendrier
from agent.indicateurs import expressions as x
from agent.indicateurs.demande import GRAINS, Periode
from agent.indicateurs.plan import Plan
from agent.indicateurs.termes import invalide
from agent.indicateurs.typage import Feuille
from data.environnement import aujourdhui
from data.langue import _

UNITES_MAX = 1100
_SAISON = re.compile(r"(FY ?)?20\d\d([/-](20)?\d\d)?")


@dataclass(frozen=True)
class UniteDeSerie:
    # As SQL.
    etiquette: str
    debut: date
    fin: date


def etiquette_de_periode(periode: Periode) -> str:
    return f"{periode.debut or '..'}/{periode.fin or '..'}"


def couverture(plan: Plan, feuille: Feuille) -> tuple[date, date] | None:
    """The days on which the data can say anything of it. A comparison's come later."""
    catalogue = plan.connaissance.catalogue
    axe = (plan.temps and plan.temps.definition) or catalogue.axes.get(feuille.date)
    if not axe or not (bornes := plan.connaissance.couverture(axe)):
        return None
    debut, fin = bornes
    if x.PRESENTS in feuille.portee.etats:
        fin = aujourdhui()
    nombre, grain = feuille.portee.recul or (0, "jour")
    return calendrier.decaler(debut, grain, nombre), calendrier.decaler(fin, grain, nombre)


def _est_d_une_saison(plan: Plan) -> bool:
    """The months of other seasons than `2025/26` are not empty: they were not asked for."""
    valeurs = (valeur for filtre in plan.demande.filtres for valeur in filtre.valeurs)
    return any(_SAISON.fullmatch(str(valeur)) for valeur in valeurs)


def unites(plan: Plan, feuille: Feuille) -> list[UniteDeSerie]:
    """Those of the plan's periods that the data covers; none if they are too many to list."""
    temps, dialecte = plan.temps, plan.connaissance.structure.dialecte
    if not temps or not (bornes := couverture(plan, feuille)):
        return []
    dates = ("", feuille.date, temps.nom.partition(":")[0])
    periodes = [p for p in plan.periodes if p.axe in dates]
    if not temps.grain:
        return [
            UniteDeSerie(f"'{etiquette_de_periode(p)}'", p.debut or bornes[0], p.fin or bornes[1])
            for p in periodes
        ]
    if temps.grain not in GRAINS or (plan.periodes and not periodes) or _est_d_une_saison(plan):
        return []
    trouvees = {}
    for periode in periodes or [Periode()]:
        debut, fin = (
            max(periode.debut or date.min, bornes[0]),
            min(periode.fin or date.max, bornes[1]),
        )
        for premier, dernier in islice(
            calendrier.unites_entre(debut, fin, temps.grain), UNITES_MAX + 1
        ):
            etiquette = calendrier.sql_de_l_etiquette(premier, temps.grain, dialecte)
            trouvees[premier] = UniteDeSerie(
                etiquette, premier, min(dernier, periode.fin or dernier)
            )
    return [trouvees[jour] for jour in sorted(trouvees)] if len(trouvees) <= UNITES_MAX else []


def en_valeurs(lignes: list[str]) -> str:
    if not lignes:
        raise invalide(
            _("Cette série n'a aucune date, ou en a trop."),
            _("Choisissez une autre période, ou des mois plutôt que des jours."),
        )
    tuples = ", ".join(f"({ligne})".replace(" ", "\0") for ligne in lignes)
    return fill(f"VALUES {tuples}", 88, break_on_hyphens=False).replace("\0", " ")
