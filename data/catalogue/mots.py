"""How the phrases of a catalogue are compared with a question's words."""

import re
from functools import lru_cache
from itertools import product

from data.texte import plier

# `prix d'achat`, `prix achat` and `prix de l'achat` are one phrase.
ARTICLES = frozenset({"du", "des", "l", "la", "le", "les", "the"})
LIAISONS = ARTICLES | {"d", "de", "of"}
_MOT = re.compile(r"[^\W\d_]+|\d+|[%€$£#]")


def developper(motif: str) -> list[str]:
    """`taux {de retour|d'échec}{|s}` stands for four phrases."""
    morceaux = re.split(r"\{([^{}]*\|[^{}]*)\}", motif)
    choix = [morceau.split("|") if i % 2 else [morceau] for i, morceau in enumerate(morceaux)]
    return ["".join(combinaison) for combinaison in product(*choix)]


def mots_de(texte: str) -> list[str]:
    return _MOT.findall(plier(texte))


@lru_cache(maxsize=50_000)
def racine(mot: str) -> str:
    """Drops gender and number only: a real stemmer would merge `vendeur` with `vendu`."""
    if len(mot) <= 3 or mot == "pays":  # Not the plural of `payé`.
        return mot
    mot = re.sub(r"(?<=...)aux$", "al", mot) if not mot.endswith("eaux") else mot
    mot = re.sub(r"(?<=...)s$|(?<=..u)x$", "", mot)
    return re.sub(r"(?<=...)e+$", "", mot)


def au_pluriel(nom: str) -> str:
    """`types de bien`, `commerciaux`. Another name of several words is left as it is."""
    premier, espace, reste = nom.partition(" ")
    if premier.endswith(("s", "x")) or (espace and not reste.startswith(("de ", "d'", "du "))):
        return nom
    if premier.endswith("eau") or premier in ("canal", "commercial", "local", "journal"):
        return f"{re.sub('al$', 'au', premier)}x{espace}{reste}"
    return f"{premier}s{espace}{reste}"


def singulier_anglais(texte: str) -> str:
    """`cities` gives `city`. Kept out of `racine`, or `salariés` would be `salary`."""
    return re.sub(r"(?<=\w\w\w)ies\b", "y", texte)


def cle_de(texte: str) -> tuple[str, ...]:
    mots = mots_de(texte)
    return tuple(racine(mot) for mot in [m for m in mots if m not in LIAISONS] or mots)


def cle_accentuee(texte: str) -> tuple[str, ...]:
    """Keeps the words that are linking words only once folded, as in `thé vert`."""
    return tuple(racine(plier(m)) for m in _MOT.findall(texte) if m.lower() not in LIAISONS)


def identifiant(texte: str) -> str:
    """`Prix d'achat` gives `prix_d_achat`."""
    return "_".join(re.findall(r"[a-z0-9]+", plier(texte)))
