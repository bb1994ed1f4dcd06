"""A table's rows as labels and figures, which is all that finding totals and groups needs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from data.importation.colonnes import ColonneBrute, Rangs, extraire
from data.importation.disposition import ZoneDeDonnees
from data.importation.modeles import Grille
from data.importation.nombres import convertir_nombres, formes_de_nombre
from data.importation.temps import convertir_durees, formes_de_duree
from data.importation.unites import detacher_l_unite
from data.importation.vocabulaire import nom_de_cle

Chiffres = NDArray[np.float64]
Masque = NDArray[np.bool_]
# A long table shows within so many rows whether it has subtotals or groups.
LIGNES_SONDEES = 3000


@dataclass(frozen=True)
class Releve:
    """Arrays have one item for each of `rangs`; an index into them is a place."""

    grille: Grille
    tableau: ZoneDeDonnees
    noms: dict[int, str]
    rangs: Rangs

    def __len__(self) -> int:
        return len(self.rangs)

    def sur(self, rangs: Rangs) -> "Releve":
        return replace(self, rangs=rangs)

    def cellules(self, position: int) -> pa.ChunkedArray:
        return extraire(self.grille.cellules[position], self.rangs)

    def pleines(self, position: int) -> Masque:
        return np.asarray(self.cellules(position).is_valid())

    def codes(self, position: int) -> NDArray[np.int32]:
        """The same number for the same text, and -1 for none."""
        cellules = self.cellules(position)
        return np.asarray(pc.index_in(cellules, pc.unique(cellules).drop_null()).fill_null(-1))

    @cached_property
    def _quantites(self) -> dict[int, ColonneBrute]:
        quantites = {}
        for position in range(self.grille.cellules.num_columns):
            nom = self.noms.get(position, "")
            colonne = ColonneBrute(
                nom, self.cellules(position), self.rangs, duree=position in self.grille.durees
            )
            if nom_de_cle(nom):
                continue
            if self.tableau.typees.get(position) == "nombre" or formes_de_duree(colonne):
                quantites[position] = colonne
            elif (nue := detacher_l_unite(colonne)) is not colonne:
                quantites[position] = nue
        return quantites

    @property
    def quantites(self) -> list[int]:
        return list(self._quantites)

    @cached_property
    def libelles(self) -> list[int]:
        """The columns that say what a row is about: words, dates, years and codes."""
        return [
            position
            for position in range(self.grille.cellules.num_columns)
            if position not in self._quantites and self.cellules(position).null_count < len(self)
        ]

    @cached_property
    def _convertis(self) -> dict[int, list[Chiffres]]:
        return {}

    def chiffres(self) -> Iterator[Chiffres]:
        """Each column of figures, once for each way of reading its doubtful values."""
        for position, colonne in self._quantites.items():
            if position not in self._convertis:
                formes = formes_de_nombre(colonne)
                marques = ",." if any(lue.marque_douteuse for lue in formes.values()) else ","
                lus = [convertir_nombres(colonne, formes, marque) for marque in marques]
                if durees := formes_de_duree(colonne):
                    lus = [convertir_durees(colonne, durees)]
                self._convertis[position] = [
                    lu.cast(pa.float64(), safe=False).fill_null(0).to_numpy() for lu in lus
                ]
            yield from self._convertis[position]
