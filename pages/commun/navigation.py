"""The list of pages. It grants nothing: each page checks access itself."""

import streamlit as st
from streamlit.navigation.page import Page

from data.configuration import Droit
from data.environnement import RACINE
from data.langue import N_, _

# No icons: Streamlit would fetch them from Google for the browser's tab.
_PAGES: dict[str, tuple[Droit, str]] = {
    "analyse": ("analyser", N_("Analyse")),
    "tableaux": ("analyser", N_("Tableaux de bord")),
    "audit": ("auditer", N_("Audit")),
    "donnees": ("administrer", N_("Données")),
}


def naviguer(droits: set[Droit]) -> Page:
    """Lists the pages that the user may open, and returns the one asked for."""
    permises = [nom for nom, (droit, _titre) in _PAGES.items() if droit in droits]
    pages = {
        nom: st.Page(
            RACINE / "pages" / f"{nom}.py",
            title=_(titre),
            default=nom == "analyse",
            visibility="visible" if nom in permises else "hidden",
        )
        for nom, (_droit, titre) in _PAGES.items()
    }
    demandee = st.navigation(list(pages.values()), position="top")
    if demandee is pages["analyse"] and permises and "analyse" not in permises:
        st.switch_page(pages[permises[0]])
    return demandee
