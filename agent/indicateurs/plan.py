"""A demand checked against the catalogue: what to read, and which columns come out."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import pairwise

from agent.connaissance import Connaissance
from agent.indicateurs import calendrier, formules
from agent.indicateurs import expressions as x
from agent.indicateurs.budgets import budgets_de, est_sans_date
from agent.indicateurs.demande import (
    CONTRIBUTION,
    CUMUL,
    ECART,
    GRAINS,
    PART,
    PERIODE,
    VARIATION,
    Demande,
    Periode,
)
from agent.indicateurs.faces import Colonnes, Face, comparer
from agent.indicateurs.termes import AxeChoisi, choisir_axe, choisir_date, invalide
from agent.indicateurs.typage import Feuille, Portee, Typeur, feuilles_de
from data.catalogue.expressions import alias_de, colonnes_lues
from data.catalogue.lexique import concepts_de
from data.langue import _

_AXES_MAX = 5


@dataclass(frozen=True)
class ColonnePrevue:
    """`formule` is what was asked, and `calcul` its aggregates."""

    formule: x.Expression
    calcul: x.Expression


@dataclass(frozen=True)
class Plan:
    connaissance: Connaissance
    demande: Demande
    axes: list[AxeChoisi]
    # By alias.
    colonnes: dict[str, ColonnePrevue]
    conditions: list[x.Expression]
    periodes: list[Periode]
    # On groups, with their aggregates.
    tests: list[x.Expression] = field(default_factory=list)
    faces: list[Face] = field(default_factory=list)
    # The alias of the figure that orders the result; empty when its axes do.
    tri: str = ""
    # Axes added so that currencies, say, are not added together.
    cloisons: list[AxeChoisi] = field(default_factory=list)
    # The axes that it groups or filters by, and those of them that it does not merely exclude.
    cites: frozenset[str] = frozenset()
    voulus: frozenset[str] = frozenset()

    @property
    def temps(self) -> AxeChoisi | None:
        return next((axe for axe in self.axes if axe.temporel), None)

    @cached_property
    def feuilles(self) -> list[Feuille]:
        calculs = [*(colonne.calcul for colonne in self.colonnes.values()), *self.tests]
        return [*dict.fromkeys(feuille for calcul in calculs for feuille in feuilles_de(calcul))]

    def exclusions(self, feuille: Feuille) -> dict[str, list[str]]:
        """The voided rows that it leaves out."""
        return {axe: v for axe, v in feuille.mesure.hors.items() if axe not in self.voulus}

    def _est_un_attribut(self, feuille: Feuille) -> bool:
        """In `CA 2025 au m²`, the year is that of the sales, and not that of a shop's opening."""
        table, axes = feuille.mesure.table, self.connaissance.catalogue.axes
        return bool(feuille.mesure.colonne and feuille.portee == Portee()) and any(
            autre.date in axes
            and axes[autre.date].table != table
            and self.connaissance.graphe.mene_a_une_ligne(autre.mesure.table, table)
            for autre in self.feuilles
        )

    def periodes_de(self, feuille: Feuille) -> list[Periode]:
        """Its own period stands for those of the demand on the same date."""
        propre, recul = feuille.portee.periode, feuille.portee.recul
        if self.demande.contre and est_sans_date(self.connaissance, feuille.mesure):
            return []  # `cadrage` sees to it that the actuals are those of its year.
        if self._est_un_attribut(feuille):
            return []
        periodes = [p for p in self.periodes if not propre or p.axe not in ("", feuille.date)]
        periodes += [propre] if propre else []
        if not recul:
            return periodes
        axe = self.connaissance.catalogue.axes.get(feuille.date)
        if not periodes and axe and (couverture := self.connaissance.couverture(axe)):
            # Or the series would run on into the future.
            grain = self.temps.grain if self.temps and self.temps.grain in GRAINS else "jour"
            periodes = [Periode(fin=calendrier.bornes(couverture[1], grain)[1])]
        return [calendrier.decaler_periode(p, recul[1], -recul[0]) for p in periodes]


