"""SQLite. Its authorizer is the second barrier."""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import date
from itertools import groupby
from pathlib import Path

from garde_fous.catalogue import (
    PREFIXE_RESERVE,
    CatalogueDuMoteur,
    CleDeclaree,
    Objet,
    colonne_de,
    minuscules,
)
from garde_fous.erreurs import memoire_depassee
from garde_fous.moteurs.moteur import Curseur, ErreurMoteur, Moteur
from garde_fous.resultat import Parametre
from garde_fous.sql.definitions import colonnes_calculees
from garde_fous.sql.fonctions import FONCTIONS

_TABLES_VIRTUELLES = ("json_each", "json_tree")
# The authorizer sees these operators and keywords as functions.
_FONCTIONS = FONCTIONS["sqlite"] | {
    "->",
    "->>",
    "current_date",
    "current_time",
    "current_timestamp",
}
_PANNES = ("BUSY", "LOCKED", "IOERR", "CORRUPT", "CANTOPEN", "NOTADB", "READONLY")
_CELLULE_MAX = 32 << 20
_OMBRE = re.compile(r"(.+)_(content|data|idx|docsize|segments|segdir|stat|node|parent|rowid)")
_VERSION = "PRAGMA schema_version"

# An action, its table, its column or function, and the view that makes it.
_Acces = tuple[int, str, str, str]


