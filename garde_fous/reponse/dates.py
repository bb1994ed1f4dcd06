"""Finds the days, months, quarters and half-years that a text or a stored value names."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from babel.dates import get_month_names

from data.langue import LANGUES
from data.texte import plier
from garde_fous.reponse.texte import TexteLu

# Stands for the year of a date written without one. A leap year, so that 29 February exists.
SANS_ANNEE = 4


class Intervalle(NamedTuple):
    premier: date
    dernier: date

    @classmethod
    def des_mois(cls, annee: int, mois: int = 1, duree: int = 12) -> "Intervalle":
        fin = mois + duree - 1
        return cls(date(annee, mois, 1), date(annee, fin, monthrange(annee, fin)[1]))

    @property
    def datee(self) -> bool:
        return self.premier.year != SANS_ANNEE

    @property
    def jours(self) -> int:
        return (self.dernier - self.premier).days + 1

    def contient(self, autre: "Intervalle") -> bool:
        (debut, fin), (autre_debut, autre_fin) = self._face_a(autre), autre._face_a(self)
        return debut <= autre_debut and autre_fin <= fin

    def croise(self, autre: "Intervalle") -> bool:
        (debut, fin), (autre_debut, autre_fin) = self._face_a(autre), autre._face_a(self)
        return debut <= autre_fin and autre_debut <= fin

    def borde(self, autre: "Intervalle") -> bool:
        """Whether it opens or closes `autre`, as 31 December closes a year."""
        (debut, fin), (autre_debut, autre_fin) = self._face_a(autre), autre._face_a(self)
        return (debut == autre_debut or fin == autre_fin) and autre.contient(self)

    def soutient(self, dite: "Intervalle") -> bool:
        """A date vouches for its month and its year; a period, for its first and last days too."""
        return (self.datee or not dite.datee) and (dite.contient(self) or dite.borde(self))

    def _face_a(self, autre: "Intervalle") -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Its two ends, without their year if either period lacks one."""
        premier, dernier = self
        if self.datee and autre.datee:
            return (premier.toordinal(),), (dernier.toordinal(),)
        if premier.year != dernier.year:
            return (1, 1), (12, 31)
        fin_de_mois = dernier.day == monthrange(dernier.year, dernier.month)[1]
        return (premier.month, premier.day), (dernier.month, 31 if fin_de_mois else dernier.day)


class Date(NamedTuple):
    debut: int
    fin: int
    # Two for `03/04/2025`, none for a day that does not exist.
    lectures: tuple[Intervalle, ...]
    # A month or a quarter named without a digit labels figures, but is not one.
    chiffree: bool


def _noms_de_mois(langue: str) -> dict[str, int]:
    noms = (get_month_names(largeur, locale=langue) for largeur in ("abbreviated", "wide"))
    return {plier(nom).rstrip("."): mois for liste in noms for mois, nom in liste.items()}


_MOIS = {nom: mois for langue in LANGUES for nom, mois in _noms_de_mois(langue).items()}
_MOIS |= {"fev": 2, "juill": 7}
_ORDINAUX = {"premier": 1, "deuxieme": 2, "troisieme": 3, "quatrieme": 4}
_ORDINAUX |= {"first": 1, "second": 2, "third": 3, "fourth": 4}
_PIECES = {
    "MOIS": rf"(?P<mois>{'|'.join(sorted(_MOIS, key=len, reverse=True))})(?![a-z])",
    "MONTH": rf"(?P<mois>{'|'.join([*_noms_de_mois('en'), 'sept'])})(?![a-z])\.?",
    "JOUR": r"(?P<jour>[0-3]?\d|premier)(?:er|st|nd|rd|th)?",
    "AUTRE": r"(?: (?:au|et le|et|to|and|through) (?:the )?| ?- ?)"
    r"(?P<autre>[0-3]?\d)(?:st|nd|rd|th)?",
    "PUIS_AN": r"(?:\.?,?[ /-](?:de |of |de l'annee )?AN(?! ?[€%]))?",
    "AN": r"(?P<an>(?:19|20)\d\d)(?!\d|[.,]\d)",
    "FIN": r"(?![\d%€a-z]|[.,:]\d| \d{3}\b| [%€])",
}
_FORMES = (
    r"AN(?P<s>[-/.])(?P<mois>[01]?\d)(?P=s)(?P<jour>[0-3]?\d)(?:t(?=\d)|(?!\d))",
    r"(?P<an>(?:19|20)\d\d)\.(?P<mois>[01]\d)\.(?P<jour>[0-3]\d)(?!\d)",
    r"(?P<jour>[0-3]?\d)(?P<s>[-/.])(?P<ou>[0-3]?\d)(?P=s)(?P<an>(?:19|20)?\d\d)(?!\d)",
    r"AN[-/](?P<mois>0[1-9]|1[0-2])FIN",
    r"AN[ -]?(?P<part>[tq](?=[1-4])|[sh](?=[12]))(?P<rang>\d)FIN",
    r"(?P<mois>0?[1-9]|1[0-2])[/-]AN",
    r"(?:(?<=le )|(?<=du )|(?<=au )|(?<=on )|(?=0))(?P<jour>[0-3]?\d)/(?P<ou>[0-3]\d)FIN",
    r"JOUR(?:AUTRE)?(?: of |[ -])MOISPUIS_AN",
    r"MONTH (?:the )?JOUR(?:AUTRE)?FIN(?! [a-z]{4,}s\b)PUIS_AN",
    r"(?P<part>[tq](?=[1-4])|[sh](?=[12]))(?P<rang>\d)(?!\w)(?: ?'(?P<court>\d\d)\b|PUIS_AN)",
    r"(?P<rang>[1-4])(?P<part>[tq]) ?(?P<an>(?:20)?\d\d)\b",
    rf"(?P<rang>[1-4](?=[a-z])|{'|'.join(_ORDINAUX)})(?:er|e|eme|nd|st|rd|th)?[ -]"
    r"(?P<part>trimestre|quarter|semestre|half)\bPUIS_AN",
    r"(?P<part>trimestre|quarter|semestre) (?P<rang>[1-4])FINPUIS_AN",
    r"MOIS(?:(?:-| ')(?P<court>\d\d)FIN|PUIS_AN)",
)


