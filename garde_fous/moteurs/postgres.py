"""PostgreSQL.

The second barrier is the role's own privileges (see `droits`). Besides, each query is the body of a
SELECT, in a read-only transaction that is always rolled back, with no user schema on the path
unless one of its tables needs them.
"""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from decimal import Decimal
from itertools import islice
from typing import Any, cast

import psycopg
from psycopg import errors
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.datetime import DateLoader, TimestampLoader, TimestamptzLoader
from psycopg.types.string import TextLoader

from data.erreurs import ErreurConfiguration
from data.langue import _
from data.structure import citer, ecrire_litteral
from garde_fous.catalogue import PREFIXE_RESERVE, CatalogueDuMoteur
from garde_fous.erreurs import delai_depasse, memoire_depassee
from garde_fous.moteurs.catalogue_postgres import VUES_VERROUILLEES, lire_catalogue
from garde_fous.moteurs.cellules import LOT
from garde_fous.moteurs.moteur import Curseur, ErreurDeRedaction, ErreurMoteur, Moteur
from garde_fous.resultat import Parametre

_OPTIONS = {"connect_timeout": 5, "application_name": "vigie", "keepalives_idle": 30}
_PANNES = ("08", "53300", "57P", "58", "28", "3D")

# Without their schema on the path, their functions would not be found.
_EXTENSIONS_USUELLES = ("citext", "unaccent", "pg_trgm", "hstore")
_EXTENSIONS = """
    SELECT e.extname, n.nspname FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace
    ORDER BY 2"""
_SESSION = "SELECT current_database(), current_schemas(false), scale(1::money::numeric)"
# Any DDL rewrites one of these rows. Object ids under 16384 are the system's.
_VERSION = "SELECT " + ", ".join(
    f"(SELECT count(*) || '/' || sum(xmin::text::bigint) FROM pg_catalog.{table}"
    f" WHERE {oid} >= 16384)"
    for table, oid in [
        *((table, "oid") for table in ("pg_class", "pg_rewrite", "pg_constraint", "pg_policy")),
        ("pg_attribute", "attrelid"),
        ("pg_inherits", "inhrelid"),
    ]
)


class MoteurPostgres(Moteur):
    erreurs = (psycopg.Error,)
    _con: psycopg.Connection[Any] | None = None
    _instantane: object = None
    _version: object = None
    _verrouillees: Sequence[int] = ()
    _chemin = _chemin_large = "pg_catalog"
    # The tables that need the wider path, as a rewritten query names them.
    _exigeantes: Sequence[str] = ()

    @property
    def con(self) -> psycopg.Connection[Any]:
        assert self._con
        return self._con

    def _actualiser(self) -> bool:
        if self._con:
            # A server that has restarted is only noticed by talking to it.
            with suppress(psycopg.Error):
                return self._a_change()
            self._con.close()
        self._con = self._instantane = self._version = None
        self._con = self._ouvrir()
        return self._a_change()

    def _a_change(self) -> bool:
        if self._verrouillees and self._verrouillees != self._vues_verrouillees():
            return True
        instantane = self.con.execute("SELECT pg_catalog.txid_current_snapshot()::text").fetchone()
        if instantane == self._instantane:
            return False
        ancienne, self._version = self._version, self.con.execute(_VERSION).fetchone()
        self._instantane = instantane
        return ancienne != self._version

    def _vues_verrouillees(self) -> list[int]:
        return list(*next(self.con.execute(VUES_VERROUILLEES)))

    def _ouvrir(self) -> psycopg.Connection[Any]:
        try:
            options: dict[str, Any] = _OPTIONS | conninfo_to_dict(self.adresse.base)
        except psycopg.ProgrammingError:
            raise ErreurConfiguration(
                _("L'adresse de la base est mal formée."),
                _("Encodez les caractères spéciaux du mot de passe (%40 pour @)."),
            ) from None
        options["client_encoding"] = "utf8"
        # No prepared statement and no session setting, so that a pooler may stand in between.
        con = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
        # Python's timedelta would turn months into days.
        con.adapters.register_loader("interval", TextLoader)
        for nom, chargeur in _DATES.items():
            con.adapters.register_loader(nom, chargeur)
        return con

    @contextmanager
    def _transaction(self, delai_s: float, **autres: str) -> Iterator[None]:
        # The server's own time-out comes just after ours, in case this process is killed.
        delai_ms = int(delai_s * 1000) + 300
        reglages = {
            "search_path": "pg_catalog",
            "timezone": ecrire_litteral(self.fuseau),
            "standard_conforming_strings": "on",
            "datestyle": "ISO",
            "statement_timeout": delai_ms,
            "idle_in_transaction_session_timeout": delai_ms,
            "jit": "off",
            **autres,
        }
        try:
            locaux = "".join(f"; SET LOCAL {nom} = {valeur}" for nom, valeur in reglages.items())
            self.con.execute(f"BEGIN READ ONLY{locaux}".encode())
            yield
        finally:
            try:
                self.con.execute("ROLLBACK")
            except psycopg.Error:
                self.con.close()

    def _lire_catalogue(self, complet: bool) -> CatalogueDuMoteur:
        ((base, schemas, decimales),) = self.con.execute(_SESSION)
        self.con.adapters.register_loader("money", _monnaie(decimales))
        extensions = self.con.execute(_EXTENSIONS).fetchall()
        self._chemin = _chemin([s for nom, s in extensions if nom in _EXTENSIONS_USUELLES])
        self._chemin_large = _chemin([*schemas, *(schema for _nom, schema in extensions)])
        # A lock may still be taken between the two readings.
        with self._transaction(60, lock_timeout="'2s'"):
            self._verrouillees = verrouillees = self._vues_verrouillees()
            catalogue = lire_catalogue(self.con, base, schemas, verrouillees)
        self._exigeantes = [catalogue.chemin(o) for o in catalogue.objets if o.exige_le_chemin]
        return catalogue

    def _chemin_pour(self, sql: str) -> str:
        large = any(
            nom in sql and re.search(rf"{re.escape(nom)}(?!\w)", sql) for nom in self._exigeantes
        )
        return self._chemin_large if large else self._chemin

    def essayer(self, sql: str) -> None:
        """A locked table is let off: it must not hold up the others, and fails when it is read."""
        reglages = {"search_path": self._chemin_pour(sql), "lock_timeout": "'50ms'"}
        try:
            with self._transaction(self.politique.delai_s, **reglages):
                _Flux(self.con, sql, (), 0).close()
        except errors.LockNotAvailable:
            return
        except psycopg.Error as cause:
            raise self._traduire(cause) from None

    @contextmanager
    def _curseur(
        self, sql: str, valeurs: Sequence[Parametre], plafond: int | None
    ) -> Iterator[Curseur]:
        with (
            self._transaction(self.politique.delai_s, search_path=self._chemin_pour(sql)),
            closing(_Flux(self.con, sql, valeurs, plafond)) as flux,
        ):
            yield flux

    def _interrompre(self) -> None:
        if con := self._con:
            con.cancel_safe(timeout=1)

    def _traduire(self, cause: Exception) -> Exception:
        assert isinstance(cause, psycopg.Error)
        if isinstance(cause, errors.QueryCanceled):
            return delai_depasse(self.politique.delai_s)
        if isinstance(cause, errors.OutOfMemory | errors.ConfigurationLimitExceeded):
            return memoire_depassee()
        if self.con.closed or (cause.sqlstate or "").startswith(_PANNES):
            return self._indisponible(cause)
        # The detail and the context may quote rows.
        diagnostic = (cause.diag.message_primary or str(cause), cause.diag.message_hint)
        classe = ErreurDeRedaction if (cause.sqlstate or "").startswith("42") else ErreurMoteur
        return classe(". ".join(filter(None, diagnostic)))


