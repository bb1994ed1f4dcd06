"""Plays the analyst's walk-through in Chromium, and writes the manual's screenshots."""

import os
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Locator, Page, expect, sync_playwright

from tests.outillage.navigateur import (
    OPTIONS,
    PATIENCE_MS,
    au_repos,
    chemin_chromium,
    cookie_du_proprietaire,
    poser,
)
from tests.outillage.serveur import RACINE, atelier

TABLEAU = "Shop review"
CHIFFRES = ("revenue", "quantity", "number of paid invoices", "average amount")


def _capturer(page: Page, fichier: Path) -> None:
    au_repos(page)
    page.mouse.move(0, 0)
    page.wait_for_timeout(1500)  # Charts, fonts and the page's own scrolling settle.
    page.get_by_test_id("stMain").evaluate("page => page.scrollTo(0, 0)")
    page.wait_for_timeout(500)
    image = Image.open(BytesIO(page.screenshot())).convert("RGB")
    image.quantize(256, dither=Image.Dither.NONE).save(fichier, optimize=True)


def _epingler(reponse: Locator, *, nouveau: bool = False) -> None:
    reponse.get_by_role("button", name="Pin").click()
    dialogue = reponse.page.get_by_role("dialog")
    if nouveau:
        dialogue.get_by_label("Board name").fill(TABLEAU)
    dialogue.get_by_role("button", name="Pin").click()
    expect(dialogue).to_contain_text(f"Pinned to “{TABLEAU}”")
    dialogue.get_by_role("button", name="Close").click()
    expect(dialogue).to_be_hidden()


def parcourir(page: Page, url: str, images: Path) -> None:
    """From a file to an answer, a board, and the answer's record."""
    page.goto(f"{url}/donnees")
    page.locator("input[type=file]").set_input_files(RACINE / "docs" / "examples" / "sales.csv")
    page.get_by_label("Name of the source").locator("visible=true").fill("shops")
    page.keyboard.press("Enter")
    expect(page.get_by_text("they would distort sums")).to_be_visible()
    _capturer(page, images / "file.png")
    page.get_by_role("button", name="Import").last.click()
    page.get_by_role("button", name="Ask a question").click()

    expect(page.get_by_text("What would you like to know?")).to_be_visible()
    for chiffre in CHIFFRES:
        reponse = poser(page, f"{chiffre} in October 2026 vs October 2025")
        _epingler(reponse, nouveau=chiffre == CHIFFRES[0])
    page.goto(f"{url}/?source=shops")
    reponse = poser(page, "revenue by shop in October 2026")
    expect(reponse).to_contain_text("Lyon (€3,006.80)")
    reference = reponse.locator(".vigie-reference").inner_text()
    _capturer(page, images / "answer.png")
    _epingler(reponse)
    expect(poser(page, "only Lyon")).to_contain_text("€3,006.80")
    expect(poser(page, "and by category?")).to_contain_text("Plants")
    _epingler(poser(page, "revenue by month in 2026"))

    page.goto(f"{url}/tableaux")
    page.get_by_role("button", name=TABLEAU).click()
    expect(page.get_by_text("€6,857.70").first).to_be_visible()
    _capturer(page, images / "board.png")

    page.goto(f"{url}/audit?vue=requetes")
    page.get_by_placeholder("Paste a reference").fill(reference)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("sales.csv")
    _capturer(page, images / "audit.png")


def main() -> None:
    expect.set_options(timeout=PATIENCE_MS)
    with TemporaryDirectory() as dossier, sync_playwright() as playwright:
        os.environ.update(VIGIE_DOSSIER=dossier, VIGIE_STOCKAGE="", VIGIE_AUJOURDHUI="2026-12-25")
        os.environ.update(MODEL="local", LOGNAME="camille")
        chromium = chemin_chromium(playwright)
        navigateur = playwright.chromium.launch(executable_path=chromium, args=OPTIONS)
        page = navigateur.new_page(locale="en-GB", viewport={"width": 1400, "height": 860})
        page.set_default_timeout(PATIENCE_MS)
        page.context.add_cookies([cookie_du_proprietaire()])
        with atelier(Path(dossier) / "serveur.log") as url:
            parcourir(page, url, RACINE / "docs" / "images")


if __name__ == "__main__":
    main()
