"""A real workbench server on a free loopback port."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

RACINE = Path(__file__).parents[2]


def port_libre():
    with socket.create_server(("127.0.0.1", 0)) as prise:
        return prise.getsockname()[1]


@contextmanager
def processus_servant(commande, sonde, journal, **options):
    """Runs `commande` for the length of the block, once the URL `sonde` answers."""
    with journal.open("ab") as sortie:
        processus = subprocess.Popen(commande, stdout=sortie, stderr=sortie, **options)
    try:
        limite = time.monotonic() + 120
        while processus.poll() is None and time.monotonic() < limite:
            with suppress(httpx.TransportError):
                httpx.get(sonde, trust_env=False)
                break
            time.sleep(0.05)
        else:
            raise RuntimeError(f"The server did not start:\n{journal.read_text()}")
        yield processus
    finally:
        processus.terminate()
        try:
            processus.wait(10)
        except subprocess.TimeoutExpired:
            processus.kill()


@contextmanager
def atelier(journal, *options, script=RACINE / "app.py", port=None):
    """Yields the URL of `streamlit run`, started with the current environment."""
    port = port or port_libre()
    url = f"http://127.0.0.1:{port}"
    commande = [sys.executable, "-m", "streamlit", "run", script, f"--server.port={port}", *options]
    with processus_servant(commande, f"{url}/_stcore/health", journal, cwd=RACINE):
        yield url
