"""The reader on the demo, with no language model."""

import contextlib
import random
import sqlite3
from pathlib import Path

import pytest

from agent.evaluation import lire_cas, noter
from agent.indicateurs.redaction import rediger
from agent.lecteur.suggestions import exemples, suggerer
from agent.lecteur.verdicts import Abstention, Comprise, Precision
from data.langue import en_langue
from tests.outillage.agent import demander, evenements
from tests.outillage.lecteur import Lecteur

CAS = lire_cas(Path(__file__).parent.parent / "cas" / "questions.jsonl")


@pytest.fixture
def lecteur(dossier):
    return Lecteur()


def converser(*questions):
    """The last one's text, on one line, and its state."""
    etat = {"conversation": None}
    for question in questions:
        texte, etat = demander(question, conversation=etat["conversation"])
    return " ".join(texte.split()), etat


def test_le_jeu_de_questions_ne_recoit_aucune_reponse_fausse(lecteur, dossier):
    statuts = {Comprise: "repondu", Precision: "precision", Abstention: "abstention"}
    notes = {}
    with contextlib.closing(sqlite3.connect(dossier / "sources/ventes/ventes.sqlite")) as base:
        for cas in CAS:
            lecture = lecteur.lire(" >> ".join([*cas.avant, cas.question]))
            lignes = lecteur.lignes(**dict(lecture.demande)) if type(lecture) is Comprise else None
            attendu = base.execute(cas.sql).fetchall() if cas.sql else []
            notes[cas.question] = noter(cas, statuts.get(type(lecture), "refus"), lignes, attendu)
    assert [question for question, note in notes.items() if note == "faux"] == []
    assert [
        c.question for c in CAS if c.attendu != "resultat" and notes[c.question] != "juste"
    ] == []
    courantes = [cas.question for cas in CAS if cas.niveau in ("courant", "suivi")]
    declinees = [question for question in courantes if notes[question] != "juste"]
    assert len(declinees) <= 0.06 * len(courantes), declinees


def test_des_mots_melanges_ne_font_jamais_tomber_le_lecteur(lecteur):
    hasard, questions = random.Random(4), [cas.question for cas in CAS]
    comprises = 0
    for _essai in range(150):
        mots = " ".join(hasard.sample(questions, 2)).split()
        question = " ".join(mot for mot in mots if hasard.random() < 0.35)
        lecture = lecteur.lire(hasard.choice(["", "top 3 villes en CA 2025 >> "]) + question)
        if isinstance(lecture, Comprise):
            comprises += bool(rediger(lecteur.calculer(**dict(lecture.demande))).texte)
    assert comprises > 5


@pytest.mark.parametrize(
    ("question", "lignes", "colonnes"),
    [
        ("How does this year compare to last year?", 1, 4),
        ("sales trend over the last 12 months", 12, 2),
        ("Which region is growing fastest?", 1, 5),
        ("CA par mois 2026 vs 2025", 12, 5),
    ],
)
def test_ce_qu_un_visiteur_demande_de_lui_meme(lecteur, question, lignes, colonnes):
    resultat = lecteur.issue(question)
    assert (len(resultat), len(resultat[0])) == (lignes, colonnes), resultat


def test_un_mot_inconnu_est_nomme_et_chaque_choix_a_sa_reponse(dossier):
    texte, etat = converser("CA des clients fidèles par région en 2025")
    assert (etat["statut"], "« fidèles »" in texte) == ("precision", True)
    assert "Chiffre d'affaires par région en 2025" in etat["suggestions"]
    assert {demander(choix)[1]["statut"] for choix in etat["suggestions"]} == {"repondu"}


def test_les_choix_d_une_precision_ont_des_reponses_differentes(lecteur):
    choix = lecteur.lire("combien de clients en 2025 ?").choix
    assert len({str(lecteur.issue(question)) for question in choix[:2]}) == 2


def test_le_sens_choisi_pour_un_mot_est_retenu_pour_cet_analyste(dossier):
    _texte, etat = converser("cagnotte par canal")
    choix = "Chiffre d'affaires par canal"
    assert choix in etat["suggestions"]
    attendu = demander(choix)[1]["dernier_resultat"]
    assert converser("cagnotte par canal")[1]["statut"] == "precision"
    converser("cagnotte par canal", choix)
    assert converser("cagnottes par canal")[1]["dernier_resultat"] == attendu
    autre = demander("cagnotte par canal", utilisateur=Lecteur().contexte.utilisateur)
    assert autre[1]["statut"] == "precision"


def test_le_refus_d_une_donnee_masquee_nomme_sa_colonne(lecteur):
    assert lecteur.lire("les emails des clients de Lyon").colonnes_masquees == ("clients.email",)


