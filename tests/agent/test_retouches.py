"""Changing a reading with the page's controls."""

from datetime import date

import pytest

from agent.atelier.retouches import Retouches
from agent.indicateurs import Demande
from agent.indicateurs.demande import Filtre, Periode
from agent.indicateurs.enonce import enoncer
from agent.lecteur.suggestions import exemples
from tests.outillage.lecteur import Lecteur, importer

VENTES = """Date;Agence;Famille;Qté;Mt HT;Soldée
15/03/2024;Lyon;Froid;1;100;Oui
15/09/2024;LYON;Four;2;200;Non
15/02/2025;Nice;Froid;3;400;Oui
15/06/2025;Lyon;Four;4;700;Oui
20/06/2025;Brest;Plonge;1;50;Non
"""
EN_2025 = Periode(debut=date(2025, 1, 1), fin=date(2025, 12, 31))


@pytest.fixture
def lecteur(dossier):
    return importer(ventes=VENTES)


def retouches(lecteur, question):
    return Retouches(lecteur.connaissance, lecteur.lire(question).demande)


def test_chaque_choix_offert_se_calcule(lecteur):
    for question in ("top 2 agences par Mt HT en 2025", "Mt HT par mois 2025 vs 2024"):
        offre = retouches(lecteur, question)
        filtres = [
            Filtre(axe=axe, valeurs=[*offre.valeurs(axe, [])][:1]) for axe in offre.filtrables()
        ]
        demandes = [
            *(offre.avec(mesures=[nom]) for nom in offre.mesures()),
            *(offre.avec(axes=axes) for axes in ([], *([nom] for nom in offre.axes()))),
            *(offre.avec(filtres=[filtre]) for filtre in filtres),
            *(offre.sur("date", p) for p in (None, *[*offre.periodes("date")][::5])),
        ]
        assert len(demandes) > 20
        for demande in demandes:
            assert enoncer(lecteur.connaissance, demande)
            assert lecteur.calculer(**dict(demande)).execution.resultat["colonnes"]


def test_un_changement_emporte_ce_qui_en_dependait(lecteur):
    classement = retouches(lecteur, "top 2 agences par Mt HT en 2025")
    assert lecteur.lignes(**dict(classement.avec(axes=[]))) == [[1150]]
    assert classement.valeurs("agence", []).keys() == {"Brest", "Lyon", "Nice"}
    cumul = Demande(mesures=["mt_ht"], axes=["mois"], comparaison="cumul")
    assert Retouches(lecteur.connaissance, cumul).avec(axes=["famille"]).comparaison is None
    ecart = retouches(lecteur, "écart de Mt HT entre 2024 et 2025")
    assert lecteur.lignes(**dict(ecart.sur("date", EN_2025))) == [[1150]]


def test_une_annee_entamee_se_compare_aux_memes_jours(lecteur, monkeypatch):
    monkeypatch.setenv("VIGIE_AUJOURDHUI", "2025-06-25")
    demande = retouches(lecteur, "Mt HT total").sur("date", EN_2025, ["N-1"])
    assert lecteur.lignes(**dict(demande))[0][:3] == [100, 1150, 1050]


def test_un_fichier_importe_offre_six_questions_qui_ont_une_reponse(lecteur):
    questions = exemples(lecteur.lecteur)
    assert len(questions) == 6
    assert all(isinstance(lecteur.issue(question), list) for question in questions)


def test_un_axe_qui_gonflerait_la_mesure_n_est_pas_offert(dossier):
    axes = retouches(Lecteur(), "nombre de clients").axes()
    assert "region" in axes
    assert "produit" not in axes


def test_un_registre_n_offre_pas_de_salaires_par_mois_d_embauche(dossier):
    registre = importer(
        personnel="Matricule;Service;Date d'entrée;Date de sortie;Salaire\n"
        "M1;Achats;01/02/2024;;30000\nM2;Ventes;01/03/2025;01/06/2026;40000\n"
        "M3;Ventes;01/04/2026;;35000\n"
    )
    demandes = [registre.lire(question).demande for question in exemples(registre.lecteur)]
    assert demandes
    assert not any(demande.periodes for demande in demandes)
