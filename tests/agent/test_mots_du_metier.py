"""A trade's own words and ways of asking, on files that nobody described."""

import pytest

from tests.outillage.agent import demander
from tests.outillage.lecteur import importer

ACHATS = """PO No.;PO Date;Origin Ctry;Dest. Whse;Prod. Category;PO Status;Qty Rcvd;PO Amt
P1;13/01/2026;Vietnam;Leeds;Chairs;Received;10;100
P2;14/01/2026;China;Leeds;Sofas;Received;2;2000
P3;15/02/2026;Vietnam;York;Sofas;Cancelled;0;700
P4;16/02/2026;Poland;York;Chairs;Received;5;40
"""
DEMENAGEMENTS = """N° dossier;Date;Agence;Vol. (m3);Prix HT;Mt indemn.
D1;13/01/2026;Rennes;10;1000;
D2;14/01/2026;Rennes;30;2000;150
D3;15/02/2026;Angers;20;2400;
"""
VERSEMENTS = """Payout ID;Seller Name;Date;Amount
P1;Alba;13/01/2026;10
P2;Alba;14/01/2026;20
P3;Brio;15/01/2026;40
P4;Brio;16/01/2026;80
P5;Alba;17/01/2026;5
"""
VACATIONS = """N° vacation;Date;Code site;Heures
V1;13/01/2026;S01;10
V2;14/01/2026;S02;8
V3;15/01/2026;S03;5
V4;16/01/2026;S01;2
"""
SITES = """Code site;Nom site;Type site
S01;Parc Nord;Usine
S02;Pôle Sud;Usine
S03;Quai Est;Bureaux
"""
CONTENEURS = """Container No;ETD;Carrier;TEU;Delay (days);Revenue
C1;13/01/2026;Alba;2;0;100
C2;14/01/2026;Alba;1;0;200
C3;15/02/2026;Alba;2;0;400
C4;16/02/2026;Alba;2;8;800
"""
RENDEZ_VOUS = """N° RDV;Date;Salon;Statut;Âge;Mt HT;Mt TTC
R1;13/01/2025;Albi;Honoré;12;10;12
R2;14/01/2025;Albi;Annulé;40;20;24
R3;15/02/2025;Nîmes;Honoré;17;300;360
R4;16/02/2026;Nîmes;Honoré;65;50;60
R5;17/02/2026;Albi;Honoré;30;40;48
"""
FACTURES = """N° facture;Date facture;Échéance;Date règlement;Marge;Mt HT
F1;13/01/2026;13/02/2026;20/02/2026;-5;100
F2;14/01/2026;14/02/2026;01/02/2026;8;20
F3;15/01/2026;15/02/2026;16/03/2026;0;3
"""
SEANCES = """N° séance;Date;Cinéma;Entrées;Dont tarif réduit;Ventes confiserie TTC
S1;13/01/2026;Rex;100;10;5
S2;14/01/2026;Rex;20;5;6
S3;15/01/2026;Lux;3;1;7
"""
AFFAIRES = """Opp ID;Created Date;Stage;Amount
O1;13/01/2024;Closed Won;100
O2;14/01/2024;Closed Lost;2000
O3;15/01/2025;Closed Won;300
"""
SEJOURS = """N° séjour;Code résident;Date d'entrée;Date de sortie;Motif sortie
S1;R1;13/01/2024;13/02/2025;Décès
S2;R2;14/01/2024;14/03/2024;Retour à domicile
S3;R2;15/01/2025;;
"""
AGENCES = """Month End;Branch;Deposit Balance;Loan Balance;Active Accts
31/01/2026;Leeds;10;5;7
28/02/2026;Leeds;20;30;8
"""
HEURES = """N° saisie;Date;Type évt;Nb h sup;Nb h absence
1;13/01/2026;Heures sup;3;
2;14/01/2026;Heures sup;4;
3;15/01/2026;Absence;;8
"""
PIECES = """N° pièce;Date;Sens;Espèce;Groupe;In Policy;Montant HT
1;13/01/2026;Achat;Pomme;O+;Yes;10
2;14/01/2026;Vente;Pomme;O-;No;200
3;15/01/2026;Vente;Poire;O+;Yes;3000
"""


