"""The steps that every change to a source goes through."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

import garde_fous
from audit import porte
from audit.contexte import Contexte
from audit.journal import journal
from audit.journal.assouplissement import assouplissements
from audit.journal.evenements import PolitiqueModifiee
from audit.journal.reglages import modifies_par_vigie
from data.configuration import Configuration, Restriction
from data.edition import Edition
from data.erreurs import ErreurVigie, Refus
from data.langue import _
from data.sources import base_de, noms_des_sources, politique_de


def exiger_administrateur(contexte: Contexte) -> None:
    try:
        contexte.utilisateur.exiger("administrer")
    except Refus as refus:
        porte.refuser(contexte, refus)


def source_inconnue(nom: str) -> ErreurVigie:
    return ErreurVigie(
        "source_inconnue",
        _("La source « {nom} » n'existe pas, ou n'existe plus.").format(nom=nom),
        _("Sources disponibles : {noms}.").format(
            noms=", ".join(noms_des_sources()) or _("aucune")
        ),
    )


def restrictions(reglages: Configuration, source: str) -> dict[str, Restriction]:
    """By role, for the roles that name this source."""
    return {
        nom: role.sources[source]
        for nom, role in reglages.roles.items()
        if role.sources and source in role.sources
    }


def verifier_politiques(reglages: Configuration, source: str) -> None:
    """Has the guard check the source's policy and each role's against the database."""
    regles = reglages.sources[source]
    for restriction in (Restriction(), *restrictions(reglages, source).values()):
        politique = politique_de(regles, restriction)
        garde_fous.connecter(base_de(source, regles), politique).verifier()


def liberer(base: Path) -> None:
    """Windows neither replaces nor deletes a file that an idle worker holds open."""
    garde_fous.connecter(base, garde_fous.Politique([])).close()


def resume(reglages: Configuration, source: str) -> dict[str, Any]:
    if not (regles := reglages.sources.get(source)):
        return {}
    champs = {"base", "base_env", "fichiers", *Restriction.model_fields}
    return regles.model_dump(include=champs, exclude_defaults=True) | {
        "roles": {
            nom: (role.sources or {}).get(source, Restriction()).model_dump(exclude_defaults=True)
            for nom, role in reglages.tous_les_roles.items()
            if role.sources is None or source in role.sources
        }
    }


@contextmanager
def changement(
    contexte: Contexte,
    edition: Edition,
    action: Literal["politique", "import", "preparation"],
    prevu: Configuration | None = None,
    **details: Any,
) -> Iterator[None]:
    """Logs what the block is about to do. If it fails, puts the file back and logs that too."""
    avant = resume(edition.avant, contexte.source)
    apres = resume(prevu or edition.apres, contexte.source) | details
    ouvertures = assouplissements(edition.avant, prevu or edition.apres)
    annonce = PolitiqueModifiee(
        action=action, avant=avant, apres=apres, assouplissements=ouvertures
    )
    with modifies_par_vigie():
        journal.inscrire(contexte, annonce)
        try:
            yield
        except (ErreurVigie, OSError):
            edition.annuler()
            with suppress(ErreurVigie):
                echec = PolitiqueModifiee(action="echec", avant=apres, apres=avant)
                journal.inscrire(contexte, echec)
            raise


def enregistrer(
    contexte: Contexte, edition: Edition, action: Literal["politique", "import"], **details: Any
) -> None:
    with changement(contexte, edition, action, **details):
        edition.enregistrer()
