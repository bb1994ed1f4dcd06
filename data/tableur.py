"""Writes rows as CSV or XLSX that a spreadsheet opens properly and never runs as a formula."""

import csv
import io
import json
import math
import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO, Any
from zoneinfo import ZoneInfo

from data.langue import langue_courante

TYPE_CSV = "text/csv"
TYPE_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

LIGNES_PAR_FEUILLE = 1_048_575
# A spreadsheet keeps 15 digits: a longer identifier must travel as text.
_ENTIER_MAX = 10**15
_FORMULE = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_DATE_ISO = re.compile(r"(?:19|2\d)\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?)?")
_INSTANT_ISO = re.compile(
    r"(?:19|2\d)\d\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-][\d:]{2,8})"
)
_SUBSTITUTS = re.compile("[\ud800-\udfff]")
_LARGEUR_DE_COLONNE = 24
# Of a block's heading, its text, and its table's headers.
_STYLES_DES_BLOCS = (
    {"bold": True, "font_size": 13, "font_color": "#0B7468"},
    {"font_color": "#44545A"},
    {"bold": True, "bottom": 1, "bg_color": "#F2F6F5", "text_wrap": True, "align": "center"},
)

Lignes = Iterable[Sequence[Any]]


def a_l_heure_de(fuseau: str, lignes: Lignes) -> Lignes:
    """Instants as that zone's clocks show them: a spreadsheet takes an offset for text."""
    zone = ZoneInfo(fuseau)

    def locale(valeur: object) -> object:
        if isinstance(valeur, str) and _INSTANT_ISO.fullmatch(valeur):
            with suppress(ValueError):
                instant = datetime.fromisoformat(valeur).astimezone(zone)
                return instant.replace(tzinfo=None).isoformat()
        return valeur

    return ([*map(locale, ligne)] for ligne in lignes)


def _texte(valeur: object) -> str:
    if isinstance(valeur, list | dict):
        valeur = json.dumps(valeur, ensure_ascii=False, default=str)
    return _SUBSTITUTS.sub("\N{REPLACEMENT CHARACTER}", str(valeur))


def _cellule_csv(valeur: object, francais: bool) -> str:
    if valeur is None:
        return ""
    if isinstance(valeur, bool):
        return (("FALSE", "TRUE"), ("FAUX", "VRAI"))[francais][valeur]
    if isinstance(valeur, int):
        return str(valeur)
    if isinstance(valeur, float | Decimal):
        nombre = f"{Decimal(str(valeur)):f}" if math.isfinite(valeur) else ""
        return nombre.replace(".", ",") if francais else nombre
    texte = _texte(valeur)
    if _DATE_ISO.fullmatch(texte):
        return texte.replace("T", " ")
    return f"'{texte}" if _FORMULE.match(texte) else texte


def ecrire_csv(flux: IO[bytes], colonnes: Sequence[str], lignes: Lignes) -> None:
    """UTF-8 with a BOM, for Excel; in French, semicolons and decimal commas."""
    francais = langue_courante() == "fr"
    texte = io.TextIOWrapper(flux, encoding="utf-8", newline="")
    try:
        texte.write("\N{BYTE ORDER MARK}")
        ecrivain = csv.writer(texte, delimiter=";" if francais else ",")
        ecrivain.writerow([_cellule_csv(nom, francais) for nom in colonnes])
        ecrivain.writerows([_cellule_csv(valeur, francais) for valeur in ligne] for ligne in lignes)
    finally:
        texte.detach()


@dataclass(frozen=True)
class BlocDeFeuille:
    """A heading, a few lines of text and a table, each if it has one."""

    titre: str = ""
    textes: Sequence[str] = ()
    colonnes: Sequence[str] = ()
    lignes: Lignes = ()
    formats: Sequence[str] = ()


