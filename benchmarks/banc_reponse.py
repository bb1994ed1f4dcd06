"""The answer check: its error rates on the labelled answers, and its speed on a long history."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import garde_fous
from benchmarks.mesure import Mesure, mediane_ms
from garde_fous.reponse import Preuves, verifier_reponse
from garde_fous.resultat import abreger

FICHIER = Path(__file__).parents[1] / "tests" / "cas" / "reponses.jsonl"
CAS = [json.loads(ligne) for ligne in FICHIER.read_text(encoding="utf-8").splitlines()]


def preuves_du_cas(cas: dict[str, Any]) -> Preuves:
    """Runs the case's queries on the demo."""
    con = garde_fous.connecter("ventes")
    executions = [garde_fous.executer_en_detail(con, r, lignes_max=5000) for r in cas["requetes"]]
    documents, faits = cas.get("documents", {}), cas.get("faits", [])
    return Preuves(cas["questions"], executions, documents, faits, date(2026, 12, 25))


def mesurer() -> Iterator[Mesure]:
    preuves = [preuves_du_cas(cas) for cas in CAS]
    for cle, nom in (("fausses", "False answers shown"), ("vraies", "True answers withheld")):
        erreurs = [
            verifier_reponse(texte, preuve).conforme != (cle == "vraies")
            for cas, preuve in zip(CAS, preuves, strict=True)
            for texte in cas[cle]
        ]
        yield Mesure(f"{nom}, of {len(erreurs)}", 100 * sum(erreurs) / len(erreurs), "%", 1)

    # As in a conversation, earlier results are kept cut to what the model was sent.
    executions = [execution for preuve in preuves for execution in preuve.executions]
    passees = [replace(e, resultat=abreger(e.resultat, 50)) for e in executions[:29]]
    longue = max(executions, key=lambda execution: len(execution.resultat["lignes"]))
    questions = [cas["questions"][0] for cas in CAS[:30]]
    conversation = replace(preuves[0], questions=questions, executions=[*passees, longue])
    vraie = "La Bretagne fait 135 314 € en 2025 (95 commandes), devant le Grand Est (113 k€)."
    for nom, texte, cible in (("true", vraie, 5), ("false", f"{vraie} Soit 6 318 clients.", 20)):
        duree = mediane_ms(lambda texte=texte: verifier_reponse(texte, conversation))  # type: ignore[misc]
        yield Mesure(f"Checking a {nom} answer, 5,000 rows at the 30th turn", duree, "ms", cible)
