"""The audit log at a million events: every view and filter, verification, export and append."""

import multiprocessing
import os
import random
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import psutil

from agent.question import quotas
from audit.consultation import alertes, export, lectures, recherche, revue, synthese
from audit.consultation.recherche import FiltreDuJournal
from audit.contexte import Contexte
from audit.journal import integrite, journal
from audit.journal.index import TOUTE
from benchmarks import faux_journal
from benchmarks.mesure import Mesure, duree_ms, mediane_ms
from data.environnement import dossier
from garde_fous.acces.utilisateur import Utilisateur

EVENEMENTS = 1_000_000
_FUSEAU = ZoneInfo("Europe/Paris")
_AUDITEUR = Utilisateur("auditeur", "auditeur")
_MINUIT = datetime.now(_FUSEAU).replace(hour=0, minute=0, second=0, microsecond=0)
_COMMUNS = [
    FiltreDuJournal(),
    FiltreDuJournal(debut=_MINUIT - timedelta(30)),
    FiltreDuJournal(debut=_MINUIT - timedelta(300), fin=_MINUIT - timedelta(240)),
    FiltreDuJournal(utilisateur=faux_journal.UTILISATEURS[7]),
    FiltreDuJournal(source="nord"),
]
_TOUS = [
    *_COMMUNS,
    FiltreDuJournal(issue="refus"),
    FiltreDuJournal(regle=faux_journal.REGLES[0]),
    FiltreDuJournal(table=faux_journal.TABLES[3]),
    FiltreDuJournal(colonne=faux_journal.COLONNES[0]),
    # Words in most events, in few and in none, and the start of a thousand words.
    *(
        FiltreDuJournal(texte=texte)
        for texte in ("total", "select region total", "mot2999", "absent", "mot2*")
    ),
    FiltreDuJournal(
        source="sud", table=faux_journal.TABLES[1], issue="repondu", texte="total ventes"
    ),
]


def _liste(filtre: FiltreDuJournal, page: int = 1, **criteres: Any) -> None:
    entrees = recherche.chercher(replace(filtre, **criteres), page).entrees
    recherche.histoires({entree.trace for entree in entrees})


def _refus(filtre: FiltreDuJournal) -> None:
    filtre = replace(filtre, types=("refus",))
    revue.bilan(filtre)
    recherche.plus_recente(replace(filtre, verdict="a_revoir"))
    _liste(filtre)


def _masques(filtre: FiltreDuJournal) -> None:
    synthese.masques(filtre)
    _liste(filtre, types=("requete", "refus"), colonne=TOUTE)


def _sorties(filtre: FiltreDuJournal) -> None:
    synthese.sorties(filtre)
    _liste(filtre, types=("export", "appel_service"))


def _avis(filtre: FiltreDuJournal) -> None:
    synthese.avis(filtre)
    _liste(filtre, types=("avis",), dernier_avis=True)


def _ensemble(filtre: FiltreDuJournal) -> None:
    synthese.vue_d_ensemble(filtre, _FUSEAU)
    alertes.ouvertes()


def _lectures(filtre: FiltreDuJournal) -> None:
    deduites, _incomplet = lectures.dernieres_deduites(filtre)
    if filtre.lue or filtre.utilisateur:
        lectures.bilans(filtre, deduites)
    _liste(lectures.recentes(filtre))


