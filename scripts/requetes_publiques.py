"""Runs public query sets with and without the guard, and compares the results.

    python -m scripts.requetes_publiques spider DIR      # dev.jsonl and db/NAME.sqlite
    python -m scripts.requetes_publiques defog DIR       # postgres.jsonl and dumps/NAME.sql
    python -m scripts.requetes_publiques northwind FILE  # northwind.sqlite

The exit status is 1 if a query is refused or gives another result.
"""

import json
import sqlite3
import statistics
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

import garde_fous
from garde_fous.connexion import LIGNES_MAX
from garde_fous.moteurs.cellules import en_json

CHEMIN = click.Path(exists=True, path_type=Path)


@dataclass
class Issues:
    fins: Counter[str] = field(default_factory=Counter)
    avertissements: Counter[str] = field(default_factory=Counter)
    surcouts_ms: list[float] = field(default_factory=list)

    def comparer(self, con: garde_fous.Connexion, brute: Any, sql: str) -> None:
        """Masked cells must be empty; the others must be the engine's, in any order of rows."""
        debut = time.perf_counter()
        attendues = brute.execute(sql).fetchall()
        milieu = time.perf_counter()
        try:
            execution = garde_fous.executer_en_detail(con, sql, lignes_max=LIGNES_MAX)
        except garde_fous.RequeteRefusee as refus:
            # A view that picks its rows by a masked column must be refused.
            voulu = refus.code == "vue_non_protegee" and con.politique.colonnes_masquees
            self.noter("protected" if voulu else "refused", f"{sql}\n  {refus}")
            return
        self.surcouts_ms.append((time.perf_counter() - milieu - (milieu - debut)) * 1000)
        self.avertissements.update({un.code for un in execution.avertissements})
        masquees = execution.positions_masquees
        attendues = [
            [None if rang in masquees else en_json(v) for rang, v in enumerate(ligne)]
            for ligne in attendues
        ]
        egales = sorted(map(repr, attendues)) == sorted(map(repr, execution.resultat["lignes"]))
        self.noter("equal" if egales else "different", sql)

    def noter(self, fin: str, detail: str) -> None:
        self.fins[fin] += 1
        if fin != "equal":
            click.echo(f"{fin}: {detail}")

    def conclure(self) -> None:
        click.echo(f"Queries: {dict(self.fins)}. With a warning: {dict(self.avertissements)}.")
        p95 = statistics.quantiles(self.surcouts_ms, n=20)[-1]
        click.echo(f"Added: median {statistics.median(self.surcouts_ms):.2f} ms, p95 {p95:.2f} ms.")
        sys.exit(0 if set(self.fins) <= {"equal", "protected"} else 1)


def par_base(fichier: Path) -> Iterator[tuple[str, list[str]]]:
    requetes = defaultdict(list)
    with fichier.open(encoding="utf-8") as flux:
        for cas in map(json.loads, flux):
            requetes[cas["db"]].append(cas["sql"])
    yield from requetes.items()


def tout_autoriser(base: str | Path, masques: Iterable[str] = ()) -> garde_fous.Connexion:
    tables = [table.nom for table in garde_fous.inventaire(base).tables]
    con = garde_fous.connecter(base, garde_fous.Politique(tables, list(masques)))
    con.structure()
    return con


def ouvrir_sqlite(fichier: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{fichier.absolute().as_uri()}?mode=ro", uri=True))


@click.group(help=__doc__)
def commande() -> None:
    pass


@commande.command()
@click.argument("dossier", type=CHEMIN)
def spider(dossier: Path) -> None:
    bilan = Issues()
    for nom, requetes in par_base(dossier / "dev.jsonl"):
        fichier = dossier / "db" / f"{nom}.sqlite"
        con = tout_autoriser(fichier)
        with ouvrir_sqlite(fichier) as brute:
            for sql in requetes:
                bilan.comparer(con, brute, sql)
    bilan.conclure()


@commande.command()
@click.argument("dossier", type=CHEMIN)
def defog(dossier: Path) -> None:
    """Starts a temporary PostgreSQL server."""
    import psycopg
    from psycopg.types.string import TextLoader

    from tests.outillage.postgres import serveur_temporaire

    bilan = Issues()
    with serveur_temporaire() as serveur:
        for nom, requetes in par_base(dossier / "postgres.jsonl"):
            url = serveur.nouvelle_base()
            with psycopg.connect(url, autocommit=True) as chargement:
                chargement.execute((dossier / "dumps" / f"{nom}.sql").read_bytes())
            con = tout_autoriser(url)
            with psycopg.connect(url, autocommit=True) as brute:
                brute.adapters.register_loader("interval", TextLoader)
                for sql in requetes:
                    bilan.comparer(con, brute, sql)
    bilan.conclure()


@commande.command()
@click.argument("fichier", type=CHEMIN)
def northwind(fichier: Path) -> None:
    """Reads every table and view, without masks and with, and looks for masked values in them."""
    masques = ["Customers.ContactName", "Employees.LastName", "Order Details.Discount"]
    bilan = Issues()
    with ouvrir_sqlite(fichier) as brute:
        libre, masquee = tout_autoriser(fichier), tout_autoriser(fichier, masques)
        noms = "SELECT ContactName FROM Customers UNION SELECT FirstName || ' ' || LastName"
        secrets = {nom for (nom,) in brute.execute(f"{noms} FROM Employees") if nom}
        for table in libre.structure().tables:
            sql = f"SELECT * FROM {table.reference}"
            bilan.comparer(libre, brute, sql)
            bilan.comparer(masquee, brute, sql)
        for table in masquee.structure().tables:
            sql = f"SELECT * FROM {table.reference}"
            resultat = garde_fous.executer_en_detail(masquee, sql, lignes_max=LIGNES_MAX).resultat
            if any(not secrets.isdisjoint(ligne) for ligne in resultat["lignes"]):
                bilan.noter("leak", sql)
            if resultat["colonnes_masquees"]:
                click.echo(f"Masked: {', '.join(resultat['colonnes_masquees'])}")
    bilan.conclure()


if __name__ == "__main__":
    commande()
