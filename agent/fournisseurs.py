"""The ADK client behind a model's name."""

import asyncio
from functools import lru_cache

from google.adk.models.base_llm import BaseLlm

from agent.choix_du_modele import LOCAL, PREFIXE_OPENAI
from agent.local.modele import ModeleLocal
from data.environnement import variable
from data.erreurs import ErreurConfiguration
from data.langue import _

_VERTEX = ("GOOGLE_GENAI_USE_ENTERPRISE", "GOOGLE_GENAI_USE_VERTEXAI")


def client_du_modele(nom: str) -> BaseLlm:
    if nom == LOCAL:
        return ModeleLocal(model=LOCAL)
    if nom.startswith(PREFIXE_OPENAI):
        adresse, cle = variable("OPENAI_BASE_URL"), variable("OPENAI_API_KEY")
        if not (adresse or cle):
            raise ErreurConfiguration(
                _("Le modèle « {nom} » n'a pas d'adresse.").format(nom=nom),
                _("Définissez OPENAI_BASE_URL, et OPENAI_API_KEY si le serveur l'exige."),
            )
        return _openai(nom.removeprefix(PREFIXE_OPENAI), adresse, cle, asyncio.get_running_loop())
    cle = variable("GOOGLE_API_KEY")
    if not cle and not any(variable(reglage).lower() in ("1", "true") for reglage in _VERTEX):
        raise ErreurConfiguration(
            _("Le modèle « {nom} » demande une clé Gemini.").format(nom=nom),
            _("Définissez GOOGLE_API_KEY, ou choisissez MODEL=local ou MODEL=openai/NOM."),
        )
    return _gemini(nom, variable("GOOGLE_GEMINI_BASE_URL"), cle)


@lru_cache(maxsize=8)
def _gemini(nom: str, _adresse: str, _cle: str) -> BaseLlm:
    """The client reads its address and key itself, once: they only key the cache."""
    from google.adk.models.google_llm import Gemini

    return Gemini(model=nom)


@lru_cache(maxsize=8)
def _openai(nom: str, adresse: str, cle: str, _boucle: asyncio.AbstractEventLoop) -> BaseLlm:
    """One client per loop, since its connections die with theirs. Vigie does the retrying."""
    from google.adk.integrations.openai import OpenAILlm
    from openai import AsyncOpenAI

    # The library insists on a key, which a server on one's own machine ignores.
    client = AsyncOpenAI(
        base_url=adresse or "https://api.openai.com/v1", api_key=cle or "aucune", max_retries=0
    )
    return OpenAILlm(model=nom, client=client)
