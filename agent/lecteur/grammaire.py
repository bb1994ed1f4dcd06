"""The words that shape a question. They are in grammaire.toml."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from data.catalogue.mots import developper, mots_de, singulier
from data.fichiers import lire_toml
from data.langue import LANGUES, Langue

_MOTS_PAR_TOURNURE = 8


def _tournures(texte: str) -> Iterator[tuple[str, ...]]:
    for motif in re.split(r",\s+", texte):
        # A brace with no bar is only there to line up with its neighbours.
        for tournure in developper(re.sub(r"\{([^{}|]*)\}", r"\1", motif)):
            yield tuple(map(singulier, mots_de(tournure)))


class _Grammaire:
    def __init__(self) -> None:
        contenu: dict[str, Any] = lire_toml(Path(__file__).with_suffix(".toml"))
        self.sens: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
        self.mots: dict[Langue, set[str]] = {langue: set() for langue in LANGUES}
        for sens, entree in contenu["autres_sens"].items():
            for tournure in _tournures(entree["mots"]):
                self.sens[tournure][sens] = entree["cout"]
        for langue in LANGUES:
            for sens, texte in contenu[langue].items():
                for tournure in _tournures(texte):
                    self.sens[tournure][sens] = 0
                    self.mots[langue].update(tournure)
        self.formules: dict[str, str] = contenu["formules"]
        self.listes = {nom: frozenset(mots.split()) for nom, mots in contenu["listes"].items()}


@cache
def grammaire() -> _Grammaire:
    return _Grammaire()


def liste(nom: str) -> frozenset[str]:
    return grammaire().listes[nom]


def tournures_dans(mots: Sequence[str]) -> Iterator[tuple[int, int, str, float]]:
    """Each span that the grammar knows, in each of its senses, with what that sense costs."""
    sens, formes = grammaire().sens, tuple(map(singulier, mots))
    for debut in range(len(formes)):
        for fin in range(debut + 1, min(debut + _MOTS_PAR_TOURNURE, len(formes)) + 1):
            for nom, cout in sens.get(formes[debut:fin], {}).items():
                yield debut, fin, nom, cout


def sens_de(mot: str) -> dict[str, float]:
    return grammaire().sens.get((singulier(mot),), {})


def est_petit(mot: str) -> bool:
    return sens_de(mot).get("petit") == 0
