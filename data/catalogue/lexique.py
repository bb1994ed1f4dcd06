"""Reads words through the business lexicon. Two words mean the same when they share a key."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from babel import Locale

from data.catalogue.dictionnaire import abreviations_connues, equivalents
from data.catalogue.mots import (
    LIAISONS,
    cle_d_expression,
    decouper,
    mots_de,
    racine,
    radical,
    singulier,
    singulier_anglais,
)
from data.fichiers import lire_toml

# How surely two words that share such a key mean the same.
_MEME_MOT, _MEME_GENRE, _MEME_CONCEPT = 1.0, 0.98, 0.96
_MEME_FAMILLE, _CONCEPT_DE_LA_FAMILLE, _CONCEPT_DEVELOPPE = 0.92, 0.9, 0.92
_TRADUCTION, _CONCEPT_TRADUIT = 0.94, 0.88
_DEVELOPPEMENTS_MAX = 2
_MOTS_PAR_EXPRESSION = 6


@dataclass(frozen=True)
class Concept:
    """`nature` is its section in lexique.toml, which describes the other fields."""

    nom: str
    nature: str
    proches: dict[str, float]
    contraires: tuple[str, ...]
    bases: tuple[str, ...]
    evoque: tuple[str, ...]


@dataclass(frozen=True)
class Unite:
    """The word, or the lexicon's phrase, at `debut:fin`. A concept's key is `c:` and its name."""

    debut: int
    fin: int
    cles: dict[str, float]

    @property
    def concepts(self) -> list[str]:
        return [cle[2:] for cle in self.cles if cle.startswith("c:")]


class _Lexique:
    def __init__(self) -> None:
        self.concepts: dict[str, Concept] = {}
        self.mots: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self.abreges: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self.familles: dict[str, list[str]] = defaultdict(list)
        contenu: dict[str, Any] = lire_toml(Path(__file__).with_suffix(".toml"))
        for nature, section in contenu.items():
            for nom, entree in section.items():
                listes = [_liste(entree.get(cle)) for cle in ("contraires", "bases", "evoque")]
                self.concepts[nom] = Concept(nom, nature, entree.get("proches", {}), *listes)
                for terme in _liste(entree.get("abreges")):
                    self.abreges[cle_d_expression(mots_de(terme))].append(nom)
                for terme in _liste(entree.get("mots")):
                    self.mots[cle := cle_d_expression(mots_de(terme))].append(nom)
                    for famille in radicaux(terme) if len(cle) == 1 else ():
                        self.familles[famille].append(nom)
        francais, anglais = Locale("fr").territories, Locale("en").territories
        for code in filter(str.isalpha, map(str, francais)):
            self.concepts[code] = Concept(code, "valeurs", {}, (), (), ())
            self.abreges[(code.lower(),)] += [code] * (code.lower() not in LIAISONS)
            for pays in {francais[code], anglais[code]}:
                self.mots[cle_d_expression(mots_de(pays))].append(code)


def _liste(texte: str | None) -> tuple[str, ...]:
    return tuple(texte.split(", ")) if texte else ()


@cache
def _lexique() -> _Lexique:
    return _Lexique()


def concept(nom: str) -> Concept:
    return _lexique().concepts[nom]


def mots_connus() -> set[str]:
    return {mot for cle in _lexique().mots for mot in cle}


@lru_cache(maxsize=50_000)
def radicaux(mot: str) -> frozenset[str]:
    """What `consommé` and `consommation` share. Accents are gone, so `-é` is tried as `-er`."""
    if len(mot) < 5 or not mot.isalpha():
        return frozenset()
    base = singulier(mot)
    verbe = base.removesuffix("ent").removesuffix("ons").removesuffix("e") + "er"
    trouves = {radical(base, "fr"), radical(verbe, "fr"), radical(mot, "en")}
    return frozenset(f"f:{trouve}" for trouve in trouves if len(trouve) >= 4)


def unites(mots: Sequence[str], *, nom: bool = False, familles: bool = True) -> Iterator[Unite]:
    """Each word and each phrase, overlaps included. Only a `nom` holds abbreviations."""
    lexique = _lexique()
    for debut, mot in enumerate(mots):
        for fin in range(debut + 1, min(debut + _MOTS_PAR_EXPRESSION, len(mots)) + 1):
            cle = cle_d_expression(mots[debut:fin])
            concepts = [*lexique.mots.get(cle, ()), *(lexique.abreges.get(cle, ()) if nom else ())]
            cles = {f"c:{concept}": _MEME_CONCEPT for concept in concepts}
            if fin == debut + 1:
                cles = _cles_du_mot(mot, avec_famille=familles, inconnu=not concepts) | cles
            if cles:
                yield Unite(debut, fin, cles)


def _cles_du_mot(mot: str, *, avec_famille: bool, inconnu: bool) -> dict[str, float]:
    famille = radicaux(mot) if avec_famille else frozenset()
    cles = dict.fromkeys(sorted(famille), _MEME_FAMILLE)
    cles |= {f"g:{racine(mot)}": _MEME_GENRE, f"m:{singulier(mot)}": _MEME_MOT}
    if inconnu:
        lexique = _lexique()
        formes = lexique.mots.get((singulier_anglais(mot),)) or lexique.mots.get((racine(mot),))
        parents = [c for radical in sorted(famille) for c in lexique.familles.get(radical, ())]
        qualite = _MEME_CONCEPT if formes else _CONCEPT_DE_LA_FAMILLE
        cles |= {f"c:{concept}": qualite for concept in formes or parents}
    return cles


def traductions(mots: Sequence[str]) -> Iterator[Unite]:
    """What the dictionary adds to `unites`: each equivalent, as if it had been written."""
    lexique = _lexique()
    for debut in range(len(mots)):
        for fin in range(debut + 1, min(debut + _MOTS_PAR_EXPRESSION, len(mots)) + 1):
            cles = {}
            connu = cle_d_expression(mots[debut:fin]) in lexique.mots
            for terme in equivalents(mots[debut:fin]):
                cles[f"m:{' '.join(terme)}"] = _TRADUCTION
                cles |= {f"g:{racine(mot)}": _TRADUCTION for mot in terme if len(terme) == 1}
                for nom in () if connu else lexique.mots.get(terme, ()):
                    cles[f"c:{nom}"] = _CONCEPT_TRADUIT
            if cles:
                yield Unite(debut, fin, cles)


def equivalents_de(mots: Sequence[str]) -> set[str]:
    """Keys that any word of the same meaning as one of these has too."""
    pleins = [mot for mot in mots if mot.isalpha() and len(mot) > 3]
    cles = (cle for unite in (*unites(pleins), *traductions(pleins)) for cle in unite.cles)
    return {c for c in cles if c[0] in "mg" or (c[0] == "c" and concept(c[2:]).nature == "entites")}


def expressions_traduites(mots: Sequence[str]) -> Iterator[Unite]:
    """A name's phrases that the dictionary has, under the key that `traductions` gives them."""
    for debut in range(len(mots)):
        for fin in range(debut + 2, min(debut + _MOTS_PAR_EXPRESSION, len(mots)) + 1):
            if equivalents(mots[debut:fin]):
                yield Unite(debut, fin, {f"m:{' '.join(cle_d_expression(mots[debut:fin]))}": 1.0})


