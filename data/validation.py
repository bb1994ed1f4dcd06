"""Checks a settings file against its Pydantic model."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from data.erreurs import ErreurConfiguration
from data.fichiers import etat_du_fichier, lire_toml
from data.langue import _

Modele = TypeVar("Modele", bound=BaseModel)


class Reglages(BaseModel):
    """A misspelt key is an error: ignored, it would silently protect nothing."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def decrire_erreurs(erreur: ValidationError) -> str:
    """Names each wrong key. Values are left out, since one may be a secret."""
    return " ; ".join(map(_decrire, erreur.errors()[:5]))


def _decrire(detail: ErrorDetails) -> str:
    contexte = detail.get("ctx", {})
    causes = {
        "extra_forbidden": _("clé inconnue"),
        "missing": _("clé obligatoire absente"),
        "list_type": _("attend une liste entre crochets"),
        "string_type": _("attend un texte entre guillemets"),
        **dict.fromkeys(("int_type", "int_parsing"), _("attend un nombre entier, sans guillemets")),
        **dict.fromkeys(
            ("float_type", "float_parsing", "finite_number"),
            _("attend un nombre tel que 2.5, sans guillemets"),
        ),
        "greater_than": _("doit dépasser {seuil}").format(seuil=contexte.get("gt")),
        "literal_error": _("valeurs permises : {valeurs}").format(
            valeurs=str(contexte.get("expected")).replace(" or ", ", ")
        ),
    }
    cause = causes.get(detail["type"], detail["msg"].removeprefix("Value error, "))
    return f"{'.'.join(map(str, detail['loc']))} ({cause})" if detail["loc"] else cause


def valider(modele: type[Modele], contenu: Any, fichier: Path) -> Modele:
    try:
        return modele.model_validate(contenu)
    except ValidationError as cause:
        raise ErreurConfiguration(
            _("Erreur dans {fichier} : {details}.").format(
                fichier=fichier, details=decrire_erreurs(cause)
            ),
            _("Corrigez ce fichier : il est relu dès qu'il change."),
        ) from cause


def charger(
    modele: type[Modele], fichier: Path, creer: Callable[[Path], None] | None = None
) -> Modele:
    """Reads a TOML file, again only when it has changed. `creer` is called if it is missing."""
    if not (etat := etat_du_fichier(fichier)) and creer:
        creer(fichier)
        return charger(modele, fichier)
    resultat: Modele = _charger(modele, fichier, etat)
    return resultat


@lru_cache(maxsize=64)
def _charger(modele: type[BaseModel], fichier: Path, _version: object) -> Any:
    return valider(modele, lire_toml(fichier), fichier)