def planifier(connaissance: Connaissance, demande: Demande) -> Plan:
    _verifier_periodes(connaissance, demande)

    def lire(formule: str) -> x.Expression:
        return formules.lire(formule, connaissance.catalogue.mesures)

    demande = _sans_scenario(connaissance, demande)
    axes = [choisir_axe(connaissance, nom) for nom in dict.fromkeys(demande.axes)]
    temps = next((axe for axe in axes if axe.temporel), None)
    colonnes, periodes = comparer(connaissance, demande, temps, [*map(lire, demande.mesures)])
    tests, conditions = _seuils(demande, colonnes, connaissance)
    mesures, tri = colonnes.formules, demande.trier_par
    if tri == CONTRIBUTION and (ecart := mesures.get(ECART)):
        colonnes.ajouter(x.Fenetre(PART, ecart), tri)
    elif tri and tri not in (*demande.axes, *mesures):
        tri = colonnes.ajouter(lire(tri))
    typeur, portee = Typeur(connaissance), Portee()
    for condition in [c for c in conditions if isinstance(c, x.Etat | x.Entre)]:
        portee = typeur.sous(condition, portee)
        conditions.remove(condition)

    def typer(formule: x.Expression) -> x.Expression:
        return typeur.typer(x.Agregat("max", formule) if demande.detail else formule, portee)

    plan = Plan(
        connaissance,
        demande,
        axes,
        {alias: ColonnePrevue(formule, typer(formule)) for alias, formule in mesures.items()},
        conditions,
        periodes,
        [typer(test) for test in tests],
        colonnes.faces,
    )
    plan = _cloisonner(_citer(replace(plan, tri=_tri(plan, tri))))
    _verifier_forme(plan)
    return plan


def _sans_scenario(connaissance: Connaissance, demande: Demande) -> Demande:
    """Against a budget, a filter on the actuals would leave the budget at nought."""
    scenarios = {b.scenario for b in budgets_de(connaissance)} if demande.contre else set()
    return demande.avec(
        axes=[axe for axe in demande.axes if axe not in scenarios],
        filtres=[filtre for filtre in demande.filtres if filtre.axe not in scenarios],
    )


def _seuils(
    demande: Demande, colonnes: Colonnes, connaissance: Connaissance
) -> tuple[list[x.Expression], list[x.Expression]]:
    """The tests on groups, whose figures join the result, and the conditions on rows."""
    tests: list[x.Expression] = []
    conditions = [formules.lire(condition) for condition in demande.conditions]
    for filtre in demande.filtres:
        parmi = x.Parmi(filtre.axe, tuple(filtre.valeurs))
        conditions.append(x.Non(parmi) if filtre.exclure else parmi)
    for seuil in demande.seuils:
        gauche, droite = (
            x.Nombre(cote)
            if isinstance(cote, float | int)
            else (cote in (ECART, VARIATION, PART, CUMUL) and colonnes.formules.get(cote))
            or formules.lire(cote, connaissance.catalogue.mesures)
            for cote in (seuil.mesure, seuil.valeur)
        )
        (conditions if seuil.par_ligne else tests).append(
            x.Operation(seuil.operateur, gauche, droite)
        )
        for cote in () if seuil.par_ligne else (gauche, droite):
            if not isinstance(cote, x.Nombre):
                colonnes.ajouter(cote)
    return tests, conditions


def _tri(plan: Plan, demande: str) -> str:
    """A gap ranks by its amount, unless its rate is asked for."""
    if demande or not plan.colonnes:
        return demande if demande in plan.colonnes and demande not in plan.demande.axes else ""
    cyclique = any(axe.grain for axe in plan.axes)
    if not plan.demande.ordre and (plan.demande.detail or plan.temps or cyclique):
        return ""
    return ECART if plan.faces else next(iter(plan.colonnes))


def _citer(plan: Plan) -> Plan:
    conditions = [*plan.conditions, *(c for f in plan.feuilles for c in f.portee.conditions)]
    axes = {axe.nom for axe in plan.axes if not axe.grain}
    voulus = {nom for c in conditions if not isinstance(c, x.Non) for nom in x.noms_lus(c)}
    cites = {nom for condition in conditions for nom in x.noms_lus(condition)}
    return replace(plan, cites=frozenset(axes | cites), voulus=frozenset(axes | voulus))


