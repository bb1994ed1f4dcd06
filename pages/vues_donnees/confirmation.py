"""Asks before a destructive action. The answer is bound to what was named, and counts once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from secrets import token_hex

import streamlit as st

from data.erreurs import ErreurVigie
from data.langue import _
from pages.commun import inerte
from pages.vues_donnees import rapports

_DEMANDE, _ISSUE = "confirmation_demande", "confirmation_issue"


@dataclass(frozen=True)
class ActionAConfirmer:
    # Where on the page it is asked, and its outcome told.
    lieu: str
    question: str
    bouton: str
    # Returns the sentence that says what it did.
    agir: Callable[[], str]
    jeton: str = field(default_factory=lambda: token_hex(8))


def proposer(titre: str, cle: str, icone: str, demande: ActionAConfirmer) -> None:
    st.button(
        titre, key=cle, icon=icone, on_click=st.session_state.update, args=({_DEMANDE: demande},)
    )


def afficher_la_question(lieu: str) -> None:
    demande: ActionAConfirmer | None = st.session_state.get(_DEMANDE)
    if not demande or demande.lieu != lieu:
        return
    with st.container(border=True):
        inerte.alerte(demande.question, "warning")
        with st.container(horizontal=True):
            confirmee = st.button(
                inerte.etiquette(demande.bouton), type="primary", key=demande.jeton
            )
            st.button(_("Annuler"), key=f"{demande.jeton}_non", on_click=abandonner)
    if confirmee:
        abandonner()
        rapports.oublier()
        try:
            st.session_state[_ISSUE] = (lieu, demande.agir())
        except ErreurVigie as cause:
            st.session_state[_ISSUE] = (lieu, cause)
        st.rerun()


def abandonner() -> None:
    st.session_state.pop(_DEMANDE, None)


def afficher_l_issue(lieu: str) -> None:
    if st.session_state.get(_ISSUE, [None])[0] != lieu:
        return
    _lieu, issue = st.session_state.pop(_ISSUE)
    if isinstance(issue, ErreurVigie):
        inerte.erreur(issue)
    elif issue:
        inerte.alerte(issue, "success")