class _Flux:
    """A query's rows as they come. Not a server cursor, which never runs in parallel."""

    def __init__(
        self,
        con: psycopg.Connection[Any],
        sql: str,
        valeurs: Sequence[Parametre],
        plafond: int | None,
    ) -> None:
        # Materialized, the query is planned as if it stood alone, yet stops at the limit.
        debut = f"WITH {PREFIXE_RESERVE} AS MATERIALIZED ({sql}\n) TABLE {PREFIXE_RESERVE} LIMIT"
        # A raw cursor takes $1, and leaves the % of a LIKE alone. A stream takes one statement.
        curseur = psycopg.RawCursor(con)
        texte = f"{debut} {'ALL' if plafond is None else plafond}".encode()
        self._lignes = cast(
            Generator[Any, None, None], curseur.stream(texte, valeurs or None, size=LOT)
        )
        # A row ahead, so that reading the last one ends the stream, which is otherwise cancelled.
        self._avance = list(islice(self._lignes, 1))
        if not self._avance:
            # An empty stream does not tell its columns.
            curseur.execute(f"{debut} 0".encode(), valeurs or None)
        self.description = curseur.description

    def fetchmany(self, taille: int, /) -> list[Any]:
        lot = [*self._avance, *islice(self._lignes, taille)]
        self._avance = lot[taille:]
        return lot[:taille]

    def close(self) -> None:
        self._lignes.close()


def _chemin(schemas: Sequence[str]) -> str:
    return ", ".join(map(citer, dict.fromkeys(["pg_catalog", *schemas])))


def _monnaie(decimales: int) -> type[Loader]:
    class Monnaie(Loader):
        """Signs and separators follow the server's locale: `-$1,234.50`, `(1.234,50 €)`."""

        def load(self, data: Buffer) -> Decimal:
            texte = bytes(data).decode()
            signe = "-" if re.search("[-(\N{MINUS SIGN}]", texte) else ""
            return Decimal(f"{signe}{re.sub('[^0-9]', '', texte)}E-{decimales}")

    return Monnaie


def _tolerant(chargeur: Any) -> Any:
    class Tolerant(chargeur):  # type: ignore[misc]
        """Leaves as text the dates that Python has not: `infinity`, years before 1."""

        def load(self, data: Buffer) -> Any:
            try:
                return super().load(data)
            except psycopg.DataError:
                return bytes(data).decode()

    return Tolerant


_DATES = {
    "date": _tolerant(DateLoader),
    "timestamp": _tolerant(TimestampLoader),
    "timestamptz": _tolerant(TimestamptzLoader),
}
MOTEUR = MoteurPostgres
