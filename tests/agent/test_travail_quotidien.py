import csv
import io
import json
import time
from datetime import datetime

import openpyxl
import pytest

from agent.atelier import conversations, favoris, promotion, suivi, telechargement
from agent.atelier.relances import proposer_des_suites
from agent.indicateurs import Demande
from audit.contexte import Contexte
from audit.journal.evenements import ORIGINES_INTERNES
from data.erreurs import Refus
from garde_fous.acces.utilisateur import Utilisateur, utilisateur_local
from tests.outillage.agent import demander, evenements, sql
from tests.outillage.faux_gemini import text

ANALYSTE = Utilisateur("a", "analyste")
SANS_FIN = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT MAX(i) FROM n"


@pytest.fixture
def conversation(dossier):
    return conversations.creer(ANALYSTE, "ventes", "Crème brûlée")


def fini(lance):
    assert lance.termine.wait(120)
    return lance.tour


def poser(conversation, question):
    return fini(suivi.poser(ANALYSTE, conversation, question))


def executer(conversation, requete):
    return fini(suivi.executer(ANALYSTE, conversation, "SQL", requete))


def attendre(condition):
    limite = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < limite
        time.sleep(0.01)


def test_trois_questions_d_affilee_se_suivent(conversation):
    questions = ["CA de mars", "CA d'avril", "et par région ?"]
    lances = [suivi.poser(ANALYSTE, conversation, question) for question in questions]
    _, avril, regions = map(fini, lances)
    assert [tour.question for tour in conversations.tours(conversation)] == questions
    total = sum(ligne[-1] for ligne in regions.resultat["lignes"])
    assert total == pytest.approx(avril.resultat["lignes"][0][-1])
    assert "2026-04-01" in regions.requetes[0]
    assert "2026-03-01" not in regions.requetes[0]


def test_arreter_annule_l_appel_au_modele(gemini, conversation):
    serveur = gemini(text("Trop tard.", delay=600))
    lance = suivi.poser(ANALYSTE, conversation, "Combien ?")
    attendre(lambda: serveur.requests)
    lance.arreter()
    fini(lance)
    assert [(t.statut, t.code) for t in conversations.tours(conversation)] == [
        ("erreur", "annulee")
    ]
    assert [e.erreur for e in evenements("appel_modele")] == ["annulee"]


def test_une_question_arretee_dans_la_file_reste_journalisee(gemini, conversation):
    serveur = gemini(text("Trop tard.", delay=600), text("Laquelle ?"))
    un, deux, trois = (suivi.poser(ANALYSTE, conversation, nom) for nom in ("un", "deux", "trois"))
    deux.arreter()
    fini(deux)
    attendre(lambda: serveur.requests)
    assert not trois.termine.is_set()
    un.arreter()
    fini(trois)
    assert [tour.question for tour in conversations.tours(conversation)] == ["deux", "un", "trois"]
    assert len(evenements("question")) == len(evenements("reponse")) == 3


def test_arreter_annule_la_requete(gemini, conversation):
    serveur = gemini(sql(SANS_FIN), text("Fini."))
    lance = suivi.poser(ANALYSTE, conversation, "Combien ?")
    attendre(lambda: evenements("appel_outil"))
    lance.arreter()
    assert fini(lance).code == "annulee"
    attendre(lambda: evenements("refus") + evenements("requete_echouee"))
    assert [e.code for e in evenements("refus") + evenements("requete_echouee")] == ["annulee"]
    assert len(serveur.requests) == 1


