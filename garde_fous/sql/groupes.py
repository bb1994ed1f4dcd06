"""Which columns determine which, and what that allows in GROUP BY and DISTINCT."""

from collections.abc import Iterable

from sqlglot import exp

from data.structure import citer
from garde_fous.sql.champs import Champ, Place, Relation, Sortie, combiner
from garde_fous.sql.portee import PorteeDesNoms
from garde_fous.sql.releve import ReleveDeRequete, Retouche


def places_de(relation: Relation) -> set[Place]:
    return {(relation.numero, rang) for rang in range(len(relation.sortie.champs))}


def cle_de(relation: Relation) -> set[Place] | None:
    cle = relation.sortie.cle
    return None if cle is None else {(relation.numero, rang) for rang in cle}


def determinees(connues: Iterable[Place | None], portee: PorteeDesNoms) -> set[Place]:
    """The columns that have one value once these have: through equalities, and through keys."""
    places = {place for place in connues if place} | portee.fixees
    while True:
        nombre = len(places)
        for egalite in portee.egalites:
            if not places.isdisjoint(egalite):
                places.update(egalite)
        for relation in portee.relations:
            if (cle := cle_de(relation)) is not None and cle <= places:
                places |= places_de(relation)
        if len(places) == nombre:
            return places


def verifier_groupe(releve: ReleveDeRequete, cles: list[Champ], portee: PorteeDesNoms) -> None:
    """A masked column is all NULL: grouping by it is right only beside its table's key."""
    releve.masques_filtrants |= _masques_sans_leur_cle(cles, portee)
    releve.consulter(combiner(cles))


def verifier_distinction(
    releve: ReleveDeRequete, champs: list[Champ], portee: PorteeDesNoms
) -> None:
    releve.consulter(combiner(champs))
    masques = _masques_sans_leur_cle(champs, portee)
    if any(not champ.masques and not champ.constant for champ in champs):
        releve.masques_distinctifs |= masques
    else:
        releve.masques_filtrants |= masques


def _masques_sans_leur_cle(champs: list[Champ], portee: PorteeDesNoms) -> set[str]:
    masques: set[str] = set()
    if not any(champ.masques for champ in champs):
        return masques
    clairs = [champ for champ in champs if not champ.masques]
    places = determinees((champ.place for champ in clairs), portee)
    clairs += [champ for champ in portee.colonnes if champ.place in places and not champ.masques]
    origines = {(c.origine.chemin, c.origine.colonne.nom) for c in clairs if c.origine}
    for champ in champs:
        origine = champ.origine
        cle = {(origine.chemin, nom) for nom in origine.table.cle} if origine else set()
        if champ.place not in places and not (cle and cle <= origines):
            masques |= champ.masques
    return masques


def completer_groupe(
    releve: ReleveDeRequete,
    noeud: exp.Select,
    cles: list[Champ],
    lus: list[Champ],
    portee: PorteeDesNoms,
) -> None:
    """PostgreSQL lets `GROUP BY c.id` stand for a table's other columns, but not a subquery's."""
    groupe = noeud.args.get("group")
    if releve.dialecte != "postgres" or not groupe:
        return
    if groupe.find(exp.Rollup, exp.Cube, exp.GroupingSets):
        return
    groupees = {cle.place for cle in cles}
    # A correlated subquery reads columns too, and does not report them.
    correlee = any(select is not noeud for select in noeud.find_all(exp.Select))
    voulues = {place for champ in lus for place in champ.places}
    ajouts = [
        f", {citer(relation.nom)}.{citer(champ.nom)}"
        for relation in portee.relations
        if (table := relation.table) and table.remplacee and table.objet.cle_primaire
        if (cle := cle_de(relation)) and cle <= groupees
        for champ, colonne in zip(relation.sortie.champs, table.objet.colonnes, strict=True)
        if champ.place not in groupees
        if champ.place in voulues or (correlee and colonne.type != "autre")
    ]
    if ajouts:
        fin = groupe.meta["fin"]
        releve.retouches.append(Retouche(fin, fin, "".join(ajouts) + " "))


def cle_du_resultat(
    noeud: exp.Select, cles: list[Champ] | None, sortie: Sortie, portee: PorteeDesNoms
) -> frozenset[int] | None:
    """The output columns that identify a row, when that is plain to see."""
    if cles is not None:
        identites = [champ.place or id(champ) for champ in sortie.champs]
        utiles = [
            cle.place or id(cle)
            for rang, cle in enumerate(cles)
            if cle.place not in determinees((autre.place for autre in cles[:rang]), portee)
        ]
        return frozenset(map(identites.index, utiles)) if set(utiles) <= set(identites) else None
    if noeud.args.get("distinct"):
        return None
    if not portee.relations:
        return frozenset()
    cle = cle_de(portee.relations[0]) if len(portee.relations) == 1 else None
    gardees = {champ.place: rang for rang, champ in enumerate(sortie.champs)}
    if cle is None or not cle <= gardees.keys():
        return None
    return frozenset(gardees[place] for place in cle)
