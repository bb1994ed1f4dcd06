"""Tries close readings on the data: two that give the same figures are one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from agent.connaissance import Connaissance
from agent.indicateurs import Calcul, Demande, calculer
from agent.lecteur.decision import AVANCE_DECISIVE, Poids, rivalite
from agent.lecteur.propositions import Proposition
from audit.contexte import Contexte
from data.erreurs import Refus

_ESSAIS_MAX = 4
_OMISSION, _REDITE_ORDINAIRE = 0.09, 0.2


@dataclass(frozen=True)
class Essai:
    """What two readings must share to be the same to the analyst."""

    chiffres: tuple[Any, ...]
    vide: bool


class Essais:
    """Each one goes through the audited door, like any query."""

    def __init__(self, contexte: Contexte, connaissance: Connaissance) -> None:
        self.contexte, self.connaissance = contexte, connaissance
        self._faits: dict[str, Essai] = {}

    def __call__(self, demande: Demande) -> Essai:
        if (cle := demande.model_dump_json()) not in self._faits:
            try:
                calcul = calculer(self.contexte, self.connaissance, demande, origine="echantillon")
                self._faits[cle] = resumer(calcul)
            except Refus:
                self._faits[cle] = Essai((cle,), True)
        return self._faits[cle]


def resumer(calcul: Calcul) -> Essai:
    lignes = calcul.execution.resultat["lignes"]
    rangs = [rang for rang, entete in enumerate(calcul.entetes) if entete.role == "mesure"] or [0]
    cellules = [[ligne[rang] for rang in rangs] for ligne in lignes]
    chiffres = sorted(
        str([round(float(c), 4) if isinstance(c, int | float) else c for c in ligne])
        for ligne in cellules
    )
    nul = all(ligne[0] in (0, None) for ligne in cellules) and not calcul.demande.seuils
    return Essai(tuple(chiffres), calcul.vide or nul)


def _omissions(proposition: Proposition) -> float:
    oublis = sum(proposition.doutes.get(nature, 0) for nature in ("ignore", "verbe"))
    return oublis + max(0, proposition.traits.get("redite", 0) - _REDITE_ORDINAIRE)


def _proches(propositions: Sequence[Proposition], poids: Poids) -> list[tuple[float, Proposition]]:
    """The runners-up that may rival the first, with its lead over each."""
    premiere, *autres = propositions
    # One that only leaves out a word that the first explains is no other meaning.
    autres = [p for p in autres if _omissions(p) < _omissions(premiere) + _OMISSION]
    cout = poids.cout(premiere.doutes)
    avances = ((poids.cout(p.doutes) - cout, p) for p in autres[:_ESSAIS_MAX])
    return [(avance, proposition) for avance, proposition in avances if avance < AVANCE_DECISIVE]


def risque_au_pire(propositions: Sequence[Proposition], poids: Poids) -> float:
    """That of the first, if each runner-up gave other figures."""
    avance = min((avance for avance, _p in _proches(propositions, poids)), default=AVANCE_DECISIVE)
    return poids.risque_de({**propositions[0].traits, "rivale": rivalite(avance)})


def signaux(
    propositions: Sequence[Proposition], poids: Poids, essayer: Callable[[Demande], Essai]
) -> dict[str, float]:
    """A reading with no rival is only tried if its conditions may leave no row between them."""
    demande, proches = propositions[0].demande, _proches(propositions, poids)
    if (
        not proches
        and len(demande.filtres) + 2 * (len(demande.conditions) + len(demande.seuils)) < 2
    ):
        return {"rivale": 0, "vide": 0}
    essai = essayer(demande)
    avances = (a for a, p in proches if essayer(p.demande).chiffres != essai.chiffres)
    return {"rivale": rivalite(next(avances, AVANCE_DECISIVE)), "vide": essai.vide}
