"""Cuts a grid between tables that stand side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from data.importation.colonnes import Rangs, extraire
from data.importation.disposition import ZoneDeDonnees, rangs_pleins, trouver_tableaux
from data.importation.modeles import Grille, Options, Remarque
from data.importation.vocabulaire import nom_de_cle
from data.langue import _


@dataclass(frozen=True)
class Zone:
    """A table, in a grid of its own columns."""

    grille: Grille
    tableau: ZoneDeDonnees
    # What was assumed to set it apart, or not to.
    remarques: tuple[Remarque, ...] = ()


def trouver_zones(grille: Grille, options: Options) -> list[Zone]:
    rangs = rangs_pleins(grille)
    tableaux = trouver_tableaux(grille, rangs, options)
    un_seul = options.ligne_entete is not None and not options.cote_a_cote
    if not tableaux or un_seul or options.cote_a_cote == "reunir":
        return [Zone(grille, tableau) for tableau in tableaux]
    if zones := _couper(grille, rangs, options):
        return zones
    zones = []
    for tableau in tableaux:
        # A title or another table may cross the empty column.
        dessus = [ligne.rang for ligne in (*tableau.entete, *tableau.precisions)]
        propres = np.concatenate([np.array(dessus, np.intp), tableau.donnees])
        coupees = _couper(grille, propres, options) if len(propres) < len(rangs) else []
        if coupees:
            premier = replace(
                coupees[0].tableau, preambule=tableau.preambule + coupees[0].tableau.preambule
            )
            zones += [replace(coupees[0], tableau=premier), *coupees[1:]]
            continue
        message = _(
            "La colonne {colonne} est vide, mais ce qui la suit reste dans le même tableau."
        )
        remarques = (
            Remarque(message.format(colonne=_numero(grille, couloir)), "--cote-a-cote")
            for couloir in _couloirs(grille, propres)
            if any(couloir + 1 in ligne.cellules for ligne in tableau.entete)
        )
        zones.append(Zone(grille, tableau, tuple(remarques)))
    return zones


def _numero(grille: Grille, position: int) -> int:
    return int(grille.cellules.column_names[position]) + 1


def _couloirs(grille: Grille, rangs: Rangs) -> Iterator[int]:
    """The last of each run of empty columns that has something on both sides."""
    pleines = [
        position
        for position, colonne in enumerate(grille.cellules.columns)
        if extraire(colonne, rangs).null_count < len(rangs)
    ]
    return (droite - 1 for gauche, droite in pairwise(pleines) if droite > gauche + 1)


def _couper(grille: Grille, rangs: Rangs, options: Options) -> list[Zone]:
    """At the first empty column that parts two tables, then at the next; or nowhere."""
    for couloir in _couloirs(grille, rangs):
        gauche = _colonnes(grille, 0, couloir)
        droite = _colonnes(grille, couloir + 1, grille.cellules.num_columns)
        rangs_g, rangs_d = (np.intersect1d(rangs_pleins(g), rangs) for g in (gauche, droite))
        a_gauche = trouver_tableaux(gauche, rangs_g, options)
        a_droite = trouver_tableaux(droite, rangs_d, options)
        if options.cote_a_cote or _distincts(a_gauche[0], a_droite[0]):
            suite = _couper(droite, rangs_d, options) or [Zone(droite, t) for t in a_droite]
            message = _("Un autre tableau commence à la colonne {colonne} : il a sa propre table.")
            remarque = Remarque(message.format(colonne=_numero(droite, 0)), "--cote-a-cote")
            suite[0] = replace(suite[0], remarques=(remarque,))
            return [*(Zone(gauche, tableau) for tableau in a_gauche), *suite]
    return []


def _distincts(gauche: ZoneDeDonnees, droite: ZoneDeDonnees) -> bool:
    """As opposed to one table, with a column left empty for the eye."""
    if not all(t.entete and len(t.donnees) and len(t.entete[-1]) > 1 for t in (gauche, droite)):
        return False
    if gauche.entete[-1].rang != droite.entete[-1].rang:
        return True
    # Figures with no label of their own are about the rows on their left.
    if droite.typees.get(0) == "nombre" and not nom_de_cle(droite.entete[-1].cellules.get(0, "")):
        return bool(droite.donnees[-1] > gauche.donnees[-1])
    if np.array_equal(gauche.donnees, droite.donnees):
        return all("nombre" in tableau.typees.values() for tableau in (gauche, droite))
    # Optional columns are filled here and there, and a table from its top.
    # Both may share their last row, of totals.
    commune = len(droite.donnees) > 2 and droite.donnees[-1] == gauche.donnees[-1]
    absentes = np.setdiff1d(gauche.donnees, droite.donnees)
    return bool((absentes < droite.donnees[-1 - commune]).sum() <= (len(droite.donnees) > 3))


def _colonnes(grille: Grille, debut: int, fin: int) -> Grille:
    gardees = range(debut, fin)
    return replace(
        grille,
        cellules=grille.cellules.select(gardees),
        irregulieres={},
        fusions={
            (rang, position - debut): min(derniere, fin - 1) - debut
            for (rang, position), derniere in grille.fusions.items()
            if position in gardees
        },
        fractionnaires=frozenset(p - debut for p in grille.fractionnaires if p in gardees),
        durees=frozenset(p - debut for p in grille.durees if p in gardees),
        unites={p - debut: unites for p, unites in grille.unites.items() if p in gardees},
        sommes=frozenset((rang, p - debut) for rang, p in grille.sommes if p in gardees),
    )
