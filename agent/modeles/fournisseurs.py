"""The client behind a language model's name, with its settings from `vigie.toml`."""

import asyncio
import json
from functools import lru_cache

from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.genai import types
from pydantic import ValidationError

from agent.modeles.choix import PREFIXE_OPENAI, cle_gemini
from agent.modeles.requete_legere import alleger
from data.configuration import configuration
from data.environnement import variable
from data.erreurs import ErreurConfiguration
from data.langue import _
from data.validation import decrire_erreurs

_VERTEX = ("GOOGLE_GENAI_USE_ENTERPRISE", "GOOGLE_GENAI_USE_VERTEXAI")
# Vigie writes these itself, and reads one whole reply.
_RESERVES = {
    *("model", "messages", "tools", "stream", "n"),
    *("system_instruction", "candidate_count", "http_options"),
}


def preparer_le_client(nom: str, requete: LlmRequest) -> BaseLlm:
    """Gemini takes its settings with each request, so they are written into `requete`."""
    modeles = configuration().modeles
    reglages = modeles.get(nom) or modeles.get(nom.removeprefix(PREFIXE_OPENAI), {})
    if reserves := sorted(_RESERVES & reglages.keys()):
        raise _mal_regle(nom, ", ".join(reserves))
    if nom.startswith(PREFIXE_OPENAI):
        adresse, cle = variable("OPENAI_BASE_URL"), variable("OPENAI_API_KEY")
        if not (adresse or cle):
            raise ErreurConfiguration(
                _("Le modèle « {nom} » n'a pas d'adresse.").format(nom=nom),
                _("Définissez OPENAI_BASE_URL, et OPENAI_API_KEY si le serveur l'exige."),
            )
        nom, boucle = nom.removeprefix(PREFIXE_OPENAI), asyncio.get_running_loop()
        return _openai(nom, adresse, cle, json.dumps(reglages), boucle)
    if not cle_gemini() and not any(variable(mode).lower() in ("1", "true") for mode in _VERTEX):
        raise ErreurConfiguration(
            _("Le modèle « {nom} » demande une clé Gemini.").format(nom=nom),
            _("Définissez GOOGLE_API_KEY, ou choisissez MODEL=local ou MODEL=openai/NOM."),
        )
    try:
        lus = types.GenerateContentConfig.model_validate(reglages)
    except ValidationError as cause:
        raise _mal_regle(nom, decrire_erreurs(cause)) from cause
    for champ in lus.model_fields_set - _RESERVES:
        setattr(requete.config, champ, getattr(lus, champ))
    alleger(requete)
    return _gemini(nom, variable("GOOGLE_GEMINI_BASE_URL"), cle_gemini())


def _mal_regle(nom: str, details: str) -> ErreurConfiguration:
    return ErreurConfiguration(
        _("Réglage refusé pour le modèle « {nom} » : {details}.").format(nom=nom, details=details),
        _("Corrigez sa section [modeles] dans vigie.toml."),
    )


@lru_cache(maxsize=8)
def _gemini(nom: str, _adresse: str, _cle: str) -> BaseLlm:
    """The client reads its address and key itself, once: they only key the cache."""
    from google.adk.models.google_llm import Gemini

    return Gemini(model=nom)


@lru_cache(maxsize=8)
def _openai(
    nom: str, adresse: str, cle: str, reglages: str, _boucle: asyncio.AbstractEventLoop
) -> BaseLlm:
    """One client per loop, since its connections die with theirs. Vigie does the retrying."""
    from openai import AsyncOpenAI

    from agent.modeles.compatible_openai import CompatibleOpenAI

    # The library insists on a key, which a server on one's own machine ignores.
    client = AsyncOpenAI(
        base_url=adresse or "https://api.openai.com/v1",
        api_key=cle or "aucune",
        max_retries=0,
        timeout=None,
    )
    return CompatibleOpenAI(model=nom, client=client, reglages=json.loads(reglages))
