import json
import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from audit.journal import journal, stockage
from tests.outillage.agent import evenements
from tests.outillage.journal import contexte, falsifier, histoire
from tests.outillage.serveur import RACINE
from vigie.ligne_de_commande import vigie


def lancer(*arguments):
    return CliRunner().invoke(vigie, ["audit", *arguments], catch_exceptions=False)


def verifier():
    return lancer("verifier", "--preuve", "preuve.txt", "--cle", "vigie.pem")


@pytest.fixture
def preuve(dossier, tmp_path, monkeypatch):
    """An extract of Alice's events and its key, on a machine that has no working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vigie.pem").write_bytes(lancer("cle").stdout_bytes)
    journal.inscrire(contexte(), *histoire("Crème\n# Événements : 0"))
    journal.inscrire(contexte("bob"), *histoire("Combien ?"))
    fin = lancer("preuve", "--utilisateur", "alice", "--sortie", "preuve.txt")
    assert (fin.stdout, evenements("export")[-1].objet) == ("2 événements signés.\n", "preuve")
    stockage.fermer()
    shutil.rmtree(dossier)
    return tmp_path / "preuve.txt"


def test_un_extrait_se_lit_et_se_verifie_sans_journal(preuve, dossier):
    fin = verifier()
    assert (fin.exit_code, dossier.exists()) == (0, False)
    assert 'Filtres : {"utilisateur": "alice"}\nÉvénements : 2\n' in fin.stdout
    lignes = [json.loads(x) for x in preuve.read_text("utf-8").splitlines() if x.startswith("{")]
    assert [ligne["utilisateur"] for ligne in lignes] == ["alice"] * 2


@pytest.mark.parametrize(
    "retouche",
    [
        lambda lignes: [ligne.replace(b"Voil", b"Voic") for ligne in lignes],
        lambda lignes: [*lignes[:-2], lignes[-1]],
        lambda lignes: [*lignes[:-1], lignes[-2], lignes[-1]],
        lambda lignes: [*lignes[:-3], lignes[-2], lignes[-3], lignes[-1]],
        lambda lignes: [*lignes, lignes[-2]],
        lambda lignes: lignes[:-1],
        lambda lignes: [lignes[0], b"# Approuve\n", *lignes[1:]],
        lambda lignes: [ligne.replace(b"\n", b"\r\n") for ligne in lignes],
        lambda _lignes: [],
    ],
)
def test_toute_retouche_d_un_extrait_se_voit(preuve, retouche):
    preuve.write_bytes(b"".join(retouche(preuve.read_bytes().splitlines(keepends=True))))
    fin = verifier()
    assert (fin.exit_code, fin.stdout, "Ne vous y fiez pas" in fin.stderr) == (1, "", True)


def test_la_cle_doit_etre_la_sienne_mais_peut_venir_de_powershell(preuve):
    cle = preuve.with_name("vigie.pem")
    cle.write_text(cle.read_text(), "utf-16", newline="\r\n")
    assert verifier().exit_code == 0
    cle.write_bytes(lancer("cle").stdout_bytes)
    assert "pas été signé avec cette clé" in verifier().stderr
    cle.write_text("bonjour")
    assert "pas une clé publique" in verifier().stderr
    assert lancer("verifier", "--preuve", "preuve.txt").exit_code == 2


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_la_recette_openssl_du_manuel_suffit(preuve):
    manuel = (RACINE / "docs/auditor.md").read_text("utf-8")
    (recette,) = [bloc for bloc in re.findall(r"(?s)```sh\n(.*?)```", manuel) if "openssl" in bloc]
    assert subprocess.run(["sh", "-ec", recette], capture_output=True).returncode == 0
    preuve.write_bytes(preuve.read_bytes().replace(b"alice", b"alicf"))
    assert subprocess.run(["sh", "-ec", recette], capture_output=True).returncode != 0


def test_un_journal_altere_ne_signe_rien(dossier, tmp_path):
    journal.inscrire(contexte(), *histoire("Combien ?"))
    falsifier("UPDATE evenements SET utilisateur = 'bob' WHERE id = 1")
    fin = lancer("preuve", "--type", "reponse", "--sortie", str(tmp_path / "preuve.txt"))
    assert (fin.exit_code, [f.name for f in tmp_path.iterdir()]) == (1, ["travail"])
