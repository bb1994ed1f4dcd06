"""Daily limits per user. A day is the server's, from midnight to midnight."""

from datetime import date, datetime, time

import sqlalchemy as sa

from audit import tables
from audit.compteurs import QUART_US
from audit.contexte import Contexte
from data.configuration import configuration
from data.erreurs import Refus
from data.formats import formater_nombre
from data.langue import _

# The question being checked does not count, whether it is already logged or not.
_CONSOMMATION = sa.text(
    """SELECT
        COALESCE(SUM(CASE WHEN mesure = 'question' THEN nombre END), 0)
            - (SELECT COUNT(*) FROM evenements WHERE trace = :trace AND type = 'question'),
        COALESCE(SUM(nano_euros), 0)
    FROM compteurs
    WHERE mesure IN ('question', 'modele') AND quart >= :minuit AND utilisateur = :utilisateur"""
)


def verifier_quotas(contexte: Contexte) -> None:
    """Raises a refusal, which the caller logs."""
    limites = configuration().limites
    minuit = int(datetime.combine(date.today(), time()).timestamp()) * 1_000_000 // QUART_US
    valeurs = {"trace": contexte.trace, "minuit": minuit, "utilisateur": contexte.utilisateur.id}
    with tables.lecture() as connexion:
        questions, nano_euros = connexion.execute(_CONSOMMATION, valeurs).one()
    conseil = _("Réessayez demain, ou demandez à un administrateur de relever cette limite.")
    if questions >= limites.questions_par_jour:
        message = _("Vous avez atteint votre quota de questions pour aujourd'hui ({quota}).")
        quota = formater_nombre(limites.questions_par_jour)
        raise Refus("quota_questions", message.format(quota=quota), conseil)
    if limites.cout_par_jour and nano_euros >= round(limites.cout_par_jour * 1e9):
        message = _("Vous avez atteint votre budget pour aujourd'hui ({quota}).")
        quota = formater_nombre(limites.cout_par_jour, "€")
        raise Refus("quota_cout", message.format(quota=quota), conseil)