def _compiler(forme: str) -> re.Pattern[str]:
    for nom, piece in _PIECES.items():
        forme = forme.replace(nom, piece)
    return re.compile(rf"(?<![a-z\d])(?<!\d[.,]){forme}")


_MOTIFS = tuple(map(_compiler, _FORMES))
# Only beside a result that holds days may `27/11` be a date wherever it stands.
_JOUR_ET_MOIS = _compiler(r"(?P<jour>[0-3]?\d)/(?P<ou>[0-3]\d)FIN")
_ISO = re.compile(r"(?P<an>[12]\d{3})(?:-(?P<mois>\d\d)(?:-(?P<jour>\d\d)(?:[T ].*)?|-?%)?|-?%)?")


def lire_dates(texte: TexteLu, *, en_jours: bool = False) -> list[Date]:
    """Hides each date that it finds. A year alone is left: it could be a count."""
    dates = []
    for motif in (*_MOTIFS, _JOUR_ET_MOIS) if en_jours else _MOTIFS:
        for trouve in motif.finditer(texte.reste):
            champs = {nom: valeur for nom, valeur in trouve.groupdict().items() if valeur}
            debut, fin = trouve.span()
            if len(champs) == 1 and _mot_ordinaire(texte.extrait(debut, fin), texte.apres(fin)):
                continue
            chiffree = any(map(str.isdigit, trouve[0]))
            if "autre" in champs:
                milieu = trouve.start("autre")
                dates.append(Date(debut, trouve.end("jour"), _lectures(champs), chiffree))
                dates.append(Date(milieu, fin, _lectures(champs | {"jour": champs["autre"]}), True))
            else:
                dates.append(Date(debut, fin, _lectures(champs), chiffree))
            texte.cacher(debut, fin)
    return sorted(dates)


def _mot_ordinaire(mois: str, apres: str) -> bool:
    """`may`, `sept` and `mar` are other words too."""
    return mois in ("may", "march", "mar") or (mois.lower() == "sept" and bool(apres.strip()))


def _lectures(champs: dict[str, str]) -> tuple[Intervalle, ...]:
    an = champs.get("an") or champs.get("court")
    annee = SANS_ANNEE if not an else int(an) if len(an) == 4 else 2000 + int(an)
    nombres = {
        nom: int(valeur) if valeur.isdigit() else _MOIS.get(valeur) or _ORDINAUX.get(valeur, 0)
        for nom, valeur in champs.items()
    }
    jour, mois = nombres.get("jour", 0), nombres.get("mois") or nombres.get("ou", 0)
    periodes = []
    with suppress(ValueError):
        if "part" in champs:
            duree = 3 if champs["part"][0] in "tq" else 6
            periodes.append(Intervalle.des_mois(annee, (nombres["rang"] - 1) * duree + 1, duree))
        elif "jour" in champs:
            periodes.append(Intervalle(date(annee, mois, jour), date(annee, mois, jour)))
        else:
            periodes.append(Intervalle.des_mois(annee, mois or 1, 1 if mois else 12))
    if "ou" in champs:
        with suppress(ValueError):
            periodes.append(Intervalle(date(annee, jour, mois), date(annee, jour, mois)))
    return tuple(periodes)


@lru_cache(maxsize=16384)
def periode_de(valeur: str) -> Intervalle | None:
    """The period that a cell or a literal is as a whole, such as `2025-03` or `T1 2025`."""
    if iso := _ISO.fullmatch(valeur):
        champs = {nom: partie for nom, partie in iso.groupdict().items() if partie}
        return next(iter(_lectures(champs)), None) if "1900" <= iso["an"] <= "2100" else None
    if len(valeur) > 24:
        return None
    texte = TexteLu(valeur.strip())
    for trouvee in lire_dates(texte):
        if trouvee.fin - trouvee.debut == len(texte.net):
            return next(iter(trouvee.lectures), None)
    return None
