"""`vigie importer`: makes a source of files, or registers a database."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from data.erreurs import ErreurVigie
from data.importation.modeles import (
    SEPARATEURS,
    TYPES,
    ErreurImport,
    FichierLu,
    Marque,
    Options,
    OrdreDates,
    Rapport,
    TypeImporte,
)
from data.langue import _, ngettext
from vigie.sortie import ecrire, ecrire_json, erreurs_expliquees, option_json

if TYPE_CHECKING:
    from data.importation.plan import Choix


def _separateur(_contexte: click.Context, _option: object, valeur: str | None) -> str | None:
    signe = {**SEPARATEURS, "\\t": "\t"}.get(valeur or "", valeur)
    if signe is not None and (len(signe.encode()) != 1 or signe in '"\r\n'):
        message = _("donnez un seul caractère ASCII, ou l'un de ces noms : {noms}")
        raise click.BadParameter(message.format(noms=", ".join(SEPARATEURS)))
    return signe


def _types(_c: click.Context, _option: object, valeurs: Sequence[str]) -> dict[str, TypeImporte]:
    types = {}
    for valeur in valeurs:
        colonne, _egal, nom = valeur.rpartition("=")
        if not colonne or nom not in TYPES:
            message = _("écrivez COLONNE=TYPE, avec l'un de ces types : {noms}")
            raise click.BadParameter(message.format(noms=", ".join(TYPES)))
        types[colonne] = nom
    return types


@click.command(
    "importer",
    help=_(
        "Fait une source de fichiers CSV, Excel ou Parquet, ou enregistre une base SQLite, DuckDB, "
        "PostgreSQL ou Trino."
    ),
)
@click.argument("fichiers", nargs=-1, type=click.Path(path_type=Path))
@click.option("--source", required=True, help=_("Source à créer ou à compléter."))
@click.option("--variable", help=_("Variable d'environnement qui contient l'adresse d'un serveur."))
@click.option("--masquer", multiple=True, metavar="COLONNE", help=_("Masque cette colonne."))
@click.option(
    "--ajouter", is_flag=True, help=_("Ajoute les lignes à la table qui a les mêmes colonnes.")
)
@click.option(
    "--remplacer",
    is_flag=True,
    help=_("Remplace la table qui a les mêmes colonnes, quel que soit son nom."),
)
@click.option(
    "--remplacer-periode",
    is_flag=True,
    help=_("Ajoute les lignes, à la place de celles des mêmes dates."),
)
@click.option(
    "--periode",
    type=click.DateTime(["%Y-%m-%d"]),
    nargs=2,
    metavar="AAAA-MM-JJ AAAA-MM-JJ",
    help=_("De même, en donnant le premier et le dernier jour."),
)
@click.option(
    "--doublons",
    type=click.Choice(["garder", "ignorer"]),
    help=_("Sort des lignes qu'un autre fichier a déjà données."),
)
@click.option(
    "--separer", is_flag=True, help=_("Fait une table de chaque fichier et de chaque feuille.")
)
@click.option(
    "--oublier", is_flag=True, help=_("Ne reprend pas les options de l'import précédent.")
)
@click.option(
    "--type",
    "types",
    multiple=True,
    metavar="COLONNE=TYPE",
    callback=_types,
    help=_("Impose un type : {noms}.").format(noms=", ".join(TYPES)),
)
@click.option("--table", default="", help=_("Nom de la table, au lieu de celui du fichier."))
@click.option("--feuille", "feuilles", multiple=True, help=_("Ne lit que cette feuille."))
@click.option("--separateur", callback=_separateur, help=_("Caractère qui sépare les colonnes."))
@click.option("--sans-guillemets", is_flag=True, help=_("Lit les guillemets comme du texte."))
@click.option(
    "--ligne-entete", type=click.IntRange(0), help=_("Ligne de l'en-tête ; 0 s'il n'y en a pas.")
)
@click.option("--hauteur-entete", type=click.IntRange(1), help=_("Nombre de lignes de l'en-tête."))
@click.option(
    "--lignes-longues",
    type=click.Choice(["garder", "ignorer"]),
    help=_("Sort des lignes qui ont plus de champs que l'en-tête."),
)
@click.option("--tout-garder", is_flag=True, help=_("Garde les lignes de total et les notes."))
@click.option(
    "--sans-totaux",
    is_flag=True,
    help=_("Écarte aussi les lignes qui ne font que ressembler à des totaux."),
)
@click.option(
    "--libelles",
    type=click.Choice(["recopier", "laisser"]),
    help=_("Recopie ou non vers le bas un libellé écrit une fois par groupe."),
)
@click.option(
    "--cote-a-cote",
    type=click.Choice(["separer", "reunir"]),
    help=_("Sépare ou non les tableaux qu'une colonne vide sépare."),
)
@click.option(
    "--sans-depliage",
    is_flag=True,
    help=_("Ne crée pas la vue qui déplie les périodes en colonnes."),
)
@click.option(
    "--decimale", type=click.Choice(get_args(Marque)), help=_("Signe décimal de 1,234 ou 1.234.")
)
@click.option(
    "--ordre-dates",
    type=click.Choice(get_args(OrdreDates)),
    help=_("Jour en premier (jma) ou mois en premier (mja) dans 03/04/2025."),
)
@option_json
def commande(
    fichiers: Sequence[Path],
    source: str,
    variable: str | None,
    masquer: Sequence[str],
    en_json: bool,
    **reglages: Any,
) -> None:
    if bool(fichiers) == bool(variable):
        raise click.UsageError(_("Donnez soit des fichiers, soit --variable."))
    with erreurs_expliquees(en_json):
        choix, oublier = _choix(reglages), reglages.pop("oublier")
        try:
            options = Options(**reglages)
            rapport = _importer(
                fichiers, source, variable, masquer, options, choix, oublier=oublier
            )
        except ErreurImport as cause:
            conseil = _avec_option(cause.conseil, cause.option)
            raise ErreurVigie(cause.code, cause.message, conseil) from cause
        ecrire_le_rapport(source, rapport, en_json=en_json)


def _choix(reglages: dict[str, Any]) -> "Choix":
    """Takes its options out of `reglages`."""
    from data.importation.plan import Choix, Mode

    jours = [instant.date() for instant in reglages.pop("periode") or ()]
    demandes: dict[Mode, bool] = {
        "periode": reglages.pop("remplacer_periode") or bool(jours),
        "ajouter": reglages.pop("ajouter"),
        "remplacer": reglages.pop("remplacer"),
    }
    modes = [mode for mode, demande in demandes.items() if demande]
    if demandes["remplacer"] and len(modes) > 1:
        raise click.UsageError(_("--remplacer ne va ni avec --ajouter ni avec une période."))
    return Choix(
        mode=modes[0] if modes else None,
        separer=reglages.pop("separer"),
        doublons=reglages.pop("doublons"),
        periode=(min(jours), max(jours)) if jours else None,
    )


def ecrire_le_rapport(source: str, rapport: Rapport, *, en_json: bool) -> None:
    from audit.administration.comptes_rendus import Changement, lecteurs

    avertissements = [_avec_option(str(r), r.option) for r in rapport.remarques]
    evolutions = rapport.evolutions if isinstance(rapport, Changement) else {}
    fermees = lecteurs(source, [table.nom for table in rapport.tables])
    if en_json:
        fermees = {role: tables for role, tables in fermees.items() if tables}
        ecrire_json(
            _en_donnees(rapport, avertissements) | {"changements": evolutions, "fermees": fermees}
        )
        return
    _ecrire_tables(rapport, evolutions)
    for avertissement in avertissements:
        ecrire(avertissement, err=True)
    for role, tables in fermees.items():
        if tables:
            message = _(
                "Le rôle « {role} » ne lit pas : {noms}. La page Données permet de lui ouvrir."
            )
            ecrire(message.format(role=role, noms=", ".join(tables)), err=True)
    if rapport.tables:
        suite = _('Posez une question : vigie demander "…" --source {source}')
        ecrire(suite.format(source=source), err=True)


def _importer(
    fichiers: Sequence[Path],
    source: str,
    variable: str | None,
    masquer: Sequence[str],
    options: Options,
    choix: "Choix",
    *,
    oublier: bool,
) -> Rapport:
    from tqdm import tqdm

    from audit.administration import bases, imports
    from audit.contexte import Contexte
    from data.importation.lecture import est_une_base, lire_fichier
    from data.importation.memoire import Issue, doutes
    from data.importation.plan import Choix
    from data.importation.regles import colonnes_designees
    from garde_fous.acces.utilisateur import utilisateur_local

    contexte = Contexte(utilisateur_local(), source)
    reglee = (options, choix) != (Options(), Choix())
    if variable:
        if masquer or reglee:
            raise click.UsageError(_("--variable s'emploie seule : réglez ensuite les accès."))
        return bases.ajouter_serveur(contexte, variable)
    if any(map(est_une_base, fichiers)):
        if len(fichiers) > 1 or reglee:
            raise click.UsageError(
                _("Une base SQLite ou DuckDB s'enregistre seule, sans option de lecture.")
            )
        return bases.enregistrer_fichier(contexte, fichiers[0], masquer)
    # One step for each file, and one for writing; nothing is drawn outside a terminal.
    with tqdm(
        total=len(fichiers) + 1, disable=None, leave=False, bar_format="{l_bar}{bar}"
    ) as barre:

        def lire(rang: int, voisines: Sequence[FichierLu] = ()) -> Issue:
            fichier = fichiers[rang]
            lecteur = partial(
                lire_fichier, fichier, progression=lambda p: barre.update(rang + p - barre.n)
            )
            return imports.lire(contexte, fichier.name, lecteur, options, voisines, oublier=oublier)

        issues = [lire(rang) for rang in range(len(fichiers))]
        lues = [issue for issue in issues if isinstance(issue, FichierLu)]
        lectures = []
        for rang, issue in enumerate(issues):
            if doutes(issue) and any(lue.conventions for lue in lues if lue is not issue):
                issue = lire(rang, lues)
            if isinstance(issue, ErreurImport):
                raise issue
            lectures.append(issue)
        tables = [table for lecture in lectures for table in lecture.tables]
        colonnes_designees(options.types, [(t.nom, c.nom) for t in tables for c in t.colonnes])
        return imports.importer(contexte, lectures, masquer, choix)


def _avec_option(texte: str, option: str) -> str:
    return _("{texte} Option : {option}").format(texte=texte, option=option) if option else texte


def _en_donnees(rapport: Rapport, avertissements: list[str]) -> dict[str, object]:
    tables = [
        {
            "nom": table.nom,
            "lignes": table.lignes,
            "colonnes": [{"nom": nom, "type": type_} for nom, type_ in table.types.items()],
        }
        for table in rapport.tables
    ]
    return {
        "tables": tables,
        "avertissements": avertissements,
        "colonnes_masquees": rapport.masques,
    }


def _ecrire_tables(rapport: Rapport, evolutions: Mapping[str, Sequence[str]]) -> None:
    from data.formats import formater_nombre

    for table in rapport.tables:
        titre = ngettext("{table} : {nombre} ligne", "{table} : {nombre} lignes", table.lignes)
        ecrire(titre.format(table=table.nom, nombre=formater_nombre(table.lignes)))
        largeur = min(max(map(len, table.types), default=0), 40)
        for nom, type_ in table.types.items():
            masque = _("masquée") if f"{table.nom}.{nom}" in rapport.masques else ""
            ecrire(f"  {nom:{largeur}}  {type_:10}  {masque}".rstrip())
        for phrase in evolutions.get(table.nom, ()):
            ecrire(f"  · {phrase}")
