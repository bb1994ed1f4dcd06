"""What Vigie reads from the environment and from `.env`."""

import os
from datetime import date
from functools import cache
from io import StringIO
from pathlib import Path

from dotenv import load_dotenv
from platformdirs import user_data_path

from data.erreurs import ErreurConfiguration
from data.fichiers import lire_texte
from data.langue import _

RACINE = Path(__file__).resolve().parent.parent


@cache
def charger_env() -> None:
    """Reads `.env` in the current folder, then beside `app.py`. The first value set wins."""
    for fichier in (Path.cwd() / ".env", RACINE / ".env"):
        if not fichier.is_file():
            continue
        try:
            load_dotenv(stream=StringIO(lire_texte(fichier)))
        except ValueError as cause:
            raise ErreurConfiguration(
                _("Le système refuse un caractère du fichier {fichier}.").format(fichier=fichier),
                _("Enregistrez-le en UTF-8, et lancez Vigie avec PYTHONUTF8=1."),
            ) from cause


def variable(nom: str) -> str:
    """An environment variable, trimmed; empty when unset."""
    charger_env()
    return os.environ.get(nom, "").strip()


def dossier() -> Path:
    """The working folder."""
    choisi = variable("VIGIE_DOSSIER")
    return Path(choisi).expanduser().absolute() if choisi else user_data_path("vigie", False)


def aujourdhui() -> date:
    """The day from which relative periods are counted."""
    impose = variable("VIGIE_AUJOURDHUI")
    try:
        return date.fromisoformat(impose) if impose else date.today()
    except ValueError as cause:
        raise ErreurConfiguration(
            _("VIGIE_AUJOURDHUI vaut « {valeur} », qui n'est pas une date.").format(valeur=impose),
            _("Écrivez-la sous la forme AAAA-MM-JJ, ou retirez cette variable."),
        ) from cause
