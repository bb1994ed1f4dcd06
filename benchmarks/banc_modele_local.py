"""A warm question on the demo with the local model: reading, query, log and answer check."""

import asyncio
import os
import statistics
import time
from collections.abc import Iterator

import agent
from agent.evaluation import lire_cas
from benchmarks.mesure import Mesure
from data.environnement import RACINE


async def _durees_ms(questions: list[str]) -> list[float]:
    durees = []
    for question in questions:
        debut = time.perf_counter()
        _texte, etat = await agent.demander(question)
        durees.append((time.perf_counter() - debut) * 1000)
        if etat["statut"] != "repondu":
            raise RuntimeError(f"{question}: {etat['statut']}")
    return durees


def mesurer() -> Iterator[Mesure]:
    os.environ.update(MODEL="local", VIGIE_AUJOURDHUI="2026-12-25")
    cas = lire_cas(RACINE / "tests" / "cas" / "questions.jsonl")
    questions = [un_cas.question for un_cas in cas if un_cas.niveau == "courant"]
    chaudes = asyncio.run(_durees_ms(questions * 3))[len(questions) :]
    yield Mesure("Warm question, local model, median", statistics.median(chaudes), "ms", 100)
