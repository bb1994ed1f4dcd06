"""What a change to a source reports: its tables, how they moved, and who cannot read them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import duckdb

from audit.administration.changement import restrictions
from audit.administration.publication import Prevision, ProchaineBase
from audit.contexte import Contexte
from data.configuration import Restriction, configuration
from data.importation import bilan
from data.importation.bilan import Resume
from data.importation.existant import BaseImportee, TableStockee
from data.importation.modeles import Rapport, Remarque, TableRapportee
from data.importation.regles import couvertes
from data.sources import noms_des_sources
from garde_fous.catalogue import colonne_de


@dataclass(frozen=True)
class Changement(Rapport):
    # For each table that was already there: its rows, dates and totals, before and after.
    evolutions: Mapping[str, Sequence[str]] = field(default_factory=dict)


def resumer(
    contexte: Contexte, connexion: duckdb.DuckDBPyConnection, tables: Iterable[TableStockee]
) -> dict[str, Resume]:
    """Figures only of what the administrator's own role may read whole."""
    reglages, resumes = configuration(), {}
    for table in tables:
        source = reglages.sources[contexte.source]
        role = restrictions(reglages, contexte.source).get(contexte.utilisateur.role, Restriction())
        fermee = any(
            regles.filtres_lignes or (regles.tables is not None and table.nom not in regles.tables)
            for regles in (source, role)
        ) or contexte.source not in noms_des_sources(contexte.utilisateur.role)
        masques = [*source.colonnes_masquees, *role.colonnes_masquees]
        masquees = [
            nom.partition(".")[2] for nom in couvertes(BaseImportee({table.nom: table}), masques)
        ]
        resumes[table.nom] = bilan.resumer(connexion, table, table.types if fermee else masquees)
    return resumes


def decrire(
    chantier: ProchaineBase,
    prevision: Prevision,
    noms: Sequence[str],
    resumes: tuple[Mapping[str, Resume], Mapping[str, Resume]],
    remarques: Sequence[Remarque],
) -> Changement:
    tables = {nom: chantier.apres.tables[nom] for nom in noms}
    masques = couvertes(BaseImportee(tables), prevision.source.colonnes_masquees)
    des_roles = [masque for role in prevision.roles.values() for masque in role.colonnes_masquees]
    # Columns that this very change masks.
    caches = [*masques, *couvertes(BaseImportee(tables), des_roles)]

    def sans_masques(nom: str, resume: Resume) -> Resume:
        totaux = {c: total for c, total in resume.totaux.items() if f"{nom}.{c}" not in caches}
        dates = None if f"{nom}.{resume.datee_par}" in caches else resume.dates
        return replace(resume, totaux=totaux, dates=dates)

    return Changement(
        [TableRapportee(t.nom, t.lignes, _types(t)) for t in tables.values()],
        masques,
        [*remarques, *prevision.remarques],
        {
            nom: bilan.comparer(sans_masques(nom, avant), sans_masques(nom, resumes[1][nom]))
            for nom, avant in resumes[0].items()
            if nom in resumes[1]
        },
    )


def _types(table: TableStockee) -> dict[str, str]:
    return {nom: colonne_de(nom, type_).type for nom, type_ in table.types.items()}


def lecteurs(source: str, tables: Sequence[str]) -> dict[str, list[str]]:
    """For each role that asks questions, those of these allowed tables that are closed to it."""
    reglages = configuration()
    permises = [nom for nom in tables if nom in reglages.sources[source].tables]
    fermees = {}
    for nom, role in reglages.tous_les_roles.items():
        regles = Restriction() if role.sources is None else role.sources.get(source)
        siennes = [] if regles is None else permises if regles.tables is None else regles.tables
        if "analyser" in role.droits:
            fermees[nom] = [table for table in permises if table not in siennes]
    return fermees
