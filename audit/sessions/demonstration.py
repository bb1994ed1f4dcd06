"""Whether the working folder holds only the demo, which any visitor of this machine may see."""

import sqlite3
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import sqlalchemy as sa

from audit.journal import tables
from audit.journal.tables import EVENEMENTS
from data.configuration import Configuration, ReglagesSource, configuration
from data.demo import CONTENU
from data.environnement import dossier
from data.fichiers import etat_du_fichier, lire_texte
from data.validation import charger

_SCHEMA = "SELECT sql FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name"


def seule_la_demo() -> bool:
    demo = charger(Configuration, CONTENU / "vigie.toml").sources
    for nom, source in configuration().sources.items():
        if nom not in demo or _contenu(source) != _contenu(demo[nom]):
            return False
        base = dossier() / source.base
        if not _a_le_schema_de_la_demo(nom, base, etat_du_fichier(base)):
            return False
    # The log still tells of a source that was removed.
    etrangers = sa.select(EVENEMENTS.c.id).where(
        EVENEMENTS.c.type.in_(("requete", "politique")), EVENEMENTS.c.source.not_in(("", *demo))
    )
    with tables.lecture() as connexion:
        return connexion.scalar(etrangers.limit(1)) is None


def _contenu(source: ReglagesSource) -> tuple[str, str, str]:
    """Where its data comes from. Its rules may change: they only guard made-up data."""
    service = source.service_commandes
    return source.base, source.faq, service.url if service else "demo"


@lru_cache(maxsize=8)
def _a_le_schema_de_la_demo(nom: str, base: Path, _etat: object) -> bool:
    try:
        with (
            closing(sqlite3.connect(":memory:")) as modele,
            closing(sqlite3.connect(f"{base.as_uri()}?mode=ro", uri=True)) as reelle,
        ):
            modele.executescript(lire_texte(CONTENU / nom / "schema.sql"))
            return reelle.execute(_SCHEMA).fetchall() == modele.execute(_SCHEMA).fetchall()
    except sqlite3.Error:
        return False
