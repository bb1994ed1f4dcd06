"""What a turn shows, and what is left of it when something breaks."""

from dataclasses import replace

import pytest
import sqlalchemy as sa
from streamlit.testing.v1 import AppTest

from agent.atelier import conversations, favoris, suivi
from agent.indicateurs import Demande
from agent.resultats.forme import Forme
from data.erreurs import ErreurVigie
from garde_fous.acces.utilisateur import utilisateur_local
from pages.vues_analyse.dessin import dessiner
from pages.vues_analyse.presentation import Presentation
from pages.vues_analyse.rapport import rediger_le_rapport
from tests.outillage.faux_gemini import text

# AppTest opens the page as the owner of the working folder.
ANALYSTE = utilisateur_local()


@pytest.fixture
def conversation(dossier):
    return conversations.creer(ANALYSTE, "ventes", "Essai")


def lancer(action, conversation, *arguments):
    lance = action(ANALYSTE, conversation, *arguments)
    assert lance.termine.wait(120)
    return lance.tour


def calculer(conversation, mesure, *axes, **options):
    demande = Demande(mesures=[mesure], axes=list(axes), **options)
    return lancer(suivi.calculer, conversation, "Titre", demande)


def ouvrir(conversation):
    page = AppTest.from_file("../../pages/analyse.py", default_timeout=120)
    page.query_params["c"] = conversation.id
    assert not page.run().exception
    return page


def a_reessayer(page):
    return [bouton for bouton in page.button if (bouton.key or "").startswith("reessayer_")]


def reessayer(page, conversation):
    a_reessayer(page)[0].click().run()
    for lance in suivi.en_cours(conversation):
        assert lance.termine.wait(120)
    return conversations.tours(conversation)[-1]


def sans_serie(tour):
    vue = Presentation.de(tour)
    graphique, notes = dessiner(vue.lignes, vue.entetes, Forme("barres", (2,), 0))
    return graphique.data, notes


def test_sans_serie_une_somme_donne_son_total(conversation):
    points, notes = sans_serie(calculer(conversation, "chiffre_affaires", "canal", "annee"))
    totaux = calculer(conversation, "chiffre_affaires", "canal").resultat["lignes"]
    assert sorted(points["y"]) == pytest.approx(sorted(total for _, total in totaux))
    assert notes == []


@pytest.mark.parametrize(
    ("mesure", "axe", "options"),
    [
        ("panier_moyen", "annee", {}),
        ("clients_actifs", "annee", {}),
        ("nombre_commandes", "categorie", {}),
        ("chiffre_affaires", "region", {"limite": 8, "ordre": "desc"}),
    ],
)
def test_ce_qui_ne_s_additionne_pas_reste_a_part(conversation, mesure, axe, options):
    tour = calculer(conversation, mesure, "canal", axe, **options)
    points, notes = sans_serie(tour)
    assert sorted(points["y"]) == sorted(ligne[2] for ligne in tour.resultat["lignes"])
    assert not points.duplicated(["x", "serie"]).any()
    assert "à part" in notes[0]


@pytest.mark.parametrize(
    ("action", "donnee"),
    [
        (suivi.executer, "SELECT COUNT(*) FROM produits"),
        (suivi.calculer, Demande(mesures=["nombre_produits"])),
    ],
)
def test_une_requete_donnee_pendant_une_panne_se_reessaie(
    conversation, monkeypatch, action, donnee
):
    def en_panne(_contexte):
        raise ErreurVigie("source_indisponible", "La source ne répond pas.")

    with monkeypatch.context() as panne:
        panne.setattr("agent.question.chemin.connaitre", en_panne)
        assert lancer(action, conversation, "Titre", donnee).statut == "erreur"
    assert reessayer(ouvrir(conversation), conversation).resultat["lignes"] == [[38]]


