"""The database behind the log, the conversations and the tickets: `audit.db`, or PostgreSQL."""

import atexit
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from audit.journal.caviardage.motifs import caviarder_texte
from audit.journal.surveillance import Surveillance
from data.environnement import dans_le_dossier, variable
from data.erreurs import ErreurVigie
from data.langue import _

# One SQL statement that both databases accept, or a function.
Migration = str | Callable[[sa.Connection], object]

ATTENTE_S = 15
_VERROU_POSTGRES = int.from_bytes(b"vigie")
_LECTURE_SQLITE, _ECRITURE_SQLITE = sa.text("BEGIN"), sa.text("BEGIN IMMEDIATE")
_LECTURE_POSTGRES = (
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;"
    # With less memory, a search checks every event of each page that holds a match.
    "SET LOCAL work_mem = '64MB';"
    # These queries are short: compiling them, or sharing them out, takes longer than they do.
    "SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0;"
    "SET LOCAL plan_cache_mode = force_custom_plan"
)
_PANNES = (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error, OSError)
_FORMATS = sa.Table(
    "formats",
    sa.MetaData(),
    sa.Column("composant", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, nullable=False),
)


class StockageIndisponible(ErreurVigie):
    """Nothing can be recorded, so nothing may be shown."""

    def __init__(self, cause: str, conseil: str = "") -> None:
        super().__init__(
            "stockage_indisponible",
            _("Le journal d'audit est indisponible : {cause}.").format(cause=cause.rstrip(".")),
            conseil
            or _(
                "Vigie ne répond pas sans journal. Vérifiez son emplacement, ses droits d'accès "
                "et l'espace libre, puis réessayez."
            ),
        )
        self.args = (cause, conseil)


class _Stockage:
    """Readers share a pool; writers take turns on one connection, whose cache stays warm."""

    def __init__(self, adresse: str | Path) -> None:
        self.adresse = adresse
        self.verrou = threading.RLock()
        self.a_jour: set[tuple[str, int]] = set()
        self.surveillance: Surveillance | None = None
        self.archive = _est_une_archive(adresse)
        creer = _moteur_sqlite if isinstance(adresse, Path) else _moteur_postgres
        self.lecteur = creer(str(adresse), pool_size=4, max_overflow=28)
        self.ecrivain = creer(str(adresse), pool_size=1, max_overflow=0)
        self._gardee: sa.Connection | None = None
        if isinstance(adresse, Path) and not self.archive:
            adresse.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not adresse.exists():
                adresse.touch(mode=0o600)
            # Switching to WAL fails at once, without waiting, if another process is doing it.
            with FileLock(adresse.with_suffix(".lock")), self.ecrivain.connect() as connexion:
                connexion.exec_driver_sql("PRAGMA journal_mode = WAL")
                # The first read creates the WAL file, which lasts as long as this connection.
                connexion.exec_driver_sql("PRAGMA schema_version").all()
                self.surveillance = Surveillance(adresse)
            self._gardee = self.ecrivain.connect()

    def connexion_d_ecriture(self) -> AbstractContextManager[sa.Connection]:
        """A server's is checked by its pool; for a file, that trip costs as much as a write."""
        return nullcontext(self._gardee) if self._gardee else self.ecrivain.connect()

    @contextmanager
    def lire(self) -> Iterator[sa.Connection]:
        with self.lecteur.connect() as connexion:
            if isinstance(self.adresse, Path):
                executer(connexion, _LECTURE_SQLITE)
            else:
                connexion.exec_driver_sql(_LECTURE_POSTGRES)
            yield connexion

    @contextmanager
    def ecrire(self, durable: bool) -> Iterator[sa.Connection]:
        if self.archive:
            raise OSError(_("{fichier} est en lecture seule").format(fichier=self.adresse))
        suites: dict[Callable[[], object], None] = {}
        with self.verrou, self.connexion_d_ecriture() as connexion, connexion.begin():
            if self.surveillance:
                self.surveillance.controler()
                executer(connexion, _ECRITURE_SQLITE)
            else:
                connexion.exec_driver_sql(
                    f"SET LOCAL lock_timeout = '{ATTENTE_S}s';"
                    # A server that freezes while it holds the lock must not stop the others.
                    f"SET LOCAL idle_in_transaction_session_timeout = '{ATTENTE_S}s';"
                    f"SELECT pg_advisory_xact_lock({_VERROU_POSTGRES})"
                )
            _fil.ecriture, _fil.suites = connexion, suites
            try:
                yield connexion
            finally:
                _fil.ecriture = None
        # Outside the lock, so that other writers do not wait for the disk.
        if self.surveillance and durable:
            self.surveillance.synchroniser()
        for suite in suites:
            suite()

    def fermer(self) -> None:
        with self.verrou:
            if self._gardee:
                self._gardee.close()
                self._gardee = None
            self.lecteur.dispose()
            self.ecrivain.dispose()
            if self.surveillance:
                self.surveillance.fermer()