def test_renommer_chercher_supprimer(conversation):
    poser(conversation, "nombre de commandes par canal")
    autre = conversations.creer(ANALYSTE, "ventes", "Autre")
    conversations.renommer(autre, "Bilan à 100 %")

    def chercher(mots, qui=ANALYSTE):
        return [trouvee.id for trouvee in conversations.lister(qui, mots)]

    assert chercher("") == [autre.id, conversation.id]
    assert chercher("CREME canal") == [conversation.id]
    assert chercher("bilan") == [autre.id]
    assert chercher("_") == chercher("", Utilisateur("b", "analyste")) == []
    conversations.supprimer(ANALYSTE, conversation)
    assert (chercher(""), conversations.tours(conversation)) == ([autre.id], [])
    assert len(evenements("question")) == len(evenements("conversation_supprimee")) == 1


def test_le_sql_modifie_passe_par_la_porte(conversation):
    permis = executer(conversation, "SELECT id, nom FROM clients WHERE id = 1")
    interdit = executer(conversation, "SELECT * FROM salaires")
    assert (permis.statut, permis.resultat["lignes"]) == ("repondu", [[1, None]])
    assert (interdit.statut, interdit.resultat) == ("refus", None)
    origines = [e.origine for e in evenements("requete") + evenements("refus")]
    assert [origine for origine in origines if origine not in ORIGINES_INTERNES] == ["analyste"] * 2


def test_le_telechargement_est_entier_masque_inerte_et_journalise(conversation):
    tour = executer(
        conversation,
        "SELECT c.nom, '=1+1' AS formule, 'Crème' AS dessert, c.id / 2.0 AS moitie "
        "FROM clients c CROSS JOIN produits p WHERE c.id <= 300 AND p.id <= 20 ORDER BY c.id",
    )
    assert (len(tour.resultat["lignes"]), tour.resultat["tronque"]) == (5000, True)
    pret = telechargement.preparer(ANALYSTE, tour)
    lignes = list(csv.reader(pret.fichier("csv").decode("utf-8-sig").splitlines(), delimiter=";"))
    assert (len(lignes), lignes[1]) == (6001, ["", "'=1+1", "Crème", "0,5"])
    cellule = openpyxl.load_workbook(io.BytesIO(pret.fichier("xlsx"))).active["B2"]
    assert (cellule.value, cellule.data_type) == ("=1+1", "s")
    assert [(e.format, e.lignes) for e in evenements("export")] == [("csv", 6000), ("xlsx", 6000)]
    with pytest.raises(Refus):
        telechargement.preparer(Utilisateur("b", "analyste"), tour)


def test_un_classeur_a_ses_dates_ses_unites_et_ses_pourcentages(conversation):
    demande = Demande(mesures=["chiffre_affaires", "taux_retour"], axes=["mois"])
    tour = fini(suivi.calculer(ANALYSTE, conversation, "Titre", demande))
    fichier = telechargement.preparer(ANALYSTE, tour).fichier("xlsx")
    titres, *lignes = openpyxl.load_workbook(io.BytesIO(fichier)).active.rows
    assert [case.value for case in titres] == ["Mois", "Chiffre d'affaires", "Taux de retour"]
    assert [case.number_format for case in lignes[0]] == [
        "mmm yyyy",
        '#,##0.00" €"',
        "#,##0.00\\ %",
    ]
    for ligne, (mois, montant, taux) in zip(lignes, tour.resultat["lignes"], strict=True):
        attendue = [
            datetime.fromisoformat(f"{mois}-01"),
            round(montant, 2),
            pytest.approx(taux / 100),
        ]
        assert [case.value for case in ligne] == attendue


def test_un_fichier_perd_le_bruit_des_flottants_mais_aucun_vrai_chiffre(conversation):
    nombres = ("0.1 + 0.2", "1234567890.1200025", "1.0 / 3", "0.00000001234", "48.85661401")
    colonnes = ", ".join(f"id * ({nombre}) AS n{rang}" for rang, nombre in enumerate(nombres))
    tour = executer(conversation, f"SELECT {colonnes} FROM produits WHERE id = 1")
    ligne = telechargement.preparer(ANALYSTE, tour).fichier("csv").decode().splitlines()[1]
    assert ligne == "0,3;1234567890,12;0,333333333333333;0,00000001234;48,85661401"


