"""The DuckDB file of an imported source. It is built aside, then put in place in one step."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from data.catalogue.glossaire import est_un_code
from data.edition import ecriture_exclusive
from data.environnement import dossier
from data.erreurs import ErreurVigie
from data.importation.colonnes import SANS_BARRE
from data.importation.modeles import ColonneLue, ErreurImport, TableLue
from data.langue import _
from data.structure import citer, ecrire_litteral

# Beyond this, building the key's index would take longer than the import.
_LIGNES_AVEC_CLE = 200_000


def base_importee(source: str) -> str:
    """As `vigie.toml` writes it. Imports write to no other database."""
    return f"sources/{source}/{source}.duckdb"


@contextmanager
def brouillon_de(source: str) -> Iterator[Path]:
    """A place for the source's next file, held by one import at a time and cleared after it."""
    base = dossier() / base_importee(source)
    with ecriture_exclusive(dossier() / "sources" / f"{source}.lock"):
        chantier = base.parent / "brouillon"
        shutil.rmtree(chantier, ignore_errors=True)  # Left by an import that was killed.
        chantier.mkdir(parents=True)
        try:
            yield chantier / base.name
        finally:
            shutil.rmtree(chantier, ignore_errors=True)


def construire(source: str, brouillon: Path, tables: Sequence[TableLue]) -> None:
    """Writes `tables` and the source's other tables to `brouillon`."""
    if (base := dossier() / base_importee(source)).exists():
        shutil.copyfile(base, brouillon)
    try:
        with duckdb.connect(brouillon) as connexion:
            connexion.execute(SANS_BARRE)
            for table in tables:
                _ecrire(connexion, table)
            connexion.execute("CHECKPOINT")  # Closing would do it too, but hide a full disk.
    except duckdb.Error as cause:
        raise ErreurImport(
            "ecriture",
            _("Impossible d'écrire la base de la source : {cause}").format(cause=cause),
            _("Vérifiez la place disponible ; la source n'a pas changé."),
        ) from cause


@contextmanager
def publication(source: str, brouillon: Path) -> Iterator[None]:
    """Puts the new file in place, and the old one back if the block fails."""
    base, secours = dossier() / base_importee(source), brouillon.with_suffix(".secours")
    if base.exists():
        shutil.copyfile(base, secours)
    brouillon.replace(base)
    try:
        yield
    except (ErreurVigie, OSError):
        if secours.exists():
            secours.replace(base)
        else:
            base.unlink()
        raise


def _identifie_les_lignes(colonne: ColonneLue) -> bool:
    valeurs = colonne.valeurs
    return (
        est_un_code(colonne.nom)
        and colonne.type in ("texte", "entier")
        and 1 < len(valeurs) <= _LIGNES_AVEC_CLE
        and pc.count_distinct(valeurs).as_py() == len(valeurs)
    )


def _ecrire(connexion: duckdb.DuckDBPyConnection, table: TableLue) -> None:
    valeurs = pa.table({colonne.nom: colonne.valeurs for colonne in table.colonnes})
    # With a space, so that no imported table can have this name.
    connexion.register("valeurs lues", valeurs)
    connexion.execute(f'CREATE OR REPLACE TABLE {citer(table.nom)} AS FROM "valeurs lues"')
    if _identifie_les_lignes(premiere := table.colonnes[0]):
        connexion.execute(f"ALTER TABLE {citer(table.nom)} ADD PRIMARY KEY ({citer(premiere.nom)})")
    for colonne in table.colonnes:
        if colonne.description:
            cible = f"{citer(table.nom)}.{citer(colonne.nom)}"
            connexion.execute(
                f"COMMENT ON COLUMN {cible} IS {ecrire_litteral(colonne.description)}"
            )
