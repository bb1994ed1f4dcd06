"""Adding one month to a table of twelve, against importing that month alone."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from audit.administration import imports
from audit.contexte import Contexte
from benchmarks.banc_import import VENTES
from benchmarks.mesure import Mesure, duree_ms
from data.importation.colonnes import SANS_BARRE
from data.importation.lecture import lire_fichier
from data.importation.modeles import Options
from data.importation.plan import Choix
from garde_fous.acces.utilisateur import utilisateur_local

LIGNES_PAR_MOIS = 100_000
REPETITIONS = 5


def ecrire(dossier: Path, rang: int) -> Path:
    annee, mois = 2025 + rang // 12, 1 + rang % 12
    fichier = dossier / f"ventes_{annee}-{mois:02}.csv"
    duckdb.execute(SANS_BARRE).execute(
        f"""COPY (SELECT * REPLACE (
                "N° de commande" + {rang * LIGNES_PAR_MOIS} AS "N° de commande",
                format('{{:02d}}/{mois:02}/{annee}', 1 + "N° de commande" % 28) AS "Date")
            FROM ({VENTES})) TO $fichier (DELIMITER ';')""",
        {"lignes": LIGNES_PAR_MOIS, "fichier": str(fichier)},
    )
    return fichier


def ajouter(source: str, fichiers: list[Path], attendues: int) -> None:
    contexte = Contexte(utilisateur_local(), source)
    lectures = [lire_fichier(fichier, Options()) for fichier in fichiers]
    (table,) = imports.importer(contexte, lectures, choix=Choix(mode="ajouter")).tables
    if table.lignes != attendues * LIGNES_PAR_MOIS:
        raise RuntimeError("The table does not have every month's rows.")


def mesurer() -> Iterator[Mesure]:
    with TemporaryDirectory() as dossier:
        *annee, dernier = (ecrire(Path(dossier), rang) for rang in range(13))
        ajouts, seuls = [], []
        for tour in range(REPETITIONS):
            ajouter(f"annee-{tour}", annee, 12)
            ajouts.append(duree_ms(partial(ajouter, f"annee-{tour}", [dernier], 13)))
            seuls.append(duree_ms(partial(ajouter, f"mois-{tour}", [dernier], 1)))
    nom = "Adding a month of 100,000 rows to twelve, against that month alone"
    yield Mesure(nom, statistics.median(ajouts), "ms", 1.5, statistics.median(seuls))
