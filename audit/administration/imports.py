"""Previews files and imports them into a source."""

import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from audit.administration.changement import exiger_administrateur
from audit.administration.comptes_rendus import Changement, decrire, resumer
from audit.administration.publication import ProchaineBase, prevoir, publier
from audit.contexte import Contexte
from audit.journal import journal
from audit.journal.evenements import PolitiqueModifiee
from data.configuration import Restriction, configuration
from data.edition import verifier_nom
from data.environnement import dossier
from data.importation import depot, memoire
from data.importation.colonnes import enumerer
from data.importation.empilement import apparier
from data.importation.existant import BaseImportee, contenu_de, lire_contenu
from data.importation.memoire import Issue
from data.importation.modeles import ColonneLue, ErreurImport, FichierLu, Options, Remarque
from data.importation.plan import Choix, Destination, Mode, planifier
from data.importation.regles import colonnes_designees, couvertes
from data.importation.versement import Versement, proposer
from data.langue import _
from data.provenance import ouvrir

LIGNES_APERCU = 20


@dataclass(frozen=True)
class Apercu:
    # The source's, and those of the administrator's own role.
    masques: list[str]
    # By pile, the first rows of its first file; masked columns hold nothing.
    extraits: dict[str, list[tuple[object, ...]]]
    changement: Changement


def _verifier_la_source(contexte: Contexte) -> tuple[Path, Mapping[str, str]]:
    """Its database, and the files that `vigie.toml` says its tables came from."""
    exiger_administrateur(contexte)
    reglages, nom = configuration(), contexte.source
    if nom not in reglages.sources:
        verifier_nom(nom, list(reglages.sources))
    elif nom not in depot.sources_importees(reglages):
        raise ErreurImport(
            "source_externe",
            _("La source « {nom} » est une base que Vigie ne modifie pas.").format(nom=nom),
            _("Importez ces fichiers dans une source d'un autre nom."),
        )
    source = reglages.sources.get(nom)
    return dossier() / depot.base_importee(nom), source.fichiers if source else {}


def _contenu(contexte: Contexte) -> BaseImportee | None:
    base, fichiers = _verifier_la_source(contexte)
    # A file with no source is the remains of an import that was killed.
    return contenu_de(base, fichiers) if contexte.source in configuration().sources else None


def lire(
    contexte: Contexte,
    fichier: str,
    lecteur: Callable[[Options], FichierLu],
    options: Options,
    voisines: Sequence[FichierLu] = (),
    *,
    oublier: bool = False,
) -> Issue:
    """Reads a file as its earlier editions in this source, and its `voisines`, were read."""
    exiger_administrateur(contexte)
    connue = not oublier and contexte.source in depot.sources_importees(configuration())
    contenu = (connue and _contenu(contexte)) or BaseImportee()
    try:
        return memoire.relire(lecteur, fichier, options, contenu, voisines)
    except ErreurImport as cause:
        return cause


def diriger(contexte: Contexte, lectures: Sequence[FichierLu], choix: Choix) -> list[Destination]:
    """Where each pile would go. One that `choix` says nothing of takes the likelier mode."""
    contenu = _contenu(contexte) or BaseImportee()
    destinations = planifier(contexte.source, contenu, lectures, choix, [])
    modes: dict[str, Mode] = {}
    if contenu.tables:
        base = dossier() / depot.base_importee(contexte.source)
        with suppress(depot.BaseAbimee), depot.erreurs_traduites(), ouvrir(base) as connexion:
            modes = {d.pile.nom: proposer(connexion, d) for d in destinations}
    choix = replace(choix, modes={**modes, **choix.modes})
    return planifier(contexte.source, contenu, lectures, choix, [])


