"""Fills a new working folder with the demo: each sub-folder here is a source."""

import csv
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from data.erreurs import ErreurConfiguration
from data.fichiers import lire_texte, remplacer_texte
from data.langue import _

CONTENU = Path(__file__).parent


def preparer_dossier(configuration: Path) -> None:
    """The configuration comes last, so that an interrupted start simply begins again."""
    dossier = configuration.parent
    try:
        dossier.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(configuration.with_suffix(".lock")):
            if configuration.exists():
                return
            for schema in CONTENU.glob("*/schema.sql"):
                _installer(schema.parent, dossier / "sources" / schema.parent.name)
            remplacer_texte(configuration, lire_texte(CONTENU / configuration.name))
    except (OSError, sqlite3.OperationalError) as cause:
        raise ErreurConfiguration(
            _("Impossible de préparer le dossier de travail {dossier} : {cause}.").format(
                dossier=dossier, cause=cause
            ),
            _("Choisissez un dossier accessible en écriture avec VIGIE_DOSSIER."),
        ) from cause


def _installer(contenu: Path, cible: Path) -> None:
    cible.mkdir(parents=True, exist_ok=True)
    for fichier in contenu.glob("*.toml"):
        if not (cible / fichier.name).exists():
            shutil.copyfile(fichier, cible / fichier.name)
    base = cible / f"{contenu.name}.sqlite"
    if not base.exists():
        brouillon = base.with_suffix(".tmp")
        brouillon.unlink(missing_ok=True)
        construire_base(contenu, brouillon)
        brouillon.replace(base)


def construire_base(contenu: Path, base: Path) -> None:
    """Creates a SQLite file from `schema.sql` and one CSV file per table."""
    with closing(sqlite3.connect(base)) as connexion, connexion:
        connexion.executescript(lire_texte(contenu / "schema.sql"))
        for fichier in contenu.glob("*.csv"):
            entete, *lignes = csv.reader(lire_texte(fichier).splitlines())
            connexion.executemany(
                f"INSERT INTO {fichier.stem} VALUES ({', '.join('?' * len(entete))})",
                ([cellule or None for cellule in ligne] for ligne in lignes),
            )
