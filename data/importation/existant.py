"""What an imported source holds, as its database says."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from data.annotations import lire_annotation
from data.importation.vocabulaire import mots_du_nom
from data.origine import Origine, nom_d_origine
from data.provenance import FichierImporte, Provenance, lire_provenance, ouvrir
from data.structure import citer

_AUTRE_DATE = re.compile(
    r"naiss|birth|echeance|due|expir|export|extraction|edition|\bfin\b|\bend\b"
)


@dataclass
class TableStockee:
    nom: str
    # DuckDB's type and the comment of each column, in order.
    types: dict[str, str] = field(default_factory=dict)
    commentaires: dict[str, str] = field(default_factory=dict)
    cle: str = ""
    provenance: Provenance = field(default_factory=Provenance)
    # Columns that a file which has just been added did not have.
    manquantes: set[str] = field(default_factory=set)

    @property
    def lignes(self) -> int:
        return sum(apport.lignes for apport in self.provenance.fichiers)

    @property
    def colonnes(self) -> list[str]:
        """Those that came from the files."""
        return [nom for nom in self.types if not nom_d_origine(self.commentaires[nom])]

    def origine(self, sorte: Origine) -> str | None:
        return next(
            (n for n, note in self.commentaires.items() if nom_d_origine(note) == sorte), None
        )

    def date(self, parmi: Iterable[str] | None = None) -> str | None:
        """The column that says when a row happened."""
        noms = set(self.types if parmi is None else parmi)
        dates = [n for n, t in self.types.items() if n in noms and t.startswith(("DATE", "TIMEST"))]
        return min(dates, key=lambda nom: bool(_AUTRE_DATE.search(mots_du_nom(nom))), default=None)


@dataclass
class BaseImportee:
    tables: dict[str, TableStockee] = field(default_factory=dict)
    # Each view that restates a cross table, with that table.
    vues: dict[str, str] = field(default_factory=dict)

    @property
    def noms(self) -> list[str]:
        return [*self.tables, *self.vues]


def lire_contenu(connexion: duckdb.DuckDBPyConnection, fichiers: Mapping[str, str]) -> BaseImportee:
    """`fichiers` is all that older imports recorded of where tables came from."""
    ici = "database_name = current_database() AND schema_name = 'main'"
    vues = connexion.sql(f"SELECT view_name, comment FROM duckdb_views() WHERE {ici}").fetchall()
    contenu = BaseImportee(vues={vue: lire_annotation(note or "").deplie for vue, note in vues})
    colonnes = defaultdict(list)
    for table, *colonne in connexion.sql(
        "SELECT table_name, column_name, data_type, coalesce(comment, '') FROM duckdb_columns()"
        f" WHERE {ici} ORDER BY table_oid, column_index"
    ).fetchall():
        colonnes[table].append(colonne)
    cles = dict(
        connexion.sql(
            "SELECT table_name, constraint_column_names[1] FROM duckdb_constraints()"
            f" WHERE {ici} AND constraint_type = 'PRIMARY KEY'"
        ).fetchall()
    )
    provenances = lire_provenance(connexion)
    for nom in (nom for nom in colonnes if nom not in contenu.vues):
        if nom not in provenances:
            ((lignes,),) = connexion.sql(f"SELECT count(*) FROM {citer(nom)}").fetchall()
            fichier = fichiers.get(nom, nom)
            apport = FichierImporte(fichier=fichier, lignes=lignes, etiquette=fichier)
            provenances[nom] = Provenance(fichiers=[apport])
        contenu.tables[nom] = TableStockee(
            nom,
            {colonne: type_ for colonne, type_, _note in colonnes[nom]},
            {colonne: note for colonne, _type, note in colonnes[nom]},
            cles.get(nom, ""),
            provenances[nom],
        )
    return contenu


def contenu_de(base: Path, fichiers: Mapping[str, str]) -> BaseImportee | None:
    """None when the file is missing or cannot be opened."""
    with suppress(duckdb.Error), ouvrir(base) as connexion:
        return lire_contenu(connexion, fichiers)
    return None
