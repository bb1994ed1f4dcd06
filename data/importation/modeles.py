"""What an import is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, get_args

from data.erreurs import ErreurVigie

if TYPE_CHECKING:  # The command line reads this module, and must start quickly.
    import pyarrow as pa

    from data.importation.colonnes import Rangs

TypeImporte = Literal["texte", "entier", "decimal", "date", "horodatage", "booleen"]
TYPES: tuple[TypeImporte, ...] = get_args(TypeImporte)
Marque = Literal["virgule", "point"]
OrdreDates = Literal["jma", "mja"]
SEPARATEURS = {"point-virgule": ";", "tabulation": "\t", "barre": "|", "virgule": ","}


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each one settles a question that Vigie would otherwise answer from the file."""

    table: str = ""
    feuilles: Sequence[str] = ()
    separateur: str | None = None
    sans_guillemets: bool = False
    # Counted from 1, as a spreadsheet does; 0 means that there is no header.
    ligne_entete: int | None = None
    hauteur_entete: int | None = None
    lignes_longues: Literal["garder", "ignorer"] | None = None
    tout_garder: bool = False
    # Also drops the rows that only look like totals.
    sans_totaux: bool = False
    libelles: Literal["recopier", "laisser"] | None = None
    cote_a_cote: Literal["separer", "reunir"] | None = None
    sans_depliage: bool = False
    decimale: Marque | None = None
    ordre_dates: OrdreDates | None = None
    # By `colonne` or `table.colonne`.
    types: Mapping[str, TypeImporte] = field(default_factory=dict)


@dataclass(frozen=True)
class Remarque:
    """Something skipped or assumed. `option` is the command-line option that changes it."""

    texte: str
    option: str = ""
    # The table, sheet or file that it is about.
    lieu: str = ""

    def __str__(self) -> str:
        return f"[{self.lieu}] {self.texte}" if self.lieu else self.texte


class ErreurImport(ErreurVigie):
    """A file cannot be read, or not without `option`."""

    def __init__(self, code: str, message: str, conseil: str = "", option: str = "") -> None:
        super().__init__(code, message, conseil)
        self.option = option


@dataclass(frozen=True, kw_only=True)
class Grille:
    """Cells as trimmed text, null when empty. A column is named after its place in the sheet."""

    cellules: "pa.Table"
    separateur: str = ""
    # Text files: the field count of each row that does not have `largeur` of them.
    largeur: int = 0
    irregulieres: Mapping[int, int] = field(default_factory=dict)
    # Workbooks: for each (row, column) that starts a merge, its last column.
    fusions: Mapping[tuple[int, int], int] = field(default_factory=dict)
    # Workbooks: columns holding fractional number cells, whose point is surely decimal.
    fractionnaires: frozenset[int] = frozenset()
    # Workbooks: columns holding cells formatted as durations.
    durees: frozenset[int] = frozenset()
    # Workbooks: by column, the rows whose format shows each unit.
    unites: Mapping[int, Mapping[str, "Rangs"]] = field(default_factory=dict)
    # Workbooks: each (row, column) whose formula adds up other cells of that column.
    sommes: frozenset[tuple[int, int]] = frozenset()
    # Workbooks with long gaps, which are closed up: the sheet's row for each row, from 0.
    origines: "Rangs | None" = None

    def numeros(self, rangs: "Sequence[int] | Rangs") -> "Rangs":
        """The numbers that a spreadsheet shows for these rows."""
        import numpy as np

        indices = np.asarray(rangs, np.intp)
        return (indices if self.origines is None else self.origines[indices]) + 1


@dataclass(frozen=True)
class ColonneLue:
    nom: str
    type: TypeImporte
    valeurs: "pa.ChunkedArray"
    # Its unit, or the group that the header puts it in.
    description: str = ""
    # Its values are personal data; a column that only may be is `a_examiner`.
    sensible: bool = False
    a_examiner: bool = False


@dataclass(frozen=True)
class TableLue:
    nom: str
    fichier: str
    colonnes: tuple[ColonneLue, ...]
    # Named after its sheet alone: another workbook may have one of the same name.
    nom_de_feuille: bool = False
    feuille: str = ""
    # The spreadsheet row of each of its rows, when the file has such.
    numeros: "Rangs | None" = field(default=None, compare=False)

    @property
    def lignes(self) -> int:
        return len(self.colonnes[0].valeurs)


@dataclass(frozen=True)
class FichierLu:
    """One file, read and typed. Nothing is written yet."""

    tables: tuple[TableLue, ...]
    remarques: tuple[Remarque, ...]
    # Every sheet of a workbook, read or not.
    feuilles: tuple[str, ...] = ()
    # The file's SHA-256, and how it was read.
    empreinte: str = ""
    options: Options = field(default_factory=Options)
    # The decimal mark and the order of dates, where its values prove them.
    conventions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class TableRapportee:
    nom: str
    lignes: int
    types: Mapping[str, str]


@dataclass(frozen=True)
class Rapport:
    """What a source has received."""

    tables: Sequence[TableRapportee]
    masques: Sequence[str]
    remarques: Sequence[Remarque]
