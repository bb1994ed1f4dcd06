"""Tries each axis through the audited door, and keeps the one that concentrates the change."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from heapq import nlargest
from typing import Any, NamedTuple

from agent.ecarts import mesures
from agent.ecarts.requetes import Membres, cotes, groupes
from agent.ecarts.survol import Survol, lots
from agent.indicateurs import Calcul
from agent.indicateurs.budgets import INCOMPARABLE
from agent.indicateurs.compilation import Compilation
from agent.indicateurs.plan import Plan, planifier
from agent.indicateurs.termes import AxeChoisi
from agent.indicateurs.typage import est_additive
from agent.question.question import Question
from audit import porte
from data.erreurs import Refus
from data.langue import _
from garde_fous.erreurs import CODES_DE_POLITIQUE
from garde_fous.resultat import Execution

# Positions in a row of parts. The change is last.
MEMBRE, NATURE, NOMBRE, AVANT, APRES = range(5)
CITES = 3


@dataclass(frozen=True)
class Decomposition:
    plan: Plan
    parts: Execution
    taux: bool
    # The labels of the axes whose parts added up.
    essayes: tuple[str, ...] = ()
    # Volume, price and mix; or mix and rate. Then the label of the axis that the mix is of.
    effets: Execution | None = None
    axe_du_mix: str = ""

    @property
    def axe(self) -> AxeChoisi:
        return self.plan.axes[0]

    def nommes(self, sens: int) -> list[int]:
        """The rows of single members that went that way, largest first."""
        reunis = groupes(self.plan.demande).values()
        return [
            rang
            for rang, ligne in enumerate(self.parts.resultat["lignes"])
            if ligne[MEMBRE] not in reunis and ligne[-1] * sens > 0
        ]


class Mouvement(NamedTuple):
    """Of one member, or of several that go unnamed."""

    avant: float
    apres: float
    ecart: float
    nombre: int = 1
    nomme: bool = True


class Essai(NamedTuple):
    plan: Plan
    mouvements: list[Mouvement]
    # If it took these to try the axis.
    parts: Execution | None = None

    @property
    def ecarts(self) -> list[float]:
        return [mouvement.ecart for mouvement in self.mouvements]


def _concentration(mouvements: list[Mouvement], sens: int) -> float:
    """How much more of the movement its first members carry than their weight would give."""
    ecarts = sum(abs(m.ecart) for m in mouvements) or 1
    poids = sum(abs(m.avant) for m in mouvements) or 1
    tete = nlargest(CITES, (m for m in mouvements if m.nomme), key=lambda m: m.ecart * sens)
    exces = sum(max(0, m.ecart * sens / ecarts - abs(m.avant) / poids) for m in tete)
    # Where no member lasts, as with invoice numbers, each is new or lost and none stands out.
    durable = any(m.avant and m.apres for m in mouvements)
    return round(float(exces), 9) - (not durable)


def indecomposable(raison: str, conseil: str = "") -> Refus:
    return Refus("ecart_indecomposable", raison, conseil or _("Demandez une simple comparaison."))


def decomposer(question: Question, total: Calcul, axes: list[str]) -> Decomposition:
    """`total` is the comparison with no axis. Without `axes`, those of the source are tried."""
    assert total.plan
    taux = not est_additive(cotes(total.plan)[1])
    if not mesures.est_decomposable(total.plan):
        raise indecomposable(
            _(
                "« {mesure} » n'est ni une somme ni un taux : ses parts ne feraient pas son écart."
            ).format(mesure=total.plan.feuilles[0].mesure.libelle)
        )
    essais = _essais(question, total, axes, taux=taux)
    plan = essais[0].plan
    parts = essais[0].parts or _parts(question, plan, taux=taux)
    if not _fait_le_total(_ecarts(parts), total):
        raise _sans_axe()
    essayes = tuple(essai.plan.axes[0].libelle for essai in essais)
    return _avec_ses_effets(question, total, Decomposition(plan, parts, taux, essayes))


def _sans_axe() -> Refus:
    return indecomposable(_("Aucun axe ne partage cet écart en parts dont il soit la somme."))


def _essais(question: Question, total: Calcul, axes: list[str], *, taux: bool) -> list[Essai]:
    """One for each axis whose parts add up, the one that concentrates the change first."""
    assert total.plan
    if axes:
        return [Essai(planifier(question.connaissance, total.plan.demande.avec(axes=axes[:1])), [])]
    plans: dict[str, Plan] = {}
    for axe in mesures.axes_a_essayer(total.plan):
        with _sauf_s_il_est_exclu():
            plans[axe] = planifier(question.connaissance, total.plan.demande.avec(axes=[axe]))
    survoles = {} if taux else _survoler(question, total.plan, [*plans.values()])
    essais: list[Essai] = []
    for axe, plan in plans.items():
        if axe == mesures.MOIS and essais:
            break
        with _sauf_s_il_est_exclu():
            essai = Essai(plan, survoles.get(axe, []))
            if not (essai.mouvements and _fait_le_total(essai.ecarts, total)):
                essai = _par_ses_parts(question, plan, taux=taux)
            if sum(m.nombre for m in essai.mouvements) > 1 and _fait_le_total(essai.ecarts, total):
                essais.append(essai)
    if not essais:
        raise _sans_axe()
    sens = sens_de(total) or 1
    return sorted(essais, key=lambda essai: -_concentration(essai.mouvements, sens))


@contextmanager
def _sauf_s_il_est_exclu() -> Iterator[None]:
    """An axis that the role or the measure rules out leaves the others to try."""
    try:
        yield
    except Refus as refus:
        if refus.code not in (*CODES_DE_POLITIQUE, "indicateur_invalide", INCOMPARABLE):
            raise


def _survoler(question: Question, total: Plan, plans: list[Plan]) -> dict[str, list[Mouvement]]:
    """A short cut for axes that have few members. Whatever it fails on is tried the long way."""
    trouves: dict[str, list[Mouvement]] = {}
    for lot in lots(total, plans):
        with suppress(Refus):
            survol = Survol(lot)
            if (resultat := _executer(question, survol.requete).resultat)["tronque"]:
                continue
            for plan, paires in zip(lot, survol.lire(resultat["lignes"]), strict=True):
                trouves[plan.axes[0].nom] = [Mouvement(a, b, b - a) for a, b in paires if a or b]
    return trouves


def _par_ses_parts(question: Question, plan: Plan, *, taux: bool) -> Essai:
    parts, reunis = _parts(question, plan, taux=taux), groupes(plan.demande).values()
    mouvements = [
        Mouvement(r[AVANT], r[APRES], r[-1], r[NOMBRE], r[MEMBRE] not in reunis)
        for r in parts.resultat["lignes"]
    ]
    return Essai(plan, mouvements, parts)


def _parts(question: Question, plan: Plan, *, taux: bool) -> Execution:
    return _executer(question, _membres(plan, taux=taux).parts(taux=taux))


def avant_et_apres(total: Calcul) -> tuple[Any, Any]:
    """The reference, then the figure."""
    assert total.plan
    resultat, face = total.execution.resultat, total.plan.faces[0]
    cellules = dict(zip(resultat["colonnes"], resultat["lignes"][0], strict=True))
    return cellules[face.reference], cellules[face.valeur]


def sens_de(total: Calcul) -> int:
    avant, apres = avant_et_apres(total)
    return 0 if math.isclose(avant, apres, rel_tol=1e-12) else 1 if apres > avant else -1


def _membres(plan: Plan, *, taux: bool) -> Membres:
    calculs = cotes(plan) * taux
    return Membres(plan, [poids for c in calculs if (poids := mesures.poids_de(plan, c))])


def _avec_ses_effets(question: Question, total: Calcul, retenu: Decomposition) -> Decomposition:
    assert total.plan
    if retenu.taux:
        plan, requete = retenu.plan, _membres(retenu.plan, taux=True).mix_et_taux()
    elif trouves := mesures.quantite_et_article(total.plan):
        demande = total.plan.demande.avec(axes=[trouves[1]])
        try:
            plan = planifier(question.connaissance, demande)
            quantites = planifier(question.connaissance, demande.avec(mesures=[trouves[0]]))
            requete = Membres(plan, cotes(quantites)).volume_prix_mix()
        except Refus as refus:
            if refus.code != INCOMPARABLE:
                raise
            return retenu  # The budget has no quantities, or not by product.
    else:
        return retenu
    effets = _executer(question, requete)
    if not _fait_le_total(_ecarts(effets), total):
        return retenu
    return replace(retenu, effets=effets, axe_du_mix=plan.axes[0].libelle)


def _executer(question: Question, requete: Compilation) -> Execution:
    return porte.executer(
        question.contexte,
        requete.sql,
        origine="catalogue",
        parametres=requete.parametres,
        annulation=question.parcours.annulation,
    )


def _ecarts(parts: Execution) -> list[Any]:
    return [ligne[-1] for ligne in parts.resultat["lignes"]]


def _fait_le_total(ecarts: list[Any], total: Calcul) -> bool:
    """An axis may lift a measure's filter, or count one order under two products."""
    avant, apres = avant_et_apres(total)
    tolerance = 1e-11 * max(abs(avant), abs(apres), 1)
    return None not in ecarts and abs(math.fsum(ecarts) - (apres - avant)) <= tolerance
