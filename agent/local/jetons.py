"""Cuts a question into words, numbers, dates and signs."""

import re
import unicodedata
from dataclasses import dataclass

from data.texte import plier

_JETON = re.compile(
    r"""(?P<courriel>[\w.+-]{1,64}@[\w-]+\.[\w.]+)
    |(?P<date>(?<![\w/])(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)
        |\d\d?[-/](?:19|20)\d\d|(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])|\d\d?/\d\d)(?![\d/]))
    |(?P<nombre>(?:(?<![^\s(<>=])-)?
        (?:(?<![^\W\d])[1-9]\d{0,2}(?:[\s,.']\d{3})+(?!\d)(?:[.,]\d\d?(?!\d))?|\d{1,18}(?:[.,]\d\d?\d?(?!\d))?))
    |(?P<mot>[nN][°º]|[^\W\d_]+)
    |(?P<signe>[<>!]=|<>|[%€$£\#/×+&<>=≥≤≠,;:?!()*^÷@])""",
    re.VERBOSE,
)
# Without their marks, `ça` would be the abbreviation `CA`, and `là` an article.
_SIGNES_UTILES = {"ça": "cela", "là": "là"}


@dataclass(frozen=True)
class Jeton:
    """`mot` has no case and no accent; `debut` and `fin` locate `brut` in the question."""

    # mot, nombre, date or signe.
    nature: str
    mot: str
    brut: str
    debut: int
    fin: int
    # What stands between it and the token before: a space, a hyphen, an apostrophe or nothing.
    joint: str = " "


def normaliser(question: str) -> str:
    question = unicodedata.normalize("NFC", question).replace("’", "'").replace("–", "-")
    # Elsewhere a dash only parts words.
    return re.sub(r"(?i)\b(le|la|les) - (?=\w)", r"\1 moins ", question).strip()


def decouper(texte: str) -> list[Jeton]:
    jetons: list[Jeton] = []
    for trouve in _JETON.finditer(texte):
        brut, nature = trouve[0], str(trouve.lastgroup)
        mot = _SIGNES_UTILES.get(brut.lower()) or plier(brut)
        if nature == "courriel":
            nature, mot = "mot", "email"
        joint = texte[jetons[-1].fin : trouve.start()] if jetons else " "
        if mot == "la" and joint == "-" and not texte[trouve.end() :].startswith("-"):
            mot = _SIGNES_UTILES["là"]
        jetons.append(Jeton(nature, mot, brut, trouve.start(), trouve.end(), joint))
    return jetons


def lire_nombre(texte: str, point_decimal: bool) -> float:
    """`1 500`, `1,500` and, in French, `1.500` are the same number."""
    milliers = r"[\s,'](?=\d{3}(?!\d))" if point_decimal else r"[\s,.'](?=\d{3}(?!\d))"
    if not texte.lstrip("-").startswith("0"):
        texte = re.sub(milliers, "", texte)
    *entiere, decimale = re.split(r"[.,]", texte)
    return float(f"{''.join(entiere)}.{decimale}") if entiere else int(decimale)