def test_une_suite_posee_pendant_une_panne_se_reessaie_avec_sa_question(conversation, monkeypatch):
    def en_panne(_contexte):
        raise ErreurVigie("source_indisponible", "La source ne répond pas.")

    lancer(suivi.poser, conversation, "nombre de commandes en 2026")
    with monkeypatch.context() as panne:
        panne.setattr("agent.question.chemin.connaitre", en_panne)
        for question in ("CA en 2026", "et en 2025 ?") * 2:
            lancer(suivi.poser, conversation, question)
    tour = reessayer(ouvrir(conversation), conversation)
    assert tour.resultat["lignes"] == [[pytest.approx(1_911_159.53)]]
    assert conversations.nombre_de_tours(conversation) == 7


def test_une_question_survit_a_l_arret_du_serveur(gemini, conversation, monkeypatch):
    gemini(text("Trop tard.", delay=600))
    lance = suivi.poser(ANALYSTE, conversation, "nombre de produits")
    assert not a_reessayer(ouvrir(conversation))
    with monkeypatch.context() as redemarre:
        redemarre.setattr(suivi, "en_cours", lambda _conversation: [])
        assert a_reessayer(ouvrir(conversation))
    (reste,) = conversations.tours(conversation)
    assert (reste.question, reste.code) == ("nombre de produits", "interrompue")
    lance.arreter()
    assert lance.termine.wait(120)
    assert [tour.code for tour in conversations.tours(conversation)] == ["annulee"]


def test_un_tour_abime_n_emporte_ni_la_page_ni_le_rapport(conversation):
    illisible, difforme, sain = (
        calculer(conversation, "nombre_commandes", axe) for axe in ("statut", "region", "canal")
    )
    conversations.garder_la_forme(ANALYSTE, difforme, Forme("barres", (9,), 0))
    with conversations.transaction(ecriture=True) as connexion:
        abimer = sa.text("UPDATE tours SET contenu = '{' WHERE trace = :trace")
        connexion.execute(abimer, {"trace": illisible.trace})
    page = ouvrir(conversation)
    assert len(page.error) == 1
    assert sain.requetes_montrees[0] in [code.value for code in page.code]
    rapport = rediger_le_rapport(ANALYSTE, conversation, "fr")
    assert (rapport.count("ne peut pas être affichée"), rapport.count("<img")) == (2, 1)


def test_le_sql_modifie_garde_ses_libelles_et_ses_unites(conversation):
    tour = calculer(conversation, "chiffre_affaires", "canal")
    modifie = lancer(suivi.executer, conversation, "SQL", tour.requetes_montrees[0] + " LIMIT 9")
    assert modifie.entetes == [replace(entete, sommable=False) for entete in tour.entetes]
    assert "€" in modifie.reponse
    compte = "SELECT COUNT(*) AS chiffre_affaires FROM commandes"
    assert "€" not in lancer(suivi.executer, conversation, "SQL", compte).reponse


def test_une_question_enregistree_deux_fois_fait_une_entree(conversation):
    for question in ("CA par canal", "ca par canal ?", "CA par région"):
        favoris.enregistrer(ANALYSTE, "ventes", lancer(suivi.poser, conversation, question))
    questions = [favori.question for favori in favoris.lister(ANALYSTE)]
    assert questions == ["CA par région", "ca par canal ?"]


def test_la_grille_arrondit_au_lieu_de_tronquer(conversation):
    requete = "SELECT id, id * 2.0 / 3 AS tiers FROM clients WHERE id <= 70 ORDER BY id"
    lancer(suivi.executer, conversation, "SQL", requete)
    assert list(ouvrir(conversation).dataframe[0].value["1"][:3]) == [0.67, 1.33, 2]


def test_une_serie_absente_se_dit_dans_la_langue_de_la_page(conversation):
    tour = calculer(conversation, "nombre_commandes", "canal")
    page = ouvrir(conversation)
    page.session_state[f"graphique_{tour.trace}"] = True
    assert page.run().selectbox(f"serie_{tour.trace}").placeholder == "None"
