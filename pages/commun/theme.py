"""The look that `.streamlit/config.toml` cannot express."""

from pathlib import Path

import streamlit as st

_ICI = Path(__file__).parent
LOGO = _ICI / "logo.svg"
FEUILLE = _ICI / "theme.css"


def appliquer_theme() -> None:
    st.logo(str(LOGO), size="large")
    st.html(FEUILLE)
