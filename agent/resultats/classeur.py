"""A result made ready for a spreadsheet: clean numbers, months as dates, and their formats."""

import math
from typing import Any

from agent.resultats.colonnes import MOIS, decimales_des_colonnes, est_un_nombre, lire_date
from agent.resultats.entete import Entete
from data.formats import MONNAIES
from data.langue import langue_courante

Lignes = list[list[Any]]
_PREMIER_MOIS_D_EXCEL = "1900-03"


def sans_bruit(lignes: Lignes, entetes: list[Entete]) -> Lignes:
    """Adding binary fractions leaves 0.30000000000000004. A ratio keeps its true digits."""

    def nettoyer(valeur: Any, entete: Entete) -> Any:
        if entete.role != "mesure" or not isinstance(valeur, float):
            return valeur
        residu = 1e-9 if entete.unite in MONNAIES else 0
        for decimales in (2, 4, 6):
            if math.isclose(
                court := round(valeur, decimales), valeur, rel_tol=1e-13, abs_tol=residu
            ):
                return court + 0.0  # Never -0.
        return float(f"{valeur:.15g}")

    return [[*map(nettoyer, ligne, entetes)] for ligne in lignes]


def avec_libelles(lignes: Lignes, entetes: list[Entete]) -> Lignes:
    return [
        [entete.valeurs.get(str(v), v) for v, entete in zip(ligne, entetes, strict=True)]
        for ligne in lignes
    ]


def pour_excel(lignes: Lignes, entetes: list[Entete]) -> tuple[Lignes, list[str]]:
    """The rows, and each column's number format. 12.5% is 0.125 there, as formulas expect."""
    decimales = decimales_des_colonnes(lignes, entetes)
    colonnes, formats = [], []
    for position, entete in enumerate(entetes):
        valeurs, format_ = [ligne[position] for ligne in lignes], ""
        if entete.role == "mesure":
            format_ = _format(valeurs, entete.unite, decimales[position])
            if entete.unite == "%":
                valeurs = [float(f"{v / 100:.15g}") if est_un_nombre(v) else v for v in valeurs]
        elif entete.role == "temps" and all(v is None or _est_un_mois(v) for v in valeurs):
            valeurs, format_ = [v and lire_date(v) for v in valeurs], "mmm yyyy"
        colonnes.append(valeurs)
        formats.append(format_)
    return [list(ligne) for ligne in zip(*colonnes, strict=True)], formats


def _est_un_mois(valeur: object) -> bool:
    return (
        isinstance(valeur, str) and bool(MOIS.fullmatch(valeur)) and valeur >= _PREMIER_MOIS_D_EXCEL
    )


def _format(valeurs: list[Any], unite: str, decimales: int) -> str:
    nombre = "#,##0" + ("." + "0" * decimales if decimales else "")
    if any(est_un_nombre(valeur) and 0 < abs(valeur) < 0.01 for valeur in valeurs):
        nombre = "#,##0.00########"
    anglais = langue_courante() == "en"
    if unite == "%":
        return nombre + ("%" if anglais else "\\ %")
    # Between quotes, a unit is only text.
    if not (unite := unite.replace('"', "")[:40]):
        return nombre
    return f'"{unite}"{nombre}' if anglais and unite in MONNAIES else f'{nombre}" {unite}"'
