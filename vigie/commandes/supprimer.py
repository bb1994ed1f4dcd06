"""`vigie supprimer`: deletes one table of an imported source."""

import click

from data.langue import _
from vigie.sortie import ecrire, erreurs_expliquees


@click.command("supprimer", help=_("Supprime une table d'une source importée."))
@click.option("--source", required=True, help=_("Source qui contient la table."))
@click.option("--table", required=True, help=_("Table à supprimer."))
def commande(source: str, table: str) -> None:
    from audit.administration import retours
    from audit.contexte import Contexte
    from garde_fous.acces.utilisateur import utilisateur_local

    with erreurs_expliquees():
        retours.supprimer_table(Contexte(utilisateur_local(), source), table)
    ecrire(_("La table « {nom} » est supprimée. La version précédente la garde.").format(nom=table))
