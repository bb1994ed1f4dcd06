"""The store and a source behind a real PgBouncer, in transaction mode."""

import os
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import garde_fous
from audit.contexte import Contexte
from audit.journal import integrite, journal, stockage
from audit.journal.evenements import QuestionPosee
from garde_fous.acces.utilisateur import utilisateur_local
from tests.garde_fous.sql.bases import ecrire, lignes_de, sans_garde
from tests.garde_fous.sql.test_travailleurs import attendre
from tests.outillage.serveur import port_libre


@pytest.fixture
def relais(postgres, base_postgres, tmp_path):
    """The address of an empty database, whose clients all share one server connection."""
    if not (programme := shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed")
    port = port_libre()
    (tmp_path / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=postgres"
        f" password={postgres.mot_de_passe}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
    )

    def ecoute():
        with socket.socket() as prise:
            return prise.connect_ex(("127.0.0.1", port)) == 0

    compte = ["-u", "nobody"] if os.geteuid() == 0 else []
    with subprocess.Popen([programme, "-q", *compte, tmp_path / "pgbouncer.ini"]) as processus:
        try:
            attendre(ecoute)
            yield base_postgres.replace(f":{postgres.port}/", f":{port}/")
        finally:
            stockage.fermer()
            processus.kill()


def test_le_journal_s_ecrit_et_se_verifie(relais, dossier, monkeypatch):
    monkeypatch.setenv("VIGIE_STOCKAGE", relais)
    for _serveur in range(2):
        for rang in range(8):
            journal.inscrire(Contexte(utilisateur_local()), QuestionPosee(question=f"n° {rang}"))
        stockage.fermer()
    assert integrite.verifier().evenements == 16
    assert sans_garde(relais, "SELECT name FROM pg_prepared_statements")[1] == []


def test_deux_sources_ne_se_laissent_aucun_reglage(relais):
    ecrire(relais, "CREATE TABLE t AS SELECT TIMESTAMPTZ '2026-01-01 12:00Z' AS instant")

    def heures(fuseau):
        con = garde_fous.connecter(relais, garde_fous.Politique(["t"], fuseau=fuseau))
        return {lignes_de(con, "SELECT extract(hour FROM instant) FROM t")[0][0] for _ in range(8)}

    with ThreadPoolExecutor() as fils:
        assert list(fils.map(heures, ["Europe/Paris", "Asia/Tokyo"])) == [{13}, {21}]
