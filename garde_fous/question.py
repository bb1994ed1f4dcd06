"""What is refused before any model is called."""

from data.erreurs import Refus
from data.formats import formater_nombre
from data.langue import _

LONGUEUR_MAX = 4000


def verifier_question(question: str) -> None:
    if not any(signe.isprintable() and not signe.isspace() for signe in question):
        raise Refus("question_vide", _("La question est vide."), _("Écrivez votre question."))
    if len(question) > LONGUEUR_MAX:
        raise Refus(
            "question_trop_longue",
            _("La question dépasse {maximum} caractères.").format(
                maximum=formater_nombre(LONGUEUR_MAX)
            ),
            _("Raccourcissez-la, ou posez-la en plusieurs fois."),
        )
