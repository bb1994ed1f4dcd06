"""A whole "why" question, against one grouped query for each axis through the same door."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from agent.agent import demander
from audit import porte
from audit.contexte import Contexte
from benchmarks.banc_import import LIGNES, par_vigie
from benchmarks.mesure import Mesure, en_alternance
from data.importation.colonnes import SANS_BARRE
from garde_fous.acces.utilisateur import utilisateur_local

# With the number of values of each.
AXES = {
    "Région": 12,
    "Agence": 60,
    "Canal": 4,
    "Segment": 5,
    "Famille": 20,
    "Marque": 80,
    "Produit": 500,
    "Client": 1500,
}


def ecrire(fichier: Path) -> None:
    """Two months of sales, so that the question reads every row."""
    axes = ", ".join(f"'{nom} ' || hash(i, '{nom}') % {n} AS \"{nom}\"" for nom, n in AXES.items())
    duckdb.execute(SANS_BARRE).execute(
        f"COPY (SELECT DATE '2025-10-01' + (hash(i) % 61)::INT AS \"Date\", {axes}, "
        f'hash(i, 1) % 50000 / 100 AS "Montant" FROM range({LIGNES}) t(i)) TO $fichier',
        {"fichier": str(fichier)},
    )


def expliquer() -> None:
    question = "Pourquoi le montant a baissé en novembre 2025 par rapport à octobre 2025 ?"
    texte, etat = asyncio.run(demander(question, source="ecarts"))
    if etat["statut"] != "repondu" or not all(axe in texte for axe in AXES):
        raise RuntimeError(f"Not every axis was tried: {texte}")


def grouper() -> None:
    contexte = Contexte(utilisateur_local(), "ecarts")
    for axe in AXES:
        requete = f'SELECT "{axe}", SUM("Montant") FROM ventes GROUP BY 1'
        porte.executer(contexte, requete, origine="catalogue")


def mesurer() -> Iterator[Mesure]:
    with TemporaryDirectory() as dossier:
        ecrire(fichier := Path(dossier, "ventes.csv"))
        par_vigie(fichier, "ecarts")
    expliquer()  # Profiles the table.
    duree, reference = en_alternance(expliquer, grouper, 15)
    yield Mesure("A change broken down over 1,000,000 rows and 8 axes", duree, "ms", 3, reference)
