"""`vigie tableau`: a board as a file on standard output, for a scheduler."""

import sys

import click

from data.langue import _
from vigie.sortie import ERREUR, ecrire, erreurs_expliquees, option_role


@click.command("tableau", help=_("Écrit un tableau de bord sur la sortie standard."))
@click.argument("nom")
@click.option(
    "--mois", metavar="AAAA-MM", help=_("Par défaut, le dernier mois écoulé des données.")
)
@click.option("--format", "format_", type=click.Choice(["html", "xlsx"]), default="html")
@option_role
def commande(nom: str, mois: str | None, format_: str, role: str) -> None:
    from dataclasses import replace

    from agent.tableaux import depot, export
    from agent.tableaux.mois import lire_mois
    from audit import porte
    from audit.contexte import Contexte
    from data.erreurs import Refus
    from garde_fous.acces.utilisateur import utilisateur_local
    from pages.vues_tableaux.document import FORMATS

    if sys.stdout.isatty():
        conseil = _("Envoyez la sortie dans un fichier : > tableau.{format}")
        raise click.UsageError(conseil.format(format=format_))
    with erreurs_expliquees():
        choisi = None if mois is None else lire_mois(mois)
        contexte = Contexte(replace(utilisateur_local(), role=role))
        try:
            tableau = depot.trouver(contexte.utilisateur, nom)
        except Refus as refus:
            porte.refuser(contexte, refus)
        octets, lues = export.exporter(contexte, tableau, choisi, FORMATS[format_])
        click.echo(octets, nl=False)
    # The file is whole and says which failed, but a scheduler should not send it unread.
    if pannes := [lue for lue in lues if lue.en_panne]:
        ecrire("\n".join(f"{lue.titre} : {lue.message}" for lue in pannes), err=True)
        sys.exit(ERREUR)
