"""Search by meaning, added to the lexical one. It needs the `semantique` extra."""

import threading
from functools import cache
from typing import Any

from agent.faq.entrees import Faq
from agent.faq.lexical import IndexLexical
from data.erreurs import ErreurConfiguration
from data.langue import _

# Fast tokenizers fail when two threads use one at once.
_VERROU = threading.Lock()


class IndexSemantique:
    # Chosen by scripts/mesurer_faq.py, for paraphrase-multilingual-MiniLM-L12-v2.
    seuil = 0.35

    def __init__(self, faq: Faq, modele: str, lexical: IndexLexical) -> None:
        self._lexical = lexical
        self._modele = modele
        phrases = [
            (id_, phrase)
            for id_, entree in faq.entrees.items()
            for texte in entree.textes.values()
            for phrase in (*texte.formulations, texte.reponse)
        ]
        self._ids = [id_ for id_, _phrase in phrases]
        self._vecteurs = _plonger(modele, [phrase for _id, phrase in phrases])

    def scores(self, question: str) -> dict[str, float]:
        """The mean of both scores: embeddings find rewordings, words keep the jargon exact."""
        proximites: dict[str, float] = {}
        cosinus = self._vecteurs @ _plonger(self._modele, [question])[0]
        for id_, valeur in zip(self._ids, cosinus.tolist(), strict=True):
            proximites[id_] = max(valeur, proximites.get(id_, 0))
        lexicaux = self._lexical.scores(question)
        return {id_: (valeur + lexicaux.get(id_, 0)) / 2 for id_, valeur in proximites.items()}


def _plonger(modele: str, phrases: list[str]) -> Any:
    with _VERROU:
        return _charger(modele).encode(phrases, normalize_embeddings=True, show_progress_bar=False)


@cache
def _charger(modele: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(modele)
    except ImportError as cause:
        raise ErreurConfiguration(
            _("La recherche sémantique n'est pas installée."),
            _("Installez l'extra : pip install '.[semantique]', ou retirez faq_modele."),
        ) from cause
    except (OSError, ValueError) as cause:
        raise ErreurConfiguration(
            _("Impossible de charger le modèle « {modele} ».").format(modele=modele),
            _("Dans faq_modele, donnez un modèle de Hugging Face ou le dossier qui le contient."),
        ) from cause
