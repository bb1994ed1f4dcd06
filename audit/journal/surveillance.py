"""Notices what SQLite does not: it goes on writing to files that were deleted or overwritten."""

import os
import threading
from pathlib import Path

from data.langue import _

_SIGNATURE_BASE, _SIGNATURE_WAL = b"SQLite format 3\0", b"\x37\x7f\x06"


class Surveillance:
    """Holds the database and its WAL open: closing either would drop SQLite's POSIX locks."""

    def __init__(self, base: Path) -> None:
        self._base = base.open("r+b", buffering=0)
        reelle = base.resolve()
        self._wal = reelle.with_name(f"{reelle.name}-wal").open("r+b", buffering=0)
        self._verrou = threading.Lock()

    def controler(self) -> None:
        """Raises `OSError` unless the next process would find what this one writes."""
        for fichier, signatures in (
            (self._base, (_SIGNATURE_BASE,)),
            # An empty WAL is a sound one.
            (self._wal, (_SIGNATURE_WAL, b"")),
        ):
            chemin, ouvert = fichier.name, os.fstat(fichier.fileno())
            if not _mene_a(chemin, ouvert):
                raise OSError(_("{fichier} a été supprimé ou remplacé").format(fichier=chemin))
            if not ouvert.st_mode & 0o222:
                raise OSError(_("{fichier} est en lecture seule").format(fichier=chemin))
            with self._verrou:
                fichier.seek(0)
                debut = fichier.read(len(signatures[0]))
            if debut not in signatures:
                raise OSError(_("{fichier} est endommagé").format(fichier=chemin))

    def synchroniser(self) -> None:
        """Puts every commit so far on the disk."""
        os.fsync(self._wal.fileno())
        self.controler()

    def fermer(self) -> None:
        self._base.close()
        self._wal.close()


def _mene_a(chemin: str, ouvert: os.stat_result) -> bool:
    try:
        return os.path.samestat(os.stat(chemin), ouvert)  # noqa: PTH116 - a Path costs as much again
    except FileNotFoundError:
        return False
