"""The DuckDB file of an imported source. It is built aside, then put in place in one step."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from data.configuration import Configuration
from data.edition import ecriture_exclusive
from data.environnement import dossier
from data.erreurs import ErreurVigie
from data.importation import versions
from data.importation.depliage import recreer_vues
from data.importation.ecriture import connecter
from data.importation.existant import BaseImportee, TableStockee, contenu_de
from data.importation.modeles import ErreurImport
from data.langue import _
from data.provenance import ecrire_provenance
from data.structure import citer, ecrire_litteral


class BaseAbimee(Exception):
    """The source's current file opens, but some of its blocks cannot be read."""


def base_importee(source: str) -> str:
    """As `vigie.toml` writes it. Imports write to no other database."""
    return f"sources/{source}/{source}.duckdb"


def sources_importees(reglages: Configuration) -> list[str]:
    return [nom for nom, source in reglages.sources.items() if source.base == base_importee(nom)]


@contextmanager
def brouillon_de(source: str) -> Iterator[Path]:
    """A place for the source's next file, held by one change at a time and cleared after it."""
    base = dossier() / base_importee(source)
    with ecriture_exclusive(dossier() / "sources" / f"{source}.lock"):
        chantier = base.parent / "brouillon"
        shutil.rmtree(chantier, ignore_errors=True)  # Left by an import that was killed.
        chantier.mkdir(parents=True)
        try:
            yield chantier / base.name
        finally:
            shutil.rmtree(chantier, ignore_errors=True)
            with suppress(OSError):
                base.parent.rmdir()  # When nothing has ever been imported.


@contextmanager
def ouvrir_le_brouillon(brouillon: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    with erreurs_traduites(), connecter(brouillon) as connexion:
        yield connexion


@contextmanager
def erreurs_traduites() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as cause:
        if "orrupt" in str(cause) or "Could not read" in str(cause):
            raise BaseAbimee from cause
        raise ErreurImport(
            "ecriture",
            _("Impossible d'écrire la base de la source : {cause}").format(cause=cause),
            _("Vérifiez la place disponible ; la source n'a pas changé."),
        ) from cause


def conclure(connexion: duckdb.DuckDBPyConnection, tables: dict[str, TableStockee]) -> BaseImportee:
    ecrire_provenance(connexion, {nom: table.provenance for nom, table in tables.items()})
    contenu = BaseImportee(tables, recreer_vues(connexion))
    connexion.execute("CHECKPOINT")  # Closing would do it too, but hide a full disk.
    return contenu


def sauver(base: Path, brouillon: Path, fichiers: Mapping[str, str]) -> BaseImportee:
    """Starts the draft with the tables that can still be read from a damaged file."""
    for reste in brouillon.parent.glob(f"{brouillon.name}*"):
        reste.unlink()
    sauvees = {}
    for nom, table in (contenu_de(base, fichiers) or BaseImportee()).tables.items():
        # A connection that met a bad block is of no further use.
        with suppress(duckdb.Error), connecter(brouillon) as connexion:
            connexion.execute(
                f"ATTACH {ecrire_litteral(str(base))} AS _abimee (TYPE duckdb, READ_ONLY);"
                f"CREATE TABLE {citer(nom)} AS FROM _abimee.main.{citer(nom)}"
            )
            sauvees[nom] = table
    return BaseImportee(sauvees)


@contextmanager
def publication(
    source: str, brouillon: Path, *, saine: bool, annule: bool = False
) -> Iterator[None]:
    """Puts the new file in place, and the old one back if the block fails."""
    base, ancienne = dossier() / base_importee(source), None
    if saine:
        ancienne = versions.archiver(base, brouillon.parent, annulee=annule).fichier
    elif base.exists():
        versions.dossier_des_versions(base).mkdir(exist_ok=True)
        ancienne = Path(shutil.copy2(base, versions.dossier_des_versions(base) / "abimee.duckdb"))
    brouillon.replace(base)
    try:
        yield
    except (ErreurVigie, OSError):
        if ancienne:
            ancienne.replace(base)
        else:
            base.unlink()
        raise
    versions.elaguer(base)


def effacer(source: str) -> None:
    base = dossier() / base_importee(source)
    base.unlink(missing_ok=True)
    if versions.dossier_des_versions(base).exists():
        shutil.rmtree(versions.dossier_des_versions(base))