def executer(
    connexion: sa.Connection, ordre: sa.TextClause, *lots: Mapping[str, Any]
) -> Sequence[Sequence[Any]]:
    """For the statements of every question: on SQLite, SQLAlchemy costs four times as much.

    It runs once for each of the `lots`, and gives its rows as plain tuples.
    """
    if connexion.dialect.name != "sqlite":
        resultat = connexion.execute(ordre, lots or None)
        return resultat.all() if resultat.returns_rows else []
    curseur = connexion.connection.cursor()
    if len(lots) > 1:
        curseur.executemany(ordre.text, lots)
    else:
        curseur.execute(ordre.text, *lots)
    return curseur.fetchall()


class _Fil(threading.local):
    ecriture: sa.Connection | None = None
    suites: dict[Callable[[], object], None]


_fil = _Fil()
_ouverture = threading.RLock()
_courant: _Stockage | None = None


def _est_une_archive(adresse: str | Path) -> bool:
    """A file that can be read, but neither written nor given a lock or a WAL beside it."""
    return (
        isinstance(adresse, Path)
        and adresse.is_file()
        and not all(
            os.access(c, os.W_OK) and c.stat().st_mode & 0o222 for c in (adresse, adresse.parent)
        )
    )


def _moteur_sqlite(fichier: str, **options: Any) -> sa.Engine:
    url = sa.URL.create("sqlite", database=fichier)
    if _est_une_archive(Path(fichier)):
        # `immutable` needs no other file, but would ignore the commits that a WAL still holds.
        mode = {"mode": "ro"} if Path(f"{fichier}-wal").exists() else {"immutable": "1"}
        url = url.set(database=Path(fichier).as_uri(), query={"uri": "true", **mode})
    moteur = sa.create_engine(
        url,
        # Transactions are begun by hand, to choose when the write lock is taken.
        connect_args={"isolation_level": None, "timeout": ATTENTE_S},
        pool_use_lifo=True,
        **options,
    )

    @sa.event.listens_for(moteur, "connect")
    def regler(connexion: sqlite3.Connection, _fiche: object) -> None:
        # A byte that is not UTF-8 must break its event's seal, not the reading of the log.
        connexion.text_factory = partial(str, encoding="utf-8", errors="backslashreplace")
        connexion.execute("PRAGMA synchronous = NORMAL")
        connexion.execute("PRAGMA secure_delete = ON")
        connexion.execute("PRAGMA journal_size_limit = 16000000")

    return moteur


def _moteur_postgres(adresse: str, **options: Any) -> sa.Engine:
    conseil = _("Écrivez postgresql://utilisateur:secret@hôte/base, ou retirez cette variable.")
    try:
        url = sa.make_url(adresse)
        if url.get_backend_name() not in ("postgres", "postgresql"):
            raise ValueError
        return sa.create_engine(
            url.set(drivername="postgresql+psycopg", query={"connect_timeout": "5", **url.query}),
            pool_pre_ping=True,
            # Behind a pooler, each transaction may run on another server connection.
            connect_args={"prepare_threshold": None},
            **options,
        )
    except (sa.exc.ArgumentError, ValueError):
        raise StockageIndisponible(
            _("VIGIE_STOCKAGE n'est pas une adresse PostgreSQL"), conseil
        ) from None
    except ImportError as cause:
        raise StockageIndisponible(
            _("le pilote PostgreSQL n'est pas installé"),
            _("Depuis le dossier de Vigie : pip install '.[{extra}]'").format(extra="postgres"),
        ) from cause


@contextmanager
def pannes_traduites() -> Iterator[None]:
    try:
        yield
    except _PANNES as cause:
        # SQLAlchemy's own text quotes the statement and its values.
        detail = str(getattr(cause, "orig", cause)).partition("\n")[0]
        raise StockageIndisponible(caviarder_texte(detail)) from cause


