"""A real PostgreSQL server on a free loopback port, and fresh databases on it."""

import itertools
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from audit.journal import stockage
from tests.outillage.serveur import port_libre


def dossier_des_programmes():
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    # Debian keeps them off the path.
    trouves = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((f.parent for f in trouves), key=lambda d: float(d.parent.name), default=None)


class ServeurPostgres:
    def __init__(self, dossier):
        self.port = port_libre()
        self.mot_de_passe = secrets.token_hex(8)
        self._dossier = dossier
        self._numeros = itertools.count()
        # PostgreSQL refuses to run as root.
        self._compte = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
        if self._compte:
            shutil.chown(dossier, self._compte)
        (dossier / "secret").write_text(self.mot_de_passe)
        (dossier / "secret").chmod(0o644)
        options = "-U postgres -A password --pwfile secret -E UTF8 --no-locale --no-sync"
        self._lancer("initdb", *options.split())
        with (dossier / "base" / "postgresql.conf").open("a") as reglages:
            reglages.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n"
                "unix_socket_directories = ''\nfsync = off\nautovacuum = off\n"
            )

    def _lancer(self, programme, *arguments):
        subprocess.run(
            [dossier_des_programmes() / programme, "-D", self._dossier / "base", *arguments],
            cwd=self._dossier,
            user=self._compte,
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def demarrer(self):
        self._lancer("pg_ctl", "start", "-w", "-l", "journal")

    def arreter(self):
        self._lancer("pg_ctl", "stop", "-w", "-m", "fast")

    def url(self, base="postgres"):
        return f"postgresql://postgres:{self.mot_de_passe}@127.0.0.1:{self.port}/{base}"

    def nouvelle_base(self):
        """The superuser's URL of an empty database."""
        import psycopg

        nom = f"base_{next(self._numeros)}"
        with psycopg.connect(self.url(), autocommit=True) as con:
            con.execute(f"CREATE DATABASE {nom}")
        return self.url(nom)


@contextmanager
def serveur_temporaire():
    # Not pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="vigie-postgres-") as dossier:
        serveur = ServeurPostgres(Path(dossier))
        serveur.demarrer()
        try:
            yield serveur
        finally:
            serveur.arreter()


@pytest.fixture(scope="session")
def postgres(pytestconfig):
    if pytestconfig.getoption("rapides"):  # Asked for while the test runs.
        pytest.skip("not a quick test")
    if dossier_des_programmes() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "PostgreSQL is not installed (initdb was not found)"
        )
    with serveur_temporaire() as serveur:
        yield serveur


@pytest.fixture
def base_postgres(postgres):
    return postgres.nouvelle_base()


@pytest.fixture(params=["sqlite", "postgres"])
def magasin(request, dossier, monkeypatch):
    """Runs the test on each kind of store."""
    if request.param == "postgres":
        monkeypatch.setenv("VIGIE_STOCKAGE", request.getfixturevalue("base_postgres"))
    yield request.param
    stockage.fermer()
