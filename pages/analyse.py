"""The analyst's page: conversations with the agent."""

import streamlit as st

from data.langue import _
from pages.commun.session import CLE_DE_SAISIE, erreurs_affichees, ouvrir_page
from pages.vues_analyse import accueil, actions, volet

utilisateur = ouvrir_page("analyser")

with st.container(key="vigie_page"), erreurs_affichees():
    situation = actions.situer(utilisateur)
    with st.sidebar:
        volet.afficher_volet(situation)
    actions.afficher_l_incident()
    if situation.conversation:
        # Charts take a second to import, which the welcome screen should not wait for.
        from pages.vues_analyse import fil

        fil.afficher_le_fil(situation, situation.conversation)
    else:
        accueil.afficher_l_accueil(situation)

# In a container: pinned by Streamlit, it would scroll to the end of an answer, not to its start.
st.container(key="vigie_saisie").chat_input(
    _("Posez votre question, en français ou en anglais"),
    key=CLE_DE_SAISIE,
    on_submit=lambda: actions.poser(st.session_state[CLE_DE_SAISIE]),
)
