"""Derived catalogues, mistakes in written ones, and promoted questions."""

import sqlite3
from contextlib import closing

import pytest

from agent.local.suggestions import exemples
from audit.recherche import parcourir
from data.catalogue import ajouter_question_certifiee
from data.erreurs import ErreurConfiguration, Refus
from tests.outillage.lecteur import Lecteur, resumer

VENTES = """
CREATE TABLE "Lignes de vente" (
    "Date de vente" DATE, "Date saisie" TEXT, "Région" TEXT, "Produit" TEXT, "Quantité" INTEGER,
    "Prix d'achat" DECIMAL, "C.A. net" DECIMAL, "Courriel" TEXT, "Code postal" INTEGER
);
INSERT INTO "Lignes de vente" VALUES
    ('2025-03-01', '01/03/2025', 'Nord', 'Crème brûlée', 40, 2, 19.90, 'a@example.com', 59000),
    ('2025-03-31 18:30', '31/03/2025', 'Est', 'Crème brûlée', 22, 4, 5.05, NULL, 54000),
    ('2025-04-01', '01/04/2025', NULL, 'Café', 7, NULL, 0, NULL, 13000);
"""


def source(dossier, sql, reglages=""):
    with closing(sqlite3.connect(dossier / "essai.sqlite")) as base:
        base.executescript(sql)
        tables = [nom for (nom,) in base.execute("SELECT name FROM sqlite_master")]
    with (dossier / "vigie.toml").open("a", encoding="utf-8") as fichier:
        fichier.write(f"\n[sources.essai]\nbase = 'essai.sqlite'\ntables = {tables}\n{reglages}\n")
    return Lecteur("essai")


@pytest.fixture
def lecteur(dossier):
    sql = VENTES.replace('vente" DATE', 'vente" TIMESTAMP')
    return source(dossier, sql, "colonnes_masquees = ['Lignes de vente.Courriel']")


def test_une_table_large_se_questionne_sans_catalogue(lecteur):
    attendus = {
        "C.A. net en mars 2025": [[24.95]],
        "chiffre d'affaires de la région Est": [[5.05]],
        "prix d'achat moyen de la creme brulee": [[3]],
        "quantité par région": [["Nord", 40], ["Est", 22], [None, 7]],
        "quantité hors Nord": [[29]],
        "Quel est le produit le plus vendu ?": [["Crème brûlée", 62]],
        "combien de lignes avec une quantité supérieure à 10": [[2]],
        "quantité médiane": [[22]],
        "max quantity": [[40]],
        "quantité du code postal 13000": [[7]],
    }
    for question, lignes in attendus.items():
        obtenues = lecteur.repondre(question)[0].execution.resultat["lignes"]
        assert obtenues == [pytest.approx(ligne) for ligne in lignes], question
    assert "24,95" in lecteur.repondre("C.A. net en mars 2025")[1]


def test_des_salaries_se_comptent_et_des_salaires_s_additionnent(dossier):
    sql = "CREATE TABLE rh (matricule INT, salaire REAL); INSERT INTO rh VALUES (1, 30), (2, 50);"
    lecteur = source(dossier, sql)
    assert resumer(lecteur.lire("combien de salariés ?")) == "nombre_rh"
    assert resumer(lecteur.lire("total of the salaries")) == "salaire"


def test_un_participe_qui_est_un_statut_n_est_pas_un_mot_creux(dossier):
    sql = "CREATE TABLE colis (etat TEXT); INSERT INTO colis VALUES ('Reçu'), ('Perdu');"
    lecteur = source(dossier, sql)
    assert resumer(lecteur.lire("combien de colis reçus ?")) == "nombre_colis; etat=Reçu"
    assert resumer(lecteur.lire("combien de colis assurés ?")) == "abstention"
    assert resumer(lecteur.lire("Les colis sont-ils enregistrés ?")) == "abstention"


def test_dans_une_table_seule_un_filtre_ne_dit_ni_aucun_ni_seulement(dossier):
    sql = """CREATE TABLE tickets (client TEXT, etat TEXT, montant REAL);
    INSERT INTO tickets VALUES ('Alba', 'Annulé', 1), ('Alba', 'Clos', 2), ('Brio', 'Clos', 4);"""
    lecteur = source(dossier, sql)
    for question in (
        "Clients sans ticket annulé",
        "Combien de clients ont uniquement des tickets clos ?",
        "Montant des clients ayant un ticket annulé",
    ):
        assert resumer(lecteur.lire(question)) == "abstention", question
    calcul = lecteur.repondre("Montant par client, sans les tickets annulés")[0]
    assert calcul.execution.resultat["lignes"] == [["Brio", 4], ["Alba", 2]]


