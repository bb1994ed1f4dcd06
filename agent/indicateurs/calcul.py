"""Runs a demand through the audited door."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.indicateurs import formules, series
from agent.indicateurs.budgets import perimetres_differents
from agent.indicateurs.cadrage import budgets_du_plan, cadrer
from agent.indicateurs.certifiees import entetes_libres, requete_certifiee
from agent.indicateurs.compilation import compiler
from agent.indicateurs.demande import CUMUL, ECART, PART, VARIATION, Demande
from agent.indicateurs.entetes import entetes_du_plan
from agent.indicateurs.plan import Plan, planifier
from agent.indicateurs.typage import feuilles_directes
from agent.resultats.entete import Entete
from audit import porte
from audit.contexte import Contexte
from audit.journal.evenements import Origine
from data.erreurs import Refus
from garde_fous.resultat import Execution, Resultat


@dataclass(frozen=True)
class Calcul:
    """A certified question has no `plan`."""

    demande: Demande
    execution: Execution
    entetes: tuple[Entete, ...]
    plan: Plan | None = None
    # The columns of figures worth a chart; the others only support them.
    a_tracer: tuple[str, ...] = ()
    # No row matched, though a count or a total still came back as one row.
    vide: bool = False
    # How its periods were cut to compare like with like. `plan` has the cut ones.
    reserves: tuple[str, ...] = ()
    # The same figures over fewer axes, the grand total last.
    totaux: tuple["Calcul", ...] = ()
    # Against a budget: the last day that has actuals.
    fin_du_realise: date | None = None

    @property
    def est_relu(self) -> bool:
        """Whether someone wrote each definition that it uses, rather than the profile."""
        mesures = self.plan.connaissance.ecrit.mesures.values() if self.plan else ()
        ecrites = {(mesure.table, str(mesure.libelle)) for mesure in mesures}
        complet = not self.plan or not self.plan.connaissance.catalogue.completer
        lues = self.plan.feuilles if self.plan else []
        return complet or all((f.mesure.table, str(f.mesure.libelle)) in ecrites for f in lues)


def calculer(
    contexte: Contexte,
    connaissance: Connaissance,
    demande: Demande,
    *,
    origine: Origine = "catalogue",
    annulation: threading.Event | None = None,
    totaux: bool = False,
) -> Calcul:
    def executer(sql: str, parametres: dict[str, object], pour: Origine = origine) -> Execution:
        return porte.executer(
            contexte, sql, origine=pour, parametres=parametres, annulation=annulation
        )

    def sonder(sondee: Demande) -> list[list[Any]]:
        compilation = compiler(planifier(connaissance, sondee))
        return executer(compilation.sql, compilation.parametres, "echantillon").resultat["lignes"]

    if demande.question_certifiee:
        execution = executer(*requete_certifiee(connaissance, demande))
        entetes = entetes_libres(connaissance, execution.resultat)
        colonnes = zip(execution.resultat["colonnes"], entetes, strict=True)
        a_tracer = tuple(nom for nom, entete in colonnes if entete.role == "mesure")
        return Calcul(demande, execution, entetes, None, a_tracer, not execution.resultat["lignes"])
    connaissance.etudier(contexte, _tables(connaissance, demande))
    plan = planifier(connaissance, demande)
    _exiger_le_meme_perimetre(contexte, plan)
    cadre = cadrer(plan, sonder)
    a_tracer = _a_tracer(plan)
    plan = plan if cadre.demande == plan.demande else planifier(connaissance, cadre.demande)
    calcul = _executer(plan, executer)
    if demande.comparaison == VARIATION and not calcul.vide:
        calcul = replace(calcul, a_tracer=a_tracer)  # The cut makes one period of two.
    axes = _axes_des_totaux(plan, calcul.execution.resultat) if totaux else []
    entiere = plan.demande.avec(ordre=None, trier_par="")
    sommes = (_executer(planifier(connaissance, entiere.avec(axes=a)), executer) for a in axes)
    calcul = replace(calcul, reserves=cadre.reserves, fin_du_realise=cadre.fin_du_realise)
    return replace(calcul, demande=demande, totaux=tuple(sommes))


def _exiger_le_meme_perimetre(contexte: Contexte, plan: Plan) -> None:
    """One region's sales against the whole company's budget would be no gap at all."""
    if not plan.connaissance.source.politique.filtres_lignes:
        return
    mesures = plan.connaissance.catalogue.mesures
    for budget in budgets_du_plan(plan):
        filtrees = porte.connexion(contexte.source, contexte.utilisateur.role).tables_filtrees()
        if len({mesures[nom].table in filtrees for nom in (budget.realise, budget.mesure)}) > 1:
            raise perimetres_differents()


def _axes_des_totaux(plan: Plan, resultat: Resultat) -> list[list[str]]:
    """For a cross table, each axis and then none. For gaps along one axis, none."""
    demande, axes = plan.demande, [axe.nom for axe in plan.axes]
    noeuds = (n for colonne in plan.colonnes.values() for n in colonne.formule.parcourir())
    partiel = demande.limite or demande.seuils or demande.detail or plan.cloisons
    if (
        partiel
        or resultat["tronque"]
        or len(resultat["lignes"]) < 2
        or demande.comparaison not in (None, ECART)
        or any(isinstance(noeud, x.Fenetre) for noeud in noeuds)
    ):
        return []
    if plan.faces:
        return [[]]
    return [axes[:1], axes[1:], []] if len(axes) == 2 and len(plan.colonnes) == 1 else []


def _executer(plan: Plan, executer: Callable[[str, dict[str, object]], Execution]) -> Calcul:
    demande = plan.demande
    # A calendar makes the query longer to read: a plain series only gets one if it has gaps.
    simple = not (demande.comparaison or demande.limite or demande.seuils) and not any(
        isinstance(noeud, x.Fenetre | x.Avant)
        for colonne in plan.colonnes.values()
        for noeud in colonne.formule.parcourir()
    )
    compilation = compiler(plan, continue_=not simple)
    execution = executer(compilation.sql, compilation.parametres)
    if simple and _a_des_trous(plan, execution.resultat):
        compilation = compiler(plan, continue_=True)
        execution = executer(compilation.sql, compilation.parametres)
    entetes = entetes_du_plan(plan, compilation.colonnes, execution.resultat["lignes"])
    vide = _est_vide(plan, execution.resultat)
    return Calcul(demande, execution, entetes, plan, () if vide else _a_tracer(plan), vide)


def _tables(connaissance: Connaissance, demande: Demande) -> list[str]:
    catalogue = connaissance.catalogue
    noms = [*demande.axes, *(filtre.axe for filtre in demande.filtres)]
    for formule in demande.mesures:
        with suppress(Refus):
            noms += x.noms_lus(formules.lire(formule, catalogue.mesures))
    termes = (catalogue.mesures.get(nom) or catalogue.axes.get(nom) for nom in noms)
    return [terme.table for terme in termes if terme]


def _a_des_trous(plan: Plan, resultat: Resultat) -> bool:
    sommes = [f for f in plan.feuilles if f.nulle_si_vide and not f.portee.etats]
    if not (sommes and len(plan.axes) == 1 and plan.temps and plan.temps.grain):
        return False
    datees = sum(ligne[0] is not None for ligne in resultat["lignes"])
    return not plan.demande.detail and 0 < datees < len(series.unites(plan, sommes[0]))


def _a_tracer(plan: Plan) -> tuple[str, ...]:
    demande, chiffres = plan.demande, [*plan.colonnes]
    if demande.detail:
        return tuple(nom for nom in chiffres if nom == plan.tri)
    if demande.comparaison in (PART, CUMUL) and not plan.faces:
        return (str(demande.comparaison),)
    if demande.comparaison == VARIATION and len(demande.periodes) < 2:
        return (VARIATION,)
    if plan.faces and plan.axes and plan.tri and (demande.trier_par or demande.limite):
        return (plan.tri,)
    if plan.faces and plan.axes:
        valeurs = {nom for face in plan.faces for nom in (face.valeur, face.reference)}
        tracees = tuple(nom for nom in chiffres if nom in valeurs)
        return tracees[:1] if demande.comparaison == VARIATION else tracees
    derive = plan.axes and plan.tri and plan.tri != chiffres[0]
    return (plan.tri,) if derive else tuple(chiffres)


def _est_vide(plan: Plan, resultat: Resultat) -> bool:
    lignes = resultat["lignes"]
    if plan.axes or not lignes:
        return not lignes
    return all(
        cellule is None
        or (
            cellule == 0
            and any(f.decompte or f.portee.conditions or f.portee.periode for f in feuilles)
        )
        or (cellule == 0 and len(feuilles) > 1 and len(plan.colonnes) > 1)
        for cellule, feuilles in zip(
            lignes[0], (feuilles_directes(c.calcul) for c in plan.colonnes.values()), strict=True
        )
    )
