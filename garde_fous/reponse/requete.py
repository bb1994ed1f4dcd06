"""Follows each column of a query back to its inputs, to tell data from what its author typed."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from garde_fous.reponse.filtres import Conditions, lire_filtres

_OPERATIONS: dict[type[exp.Expr], Callable[[float, float], float]] = {
    exp.Add: operator.add,
    exp.Sub: operator.sub,
    exp.Mul: operator.mul,
    exp.Div: operator.truediv,
    exp.Mod: operator.mod,
}
# Their value is their first argument's; the others only shape it.
_ENVELOPPES = (
    *(exp.Alias, exp.Paren, exp.Cast, exp.Round, exp.Abs, exp.Neg, exp.Window, exp.Nullif),
    *(exp.Substring, exp.Avg, exp.Floor, exp.Ceil),
)
_DENOMBREMENTS = (exp.Count, exp.CountIf, exp.RowNumber, exp.Rank, exp.DenseRank, exp.Ntile)
_SOMMES = (exp.Sum, exp.Count, exp.CountIf)
_ANNEE = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_CHIFFRE = re.compile(r"\d")


class _Nature(Enum):
    DONNEE = "depends on the data"
    OPAQUE = "constant, of a value that we do not compute"


_Valeur = float | _Nature


@dataclass
class FormuleDeColonne:
    """How one column is computed."""

    # False for `6318`, `MAX(6318)` or `COUNT(*) * 0 + 6318`.
    lit_les_donnees: bool = False
    colonnes_lues: set[str] = field(default_factory=set)
    # Typed values that can come out as they are, from a CASE, a COALESCE or a UNION.
    constantes: set[float] = field(default_factory=set)
    textes: set[str] = field(default_factory=set)
    ajouts: set[float] = field(default_factory=set)
    facteurs: set[float] = field(default_factory=set)
    diviseurs: set[float] = field(default_factory=set)
    conditions: list[exp.Expr] = field(default_factory=list)
    # The outermost function, such as `avg` or `max`. A count is a `sum`.
    agregat: str = ""
    denombrement: bool = False
    quotient: bool = False
    difference: bool = False
    # What a positive value is: 1 a rise, -1 a fall (an earlier year less a later one), 0 either.
    sens: int = 1
    divise_par_une_colonne: bool = False
    # An average, an extreme, a distinct count, a running total: its rows do not add up.
    sans_somme: bool = False

    @property
    def intacte(self) -> bool:
        return not (self.quotient or self.facteurs or self.diviseurs)

    @property
    def signature(self) -> tuple[frozenset[Any], ...]:
        """A total, an average and a difference of one thing share it, as they share a unit."""
        operandes = (self.colonnes_lues, self.facteurs - {1}, self.diviseurs - {1})
        return tuple(frozenset(ensemble) for ensemble in operandes)


@dataclass
class RequeteLue:
    formules: list[FormuleDeColonne] = field(default_factory=list)
    filtres: Conditions = field(default_factory=Conditions)
    limites: set[float] = field(default_factory=set)
    # One row whatever the data, so that its row count says nothing.
    ligne_unique: bool = False
    # Some of its rows may be totals of the others.
    sous_totaux: bool = False
    # By position, the column that its rows are sorted by: 1 if the highest comes first, or -1.
    tri: dict[int, int] = field(default_factory=dict)
    # Names of stored columns that hold digits, such as `pop 15-24 ans`.
    noms_chiffres: set[str] = field(default_factory=set)

    @property
    def lignes_reelles(self) -> bool:
        return any(formule.lit_les_donnees for formule in self.formules)


@lru_cache(maxsize=16)
def decomposer(sql: str, dialecte: str) -> tuple[exp.Expr, list[Scope]]:
    """The tree and its scopes. All who look at one query share them, so none may change them."""
    arbre = sqlglot.parse_one(sql, read=dialecte)
    return arbre, traverse_scope(arbre)


@lru_cache(maxsize=2048)
def lire_requete(sql: str, dialecte: str, colonnes: tuple[str, ...]) -> RequeteLue:
    try:
        arbre, toutes = decomposer(sql, dialecte)
        portees = {id(portee.expression): portee for portee in toutes}
        formules = [_Suivi(portees).colonne(arbre, i, colonnes) for i in range(len(colonnes))]
    except (SqlglotError, RecursionError):
        # What cannot be followed is no evidence.
        return RequeteLue([FormuleDeColonne() for _ in colonnes])
    noeuds = list(arbre.walk())
    sortes = set(map(type, noeuds))
    limites = (noeud for noeud in noeuds if isinstance(noeud, exp.Limit | exp.Fetch))
    cles = (arbre.args.get("order") or exp.Order()).expressions[:1]
    sens = {cle.this.name: 1 if cle.args.get("desc") else -1 for cle in cles}
    # The name that an engine makes of a formula is its author's own word.
    tapes = {f"{nombre:.0f}" for nombre in _nombres(arbre)}
    lus = (nom for formule in formules for nom in formule.colonnes_lues if _CHIFFRE.search(nom))
    return RequeteLue(
        formules,
        lire_filtres([arbre]),
        {n for limite in limites for n in _nombres(limite)},
        ligne_unique=exp.Group not in sortes and all(formule.agregat for formule in formules),
        sous_totaux=bool(sortes & {exp.Union, exp.Rollup, exp.Cube, exp.GroupingSets}),
        tri={i: sens[cle] for i, n in enumerate(colonnes) for cle in {n, f"{i + 1}"} & {*sens}},
        noms_chiffres={nom for nom in lus if tapes.isdisjoint(re.findall(r"\d+", nom))},
    )


def _nombres(noeud: exp.Expr) -> Iterator[float]:
    for litteral in noeud.find_all(exp.Literal):
        with suppress(ValueError):
            yield float(litteral.name)


def _est_stockee(source: exp.Table | Scope) -> bool:
    """False for `generate_series(…)`."""
    return isinstance(source, exp.Table) and isinstance(source.this, exp.Identifier)


class _Suivi:
    """Evaluates one column as far as it can without data, filling its formula on the way."""

    def __init__(self, portees: dict[int, Scope], *, sous_un_diviseur: bool = False) -> None:
        self.portees = portees
        self.sous_un_diviseur = sous_un_diviseur
        self.formule = FormuleDeColonne()
        self.connues: dict[int, _Valeur] = {}

    def colonne(self, arbre: exp.Expr, position: int, noms: tuple[str, ...]) -> FormuleDeColonne:
        valeur = self._sortie(arbre, noms[position].lower(), position, len(noms))
        if valeur is None and isinstance(arbre, exp.Select):
            valeur = self._selon_les_lignes(arbre.selects[0])
        self.formule.lit_les_donnees = valeur is _Nature.DONNEE
        return self.formule

    def _sortie(
        self, requete: exp.Expr, nom: str, position: int | None = None, largeur: int = 0
    ) -> _Valeur | None:
        """The value of one output of a query; None if it has no such output."""
        requete = requete.unnest()
        if isinstance(requete, exp.Values):
            rang = position or 0
            cases = [case for ligne in requete.expressions for case in ligne.expressions[rang:][:1]]
            return self._choix(map(self._valeur, cases))
        if not isinstance(requete, exp.Query):
            return _Nature.DONNEE if requete.find(exp.Column) else _Nature.OPAQUE
        noms = [sortie.alias_or_name.lower() for sortie in requete.selects]
        if position is None and nom in noms:
            position = noms.index(nom)
        if isinstance(requete, exp.SetOperation):
            cotes = (requete.left, requete.right)
            return self._choix([self._sortie(cote, nom, position, largeur) for cote in cotes])
        if not requete.is_star:
            sorties = requete.selects[position:] if position is not None else []
            return self._valeur(sorties[0]) if sorties else None
        if nom in noms:
            return self._valeur(requete.selects[noms.index(nom)])
        return self._sous_etoile(requete, nom, position if len(noms) == 1 else None, largeur)

    def _sous_etoile(
        self, requete: exp.Query, nom: str, position: int | None, largeur: int
    ) -> _Valeur | None:
        portee = self.portees[id(requete)]
        valeur = self._dans_les_sources(portee, nom, "", position)
        if valeur is None or (largeur and not nom.isidentifier()):
            # The engine named this column itself: it is one of those without a name.
            nommees = exp.Alias | exp.Column | exp.Star
            if anonymes := [s for s in requete.selects if not isinstance(s, nommees)]:
                return self._choix(map(self._valeur, anonymes))
        return valeur

    def _dans_les_sources(
        self, portee: Scope, nom: str, table: str, position: int | None = None
    ) -> _Valeur | None:
        sources = [s for a, (_, s) in portee.selected_sources.items() if table in ("", a.lower())]
        for source in sources:
            if isinstance(source, Scope):
                requete = source.expression
                noms = source.outer_columns or requete.alias_column_names
                noms = [renomme.lower() for renomme in noms]
                rang = noms.index(nom) if nom in noms else position if len(sources) == 1 else None
                if (valeur := self._sortie(requete, nom, rang)) is not None:
                    return valeur
        if tables := [source for source in sources if isinstance(source, exp.Table)]:
            self.formule.colonnes_lues.add(nom)
            return _Nature.DONNEE if any(map(_est_stockee, tables)) else _Nature.OPAQUE
        return None

    def _valeur(self, noeud: exp.Expr) -> _Valeur:
        if id(noeud) not in self.connues:
            self.connues[id(noeud)] = _Nature.OPAQUE  # What a recursive query finds on its way.
            if (valeur := self._calculer(noeud)) is not None:
                self.connues[id(noeud)] = valeur
        return self.connues[id(noeud)]

    def _calculer(self, noeud: exp.Expr) -> _Valeur | None:
        if isinstance(noeud, exp.AggFunc) and not self.formule.agregat:
            self.formule.agregat = "sum" if isinstance(noeud, _SOMMES) else noeud.key
        self.formule.sans_somme |= isinstance(noeud, exp.Window) or (
            isinstance(noeud, exp.AggFunc)
            and (not isinstance(noeud, _SOMMES) or isinstance(noeud.this, exp.Distinct))
        )
        self.formule.sens *= not isinstance(noeud, exp.Abs)
        if isinstance(noeud, exp.Literal):
            if noeud.is_string:
                self.formule.textes.add(noeud.name)
            return next(filter(math.isfinite, _nombres(noeud)), _Nature.OPAQUE)
        if isinstance(noeud, exp.Column):
            return self._reference(noeud)
        if isinstance(noeud, exp.Subquery | exp.Select):
            return self._sortie(noeud, "", 0)
        if isinstance(noeud, _ENVELOPPES):
            return self._valeur(noeud.this)
        if type(noeud) in _OPERATIONS:
            return self._operation(noeud)
        if isinstance(noeud, _DENOMBREMENTS):
            self.formule.denombrement = True
            return self._selon_les_lignes(noeud)
        if isinstance(noeud, exp.Case | exp.If | exp.Filter):
            return self._branches(noeud)
        return self._fonction(noeud)

    def _fonction(self, noeud: exp.Expr) -> _Valeur | None:
        if isinstance(noeud, exp.Predicate):
            self.formule.conditions.append(noeud)
            return _Nature.DONNEE if noeud.find(exp.Column, exp.AggFunc) else _Nature.OPAQUE
        valeur = self._choix(map(self._valeur, noeud.iter_expressions()))
        if isinstance(noeud, exp.Sum):
            self.formule.denombrement |= not self.formule.colonnes_lues
            if valeur == 1:
                return self._selon_les_lignes(noeud)
        if isinstance(valeur, float) and not isinstance(noeud, exp.Max | exp.Min):
            self.formule.constantes.add(abs(valeur))
            return _Nature.OPAQUE
        return valeur

    def _reference(self, colonne: exp.Column) -> _Valeur:
        nom, portee = colonne.name.lower(), self._portee(colonne)
        # Some engines let a column use the alias of an earlier one.
        sorties = portee.expression.expressions if portee and not colonne.table else ()
        for sortie in sorties:
            lues = (lue.name.lower() for lue in sortie.find_all(exp.Column))
            if sortie.alias.lower() == nom and nom not in lues:
                self._choix([self._valeur(sortie), _Nature.DONNEE])
        while portee:
            if (valeur := self._dans_les_sources(portee, nom, colonne.table.lower())) is not None:
                return valeur
            portee = portee.parent if portee.is_subquery or portee.is_udtf else None
        return self._selon_les_lignes(colonne)

    def _portee(self, noeud: exp.Expr) -> Scope | None:
        return self.portees.get(id(noeud.parent_select))

    def _selon_les_lignes(self, noeud: exp.Expr) -> _Valeur:
        """Counting rows reads the data, unless the rows were made up too."""
        portee = self._portee(noeud)
        a_voir, vues = [portee] if portee else [], set()
        while a_voir:
            portee = a_voir.pop()
            vues.add(id(portee))
            sources = [source for _, source in portee.selected_sources.values()]
            if any(map(_est_stockee, sources)):
                return _Nature.DONNEE
            suivantes = [*sources, *portee.set_operation_scopes]
            a_voir += [s for s in suivantes if isinstance(s, Scope) and id(s) not in vues]
        return _Nature.OPAQUE

    def _branches(self, noeud: exp.Expr) -> _Valeur | None:
        if isinstance(noeud, exp.Filter):
            self.formule.conditions.append(noeud.expression)
            return self._valeur(noeud.this)
        cas = noeud.args.get("ifs") or [noeud]
        conditions = [si.this for si in cas]
        self.formule.conditions += conditions
        issues = [si.args["true"] for si in cas]
        issues += filter(None, [noeud.args.get("default"), noeud.args.get("false")])
        valeurs = [self._valeur(issue) for issue in issues]
        lit = any(test.find(exp.Column, exp.AggFunc) for test in (noeud.this, *conditions) if test)
        return self._choix([*valeurs, _Nature.DONNEE] if lit else valeurs)

    def _choix(self, possibles: Iterable[_Valeur | None]) -> _Valeur | None:
        """A value that may be any of these."""
        valeurs = {valeur for valeur in possibles if valeur is not None}
        if len(valeurs) <= 1:
            return next(iter(valeurs), None)
        self.formule.constantes |= {abs(v) for v in valeurs if not isinstance(v, _Nature)}
        return _Nature.DONNEE if _Nature.DONNEE in valeurs else _Nature.OPAQUE

    def _operation(self, noeud: exp.Expr) -> _Valeur:
        gauche, droite = self._valeur(noeud.this), self._valeur(noeud.expression)
        if _Nature.DONNEE not in (gauche, droite):
            with suppress(TypeError, ZeroDivisionError):
                return _OPERATIONS[type(noeud)](gauche, droite)  # type: ignore[arg-type]
            return _Nature.OPAQUE
        memes = noeud.this.unnest() == noeud.expression.unnest()
        if isinstance(noeud, exp.Sub | exp.Div | exp.Mod) and memes:
            return float(isinstance(noeud, exp.Div))
        absorbant = (type(noeud), droite) in ((exp.Mul, 0), (exp.Mod, 1))
        if absorbant or (isinstance(noeud, exp.Mul | exp.Div) and gauche == 0):
            return 0.0
        self._noter(noeud, {abs(v) for v in (gauche, droite) if not isinstance(v, _Nature)})
        return _Nature.DONNEE

    def _noter(self, operation: exp.Expr, constantes: set[float]) -> None:
        formule = self.formule
        if isinstance(operation, exp.Add | exp.Sub):
            formule.ajouts |= constantes
        elif isinstance(operation, exp.Mul):
            formule.facteurs |= constantes
        else:
            formule.diviseurs |= constantes
            formule.quotient |= not constantes
            if not self.sous_un_diviseur:
                diviseur = _Suivi(self.portees, sous_un_diviseur=True)
                diviseur._valeur(operation.expression)
                formule.divise_par_une_colonne |= bool(diviseur.formule.colonnes_lues)
        if isinstance(operation, exp.Sub):
            formule.difference = True
            a, b = (max(["", *_ANNEE.findall(n.sql())]) for n in operation.iter_expressions())
            a_rebours = "" < a < b or isinstance(operation.this.this, exp.Lag)
            if a_rebours != bool(operation.find_ancestor(exp.Neg)):
                formule.sens = -abs(formule.sens)
