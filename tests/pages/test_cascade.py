"""The waterfall, the button that leads to it, and the click that goes one level down."""

import re

from playwright.sync_api import expect

from agent.resultats.colonnes import decimales_des_colonnes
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


def test_les_parts_ont_toutes_les_memes_decimales():
    ecart = Entete("Écart", "mesure", "€", cascade=True)
    entetes = [Entete("Poste", "axe"), Entete("Budget", "mesure", "€"), ecart]
    lignes = [["Loyers", 3500, -36.71], ["Salaires", 22000, -1532]]
    assert decimales_des_colonnes(lignes, entetes)[1:] == [2, 2]
    assert marches(lignes, entetes, 0, 2)["valeur"][1] == "-1\u202f532,00\xa0€"


def test_d_une_comparaison_a_son_detail(serveur, nouvelle_page):
    page = nouvelle_page()
    page.goto(serveur)
    poser(page, "CA de novembre vs octobre")
    # Its long query scrolls in a frame, or the button would be screens away.
    assert page.locator('[class*="st-key-requetes_"]').bounding_box()["height"] <= 300
    page.get_by_role("button", name="Expliquer cet écart").click()
    expect(page.locator(TOURS).nth(1)).to_contain_text("Écart total")
    expect(page.get_by_role("button", name="Détailler l'écart").first).to_be_visible()
    page.locator(TOURS).nth(1).locator(".mark-rect.role-mark path").first.click()
    expect(page.locator(TOURS).nth(2)).to_contain_text(
        re.compile("dans la catégorie.*L'écart par", re.S)
    )
