"""Years, quarters, months and days, as headers and cells name them: `03/2026`, `T1 2026`."""

import re
from dataclasses import dataclass
from datetime import date

from data.importation.dates import numero_du_mois

_AN = r"(?P<annee>(?:19|20)\d\d)"
_MOT = r"(?P<mot>[^\W\d_]{3,9})\.?"
_TRIMESTRE = r"(?:[TQ]|trim(?:estre|\.)? ?)(?P<trimestre>[1-4])"
# From the most precise, since a day also holds a month and a year.
_ECRITURES = [
    re.compile(rf"(?<![^\W_]){ecriture}(?![^\W_])", re.IGNORECASE)
    for ecriture in (
        rf"{_AN}-(?P<mois>\d\d)-(?P<jour>\d\d)(?: 00:00:00)?",
        rf"(?P<jour>\d\d?)[/.](?P<mois>\d\d?)[/.]{_AN}",
        rf"{_AN}(?:[-/_]|-?M)(?P<mois>\d\d)",
        rf"(?P<mois>\d\d?)[-/]{_AN}",
        rf"{_MOT}[-/_ ]?{_AN}",
        rf"{_AN}[-/_ ]{_MOT}",
        rf"{_MOT}[-_ ](?P<court>\d\d)",
        rf"{_TRIMESTRE}[-/_ ]?{_AN}",
        rf"{_AN}[-/_ ]?{_TRIMESTRE}",
        _MOT,
        _TRIMESTRE,
        rf"(?:FY)?{_AN}(?: ?\(\w{{1,2}}\)|\*+| \[YR\d{{4}}])?",
    )
]


@dataclass(frozen=True)
class PeriodeNommee:
    """Zero stands for what is not said."""

    annee: int = 0
    trimestre: int = 0
    mois: int = 0
    jour: int = 0

    @property
    def grain(self) -> str:
        return next(nom for nom in ("jour", "mois", "trimestre", "annee") if getattr(self, nom))

    def __str__(self) -> str:
        suite = [f"T{self.trimestre}"] if self.trimestre else []
        suite += [f"{numero:02}" for numero in (self.mois, self.jour) if numero]
        return "-".join([str(self.annee or "-"), *suite])


def chercher_periode(texte: str) -> tuple[PeriodeNommee, str] | None:
    """The period that a text names, and the rest of that text."""
    for ecriture in _ECRITURES:
        for lu in ecriture.finditer(texte):
            if periode := _periode(lu.groupdict()):
                reste = f"{texte[: lu.start()]} {texte[lu.end() :]}".replace("( )", "")
                return periode, " ".join(reste.split()).strip(" -_/:,")
    return None


def _periode(parts: dict[str, str]) -> PeriodeNommee | None:
    numeros = {nom: int(texte) for nom, texte in parts.items() if nom != "mot"}
    if "mot" in parts:
        numeros["mois"] = numero_du_mois(parts["mot"]) or 0
    if "court" in numeros:
        numeros["annee"] = numeros["court"] + (2000 if numeros["court"] < 60 else 1900)
        del numeros["court"]
    try:
        date(numeros.get("annee", 2000), numeros.get("mois", 1), numeros.get("jour", 1))
    except ValueError:
        return None
    return PeriodeNommee(**numeros)


def lire_mois(cellule: str) -> date | None:
    """The first day of the month that the whole cell names. `mars 26` may be a day."""
    periode, reste = chercher_periode(cellule) or (None, "")
    if not periode or reste or not periode.annee or periode.grain != "mois":
        return None
    return None if re.search(r" \d\d$", cellule) else date(periode.annee, periode.mois, 1)
