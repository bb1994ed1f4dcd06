"""Runs every `benchmarks/banc_*.py`, or those named, each in its own process and working folder."""

import multiprocessing
import os
import pkgutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.mesure import Mesure, executer_banc

BANCS = [
    module.name.removeprefix("banc_")
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.name.startswith("banc_")
]


def ligne(mesure: Mesure) -> str:
    valeur = f"{mesure.valeur:,.2f} {mesure.unite}"
    reference, cible = "", f"{mesure.cible:g} {mesure.unite}"
    if mesure.reference:
        valeur += f" (×{mesure.score:.2f})"
        reference, cible = f"{mesure.reference:,.2f} {mesure.unite}", f"×{mesure.cible:g}"
    tenue = "yes" if mesure.tenue else "**no**"
    return f"| {mesure.nom} | {valeur} | {reference} | {cible} | {tenue} |"


@click.command(help=__doc__)
@click.argument("noms", nargs=-1, type=click.Choice(BANCS))
def mesurer(noms: tuple[str, ...]) -> None:
    click.echo("| Measure | Result | Baseline | At most | Met |\n| --- | --- | --- | --- | --- |")
    tenues = True
    for nom in noms or BANCS:
        with TemporaryDirectory() as dossier:
            os.environ.update(VIGIE_DOSSIER=dossier, VIGIE_STOCKAGE="", MODEL="local")
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processus:
                for mesure in processus.submit(executer_banc, nom).result():
                    click.echo(ligne(mesure))
                    tenues &= mesure.tenue
    sys.exit(0 if tenues else 1)


if __name__ == "__main__":
    mesurer()
