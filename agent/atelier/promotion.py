"""What an administrator may make of a good answer. Nothing else teaches Vigie anything."""

import json
from collections.abc import Iterator
from typing import Any

import sqlglot

import garde_fous
from agent.atelier import conversations
from agent.modeles.choix import SANS_MODELE
from agent.question.tour import Tour
from audit import porte
from audit.consultation import recherche
from audit.consultation.export import livrer
from audit.contexte import Contexte
from audit.journal import journal, reglages
from audit.journal.evenements import AvisDonne, ExportRealise, PolitiqueModifiee
from data.catalogue import ajouter_question_certifiee
from data.erreurs import Refus
from data.langue import _
from garde_fous.acces.utilisateur import Utilisateur

_ATTENDUS = {"repondu": "resultat", "abstention": "abstention", "refus": "refus"}


def tour_certifiable(administrateur: Utilisateur, trace: str) -> tuple[str, Tour] | None:
    source, tours = conversations.tours_relus(administrateur, trace)
    return (source, tours[-1]) if tours and tours[-1].montre_un_resultat else None


def certifier(administrateur: Utilisateur, trace: str, formulation: str) -> None:
    """From now on, this wording runs the answer's query, for every role that may run it."""
    if not (trouve := tour_certifiable(administrateur, trace)):
        raise Refus(
            "conversation_inconnue",
            _("Cette réponse n'existe plus, ou n'a pas de requête."),
            _("Choisissez-en une autre."),
        )
    source, tour = trouve
    requete = tour.executions[-1].requete
    garde_fous.analyser(porte.connexion(source, administrateur.role), requete)
    changement = PolitiqueModifiee(
        action="question_certifiee", apres={"question": formulation, "sql": requete}
    )
    with reglages.modifies_par_vigie():
        journal.inscrire(Contexte(administrateur, source, trace=trace), changement)
        ajouter_question_certifiee(source, formulation, requete)


def _traces_approuvees() -> list[str]:
    """Those whose last word is a thumb up or a certification."""
    avis: dict[str, bool] = {}
    for entree in recherche.parcourir(recherche.FiltreDuJournal(types=("avis", "politique"))):
        match entree.evenement:
            case AvisDonne(positif=positif):
                avis[entree.trace] = positif
            case PolitiqueModifiee(action="question_certifiee"):
                avis[entree.trace] = True
    return [trace for trace, positif in avis.items() if positif]


def _cas(administrateur: Utilisateur) -> Iterator[dict[str, Any]]:
    for trace in _traces_approuvees():
        source, tours = conversations.tours_relus(administrateur, trace)
        if not tours or (tour := tours[-1]).modele == SANS_MODELE or tour.statut not in _ATTENDUS:
            continue
        if tour.retouche or (tour.statut == "repondu" and not tour.executions):
            continue
        requete = tour.executions[-1].requete if tour.statut == "repondu" else None
        depart = max(rang for rang, t in enumerate(tours) if t.autonome or rang == 0)
        avant = [precedent.question for precedent in tours[depart:-1] if requete]
        yield {
            "question": tour.question,
            "avant": avant,
            "source": source,
            "aujourdhui": str(tour.aujourdhui or tour.instant.date()),
            "niveau": "suivi" if avant else "courant",
            "attendu": _ATTENDUS[tour.statut],
            "sql": requete,
            "ordonne": requete is not None and _est_ordonnee(requete, source, administrateur),
        }


def _est_ordonnee(requete: str, source: str, administrateur: Utilisateur) -> bool:
    """Only a ranking makes the order part of the answer."""
    dialecte = porte.connexion(source, administrateur.role).dialecte
    clauses = sqlglot.parse_one(requete, read=dialecte).args
    return bool(clauses.get("order") and clauses.get("limit"))


def jeu_d_evaluation(administrateur: Utilisateur) -> bytes:
    """The approved answers, as the JSON lines that `vigie evaluer` reads."""
    administrateur.exiger("administrer")
    lignes = [json.dumps(cas, ensure_ascii=False) for cas in _cas(administrateur)]
    annonce = ExportRealise(objet="evaluation", format="jsonl", lignes=len(lignes))
    fichier = "\n".join([*lignes, ""]).encode()
    return fichier and livrer(Contexte(administrateur), annonce, fichier)
