"""Compiled demands, run for real. SQLite's results are the reference for the other engines."""

import csv
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import psycopg
import pytest
import trino

from agent.evaluation import memes_lignes
from agent.indicateurs import Demande
from agent.local.verdicts import Comprise
from audit import porte
from data.demo import CONTENU
from data.erreurs import Refus
from tests.outillage.lecteur import Lecteur
from tests.outillage.trino import serveur_trino

TABLES = ("clients", "produits", "commandes", "lignes_commande")
QUESTIONS = (Path(__file__).parent.parent / "cas/lectures.tsv").read_text(encoding="utf-8")


@pytest.fixture
def lecteur(dossier):
    return Lecteur()


def reference(lecteur, sql):
    return porte.executer(lecteur.contexte, sql, origine="analyste").resultat["lignes"]


def schema_type():
    schema = (CONTENU / "ventes/schema.sql").read_text(encoding="utf-8")
    for colonne in ("date_inscription", "date_commande"):
        schema = schema.replace(f"{colonne} TEXT", f"{colonne} DATE")
    return schema.replace("REAL", "DECIMAL(10, 2)")


def declarer(dossier, reglage):
    shutil.copy(CONTENU / "ventes/catalogue.toml", dossier / "autre.toml")
    with (dossier / "vigie.toml").open("a", encoding="utf-8") as fichier:
        fichier.write(
            f"\n[sources.autre]\n{reglage}\ncatalogue = 'autre.toml'\ntables = {list(TABLES)}\n"
            "colonnes_masquees = ['clients.nom', 'clients.email']\n"
        )
    return Lecteur("autre")


def comparer_les_moteurs(sqlite, autre):
    """One demand of each shape, among all those that the reader's cases give."""
    formes = {}
    for ligne in QUESTIONS.splitlines():
        if isinstance(lecture := sqlite.lire(ligne.split("\t")[0]), Comprise):
            d = lecture.demande
            temps = tuple(a for a in d.axes if a not in sqlite.connaissance.catalogue.axes)
            forme = (temps, d.comparaison, d.resume, d.limite == 1, d.detail, d.question_certifiee)
            formes.setdefault((*forme, len(d.mesures), bool(d.seuils), bool(d.cibles)), dict(d))
    assert len(formes) > 30
    ecarts = []
    for demande in formes.values():
        try:
            if not memes_lignes(autre.lignes(**demande), sqlite.lignes(**demande), ordonne=False):
                ecarts.append(Demande(**demande).model_dump_json(exclude_defaults=True))
        except Refus as refus:
            ecarts.append(str(refus))
    assert ecarts == []


def test_duckdb_donne_les_resultats_de_sqlite(lecteur, dossier):
    with duckdb.connect(dossier / "autre.duckdb") as base:
        base.execute(schema_type())
        for table in TABLES:
            base.execute(f"INSERT INTO {table} FROM read_csv(?)", [f"{CONTENU}/ventes/{table}.csv"])
    comparer_les_moteurs(lecteur, declarer(dossier, "base = 'autre.duckdb'"))


def test_postgres_donne_les_resultats_de_sqlite(lecteur, dossier, base_postgres, monkeypatch):
    with psycopg.connect(base_postgres) as base:
        base.execute(schema_type())
        for table in TABLES:
            texte = (CONTENU / f"ventes/{table}.csv").read_text(encoding="utf-8")
            with base.cursor().copy(f"COPY {table} FROM STDIN") as copie:
                for ligne in list(csv.reader(texte.splitlines()))[1:]:
                    copie.write_row([cellule or None for cellule in ligne])
        base.execute("ANALYZE")
    monkeypatch.setenv("BASE_AUTRE", base_postgres)
    comparer_les_moteurs(lecteur, declarer(dossier, "base_env = 'BASE_AUTRE'"))


