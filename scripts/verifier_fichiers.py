"""Imports each file of a folder, and compares the result with the folder's `attendu.json`.

python -m scripts.verifier_fichiers FOLDER
"""

import json
import os
import sys
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import duckdb

from audit.administration.imports import importer
from audit.contexte import Contexte
from audit.journal import stockage
from data.erreurs import ErreurVigie
from data.importation.lecture import lire_fichier
from data.importation.modeles import Options, TableRapportee
from data.sources import source
from garde_fous.acces.utilisateur import utilisateur_local


def en_json(valeur: Any) -> Any:
    if isinstance(valeur, Decimal | float):
        return round(float(valeur), 6)
    return valeur.isoformat() if hasattr(valeur, "isoformat") else valeur


def mesurer(critere: str, attendu: Any, valeurs: list[Any]) -> Any:
    pleines = [valeur for valeur in valeurs if valeur is not None]
    mesures = {
        "vides": lambda: len(valeurs) - len(pleines),
        "premiere": lambda: pleines[0],
        "distinctes": lambda: len(set(pleines)),
        "contient": lambda: attendu if attendu in pleines else None,
        "somme": lambda: sum(pleines),
        "min": lambda: min(pleines),
        "max": lambda: max(pleines),
    }
    return en_json(mesures[critere]())  # type: ignore[no-untyped-call]


def ecarts(table: TableRapportee, lignes: list[Any], attendu: dict[str, Any]) -> Iterator[str]:
    noms, types = list(table.types), list(table.types.values())
    for critere, obtenu in (("lignes", len(lignes)), ("colonnes", len(noms))):
        if obtenu != attendu[critere]:
            yield f"{critere}: {obtenu}, expected {attendu[critere]}"
    # A two-row header puts its group's name first; an unnamed column may get any name.
    for nom, entete in zip(noms, attendu["entete"], strict=False):
        if not nom.endswith(entete):
            yield f"name: {nom!r}, expected {entete!r}"
    for verification in attendu["verifications"]:
        position = verification["position"]
        if types[position] != verification["type"]:
            yield f"{noms[position]}: {types[position]}, expected {verification['type']}"
            continue
        for critere in verification.keys() - {"nom", "position", "type"}:
            voulu = verification[critere]
            if (obtenu := mesurer(critere, voulu, [ligne[position] for ligne in lignes])) != voulu:
                yield f"{noms[position]}, {critere}: {obtenu!r}, expected {voulu!r}"


def verifier(fichier: Path, attendu: dict[str, Any], nom_source: str) -> Iterator[str]:
    try:
        lecture = lire_fichier(fichier, Options())
        tables = importer(Contexte(utilisateur_local(), nom_source), [lecture]).tables
    except ErreurVigie as cause:
        yield str(cause)
        return
    feuilles = list(attendu.get("feuilles", {"": attendu}).values())
    if len(tables) != len(feuilles):
        yield f"{len(tables)} tables, expected {len(feuilles)}"
    with duckdb.connect(source(nom_source).base, read_only=True) as connexion:
        for table, feuille in zip(tables, feuilles, strict=False):
            yield from ecarts(table, connexion.table(table.nom).fetchall(), feuille)


@click.command(help=__doc__)
@click.argument("dossier", type=click.Path(exists=True, file_okay=False, path_type=Path))
def principal(dossier: Path) -> None:
    attendus = json.loads((dossier / "attendu.json").read_text(encoding="utf-8"))["fichiers"]
    justes = 0
    with TemporaryDirectory() as travail:
        os.environ.update(VIGIE_DOSSIER=travail, VIGIE_STOCKAGE="")
        for numero, (nom, attendu) in enumerate(attendus.items()):
            fautes = list(verifier(dossier / nom, attendu, f"essai_{numero}"))
            click.echo("\n  ".join([f"{'WRONG' if fautes else 'ok':5} {nom}", *fautes]))
            justes += not fautes
        stockage.fermer()
    click.echo(f"{justes} of {len(attendus)} files read as expected")
    sys.exit(justes != len(attendus))


if __name__ == "__main__":
    principal()
