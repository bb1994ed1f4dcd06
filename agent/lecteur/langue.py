"""Whether a question is in French or in English."""

from agent.connaissance import Connaissance
from agent.lecteur.grammaire import grammaire, liste
from data.catalogue.mots import decouper, developper, mots_de, singulier
from data.langue import LANGUES, Langue, langue_courante


def langue_de_la_question(connaissance: Connaissance, question: str) -> Langue:
    """The language that has more words in the question; the current one if neither has."""
    propres = connaissance.retenir("langues", lambda: _mots_par_langue(connaissance))
    mots = [singulier(jeton.mot) for jeton in decouper(question.partition(" → ")[0])]
    points = {langue: sum(mot in propres[langue] for mot in mots) for langue in LANGUES}
    return max(LANGUES, key=lambda langue: (points[langue], langue == langue_courante()))


def _mots_par_langue(connaissance: Connaissance) -> dict[Langue, set[str]]:
    catalogue = connaissance.catalogue
    termes = [*catalogue.mesures.values(), *catalogue.axes.values(), *catalogue.absents.values()]
    mots = {langue: {*grammaire().mots[langue]} for langue in LANGUES}
    mots["fr"] |= {"ca", "chiffre", "affaire"}
    mots["en"] |= {"revenue", "sale", "last"}
    for langue in LANGUES:
        for terme in termes:
            # A name given in one language only is a column's: both languages use it.
            libelles = [getattr(terme.libelle, langue)] if terme.libelle.en else []
            for motif in (*libelles, *getattr(terme.synonymes, langue)):
                mots[langue].update(singulier(mot) for p in developper(motif) for mot in mots_de(p))
    return {langue: {*filter(str.isalpha, mots[langue] - liste("partages"))} for langue in LANGUES}
