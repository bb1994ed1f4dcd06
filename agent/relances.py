"""What to offer after a turn: only questions that the catalogue is known to answer."""

from agent.connaissance import connaitre
from agent.indicateurs import Demande
from agent.local.suggestions import suggerer
from agent.tour import Tour
from audit.contexte import Contexte


def proposer_des_suites(contexte: Contexte, tour: Tour) -> list[str]:
    if tour.suggestions or tour.statut in ("erreur", "precision"):
        return tour.suggestions
    demande = Demande.model_validate(tour.demande) if tour.demande else None
    return suggerer(contexte, connaitre(contexte), demande)
