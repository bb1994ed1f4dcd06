"""What the SQL guard adds to a small query, and to large DuckDB and PostgreSQL aggregates."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing

import duckdb
import psycopg

import garde_fous
from benchmarks.mesure import Mesure, en_alternance
from data.environnement import dossier
from tests.outillage.postgres import serveur_temporaire

PETITE = """SELECT c.region, count(*) AS n FROM clients c JOIN commandes o ON o.client_id = c.id
    WHERE o.statut = 'livree' GROUP BY c.region ORDER BY n DESC"""
GRANDE = """SELECT region, year(jour) AS annee, sum(montant), count(*) FROM ventes
    WHERE canal = 'canal 1' GROUP BY ALL ORDER BY ALL"""
CREATION = """CREATE TABLE ventes AS SELECT i AS id, 'client ' || i % 100000 AS client,
    'region ' || hash(i) % 13 AS region, 'canal ' || i % 3 AS canal,
    DATE '2020-01-01' + (i % 2000)::INT AS jour, (hash(i) % 100000 / 100)::DECIMAL(9, 2) AS montant
    FROM range(10000000) t(i)"""
GRANDE_POSTGRES = """SELECT region, extract(year FROM jour) AS annee, sum(montant), count(*)
    FROM ventes WHERE canal = 'canal 1' GROUP BY 1, 2 ORDER BY 1, 2"""
CREATION_POSTGRES = """CREATE UNLOGGED TABLE ventes AS SELECT i AS id,
    'client ' || i % 100000 AS client, 'region ' || i % 13 AS region, 'canal ' || i % 3 AS canal,
    DATE '2020-01-01' + i % 2000 AS jour, (i % 100000 / 100.0)::numeric(9, 2) AS montant
    FROM generate_series(1, 2000000) i"""


def mesurer() -> Iterable[Mesure]:
    demo = garde_fous.connecter("ventes")
    with closing(sqlite3.connect(demo.adresse.base)) as sqlite:
        avec, sans = en_alternance(
            lambda: garde_fous.executer(demo, PETITE),
            lambda: sqlite.execute(PETITE).fetchall(),
            301,
        )
    yield Mesure("Time added by the SQL guard to a join on the demo", avec - sans, "ms", 3)

    fichier = dossier() / "grande.duckdb"
    with duckdb.connect(fichier) as creation:
        creation.execute("SET enable_progress_bar = false").execute(CREATION)
    grande = garde_fous.connecter(fichier, garde_fous.Politique(["ventes"], ["ventes.client"]))
    with duckdb.connect(fichier, read_only=True) as brute:
        avec, sans = en_alternance(
            lambda: garde_fous.executer(grande, GRANDE),
            lambda: brute.execute(GRANDE).fetchall(),
            21,
        )
    grande.close()
    yield Mesure("Aggregate over 10 million DuckDB rows, against unguarded", avec, "ms", 1.2, sans)
    yield mesurer_postgres()


def mesurer_postgres() -> Mesure:
    with serveur_temporaire() as serveur, psycopg.connect(serveur.url(), autocommit=True) as brute:
        brute.execute(CREATION_POSTGRES).execute("VACUUM ANALYZE ventes")
        politique = garde_fous.Politique(["ventes"], ["ventes.client"])
        gardee = garde_fous.connecter(serveur.url(), politique)
        avec, sans = en_alternance(
            lambda: garde_fous.executer(gardee, GRANDE_POSTGRES),
            lambda: brute.execute(GRANDE_POSTGRES, prepare=False).fetchall(),
            15,
        )
        gardee.close()
    nom = "Aggregate over 2 million PostgreSQL rows, against unguarded"
    return Mesure(nom, avec, "ms", 1.2, sans)