def _stockage() -> _Stockage:
    global _courant
    adresse = variable("VIGIE_STOCKAGE") or dans_le_dossier("audit.db")
    with _ouverture:
        if (
            _courant is None
            or _courant.adresse != adresse
            or (_courant.archive and not _est_une_archive(adresse))
        ):
            fermer()
            _courant = _Stockage(adresse)
        return _courant


@atexit.register
def fermer() -> None:
    """Releases the database; the next transaction opens it again."""
    global _courant
    with _ouverture:
        if _courant:
            _courant.fermer()
        _courant = None


def moteur() -> sa.Engine:
    with pannes_traduites():
        return _stockage().lecteur


def est_une_archive() -> bool:
    with pannes_traduites():
        return _stockage().archive


def compacter(tables: Sequence[str]) -> None:
    """Rewrites the files, so that nothing of a changed row stays in their free space or the WAL."""
    with pannes_traduites():
        stockage = _stockage()
        with stockage.verrou, stockage.connexion_d_ecriture() as connexion:
            if not stockage.surveillance:
                autonome = connexion.execution_options(isolation_level="AUTOCOMMIT")
                autonome.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(tables)}")
                return
            with connexion.begin():
                connexion.exec_driver_sql("VACUUM")
                genee = connexion.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            if genee:
                raise StockageIndisponible(
                    _("une longue lecture empêche de nettoyer ses fichiers"),
                    _("Le texte n'est plus lisible dans Vigie. Relancez l'effacement pour finir."),
                )


def serveur() -> str:
    """Names the PostgreSQL store, without its credentials; empty for `audit.db`."""
    with pannes_traduites():
        url = _stockage().lecteur.url
    if url.get_backend_name() == "sqlite":
        return ""
    return f"{url.host or url.query.get('host')}:{url.port or 5432}/{url.database}"


def synchroniser() -> None:
    """Makes every commit so far survive a power cut, as PostgreSQL's always do."""
    with pannes_traduites():
        if surveillance := _stockage().surveillance:
            surveillance.synchroniser()


def ecriture_en_cours() -> bool:
    return _fil.ecriture is not None


def apres_validation(suite: Callable[[], object]) -> None:
    """Inside a write transaction: runs `suite` once, when it has committed."""
    _fil.suites[suite] = None


@contextmanager
def transaction(
    composant: str, migrations: Sequence[Migration], *, ecriture: bool, durable: bool = True
) -> Iterator[sa.Connection]:
    """A snapshot to read, or the only write transaction among all threads and processes.

    Inside a write transaction, another one joins it: both commit, or neither. Every commit
    survives the death of the process; a `durable` one also survives a power cut.
    """
    with pannes_traduites(), ExitStack() as pile:
        stockage = _stockage()
        format_ = (composant, len(migrations))
        if englobante := _fil.ecriture:
            if format_ not in stockage.a_jour:
                _migrer(englobante, composant, migrations)
            yield englobante
            return
        if format_ not in stockage.a_jour:
            with stockage.lire() as connexion:
                en_retard = _version(connexion, composant, migrations) < len(migrations)
            # Every format keeps what verification reads, so an archive is read as it is.
            if en_retard and not stockage.archive:
                with stockage.ecrire(durable=True) as connexion:
                    _migrer(connexion, composant, migrations)
            stockage.a_jour.add(format_)
        yield pile.enter_context(stockage.ecrire(durable) if ecriture else stockage.lire())


def _version(connexion: sa.Connection, composant: str, migrations: Sequence[Migration]) -> int:
    if not sa.inspect(connexion).has_table(_FORMATS.name):
        return 0
    version: int = (
        connexion.scalar(sa.select(_FORMATS.c.version).filter_by(composant=composant)) or 0
    )
    if version > len(migrations):
        raise StockageIndisponible(
            _("il a été écrit par une version plus récente de Vigie"), _("Mettez Vigie à jour.")
        )
    return version


def _migrer(connexion: sa.Connection, composant: str, migrations: Sequence[Migration]) -> None:
    if not (restantes := migrations[_version(connexion, composant, migrations) :]):
        return
    _FORMATS.create(connexion, checkfirst=True)
    for migration in restantes:
        if isinstance(migration, str):
            connexion.execute(sa.text(migration))
        else:
            migration(connexion)
    connexion.execute(_FORMATS.delete().filter_by(composant=composant))
    connexion.execute(_FORMATS.insert().values(composant=composant, version=len(migrations)))