def _cloisonner(plan: Plan) -> Plan:
    connaissance = plan.connaissance

    def fixee(cloison: str, feuille: Feuille) -> bool:
        conditions = (*plan.conditions, *feuille.portee.conditions)
        uniques = [c.axe for c in conditions if isinstance(c, x.Parmi) and len(c.valeurs) == 1]
        uniques += [
            b.scenario
            for b in budgets_de(connaissance)
            if any(x.Parmi(b.scenario, v) in conditions for v in (b.valeurs, b.reelles))
        ]
        axe = connaissance.catalogue.axes[cloison]
        # Amounts in two currencies do not even rank; kilograms and litres of two articles may.
        axes = [] if "devise" in concepts_de(axe.colonne) else [a.nom for a in plan.axes]
        fixes = (choisir_axe(connaissance, nom).definition for nom in (*uniques, *axes))
        return cloison in uniques or any(f and connaissance.determine(f, axe) for f in fixes)

    noms = dict.fromkeys(
        cloison
        for feuille in plan.feuilles
        for cloison in feuille.mesure.cloisons * (not feuille.decompte)
        if choisir_axe(connaissance, cloison) and not fixee(cloison, feuille)
    )
    cloisons = [choisir_axe(connaissance, nom) for nom in noms]
    if cloisons and any(feuille.portee.sans_axes for feuille in plan.feuilles):
        raise invalide(
            _("Les valeurs de « {axe} » ne s'additionnent pas entre elles.").format(
                axe=cloisons[0].libelle
            ),
            _("Choisissez-en une."),
        )
    return replace(
        plan, axes=plan.axes + [c for c in cloisons if c not in plan.axes], cloisons=cloisons
    )


def _verifier_forme(plan: Plan) -> None:
    demande, connaissance = plan.demande, plan.connaissance
    if not plan.feuilles and not any(axe.definition for axe in plan.axes):
        raise invalide(
            _("La demande ne nomme ni mesure ni axe."),
            _("Essayez : {noms}.").format(noms=", ".join([*connaissance.catalogue.mesures][:20])),
        )
    if plan.tests and not plan.axes:
        raise invalide(_("Un seuil s'applique à des groupes : il faut dire lesquels."))
    if demande.limite_par and not (demande.limite and demande.limite_par in demande.axes):
        raise invalide(_("Une limite par groupe demande une limite et l'axe de ce groupe."))
    liste = demande.detail and (demande.comparaison or plan.tests)
    if liste or (len(plan.axes) > _AXES_MAX and not demande.detail):
        raise invalide(_("Ces calculs ne se combinent pas dans une même demande."))
    for feuille in plan.feuilles:
        _verifier_le_taux(plan, feuille)
        cle = connaissance.catalogue.axes.get(feuille.mesure.une_fois_par)
        for axe in plan.axes if cle and cle.role == "document" and feuille.par else ():
            if cle and axe.definition and not connaissance.determine(cle, axe.definition):
                raise invalide(
                    _("« {mesure} » vaut par {document} : il ne se répartit pas par {axe}.").format(
                        mesure=feuille.mesure.libelle, document=cle.libelle, axe=axe.libelle
                    )
                )


def _verifier_le_taux(plan: Plan, feuille: Feuille) -> None:
    """Among cancelled orders alone, the cancellation rate says nothing."""
    mesure, connaissance = feuille.mesure, plan.connaissance
    if mesure.unite != "%" or mesure.colonne:
        return
    lues = colonnes_lues(mesure.expression, connaissance.structure.dialecte)
    for filtre in plan.demande.filtres:
        axe = connaissance.catalogue.axes.get(filtre.axe)
        if axe and (alias_de(axe.table), axe.colonne) in lues:
            raise invalide(
                _("« {mesure} » se calcule sur toutes les valeurs de « {axe} ».").format(
                    mesure=mesure.libelle, axe=axe.libelle
                )
            )


def _verifier_periodes(connaissance: Connaissance, demande: Demande) -> None:
    for periode in demande.periodes:
        jours = [jour for jour in (periode.debut, periode.fin) if jour]
        if not jours or jours != sorted(jours) or not all(1000 < j.year < 9000 for j in jours):
            raise invalide(_("Une période demande un début, une fin, ou les deux dans l'ordre."))
        if periode.axe:
            choisir_date(connaissance, periode.axe)
    if PERIODE in demande.axes and PERIODE not in connaissance.catalogue.axes:
        suite = sorted(demande.periodes, key=lambda periode: periode.debut or date.min)
        if not suite or any(
            not a.fin or not b.debut or a.fin >= b.debut for a, b in pairwise(suite)
        ):
            raise invalide(_("Les périodes à comparer ne doivent pas se chevaucher."))
