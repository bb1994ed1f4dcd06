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
from agent.indicateurs import calendrier
from audit import porte
from data.demo import CONTENU
from data.erreurs import Refus
from tests.outillage.lecteur import Lecteur
from tests.outillage.trino import serveur_trino

TABLES = ("clients", "produits", "commandes", "lignes_commande")
CA = "chiffre_affaires"
AN_2024, AN_2025, AN_2026 = (
    {"debut": f"{an}-01-01", "fin": f"{an}-12-31"} for an in (2024, 2025, 2026)
)
VENTES = """(SELECT l.quantite * l.prix_unitaire AS ca, o.*, c.region, c.ville, c.date_inscription,
    substr(o.date_commande, 1, 4) AS an, substr(o.date_commande, 1, 7) AS mois
    FROM lignes_commande l JOIN commandes o ON o.id = l.commande_id
    JOIN clients c ON c.id = o.client_id WHERE o.statut = 'livree')"""
PAR_CLIENT = f"(SELECT SUM(ca) AS ca FROM {VENTES} GROUP BY client_id)"
TOURS = [{"axe": "ville", "valeurs": ["Tours"]}, {"axe": "canal", "valeurs": ["boutique"]}]
# Each demand, with SQL written apart that gives the same rows.
CAS = [
    (
        {"mesures": [f"pourcent(si({CA}, canal='web'), {CA})"], "axes": ["region"]},
        f"region, 100 * SUM(ca * (canal = 'web')) / SUM(ca) FROM {VENTES} GROUP BY 1",
    ),
    (
        {"mesures": [CA], "axes": ["mois"], "periodes": [AN_2025, AN_2024], "comparaison": "ecart"},
        f"'2025' || substr(mois, 5), SUM(ca * (an = '2024')), SUM(ca * (an = '2025')) FROM {VENTES}"
        " GROUP BY 1",
    ),
    (
        {"mesures": [CA], "axes": ["ville"], "periodes": [AN_2024, AN_2025], "comparaison": "ecart"}
        | {"limite": 3},
        f"ville, SUM(ca * ((an = '2025') - (an = '2024'))) FROM {VENTES}"
        " GROUP BY 1 ORDER BY 2 DESC LIMIT 3",
    ),
    ({"mesures": [f"moyenne({CA}, client)"]}, f"AVG(ca) FROM {PAR_CLIENT}"),
    (
        {"mesures": [f"compte({CA} > 10000, client)"]},
        f"COUNT(*) FROM {PAR_CLIENT} WHERE ca > 10000",
    ),
    (
        {"mesures": [f"pourcent(tete({CA}, client, 10), {CA})"]},
        "100 * SUM(ca) FILTER (WHERE n <= 10) / SUM(ca)"
        f" FROM (SELECT ca, RANK() OVER (ORDER BY ca DESC) AS n FROM {PAR_CLIENT})",
    ),
    (
        {"mesures": ["mediane(prix_catalogue)"]},
        "AVG(prix) FROM (SELECT prix FROM produits ORDER BY prix LIMIT 2 OFFSET 18)",
    ),
    (
        {"mesures": ["compte(nombre_commandes == 0, client)"], "periodes": [AN_2026]},
        "COUNT(*) FROM clients WHERE id NOT IN"
        " (SELECT client_id FROM commandes WHERE date_commande LIKE '2026%')",
    ),
    (
        {"axes": ["region"]}
        | {
            "seuils": [
                {"mesure": CA, "operateur": ">", "valeur": f"ensemble(moyenne({CA}, region))"}
            ]
        },
        f"region FROM {VENTES} GROUP BY 1"
        f" HAVING SUM(ca) > (SELECT SUM(ca) / COUNT(DISTINCT region) FROM {VENTES})",
    ),
    (
        {"mesures": [CA], "axes": ["region", "canal"], "limite": 1, "limite_par": "region"},
        f"region, canal FROM (SELECT region, canal, MAX(t) FROM"
        f" (SELECT region, canal, SUM(ca) AS t FROM {VENTES} GROUP BY 1, 2) GROUP BY 1)",
    ),
    (
        {"mesures": [f"cumul({CA})", f"mobile({CA}, 3)"], "axes": ["mois"], "periodes": [AN_2025]},
        "mois, SUM(SUM(ca)) OVER (ORDER BY mois),"
        " AVG(SUM(ca)) OVER (ORDER BY mois ROWS 2 PRECEDING)"
        f" FROM {VENTES} WHERE an = '2025' GROUP BY 1",
    ),
    (
        {"mesures": ["jours(date_inscription, date_commande)"], "axes": ["canal"]},
        "canal, AVG(julianday(date_commande) - julianday(date_inscription))"
        " FROM commandes o JOIN clients c ON c.id = o.client_id GROUP BY 1",
    ),
    (
        {"mesures": ["nombre_commandes"], "filtres": [{"axe": "categorie", "valeurs": ["velos"]}]},
        "COUNT(DISTINCT commande_id) FROM lignes_commande l"
        " JOIN produits p ON p.id = l.produit_id WHERE categorie = 'Vélos'",
    ),
]
FORMES = [
    *(demande for demande, _sql in CAS),
    *(
        {"mesures": [CA, "nombre_commandes"], "axes": [grain]}
        for grain in calendrier.LIBELLES
        if grain not in ("jour", "heure")
    ),
    *(
        {"mesures": [CA], "axes": [grain], "comparaison": "variation"}
        for grain in ("semaine", "trimestre")
    ),
    {"mesures": ["nombre_commandes"], "axes": ["mois"], "filtres": TOURS},
    {
        "mesures": [CA],
        "axes": ["periode"],
        "periodes": [AN_2025, AN_2026],
        "comparaison": "variation",
    },
    {"mesures": [CA, "taux_retour"], "axes": ["annee", "canal"]},
    {"mesures": [CA], "axes": ["annee", "canal"], "comparaison": "part"},
    {"mesures": ["prix_catalogue"], "axes": ["produit", "categorie"], "detail": True},
    {
        "question_certifiee": "fiche_meilleurs_clients",
        "arguments": [{"nom": "nombre", "valeur": 3}],
    },
]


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
    ecarts = [
        demande
        for demande in FORMES
        if not memes_lignes(autre.lignes(**demande), sqlite.lignes(**demande), ordonne=False)
    ]
    assert ecarts == []


