"""The audit page's views at a million events, on a PostgreSQL store."""

import os
from collections.abc import Iterable

from audit.journal import stockage
from benchmarks import banc_journal, faux_journal
from benchmarks.mesure import Mesure
from tests.outillage.postgres import serveur_temporaire


def mesurer() -> Iterable[Mesure]:
    with serveur_temporaire() as serveur:
        os.environ["VIGIE_STOCKAGE"] = serveur.nouvelle_base()
        faux_journal.remplir(banc_journal.EVENEMENTS)
        # A real server's autovacuum does this as the log grows.
        with stockage.moteur().connect() as connexion:
            connexion.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(
                "VACUUM ANALYZE"
            )
        yield from banc_journal.mesurer_vues("PostgreSQL")
        stockage.fermer()