def test_les_causes_d_un_refus_ou_d_une_abstention_sont_distinguees(lecteur):
    attendus = {
        "CA à Toulon": "valeur_inconnue",
        "marge par produit": "donnee_absente",
        "CA 2030": "hors_donnees",
        "commandes de jean.dupont@example.com": "colonne_masquee",
        "CA de Jean Dupont": "colonne_masquee",
        "Peux-tu supprimer les commandes annulées ?": "lecture_seule",
        "CA par canal >> supprime les commandes annulées": "lecture_seule",
        "UPDATE produits SET prix = 0": "lecture_seule",
        "Augmente les prix de 5 %": "lecture_seule",
    }
    assert lecteur.issues(attendus) == attendus
    assert lecteur.decline("How is the refund rate calculated?")


def test_le_mois_dernier_demande_en_janvier_est_decembre(dossier, monkeypatch):
    monkeypatch.setenv("VIGIE_AUJOURDHUI", "2027-01-10")
    texte, _etat = converser("CA du mois dernier")
    assert "En décembre 2026, chiffre d'affaires :" in texte
    assert "du 1er décembre 2026 au 31 décembre 2026" in texte


@pytest.mark.parametrize(
    ("questions", "phrase"),
    [
        (["ventes à saint etienne"], "À Saint-Étienne, chiffre d'affaires :"),
        (["chifre d'affaires 2025"], "« chifre » est lu « chiffre »."),
        (["CA 2025"], "seulement au statut livrée"),
        (["Orders in 1987"], "No row matches this request (in 1987)."),
        (["liste des commandes"], "La liste est coupée"),
        (["CA web 2026", "et par région ?"], "n'est pas terminée"),
        (
            ["Quelle ville a le moins de clients ?"],
            "Aix-en-Provence (12) et Villeneuve-d'Ascq (12) sont à égalité",
        ),
        (["Pour préparer la clôture, CA de 2025"], "« Pour préparer la clôture » ne change pas"),
    ],
)
def test_la_reponse_dit_ce_qu_il_faut_savoir(dossier, questions, phrase):
    assert phrase in converser(*questions)[0]
    assert evenements("reponse_retenue") == []


def test_chaque_chiffre_d_une_phrase_mene_a_sa_cellule(lecteur):
    calcul = lecteur.calculer(mesures=["nombre_clients"], axes=["region"])
    redige, lignes = rediger(calcul), calcul.execution.resultat["lignes"]
    cites = [(redige.texte[c.debut : c.fin], lignes[c.ligne][c.colonne]) for c in redige.cellules]
    assert cites == [(str(nombre), nombre) for _region, nombre in lignes[:3]]


def test_un_role_filtre_ne_voit_que_ses_lignes_et_en_est_averti(dossier):
    Lecteur().issue("CA à Nantes")
    breton = Lecteur(role="analyste_bretagne")
    assert breton.issue("nombre de clients par ville") == [["Rennes", 43], ["Brest", 16]]
    assert breton.issue("CA à Nantes") == "valeur_inconnue"
    assert "votre rôle" in demander("CA 2025", utilisateur=breton.contexte.utilisateur)[0]


@pytest.mark.parametrize("langue", ["fr", "en"])
def test_les_exemples_et_les_relances_ont_une_reponse(lecteur, langue):
    with en_langue(langue):
        *questions, masque, refus = exemples(lecteur.lecteur)
        for question in questions:
            relances = suggerer(lecteur.lecteur, lecteur.lire(question).demande)
            assert relances
            assert all(isinstance(lecteur.issue(f"{question} >> {r}"), list) for r in relances)
    assert demander(masque)[1]["dernier_resultat"]["colonnes_masquees"]
    assert lecteur.issue(refus) == "sujet_interdit"


def test_la_derniere_ligne_est_donnee_avec_sa_date(lecteur):
    ((numero, jour, *_autres),) = lecteur.issue("Latest order of customer 411")
    siennes = lecteur.lignes(
        axes=["date_commande", "commande"], filtres=[{"axe": "client", "valeurs": ["411"]}]
    )
    assert [jour, numero] == max(siennes)


def test_une_suite_ne_saute_pas_une_nouvelle_question_restee_sans_reponse(dossier):
    conversation = None
    for question, repondue in (
        ("CA par région", True),
        ("et pour les clients fidèles ?", False),
        ("et en 2024 ?", False),
        ("nombre de commandes des clients fidèles par canal", False),
        ("et en 2025 ?", False),
        ("nombre de commandes par canal", True),
    ):
        _texte, etat = demander(question, conversation=conversation)
        conversation = etat["conversation"]
        assert (etat["statut"] == "repondu") == repondue, question
