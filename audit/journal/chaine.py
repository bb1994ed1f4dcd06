"""The key, kept outside the database, and the seals that chain events with it."""

import hashlib
import hmac
import json
import secrets
from functools import lru_cache
from pathlib import Path

from audit.journal.stockage import StockageIndisponible
from audit.journal.tables import EvenementStocke
from data.environnement import dans_le_dossier, variable
from data.fichiers import etat_du_fichier, lire_texte, remplacer_texte
from data.langue import _
from garde_fous.resultat import Resultat

# Stands for the seal before the first event.
ORIGINE = ""
_LONGUEUR_MIN = 32
# Anything but text and numbers comes from tampering, and must break the seal, not the check.
_canonique = json.JSONEncoder(separators=(",", ":"), default=repr).encode


def fichier_cle() -> Path:
    return dans_le_dossier("audit.key")


def existe() -> bool:
    return bool(variable("VIGIE_CLE_AUDIT")) or fichier_cle().exists()


def cle(*, creer: bool = False) -> bytes:
    """`creer` is for the first event only, under the write lock."""
    fichier = fichier_cle()
    if not (secret := variable("VIGIE_CLE_AUDIT")):
        if creer and not fichier.exists():
            fichier.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            remplacer_texte(fichier, secrets.token_hex(32) + "\n")
        if not (etat := etat_du_fichier(fichier)):
            raise mauvaise_cle()
        secret = _lire_la_cle(fichier, etat)
    if len(secret) < _LONGUEUR_MIN:
        raise StockageIndisponible(
            _("sa clé compte moins de {nombre} caractères").format(nombre=_LONGUEUR_MIN),
            _("Donnez à VIGIE_CLE_AUDIT un long secret aléatoire, ou restaurez audit.key."),
        )
    return secret.encode(errors="replace")


@lru_cache(maxsize=1)
def _lire_la_cle(fichier: Path, _etat: object) -> str:
    return lire_texte(fichier).strip()


def mauvaise_cle() -> StockageIndisponible:
    return StockageIndisponible(
        _("la clé qui l'a scellé est absente ou différente"),
        _(
            "Restaurez {fichier}, ou donnez son contenu à VIGIE_CLE_AUDIT : tous les serveurs "
            "d'un même journal partagent une seule clé."
        ).format(fichier=fichier_cle()),
    )


def signer(secret: bytes, valeur: object) -> str:
    return hmac.digest(secret, _canonique(valeur).encode(), "sha256").hex()


@lru_cache(maxsize=4)
def nom_de_cle(secret: bytes) -> str:
    return signer(secret, "cle")[:8]


def sceau(secret: bytes, precedent: str, ligne: EvenementStocke) -> str:
    return signer(secret, ("evenement", precedent, *ligne[:-1]))


def sceau_d_effacement(secret: bytes, ligne: EvenementStocke) -> str:
    """Covers an erased event with its first seal, on which the next event still rests."""
    return signer(secret, ("efface", *ligne))


def empreinte(resultat: Resultat) -> str:
    """The log seals this digest before storing it: see `journal`."""
    return hashlib.sha256(
        _canonique([resultat["colonnes"], resultat["lignes"]]).encode()
    ).hexdigest()
