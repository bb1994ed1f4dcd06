"""The ways from one table to another."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from data.catalogue.modele import Jointure


@dataclass(frozen=True)
class Pas:
    """Against the join's direction, a step multiplies rows."""

    jointure: Jointure
    multiplie: bool

    @property
    def arrivee(self) -> str:
        return self.jointure.table if self.multiplie else self.jointure.table_cible


Chemin = tuple[Pas, ...]


class Graphe:
    def __init__(self, jointures: Iterable[Jointure]) -> None:
        self._pas: dict[str, list[Pas]] = defaultdict(list)
        for jointure in jointures:
            self._pas[jointure.table].append(Pas(jointure, multiplie=False))
            self._pas[jointure.table_cible].append(Pas(jointure, multiplie=True))
        self._connus: dict[str, dict[str, list[Chemin]]] = {}

    def chemins(self, depart: str) -> dict[str, list[Chemin]]:
        """The shortest ways to each table, multiplying only if need be. Two mean a doubt."""
        if depart not in self._connus:
            self._connus[depart] = self._explorer(depart, True) | self._explorer(depart, False)
        return self._connus[depart]

    def mene_a_une_ligne(self, depart: str, arrivee: str) -> bool:
        """Whether a row of `depart` has a single row of `arrivee`: an order has one customer."""
        chemins = self.chemins(depart).get(arrivee)
        return chemins is not None and not any(pas.multiplie for pas in chemins[0])

    def distance(self, depart: str, arrivee: str) -> int:
        """Grows with the steps, much more with those that multiply."""
        chemins = self.chemins(depart).get(arrivee)
        return sum(10 if pas.multiplie else 1 for pas in chemins[0]) if chemins else 1000

    def _explorer(self, depart: str, multiplier: bool) -> dict[str, list[Chemin]]:
        trouves: dict[str, list[Chemin]] = {}
        front: dict[str, list[Chemin]] = {depart: [()]}
        while front:
            trouves |= front
            suivant: dict[str, list[Chemin]] = defaultdict(list)
            for table, chemins in front.items():
                for pas in self._pas.get(table, ()):
                    if pas.arrivee not in trouves and (multiplier or not pas.multiplie):
                        suivant[pas.arrivee] += [(*chemin, pas) for chemin in chemins[:2]]
            front = suivant
        return trouves
