"""Turns every way in which a model can fail into an error that names its cause."""

import re
import sys
from textwrap import shorten

import httpx2
from google.adk.models.llm_response import LlmResponse
from google.genai import errors, types

from data.environnement import variable
from data.erreurs import ErreurVigie
from data.langue import _

_MAL_FORMEES = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL")
_SANS_CAUSE = ("", "STOP", "FINISH_REASON_UNSPECIFIED", "UNKNOWN_ERROR", "OTHER")


class PanneDuModele(ErreurVigie):
    """`attente_s` is None when trying again cannot help, else the least wait before it."""

    def __init__(self, code: str, message: str, conseil: str, attente_s: float | None) -> None:
        super().__init__(code, message, conseil)
        self.attente_s = attente_s


def _passagere(code: str, message: str, attente_s: float = 0) -> PanneDuModele:
    return PanneDuModele(code, message, _("Réessayez dans un instant."), attente_s)


def panne_de(cause: Exception) -> PanneDuModele:
    if isinstance(cause, errors.APIError):
        return _panne_http(cause.code, cause.message or "", _attente(cause.response, cause.details))
    delais: tuple[type[Exception], ...] = (TimeoutError, httpx2.TimeoutException)
    coupures: tuple[type[Exception], ...] = (OSError, httpx2.TransportError)
    # Loaded only by those who use it.
    if openai := sys.modules.get("openai"):
        if isinstance(cause, openai.APIStatusError):
            return _panne_http(cause.status_code, cause.message, _attente(cause.response, None))
        delais += (openai.APITimeoutError,)
        coupures += (openai.APIConnectionError,)
    if isinstance(cause, delais):
        return _passagere("modele_delai", _("Le modèle n'a pas répondu dans le délai."))
    if isinstance(cause, coupures):
        return PanneDuModele(
            "modele_injoignable",
            _("Le serveur du modèle est injoignable."),
            _("Vérifiez le réseau et l'adresse du serveur, puis réessayez."),
            0,
        )
    return _passagere(
        "modele_illisible",
        _("La réponse du modèle est illisible ({cause}).").format(cause=type(cause).__name__),
    )


def _attente(reponse: object, corps: object) -> float:
    """Seconds asked for by a Retry-After header, or by Google's RetryInfo."""
    entete = str(getattr(reponse, "headers", {}).get("retry-after", ""))
    delai = re.fullmatch(r"(\d+)", entete) or re.search(r"retryDelay\W+(\d+)", str(corps))
    return float(delai[1]) if delai else 0


def _panne_http(statut: int, detail: str, attente_s: float) -> PanneDuModele:
    for nom in ("GOOGLE_API_KEY", "OPENAI_API_KEY"):
        if cle := variable(nom):
            detail = detail.replace(cle, "…")
    precision = f" (HTTP {statut}, {shorten(detail, 200, placeholder='…')})"
    if statut == 429:
        message = _("Le quota du fournisseur du modèle est atteint")
        return _passagere("modele_quota", f"{message}{precision}.", attente_s)
    if statut == 408 or statut >= 500:
        message = _("Le service du modèle est en panne")
        return _passagere("modele_indisponible", f"{message}{precision}.", attente_s)
    code, message = (
        ("modele_acces", _("Le fournisseur du modèle refuse l'accès"))
        if statut in (401, 403)
        else ("modele_requete", _("Le fournisseur du modèle rejette la demande"))
    )
    conseil = _("Vérifiez la clé et le nom du modèle (MODEL).")
    return PanneDuModele(code, f"{message}{precision}.", conseil, None)


def exiger_une_reponse(reponse: LlmResponse) -> None:
    """A blocked, cut or empty reply comes with no exception."""
    fin = reponse.finish_reason or reponse.error_code or ""
    motif = fin.value if isinstance(fin, types.FinishReason) else str(getattr(fin, "value", fin))
    if motif == "MAX_TOKENS":
        message = _("La réponse du modèle a été coupée avant sa fin.")
        raise PanneDuModele("modele_coupe", message, _("Posez une question plus ciblée."), None)
    if motif in _MAL_FORMEES:
        raise _passagere("modele_illisible", _("Le modèle a mal formé son appel d'outil."))
    if motif not in _SANS_CAUSE:
        message = _("Le fournisseur a bloqué la réponse du modèle ({motif}).").format(motif=motif)
        raise PanneDuModele("modele_bloque", message, _("Reformulez la question."), None)
    parts = (reponse.content and reponse.content.parts) or []
    if not any(p.function_call or ((p.text or "").strip() and not p.thought) for p in parts):
        raise _passagere("modele_vide", _("Le modèle a renvoyé une réponse vide."))
