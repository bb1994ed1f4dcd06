"""A real one-node Trino on a free loopback port, with the `tpch` and `memory` catalogues."""

import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.outillage.serveur import port_libre, processus_servant


@contextmanager
def serveur_trino(environnement: Path, dossier: Path):
    """`environnement` is a conda environment that holds `trino-server`. Yields the port."""
    installation = environnement / "opt" / "trino-server"
    port = port_libre()
    fichiers = {
        "node.properties": "node.environment=test node.bind-ip=127.0.0.1"
        " node.internal-address=127.0.0.1",
        "config.properties": "coordinator=true node-scheduler.include-coordinator=true"
        f" http-server.http.port={port} discovery.uri=http://127.0.0.1:{port} web-ui.enabled=false",
        "jvm.config": "-server -Xmx2G -XX:+ExitOnOutOfMemoryError -XX:TieredStopAtLevel=1"
        " -Djdk.attach.allowAttachSelf=true",
    }
    (dossier / "etc" / "catalog").mkdir(parents=True)
    (dossier / "plugin").mkdir()
    for nom in ("tpch", "memory"):
        (dossier / "plugin" / nom).symlink_to(installation / "plugin" / nom)
        fichiers[f"catalog/{nom}.properties"] = f"connector.name={nom}"
    for nom, contenu in fichiers.items():
        (dossier / "etc" / nom).write_text(contenu.replace(" ", "\n") + "\n")
    with (dossier / "etc" / "config.properties").open("a") as reglages:
        reglages.write(f"plugin.dir={dossier / 'plugin'}\n")
    # The launcher becomes the JVM, so stopping it stops the server.
    commande = [sys.executable, installation / "bin" / "launcher.py", "run"]
    commande += ["--etc-dir", dossier / "etc", "--data-dir", dossier / "var"]
    env = os.environ | {"PATH": f"{environnement / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    sonde = f"http://127.0.0.1:{port}/v1/info"
    with processus_servant(commande, sonde, dossier / "journal", env=env):
        limite = time.monotonic() + 180
        while '"starting":false' not in httpx.get(sonde, trust_env=False, timeout=60).text:
            assert time.monotonic() < limite, (dossier / "journal").read_text()
            time.sleep(0.5)
        yield port
