"""What a board's month means for a tile, and the demand that it then makes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from agent.indicateurs import calendrier, formules
from agent.indicateurs import expressions as x
from agent.indicateurs.calendrier import MOIS_PAR_GRAIN, bornes, decaler, decaler_periode
from agent.indicateurs.demande import ECART, VARIATION, Demande, Periode
from data.environnement import aujourdhui
from data.erreurs import ErreurVigie
from data.langue import _


@dataclass(frozen=True)
class Regle:
    """How a tile's latest period is drawn from the month. The others keep their distance.

    `mois` and `jours` end with the month. `cumul` runs up to it from the start of its year or
    quarter, of which `entiere` is the whole. `ouverte` keeps its start, if it has one.
    """

    genre: Literal["mois", "jours", "cumul", "entiere", "ouverte"]
    # In months, or in days for `jours`.
    duree: int = 1
    # A month in which one of those years or quarters starts.
    premier_mois: int = 1
    # For `entiere`: so many years or quarters before the month's own.
    recul: int = 0

    def periode(self, mois: date, depart: date | None = None) -> Periode:
        fin = bornes(mois, "mois")[1]
        if self.genre == "ouverte":
            return Periode(debut=depart, fin=fin)
        if self.genre == "jours":
            fin = aujourdhui() if mois <= aujourdhui() < fin else fin
            return Periode(debut=decaler(fin, "jour", 1 - self.duree), fin=fin)
        if self.genre == "mois":
            return Periode(debut=decaler(mois, "mois", 1 - self.duree), fin=fin)
        ecoules = (mois.month - self.premier_mois) % self.duree
        debut = decaler(mois, "mois", -ecoules - self.recul * self.duree)
        if self.genre == "entiere":
            fin = decaler(debut, "mois", self.duree) - calendrier.UN_JOUR
        return Periode(debut=debut, fin=fin)


def lire_mois(texte: str) -> date:
    if not re.fullmatch(r"(19|20|21)[0-9]{2}-(0[1-9]|1[0-2])", texte):
        raise ErreurVigie(
            "mois_invalide",
            _("« {texte} » n'est pas un mois.").format(texte=texte[:40]),
            _("Écrivez-le sous la forme AAAA-MM, par exemple 2026-11."),
        )
    return date.fromisoformat(f"{texte}-01")


def ecrire_mois(mois: date) -> str:
    return calendrier.etiquette(mois, "mois")


def nommer_mois(mois: date) -> str:
    return calendrier.nommer(ecrire_mois(mois), "mois")


def mois_entre(debut: date, fin: date) -> int:
    return 12 * (fin.year - debut.year) + fin.month - debut.month


def periodes_de(demande: Demande) -> list[Periode]:
    """Those that the month moves, the latest first.

    In "2026 revenue of the customers who joined in 2024", the second one has a date of its own
    and names a group of customers: it stays.
    """
    toutes = list(demande.periodes)

    def noter(periode: Periode) -> Periode:
        toutes.append(periode)
        return periode

    _dans_les_formules(demande, noter)
    axe = min((periode.axe for periode in toutes), default="")
    return sorted(
        {periode for periode in toutes if periode.axe == axe},
        key=lambda periode: (periode.fin or date.max, periode.debut or date.min),
        reverse=True,
    )


def caler(demande: Demande, regle: Regle, mois: date) -> Demande | None:
    """None if one of its periods has no place beside the one that the rule gives."""
    if not (periodes := periodes_de(demande)):
        return demande.avec(periodes=[regle.periode(mois)])
    sujet, *autres = periodes
    cible = regle.periode(mois, sujet.debut).model_copy(update={"axe": sujet.axe})
    if cible.debut and cible.fin and cible.debut > cible.fin:
        return None
    nouvelles = {sujet: cible}
    comparees = demande.comparaison in (ECART, VARIATION)
    for periode in autres:
        if not (nouvelle := _a_cote(periode, sujet, cible, regle, comparee=comparees)):
            return None
        nouvelles[periode] = nouvelle

    def deplacer(periode: Periode) -> Periode:
        return nouvelles.get(periode, periode)

    return _dans_les_formules(demande, deplacer).avec(periodes=[*map(deplacer, demande.periodes)])


def _a_cote(
    periode: Periode, sujet: Periode, cible: Periode, regle: Regle, *, comparee: bool
) -> Periode | None:
    """Like is set against like: eleven months against the same eleven of the year before."""
    if not (sujet.debut and cible.debut):
        return None
    recul, grain = calendrier.recul(sujet, periode), calendrier.grain_de(periode)
    if regle.genre == "jours" and not (recul and recul[1] == "annee"):
        return decaler_periode(periode, "jour", (cible.debut - sujet.debut).days)
    if recul and (comparee or grain not in MOIS_PAR_GRAIN):
        return decaler_periode(cible, recul[1], -recul[0])
    if grain and grain in MOIS_PAR_GRAIN:
        pas = mois_entre(bornes(sujet.debut, grain)[0], bornes(cible.debut, grain)[0])
        return decaler_periode(periode, "mois", pas)
    return None


def _dans_les_formules(demande: Demande, changer: Callable[[Periode], Periode]) -> Demande:
    """A formula may hold a period of its own: `si(ventes, entre('2026-01-01', '2026-12-31'))`."""

    def noeud(expression: x.Expression) -> x.Expression:
        if not isinstance(expression, x.Entre):
            return expression
        periode = changer(Periode(debut=expression.debut, fin=expression.fin))
        return x.Entre(periode.debut, periode.fin)

    def formule(texte: str) -> str:
        datee = re.search(r"\bentre *\(", texte)
        return str(formules.lire(texte).transformer(noeud)) if datee else texte

    seuils = [
        seuil.model_copy(update={c: formule(v) for c, v in seuil if isinstance(v, str)})
        for seuil in demande.seuils
    ]
    return demande.avec(
        mesures=[*map(formule, demande.mesures)],
        conditions=[*map(formule, demande.conditions)],
        trier_par=formule(demande.trier_par),
        seuils=seuils,
    )