def test_un_favori_garde_ses_mots_ou_sinon_sa_requete(conversation):
    premiere, suite = (poser(conversation, q) for q in ("CA du mois dernier", "et par canal ?"))
    modifiee = executer(conversation, suite.requetes[0])
    for tour in (premiere, suite, suite, modifiee):
        favoris.enregistrer(ANALYSTE, "ventes", tour)
    sql_seul, *en_mots = favoris.lister(ANALYSTE)
    assert [(f.questions, f.requete) for f in en_mots] == [
        (["CA du mois dernier", "et par canal ?"], ""),
        (["CA du mois dernier"], ""),
    ]
    assert (sql_seul.requete, modifiee.resultat) == (suite.requetes[0], suite.resultat)
    assert favoris.lister(Utilisateur("b", "analyste")) == []


def test_un_favori_d_un_modele_de_langage_garde_son_nom(gemini, conversation):
    gemini(*[sql("SELECT COUNT(*) FROM clients"), text("Voici.")] * 3)
    for question in ("Combien de clients ?", "CA du mois dernier", "et le panier moyen ?"):
        favoris.enregistrer(ANALYSTE, "ventes", poser(conversation, question))
    assert [(f.question, f.requete) for f in favoris.lister(ANALYSTE)] == [
        ("CA du mois dernier › et le panier moyen ?", ""),
        ("CA du mois dernier", ""),
        ("Combien de clients ?", ""),
    ]


def test_une_demande_donnee_est_calculee_sans_etre_lue(conversation):
    demande = Demande(mesures=["nombre_commandes"], axes=["canal"])
    tour = fini(suivi.calculer(ANALYSTE, conversation, "Illisible", demande))
    assert (tour.statut, tour.certifiee, len(tour.resultat["lignes"])) == ("repondu", True, 3)


@pytest.mark.parametrize("question", ["CA par région en 2025", "top 3 products", "CA de la lune"])
def test_chaque_suite_proposee_a_sa_reponse(dossier, question):
    def commencer():
        conversation = conversations.creer(ANALYSTE, "ventes", question)
        return conversation, poser(conversation, question)

    suites = proposer_des_suites(Contexte(ANALYSTE, "ventes"), commencer()[1])
    assert {poser(commencer()[0], suite).statut for suite in suites} == {"repondu"}


def test_seule_une_reponse_certifiee_par_un_administrateur_est_apprise(conversation):
    question = "Indice de fraîcheur du rayon"
    tour = executer(conversation, "SELECT MAX(prix) - MIN(prix) AS indice FROM produits")
    conversations.donner_avis(ANALYSTE, tour, positif=True, commentaire="Juste")
    assert demander(question)[1]["dernier_resultat"] is None
    with pytest.raises(Refus):
        promotion.certifier(ANALYSTE, tour.trace, question)
    promotion.certifier(utilisateur_local(), tour.trace, question)
    assert demander(question)[1]["dernier_resultat"] == tour.resultat
    assert [e.action for e in evenements("politique")] == ["question_certifiee"]
    assert [e.commentaire for e in evenements("avis")] == ["Juste"]


def test_les_reponses_approuvees_font_un_jeu_d_evaluation(conversation):
    questions = ("nombre de clients", "CA 2025", "et par canal ?", "salaire moyen")
    for question, positif in zip(questions, (False, None, True, True), strict=True):
        tour = poser(conversation, question)
        if positif is not None:
            conversations.donner_avis(ANALYSTE, tour, positif=positif)
    cas = list(map(json.loads, promotion.jeu_d_evaluation(utilisateur_local()).splitlines()))
    assert [(c["question"], c["avant"], c["attendu"]) for c in cas] == [
        ("et par canal ?", ["CA 2025"], "resultat"),
        ("salaire moyen", [], "refus"),
    ]
    assert [(e.objet, e.lignes) for e in evenements("export")] == [("evaluation", 2)]
