"""The arithmetic that an answer may do on cells, with its rules on units and sums."""

import math
from typing import NamedTuple

from garde_fous.reponse.tableau import ColonneDuResultat
from garde_fous.reponse.verdict import RenvoiEcrit

Cellule = tuple[ColonneDuResultat, int]


class CalculImpossible(Exception):
    """Its text tells a model what to write instead."""


class Valeur(NamedTuple):
    nombre: float
    unite: str
    cellules: tuple[Cellule, ...]
    sommable: bool = False
    quotient: bool = False
    # For a change: whether things went up or down, when that is known.
    sens: str = ""
    ecart: bool = False

    def renvoi(self, calcul: str) -> RenvoiEcrit:
        sources = tuple(dict.fromkeys(colonne.source(ligne) for colonne, ligne in self.cellules))
        return RenvoiEcrit(0, 0, sources, self.nombre, self.unite, calcul, self.sens, self.ecart)


def lire(colonne: ColonneDuResultat, ligne: int) -> Valeur:
    if (nombre := dict(colonne.nombres).get(ligne)) is None or colonne.genre != "mesure":
        raise CalculImpossible(f"{colonne.nom} n'y est pas un nombre tiré des données")
    cellules = ((colonne, ligne),)
    return Valeur(nombre, colonne.unite, cellules, colonne.sommable, colonne.formule.quotient)


def total(colonne: ColonneDuResultat) -> Valeur:
    tableau = colonne.tableau
    if tableau.coupe or tableau.total > len(tableau.lignes) or tableau.requete.sous_totaux:
        raise CalculImpossible("ces lignes ne font pas le total : obtiens-le par une requête")
    return somme([lire(colonne, ligne) for ligne in colonne.cellules])


def somme(termes: list[Valeur]) -> Valeur:
    cellules = tuple(cellule for terme in termes for cellule in terme.cellules)
    if not termes or not all(t.sommable for t in termes) or len(set(cellules)) < len(cellules):
        raise CalculImpossible(
            "ces valeurs ne s'additionnent pas : obtiens le total par une requête"
        )
    return Valeur(math.fsum(t.nombre for t in termes), _unite(termes), cellules, sommable=True)


def difference(a: Valeur, b: Valeur) -> Valeur:
    ecart, unite = round(a.nombre - b.nombre, 10), _unite([a, b])
    fin, debut = (colonne.periode(ligne) for colonne, ligne in (a.cellules[0], b.cellules[0]))
    sens = _sens(min(ecart, 0))
    if debut and fin and debut != fin:
        sens = _sens(ecart if debut < fin else -ecart)
    unite = "points" if unite == "%" else unite
    return Valeur(ecart, unite, a.cellules + b.cellules, quotient=a.quotient, sens=sens, ecart=True)


def variation(a: Valeur, base: Valeur) -> Valeur:
    apres, avant = (colonne.periode(ligne) for colonne, ligne in (a.cellules[0], base.cellules[0]))
    if avant and apres and avant.premier > apres.dernier:
        raise CalculImpossible("écris variation(avant, après)")
    ecart = difference(a, base)
    taux = quotient(ecart, base._replace(nombre=abs(base.nombre))).nombre * 100
    return Valeur(taux, "%", ecart.cellules, sens=ecart.sens or _sens(taux), ecart=True)


def quotient(a: Valeur, b: Valeur) -> Valeur:
    if not b.nombre:
        raise CalculImpossible("division par zéro")
    # Euros per order are euros; euros per kilo are not.
    unite = a.unite if all(colonne.decompte for colonne, _ in b.cellules) and not b.unite else ""
    return Valeur(a.nombre / b.nombre, unite, a.cellules + b.cellules, quotient=True)


def pourcent(partie: Valeur, tout: Valeur) -> Valeur:
    _unite([partie, tout])
    part = quotient(partie, tout)
    return Valeur(part.nombre * 100, "%", part.cellules)


def _unite(termes: list[Valeur]) -> str:
    """Their common unit; none if that of one of them is unknown."""
    unites = {terme.unite for terme in termes}
    comptes = any(not t.unite and all(c.decompte for c, _ in t.cellules) for t in termes)
    if len(unites - {""}) + comptes > 1:
        raise CalculImpossible("ces valeurs n'ont pas la même unité")
    return unites.pop() if len(unites) == 1 else ""


def _sens(ecart: float) -> str:
    return "+" if ecart > 0 else "-" if ecart < 0 else ""
