"""Ranks readings, and decides whether the first one can be trusted.

`python -m scripts.ajuster_lecteur` fits the figures of poids.toml on labelled questions.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from data.fichiers import lire_toml

FICHIER = Path(__file__).with_name("poids.toml")
# Beside the doubts of the first reading itself:
#   pire    the largest single one
#   redite  the doubts of words that repeat another, or change nothing
#   indice  those of a vague word for a figure, such as `ventes` or `rapporte`
#   recette those of `CA` or `revenue`, for an amount that the profile took for it
#   filtre  those of the stored values that it names
#   derivee the source has no written measure
#   rivale  how close the next reading with other figures comes, from 0 (far) to 1 (level)
#   vide    its result is empty, or zero
SIGNAUX = ("pire", "redite", "indice", "recette", "filtre", "derivee", "rivale", "vide")
# A reading this far behind the first is no rival at all.
AVANCE_DECISIVE = 0.3


@dataclass(frozen=True)
class Poids:
    # By doubt, what it adds to a reading's cost.
    classement: Mapping[str, float]
    # By doubt or signal, what it adds to the log-odds that the first reading is wrong.
    risque: Mapping[str, float]
    # The risk above which Vigie asks rather than answers.
    seuil: float

    def cout(self, doutes: Mapping[str, float]) -> float:
        return sum(self.classement[nature] * valeur for nature, valeur in doutes.items())

    def risque_de(self, traits: Mapping[str, float]) -> float:
        cote = self.risque["base"] + sum(self.risque[nom] * n for nom, n in traits.items())
        return 1 / (1 + math.exp(-min(cote, 30)))


def rivalite(avance: float) -> float:
    return max(0, 1 - avance / AVANCE_DECISIVE) ** 2


@cache
def poids_ajustes() -> Poids:
    return TypeAdapter(Poids).validate_python(lire_toml(FICHIER))
