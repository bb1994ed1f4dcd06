"""Reading and writing the text files that people edit, with errors that name the mistake."""

import os
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from data.erreurs import ErreurConfiguration
from data.langue import _


def etendre(chemin: str | Path) -> Path:
    """Expands `~`. `Path.expanduser` would raise on a name such as `~ventes.db`."""
    return Path(os.path.expanduser(chemin))  # noqa: PTH111


def etat_du_fichier(fichier: str | Path) -> tuple[int, int, int] | None:
    """Changes when the file is written or replaced; None when it cannot be reached."""
    try:
        etat = os.stat(fichier)  # noqa: PTH116 - building a Path costs as much again
    except (OSError, ValueError):
        return None
    return etat.st_ino, etat.st_mtime_ns, etat.st_size


def lire_texte(fichier: Path) -> str:
    try:
        return fichier.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as cause:
        raise ErreurConfiguration(
            _("Le fichier {fichier} n'est pas en UTF-8.").format(fichier=fichier),
            _("Enregistrez-le à nouveau avec l'encodage UTF-8."),
        ) from cause
    except OSError as cause:
        raise ErreurConfiguration(
            _("Impossible de lire {fichier} : {cause}.").format(
                fichier=fichier, cause=cause.strerror
            ),
            _("Vérifiez son chemin et ses droits d'accès."),
        ) from cause


def lire_toml(fichier: Path) -> dict[str, object]:
    try:
        return tomllib.loads(lire_texte(fichier))
    except tomllib.TOMLDecodeError as cause:
        raise ErreurConfiguration(
            _("Le fichier {fichier} n'est pas du TOML valide : {cause}.").format(
                fichier=fichier, cause=cause
            ),
            _(
                "Corrigez la ligne indiquée : guillemets droits, pas d'espace insécable, "
                "et / plutôt que \\ dans les chemins."
            ),
        ) from cause


def remplacer_texte(fichier: Path, texte: str) -> None:
    """Readers see the old content or the new one, never a part."""
    cible = fichier.resolve()  # A link stays a link.
    with TemporaryDirectory(dir=cible.parent) as provisoire:
        brouillon = Path(provisoire, cible.name)
        with brouillon.open("w", encoding="utf-8", newline="") as flux:
            flux.write(texte)
            flux.flush()
            os.fsync(flux.fileno())
        brouillon.chmod(cible.stat().st_mode if cible.exists() else 0o600)
        brouillon.replace(cible)
