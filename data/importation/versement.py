"""Writes a pile of files into its table. Adding costs the rows added, not those already there."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import duckdb
import numpy as np
import pyarrow as pa

from data.formats import formater_date, formater_nombre
from data.importation import schema
from data.importation.colonnes import enumerer
from data.importation.ecriture import par_lots
from data.importation.empilement import VOISINE, Morceau, apparier, ressemblance
from data.importation.etiquettes import periode_de, sont_des_variantes
from data.importation.existant import TableStockee
from data.importation.memoire import retenir
from data.importation.modeles import ErreurImport, Remarque
from data.importation.plan import Choix, Destination, Mode
from data.importation.recouvrement import LUES, RANG, Recouvrement
from data.langue import _
from data.provenance import FichierImporte
from data.structure import citer


def _valeurs(morceau: Morceau) -> pa.Table:
    return pa.table({colonne.nom: colonne.valeurs for colonne in morceau.table.colonnes})


def _presenter(connexion: duckdb.DuckDBPyConnection, morceau: Morceau) -> pa.Table:
    """Shows DuckDB the rows and their ranks, without copying them."""
    rangs = pa.array(np.arange(morceau.table.lignes, dtype=np.int32))
    valeurs = _valeurs(morceau).append_column(RANG.strip('"'), rangs)
    connexion.register(LUES.strip('"'), valeurs)
    return valeurs


def _apport(morceau: Morceau, autres: Sequence[FichierImporte]) -> FichierImporte:
    lue, empreinte = morceau.table, morceau.lecture.empreinte
    # The sheets of one workbook share its label; a file that comes again takes another.
    reprises = {a.etiquette for a in autres if a.feuille == lue.feuille or a.empreinte != empreinte}
    libres = (lue.fichier + f" ({n})" * (n > 1) for n in range(1, len(autres) + 2))
    return FichierImporte(
        fichier=lue.fichier,
        feuille=lue.feuille,
        empreinte=empreinte,
        importe_le=datetime.now(UTC),
        lignes=lue.lignes,
        etiquette=next(nom for nom in libres if nom not in reprises),
    )


def proposer(connexion: duckdb.DuckDBPyConnection, destination: Destination) -> Mode:
    """Of adding and replacing, what these files are likelier to be for."""
    table, morceaux = destination.parente, destination.pile.morceaux
    if table is None or ressemblance(morceaux[0].noms, table.colonnes) < VOISINE:
        return "creer"
    avis: set[Mode] = set()
    etendues = []
    for morceau in morceaux:
        _presenter(connexion, morceau)
        valeurs = {
            nom: f"TRY_CAST({citer(lu)} AS {table.types[nom]})"
            for lu, nom in apparier(morceau.noms, table.colonnes).items()
        }
        apport = _apport(morceau, []).model_copy(update={"etiquette": ""})
        vu = Recouvrement(connexion, table, apport, valeurs)
        etendues += [vu.bornes] if vu.bornes else []
        avis.add(_avis(vu))
    anciennes = vu.bornes_de(table.provenance.fichiers)
    if etendues and anciennes and "ajouter" not in avis:
        debut, fin = min(etendues)[0], max(fin for _debut, fin in etendues)
        # A row gone from either end does not make it another period.
        marge = (anciennes[1] - anciennes[0]) / 4
        if debut <= anciennes[0] + marge and fin >= anciennes[1] - marge:
            return "remplacer"
        return "periode" if fin <= anciennes[1] or "periode" in avis else "ajouter"
    ordre: tuple[Mode, ...] = ("ajouter", "periode", "remplacer")
    return next(mode for mode in ordre if mode in avis)


def _avis(vu: Recouvrement) -> Mode:
    anciens = vu.comparables
    if not vu.de_sa_serie:
        communes = len(vu.repetees(anciens))
        return "remplacer" if 2 * communes > sum(a.lignes for a in anciens) else "ajouter"
    if vu.editions():
        return "periode" if len(vu.editions()) < len(anciens) else "remplacer"
    if vu.bornes and (bornes := vu.bornes_de(vu.de_sa_serie)):
        disjointes = vu.bornes[0] > bornes[1] or vu.bornes[1] < bornes[0]
        return "ajouter" if disjointes else "remplacer"
    return "ajouter" if periode_de(vu.apport.fichier) else "remplacer"


@dataclass
class Versement:
    connexion: duckdb.DuckDBPyConnection
    choix: Choix
    remarques: list[Remarque]

    def ecrire(self, destination: Destination, ancienne: TableStockee | None) -> TableStockee:
        morceaux = list(destination.pile.morceaux)
        if ancienne and destination.mode != "remplacer":
            table = ancienne
        else:
            table = self._creer(destination.table, morceaux.pop(0), ancienne)
        avait_une_cle = bool(ancienne and ancienne.cle)
        # Only what was there before is restated, not one of these files by the next.
        a_reprendre = list(table.provenance.fichiers) if destination.mode == "periode" else []
        for morceau in morceaux:
            self._ajouter(table, morceau, a_reprendre)
        schema.achever(self.connexion, table, self.remarques, avait_une_cle=avait_une_cle)
        return table

    def achever(self, table: TableStockee) -> None:
        """For a table that was copied, and so lost its key and comments."""
        schema.achever(self.connexion, table, [], avait_une_cle=False)

    def _dire(self, table: TableStockee, message: str, option: str = "", **champs: object) -> None:
        self.remarques.append(Remarque(message.format(**champs), option, table.nom))

    def _creer(self, nom: str, morceau: Morceau, ancienne: TableStockee | None) -> TableStockee:
        self.connexion.register(LUES.strip('"'), par_lots(_valeurs(morceau)))
        self.connexion.execute(f"CREATE OR REPLACE TABLE {citer(nom)} AS FROM {LUES}")
        types = map(str, self.connexion.sql(f"FROM {citer(nom)}").types)
        table = TableStockee(
            nom,
            dict(zip(morceau.noms, types, strict=True)),
            {colonne.nom: colonne.description for colonne in morceau.table.colonnes},
        )
        apport = _apport(morceau, [])
        table.provenance.fichiers = [apport]
        table.provenance.conventions = dict(ancienne.provenance.conventions) if ancienne else {}
        retenir(table.provenance, morceau)
        # Rules and saved queries may name these columns.
        if ancienne and ancienne.origine("fichier"):
            schema.ajouter_origine(self.connexion, table, "fichier", apport.etiquette)
        if ancienne and ancienne.origine("feuille"):
            schema.ajouter_origine(self.connexion, table, "feuille", apport.feuille)
        return table

    def _ajouter(
        self, table: TableStockee, morceau: Morceau, a_reprendre: list[FichierImporte]
    ) -> None:
        anciens = table.provenance.fichiers
        apport = _apport(morceau, anciens)
        if not a_reprendre and self._deja_la(table, apport):
            message = _("{fichier} est déjà dans cette table : rien n'est ajouté.")
            self._dire(table, message, fichier=morceau.lieu)
            return
        cle = table.cle
        communes = apparier(morceau.noms, table.colonnes).values()
        lues = _presenter(self.connexion, morceau)
        types = [str(type_) for type_ in self.connexion.sql(f"FROM {LUES}").types[:-1]]
        noms = schema.accorder(self.connexion, table, morceau, types, self.remarques)
        valeurs = {nom: f"CAST({citer(lu)} AS {table.types[nom]})" for lu, nom in noms.items()}
        schema.nommer_les_origines(self.connexion, table, [apport])
        vu = Recouvrement(self.connexion, table, apport, {nom: valeurs[nom] for nom in communes})
        if a_reprendre:
            self._reprendre(vu, morceau, a_reprendre)
        if ecartees := self._ecarter(vu, morceau):
            lues = lues.filter(np.isin(np.arange(len(lues)), ecartees, invert=True))
            self.connexion.register(LUES.strip('"'), lues)
        if cle:
            self._controler_la_cle(table, morceau, cle, valeurs.get(cle, "NULL"))
        valeurs |= schema.origines_de(table, apport)
        self.connexion.register(LUES.strip('"'), par_lots(lues))
        self.connexion.execute(
            f"INSERT INTO {citer(table.nom)} ({', '.join(map(citer, valeurs))})"
            f" SELECT {', '.join(valeurs.values())} FROM {LUES}"
        )
        apport.lignes -= len(ecartees)
        table.provenance.fichiers.append(apport)
        retenir(table.provenance, morceau)

    @staticmethod
    def _deja_la(table: TableStockee, apport: FichierImporte) -> bool:
        """Without dates, two months' files may be the same to the byte."""
        periode = None if table.date() else periode_de(apport.fichier)
        return any(
            (autre.empreinte, autre.feuille) == (apport.empreinte, apport.feuille)
            and not sont_des_variantes([autre.fichier, apport.fichier])
            and (not periode or periode_de(autre.fichier) in (None, periode))
            for autre in table.provenance.fichiers
        )

    def _reprendre(
        self, vu: Recouvrement, morceau: Morceau, a_reprendre: list[FichierImporte]
    ) -> None:
        table = vu.table
        periode = (self.choix.periode or vu.periode()) if vu.jour else None
        vises = (vu.de_sa_serie or vu.comparables) if periode else vu.editions()
        if not periode and not vises:
            raise ErreurImport(
                "sans_periode",
                _("Ni ses colonnes ni son nom ne disent la période de {fichier}.").format(
                    fichier=morceau.lieu
                ),
                _("Remplacez toute la table, ou ajoutez-lui ce fichier."),
                "--remplacer, --ajouter",
            )
        retirees = 0
        for ancien in (a for a in vises if any(a is autre for autre in a_reprendre)):
            condition = schema.lignes_de(table, [ancien])
            condition += f" AND {vu.entre(periode)}" if periode else ""
            sql = f"DELETE FROM {citer(table.nom)} WHERE {condition}"
            ((nombre,),) = self.connexion.execute(sql).fetchall()
            ancien.lignes -= nombre
            retirees += nombre
            if nombre and not ancien.lignes:
                table.provenance.fichiers.remove(ancien)
        champs = {"fichier": morceau.lieu, "nombre": formater_nombre(retirees)}
        if periode:
            message = _(
                "{fichier} remplace les lignes du {debut} au {fin}, d'après « {colonne} » "
                "(lignes retirées : {nombre})."
            )
            debut, fin = (formater_date(jour, "medium") for jour in periode)
            self._dire(table, message, "--periode", debut=debut, fin=fin, colonne=vu.jour, **champs)
        else:
            message = _("{fichier} remplace les lignes de {noms} (lignes retirées : {nombre}).")
            self._dire(table, message, noms=enumerer([a.etiquette for a in vises]), **champs)

    def _ecarter(self, vu: Recouvrement, morceau: Morceau) -> list[int]:
        repetees = vu.repetees(vu.comparables)
        if not repetees or self.choix.doublons == "garder":
            return []
        ecartees = repetees if self.choix.doublons else vu.doublons()
        ignorees = _("Lignes de {fichier} ignorées, car déjà présentes ({nombre}) : {lignes}.")
        gardees = _(
            "Lignes de {fichier} gardées, bien qu'identiques à d'autres ({nombre}) : {lignes}."
        )
        for message, rangs in ((ignorees, ecartees), (gardees, sorted({*repetees} - {*ecartees}))):
            if rangs:
                numeros = morceau.table.numeros
                lignes = _plages(np.array(rangs) + 1 if numeros is None else numeros[rangs])
                champs = {"fichier": morceau.lieu, "nombre": formater_nombre(len(rangs))}
                self._dire(vu.table, message, "--doublons", lignes=lignes, **champs)
        return ecartees

    def _controler_la_cle(self, table: TableStockee, morceau: Morceau, cle: str, lue: str) -> None:
        ((connues, distinctes),) = self.connexion.sql(
            f"SELECT count(*) FILTER ({lue} IN (SELECT {citer(cle)} FROM {citer(table.nom)})),"
            f" count(DISTINCT {lue}) = count(*) FROM {LUES}"
        ).fetchall()
        if connues:
            message = _(
                "Des valeurs de « {colonne} » ({nombre}) reviennent dans {fichier} avec un autre "
                "contenu : la table les a deux fois."
            )
            champs = {"colonne": cle, "nombre": connues, "fichier": morceau.lieu}
            self._dire(table, message, "--remplacer-periode, --remplacer", **champs)
        if table.cle and (connues or not distinctes):
            schema.refaire(self.connexion, table, table.types)


def _plages(numeros: np.ndarray) -> str:
    """`2–31, 40`."""
    coupes = np.flatnonzero(np.diff(numeros) > 1)
    debuts, fins = numeros[np.r_[0, coupes + 1]], numeros[np.r_[coupes, -1]]
    plages = zip(debuts[:41], fins[:41], strict=True)
    return enumerer([debut if debut == fin else f"{debut}–{fin}" for debut, fin in plages], 40)
