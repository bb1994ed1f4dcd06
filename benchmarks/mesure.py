"""One row of the benchmark table."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module


@dataclass(frozen=True)
class Mesure:
    """With a `reference`, `cible` caps the ratio to it; without one, the value itself."""

    nom: str
    valeur: float
    unite: str
    cible: float
    reference: float | None = None

    @property
    def score(self) -> float:
        return self.valeur / self.reference if self.reference else self.valeur

    @property
    def tenue(self) -> bool:
        return self.score <= self.cible


def duree_ms(action: Callable[[], object]) -> float:
    debut = time.perf_counter()
    action()
    return (time.perf_counter() - debut) * 1000


def mediane_ms(action: Callable[[], object], repetitions: int = 21) -> float:
    return statistics.median(duree_ms(action) for _ in range(repetitions))


def en_alternance(
    action: Callable[[], object], reference: Callable[[], object], tours: int
) -> tuple[float, float]:
    """Both medians, taken in turns so that they bear the same noise."""
    durees = [(duree_ms(action), duree_ms(reference)) for _tour in range(tours)]
    return statistics.median(d[0] for d in durees), statistics.median(d[1] for d in durees)


def executer_banc(nom: str) -> list[Mesure]:
    return list(import_module(f"benchmarks.banc_{nom}").mesurer())
