import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from audit.consultation import recherche
from audit.journal import journal
from audit.journal.evenements import QuestionPosee
from tests.outillage.agent import demander, evenements, sql
from tests.outillage.faux_gemini import text
from tests.outillage.journal import contexte, falsifier, inscrire_a

pytestmark = pytest.mark.navigateur
QUESTION = "Combien de clients ? ![x](https://exemple.invalid/x.png)"


def onglet(page, nom):
    page.get_by_role("tab", name=nom, exact=True).click()


def test_un_auditeur_suit_un_refus_de_la_synthese_a_l_export(gemini, serveur, nouvelle_page):
    gemini(
        sql("SELECT name FROM sqlite_master"),
        sql("SELECT COUNT(*) AS clients FROM clients"),
        text("Il y a 900 clients."),
    )
    with ThreadPoolExecutor() as fil:  # Playwright holds this thread's event loop.
        assert fil.submit(demander, QUESTION).result()[1]["statut"] == "repondu"

    # The new server's very first request.
    page = nouvelle_page()
    page.goto(f"{serveur}/audit")
    expect(page.locator(".audit-badge")).to_contain_text("Journal intact")
    expect(page.locator(".audit-valeur").first).to_have_text("1")
    expect(page.locator(".mark-rect.role-mark path").first).to_be_attached()

    page.get_by_role("button", name=re.compile("Table inconnue")).click()
    expect(page).to_have_url(re.compile("regle=table_inconnue"))
    page.get_by_role("button", name=re.compile("SELECT name")).click()
    tiroir = page.get_by_role("dialog")
    expect(tiroir.locator(".audit-question")).to_have_text(QUESTION)
    expect(tiroir).to_contain_text(re.compile(r"sqlite_master.*COUNT\(\*\).*900 clients", re.S))
    tiroir.get_by_role("button", name="Rejouer").first.click()
    expect(tiroir).to_contain_text("la décision serait la même")

    page.reload()
    tiroir.get_by_placeholder("Commentaire de l'auditeur").fill("Simple exploration")
    tiroir.get_by_role("button", name="Refusé à tort").click()
    expect(tiroir).to_contain_text("Refus examiné")
    expect(tiroir).to_contain_text("Verdict enregistré")
    assert [(r.verdict, r.commentaire) for r in evenements("revue")] == [
        ("a_tort", "Simple exploration")
    ]
    tiroir.get_by_role("button", name="Close").click()
    expect(page.locator(".audit-valeur").last).to_have_text("100\xa0%")

    onglet(page, "Requêtes")
    expect(page.locator(".audit-rangee", has_text="COUNT(*) AS clients")).to_be_visible()
    page.get_by_label("Rechercher dans le journal").fill("sqlite_master")
    page.keyboard.press("Enter")
    expect(page.locator(".audit-rangee")).to_have_count(1)
    page.get_by_role("button", name="Exporter").click()
    with page.expect_download() as telechargement:
        page.get_by_role("button", name="JSON Lines").click()
    (ligne,) = telechargement.value.path().read_text("utf-8").splitlines()
    assert json.loads(ligne)["code"] == "table_inconnue"
    assert [export.details["texte"] for export in evenements("export")] == ["sqlite_master"]
    assert page.sorties == []


def test_filtres_pages_et_integrite_en_anglais_a_montreal(serveur, nouvelle_page):
    nuit = datetime(2025, 3, 1, 2, 30, tzinfo=UTC)
    inscrire_a(nuit, contexte("bob"), QuestionPosee(question="Tard le soir"))
    for rang in range(recherche.TAILLE_PAGE + 2):
        journal.inscrire(contexte(), QuestionPosee(question=f"Question {rang}"))

    page = nouvelle_page("en-GB", timezone_id="America/Montreal")
    rangees = page.locator(".audit-rangee")
    page.goto(f"{serveur}/audit?vue=questions&periode=dates&du=2025-02-28&au=2025-02-28")
    expect(rangees).to_have_count(1)
    expect(rangees).to_contain_text("28 Feb 2025, 21:30")

    page.get_by_role("button", name="Show all").click()
    expect(rangees).to_have_count(recherche.TAILLE_PAGE)
    page.get_by_role("button", name="Page 2").click()
    expect(rangees).to_have_count(3)
    page.get_by_role("combobox", name=re.compile("User")).click()
    page.get_by_role("option", name="alice").click()
    expect(page.get_by_text("27 results")).to_be_visible()
    expect(rangees).to_have_count(recherche.TAILLE_PAGE)
    page.reload()
    expect(page.get_by_text("27 results")).to_be_visible()

    onglet(page, "Proof")
    expect(page.locator(".audit-constat")).to_contain_text("Log intact")
    falsifier("DELETE FROM evenements WHERE id = 4")
    page.get_by_role("button", name="Verify the log").click()
    expect(page.locator(".audit-constat")).to_contain_text("Event no. 4 was removed.")
    expect(page.locator(".audit-badge")).to_contain_text("Log tampered with · checked ")
