"""Checks a measure's formula against the catalogue, and breaks it into single aggregates.

Filters, periods and dates move down to the aggregates. What the catalogue says of adding up is
applied here, whoever wrote the formula: a level takes its last date, a repeated figure counts once,
and a rate is never summed.
"""

from dataclasses import dataclass, field, replace

from sqlglot import exp

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.indicateurs.demande import Periode
from agent.indicateurs.termes import (
    choisir_axe,
    choisir_date,
    choisir_mesure,
    decompte_de,
    invalide,
)
from data.catalogue import Mesure
from data.catalogue.expressions import analyser
from data.langue import _

DISTINCTS = "distincts"
_NATURELLES: dict[type, str] = {
    exp.Sum: "somme",
    exp.Avg: "moyenne",
    exp.Min: "min",
    exp.Max: "max",
}


@dataclass(frozen=True)
class Portee:
    """Which rows an aggregate reads, beyond what the demand says."""

    conditions: tuple[x.Expression, ...] = ()
    etats: frozenset[x.Etat] = frozenset()
    date: str = ""
    periode: Periode | None = None
    recul: tuple[int, str] | None = None
    sans_axes: bool = False


@dataclass(frozen=True)
class Feuille(x.Expression):
    """One aggregate. With no `fonction`, the catalogue's own expression.

    `ligne` is its value on a row; with `par`, `groupe` is its value on a group of that axis.
    """

    nom: str
    portee: Portee
    # It gives the table, the date and the rows that are left out.
    mesure: Mesure = field(compare=False)
    fonction: str = ""
    ligne: x.Expression | None = None
    groupe: x.Expression | None = None
    par: str = ""
    nombre: int = 0
    # What the catalogue's expression is at its root: `somme`, `compte`, `distincts` or nothing.
    naturelle: str = field(default="", compare=False)

    @property
    def date(self) -> str:
        return self.portee.date or self.mesure.date

    @property
    def nature(self) -> str:
        return self.fonction or self.naturelle

    @property
    def decompte(self) -> bool:
        return self.nature in ("compte", DISTINCTS)

    @property
    def nulle_si_vide(self) -> bool:
        """No rows means zero. A level that was not stated is unknown."""
        return (self.decompte or self.nature == "somme") and x.DERNIER not in self.portee.etats

    @property
    def additive(self) -> bool:
        return self.nature in ("somme", "compte")


def feuilles_de(expression: x.Expression) -> list[Feuille]:
    """Those inside groups too."""
    return [noeud for noeud in expression.parcourir() if isinstance(noeud, Feuille)]


def feuilles_directes(expression: x.Expression) -> list[Feuille]:
    if isinstance(expression, x.Operation):
        return feuilles_directes(expression.gauche) + feuilles_directes(expression.droite)
    if isinstance(expression, x.Fenetre):
        return feuilles_directes(expression.valeur)
    return [expression] if isinstance(expression, Feuille) else []


def est_additive(expression: x.Expression) -> bool:
    if isinstance(expression, x.Operation) and expression.signe in "+-":
        return est_additive(expression.gauche) and est_additive(expression.droite)
    if isinstance(expression, x.Operation) and expression.signe == "*":
        return est_additive(expression.gauche) and isinstance(expression.droite, x.Nombre)
    return isinstance(expression, Feuille) and expression.additive


def fonction_naturelle(connaissance: Connaissance, mesure: Mesure) -> str:
    arbre = analyser(mesure.expression, connaissance.structure.dialecte)
    if isinstance(arbre, exp.Count):
        return DISTINCTS if arbre.find(exp.Distinct) else "compte"
    return _NATURELLES.get(type(arbre), "")


