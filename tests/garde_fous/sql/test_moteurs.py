"""Each engine's second barrier, with no check in front of it; PostgreSQL's role and outages."""

import json
import re
from dataclasses import replace

import pytest
from click.testing import CliRunner

import garde_fous
from data.erreurs import ErreurVigie
from garde_fous import Politique, SourceIndisponible
from garde_fous.adresse import adresse_de
from garde_fous.garde import Garde
from garde_fous.moteurs.moteur import ErreurMoteur
from tests.garde_fous.sql.bases import BRETAGNE, POLITIQUE, ecrire, lignes_de, sans_garde
from tests.outillage.serveur import port_libre
from vigie.commandes.droits import commande

FILTREE = replace(POLITIQUE, filtres_lignes=BRETAGNE)


@pytest.fixture(scope="module")
def role_minimal(ventes):
    """The URL of a role made with the GRANTs that Vigie prints."""
    base = ventes("postgres")
    grants = garde_fous.privileges(garde_fous.connecter(base, FILTREE), "lecteur").grants
    ecrire(base, f"{grants} ALTER ROLE lecteur PASSWORD 'essai'")
    return re.sub("//.*@", "//lecteur:essai@", base)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT nom FROM clients",
        "SELECT count(*) FROM salaires",
        "DELETE FROM {schema}.produits",
        "COPY {schema}.produits TO '{temoin}'",
        "ATTACH '{temoin}' AS t",
        "VACUUM INTO '{temoin}'",
    ],
)
def test_le_moteur_refuse_ce_que_le_controle_laisserait_passer(moteur, ventes, tmp_path, sql):
    garde = Garde(adresse_de(ventes(moteur)), POLITIQUE)
    garde.preparer()
    schema = {"sqlite": "main", "duckdb": "_vigie.main", "postgres": "public"}[moteur]
    assert garde.moteur.lignes(f"SELECT count(*) FROM {schema}.produits")[0][0] > 0
    with pytest.raises((ErreurMoteur, ErreurVigie)):
        garde.moteur.lignes(sql.format(schema=schema, temoin=tmp_path / "temoin.db"))
    assert not (tmp_path / "temoin.db").exists()


def test_le_role_minimal_suffit_et_protege_seul(role_minimal):
    con = garde_fous.connecter(role_minimal, FILTREE)
    assert garde_fous.privileges(con).excedents == []
    sql = "SELECT nom, region FROM clients c JOIN commandes o ON o.client_id = c.id LIMIT 1"
    assert lignes_de(con, sql) == [[None, "Bretagne"]]
    for interdite in ("SELECT nom FROM clients", "SELECT 1 FROM salaires"):
        with pytest.raises(Exception, match="permission denied"):
            sans_garde(role_minimal, interdite)


def test_les_droits_en_trop_sont_nommes(role_minimal, ventes):
    etroite = Politique(["clients"], ["clients.nom", "clients.email", "clients.ville"])
    excedents = garde_fous.privileges(garde_fous.connecter(role_minimal, etroite)).excedents
    assert "Le rôle peut lire des colonnes cachées de public.clients : ville." in excedents
    assert "Le rôle peut lire la table cachée public.produits." in excedents


def test_la_commande_ecrit_les_grants_et_avertit(ventes, dossier, monkeypatch):
    monkeypatch.setenv("BASE_ESSAI", ventes("postgres"))
    with (dossier / "vigie.toml").open("a", encoding="utf-8") as reglages:
        reglages.write('\n[sources.pg]\nbase_env = "BASE_ESSAI"\ntables = ["produits"]\n')
    fin = CliRunner().invoke(commande, ["--source", "pg"])
    assert fin.stdout.endswith("GRANT SELECT ON public.produits TO vigie_lecture;\n")
    assert "superutilisateur" in fin.stderr
    fin = CliRunner().invoke(commande, ["--json"])
    assert (fin.exit_code, json.loads(fin.stdout)["code"]) == (1, "configuration")


def test_une_source_arretee_revient_seule(postgres, ventes):
    con = garde_fous.connecter(ventes("postgres"), POLITIQUE)
    assert lignes_de(con, "SELECT 1") == [[1]]
    postgres.arreter()
    try:
        with pytest.raises(SourceIndisponible):
            lignes_de(con, "SELECT 1")
    finally:
        postgres.demarrer()
    assert lignes_de(con, "SELECT 2") == [[2]]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://lecteur:s3cret@127.0.0.1:{postgres}/postgres",
        "postgresql://lecteur:s3cret%zz@127.0.0.1:{ferme}/base",
        "postgresql://127.0.0.1:{ferme}/base?password=s3cret&inconnu=1",
        "trino://lecteur:s3cret@127.0.0.1:{ferme}/tpch",
        "mysql://lecteur:s3cret@127.0.0.1:{ferme}/base",
    ],
)
def test_aucune_erreur_ne_cite_un_mot_de_passe(postgres, url):
    with pytest.raises(ErreurVigie) as capture:
        garde_fous.inventaire(url.format(postgres=postgres.port, ferme=port_libre()))
    assert capture.value.code in ("source_indisponible", "configuration")
    assert "s3cret" not in repr(capture.value)


def test_les_morceaux_d_un_mot_de_passe_mal_encode_sont_effaces():
    adresse = adresse_de("postgresql://lecteur:debut@fin@127.0.0.1/base")
    assert adresse.sans_secret('host "fin@127.0.0.1"') == 'host "***@127.0.0.1"'
    assert "debut" not in repr(adresse)
