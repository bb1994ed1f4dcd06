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
    # Read only at the start of a sentence.
    en_tete: dict[Cle, str]
    mots: frozenset[str]
    debuts: frozenset[Cle]
    # Its small words as they are spelt: `été` is one, `maïs` is not.
    graphies: frozenset[str]
    # Never read in a question of another language, where they mean something else.
    faux_amis: frozenset[str]


def cles_de(motifs: list[str]) -> list[Cle]:
    phrases = (phrase for motif in motifs for phrase in developper(motif))
    return [tuple(jeton.mot for jeton in decouper(phrase)) for phrase in phrases]


@cache
def vocabulaire(langue: Langue) -> Vocabulaire:
    sections: dict[str, Any] = lire_toml(Path(__file__).with_name(f"{langue}.toml"))
    faux_amis = frozenset(sections.pop("faux_amis"))
    reecritures = {
        cle: texte
        for motif, texte in sections.pop("reecritures").items()
        for cle in cles_de([motif])
    }
    liens: dict[Cle, tuple[str, ...]] = defaultdict(tuple)
    graphies: set[str] = set()
    for lien, motifs in sections.pop("liens").items():
        graphies.update(j.brut.lower() for m in motifs for p in developper(m) for j in decouper(p))
        for cle in cles_de(motifs):
            liens[cle] += (lien,)
    en_tete = {c: nom for nom, motifs in sections.pop("en_tete").items() for c in cles_de(motifs)}
    sens = {
        cle: (nom, "") if section == "mots" else (section, nom)
        for section, entrees in sections.items()
        for nom, motifs in entrees.items()
        for cle in cles_de(motifs)
    }
    cles = [*reecritures, *sens, *liens, *en_tete]
    return Vocabulaire(
        reecritures,
        sens,
        dict(liens),
        en_tete,
        mots=frozenset(mot for cle in cles for mot in cle if mot.isalpha()),
        graphies=frozenset(graphies),
        faux_amis=faux_amis,
        debuts=frozenset(cle[:taille] for cle in cles for taille in range(1, len(cle) + 1)),
    )
