"""Derived catalogues, mistakes in written ones, and promoted questions."""

import sqlite3
from contextlib import closing

import pytest

from agent.lecteur.suggestions import exemples
from audit.consultation.recherche import parcourir
from data.catalogue import ajouter_question_certifiee
from data.erreurs import ErreurConfiguration
from tests.outillage.agent import demander
from tests.outillage.lecteur import Lecteur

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
        "quantité par région": [["Nord", 40], ["Est", 22]],
        "quantité hors Nord": [[29]],
        "Quel est le produit le plus vendu en quantité ? >> 1": [["Crème brûlée", 62]],
        "combien de lignes avec une quantité supérieure à 10": [[2]],
        "quantité médiane": [[22]],
        "max quantity": [[40]],
        "quantité du code postal 13000": [[7]],
    }
    assert lecteur.issues(attendus) == attendus


def test_des_salaries_se_comptent_et_des_salaires_s_additionnent(dossier):
    sql = "CREATE TABLE rh (matricule INT, salaire REAL); INSERT INTO rh VALUES (1, 30), (2, 50);"
    attendus = {"combien de salariés ?": [[2]], "total des salaires": [[80]]}
    assert source(dossier, sql).issues(attendus) == attendus


def test_un_participe_qui_est_un_statut_n_est_pas_un_mot_creux(dossier):
    sql = """CREATE TABLE lettres (etat TEXT);
    INSERT INTO lettres VALUES ('Reçue'), ('Perdue'), ('Perdue');"""
    lecteur = source(dossier, sql)
    assert lecteur.issue("combien de lettres reçues ?") == [[1]]
    assert lecteur.decline("combien de lettres ont été assurées ?")


def test_dans_une_table_seule_un_filtre_ne_dit_ni_aucun_ni_seulement(dossier):
    sql = """CREATE TABLE tickets (client TEXT, etat TEXT, montant REAL);
    INSERT INTO tickets VALUES ('Alba', 'Annulé', 1), ('Alba', 'Clos', 2), ('Brio', 'Clos', 4);"""
    lecteur = source(dossier, sql)
    assert lecteur.issue("Quels clients n'ont aucun ticket annulé ? >> 1") == [["Brio", 0]]
    assert lecteur.decline("Combien de clients ont uniquement des tickets clos ?")
    assert lecteur.decline("Montant des clients ayant un ticket annulé")
    assert lecteur.issue("Montant par client, sans les tickets annulés") == [
        ["Brio", 4],
        ["Alba", 2],
    ]


def test_zero_n_est_pas_une_absence_de_ligne(lecteur):
    assert ": 0." in demander("C.A. net du café", source="essai")[0].replace("\xa0", " ")
    assert "Aucune ligne" in demander("C.A. net en 2020", source="essai")[0]


def test_une_colonne_masquee_n_est_ni_un_axe_ni_profilee(lecteur):
    assert lecteur.issue("quantité par email") == "colonne_masquee"
    lues = [getattr(e.evenement, "sql_propose", "") for e in parcourir()]
    assert any("Produit" in sql for sql in lues)
    assert not any("Courriel" in sql for sql in lues)


def test_des_dates_en_texte_francais_ne_sont_pas_prises_pour_des_dates(lecteur):
    assert not lecteur.connaissance.catalogue.axes["date_saisie"].temporel


def test_le_profil_n_est_refait_que_si_les_donnees_changent(lecteur, dossier):
    def lectures():
        return sum(getattr(e.evenement, "origine", "") == "echantillon" for e in parcourir())

    avant = lectures()
    Lecteur("essai")
    assert lectures() == avant > 0
    with closing(sqlite3.connect(dossier / "essai.sqlite")) as base, base:
        base.execute("""UPDATE "Lignes de vente" SET "Produit" = 'Sorbet' WHERE "Quantité" = 7""")
    assert Lecteur("essai").issue("quantité de sorbet") == [[7]]


def test_les_exemples_generes_ont_une_reponse(lecteur):
    questions = exemples(lecteur.lecteur)
    assert len(questions) == 6
    assert all(isinstance(lecteur.issue(question), list) for question in questions)


def test_une_question_promue_s_ajoute_aux_mesures_derivees(lecteur):
    sql = 'SELECT COUNT(DISTINCT "Produit") AS recettes FROM "Lignes de vente"'
    ajouter_question_certifiee("essai", "Quelle est la richesse de la carte ?", sql)
    lecteur = Lecteur("essai")
    assert lecteur.issue("Bonjour, quelle est la richesse de la carte") == [[2]]
    assert lecteur.issue("quantité totale") == [[69]]
    assert lecteur.decline("Quelle est la richesse de la carte en 2025 ?")


def test_avec_des_centaines_de_tables_seules_les_utiles_sont_profilees(dossier):
    noms = [f"{a}{b}o{c}" for a in "bcdfglm" for b in "aiuyo" for c in "bdfgklmnp"]
    sql = "".join(
        f"CREATE TABLE {nom} (id INTEGER PRIMARY KEY, teinte TEXT, poids REAL);"
        f"INSERT INTO {nom} VALUES (1, 'ocre', {rang}), (2, 'indigo', 1);"
        for rang, nom in enumerate(noms)
    )
    lecteur = source(dossier, f"BEGIN; {sql} COMMIT;")
    assert lecteur.issue(f"poids des {noms[200]} ocre") == [[200]]
    assert [*lecteur.connaissance.profils] == [noms[200]]
    assert lecteur.issue("poids par teinte") == "precision"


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
    assert lecteur.lire("CA par région").demande.axes == ["region"]
