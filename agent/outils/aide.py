"""The help desk's tools: the FAQ, an order's status, a ticket."""

from pydantic import Field, StrictStr

from agent import commandes, faq
from agent.atelier import tickets
from agent.outils.outil import Arguments, Retour
from agent.outils.schema import Recherche
from agent.question.question import Appel, Question
from data.erreurs import Refus
from data.langue import _


class CommandeCherchee(Arguments):
    reference: StrictStr = Field(description="CMD- et six chiffres.")


class TicketVoulu(Arguments):
    email: StrictStr = Field("", description="Donné par l'analyste ; sinon omis.")
    resume: StrictStr


def rechercher_faq(question: Question, _appel: Appel, arguments: Recherche) -> Retour:
    """Cherche une définition ou une règle. Cite l'id de chaque entrée utilisée entre crochets."""
    retour = faq.rechercher(question.connaissance, arguments.question)
    question.parcours.signaler(_("FAQ consultée"))
    return retour


def consulter_commande(question: Question, _appel: Appel, arguments: CommandeCherchee) -> Retour:
    """Donne le statut actuel d'une commande."""
    retour = commandes.consulter(question.contexte, arguments.reference)
    question.parcours.signaler(_("Service de suivi consulté"))
    return retour


def ouvrir_ticket(question: Question, appel: Appel, arguments: TicketVoulu) -> Retour:
    """Prépare une demande d'accès ou d'aide, si l'analyste le veut. Lui seul peut la confirmer."""
    precedents = question.precedents
    sans_reponse = [
        tour.trace
        for tour in precedents
        if tour.statut in ("refus", "abstention") and not tour.code.startswith("adresse_")
    ]
    if any(autre.proposition for autre in question.parcours.appels):
        raise Refus(
            "ticket_deja_propose",
            _("Un ticket attend déjà la confirmation de l'analyste."),
            _("Lui seul peut le confirmer."),
        )
    proposition = tickets.proposer(
        question.contexte,
        arguments.email,
        arguments.resume,
        textes_saisis=[*(tour.question for tour in precedents), question.texte],
        trace_liee=sans_reponse[-1] if sans_reponse else "",
    )
    appel.proposition = proposition.id
    question.parcours.signaler(_("Ticket préparé"))
    if isinstance(proposition, tickets.Ticket):
        return {"status": "deja_ouvert", "ticket": proposition.numero}
    return {"status": "confirmation_requise"}
