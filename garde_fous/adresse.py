"""Where a database is, and which engine reads it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from data.erreurs import ErreurConfiguration
from data.fichiers import etat_du_fichier, etendre
from data.langue import _
from data.structure import Dialecte

_PROTOCOLES: dict[str, Dialecte] = {
    "postgresql": "postgres",
    "postgres": "postgres",
    "trino": "trino",
}
_EXTENSIONS: dict[str, Dialecte] = {".sqlite": "sqlite", ".sqlite3": "sqlite", ".duckdb": "duckdb"}


@dataclass(frozen=True)
class Adresse:
    dialecte: Dialecte
    base: str = field(repr=False)  # A URL may hold a password.

    @property
    def est_un_fichier(self) -> bool:
        return self.dialecte in ("sqlite", "duckdb")

    def empreinte(self) -> tuple[tuple[int, int, int], ...]:
        """Changes when the file, or its write-ahead log, is written or replaced."""
        etats = []
        for suffixe in ("", "-wal" if self.dialecte == "sqlite" else ".wal"):
            if not (etat := etat_du_fichier(self.base + suffixe)):
                break
            # An empty log comes and goes with the readers.
            if etat[-1] or not suffixe:
                etats.append(etat)
        return tuple(etats)

    def sans_secret(self, message: str) -> str:
        """Drivers quote the URL, or pieces of it when a password holds a stray `@` or `/`."""
        if self.est_un_fichier:
            return message
        identifiants = self.base.partition("://")[2].rpartition("@")[0]
        secrets = [*identifiants.split(":", 1), *re.findall(r"password=([^&]+)", self.base)]
        morceaux = {m for secret in secrets for m in (secret, *re.split(r"[@/:?#]", secret))}
        morceaux |= {self.base, *map(unquote, morceaux)}
        for morceau in sorted(filter(None, morceaux), key=len, reverse=True):
            message = re.sub(rf"(?<!\w){re.escape(morceau)}(?!\w)", "***", message)
        return message


def adresse_de(base: str | Path) -> Adresse:
    protocole, est_une_url, suite = str(base).partition("://")
    if not est_une_url:
        fichier = etendre(base).absolute()
        return Adresse(_EXTENSIONS.get(fichier.suffix.lower()) or _flairer(fichier), str(fichier))
    # SQLAlchemy's `postgresql+psycopg://` is a common way to write it.
    protocole = protocole.lower().partition("+")[0]
    if protocole not in _PROTOCOLES:
        raise ErreurConfiguration(
            _("Vigie ne sait pas lire ce type de base."),
            _("Donnez un fichier SQLite ou DuckDB, ou une adresse postgresql:// ou trino://."),
        )
    return Adresse(_PROTOCOLES[protocole], f"{protocole}://{suite}")


def _flairer(fichier: Path) -> Dialecte:
    """Both engines use `.db`. A file that cannot be read is reported when a query needs it."""
    try:
        with fichier.open("rb") as flux:
            return "duckdb" if flux.read(12)[8:] == b"DUCK" else "sqlite"
    except (OSError, ValueError):
        return "sqlite"
