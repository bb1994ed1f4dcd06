"""`vigie droits`: the GRANTs of a least-privilege PostgreSQL role, and what the current one has."""

from dataclasses import asdict

import click

from data.langue import _
from vigie.sortie import ecrire, ecrire_json, erreurs_expliquees, option_json


@click.command("droits", help=_("Écrit les GRANT d'un rôle PostgreSQL limité à la politique."))
@click.option("--source", default="", help=_("Nom de la source."))
@click.option("--role", default="vigie_lecture", help=_("Nom du rôle PostgreSQL à créer."))
@option_json
def commande(source: str, role: str, en_json: bool) -> None:
    import garde_fous

    with erreurs_expliquees(en_json):
        bilan = garde_fous.privileges(garde_fous.connecter(source), role)
    if en_json:
        ecrire_json(asdict(bilan))
        return
    ecrire(bilan.grants.rstrip())
    if bilan.excedents:
        ecrire(_("Attention : le rôle actuel a plus de droits qu'il n'en faut."), err=True)
    for excedent in bilan.excedents:
        ecrire(f"- {excedent}", err=True)
