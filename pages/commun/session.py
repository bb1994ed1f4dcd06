"""What every page does first: set itself up, find out who is there, and check their access.

A page can be run without `app.py`, so none may count on another having done this.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from audit import identite, journal, porte, retention, traces
from audit.contexte import Contexte, Utilisateur
from audit.evenements import SessionOuverte
from audit.identite import ConnexionRequise, Identite
from data.configuration import Droit
from data.erreurs import ErreurVigie, Refus
from data.langue import _, definir_langue
from pages.commun import compte, inerte
from pages.commun.theme import LOGO, appliquer_theme

# Outlives a change of role: a question sent just then is read from it before the page is redrawn.
CLE_DE_SAISIE = "question"


def ouvrir_page(droit: Droit) -> Utilisateur:
    """Returns the user if they have `droit`; otherwise says why not and stops the page."""
    definir_langue(compte.langue_choisie())
    st.set_page_config(page_title="Vigie", page_icon=str(LOGO), layout="wide")
    appliquer_theme()
    traces.activer_traces()
    traces.activer_lignes_json()
    personne = None
    try:
        personne = _identifier()
        utilisateur = _ouvrir_session(personne)
        _exiger(utilisateur, droit)
        retention.appliquer_retention()
    except ErreurVigie as cause:
        compte.afficher_compte(personne)
        compte.afficher_porte_close(cause)
        st.stop()
    compte.afficher_compte(personne)
    return utilisateur


def utilisateur_courant() -> Utilisateur | None:
    """Draws nothing and grants nothing: it tells which pages are worth listing."""
    definir_langue(compte.langue_choisie())
    try:
        return _identifier().utilisateur(compte.role_choisi())
    except ErreurVigie:
        return None


def reprendre_session(droit: Droit) -> Utilisateur:
    """For fragments, dialogs and callbacks, which run without the top of their page."""
    definir_langue(compte.langue_choisie())
    try:
        utilisateur = _identifier().utilisateur(compte.role_choisi())
        _exiger(utilisateur, droit)
    except ErreurVigie:
        st.rerun()  # The whole page runs again, and `ouvrir_page` gives the reason.
    return utilisateur


@contextmanager
def erreurs_affichees() -> Iterator[None]:
    try:
        yield
    except ErreurVigie as cause:
        inerte.erreur(cause)


def _identifier() -> Identite:
    oidc = identite.adresse_de_retour(st.get_option("secrets.files"))
    # Streamlit sets `is_logged_in` whenever it holds OIDC settings, even with their file gone.
    if not oidc and "is_logged_in" not in st.user:
        identite.exiger_serveur_local(st.get_option("server.address"), st.context.headers)
        return identite.identite_locale()
    if not st.user.get("is_logged_in"):
        raise ConnexionRequise(
            "connexion_requise", _("Connectez-vous avec le compte de votre organisation.")
        )
    return identite.identite_oidc(st.user.to_dict())


def _ouvrir_session(personne: Identite) -> Utilisateur:
    """Logs the sign-in, once per browser tab and role."""
    utilisateur = personne.utilisateur(compte.role_choisi())
    precedent = st.session_state.get("session_utilisateur")
    if precedent != utilisateur:
        evenement = SessionOuverte(
            methode="demo" if utilisateur.demo else "locale" if personne.locale else "oidc"
        )
        journal.inscrire(Contexte(utilisateur), evenement)
        if precedent is not None:
            # What the pages kept, in the session or the URL, was read under the previous role.
            for cle in set(st.session_state) - compte.CLES_DU_COMPTE - {CLE_DE_SAISIE}:
                del st.session_state[cle]
            st.query_params.from_dict({})
        st.session_state["session_utilisateur"] = utilisateur
    return utilisateur


def _exiger(utilisateur: Utilisateur, droit: Droit) -> None:
    try:
        if not utilisateur.role:
            raise Refus(
                "aucun_role",
                _("Votre compte n'a aucun rôle dans Vigie."),
                _("Demandez à un administrateur de vous ajouter à un groupe autorisé."),
            )
        utilisateur.exiger(droit)
    except Refus as refus:
        # Redrawing a closed page is not a new attempt.
        if st.session_state.get("session_refus") == (utilisateur, droit):
            raise
        st.session_state["session_refus"] = (utilisateur, droit)
        porte.refuser(Contexte(utilisateur), refus)
    st.session_state.pop("session_refus", None)
