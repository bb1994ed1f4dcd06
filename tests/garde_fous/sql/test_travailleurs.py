"""Workers: limits, cancellation, crowds and deaths."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import psutil
import pytest

import garde_fous
from garde_fous import Politique, SourceIndisponible
from garde_fous.travailleurs import reserve
from tests.garde_fous.sql.bases import POLITIQUE, lignes_de, refus_de
from tests.outillage.serveur import RACINE

SANS_FIN = (
    "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT max(x) FROM n, produits"
)
# One call, which SQLite cannot interrupt.
SOURDE = "SELECT ltrim(printf('%.*c', 9000000, 'a'), printf('%.*c', 50000, 'b') || 'a')"


def attendre(condition):
    limite = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < limite
        time.sleep(0.02)


def processus_de(con):
    return [psutil.Process(un._processus.pid) for un in con.equipe.travailleurs]


@pytest.fixture
def seule(ventes):
    """A connection that starts with no worker."""
    con = garde_fous.connecter(ventes("sqlite"), replace(POLITIQUE, delai_s=60))
    con.close()
    return con


def test_une_requete_lente_ne_bloque_personne_et_s_annule(moteur, ventes):
    con = garde_fous.connecter(ventes(moteur), replace(POLITIQUE, delai_s=60))
    annulation = Event()
    con.structure()
    with ThreadPoolExecutor() as fils:
        lente = fils.submit(refus_de, con, SANS_FIN, annulation=annulation)
        attendre(lambda: any(un.occupe for un in con.equipe.travailleurs))
        assert lignes_de(con, "SELECT 1") == [[1]]
        assert not lente.done()
        annulation.set()
        assert lente.result().code == "annulee"
    assert lignes_de(con, "SELECT 2") == [[2]]


@pytest.mark.parametrize("sql", [SANS_FIN, SOURDE])
def test_le_delai_tient_meme_si_le_moteur_n_ecoute_pas(ventes, sql):
    con = garde_fous.connecter(ventes("sqlite"), replace(POLITIQUE, delai_s=0.4))
    assert refus_de(con, sql).code == "delai_depasse"
    assert lignes_de(con, "SELECT 1") == [[1]]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the memory limit")
def test_la_memoire_est_bornee(ventes):
    con = garde_fous.connecter(ventes("duckdb"), replace(POLITIQUE, memoire_mo=300))
    sql = "SELECT length(repeat('x', 600000000 + id)) FROM produits WHERE id = 1"
    assert refus_de(con, sql).code == "memoire_depassee"
    assert lignes_de(con, "SELECT 1") == [[1]]


def test_une_foule_partage_un_travailleur_sans_croiser_ses_resultats(seule, monkeypatch):
    monkeypatch.setattr(reserve, "LENTEUR_S", 30)
    with ThreadPoolExecutor(50) as fils:
        lignes = list(fils.map(lambda n: lignes_de(seule, f"SELECT {n}"), range(200)))
    assert lignes == [[[n]] for n in range(200)]
    assert len(processus_de(seule)) == 1


def test_un_travailleur_tue_est_remplace_et_un_inactif_congedie(seule, monkeypatch):
    lignes_de(seule, "SELECT 1")
    processus_de(seule)[0].kill()
    attendre(lambda: not seule.equipe.travailleurs[0].vivant)
    assert lignes_de(seule, "SELECT 2") == [[2]]
    (processus,) = processus_de(seule)
    monkeypatch.setattr(reserve, "INACTIVITE_MAX_S", 0)
    attendre(lambda: not processus.is_running())


def test_un_travailleur_ne_recoit_aucun_secret(seule, monkeypatch):
    for nom in ("GOOGLE_API_KEY", "VIGIE_CLE_AUDIT", "PGPASSWORD", "BASE_RH", "TEMPORAL_API_KEY"):
        monkeypatch.setenv(nom, "tres-secret")
    lignes_de(seule, "SELECT 1")
    env = processus_de(seule)[0].environ()
    fuites = [nom for nom in env if env[nom] == "tres-secret"]
    assert fuites == []


def test_un_travailleur_ne_survit_pas_a_son_parent(ventes):
    programme = f"""import garde_fous as g
con = g.connecter({ventes("sqlite")!r}, g.Politique([], delai_s=600))
con.structure(); print(flush=True); g.executer(con, {SOURDE!r})"""
    with subprocess.Popen([sys.executable, "-c", programme], cwd=RACINE, stdout=-1) as parent:
        parent.stdout.readline()
        enfant = psutil.Process(parent.pid).children(recursive=True)[-1]
        depart = enfant.cpu_times().user
        attendre(lambda: enfant.cpu_times().user > depart + 0.1)
        parent.kill()

    def est_mort():
        try:
            return enfant.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    attendre(est_mort)


@pytest.mark.parametrize("moteur", ["sqlite", "duckdb"])
def test_un_fichier_absent_abime_puis_remplace(moteur, creer, tmp_path):
    fichier = tmp_path / f"l'été 100% #1.{moteur}"
    con = garde_fous.connecter(fichier, Politique(["t"]))
    with pytest.raises(SourceIndisponible, match="introuvable"):
        lignes_de(con, "SELECT 1")
    assert not fichier.exists()
    fichier.write_text("pas une base" * 1000)
    with pytest.raises(SourceIndisponible):
        lignes_de(con, "SELECT 1")
    for valeur in (1, 2):
        shutil.move(creer(moteur, f"CREATE TABLE t AS SELECT {valeur} AS x{valeur}"), fichier)
        assert lignes_de(con, f"SELECT x{valeur} FROM t") == [[valeur]]
        assert con.structure().tables[0].colonnes[0].nom == f"x{valeur}"
