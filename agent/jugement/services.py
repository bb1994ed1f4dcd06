"""Order statuses and tickets. No check could tell an invented one, so Vigie words them itself."""

import re

from agent import commandes
from agent.question.issue import Issue, echec
from agent.question.question import Appel, Question
from agent.question.tour import Document
from data.langue import _

_MAL_APPELE = ("reference_invalide", "arguments_invalides", "outil_inconnu")


def documents(question: Question) -> list[Document]:
    """The FAQ entries returned for this question."""
    entrees = (e for appel in question.parcours.appels for e in appel.retour.get("resultats", ()))
    return list({entree["id"]: Document.model_validate(entree) for entree in entrees}.values())


def _suivis(question: Question) -> list[Appel]:
    """The last look-up of each order, less a wrong call that another, or a query, made up for."""
    appels = [appel for appel in question.parcours.appels if appel.outil == "consulter_commande"]
    aboutis = [a for a in appels if not a.erreur or a.erreur.code not in _MAL_APPELE]
    retenus = aboutis if aboutis or question.parcours.obtenus else appels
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


def conclure(question: Question, texte: str) -> Issue | None:
    """None when the answer needs the model's text."""
    parcours, suivis, phrases = question.parcours, _suivis(question), "\n".join(statuts(question))
    if ticket := next((appel.retour for appel in parcours.appels if appel.proposition), None):
        if numero := ticket.get("ticket"):
            phrase = _("Cette demande a déjà son ticket : {numero}.").format(numero=numero)
            return Issue("repondu", phrase, "confirmation_ticket")
        phrase = _("J'ai préparé ce ticket. Il ne sera ouvert que si vous le confirmez.")
        return Issue("precision", phrase, "confirmation_ticket")
    if manques := [appel for appel in suivis if not appel.retour.get("found")]:
        if erreur := manques[-1].erreur:
            return Issue(echec(erreur).statut, phrases, erreur.code)
        return Issue("abstention", phrases, "commande_introuvable")
    if suivis and not parcours.obtenus and not any(d.id in texte for d in documents(question)):
        explication = _("Statut lu à l'instant auprès du service de suivi.")
        return Issue("repondu", phrases, explication=explication)
    return None
