"""Loads the application in the background, so that neither a page nor a question waits for it."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from data.erreurs import ErreurVigie
from pages.commun import portail

if TYPE_CHECKING:
    from agent.connaissance import Connaissance

# Streamlit needs NumPy and Pillow for any image, even our SVG logo.
_POUR_L_ACCUEIL = (
    "pages.commun.session",
    "pages.vues_analyse.accueil",
    "pages.vues_analyse.volet",
    "numpy",
    "PIL.Image",
)
_imports = threading.Lock()
_en_service = threading.Event()


@asynccontextmanager
async def demarrer(_application: object) -> AsyncIterator[None]:
    """Prepares the welcome screen while the first browser loads Streamlit's own scripts."""
    portail.annoncer()
    _en_service.set()
    threading.Thread(target=_preparer_l_accueil, daemon=True).start()
    yield


def attendre() -> None:
    """Two threads that enter the same cycle of imports may get half a module."""
    with _imports:
        pass


def preparer_les_reponses(connaissance: "Connaissance") -> None:
    """While the analyst reads the welcome screen, and once for as long as its catalogue stands."""
    if _en_service.is_set():
        # The page is sent first.
        minuterie = threading.Timer(0.4, _preparer_les_reponses, [connaissance])
        minuterie.daemon = True
        connaissance.retenir("preparation", minuterie.start)


def _preparer_l_accueil() -> None:
    with _imports:
        from garde_fous.connexion import ouvrir_d_avance

        ouvrir_d_avance()
        for module in _POUR_L_ACCUEIL:
            import_module(module)
        # The profile reads headers through it.
        import_module("data.catalogue.lexique").mots_connus()


def _preparer_les_reponses(connaissance: "Connaissance") -> None:
    from agent.modeles.preparation import preparer

    with suppress(ErreurVigie):  # The question meets it again, and explains it.
        preparer(connaissance)
    import_module("pages.vues_analyse.fil")
