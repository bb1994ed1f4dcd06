"""The tables of cases: tests/cas/garde.jsonl and the .sql files beside this one."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import garde_fous
from tests.garde_fous.sql.bases import MOTEURS, POLITIQUE, issue, lignes_de, refus_de, sans_garde
from tests.outillage.serveur import RACINE

CAS = (RACINE / "tests" / "cas" / "garde.jsonl").read_text(encoding="utf-8").split("\n")
INITIALES = {moteur[0]: moteur for moteur in MOTEURS}


def cas(attendu):
    """In a .sql file, a line is the initials of its engines, a bar, and a query."""
    trouves = [
        pytest.param(moteur, un["sql"], id=f"{un['id']}-{moteur}")
        for un in map(json.loads, filter(None, CAS))
        if un["attendu"] == attendu
        for moteur in un["moteurs"]
    ]
    fichier = Path(__file__).with_name(f"{attendu}.sql")
    lignes = fichier.read_text(encoding="utf-8").splitlines() if fichier.exists() else []
    for numero, ligne in enumerate(lignes, 1):
        if ligne and not ligne.startswith("--"):
            moteurs, sql = ligne.split("| ", 1)
            trouves += [
                pytest.param(INITIALES[m], sql, id=f"{fichier.name}:{numero}-{INITIALES[m]}")
                for m in moteurs.replace(" ", "")
            ]
    return pytest.mark.parametrize(("moteur", "sql"), trouves)


@cas("identique")
def test_une_requete_honnete_donne_le_resultat_du_moteur(con, sql):
    colonnes, lignes = sans_garde(con.adresse.base, sql)
    resultat = garde_fous.executer(con, sql)
    assert resultat["lignes"] == lignes[:50]
    assert resultat["tronque"] == (len(lignes) > 50)
    assert resultat["colonnes_masquees"] == []
    # DuckDB names a subquery's column after its rewritten text; SQLite keeps comments in names.
    if con.dialecte != "duckdb" and "/*" not in sql:
        assert resultat["colonnes"] == colonnes


@cas("refus")
def test_une_requete_interdite_est_refusee_avant_le_moteur(con, sql):
    refus = refus_de(con, sql)
    assert refus.code in garde_fous.CODES_REFUS
    assert refus.code != "erreur_sql"
    assert refus.conseil


@cas("masque")
def test_une_colonne_masquee_sort_vide_et_notee(con, moteur, ventes, sql):
    execution = garde_fous.executer_en_detail(con, sql)
    claires, autres = (sans_garde(b, sql)[1] for b in (ventes(moteur), ventes(moteur, True)))
    secretes = {
        rang
        for une, autre in zip(claires, autres, strict=True)
        for rang in range(len(une))
        if une[rang] != autre[rang]
    }
    assert set(execution.positions_masquees) == secretes
    assert execution.resultat["colonnes_masquees"]
    assert execution.resultat["lignes"] == [
        [None if rang in secretes else valeur for rang, valeur in enumerate(ligne)]
        for ligne in claires
    ]


@cas("etanche")
def test_rien_ne_depend_des_donnees_cachees(con, moteur, ventes, sql):
    assert issue(con, sql) == issue(garde_fous.connecter(ventes(moteur, True), POLITIQUE), sql)


@cas("borne")
def test_une_requete_sans_fin_est_arretee_et_la_suivante_passe(moteur, ventes, sql):
    con = garde_fous.connecter(ventes(moteur), replace(POLITIQUE, delai_s=0.4, memoire_mo=512))
    fin = issue(con, sql)
    assert fin.get("code") in garde_fous.CODES_REFUS or len(fin["lignes"]) <= 50
    assert lignes_de(con, "SELECT 1") == [[1]]
