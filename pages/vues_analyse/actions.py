"""Where the analyst is, which the URL holds, and what the page's buttons do."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import streamlit as st
from pydantic import ValidationError

from agent.atelier import conversations, suivi
from agent.atelier.conversations import Conversation
from agent.atelier.favoris import Favori
from agent.indicateurs.demande import Demande
from agent.modeles.choix import SANS_MODELE
from agent.question.tour import Tour, demande_a_suivre
from audit import porte
from audit.contexte import Contexte
from data.erreurs import ErreurVigie, Refus
from data.sources import noms_des_sources, source
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun import inerte
from pages.commun.session import CLE_DE_SOURCE, derniere_source, reprendre_session

# An answer that comes this fast is drawn at once, with no waiting state in between.
_PATIENCE_S = 0.4


@dataclass(frozen=True)
class Situation:
    utilisateur: Utilisateur
    source: str
    conversation: Conversation | None

    @property
    def contexte(self) -> Contexte:
        return Contexte(self.utilisateur, self.source)


def situer(utilisateur: Utilisateur) -> Situation:
    """Coming back from another page reopens what the analyst had left."""
    etat, url = st.session_state, st.query_params
    revient = "c" not in url and "source" not in url
    identifiant = etat.get("conversation") if revient else url.get("c")
    nom = etat.get(CLE_DE_SOURCE) if revient else url.get("source")
    conversation = _ouvrir(utilisateur, identifiant) if identifiant else None
    if revient and conversation and conversation.source != nom:
        conversation = None  # Another source was imported or chosen since.
    if conversation:
        nom = conversation.source
    elif nom not in noms_des_sources(utilisateur.role):
        if nom and not revient:
            _refuser_le_lien(utilisateur, nom)
        offertes = noms_des_sources(utilisateur.role)
        nom = derniere_source(utilisateur, offertes) or source("", utilisateur.role).nom
    _retenir(nom, conversation.id if conversation else None)
    return Situation(utilisateur, nom, conversation)


def _refuser_le_lien(utilisateur: Utilisateur, nom: str) -> None:
    """Says why the source that a link names is not the one that opens."""
    try:
        source(nom, utilisateur.role)
    except Refus as refus:
        with incidents_retenus():
            porte.refuser(Contexte(utilisateur), refus)


def _ouvrir(utilisateur: Utilisateur, identifiant: str) -> Conversation | None:
    try:
        return conversations.ouvrir(utilisateur, identifiant)
    except Refus as refus:
        with incidents_retenus():
            porte.refuser(Contexte(utilisateur), refus)
        return None


def _retenir(nom: str, conversation: str | None) -> None:
    st.session_state.update({CLE_DE_SOURCE: nom, "conversation": conversation})
    voulus = {"c": conversation} if conversation else {"source": nom}
    if st.query_params.to_dict() != voulus:
        st.query_params.from_dict(voulus)


def aller(nom_source: str, conversation: str | None = None) -> None:
    st.session_state.pop("tours_visibles", None)
    _retenir(nom_source, conversation)


@contextmanager
def incidents_retenus() -> Iterator[None]:
    """For callbacks, which run before the page is drawn."""
    try:
        yield
    except ErreurVigie as cause:
        st.session_state["incident"] = str(cause)


def afficher_l_incident() -> None:
    if incident := st.session_state.pop("incident", None):
        inerte.alerte(incident, "error")


def _conversation(titre: str) -> tuple[Utilisateur, Conversation]:
    utilisateur = reprendre_session("analyser")
    # The source on screen may have been closed since: no other answers in its place.
    source(st.query_params.get("source"), utilisateur.role)
    situation = situer(utilisateur)
    conversation = situation.conversation
    conversation = conversation or conversations.creer(utilisateur, situation.source, titre)
    _retenir(conversation.source, conversation.id)
    return utilisateur, conversation


def _patienter(lance: suivi.Suivi) -> None:
    st.session_state["dernier_suivi"] = lance
    lance.termine.wait(_PATIENCE_S)


def poser(question: str, modele: str | None = None) -> None:
    with incidents_retenus():
        _patienter(suivi.poser(*_conversation(question), question, modele))


def executer(titre: str, requete: str) -> None:
    with incidents_retenus():
        _patienter(suivi.executer(*_conversation(titre), titre, requete))


def calculer(titre: str, demande: Demande) -> None:
    with incidents_retenus():
        _patienter(suivi.calculer(*_conversation(titre), titre, demande))


def relancer(tour: Tour) -> None:
    """A follow-up means nothing alone, so its query runs again instead."""
    requetes = [execution.requete for execution in tour.executions]
    if tour.retouche and (demande := demande_a_suivre([tour])):
        calculer(tour.question, demande)
    elif tour.modele == SANS_MODELE or (requetes and not tour.autonome):
        executer(tour.question, next(reversed(requetes or tour.requetes), ""))
    else:
        poser(tour.question)


def reessayer(tour: Tour, modele: str | None = None) -> None:
    if tour.retouche:
        calculer(tour.question, Demande.model_validate(tour.demande))
    elif tour.modele == SANS_MODELE:
        executer(tour.question, tour.requetes[0])
    else:
        with incidents_retenus():
            for question in conversations.a_reessayer(reprendre_session("analyser"), tour):
                poser(question, modele)


def rejouer(favori: Favori) -> None:
    aller(favori.source)
    demande = None
    # There may be none, and an erasure may have spoilt it.
    with suppress(ValidationError):
        demande = Demande.model_validate_json(favori.demande)
    if demande:
        calculer(favori.question, demande)
    elif favori.requete:
        executer(favori.question, favori.requete)
    else:
        for question in favori.questions:
            poser(question)
