"""Stands between ADK and a provider: history, caps, time-outs, retries and token accounting."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated, Any

from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai import types
from pydantic import GetPydanticSchema

from agent.modeles.fournisseurs import preparer_le_client
from agent.modeles.pannes import PanneDuModele, exiger_une_reponse, panne_de
from agent.question.issue import LimiteAtteinte
from agent.question.question import Question
from agent.question.tour import Jetons
from audit.journal.evenements import ModeleAppele
from data.configuration import Limites, configuration
from data.erreurs import ErreurVigie
from data.langue import _, en_langue

TENTATIVES = 3
PREMIERE_ATTENTE_S = 0.5
# Told to wait longer, Vigie gives up: the analyst would rather know.
ATTENTE_MAX_S = 15


class ModeleSurveille(BaseLlm):
    """Never streams: no text may be shown before it is checked."""

    # Held as it is: pydantic has no schema for its lock.
    question: Annotated[Question, GetPydanticSchema(lambda _type, schema: schema(Any))]
    passe: list[types.Content]
    impose: BaseLlm | None = None

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        question, limites = self.question, configuration().limites
        with en_langue(question.langue):
            _verifier_les_limites(question, limites)
            question.parcours.appels_modele += 1
            llm_request.contents = self.passe + llm_request.contents
            client = self.impose or preparer_le_client(self.model, llm_request)
            llm_request.model = client.model
            reponse = await _insister(question, limites, client, llm_request)
        yield reponse


def _reste_s(question: Question, limites: Limites) -> float:
    return limites.delai_question_s - question.parcours.duree_s


def _verifier_les_limites(question: Question, limites: Limites) -> None:
    if question.parcours.appels_modele >= limites.appels_modele:
        code, limite = "limite_appels_modele", _("d'appels au modèle")
    elif question.parcours.jetons.total >= limites.jetons_par_question:
        code, limite = "limite_jetons", _("de jetons")
    elif _reste_s(question, limites) <= 0:
        code, limite = "limite_duree", _("de durée")
    else:
        return
    raise LimiteAtteinte(
        code,
        _("Cette question a atteint sa limite {limite} sans aboutir.").format(limite=limite),
        _("Posez une question plus simple, ou découpez-la."),
    )


async def _insister(
    question: Question, limites: Limites, client: BaseLlm, requete: LlmRequest
) -> LlmResponse:
    """Tries again after a passing failure, if the question has the time to wait."""
    for echecs in range(TENTATIVES - 1):
        try:
            return await _essayer(question, limites, client, requete)
        except PanneDuModele as panne:
            marge_s = min(ATTENTE_MAX_S, _reste_s(question, limites) - 1)
            if panne.attente_s is None or panne.attente_s > marge_s:
                raise
            await asyncio.sleep(max(panne.attente_s, PREMIERE_ATTENTE_S * 2**echecs))
    return await _essayer(question, limites, client, requete)


async def _essayer(
    question: Question, limites: Limites, client: BaseLlm, requete: LlmRequest
) -> LlmResponse:
    """Every attempt is logged, since each sends data out and may be billed."""
    debut, reponse, erreur = time.monotonic(), LlmResponse(), "annulee"
    try:
        async with (
            asyncio.timeout(min(limites.delai_modele_s, _reste_s(question, limites))),
            aclosing(client.generate_content_async(requete, stream=False)) as recues,
        ):
            async for recue in recues:
                reponse = reponse if recue.partial else recue
        exiger_une_reponse(reponse)
        erreur = ""
    except Exception as cause:  # noqa: BLE001 - each provider has its own errors
        panne = cause if isinstance(cause, ErreurVigie) else panne_de(cause)
        erreur = panne.code
        raise panne from None
    finally:
        _compter(question, reponse, erreur, (time.monotonic() - debut) * 1000)
    assert reponse.content and reponse.content.parts
    if appels := [part for part in reponse.content.parts if part.function_call]:
        # Remarks made beside a tool call are not checked, so nobody sees them.
        reponse.content.parts = appels
    return reponse


def _compter(question: Question, reponse: LlmResponse, erreur: str, duree_ms: float) -> None:
    usage = reponse.usage_metadata or types.GenerateContentResponseUsageMetadata()
    entree, cache = usage.prompt_token_count or 0, usage.cached_content_token_count or 0
    sortie, reflexion = usage.candidates_token_count or 0, usage.thoughts_token_count or 0
    parcours = question.parcours
    question.noter(
        ModeleAppele(
            jetons_entree=entree,
            jetons_cache=cache,
            jetons_sortie=sortie,
            jetons_reflexion=reflexion,
            lignes_envoyees=sum(len(appel.retour.get("lignes", ())) for appel in parcours.appels),
            duree_ms=duree_ms,
            erreur=erreur,
            version=(reponse.model_version or "")[:200],
        )
    )
    parcours.jetons = Jetons(
        entree=parcours.jetons.entree + entree,
        cache=parcours.jetons.cache + cache,
        sortie=parcours.jetons.sortie + sortie,
        reflexion=parcours.jetons.reflexion + reflexion,
    )
