import gc
import subprocess
import sys

import pytest
from streamlit import delta_generator

from pages.commun import demarrage
from tests.outillage.serveur import RACINE

LOURDS = {"google.adk", "altair", "pandas", "duckdb", "agent.local.comprehension"}


def test_l_accueil_n_attend_ni_les_modeles_ni_les_graphiques():
    programme = f"import sys, {', '.join(demarrage._POUR_L_ACCUEIL)}; print(*sys.modules)"
    charges = subprocess.check_output([sys.executable, "-c", programme], cwd=RACINE, text=True)
    assert LOURDS.isdisjoint(charges.split())


def test_un_import_qui_echoue_ne_bloque_ni_les_pages_ni_le_ramasse_miettes(monkeypatch, request):
    request.addfinalizer(gc.unfreeze)
    monkeypatch.setattr(demarrage, "_importer", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        demarrage._preparer_l_accueil()
    demarrage.attendre()
    assert gc.isenabled()


def test_streamlit_retient_toujours_son_avertissement_sous_ce_nom():
    assert hasattr(delta_generator, "_use_warning_has_been_displayed")
