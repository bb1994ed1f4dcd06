"""The page keeps its whole state in its URL, so that any view can be reloaded or sent on."""

from typing import Any

import streamlit as st


def lire(nom: str) -> str:
    return st.query_params.get(nom, "").replace("\0", "")[:500]


def ecrire(**valeurs: object) -> None:
    """An empty value leaves the URL. Any change but opening a story goes back to page 1."""
    if valeurs.keys() != {"trace"}:
        # A click just after a story was closed still comes with the address that had it open.
        valeurs = {"page": "", "trace": ""} | valeurs
    for nom, valeur in valeurs.items():
        if valeur:
            st.query_params[nom] = str(valeur)
        else:
            st.query_params.pop(nom, None)


def lier(nom: str, valeur: object) -> dict[str, Any]:
    """The arguments that make a widget show `valeur` and write its changes to the URL."""
    cle = f"audit_{nom}"
    st.session_state[cle] = valeur
    return {"key": cle, "on_change": lambda: ecrire(**{nom: st.session_state[cle]})}
