"""An event as it is read back."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from pydantic import ValidationError

from audit.journal.evenements import Evenement
from audit.journal.tables import EvenementStocke

_EPOQUE = datetime(1970, 1, 1, tzinfo=UTC)
CLASSES = {classe.type: classe for classe in Evenement.__subclasses__()}


class EvenementIllisible(Evenement):
    """Stands for a row that was tampered with, or that a later release wrote."""

    type = "illisible"
    texte: str


def en_microsecondes(instant: datetime) -> int:
    return (instant - _EPOQUE) // timedelta(microseconds=1)


def en_instant(microsecondes: int) -> datetime:
    try:
        return _EPOQUE + timedelta(microseconds=microsecondes)
    except (TypeError, OverflowError):
        return _EPOQUE


@dataclass(frozen=True)
class Entree:
    id: int
    instant: datetime
    trace: str
    utilisateur: str
    role: str
    demo: bool
    source: str
    conversation: str
    modele: str
    politique: str
    evenement: Evenement

    @classmethod
    def depuis(cls, ligne: EvenementStocke) -> Self:
        try:
            evenement = CLASSES[ligne.type].model_validate_json(ligne.contenu)
        except (KeyError, ValidationError):
            evenement = EvenementIllisible(texte=str(ligne.contenu))
        return cls(
            ligne.id,
            en_instant(ligne.instant),
            ligne.trace,
            ligne.utilisateur,
            ligne.role,
            bool(ligne.demo),
            ligne.source,
            ligne.conversation,
            ligne.modele,
            ligne.politique,
            evenement,
        )


def a_plat(ligne: EvenementStocke) -> dict[str, Any]:
    """The form of exports and of the server's JSON lines."""
    commun = {
        "id": ligne.id,
        "instant": en_instant(ligne.instant).isoformat(timespec="microseconds"),
        "type": ligne.type,
        "trace": ligne.trace,
        "utilisateur": ligne.utilisateur,
        "role": ligne.role,
        "demo": bool(ligne.demo),
        "source": ligne.source,
        "conversation": ligne.conversation,
        "modele": ligne.modele,
        "politique": ligne.politique,
    }
    try:
        propres = {**json.loads(ligne.contenu)}
    except (ValueError, TypeError):
        propres = {"texte": str(ligne.contenu)}
    return commun | propres | {"point_de_controle": f"{ligne.id}:{ligne.sceau}"}
