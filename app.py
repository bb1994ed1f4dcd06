"""Navigation only: each page checks access itself, since Streamlit can run one without this."""

import streamlit as st

st.navigation(
    [
        st.Page("pages/analyse.py", default=True),
        st.Page("pages/audit.py"),
        st.Page("pages/donnees.py"),
    ]
).run()
