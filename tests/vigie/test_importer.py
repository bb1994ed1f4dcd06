import json

import duckdb
import pytest
from click.testing import CliRunner

from data.configuration import configuration
from vigie.commandes.importer import commande


@pytest.fixture
def importer(dossier, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Achats 2025.csv").write_text(
        "Achats\n\nCode;Jour;Montant\n01;15/01/2025;1 200,5\n02;16/01/2025;3\n", encoding="utf-8"
    )
    (tmp_path / "poids.csv").write_text("Colis;Poids\nA;1.250\n", encoding="utf-8")
    return lambda *arguments: CliRunner().invoke(commande, [*arguments, "--source", "essai"])


def test_le_json_decrit_les_tables(importer):
    sortie = importer("Achats 2025.csv", "--json")
    assert sortie.exit_code == 0
    rapport = json.loads(sortie.stdout)
    colonnes = [("Code", "texte"), ("Jour", "date"), ("Montant", "decimal")]
    assert rapport["tables"] == [
        {
            "nom": "achats_2025",
            "lignes": 2,
            "colonnes": [{"nom": n, "type": t} for n, t in colonnes],
        }
    ]
    (avertissement,) = rapport["avertissements"]
    assert avertissement.endswith("Option : --ligne-entete")


def test_les_remarques_vont_sur_la_sortie_d_erreur(importer):
    sortie = importer("Achats 2025.csv", "--table", "achats", "--masquer", "code")
    assert sortie.stdout.splitlines()[:2] == ["achats : 2 lignes", "  Code     texte       masquée"]
    assert "au-dessus du tableau" in sortie.stderr


def test_un_fichier_ambigu_arrete_tout_jusqu_a_son_option(importer):
    sortie = importer("Achats 2025.csv", "poids.csv", "--json")
    assert sortie.exit_code == 1
    assert "--decimale" in json.loads(sortie.stdout)["conseil"]
    assert "essai" not in configuration().sources
    assert importer("Achats 2025.csv", "poids.csv", "--decimale", "point").exit_code == 0
    assert configuration().sources["essai"].tables == ["achats_2025", "poids"]


def test_une_base_duckdb_s_enregistre(importer):
    with duckdb.connect("base.db") as connexion:
        connexion.execute("CREATE TABLE t AS SELECT 1 AS n, [2] AS liste")
    colonnes = [{"nom": "n", "type": "entier"}, {"nom": "liste", "type": "texte"}]
    tables = json.loads(importer("base.db", "--json").stdout)["tables"]
    assert tables == [{"nom": "t", "lignes": 1, "colonnes": colonnes}]
    assert importer("base.db", "poids.csv").exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "statut", "cause"),
    [
        (["absent.csv"], 1, "absent.csv"),
        (["."], 1, "Impossible de lire"),
        (["Achats 2025.csv", "--type", "Prix=texte"], 1, "Code, Jour, Montant"),
        (["Achats 2025.csv", "--type", "Code=mot"], 2, "COLONNE=TYPE"),
        (["Achats 2025.csv", "--separateur", "ab"], 2, "un seul caractère"),
        (["--variable", "URL", "--masquer", "x"], 2, "s'emploie seule"),
        ([], 2, "soit des fichiers"),
    ],
)
def test_une_erreur_nomme_sa_cause(importer, arguments, statut, cause):
    sortie = importer(*arguments)
    assert (sortie.exit_code, sortie.stdout) == (statut, "")
    assert cause in sortie.stderr
