import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from audit.administration import imports
from audit.consultation import recherche
from audit.contexte import Contexte
from data.configuration import configuration
from garde_fous.acces.utilisateur import utilisateur_local
from tests.outillage.fichiers import lecture
from tests.outillage.imports import lignes
from tests.outillage.navigateur import au_repos

pytestmark = pytest.mark.navigateur

# Grids only draw the cells that are on screen.
HAUT = {"width": 1366, "height": 2200}
COLIS = (
    "Expéditions de mars\n\n"
    "Client;Contact;Poids;Quai ![x](http://exemple.invalid/x.png)\n"
    "Martin;martin@exemple.fr;1.250;4\n"
    "Durand;durand@exemple.fr;2.500;7\n"
).encode("cp1252")


def choisir(page, champ, option):
    page.get_by_role("combobox", name=re.compile(champ)).locator("visible=true").click()
    page.get_by_role("option", name=option, exact=True).click()


def cellule(page, texte):
    """Grids are drawn on a canvas, and mirrored in a table for screen readers."""
    return page.locator("canvas td, canvas th").filter(has_text=texte)


def test_d_un_fichier_ambigu_a_la_premiere_question(serveur, nouvelle_page):
    page = nouvelle_page(viewport=HAUT)
    page.goto(f"{serveur}/donnees")
    fichier = {"name": "Colis.csv", "mimeType": "text/csv", "buffer": COLIS}
    page.locator("input[type=file]").set_input_files(fichier)
    expect(page.get_by_text("« 1.250 », à la ligne 4")).to_be_visible()
    importer = page.get_by_role("button", name=re.compile("Importer$"))
    expect(importer).to_be_disabled()

    choisir(page, "Signe décimal", "Point (1,234.5)")
    expect(cellule(page, "1,250")).to_have_count(1)
    expect(page.get_by_text("Lignes ignorées au-dessus du tableau : 1")).to_be_visible()
    expect(cellule(page, "Contact · masquée")).to_have_count(1)
    assert "martin@" not in page.content()
    page.get_by_role("button", name="Les masquer").click()
    expect(cellule(page, "Martin")).to_have_count(0)
    choisir(page, "Changer le type de", "Poids")
    expect(page.get_by_role("combobox", name="Type", exact=True)).to_have_value("Décimal")
    choisir(page, "^Type", "Texte")
    expect(cellule(page, "Poids · texte")).to_have_count(1)

    importer.click()
    expect(page.get_by_text("La source « colis » est prête")).to_be_visible()
    assert configuration().sources["colis"].colonnes_masquees == ["colis.Contact", "colis.Client"]
    actions = [getattr(e.evenement, "action", "") for e in recherche.parcourir()]
    assert list(filter(None, actions)) == ["apercu", "apercu", "preparation", "import"]
    page.get_by_role("button", name="Poser une question").click()
    expect(page).to_have_url(re.compile(r"/\?.*source=colis"))
    assert page.sorties == []


def test_reparer_une_politique_puis_voir_comme_un_role(dossier, serveur, nouvelle_page):
    reglages = dossier / "vigie.toml"
    texte = reglages.read_text(encoding="utf-8")
    reglages.write_text(texte.replace('"clients.email"', '"clients.emial"'), encoding="utf-8")
    page = nouvelle_page("en-GB", viewport=HAUT)
    page.goto(f"{serveur}/donnees")
    page.get_by_role("tab", name="Sources and access").click()
    expect(page.get_by_text(re.compile("This source is stopped.*clients.emial"))).to_be_visible()

    page.get_by_role("button", name="Remove clients.emial").click()
    expect(page.get_by_text("Unsaved changes")).to_be_visible()
    page.get_by_role("button", name="Mask them").click()
    expect(page.get_by_role("button", name="Remove clients.email")).to_be_visible()
    page.get_by_role("button", name="Save").first.click()
    expect(page.get_by_text("Saved in vigie.toml")).to_be_visible()
    assert "clients.email" in configuration().sources["ventes"].colonnes_masquees
    assert "# A table that is not listed here is hidden." in reglages.read_text(encoding="utf-8")

    choisir(page, "Role to set up", "Analyste Bretagne")
    expect(page.get_by_label("SQL condition on clients")).to_have_value("region = 'Bretagne'")
    expect(cellule(page, "The rows linked to those of commandes")).to_have_count(1)
    page.get_by_role("button", name="Count its rows").click()
    expect(cellule(page, re.compile("^59$"))).to_have_count(1)
    page.get_by_role("button", name="Show the rows").click()
    expect(cellule(page, "email · masked")).to_have_count(1)
    *_avant, dernier = recherche.parcourir()
    assert dernier.evenement.type == "requete"
    assert "Bretagne" in dernier.evenement.sql_execute


