"""Who may look up which order, and how the outcome is worded."""

import re
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from pydantic import TypeAdapter, ValidationError

from agent.commandes.contrat import Reference, Statut, numero_de
from audit import porte
from audit.contexte import Contexte
from audit.journal.evenements import DemandeRefusee
from audit.journal.journal import inscrire
from data.configuration import ServiceCommandes
from data.environnement import variable
from data.erreurs import ErreurConfiguration, Refus
from data.formats import formater_date
from data.langue import N_, _
from data.sources import Source, source
from garde_fous.erreurs import RequeteRefusee

if TYPE_CHECKING:
    from agent.commandes.adaptateur import Adaptateur

_REFERENCE: TypeAdapter[str] = TypeAdapter(Reference)
_QUOTAS = MovingWindowRateLimiter(MemoryStorage())
_PHRASES: dict[Statut, str] = {
    "pending": N_("La commande {reference} est en attente d'expédition."),
    "shipped": N_("La commande {reference} a été expédiée."),
    "delivered": N_("La commande {reference} a été livrée."),
    "cancelled": N_("La commande {reference} a été annulée."),
    "returned": N_("La commande {reference} a été retournée."),
}


def consulter(contexte: Contexte, reference: str) -> dict[str, Any]:
    """The reply of `consulter_commande`. A hidden order and an absent one give the same."""
    choisie = source(contexte.source, contexte.utilisateur.role)
    if (reglages := choisie.service_commandes) is None:
        raise Refus(
            "outil_inconnu",
            _("Cette source n'a pas de service de suivi des commandes."),
            _("Interrogez ses tables."),
        )
    reference = _valider(reference)
    _decompter(contexte, choisie, reglages)
    if not _est_visible(contexte, choisie, reglages, reference):
        message = _("La commande {reference} n'existe pas dans le périmètre de ce rôle.")
        refus = DemandeRefusee(
            code="commande_hors_perimetre",
            message=message.format(reference=reference),
            origine="outil",
        )
        inscrire(contexte, refus)
        return {"found": False}
    suivi = _adaptateur(reglages, choisie.base, _jeton(reglages)).lire(contexte, reference)
    if suivi is None:
        return {"found": False}
    return {"found": True, **suivi.model_dump(mode="json", exclude={"reference"})}


def decrire(reference: str, retour: Mapping[str, Any]) -> str:
    """What `consulter` returned, in a sentence that no model wrote."""
    if not retour["found"]:
        return _(
            "Je ne trouve pas la commande {reference} parmi celles que vous pouvez consulter."
        ).format(reference=reference)
    phrase = _(_PHRASES[retour["status"]]).format(reference=reference)
    if prevue := retour["expected_date"]:
        jour = formater_date(date.fromisoformat(prevue))
        phrase += " " + _("Date de livraison prévue : {jour}.").format(jour=jour)
    return phrase


def _valider(reference: str) -> str:
    try:
        return _REFERENCE.validate_python(reference)
    except ValidationError as cause:
        raise Refus(
            "reference_invalide",
            _("Cette référence de commande n'est pas valide."),
            _("Écrivez CMD- puis six chiffres, comme CMD-000123."),
        ) from cause


def _decompter(contexte: Contexte, choisie: Source, reglages: ServiceCommandes) -> None:
    limite = RateLimitItemPerMinute(reglages.appels_par_minute)
    if not _QUOTAS.hit(limite, choisie.base, contexte.utilisateur.id):
        raise Refus(
            "quota_service",
            _("Vous avez atteint la limite de {nombre} consultations par minute.").format(
                nombre=reglages.appels_par_minute
            ),
            _("Réessayez dans une minute."),
        )


def _est_visible(
    contexte: Contexte, choisie: Source, reglages: ServiceCommandes, reference: str
) -> bool:
    """Asked before the service, so that neither its delay nor its errors reveal a hidden order."""
    try:
        execution = porte.executer(
            contexte,
            reglages.visibilite,
            origine="outil",
            parametres={"numero": numero_de(reference)},
            lignes_max=1,
        )
    except RequeteRefusee as cause:
        raise Refus(
            "acces_refuse",
            _("Votre rôle ne permet pas de vérifier que cette commande vous est ouverte."),
            _("Demandez cet accès, ou faites vérifier le réglage « visibilite » du service."),
        ) from cause
    # Without row filters nothing is hidden, and the service knows orders too new for the database.
    return bool(execution.resultat["lignes"]) or not choisie.politique.filtres_lignes


def _jeton(reglages: ServiceCommandes) -> str:
    if not reglages.jeton_env:
        return ""
    if not re.fullmatch(r"[!-~]+", jeton := variable(reglages.jeton_env)):
        raise ErreurConfiguration(
            _("La variable {variable} ne contient pas de jeton valide.").format(
                variable=reglages.jeton_env
            ),
            _("Donnez-lui le jeton du service de suivi des commandes, sans espace ni accent."),
        )
    return jeton


@lru_cache(maxsize=32)
def _adaptateur(reglages: ServiceCommandes, base: str, jeton: str) -> "Adaptateur":
    # Slow to import, for a tool that few questions call.
    import httpx

    from agent.commandes.adaptateur import Adaptateur
    from agent.commandes.service_demo import ServiceDemo

    if reglages.url == "demo":
        application = httpx.WSGITransport(ServiceDemo(Path(base).absolute()))
        client = httpx.Client(base_url="http://demo.invalid", transport=application)
    else:
        entetes = {"Authorization": f"Bearer {jeton}"} if jeton else {}
        client = httpx.Client(base_url=reglages.url, headers=entetes)
    return Adaptateur(client, delai_s=reglages.delai_s, pause_s=reglages.pause_s)
