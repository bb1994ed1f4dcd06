"""Puts markers in place of secrets and personal identifiers.

Markers are stored, so they are the same in every language.
"""

import os
import re
from functools import lru_cache

from data import identifiants

SECRET = "[secret]"
NOM_DE_SECRET = re.compile(
    r"(?i)(?:^|[_-])(?:api_?key|key|token|secret|password|passwd|pwd|jeton|cle_audit)$"
)


@lru_cache(maxsize=1)
def _noms_secrets(noms: tuple[str, ...]) -> list[str]:
    return [nom for nom in noms if NOM_DE_SECRET.search(nom)]


def secrets_du_serveur() -> list[str]:
    """The values of variables such as `GOOGLE_API_KEY`, whatever their shape."""
    valeurs = (os.environ.get(nom, "").strip() for nom in _noms_secrets(tuple(os.environ)))
    return [valeur for valeur in valeurs if len(valeur) >= 12]


def caviarder_texte(texte: str) -> str:
    return identifiants.remplacer(texte, lambda sorte, _extrait: f"[{sorte}]")
