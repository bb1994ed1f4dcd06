"""What every tool shares: the allow-list, the cap, validation, the log, and refusals as data."""

import inspect
import json
from collections.abc import Callable, Collection
from typing import Any

from google.adk.models.llm_request import LlmRequest
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types
from pydantic import BaseModel, ValidationError

from agent.question import Appel, Question, question_courante
from audit.evenements import OutilAppele
from audit.stockage import StockageIndisponible
from data.erreurs import ErreurVigie, Refus
from data.langue import _
from data.validation import decrire_erreurs
from garde_fous.erreurs import RequeteRefusee

Retour = dict[str, Any]


class Outil(BaseTool):
    """The function's name and docstring are what the model reads."""

    def __init__(
        self,
        fonction: Callable[[Question, Appel, Any], Retour],
        arguments: type[BaseModel],
        offert: Callable[[Question], bool] = lambda _question: True,
        *,
        tus: Collection[str] = (),
    ) -> None:
        """The arguments in `tus` are accepted, but not described to a language model."""
        description = " ".join((inspect.getdoc(fonction) or "").split())
        super().__init__(name=fonction.__name__, description=description)
        self._fonction, self._arguments, self._offert = fonction, arguments, offert
        schema = arguments.model_json_schema()
        schema["properties"] = {n: p for n, p in schema["properties"].items() if n not in tus}
        self._declaration = types.FunctionDeclaration(
            name=self.name,
            description=description,
            parameters_json_schema=_epurer(schema | {"description": ""}, schema.get("$defs", {})),
        )

    def _get_declaration(self) -> types.FunctionDeclaration:
        return self._declaration

    async def process_llm_request(
        self, *, tool_context: ToolContext, llm_request: LlmRequest
    ) -> None:
        if self._offert(question_courante()):
            await super().process_llm_request(tool_context=tool_context, llm_request=llm_request)

    async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> Retour:
        return await _appeler(self.name, args, self._executer)

    def _executer(self, question: Question, appel: Appel) -> Retour:
        try:
            arguments = self._arguments.model_validate(appel.arguments)
        except ValidationError as cause:
            raise Refus(
                "arguments_invalides",
                _("Arguments invalides pour {outil} : {details}.").format(
                    outil=self.name, details=decrire_erreurs(cause)
                ),
                _("Il faut les corriger d'après la description de l'outil."),
            ) from cause
        return self._fonction(question, appel, arguments)


async def refuser_les_autres_outils(
    tool: BaseTool, args: dict[str, Any], tool_context: ToolContext
) -> Retour | None:
    """ADK's callback: it also sees the names that match no tool."""

    def refuser(_question: Question, appel: Appel) -> Retour:
        raise Refus(
            "outil_inconnu",
            _("L'outil « {outil} » n'est pas autorisé.").format(outil=appel.outil),
            _("Seuls les outils déclarés peuvent être appelés."),
        )

    return None if isinstance(tool, Outil) else await _appeler(tool.name[:80], args, refuser)


async def _appeler(
    nom: str, arguments: dict[str, Any], executer: Callable[[Question, Appel], Retour]
) -> Retour:
    question = question_courante()
    # Through JSON text, which replaces the half characters that nothing downstream can encode.
    propres = json.loads(json.dumps(arguments, ensure_ascii=False).encode(errors="replace"))
    appel = Appel(nom, propres, question.appels_modele)
    if nom == "executer_sql":
        appel.requete = str(propres.get("requete", ""))
    # Before any `await`, so that parallel calls keep the model's order.
    question.appels.append(appel)
    en_trop = len(question.appels) > question.limites.appels_outils
    executer = _refuser_en_trop if en_trop else executer
    appel.retour = await question.faire(lambda: _sous_surveillance(question, appel, executer))
    return appel.retour


def _refuser_en_trop(_question: Question, _appel: Appel) -> Retour:
    raise Refus(
        "limite_appels_outils",
        _("Cette question a atteint sa limite d'appels d'outils."),
        _("Il faut répondre avec les résultats déjà obtenus."),
    )


def _sous_surveillance(
    question: Question, appel: Appel, executer: Callable[[Question, Appel], Retour]
) -> Retour:
    # The door logs SQL, knowing which of its literals to redact.
    sans_sql = {nom: valeur for nom, valeur in appel.arguments.items() if nom != "requete"}
    question.inscrire(OutilAppele(outil=appel.outil, arguments=sans_sql))
    try:
        return executer(question, appel)
    except StockageIndisponible:
        raise
    except ErreurVigie as cause:
        appel.erreur = cause
        if isinstance(cause, Refus):
            question.noter_refus(cause, appel.requete or "")
            question.inscrire()
        titre = _("Requête refusée") if isinstance(cause, RequeteRefusee) else _("Appel refusé")
        question.signaler(
            titre if isinstance(cause, Refus) else _("Appel en échec"),
            refusee=True,
            detail=str(cause),
            requete=appel.requete or "",
        )
        return dict(cause.en_donnees())


def _epurer(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Inlines references and drops what costs tokens or what some providers reject."""
    if reference := schema.get("$ref"):
        schema = definitions[reference.rpartition("/")[2]] | {"description": ""} | schema
    if choix := [_epurer(s, definitions) for s in schema.get("anyOf", ()) if s != {"type": "null"}]:
        schema = schema | {"anyOf": None} | (choix[0] if len(choix) == 1 else {"anyOf": choix})
    utiles = ("type", "description", "enum", "required", "anyOf")
    epure = {cle: schema[cle] for cle in utiles if schema.get(cle)}
    if "items" in schema:
        epure["items"] = _epurer(schema["items"], definitions)
    if "properties" in schema:
        proprietes = schema["properties"].items()
        epure["properties"] = {nom: _epurer(valeur, definitions) for nom, valeur in proprietes}
    return epure
