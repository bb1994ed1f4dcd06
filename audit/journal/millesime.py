"""Which version of the data a query read."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from audit.journal.caviardage.motifs import caviarder_texte
from data.provenance import provenance
from garde_fous.adresse import Adresse

# A larger file would keep the first question after each change waiting.
OCTETS_HACHES_MAX = 256 * 2**20


def millesimes(adresse: Adresse, tables: Sequence[str]) -> tuple[dict[str, str], ...]:
    """Nothing for a database server: its rows change under no version that Vigie can see."""
    if adresse.dialecte == "duckdb" and (importes := tuple(_des_imports(adresse.base, tables))):
        return importes
    with suppress(OSError):
        if adresse.est_un_fichier and (etats := adresse.empreinte()):
            return (_du_fichier(Path(adresse.base), etats),)
    return ()


def _des_imports(base: str, tables: Sequence[str]) -> Iterator[dict[str, str]]:
    for table, origine in provenance(base).items():
        if table in tables and origine.importe_le:
            empreintes = [apport.empreinte for apport in origine.fichiers]
            ensemble = hashlib.sha256("".join(empreintes).encode()).hexdigest()
            autres = len(empreintes) - 1
            yield {
                "table": table,
                "fichier": caviarder_texte(origine.fichiers[-1].fichier)
                + (f" +{autres}" if autres else ""),
                "date": origine.importe_le.astimezone(UTC).isoformat(timespec="seconds"),
                "sha256": ensemble if autres else empreintes[0],
            }


@lru_cache(maxsize=64)
def _du_fichier(base: Path, etats: tuple[tuple[int, int, int], ...]) -> dict[str, str]:
    modifie = datetime.fromtimestamp(max(etat[1] for etat in etats) / 1e9, UTC)
    millesime = {"fichier": base.name, "date": modifie.isoformat(timespec="seconds")}
    # With a write-ahead log beside it, the file alone is not the data.
    if len(etats) == 1 and etats[0][2] <= OCTETS_HACHES_MAX:
        with base.open("rb") as flux:
            millesime["sha256"] = hashlib.file_digest(flux, "sha256").hexdigest()
    return millesime
