"""Leads from a figure or a file back to its story."""

import hashlib
import re
from datetime import tzinfo
from typing import IO

import sqlalchemy as sa

from audit.consultation import recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.journal import tables
from audit.journal.entree import Entree
from audit.journal.tables import EVENEMENTS
from data.formats import formater_instant
from data.langue import _

_LONGUEUR, _LONGUEUR_TRACE = 10, 32
# As it comes back from a file's name, a mail or a hand: any case, and any dash or none.
_CITEE = re.compile(r"(?i)(?<![a-z\d])(?:v[\W_]{0,3})?([\da-f]{10}|[\da-f]{32})(?![a-z\d])")


def reference(trace: str) -> str:
    return f"V-{trace[:_LONGUEUR].upper()}"


def trace_de(texte: str) -> str | None:
    """The story whose reference, or whole trace id, is somewhere in `texte`."""
    traces = sa.select(EVENEMENTS.c.trace).limit(1)
    with tables.lecture() as connexion:
        for debut in _CITEE.findall(texte.lower())[:10]:
            bornes = (debut.ljust(_LONGUEUR_TRACE, signe) for signe in "0f")
            if trace := connexion.scalar(traces.where(EVENEMENTS.c.trace.between(*bornes))):
                return str(trace)
    return None


def empreinte(fichier: IO[bytes]) -> str:
    condense = hashlib.sha256()
    while bloc := fichier.read(1 << 20):
        condense.update(bloc)
    return condense.hexdigest()


def export_de(fichier: IO[bytes]) -> Entree | None:
    """The latest event under which Vigie gave out exactly these bytes."""
    return recherche.plus_recente(FiltreDuJournal(types=("export",), empreinte=empreinte(fichier)))


def dire_l_origine(sortie: Entree | None, fuseau: tzinfo) -> str:
    if not sortie:
        return _(
            "Vigie n'a pas produit ce fichier tel quel : il a été modifié ou réenregistré, il "
            "vient d'ailleurs, ou le journal ne remonte pas jusqu'à lui."
        )
    return _(
        "Vigie a produit ce fichier, et il n'a pas changé. {qui} l'a téléchargé le {instant} "
        "({fuseau}), sous la référence {reference}."
    ).format(
        qui=sortie.utilisateur,
        instant=formater_instant(sortie.instant.astimezone(fuseau)),
        fuseau=fuseau,
        reference=reference(sortie.trace),
    )
