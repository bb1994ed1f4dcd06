"""Daily limits per user. A day is the server's, from midnight to midnight."""

import threading
from datetime import date, datetime, time

import sqlalchemy as sa

from audit.contexte import Contexte
from audit.journal import stockage, tables
from audit.journal.compteurs import QUART_US
from audit.journal.couts import cout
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
MIGRATIONS = (
    """CREATE TABLE reservations (
        trace TEXT PRIMARY KEY, utilisateur TEXT NOT NULL, euros DOUBLE PRECISION NOT NULL,
        echeance DOUBLE PRECISION NOT NULL)""",
)
_RESERVATIONS = sa.table(
    "reservations", *map(sa.column, ("trace", "utilisateur", "euros", "echeance"))
)
_PAUSE_S = 0.2


def reserver(contexte: Contexte, annulation: threading.Event) -> None:
    """Checks the quotas. Under a budget, also sets aside the most that the question may cost.

    It waits while the user's running questions could use up what is left, so that questions asked
    together spend no more than one after the other.
    """
    limites, colonnes = configuration().limites, _RESERVATIONS.c
    if not (limites.cout_par_jour and (plafond := _plafond(contexte))):
        verifier_quotas(contexte)
        return
    qui = contexte.utilisateur.id
    engages = sa.select(sa.func.sum(colonnes.euros)).where(colonnes.utilisateur == qui)
    while not annulation.is_set():
        with stockage.transaction("quotas", MIGRATIONS, ecriture=True) as connexion:
            depense, instant = verifier_quotas(contexte), datetime.now().timestamp()
            # Those of a server that died.
            connexion.execute(_RESERVATIONS.delete().where(colonnes.echeance < instant))
            if depense + (connexion.scalar(engages) or 0) < limites.cout_par_jour:
                echeance = instant + limites.delai_question_s + limites.delai_modele_s
                connexion.execute(
                    _RESERVATIONS.insert().values(
                        trace=contexte.trace, utilisateur=qui, euros=plafond, echeance=echeance
                    )
                )
                return
        annulation.wait(_PAUSE_S)


def _plafond(contexte: Contexte) -> float | None:
    jetons = configuration().limites.jetons_par_question
    return cout(contexte.modele, jetons, 0, jetons, 0)


def liberer(contexte: Contexte) -> None:
    """Once the question's model calls are in the log."""
    if not (configuration().limites.cout_par_jour and _plafond(contexte)):
        return
    with stockage.transaction("quotas", MIGRATIONS, ecriture=True) as connexion:
        connexion.execute(_RESERVATIONS.delete().where(_RESERVATIONS.c.trace == contexte.trace))


def verifier_quotas(contexte: Contexte) -> float:
    """Today's spending, in euros. Raises a refusal, which the caller logs."""
    limites = configuration().limites
    minuit = int(datetime.combine(date.today(), time()).timestamp()) * 1_000_000 // QUART_US
    valeurs = {"trace": contexte.trace, "minuit": minuit, "utilisateur": contexte.utilisateur.id}
    with tables.lecture() as connexion:
        ((questions, nano_euros),) = stockage.executer(connexion, _CONSOMMATION, valeurs)
    conseil = _("Réessayez demain, ou demandez à un administrateur de relever cette limite.")
    if questions >= limites.questions_par_jour:
        message = _("Vous avez atteint votre quota de questions pour aujourd'hui ({quota}).")
        quota = formater_nombre(limites.questions_par_jour)
        raise Refus("quota_questions", message.format(quota=quota), conseil)
    if limites.cout_par_jour and nano_euros >= round(limites.cout_par_jour * 1e9):
        message = _("Vous avez atteint votre budget pour aujourd'hui ({quota}).")
        quota = formater_nombre(limites.cout_par_jour, "€")
        raise Refus("quota_cout", message.format(quota=quota), conseil)
    return float(nano_euros) / 1e9
