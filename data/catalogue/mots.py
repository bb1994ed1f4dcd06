"""Cuts headers, stored values and questions into words, all in the same way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from Stemmer import Stemmer

from data.texte import plier

# `prix d'achat`, `prix achat` and `prix de l'achat` are one phrase.
LIAISONS = frozenset({"d", "de", "du", "des", "l", "la", "le", "les", "of", "the"})
_INVARIABLES = frozenset(
    re.findall(
        r"\w+",
        """mois moins plus sans sous hors dans fois cours vers tous pays mais frais taux prix fais
        sors this does less news status nous vous puis pres apres tres colis devis avis mars
        tiers campus temps species series""",
    )
)
_JETON = re.compile(
    r"\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?:[.,]\d+)?(?![\d/])|\d+(?:[/.,:-]\d+)*"
    r"|\b[A-Z]/[A-Z]\b(?<!H/F)(?<!F/H)|\b[A-Z]{1,2}[+-](?![\w+-])|[nN][°º]|[wW]on['’]t\b|(?:[^\W\d_]\.){2,}|[cC]\.[aA]\b|n['’]t\b"
    # A capital after two small letters opens a word: `InvoiceDate`, but not `kWh`.
    r"|(?:(?!n['’]t\b)[^\W\d_])+?(?:(?<=[a-z]{2})(?=[A-Z])|(?=n['’]t\b)|(?![^\W\d_]))"
    r"|[<>]=?|[%€$£#/×*=²³+−]"
)
_GRAPHIES = {"n°": "numero", "n't": "not", "won't": "not", "ça": "cela", "où": "ouu"}
_GRAPHIES |= {"o/n": "flag", "y/n": "flag", "o/s": "outstanding", "−": "minus"}


@dataclass(frozen=True)
class Jeton:
    # Without case or accents.
    mot: str
    brut: str
    debut: int
    fin: int
    # Punctuation stands before it.
    pause: bool
    # And it is a comma, which no name spans.
    virgule: bool
    # An apostrophe follows it: the `m` of `m'indiquer` is no size.
    elide: bool

    @property
    def accentue(self) -> bool:
        return not self.brut.isascii()


def decouper(texte: str) -> list[Jeton]:
    jetons, fin = [], 0
    for trouve in _JETON.finditer(texte):
        brut = trouve[0]
        mot = _GRAPHIES.get(brut.lower().replace("’", "'").replace("º", "°")) or plier(brut)
        mot = mot[:-1] if re.fullmatch(r"[A-Z]{2,4}s", brut) else mot  # `SKUs`
        mot = mot.replace(" ", "") if mot[:1].isdigit() else re.sub(r"\.|(?<=\w)/", "", mot)
        signes = {*texte[fin : trouve.start()]}
        pause, fin = bool(signes & {*",;:.!?()"}), trouve.end()
        virgule, elide = bool(signes & {*",;"}), texte[fin : fin + 1] in ("'", "’")
        jetons.append(Jeton(mot, brut, trouve.start(), fin, pause, virgule, elide))
    return jetons


def mots_de(texte: str) -> list[str]:
    return [jeton.mot for jeton in decouper(texte)]


def developper(motif: str) -> list[str]:
    """`taux {de retour|d'échec}{|s}` stands for four phrases."""
    morceaux = re.split(r"\{([^{}]*\|[^{}]*)\}", motif)
    choix = [morceau.split("|") if i % 2 else [morceau] for i, morceau in enumerate(morceaux)]
    return ["".join(combinaison) for combinaison in product(*choix)]


@lru_cache(maxsize=50_000)
def singulier(mot: str) -> str:
    """`livrées` gives `livre`, and `canaux` `canal`."""
    if len(mot) <= 3 or mot in _INVARIABLES or not mot.endswith(("s", "x", "ee")):
        return mot
    mot = re.sub(r"(?<=..[^e])aux$", "al", mot)
    mot = re.sub(r"(?<=[^s])s$|(?<=..u)x$", "", mot)
    return re.sub(r"(?<=...)ee$", "e", mot)


def racine(mot: str) -> str:
    """Drops gender and number only: `radical` would merge `vendeur` with `vendu`."""
    return re.sub(r"(?<=....)e$", "", singulier(mot))


@lru_cache(maxsize=50_000)
def radical(mot: str, langue: str) -> str:
    """Snowball's stem, which a word shares with its family: for finding, not for telling apart."""
    # A stemmer holds the word that it works on, so threads cannot share one.
    return str(Stemmer(langue).stemWord(mot))


def singulier_anglais(texte: str) -> str:
    """`cities` gives `city`. Kept out of `singulier`, or `salariés` would be `salary`."""
    return re.sub(r"(?<=\w\w\w)ies\b", "y", texte)


def cle_d_expression(mots: Sequence[str]) -> tuple[str, ...]:
    """Under which the lexicon and the dictionary keep a word or a phrase."""
    bords = (0, len(mots) - 1)
    return tuple(singulier(m) for i, m in enumerate(mots) if i in bords or m not in LIAISONS)


@lru_cache(maxsize=20_000)
def cle_de(texte: str) -> tuple[str, ...]:
    mots = mots_de(texte)
    return tuple(racine(mot) for mot in [m for m in mots if m not in LIAISONS] or mots)


def au_pluriel(nom: str) -> str:
    """`types de bien`, `commerciaux`. Empty where it would take a grammar: `raison sociale`."""
    premier, espace, reste = nom.partition(" ")
    if not premier.isalpha() or (espace and not reste.startswith(("de ", "d'", "du "))):
        return nom * all(mot.endswith(("s", "x")) for mot in nom.split())
    if premier.endswith(("s", "x")):
        return nom
    if premier.endswith("eau") or premier in ("canal", "commercial", "local", "journal"):
        return f"{re.sub('al$', 'au', premier)}x{espace}{reste}"
    return f"{re.sub(r'(?<=[^aeou])y$', 'ie', premier)}s{espace}{reste}"


def identifiant(texte: str) -> str:
    """`Prix d'achat` gives `prix_d_achat`, and `InvoiceDate` `invoice_date`."""
    aere = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\b(\w)\.(\w)\.", r"\1\2", texte))
    return "_".join(re.findall(r"[a-z0-9]+", plier(aere)))
