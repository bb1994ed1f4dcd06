"""Keeps each version of the settings and catalogues, and logs the edits that were made by hand."""

import json
import time
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout
from pydantic import ValidationError

from audit.contexte import Contexte
from audit.journal import journal, stockage
from audit.journal.assouplissement import assouplissements
from audit.journal.caviardage.motifs import caviarder_texte
from audit.journal.entree import en_instant, en_microsecondes
from audit.journal.evenements import PolitiqueModifiee
from data.catalogue.certification import fichier_certifiees
from data.configuration import Configuration, configuration
from data.environnement import dans_le_dossier, dossier
from data.erreurs import ErreurConfiguration
from data.fichiers import etat_du_fichier, lire_toml
from garde_fous.acces.utilisateur import SYSTEME

CONFIGURATION = "vigie.toml"
_MIGRATIONS = (
    """CREATE TABLE reglages (
        fichier TEXT NOT NULL, instant BIGINT NOT NULL, contenu TEXT NOT NULL,
        PRIMARY KEY (fichier, instant))""",
)
_REGLAGES = sa.table("reglages", *map(sa.column, ("fichier", "instant", "contenu")))
_FIN_DES_TEMPS = 2**62
# What this process has already compared, by store and file.
_vus: dict[tuple[str, Path], object] = {}


def _transaction(*, ecriture: bool = False) -> AbstractContextManager[sa.Connection]:
    return stockage.transaction("reglages", _MIGRATIONS, ecriture=ecriture)


def _verrou(attente_s: float) -> FileLock:
    return FileLock(dossier() / "reglages.lock", timeout=attente_s)


def constater(source: str = "") -> None:
    """Called before the rules are used. With `source`, other sources' catalogues can wait."""
    with stockage.pannes_traduites():
        # While the lock is held, Vigie is the one who writes, or has already noticed.
        if _changes(source) and not stockage.ecriture_en_cours():
            with suppress(Timeout), _verrou(0):
                _relever(source, a_la_main=True)


@contextmanager
def modifies_par_vigie() -> Iterator[None]:
    """For a block that writes these files, and logs its own event."""
    with _verrou(-1):
        _relever("", a_la_main=True)
        try:
            yield
        finally:
            # The change is made and logged: at worst, it will be logged again as an edit by hand.
            with suppress(stockage.StockageIndisponible):
                _relever("", a_la_main=False)


def configuration_du(instant: datetime) -> Configuration | None:
    """The settings in force then; None before the first version that was kept."""
    with _transaction() as connexion:
        contenu = _version(connexion, CONFIGURATION, en_microsecondes(instant))
    return _en_configuration(contenu)


def premier_releve() -> datetime:
    with _transaction() as connexion:
        return en_instant(connexion.scalar(sa.select(sa.func.min(_REGLAGES.c.instant))) or 0)


def _en_configuration(contenu: Mapping[str, Any] | None) -> Configuration | None:
    with suppress(ValidationError):
        return None if contenu is None else Configuration.model_validate(contenu)
    return None


def _version(connexion: sa.Connection, nom: str, instant: int) -> dict[str, Any] | None:
    colonnes = _REGLAGES.c
    versions = sa.select(colonnes.contenu).where(
        colonnes.fichier == nom, colonnes.instant <= instant
    )
    texte = connexion.scalar(versions.order_by(colonnes.instant.desc()).limit(1))
    return json.loads(zlib.decompress(b64decode(texte))) if texte else None


def _changes(source: str) -> list[tuple[Path, str, object]]:
    """The files that changed on disk, each with its source and its new state."""
    try:
        sources = configuration().sources
    except ErreurConfiguration:
        return []  # Nothing runs under settings that cannot be read.
    magasin = stockage.serveur()
    fichiers = {dans_le_dossier(CONFIGURATION): ""}
    for nom in [source] if source in sources else sources:
        fichiers[fichier_certifiees(nom)] = nom
        if catalogue := sources[nom].catalogue:
            fichiers[dans_le_dossier(catalogue)] = nom
    etats = ((fichier, nom, etat_du_fichier(fichier)) for fichier, nom in fichiers.items())
    return [(f, nom, etat) for f, nom, etat in etats if _vus.get((magasin, f), "") != etat]


def _relever(source: str, *, a_la_main: bool) -> None:
    for fichier, sa_source, etat in _changes(source):
        with suppress(ErreurConfiguration):
            _comparer(fichier, sa_source, lire_toml(fichier) if etat else {}, a_la_main)
        _vus[stockage.serveur(), fichier] = etat


def _comparer(fichier: Path, source: str, lu: dict[str, Any], a_la_main: bool) -> None:
    nom = fichier.relative_to(dossier()) if fichier.is_relative_to(dossier()) else fichier
    for reglages in lu.get("sources", {}).values() if not source else ():
        if "://" in reglages.get("base", ""):
            reglages["base"] = caviarder_texte(reglages["base"])
    texte = json.dumps(lu, default=str)
    apres = json.loads(texte)
    with _transaction() as connexion:
        if _version(connexion, nom.as_posix(), _FIN_DES_TEMPS) == apres:
            return
    with _transaction(ecriture=True) as connexion:
        if (avant := _version(connexion, nom.as_posix(), _FIN_DES_TEMPS)) == apres:
            return
        # After the others, even if this server's clock is behind.
        dernier = connexion.scalar(sa.select(sa.func.max(_REGLAGES.c.instant))) or 0
        instant = max(time.time_ns() // 1000, dernier + 1)
        # Every version is kept whole, and a catalogue can be large.
        compresse = b64encode(zlib.compress(texte.encode())).decode()
        connexion.execute(_REGLAGES.insert().values((nom.as_posix(), instant, compresse)))
        if a_la_main and avant is not None:
            journal.inscrire(Contexte(SYSTEME, source), retouche(nom.as_posix(), avant, apres))


def retouche(nom: str, avant: dict[str, Any], apres: dict[str, Any]) -> PolitiqueModifiee:
    anciennes, nouvelles = dict(_a_plat(avant)), dict(_a_plat(apres))
    hier, desormais = (
        _en_configuration(c if nom == CONFIGURATION else None) for c in (avant, apres)
    )
    return PolitiqueModifiee(
        action="manuelle",
        fichier=nom,
        avant={cle: v for cle, v in anciennes.items() if nouvelles.get(cle) != v},
        apres={cle: v for cle, v in nouvelles.items() if anciennes.get(cle) != v},
        assouplissements=assouplissements(hier, desormais) if hier and desormais else (),
    )


def _a_plat(table: Mapping[str, Any], prefixe: str = "") -> Iterator[tuple[str, Any]]:
    """An empty table is kept: under a role, it opens a source."""
    for cle, valeur in table.items():
        if valeur and isinstance(valeur, Mapping):
            yield from _a_plat(valeur, f"{prefixe}{cle}.")
        else:
            yield prefixe + cle, valeur
