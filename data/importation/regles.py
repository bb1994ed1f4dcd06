"""Carries a source's rules over to its next database, so that no new table or column escapes."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from data.configuration import ReglagesSource, Restriction
from data.importation.colonnes import enumerer
from data.importation.empilement import PROCHE, cle_de_colonne, ressemblance
from data.importation.existant import BaseImportee, TableStockee
from data.importation.lecture import designe
from data.importation.modeles import ErreurImport, Remarque
from data.langue import _


def couvertes(contenu: BaseImportee, masques: Iterable[str]) -> list[str]:
    """The columns that these masks name, in any letter case and with or without their schema."""
    noms = {_court(masque) for masque in masques}
    toutes = (f"{t.nom}.{colonne}" for t in contenu.tables.values() for colonne in t.types)
    return [colonne for colonne in toutes if colonne.casefold() in noms]


def _court(nom: str) -> str:
    return nom.casefold().removeprefix("main.")


def colonnes_designees(
    designations: Iterable[str], colonnes: Sequence[tuple[str, str]]
) -> list[str]:
    """A name that matches nothing is an error: a misspelt mask would protect nothing."""
    trouvees = []
    for designation in designations:
        if not (visees := [f"{t}.{c}" for t, c in colonnes if designe(designation, t, c)]):
            raise ErreurImport(
                "colonne_inconnue",
                _("Aucune colonne ne s'appelle « {nom} ».").format(nom=designation),
                _("Les colonnes sont : {noms}.").format(
                    noms=enumerer(list(dict.fromkeys(c for _t, c in colonnes)), 40)
                ),
            )
        trouvees += visees
    return trouvees


def remarques_de_masques(masquees: Sequence[str], proposees: Sequence[str]) -> list[Remarque]:
    d_office = _("Masquées d'office (secrets ou identifiants personnels) : {noms}.")
    a_examiner = _("Non masquées, mais peut-être personnelles : {noms}.")
    return [
        Remarque(message.format(noms=", ".join(noms)), option)
        for message, noms, option in (
            (d_office, masquees, ""),
            (a_examiner, proposees, "--masquer"),
        )
        if noms
    ]


@dataclass
class Report:
    """From the database `avant` to `apres`."""

    source: ReglagesSource
    avant: BaseImportee
    apres: BaseImportee

    def __post_init__(self) -> None:
        connues = {*self.source.tables, *self.source.fichiers, *self.source.absentes}
        self._neuves = [nom for nom in self.apres.tables if nom not in {*connues, *self.avant.noms}]
        self.revenues = [n for n in self.apres.tables if n not in {*self._neuves, *self.avant.noms}]
        self.parties = [n for n in sorted({*connues, *self.avant.noms}) if "." not in n]
        self.parties = [n for n in self.parties if _court(n) not in map(_court, self.apres.noms)]
        # For each table that is new, or whose columns are, those that it is a copy of.
        self.modeles = {nom: self._modeles(table) for nom, table in self.apres.tables.items()}

    def _modeles(self, table: TableStockee) -> list[TableStockee]:
        scores = {n: ressemblance(table.colonnes, t.colonnes) for n, t in self.avant.tables.items()}
        if scores.get(table.nom, 0) >= PROCHE:
            return []
        meilleur = max([PROCHE, *scores.values()])
        return [self.avant.tables[nom] for nom, score in scores.items() if score == meilleur]

    def _ajoutees(self, table: TableStockee) -> list[str]:
        ancienne = self.avant.tables.get(table.nom)
        connues = {nom.casefold() for nom in ancienne.types} if ancienne else set()
        return [nom for nom in table.types if nom.casefold() not in connues]

    def _masquees(self, nom: str, masques: Iterable[str]) -> set[str]:
        debut = f"{nom}.".casefold()
        return {
            cle_de_colonne(m[len(debut) :]) for m in map(_court, masques) if m.startswith(debut)
        }

    def masques_herites(self, masques: Sequence[str]) -> list[str]:
        """New columns that are named like a masked one, or may be a masked one renamed."""
        noms = {cle_de_colonne(_court(masque).partition(".")[2]) for masque in masques}
        herites = []
        for nom, table in self.apres.tables.items():
            cles = set(map(cle_de_colonne, table.types))
            modeles = self.modeles[nom]
            anciennes = [*modeles, *filter(None, [self.avant.tables.get(nom)])]
            # Of a table's copy, what was readable stays so.
            vues = {cle_de_colonne(c) for ancienne in anciennes for c in ancienne.types}
            cachees = {c for ancienne in anciennes for c in self._masquees(ancienne.nom, masques)}
            renommee = bool((cachees & vues) - cles) or self._lacune(table, cachees)
            for colonne in self._ajoutees(table):
                cle = cle_de_colonne(colonne)
                douteuse = cle in noms or (renommee and colonne in table.colonnes)
                if cle in cachees or (cle not in vues and douteuse):
                    herites.append(f"{nom}.{colonne}")
        deja = couvertes(self.apres, masques)
        return [nom for nom in herites if nom not in deja]

    def _lacune(self, table: TableStockee, cachees: set[str]) -> bool:
        return not cachees.isdisjoint(map(cle_de_colonne, table.manquantes))

    def levees(self) -> list[str]:
        """Columns whose mask an administrator has lifted, here or in the table that they copy."""
        masques, deja = self.source.colonnes_masquees, self.source.deja_masquees
        levees = []
        for nom, table in self.apres.tables.items():
            anciennes = [nom, *(modele.nom for modele in self.modeles[nom])]
            cles = {
                c for a in anciennes for c in self._masquees(a, deja) - self._masquees(a, masques)
            }
            levees += [f"{nom}.{c}" for c in table.types if cle_de_colonne(c) in cles]
        return [nom for nom in levees if nom not in self.masques_a_remettre()]

    def masques_a_remettre(self) -> list[str]:
        """A mask that was removed while its column was away has not been lifted."""
        deja = couvertes(self.apres, self.source.deja_masquees)
        restees = (table for nom, table in self.apres.tables.items() if nom in self.avant.tables)
        return [nom for t in restees for c in self._ajoutees(t) if (nom := f"{t.nom}.{c}") in deja]

    def regler(self, regles: Restriction, *, role: bool) -> Restriction:
        """The rules with what new tables inherit. Masks are left to `masques_herites`."""
        filtres, entieres = dict(regles.filtres_lignes), list(regles.tables_entieres)
        actuelles = self.source.tables if regles.tables is None else regles.tables
        permises = {_court(nom) for nom in actuelles}
        anciens = {_court(nom): filtre for nom, filtre in regles.filtres_lignes.items()}
        exemptees = set(map(_court, entieres))
        # A filter whose table is away cannot spread, nor tell a copy of that table.
        en_attente = any(_court(nom) in anciens for nom in self.parties)
        ouvertes, fermees = [], []
        for nom, table in self.apres.tables.items():
            modeles = self.modeles[nom]
            a_copier = [(m, anciens[_court(m.nom)]) for m in modeles if _court(m.nom) in anciens]
            copies = [_transposer(filtre, modele, table) for modele, filtre in a_copier]
            if conditions := list(dict.fromkeys(filter(None, [anciens.get(nom), *copies]))):
                ecrit = next((t for t in filtres if _court(t) == nom), nom)
                seule = len(conditions) == 1
                filtres[ecrit] = " AND ".join(c if seule else f"({c}\n)" for c in conditions)
            if nom in self._neuves and modeles and all(m.nom in exemptees for m in modeles):
                entieres.append(nom)
            sure = all(copies) and all(_court(modele.nom) in permises for modele in modeles)
            if nom in self._neuves:
                identique = modeles and ressemblance(table.colonnes, modeles[0].colonnes) == 1
                sure &= bool(identique) or not (en_attente or (role and regles != Restriction()))
            elif nom in self.revenues and anciens and nom not in anciens:
                sure &= not self.parties
            if not sure:
                fermees.append(nom)
            elif nom in self._neuves:
                ouvertes.append(nom)
        tables = [nom for nom in [*actuelles, *ouvertes] if _court(nom) not in fermees]
        garde_tout = regles.tables is None and (not fermees or regles == Restriction())
        return regles.model_copy(
            update={
                "tables": None if garde_tout else self._avec_les_vues(tables),
                "filtres_lignes": filtres,
                "tables_entieres": entieres,
            }
        )

    def _avec_les_vues(self, tables: list[str]) -> list[str]:
        connues = {*self.avant.noms, *self.source.fichiers}
        neuves = [vue for vue, de in self.apres.vues.items() if de in tables and vue not in connues]
        return list(dict.fromkeys([*tables, *neuves]))

    def masques_sans_objet(self, masques: Collection[str]) -> list[str]:
        """Those whose table is there, without their column."""
        presents = {nom.casefold() for nom in couvertes(self.apres, masques)}
        tables = tuple(f"{nom}." for nom in self.apres.tables)
        return [m for m in masques if _court(m).startswith(tables) and _court(m) not in presents]


def _transposer(filtre: str, de: TableStockee, vers: TableStockee) -> str | None:
    """The filter as it reads on a copy of its table. None if the copy lacks one of its columns."""
    try:
        arbre = sqlglot.parse_one(filtre, read="duckdb")
    except sqlglot.errors.SqlglotError:
        return None
    presentes = {nom.casefold() for nom in vers.types}
    perdues = {nom.casefold() for nom in de.types} - presentes
    colonnes = list(arbre.find_all(exp.Column))
    if any(colonne.name.casefold() in perdues for colonne in colonnes):
        return None
    if not re.search(rf"(?i)\b{re.escape(de.nom)}\"?\s*\.", filtre):
        return filtre
    for colonne in colonnes:
        requete = colonne.find_ancestor(exp.Select)
        relues = (
            {t.alias_or_name.casefold() for t in requete.find_all(exp.Table)} if requete else ()
        )
        if colonne.table.casefold() == de.nom and de.nom not in relues:
            colonne.set("table", exp.to_identifier(vers.nom, quoted=True))
    return arbre.sql("duckdb")
