"""What every tool call goes through: the allow-list, the cap, validation and the log."""

import json
from typing import Any

from pydantic import ValidationError

from agent.outils.declares import OUTILS, REQUETES
from agent.outils.outil import Outil, Retour
from agent.question.question import Appel, Question
from audit.journal.evenements import OutilAppele
from audit.journal.stockage import StockageIndisponible
from data.configuration import configuration
from data.erreurs import ErreurVigie, Refus
from data.langue import _
from data.validation import decrire_erreurs
from garde_fous.erreurs import RequeteRefusee


def appeler(question: Question, nom: str, arguments: dict[str, Any]) -> Appel:
    appel = recevoir(question, nom, arguments)
    executer(question, appel, OUTILS[nom])
    return appel


def recevoir(question: Question, nom: str, arguments: dict[str, Any]) -> Appel:
    """Gives the call its place in the record."""
    parcours = question.parcours
    # Through JSON text, which replaces the half characters that nothing downstream can encode.
    propres = json.loads(json.dumps(arguments, ensure_ascii=False).encode(errors="replace"))
    appel = Appel(nom, propres, parcours.appels_modele)
    if nom in REQUETES:
        appel.numero = 1 + sum(autre.outil in REQUETES for autre in parcours.appels)
    if nom == "executer_sql":
        appel.requete = str(propres.get("requete", ""))
    parcours.appels.append(appel)
    return appel


def executer(question: Question, appel: Appel, outil: Outil | None) -> Retour:
    """A refusal comes back as data, for the model to act on."""
    # The door logs SQL, knowing which of its literals to redact.
    sans_sql = {nom: valeur for nom, valeur in appel.arguments.items() if nom != "requete"}
    question.inscrire(OutilAppele(outil=appel.outil, arguments=sans_sql))
    try:
        appel.retour = _verifier_puis_executer(question, appel, outil)
    except StockageIndisponible:
        raise
    except ErreurVigie as cause:
        appel.erreur, appel.retour = cause, dict(cause.en_donnees())
        if isinstance(cause, Refus):
            question.noter_refus(cause, appel.requete or "")
            question.inscrire()
        titre = _("Requête refusée") if isinstance(cause, RequeteRefusee) else _("Appel refusé")
        question.parcours.signaler(
            titre if isinstance(cause, Refus) else _("Appel en échec"),
            refusee=True,
            detail=str(cause),
            requete=appel.requete or "",
        )
    return appel.retour


def _verifier_puis_executer(question: Question, appel: Appel, outil: Outil | None) -> Retour:
    if appel not in question.parcours.appels[: configuration().limites.appels_outils]:
        raise Refus(
            "limite_appels_outils",
            _("Cette question a atteint sa limite d'appels d'outils."),
            _("Il faut répondre avec les résultats déjà obtenus."),
        )
    if outil is None:
        raise Refus(
            "outil_inconnu",
            _("L'outil « {outil} » n'est pas autorisé.").format(outil=appel.outil),
            _("Seuls les outils déclarés peuvent être appelés."),
        )
    try:
        arguments = outil.arguments.model_validate(appel.arguments)
    except ValidationError as cause:
        raise Refus(
            "arguments_invalides",
            _("Arguments invalides pour {outil} : {details}.").format(
                outil=outil.nom, details=decrire_erreurs(cause)
            ),
            _("Il faut les corriger d'après la description de l'outil."),
        ) from cause
    return outil.fonction(question, appel, arguments)