@pytest.mark.parametrize(
    ("fichiers", "attendus"),
    [
        (
            {"purchase_orders": ACHATS},
            {
                "quantités reçues par entrepôt >> 1": [["Leeds", 12], ["York", 5]],
                "How much did we spend on Vietnamese chairs? >> 1": [[100]],
                "montant des canapés >> 1": [[2000]],
                "PO amount excluding China and cancelled POs >> 1": [[140]],
            },
        ),
        (
            {"dossiers_demenagements": DEMENAGEMENTS},
            {
                "CA par agence": [["Rennes", 3000], ["Angers", 2400]],
                "How many moves in January 2026?": [[2]],
                "prix au m3 >> 1": [[90]],
                "total des indemnités": [[150]],
            },
        ),
        (
            {"containers": CONTENEURS},
            {"total TEU": [[7]], "on-time rate": [[75]], "retard moyen": [[2]]},
        ),
        (
            {"rdv": RENDEZ_VOUS},
            {
                "combien de rendez-vous de moins de 18 ans ?": [[2]],
                "quel est le CA du garage en 2026 ?": [[90]],
                "annulations par salon >> 1": [["Albi", 1]],
                "panier moyen TTC >> 1": [[120]],
                "Quels salons ont un taux d'annulation supérieur à 10 % ?": [["Albi", 33.33]],
            },
        ),
        (
            {"factures": FACTURES},
            {
                "combien de factures ont été réglées après leur échéance ?": [[2]],
                "combien de factures à marge négative ?": [[1]],
                "combien de factures à perte ? >> 1": [[1]],
            },
        ),
        (
            {"seances_cinemas": SEANCES},
            {
                "entrées par cinéma": [["Rex", 120], ["Lux", 3]],
                "dont tarif réduit": [[16]],
                "confiserie par cinéma": [["Rex", 11], ["Lux", 7]],
            },
        ),
        ({"deals": AFFAIRES}, {"total won amount in 2024 and 2025 >> 1": [[400]]}),
        (
            {"sejours": SEJOURS},
            {
                "combien de décès en 2025 ?": [[1]],
                "combien de résidents ont fait plusieurs séjours ?": [[1]],
                "nombre de chutes": "precision",
            },
        ),
        ({"balances": AGENCES}, {"active accounts": [[8]], "headcount": "incompris"}),
        (
            {"pieces": PIECES},
            {
                "montant HT total": [["Vente", 3200], ["Achat", 10]],
                "montant HT des ventes par espèce": [["Poire", 3000], ["Pomme", 200]],
                "combien de pièces O- ?": [[1]],
                "how many rows are out of policy?": [[1]],
            },
        ),
        (
            {"deals": "Deal;Source;Amount\nD1;Inbound;1\nD2;Outbound;20\n"},
            {"total amount": [[21]]},
        ),
        ({"seller_payouts": VERSEMENTS}, {"how many sellers in 2026?": [[2]]}),
        ({"saisies": HEURES}, {"combien d'heures sup en 2026 ?": [[7]]}),
        (
            {"vacations": VACATIONS, "sites": SITES},
            {"heures par site": [["Parc Nord", 12], ["Pôle Sud", 8], ["Quai Est", 5]]},
        ),
    ],
)
def test_les_mots_d_un_metier_donnent_la_juste_valeur(dossier, fichiers, attendus):
    assert importer(**fichiers).issues(attendus) == attendus


def test_aucun_montant_accessoire_ne_tient_lieu_du_montant_absent(dossier):
    lecteur = importer(
        ventes="N° vente;Date;Site;Val. reprise;Mt remboursé\n"
        "V1;13/01/2026;Albi;;\nV2;14/01/2026;Albi;900;\nV3;15/01/2026;Nîmes;;20\n"
    )
    assert lecteur.decline("CA par site")
    assert lecteur.decline("quel est le meilleur site ?")
    assert lecteur.decline("montant des subventions reçues")


def test_une_suite_donnee_sans_avoir_choisi_est_proposee_en_entier(dossier):
    importer(rdv=RENDEZ_VOUS)
    _texte, etat = demander("zinzin par salon", source="essai")
    assert etat["statut"] == "precision"
    suite = {"source": "essai", "conversation": etat["conversation"]}

    _texte, etat = demander("et en 2026 ?", **suite)
    assert etat["statut"] == "precision"
    _texte, etat = demander(etat["suggestions"][0], **suite)
    assert etat["dernier_resultat"]["lignes"] == [["Nîmes", 50], ["Albi", 40]]
