"""What a new process costs: a command, a first page, a first question."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from functools import partial

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.mesure import Mesure, duree_ms, en_alternance, mediane_ms
from data.environnement import dossier
from tests.outillage.navigateur import FINIE, OPTIONS, chemin_chromium, cookie_du_proprietaire
from tests.outillage.serveur import atelier, port_libre, processus_servant

QUESTIONS = ("CA par région", "CA par canal", "CA par catégorie", "top 5 produits")
LECTURE_S = 2
_PAGE_NUE = 'import streamlit as st\nst.title("Page nue")\nst.chat_input()\n'


def _python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def _ouvrir(page: Page, url: str) -> None:
    page.goto(url)
    page.locator(FINIE).locator("h1").first.wait_for()


def _poser(page: Page, question: str, rang: int) -> float:
    champ = page.get_by_test_id("stChatInputTextArea")
    champ.fill(question)
    debut = time.perf_counter()
    champ.press("Enter")
    # Asked at each frame: a locator's own retries would add up to half a second.
    page.wait_for_function(f"document.querySelectorAll('{FINIE} .vigie-reponse').length > {rang}")
    return (time.perf_counter() - debut) * 1000


def _visite(navigateur: Browser) -> tuple[float, float, float]:
    """On a new server: its first page, its first question, and the questions after."""
    port = port_libre()
    url, commande = f"http://127.0.0.1:{port}", [sys.executable, "-m", "vigie", f"--port={port}"]
    with (
        processus_servant(commande, f"{url}/_stcore/health", dossier() / "serveur.log"),
        navigateur.new_context(locale="fr") as contexte,
    ):
        contexte.add_cookies([cookie_du_proprietaire()])
        page = contexte.new_page()
        accueil = duree_ms(partial(_ouvrir, page, url))
        durees = []
        for rang, question in enumerate(QUESTIONS):
            time.sleep(LECTURE_S)
            durees.append(_poser(page, question, rang))
        return accueil, durees[0], statistics.median(durees[1:])


def _page_nue_ms(navigateur: Browser) -> float:
    script = dossier() / "page_nue.py"
    script.write_text(_PAGE_NUE, encoding="utf-8")
    with atelier(dossier() / "serveur.log", script=script) as url, navigateur.new_page() as page:
        return duree_ms(partial(_ouvrir, page, url))


def mesurer() -> Iterable[Mesure]:
    # An installed program has its bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    demander = partial(_python, "-m", "vigie", "demander", QUESTIONS[0])
    demander()  # Writes the demo.
    yield Mesure(
        "`vigie --help`", mediane_ms(lambda: _python("-m", "vigie", "--help"), 9), "ms", 300
    )
    importer_adk = partial(_python, "-c", "from google.adk import Agent, Runner")
    question, adk = en_alternance(demander, importer_adk, 5)
    # Version 0.1.0 took 3.8 times this baseline, and the aim is under half of that.
    yield Mesure("`vigie demander` with no key, against importing ADK", question, "ms", 1.8, adk)

    with sync_playwright() as playwright:
        chromium = chemin_chromium(playwright)
        navigateur = playwright.chromium.launch(executable_path=chromium, args=OPTIONS)
        visites = [_visite(navigateur) for _ in range(3)]
        nue = statistics.median(_page_nue_ms(navigateur) for _ in range(3))
    accueil, premiere, suivantes = map(statistics.median, zip(*visites, strict=True))
    yield Mesure("First page of a new server, against a bare one", accueil, "ms", 2, nue)
    nom = "Its first question, 2 s after the page, against 3 later ones and 0.3 s"
    yield Mesure(nom, premiere, "ms", 1, 3 * suivantes + 300)
