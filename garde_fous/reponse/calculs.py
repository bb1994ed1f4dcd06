"""The arithmetic that an answer may do on cells, with its rules on units and sums."""

import math
from typing import NamedTuple

from garde_fous.reponse.tableau import ColonneDuResultat
from garde_fous.reponse.verdict import Genre, RenvoiEcrit

Cellule = tuple[ColonneDuResultat, int]


class CalculImpossible(Exception):
    """Its text tells a model what to write instead."""


class Valeur(NamedTuple):
    nombre: float
    unite: str
    cellules: tuple[Cellule, ...]
    genre: Genre = "cellule"
    sommable: bool = False

    def renvoi(self, calcul: str) -> RenvoiEcrit:
        sources = tuple(dict.fromkeys(colonne.source(ligne) for colonne, ligne in self.cellules))
        return RenvoiEcrit(0, 0, sources, self.nombre, self.unite, calcul, self.genre)


def lire(colonne: ColonneDuResultat, ligne: int) -> Valeur:
    if (nombre := colonne.nombres.get(ligne)) is None or colonne.genre != "mesure":
        raise CalculImpossible(f"{colonne.nom} n'y est pas un nombre tiré des données")
    return Valeur(nombre, colonne.unite, ((colonne, ligne),), sommable=colonne.sommable)


def total(colonne: ColonneDuResultat) -> Valeur:
    tableau = colonne.tableau
    if tableau.coupe or tableau.total > len(tableau.lignes) or tableau.requete.sous_totaux:
        raise CalculImpossible("ces lignes ne font pas le total : obtiens-le par une requête")
    return somme([lire(colonne, ligne) for ligne in colonne.cellules])


def somme(termes: list[Valeur]) -> Valeur:
    cellules = tuple(cellule for terme in termes for cellule in terme.cellules)
    if not termes or not all(t.sommable for t in termes) or len(set(cellules)) < len(cellules):
        raise CalculImpossible("ces valeurs ne s'additionnent pas : obtiens le total en SQL")
    genre: Genre = "somme" if len(cellules) > 1 else "cellule"
    return Valeur(math.fsum(t.nombre for t in termes), _unite(termes), cellules, genre, True)


def difference(a: Valeur, b: Valeur) -> Valeur:
    ecart, unite = round(a.nombre - b.nombre, 10), _unite([a, b])
    return Valeur(ecart, "points" if unite == "%" else unite, a.cellules + b.cellules, "ecart")


def variation(a: Valeur, base: Valeur) -> Valeur:
    ecart = difference(a, base)
    taux = quotient(ecart, base._replace(nombre=abs(base.nombre))).nombre * 100
    return Valeur(taux, "%", ecart.cellules, "variation")


def quotient(a: Valeur, b: Valeur) -> Valeur:
    if not b.nombre:
        raise CalculImpossible("division par zéro")
    # Euros per order are euros; euros per kilo are not.
    unite = a.unite if all(colonne.decompte for colonne, _ in b.cellules) and not b.unite else ""
    return Valeur(a.nombre / b.nombre, unite, a.cellules + b.cellules, "quotient")


def pourcent(partie: Valeur, tout: Valeur) -> Valeur:
    _unite([partie, tout])
    part = quotient(partie, tout)
    return Valeur(part.nombre * 100, "%", tuple(dict.fromkeys(part.cellules)), "part")


def part_du_total(partie: Valeur) -> Valeur:
    colonne, _ligne = partie.cellules[0]
    if any(autre is not colonne for autre, _ in partie.cellules):
        raise CalculImpossible("écris part(partie, tout)")
    return pourcent(partie, total(colonne)._replace(cellules=()))


def _unite(termes: list[Valeur]) -> str:
    """Their common unit; none if that of one of them is unknown."""
    unites = {terme.unite for terme in termes}
    comptes = any(not t.unite and c.decompte for t in termes for c, _ in t.cellules[:1])
    grandeurs = {c.unite_de_mesure for t in termes for c, _ in t.cellules[:1]} - {None}
    if len(unites - {""}) + comptes > 1 or len(grandeurs) > 1:
        raise CalculImpossible("ces valeurs n'ont pas la même unité")
    return unites.pop() if len(unites) == 1 else ""
