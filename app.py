"""Start-up and navigation only: each page checks access itself."""

import streamlit as st

from pages.commun import demarrage


def afficher() -> None:
    demarrage.attendre()
    from pages.commun.navigation import naviguer
    from pages.commun.session import utilisateur_courant

    naviguer(utilisateur_courant()).run()


app = st.App(afficher, lifespan=demarrage.demarrer)
