"""Which date and which amount a file goes by, and the readings that nobody would mean."""

import pytest

from agent import lecons
from agent.enseignement.corrections import adopter
from audit.contexte import Contexte
from garde_fous.acces.utilisateur import Utilisateur
from tests.outillage.agent import demander
from tests.outillage.lecteur import Lecteur, importer

CHANTIERS = """Réf.;Date de métré;Date de pose;Agence;Mt HT
A1;20/12/2025;13/01/2026;Albi;100
A2;14/01/2026;16/02/2026;Albi;20
A3;15/06/2025;18/07/2025;Nîmes;3
"""
COMMANDES = """Order No;Order Date;Region;Gross Amount;Discount;Net Amount
O1;13/01/2026;North;100;10;90
O2;14/01/2026;South;200;50;150
O3;15/02/2026;North;40;0;40
"""
FACTURES = """N° facture;Date facture;Échéance;Client;Statut;Mt HT;Mt TTC
F1;13/01/2025;13/02/2025;Alba;Payée;100;120
F2;14/09/2025;14/10/2025;Brio;Impayée;20;24
F3;15/02/2026;15/03/2026;Alba;Impayée;300;360
F4;16/08/2026;16/09/2099;Brio;Impayée;50;60
"""
VENTES = """N° ticket;Date;Code magasin;CA HT
T1;13/01/2026;M1;1000
T2;14/01/2026;M2;600
T3;15/02/2025;M1;9000
T4;16/02/2026;M1;500
"""
MAGASINS = """Code magasin;Nom magasin;Date d'ouverture;Surface (m²)
M1;Centre;13/01/2010;100
M2;Gare;14/03/2015;20
"""
RECOLTES = """N° pesée;Date pesée;Lot;Poids (kg)
P1;13/01/2025;L2026;10
P2;14/01/2026;L2025;200
P3;15/02/2026;L2026;3000
"""
CANDIDATURES = """N° dossier;Date de dépôt;Commune;Statut;Montant demandé
D1;13/01/2026;Albi;Accepté;100
D2;14/01/2026;Albi;Refusé;20
D3;15/02/2026;Nîmes;Accepté;3
"""
NOTES = """N° note de frais;Date;Service;Statut;Montant
N1;13/01/2026;Achats;Remboursée;100
N2;14/01/2026;Achats;Refusée;20
N3;15/02/2026;Ventes;Remboursée;3
"""
EFFECTIFS = """Month;Department;FTE
2026-01;Sales;10
2026-01;Support;4
2026-02;Sales;12
2026-02;Support;5
"""
NEGOCE = """DT_FACT;AGENCE;MT_HT;COUT_ACHAT
13/01/2026;Albi;100;60
14/02/2026;Nîmes;300;200
"""
BUDGET = """Mois;Agence;Valeur
01/2026;Albi;90
02/2026;Nîmes;320
"""
ADMIN = Contexte(Utilisateur("camille", "administrateur"), "essai")


@pytest.mark.parametrize(
    ("fichiers", "question", "attendu"),
    [
        ({"orders": COMMANDES}, "total sales", [[280]]),
        ({"orders": COMMANDES}, "total gross amount", [[340]]),
        ({"factures": FACTURES}, "total de la TVA >> 1", [[94]]),
        ({"pesees": RECOLTES}, "poids total en 2026", [[3200]]),
        ({"demandes_de_subvention": CANDIDATURES}, "montant demandé total", [[123]]),
        ({"notes_de_frais": NOTES}, "montant total", [[103]]),
        ({"staffing": EFFECTIFS}, "total FTE", [[17]]),
        ({"ventes": NEGOCE, "budget_2026": BUDGET}, "marge en 2026 >> 1", [[140]]),
        (
            {"ventes": VENTES, "magasins": MAGASINS},
            "CA au m² par magasin en 2026 >> 1",
            [["Gare", 30], ["Centre", 15]],
        ),
    ],
)
def test_le_chiffre_suit_la_convention_du_metier(fichiers, question, attendu):
    assert importer(**fichiers).issue(question) == attendu


def test_la_date_qui_compte_est_demandee_une_fois():
    assert importer(chantiers=CHANTIERS).issue("Mt HT total") == [[123]]
    texte, etat = demander("Mt HT en 2026", source="essai")
    assert "plusieurs dates" in texte
    metre, pose = etat["suggestions"]
    assert ("Date de métré" in metre, "Date de pose" in pose) == (True, True)
    texte, _etat = demander(pose, source="essai", conversation=etat["conversation"])
    assert " : 120." in texte
    assert "Dernière date des données : 16 février 2026" in texte
    assert " : 3." in demander("Mt HT en 2025", source="essai")[0]


def test_la_date_adoptee_est_celle_de_la_table():
    lecons.retenir(importer(chantiers=CHANTIERS).contexte, lecons.DATE, "date_de_pose")
    adopter(ADMIN, *lecons.de_la_source(ADMIN))
    assert lecons.de_la_source(ADMIN) == []
    assert Lecteur("essai").issue("Mt HT en 2026") == [[120]]


def test_les_impayes_echus_sont_parmi_les_choix():
    lecteur = importer(factures=FACTURES)
    assert [[384]] in lecteur.issues(lecteur.lire("impayés échus TTC").choix).values()


def test_une_date_que_son_nom_designe_n_est_pas_demandee():
    assert importer(factures=FACTURES).issue("Mt HT en 2025") == [[120]]


@pytest.mark.parametrize(
    ("fichiers", "question"),
    [
        ({"staffing": EFFECTIFS}, "FTE by day"),
        ({"ventes": NEGOCE}, "CA et COUT ACHAT en % de MT HT"),
        ({"factures": FACTURES}, "total overdue amount"),
        ({"orders": COMMANDES}, "Which driver has the highest sales?"),
        ({"factures": FACTURES}, "Quel client paie le plus lentement ?"),
    ],
)
def test_une_lecture_invraisemblable_n_est_pas_une_reponse(fichiers, question):
    assert importer(**fichiers).decline(question)
