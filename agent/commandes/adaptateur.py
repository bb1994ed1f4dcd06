"""The only code that speaks HTTP to the order service."""

import secrets
import time
from urllib.parse import quote

import httpx
from circuitbreaker import CircuitBreaker
from pydantic import ValidationError
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_random_exponential,
)

from agent.attente import attente_demandee_s
from agent.commandes.contrat import CHEMIN, EtatDeCommande
from audit.contexte import Contexte
from audit.journal.evenements import ServiceAppele
from audit.journal.journal import inscrire
from data.erreurs import ErreurVigie
from data.langue import N_, _

TENTATIVES = 3
ECHECS_AVANT_COUPURE = 5
# An analyst is waiting: a longer Retry-After ends the call rather than being cut short.
ATTENTE_MAX_S = 5
OCTETS_MAX = 1_000_000

_CAUSES = {
    "authentification": N_("Le service de suivi des commandes refuse le jeton de Vigie."),
    "interdit": N_("Le service de suivi des commandes refuse cette consultation."),
    "redirection": N_("Le service de suivi des commandes renvoie vers une autre adresse."),
    "reponse_invalide": N_("Le service de suivi des commandes a donné une réponse illisible."),
    "surcharge": N_("Le service de suivi des commandes est surchargé."),
    "panne": N_("Le service de suivi des commandes est en panne."),
    "delai": N_("Le service de suivi des commandes n'a pas répondu à temps."),
    "injoignable": N_("Le service de suivi des commandes est injoignable."),
    "disjoncteur": N_("Le suivi des commandes est suspendu après plusieurs échecs."),
}
_PASSAGERES = {"surcharge", "panne", "delai", "injoignable", "disjoncteur"}
_ISSUES_HTTP = {401: "authentification", 403: "interdit", 408: "delai", 429: "surcharge"}
_RECUL = wait_random_exponential(multiplier=0.2)


class ServiceIndisponible(ErreurVigie):
    """No status was obtained. The message never quotes the service, which could echo the token."""

    def __init__(self, issue: str, attente_s: float = 0) -> None:
        if attente_s:
            conseil = _("Réessayez dans {secondes} s.").format(secondes=max(1, round(attente_s)))
        elif issue in _PASSAGERES:
            conseil = _("Réessayez dans un instant.")
        else:
            conseil = _("Demandez à un administrateur de vérifier ce service et ses réglages.")
        super().__init__("service_indisponible", _(_CAUSES[issue]), conseil)
        self.issue = issue
        self.attente_s = attente_s


class Adaptateur:
    """One per service, shared by all users, so that they share its connections and its breaker."""

    def __init__(self, client: httpx.Client, *, delai_s: float, pause_s: float) -> None:
        self._client = client
        self._delai_s = delai_s
        # By user, since a service may ration each of them: when its last Retry-After ends.
        self._reprises: dict[str, float] = {}
        self._disjoncteur = CircuitBreaker(
            failure_threshold=ECHECS_AVANT_COUPURE,
            recovery_timeout=pause_s,
            expected_exception=lambda _type, cause: _est_passagere(cause),
        )

    def lire(self, contexte: Contexte, reference: str) -> EtatDeCommande | None:
        """None when the order does not exist. The call is logged, whatever its outcome."""
        essais = Retrying(
            retry=retry_if_exception(_est_passagere),
            wait=_attente,
            stop=lambda etat: (
                stop_after_attempt(TENTATIVES)(etat) or etat.upcoming_sleep > ATTENTE_MAX_S
            ),
            reraise=True,
        )
        debut = time.perf_counter()

        def noter(issue: str) -> None:
            appel = ServiceAppele(
                point=f"GET {CHEMIN}",
                issue=issue,
                tentatives=essais.statistics.get("attempt_number", 0),
                duree_ms=(time.perf_counter() - debut) * 1000,
            )
            inscrire(contexte, appel)

        qui = contexte.utilisateur.id
        try:
            if self._disjoncteur.opened:
                raise ServiceIndisponible("disjoncteur", self._disjoncteur.open_remaining)
            if (attente_s := self._reprises.get(qui, 0) - time.monotonic()) > 0:
                raise ServiceIndisponible("surcharge", attente_s)
            with self._disjoncteur:
                suivi = essais(self._demander, contexte, reference)
        except ServiceIndisponible as echec:
            if echec.attente_s and echec.issue != "disjoncteur":
                self._reprises[qui] = time.monotonic() + echec.attente_s
            noter(echec.issue)
            raise
        noter("ok" if suivi else "introuvable")
        return suivi

    def _demander(self, contexte: Contexte, reference: str) -> EtatDeCommande | None:
        entetes = {
            "X-Vigie-User": quote(contexte.utilisateur.id, safe="@"),
            "traceparent": f"00-{contexte.trace}-{secrets.token_hex(8)}-01",
        }
        echeance = time.monotonic() + self._delai_s
        try:
            with self._client.stream(
                "GET",
                CHEMIN.format(reference=reference),
                headers=entetes,
                timeout=self._delai_s,
                follow_redirects=False,
            ) as reponse:
                if reponse.status_code == httpx.codes.NOT_FOUND:
                    return None
                if reponse.status_code != httpx.codes.OK:
                    raise _echec(reponse)
                suivi = EtatDeCommande.model_validate_json(_corps(reponse, echeance))
        # `from None`: these errors quote what the service sent.
        except httpx.TimeoutException:
            raise ServiceIndisponible("delai") from None
        except httpx.TransportError:
            raise ServiceIndisponible("injoignable") from None
        except (httpx.DecodingError, ValidationError):
            raise ServiceIndisponible("reponse_invalide") from None
        if suivi.reference != reference:
            raise ServiceIndisponible("reponse_invalide")
        return suivi


def _corps(reponse: httpx.Response, echeance: float) -> bytes:
    """httpx times each read, not their sum, and sets no limit on size."""
    corps = b""
    for morceau in reponse.iter_bytes():
        corps += morceau
        if len(corps) > OCTETS_MAX:
            raise ServiceIndisponible("reponse_invalide")
        if time.monotonic() > echeance:
            raise ServiceIndisponible("delai")
    return corps


def _echec(reponse: httpx.Response) -> ServiceIndisponible:
    if reponse.is_redirect:
        return ServiceIndisponible("redirection")
    par_defaut = "panne" if reponse.is_server_error else "reponse_invalide"
    # A user is never shut out for longer than six hours.
    attente_s = min(attente_demandee_s(reponse.headers.get("Retry-After", "")), 6 * 3600)
    return ServiceIndisponible(_ISSUES_HTTP.get(reponse.status_code, par_defaut), attente_s)


def _est_passagere(cause: BaseException) -> bool:
    return isinstance(cause, ServiceIndisponible) and cause.issue in _PASSAGERES


def _attente(etat: RetryCallState) -> float:
    cause = etat.outcome and etat.outcome.exception()
    demandee = cause.attente_s if isinstance(cause, ServiceIndisponible) else 0
    return demandee or _RECUL(etat)
