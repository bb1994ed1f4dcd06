"""An order service on a loopback port, which answers from a script and records its requests."""

import json
import threading
import time
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tomlkit

JETON = "jeton-de-test-4f9a"


@dataclass
class Reponse:
    statut: int = 200
    corps: bytes = b"{}"
    entetes: dict = field(default_factory=dict)
    # Seconds before the status line, then before each byte of the body.
    retard: float = 0
    goutte: float = 0


def suivi(reference="CMD-000123", **champs):
    commande = {"reference": reference, "status": "shipped", "expected_date": "2026-12-28"}
    return Reponse(corps=json.dumps(commande | {"customer_name": "Ada Secret"} | champs).encode())


class _Guichet(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.recues.append((self.path, self.headers, time.monotonic()))
        script = self.server.script
        reponse = script.popleft() if len(script) > 1 else script[0]
        self.server.arret.wait(reponse.retard)
        with suppress(ConnectionError):
            self.send_response(reponse.statut)
            for nom, valeur in reponse.entetes.items():
                self.send_header(nom, valeur)
            self.end_headers()
            pas = 1 if reponse.goutte else len(reponse.corps)
            for debut in range(0, len(reponse.corps), pas or 1):
                self.server.arret.wait(reponse.goutte)
                self.wfile.write(reponse.corps[debut : debut + pas])

    def log_message(self, *_arguments):
        pass


def regler_service(dossier, **reglages):
    fichier = dossier / "vigie.toml"
    document = tomlkit.parse(fichier.read_text(encoding="utf-8"))
    document["sources"]["ventes"]["service_commandes"].update(reglages)
    fichier.write_text(tomlkit.dumps(document), encoding="utf-8")


@contextmanager
def service_scripte(dossier, monkeypatch):
    """Becomes the demo source's service. The last reply of `script` is repeated."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Guichet) as serveur:
        serveur.script, serveur.recues, serveur.arret = deque(), [], threading.Event()
        threading.Thread(target=serveur.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("JETON_COMMANDES", JETON)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        url = f"http://127.0.0.1:{serveur.server_port}/api"
        regler_service(dossier, url=url, jeton_env="JETON_COMMANDES", delai_s=30)
        try:
            yield serveur
        finally:
            serveur.arret.set()
            serveur.shutdown()