@dataclass
class _Import:
    """Builds the draft that the files would give."""

    contexte: Contexte
    lectures: Sequence[FichierLu]
    choix: Choix

    @contextmanager
    def chantier(self) -> Iterator[ProchaineBase]:
        base, fichiers = _verifier_la_source(self.contexte)
        with depot.brouillon_de(self.contexte.source) as brouillon:
            chantier = None
            if avant := _contenu(self.contexte):
                shutil.copyfile(base, brouillon)
                with suppress(depot.BaseAbimee):
                    chantier = self._construire(brouillon, avant, saine=True)
            if not chantier:
                connue = self.contexte.source in configuration().sources
                avant = depot.sauver(base, brouillon, fichiers) if connue else BaseImportee()
                chantier = self._construire(brouillon, avant, saine=False)
                self.remarques += _reparation(self.contexte.source, chantier) if connue else []
            yield chantier

    def _construire(self, brouillon: Path, avant: BaseImportee, *, saine: bool) -> ProchaineBase:
        self.remarques = [remarque for lecture in self.lectures for remarque in lecture.remarques]
        self.destinations = planifier(
            self.contexte.source, avant, self.lectures, self.choix, self.remarques
        )
        self.noms = list(dict.fromkeys(destination.table for destination in self.destinations))
        with depot.ouvrir_le_brouillon(brouillon) as connexion:
            tables = lire_contenu(connexion, {}).tables
            for nom, table in tables.items():
                table.provenance = avant.tables[nom].provenance.model_copy(deep=True)
                table.commentaires = dict(avant.tables[nom].commentaires)
            anciennes = [avant.tables[nom] for nom in self.noms if nom in avant.tables]
            self.anciens = resumer(self.contexte, connexion, anciennes)
            versement = Versement(connexion, self.choix, self.remarques)
            for destination in self.destinations:
                tables[destination.table] = versement.ecrire(
                    destination, tables.get(destination.table)
                )
            for nom in tables.keys() - self.noms if not saine else ():
                versement.achever(tables[nom])
            self.nouveaux = resumer(self.contexte, connexion, [tables[t.nom] for t in anciennes])
            apres = depot.conclure(connexion, tables)
        lues = list(self._colonnes_lues(apres))
        sensibles = dict.fromkeys(nom for nom, colonne in lues if colonne.sensible)
        a_examiner = dict.fromkeys(nom for nom, colonne in lues if colonne.a_examiner)
        return ProchaineBase(brouillon, avant, apres, saine, list(sensibles), list(a_examiner))

    def _colonnes_lues(self, contenu: BaseImportee) -> Iterator[tuple[str, ColonneLue]]:
        """Each with the `table.colonne` that it has gone to."""
        for destination in self.destinations:
            for morceau in destination.pile.morceaux:
                noms = apparier(morceau.noms, contenu.tables[destination.table].colonnes)
                for colonne in morceau.table.colonnes:
                    # Renamed when it came under the name of the column of origins.
                    nom = noms.get(colonne.nom, f"{colonne.nom}_2")
                    yield f"{destination.table}.{nom}", colonne


def _reparation(source: str, chantier: ProchaineBase) -> list[Remarque]:
    remarques = [Remarque(_("La base de cette source était abîmée ou absente : elle est refaite."))]
    reglages = configuration().sources[source]
    connues = {*chantier.apres.noms, *reglages.absentes}
    if perdues := [nom for nom in reglages.fichiers if nom not in connues]:
        message = _("Ces tables sont à importer de nouveau ; leurs règles les attendent : {noms}.")
        noms = enumerer([f"{nom} ({reglages.fichiers[nom]})" for nom in perdues], 40)
        remarques.append(Remarque(message.format(noms=noms)))
    return remarques


def apercevoir(
    contexte: Contexte, lectures: Sequence[FichierLu], choix: Choix | None = None
) -> Apercu:
    """What the files would give, tried on a draft. Logged before it is shown, like any result."""
    essai = _Import(contexte, lectures, choix or Choix())
    with essai.chantier() as chantier:
        prevision = prevoir(configuration(), contexte.source, chantier)
    du_role = prevision.roles.get(contexte.utilisateur.role, Restriction()).colonnes_masquees
    masques = couvertes(chantier.apres, [*prevision.source.colonnes_masquees, *du_role])
    extraits = {}
    for destination in essai.destinations:
        lue = destination.pile.morceaux[0]
        noms = apparier(lue.noms, chantier.apres.tables[destination.table].colonnes)
        colonnes = (
            [None] * min(LIGNES_APERCU, lue.table.lignes)
            if f"{destination.table}.{noms.get(colonne.nom)}" in masques
            else colonne.valeurs[:LIGNES_APERCU].to_pylist()
            for colonne in lue.table.colonnes
        )
        extraits[destination.pile.nom] = list(zip(*colonnes, strict=True))
    fichiers = {d.table: d.pile.morceaux[0].table.fichier for d in essai.destinations}
    vu = {"fichiers": fichiers, "colonnes_masquees": masques}
    journal.inscrire(contexte, PolitiqueModifiee(action="apercu", apres=vu))
    lues = sum(len(lecture.remarques) for lecture in lectures)
    resumes = essai.anciens, essai.nouveaux
    return Apercu(
        masques, extraits, decrire(chantier, prevision, essai.noms, resumes, essai.remarques[lues:])
    )


def importer(
    contexte: Contexte,
    lectures: Sequence[FichierLu],
    masquer: Collection[str] = (),
    choix: Choix | None = None,
) -> Changement:
    """Creates, replaces or adds to tables in `contexte.source`: all of them, or none."""
    travail = _Import(contexte, lectures, choix or Choix())
    with travail.chantier() as chantier:
        tables = [chantier.apres.tables[nom] for nom in travail.noms]
        chantier.choisies = colonnes_designees(
            masquer, [(t.nom, c) for t in tables for c in t.types]
        )
        if chantier.saine and chantier.apres == chantier.avant and not masquer:
            prevision = prevoir(configuration(), contexte.source, chantier)
        else:
            lignes = {table.nom: table.lignes for table in tables}
            empreintes = {
                lecture.tables[0].fichier: lecture.empreinte for lecture in travail.lectures
            }
            prevision = publier(contexte, chantier, "import", lignes=lignes, sha256=empreintes)
    resumes = travail.anciens, travail.nouveaux
    return decrire(chantier, prevision, travail.noms, resumes, travail.remarques)