@pytest.mark.sur_demande
def test_trino_donne_les_resultats_de_sqlite(lecteur, dossier, tmp_path_factory):
    if not (environnement := os.environ.get("ENV_TRINO")):
        pytest.skip("ENV_TRINO must name a conda environment that holds trino-server")
    types = {"entier": "BIGINT", "decimal": "DOUBLE", "texte": "VARCHAR"}
    with (
        serveur_trino(Path(environnement), tmp_path_factory.mktemp("trino")) as port,
        closing(sqlite3.connect(dossier / "sources/ventes/ventes.sqlite")) as origine,
    ):
        base = trino.dbapi.connect("127.0.0.1", port, "essai", catalog="memory", schema="default")
        for table in lecteur.connaissance.structure.tables:
            noms = [colonne.nom for colonne in table.colonnes]
            cellules = " || ', ' || ".join(f"quote({nom})" for nom in noms)
            lignes = [
                f"({ligne})" for (ligne,) in origine.execute(f"SELECT {cellules} FROM {table.nom}")
            ]
            colonnes = ", ".join(
                f"CAST({c.nom} AS {'DATE' if c.nom.startswith('date') else types[c.type]}) {c.nom}"
                for c in table.colonnes
            )
            valeurs = f"(VALUES {', '.join(lignes)}) t({', '.join(noms)})"
            base.cursor().execute(
                f"CREATE TABLE {table.nom} AS SELECT {colonnes} FROM {valeurs}"
            ).fetchall()
        adresse = f"base = 'trino://essai@127.0.0.1:{port}/memory/default'\ndelai_s = 60"
        comparer_les_moteurs(lecteur, declarer(dossier, adresse))


def test_une_valeur_hostile_est_liee_et_ne_correspond_a_rien(lecteur):
    filtre = {"axe": "ville", "valeurs": ["Paris'; DROP TABLE clients; --"]}
    calcul = lecteur.calculer(mesures=["nombre_clients"], filtres=[filtre])
    assert calcul.vide
    assert "DROP" not in calcul.execution.sql_execute
    assert lecteur.lignes(mesures=["nombre_clients"]) == [[900]]


def test_des_mesures_de_grains_differents_ne_se_gonflent_pas(lecteur):
    mesures = ["nombre_clients", "nombre_commandes", "chiffre_affaires", "taux_retour"]
    ensemble = sorted(lecteur.lignes(mesures=mesures, axes=["segment"]))
    for rang, mesure in enumerate(mesures, start=1):
        seule = sorted(lecteur.lignes(mesures=[mesure], axes=["segment"]))
        assert [ligne[rang] for ligne in ensemble] == pytest.approx([ligne[1] for ligne in seule])
    assert sum(ligne[1] for ligne in ensemble) == 900


def test_une_commande_compte_une_fois_par_categorie(lecteur):
    attendu = reference(
        lecteur,
        "SELECT categorie, COUNT(DISTINCT commande_id) FROM lignes_commande l "
        "JOIN produits p ON p.id = l.produit_id GROUP BY 1",
    )
    assert sorted(lecteur.lignes(mesures=["nombre_commandes"], axes=["categorie"])) == attendu


def test_une_moyenne_qu_une_jointure_fausserait_est_refusee(lecteur):
    with pytest.raises(Refus, match="plusieurs fois"):
        lecteur.calculer(mesures=["prix_catalogue"], axes=["canal"])


def test_une_variation_ne_saute_pas_une_periode_sans_ligne(lecteur):
    lignes = lecteur.lignes(
        mesures=["nombre_commandes"],
        axes=["mois"],
        filtres=[{"axe": "ville", "valeurs": ["Tours"]}, {"axe": "canal", "valeurs": ["boutique"]}],
        comparaison="variation",
    )
    comptes = {ligne[0]: ligne[1] for ligne in lignes}
    veilles = []
    for mois, _compte, veille, *_ecarts in lignes:
        annee, rang = divmod(int(mois[:4]) * 12 + int(mois[5:]) - 2, 12)
        assert veille == comptes.get(f"{annee}-{rang + 1:02}")
        veilles.append(veille)
    assert None in veilles[1:]


@pytest.mark.parametrize(
    ("demande", "cause"),
    [
        ({}, "ni mesure ni axe"),
        ({"mesures": ["chifre_affaires"]}, "Essayez : chiffre_affaires"),
        ({"mesures": ["nombre_clients"], "axes": ["email"]}, "masquée"),
        ({"mesures": ["nombre_clients"], "axes": ["mois"]}, "pas de date"),
        ({"mesures": ["taux_retour"], "axes": ["canal"], "comparaison": "part"}, "s'additionne"),
        ({"mesures": ["panier_moyen"], "comparaison": "ecart"}, "deux périodes"),
        ({"question_certifiee": "fiche_meilleurs_clients"}, "attendus : nombre"),
    ],
)
def test_une_demande_invalide_dit_pourquoi(lecteur, demande, cause):
    with pytest.raises(Refus) as refus:
        lecteur.calculer(**demande)
    assert cause in str(refus.value)
