"""DuckDB.

The file is attached read-only to an empty database, under a name that no query may write. A table
that the guard did not rewrite is therefore not found: that is the second barrier. No other file
can be opened, but those that the allowed views read.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from data.langue import _
from data.structure import ecrire_litteral
from garde_fous.catalogue import PREFIXE_RESERVE, CatalogueDuMoteur, CleDeclaree, Objet, colonne_de
from garde_fous.erreurs import memoire_depassee
from garde_fous.moteurs.moteur import Curseur, ErreurMoteur, Moteur
from garde_fous.moteurs.vues_duckdb import VuesOuvertes
from garde_fous.resultat import Parametre
from garde_fous.sql.definitions import colonnes_calculees
from garde_fous.sql.syntaxe import lecture_seule

_MO_PAR_FIL = 128
_PANNES = (duckdb.IOException, duckdb.FatalException, duckdb.SerializationException)


class MoteurDuckdb(Moteur):
    erreurs = (duckdb.Error, OverflowError)
    _con: duckdb.DuckDBPyConnection | None = None
    _empreinte: object = None
    _catalogue: CatalogueDuMoteur | None = None
    _vues: VuesOuvertes

    def _actualiser(self) -> bool:
        empreinte = self.adresse.empreinte()
        change = empreinte != self._empreinte
        if change or self._con is None or self._vues.perimees():
            ancien = self._catalogue
            self.se_reposer()
            try:
                self._ouvrir()
            except BaseException:
                self.se_reposer()  # It may not be locked yet.
                raise
            self._empreinte = empreinte
            change = change or ancien != self._catalogue
        return change

    def _ouvrir(self) -> None:
        memoire = self.politique.memoire_mo
        con = self._con = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "allow_community_extensions": False,
                "python_enable_replacements": False,
                "threads": max(1, min(os.cpu_count() or 1, memoire // _MO_PAR_FIL)),
                # DuckDB counts only its buffers; the process's own limit catches the rest.
                "memory_limit": f"{memoire * 2 // 3}MiB",
                "temp_directory": "",
            }
        )
        con.execute(
            f"ATTACH {ecrire_litteral(self.adresse.base)} AS {PREFIXE_RESERVE}"
            " (TYPE duckdb, READ_ONLY); SET enable_progress_bar = false;"
            f" SET TimeZone = {ecrire_litteral(self.fuseau)};"
            f" SET file_search_path = {ecrire_litteral(str(Path(self.adresse.base).parent))}"
        )
        self._vues = VuesOuvertes(con, self._lire_les_tables(), self.politique)
        con.execute("SET allowed_paths = ?", [self._vues.chemins])
        con.execute("SET enable_external_access = false; SET lock_configuration = true")
        self._vues.relayer_la_base()
        self._catalogue = self._vues.decrire()

    def se_reposer(self) -> None:
        """An open file can be written by no other process, nor replaced on Windows."""
        con, self._con = self._con, None
        if con:
            con.close()

    def _lire_catalogue(self, complet: bool) -> CatalogueDuMoteur:
        assert self._catalogue
        return self._catalogue

    def _lire_les_tables(self) -> CatalogueDuMoteur:
        colonnes = self._par_table(
            "column_name, data_type, comment", "duckdb_columns()", "column_index"
        )
        contraintes = self._par_table(
            "constraint_type, constraint_column_names, referenced_table, referenced_column_names",
            "duckdb_constraints()",
            "constraint_index",
        )
        tables = self._par_table("false, sql, comment", "duckdb_tables()", "table_oid")
        vues = self._par_table(
            "true, sql, comment", "(SELECT view_name table_name, * FROM duckdb_views())", "view_oid"
        )
        objets = []
        for (schema, nom), [(vue, sql, description)] in (tables | vues).items():
            cles = contraintes[schema, nom]
            objets.append(
                Objet(
                    schema=schema,
                    nom=nom,
                    colonnes=tuple(colonne_de(*colonne) for colonne in colonnes[schema, nom]),
                    cle_primaire=next((tuple(c[1]) for c in cles if c[0] == "PRIMARY KEY"), ()),
                    liens=tuple(
                        CleDeclaree(tuple(c[1]), schema, c[2], tuple(c[3]))
                        for c in cles
                        if c[0] == "FOREIGN KEY"
                    ),
                    vue=vue,
                    definition=sql if vue else "",
                    calculees=colonnes_calculees(sql, "duckdb") if " AS" in sql and not vue else (),
                    description=description or "",
                )
            )
        return CatalogueDuMoteur(
            dialecte="duckdb",
            nom=Path(self.adresse.base).stem,
            prefixe=PREFIXE_RESERVE,
            schemas=("main",),
            objets=tuple(objets),
        )

    def _par_table(self, colonnes: str, source: str, ordre: str) -> dict[Any, list[Any]]:
        groupes = defaultdict(list)
        assert self._con
        for schema, table, *reste in self._con.execute(
            f"SELECT schema_name, table_name, {colonnes} FROM {source}"
            f" WHERE database_name = '{PREFIXE_RESERVE}'"
            # Imports keep their own records there.
            f" AND NOT starts_with(schema_name, '{PREFIXE_RESERVE}') ORDER BY {ordre}"
        ).fetchall():
            groupes[schema, table].append(reste)
        return groupes

    @contextmanager
    def _curseur(
        self, sql: str, valeurs: Sequence[Parametre], plafond: int | None
    ) -> Iterator[Curseur]:
        assert self._con
        # DuckDB would let COPY write to the files that views may read.
        if self._vues.chemins:
            genres = {instruction.type for instruction in self._con.extract_statements(sql)}
            if {genre.name for genre in genres} - {"SELECT", "MULTI"}:
                raise lecture_seule()
        yield self._con.execute(sql, valeurs)

    def _interrompre(self) -> None:
        if con := self._con:
            con.interrupt()

    def _traduire(self, cause: Exception) -> Exception:
        message = str(cause)
        if isinstance(cause, duckdb.OutOfMemoryException) or re.search(
            "Out of Memory Error|bad_alloc", message
        ):
            return memoire_depassee()
        if isinstance(cause, duckdb.InternalException):
            # A bug of DuckDB's on this query: the source is fine, but the connection may not be.
            self.se_reposer()
            return ErreurMoteur(_("DuckDB n'a pas su l'exécuter ; écrivez-la autrement."))
        if isinstance(cause, duckdb.PermissionException):
            return ErreurMoteur(
                _("une vue ne peut lire que des fichiers Parquet locaux, nommés en clair.")
            )
        if isinstance(cause, _PANNES) or message.startswith("Corrupt database file"):
            self.se_reposer()
            return self._indisponible(cause)
        # What follows quotes the rewritten query, or suggests tables that may be hidden.
        return ErreurMoteur(re.split(r"\s+(?:LINE \d+:|Did you mean)", message)[0])


MOTEUR = MoteurDuckdb
