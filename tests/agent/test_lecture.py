"""The local model's reading of questions on the demo. Expected readings are model-labelled."""

import contextlib
import random
import sqlite3
from pathlib import Path

import pytest

from agent.evaluation import lire_cas, noter
from agent.local.suggestions import exemples, suggerer
from agent.local.verdicts import Abstention, Comprise, Precision
from data.langue import en_langue
from tests.outillage.agent import demander
from tests.outillage.lecteur import Lecteur, resumer

CAS = Path(__file__).parent.parent / "cas"
LECTURES = dict(
    ligne.split("\t") for ligne in (CAS / "lectures.tsv").read_text(encoding="utf-8").splitlines()
)


@pytest.fixture
def lecteur(dossier):
    return Lecteur()


def test_chaque_question_a_la_lecture_attendue(lecteur):
    assert {question: resumer(lecteur.lire(question)) for question in LECTURES} == LECTURES


def test_le_jeu_de_questions_ne_recoit_aucune_reponse_fausse(lecteur, dossier):
    statuts = {Comprise: "repondu", Precision: "precision", Abstention: "abstention"}
    echecs = []
    with contextlib.closing(sqlite3.connect(dossier / "sources/ventes/ventes.sqlite")) as base:
        for cas in lire_cas(CAS / "questions.jsonl"):
            lecture = lecteur.lire(" >> ".join([*cas.avant, cas.question]))
            lignes = lecteur.lignes(**dict(lecture.demande)) if type(lecture) is Comprise else None
            attendu = base.execute(cas.sql).fetchall() if cas.sql else []
            note = noter(cas, statuts.get(type(lecture), "refus"), lignes, attendu)
            if note == "faux" or (note == "decline" and cas.niveau != "avance"):
                echecs.append((cas.question, note))
    assert echecs == []


def test_des_mots_melanges_ne_font_jamais_tomber_le_lecteur(lecteur):
    hasard, questions = random.Random(4), list(LECTURES)
    comprises = 0
    for _essai in range(200):
        mots = " ".join(hasard.sample(questions, 2)).replace(">>", "").split()
        question = " ".join(mot for mot in mots if hasard.random() < 0.5)
        conversation = hasard.choice(["", "top 3 villes en CA 2025 >> "]) + question
        if isinstance(lecteur.lire(conversation), Comprise):
            comprises += bool(lecteur.repondre(conversation)[1])
    assert comprises > 5


def test_un_mot_inconnu_est_nomme_et_des_questions_voisines_sont_offertes(lecteur):
    lecture = lecteur.lire("CA des clients fidèles par région en 2025")
    assert lecture.mots_incompris == ("fidèles",)
    assert lecture.suggestions[0] == "Chiffre d'affaires par région en 2025"


def test_chaque_choix_d_une_precision_a_une_reponse_differente(lecteur):
    choix = lecteur.lire("combien de clients en 2025 ?").choix
    assert [lecteur.lire(question).demande.mesures for question in choix] == [
        ["nouveaux_clients"],
        ["clients_actifs"],
    ]


def test_le_refus_d_une_donnee_masquee_nomme_sa_colonne(lecteur):
    assert lecteur.lire("les emails des clients de Lyon").colonnes_masquees == ("clients.email",)


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("CA à Toulon", "valeur_inconnue"),
        ("marge par produit", "donnee_absente"),
        ("CA 2030", "hors_donnees"),
    ],
)
def test_les_causes_d_abstention_sont_distinguees(lecteur, question, code):
    assert lecteur.lire(question).code == code


def test_le_mois_dernier_demande_en_janvier_est_decembre(lecteur, monkeypatch):
    monkeypatch.setenv("VIGIE_AUJOURDHUI", "2027-01-10")
    _calcul, reponse, explication = lecteur.repondre("CA du mois dernier")
    assert reponse.startswith("En décembre 2026")
    assert "du 1er décembre 2026 au 31 décembre 2026" in explication


