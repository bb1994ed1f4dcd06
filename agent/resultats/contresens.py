"""Warns of free SQL that runs well but goes against what the profile says of its columns."""

from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope

from agent.connaissance import Connaissance
from data.catalogue import Axe, Mesure
from data.formats import formater_liste
from data.langue import _
from garde_fous.reponse.requete import decomposer
from garde_fous.resultat import Avertissement, Execution

# A table and one of its columns, as the source spells them.
Origine = tuple[str, str]


def signaler_les_contresens(connaissance: Connaissance, execution: Execution) -> Execution:
    try:
        _arbre, portees = decomposer(execution.requete, execution.dialecte)
        messages = dict.fromkeys(_contresens(connaissance, portees))
    except SqlglotError:
        # The guard resolves names itself, and accepts a few queries that sqlglot's scopes do not.
        return execution
    trouves = (Avertissement("contresens", message) for message in messages)
    return replace(execution, avertissements=(*execution.avertissements, *trouves))


def _contresens(connaissance: Connaissance, portees: list[Scope]) -> Iterator[str]:
    lues = [
        (colonne, origine)
        for portee in portees
        for colonne in portee.find_all(exp.Column)
        if (origine := _origine(connaissance, portee, colonne))
    ]
    catalogue = connaissance.catalogue
    mesures = {(m.table, m.colonne): m for m in catalogue.mesures.values() if m.role}
    axes = {(a.table, a.colonne): a for a in catalogue.axes.values()}
    citees = {origine for _colonne, origine in lues}
    # A range of dates still holds several of them.
    fixees = {o for c, o in lues if not c.find_ancestor(exp.Between, exp.GT, exp.GTE, exp.LT)}
    testees = {o for c, o in lues if isinstance(c.parent, exp.Is | exp.Coalesce)}
    for colonne, origine in lues:
        if isinstance(colonne.parent, exp.Sum) and origine in mesures:
            yield from _somme(connaissance, mesures[origine], citees, fixees)
        if axe := axes.get(origine):
            yield from _graphies(axe, colonne)
            vides = connaissance.profil(axe.table).part_vide(axe.colonne)
            if vides and origine not in testees and _exclut(colonne):
                yield _(
                    "Exclure une valeur de « {colonne} » écarte aussi les lignes où cette colonne "
                    "est vide. Ajoutez OR … IS NULL pour les garder."
                ).format(colonne=axe.colonne)


def _origine(connaissance: Connaissance, portee: Scope, colonne: exp.Column) -> Origine | None:
    """Follows a column that subqueries pass on unchanged."""
    nom = colonne.name.casefold()
    for alias, (_noeud, source) in portee.selected_sources.items():
        if colonne.table and colonne.table.casefold() != alias.casefold():
            continue
        if isinstance(source, exp.Table):
            for table in connaissance.tables.values():
                if table.nom.casefold() == source.name.casefold():
                    for candidate in (c for c in table.colonnes if c.nom.casefold() == nom):
                        return table.nom, candidate.nom
        elif isinstance(source.expression, exp.Select) and not source.expression.args.get("group"):
            for sortie in source.expression.selects if not source.expression.is_star else [colonne]:
                lue = sortie.unalias()
                if sortie.alias_or_name.casefold() == nom and isinstance(lue, exp.Column):
                    transmise = exp.column(lue.name) if sortie is colonne else lue
                    return _origine(connaissance, source, transmise)
    return None


def _somme(
    connaissance: Connaissance, mesure: Mesure, citees: set[Origine], fixees: set[Origine]
) -> Iterator[str]:
    axes = connaissance.catalogue.axes

    def manque(nom: str, parmi: set[Origine]) -> bool:
        return nom in axes and (axes[nom].table, axes[nom].colonne) not in parmi

    if mesure.role == "niveau" and manque(mesure.date, fixees):
        yield _(
            "« {colonne} » est un état à une date : sa somme sur plusieurs dates n'a pas de sens. "
            "Prenez la dernière date."
        ).format(colonne=mesure.colonne)
    if mesure.role in ("taux", "prix"):
        yield _("« {colonne} » est un taux ou un prix unitaire : il ne s'additionne pas.").format(
            colonne=mesure.colonne
        )
    if manque(mesure.une_fois_par, citees):
        yield _(
            "« {colonne} » est répété sur chaque ligne d'un même « {axe} » : comptez-le une fois."
        ).format(colonne=mesure.colonne, axe=axes[mesure.une_fois_par].colonne)
    for nom in (nom for nom in mesure.cloisons if manque(nom, citees)):
        yield _(
            "« {colonne} » ne s'additionne pas entre les valeurs de « {axe} » : filtrez ou groupez."
        ).format(colonne=mesure.colonne, axe=axes[nom].colonne)
    for nom in (nom for nom in mesure.hors if manque(nom, citees)):
        yield _("La somme de « {colonne} » compte les lignes où « {axe} » vaut {valeurs}.").format(
            colonne=mesure.colonne, axe=axes[nom].colonne, valeurs=formater_liste(mesure.hors[nom])
        )


def _graphies(axe: Axe, colonne: exp.Column) -> Iterator[str]:
    if not isinstance(test := colonne.parent, exp.EQ | exp.NEQ | exp.In):
        return
    ecrites = {litteral.name for litteral in test.find_all(exp.Literal)}
    for famille in ({usuelle, *autres} for usuelle, autres in axe.graphies.items()):
        if famille & ecrites and famille - ecrites:
            yield _("Dans « {colonne} », cette valeur s'écrit aussi {valeurs}.").format(
                colonne=axe.colonne, valeurs=formater_liste([*map(repr, sorted(famille - ecrites))])
            )


def _exclut(colonne: exp.Column) -> bool:
    test = colonne.parent
    hors_liste = isinstance(test, exp.In) and isinstance(test.parent, exp.Not)
    return hors_liste or (isinstance(test, exp.NEQ) and bool(test.find(exp.Literal)))
