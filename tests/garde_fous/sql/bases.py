"""Real databases for the guard's tests, and unguarded access to them."""

import csv
import sqlite3
from contextlib import closing

import duckdb
import psycopg
import pytest

import garde_fous
from garde_fous import Politique, RequeteRefusee
from garde_fous.moteurs.cellules import en_json
from tests.outillage.serveur import RACINE

MOTEURS = ("sqlite", "duckdb", "postgres")
VENTES = RACINE / "data" / "demo" / "ventes"
TABLES = ["clients", "produits", "commandes", "lignes_commande"]
MASQUES = ["clients.nom", "clients.email"]
POLITIQUE = Politique(TABLES, MASQUES)
BRETAGNE = {
    "clients": "region = 'Bretagne'",
    "commandes": "client_id IN (SELECT id FROM clients WHERE region = 'Bretagne')",
}
INDEX = "CREATE INDEX par_nom ON clients (nom); CREATE INDEX par_ville ON clients (ville, email)"


def ouvrir(base, lecture_seule=False):
    if "://" in base:
        return closing(psycopg.connect(base, autocommit=True))
    if base.endswith(".duckdb"):
        return closing(duckdb.connect(base, read_only=lecture_seule, config={"threads": 1}))
    return closing(sqlite3.connect(base, isolation_level=None))


def ecrire(base, script):
    if base.endswith(".duckdb"):
        garde_fous.connecter(base, POLITIQUE).close()
    with ouvrir(base) as con:
        getattr(con, "executescript", con.execute)(script)


def sans_garde(base, sql):
    with ouvrir(base, lecture_seule=True) as con:
        curseur = con.execute(sql)
        return [colonne[0] for colonne in curseur.description], en_json(curseur.fetchall())


def nouvelle_base(moteur, request, script=""):
    if moteur == "postgres":
        base = request.getfixturevalue("postgres").nouvelle_base()
    else:
        dossier = request.getfixturevalue("tmp_path_factory").mktemp(moteur)
        base = str(dossier / f"base.{moteur}")
    ecrire(base, script or "SELECT 1")
    return base


def lire_les_ventes():
    donnees = {}
    for table in [*TABLES, "salaires"]:
        with (VENTES / f"{table}.csv").open(encoding="utf-8", newline="") as flux:
            donnees[table] = list(csv.DictReader(flux))
    return donnees


def script_des_ventes(moteur, donnees):
    # Without its foreign keys, so that a test may keep part of a table.
    schema = (VENTES / "schema.sql").read_text(encoding="utf-8")
    for table in TABLES:
        schema = schema.replace(f" REFERENCES {table} (id)", "")
    if moteur != "sqlite":
        for colonne in ("date_inscription", "date_commande"):
            schema = schema.replace(f"{colonne} TEXT", f"{colonne} DATE")
        schema = schema.replace(" REAL", " DOUBLE PRECISION")
    for table, lignes in donnees.items():
        valeurs = ", ".join(f"({', '.join(map(_litteral, ligne.values()))})" for ligne in lignes)
        schema += f"INSERT INTO {table} VALUES {valeurs};\n"
    return schema + INDEX


def _litteral(valeur):
    return "'" + valeur.replace("'", "''") + "'" if valeur else "NULL"


def changer_les_secrets(donnees):
    """The same visible data. Names come in another order, and only here is there a Martin."""
    clients = [
        client | {"nom": f"Z{9999 - rang}" if rang % 3 else "Martin", "email": "x" * (rang % 4)}
        for rang, client in enumerate(donnees["clients"])
    ]
    salaires = [{"id": "1", "employe": "Autre", "montant": "1"}]
    return donnees | {"clients": clients, "salaires": salaires}


def issue(con, sql):
    """All that the author of a query gets to see."""
    try:
        execution = garde_fous.executer_en_detail(con, sql)
    except RequeteRefusee as refus:
        return refus.en_donnees()
    return {**execution.resultat, "avertissements": execution.avertissements}


def refus_de(con, sql, **options):
    with pytest.raises(RequeteRefusee) as capture:
        garde_fous.executer_en_detail(con, sql, **options)
    return capture.value


def lignes_de(con, sql, **options):
    return garde_fous.executer_en_detail(con, sql, **options).resultat["lignes"]
