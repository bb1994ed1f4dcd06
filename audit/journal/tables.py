"""The log's tables. Migrations are append-only: every release opens what an earlier one wrote."""

import operator
from contextlib import AbstractContextManager
from typing import NamedTuple

import sqlalchemy as sa

from audit.journal import stockage


class EvenementStocke(NamedTuple):
    """A stored event. `sceau` covers every other column and the previous event's seal."""

    id: int
    # Microseconds since 1970, UTC. It never decreases, so a period is a range of ids.
    instant: int
    type: str
    trace: str
    utilisateur: str
    role: str
    demo: int
    source: str
    conversation: str
    modele: str
    politique: str
    # The event's own fields, as JSON.
    contenu: str
    # For a review, the refusal that it judges and its verdict.
    cible: int | None
    verdict: str | None
    # What search and filters match: see `index`.
    termes: str
    # Names the key without revealing it.
    cle: str
    sceau: str


class Cumuls(NamedTuple):
    """What a counter adds up. Integers, so that verification finds exactly the same sums."""

    nombre: int = 0
    nano_euros: int = 0
    sans_prix: int = 0
    jetons_entree: int = 0
    jetons_cache: int = 0
    jetons_sortie: int = 0
    jetons_reflexion: int = 0
    lignes: int = 0
    microsecondes: int = 0

    def plus(self, autre: "Cumuls") -> "Cumuls":
        return Cumuls._make(map(operator.add, self, autre))

    @property
    def euros(self) -> float:
        return self.nano_euros / 1e9


class Compteur(NamedTuple):
    mesure: str
    # Quarter-hours since 1970: the days of every time zone are made of whole ones.
    quart: int
    utilisateur: str
    source: str
    cle: str


EVENEMENTS = sa.table("evenements", *map(sa.column, EvenementStocke._fields))
COMPTEURS = sa.table("compteurs", *map(sa.column, Compteur._fields + Cumuls._fields))
# What PostgreSQL indexes: an event's terms, and the block of numbers that it belongs to.
BLOC = 16384
VECTEUR = f"array_to_tsvector(string_to_array(termes, ' ') || ('_b' || CAST(id / {BLOC} AS TEXT)))"


def sur_sqlite(connexion: sa.Connection) -> bool:
    return connexion.dialect.name == "sqlite"


def _format_1(connexion: sa.Connection) -> None:
    sqlite = sur_sqlite(connexion)
    instructions = [
        f"""CREATE TABLE evenements (
            id {"INTEGER" if sqlite else "BIGINT"} PRIMARY KEY, instant BIGINT NOT NULL,
            type TEXT NOT NULL, trace TEXT NOT NULL, utilisateur TEXT NOT NULL,
            role TEXT NOT NULL, demo INTEGER NOT NULL, source TEXT NOT NULL,
            conversation TEXT NOT NULL, modele TEXT NOT NULL, politique TEXT NOT NULL,
            contenu TEXT NOT NULL, cible BIGINT, verdict TEXT, termes TEXT NOT NULL,
            cle TEXT NOT NULL, sceau TEXT NOT NULL
        )""",
        "CREATE INDEX evenements_instant ON evenements (instant)",
        "CREATE INDEX evenements_trace ON evenements (trace, type)",
        "CREATE INDEX evenements_cible ON evenements (cible, id, verdict) WHERE cible IS NOT NULL",
        f"""CREATE TABLE compteurs (
            mesure TEXT NOT NULL, quart BIGINT NOT NULL, utilisateur TEXT NOT NULL,
            source TEXT NOT NULL, cle TEXT NOT NULL, nombre BIGINT NOT NULL,
            nano_euros BIGINT NOT NULL, sans_prix BIGINT NOT NULL, jetons_entree BIGINT NOT NULL,
            jetons_cache BIGINT NOT NULL, jetons_sortie BIGINT NOT NULL,
            jetons_reflexion BIGINT NOT NULL, lignes BIGINT NOT NULL,
            microsecondes BIGINT NOT NULL,
            PRIMARY KEY (mesure, quart, utilisateur, source, cle)
        ) {"WITHOUT ROWID" if sqlite else ""}""",
        # Gives costs by user and model without a sort.
        """CREATE INDEX compteurs_modeles ON compteurs (
            mesure, utilisateur, cle, quart, nombre, nano_euros, sans_prix, jetons_entree,
            jetons_cache, jetons_sortie, jetons_reflexion
        ) WHERE mesure = 'modele'""",
    ]
    if sqlite:
        instructions += [
            """CREATE VIRTUAL TABLE recherche USING fts5(
                termes, content=evenements, content_rowid=id, detail=none, columnsize=0,
                tokenize="ascii tokenchars '_'"
            )""",
            "CREATE VIRTUAL TABLE vocabulaire USING fts5vocab(recherche, row)",
        ]
    else:
        instructions.append(
            "CREATE INDEX evenements_termes ON evenements "
            "USING gin (array_to_tsvector(string_to_array(termes, ' ')))"
        )
    for instruction in instructions:
        connexion.exec_driver_sql(instruction)


def _format_2(connexion: sa.Connection) -> None:
    """Its counters and erasures would look like tampering to an earlier release."""
    if sur_sqlite(connexion):
        return
    for instruction in (
        "DROP INDEX evenements_termes",
        f"CREATE INDEX evenements_termes ON evenements USING gin ({VECTEUR})",
        # SQLite stores counters in this order; PostgreSQL scatters them.
        "CREATE INDEX compteurs_par_mesure ON compteurs (mesure, quart) "
        "INCLUDE (utilisateur, source, cle, nombre, lignes, nano_euros, sans_prix)",
        "CREATE INDEX compteurs_lectures ON compteurs (cle) "
        "WHERE mesure IN ('lecture', 'lecture_modele', 'lecture_fichier')",
        "DROP INDEX compteurs_modeles",
        "CREATE INDEX compteurs_modeles ON compteurs (utilisateur, cle) "
        "INCLUDE (mesure, quart, source, nombre, nano_euros, sans_prix, jetons_entree, "
        "jetons_cache, jetons_sortie, jetons_reflexion) WHERE mesure = 'modele'",
        "CREATE INDEX evenements_refus ON evenements (id) "
        "INCLUDE (utilisateur, source) WHERE type = 'refus'",
    ):
        connexion.exec_driver_sql(instruction)


MIGRATIONS = (_format_1, _format_2)


def lecture() -> AbstractContextManager[sa.Connection]:
    return stockage.transaction("journal", MIGRATIONS, ecriture=False)


def ecriture(*, durable: bool = True) -> AbstractContextManager[sa.Connection]:
    return stockage.transaction("journal", MIGRATIONS, ecriture=True, durable=durable)
