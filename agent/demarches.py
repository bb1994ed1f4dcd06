"""Order statuses and tickets. No check could tell an invented one, so Vigie words them itself."""

import re

from agent import commandes
from agent.choix_du_modele import LOCAL
from agent.local import aiguillage
from agent.question import Appel, Question
from audit.evenements import ReponseRetenue, Statut
from data.erreurs import Refus
from data.langue import _

_MAL_APPELE = ("reference_invalide", "arguments_invalides", "outil_inconnu")


def _suivis(question: Question) -> list[Appel]:
    """The last look-up of each order, less a wrong call that another, or a query, made up for."""
    appels = [appel for appel in question.appels if appel.outil == "consulter_commande"]
    aboutis = [a for a in appels if not a.erreur or a.erreur.code not in _MAL_APPELE]
    retenus = aboutis if aboutis or question.executions else appels
    return list({str(a.arguments.get("reference")).strip(): a for a in retenus}.values())


def statuts(question: Question) -> list[str]:
    return [
        str(appel.erreur or commandes.decrire(appel.arguments["reference"].strip(), appel.retour))
        for appel in _suivis(question)
    ]


def sans_statut(question: Question, texte: str) -> str:
    """Drops the model's sentences about the orders that were looked up."""
    for appel in _suivis(question):
        reference = re.escape(appel.arguments["reference"].strip())
        texte = re.sub(
            rf"(?:^|(?<=[.!?*]))[^.!?\n*]*\**{reference}[^.!?\n]*[.!?]?", "", texte, flags=re.M
        )
    return texte


def conclure(question: Question, texte: str) -> bool:
    """False when the answer needs the model's text."""
    suivis, phrases = _suivis(question), "\n".join(statuts(question))
    tickets = [a for a in question.appels if a.outil == "ouvrir_ticket" and not a.erreur]
    if tickets:
        retour = tickets[0].retour
        statut: Statut = "repondu" if "ticket" in retour else "precision"
        phrase = aiguillage.formuler(aiguillage.Appel("ouvrir_ticket", {}), retour)
        question.conclure(statut, phrase, "confirmation_ticket")
    elif manques := [appel for appel in suivis if not appel.retour.get("found")]:
        if erreur := manques[-1].erreur:
            statut = "refus" if isinstance(erreur, Refus) else "erreur"
            question.conclure(statut, phrases, erreur.code)
        else:
            question.conclure("abstention", phrases, "commande_introuvable")
    elif suivis and not question.executions and not any(d.id in texte for d in question.documents):
        question.conclure("repondu", phrases)
        question.tour.explication = _("Statut lu à l'instant auprès du service de suivi.")
        return True
    else:
        return False
    if question.tour.modele != LOCAL:
        question.noter(ReponseRetenue(code=question.tour.code, texte=texte))
    return True
