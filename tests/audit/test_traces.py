import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from audit.consultation import recherche
from tests.outillage.agent import sql
from tests.outillage.faux_gemini import error, text
from tests.outillage.serveur import RACINE

SERVEUR = """
import asyncio, agent
from audit.journal import traces
traces.activer_lignes_json()
for question in ("Les ornithorynques de a@exemple.fr ?", "Et ensuite ?"):
    asyncio.run(agent.demander(question))
"""


class Collecteur(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.recus.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_arguments):
        pass


def test_les_lignes_json_et_les_traces_suivent_le_journal_sans_rien_reveler(gemini):
    gemini(
        sql("SELECT COUNT(*) AS ornithorynques FROM clients"),
        text("Il y a des ornithorynques."),
        error(400, "ornithorynque refusé"),
    )
    with HTTPServer(("127.0.0.1", 0), Collecteur) as collecteur:
        collecteur.recus = []
        threading.Thread(target=collecteur.serve_forever, args=(0.01,), daemon=True).start()
        reglages = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collecteur.server_port}",
            "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "SPAN_ONLY",
        }
        fin = subprocess.run(
            [sys.executable, "-c", SERVEUR],
            env=os.environ | reglages,
            cwd=RACINE,
            capture_output=True,
            text=True,
            check=True,
        )
        collecteur.shutdown()

    entrees = list(recherche.parcourir())
    lignes = [json.loads(ligne) for ligne in fin.stderr.splitlines() if ligne.startswith("{")]
    assert sorted(ligne["id"] for ligne in lignes) == [entree.id for entree in entrees]
    assert lignes[0]["question"] == "Les ornithorynques de [email] ?"

    portees = [
        portee
        for corps in collecteur.recus
        for ressource in ExportTraceServiceRequest.FromString(corps).resource_spans
        for groupe in ressource.scope_spans
        for portee in groupe.spans
    ]
    noms = {portee.name.split()[0] for portee in portees}
    assert noms >= {"vigie.question", "vigie.requete", "generate_content", "execute_tool"}
    assert {portee.trace_id.hex() for portee in portees} == {entree.trace for entree in entrees}
    assert b"gen_ai.provider.name" in b"".join(collecteur.recus)
    assert b"ornithorynque" not in b"".join(collecteur.recus)


def test_les_lignes_json_peuvent_ne_rien_garder_de_ce_qu_un_effacement_retirerait(dossier):
    reglages = os.environ | {"VIGIE_SORTIE_SANS_TEXTE": "1"}
    commande = [sys.executable, "-c", SERVEUR]
    fin = subprocess.run(
        commande, env=reglages, cwd=RACINE, capture_output=True, text=True, check=True
    )
    lignes = [json.loads(ligne) for ligne in fin.stderr.splitlines() if ligne.startswith("{")]
    assert {"question", "reponse"} <= {ligne["type"] for ligne in lignes}
    assert len(lignes) == len(list(recherche.parcourir()))
    assert "ornithorynque" not in fin.stderr