@pytest.fixture
def entrepot(base_postgres, monkeypatch):
    import psycopg

    with psycopg.connect(base_postgres, autocommit=True) as connexion:
        connexion.execute("CREATE TABLE agents (id int, email text); CREATE TABLE paies (id int)")
    monkeypatch.setenv("ENTREPOT_URL", base_postgres)
    return base_postgres


def test_connecter_postgresql_et_obtenir_ses_droits(entrepot, dossier, serveur, nouvelle_page):
    page = nouvelle_page(viewport=HAUT)
    page.goto(f"{serveur}/donnees")
    page.get_by_role("tab", name="Connecter une base").click()
    page.get_by_placeholder("ENTREPOT_URL", exact=True).fill("ENTREPOT_URL")
    page.get_by_placeholder("entrepot", exact=True).fill("rh")
    page.get_by_role("button", name="Ajouter ce serveur").click()
    expect(page.get_by_text("Tables trouvées : 2")).to_be_visible()
    assert configuration().sources["rh"].tables == []

    page.get_by_role("button", name="Régler les accès").click()
    expect(cellule(page, "Cachée")).to_have_count(2)
    choisir(page, "Tables autorisées", "agents")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Les masquer").click()
    expect(page.get_by_role("button", name="Remove agents.email")).to_be_visible()
    page.get_by_role("button", name="Enregistrer").first.click()
    expect(page.get_by_text("Enregistré dans vigie.toml")).to_be_visible()
    expect(page.get_by_text("plus de droits que ces règles")).to_be_visible()
    page.get_by_text("Commandes qui créent un compte").click()
    expect(page.locator("code")).to_contain_text(re.compile(r'GRANT SELECT \("?id"?\)'))
    journal = "".join(e.evenement.model_dump_json() for e in recherche.parcourir())
    ecrit = page.content() + journal + (dossier / "vigie.toml").read_text(encoding="utf-8")
    assert urlsplit(entrepot).password not in ecrit


def ventes(mois, montant):
    return f"Date;Agence;Montant;Marge\n15/{mois}/2026;Lyon;{montant};1\n"


def creer_source(nom, contenu="a;b\n1;2\n", fichier="t.csv"):
    imports.importer(Contexte(utilisateur_local(), nom), [lecture(contenu, fichier)])


def deposer(page, fichiers):
    page.locator("input[type=file]").set_input_files(
        [{"name": n, "mimeType": "text/csv", "buffer": c.encode()} for n, c in fichiers.items()]
    )


def bouton(page, nom):
    return page.get_by_role("button", name=re.compile(f"{nom}$")).locator("visible=true")


def test_de_mois_en_mois_puis_retour_en_arriere(serveur, nouvelle_page):
    creer_source("s", ventes("01", 100), "ventes_2026-01.csv")
    page = nouvelle_page(viewport=HAUT)
    page.goto(f"{serveur}/donnees")
    deposer(page, {"ventes_2026-02.csv": ventes("02", 20), "ventes_2026-03.csv": ventes("03", 3)})
    expect(page.get_by_role("radio", name="Ajouter ces lignes")).to_be_checked()
    expect(page.get_by_text("Total de « Montant » : 100 → 123")).to_be_visible()
    expect(page.get_by_text(re.compile(r"en 2 fichiers, dont \d+ dans celui-ci"))).to_be_visible()
    expect(page.get_by_text("1 autre fichier, lu de la même façon")).to_be_visible()
    expect(page.get_by_role("heading", name="ventes_2026-03.csv")).to_be_hidden()
    page.get_by_text("Remplacer toute la table").click()
    expect(page.get_by_text("Total de « Montant » : 100 → 23")).to_be_visible()
    bouton(page, "Importer").click()
    expect(page.get_by_text("Le rôle « Analyste Bretagne » ne lit pas")).to_be_visible()
    bouton(page, "Ouvrir à « Analyste Bretagne »").click()
    expect(page.locator("p", has_text="qui y ont accès")).to_contain_text("Bretagne")
    assert lignes("SELECT sum(Montant) FROM ventes_2026_01", "analyste_bretagne") == [[23]]

    bouton(page, "Régler les accès").click()
    expect(cellule(page, "ventes_2026-03.csv")).to_have_count(1)
    bouton(page, "Restaurer").click()
    bouton(page, "Restaurer la version 1").click()
    expect(page.get_by_text("Total de « Montant » : 23 → 100")).to_be_visible()
    expect(bouton(page, "Restaurer la version.*")).to_have_count(0)


