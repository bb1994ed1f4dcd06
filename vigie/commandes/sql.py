"""`vigie sql`: one query through the audited door."""

import json
from dataclasses import replace
from typing import Any

import click

from data.langue import _, ngettext
from vigie.sortie import (
    AVEC_TEXTE_LIBRE,
    ecrire,
    ecrire_json,
    erreurs_expliquees,
    option_json,
    option_role,
    texte_libre,
)


def _cellule(valeur: Any) -> str:
    if isinstance(valeur, str):
        return " ".join(valeur.splitlines())
    return "NULL" if valeur is None else json.dumps(valeur, ensure_ascii=False)


def _en_tableau(colonnes: list[str], lignes: list[list[Any]]) -> str:
    """Values as the query gave them, numbers to the right."""
    cellules = [list(map(_cellule, ligne)) for ligne in (colonnes, *lignes)]
    largeurs = [min(max(map(len, colonne)), 60) for colonne in zip(*cellules, strict=True)]
    cellules.insert(1, ["-" * largeur for largeur in largeurs])
    sens = [
        ">" if any(isinstance(ligne[i], int | float) for ligne in lignes) else "<"
        for i in range(len(colonnes))
    ]
    return "\n".join(
        "  ".join(f"{texte:{sens[i]}{largeurs[i]}}" for i, texte in enumerate(ligne)).rstrip()
        for ligne in cellules
    )


@click.command(
    "sql",
    help=_("Exécute un SELECT sous la politique de la source, et le journalise."),
    context_settings=AVEC_TEXTE_LIBRE,
)
@click.argument("requete", callback=texte_libre)
@click.option("--source", default="", help=_("Nom de la source."))
@click.option(
    "--lignes",
    type=click.IntRange(1, 100_000),
    default=5000,
    help=_("Nombre maximal de lignes (5000)."),
)
@option_role
@option_json
def commande(requete: str, source: str, lignes: int, role: str, en_json: bool) -> None:
    from audit import porte
    from audit.contexte import Contexte
    from garde_fous.acces.utilisateur import utilisateur_local

    with erreurs_expliquees(en_json):
        contexte = Contexte(replace(utilisateur_local(), role=role), source)
        execution = porte.executer(contexte, requete, origine="analyste", lignes_max=lignes)
    resultat = execution.resultat
    remarques = [avertissement.message for avertissement in execution.avertissements]
    if en_json:
        ecrire_json(resultat)
    else:
        ecrire(_en_tableau(resultat["colonnes"], resultat["lignes"]))
        if masquees := resultat["colonnes_masquees"]:
            remarques.append(_("Masqué : {colonnes}.").format(colonnes=", ".join(masquees)))
        if resultat["tronque"]:
            nombre = len(resultat["lignes"])
            coupe = ngettext(
                "Résultat coupé à {nombre} ligne.", "Résultat coupé à {nombre} lignes.", nombre
            )
            remarques.append(coupe.format(nombre=nombre))
    for remarque in remarques:
        ecrire(remarque, err=True)
