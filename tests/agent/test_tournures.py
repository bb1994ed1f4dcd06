"""Everyday turns of phrase, and readings that once passed for sure while they were wrong."""

import pytest

from tests.outillage.agent import demander
from tests.outillage.lecteur import importer

VENTES = """\
N° vente;Date;Client;Taille;Conditionnement;Statut;Membre;Coût de revient total;Net HT;Port HT
V1;13/01/2024;Alba;M;Carton;Livrée;Oui;1;10;1
V2;14/03/2025;Brio;L;Palette;Livrée;Non;2;200;2
V3;15/03/2025;Alba;S;Carton;Annulée;Oui;3;3000;0
V4;16/02/2026;Alba;M;Carton;Livrée;Oui;4;40;4
V5;17/02/2026;Cléo;L;Palette;Livrée;Non;5;150;8
V6;18/02/2026;Alba;S;Carton;Livrée;Oui;6;130;16
"""
FACTURES = """N° facture;Date facture;Échéance;Client;Mt TTC;Reste dû
F1;13/01/2026;13/02/2026;Alba;1000;0
F2;14/01/2026;14/02/2026;Brio;100;60
F3;15/01/2026;15/02/2099;Cléo;20;20
"""
PERSONNEL = """Matricule;Né(e) le;Date embauche;Date départ;ETP;Salaire mensuel
S1;01/02/1970;03/02/2010;;1;3000
S2;01/03/1980;04/02/2012;05/06/2020;1;2000
S3;01/04/1990;05/11/2025;;0,5;1000
S4;01/05/2000;06/11/2025;07/01/2026;1;1500
"""
DEPENSES = """N° pièce;Date;Code fournisseur;Montant HT
D1;13/01/2026;;9000
D2;14/01/2026;F1;100
D3;15/01/2026;F2;300
D4;16/01/2026;F1;50
"""
FOURNISSEURS = """Code fournisseur;Nom fournisseur
F1;Alba
F2;Brio
"""
TICKETS = """Ticket ID;Opened;Status
T1;13/01/2026;New
T2;14/01/2026;In Progress
T3;15/01/2026;On Hold
T4;16/01/2026;Closed
"""
ABONNEMENTS = """N° abonnement;Date;Statut;Engagement (mois)
A1;13/01/2026;Actif;0
A2;14/01/2026;Actif;12
A3;15/01/2026;Résilié;0
A4;16/01/2026;Actif;0
"""
PLACEMENTS = """Placement ID;Date;Fee %;Fee (GBP)
P1;13/01/2026;20;8000
P2;14/01/2026;15;4500
"""
SAISONS = """Date;Saison;Recette
13/10/2024;2024/25;1
14/09/2025;2025/26;20
15/10/2025;2025/26;300
"""
CAFES = """Business Date;Location;Drink Sales;Food Sales;Net Sales
13/01/2026;Quay;80;25;100
14/01/2026;Yard;170;40;200
"""
CARNET = """N° BC;Date;Compte client;Net HT
C1;13/01/2026;411001;10
C2;14/01/2026;411002;200
C3;15/01/2026;411001;3
"""
REVENDEURS = """Compte client;Pays
411001;France
411002;Suisse
"""
TRAJETS = """N° OT;Date;Km en charge;Longueur (m);Prix HT
T1;13/01/2026;100;13;150
T2;14/01/2026;300;8;650
"""
AIDES = """N° intervention;Date;État;Motif annulation;Heures
I1;13/01/2026;Réalisée;;10
I2;14/01/2026;Annulée;Hospitalisation;2
I3;15/01/2026;Réalisée;;30
I4;16/01/2026;Annulée;Congés;4
"""
VACATIONS = """N° vacation;Date;H payées;Dont H nuit
V1;13/01/2026;10;3
V2;14/01/2026;8;2
"""
ARTICLES = """Code article;CUMP;Tarif vente HT
A1;10;30
A2;20;50
"""
FRAIS = """Réf;Date;Collaborateur;Type de frais;Justificatif;Total TTC
R1;13/01/2026;Alba;Hôtel;Oui;100
R2;14/01/2026;Brio;Hôtel;Non;80
R3;15/01/2026;Alba;Repas;Oui;20
"""
LIVRAISONS = """N° BL;Date BL;Livraison prévue;Date livraison;Montant
B1;05/01/2026;10/01/2026;14/01/2026;10
B2;06/01/2026;11/01/2026;11/01/2026;20
B3;07/01/2026;12/01/2026;20/01/2026;40
"""