def test_une_valeur_mal_ecrite_est_retrouvee_et_l_explication_le_dit(lecteur):
    _calcul, reponse, explication = lecteur.repondre("ventes à saint etienne")
    assert "Saint-Étienne" in reponse
    assert "« saint etienne » correspond à Saint-Étienne" in explication


def test_sans_ligne_il_n_y_a_ni_chiffre_ni_graphique(lecteur):
    calcul, reponse, _explication = lecteur.repondre("Orders in 1987")
    assert reponse == "No row matches this request (in 1987)."
    assert calcul.a_tracer == ()


def test_une_liste_coupee_est_dite_coupee(lecteur):
    calcul, reponse, _explication = lecteur.repondre("liste des commandes")
    assert calcul.execution.resultat["tronque"]
    assert "La liste est coupée" in reponse


def test_une_suite_dit_ce_qu_elle_garde_et_une_periode_en_cours_est_signalee(lecteur):
    _calcul, _reponse, explication = lecteur.repondre("CA web 2026 >> et par région ?")
    assert "précédente : la mesure, les filtres et la période." in explication
    assert "n'est pas terminée" in explication


def test_une_egalite_en_tete_n_a_pas_un_seul_vainqueur(lecteur):
    _calcul, reponse, _explication = lecteur.repondre("Quelle ville a le moins de clients ?")
    assert "égalité" in reponse
    assert "Aix-en-Provence (12) et Villeneuve-d'Ascq (12)" in reponse


def test_un_role_filtre_ne_voit_que_ses_lignes_et_en_est_averti(dossier):
    Lecteur().repondre("CA à Nantes")
    breton = Lecteur(role="analyste_bretagne")
    calcul, reponse, _explication = breton.repondre("nombre de clients par ville")
    assert calcul.execution.resultat["lignes"] == [["Rennes", 43], ["Brest", 16]]
    assert "votre rôle" in reponse
    assert breton.connaissance.valeurs(breton.contexte, "clients", "ville") == ("Brest", "Rennes")


@pytest.mark.parametrize("langue", ["fr", "en"])
def test_les_exemples_et_les_relances_ont_une_reponse(lecteur, langue):
    with en_langue(langue):
        *questions, masque, refus = exemples(lecteur.contexte, lecteur.connaissance)
        for question in questions:
            demande = lecteur.repondre(question)[0].demande
            relances = suggerer(lecteur.contexte, lecteur.connaissance, demande)
            assert relances
            assert all(lecteur.repondre(f"{question} >> {relance}") for relance in relances)
    assert lecteur.repondre(masque)[0].execution.resultat["colonnes_masquees"]
    assert lecteur.lire(refus).code == "sujet_interdit"


def test_un_aparte_est_cite_dans_l_explication(lecteur):
    _calcul, _reponse, explication = lecteur.repondre("Pour préparer la clôture, CA de 2025")
    assert "« Pour préparer la clôture » ne change pas le calcul." in explication


def test_la_derniere_ligne_est_donnee_avec_sa_date(lecteur):
    calcul, reponse, _explication = lecteur.repondre("Latest order of customer 411")
    numero, jour, *_autres = calcul.execution.resultat["lignes"][0]
    assert [numero, jour] in lecteur.lignes(
        axes=["commande", "date_commande"], filtres=[{"axe": "client", "valeurs": ["411"]}]
    )
    assert f"the latest row is order {numero} (" in reponse
    assert jour[:4] in reponse


def test_une_suite_ne_saute_pas_une_nouvelle_question_restee_sans_reponse(dossier):
    conversation = None
    for question, statut in (
        ("CA par région", "repondu"),
        ("et pour les clients fidèles ?", "abstention"),
        ("et en 2024 ?", "repondu"),
        ("nombre de commandes des clients fidèles par canal", "abstention"),
        ("et en 2025 ?", "abstention"),
        ("nombre de commandes par canal", "repondu"),
    ):
        _texte, etat = demander(question, conversation=conversation)
        conversation = etat["conversation"]
        assert etat["statut"] == statut, question
