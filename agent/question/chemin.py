"""A question's steps, in order. Whatever happens, it ends with a logged outcome."""

import asyncio
import logging
from collections.abc import Awaitable
from dataclasses import replace

from agent.atelier import conversations
from agent.connaissance import connaitre
from agent.lecteur.langue import langue_de_la_question
from agent.modeles.choix import SANS_MODELE
from agent.modeles.modele import Modele
from agent.question import quotas
from agent.question.bilan import dresser_le_tour
from agent.question.issue import Issue, echec
from agent.question.question import Question
from agent.question.tour import INTERROMPUE, Tour
from audit.journal.evenements import ReponseRendue
from audit.journal.traces import activer_traces, portee
from data.environnement import aujourdhui
from data.erreurs import ErreurVigie, Refus
from data.langue import _, en_langue
from data.sources import source
from garde_fous.question import verifier_question

TOURS_RETENUS = 30


async def repondre(
    question: Question, modele: Modele, apres: Awaitable[object] | None = None
) -> Tour:
    """`apres` is what it waits for first: the earlier questions of its conversation."""
    activer_traces()
    with portee("vigie.question", question.contexte):
        try:
            if apres:
                await apres
            question = await question.faire(_situer)
            question = await question.faire(_admettre)
            issue = await modele.repondre(question)
        except asyncio.CancelledError:
            # An analyst's stop is an outcome like any other; a caller's cancellation goes on up.
            if not question.parcours.annulation.is_set():
                question.parcours.annulation.set()
                await _clore(question, None)
                raise
            issue = None
        except Exception as cause:  # noqa: BLE001
            with en_langue(question.langue):
                issue = echec(cause if isinstance(cause, ErreurVigie) else _imprevue(cause))
        return await _clore(question, issue)


def _situer(question: Question) -> Question:
    """Gives it its conversation. Until that is known to be theirs, nothing is filed under it."""
    utilisateur, nom = question.contexte.utilisateur, question.contexte.source
    utilisateur.exiger("analyser")
    precedents: list[Tour] = []
    if question.conversation_demandee:
        conversation = conversations.ouvrir(utilisateur, question.conversation_demandee)
        if nom and nom != conversation.source:
            raise Refus(
                "autre_source",
                _("Cette conversation porte sur une autre source."),
                _("Commencez une nouvelle conversation."),
            )
        tours = conversations.tours(conversation, TOURS_RETENUS, resultats=False)
        precedents = [tour for tour in tours if tour.code != INTERROMPUE]
        lue = source(conversation.source, utilisateur.role)
    else:
        lue = source(nom, utilisateur.role)
        conversation = conversations.creer(utilisateur, lue.nom, question.texte)
    contexte = replace(question.contexte, conversation=conversation.id, source=conversation.source)
    fuseau = lue.politique.fuseau
    return replace(question, contexte=contexte, precedents=tuple(precedents), fuseau=fuseau)


def _admettre(question: Question) -> Question:
    """Checks it and logs it, before any model sees it."""
    verifier_question(question.texte)
    quotas.reserver(question.contexte, question.parcours.annulation)
    question.parcours.demarrer()
    try:
        question.inscrire()
        connaissance, langue = connaitre(question.contexte), question.langue
    except ErreurVigie:
        quotas.liberer(question.contexte)
        raise
    if question.contexte.modele != SANS_MODELE:
        langue = langue_de_la_question(connaissance, question.texte)
    return replace(question, connue=connaissance, langue=langue, aujourdhui=aujourdhui())


async def _clore(question: Question, issue: Issue | None) -> Tour:
    fin = asyncio.ensure_future(question.faire(_enregistrer, issue))
    try:
        return await asyncio.shield(fin)
    except asyncio.CancelledError:
        if not question.parcours.annulation.is_set():
            raise
        return await fin


def _enregistrer(question: Question, issue: Issue | None) -> Tour:
    """Logs the outcome, then stores it. If either fails, there is no answer."""
    if issue is None or question.parcours.annulation.is_set():
        issue = echec(ErreurVigie("annulee", _("La question a été arrêtée.")))
    if issue.refus:
        question.noter_refus(issue.refus)
    tour = dresser_le_tour(question, issue)
    rendue = ReponseRendue(
        statut=tour.statut,
        texte="\n\n".join(filter(None, (tour.reponse, tour.explication))),
        code=tour.code,
        mots_incompris=tuple(tour.mots_incompris),
        duree_ms=tour.duree_ms,
    )
    try:
        question.inscrire(rendue, tour=tour)
        if question.connue:
            quotas.liberer(question.contexte)
        if tour.conversation:
            conversations.ajouter(tour)
    except ErreurVigie as cause:
        garde = tour.model_dump(include={"question", "trace", "conversation", "modele"})
        return Tour(**garde, statut=echec(cause).statut, code=cause.code, reponse=str(cause))
    return tour


def _imprevue(cause: Exception) -> ErreurVigie:
    # Its text may quote data, so only the server's log has it.
    logging.getLogger(__name__).error("Unexpected error", exc_info=cause)
    return ErreurVigie(
        "erreur_interne",
        _("Vigie a rencontré une erreur inattendue."),
        _("Réessayez ; le détail est dans le journal du serveur."),
    )
