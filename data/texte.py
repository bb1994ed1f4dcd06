"""Comparing and displaying names and values."""

import re
import unicodedata

_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "’": "'"})


def plier(texte: str) -> str:
    """Drops case and accents: `Saint-Étienne` becomes `saint-etienne`."""
    decompose = unicodedata.normalize("NFKD", texte.casefold().translate(_LIGATURES))
    return "".join(lettre for lettre in decompose if not unicodedata.combining(lettre))


def libelle(identifiant: str) -> str:
    """Makes a column name readable: `date_commande` and `InvoiceDate` lose their joints."""
    mots = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda m: " " + m[0].lower(), identifiant)
    mots = mots.replace("_", " ").strip() or identifiant
    return mots[:1].upper() + mots[1:]
