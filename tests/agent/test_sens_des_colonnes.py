"""Figures that mean what they are called, on files that nobody described."""

from pathlib import Path

import pytest

from agent.evaluation import lire_cas
from agent.evaluation_metier import correspond, fichiers_des_jeux, importer_le_jeu
from data.erreurs import Refus
from tests.outillage.agent import demander
from tests.outillage.lecteur import Lecteur, importer

PIEGES = Path(__file__).parent.parent / "cas" / "pieges"
FACTURES = """N° facture;Date pièce;Client;Statut;Mt HT;Date règlt
F1;13/01/2026;Alba;Payée;100;23/01/2026
F2;14/01/2026;Brio;Annulée;7000;
F3;15/03/2026;Alba;Émise;50;
F4;16/03/2026;Brio;Payée;20;15/04/2026
"""
PERSONNEL = """Matricule;Service;Date d'entrée;Date de sortie;Salaire
M1;Atelier;13/01/2019;;2000
M2;Atelier;14/02/2024;30/06/2026;2200
M3;Bureau;15/02/2026;;3000
M4;Bureau;15/03/2020;15/03/2025;3000
"""
STOCKS = """Date arrêté;Article;Qté en stock;Sorties
31/01/2026;Vis;10;1
31/01/2026;Clou;5;2
28/02/2026;Vis;7;3
28/02/2026;Clou;0;5
31/03/2026;Vis;4;3
"""
BANQUE = """Date;Compte;Libellé;Débit;Crédit;Solde
05/01/2026;Courant;Apport;;1000;1000
05/01/2026;Courant;Loyer;300;;700
09/01/2026;Livret;Apport;;50;50
14/02/2026;Courant;Vente;;200;900
14/02/2026;Courant;Frais;20;;880
"""
ANNEE_ET_MOIS = "Année;Mois;Ventes\n2025;Décembre;1\n2026;Janvier;20\n2026;Février;300\n"


@pytest.mark.parametrize("jeu", fichiers_des_jeux(PIEGES))
def test_chaque_piege_a_sa_juste_valeur_du_premier_coup_ou_apres_un_choix(
    dossier, monkeypatch, jeu
):
    lecteur = Lecteur(importer_le_jeu(jeu, fichiers_des_jeux(PIEGES)[jeu]))
    for cas in (cas for cas in lire_cas(PIEGES / "questions.jsonl") if cas.jeu == jeu):
        monkeypatch.setenv("VIGIE_AUJOURDHUI", str(cas.aujourdhui))
        if cas.attendu != "resultat":
            assert lecteur.decline(cas.question)
            continue
        questions = getattr(lecteur.lire(cas.question), "choix", [cas.question])
        issues = [lecteur.issue(question) for question in questions]
        assert any(type(i) is list and correspond(i, cas.acceptes) for i in issues), cas.question


@pytest.mark.parametrize(
    ("texte", "attendus"),
    [
        (
            FACTURES,
            {
                "CA": [[170]],
                "CA des factures annulées": [[7000]],
                "CA par statut": [["Annulée", 7000], ["Payée", 120], ["Émise", 50]],
                "CA y compris les annulées": [[7170]],
                "CA par mois": [["2026-01", 100], ["2026-02", 0], ["2026-03", 70]],
                "délai moyen de paiement >> 1": [[20]],
            },
        ),
        (
            PERSONNEL,
            {
                "effectif actuel": [[2]],
                "effectif au 31/12/2024": [[3]],
                "combien de départs en 2026 ?": [[1]],
                "effectif par année depuis 2024": [["2024", 3], ["2025", 2], ["2026", 2]],
            },
        ),
        (
            STOCKS,
            {
                "stock total": [[4]],
                "stock en février 2026": [[7]],
                "stock par mois": [["2026-01", 15], ["2026-02", 7], ["2026-03", 4]],
                "total des sorties": [[14]],
            },
        ),
        (
            BANQUE,
            {
                "solde par compte": [["Courant", 880], ["Livret", 50]],
                "solde par mois": [["2026-01", 750], ["2026-02", 930]],
                "total des débits en janvier 2026": [[300]],
            },
        ),
        (
            "Product;Units Sold;Unit Cost\nTea;2;10\nTea;4;20\n",
            {"units sold": [[6]], "unit cost": [[15]]},
        ),
        (
            "Dossier;Assur. annul.;Statut;Montant\nA;O;Confirmé;1\nB;N;Confirmé;2\nC;N;Annulé;4\n",
            {"montant total": [[3]], "montant total, tous statuts confondus": [[7]]},
        ),
        (ANNEE_ET_MOIS, {"ventes du T1 2026": [[320]], "CA cette année": [[320]]}),
    ],
    ids=[
        "annulations",
        "entrées et sorties",
        "états de fin de mois",
        "solde courant",
        "unités",
        "assurance annulation",
        "deux colonnes",
    ],
)
def test_un_chiffre_s_additionne_selon_ce_qu_il_est(dossier, texte, attendus):
    assert importer(export=texte).issues(attendus) == attendus


