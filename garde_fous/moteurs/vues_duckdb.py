"""What DuckDB views read besides their neighbours: Parquet files, and their database by name."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import duckdb

from data.politique import Politique
from data.structure import citer
from garde_fous.catalogue import PREFIXE_RESERVE, CatalogueDuMoteur, Objet, colonne_de, minuscules
from garde_fous.perimetre.noms import NomsDePolitique, NomsSql
from garde_fous.sql.definitions import requete_de_vue
from garde_fous.sql.lexique import lexemes

# Only Parquet: any file at all, `.env` included, can be read as text or as CSV.
_LECTEURS = ("read_parquet", "parquet_scan")


@dataclass
class _Lectures:
    """What one view's FROM clauses name."""

    requete: str
    tables: list[list[str]] = field(default_factory=list)
    # The SQL that reads files, by the table name that stands for it in `requete`.
    lecteurs: dict[str, str] = field(default_factory=dict)
    motifs: list[str] = field(default_factory=list)


class VuesOuvertes:
    """The views that a policy allows, and those on which they rest."""

    def __init__(
        self, con: duckdb.DuckDBPyConnection, catalogue: CatalogueDuMoteur, politique: Politique
    ) -> None:
        """Runs before the connection is locked."""
        self._con, self._catalogue = con, catalogue
        self._noms = NomsSql(catalogue, catalogue.objets)
        self._lectures = {o: _lire(con, o) for o in catalogue.objets if o.vue}
        # Hidden views too: their masks protect their files.
        self._fichiers = {vue: self._trouver(lu.motifs) for vue, lu in self._lectures.items()}
        citees = map(NomsDePolitique(catalogue).chercher, politique.tables)
        self._vues = [objet for objet in citees if objet and objet.vue]
        for vue in self._vues:
            for _parties, objet in self._tables_de(vue):
                if objet.vue and objet not in self._vues:
                    self._vues.append(objet)
        self._motifs = [motif for vue in self._vues for motif in self._lectures[vue].motifs]
        self._permis = {fichier for vue in self._vues for fichier in self._fichiers[vue]}

    @property
    def chemins(self) -> list[str]:
        """DuckDB checks a pattern as it is written, then each file that it finds."""
        return sorted({*self._motifs, *self._permis})

    def perimees(self) -> bool:
        """Whether a file has come or gone."""
        try:
            return self._trouver(self._motifs) != self._permis
        except duckdb.PermissionException:
            return True

    def relayer_la_base(self) -> None:
        """Before 2.0, DuckDB kept `base.main.t` in a view. Only such tables get that name back."""
        base = self._catalogue.nom
        relayees = {
            objet
            for vue in self._vues
            for parties, objet in self._tables_de(vue)
            if parties[:-1] not in ([], [minuscules(objet.schema)])
        }
        # Under this name, they would be found with no prefix at all.
        if not relayees or minuscules(base) == "memory":
            return
        self._con.execute(f"ATTACH ':memory:' AS {citer(base)}")
        # A view can be relayed only after those that it reads.
        while relayes := {objet for objet in relayees if self._relayer(objet)}:
            relayees -= relayes

    def _relayer(self, objet: Objet) -> bool:
        schema = f"{citer(self._catalogue.nom)}.{citer(objet.schema)}"
        with suppress(duckdb.Error):  # A broken view is reported when it is queried.
            self._con.execute(
                f"CREATE SCHEMA IF NOT EXISTS {schema}; CREATE VIEW {schema}.{citer(objet.nom)}"
                f" AS FROM {self._catalogue.chemin(objet)}"
            )
            return True
        return False

    def decrire(self) -> CatalogueDuMoteur:
        """The catalogue in which files are tables, so that masks can be followed through views."""
        externes = {}
        for vue in self._vues:
            for nom, sql in self._lectures[vue].lecteurs.items():
                with suppress(duckdb.Error):  # The view then stays opaque.
                    decrites = self._con.execute(f"DESCRIBE FROM {sql}").fetchall()
                    colonnes = tuple(colonne_de(*colonne[:2]) for colonne in decrites)
                    externes[nom] = Objet(schema=PREFIXE_RESERVE, nom=nom, colonnes=colonnes)
        objets = tuple(
            replace(o, definition=lu.requete, fichiers=tuple(sorted(self._fichiers[o])))
            if (lu := self._lectures.get(o)) and lu.lecteurs
            else o
            for o in self._catalogue.objets
        )
        return replace(self._catalogue, objets=objets, externes=tuple(externes.values()))

    def _tables_de(self, vue: Objet) -> Iterator[tuple[list[str], Objet]]:
        for parties in self._lectures[vue].tables:
            if objet := self._noms.chercher(parties, vue.schema):
                yield parties, objet

    def _trouver(self, motifs: Sequence[str]) -> set[str]:
        fichiers = set()
        for motif in motifs:
            with suppress(duckdb.IOException):
                trouves = self._con.execute("FROM glob(?)", [motif]).fetchall()
                fichiers |= {fichier for (fichier,) in trouves}
        return fichiers


def _lire(con: duckdb.DuckDBPyConnection, vue: Objet) -> _Lectures:
    """With DuckDB's own parser, whose positions count bytes."""
    requete = requete_de_vue(vue.definition, "duckdb")
    ((arbre,),) = con.execute("SELECT json_serialize_sql(?)", [requete]).fetchall()
    sources: list[dict[str, Any]] = []

    def noter(noeud: dict[str, Any]) -> dict[str, Any]:
        if noeud.get("type") in ("BASE_TABLE", "TABLE_FUNCTION"):
            sources.append(noeud)
        return noeud

    json.loads(arbre, object_hook=noter)
    lectures, octets = _Lectures(requete), requete.encode()
    for source in sorted(sources, key=lambda source: -source["query_location"]):
        if source["type"] == "BASE_TABLE":
            parties = source["qualified_name"]["path"]
            lectures.tables.append([minuscules(partie) for partie in parties if partie])
            if parties[-1].lower().endswith(".parquet") and _locaux(parties[-1:]):
                lectures.lecteurs[parties[-1]] = citer(parties[-1])
                lectures.motifs.append(parties[-1])
        elif (appel := source["function"]).get("function_name") in _LECTEURS and _locaux(
            motifs := [m for a in appel["arguments"][:1] for m in _textes(a["expression"])]
        ):
            debut = source["query_location"]
            fin = debut + _longueur_de_l_appel(octets[debut:].decode())
            sql = octets[debut:fin].decode()
            octets = octets[:debut] + citer(sql).encode() + octets[fin:]
            lectures.lecteurs[sql] = sql
            lectures.motifs += motifs
    lectures.requete = octets.decode()
    return lectures


def _longueur_de_l_appel(texte: str) -> int:
    longueur = profondeur = 0
    for _genre, piece in lexemes(texte, "duckdb"):
        longueur += len(piece.encode())
        profondeur += (piece == "(") - (piece == ")")
        if piece == ")" and not profondeur:
            break
    return longueur


def _textes(expression: dict[str, Any]) -> list[str]:
    """A string or a list of strings. Anything computed gives an empty one."""
    if expression.get("function_name") == "list_value":
        return [texte for a in expression["arguments"] for texte in _textes(a["expression"])]
    litteral = expression.get("literal") or {}
    return [litteral["text"] if litteral.get("kind") == "STRING" else ""]


def _locaux(motifs: Sequence[str]) -> bool:
    return bool(motifs) and all(
        m and "://" not in m and m[:2] not in ("//", "\\\\") for m in motifs
    )
