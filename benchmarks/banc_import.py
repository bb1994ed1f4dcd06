"""Importing a French CSV file, against DuckDB's `read_csv` when it is told every option."""

import multiprocessing
import os
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import psutil

from audit.administration.imports import importer
from audit.contexte import Contexte
from benchmarks.mesure import Mesure, duree_ms
from data.importation.colonnes import SANS_BARRE
from data.importation.lecture import lire_fichier
from data.importation.modeles import Options
from data.sources import source
from garde_fous.acces.utilisateur import utilisateur_local

LIGNES = 1_000_000
REPETITIONS = 5
VENTES = """
    SELECT
        i AS "N° de commande",
        strftime(DATE '2023-01-01' + (hash(i) % 1000)::INT, '%d/%m/%Y') AS "Date",
        lpad((1000 + hash(i + 1) % 95000)::VARCHAR, 5, '0') AS "Code postal",
        ['Saint-Étienne', 'Besançon', 'Paris', 'Orléans'][1 + (hash(i + 2) % 4)::INT] AS "Ville",
        'Réf. ' || hash(i + 3) % 50000 AS "Produit",
        1 + hash(i + 4) % 20 AS "Quantité",
        format('{},{:02d}', hash(i + 5) % 5000, hash(i + 6) % 100) AS "Montant",
        format('{},{}', hash(i + 7) % 30, hash(i + 8) % 10) AS "Remise"
    FROM range(1, $lignes + 1) t(i)
"""
READ_CSV = """
    CREATE TABLE ventes AS FROM read_csv(
        $fichier, auto_detect = false, header = true, delim = ';', encoding = $encodage,
        decimal_separator = ',', dateformat = '%d/%m/%Y',
        columns = {
            'N° de commande': 'BIGINT', 'Date': 'DATE', 'Code postal': 'VARCHAR',
            'Ville': 'VARCHAR', 'Produit': 'VARCHAR', 'Quantité': 'BIGINT',
            'Montant': 'DECIMAL(18, 2)', 'Remise': 'DECIMAL(18, 1)'
        }
    )
"""


def ecrire(fichier: Path, lignes: int, encodage: str) -> None:
    copie = f"COPY ({VENTES}) TO $fichier (DELIMITER ';')"
    duckdb.execute(SANS_BARRE).execute(copie, {"lignes": lignes, "fichier": str(fichier)})
    fichier.write_bytes(fichier.read_text(encoding="utf-8").encode(encodage))


def par_duckdb(fichier: Path, encodage: str, base: Path) -> None:
    with duckdb.connect(base) as connexion:
        connexion.execute(SANS_BARRE).execute(
            READ_CSV, {"fichier": str(fichier), "encodage": encodage}
        )


def par_vigie(fichier: Path, nom: str) -> None:
    importer(Contexte(utilisateur_local(), nom), [lire_fichier(fichier, Options())])


def contenu(base: Path | str) -> object:
    with duckdb.connect(base, read_only=True) as connexion:
        return (
            connexion.execute(SANS_BARRE)
            .sql("SELECT count(*), bit_xor(hash(v)) FROM ventes v")
            .fetchall()
        )


def comparer(lignes: int, encodage: str) -> tuple[float, float]:
    """Median times of Vigie and DuckDB, run in turn. Each ends with the same DuckDB file."""
    with TemporaryDirectory() as dossier:
        fichier = Path(dossier, "ventes.csv")
        ecrire(fichier, lignes, encodage)
        vigie, reference = [], []
        for tour in range(REPETITIONS):
            nom, base = f"banc-{lignes}-{encodage}-{tour}", Path(dossier, f"{tour}.duckdb")
            vigie.append(duree_ms(partial(par_vigie, fichier, nom)))
            reference.append(duree_ms(partial(par_duckdb, fichier, encodage, base)))
        if contenu(source(nom).base) != contenu(base):
            raise RuntimeError("Vigie and DuckDB did not read the same rows.")
    return statistics.median(vigie), statistics.median(reference)


def memoire(encodage: str) -> tuple[float, float]:
    """What an import adds to a new process that has read a small file, and its file's size."""
    with (
        TemporaryDirectory() as dossier,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as groupe,
    ):
        fichier, petit = Path(dossier, "ventes.csv"), Path(dossier, "petit.csv")
        ecrire(fichier, LIGNES, encodage)
        ecrire(petit, 100, encodage)
        groupe.submit(par_vigie, petit, f"petit-{encodage}").result()
        processus = psutil.Process(groupe.submit(os.getpid).result())
        pic = repos = processus.memory_info().rss
        travail = groupe.submit(par_vigie, fichier, f"pic-{encodage}")
        while not travail.done():
            pic = max(pic, processus.memory_info().rss)
            time.sleep(0.002)
        travail.result()
        return (pic - repos) / 1e6, fichier.stat().st_size / 1e6


def mesurer() -> Iterator[Mesure]:
    dixieme, _reference = comparer(LIGNES // 10, "utf-8")
    entier, reference = comparer(LIGNES, "utf-8")
    yield Mesure("Import of 1,000,000 French CSV rows, UTF-8", entier, "ms", 2, reference)
    yield Mesure("The same, against a tenth of the rows", entier, "ms", 10, dixieme)
    entier, reference = comparer(LIGNES, "latin-1")
    yield Mesure("Import of 1,000,000 French CSV rows, Windows-1252", entier, "ms", 2, reference)
    for encodage, nom in (("utf-8", "UTF-8"), ("latin-1", "Windows-1252")):
        pic, taille = memoire(encodage)
        yield Mesure(f"Its peak memory against the file's size, {nom}", pic, "MB", 3, taille)
