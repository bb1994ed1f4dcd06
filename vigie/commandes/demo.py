"""`vigie demo`: fills the audit page with real activity."""

import click

from data.langue import _
from vigie.sortie import ecrire, erreurs_expliquees


@click.command(
    "demo", help=_("Joue des questions et des requêtes sous plusieurs rôles, marquées « démo ».")
)
def commande() -> None:
    from vigie import scenario

    with erreurs_expliquees():
        for source, scene in scenario.scenes():
            for texte, statut in scenario.jouer(source, scene):
                ecrire(f"{statut:<11}{scene.role:<19}{texte}")
    ecrire(_("C'est journalisé : lancez vigie, puis ouvrez la page Audit."), err=True)
