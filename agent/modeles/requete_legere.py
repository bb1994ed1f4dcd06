"""Spares Gemini's client its vain searches, on the loop that every analyst shares.

To write a request, it asks `name in value` for each field, tries each message as a file and as a
part, and walks the tools' schemas twice. With three messages, 3 ms a call against 1.5 ms this way.
"""

from typing import Self, TypeVar

from google.adk.models.llm_request import LlmRequest
from google.genai import types
from pydantic import BaseModel

Valeur = TypeVar("Valeur", bound=BaseModel)


class _SansRecherche:
    """Pydantic is slow to say no."""

    def __contains__(self, _nom: object) -> bool:
        return False

    __getattr__ = object.__getattribute__


class _Reglages(_SansRecherche, types.GenerateContentConfig): ...


class _Contenu(_SansRecherche, types.Content): ...


class _Morceau(_SansRecherche, types.Part): ...


class _SansCopie(list[object]):
    def __deepcopy__(self, _memo: object) -> Self:
        return self


def _en(classe: type[Valeur], valeur: BaseModel) -> Valeur:
    return classe(**{nom: getattr(valeur, nom) for nom in valeur.model_fields_set})


def alleger(requete: LlmRequest) -> None:
    """What is sent stays the same."""
    requete.config = reglages = _en(_Reglages, requete.config)
    requete.contents = [
        _Contenu(role=contenu.role, parts=[_en(_Morceau, part) for part in contenu.parts or ()])
        for contenu in requete.contents
    ]
    if isinstance(texte := reglages.system_instruction, str):
        reglages.system_instruction = _Contenu(role="user", parts=[_Morceau(text=texte)])
    match reglages.tools, reglages.http_options:
        # A caller's own tools or HTTP options are left to the client.
        case [types.Tool() as outil], None if outil.model_fields_set == {"function_declarations"}:
            ecrites = outil.model_dump(mode="json", exclude_none=True)["function_declarations"]
            corps = {"tools": _SansCopie([{"functionDeclarations": ecrites}])}
            reglages.tools, reglages.http_options = None, types.HttpOptions(extra_body=corps)
            # Seeing no tool, the client would get ready to call functions itself.
            reglages.automatic_function_calling = types.AutomaticFunctionCallingConfig(disable=True)
