"""Changes a source's catalogue file: tried for every role, logged, then written."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import garde_fous
from audit.administration.changement import exiger_administrateur, restrictions, source_inconnue
from audit.contexte import Contexte
from audit.journal import journal
from audit.journal.evenements import PolitiqueModifiee
from audit.journal.reglages import modifies_par_vigie, retouche
from data.catalogue import Catalogue, catalogue_ecrit, composer_catalogue
from data.configuration import Configuration, Restriction
from data.edition import FichierEnEdition, editer
from data.environnement import dossier
from data.erreurs import ErreurConfiguration, ErreurVigie
from data.langue import _
from data.sources import Source, politique_de, source
from data.validation import valider


def correction_refusee(cause: str, conseil: str = "") -> ErreurVigie:
    return ErreurVigie("correction_refusee", cause, conseil or _("Rien n'a été enregistré."))


def brouillon_du_catalogue(lue: Source) -> FichierEnEdition:
    if lue.catalogue:
        catalogue_ecrit(lue)  # Names the mistake of a file that cannot be read.
        return FichierEnEdition(lue.catalogue)
    # A file left by a removed source of the same name describes other data.
    noms = (f"catalogue{f'-{rang}' * (rang > 1)}.toml" for rang in count(1))
    fichiers = (dossier() / "sources" / lue.nom / nom for nom in noms)
    brouillon = FichierEnEdition(next(f for f in fichiers if not f.exists()), neuf=True)
    brouillon.definir(["format"], 1)
    return brouillon


@contextmanager
def a_l_essai(brouillon: FichierEnEdition) -> Iterator[Path]:
    """The draft in a file of its own. Its mistakes are the correction's, not the catalogue's."""
    with TemporaryDirectory() as provisoire:
        fichier = Path(provisoire, brouillon.fichier.name)
        fichier.write_text(brouillon.texte, encoding="utf-8")
        try:
            valider(Catalogue, brouillon.contenu, Path(fichier.name))
            yield fichier
        except ErreurConfiguration as cause:
            raise correction_refusee(cause.message) from cause


@contextmanager
def modifier_le_catalogue(contexte: Contexte) -> Iterator[FichierEnEdition]:
    """Saves what the block changes, if it ends well. A source that has no file gets one."""
    exiger_administrateur(contexte)
    with editer() as edition:
        if contexte.source not in edition.avant.sources:
            raise source_inconnue(contexte.source)
        lue = source(contexte.source)
        brouillon = brouillon_du_catalogue(lue)
        avant = brouillon.contenu
        yield brouillon
        if brouillon.contenu == avant:
            return
        fichier = brouillon.fichier
        nom = fichier.relative_to(dossier()) if fichier.is_relative_to(dossier()) else fichier
        if not lue.catalogue:
            edition.definir(["sources", lue.nom, "catalogue"], nom.as_posix())
        ouvertures = _essayer(edition.avant, lue, brouillon)
        annonce = retouche(nom.as_posix(), avant, brouillon.contenu).model_copy(
            update={"action": "catalogue", "assouplissements": ouvertures}
        )
        _ecrire(contexte, annonce, brouillon, edition)


def _essayer(
    reglages: Configuration, lue: Source, brouillon: FichierEnEdition
) -> tuple[dict[str, str], ...]:
    """Row filters follow joins. Returns those that would follow others, which may open rows."""
    regles, ouvertures = reglages.sources[lue.nom], []
    with a_l_essai(brouillon) as fichier:
        ecrit = Catalogue.model_validate(brouillon.contenu)
        prevues = regles.model_copy(update={"catalogue": str(fichier)})
        for role, restriction in {"": Restriction(), **restrictions(reglages, lue.nom)}.items():
            avant, apres = (
                garde_fous.connecter(lue.base, politique_de(etat, restriction))
                for etat in (regles, prevues)
            )
            apres.verifier()
            composer_catalogue(ecrit, apres.structure(), {})
            suivies = apres.tables_filtrees()
            ouvertures += [
                {"nature": "filtre", "objet": f"{table} ({lue.nom})", "roles": role}
                for table, cibles in avant.tables_filtrees().items()
                if suivies.get(table) != cibles
            ]
    return tuple(ouvertures)


def _ecrire(contexte: Contexte, annonce: PolitiqueModifiee, *documents: FichierEnEdition) -> None:
    with modifies_par_vigie():
        journal.inscrire(contexte, annonce)
        try:
            for document in documents:
                document.fichier.parent.mkdir(parents=True, exist_ok=True)
                document.enregistrer()
        except (ErreurVigie, OSError):
            for document in reversed(documents):
                document.annuler()
            with suppress(ErreurVigie):
                echec = PolitiqueModifiee(action="echec", avant=annonce.apres, apres=annonce.avant)
                journal.inscrire(contexte, echec)
            raise
