"""Brings back an imported source's earlier version, and deletes one of its tables."""

import shutil
from contextlib import suppress
from pathlib import Path

from audit.administration.changement import exiger_administrateur, source_inconnue
from audit.administration.comptes_rendus import Changement, decrire, resumer
from audit.administration.publication import ProchaineBase, publier
from audit.contexte import Contexte
from data.configuration import configuration
from data.environnement import dossier
from data.erreurs import ErreurVigie
from data.formats import formater_instant
from data.importation import depot, versions
from data.importation.colonnes import enumerer
from data.importation.existant import BaseImportee, contenu_de
from data.importation.modeles import Remarque
from data.importation.versions import Version
from data.langue import _
from data.provenance import ouvrir
from data.structure import citer


def _base(contexte: Contexte) -> Path:
    exiger_administrateur(contexte)
    if contexte.source not in configuration().sources:
        raise source_inconnue(contexte.source)
    if contexte.source not in depot.sources_importees(configuration()):
        raise ErreurVigie(
            "source_externe",
            _("La source « {nom} » est une base que Vigie ne modifie pas.").format(
                nom=contexte.source
            ),
            _("Seules les sources faites de fichiers importés ont des versions."),
        )
    return dossier() / depot.base_importee(contexte.source)


def contenu(contexte: Contexte, version: Version | None = None) -> BaseImportee | None:
    """The tables and files of the source, or of one version. None if it cannot be read."""
    base = _base(contexte)
    fichiers = configuration().sources[contexte.source].fichiers
    return contenu_de(version.fichier if version else base, fichiers)


def lister(contexte: Contexte) -> list[Version]:
    return versions.lister(_base(contexte))


def _choisir(contexte: Contexte, numero: int | None) -> Version:
    toutes = lister(contexte)
    for version in toutes:
        if version.numero == numero or (numero is None and not version.annulee):
            return version
    message = _("La source « {nom} » n'a pas de version précédente.")
    if numero is not None:
        message = _("La source « {nom} » n'a pas, ou n'a plus, cette version.")
    raise ErreurVigie(
        "version_inconnue",
        message.format(nom=contexte.source),
        _("Versions gardées : {noms}.").format(
            noms=enumerer([version.numero for version in toutes], 10) or _("aucune")
        ),
    )


def _illisible() -> ErreurVigie:
    return ErreurVigie(
        "base_abimee",
        _("Cette version de la source est abîmée."),
        _("Restaurez-en une autre, ou importez à nouveau ses fichiers."),
    )


def restaurer(contexte: Contexte, numero: int | None = None) -> Changement:
    """Under today's rules. The version that it undoes is kept, and can be restored by number."""
    base = _base(contexte)
    with depot.brouillon_de(contexte.source) as brouillon:
        version = _choisir(contexte, numero)
        avant, apres = contenu(contexte), contenu(contexte, version)
        if apres is None:
            raise _illisible()
        shutil.copy2(version.fichier, brouillon)
        anciens, saine = {}, False
        if avant:
            with suppress(depot.BaseAbimee), depot.erreurs_traduites(), ouvrir(base) as connexion:
                anciens, saine = resumer(contexte, connexion, avant.tables.values()), True
        try:
            with depot.erreurs_traduites(), ouvrir(brouillon) as connexion:
                nouveaux = resumer(contexte, connexion, apres.tables.values())
        except depot.BaseAbimee as cause:
            raise _illisible() from cause
        message = _("La version {numero}, du {date}, est restaurée.")
        instant = formater_instant(version.ecrite_le.astimezone())
        remarques = [Remarque(message.format(numero=version.numero, date=instant))]
        chantier = ProchaineBase(brouillon, avant or BaseImportee(), apres, saine, retour=True)
        lignes = {nom: table.lignes for nom, table in apres.tables.items()}
        prevision = publier(
            contexte, chantier, "restauration", version=version.numero, lignes=lignes
        )
        version.fichier.unlink(missing_ok=True)
    if parties := [nom for nom in chantier.avant.tables if nom not in apres.tables]:
        message = _("Tables que cette version n'avait pas, et qui sont retirées : {noms}.")
        remarques.append(Remarque(message.format(noms=enumerer(parties, 40))))
    changes = {
        nom: resume
        for nom, resume in anciens.items()
        if chantier.avant.tables[nom] != apres.tables.get(nom)
    }
    return decrire(chantier, prevision, list(apres.tables), (changes, nouveaux), remarques)


def supprimer_table(contexte: Contexte, nom: str) -> int:
    """Returns how many rows it had. The previous version still holds them, and its rules wait."""
    base = _base(contexte)
    with depot.brouillon_de(contexte.source) as brouillon:
        if (avant := contenu(contexte)) is None:
            raise _illisible()
        if nom not in avant.tables:
            raise ErreurVigie(
                "table_inconnue",
                _("Cette source n'a pas, ou n'a plus, de table « {nom} ».").format(nom=nom),
                _("Ses tables sont : {noms}.").format(
                    noms=enumerer(list(avant.tables), 40) or _("aucune")
                ),
            )
        shutil.copyfile(base, brouillon)
        try:
            with depot.ouvrir_le_brouillon(brouillon) as connexion:
                connexion.execute(f"DROP TABLE {citer(nom)}")
                apres = depot.conclure(
                    connexion, {n: t for n, t in avant.tables.items() if n != nom}
                )
        except depot.BaseAbimee as cause:
            raise _illisible() from cause
        publier(
            contexte, ProchaineBase(brouillon, avant, apres, saine=True), "suppression", table=nom
        )
    return avant.tables[nom].lignes
