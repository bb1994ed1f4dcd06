"""A review on an export with raw headers and no currency, while December is under way."""

import pytest

from agent.indicateurs import Demande
from agent.indicateurs.enonce import dire_les_periodes
from agent.resultats.classeur import pour_excel
from agent.tableaux import depot
from agent.tableaux.tuile import Tuile
from garde_fous.acces.utilisateur import Utilisateur
from pages.vues_analyse.dessin import dessiner
from pages.vues_analyse.presentation import Presentation
from pages.vues_tableaux.balises import contenu, grilles
from tests.outillage.lecteur import importer
from tests.outillage.tableaux import ALICE, lire, tableau_de, tour_de

MOIS = range(1, 13)
VENTES = "DT_FACT;LIB_REGION;LIB_FAMILLE;MT_HT;STATUT\n" + "".join(
    f"05/{mois:02}/2026;Bretagne;Peinture;{1000 + mois},25;Validée\n"
    f"09/{mois:02}/2026;Occitanie;Outillage;{100 + 10 * mois},{mois % 2}5;Validée\n"
    f"18/{mois:02}/2026;Occitanie;Peinture;50;Annulée\n"
    f"18/{mois:02}/2026;Occitanie;Peinture;100;Validée\n"
    for mois in MOIS
)
BUDGET = "Mois;Région;Budget HT\n" + "".join(
    f"{mois:02}/2026;Bretagne;2000\n{mois:02}/2026;Occitanie;100\n" for mois in MOIS
)
ANNEE = 12 * 1200.35 + 11 * sum(MOIS)
DECEMBRE = 1012.25 + 220.05 + 100


@pytest.fixture
def lecteur(dossier):
    return importer(ventes=VENTES, budget_2026=BUDGET)


def test_un_mois_en_cours_ne_pese_pas_sur_le_budget_de_l_annee(lecteur):
    tableau = tableau_de("CA cumulé à fin octobre 2026 vs budget", source="essai")
    (lue,) = lire(tableau, "2026-12")
    questions = ("CA vs budget en 2026", "CA cumulé à fin décembre 2026 vs budget", "CA vs budget")
    for tour in (lue.tour, *(tour_de(question, "essai") for question in questions)):
        assert tour.resultat["lignes"][0][:2] == pytest.approx([ANNEE - DECEMBRE, 11 * 2100])
        assert "décembre 2026 est laissé de côté, car il n'est pas terminé" in tour.reponse
    seul = tour_de("CA de décembre vs budget", "essai")
    assert seul.resultat["lignes"][0][:2] == pytest.approx([DECEMBRE, 2100])
    assert "en cours : le réalisé s'arrête au 18 décembre 2026" in seul.reponse


def test_un_trimestre_en_cours_non_plus(dossier):
    budget = "".join(f"01/{mois:02}/2026;Bretagne;6000\n" for mois in MOIS[::3])
    importer(ventes=VENTES, budget_2026="Date;Région;Budget HT\n" + budget)
    tour = tour_de("CA vs budget en 2026", "essai")
    assert tour.resultat["lignes"][0][1] == 3 * 6000
    assert "T4 2026 est laissé de côté" in tour.reponse


def test_un_budget_par_jour_s_arrete_avec_le_realise(dossier):
    jours = [(mois, jour) for mois in (11, 12) for jour in range(1, 31)]
    lignes = (f"{j:02}/{m}/2026;{f'{90 + j}' * ((m, j) <= (12, 10))};100\n" for m, j in jours)
    importer(recettes="Date;Réalisé;Budget\n" + "".join(lignes))
    tour = tour_de("réalisé vs budget en décembre", "essai")
    assert tour.resultat["lignes"][0][:2] == [sum(range(91, 101)), 10 * 100]
    assert "au 10 décembre 2026" in tour.reponse


def test_une_decomposition_garde_le_mot_de_l_analyste(lecteur):
    (lue,) = lire(tableau_de("Pourquoi le CA a augmenté en novembre ?", source="essai"), "2026-11")
    assert lue.texte.startswith("CA : ")


