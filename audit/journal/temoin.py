"""The latest checkpoint, kept in the working folder: a store that went back no longer holds it."""

import hashlib
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa
from filelock import FileLock

from audit.journal import index, stockage, tables
from audit.journal.tables import EVENEMENTS
from data.environnement import dans_le_dossier

_FORME = re.compile(rb"(\d{1,18}):([0-9a-f]{64}) (\d{1,18}) ([0-9a-f]{8}) *\n")
_LARGEUR = 120
_DERNIER = sa.text("SELECT id, sceau, instant, cle FROM evenements ORDER BY id DESC LIMIT 1")
# A purged event is no loss: the purge vouches for it.
_PRESENT = sa.text(
    "SELECT EXISTS (SELECT 1 FROM evenements WHERE id = :numero AND sceau = :sceau)"
    " OR (SELECT MIN(id) FROM evenements) > :numero"
)


class Temoin(NamedTuple):
    numero: int
    sceau: str
    instant: int
    # The name of the key: a new key starts a new log.
    cle: str


def fichier() -> Path:
    """One for each store that this folder has used."""
    if not (serveur := stockage.serveur()):
        return dans_le_dossier("audit.point")
    return dans_le_dossier(f"audit-{hashlib.sha256(serveur.encode()).hexdigest()[:8]}.point")


def lire() -> Temoin | None:
    with suppress(FileNotFoundError):
        if trouve := _FORME.fullmatch(fichier().read_bytes()):
            return Temoin(int(trouve[1]), trouve[2].decode(), int(trouve[3]), trouve[4].decode())
    return None


def perdu(connexion: sa.Connection, temoin: Temoin | None, cle: str) -> bool:
    """Whether the log lacks this event, with no restoration declared since."""
    if (
        not temoin
        or temoin.cle != cle
        or stockage.executer(connexion, _PRESENT, temoin._asdict())[0][0]
    ):
        return False
    declarees = index.correspondances(
        connexion, [[index.terme(index.Facette.TYPE, "restauration")]]
    )
    depuis = sa.select(EVENEMENTS.c.id).where(
        EVENEMENTS.c.id.in_(declarees), EVENEMENTS.c.instant >= temoin.instant
    )
    return connexion.scalar(depuis.limit(1)) is None


def avancer() -> None:
    """Flushes the log to the disk, then notes how far it goes.

    A checkpoint that the log has lost stays, or new events would cover the loss.
    """
    with stockage.pannes_traduites():
        ancien = lire()
        with tables.lecture() as connexion:
            dernier = next(map(Temoin._make, stockage.executer(connexion, _DERNIER)), None)
            a_garder = dernier is None or perdu(connexion, ancien, dernier.cle)
        # In this order, so that a power cut never leaves the checkpoint ahead of the log.
        stockage.synchroniser()
        if dernier and not a_garder:
            _ecrire(dernier, ancien)


@lru_cache(maxsize=1)
def _verrou(chemin: Path) -> FileLock:
    """Each thread takes it for itself."""
    return FileLock(chemin.with_suffix(".point.lock"))


def _ecrire(nouveau: Temoin, ancien: Temoin | None) -> None:
    chemin = fichier()
    texte = f"{nouveau.numero}:{nouveau.sceau} {nouveau.instant} {nouveau.cle}"
    with _verrou(chemin):
        actuel = lire()
        if actuel and actuel != ancien and actuel.numero >= nouveau.numero:
            return
        if not actuel:
            chemin.touch(mode=0o600)
        # In place and of one length: replacing the file would wait for the disk at each event.
        with chemin.open("r+b", buffering=0) as flux:
            flux.write(f"{texte:<{_LARGEUR}}\n".encode())
            if not actuel:
                flux.truncate()
