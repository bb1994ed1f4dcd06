"""Questions about imported sheets, which have no written catalogue."""

import pytest

from tests.outillage.agent import demander, evenements
from tests.outillage.lecteur import importer

DECLINEE = object()
ENVOIS = """N° d'envoi;Date d'envoi;Pays;Type de colis;Poids (kg);Coût HT (€);Coût TTC (€);Statut
E-1;03/02/2026;Espagne;Carton;12;10;12;Perdu
E-2;04/02/2026;Espagne;Palette;600;100;120;Livré
E-3;15/03/2026;Allemagne;Carton;8;20;24;Livré
"""
FACTURES = """N° facture;Date;Code client;Montant
F-1;13/01/2026;C1;100 €
F-2;14/01/2026;C2;6 000 €
F-3;15/01/2026;C1;50 €
"""
CLIENTS = "Code client;Secteur\nC1;Santé\nC2;Industrie\nC3;Industrie\n"
VENTES = """Date de vente;Magasin;Quantité;Montant TTC
13/01/2026;Albi;2;30
14/02/2026;Albi;1;12
15/02/2026;Nîmes;5;80
"""
PERSONNEL = """Matricule;Service;Date d'embauche;Salaire brut mensuel
M1;Direction;13/01/2019;6000
M2;Atelier;14/02/2024;2000
M3;Atelier;15/02/2026;2200
"""
APPORTS = """N° apport;Produit;Silo;Tonnage
A1;Maïs;Nord;10
A2;Thé;Nord;2
A3;Thé vert;Sud;3
A4;Son;Sud;5
"""


@pytest.mark.parametrize(
    ("fichiers", "attendus"),
    [
        (
            {"export_2025_2026": ENVOIS},
            {
                "Combien d'envois avons-nous expédiés en février 2026 ?": [[2]],
                "total TTC par pays": [["Espagne", 132], ["Allemagne", 24]],
                "combien d'envois de plus de 500 kg ? >> 1": [[1]],
                "how many shipments to Spain were lost? >> 1": [[1]],
                "poids moyen par envoi vers l'Espagne": [[306]],
                "l'envoi le plus lourd": [
                    ["E-2", "2026-02-04", "Espagne", "Palette", "Livré", 600]
                ],
                "combien de colis ?": DECLINEE,
                "combien d'envois assurés ?": DECLINEE,
                "combien a coûté le mois de mars ?": [[20]],
                "envois de plus de 50 €": DECLINEE,
            },
        ),
        (
            {"factures": FACTURES, "clients": CLIENTS},
            {
                "montant par secteur": [["Industrie", 6000], ["Santé", 150]],
                "combien a-t-on facturé en 2026 ? >> 1": [[6150]],
                "combien de factures de plus de 5 000 € ?": [[1]],
                "combien de clients sans facture ? >> 1": [[1]],
                "quel est le total des factures ? >> 1": [[6150]],
            },
        ),
        (
            {"caisse": VENTES},
            {
                "CA par magasin": [["Nîmes", 80], ["Albi", 42]],
                "combien d'unités vendues en février 2026 ? >> 1": [[6]],
            },
        ),
        (
            {"rh": PERSONNEL},
            {
                "salaire mensuel moyen": [[3400]],
                "masse salariale de la direction >> 1": [[6000]],
                "combien de salariés embauchés en 2026 ?": [[1]],
                "masse salariale en 2026": DECLINEE,
            },
        ),
        (
            {"apports_coop": APPORTS},
            {
                "tonnage du maïs par silo": [["Nord", 10]],
                "tonnage de mais": [[10]],
                "tonnage de thé": [[2]],
                "tonnage thé vert": [[3]],
                "tonnage de son": [[5]],
                "tonnage de son silo Sud": [[8]],
                "nombre d'apports par coop": DECLINEE,
            },
        ),
    ],
    ids=["une feuille", "deux feuilles", "ventes", "personnel", "mots pièges"],
)
def test_les_mots_d_une_feuille_sont_compris_ou_declines(dossier, fichiers, attendus):
    lecteur = importer(**fichiers)

    def issue(question, attendu):
        if attendu is DECLINEE:
            return DECLINEE if lecteur.decline(question) else lecteur.issue(question)
        return lecteur.issue(question)

    assert {
        question: issue(question, attendu) for question, attendu in attendus.items()
    } == attendus


def test_un_code_qui_se_repete_n_est_pas_une_cle(dossier):
    lecteur = importer(lignes="N° facture;Montant\nF-1;10\nF-1;20\nF-2;5\n")
    assert lecteur.issue("combien de factures ?") == [[2]]


def test_la_reponse_garde_le_signe_des_cellules_et_passe_la_verification(dossier):
    importer(factures_2025_2026=FACTURES)
    assert "6 150 €" in " ".join(demander("montant total", source="essai")[0].split())
    assert demander("nombre de factures", source="essai")[1]["statut"] == "repondu"
    assert evenements("reponse_retenue") == []