def test_zero_n_est_pas_une_absence_de_ligne(lecteur):
    assert lecteur.repondre("C.A. net du café")[1].endswith("est de 0.")
    assert lecteur.repondre("C.A. net en 2020")[1].startswith("Aucune ligne")


def test_une_colonne_masquee_n_est_ni_un_axe_ni_un_echantillon(lecteur):
    assert resumer(lecteur.lire("quantité par email")) == "refus colonne_masquee"
    assert lecteur.connaissance.valeurs(lecteur.contexte, "Lignes de vente", "Courriel") is None


def test_des_dates_en_texte_francais_sont_refusees_plutot_que_mal_lues(lecteur):
    with pytest.raises(Refus, match="AAAA-MM-JJ"):
        lecteur.calculer(mesures=["quantite"], axes=["date_saisie:mois"])


def test_les_exemples_generes_ont_une_reponse(lecteur):
    questions = exemples(lecteur.contexte, lecteur.connaissance)
    assert len(questions) >= 3
    assert all(lecteur.repondre(question) for question in questions)


def test_une_question_promue_s_ajoute_aux_mesures_derivees(lecteur):
    sql = 'SELECT COUNT(DISTINCT "Produit") AS recettes FROM "Lignes de vente"'
    ajouter_question_certifiee("essai", "Quelle est la richesse de la carte ?", sql)
    lecteur = Lecteur("essai")
    calcul = lecteur.repondre("Bonjour, quelle est la richesse de la carte")[0]
    assert calcul.execution.resultat["lignes"] == [[2]]
    assert resumer(lecteur.lire("quantité par région")) == "quantite; par region"
    assert resumer(lecteur.lire("Quelle est la richesse de la carte en 2025 ?")) == "abstention"


def test_avec_des_centaines_de_tables_seules_les_utiles_sont_echantillonnees(dossier):
    noms = [f"{a}{b}o{c}" for a in "bcdfglm" for b in "aiuyo" for c in "bdfgklmnp"]
    sql = "".join(
        f"CREATE TABLE {nom} (id INTEGER PRIMARY KEY, teinte TEXT, poids REAL);"
        f"INSERT INTO {nom} VALUES (1, 'ocre', {rang}), (2, 'indigo', 1);"
        for rang, nom in enumerate(noms)
    )
    lecteur = source(dossier, f"BEGIN; {sql} COMMIT;")
    calcul = lecteur.repondre(f"poids des {noms[200]} ocre")[0]
    assert calcul.execution.resultat["lignes"] == [[200]]
    assert sum(getattr(e.evenement, "origine", "") == "echantillon" for e in parcourir()) <= 3
    assert resumer(lecteur.lire("poids par teinte")) == "precision"


def modifier(fichier, avant, apres):
    texte = fichier.read_text(encoding="utf-8")
    assert avant in texte
    fichier.write_text(texte.replace(avant, apres, 1), encoding="utf-8")


@pytest.mark.parametrize(
    ("avant", "apres", "cause"),
    [
        ("SUM(quantite)", "SUM(quantitee)", "lignes_commande.quantitee"),
        ("SUM(quantite)", "quantite", "agrégat"),
        ("SUM(quantite)", "SUM(quantite", "illisible"),
        ('date = "date_commande"', 'date = "date_vente"', "date_vente"),
        ('table = "produits"', 'table = "produit"', "table produit "),
        ("unite =", "unitee =", "unitee"),
    ],
)
def test_une_faute_du_catalogue_est_nommee(dossier, avant, apres, cause):
    modifier(dossier / "sources/ventes/catalogue.toml", avant, apres)
    with pytest.raises(ErreurConfiguration) as erreur:
        Lecteur()
    assert cause in str(erreur.value)


def test_le_catalogue_perd_ce_que_la_politique_cache(dossier):
    modifier(dossier / "vigie.toml", '"clients.nom"', '"clients.nom", "clients.ville"')
    modifier(dossier / "vigie.toml", '"produits", ', "")
    lecteur = Lecteur()
    catalogue = lecteur.connaissance.catalogue
    assert {"ville", "produit", "categorie"}.isdisjoint(catalogue.axes)
    assert "remise" not in catalogue.mesures
    assert "achetes_ensemble" not in catalogue.questions
    assert lecteur.lire("CA par commune").colonnes_masquees == ("clients.ville",)
    assert resumer(lecteur.lire("CA par région")) == "chiffre_affaires; par region"
