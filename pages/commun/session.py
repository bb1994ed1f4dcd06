"""What every page does first: set itself up, find out who is there, and check their access.

A page can be run without `app.py`, so none may count on another having done this.
"""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import get_args

import streamlit as st
from streamlit import config

from agent.atelier import conservation, conversations
from audit import porte
from audit.contexte import Contexte
from audit.journal import reglages, traces
from audit.sessions.sessions import Session, lien_requis
from data.configuration import Droit
from data.erreurs import ErreurVigie, Refus
from data.langue import _, definir_langue
from garde_fous.acces import identite, proprietaire
from garde_fous.acces.identite import ConnexionRequise
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun import compte, inerte, portail
from pages.commun.theme import LOGO, appliquer_theme

# Outlives a change of role: a question sent just then is read from it before the page is redrawn.
CLE_DE_SAISIE = "question"
# The source last imported or chosen, on whichever page.
CLE_DE_SOURCE = "source"
_DROIT, _UTILISATEURS, _ONGLET = "session_droit", "session_utilisateurs", "session_onglet"


def ouvrir_page(droit: Droit) -> Utilisateur:
    """Returns the user if they have `droit`; otherwise says why not and stops the page."""
    definir_langue(compte.langue_choisie())
    st.set_page_config(page_title="Vigie", page_icon=str(LOGO), layout="wide")
    appliquer_theme()
    traces.activer_traces()
    traces.activer_lignes_json()
    st.session_state[_DROIT] = droit
    session = personne = None
    try:
        session = _session()
        personne = session.identite()
        utilisateur = session.utilisateur(personne, compte.role_choisi(), droit)
        reglages.constater()
        session.ouvrir(utilisateur)
        _oublier_l_autre_role(utilisateur, droit)
        _exiger(session, utilisateur, droit)
        conservation.appliquer_retention()
    except ErreurVigie as cause:
        compte.afficher_compte(session, personne, droit)
        compte.afficher_porte_close(cause)
        st.stop()
    compte.afficher_compte(session, personne, droit)
    return utilisateur


def droits_courants() -> set[Droit]:
    """Draws nothing and grants nothing: it tells which pages are worth listing."""
    definir_langue(compte.langue_choisie())
    try:
        personne, role = _session().identite(), compte.role_choisi()
        return {droit for droit in get_args(Droit) if personne.utilisateur(role, droit).peut(droit)}
    except ErreurVigie:
        return set()


def reprendre_session(droit: Droit) -> Utilisateur:
    """For fragments, dialogs and callbacks, which run without the top of their page."""
    definir_langue(compte.langue_choisie())
    try:
        session, page = _session(), st.session_state.get(_DROIT, droit)
        utilisateur = session.utilisateur(session.identite(), compte.role_choisi(), page)
        _exiger(session, utilisateur, droit)
    except ErreurVigie:
        st.rerun()  # The whole page runs again, and `ouvrir_page` gives the reason.
    return utilisateur


def derniere_source(utilisateur: Utilisateur, offertes: Sequence[str]) -> str:
    """That of this visit, else that of their latest conversation, else the first."""
    nom = st.session_state.get(CLE_DE_SOURCE)
    if nom not in offertes and utilisateur.peut("analyser"):
        nom = next((c.source for c in conversations.lister(utilisateur, limite=1)), None)
    return nom if nom and nom in offertes else next(iter(offertes), "")


@contextmanager
def erreurs_affichees() -> Iterator[None]:
    try:
        yield
    except ErreurVigie as cause:
        inerte.erreur(cause)


def _session() -> Session:
    cookies = st.context.cookies
    onglet = st.session_state.setdefault(_ONGLET, secrets.token_hex(16))
    navigateur = str(cookies.get(portail.NAVIGATEUR) or onglet)
    oidc = identite.adresse_de_retour(st.get_option("secrets.files"))
    # Streamlit sets `is_logged_in` whenever it holds OIDC settings, even with their file gone.
    if not oidc and "is_logged_in" not in st.user:
        identite.exiger_serveur_local(st.get_option("server.address"), st.context.headers)
        # AppTest has no server, hence no cookie: whoever runs it already holds the working folder.
        # Nothing public tells it from a browser that has just disconnected.
        # It sets this option in `config` alone, where `st.get_option` does not see it.
        sans_lien = identite.acces_libre() or config.get_option("global.appTest")
        return Session(navigateur, proprietaire=sans_lien or proprietaire.reconnaitre(cookies))
    if not st.user.get("is_logged_in"):
        raise ConnexionRequise(
            "connexion_requise", _("Connectez-vous avec le compte de votre organisation.")
        )
    return Session(navigateur, st.user.to_dict())


def _oublier_l_autre_role(utilisateur: Utilisateur, droit: Droit) -> None:
    """What a page kept, in the session or the URL, was read under the role that it had then."""
    precedents = st.session_state.setdefault(_UTILISATEURS, {})
    if precedents.get(droit, utilisateur) != utilisateur:
        gardees = {*compte.CLES_DU_COMPTE, CLE_DE_SAISIE, _DROIT, _UTILISATEURS, _ONGLET}
        for cle in set(st.session_state) - gardees:
            del st.session_state[cle]
        if droit != "auditer":  # Every auditor reads the same log.
            st.query_params.from_dict({})
    precedents[droit] = utilisateur


def _exiger(session: Session, utilisateur: Utilisateur, droit: Droit) -> None:
    try:
        if droit == "administrer" and not (session.jeton or session.proprietaire):
            raise lien_requis()
        utilisateur.exiger(droit)
    except Refus as refus:
        # Redrawing a closed page is not a new attempt.
        if st.session_state.get("session_refus") == (utilisateur, droit):
            raise
        st.session_state["session_refus"] = (utilisateur, droit)
        porte.refuser(Contexte(utilisateur), refus)
    st.session_state.pop("session_refus", None)
