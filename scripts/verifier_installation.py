"""Installs Vigie from a built wheel and from a git URL, then uses it from another folder."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.outillage.serveur import RACINE, port_libre, processus_servant

_PROGRAMME = "import vigie, agent, garde_fous; print(agent.root_agent.name, garde_fous.__file__)"


def _sortie(*commande: str | Path, dossier: Path) -> str:
    return subprocess.check_output(commande, cwd=dossier, text=True)


def _essayer(programmes: Path, dossier: Path) -> None:
    dossier.mkdir()
    os.environ.update(VIGIE_DOSSIER=str(dossier / "travail"), MODEL="local")
    vigie = programmes / "vigie"
    shutil.copy(RACINE / "docs" / "examples" / "sales.csv", dossier)
    _sortie(vigie, "importer", "sales.csv", "--source", "shops", dossier=dossier)
    question = ("demander", "revenue by shop in October 2026", "--source", "shops", "--json")
    etat = json.loads(_sortie(vigie, *question, dossier=dossier))
    assert etat["dernier_resultat"]["lignes"][0] == ["Lyon", 3006.8], etat
    for format_, marque in (("html", b"<img"), ("xlsx", b"xl/worksheets")):
        tableau = [
            str(vigie),
            "tableau",
            "Revue mensuelle",
            "--mois=2026-11",
            f"--format={format_}",
        ]
        (dossier / "tableau").write_bytes(octets := subprocess.check_output(tableau, cwd=dossier))
        assert marque in octets
        _sortie(vigie, "audit", "fichier", "tableau", dossier=dossier)
    _sortie(vigie, "audit", "verifier", dossier=dossier)
    importe = _sortie(programmes / "python", "-c", _PROGRAMME, dossier=dossier)
    assert importe.startswith(f"analyste_sql {programmes.parent}"), importe
    port = port_libre()
    url = f"http://127.0.0.1:{port}/_stcore/health"
    with processus_servant([vigie, "--port", str(port)], url, dossier / "serveur.log", cwd=dossier):
        httpx.get(url, trust_env=False).raise_for_status()


def verifier() -> None:
    with TemporaryDirectory() as temporaire:
        racine = Path(temporaire).resolve()
        _sortie(sys.executable, "-m", "build", "--outdir", racine, RACINE, dossier=racine)
        venv.create(racine / "env", with_pip=True)
        programmes = racine / "env" / "bin"
        paquets = {"wheel": str(next(racine.glob("*.whl"))), "git": f"git+{RACINE.as_uri()}"}
        for origine, paquet in paquets.items():
            pip = (programmes / "pip", "--quiet", "--disable-pip-version-check")
            _sortie(*pip, "install", paquet, "-c", RACINE / "constraints.txt", dossier=racine)
            _essayer(programmes, racine / origine)
            _sortie(*pip, "uninstall", "--yes", "vigie-sql", dossier=racine)
            print(f"Installed from {origine}: it works.")


if __name__ == "__main__":
    verifier()
