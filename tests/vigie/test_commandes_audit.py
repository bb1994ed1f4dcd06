import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from agent.atelier import tickets
from audit.consultation import recherche, reference, revue, synthese
from audit.consultation.recherche import FiltreDuJournal
from audit.journal import integrite, journal
from tests.outillage.journal import AUDITEUR, contexte, dernier_evenement, falsifier, histoire
from vigie.ligne_de_commande import vigie


def lancer(*arguments):
    return CliRunner().invoke(vigie, arguments, catch_exceptions=False)


@pytest.fixture
def deux_questions(dossier):
    journal.inscrire(contexte(), *histoire("=1+1 Crème\u2028brûlée"))
    journal.inscrire(contexte("bob"), *histoire("Combien ?"))


def test_sql_ecrit_un_resultat(dossier):
    requete = "SELECT id, nom FROM clients ORDER BY id"
    assert json.loads(lancer("sql", requete, "--lignes", "1", "--json").stdout) == {
        "colonnes": ["id", "nom"],
        "lignes": [[1, None]],
        "tronque": True,
        "colonnes_masquees": ["clients.nom"],
    }
    fin = lancer("sql", requete, "--lignes", "1")
    assert fin.stdout == "id  nom\n--  ----\n 1  NULL\n"
    assert fin.stderr == "Masqué : clients.nom.\nRésultat coupé à 1 ligne.\n"
    assert dernier_evenement().sql_propose == requete


def test_une_commande_lit_avec_les_droits_d_un_role(dossier):
    role = ("--role", "analyste_bretagne")
    compte = lancer("sql", "SELECT count(*) FROM clients", "--json", *role)
    assert json.loads(compte.stdout)["lignes"] == [[59]]
    reponse = lancer("demander", "nombre de clients", *role)
    assert "59" in reponse.stdout
    assert recherche.histoire(reference.trace_de(reponse.stderr))[0].role == "analyste_bretagne"
    for commande in (("sql", "SELECT 1"), ("demander", "nombre de clients")):
        for ferme in ("auditeur", "inconnu"):
            assert f"Le rôle « {ferme} » ne permet pas" in lancer(*commande, "--role", ferme).output


def test_sql_distingue_un_refus_d_une_panne(dossier):
    refus = lancer("sql", "DROP TABLE clients", "--json")
    assert (refus.exit_code, json.loads(refus.stdout)["code"]) == (3, "lecture_seule")
    (dossier / "audit.key").unlink()
    panne = lancer("sql", "SELECT COUNT(*) FROM clients")
    assert (panne.exit_code, panne.stdout) == (1, "")


def test_l_export_json_est_filtre_et_journalise(deux_questions):
    sortie = lancer("audit", "exporter", "--utilisateur", "alice", "--du", "2020-01-01").stdout
    lignes = [json.loads(ligne) for ligne in sortie.splitlines()]
    assert [ligne["type"] for ligne in lignes] == ["question", "reponse"]
    assert lignes[0]["question"] == "=1+1 Crème\u2028brûlée"
    sortie = dernier_evenement()
    assert (sortie.objet, sortie.lignes, sortie.details["utilisateur"]) == ("journal", 2, "alice")
    assert lancer("audit", "exporter", "--au", "2020-01-01").stdout == ""
    assert lancer("audit", "exporter", "--type", "inconnu").exit_code == 2


def test_les_exports_pour_tableur_n_ont_pas_de_formule(deux_questions):
    texte = lancer("audit", "exporter", "--format", "csv").stdout_bytes.decode("utf-8-sig")
    lignes = list(csv.DictReader(io.StringIO(texte, newline=""), delimiter=";"))
    assert (len(lignes), lignes[0]["question"][:5]) == (4, "'=1+1")
    octets = lancer("audit", "exporter", "--format", "xlsx").stdout_bytes
    cellule = openpyxl.load_workbook(io.BytesIO(octets)).active["H2"]
    assert (cellule.value[:4], cellule.data_type) == ("=1+1", "s")


def test_verifier_nomme_l_evenement_modifie(deux_questions):
    point = lancer("audit", "point").stdout
    fin = lancer("audit", "verifier", "--point", point)
    assert (fin.exit_code, fin.stdout) == (0, "Journal intact : 4 événements vérifiés.\n")
    falsifier("UPDATE evenements SET utilisateur = 'alice' WHERE id = 3")
    fin = lancer("audit", "verifier")
    assert fin.exit_code == 1
    assert "n° 3 a été modifié" in fin.output


def test_purger_suit_le_reglage(deux_questions, regler):
    assert lancer("audit", "purger").exit_code == 1
    regler("[audit]\nretention_jours = 30")
    assert lancer("audit", "purger").stdout == "0 événement purgé.\n"


