"""How a question ends when the model's message is not an answer."""

import re

from agent.choix_du_modele import LOCAL
from agent.parties import Brouillon
from agent.question import Question
from audit.evenements import ReponseRetenue
from data.erreurs import ErreurVigie, Refus
from data.langue import _
from garde_fous.erreurs import CODES_DE_POLITIQUE

# A reason to decline or a question back is short; anything longer is an answer in disguise.
_SIGNES_MAX = 400
_REGLES = CODES_DE_POLITIQUE | {"acces_refuse", "outil_inconnu", "quota_service"}


def question_en_retour(brouillon: Brouillon) -> str:
    """Its questions alone: a statement beside them would be a guess."""
    texte = brouillon.reponse
    if len(texte) > _SIGNES_MAX or brouillon.intention not in ("reponse", "precision"):
        return ""
    phrases = re.split(r"(?<=[.!?])\s+|\n", texte)
    if questions := [phrase for phrase in phrases if phrase.rstrip("* ").endswith("?")]:
        # The options may follow the question, as a list.
        options = [phrase for phrase in phrases if re.match(r"[-•] [^?]*$", phrase)]
        return "\n".join(questions + options * (brouillon.intention == "precision"))
    return texte if brouillon.intention == "precision" else ""


def _cause(question: Question, brouillon: Brouillon) -> ErreurVigie | None:
    """A failure, else a rule that the model ran into and did not get past."""
    erreurs = [appel.erreur for appel in reversed(question.appels) if appel.erreur]
    pannes = [erreur for erreur in erreurs if not isinstance(erreur, Refus)]
    if brouillon.intention == "precision" and not pannes:
        return None
    regles = [erreur for erreur in erreurs if erreur.code in _REGLES]
    if cause := next(iter(pannes + regles), None) or question.connaissance.sujet_interdit(
        question.texte
    ):
        return cause
    if brouillon.intention != "refus":
        return None
    return Refus(
        "refus_du_modele",
        _("Vigie ne modifie rien, et ne donne ni donnée masquée ni sujet interdit."),
        _("Posez une autre question, ou demandez un accès par un ticket."),
    )


def decliner(question: Question, texte: str, brouillon: Brouillon) -> None:
    standard = _(
        "Je ne peux pas répondre à partir des données et des documents de cette source. "
        "Reformulez la question, ou ouvrez un ticket."
    )
    documentaire = question.a_appele("rechercher_faq") and not question.executions
    retour = question_en_retour(brouillon)
    if cause := _cause(question, brouillon):
        question.echouer(cause)
    elif retour and (brouillon.intention == "precision" or not documentaire):
        question.conclure("precision", retour, "question_du_modele")
    elif documentaire:
        code = "sans_citation" if question.documents else "hors_perimetre"
        question.conclure("abstention", standard, code)
    elif brouillon.intention == "abstention" and 0 < len(brouillon.reponse) <= _SIGNES_MAX:
        question.conclure("abstention", brouillon.reponse, "abstention_du_modele")
    else:
        question.conclure("abstention", standard, "sans_preuve")
    montre = question.tour.reponse.split() == brouillon.reponse.split()
    if texte and not montre and brouillon.intention != "refus" and question.tour.modele != LOCAL:
        question.noter(ReponseRetenue(code="sans_preuve", texte=texte))
