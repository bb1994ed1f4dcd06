"""The dates and numbers of a trusted text: a question, a document, a stored value."""

from functools import lru_cache
from typing import NamedTuple

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.dates import Intervalle, lire_dates
from garde_fous.reponse.nombres import NombreEcrit, lire_nombres
from garde_fous.reponse.texte import TexteLu


class Mentions(NamedTuple):
    texte: TexteLu
    periodes: list[Intervalle]
    nombres: list[NombreEcrit]


@lru_cache(maxsize=4096)
def mentions(brut: str) -> Mentions:
    texte = TexteLu(brut)
    periodes = [periode for trouvee in lire_dates(texte) for periode in trouvee.lectures]
    nombres = lire_nombres(texte)
    return Mentions(texte, periodes + list(filter(None, map(annee, nombres))), nombres)


def annee(nombre: NombreEcrit) -> Intervalle | None:
    """The year that a number may be: `2025`, but not `2 025` or `il y a 2025 commandes`."""
    ecrit = nombre.texte.net[nombre.debut : nombre.fin]
    if len(ecrit) != 4 or not ecrit.isdigit() or not 1900 <= nombre.valeur <= 2100:
        return None
    compte = nombre.pluriel and mots.DENOMBREMENT.search(nombre.avant)
    return None if compte else Intervalle.des_mois(int(ecrit))