def test_la_reponse_dit_ses_hypotheses_en_une_ligne(dossier):
    importer(export=FACTURES)
    lignes = demander("CA 2026", source="essai")[0].replace("\xa0", " ").splitlines()
    assert "« CA » = total de Mt HT, selon Date pièce, sans 1 ligne pour Statut Annulée." in lignes


def test_un_modele_ne_peut_ni_sommer_un_taux_ni_meler_des_devises(dossier):
    lecteur = importer(f="Devise;Montant;Taux de remise\nEUR;10;5 %\nUSD;200;10 %\nEUR;1;0 %\n")
    assert lecteur.lignes(mesures=["montant"]) == [["USD", 200], ["EUR", 11]]
    with pytest.raises(Refus, match="ne s'additionne pas"):
        lecteur.calculer(mesures=["taux_de_remise:somme"])


def test_des_chiffres_restes_du_texte_ne_font_pas_un_total(dossier):
    lignes = "".join(f"V{rang};{rang}\n" for rang in range(60))
    lecture = importer(f=f"Vente;Montant\n{lignes}V60;environ 3\n").lire("montant total")
    assert "environ 3" in lecture.texte


def test_une_colonne_retiree_n_est_jamais_remplacee_en_silence(dossier):
    colonnes = {
        "Date": ["13/01/2026", "14/02/2026", "15/02/2026"],
        "Client": ["Alba", "Brio", "Alba"],
        "Région": ["Nord", "Sud", "Sud"],
        "Qté": ["1", "2", "4"],
        "PU HT": ["10", "20", "30"],
        "Frais de port": ["5", "6", "7"],
        "Coût d'achat": ["4", "15", "50"],
        "Mt HT": ["10", "40", "120"],
    }
    besoins = {
        ("Région",): ["CA par région", "CA du Sud", "quelle région a le plus gros CA ?"],
        ("Client",): ["top 3 clients en CA", "combien de clients ?"],
        ("Qté",): ["quantité par client", "combien d'unités vendues ?"],
        ("Coût d'achat",): ["coût d'achat total"],
        ("Frais de port",): ["frais de port par client"],
        ("Date",): ["CA en février 2026", "CA par mois"],
        ("Mt HT", "Qté"): ["CA par région", "chiffre d'affaires 2026", "revenue by customer"],
    }

    def sans(*retirees):
        gardees = [[nom, *cellules] for nom, cellules in colonnes.items() if nom not in retirees]
        return importer(ventes="\n".join(map(";".join, zip(*gardees, strict=True))))

    entier = sans()
    toutes = [question for questions in besoins.values() for question in questions]
    assert {*filter(entier.decline, toutes)} <= {"combien d'unités vendues ?"}
    assert entier.issue("combien d'unités vendues ? >> 1") == [[7]]
    for retirees, questions in besoins.items():
        ampute = sans(*retirees)
        assert [question for question in questions if not ampute.decline(question)] == []