class Typeur:
    def __init__(self, connaissance: Connaissance) -> None:
        self.connaissance = connaissance
        self.mesures = connaissance.catalogue.mesures

    def typer(self, expression: x.Expression, portee: Portee) -> x.Expression:
        match expression:
            case x.Nombre():
                return expression
            case x.Nom(nom):
                return self._mesure(nom, portee)
            case x.Agregat():
                return self._agregat(expression, portee)
            case x.Duree():
                return self._agregat(x.Agregat("moyenne", expression), portee)
            case x.Operation(signe, gauche, droite):
                return x.Operation(signe, self.typer(gauche, portee), self.typer(droite, portee))
            case x.Fenetre(fonction, valeur, nombre):
                return self._fenetre(x.Fenetre(fonction, self.typer(valeur, portee), nombre))
            case x.Si() | x.Selon() | x.Avant() | x.Ensemble():
                return self.typer(expression.valeur, self._restreindre(expression, portee))
        raise invalide(_("« {formule} » n'est pas une mesure.").format(formule=expression))

    def _restreindre(self, noeud: x.Expression, portee: Portee) -> Portee:
        match noeud:
            case x.Si(_, condition):
                return self.sous(condition, portee)
            case x.Selon(_, date):
                choisir_date(self.connaissance, date)
                return replace(portee, date=date)
            case x.Avant(_, nombre, grain) if portee.recul is None:
                return replace(portee, recul=(nombre, grain))
            case x.Ensemble():
                return replace(portee, sans_axes=True)
        raise invalide(_("Ces calculs ne se combinent pas dans une même demande."))

    def sous(self, condition: x.Expression, portee: Portee) -> Portee:
        if isinstance(condition, x.Entre):
            return replace(portee, periode=Periode(debut=condition.debut, fin=condition.fin))
        if isinstance(condition, x.Etat):
            return replace(portee, etats=portee.etats | {condition})
        return replace(portee, conditions=(*portee.conditions, condition))

    def _fenetre(self, fenetre: x.Fenetre) -> x.Expression:
        feuilles = feuilles_de(fenetre.valeur)
        niveau = fenetre.fonction == "cumul" and any(f.portee.etats for f in feuilles)
        if fenetre.fonction in ("part", "cumul") and (niveau or not est_additive(fenetre.valeur)):
            raise invalide(
                _("« {mesure} » ne s'additionne pas : ni part ni cumul n'ont de sens.").format(
                    mesure=feuilles[0].mesure.libelle if feuilles else fenetre.valeur
                )
            )
        return fenetre

    def _mesure(self, nom: str, portee: Portee) -> x.Expression:
        mesure = choisir_mesure(self.connaissance, nom)
        naturelle = fonction_naturelle(self.connaissance, mesure)
        if mesure.une_fois_par and naturelle:
            return self._agregat(x.Agregat(naturelle, x.Nom(nom)), portee)
        if mesure.role == "niveau":
            portee = self.sous(x.DERNIER, portee)
        return Feuille(nom, portee, mesure, naturelle=naturelle)

    def _agregat(self, agregat: x.Agregat, portee: Portee) -> x.Expression:
        fonction, valeur, par = agregat.fonction, agregat.valeur, agregat.par
        if isinstance(valeur, x.Si | x.Selon) and (fonction == "compte" or not par):
            return self.typer(
                replace(valeur, valeur=replace(agregat, valeur=valeur.valeur)), portee
            )
        if fonction == "compte" and isinstance(valeur, x.Nom):
            return self._distincts(valeur.nom, par, portee)
        if par:
            return self._par_groupe(agregat, portee)
        nom, mesure = self._principale(valeur)
        if fonction == "somme" and mesure.role in ("taux", "prix") and valeur == x.Nom(nom):
            raise invalide(
                _("« {mesure} » ne s'additionne pas.").format(mesure=mesure.libelle),
                _("Demandez sa moyenne."),
            )
        if mesure.une_fois_par and valeur == x.Nom(nom) and fonction not in ("min", "max"):
            return self._par_groupe(
                x.Agregat(fonction, x.Agregat("max", valeur), mesure.une_fois_par), portee
            )
        if fonction == "somme" and any(m.role == "niveau" for m in self._lues(valeur).values()):
            portee = self.sous(x.DERNIER, portee)
        return Feuille(f"{nom}_{fonction}", portee, mesure, fonction, valeur)

    def _distincts(self, nom: str, par: str, portee: Portee) -> Feuille:
        """`compte(ville)`, or `compte(ventes, ville)`: the cities that have sales."""
        axe = choisir_axe(self.connaissance, par or nom)
        if par:
            mesure = choisir_mesure(self.connaissance, nom)
        elif axe.definition:
            mesure = decompte_de(self.connaissance, axe.definition.table)
        else:
            raise invalide(_("« {formule} » n'est pas une mesure.").format(formule=nom))
        # The measure is no part of a leaf's identity, so its name must be.
        alias = f"nombre_{axe.alias}" + f"_{nom}" * bool(par)
        return Feuille(alias, portee, mesure, DISTINCTS, x.Nom(par or nom))

    def _par_groupe(self, agregat: x.Agregat, portee: Portee) -> Feuille:
        choisir_axe(self.connaissance, agregat.par)
        groupe = self.typer(agregat.valeur, replace(portee, sans_axes=False))
        feuilles = feuilles_directes(groupe)
        doublee = agregat.fonction == "tete" and not est_additive(groupe)
        if not feuilles or doublee:
            raise invalide(_("Ces calculs ne se combinent pas dans une même demande."))
        nom = f"{feuilles[0].nom}_{agregat.fonction}"
        mesure = feuilles[0].mesure
        portee = replace(feuilles[0].portee, sans_axes=portee.sans_axes)
        return Feuille(
            nom, portee, mesure, agregat.fonction, None, groupe, agregat.par, agregat.nombre
        )

    def _lues(self, valeur: x.Expression) -> dict[str, Mesure]:
        return {nom: self.mesures[nom] for nom in x.noms_lus(valeur) if nom in self.mesures}

    def _principale(self, valeur: x.Expression) -> tuple[str, Mesure]:
        """Of what a row's value reads, the measure whose table leads to all the others."""
        candidates = self._lues(valeur)
        for nom in x.noms_lus(valeur):
            if nom in candidates:
                if not candidates[nom].variantes:
                    raise invalide(
                        _("« {mesure} » ne se lit pas ligne par ligne.").format(
                            mesure=candidates[nom].libelle
                        )
                    )
            elif nom not in self.connaissance.catalogue.axes:
                choisir_mesure(self.connaissance, nom)
            else:
                table = self.connaissance.catalogue.axes[nom].table
                candidates[nom] = decompte_de(self.connaissance, table)
        unique = self.connaissance.graphe.mene_a_une_ligne
        for nom, mesure in candidates.items():
            if all(unique(mesure.table, autre.table) for autre in candidates.values()):
                return nom, mesure
        raise invalide(_("« {formule} » n'est pas une mesure.").format(formule=valeur))
