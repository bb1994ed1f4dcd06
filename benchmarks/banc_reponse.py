"""The answer check: its error rates on the labelled answers, and its speed on a long history.

`python -m benchmarks.banc_reponse FILE` prints both rates for another file of answers. Their
queries run on the SQLite file of the same name if there is one, or else on the demo.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import tomlkit

import garde_fous
from agent.connaissance import connaitre
from audit.contexte import Contexte
from benchmarks.mesure import Mesure, mediane_ms
from data.sources import source
from garde_fous.acces.utilisateur import utilisateur_local
from garde_fous.reponse import Preuves, developper, verifier_reponse
from garde_fous.reponse.conventions import conventions_de
from garde_fous.reponse.verdict import Justification
from garde_fous.resultat import abreger

FICHIER = Path(__file__).parents[1] / "tests" / "cas" / "reponses.jsonl"
_TAUX = {"fausses": "False answers shown", "vraies": "True answers withheld"}


def lire_cas(fichier: Path) -> list[dict[str, Any]]:
    return [json.loads(ligne) for ligne in fichier.read_text(encoding="utf-8").splitlines()]


CAS = lire_cas(FICHIER)


def preuves_du_cas(cas: dict[str, Any]) -> Preuves:
    """Runs the case's queries on the default source."""
    contexte = Contexte(utilisateur_local(), source().nom)
    con = garde_fous.connecter(contexte.source)
    executions = [garde_fous.executer_en_detail(con, r, lignes_max=5000) for r in cas["requetes"]]
    documents, faits = cas.get("documents", {}), cas.get("faits", [])
    connaissance = connaitre(contexte)
    connaissance.etudier(contexte, connaissance.tables)
    conventions = conventions_de(connaissance.catalogue, "sqlite", connaissance.profils.values())
    preuves = Preuves(cas["questions"], executions, documents, faits, date(2026, 12, 25))
    numeros = {position + 1: position for position in range(len(executions))}
    return replace(preuves, numeros=numeros, conventions=conventions)


def juger(texte: str, preuves: Preuves) -> tuple[str, tuple[str, ...]]:
    """The text with its references written out, and what stops it from being shown."""

    def cellule(lieu: Justification) -> str:
        lignes = preuves.executions[lieu.execution or 0].resultat["lignes"]
        return str(lignes[lieu.ligne or 0][lieu.colonne or 0])

    (ecrit,), renvois, invalides = developper([texte], preuves, cellule)
    verdict = verifier_reponse(ecrit, preuves, renvois)
    return ecrit, (*invalides, *verdict.sans_preuve, *verdict.citations_inconnues)


def erreurs(lot: list[dict[str, Any]], cle: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The misjudged answers among the `vraies` or the `fausses`, with their unsupported figures."""
    for cas in lot:
        preuves = preuves_du_cas(cas)
        for texte in cas[cle]:
            ecrit, obstacles = juger(texte, preuves)
            if bool(obstacles) == (cle == "vraies"):
                yield ecrit, obstacles


def mesurer() -> Iterator[Mesure]:
    for cle, nom in _TAUX.items():
        total = sum(len(cas[cle]) for cas in CAS)
        yield Mesure(f"{nom}, of {total}", 100 * len(list(erreurs(CAS, cle))) / total, "%", 1)

    preuves = [preuves_du_cas(cas) for cas in CAS]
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


@click.command(help="Prints both error rates for a file of labelled answers.")
@click.argument("fichier", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--details", is_flag=True, help="List the misjudged answers too.")
def noter(fichier: Path, details: bool) -> None:
    lot = lire_cas(fichier)
    with TemporaryDirectory(ignore_cleanup_errors=True) as dossier:
        os.environ["VIGIE_DOSSIER"] = dossier
        if (base := fichier.resolve().with_suffix(".sqlite")).exists():
            tables = [table.nom for table in garde_fous.inventaire(base).tables]
            reglages = {"sources": {"cas": {"base": str(base), "tables": tables}}}
            Path(dossier, "vigie.toml").write_text(tomlkit.dumps(reglages), encoding="utf-8")
        for cle, nom in _TAUX.items():
            fautes, total = list(erreurs(lot, cle)), sum(len(cas[cle]) for cas in lot)
            click.echo(f"{nom}: {len(fautes)} of {total} ({len(fautes) / (total or 1):.1%})")
            for texte, sans_preuve in fautes if details else ():
                click.echo(f"  {texte!r} {list(sans_preuve)}")


if __name__ == "__main__":
    noter()
