"""Spells a demand's comparisons out as columns: each figure, its references, and their gaps."""

from dataclasses import dataclass, field

from agent.connaissance import Connaissance
from agent.indicateurs import calendrier
from agent.indicateurs import expressions as x
from agent.indicateurs.budgets import au_budget, au_reel, budgets_de, budgets_lus
from agent.indicateurs.demande import CUMUL, ECART, GRAINS, PART, VARIATION, Demande, Periode
from agent.indicateurs.termes import AxeChoisi, invalide
from data.catalogue.budgets import Budget
from data.catalogue.mots import identifiant
from data.langue import _


@dataclass(frozen=True)
class Reference:
    """A period, a budget, or else the unit of time before each row's."""

    formule: x.Expression
    periode: Periode | None = None
    # One for each measure that the figure reads.
    budgets: tuple[Budget, ...] = ()

    @property
    def nom(self) -> str:
        if self.budgets:
            return self.budgets[0].nom
        return calendrier.abreger(self.periode) if self.periode else _("période précédente")


@dataclass(frozen=True)
class Face:
    """A figure set against one reference, as the aliases of four columns."""

    valeur: str
    reference: str
    ecart: str
    variation: str
    contre: Reference
    # The figure as it was asked.
    mesure: x.Expression


@dataclass
class Colonnes:
    # By alias.
    formules: dict[str, x.Expression] = field(default_factory=dict)
    faces: list[Face] = field(default_factory=list)

    def ajouter(self, formule: x.Expression, alias: str = "") -> str:
        """Gives a formula a column, unless it has one."""
        if connu := next((nom for nom, autre in self.formules.items() if autre == formule), ""):
            return connu
        alias = alias or _alias(formule)
        while alias in self.formules:
            alias += "_bis"
        self.formules[alias] = formule
        return alias


def _alias(formule: x.Expression) -> str:
    match formule:
        case x.Nom(nom):
            return nom
        case x.Agregat("compte", valeur, par):
            return f"nombre_{identifiant(par or _alias(valeur))}"
        case x.Agregat(fonction, valeur) | x.Fenetre(fonction, valeur):
            return f"{_alias(valeur)}_{fonction}"[-60:]
        case x.Si(valeur) | x.Selon(valeur) | x.Avant(valeur):
            return _alias(valeur)
        case x.Ensemble(valeur):
            return f"{_alias(valeur)}_ensemble"[-60:]
        case x.Duree(unite):
            return unite
    noms = {"-": "difference", "pourcent": "pourcentage", "variation": "evolution", "/": "ratio"}
    return noms.get(getattr(formule, "signe", ""), "resultat")


def comparer(
    connaissance: Connaissance, demande: Demande, temps: AxeChoisi | None, lues: list[x.Expression]
) -> tuple[Colonnes, list[Periode]]:
    """Also gives the periods that are left for the whole query."""
    colonnes, comparaison, periodes = Colonnes(), demande.comparaison, demande.periodes
    _verifier(demande, temps)
    for rang, demandee in enumerate(lues):
        alias, suffixe = _alias(demandee), f"_{rang + 1}" * bool(rang)
        mesure, references = demandee, list[Reference]()
        if demande.contre and comparaison == CUMUL:
            mesure = demandee = x.Fenetre(CUMUL, mesure)
        prevue = mesure
        mesure = au_reel(mesure, _scenarios_a_fixer(connaissance, demande, mesure))
        if comparaison == ECART:
            prevue = _entre_periodes(demande, prevue, temps)[0]
            mesure, references, periodes = _entre_periodes(demande, mesure, temps)
        elif comparaison == VARIATION:
            references = [Reference(x.Fenetre("precedente", mesure))]
            if temps and temps.grain in GRAINS and len(periodes) < 2:
                references = [Reference(x.Avant(mesure, 1, temps.grain))]
        for nom in demande.contre:
            budgets = budgets_lus(connaissance, demandee, nom)
            references.append(Reference(au_budget(prevue, budgets), budgets=tuple(budgets)))
        if comparaison == ECART and len(references) == 1:
            colonnes.ajouter(references[0].formule, f"{alias}_reference")  # In the order of time.
        valeur = colonnes.ajouter(mesure, alias)
        for place, reference in enumerate(references):
            budget, autre = "_budget" * bool(reference.budgets), reference.formule
            fin = suffixe + budget * bool(place)
            cotes = valeur, colonnes.ajouter(autre, f"{alias}{budget or '_reference'}")
            ecart = colonnes.ajouter(x.Operation("-", mesure, autre), ECART + fin)
            taux = colonnes.ajouter(x.Operation(VARIATION, mesure, autre), VARIATION + fin)
            colonnes.faces.append(Face(*cotes, ecart, taux, reference, demandee))
        if comparaison in (PART, CUMUL) and not demande.contre:
            colonnes.ajouter(x.Fenetre(str(comparaison), mesure), f"{comparaison}{suffixe}")
    return colonnes, periodes


def _verifier(demande: Demande, temps: AxeChoisi | None) -> None:
    if (demande.comparaison or demande.contre) and not demande.mesures:
        raise invalide(_("Une comparaison porte sur une mesure."))
    if demande.comparaison in (VARIATION, CUMUL) and not temps:
        raise invalide(
            _("Ce calcul demande un axe de temps, par exemple le mois."),
            _("Pour comparer deux périodes, demandez un écart."),
        )
    if demande.contre and (demande.comparaison in (PART, VARIATION) or demande.detail):
        raise invalide(_("Ces calculs ne se combinent pas dans une même demande."))


def _scenarios_a_fixer(
    connaissance: Connaissance, demande: Demande, mesure: x.Expression
) -> list[Budget]:
    """What is compared is the actuals, unless the demand says which scenario."""
    if not (demande.contre or demande.comparaison in (ECART, VARIATION)):
        return []
    cites = {*demande.axes, *(filtre.axe for filtre in demande.filtres), *x.noms_lus(mesure)}
    par_ligne = any(isinstance(n, x.Agregat) and n.fonction != "somme" for n in mesure.parcourir())
    return [b for b in budgets_de(connaissance) if b.scenario not in cites and not par_ligne]


def periodes_comparees(demande: Demande) -> list[Periode]:
    """The latest first, in whichever order they came."""
    axe = demande.periodes[-1].axe if demande.periodes else ""
    siennes = (periode for periode in demande.periodes if periode.axe == axe)
    return sorted(siennes, key=lambda periode: str(periode.debut or ""))[::-1]


def _entre_periodes(
    demande: Demande, mesure: x.Expression, temps: AxeChoisi | None
) -> tuple[x.Expression, list[Reference], list[Periode]]:
    """The latest period is compared with each of the others."""
    if len(comparees := periodes_comparees(demande)) < 2:
        raise invalide(_("Un écart se calcule entre au moins deux périodes."))
    sujet, *passees = comparees
    autres = [periode for periode in demande.periodes if periode.axe != sujet.axe]
    mesure = x.Selon(mesure, sujet.axe) if sujet.axe else mesure
    if not temps:
        references = [Reference(x.Si(mesure, x.Entre(p.debut, p.fin)), p) for p in passees]
        return x.Si(mesure, x.Entre(sujet.debut, sujet.fin)), references, autres
    reculs = {periode: calendrier.recul(sujet, periode) for periode in passees}
    if not all(reculs.values()):
        raise invalide(_("Ces périodes ne se superposent pas : comparez-les sans axe de temps."))
    references = [Reference(x.Avant(mesure, *r), periode) for periode, r in reculs.items() if r]
    return mesure, references, [*autres, sujet]
