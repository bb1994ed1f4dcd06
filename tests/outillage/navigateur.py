"""Fixtures that drive the workbench in a real Chromium."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from garde_fous.acces import proprietaire
from tests.outillage.serveur import atelier

NOMS = ("chromium", "chromium-browser", "google-chrome")
OPTIONS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PATIENCE_MS = 120_000
FINIE = '[data-testid="stApp"][data-test-script-state="notRunning"]'
TOURS = '[class*="st-key-tour_"]'


def chemin_chromium(playwright):
    chemins = [*map(shutil.which, NOMS), playwright.chromium.executable_path]
    return next((chemin for chemin in chemins if chemin and Path(chemin).exists()), None)


def cookie_du_proprietaire():
    """What a browser keeps of the link that the server prints."""
    nom, valeur = proprietaire.cookie()
    return {"name": nom, "value": valeur, "url": "http://127.0.0.1"}


# Per module: Playwright's sync API holds the thread's event loop, which `asyncio.run` tests need.
@pytest.fixture(scope="module")
def navigateur():
    with sync_playwright() as playwright:
        if not (chemin := chemin_chromium(playwright)):
            issue = pytest.fail if os.environ.get("CI") else pytest.skip
            issue("Chromium is not installed: run `playwright install chromium`.")
        expect.set_options(timeout=PATIENCE_MS)
        yield playwright.chromium.launch(executable_path=chemin, args=OPTIONS)


@pytest.fixture
def nouvelle_page(navigateur):
    """Opens a page in a new browser profile, the owner's unless it is a `visiteur`.

    Requests to other hosts are blocked and recorded.
    """
    contextes = []

    def ouvrir(locale="fr-FR", *, visiteur=False, **options):
        options.setdefault("viewport", {"width": 1366, "height": 900})
        contexte = navigateur.new_context(locale=locale, **options)
        contexte.set_default_timeout(PATIENCE_MS)
        contextes.append(contexte)
        if not visiteur:
            contexte.add_cookies([cookie_du_proprietaire()])
        page = contexte.new_page()
        page.sorties = []

        def bloquer(route):
            page.sorties.append(route.request.url)
            route.abort()

        contexte.route(lambda url: not url.startswith("http://127.0.0.1:"), bloquer)
        return page

    yield ouvrir
    for contexte in contextes:
        contexte.close()


@pytest.fixture
def serveur(dossier, tmp_path):
    """The URL of a new workbench on this test's working folder."""
    with atelier(tmp_path / "serveur.log") as url:
        yield url


def hors_boucle(fonction, *arguments, **options):
    """For what calls `asyncio.run`, while Playwright holds this thread's event loop."""
    with ThreadPoolExecutor(1) as fil:
        return fil.submit(fonction, *arguments, **options).result()


def au_repos(page):
    expect(page.locator(FINIE)).to_be_attached()


def envoyer(page, question):
    champ = page.get_by_test_id("stChatInputTextArea")
    champ.fill(question)
    champ.press("Enter")
    expect(page.locator(".vigie-question").last).to_have_text(question)


def poser(page, question):
    envoyer(page, question)
    expect(page.locator(".vigie-attente")).to_have_count(0)
    au_repos(page)
    return page.locator(TOURS).last
