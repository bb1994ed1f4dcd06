"""Measures the demo's FAQ search: one part of the cases sets the threshold, the other tests it.

Each line of CAS is {"moitie": "reglage" or "mesure", "question", "attendu": an id, or null for an
off-topic question}. The project's own cases, tests/cas/faq.jsonl, are model-labelled. Cases of
`mesure` that have guided a change must move to `reglage`, and new ones take their place.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from agent.connaissance import connaitre
from agent.faq.recherche import Documentation, documentation_de
from audit.contexte import Contexte
from audit.journal import stockage
from data.sources import source
from garde_fous.acces.utilisateur import utilisateur_local

OBJECTIF_DECLINEES = 0.95


@dataclass(frozen=True)
class QuestionDEssai:
    question: str
    attendu: str | None
    score: float
    rendues: list[str]

    def reussi(self, seuil: float) -> bool:
        if self.attendu is None:
            return self.score < seuil
        return self.score >= seuil and self.attendu in self.rendues


def essayer(documentation: Documentation, fichier: Path, moitie: str) -> list[QuestionDEssai]:
    essais = []
    for cas in map(json.loads, fichier.read_text(encoding="utf-8").splitlines()):
        if cas["moitie"] == moitie:
            trouvailles = documentation.classer(cas["question"])
            score = trouvailles[0].score if trouvailles else 0
            essais.append(
                QuestionDEssai(cas["question"], cas["attendu"], score, [t.id for t in trouvailles])
            )
    return essais


def taux(essais: Sequence[QuestionDEssai], seuil: float, *, hors_sujet: bool) -> float:
    issues = [e.reussi(seuil) for e in essais if (e.attendu is None) == hors_sujet]
    return sum(issues) / len(issues)


def choisir_le_seuil(essais: Sequence[QuestionDEssai]) -> float:
    """Among those that decline enough, the middle of the ones that do best on both counts."""
    merites = {
        seuil: declinees + taux(essais, seuil, hors_sujet=False)
        for seuil in (centiemes / 100 for centiemes in range(101))
        if (declinees := taux(essais, seuil, hors_sujet=True)) >= OBJECTIF_DECLINEES
    }
    return round(median(s for s in merites if merites[s] == max(merites.values())), 2)


@click.command(help=__doc__)
@click.argument("cas", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--modele", default="", help="An embedding model, for the semantic search.")
@click.option("--echecs", type=click.Choice(["reglage", "mesure"]), help="Lists a half's failures.")
def mesurer(cas: Path, modele: str, echecs: str | None) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as dossier:
        os.environ.update(VIGIE_DOSSIER=dossier, VIGIE_STOCKAGE="")
        connaissance = connaitre(Contexte(utilisateur_local(), source().nom))
        documentation = Documentation(documentation_de(connaissance).faq, modele)
        stockage.fermer()
    moities = {nom: essayer(documentation, cas, nom) for nom in ("reglage", "mesure")}
    seuil = choisir_le_seuil(moities["reglage"])
    click.echo(f"Threshold chosen on `reglage`: {seuil} (in the code: {documentation.seuil})")
    for nom, essais in moities.items():
        paraphrases = sum(essai.attendu is not None for essai in essais)
        click.echo(
            f"{nom}: {taux(essais, seuil, hors_sujet=False):.1%} of {paraphrases} paraphrases in "
            f"the top three, {taux(essais, seuil, hors_sujet=True):.1%} of "
            f"{len(essais) - paraphrases} off-topic questions declined"
        )
    for essai in moities.get(echecs or "", ()):
        if not essai.reussi(seuil):
            click.echo(f"{essai.score:.2f} {essai.question} {essai.attendu} {essai.rendues}")


if __name__ == "__main__":
    mesurer()
