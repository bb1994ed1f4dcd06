"""Where an imported table's rows came from. It is stored beside them, and so follows versions."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from data.fichiers import etat_du_fichier
from data.structure import ecrire_litteral

# Imported when a file is opened: a question on another engine does without it.
if TYPE_CHECKING:
    import duckdb

# The guard lists no table of this schema, and no query may write its name.
SCHEMA = "_vigie_imports"


class FichierImporte(BaseModel):
    """What one file, or one sheet, gave to a table."""

    fichier: str
    feuille: str = ""
    # The file's SHA-256, and its import time. Older imports recorded neither.
    empreinte: str = ""
    importe_le: datetime | None = None
    lignes: int
    # The file's name in the table, numbered when another file had the same.
    etiquette: str


class Provenance(BaseModel):
    fichiers: list[FichierImporte] = []
    # The reading options of the latest file, without those left to their default.
    options: dict[str, Any] = {}
    # The decimal mark and the order of dates, as its files have proved them.
    conventions: dict[str, str] = {}

    @property
    def importe_le(self) -> datetime | None:
        return max(filter(None, (apport.importe_le for apport in self.fichiers)), default=None)


@contextmanager
def ouvrir(base: Path) -> Iterator["duckdb.DuckDBPyConnection"]:
    """For reading. Attached under a fixed name, since a source may be called `main`."""
    import duckdb

    with duckdb.connect(config={"temp_directory": ""}) as connexion:
        connexion.execute(
            f"ATTACH {ecrire_litteral(str(base))} AS _vigie (TYPE duckdb, READ_ONLY); USE _vigie;"
            " SET enable_progress_bar = false"
        )
        yield connexion


def lire_provenance(connexion: "duckdb.DuckDBPyConnection") -> dict[str, Provenance]:
    if not connexion.sql(f"FROM duckdb_tables() WHERE schema_name = '{SCHEMA}'").fetchall():
        return {}
    lignes = connexion.sql(f"FROM {SCHEMA}.provenance").fetchall()
    return {table: Provenance.model_validate_json(contenu) for table, contenu in lignes}


def ecrire_provenance(
    connexion: "duckdb.DuckDBPyConnection", tables: dict[str, Provenance]
) -> None:
    lignes = ", ".join(
        f"({ecrire_litteral(nom)}, {ecrire_litteral(contenu.model_dump_json())})"
        for nom, contenu in tables.items()
    )
    connexion.execute(
        f"CREATE SCHEMA IF NOT EXISTS {SCHEMA};"
        f"CREATE OR REPLACE TABLE {SCHEMA}.provenance (nom VARCHAR, contenu VARCHAR);"
        + (f"INSERT INTO {SCHEMA}.provenance VALUES {lignes}" if lignes else "")
    )


def provenance(base: str | Path) -> dict[str, Provenance]:
    """By table. Empty for a database that imports did not write, or that cannot be read."""
    etat = etat_du_fichier(Path(base)) if str(base).endswith(".duckdb") else None
    return _provenance(Path(base), etat) if etat else {}


@lru_cache(maxsize=64)
def _provenance(base: Path, _etat: object) -> dict[str, Provenance]:
    import duckdb

    with suppress(duckdb.Error), ouvrir(base) as connexion:
        return lire_provenance(connexion)
    return {}
