"""The boards page in a browser: editing, sharing, and the way to the audit story."""

import re
from datetime import date

import pytest
from playwright.sync_api import expect

from agent.tableaux import depot
from garde_fous.acces.utilisateur import utilisateur_local
from tests.outillage.navigateur import poser

pytestmark = pytest.mark.navigateur

TUILES = '[class*="st-key-tuile_"]'
PIEGE = "![x](http://exemple.invalid/x.png) <img src=http://exemple.invalid/y.png> :red[$5$]"


def cliquer(portee, nom):
    portee.get_by_role("button", name=re.compile(f"{nom}$")).locator("visible=true").click()


def choisir(page, champ, option):
    page.get_by_role("combobox", name=re.compile(champ)).click()
    page.get_by_role("option", name=option, exact=True).click()


def valider(page, nom="Valider"):
    cliquer(page.get_by_role("dialog"), nom)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_epingler_commenter_ranger_partager_et_retrouver(serveur, nouvelle_page):
    page = nouvelle_page()
    page.goto(serveur)
    cliquer(poser(page, "CA de novembre"), "Épingler")
    dialogue, tuiles = page.get_by_role("dialog"), page.locator(TUILES)
    cliquer(dialogue, "Épingler")
    expect(dialogue).to_contain_text("Le titre est vide")
    page.get_by_label("Nom du tableau").fill(PIEGE)
    cliquer(dialogue, "Épingler")
    page.get_by_role("link", name="Ouvrir le tableau").click()
    expect(tuiles).to_contain_text([re.compile(r"Novembre 2026.*203\s469,56", re.S)])
    expect(page.locator("h1")).to_contain_text(PIEGE)

    cliquer(page, "Ajouter un commentaire")
    dialogue.get_by_role("textbox", name="Commentaire").fill(PIEGE)
    valider(page)
    page.get_by_text("Modifier", exact=True).click()
    tuiles.nth(1).locator('[class*="st-key-avancer_"] button:visible').click()
    expect(tuiles).to_contain_text([PIEGE, "Chiffre d'affaires"])

    cliquer(tuiles.first, "Régler")
    dialogue.get_by_role("textbox", name="Commentaire").fill("Ma version")
    tableau = depot.trouver(moi := utilisateur_local(), PIEGE)
    mot = tableau.tuiles[0]
    depot.remplacer(moi, tableau, mot, mot.commentee("Celle d'un collègue", date(2026, 11, 1)))
    cliquer(dialogue, "Valider")
    expect(dialogue).to_contain_text("entre-temps")
    expect(dialogue.get_by_role("textbox", name="Commentaire")).to_have_value("Ma version")
    page.reload()
    expect(tuiles.first).to_contain_text("Celle d'un collègue")

    choisir(page, "Mois", "Octobre 2026")
    expect(tuiles).to_contain_text(["Commenter octobre 2026", re.compile(r"206\s440,24")])
    page.get_by_text("Modifier", exact=True).click()
    cliquer(tuiles.last, "Régler")
    dialogue.get_by_text("L'année, jusqu'à la fin du mois").click()
    valider(page)
    expect(tuiles.last).to_contain_text(re.compile(r"Janv.*oct\. 2026.*1\s878\s728,12", re.S))

    breton = nouvelle_page(visiteur=True)
    role = {"name": "vigie_role", "value": "analyste_bretagne", "url": serveur}
    breton.context.add_cookies([role])
    breton.goto(page.url)
    expect(breton.get_by_text("n'existe pas ou ne vous est pas ouvert")).to_be_visible()
    assert "exemple.invalid" not in breton.content()
    cliquer(page, "Partager")
    page.locator(".st-key-c_analyste_bretagne").get_by_text("Lecture").click()
    valider(page, "Enregistrer les accès")
    breton.goto(page.url)
    expect(breton.locator(TUILES)).to_contain_text(["lignes ouvertes à votre rôle"])
    expect(breton.locator(TUILES)).not_to_contain_text(re.compile(r"878\s728"))
    expect(breton.get_by_text(re.compile("Modifier|Partager|Commenter"))).to_have_count(0)

    page.goto(f"{serveur}/audit?trace={breton.locator('.vigie-reference').inner_text()}")
    expect(dialogue).to_contain_text(
        re.compile("demo-analyste_bretagne.*CA de novembre.*SELECT.*Tableau ouvert", re.S)
    )
    assert page.sorties == breton.sorties == []
