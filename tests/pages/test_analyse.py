import re

import pytest
from playwright.sync_api import expect

from tests.outillage.agent import evenements, sql
from tests.outillage.faux_gemini import error, text
from tests.outillage.navigateur import TOURS, envoyer, poser
from tests.outillage.serveur import atelier

pytestmark = pytest.mark.navigateur
BARRES = '.mark-rect.role-mark path[aria-roledescription="bar"]'


def telecharger(page, bouton):
    with page.expect_download() as telechargement:
        page.get_by_role("button", name=bouton).click()
    return telechargement.value.path().read_text(encoding="utf-8-sig")


@pytest.fixture
def ouvrir(gemini, nouvelle_page, tmp_path, request):
    """Opens a workbench whose model follows a script."""

    def avec(*script, **options):
        modele = gemini(*script)
        serveur = atelier(tmp_path / "serveur.log")
        url = serveur.__enter__()
        request.addfinalizer(lambda: serveur.__exit__(None, None, None))
        page = nouvelle_page(**options)
        page.goto(url)
        return page, modele

    return avec


def test_les_chiffres_d_un_modele_sont_legendes_sans_rien_ouvrir(ouvrir):
    requete = "SELECT canal, COUNT(*) AS n FROM commandes WHERE statut = 'livree' GROUP BY 1"
    page, _modele = ouvrir(sql(requete), text("Le web fait {r1.n[web]}, soit {part(r1.n[web])}."))
    tour = poser(page, "Combien de commandes par canal ?")
    expect(tour.get_by_text("Chiffres tirés du résultat")).to_be_visible()
    expect(tour.get_by_text(re.compile(r"N, décompte.:.+\(web\)"))).to_be_visible()
    expect(tour.get_by_text("Filtres : statut = 'livree'.")).to_be_visible()


def test_sans_cle_de_la_question_a_l_audit(serveur, nouvelle_page):
    page = nouvelle_page()
    page.goto(serveur)
    expect(page.get_by_text("Aucun modèle de langage")).to_be_visible()
    tour = poser(page, "chiffre d'affaires par canal en 2025")
    expect(tour.locator(BARRES)).to_have_count(3)
    expect(tour.get_by_text("Chiffres vérifiés")).to_be_visible()
    expect(poser(page, "et en 2024 ?")).to_contain_text("2024")
    page.get_by_role("link", name="Audit").click()
    expect(page).to_have_url(re.compile("/audit"))
    page.get_by_role("link", name="Analyse").click()
    expect(page.locator(TOURS)).to_have_count(2)
    page.reload()
    expect(page.locator(TOURS)).to_have_count(2)
    expect(page.locator(BARRES)).to_have_count(6)
    assert len(evenements("question")) == 2
    assert [e.origine for e in evenements("requete")].count("catalogue") == 2
    page.goto(f"{serveur}/audit?vue=questions")
    expect(page.get_by_text("chiffre d'affaires par canal en 2025").first).to_be_attached()
    assert page.sorties == []


def test_les_exemples_montrent_un_masque_et_un_refus(serveur, nouvelle_page):
    page = nouvelle_page("en-GB")
    page.goto(serveur)
    page.get_by_role("button", name="best customers").click()
    expect(page.locator(".vigie-marque", has_text="Masked")).to_be_visible()
    expect(page.locator("td.vigie-masque").first).to_have_text("masked")
    page.get_by_role("button", name="New conversation").click()
    page.get_by_role("button", name="average salary").click()
    expect(page.locator(".vigie-marque", has_text="Refused")).to_be_visible()


def test_le_travail_quotidien(serveur, nouvelle_page):
    page = nouvelle_page()
    page.goto(serveur)
    tour = poser(page, "nombre de commandes par canal")
    tour.get_by_role("button", name="Graphique").click()
    page.get_by_role("combobox", name="Type").click()
    page.get_by_role("option", name="Courbe").click()
    expect(tour.locator(".mark-line.role-mark path")).to_have_count(1)
    page.reload()
    expect(tour.locator(".mark-line.role-mark path")).to_have_count(1)

    tour.get_by_role("button", name="Télécharger").click()
    assert telecharger(page, "CSV").startswith("Canal;Nombre de commandes")
    page.get_by_role("button", name="Close").click()
    tour.get_by_role("button", name="thumb_down").click()
    page.get_by_label("Commentaire").fill("À revoir")
    page.get_by_role("button", name="Envoyer").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [(e.positif, e.commentaire) for e in evenements("avis")] == [(False, "À revoir")]
    tour.get_by_role("button", name="thumb_down").click()
    expect(page.get_by_label("Commentaire")).to_have_value("À revoir")
    page.get_by_role("button", name="Close").click()

    tour.get_by_role("button", name="Enregistrer").click()
    expect(page.get_by_text("Questions enregistrées")).to_be_visible()
    tour.get_by_role("button", name="Modifier le SQL").click()
    page.get_by_role("textbox", name="Requête").fill(
        "SELECT '<script>x</script>' || id AS produit, prix FROM produits WHERE id < 3"
    )
    page.get_by_role("button", name="Exécuter").click()
    expect(page.locator(TOURS).last.locator(BARRES)).to_have_count(2)
    rapport = telecharger(page, "Rapport")
    assert "nombre de commandes par canal (SQL modifié)" in rapport
    assert (rapport.count("data:image/svg+xml"), rapport.count("<pre>")) == (2, 2)
    assert "<script" not in rapport
    assert [e.objet for e in evenements("export")] == ["resultat", "conversation"]

    page.get_by_role("button", name="Gérer").click()
    page.get_by_role("button", name="Supprimer la conversation").click()
    assert evenements("conversation_supprimee") == []
    page.get_by_role("button", name="Supprimer définitivement").click()
    expect(page.get_by_text("Que voulez-vous savoir ?")).to_be_visible()
    page.locator('[class*="st-key-favori_"] button').first.click()
    expect(page.locator(BARRES)).to_have_count(3)


