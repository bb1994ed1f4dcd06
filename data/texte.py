"""Comparing and displaying names and values."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import filterfalse

_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "’": "'"})


def plier(texte: str) -> str:
    """Drops case and accents: `Saint-Étienne` becomes `saint-etienne`."""
    if texte.isascii():
        return texte.lower()
    decompose = unicodedata.normalize("NFKD", texte.casefold().translate(_LIGATURES))
    return "".join(filterfalse(unicodedata.combining, decompose))


def libelle(identifiant: str) -> str:
    """Makes a column name readable: `date_commande` and `InvoiceDate` lose their joints."""
    mots = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda m: " " + m[0].lower(), identifiant)
    mots = mots.replace("_", " ").strip() or identifiant
    return mots[:1].upper() + mots[1:]


def noms_proches(nom: str, connus: Iterable[str], seuil: int = 60, nombre: int = 3) -> list[str]:
    """For a misspelt name, the nearest first. `seuil` is a likeness out of 100."""
    # Only a mistake needs it, so a start does not pay for its import.
    from rapidfuzz import fuzz, process

    trouves = process.extract(nom, [*connus], scorer=fuzz.ratio, score_cutoff=seuil, limit=nombre)
    return [connu for connu, _note, _rang in trouves]
