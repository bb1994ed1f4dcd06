"""Reads a question: every meaningful word is accounted for, or there is no answer."""

from collections.abc import Sequence

from agent.connaissance import Connaissance
from agent.indicateurs.demande import Demande
from agent.local.comprehension import comprendre, est_enchainee, est_une_suite
from agent.local.jetons import normaliser
from agent.local.phrase import Doute, Incompris, Phrase
from agent.local.reconnaissance import detecter_langue, reconnaitre
from agent.local.suggestions import comprises, questions_voisines
from agent.local.verdicts import Abstention, Comprise, Lecture, Precision
from audit.contexte import Contexte
from data.erreurs import Refus
from data.formats import formater_liste
from data.langue import Langue, _, en_langue, langue_courante

_MOTS_CITES = 8


def langue_de_la_question(connaissance: Connaissance, question: str) -> Langue:
    return detecter_langue(connaissance, question)


def lire(
    contexte: Contexte,
    connaissance: Connaissance,
    question: str,
    precedente: Demande | None,
    sans_reponse: Sequence[str] = (),
) -> Lecture:
    """`sans_reponse` were asked since `precedente`. Texts come in the question's language."""
    question = normaliser(question)
    langue = detecter_langue(connaissance, question)
    with en_langue(langue):
        try:
            if refus := connaissance.sujet_interdit(question):
                return refus
            comprise = comprendre(contexte, connaissance, question, langue, precedente)
            if sans_reponse:
                _exiger_le_fil(contexte, connaissance, question, comprise, precedente, sans_reponse)
            return comprise
        except Refus as refus:
            return refus
        except Doute as doute:
            if choix := comprises(contexte, connaissance, doute.choix, precedente):
                return Precision(doute.message, tuple(choix), langue)
            return _abstention(contexte, connaissance, question, Incompris(message=doute.message))
        except Incompris as incompris:
            return _abstention(contexte, connaissance, question, incompris)


def _exiger_le_fil(
    contexte: Contexte,
    connaissance: Connaissance,
    question: str,
    comprise: Comprise,
    precedente: Demande | None,
    sans_reponse: Sequence[str],
) -> None:
    """After a new question that got no answer, `et en 2025 ?` is not about the one before."""

    def phrase(texte: str) -> Phrase:
        texte = normaliser(" ".join(texte.split()[:60]))
        return reconnaitre(contexte, connaissance, texte, detecter_langue(connaissance, texte))

    nouvelle = not precedente or any(not est_une_suite(phrase(t)) for t in sans_reponse[-3:])
    if nouvelle and (comprise.suite or est_enchainee(phrase(question))):
        message = _("La question précédente est restée sans réponse : posez celle-ci en entier.")
        raise Incompris(message=message)


def _abstention(
    contexte: Contexte, connaissance: Connaissance, question: str, incompris: Incompris
) -> Abstention:
    segments = sorted(incompris.segments, key=lambda segment: segment.debut)
    mots = tuple(dict.fromkeys(segment.texte for segment in segments if segment.texte))
    cites = formater_liste([_("« {mot} »").format(mot=mot) for mot in mots[:_MOTS_CITES]])
    if all(segment.est("inconnu") for segment in segments) and mots:
        cause = _("Je n'ai pas compris {mots}.").format(mots=cites)
    elif mots:
        cause = _("Je ne sais pas comment tenir compte de {mots} dans cette question.").format(
            mots=cites
        )
    else:
        cause = _("Je n'ai pas compris cette question.")
    suggestions = tuple(questions_voisines(contexte, connaissance, question))
    return Abstention(
        incompris.message or cause, incompris.code, mots, suggestions, langue_courante()
    )