@lru_cache(maxsize=20_000)
def en_toutes_lettres(nom: str) -> str:
    """`Dest. Whse` gives `Dest. warehouse`. What the lexicon knows is left as it is."""
    lexique = _lexique()
    for jeton in reversed(decouper(nom)):
        long = abreviations_connues().get(jeton.mot)
        if long and (jeton.mot,) not in lexique.mots and (jeton.mot,) not in lexique.abreges:
            nom = f"{nom[: jeton.debut]} {long} {nom[jeton.fin :].removeprefix('.')}"
    return " ".join(nom.split())


def abrege(court: str, mot: str) -> bool:
    """`héberg` for `hébergement`, `chb` for `chambre`, `lanct` for `lancement`."""
    if len(court) < 3 or len(mot) < len(court) + 2 or court[0] != mot[0]:
        return False
    lettres = iter(mot)
    squelette = not {*court[2:]} & {*"aeiou"} and all(lettre in lettres for lettre in court)
    return mot.startswith(court) or (
        squelette and (court[-1] == mot[-1] or not {*court[1:]} & {*"aeiou"})
    )


def abreviations(nom: str) -> set[str]:
    """The words of a header that have a dot, and the short ones that mean nothing."""
    return {
        jeton.mot
        for jeton in decouper(nom)
        if jeton.mot.isalpha() and len(jeton.mot) > 2 and jeton.mot not in LIAISONS
        if nom[jeton.fin : jeton.fin + 1] == "."
        or (len(jeton.mot) < 7 and not _concepts_du_mot(jeton.mot))
    }


def _concepts_du_mot(mot: str) -> list[str]:
    return [nom for unite in unites([mot], nom=True) for nom in unite.concepts]


@lru_cache(maxsize=5000)
def _developpements(court: str) -> tuple[str, ...]:
    """The concepts that an abbreviation which the lexicon lacks may stand for, if they are few."""
    entrees = _lexique().mots.items()
    trouves = {
        nom for cle, noms in entrees if len(cle) == 1 and cle[0].startswith(court) for nom in noms
    }
    return tuple(sorted(trouves)) if len(trouves) <= _DEVELOPPEMENTS_MAX else ()


def unites_d_un_nom(nom: str) -> list[Unite]:
    """With what its abbreviations may stand for."""
    mots, courts = mots_de(nom), abreviations(nom)
    trouvees = [*unites(mots, nom=True)]
    for unite in trouvees:
        if unite.fin == unite.debut + 1 and mots[unite.debut] in courts and not unite.concepts:
            unite.cles.update(
                {f"c:{c}": _CONCEPT_DEVELOPPE for c in _developpements(mots[unite.debut])}
            )
    return trouvees


@lru_cache(maxsize=20_000)
def sens_des_mots(nom: str) -> tuple[frozenset[str], ...]:
    """The concepts of each word of a header, in order. `Centre de coût` is one, and no cost."""
    nom = en_toutes_lettres(nom)
    mots, sens, position = mots_de(nom), [], 0
    for unite in sorted(unites_d_un_nom(nom), key=lambda u: (u.debut, -u.fin)):
        if unite.debut >= position:
            position = unite.fin
            # A small word only means something last: `N° OF`, `Volume (L)`, `Qty In`.
            liant = unite.fin == unite.debut + 1 and mots[unite.debut] in (*LIAISONS, "in")
            if not liant or unite.fin == len(mots):
                sens.append(frozenset(unite.concepts))
    return tuple(sens)


@lru_cache(maxsize=20_000)
def concepts_de(nom: str) -> frozenset[str]:
    return frozenset[str]().union(*sens_des_mots(nom))


def natures_de(concepts: frozenset[str]) -> set[str]:
    return {concept(nom).nature for nom in concepts}


def est_un_code(nom: str) -> bool:
    return "numero" in concepts_de(nom) or nom.startswith("#")
