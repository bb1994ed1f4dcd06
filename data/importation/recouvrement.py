"""How a file overlaps the rows that a table already has: repeated rows, and restated periods."""

from calendar import monthrange
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import duckdb

from data.importation.etiquettes import periode_de, serie, sont_des_variantes
from data.importation.existant import TableStockee
from data.importation.schema import lignes_de
from data.provenance import FichierImporte
from data.structure import citer

# With spaces, so that no imported table or column can have these names.
LUES, RANG = '"valeurs lues"', '" rang"'


@dataclass
class Recouvrement:
    connexion: duckdb.DuckDBPyConnection
    table: TableStockee
    apport: FichierImporte
    # For each column that the file shares with the table, its SQL over the file's rows.
    valeurs: Mapping[str, str]

    @cached_property
    def jour(self) -> str | None:
        return self.table.date(self.valeurs)

    @cached_property
    def bornes(self) -> tuple[date, date] | None:
        return self._bornes(self.valeurs[self.jour], LUES) if self.jour else None

    def _bornes(self, colonne: str, lignes: str) -> tuple[date, date] | None:
        sql = f"SELECT min({colonne})::DATE, max({colonne})::DATE FROM {lignes}"
        ((debut, fin),) = self.connexion.sql(sql).fetchall()
        return (debut, fin) if debut else None

    def bornes_de(self, apports: Sequence[FichierImporte]) -> tuple[date, date] | None:
        lignes = f"{citer(self.table.nom)} WHERE {lignes_de(self.table, apports)}"
        return self._bornes(citer(self.jour), lignes) if self.jour else None

    @cached_property
    def comparables(self) -> list[FichierImporte]:
        """Other sheets of one workbook, and a budget beside its outturn, may well repeat a row."""
        apport, tous = self.apport, self.table.provenance.fichiers
        autres = [
            autre
            for autre in tous
            if autre.etiquette != apport.etiquette
            and not sont_des_variantes([autre.fichier, apport.fichier])
        ]
        if self.table.origine("feuille") and apport.feuille:
            return [autre for autre in autres if autre.feuille in (apport.feuille, "")]
        return autres

    @cached_property
    def de_sa_serie(self) -> list[FichierImporte]:
        return [a for a in self.comparables if serie(a.fichier) == serie(self.apport.fichier)]

    def entre(self, bornes: tuple[date, date]) -> str:
        return f"{citer(self.jour or '')}::DATE BETWEEN '{bornes[0]}' AND '{bornes[1]}'"

    def repetees(self, apports: Sequence[FichierImporte]) -> list[int]:
        """The file's rows that these already gave. Of three twins against two, one is new."""
        if not (apports and self.valeurs):
            return []
        condition = lignes_de(self.table, apports)
        if self.jour and self.bornes:
            condition += f" AND ({self.entre(self.bornes)} OR {citer(self.jour)} IS NULL)"
        anciennes = f"{citer(self.table.nom)} WHERE {condition}"
        if not self.connexion.sql(f"SELECT 1 FROM {anciennes} LIMIT 1").fetchall():
            return []
        noms = ", ".join(map(citer, self.valeurs))
        lues = ", ".join(f"{sql} AS {citer(nom)}" for nom, sql in self.valeurs.items())
        egales = " AND ".join(
            f"n.{citer(nom)} IS NOT DISTINCT FROM a.{citer(nom)}" for nom in self.valeurs
        )
        rangs: list[int] = (
            self.connexion.sql(
                f"SELECT n.{RANG} FROM (SELECT *, row_number()"
                f" OVER (PARTITION BY {noms} ORDER BY {RANG})"
                f' AS " fois" FROM (SELECT {lues}, {RANG} FROM {LUES})) AS n'
                f' JOIN (SELECT {noms}, count(*) AS " fois" FROM {anciennes} GROUP BY ALL) AS a'
                f' ON {egales} AND n." fois" <= a." fois" ORDER BY 1'
            )
            .to_arrow_table()[0]
            .to_pylist()
        )
        return rangs

    def doublons(self) -> list[int]:
        """The repeated rows that are surely the same rows, exported twice."""
        periode = periode_de(self.apport.fichier)
        # With no date, January's rent and February's are the same text.
        apports = [
            autre
            for autre in self.comparables
            if self.jour or not periode or periode_de(autre.fichier) in (None, periode)
        ]
        repetees = self.repetees(apports)
        de_sa_serie = [autre for autre in apports if autre in self.de_sa_serie]
        if not repetees or de_sa_serie == apports:
            return repetees
        # Two shops may have a sale in common; two exports agree on most of their common days.
        possibles = min(self.apport.lignes, sum(autre.lignes for autre in apports))
        if self.jour and (bornes := self.bornes_de(apports)):
            entre = f"{self.valeurs[self.jour]}::DATE BETWEEN '{bornes[0]}' AND '{bornes[1]}'"
            ((possibles,),) = self.connexion.sql(
                f"SELECT count(*) FROM {LUES} WHERE {entre}"
            ).fetchall()
        if self.table.cle or 2 * len(repetees) >= possibles:
            return repetees
        return self.repetees(de_sa_serie)

    def periode(self) -> tuple[date, date] | None:
        """The days that the file restates: a row that it no longer has may lie at either end."""
        if not self.bornes:
            return None
        debut, fin = self.bornes
        if (debut.year, debut.month) != (fin.year, fin.month):
            return debut, fin
        nommee = periode_de(self.apport.fichier) or periode_de(self.apport.feuille)
        if nommee and nommee.grain == "mois" and nommee.mois == debut.month:
            return debut.replace(day=1), fin.replace(day=monthrange(fin.year, fin.month)[1])
        for autre in self.de_sa_serie:
            avant, apres = self.bornes_de([autre]) or (date.min, date.max)
            meme_mois = avant.replace(day=1) == apres.replace(day=1) == debut.replace(day=1)
            # A week's corrections do not restate their month.
            if meme_mois and 2 * (min(fin, apres) - max(debut, avant)) >= apres - avant:
                debut, fin = min(debut, avant), max(fin, apres)
        return debut, fin

    def editions(self) -> list[FichierImporte]:
        """Without dates, those that the file's or the sheet's name says it restates."""

        def periodes(apport: FichierImporte) -> tuple[object, object]:
            return periode_de(apport.fichier), periode_de(apport.feuille)

        memes = [autre for autre in self.de_sa_serie if periodes(autre) == periodes(self.apport)]
        return memes if any(periodes(self.apport)) else []
