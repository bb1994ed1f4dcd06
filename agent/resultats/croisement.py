"""A result along two axes, laid out as a cross table. Its totals are the engine's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agent.resultats.entete import Entete
from data.texte import plier
from garde_fous.resultat import Resultat

COLONNES_MAX = 15


@dataclass(frozen=True)
class Croisement:
    """`axes` are the positions of the axis that goes down and of the one that goes across."""

    axes: tuple[int, int]
    rangees: list[Any]
    colonnes: list[Any]
    # By value of each axis. Either may be `TOTAL`.
    cases: dict[tuple[Any, Any], Any]


TOTAL = object()


def _rang(membre: Any) -> tuple[bool, float, str]:
    """Not by amount: a column keeps its place from one month to the next."""
    return membre is None, membre if isinstance(membre, int | float) else 0, plier(str(membre))


def croiser(
    lignes: list[list[Any]], entetes: Sequence[Entete], totaux: Sequence[Resultat]
) -> Croisement | None:
    """None if both axes are too long to go across, or if two members share a name."""
    if len(totaux) != 3 or len(entetes) != 3 or any(total["tronque"] for total in totaux):
        return None
    valeurs = [[ligne[0] for ligne in total["lignes"]] for total in totaux[:2]]
    courts = [axe for axe in (1, 0) if len(valeurs[axe]) <= COLONNES_MAX]
    if not courts or any(len({*membres}) < len(membres) for membres in valeurs):
        return None
    travers = next((axe for axe in courts if entetes[axe].role == "temps"), courts[0])
    bas = 1 - travers
    if entetes[travers].role != "temps":
        valeurs[travers].sort(key=_rang)
    cases = {(ligne[bas], ligne[travers]): ligne[2] for ligne in lignes}
    cases |= {(membre, TOTAL): total for membre, total in totaux[bas]["lignes"]}
    cases |= {(TOTAL, membre): total for membre, total in totaux[travers]["lignes"]}
    cases[TOTAL, TOTAL] = totaux[2]["lignes"][0][0]
    return Croisement((bas, travers), [*valeurs[bas], TOTAL], [*valeurs[travers], TOTAL], cases)
