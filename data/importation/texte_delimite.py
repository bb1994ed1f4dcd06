"""Reads CSV and its relatives as a grid, row for row and cell for cell as a spreadsheet would."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, BinaryIO, cast

import numpy as np
import pyarrow as pa
import pyarrow.csv
from bs4 import UnicodeDammit

from data.importation.colonnes import nettoyer, rendre_la_memoire
from data.importation.limites import verifier_dimensions
from data.importation.modeles import SEPARATEURS, ErreurImport, Grille, Options, Remarque
from data.langue import _

_TAILLE_EXTRAIT = 2**20
_LIGNES_EXTRAIT = 300
# Arrow needs each row to fit in a block.
_PETIT_BLOC, _GRAND_BLOC = 2**21, 2**24
_ENCODAGES = ("utf-8", "cp1252", "latin-1")
# What stands before the first row: a second byte order mark, or Excel's `sep=;`.
_DECLARATION = re.compile(r'\ufeff*(?:"?sep=([^\r\n"])"?[;,\t ]*(?=[\r\n]))?', re.IGNORECASE)
_VIRGULE_DECIMALE = re.compile(r"[^,]*\d,\d+\s*[^\d,]{0,4}")

csv.field_size_limit(2**31 - 1)
# It takes an empty file for one that it could not decode, and says so on standard error.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


@dataclass(frozen=True)
class _Texte:
    """A text left in its file: in memory, it would weigh as much again as its cells."""

    flux: io.BufferedIOBase
    encodage: str = "utf-8"
    debut: int = 0

    def octets(self) -> io.BufferedIOBase:
        self.flux.seek(self.debut)
        return self.flux

    @contextmanager
    def lignes(self) -> Iterator[io.TextIOWrapper]:
        lignes = io.TextIOWrapper(cast(BinaryIO, self.octets()), self.encodage, newline="")
        try:
            yield lignes
        finally:
            lignes.detach()

    def extrait(self) -> str:
        with self.lignes() as lignes:
            return lignes.read(_TAILLE_EXTRAIT)


def lire_texte_delimite(
    flux: io.BufferedIOBase, options: Options, remarques: list[Remarque]
) -> Grille:
    decode, encodage, marque = _decoder(flux.read(), remarques)
    declaration = _DECLARATION.match(decode[:_TAILLE_EXTRAIT])
    entete, declare = declaration.group(0, 1) if declaration else ("", None)
    texte = _Texte(flux, encodage, marque + len(entete.encode(encodage)))
    # With no quote, a row is a line.
    lignes = _compter_les_lignes(decode) if '"' in decode and not options.sans_guillemets else 0
    bloc = _taille_de_bloc(decode)
    del decode
    separateur = options.separateur or declare or _choisir_separateur(texte.extrait())
    dialecte: dict[str, Any] = {"delimiter": separateur}
    if options.sans_guillemets:
        dialecte["quoting"] = csv.QUOTE_NONE
    else:
        texte = _normaliser_guillemets(texte, separateur)
    largeur = _largeur_usuelle(_decouper(texte.extrait(), dialecte)) or 1
    colonnes, irregulieres = _charger(texte, dialecte, largeur, bloc)
    rendre_la_memoire()
    if len(colonnes[0]) < lignes:
        _verifier_guillemets(texte, separateur)
    for position in range(len(colonnes)):
        colonnes[position] = nettoyer(colonnes[position])
    return Grille(
        cellules=pa.table(colonnes, list(map(str, range(len(colonnes))))),
        separateur=separateur,
        largeur=largeur,
        irregulieres=irregulieres,
    )


def _decoder(octets: bytes, remarques: list[Remarque]) -> tuple[str, str, int]:
    """The text, its encoding, and the length of its byte order mark."""
    # Takes the first encoding that fits, as any bytes do Latin-1. A view saves it a copy.
    lecture = UnicodeDammit(cast(bytes, memoryview(octets)), user_encodings=_ENCODAGES)
    texte, encodage = lecture.unicode_markup or "", lecture.original_encoding or "utf-8"
    if not texte:
        raise ErreurImport("vide", _("Le fichier est vide."), _("Exportez-le à nouveau."))
    if encodage == "latin-1" or "\0" in texte[:4]:
        raise ErreurImport(
            "encodage",
            _("Ce n'est pas un texte en UTF-8, en Windows-1252 ou en UTF-16 avec BOM."),
            _("Enregistrez-le à nouveau au format « CSV UTF-8 »."),
        )
    if encodage == "cp1252":
        remarques.append(Remarque(_("Le texte n'étant pas en UTF-8, il est lu en Windows-1252.")))
    return texte, encodage, len(octets) - len(lecture.markup)


def _compter_les_lignes(texte: str) -> int:
    return max(texte.count("\n"), texte.count("\r")) + (texte[-1] not in "\r\n")


def _taille_de_bloc(texte: str) -> int:
    """Small blocks cost less memory, but a map outline in one cell can take several megabytes."""
    pas = _PETIT_BLOC // 8
    courtes = all(texte.find("\n", d, d + pas) >= 0 for d in range(0, len(texte) - pas, pas))
    return _PETIT_BLOC if courtes else _GRAND_BLOC


def _decouper(extrait: str, dialecte: dict[str, Any]) -> list[list[str]]:
    lignes = csv.reader(io.StringIO(extrait, newline=""), **dialecte)
    return list(islice((ligne for ligne in lignes if "".join(ligne).strip()), _LIGNES_EXTRAIT))


def _largeur_usuelle(lignes: list[list[str]]) -> int:
    largeurs = Counter(len(ligne) for ligne in lignes if len(ligne) > 1)
    return max(largeurs, key=lambda largeur: (largeurs[largeur], largeur), default=0)


@dataclass(frozen=True)
class _Decoupage:
    """How the start of the file looks when cut at one separator."""

    separateur: str
    lignes: list[list[str]]

    @property
    def regulieres(self) -> list[list[str]]:
        largeur = _largeur_usuelle(self.lignes)
        return [ligne for ligne in self.lignes if len(ligne) == largeur]

    @property
    def coupees(self) -> int:
        """Rows cut in several fields; none if they are too few and scattered to be a table."""
        coupes = [len(ligne) > 1 for ligne in self.lignes]
        suite = max((len(list(groupe)) for coupe, groupe in groupby(coupes) if coupe), default=0)
        return sum(coupes) if suite >= 3 or 2 * sum(coupes) >= len(coupes) else 0


def _choisir_separateur(extrait: str) -> str:
    """Commas also stand in numbers and sentences, so they must do better than the others."""
    *francs, virgule = (
        _Decoupage(signe, _decouper(extrait, {"delimiter": signe, "skipinitialspace": True}))
        for signe in SEPARATEURS.values()
    )
    franc = max(francs, key=lambda essai: (essai.coupees, len(essai.regulieres)))
    if not virgule.coupees:
        return franc.separateur if franc.coupees else _separateur_d_une_colonne(francs)
    if not franc.coupees:
        return _separateur_d_une_colonne(francs) if _virgules_de_contenu(extrait) else ","
    # Under a header cut by commas alone, the other sign is part of the values.
    tete = virgule.regulieres[0]
    entete = not any(franc.separateur in cellule or len(cellule) > 60 for cellule in tete)
    prose = len(tete) == 2 and f"{tete[0]}, " in extrait
    mieux = len(virgule.regulieres) > len(franc.regulieres)
    return "," if entete and mieux and not prose else franc.separateur


def _separateur_d_une_colonne(essais: list[_Decoupage]) -> str:
    return min(essais, key=lambda essai: len(essai.regulieres)).separateur


def _virgules_de_contenu(extrait: str) -> bool:
    """One column, of numbers like `12,5` or of phrases like `Dupont, Marie`."""
    lignes = [ligne for ligne in extrait.splitlines()[:_LIGNES_EXTRAIT] if ligne.strip()]
    coupees = [ligne for ligne in lignes if "," in ligne]
    nombres = all(_VIRGULE_DECIMALE.fullmatch(ligne) for ligne in coupees)
    phrases = not any(re.search(r",\S", ligne) for ligne in coupees)
    return "," not in lignes[0] and (nombres or (phrases and "," in extrait.splitlines()[1]))


def _normaliser_guillemets(texte: _Texte, separateur: str) -> _Texte:
    """Rewrites two spellings that Arrow would misread: `a, "b"` and `"a \\"b\\""`."""
    signe, extrait = re.escape(separateur), texte.extrait()
    if '\\"' in extrait and re.search(rf'[^\\]\\"[^"{signe}\r\n]', extrait):
        with texte.lignes() as lignes:
            texte = _Texte(io.BytesIO(lignes.read().replace('\\"', '""').encode()))
    if '"' not in extrait or not re.search(rf'{signe} +"[^"{signe}\r\n]', extrait):
        return texte
    _verifier_guillemets(texte, separateur, skipinitialspace=True)
    reecrit = _Texte(io.BytesIO())
    with texte.lignes() as lignes, reecrit.lignes() as sortie:
        lues = csv.reader(lignes, delimiter=separateur, skipinitialspace=True)
        csv.writer(sortie, delimiter=separateur).writerows(lues)
    return reecrit


def _charger(
    texte: _Texte, dialecte: dict[str, Any], largeur: int, bloc: int
) -> tuple[list[pa.ChunkedArray], dict[int, int]]:
    """Arrow reads the rows of the usual width; the others are put back in their places."""
    verifier_dimensions(1, largeur)
    ecartees: dict[int, list[str]] = {}

    def ecarter(ligne: pyarrow.csv.InvalidRow) -> str:
        ecartees[ligne.number - 1] = next(csv.reader([ligne.text], **dialecte))
        return "skip"

    noms = [str(position) for position in range(largeur)]
    try:
        table = pyarrow.csv.read_csv(
            texte.octets(),
            # Arrow only numbers the rows when it reads with one thread.
            pyarrow.csv.ReadOptions(
                column_names=noms, use_threads=False, block_size=bloc, encoding=texte.encodage
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialecte["delimiter"],
                quote_char="quoting" not in dialecte and '"',
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=ecarter,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(noms, pa.string()),
                check_utf8=False,
                strings_can_be_null=True,
                null_values=[""],
            ),
        )
    except ValueError as cause:
        raise ErreurImport(
            "illisible",
            _("Le texte ne se découpe pas en lignes et en colonnes ({cause}).").format(cause=cause),
            _("Cherchez un guillemet jamais refermé, ou indiquez le séparateur."),
            "--separateur",
        ) from cause
    champs = {rang: len(ligne) for rang, ligne in ecartees.items()}
    verifier_dimensions(len(table) + len(champs), max([largeur, *champs.values()]))
    return (_reinserer(table, ecartees) if ecartees else table).columns, champs


def _reinserer(table: pa.Table, lignes: dict[int, list[str]]) -> pa.Table:
    ajouts = {
        str(position): pa.array(
            [ligne[position] if position < len(ligne) else None for ligne in lignes.values()],
            pa.string(),
        )
        for position in range(max(map(len, lignes.values())))
    }
    tout = pa.concat_tables([table, pa.table(ajouts)], promote_options="default")
    rangs = np.concatenate([np.delete(np.arange(len(tout)), list(lignes)), list(lignes)])
    return tout.take(np.argsort(rangs, kind="stable"))


def _verifier_guillemets(texte: _Texte, separateur: str, **dialecte: Any) -> None:
    """A quote that is never closed would silently swallow the rows that follow it."""
    with texte.lignes() as lignes:
        lecteur = csv.reader(lignes, delimiter=separateur, strict=True, **dialecte)
        while True:
            debut = lecteur.line_num + 1
            try:
                next(lecteur)
            except StopIteration:
                return
            except csv.Error as cause:
                if lecteur.line_num > debut:
                    message = _("Un guillemet ouvert à la ligne {ligne} n'est pas refermé.")
                    raise ErreurImport(
                        "guillemet",
                        message.format(ligne=debut),
                        _("Corrigez cette ligne, ou faites lire les guillemets comme du texte."),
                        "--sans-guillemets",
                    ) from cause
