"""Sets like against like: cuts a comparison's periods to the days that both of its sides have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Any

from agent.connaissance import Connaissance
from agent.indicateurs import calendrier
from agent.indicateurs import expressions as x
from agent.indicateurs.budgets import (
    au_budget,
    au_reel,
    budgets_de,
    est_sans_date,
    incomparable,
    tables_a_part,
    trop_court,
)
from agent.indicateurs.demande import ECART, EXERCICE, GRAINS, VARIATION, Demande, Periode
from agent.indicateurs.faces import periodes_comparees
from agent.indicateurs.plan import Plan
from data.catalogue import Axe
from data.catalogue.budgets import ANNEE, Budget
from data.environnement import aujourdhui
from data.formats import formater_date
from data.langue import _

Lire = Callable[[Demande], Sequence[Sequence[Any]]]


@dataclass(frozen=True)
class Etendue:
    """The days that have figures, and the finest unit in which these are stated."""

    debut: date
    fin: date
    grain: str


@dataclass(frozen=True)
class Cadre:
    demande: Demande
    # What was cut, in sentences.
    reserves: tuple[str, ...] = ()
    # Against a budget, whose own dates run ahead: the last that has actuals.
    fin_du_realise: date | None = None


def cadrer(plan: Plan, lire: Lire) -> Cadre:
    """`lire` runs a demand as it stands."""
    cadre, budgets = Cadre(plan.demande), budgets_du_plan(plan)
    for budget in budgets:
        cadre = _sur_le_budget(plan, cadre, budget, lire)
    if plan.demande.comparaison in (ECART, VARIATION):
        cadre = _a_jours_egaux(plan, cadre, lire)
    fins = filter(None, (_fin_du_realise(plan.connaissance, budget, lire) for budget in budgets))
    return Cadre(cadre.demande, tuple(dict.fromkeys(cadre.reserves)), max(fins, default=None))


def _fin_du_realise(connaissance: Connaissance, budget: Budget, lire: Lire) -> date | None:
    date_ = connaissance.catalogue.mesures[budget.realise].date
    axe = connaissance.catalogue.axes.get(date_)
    if not (axe and axe.type != "annee" and (couverture := connaissance.couverture(axe))):
        return None
    reel = _etendue(connaissance, au_reel(x.Nom(budget.realise), [budget]), date_, lire)
    return min(reel.fin, couverture[1]) if reel else None


def budgets_du_plan(plan: Plan) -> list[Budget]:
    """Those that it is set against, and those that its formulas read from other rows."""
    connaissance = plan.connaissance
    noms = {nom for colonne in plan.colonnes.values() for nom in x.noms_lus(colonne.formule)}
    lignes = {condition for feuille in plan.feuilles for condition in feuille.portee.conditions}
    cites = [
        budget
        for budget in budgets_de(connaissance)
        if {budget.realise, budget.mesure} <= noms
        if connaissance.catalogue.mesures[budget.mesure].table in tables_a_part(connaissance)
        or budget.reelles
        if all(x.Parmi(budget.scenario, v) in lignes for v in (budget.valeurs, budget.reelles) if v)
    ]
    return [*dict.fromkeys(b for face in plan.faces for b in face.contre.budgets)] or cites


def _unite(axe: Axe) -> str:
    return "annee" if axe.type == "annee" else axe.precision


def _etendue(
    connaissance: Connaissance, formule: x.Expression, date_: str, lire: Lire
) -> Etendue | None:
    """A date column says nothing of where one scenario, or one column, stops."""

    def mesurer() -> Etendue | None:
        lignes = lire(Demande(mesures=[str(formule)], axes=[date_], trier_par=date_, ordre="desc"))
        jours = sorted({calendrier.lire_l_etiquette(r[0]) for r in lignes if r[0] and r[-1]})
        if not jours:
            return None
        grain = _grain_des_jours(jours, _unite(connaissance.catalogue.axes[date_]))
        return Etendue(
            calendrier.bornes(jours[0], grain)[0], calendrier.bornes(jours[-1], grain)[1], grain
        )

    return connaissance.retenir(("etendue", str(formule)), mesurer)


def _grain_des_jours(jours: list[date], annonce: str) -> str:
    """Months, quarters and years are often written as their first or their last day."""
    bords = all(jour in calendrier.bornes(jour, "mois") for jour in jours)
    mois = {jour.month for jour in jours}
    if annonce in ("annee", "trimestre") or not bords:
        return annonce
    if len({(jour.year, jour.month) for jour in jours}) < len(jours):
        return annonce
    if annonce == "jour" and all(jour in calendrier.bornes(jour, "annee") for jour in jours):
        return "annee" if len(mois) == 1 else "mois"
    return "trimestre" if mois in ({1, 4, 7, 10}, {3, 6, 9, 12}) else "mois"


def _clos(jour: date) -> date:
    """A month that is over is whole, though its last days had no rows."""
    fin_du_mois = calendrier.bornes(jour, "mois")[1]
    return fin_du_mois if fin_du_mois < aujourdhui() else jour


def _sur_le_budget(plan: Plan, cadre: Cadre, budget: Budget, lire: Lire) -> Cadre:
    connaissance, demande = plan.connaissance, cadre.demande
    reelle, prevue = (connaissance.catalogue.mesures[n] for n in (budget.realise, budget.mesure))
    if not reelle.date:
        return cadre
    reel = _etendue(connaissance, au_reel(x.Nom(budget.realise), [budget]), reelle.date, lire)
    if est_sans_date(connaissance, prevue):
        prevu = _annee_du_budget(plan, prevue.table, reelle.table, reel)
    else:
        prevu = _etendue(
            connaissance, au_budget(x.Nom(budget.realise), [budget]), prevue.date, lire
        )
    sujets = [periode for periode in demande.periodes if periode.axe in ("", reelle.date)]
    if demande.comparaison == ECART:
        sujets = [periode for periode in periodes_comparees(demande)[:1] if periode in sujets]
    if not (reel and prevu and (sujets or demande.comparaison != ECART)):
        return cadre
    if reelle.table == prevue.table and not budget.scenario:
        # On the same rows the two share their grain: only months that lack one of them are cut.
        # Days that only have their budget so far are cut too.
        fin = _clos(reel.fin) if reel.fin < prevu.fin else None
        reel, prevu = _en_mois(reel, fin), _en_mois(prevu)
    else:
        _verifier_le_grain(plan, sujets, reel, prevu)
    communes = {p: _commune(p, reel, prevu) for p in sujets or [Periode()]}
    if not any(communes.values()):
        return _sans_jour_commun(cadre, reel, prevu)
    return _couper(cadre, communes, reel, prevu)


def _en_mois(etendue: Etendue, arret: date | None = None) -> Etendue:
    debut, fin = (calendrier.bornes(jour, "mois") for jour in (etendue.debut, etendue.fin))
    return Etendue(debut[0], arret or fin[1], "jour")


def _annee_du_budget(plan: Plan, table: str, reelle: str, reel: Etendue | None) -> Etendue | None:
    """With no date, it is that of the year in its name or in the question, or of a whole job."""
    connaissance, periodes = plan.connaissance, periodes_comparees(plan.demande)
    if not reel or (connaissance.graphe.mene_a_une_ligne(reelle, table) and not periodes):
        return None
    annees = [int(annee) for annee in ANNEE.findall(table)]
    annees += [p.debut.year for p in periodes[:1] if p.debut]
    annees += [reel.fin.year] * (reel.debut.year == reel.fin.year)
    if not annees:
        raise incomparable(
            _("Ce budget n'a pas de date, et le réalisé couvre plusieurs années."),
            _("Dites de quelle année il s'agit."),
        )
    return Etendue(date(annees[0], 1, 1), date(annees[0], 12, 31), "annee")


def _verifier_le_grain(plan: Plan, sujets: list[Periode], reel: Etendue, prevu: Etendue) -> None:
    def entiere(periode: Periode) -> bool:
        debut, fin = periode.debut, periode.fin
        return (not debut or debut == calendrier.bornes(debut, prevu.grain)[0]) and (
            not fin or fin >= reel.fin or fin == calendrier.bornes(fin, prevu.grain)[1]
        )

    permis = (*GRAINS[GRAINS.index(prevu.grain) :], EXERCICE, "")
    if prevu.grain != "jour" and not (
        all(axe.grain in permis for axe in plan.axes) and all(map(entiere, sujets))
    ):
        raise trop_court(prevu.grain)


def _commune(periode: Periode, reel: Etendue, prevu: Etendue) -> Periode | None:
    """In whole units of the budget. One under way is left out, unless the period has no other."""
    premier = calendrier.bornes(calendrier.bornes(reel.debut, "mois")[0], prevu.grain)[0]
    debut = max(periode.debut or date.min, prevu.debut, premier)
    dernier = min(periode.fin or date.max, prevu.fin, _clos(reel.fin))
    ouverture, fin = calendrier.bornes(dernier, prevu.grain)
    if dernier < fin and debut < ouverture and prevu.grain in ("mois", "trimestre"):
        fin = ouverture - calendrier.UN_JOUR
    return Periode(debut=debut, fin=fin, axe=periode.axe) if debut <= dernier else None


def _sans_jour_commun(cadre: Cadre, reel: Etendue, prevu: Etendue) -> Cadre:
    raison = _(
        "Le budget va {budget} et le réalisé {realise} : ils ne se comparent pas ici."
    ).format(
        budget=calendrier.dates_exactes(Periode(debut=prevu.debut, fin=prevu.fin)),
        realise=calendrier.dates_exactes(Periode(debut=reel.debut, fin=reel.fin)),
    )
    if cadre.demande.comparaison != ECART:
        raise incomparable(raison, _("Choisissez une période qu'ils couvrent tous les deux."))
    return Cadre(cadre.demande.avec(contre=[]), (*cadre.reserves, raison))


def _couper(
    cadre: Cadre, communes: dict[Periode, Periode | None], reel: Etendue, prevu: Etendue
) -> Cadre:
    demande, reserves = cadre.demande, [*cadre.reserves]
    gardees = [periode for periode in communes.values() if periode]
    if gardees[-1].fin and _clos(reel.fin) < gardees[-1].fin:
        reserves.append(_dire_le_budget_entier(reel.fin))
    tout = Periode(debut=min(reel.debut, prevu.debut), fin=max(reel.fin, prevu.fin))
    if all(commune in (periode, tout) for periode, commune in communes.items()):
        return Cadre(demande, tuple(reserves))
    if demande.comparaison == ECART:
        periodes = _aligner(demande, gardees[0]) or demande.periodes
    else:
        periodes = [*(periode for periode in demande.periodes if periode not in communes), *gardees]
    if len(reserves) == len(cadre.reserves):
        gardee = Periode(debut=gardees[0].debut, fin=gardees[-1].fin)
        voulue = max(periode.fin or date.max for periode in communes)
        inacheve = (gardee.fin or date.max) < min(voulue, reel.fin, prevu.fin)
        modele = (
            _("Comparé {dates} : {encours} est laissé de côté, car il n'est pas terminé.")
            if inacheve
            else _("Comparé {dates}, où le réalisé et le budget sont tous deux connus.")
        )
        debut, fin = calendrier.bornes(reel.fin, prevu.grain)
        encours = calendrier.nommer_periode(Periode(debut=debut, fin=fin))
        reserves.append(modele.format(dates=calendrier.dates_exactes(gardee), encours=encours))
    return Cadre(demande.avec(periodes=periodes), tuple(reserves))


def _dire_le_budget_entier(arret: date) -> str:
    modele = _("La période est en cours : le réalisé s'arrête au {jour}, son budget est entier.")
    return modele.format(jour=formater_date(arret))


def _aligner(demande: Demande, coupee: Periode) -> list[Periode]:
    """The periods once the latest is cut, and the others like it. Empty if they are unlike."""
    sujet, *passees = periodes_comparees(demande)
    nouvelles = {sujet: coupee}
    for passee in passees:
        recul = calendrier.recul(sujet, passee)
        if sujet.debut and sujet.fin and passee.debut and passee.fin and not recul:
            pareille = sujet.fin - sujet.debut == passee.fin - passee.debut
            recul = ((sujet.debut - passee.debut).days, "jour") if pareille else None
        if not recul:
            return []
        nouvelles[passee] = calendrier.decaler_periode(coupee, recul[1], -recul[0])
    return [nouvelles.get(periode, periode) for periode in demande.periodes]


def _dernier_jour(plan: Plan, date_: str, lire: Lire) -> tuple[date, bool] | None:
    """The last that has figures, and whether rows are so regular that none means not yet."""
    connaissance, feuille = plan.connaissance, plan.feuilles[0]
    axe = connaissance.catalogue.axes.get(date_)
    if not axe or feuille.portee.etats or not (bornes := connaissance.couverture(axe)):
        return None
    debut, fin = bornes
    mois = 12 * (fin.year - debut.year) + fin.month - debut.month + 1
    dates = connaissance.vu(axe).distinctes
    mensuelle = dates <= mois and all(jour in calendrier.bornes(jour, "mois") for jour in bornes)
    unite = "mois" if mensuelle and _unite(axe) == "jour" else _unite(axe)
    for budget in (b for b in budgets_de(connaissance) if b.realise == feuille.nom):
        reel = au_reel(x.Nom(budget.realise), [budget])
        # The budget's rows run on to the end of the year.
        if (
            connaissance.catalogue.mesures[budget.mesure].table == axe.table
            and date_ == feuille.mesure.date
            and {*reel.parcourir()} >= {*feuille.portee.conditions}
            and (etendue := _etendue(connaissance, reel, date_, lire))
        ):
            fin = etendue.fin
    return calendrier.bornes(_clos(min(fin, aujourdhui())), unite)[1], dates >= mois > 2


def _a_jours_egaux(plan: Plan, cadre: Cadre, lire: Lire) -> Cadre:
    """Half a month against a whole one would always be a fall."""
    demande, temps = cadre.demande, plan.temps
    sujet = next(iter(periodes_comparees(demande)), Periode())
    date_ = sujet.axe or (temps and temps.definition and temps.nom.partition(":")[0])
    if not (connu := _dernier_jour(plan, date_ or plan.feuilles[0].date, lire)):
        return cadre
    (dernier, reguliere), fin = connu, sujet.fin or date.max
    if not ((sujet.debut or date.min) <= dernier < fin and (reguliere or aujourdhui() <= fin)):
        return cadre
    coupee = sujet.model_copy(update={"fin": dernier})
    if demande.comparaison == ECART:
        periodes = _aligner(demande, coupee)
        if demande.contre and not temps:
            periodes = [sujet if periode == coupee else periode for periode in periodes]
    else:
        periodes = _serie_coupee(plan, demande, coupee)
    if not periodes:
        return cadre
    reserve = _("La période est en cours : arrêtée au {jour}, elle est comparée aux mêmes jours.")
    if _dire_le_budget_entier(dernier) in cadre.reserves:
        reserve = _("Les autres périodes sont arrêtées au même jour.")
    reserve = reserve.format(jour=formater_date(dernier))
    return Cadre(demande.avec(periodes=periodes), (*cadre.reserves, reserve))


def _serie_coupee(plan: Plan, demande: Demande, coupee: Periode) -> list[Periode]:
    """As one period, so that each unit looks back by its dates and not to the row above."""
    grain = plan.temps.grain if plan.temps else ""
    comparees = periodes_comparees(demande)[::-1]
    if not coupee.fin or (
        grain in GRAINS and calendrier.bornes(coupee.fin, grain)[1] == coupee.fin
    ):
        return []
    suivies = all(a.fin and a.fin + calendrier.UN_JOUR == b.debut for a, b in pairwise(comparees))
    if not (suivies and plan.temps and plan.temps.grain in GRAINS) or demande.periodes != [
        periode for periode in demande.periodes if periode in comparees
    ]:
        return _aligner(demande, coupee) if len(comparees) > 1 else []
    return [coupee.model_copy(update={"debut": comparees[0].debut if comparees else None})]
