"""Finds a text whatever its case, accents and spacing, and puts a marker in its place."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

from data.erreurs import ErreurVigie
from data.langue import _
from data.texte import plier

MARQUE = "[efface]"
LONGUEUR_MIN, LONGUEUR_MAX = 3, 500


def _plier(texte: str) -> str:
    return texte.lower() if texte.isascii() else plier(texte).lower()


def _sans_accents(texte: str) -> str:
    """Many times faster than folding, but it drops every other alphabet."""
    decompose = unicodedata.normalize(
        "NFKD", texte.casefold().replace("œ", "oe").replace("æ", "ae")
    )
    return decompose.encode("ascii", "ignore").decode().lower()


def _entier(motif: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{motif})(?![^\W_])")


class Gomme:
    def __init__(self, texte: str) -> None:
        mots = re.findall(r"[^\W_]+", _plier(texte))
        if not LONGUEUR_MIN <= len("".join(mots)) <= LONGUEUR_MAX:
            raise ErreurVigie(
                "texte_invalide",
                _("Le texte à effacer doit compter de {min} à {max} lettres ou chiffres.").format(
                    min=LONGUEUR_MIN, max=LONGUEUR_MAX
                ),
                _("Donnez un nom entier, tel que « Camille Durand »."),
            )
        self._indice = max(mots, key=len)
        entier = r"[\W_]{0,10}".join(mots)
        self._texte = _entier(entier)
        self._morceaux = _entier("|".join([entier, *(m for m in mots if len(m) >= LONGUEUR_MIN)]))

    def peut_figurer(self, *textes: str) -> bool:
        """A quick first look, which also suits JSON that has not been parsed."""
        plie = _sans_accents if self._indice.isascii() else _plier
        return any(self._indice in plie(texte) for texte in textes)

    def figure(self, valeur: Any, intacts: Collection[str] = ()) -> bool:
        return bool(self._sur(valeur, self._texte, intacts) != valeur)

    def effacer(self, valeur: Any, intacts: Collection[str] = ()) -> Any:
        """For a record that holds the text. Its words go too: an answer may quote them apart."""
        return self._sur(valeur, self._morceaux, intacts)

    def _sur(self, valeur: Any, motif: re.Pattern[str], intacts: Collection[str]) -> Any:
        if isinstance(valeur, dict):
            return {
                nom: element if nom in intacts else self._sur(element, motif, intacts)
                for nom, element in valeur.items()
            }
        if isinstance(valeur, list | tuple):
            return type(valeur)(self._sur(element, motif, intacts) for element in valeur)
        if not isinstance(valeur, str) or not motif.search(_plier(valeur)):
            return valeur
        # Folding changes lengths: each folded letter remembers where it came from.
        plies = [signe if signe.isspace() else _plier(signe) for signe in valeur]
        rangs = [rang for rang, plie in enumerate(plies) for _lettre in plie] + [len(valeur)]
        for trouve in reversed(list(motif.finditer("".join(plies)))):
            valeur = valeur[: rangs[trouve.start()]] + MARQUE + valeur[rangs[trouve.end()] :]
        return valeur
