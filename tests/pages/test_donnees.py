import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from audit import recherche
from data.configuration import configuration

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
    assert list(filter(None, actions)) == ["apercu", "apercu", "import"]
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
