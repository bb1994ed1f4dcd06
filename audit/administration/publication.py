"""Puts an imported source's next database in place, with the rules that must come with it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from audit.administration import ruptures
from audit.administration.changement import changement, liberer, restrictions, resume
from audit.contexte import Contexte
from audit.journal import journal
from audit.journal.evenements import PolitiqueModifiee
from data.configuration import Configuration, ReglagesSource, Restriction
from data.edition import Edition, editer
from data.environnement import dossier
from data.importation import depot
from data.importation.colonnes import enumerer
from data.importation.existant import BaseImportee
from data.importation.modeles import ErreurImport, Remarque
from data.importation.regles import Report, couvertes, remarques_de_masques
from data.langue import _


@dataclass
class ProchaineBase:
    """A draft of the database, and what it changes."""

    brouillon: Path
    avant: BaseImportee
    apres: BaseImportee
    # The current file can be read, and so becomes a version.
    saine: bool
    # As `table.colonne`: found by the detector, only proposed, and asked for.
    sensibles: Sequence[str] = ()
    a_examiner: Sequence[str] = ()
    choisies: Collection[str] = ()
    # A masked column may be missing: it is, from a version that was made before it.
    retour: bool = False


@dataclass
class Prevision:
    source: ReglagesSource
    roles: Mapping[str, Restriction]
    remarques: list[Remarque] = field(default_factory=list)


def prevoir(reglages: Configuration, nom: str, chantier: ProchaineBase) -> Prevision:
    """The rules under which the draft would be read. Raises if it would break one."""
    source = reglages.sources.get(nom) or ReglagesSource(base=depot.base_importee(nom))
    roles = restrictions(reglages, nom)
    report = Report(source, chantier.avant, chantier.apres)
    remarques: list[Remarque] = []
    propres = Restriction(**source.model_dump(include=set(Restriction.model_fields)))
    regles = report.regler(propres, role=False)
    neufs = _nouveaux_masques(report, chantier, remarques)
    prevue = source.model_copy(
        update={
            **regles.model_dump(),
            "colonnes_masquees": [*source.colonnes_masquees, *neufs],
            "deja_masquees": list(dict.fromkeys([*source.deja_masquees, *neufs, *report.levees()])),
            "absentes": [*report.parties, *_masques_en_attente(report, roles, chantier.retour)],
            "fichiers": source.fichiers | _fichiers(chantier.apres),
        }
    )
    prevus = {}
    for role, restriction in roles.items():
        masques = restriction.colonnes_masquees
        prevus[role] = report.regler(restriction, role=True).model_copy(
            update={"colonnes_masquees": [*masques, *report.masques_herites(masques)]}
        )
    with _libere(chantier.brouillon):
        prevue, prevus = ruptures.verifier(
            reglages, nom, prevue, prevus, report, chantier.brouillon
        )
    if cachees := [t for t in chantier.apres.tables if t not in {*prevue.tables, *source.fichiers}]:
        message = _("Cachées, car elles ressemblent à une table cachée ou filtrée : {noms}.")
        remarques.append(Remarque(message.format(noms=enumerer(cachees))))
    if copies := [n for n, m in report.modeles.items() if m and n not in chantier.avant.tables]:
        message = _("« {nom} » reprend les règles d'accès de « {modele} ».")
        remarques += [
            Remarque(message.format(nom=n, modele=report.modeles[n][0].nom)) for n in copies
        ]
    return Prevision(prevue, prevus, remarques)


@contextmanager
def _libere(base: Path) -> Iterator[None]:
    try:
        yield
    finally:
        liberer(base)


def _fichiers(contenu: BaseImportee) -> dict[str, str]:
    fichiers = {nom: t.provenance.fichiers[-1].fichier for nom, t in contenu.tables.items()}
    return fichiers | {vue: fichiers.get(table, "") for vue, table in contenu.vues.items()}


def _nouveaux_masques(
    report: Report, chantier: ProchaineBase, remarques: list[Remarque]
) -> list[str]:
    masques = report.source.colonnes_masquees
    actuels = couvertes(chantier.apres, masques)
    reglees = {*actuels, *report.levees()}
    sensibles = [nom for nom in chantier.sensibles if nom not in reglees]
    herites = [*report.masques_herites(masques), *report.masques_a_remettre()]
    herites = [nom for nom in dict.fromkeys(herites) if nom not in {*reglees, *sensibles}]
    neufs = list(dict.fromkeys([*sensibles, *herites, *chantier.choisies]))
    proposees = [nom for nom in chantier.a_examiner if nom not in {*reglees, *neufs}]
    if herites:
        message = _("Masquées, car elles ont le nom ou la place d'une colonne masquée : {noms}.")
        remarques.append(Remarque(message.format(noms=", ".join(herites))))
    remarques += remarques_de_masques(sensibles, proposees)
    return [nom for nom in neufs if nom not in actuels]


def _tous_les_masques(source: ReglagesSource, roles: Mapping[str, Restriction]) -> list[str]:
    return [*source.colonnes_masquees, *(m for r in roles.values() for m in r.colonnes_masquees)]


def _masques_en_attente(
    report: Report, roles: Mapping[str, Restriction], retour: bool
) -> list[str]:
    """A masked column that has gone may only have been renamed: an import stops there."""
    masques = _tous_les_masques(report.source, roles)
    sans_objet = report.masques_sans_objet(masques)
    admis = set(map(str.casefold, report.source.absentes))
    if not retour and (perdus := [nom for nom in sans_objet if nom.casefold() not in admis]):
        raise ErreurImport(
            "masque_perdu",
            _("La colonne masquée « {nom} » manque dans le nouveau fichier.").format(nom=perdus[0]),
            _("Rendez-lui son nom, retirez son masque, ou donnez un autre nom à la table."),
            "--table",
        )
    return sans_objet


def publier(
    contexte: Contexte,
    chantier: ProchaineBase,
    action: Literal["import", "restauration", "suppression"],
    **details: Any,
) -> Prevision:
    """Killed at any point, it leaves a source that works, and no data without its rules."""
    nom = contexte.source
    with editer() as edition:
        prevision = prevoir(edition.avant, nom, chantier)
        prevue = Edition(edition.fichier)
        _declarer(prevue, nom, prevision.source, prevision.roles)
        avant, apres = resume(edition.avant, nom), resume(prevue.apres, nom) | details
        with changement(contexte, edition, "preparation", prevue.apres, **details):
            if actuelle := edition.avant.sources.get(nom):
                _declarer(edition, nom, _transition(actuelle, prevision, chantier), prevision.roles)
                edition.enregistrer()
            liberer(dossier() / depot.base_importee(nom))
            with depot.publication(
                nom, chantier.brouillon, saine=chantier.saine, annule=chantier.retour
            ):
                _declarer(edition, nom, prevision.source, prevision.roles)
                edition.enregistrer()
                journal.inscrire(
                    contexte, PolitiqueModifiee(action=action, avant=avant, apres=apres)
                )
    return prevision


def _transition(
    actuelle: ReglagesSource, prevision: Prevision, chantier: ProchaineBase
) -> ReglagesSource:
    """The new rules, in a form that holds over the old database as well as the new."""
    prevue = prevision.source
    masques = _tous_les_masques(prevue, prevision.roles)
    a_venir = [
        *(nom for nom in chantier.apres.noms if nom not in chantier.avant.noms),
        *sorted({*couvertes(chantier.apres, masques)} - {*couvertes(chantier.avant, masques)}),
    ]
    absentes = list(dict.fromkeys([*actuelle.absentes, *prevue.absentes, *a_venir]))
    fichiers = prevue.fichiers | actuelle.fichiers
    return prevue.model_copy(update={"absentes": absentes, "fichiers": fichiers})


def _declarer(
    edition: Edition, nom: str, source: ReglagesSource, roles: Mapping[str, Restriction]
) -> None:
    def definir(cle: list[str], champs: dict[str, Any]) -> None:
        for champ, valeur in champs.items():
            edition.definir([*cle, champ], valeur if champ == "tables" else valeur or None)

    champs = {"base", *Restriction.model_fields, "deja_masquees", "absentes", "fichiers"}
    definir(["sources", nom], source.model_dump(include=champs))
    for role, restriction in roles.items():
        if restriction != Restriction():
            definir(["roles", role, "sources", nom], restriction.model_dump())
