"""Spares Gemini's client its vain searches, on the loop that every analyst shares.

To write a request, it asks `name in value` for each field, and tries each message as a file and as
a part. Pydantic is slow to say no: with three messages, 1.9 ms a call against 0.8 ms this way.
"""

from typing import NoReturn, TypeVar

from google.adk.models.llm_request import LlmRequest
from google.genai import types
from pydantic import BaseModel

Valeur = TypeVar("Valeur", bound=BaseModel)


class _SansRecherche:
    def __contains__(self, _nom: object) -> bool:
        return False

    def __getattr__(self, nom: str) -> NoReturn:
        raise AttributeError(nom)


class _Reglages(_SansRecherche, types.GenerateContentConfig): ...


class _Contenu(_SansRecherche, types.Content): ...


class _Morceau(_SansRecherche, types.Part): ...


def _en(classe: type[Valeur], valeur: BaseModel) -> Valeur:
    return classe(**{nom: getattr(valeur, nom) for nom in valeur.model_fields_set})


def alleger(requete: LlmRequest) -> None:
    """What is sent stays the same."""
    requete.config = _en(_Reglages, requete.config)
    requete.contents = [
        _Contenu(role=contenu.role, parts=[_en(_Morceau, part) for part in contenu.parts or ()])
        for contenu in requete.contents
    ]
