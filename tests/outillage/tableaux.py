"""Asks, pins and reads boards, as the pages do."""

import asyncio

from agent.atelier import conversations, suivi
from agent.modeles.choix import modele_configure
from agent.modeles.modele import modele_nomme
from agent.question.chemin import repondre
from agent.question.question import Question
from agent.tableaux import depot, epinglage
from agent.tableaux.consultation import Consultation
from agent.tableaux.mois import lire_mois
from audit.contexte import Contexte
from garde_fous.acces.utilisateur import Utilisateur

ALICE = Utilisateur("alice", "analyste")
BOB = Utilisateur("bob", "analyste")
YANN = Utilisateur("yann", "analyste_bretagne")


def tour_de(texte, source="ventes", qui=ALICE):
    """A question, or SQL."""
    if texte.startswith("SELECT"):
        conversation = conversations.creer(qui, source, "SQL")
        lance = suivi.executer(qui, conversation, "Ma requête", texte)
        assert lance.termine.wait(60)
        return lance.tour
    modele = modele_nomme(modele_configure())
    return asyncio.run(repondre(Question.posee(texte, qui, modele.nom, source=source), modele))


def tableau_de(*textes, source="ventes", titre="Revue", partages=None):
    tableau = depot.creer(ALICE, source, titre)
    for texte in textes:
        tour = tour_de(texte, source)
        assert epinglage.est_epinglable(tour), tour.reponse
        depot.ajouter(ALICE, tableau, *epinglage.tuiles_de(Contexte(ALICE, source), tour))
    if partages:
        depot.partager(ALICE, tableau, partages)
    return depot.ouvrir(ALICE, tableau.id)


def lire(tableau, mois=None, qui=ALICE):
    tableau = depot.ouvrir(qui, tableau.id)
    consultation = Consultation(Contexte(qui), tableau, mois and lire_mois(mois))
    return [consultation.lire(tuile) for tuile in tableau.tuiles]
