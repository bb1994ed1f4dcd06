"""Each language's words, read from the TOML file that bears its name."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from agent.local.jetons import decouper
from data.catalogue.mots import developper
from data.fichiers import lire_toml
from data.langue import Langue

Cle = tuple[str, ...]


@dataclass(frozen=True)
class Vocabulaire:
    reecritures: dict[Cle, str]
    # A phrase is either read for itself, as (sense, value), or only links others.
    sens: dict[Cle, tuple[str, str]]
    liens: dict[Cle, tuple[str, ...]]
    mots: frozenset[str]
    debuts: frozenset[Cle]


def _cles(motifs: list[str]) -> list[Cle]:
    phrases = (phrase for motif in motifs for phrase in developper(motif))
    return [tuple(jeton.mot for jeton in decouper(phrase)) for phrase in phrases]


@cache
def vocabulaire(langue: Langue) -> Vocabulaire:
    sections: dict[str, Any] = lire_toml(Path(__file__).with_name(f"{langue}.toml"))
    reecritures = {
        cle: texte for motif, texte in sections.pop("reecritures").items() for cle in _cles([motif])
    }
    liens: dict[Cle, tuple[str, ...]] = defaultdict(tuple)
    for lien, motifs in sections.pop("liens").items():
        for cle in _cles(motifs):
            liens[cle] += (lien,)
    sens = {
        cle: (nom, "") if section == "mots" else (section, nom)
        for section, entrees in sections.items()
        for nom, motifs in entrees.items()
        for cle in _cles(motifs)
    }
    cles = [*reecritures, *sens, *liens]
    return Vocabulaire(
        reecritures,
        sens,
        dict(liens),
        mots=frozenset(mot for cle in cles for mot in cle if mot.isalpha()),
        debuts=frozenset(cle[:taille] for cle in cles for taille in range(1, len(cle) + 1)),
    )
