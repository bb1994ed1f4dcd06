"""Who acts, on what: stamped on every event."""

import secrets
from dataclasses import dataclass, field

from garde_fous.acces.utilisateur import Utilisateur
from garde_fous.resultat import Execution


@dataclass(frozen=True)
class Contexte:
    """One action, such as a question. Its events share `trace`, a W3C trace id."""

    utilisateur: Utilisateur
    source: str = ""
    conversation: str = ""
    modele: str = ""
    trace: str = field(default_factory=lambda: secrets.token_hex(16))
    # The listings that the door gave to this action, whose rows must stay out of the log.
    listes: list[Execution] = field(default_factory=list, compare=False, repr=False)