def test_sur_un_projecteur_rien_d_utile_ne_sort_de_l_ecran(serveur, nouvelle_page):
    page = nouvelle_page(viewport={"width": 1280, "height": 720})
    page.goto(serveur)
    poser(page, "chiffre d'affaires par mois en 2025")
    tour = poser(page, "chiffre d'affaires par région et par canal")
    for bouton in ("Rapport", "Que demander ?", "Télécharger"):
        expect(page.get_by_role("button", name=bouton).last).to_be_in_viewport(ratio=0.99)
    expect(tour.locator("td.vigie-mesure").first).to_be_in_viewport(ratio=0.99)

    tour.get_by_role("button", name="Graphique").click()
    axe, serie = (page.get_by_role("combobox", name=nom) for nom in ("Axe", "Série"))
    expect(serie).to_have_value("Canal")
    axe.click()
    page.get_by_role("option", name="Canal").click()
    expect(serie).to_have_value("Région")


def test_les_etapes_un_clic_l_arret_et_le_repli_local(ouvrir):
    page, _ = ouvrir(
        sql("SELECT name FROM sqlite_master"),
        text("Jamais.", delay=600),
        sql("SELECT COUNT(*) FROM produits"),
        text("38 produits.", delay=3),
        error(403),
    )
    envoyer(page, "Quelles tables ?")
    expect(page.get_by_text("Requête refusée")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Arrêter").click()
    expect(page.get_by_text("La question a été arrêtée.")).to_be_visible()
    envoyer(page, "Combien de produits ?")
    page.get_by_role("button", name="Que demander ?").click()
    page.keyboard.press("Escape")
    envoyer(page, "nombre de produits par catégorie")
    expect(page.locator(".vigie-reponse").nth(1)).to_have_text("38 produits.")
    expect(page.get_by_text("HTTP 403")).to_be_visible()
    page.get_by_role("button", name="Essayer le modèle local").click()
    expect(page.locator(BARRES).first).to_be_attached()


def test_les_resultats_qui_trompent_d_autres_outils(ouvrir):
    piege = "de $a$ à $b$ ![x](/piege.png) [lien](/piege) <b>gras</b>"
    zones = "CASE id WHEN 1 THEN 'Nord' WHEN 2 THEN 'Sud' ELSE 'Est' END"
    page, _ = ouvrir(
        sql(
            f"SELECT {zones} AS zone, CASE id WHEN 1 THEN id * 40 WHEN 2 THEN id + 5 WHEN 3 THEN "
            'id + 19 END AS "C.A. net d\'affaires" FROM produits WHERE id <= 3'
        ),
        text("Voici."),
        sql(
            "SELECT canal, 1.0 * COUNT(*) / SUM(canal <> 'web') AS ratio FROM commandes GROUP BY 1"
        ),
        text("Voici."),
        sql(
            "SELECT date_commande, COUNT(*) AS n FROM commandes "
            "WHERE date_commande BETWEEN '2026-03-01' AND '2026-03-04' GROUP BY 1"
        ),
        text("Voici."),
        sql("SELECT DISTINCT canal FROM commandes"),
        text(piege),
        timezone_id="America/Montreal",
    )
    tour = poser(page, "Zones")
    expect(tour.locator(BARRES)).to_have_count(3)
    largeurs = [barre.bounding_box()["width"] for barre in tour.locator(BARRES).all()]
    assert [40 * largeur / largeurs[0] for largeur in largeurs] == pytest.approx(
        [40, 7, 22], abs=0.5
    )
    expect(tour.locator(".role-axis-title")).to_have_text("C.A. net d'affaires")

    tour = poser(page, "Ratios")
    expect(tour.get_by_role("cell", name="non calculable")).to_be_visible()
    expect(tour.locator(BARRES)).to_have_count(2)

    tour = poser(page, "Jours")
    expect(tour.get_by_role("cell", name="1 mars 2026")).to_be_visible()
    expect(tour.locator(".role-axis-label text").first).to_have_text("1 mars 2026")

    tour = poser(page, piege)
    expect(tour.locator(".vigie-reponse")).to_have_text(piege)
    for balise in (".katex", "a[href*='piege']", "img[src*='piege']"):
        expect(page.locator(balise)).to_have_count(0)
    expect(tour.get_by_test_id("stVegaLiteChart")).to_have_count(0)
    assert page.sorties == []


def test_une_reponse_montre_chacun_de_ses_resultats_et_ses_calculs(ouvrir):
    page, _modele = ouvrir(
        sql("SELECT canal, COUNT(*) AS commandes FROM commandes GROUP BY 1 ORDER BY 2 DESC"),
        sql("SELECT categorie, AVG(prix) AS prix_moyen FROM produits GROUP BY 1"),
        text("Le {r1.canal[1]} pèse {part(r1.commandes[1])}. Un vélo vaut {r2.prix_moyen[Vélos]}."),
    )
    tour = poser(page, "Part du web, et prix moyen d'un vélo ?")
    expect(tour.locator(BARRES)).to_have_count(3 + 6)
    expect(tour.get_by_title("Calculé par Vigie : part(commandes[1])")).to_have_text("54,8 %")
    expect(tour.get_by_text("AVG").first).to_be_visible()
