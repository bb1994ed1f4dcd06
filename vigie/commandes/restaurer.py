"""`vigie restaurer`: brings back an earlier version of an imported source."""

import click

from data.langue import _
from vigie.commandes.importer import ecrire_le_rapport
from vigie.sortie import ecrire, ecrire_json, erreurs_expliquees, option_json


@click.command("restaurer", help=_("Ramène une source importée à sa version précédente."))
@click.option("--source", required=True, help=_("Source à restaurer."))
@click.option("--version", "numero", type=int, help=_("Numéro d'une autre version gardée."))
@click.option("--liste", is_flag=True, help=_("Liste les versions, sans rien changer."))
@option_json
def commande(source: str, numero: int | None, liste: bool, en_json: bool) -> None:
    from audit.administration import retours
    from audit.contexte import Contexte
    from data.formats import formater_instant
    from garde_fous.acces.utilisateur import utilisateur_local

    with erreurs_expliquees(en_json):
        contexte = Contexte(utilisateur_local(), source)
        if not liste:
            ecrire_le_rapport(source, retours.restaurer(contexte, numero), en_json=en_json)
            return
        versions = []
        for version in retours.lister(contexte):
            contenu = retours.contenu(contexte, version)
            tables = {nom: table.lignes for nom, table in contenu.tables.items()} if contenu else {}
            versions.append((version, tables))
    if en_json:
        ecrire_json(
            [
                {
                    "version": v.numero,
                    "date": v.ecrite_le.isoformat(),
                    "annulee": v.annulee,
                    "lignes": t,
                }
                for v, t in versions
            ]
        )
        return
    for version, tables in versions:
        instant = formater_instant(version.ecrite_le.astimezone())
        lignes = ", ".join(f"{nom} ({nombre})" for nom, nombre in tables.items())
        ecrire(f"{version.numero}  {instant}  {lignes}  {_('annulée') * version.annulee}".rstrip())
    if not versions:
        ecrire(_("La source « {nom} » n'a pas de version précédente.").format(nom=source), err=True)
