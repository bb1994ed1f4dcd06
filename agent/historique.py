"""The messages sent to a language model: a short memory of the conversation, then the question."""

from google.genai import types

from agent.parties import Parties
from agent.question import Question
from agent.tour import Tour

TOURS_RAPPELES = 6
# With the instruction's own budget, this keeps a long conversation's prompt near a short one's.
SIGNES_RAPPELES = 5000
_SIGNES_PAR_PARTIE = (600, 1500)


def message(role: str, texte: str) -> types.Content:
    return types.Content(role=role, parts=[types.Part(text=texte)])


def _rappel(tour: Tour, politique: str) -> tuple[str, str]:
    texte_max, requete_max = _SIGNES_PAR_PARTIE
    if tour.politique != politique:
        # It may hold what has since been masked.
        return tour.question[:texte_max], "(Réponse donnée sous d'autres droits d'accès.)"
    requete = tour.parties.requete[:requete_max]
    return tour.question[:texte_max], Parties(tour.reponse[:texte_max], requete).texte


def _passe(question: Question) -> list[types.Content]:
    contenus: list[types.Content] = []
    place = SIGNES_RAPPELES
    utiles = [tour for tour in question.precedents if tour.statut != "erreur" and tour.question]
    for tour in reversed(utiles[-TOURS_RAPPELES:]):
        demande, reponse = _rappel(tour, question.tour.politique)
        if (place := place - len(demande) - len(reponse)) < 0:
            break
        contenus[:0] = [message("user", demande), message("model", reponse)]
    return contenus


def contenus_de_la_question(question: Question, adk: list[types.Content]) -> list[types.Content]:
    """`adk` holds the question and its tool calls; a rejected draft is put back where it came."""
    contenus = [message("user", question.texte), *adk[1:]]
    if relance := question.relance:
        relance.position = relance.position or len(contenus)
        echange = [message("model", relance.retenue.texte), message("user", relance.consigne)]
        contenus[relance.position : relance.position] = echange
    return _passe(question) + contenus
