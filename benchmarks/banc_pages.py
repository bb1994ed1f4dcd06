"""Drawing the analyst's page in Chromium."""

import asyncio
import statistics
from collections.abc import Iterable

from playwright.sync_api import Browser, sync_playwright

from agent import demander
from benchmarks.mesure import Mesure, duree_ms
from data.environnement import dossier
from tests.outillage.navigateur import FINIE, OPTIONS, chemin_chromium, cookie_du_proprietaire
from tests.outillage.serveur import atelier

QUESTIONS = ("CA par région", "CA par mois en 2026", "nombre de clients", "top 5 produits")


async def _conversation(tours: int) -> str:
    conversation = None
    for rang in range(-tours, 0):
        _, etat = await demander(QUESTIONS[rang % len(QUESTIONS)], conversation=conversation)
        conversation = etat["conversation"]
    return str(conversation)


def _affichage_ms(navigateur: Browser, url: str, repere: str) -> float:
    with navigateur.new_context(locale="fr-FR") as contexte:
        contexte.add_cookies([cookie_du_proprietaire()])
        page = contexte.new_page()

        def afficher() -> None:
            page.goto(url)
            page.locator(FINIE).locator(repere).first.wait_for()

        return duree_ms(afficher)


def mesurer() -> Iterable[Mesure]:
    conversations = [asyncio.run(_conversation(tours)) for tours in (50, 5)]
    with sync_playwright() as playwright:
        chromium = chemin_chromium(playwright)
        navigateur = playwright.chromium.launch(executable_path=chromium, args=OPTIONS)
        with atelier(dossier() / "serveur.log") as url:
            longue, courte = (
                statistics.median(
                    _affichage_ms(navigateur, f"{url}/?c={id_}", ".vigie-reponse") for _ in range(5)
                )
                for id_ in conversations
            )
        yield Mesure("Redrawing 50 turns against 5", longue, "ms", 2, courte)
