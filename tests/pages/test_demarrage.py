import signal
import subprocess
import sys

import pytest

from agent.connaissance import connaitre
from agent.modeles.preparation import preparer
from audit.consultation import recherche
from pages.commun import demarrage
from tests.outillage.journal import contexte
from tests.outillage.serveur import RACINE, port_libre, processus_servant

LOURDS = {"google.adk", "altair", "pandas", "duckdb", "agent.lecteur.lecture"}


def test_l_accueil_n_attend_ni_les_modeles_ni_les_graphiques():
    programme = f"import sys, {', '.join(demarrage._POUR_L_ACCUEIL)}; print(*sys.modules)"
    charges = subprocess.check_output([sys.executable, "-c", programme], cwd=RACINE, text=True)
    assert LOURDS.isdisjoint(charges.split())


def test_une_question_sans_cle_ne_charge_que_ce_qui_lui_sert(dossier):
    commande = [sys.executable, "-X", "importtime", "-m", "vigie", "demander", "CA par région"]
    sortie = subprocess.run(commande, cwd=RACINE, text=True, capture_output=True, check=True)
    charges = {ligne.split()[-1] for ligne in sortie.stderr.splitlines() if ligne}
    assert "agent.lecteur.lecture" in charges
    assert charges & {"google.adk", "pandas", "duckdb", "httpx", "garde_fous.reponse"} == set()


def test_preparer_les_reponses_ne_lit_rien_au_nom_de_personne(dossier):
    connaissance = connaitre(contexte())
    avant = recherche.plus_recente(recherche.FiltreDuJournal())
    preparer(connaissance)
    assert recherche.plus_recente(recherche.FiltreDuJournal()) == avant
    assert connaissance.retenir("noms", lambda: None) is not None


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("numero", [signal.SIGINT, signal.SIGTERM])
def test_un_arret_demande_n_est_pas_un_echec(dossier, tmp_path, numero):
    port = port_libre()
    commande = [sys.executable, "-m", "vigie", f"--port={port}"]
    sonde = f"http://127.0.0.1:{port}/_stcore/health"
    with processus_servant(commande, sonde, tmp_path / "vigie.log", cwd=RACINE) as serveur:
        serveur.send_signal(numero)
        assert serveur.wait(60) == 0
    assert "Traceback" not in (tmp_path / "vigie.log").read_text(encoding="utf-8")
