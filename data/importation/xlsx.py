"""What an .xlsx sheet holds besides the values that calamine returns: formats and errors."""

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from data.importation.limites import CELLULES_FEUILLE_MAX, verifier_dimensions

_CLASSEUR, _STYLES = "xl/workbook.xml", "xl/styles.xml"
_FORMATS_INTEGRES = {"9": "0%", "10": "0.00%"}
# A cell that has content. Regular expressions are ten times quicker here than an XML parser.
_CELLULE = rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"%s[^>]*(?<!/)>'
_SANS_RESULTAT = rb"<f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>"


@dataclass(frozen=True)
class Affichage:
    pourcentages: frozenset[int] = frozenset()
    # The cells whose format adds leading zeros, as for postcodes, and their digit count.
    zeros: dict[tuple[int, int], int] = field(default_factory=dict)
    erreurs: list[str] = field(default_factory=list)
    sans_resultat: list[str] = field(default_factory=list)


def inspecter_feuille(archive: ZipFile, nom: str) -> Affichage:
    if _CLASSEUR not in archive.namelist():
        return Affichage()
    xml = archive.read(_chemin(archive, nom))

    def cellules(attributs: bytes = b"", contenu: bytes = b"") -> list[tuple[bytes, bytes]]:
        return re.findall(_CELLULE % attributs + contenu, xml)

    def references(trouvees: list[tuple[bytes, bytes]]) -> list[str]:
        return [(lettres + numero).decode() for lettres, numero in trouvees]

    # calamine allocates the whole rectangle: one stray cell far away could end the process.
    colonnes, lignes = set(), 0
    for cellule in re.finditer(_CELLULE % b"", xml):
        colonnes.add(cellule[1])
        lignes = max(lignes, int(cellule[2]))
    verifier_dimensions(lignes, max(map(_position, colonnes), default=0) + 1, CELLULES_FEUILLE_MAX)

    pourcentages: set[int] = set()
    zeros: dict[tuple[int, int], int] = {}
    for format_, styles in _styles_par_format(archive).items():
        chiffres = re.sub(r'"[^"]*"|\\.|\[[^]]*]| ', "", format_)
        code = re.fullmatch(r"0[0#]+", chiffres)
        if not code and "%" not in chiffres:
            continue
        trouvees = cellules(rb'[^>]*? s="(?:%s)"' % "|".join(styles).encode(), rb"(?:<f.*?>)*?<v>")
        if code:
            zeros |= {(int(n) - 1, _position(lettres)): len(chiffres) for lettres, n in trouvees}
        else:
            pourcentages |= set(map(_position, {lettres for lettres, _numero in trouvees}))
    return Affichage(
        frozenset(pourcentages),
        zeros,
        references(cellules(rb'[^>]*? t="e"')) if b't="e"' in xml else [],
        references(cellules(rb'(?![^>]*t="str")', _SANS_RESULTAT)) if b"<f" in xml else [],
    )


def _position(lettres: bytes) -> int:
    return sum((lettre - 64) * 26**rang for rang, lettre in enumerate(reversed(lettres))) - 1


def _chemin(archive: ZipFile, nom: str) -> str:
    feuilles = fromstring(archive.read(_CLASSEUR)).iterfind("{*}sheets/{*}sheet")
    liens = {
        feuille.get("name"): valeur
        for feuille in feuilles
        for attribut, valeur in feuille.items()
        if attribut.endswith("}id")
    }
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    cible = {lien.get("Id"): lien.get("Target", "") for lien in relations}[liens[nom]]
    return cible[1:] if cible.startswith("/") else f"xl/{cible}"


def _styles_par_format(archive: ZipFile) -> dict[str, list[str]]:
    if _STYLES not in archive.namelist():
        return {}
    racine = fromstring(archive.read(_STYLES))
    formats = _FORMATS_INTEGRES | {
        format_.get("numFmtId", ""): format_.get("formatCode", "")
        for format_ in racine.iterfind("{*}numFmts/{*}numFmt")
    }
    styles: dict[str, list[str]] = {}
    for numero, style in enumerate(racine.iterfind("{*}cellXfs/{*}xf")):
        styles.setdefault(formats.get(style.get("numFmtId", ""), ""), []).append(str(numero))
    return styles
