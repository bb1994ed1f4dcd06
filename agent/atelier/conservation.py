"""Applies the retention periods: those of the log, conversations, tickets and boards."""

import logging
import threading
import time
from datetime import date

from agent.atelier import conversations, tickets
from audit.journal import reglages, retention
from data.configuration import configuration
from data.erreurs import ErreurConfiguration, ErreurVigie
from data.langue import _
from garde_fous.acces.utilisateur import SYSTEME, Utilisateur

_JOUR_S = 24 * 3600
_derniere_purge: date | None = None


def purger(utilisateur: Utilisateur) -> dict[str, int]:
    """How many went, of each kind that has a period."""
    from agent.tableaux import depot  # It loads the compiler, which no page should wait for.

    utilisateur.exiger("administrer")
    reglages.constater()
    durees = configuration().audit
    if not any(durees.model_dump().values()):
        raise ErreurConfiguration(
            _("Aucune durée de conservation n'est réglée : le journal garde tout."),
            _(
                "Ajoutez retention_jours, retention_conversations_jours, retention_tickets_jours "
                "ou retention_tableaux_jours à la section [audit] de vigie.toml."
            ),
        )
    nombres = {}
    for objet, jours, retirer in (
        ("conversations", durees.retention_conversations_jours, conversations.purger),
        ("tickets", durees.retention_tickets_jours, tickets.purger),
        ("tableaux", durees.retention_tableaux_jours, depot.purger),
    ):
        if jours:
            nombres[objet] = retirer(utilisateur, max(time.time() - jours * _JOUR_S, 0), jours)
    # Last, since it stops at any tampering.
    if durees.retention_jours:
        nombres["evenements"] = retention.purger(utilisateur, durees.retention_jours)
    return nombres


def appliquer_retention() -> threading.Thread | None:
    """For a server to call at any time: it purges in the background, once a day at most."""
    global _derniere_purge
    if not any(configuration().audit.model_dump().values()) or _derniere_purge == date.today():
        return None
    _derniere_purge = date.today()
    fil = threading.Thread(target=_purger_en_fond, name="vigie-purge", daemon=True)
    fil.start()
    return fil


def _purger_en_fond() -> None:
    try:
        purger(SYSTEME)
    except ErreurVigie as cause:
        logging.getLogger(__name__).error("%s", cause)