def test_un_titre_ne_se_coupe_pas_dans_un_recul(lecteur):
    (lue,) = lire(tableau_de("CA de novembre vs M-1", source="essai"), "2026-11")
    assert 'CA vs <span class="tableau-lie">M-1</span>' in contenu(lue).haut


def test_une_rangee_ne_laisse_pas_de_trou_avant_la_suivante():
    tuiles = [Tuile(genre="commentaire", largeur=largeur) for largeur in (2, 4, 1, 2, 2, 2, 2)]
    ((_colonnes, placees),) = grilles(tuiles)
    assert [largeur for _tuile, largeur in placees] == [4, 4, 1, 3, 2, 2, 2]


def test_la_derniere_date_est_celle_du_realise(dossier):
    importer(ventes=VENTES.partition("05/11/2026")[0], budget_2026=BUDGET)
    for question in ("CA vs budget", "pourquoi le CA est-il sous le budget en octobre ?"):
        tour = tour_de(question, "essai")
        assert "Dernière date des données : 18 octobre 2026" in tour.explication
        assert "pas terminé" not in tour.reponse


def test_les_tuiles_ont_les_mots_de_l_analyste_et_ne_se_repetent_pas(lecteur):
    questions = ("CA vs budget en 2026", "CA de novembre vs M-1 et budget", "CA par région")
    lues = lire(tableau_de(*questions, source="essai"), "2026-12")
    assert [lue.titre for lue in lues] == [
        "CA vs budget, année à date",
        "CA vs M-1 et budget",
        "CA par LIB REGION",
    ]
    notes = " ".join(lues[1].notes)
    assert notes.count("en cours") == 1 and "arrêtées au même jour" in notes
    assert "CA" in notes and "= total de MT HT" in notes
    assert "sans 2 lignes pour STATUT Annulée sur l'ensemble des périodes comparées" in notes
    periodes = [{"debut": f"2026-{m}-01", "fin": f"2026-{m}-30"} for m in ("09", "11")]
    demande = Demande(periodes=periodes, comparaison="ecart")
    assert dire_les_periodes(lecteur.connaissance, demande) == "en novembre 2026 vs septembre 2026"


def test_une_comparaison_a_partout_les_memes_decimales(lecteur):
    tour = tour_de("CA de novembre vs M-1", "essai")
    assert "+11,10" in tour.reponse
    assert pour_excel(tour.resultat["lignes"], tour.entetes)[1][:3] == ["#,##0.00"] * 3


def test_tables_et_graphiques_gardent_leur_ordre_sans_colonne_muette(lecteur):
    budget, croise, parts = (
        Presentation.de(tour_de(question, "essai"))
        for question in (
            "CA vs budget par région en novembre",
            "CA par région et par famille en novembre",
            "pourquoi le CA a-t-il augmenté en novembre ?",
        )
    )
    barres = dessiner(budget.lignes, budget.entetes, budget.forme)[0].to_dict()["encoding"]["y"]
    assert barres["sort"] == [ligne[0] for ligne in budget.lignes] == ["Occitanie", "Bretagne"]
    assert croise.croisement.colonnes[:-1] == ["Outillage", "Peinture"]
    assert "Valeurs regroupées" not in parts.tableau(10)
    parts.lignes[0][2] = 7
    assert "Valeurs regroupées" in parts.tableau(10)


def test_un_role_filtre_d_un_seul_cote_apprend_pourquoi(lecteur, regler):
    regler("""[roles.bzh.sources.essai.filtres_lignes]\nventes = "LIB_REGION = 'Bretagne'" """)
    questions = ("CA de novembre vs budget", "CA de novembre vs budget en Occitanie")
    tableau = tableau_de(*questions, source="essai", partages={"bzh": "lire"})
    ouverte, fermee = lire(tableau, qui=Utilisateur("yann", "bzh"))
    assert "même périmètre" in ouverte.message and "même filtre de lignes" in ouverte.message
    assert fermee.fermee and not ouverte.question


def test_son_propre_tableau_l_emporte_sur_celui_de_la_demo(dossier):
    sien = tableau_de(titre="Revue mensuelle")
    assert [tableau.titre for tableau in depot.lister(ALICE)] == ["Revue mensuelle"] * 2
    assert depot.trouver(ALICE, "revue mensuelle").id == sien.id
