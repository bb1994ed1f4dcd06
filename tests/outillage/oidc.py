"""A real OpenID Connect provider on loopback.

oidc-provider-mock needs an older Authlib than Streamlit's, hence an environment of its own:
`TEST_OIDC` gives the path of its command when that is not on the PATH.
"""

import json
import os
import shutil
from contextlib import contextmanager

import pytest

from tests.outillage.serveur import port_libre, processus_servant


@contextmanager
def fournisseur(journal, personnes, *options):
    """Yields its URL. `personnes` holds the claims of each account, by subject."""
    if not (programme := shutil.which(os.environ.get("TEST_OIDC") or "oidc-provider-mock")):
        issue = pytest.fail if os.environ.get("CI") else pytest.skip
        issue("oidc-provider-mock is not installed: see docs/sign-in.md.")
    port = port_libre()
    comptes = [f"--user-claims={json.dumps({'sub': nom, **p})}" for nom, p in personnes.items()]
    url = f"http://127.0.0.1:{port}"
    with processus_servant([programme, f"--port={port}", *comptes, *options], url, journal):
        yield url


def ecrire_secrets(dossier, atelier, emetteur):
    (dossier / "secrets.toml").write_text(
        f"""[auth]
redirect_uri = "{atelier}/oauth2callback"
cookie_secret = "{os.urandom(32).hex()}"
client_id = "vigie"
client_secret = "secret-de-test"
server_metadata_url = "{emetteur}/.well-known/openid-configuration"
"""
    )