class _Classeur:
    def __init__(self, flux: IO[bytes]) -> None:
        import xlsxwriter

        options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
        self.classeur = xlsxwriter.Workbook(flux, options)
        jour = "dd/mm/yyyy" if langue_courante() == "fr" else "yyyy-mm-dd"
        self.format_jour = self.classeur.add_format({"num_format": jour})
        self.format_instant = self.classeur.add_format({"num_format": f"{jour} hh:mm:ss"})
        self.gras = self.classeur.add_format({"bold": True, "bottom": 1})

    def nouvelle_feuille(self, nom: str | None = None) -> None:
        self.feuille, self.rang = self.classeur.add_worksheet(nom), 0

    def titrer(self, colonnes: Sequence[str], formats: Sequence[str], style: object) -> None:
        self.styles = {
            i: self.classeur.add_format({"num_format": f}) for i, f in enumerate(formats) if f
        }
        for position, nom in enumerate(colonnes):
            self.ecrire_texte(position, nom, style)

    def ajouter(self, ligne: Sequence[Any]) -> None:
        self.rang += 1
        for position, valeur in enumerate(ligne):
            self.ecrire(position, valeur)

    def ecrire_texte(self, position: int, valeur: object, style: object = None) -> None:
        texte = _texte(valeur)
        # XlsxWriter copies text of this shape into the file as raw XML.
        if texte.startswith("<r>") and texte.endswith("</r>"):
            texte += " "
        self.feuille.write_string(self.rang, position, texte, style)

    def ecrire(self, position: int, valeur: object) -> None:
        impose = self.styles.get(position)
        if isinstance(valeur, str) and _DATE_ISO.fullmatch(valeur):
            with suppress(ValueError):
                valeur = (date if len(valeur) == 10 else datetime).fromisoformat(valeur)
        if isinstance(valeur, bool):
            self.feuille.write_boolean(self.rang, position, valeur)
        elif isinstance(valeur, date):
            style = self.format_instant if isinstance(valeur, datetime) else self.format_jour
            self.feuille.write_datetime(self.rang, position, valeur, impose or style)
        elif isinstance(valeur, float | Decimal):
            if math.isfinite(valeur):
                self.feuille.write_number(self.rang, position, valeur, impose)
        elif isinstance(valeur, int) and abs(valeur) < _ENTIER_MAX:
            self.feuille.write_number(self.rang, position, valeur, impose)
        elif valeur not in (None, ""):
            self.ecrire_texte(position, valeur)


def ecrire_xlsx(
    flux: IO[bytes], colonnes: Sequence[str], lignes: Lignes, formats: Sequence[str] = ()
) -> None:
    """ISO dates become dates. A full sheet continues on the next; a cell holds 32,767 letters.

    `formats` are Excel's number formats, by column.
    """

    def commencer() -> None:
        sortie.nouvelle_feuille()
        sortie.feuille.freeze_panes(1, 0)
        for position, nom in enumerate(colonnes):
            sortie.feuille.set_column(position, position, min(max(len(nom) + 2, 20), 50))
        sortie.titrer(colonnes, formats, sortie.gras)

    with _classeur(flux) as sortie:
        commencer()
        for ligne in lignes:
            if sortie.rang == LIGNES_PAR_FEUILLE:
                commencer()
            sortie.ajouter(ligne)


def ecrire_classeur(
    flux: IO[bytes], feuilles: Sequence[tuple[str, Sequence[BlocDeFeuille]]]
) -> None:
    """Named sheets of blocks, laid out to be read and printed."""
    with _classeur(flux) as sortie:
        titre, texte, entete = map(sortie.classeur.add_format, _STYLES_DES_BLOCS)
        for rang, (nom, blocs) in enumerate(feuilles):
            sortie.nouvelle_feuille(_nom_de_feuille(nom, rang))
            largeur = max([4, *(len(bloc.colonnes) for bloc in blocs)])
            sortie.feuille.set_column(0, largeur - 1, _LARGEUR_DE_COLONNE)
            sortie.feuille.hide_gridlines(2)
            sortie.feuille.set_landscape()
            sortie.feuille.fit_to_pages(1, 0)
            for bloc in blocs:
                if bloc.titre:
                    sortie.ecrire_texte(0, bloc.titre, titre)
                    sortie.rang += 1
                for phrase in bloc.textes:
                    for ligne in textwrap.wrap(phrase, largeur * _LARGEUR_DE_COLONNE):
                        sortie.ecrire_texte(0, ligne, texte)
                        sortie.rang += 1
                if bloc.colonnes:
                    sortie.titrer(bloc.colonnes, bloc.formats, entete)
                    for cellules in bloc.lignes:
                        sortie.ajouter(cellules)
                    sortie.rang += 1
                sortie.rang += 1


def _nom_de_feuille(nom: str, rang: int) -> str:
    """Excel wants them distinct, within 31 characters, and without most signs."""
    mots = " ".join(re.findall(r"[\w'%-]+", nom))
    return f"{rang or ''} {mots}"[:31].strip(" '")


@contextmanager
def _classeur(flux: IO[bytes]) -> Iterator[_Classeur]:
    # Built aside: on a closed pipe or a full disk, XlsxWriter would leave its archive half open.
    with TemporaryFile() as brouillon:
        sortie = _Classeur(brouillon)
        with sortie.classeur:
            yield sortie
        brouillon.seek(0)
        shutil.copyfileobj(brouillon, flux)