def test_un_masque_choisi_survit_au_nom_de_la_table_et_un_nom_pris_fait_question(
    serveur, nouvelle_page
):
    creer_source("s")
    page = nouvelle_page(viewport=HAUT)
    page.goto(f"{serveur}/donnees")
    deposer(page, {"export.csv": ventes("01", 100)})
    choisir(page, "Colonnes à masquer", "Marge")
    expect(cellule(page, "Marge · masquée")).to_have_count(1)
    page.keyboard.press("Escape")
    bouton(page, "Options de lecture").click()
    page.get_by_label("Nom de la table").fill("bilan")
    page.keyboard.press("Enter")
    expect(page.locator("strong", has_text="bilan")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_label("Nom de la source").locator("visible=true").fill("S")
    page.keyboard.press("Enter")
    expect(page.get_by_text("La source « s » existe déjà")).to_be_visible()
    expect(bouton(page, "Importer")).to_have_count(0)
    bouton(page, "Utiliser la source « s »").click()
    bouton(page, "Importer").click()
    expect(page.get_by_text("La source « s » est prête")).to_be_visible()
    assert configuration().sources["s"].colonnes_masquees == ["bilan.Marge"]

    bouton(page, "Régler les accès").click()
    bouton(page, "Retirer").click()
    bouton(page, "Retirer la source « s »").dblclick()
    expect(page.get_by_text("La source « s » est retirée")).to_be_visible()
    au_repos(page)
    expect(bouton(page, "Retirer la source.*")).to_have_count(0)
    expect(page.get_by_text("est prête")).to_have_count(0)
    assert list(configuration().sources) == ["ventes"]
    page.goto(f"{serveur}/?source=s")
    expect(page.get_by_text("La source « s » n'existe pas")).to_be_visible()


@pytest.mark.parametrize("premier", [0, 1], ids=["source", "role"])
def test_enregistrer_des_regles_ne_perd_pas_les_autres(serveur, nouvelle_page, premier):
    page = nouvelle_page(viewport=HAUT)
    page.goto(f"{serveur}/donnees")
    page.get_by_role("tab", name="Sources et accès").click()
    for champ, colonne in (("masquées$", "clients.ville"), ("masquées en plus", "produits.prix")):
        page.get_by_role("combobox", name=re.compile(champ)).fill(colonne)
        page.get_by_role("option", name=colonne, exact=True).click()
        page.keyboard.press("Escape")
    attente = page.get_by_text("Modifications non enregistrées")
    expect(attente).to_have_count(2)
    page.get_by_role("tab", name="Connecter une base").click()
    expect(attente).to_have_count(0)
    page.get_by_role("tab", name="Sources et accès").click()
    expect(attente).to_have_count(2)
    # The role's button saves the masks above it too.
    for rang in range(premier, 2):
        bouton(page, "Enregistrer").nth(rang).click()
        expect(attente).to_have_count(1 - rang)
        expect(page.get_by_text("Enregistré dans vigie.toml")).to_have_count(1)
        au_repos(page)
    reglages = configuration()
    assert "clients.ville" in reglages.sources["ventes"].colonnes_masquees
    assert reglages.roles["analyste"].sources["ventes"].colonnes_masquees == ["produits.prix"]
