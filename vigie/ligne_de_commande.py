"""The `vigie` group. Each module of `vigie.commandes` adds its `commande` to it."""

import pkgutil
from importlib import import_module

import click

from data.langue import _
from vigie import commandes


@click.group(
    invoke_without_command=True,
    help=_("Interrogez vos données en français ou en anglais. Sans commande, ouvre l'atelier."),
)
@click.option("--port", type=click.IntRange(1, 65535), help=_("Port de l'atelier (8501)."))
@click.option("--adresse", help=_("Adresse d'écoute (127.0.0.1)."))
@click.version_option(package_name="vigie-sql", prog_name="vigie")
@click.pass_context
def vigie(contexte: click.Context, port: int | None, adresse: str | None) -> None:
    if contexte.invoked_subcommand is None:
        from vigie.lanceur import lancer

        lancer(port, adresse)


for module in pkgutil.iter_modules(commandes.__path__, f"{commandes.__name__}."):
    vigie.add_command(import_module(module.name).commande)
