"""Starts the workbench's server in this process."""

import signal
import sys
from urllib.parse import urlsplit

from streamlit import file_util
from streamlit.web import cli

from data.configuration import configuration
from garde_fous.acces import identite
from vigie import RACINE
from vigie.sortie import erreurs_expliquees

_HOTES_LOCAUX = ("localhost", "127.0.0.1", "::1")


def lancer(port: int | None, adresse: str | None) -> None:
    adresse = adresse or "127.0.0.1"
    with erreurs_expliquees():
        configuration()  # A mistake in it is easier to read here than in a browser.
        options = options_du_serveur(port, adresse)
    # Uvicorn stops, then hands the signal on. Left to it, Python would not send its last traces.
    for numero in (signal.SIGINT, signal.SIGTERM):
        signal.signal(numero, lambda *_: sys.exit(0))
    cli.main(["run", str(RACINE / "app.py"), *options], prog_name="streamlit")


def options_du_serveur(port: int | None, adresse: str) -> list[str]:
    """Streamlit's flags, which beat its files and variables. Refuses an unguarded address."""
    secrets = [
        file_util.get_streamlit_file_path("secrets.toml"),
        file_util.get_project_streamlit_file_path("secrets.toml"),
        str(RACINE / ".streamlit" / "secrets.toml"),
        str(identite.fichier_secrets()),
    ]
    if retour := identite.adresse_de_retour(secrets):
        hotes = [*_HOTES_LOCAUX, urlsplit(retour).hostname or adresse]
    else:
        identite.exiger_serveur_local(adresse, {})
        hotes = [] if identite.acces_libre() else [*_HOTES_LOCAUX, adresse]
    return [
        f"--server.address={adresse}",
        # Without a port, Streamlit takes the first free one from 8501.
        *([f"--server.port={port}"] if port else []),
        *(f"--server.allowedHosts={hote}" for hote in hotes),
        *(f"--secrets.files={fichier}" for fichier in secrets),
    ]
