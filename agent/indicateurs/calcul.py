"""Runs a demand through the audited door."""

import threading
from contextlib import suppress
from dataclasses import dataclass

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.indicateurs import formules, series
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
) -> Calcul:
    def executer(sql: str, parametres: dict[str, object]) -> Execution:
        return porte.executer(
            contexte, sql, origine=origine, parametres=parametres, annulation=annulation
        )

    if demande.question_certifiee:
        execution = executer(*requete_certifiee(connaissance, demande))
        entetes = entetes_libres(connaissance, execution.resultat)
        colonnes = zip(execution.resultat["colonnes"], entetes, strict=True)
        a_tracer = tuple(nom for nom, entete in colonnes if entete.role == "mesure")
        return Calcul(demande, execution, entetes, None, a_tracer, not execution.resultat["lignes"])
    connaissance.etudier(contexte, _tables(connaissance, demande))
    plan = planifier(connaissance, demande)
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
    if demande.comparaison in (PART, CUMUL):
        return (str(demande.comparaison),)
    if demande.comparaison == VARIATION and len(demande.periodes) < 2:
        return (VARIATION,)
    if demande.comparaison and plan.axes and (demande.trier_par or demande.limite):
        return (plan.tri,)
    if demande.comparaison and plan.axes:
        valeurs = tuple(nom for nom in chiffres if not nom.startswith((ECART, VARIATION)))
        return valeurs[:1] if demande.comparaison == VARIATION else valeurs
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
