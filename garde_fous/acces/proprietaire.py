"""Without sign-in, what tells the person who started Vigie from the machine's other accounts.

A link opens the door, and leaves in the browser a cookie derived from the working folder's key.
"""

import hmac
import secrets
from collections.abc import Mapping

from filelock import FileLock

from data.environnement import dossier
from data.fichiers import lire_texte, remplacer_texte

PARAMETRE = "jeton"
# Printed on standard output. It dies with the process, so an old terminal or log opens nothing.
JETON_DU_LANCEMENT = secrets.token_urlsafe(24)
_jetons_uniques: set[str] = set()


def jeton_unique() -> str:
    """For the browser that Vigie opens: every account can read a command line."""
    _jetons_uniques.add(jeton := secrets.token_urlsafe(24))
    return jeton


def accepter(jeton: str) -> bool:
    if jeton in _jetons_uniques:
        _jetons_uniques.discard(jeton)
        return True
    return _egaux(jeton, JETON_DU_LANCEMENT)


def cookie() -> tuple[str, str]:
    """Its name and value. Ports share their cookies, so each working folder has its own name."""
    fichier = dossier() / "acces.key"
    if not (secret := _secret()):
        fichier.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(fichier.with_suffix(".lock")):
            if not (secret := _secret()):
                remplacer_texte(fichier, (secret := secrets.token_hex(32)) + "\n")
    nom, valeur = (
        hmac.digest(secret.encode(), usage, "sha256").hex() for usage in (b"nom", b"valeur")
    )
    return f"vigie_acces_{nom[:8]}", valeur


def reconnaitre(cookies: Mapping[str, str]) -> bool:
    if not _secret():
        return False
    nom, valeur = cookie()
    return _egaux(cookies.get(nom, ""), valeur)


def _secret() -> str:
    fichier = dossier() / "acces.key"
    return lire_texte(fichier).strip() if fichier.exists() else ""


def _egaux(recu: str, attendu: str) -> bool:
    return hmac.compare_digest(recu.encode(errors="replace"), attendu.encode())
