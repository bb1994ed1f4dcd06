"""The latest verification's outcome, kept beside the store: a damaged one is not written to."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from audit.journal import integrite, stockage, temoin
from audit.journal.integrite import Attestation, JournalAltere, Nature, PointDeControle
from data.fichiers import remplacer_texte

# A log this short is verified unasked; a longer one would keep its reader waiting.
VERIFICATION_SPONTANEE = 10_000


class Constat(BaseModel):
    instant: datetime
    attestation: Attestation | None = None
    atteinte: tuple[Nature, int] | None = None

    def __str__(self) -> str:
        return str(JournalAltere(*self.atteinte) if self.atteinte else self.attestation)


def _fichier() -> Path:
    return temoin.fichier().with_suffix(".constat")


def _garder(constat: Constat) -> None:
    with suppress(OSError):
        if not stockage.est_une_archive():
            remplacer_texte(_fichier(), constat.model_dump_json())


def oublier() -> None:
    _fichier().unlink(missing_ok=True)


def verifier(
    point: PointDeControle | None = None, progres: Callable[[float], object] | None = None
) -> Attestation:
    try:
        attestation = integrite.verifier(point, progres)
    except JournalAltere as cause:
        _garder(Constat(instant=datetime.now(UTC), atteinte=(cause.nature, cause.numero)))
        raise
    _garder(Constat(instant=datetime.now(UTC), attestation=attestation))
    return attestation


def dernier() -> Constat | None:
    """A log that went back since is told at once, without reading it."""
    garde = None
    with suppress(OSError, ValidationError):
        garde = Constat.model_validate_json(_fichier().read_bytes())
    if not (garde and garde.atteinte) and (perdu := integrite.point_perdu()):
        fin = integrite.point_de_controle() or PointDeControle(0, "")
        coupe = fin.numero < perdu.numero
        atteinte: tuple[Nature, int] = (
            ("tronque", fin.numero + 1) if coupe else ("reecrit", perdu.numero)
        )
        return Constat(instant=datetime.now(UTC), atteinte=atteinte)
    return garde


def actualiser() -> Constat | None:
    """Verifies a short log now, unless that would forget a loss shown by someone's checkpoint."""
    garde = dernier()
    recul = garde and garde.atteinte and garde.atteinte[0] in ("tronque", "reecrit")
    if not recul and integrite.taille() <= VERIFICATION_SPONTANEE:
        with suppress(JournalAltere):
            verifier()
    return dernier()
