"""Turns a text into the terms that the lexical search compares."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from pydantic import RootModel

from data.catalogue.mots import radical
from data.langue import Langue
from data.texte import plier
from data.validation import Reglages, charger


class MotsDeLaLangue(Reglages):
    vides: str
    generiques: str
    courants: str
    synonymes: list[list[str]]


def decouper(texte: str) -> list[str]:
    """Folded words. `ça` goes first: once folded, it would read as an acronym."""
    return re.findall(r"[^\W_]+", plier(re.sub(r"(?i)\bça\b", "cela", texte)))


class Analyseur:
    """Drops stop words, stems the rest, and gives one term to each group of synonyms."""

    def __init__(self, langue: Langue, synonymes: Iterable[Sequence[str]]) -> None:
        fichier = Path(__file__).with_name("mots.toml")
        mots = charger(RootModel[dict[Langue, MotsDeLaLangue]], fichier).root[langue]
        self._langue = langue
        self._vides = frozenset(mots.vides.split())
        self._synonymes: dict[tuple[str, ...], str] = {}
        for groupe in (*mots.synonymes, *synonymes):
            suites = [racines for mot in groupe if (racines := self._racines(self.mots(mot)))]
            self._synonymes.update({suite: " ".join(suites[0]) for suite in suites})
        self._portee = max(map(len, self._synonymes))
        self.generiques = {self.termes([mot])[0] for mot in self.mots(mots.generiques)}
        self.courants = self.generiques | set(self._racines(self.mots(mots.courants)))

    def mots(self, texte: str) -> list[str]:
        return [mot for mot in decouper(texte) if mot not in self._vides]

    def termes(self, mots: Sequence[str]) -> list[str]:
        racines, termes = self._racines(mots), []
        while racines:
            suites = (racines[:longueur] for longueur in range(self._portee, 1, -1))
            suite = next((s for s in suites if s in self._synonymes), racines[:1])
            termes.append(self._synonymes.get(suite, suite[0]))
            racines = racines[len(suite) :]
        return termes

    def _racines(self, mots: Sequence[str]) -> tuple[str, ...]:
        return tuple(_racine(self._langue, mot) for mot in mots)


@lru_cache(maxsize=20_000)
def _racine(langue: Langue, mot: str) -> str:
    # Snowball needs the accent of `-ée`, which folding removed and typists often omit.
    return radical(re.sub(r"ees?$", "e", mot) if langue == "fr" else mot, langue)
