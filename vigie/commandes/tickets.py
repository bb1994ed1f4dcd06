"""`vigie tickets`."""

import click

from data.langue import _
from vigie.sortie import ecrire, ecrire_json, erreurs_expliquees, option_json


@click.command("tickets", help=_("Liste les tickets, du plus récent au plus ancien."))
@option_json
def commande(en_json: bool) -> None:
    from textwrap import indent

    from agent.atelier import tickets
    from data.formats import formater_instant
    from garde_fous.acces.utilisateur import utilisateur_local

    with erreurs_expliquees(en_json):
        tous = tickets.lister(utilisateur_local(), tous=True)
    if en_json:
        internes = {"id", "rang", "trace"}
        ecrire_json([{"id": t.numero} | t.model_dump(mode="json", exclude=internes) for t in tous])
        return
    if not tous:
        ecrire(_("Aucun ticket."), err=True)
    for ticket in tous:
        etat, instant = _(tickets.ETATS[ticket.etat]), formater_instant(ticket.cree.astimezone())
        ecrire(f"{ticket.numero}  {etat}  {instant}  {ticket.utilisateur} <{ticket.email}>")
        ecrire(indent(ticket.resume, "    "))
        if ticket.reponse:
            ecrire(indent(ticket.reponse, "    > "))