def test_duckdb_donne_les_resultats_de_sqlite(lecteur, dossier):
    with duckdb.connect(dossier / "autre.duckdb") as base:
        base.execute(schema_type())
        for table in TABLES:
            base.execute(f"INSERT INTO {table} FROM read_csv(?)", [f"{CONTENU}/ventes/{table}.csv"])
    comparer_les_moteurs(lecteur, declarer(dossier, "base = 'autre.duckdb'"))


def charger_la_demo(base_postgres):
    with psycopg.connect(base_postgres) as base:
        base.execute(schema_type())
        for table in TABLES:
            texte = (CONTENU / f"ventes/{table}.csv").read_text(encoding="utf-8")
            with base.cursor().copy(f"COPY {table} FROM STDIN") as copie:
                for ligne in list(csv.reader(texte.splitlines()))[1:]:
                    copie.write_row([cellule or None for cellule in ligne])
        base.execute("ANALYZE")


def test_postgres_donne_les_resultats_de_sqlite(lecteur, dossier, base_postgres, monkeypatch):
    charger_la_demo(base_postgres)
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


@pytest.mark.parametrize(("demande", "sql"), CAS)
def test_une_formule_donne_les_lignes_du_sql_ecrit_a_part(lecteur, demande, sql):
    attendu = reference(lecteur, f"SELECT {sql}")
    assert attendu
    assert memes_lignes(lecteur.lignes(**demande), attendu, ordonne=False)


def test_un_mois_sans_ligne_vaut_zero_et_peut_etre_le_pire(lecteur):
    demande = {"mesures": ["nombre_commandes"], "axes": ["mois"], "filtres": TOURS}
    serie = lecteur.lignes(**demande, periodes=[AN_2025])
    assert [mois for mois, _compte in serie] == [f"2025-{rang:02}" for rang in range(1, 13)]
    vides = [ligne for ligne in serie if ligne[1] == 0]
    assert vides
    assert lecteur.lignes(**demande, periodes=[AN_2025], ordre="asc", limite=1) == vides


def test_une_variation_part_du_mois_precedent_et_n_invente_rien_avant_les_donnees(lecteur):
    lignes = lecteur.lignes(
        mesures=["nombre_commandes"], axes=["mois"], filtres=TOURS, comparaison="variation"
    )
    # The month under way is set against only the same days of the one before.
    assert [ligne[2] for ligne in lignes[:-1]] == [None, *(ligne[1] for ligne in lignes[:-2])]
    assert lignes[-1][0] == "2026-12"


@pytest.mark.parametrize(
    ("demande", "cause"),
    [
        ({}, "ni mesure ni axe"),
        ({"mesures": ["chifre_affaires"]}, "Essayez : chiffre_affaires"),
        ({"mesures": ["nombre_clients"], "axes": ["email"]}, "masquée"),
        ({"mesures": ["nombre_clients"], "axes": ["mois"]}, "pas de date"),
        ({"mesures": ["taux_retour"], "axes": ["canal"], "comparaison": "part"}, "s'additionne"),
        ({"mesures": ["panier_moyen"], "comparaison": "ecart"}, "deux périodes"),
        ({"mesures": ["__import__('os').getcwd()"]}, "illisible"),
        ({"mesures": ["(" * 200 + CA + ")" * 200 + "+1" * 200]}, "illisible"),
        ({"mesures": [f"si({CA}, email='a@example.com')"]}, "masquée"),
        ({"mesures": ["moyenne(panier_moyen)"]}, "ligne par ligne"),
        ({"question_certifiee": "fiche_meilleurs_clients"}, "attendus : nombre"),
    ],
)
def test_une_demande_invalide_dit_pourquoi(lecteur, demande, cause):
    with pytest.raises(Refus) as refus:
        lecteur.calculer(**demande)
    assert cause in str(refus.value)