def test_la_demo_remplit_chaque_vue_d_evenements_marques(dossier):
    assert lancer("demo").exit_code == 0
    entrees = list(recherche.parcourir())
    assert all(entree.demo for entree in entrees)
    assert len({entree.role for entree in entrees}) >= 4
    statuts = {getattr(entree.evenement, "statut", "") for entree in entrees}
    assert statuts >= {"repondu", "abstention", "refus"}
    assert len(synthese.repartition(FiltreDuJournal(), "refus", "cle")) >= 4
    assert synthese.masques(FiltreDuJournal())
    assert synthese.sorties(FiltreDuJournal()).services
    assert synthese.sujets_sans_reponse(FiltreDuJournal())[0].questions > 1
    assert revue.bilan(FiltreDuJournal()).taux_a_tort
    assert len(tickets.lister(AUDITEUR, tous=True)) == 1
    assert integrite.verifier().evenements == len(entrees)
    alertes = json.loads(lancer("audit", "alertes", "--json").stdout)
    assert [(a["nature"], a["utilisateur"]) for a in alertes] == [("refus", "demo-analyste")]
    assert lancer("audit", "alertes", "--clore", alertes[0]["id"]).stdout.startswith("Rien")


def test_acces_liste_les_lectures_d_une_colonne(dossier):
    lancer("sql", "SELECT * FROM produits LIMIT 2")
    lancer("sql", "SELECT nom FROM produits")
    (lecture,) = json.loads(lancer("audit", "acces", "--colonne", "produits.prix", "--json").stdout)
    assert (lecture["trace"], lecture["lignes"]) == (recherche.entree(1).trace, 2)
    assert len(lancer("audit", "acces", "--table", "produits").stdout.splitlines()) == 3
    faute = lancer("audit", "acces", "--colonne", "produits.pri", "--json")
    assert (faute.stdout, "Vérifiez ce nom" in faute.stderr) == ("[]\n", True)
    assert lancer("audit", "acces", "--colonne", "nom").exit_code == 2


def test_effacer_ne_fait_que_compter_sans_oui(deux_questions):
    commande = ("audit", "effacer", "--texte", "creme brulee", "--motif", "Demande")
    for suite, restants in (((), 2), (("--oui",), 0)):
        assert lancer(*commande, *suite).stdout.startswith("Événements : 2.")
        assert recherche.chercher(FiltreDuJournal(texte="crème")).total == restants


@pytest.mark.parametrize("format_", ["csv", "xlsx", "jsonl", "preuve"])
def test_fichier_reconnait_ce_que_la_ligne_de_commande_a_ecrit(deux_questions, tmp_path, format_):
    copie = tmp_path / "copie"
    if format_ == "preuve":
        lancer("audit", "preuve", "--sortie", str(copie))
    else:
        copie.write_bytes(lancer("audit", "exporter", "--format", format_).stdout_bytes)
    assert "il n'a pas changé" in lancer("audit", "fichier", str(copie)).stdout
    assert recherche.chercher(FiltreDuJournal(types=("export",))).total == 1
    copie.write_bytes(copie.read_bytes()[:-1])
    assert lancer("audit", "fichier", str(copie)).exit_code == 1


def en_processus(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([sys.executable, "-m", "vigie", *arguments], **options)


def test_une_requete_peut_commencer_par_un_commentaire(dossier):
    fin = lancer("sql", "-- total = tout\nSELECT COUNT(*) FROM produits", "--json")
    assert json.loads(fin.stdout)["lignes"] == [[38]]
    assert lancer("sql", "--jsn").exit_code == lancer("sql", "--jsn", "SELECT 1").exit_code == 2


def test_la_sortie_est_en_utf_8_meme_sous_windows(dossier, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "1\u202f234" in en_processus("sql", "SELECT '1\u202f234'").stdout.decode()


def test_la_langue_d_un_env_vaut_pour_l_aide(tmp_path, monkeypatch):
    monkeypatch.delenv("VIGIE_LANGUE")
    monkeypatch.setenv("LANG", "fr_FR.UTF-8")
    (tmp_path / ".env").write_text("VIGIE_LANGUE=en\n", encoding="utf-8")
    assert b"as JSON" in en_processus("sql", "--help", cwd=tmp_path).stdout


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("format_", ["jsonl", "csv", "xlsx"])
def test_un_disque_plein_est_explique(deux_questions, format_):
    with Path("/dev/full").open("wb") as plein:
        fin = en_processus("audit", "exporter", "--format", format_, stdout=plein)
    assert (fin.returncode, b"Traceback" in fin.stderr) == (1, False)
    assert b"place disponible" in fin.stderr


def test_un_compte_sans_nom_peut_travailler(dossier, monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: {}["uid"])
    assert lancer("sql", "SELECT 1").exit_code == 0