class MoteurSqlite(Moteur):
    erreurs = (sqlite3.Error, OverflowError)
    _con: sqlite3.Connection | None = None
    _empreinte: object = None
    _version: object = None
    _permis: set[_Acces]

    @property
    def con(self) -> sqlite3.Connection:
        assert self._con
        return self._con

    def _actualiser(self) -> bool:
        # The file's own state tells that it was replaced; the version, that its tables changed.
        empreinte = self.adresse.empreinte()[:1]
        if empreinte != self._empreinte:
            self._empreinte = self._version = None
            self._ouvrir()
            self._empreinte = empreinte
        ancienne, self._version = self._version, self.con.execute(_VERSION).fetchall()
        return ancienne != self._version

    def _ouvrir(self) -> None:
        if self._con:
            self._con.close()
        uri = f"{Path(self.adresse.base).as_uri()}?mode=ro"
        attente = min(5, self.politique.delai_s / 2)
        con = self._con = sqlite3.connect(uri, uri=True, timeout=attente, isolation_level=None)
        con.text_factory = lambda octets: octets.decode(errors="replace")
        # Not `trusted_schema = OFF`: we add no function, and it breaks views that read JSON.
        con.executescript(
            "PRAGMA query_only = ON; PRAGMA temp_store = MEMORY;"
            f"PRAGMA hard_heap_limit = {self.politique.memoire_mo * 3 << 18};"
        )
        con.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _CELLULE_MAX)
        con.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        con.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000)
        # Their first use declares a table, which the authorizer would deny.
        for nom in _TABLES_VIRTUELLES:
            con.execute(f"SELECT * FROM {nom}('[]')").fetchall()

    def _lire_catalogue(self, complet: bool) -> CatalogueDuMoteur:
        self.restreindre(None)
        objets = []
        definitions = self.con.execute(
            "SELECT name, type, sql FROM sqlite_master WHERE type IN ('table', 'view')"
            r" AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY rowid"
        ).fetchall()
        for nom, genre, sql in definitions:
            try:
                objets.append(self._lire_objet(nom, genre == "view", sql))
            except sqlite3.OperationalError as cause:
                # A broken view, or a virtual table whose module is absent, spoils nothing else.
                if cause.sqlite_errorname != "SQLITE_ERROR":
                    raise
        virtuelles = {n: sql for n, _genre, sql in definitions if sql.startswith("CREATE VIRTUAL")}
        if virtuelles:
            objets = [replace(o, reflete=_refletees(o, virtuelles, objets)) for o in objets]
        return CatalogueDuMoteur(dialecte="sqlite", schemas=("main",), objets=tuple(objets))

    def _lire_objet(self, nom: str, vue: bool, sql: str) -> Objet:
        colonnes = self.con.execute(
            "SELECT name, type, pk, hidden FROM pragma_table_xinfo(?) WHERE hidden <> 1", [nom]
        ).fetchall()
        liens = self.con.execute(
            'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq',
            [nom],
        ).fetchall()
        index = self.con.execute(
            """SELECT coalesce(m.sql, (
                   SELECT group_concat('"' || replace(name, '"', '""') || '"')
                   FROM pragma_index_info(i.name)))
               FROM pragma_index_list(?) i LEFT JOIN sqlite_master m ON m.name = i.name""",
            [nom],
        ).fetchall()
        cle = sorted((c for c in colonnes if c[2]), key=lambda c: c[2])
        groupes = [list(groupe) for _id, groupe in groupby(liens, key=lambda lien: lien[0])]
        return Objet(
            schema="main",
            nom=nom,
            colonnes=tuple(colonne_de(c[0], c[1]) for c in colonnes),
            cle_primaire=tuple(c[0] for c in cle),
            liens=tuple(
                CleDeclaree(tuple(c[2] for c in g), "main", g[0][1], tuple(c[3] for c in g if c[3]))
                for g in reversed(groupes)
            ),
            vue=vue,
            definition=sql if vue else "",
            calculees=colonnes_calculees(sql, "sqlite") if any(c[3] for c in colonnes) else (),
            index=tuple(texte for (texte,) in index if texte),
            cle_est_rowid=[c[1].upper() for c in cle] == ["INTEGER"],
            sans_rowid=not vue and "ROWID" in sql.rpartition(")")[2].upper(),
        )

    def restreindre(self, sources: Sequence[str] | None) -> None:
        """Watches what the policy's subqueries, filters and views read, and allows only that."""
        if sources is None:
            self.con.set_authorizer(None)
            return
        self._permis = set()
        self.con.set_authorizer(self._apprendre)
        for source in sources:
            with suppress(sqlite3.OperationalError):  # A query on it will report the fault.
                self.con.execute(f"EXPLAIN SELECT * FROM {source}").close()
        self.con.set_authorizer(self._autoriser)

    def _apprendre(
        self, action: int, table: str | None, nom: str | None, _base: str | None, vue: str | None
    ) -> int:
        table = minuscules(table or "")
        self._permis |= {(action, table, n, v) for n, v in [(nom or "", vue or ""), ("", "")]}
        return sqlite3.SQLITE_OK

    def _autoriser(
        self, action: int, table: str | None, nom: str | None, _base: str | None, vue: str | None
    ) -> int:
        table, nom = minuscules(table or ""), nom or ""
        permis = (
            action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE)
            or (action, table, nom) == (sqlite3.SQLITE_PRAGMA, "schema_version", "")
            or (action == sqlite3.SQLITE_FUNCTION and nom in _FONCTIONS)
            or (action == sqlite3.SQLITE_READ and table.startswith(PREFIXE_RESERVE))
            or (action == sqlite3.SQLITE_READ and table in _TABLES_VIRTUELLES)
            or (action, table, "" if nom == "ROWID" else nom, "") in self._permis
            or (action, table, nom, vue) in self._permis
        )
        return sqlite3.SQLITE_OK if permis else sqlite3.SQLITE_DENY

    @contextmanager
    def _curseur(
        self, sql: str, valeurs: Sequence[Parametre], plafond: int | None
    ) -> Iterator[Curseur]:
        # SQLite stores dates as text, with a space before the time.
        liees = [str(v) if isinstance(v, date) else v for v in valeurs]
        with closing(self.con.cursor()) as curseur:
            yield curseur.execute(sql, liees)

    def _interrompre(self) -> None:
        if self._con:
            self._con.interrupt()

    def _traduire(self, cause: Exception) -> Exception:
        nom = getattr(cause, "sqlite_errorname", "").removeprefix("SQLITE_")
        if nom == "TOOBIG":
            return memoire_depassee()
        return self._indisponible(cause) if nom.startswith(_PANNES) else ErreurMoteur(str(cause))


def _refletees(
    objet: Objet, virtuelles: Mapping[str, str], objets: Sequence[Objet]
) -> tuple[tuple[str, str], ...]:
    """A full-text index names the table that it covers, and keeps its words in shadow tables."""
    noms = set()
    if sql := virtuelles.get(objet.nom):
        lues = r"(?i)(?:\bcontent\s*=|(?:vocab|aux)\s*\((?:\s*main\s*,)?)\s*([^,)]+)"
        noms = {nom.strip(" \n'\"`[]") for nom in re.findall(lues, sql)}
    elif (ombre := _OMBRE.fullmatch(objet.nom)) and ombre[1] in virtuelles:
        noms = {ombre[1]}
    return tuple(("main", o.nom) for o in objets if minuscules(o.nom) in map(minuscules, noms))


MOTEUR = MoteurSqlite
