"""Builds a question's `Tour`, once, from its outcome and its record."""

from dataclasses import replace
from typing import Any

from agent.modeles.choix import SANS_MODELE
from agent.question.issue import Issue, Obtenu
from agent.question.question import Question
from agent.question.tour import INTERROMPUE, Annexe, Tour
from agent.resultats.entete import Entete
from agent.resultats.sommes import colonnes_sommables
from audit.journal.couts import cout
from data.erreurs import Refus
from data.langue import _
from garde_fous.resultat import LIGNES_VUES, abreger


def dresser_le_tour(question: Question, issue: Issue) -> Tour:
    contexte, parcours, jetons = question.contexte, question.parcours, question.parcours.jetons
    proposees = [appel for appel in parcours.appels if appel.requete is not None]
    tickets = (appel.proposition for appel in parcours.appels)
    fil = next((t.sujet for t in reversed(question.precedents) if t.statut == "repondu"), "")
    autonome = not fil if issue.suite is None else not issue.suite
    calculs = [montre.calcul for montre in issue.montres]
    certifiee = bool(calculs) and all(calculs)
    alertes = (alerte for montre in issue.montres for alerte in montre.execution.avertissements)
    # A language model may have left them out of its text.
    reserves = (r for c in calculs if c for r in c.reserves if r not in issue.reponse)
    tarif = (contexte.modele, jetons.entree, jetons.cache, jetons.sortie, jetons.reflexion)
    return Tour(
        question=question.texte_garde,
        trace=contexte.trace,
        conversation=contexte.conversation,
        instant=parcours.instant,
        aujourdhui=question.aujourdhui,
        langue=question.langue,
        modele=contexte.modele,
        politique=question.politique,
        statut=issue.statut,
        code=issue.code,
        reponse=issue.reponse,
        explication=issue.explication,
        requetes_montrees=[montre.execution.requete for montre in issue.montres],
        avertissements=list(dict.fromkeys([*(alerte.message for alerte in alertes), *reserves])),
        certifiee=certifiee,
        sans_catalogue=certifiee and not all(calcul and calcul.est_relu for calcul in calculs),
        provenances=list(issue.provenances),
        legende=list(issue.legende),
        retenue=issue.retenue,
        documents=list(issue.documents),
        suggestions=list(issue.suggestions),
        mots_incompris=list(issue.mots_incompris),
        lecons=dict(issue.lecons),
        mots={nom: mot for t in question.precedents for nom, mot in t.mots.items()}
        | {**issue.mots},
        proposition_ticket=next(filter(None, tickets), None),
        etapes=list(parcours.etapes),
        requetes=[appel.requete or "" for appel in proposees] or _requete_donnee(question),
        refus=sum(isinstance(appel.erreur, Refus) for appel in proposees),
        autonome=autonome and contexte.modele != SANS_MODELE,
        retouche=question.demande is not None,
        sujet=question.texte_garde
        if autonome or not fil
        else f"{fil[-200:]} › {question.texte_garde}",
        jetons=jetons,
        cout=cout(*tarif) if question.connue else None,
        duree_ms=parcours.duree_s * 1000,
        **{"demande": question.demande} | _resultats(parcours.obtenus, issue),
    )


def tour_interrompu(question: Question) -> Tour:
    """Stored while the question runs: it is what remains if the server stops first."""
    return Tour(
        question=question.texte_garde,
        trace=question.contexte.trace,
        conversation=question.contexte.conversation,
        modele=question.contexte.modele,
        code=INTERROMPUE,
        reponse=_("La question a été interrompue avant sa réponse. Réessayez."),
        requetes=_requete_donnee(question),
        demande=question.demande,
        retouche=question.demande is not None,
    )


def _requete_donnee(question: Question) -> list[str]:
    return [question.requete] if question.requete else []


def _resultats(obtenus: list[Obtenu], issue: Issue) -> dict[str, Any]:
    """Those that the answer rests on go last, so that a look-up never stands for the result."""
    montres = [montre for montre in issue.montres if montre in obtenus]
    ranges = [*(obtenu for obtenu in obtenus if obtenu not in montres), *montres]
    if not ranges:
        return {}
    principal, calcul = ranges[-1], ranges[-1].calcul
    executions = (obtenu.execution for obtenu in ranges)
    return {
        "executions": [replace(e, resultat=abreger(e.resultat, LIGNES_VUES)) for e in executions],
        "resultat": principal.execution.resultat,
        "entetes": _entetes(principal),
        "hors_graphique": _hors_graphique(principal),
        "vide": calcul.vide if calcul else not principal.execution.resultat["lignes"],
        "demande": calcul and calcul.demande.model_dump(mode="json", exclude_defaults=True),
        "totaux": [total.execution for total in calcul.totaux] if calcul else [],
        "annexes": [
            Annexe(
                execution=ranges.index(montre),
                entetes=list(montre.entetes),
                hors_graphique=_hors_graphique(montre),
            )
            for montre in montres[:-1]
        ],
    }


def _entetes(obtenu: Obtenu) -> list[Entete]:
    resultat, plan = obtenu.execution.resultat, obtenu.calcul and obtenu.calcul.plan
    if not plan or resultat["tronque"]:
        return list(obtenu.entetes)
    sommables = colonnes_sommables(plan)
    colonnes = zip(resultat["colonnes"], obtenu.entetes, strict=True)
    return [replace(entete, sommable=nom in sommables) for nom, entete in colonnes]


def _hors_graphique(obtenu: Obtenu) -> list[int]:
    if not (calcul := obtenu.calcul):
        return []
    return [
        position
        for position, nom in enumerate(obtenu.execution.resultat["colonnes"])
        if calcul.entetes[position].role == "mesure" and nom not in calcul.a_tracer
    ]
