"""What a query's conditions say: its dates, its thresholds, the values that it keeps."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from sqlglot import exp

from garde_fous.reponse.dates import SANS_ANNEE, Intervalle, periode_de

_SENS = {exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<=", exp.NEQ: "!="}
_MIROIR = str.maketrans("<>", "><")
_UN_JOUR = timedelta(days=1)
_JOUR = re.compile(r"'(\d{4}-\d\d-\d\d)")
_PAS = re.compile(
    r"start of (?P<debut>month|year)"
    r"|(?:- )?(?:interval )?'[+-]?(?P<combien>\d+)'? (?P<unite>day|week|month|year)"
)
_TRONQUE = re.compile(r"trunc\(.*?(month|year)")
_MOIS_EXTRAIT = re.compile(r"'%m'|'mm'|month|mois", re.IGNORECASE)


@dataclass
class Conditions:
    # Each number with its operator, the data being on the left.
    seuils: list[tuple[str, float]] = field(default_factory=list)
    periodes: list[Intervalle] = field(default_factory=list)
    # The days just outside it, as in `< '2026-01-01'`.
    lendemains: list[Intervalle] = field(default_factory=list)
    # By column, the texts that it must equal.
    valeurs: dict[str, list[str]] = field(default_factory=dict)
    textes: list[str] = field(default_factory=list)
    _operateurs_de_dates: set[str] = field(default_factory=set)

    @property
    def etendue(self) -> Intervalle | None:
        """The time that the conditions cover, taken widely."""
        datees = [periode for periode in self.periodes if periode.datee]
        if not datees or "!" in self._operateurs_de_dates:
            return None
        sens = self._operateurs_de_dates - {"="}
        return Intervalle(
            date.min if sens == {"<"} else min(periode.premier for periode in datees),
            date.max if sens == {">"} else max(periode.dernier for periode in datees),
        )

    def noter(self, donnee: exp.Expr, operateur: str, litteral: exp.Literal) -> None:
        if periode := periode_de(litteral.name):
            self._noter_periode(operateur, periode)
        if re.fullmatch(r"\d+\.?\d*(e\+?\d{1,2})?", litteral.name, re.IGNORECASE):
            valeur = float(litteral.name)
            if valeur in range(1, 13) and _MOIS_EXTRAIT.search(donnee.sql()):
                self.periodes.append(Intervalle.des_mois(SANS_ANNEE, int(valeur), 1))
            self.seuils.append((operateur, valeur))
        elif not periode:
            self.textes.append(litteral.name)
            if operateur == "=" and isinstance(donnee, exp.Column) and "%" not in litteral.name:
                self.valeurs.setdefault(donnee.name.lower(), []).append(litteral.name)

    def _noter_periode(self, operateur: str, periode: Intervalle) -> None:
        self._operateurs_de_dates.add(operateur[0])
        if operateur in ("<", ">") and periode.jours == 1:
            self.lendemains.append(periode)
            jour = periode.premier + (_UN_JOUR if operateur == ">" else -_UN_JOUR)
            periode = Intervalle(jour, jour)
        self.periodes.append(periode)


def lire_filtres(noeuds: Iterable[exp.Expr]) -> Conditions:
    filtres = Conditions()
    for noeud in noeuds:
        for predicat in noeud.find_all(exp.Predicate):
            nie = isinstance(predicat.parent, exp.Not) or predicat.args.get("negate")
            for donnee, operateur, terme in _comparaisons(predicat):
                # `6318 > 0` filters nothing: it only brings a number into the query.
                if donnee.find(exp.Column, exp.AggFunc) and not terme.find(exp.Select):
                    for litteral in _litteraux(terme):
                        filtres.noter(donnee, "!=" if nie else operateur, litteral)
    return filtres


def _litteraux(terme: exp.Expr) -> Iterable[exp.Literal]:
    """Those written in it, or the day that `date('2026-12-25', '-12 months')` stands for."""
    sql = terme.sql().lower() if not isinstance(terme, exp.Literal) else ""
    departs, pas = _JOUR.findall(sql), list(_PAS.finditer(sql))
    if len(departs) == 1 and (pas or _TRONQUE.search(sql)):
        with suppress(ValueError, OverflowError):
            jour = date.fromisoformat(departs[0])
            if tronque := _TRONQUE.search(sql):
                jour = _debut(jour, tronque[1])
            for trouve in pas:
                jour = _avancer(jour, trouve, recule="_sub(" in sql)
            return [exp.Literal.string(jour.isoformat())]
    return terme.find_all(exp.Literal)


def _avancer(jour: date, pas: re.Match[str], *, recule: bool) -> date:
    if pas["debut"]:
        return _debut(jour, pas["debut"])
    combien = -int(pas["combien"]) if recule or "-" in pas[0] else int(pas["combien"])
    return jour + relativedelta(**{f"{pas['unite']}s": combien})  # type: ignore[arg-type]


def _debut(jour: date, unite: str) -> date:
    return jour.replace(day=1, month=1 if unite == "year" else jour.month)


def _comparaisons(predicat: exp.Expr) -> Iterator[tuple[exp.Expr, str, exp.Expr]]:
    if isinstance(predicat, exp.Between):
        yield predicat.this, ">=", predicat.args["low"]
        yield predicat.this, "<=", predicat.args["high"]
    elif isinstance(predicat, exp.In):
        yield from ((predicat.this, "=", terme) for terme in predicat.expressions)
    elif isinstance(predicat, exp.Binary):
        operateur = _SENS.get(type(predicat), "=")
        if predicat.left.find(exp.Column, exp.AggFunc):
            yield predicat.left, operateur, predicat.right
        else:
            yield predicat.right, operateur.translate(_MIROIR), predicat.left
