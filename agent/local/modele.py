"""The local model as ADK sees it: one turn to choose a tool, one to word its reply."""

from collections.abc import AsyncGenerator
from itertools import takewhile
from typing import Any

from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai import types
from pydantic import ValidationError

from agent.indicateurs import Demande
from agent.local import aiguillage
from agent.local.lecture import lire
from agent.local.redaction import rediger
from agent.local.verdicts import Abstention, Comprise, Precision
from agent.parties import Parties
from agent.question import Question, question_courante
from data.erreurs import Refus
from garde_fous.erreurs import CODES_DE_POLITIQUE


class ModeleLocal(BaseLlm):
    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        question = question_courante()
        etape = _formuler if question.appels else _choisir
        part = await question.faire(lambda: etape(question))
        yield LlmResponse(
            content=types.Content(role="model", parts=[part]),
            usage_metadata=types.GenerateContentResponseUsageMetadata(
                prompt_token_count=0, candidates_token_count=0
            ),
        )


def demande_precedente(question: Question) -> Demande | None:
    """What a follow-up builds on: the last result shown, if the catalogue produced it."""
    dernier = next((t for t in reversed(question.precedents) if t.executions), None)
    try:
        return Demande.model_validate(dernier.demande) if dernier and dernier.demande else None
    except ValidationError:
        return None


def _sans_reponse(question: Question) -> list[str]:
    """The questions about the data that were not understood since the last result."""
    recents = takewhile(lambda tour: not tour.executions, reversed(question.precedents))
    return [tour.question for tour in recents if tour.statut in ("abstention", "precision")][::-1]


def _choisir(question: Question) -> types.Part:
    connaissance, tour = question.connaissance, question.tour
    precedente, depuis = demande_precedente(question), _sans_reponse(question)
    lecture = lire(question.contexte, connaissance, question.texte, precedente, depuis)
    choix = aiguillage.aiguiller(connaissance, question.texte, lecture) or lecture
    match choix:
        case aiguillage.Appel():
            tour.autonome = True
            return _appel(choix.outil, choix.arguments)
        case Comprise():
            question.comprise, tour.autonome = choix, not choix.suite
            arguments = choix.demande.model_dump(mode="json", exclude_defaults=True)
            return _appel("calculer_indicateur", arguments)
        case Precision():
            tour.suggestions = list(choix.choix)
            question.conclure("precision", choix.texte, "plusieurs_lectures")
        case Abstention():
            tour.suggestions = list(choix.suggestions)
            tour.mots_incompris = list(choix.mots_incompris)
            question.conclure("abstention", choix.texte, choix.code)
        case Refus():
            question.echouer(choix)
    return types.Part(text=tour.reponse)


def _appel(outil: str, arguments: dict[str, Any]) -> types.Part:
    return types.Part.from_function_call(name=outil, args=arguments)


def _formuler(question: Question) -> types.Part:
    appel = question.appels[-1]
    if appel.calcul and question.comprise:
        reponse, explication = rediger(
            question.contexte, question.connaissance, question.comprise, appel.calcul
        )
        return types.Part(text=Parties(reponse, "", explication).texte)
    if (erreur := appel.erreur) is None:
        choisi = aiguillage.Appel(appel.outil, appel.arguments)
        return types.Part(text=aiguillage.formuler(choisi, appel.retour))
    if question.comprise and isinstance(erreur, Refus) and erreur.code not in CODES_DE_POLITIQUE:
        question.conclure("abstention", str(erreur), erreur.code)
    else:
        question.echouer(erreur)
    return types.Part(text=question.tour.reponse)
