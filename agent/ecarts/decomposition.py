"""Tries each axis through the audited door, and keeps the one that concentrates the change."""

import math
from dataclasses import dataclass, replace
from typing import Any

from agent.ecarts import mesures
from agent.ecarts.requetes import Membres, cotes, groupes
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

    def concentration(self, sens: int) -> float:
        """How much more of the movement its first members carry than their weight would give."""
        lignes = self.parts.resultat["lignes"]
        mouvement, poids = (sum(abs(ligne[i]) for ligne in lignes) or 1 for i in (-1, AVANT))
        tete = (lignes[rang] for rang in self.nommes(sens)[:CITES])
        exces = sum(max(0, abs(t[-1]) / mouvement - abs(t[AVANT]) / poids) for t in tete)
        # Where no member lasts, as with invoice numbers, each is new or lost and none stands out.
        durable = any(ligne[AVANT] and ligne[APRES] for ligne in lignes)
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
    essais: list[Decomposition] = []
    for axe in axes or mesures.axes_a_essayer(total.plan):
        if axe == mesures.MOIS and essais:
            break
        try:
            essai = _essayer(question, total, axe, taux=taux)
        except Refus as refus:
            # An axis that the role or the measure rules out leaves the others to try.
            if axes or refus.code not in (*CODES_DE_POLITIQUE, "indicateur_invalide", INCOMPARABLE):
                raise
            continue
        if essai and (axes or sum(ligne[NOMBRE] for ligne in essai.parts.resultat["lignes"]) > 1):
            essais.append(essai)
    if not essais:
        raise indecomposable(_("Aucun axe ne partage cet écart en parts dont il soit la somme."))
    sens = sens_de(total) or 1
    retenu = max(essais, key=lambda essai: essai.concentration(sens))
    retenu = replace(retenu, essayes=tuple(essai.axe.libelle for essai in essais))
    return _avec_ses_effets(question, total, retenu)


def avant_et_apres(total: Calcul) -> tuple[Any, Any]:
    """The reference, then the figure."""
    assert total.plan
    resultat, face = total.execution.resultat, total.plan.faces[0]
    cellules = dict(zip(resultat["colonnes"], resultat["lignes"][0], strict=True))
    return cellules[face.reference], cellules[face.valeur]


def sens_de(total: Calcul) -> int:
    avant, apres = avant_et_apres(total)
    return 0 if math.isclose(avant, apres, rel_tol=1e-12) else 1 if apres > avant else -1


def _essayer(question: Question, total: Calcul, axe: str, *, taux: bool) -> Decomposition | None:
    assert total.plan
    plan = planifier(question.connaissance, total.plan.demande.avec(axes=[axe]))
    parts = _executer(question, _membres(plan, taux=taux).parts(taux=taux))
    return Decomposition(plan, parts, taux) if _fait_le_total(parts, total) else None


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
    if not _fait_le_total(effets, total):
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


def _fait_le_total(parts: Execution, total: Calcul) -> bool:
    """An axis may lift a measure's filter, or count one order under two products."""
    avant, apres = avant_et_apres(total)
    ecarts = [ligne[-1] for ligne in parts.resultat["lignes"]]
    return (
        not parts.resultat["tronque"]
        and None not in ecarts
        and abs(math.fsum(ecarts) - (apres - avant)) <= 1e-11 * max(abs(avant), abs(apres), 1)
    )