def test_les_ventes():
    attendus = {
        "Merci de m'indiquer le net HT de 2026": [[320]],
        "montant total": [[530]],
        "La comptable me réclame le net HT de 2025": [[200]],
        "net HT de 2025, c'est pour les primes": [[200]],
        "net HT en 2026 >> et deux ans plus tôt ?": [[10]],
        "net HT en 2026 >> que les cartons": [[170]],
        "net HT + port HT en 2026": [[348]],
        "net HT et nombre de ventes en 2025 >> 1": [[200, 1]],
        "net HT 2026 par condit >> 1": [["Carton", 170], ["Palette", 150]],
        "Quel client a fait la plus grosse vente en 2026 ? >> 1": [["Cléo", 150]],
        "Combien de nouveaux clients en 2026 ? >> 1": [[1]],
        "net HT 2026, membres vs non-membres >> 1": [[True, 170], [False, 150]],
    }
    assert importer(ventes=VENTES).issues(attendus) == attendus


def test_la_reponse_dit_ce_qu_est_une_facture_echue():
    importer(factures=FACTURES)
    texte, _etat = demander("Reste dû sur les factures échues", source="essai")
    assert "Échéance avant aujourd'hui et avec Reste dû, Reste dû : 60." in texte


def test_de_chacun_n_est_pas_lu_comme_de_tous():
    assert importer(frais=FRAIS).decline("total TTC de chacun en 2026")


def test_un_bout_de_question_a_toujours_une_issue():
    lecteur = importer(ventes=VENTES)
    question = "quels clients par taille ont une vente annulée sans port HT en mars"
    mots = question.split()
    bouts = {" ".join(mots[debut : debut + n]) for debut in range(len(mots)) for n in (1, 2, 3)}
    assert lecteur.issues(sorted(bouts))["port HT"] == [[31]]


def test_les_clients_perdus():
    lignes = importer(ventes=VENTES).issue("Quels clients ont acheté en 2025 et rien depuis ? >> 1")
    assert [ligne[0] for ligne in lignes] == ["Brio"]


@pytest.mark.parametrize(
    ("fichiers", "question", "attendu"),
    [
        ({"factures": FACTURES}, "le plus gros débiteur >> 1", [["Brio", 60]]),
        ({"factures": FACTURES}, "combien de factures échues ? >> 1", [[1]]),
        ({"factures": FACTURES}, "combien de factures non soldées ? >> 1", [[2]]),
        ({"personnel": PERSONNEL}, "nombre d'embauches en novembre 2025", [[2]]),
        ({"personnel": PERSONNEL}, "nombre d'embauches en novembre", [[2]]),
        ({"personnel": PERSONNEL}, "combien de salariés à temps partiel ? >> 1", [[1]]),
        ({"personnel": PERSONNEL}, "How many current employees joined before 2015?", [[1]]),
        (
            {"depenses": DEPENSES, "fournisseurs": FOURNISSEURS},
            "Quel est le plus gros fournisseur en montant HT ?",
            [["Brio", 300]],
        ),
        ({"tickets": TICKETS}, "How many tickets are still open? >> 1", [[3]]),
        ({"tickets": TICKETS}, "How many tickets are in progress?", [[1]]),
        ({"parc": ABONNEMENTS}, "combien d'abonnements sans engagement actifs ? >> 1", [[2]]),
        ({"vacations": VACATIONS}, "total des heures de nuit >> 1", [[5]]),
        ({"articles": ARTICLES}, "average selling price >> 1", [[40]]),
        ({"notes_de_frais": FRAIS}, "hôtel 2026 >> 1", [[180]]),
        (
            {"billetterie": SAISONS},
            "courbe de la recette sur la saison 2025/26",
            [["2025-09", 20], ["2025-10", 300]],
        ),
        ({"placements": PLACEMENTS}, "total fees >> 1", [[12500]]),
        (
            {"billetterie": SAISONS},
            "recette par mois sur la saison 2025/26",
            [["2025-09", 20], ["2025-10", 300]],
        ),
        ({"sales": CAFES}, "total sales >> 1", [[300]]),
        (
            {"carnet": CARNET, "revendeurs": REVENDEURS},
            "net HT par pays",
            [["Suisse", 200], ["France", 13]],
        ),
        ({"transports": TRAJETS}, "CA au km >> 1", [[2]]),
        ({"transports": TRAJETS}, "prix HT pour une longueur de plus de 12 m >> 1", [[150]]),
        ({"interventions": AIDES}, "total des heures pour hospitalisation >> 1", [[2]]),
        ({"bl": LIVRAISONS}, "combien de BL après la livraison prévue ? >> 1", [[2]]),
    ],
)
def test_la_question_a_sa_reponse(fichiers, question, attendu):
    assert importer(**fichiers).issue(question) == attendu


@pytest.mark.parametrize(
    "question",
    [
        "Le client Zorba me demande le net HT de 2026",
        "Quels clients ont annulé toutes leurs ventes ?",
        "net HT de 2026, c'est pour les clients fidèles",
        "Quelle part des ventes est à 36 mois ?",
    ],
)
def test_ce_qui_peut_etre_un_filtre_n_est_pas_laisse_de_cote(question):
    assert importer(ventes=VENTES).decline(question)
