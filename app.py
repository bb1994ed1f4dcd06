"""Navigation only: each page checks access itself, since Streamlit can run one without this."""

from pages.commun.navigation import naviguer
from pages.commun.session import utilisateur_courant

naviguer(utilisateur_courant()).run()
