"""Removes the events that are past the retention period. What remains stays verifiable."""

import time
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from audit.contexte import Contexte
from audit.journal import compteurs, index, integrite, journal, tables
from audit.journal.compteurs import QUART_US
from audit.journal.entree import en_microsecondes
from audit.journal.evenements import JournalPurge
from audit.journal.tables import COMPTEURS, EVENEMENTS
from garde_fous.acces.utilisateur import Utilisateur

# Questions wait while a batch holds the write lock.
_LOT = 5000


def purger(utilisateur: Utilisateur, jours: int) -> int:
    """Returns how many events it removed. It refuses to remove any that was tampered with."""
    limite = en_microsecondes(datetime.now(UTC)) - jours * (timedelta(1) // timedelta.resolution)
    contexte, total = Contexte(utilisateur), 0
    while nombre := _purger_un_lot(contexte, max(limite, 0) // QUART_US, jours):
        total += nombre
        time.sleep(0.1)  # SQLite's lock has no queue: this lets other processes take it.
    if total:
        compacter_l_index()
    return total


def _purger_un_lot(contexte: Contexte, limite: int, jours: int) -> int:
    """Removes whole quarter-hours, so that each counter goes with all of its events."""
    with tables.ecriture() as connexion:
        depart = integrite.ancrage(connexion)
        instants = sa.select(EVENEMENTS.c.instant)
        if instant := connexion.scalar(instants.where(EVENEMENTS.c.id == depart.numero + _LOT)):
            limite = min(limite, instant // QUART_US + 1)
        anciens = sa.select(EVENEMENTS.c.id).where(EVENEMENTS.c.instant < limite * QUART_US)
        ordre = (EVENEMENTS.c.instant.desc(), EVENEMENTS.c.id.desc())
        if not (dernier := connexion.scalar(anciens.order_by(*ordre).limit(1))):
            return 0
        condamnes = EVENEMENTS.c.id <= dernier
        lignes = list(integrite.suivre_la_chaine(connexion, depart, condamnes))
        purge = JournalPurge(
            nombre=len(lignes), dernier=dernier, sceau=lignes[-1].sceau, retention_jours=jours
        )
        journal.inscrire(contexte, purge)
        index.indexer(connexion, lignes, retirer=True)
        connexion.execute(EVENEMENTS.delete().where(condamnes))
        connexion.execute(
            COMPTEURS.delete().where(
                COMPTEURS.c.mesure.in_(compteurs.MESURES), COMPTEURS.c.quart < limite
            )
        )
    return len(lignes)


def compacter_l_index() -> None:
    """FTS5 keeps the words of deleted rows until it merges its segments."""
    changements, pages = sa.select(sa.func.total_changes()), -500
    while True:
        with tables.ecriture() as connexion:
            if not tables.sur_sqlite(connexion):
                return
            avant = connexion.execute(changements).scalar_one()
            # A negative count starts a merge of everything; a positive one carries it on.
            connexion.exec_driver_sql(
                "INSERT INTO recherche (recherche, rank) VALUES ('merge', ?)", (pages,)
            )
            if connexion.execute(changements).scalar_one() - avant < 2:
                return
        pages = abs(pages)
