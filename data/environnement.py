"""What Vigie reads from the environment and from `.env`."""

import os
from datetime import date, datetime
from functools import cache, lru_cache
from io import StringIO
from pathlib import Path
from zoneinfo import ZoneInfo

from dotenv import load_dotenv
from dotenv.parser import parse_stream
from platformdirs import user_data_path

from data.erreurs import ErreurConfiguration
from data.fichiers import etendre, lire_texte
from data.fuseau import fuseau_demande
from data.langue import _

RACINE = Path(__file__).resolve().parent.parent


@cache
def charger_env() -> None:
    """Reads `.env` in the current folder, then beside `app.py`. The first value set wins."""
    for fichier in (Path.cwd() / ".env", RACINE / ".env"):
        if not fichier.is_file():
            continue
        texte = lire_texte(fichier)
        _verifier_les_lignes(texte, fichier)
        try:
            load_dotenv(stream=StringIO(texte))
        except ValueError as cause:
            raise ErreurConfiguration(
                _("Le système refuse un caractère du fichier {fichier}.").format(fichier=fichier),
                _("Enregistrez-le en UTF-8, et lancez Vigie avec PYTHONUTF8=1."),
            ) from cause


def _verifier_les_lignes(texte: str, fichier: Path) -> None:
    """dotenv skips a line that it cannot parse: the log might then go to another store."""
    for ligne in parse_stream(StringIO(texte)):
        if ligne.error:
            # A statement starts with the blank lines above it. It may hold a key: never quote it.
            ecrite, numero = ligne.original
            numero += ecrite.removesuffix(ecrite.lstrip()).count("\n")
            raise ErreurConfiguration(
                _("La ligne {ligne} du fichier {fichier} est illisible.").format(
                    ligne=numero, fichier=fichier
                ),
                _("Écrivez NOM=valeur, et refermez chaque guillemet."),
            )


def variable(nom: str) -> str:
    """An environment variable, trimmed; empty when unset."""
    charger_env()
    return os.environ.get(nom, "").strip()


def dossier() -> Path:
    """The working folder."""
    choisi = variable("VIGIE_DOSSIER")
    return _dossier_choisi(choisi).absolute() if choisi else user_data_path("vigie", False)


def dans_le_dossier(chemin: str) -> Path:
    """A path that is counted from the working folder, unless it is absolute."""
    return _joindre(dossier(), chemin)


# A question asks for these paths dozens of times, and a path is slow to build.
@lru_cache(maxsize=256)
def _joindre(racine: Path, chemin: str) -> Path:
    return racine / etendre(chemin)


@lru_cache(maxsize=8)
def _dossier_choisi(choisi: str) -> Path:
    # Between double quotes, dotenv reads the `\t` of `C:\temp` as a tab.
    if any(signe < " " for signe in choisi):
        raise ErreurConfiguration(
            _("VIGIE_DOSSIER contient un caractère de contrôle."),
            _("Dans .env, écrivez un chemin Windows sans guillemets doubles."),
        )
    return etendre(choisi)


def aujourdhui() -> date:
    """The day from which relative periods are counted, in the zone of the source being asked."""
    impose = variable("VIGIE_AUJOURDHUI")
    try:
        if impose:
            return date.fromisoformat(impose)
    except ValueError as cause:
        raise ErreurConfiguration(
            _("VIGIE_AUJOURDHUI vaut « {valeur} », qui n'est pas une date.").format(valeur=impose),
            _("Écrivez-la sous la forme AAAA-MM-JJ, ou retirez cette variable."),
        ) from cause
    fuseau = fuseau_demande.get()()
    return datetime.now(ZoneInfo(fuseau) if fuseau else None).date()
