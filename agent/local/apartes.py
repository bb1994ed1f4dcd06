"""Sets aside the clauses that only say why a question is asked: `pour préparer la clôture, …`."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from agent.local.jetons import Jeton, decouper
from agent.local.phrase import Phrase, Segment
from agent.local.vocabulaire import Cle, cles_de
from data.catalogue.mots import racine
from data.environnement import aujourdhui
from data.fichiers import lire_toml
from data.langue import Langue

_PROPOSITION = re.compile(r"(?:[^,;:?!.()—]|(?<=\d)[,.](?=\d))+")
_DONNEES = ("mesure", "valeur", "date", "masque")


@dataclass(frozen=True)
class _Tournures:
    buts: frozenset[Cle]
    ouvertures: frozenset[Cle]
    travail: frozenset[str]


@cache
def _tournures(langue: Langue) -> _Tournures:
    listes: Any = lire_toml(Path(__file__).with_suffix(".toml"))[langue]
    return _Tournures(
        frozenset(cles_de(listes["buts"])),
        frozenset(cles_de(listes["ouvertures"])),
        frozenset(racine(mot) for cle in cles_de(listes["travail"]) for mot in cle),
    )


def detacher_un_aparte(phrase: Phrase) -> tuple[str, str] | None:
    """The first aside, and the question without it."""
    texte, jetons = phrase.texte, decouper(phrase.texte)
    for proposition in _PROPOSITION.finditer(texte):
        mots = [jeton for jeton in jetons if proposition.start() <= jeton.debut < proposition.end()]
        for rang, premier in enumerate(mots):
            if _est_un_aparte(phrase, mots[rang:], en_tete=not rang):
                reste = texte[: premier.debut].rstrip(" ,;:—") + texte[mots[-1].fin :]
                return texte[premier.debut : mots[-1].fin], reste.lstrip(" ,;:.—")
    return None


def _ouverture(mots: list[Jeton], ouvertures: frozenset[Cle]) -> int:
    cle = tuple(jeton.mot for jeton in mots[:6])
    return max((n for n in range(1, len(cle) + 1) if cle[:n] in ouvertures), default=0)


def _est_un_aparte(phrase: Phrase, mots: list[Jeton], *, en_tete: bool) -> bool:
    tournures, debut, fin = _tournures(phrase.langue), mots[0].debut, mots[-1].fin
    but = _ouverture(mots, tournures.buts)
    if not (taille := but or (en_tete and _ouverture(mots, tournures.ouvertures))):
        return False
    travail = {jeton.debut for jeton in mots[taille:] if racine(jeton.mot) in tournures.travail}
    segments = [s for s in phrase.segments if mots[taille - 1].fin < s.fin and s.debut < fin]
    return (
        bool(but or travail)
        and any(not debut <= s.debut < fin for s in phrase.segments)
        and all(_anodin(segment, travail, but=bool(but)) for segment in segments)
    )


def _anodin(segment: Segment, travail: set[int], *, but: bool) -> bool:
    """`travail` holds where the words about the analyst's own work start."""
    if segment.est("axe"):  # `pour relancer les clients`, but not `la revue par région`.
        return but and segment.lie("article") and not segment.lie("de", "en")
    if segment.est("entier"):  # `le budget 2027`
        return bool(segment.valeur == aujourdhui().year + 1)
    if segment.est("grain"):  # `next year's budget`
        return segment.precedent.est("futur") or segment.suivant.est("futur")
    if segment.est("jour_semaine"):  # `la réunion de lundi`
        return segment.lie("de") and not segment.lie("article")
    if segment.est("absent"):  # `je veux le budget` asks for it.
        return but or (segment.debut in travail and segment.lie("en"))
    return segment.est("futur") or (segment.debut in travail and not segment.est(*_DONNEES))
