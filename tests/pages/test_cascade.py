"""The waterfall, the button that leads to it, and the click that goes one level down."""

import re

from playwright.sync_api import expect

from agent.resultats.entete import Entete
from pages.vues_analyse.cascade import marches
from tests.outillage.navigateur import TOURS, poser


def test_chaque_marche_part_de_la_precedente():
    entetes = [Entete("Client", "axe"), Entete("Écart", "mesure", cascade=True)]
    points = marches([["Martin", -30], ["Martin", -5], ["Durand", 10]], entetes, 0, 1)
    assert points[["debut", "fin"]].to_numpy().tolist() == [
        [0, -30],
        [-30, -35],
        [-35, -25],
        [0, -25],
    ]
    assert points["nom"].is_unique


def test_d_une_comparaison_a_son_detail(serveur, nouvelle_page):
    page = nouvelle_page()
    page.goto(serveur)
    poser(page, "CA de novembre vs octobre")
    page.get_by_role("button", name="Expliquer cet écart").click()
    expect(page.locator(TOURS).nth(1)).to_contain_text("Écart total")
    expect(page.get_by_role("button", name="Détailler l'écart").first).to_be_visible()
    page.locator(TOURS).nth(1).locator(".mark-rect.role-mark path").first.click()
    expect(page.locator(TOURS).nth(2)).to_contain_text(
        re.compile("dans la catégorie.*L'écart par", re.S)
    )
