"""Previews files and imports them into a source."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from audit import journal
from audit.administration.changement import (
    changement,
    exiger_administrateur,
    liberer,
    restrictions,
    verifier_politiques,
)
from audit.contexte import Contexte
from audit.evenements import PolitiqueModifiee
from data.configuration import Restriction, configuration
from data.edition import Edition, editer
from data.environnement import dossier
from data.importation import depot
from data.importation.modeles import Lecture, Rapport, TableRapportee
from data.importation.plan import Plan, couvertes, planifier

LIGNES_APERCU = 20


@dataclass(frozen=True)
class Apercu:
    plan: Plan
    # The source's, and those of the administrator's own role.
    masques: list[str]
    # By table, its first rows; masked columns hold nothing.
    extraits: dict[str, list[tuple[object, ...]]]


def apercevoir(contexte: Contexte, lectures: Sequence[Lecture]) -> Apercu:
    """What the files would give. Logged before it is shown, like any result."""
    exiger_administrateur(contexte)
    reglages = configuration()
    plan = planifier(reglages, contexte.source, lectures)
    du_role = restrictions(reglages, contexte.source).get(contexte.utilisateur.role, Restriction())
    masques = plan.masques + couvertes(plan.tables, du_role.colonnes_masquees)
    extraits = {}
    for table in plan.tables:
        colonnes = (
            [None] * min(LIGNES_APERCU, table.lignes)
            if f"{table.nom}.{colonne.nom}" in masques
            else colonne.valeurs[:LIGNES_APERCU].to_pylist()
            for colonne in table.colonnes
        )
        extraits[table.nom] = list(zip(*colonnes, strict=True))
    vu = {"fichiers": {t.nom: t.fichier for t in plan.tables}, "colonnes_masquees": masques}
    journal.inscrire(contexte, PolitiqueModifiee(action="apercu", apres=vu))
    return Apercu(plan, masques, extraits)


def importer(
    contexte: Contexte, lectures: Sequence[Lecture], masquer: Collection[str] = ()
) -> Rapport:
    """Adds or replaces tables in `contexte.source`: all of them, or none."""
    exiger_administrateur(contexte)
    source = contexte.source
    planifier(configuration(), source, lectures, masquer)  # Before the name is used in a path.
    with depot.brouillon_de(source) as brouillon:
        tables = planifier(configuration(), source, lectures, masquer).tables
        depot.construire(source, brouillon, tables)
        # Policies may have changed while the file was being built.
        with editer() as edition:
            plan = planifier(edition.avant, source, lectures, masquer)
            _publier(contexte, edition, plan, brouillon)
    return Rapport(
        [
            TableRapportee(table.nom, table.lignes, {c.nom: c.type for c in table.colonnes})
            for table in plan.tables
        ],
        plan.masques,
        plan.remarques,
    )


def _publier(contexte: Contexte, edition: Edition, plan: Plan, brouillon: Path) -> None:
    """In an order that never leaves new data readable under the old masks."""
    prevue = Edition(edition.fichier)
    _declarer(prevue, plan)
    reglages = prevue.apres
    if plan.remplacees:
        try:
            verifier_politiques(reglages, plan.source, str(brouillon))
        finally:
            liberer(brouillon)
    lignes = {table.nom: table.lignes for table in plan.tables}
    with changement(contexte, edition, "import", reglages, lignes=lignes):
        # New tables stay hidden until they are declared; replaced ones are readable at once.
        if plan.remplacees:
            prefixes = tuple(f"{nom}." for nom in plan.remplacees)
            _masquer(edition, plan.source, [m for m in plan.masques if m.startswith(prefixes)])
            edition.enregistrer()
        liberer(dossier() / depot.base_importee(plan.source))
        with depot.publication(plan.source, brouillon):
            _declarer(edition, plan)
            edition.enregistrer()


def _masquer(edition: Edition, source: str, masques: Sequence[str]) -> None:
    actuelle = edition.avant.sources.get(source)
    anciens = actuelle.colonnes_masquees if actuelle else []
    connus = {masque.casefold() for masque in anciens}
    if nouveaux := [masque for masque in masques if masque.casefold() not in connus]:
        edition.definir(["sources", source, "colonnes_masquees"], [*anciens, *nouveaux])


def _declarer(edition: Edition, plan: Plan) -> None:
    """A replaced table that had been hidden stays hidden."""
    cle = ["sources", plan.source]
    actuelle = edition.avant.sources.get(plan.source)
    nouvelles = [table.nom for table in plan.tables if table.nom not in plan.remplacees]
    edition.definir([*cle, "base"], depot.base_importee(plan.source))
    edition.definir([*cle, "tables"], [*(actuelle.tables if actuelle else []), *nouvelles])
    _masquer(edition, plan.source, plan.masques)
    for table in plan.tables:
        edition.definir([*cle, "fichiers", table.nom], table.fichier)
