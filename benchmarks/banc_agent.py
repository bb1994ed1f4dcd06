"""A whole question against a bare ADK agent, 50 analysts at once, and memory over time."""

import asyncio
import gc
import sqlite3
import statistics
import time
from collections.abc import Awaitable, Iterable
from contextlib import closing
from typing import Any

import psutil
from google.adk.agents import LlmAgent
from google.adk.runners import InMemoryRunner
from google.genai import types

from agent import demander
from agent.modeles.choix import GEMINI_PAR_DEFAUT
from audit.consultation import recherche
from benchmarks.mesure import Mesure
from benchmarks.modele_simule import modele_simule, question_numero
from data.sources import source
from garde_fous.acces.utilisateur import Utilisateur
from vigie import SEUIL_DE_COLLECTE

ANALYSTES = 50
QUESTIONS_PAR_ANALYSTE = 6


def executer_sql(requete: str) -> dict[str, Any]:
    """Exécute un SELECT."""
    with closing(sqlite3.connect(source().base)) as base:
        return {"lignes": [list(ligne) for ligne in base.execute(requete).fetchmany(50)]}


async def _duree_ms(travail: Awaitable[object]) -> float:
    debut = time.perf_counter()
    await travail
    return (time.perf_counter() - debut) * 1000


async def _poser(numero: int, analyste: str = "banc") -> str:
    """Fails unless the answer is this question's own."""
    _, etat = await demander(question_numero(numero), utilisateur=Utilisateur(analyste, "analyste"))
    assert etat["statut"] == "repondu", etat
    assert sum(nombre for _, nombre in etat["dernier_resultat"]["lignes"]) == numero
    return str(etat["trace"])


async def _question_entiere() -> list[Mesure]:
    runner = InMemoryRunner(LlmAgent(name="nu", model=GEMINI_PAR_DEFAUT, tools=[executer_sql]))

    async def nue(numero: int) -> None:
        session = await runner.session_service.create_session(app_name=runner.app_name, user_id="a")
        message = types.UserContent(question_numero(numero))
        async for _ in runner.run_async(user_id="a", session_id=session.id, new_message=message):
            pass

    paires = [(await _duree_ms(_poser(n)), await _duree_ms(nue(n))) for n in range(100, 200)]
    vigie, nu = map(statistics.median, zip(*paires[10:], strict=True))
    appels = [e for e in recherche.histoire(await _poser(99)) if e.evenement.type == "appel_modele"]
    return [
        Mesure("Whole question, instant model, against a bare ADK agent", vigie, "ms", 1.7, nu),
        Mesure("Model calls for a plain question", len(appels), "calls", 2),
    ]


async def _analyste(rang: int) -> list[float]:
    numeros = range(1000 + 10 * rang, 1000 + 10 * rang + QUESTIONS_PAR_ANALYSTE)
    return [await _duree_ms(_poser(numero, f"analyste-{rang}")) for numero in numeros]


def _p95(durees: list[float]) -> float:
    return statistics.quantiles(durees, n=20, method="inclusive")[-1]


async def _affluence() -> list[Mesure]:
    await _poser(1)
    seul = await _analyste(ANALYSTES)
    avant, _ = recherche.compter(recherche.FiltreDuJournal())
    series = await asyncio.gather(*(_analyste(rang) for rang in range(ANALYSTES)))
    durees = [duree for serie in series for duree in serie]
    # The question, two model calls, the tool call, the query and the answer.
    perdus = abs(avant + 6 * len(durees) - recherche.compter(recherche.FiltreDuJournal())[0])
    return [
        Mesure("50 analysts at once against one, p95", _p95(durees), "ms", 1.5, _p95(seul)),
        Mesure("Events lost among them", perdus, "events", 0),
    ]


def _memoire_mo() -> float:
    gc.collect()
    processus = psutil.Process()
    travailleurs = [p for p in processus.children() if "multiprocessing" not in str(p.cmdline())]
    return sum(p.memory_info().rss for p in (processus, *travailleurs)) / 2**20


async def _endurance() -> list[Mesure]:
    releves = []
    for numero in range(1, 2001):
        await _poser(numero, f"endurance-{numero % 20}")
        releves += [_memoire_mo()] if numero in (200, 2000) else []
    return [Mesure("Memory after 2,000 questions against 200", releves[1], "MB", 1.2, releves[0])]


def mesurer() -> Iterable[Mesure]:
    with modele_simule():
        yield from asyncio.run(_endurance())
        yield from asyncio.run(_question_entiere())
    # A crowd means a server, so the collector is set as `vigie` sets it.
    gc.set_threshold(SEUIL_DE_COLLECTE)
    with modele_simule(delai_s=1):
        yield from asyncio.run(_affluence())