_VUES: dict[str, tuple[Callable[[FiltreDuJournal], object], list[FiltreDuJournal]]] = {
    "overview and alerts": (_ensemble, _COMMUNS),
    "questions": (partial(_liste, questions=True), _TOUS),
    "questions, page 200": (partial(_liste, page=200, questions=True), _COMMUNS),
    "queries": (
        partial(_liste, types=("requete", "refus", "echec"), origines=recherche.ORIGINES_DEMANDEES),
        _TOUS,
    ),
    "refusals and review": (
        _refus,
        [*_TOUS, FiltreDuJournal(verdict="a_tort"), FiltreDuJournal(verdict="a_examiner")],
    ),
    "who read": (
        _lectures,
        [
            *_COMMUNS,
            FiltreDuJournal(lue=faux_journal.TABLES[3]),
            FiltreDuJournal(lue=f"{faux_journal.TABLES[3]}.region"),
        ],
    ),
    "masked columns": (_masques, _COMMUNS),
    "unanswered questions": (synthese.sujets_sans_reponse, _COMMUNS),
    "feedback": (_avis, _COMMUNS),
    "what left": (_sorties, _COMMUNS),
    "costs": (partial(synthese.depenses, fuseau=_FUSEAU), _COMMUNS),
    "all events": (_liste, _TOUS),
}


def _dessiner(vue: Callable[[FiltreDuJournal], object], filtre: FiltreDuJournal) -> None:
    synthese.valeurs_de_filtre()
    vue(filtre)


def mesurer_vues(magasin: str = "SQLite") -> Iterator[Mesure]:
    for nom, (vue, filtres) in _VUES.items():
        pire = max(mediane_ms(partial(_dessiner, vue, filtre), 3) for filtre in filtres)
        yield Mesure(
            f"Audit view on {magasin}: {nom}, slowest of {len(filtres)} filters", pire, "ms", 300
        )


def _ajout_ms() -> float:
    """The mean over whole questions, so that checkpoints and index merges count."""
    hasard, durees = random.Random(1), []
    for _ in range(150):
        contexte = Contexte(Utilisateur("analyste", "analyste"), "nord", modele="grand-modele")
        quotas.verifier_quotas(contexte)
        for evenement in faux_journal.histoire(hasard):
            durees.append(duree_ms(partial(journal.inscrire, contexte, evenement)))
    return statistics.mean(durees)


def mesurer_ajout() -> Mesure:
    plein = dossier()
    durees: dict[bool, list[float]] = {True: [], False: []}
    for tour in range(10):
        vide = tour % 2 == 0
        os.environ["VIGIE_DOSSIER"] = str(plein / f"vide{tour}" if vide else plein)
        durees[vide].append(_ajout_ms())
    grand, petit = statistics.median(durees[False]), statistics.median(durees[True])
    return Mesure("Audit append, against an empty store", grand, "ms", 1.2, petit)


def _exporter(format_: export.Format, filtre: FiltreDuJournal) -> None:
    with Path(os.devnull).open("wb") as flux:
        export.exporter(_AUDITEUR, filtre, format_, flux)


def _pic_de_memoire(nom: str, action: Callable[[], object]) -> Mesure:
    """Runs `action` in a new process, and samples its whole resident memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as groupe:
        processus = psutil.Process(groupe.submit(os.getpid).result())
        debut, pic = time.perf_counter(), 0
        travail: Future[object] = groupe.submit(action)
        while not travail.done():
            pic = max(pic, processus.memory_info().rss)
            time.sleep(0.02)
        travail.result()
    return Mesure(
        f"{nom}: peak memory (took {time.perf_counter() - debut:.0f} s)", pic / 1e6, "MB", 200
    )


def mesurer_flux() -> Iterator[Mesure]:
    yield _pic_de_memoire("Audit verification", integrite.verifier)
    yield _pic_de_memoire(
        "Audit export, all as JSON Lines", partial(_exporter, "jsonl", FiltreDuJournal())
    )
    yield _pic_de_memoire("Audit export, a month as CSV", partial(_exporter, "csv", _COMMUNS[1]))
    yield _pic_de_memoire("Audit export, a month as XLSX", partial(_exporter, "xlsx", _COMMUNS[1]))


def mesurer() -> Iterable[Mesure]:
    faux_journal.remplir(EVENEMENTS)
    yield from mesurer_vues()
    yield from mesurer_flux()
    yield mesurer_ajout()
