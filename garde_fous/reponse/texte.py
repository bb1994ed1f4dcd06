"""A text as its reader sees it: no Markdown marks, no invisible characters, one way to write."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache

from data.catalogue.mots import racine
from data.texte import plier

# Stands for a passage that is already accounted for.
CACHE = "§"
FIGURE = "¤"
# These can show digits in another order than the one that is checked.
INVERSIONS = re.compile("[\u202b\u202e\u2067\u2068\u200f\u061c]")
MOT = re.compile(r"[^\W_]+")

_SIGNES = {
    **dict.fromkeys("*`\\\r\u3164\u115f\u1160\uffa0", ""),
    **dict.fromkeys("−‐‑‒–﹣➖", "-"),
    **{"\u2800": " ", "٫": ".", "٬": ",", "٪": "%", "ʼ": "'", "º": "°", "⁄": "/"},
}
_ECRITURES = re.compile(r"&#?\w{2,8};|\{,\}|\\[,;]|(?<=[a-z])[²³]|(?<=\d)(?=[¼-¾⅐-⅞])")
_FIN_DE_PHRASE = re.compile(r"\n|(?<=[.!?;])\s")
_PONCTUATION = re.compile(r"[\n|;!?()]|[.,](?!\d)")
_PORTEE = 60
_MOTS_D_UN_TITRE = 3


@lru_cache(maxsize=4096)
def _signe(caractere: str) -> str:
    if caractere in _SIGNES:
        return _SIGNES[caractere]
    if unicodedata.category(caractere) in ("Cf", "Mn", "Me", "Cc") and caractere not in "\n\t":
        return ""
    valeur = unicodedata.numeric(caractere, None)
    if valeur is not None and valeur.is_integer():
        return str(int(valeur))
    return plier(plier(caractere)).replace("⁄", "/")


def _ecriture(passage: str) -> str:
    """HTML entities, LaTeX's separators, the power in `m²`, the joint in `1½`."""
    if passage.startswith("&"):
        return "".join(map(_signe, html.unescape(passage)))
    return {"{,}": ",", "²": "", "³": ""}.get(passage, " ")


class TexteLu:
    """`net` is folded to lower case without accents; every position given out is one in it."""

    def __init__(self, brut: str) -> None:
        self.brut = brut
        morceaux = list(map(_signe, brut))
        for trouve in _ECRITURES.finditer(brut):
            debut, fin = trouve.span()
            if debut == fin:
                morceaux[debut] = " " + morceaux[debut]
            else:
                morceaux[debut:fin] = [_ecriture(trouve[0]), *[""] * (fin - debut - 1)]
        self.net = "".join(morceaux)
        self._origines = [rang for rang, morceau in enumerate(morceaux) for _ in morceau]
        # What is left to read: `net`, less the passages that were hidden.
        self.reste = self.net

    def cacher(self, debut: int, fin: int, signe: str = CACHE) -> None:
        self.reste = self.reste[:debut] + signe * (fin - debut) + self.reste[fin:]

    def vers_brut(self, debut: int, fin: int) -> tuple[int, int]:
        return self._origines[debut], self._origines[fin - 1] + 1

    def vers_net(self, debut: int, fin: int) -> tuple[int, int]:
        return bisect_left(self._origines, debut), bisect_left(self._origines, fin)

    def extrait(self, debut: int, fin: int) -> str:
        return self.brut[slice(*self.vers_brut(debut, fin))]

    def avant(self, position: int) -> str:
        """The words that lead up to `position`, within its clause."""
        return _PONCTUATION.split(self.net[max(0, position - _PORTEE) : position])[-1]

    def apres(self, position: int) -> str:
        return _PONCTUATION.split(self.net[position : position + _PORTEE], maxsplit=1)[0]

    def bornes_de_phrase(self, position: int) -> tuple[int, int]:
        rang = bisect_right(self._phrases, position)
        return self._phrases[rang - 1], self._phrases[rang]

    def phrase(self, position: int) -> str:
        return self.net[slice(*self.bornes_de_phrase(position))]

    @cached_property
    def _phrases(self) -> list[int]:
        return [0, *(fin.end() for fin in _FIN_DE_PHRASE.finditer(self.net)), len(self.net) + 1]


def titre_au_dessus(net: str, position: int) -> tuple[int, int]:
    """The header of the table column, or the short title of the list, that holds `position`."""
    debut = net.rfind("\n", 0, position) + 1
    ligne = net[debut:position]
    marque = ligne.lstrip()[:1]
    if marque not in ("|", "-"):
        return 0, 0
    haut = debut
    while haut:
        dessus = net.rfind("\n", 0, haut - 1) + 1
        if not net[dessus:haut].lstrip().startswith(marque):
            if marque == "-" and len(net[dessus:haut].split()) <= _MOTS_D_UN_TITRE:
                return dessus, haut
            break
        haut = dessus
    barres = [haut + rang for rang, signe in enumerate(net[haut:debut]) if signe == "|"]
    rang = ligne.count("|")
    return (barres[rang - 1], barres[rang]) if marque == "|" and rang < len(barres) else (0, 0)


@lru_cache(maxsize=16384)
def racines(valeur: str) -> tuple[str, ...]:
    """The words of a stored value or of a column's name."""
    return tuple(map(racine, MOT.findall("".join(map(_signe, valeur)))))
