"""Who could read each column of a source: today, or under the settings of a past moment."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

import garde_fous
from audit.journal import reglages
from data.configuration import Configuration, Restriction, configuration
from data.erreurs import ErreurVigie
from data.formats import formater_instant
from data.langue import _
from data.politique import Politique
from data.sources import base_de, politique_de

Acces = Literal["lisible", "filtree", "masquee"]


@dataclass(frozen=True)
class Habilitation:
    """A column that `colonnes` lacks is hidden. With `panne`, only the written rules are known."""

    role: str
    groupes: list[str]
    politique: Politique | None = None
    colonnes: dict[str, Acces] = field(default_factory=dict)
    panne: str = ""


def politique_du(instant: datetime, source: str, role: str) -> Politique | None:
    """None when no settings of that moment were kept, or when they closed the source."""
    passe = reglages.configuration_du(instant)
    return _politique(passe, source, role) if passe else None


def _politique(lus: Configuration, source: str, role: str) -> Politique | None:
    regles = lus.tous_les_roles.get(role)
    if not regles or "analyser" not in regles.droits or source not in lus.sources:
        return None
    restriction = Restriction() if regles.sources is None else regles.sources.get(source)
    return None if restriction is None else politique_de(lus.sources[source], restriction)


def habilitations(source: str, instant: datetime | None = None) -> list[Habilitation]:
    """One for each role. Past rules are applied to the tables as they are today."""
    reglages.constater()
    if not (lus := reglages.configuration_du(instant) if instant else configuration()):
        debut = reglages.premier_releve()
        raise ErreurVigie(
            "reglages_inconnus",
            _("Vigie ne garde les versions de vigie.toml que depuis le {instant} UTC.").format(
                instant=formater_instant(debut)
            ),
            _("Pour une date antérieure, lisez les changements de politique dans le journal."),
        )
    return [_habilitation(lus, source, nom) for nom in lus.tous_les_roles]


def _habilitation(lus: Configuration, source: str, role: str) -> Habilitation:
    groupes, politique = lus.tous_les_roles[role].groupes, None
    try:
        if not (politique := _politique(lus, source, role)):
            return Habilitation(role, groupes)
        connexion = garde_fous.connecter(base_de(source, lus.sources[source]), politique)
        filtrees = connexion.tables_filtrees() if politique.filtres_lignes else {}
        colonnes: dict[str, Acces] = {
            f"{table.nom}.{colonne.nom}": (
                "masquee" if colonne.masquee else "filtree" if table.nom in filtrees else "lisible"
            )
            for table in connexion.structure().tables
            for colonne in table.colonnes
        }
    except ErreurVigie as cause:
        return Habilitation(role, groupes, politique, panne=cause.message)
    return Habilitation(role, groupes, politique, colonnes)
