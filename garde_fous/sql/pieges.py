"""Warnings for mistakes that run without error."""

from sqlglot import exp

from data.langue import _
from garde_fous.sql.champs import Champ, Place, Relation, Sortie
from garde_fous.sql.groupes import cle_de, determinees, places_de
from garde_fous.sql.portee import PorteeDesNoms
from garde_fous.sql.releve import ReleveDeRequete

_DATES = (exp.DType.DATE, exp.DType.DATETIME, exp.DType.TIMESTAMP, exp.DType.TIME)


def signaler_division(releve: ReleveDeRequete, division: exp.Div) -> None:
    """Called when both sides are integers."""
    if releve.dialecte == "duckdb" or _tronque_a_dessein(division):
        return
    releve.avertir(
        "division_entiere",
        _(
            "« {calcul} » divise deux entiers : les décimales sont perdues. "
            "Multipliez d'abord par 1.0 pour les garder."
        ).format(calcul=f"{_extrait(division.this)} / {_extrait(division.expression)}"),
    )


def _tronque_a_dessein(division: exp.Div) -> bool:
    """`age / 10 * 10` makes bands, and `(mois + 2) / 3` quarters."""
    diviseur, dividende = division.expression, division.this.unnest()
    if not isinstance(diviseur, exp.Literal):
        return False
    parent = division.parent
    while isinstance(parent, exp.Paren):
        parent = parent.parent
    if isinstance(parent, exp.Mul) and diviseur in (parent.this, parent.expression):
        return True
    return isinstance(dividende, exp.Add | exp.Sub) and dividende.expression.is_int


def signaler_conversion(releve: ReleveDeRequete, conversion: exp.Cast) -> None:
    """For SQLite, which has no date type."""
    if conversion.to.this in _DATES:
        releve.avertir(
            "conversion_en_date",
            _("En SQLite, CAST(… AS DATE) ne garde que l'année. Utilisez date(…)."),
        )


def signaler_colonnes_nues(
    releve: ReleveDeRequete, cles: list[Champ], sortie: Sortie, portee: PorteeDesNoms
) -> None:
    """The other engines refuse these. Beside a lone MIN or MAX, SQLite takes that row's values."""
    if releve.dialecte != "sqlite":
        return
    extremes = {appel for appel, _lues in portee.agregats if appel.name.lower() in ("min", "max")}
    if len(extremes) == 1:
        return
    fixes = determinees((cle.place for cle in cles), portee)
    locales = {
        champ.place: champ.nom for relation in portee.relations for champ in relation.sortie.champs
    }
    # A column that a grouping expression reads may be inside that same expression.
    dans_une_cle = {place for cle in cles for place in cle.places}
    nues = [
        locales[place]
        for champ in sortie.champs
        if not champ.masques and not champ.constant
        for place in sorted(champ.places - fixes - (set() if champ.place else dans_une_cle))
        if place in locales
    ]
    if nues:
        releve.avertir(
            "colonne_non_groupee",
            _(
                "Ni dans GROUP BY ni dans un agrégat : {colonnes}. "
                "La valeur affichée vient d'une ligne quelconque du groupe."
            ).format(colonnes=", ".join(dict.fromkeys(nues))),
        )


def signaler_sommes_gonflees(
    releve: ReleveDeRequete, cles: list[Champ], portee: PorteeDesNoms
) -> None:
    for appel, places in portee.agregats:
        if appel.name.lower() not in ("sum", "total", "avg", "count") or appel.find(exp.Distinct):
            continue
        if repetee := _repetition(set(places), {cle.place for cle in cles}, portee):
            releve.avertir(
                "somme_gonflee",
                _(
                    "« {calcul} » compte chaque ligne de {table} autant de fois qu'elle a de "
                    "lignes dans {autre}. Agrégez avant de joindre, ou comptez avec DISTINCT."
                ).format(calcul=_extrait(appel), table=_nom(repetee[0]), autre=_nom(repetee[1])),
            )


def _repetition(
    places: set[Place], groupees: set[Place | None], portee: PorteeDesNoms
) -> tuple[Relation, Relation] | None:
    """The table whose values a join repeats, here or in a subquery, and the one that does it."""
    if not (lues := [relation for relation in portee.relations if places & places_de(relation)]):
        return None
    lignes = [place for relation in lues for place in places_de(relation)]
    fixes = determinees([*lignes, *groupees], portee)
    if multiple := _cote_multiple(fixes, determinees(lignes, portee), portee):
        return lues[0], multiple
    if len(lues) > 1 or not (detail := lues[0].sortie.detail):
        return None
    dessous, champs = detail
    par_place = {(lues[0].numero, rang): champ for rang, champ in enumerate(champs)}
    return _repetition(
        {place for lue in places & par_place.keys() for place in par_place[lue].places},
        {champ.place for place, champ in par_place.items() if place in groupees},
        dessous,
    )


def _cote_multiple(
    fixes: set[Place], atteintes: set[Place], portee: PorteeDesNoms
) -> Relation | None:
    """A table that is joined to the key of another, and whose own row is still not determined."""
    cles = {place for relation in portee.relations for place in cle_de(relation) or ()}
    for relation in portee.relations:
        places = places_de(relation)
        if places <= fixes or not (relation.table or relation.sortie.cle):
            continue
        for egalite in portee.egalites:
            for ici, ailleurs in (egalite, egalite[::-1]):
                if ici in places and ailleurs in (cles & atteintes) - places:
                    return relation
    return None


def _nom(relation: Relation) -> str:
    return relation.table.nom if relation.table else relation.nom


def _extrait(noeud: exp.Expr) -> str:
    texte = noeud.sql()
    return texte if len(texte) <= 60 else texte[:59] + "…"
