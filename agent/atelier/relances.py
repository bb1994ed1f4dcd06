"""What to offer before and after a turn: only questions that the reader is known to answer."""

from agent.connaissance import connaitre
from agent.ecarts.suites import details, suites
from agent.lecteur import suggestions
from agent.lecteur.lecture import Lecteur
from agent.question.tour import Tour, demande_a_suivre
from audit.contexte import Contexte
from data.erreurs import ErreurVigie


def proposer_des_exemples(contexte: Contexte) -> list[str]:
    return suggestions.exemples(Lecteur(contexte, connaitre(contexte)))


def proposer_des_details(contexte: Contexte, tour: Tour) -> dict[int, str]:
    """By row of a decomposition. With its source down, it is still drawn."""
    try:
        cascade = any(entete.cascade for entete in tour.entetes)
        return details(Lecteur(contexte, connaitre(contexte)), tour) if cascade else {}
    except ErreurVigie:
        return {}


def proposer_des_suites(contexte: Contexte, tour: Tour) -> list[str]:
    if tour.suggestions or tour.statut in ("erreur", "precision"):
        return tour.suggestions
    lecteur = Lecteur(contexte, connaitre(contexte))
    return [*suites(lecteur, tour), *suggestions.suggerer(lecteur, demande_a_suivre([tour]))]
