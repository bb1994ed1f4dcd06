import os
import shutil
from pathlib import Path

import pytest
from hypothesis import is_hypothesis_test

from data.demo import preparer_dossier

pytest_plugins = [
    "tests.outillage.agent",
    "tests.outillage.faux_openai",
    "tests.outillage.navigateur",
    "tests.outillage.postgres",
]

REGLAGES_EXTERNES = ("VIGIE_", "GOOGLE_", "GEMINI_", "OPENAI_", "OTEL_", "MODEL")
FIXTURES_LENTES = {"dossier", "dossier_demo", "navigateur", "postgres"}
DOSSIER_DES_MOTEURS = Path(__file__).parent / "garde_fous" / "sql"


def pytest_addoption(parser):
    aide = "only the tests that need no demo folder, browser, engine or generated inputs"
    parser.addoption("--rapides", action="store_true", help=aide)


def _est_lent(item):
    """It needs a slow fixture, starts database engines, or tries generated inputs."""
    return (
        not FIXTURES_LENTES.isdisjoint(item.fixturenames)
        or DOSSIER_DES_MOTEURS in item.path.parents
        or is_hypothesis_test(item.obj)
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("rapides"):
        lents = set(filter(_est_lent, items))
        config.hook.pytest_deselected(items=list(lents))
        items[:] = [item for item in items if item not in lents]


@pytest.fixture(scope="session")
def dossier_demo(tmp_path_factory):
    """A pristine demo folder. Copy it; never write in it."""
    dossier = tmp_path_factory.mktemp("demo")
    preparer_dossier(dossier / "vigie.toml")
    return dossier


@pytest.fixture(autouse=True)
def environnement(monkeypatch, tmp_path):
    """No test sees the developer's keys, `.env` or working folder."""
    for nom in list(os.environ):
        if nom.startswith(REGLAGES_EXTERNES):
            monkeypatch.delenv(nom)
    # Empty, not absent: `.env` only fills what is unset.
    for nom in ("MODEL", "GOOGLE_API_KEY", "GEMINI_API_KEY", "OPENAI_BASE_URL", "VIGIE_STOCKAGE"):
        monkeypatch.setenv(nom, "")
    monkeypatch.setenv("VIGIE_DOSSIER", str(tmp_path / "travail"))
    monkeypatch.setenv("VIGIE_AUJOURDHUI", "2026-12-25")
    monkeypatch.setenv("VIGIE_LANGUE", "fr")


@pytest.fixture
def dossier(dossier_demo, tmp_path):
    """This test's working folder, holding the demo."""
    return shutil.copytree(dossier_demo, tmp_path / "travail", dirs_exist_ok=True)
