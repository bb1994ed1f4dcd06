"""Spares Gemini's client a quadratic search, on the loop that every analyst shares.

To write a request, it asks `name in value` for each field of each value, and only then reads the
attribute. Pydantic answers by building all the fields' pairs, and the answer is always no.
"""

from typing import TypeVar

from google.adk.models.llm_request import LlmRequest
from google.genai import types
from pydantic import BaseModel

Valeur = TypeVar("Valeur", bound=BaseModel)


class _SansRecherche:
    def __contains__(self, _nom: object) -> bool:
        return False


class _Reglages(_SansRecherche, types.GenerateContentConfig): ...


class _Morceau(_SansRecherche, types.Part): ...


def _en(classe: type[Valeur], valeur: BaseModel) -> Valeur:
    return classe(**{nom: getattr(valeur, nom) for nom in valeur.model_fields_set})


def alleger(requete: LlmRequest) -> None:
    """What is sent stays the same."""
    requete.config = _en(_Reglages, requete.config)
    requete.contents = [
        contenu.model_copy(update={"parts": [_en(_Morceau, part) for part in contenu.parts or ()]})
        for contenu in requete.contents
    ]
