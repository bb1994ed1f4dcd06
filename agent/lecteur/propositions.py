"""The readings of a question that are well typed, likeliest first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from agent.connaissance import Connaissance
from agent.indicateurs.compilation import compiler
from agent.indicateurs.demande import Demande
from agent.indicateurs.plan import planifier
from agent.lecteur.composition import composer
from agent.lecteur.decision import Poids
from agent.lecteur.lien import Doutes, Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.erreurs import Refus

# A cover that costs this much more than a reading in hand cannot rival it.
_RETARD_MAX = 0.55
_CHEMINS_PAR_COUVERTURE = 12
_PROPOSITIONS = 8
# A word this far from a column that is already named may well mean something else.
_AUTRE_MOT = 0.15
_AVANCE_D_UN_OBSTACLE = 0.1


@dataclass(frozen=True)
class Proposition:
    demande: Demande
    doutes: Doutes
    couverture: Sequence[Lien]
    suite: bool
    # What decision.py weighs, before any reading is tried on the data.
    traits: Doutes


@dataclass(frozen=True)
class Propositions:
    valides: list[Proposition]
    # Why the likeliest reading of all cannot be computed, if it cannot.
    obstacle: Refus | None = None


def proposer(
    connaissance: Connaissance,
    couvertures: Iterable[Sequence[Lien]],
    lire: Callable[[Sequence[Lien], list[int]], Phrase],
    precedente: Demande | None,
    poids: Poids,
) -> Propositions:
    """`lire` gives the phrase of a cover, given the ways to take at its first forks."""
    trouvees: dict[str, Proposition] = {}
    refus: dict[str, Refus | None] = {}
    meilleur = float("inf")
    for couverture in couvertures:
        if sum(lien.cout for lien in couverture) > meilleur + _RETARD_MAX:
            break
        for proposition in _lectures(partial(lire, couverture), precedente):
            cle, cout = proposition.demande.model_dump_json(), sum(proposition.doutes.values())
            if cout > meilleur + _RETARD_MAX:
                continue
            if cle not in refus:
                refus[cle] = _obstacle(connaissance, proposition.demande)
            # Of two ways to one demand, that which gives an unknown word a meaning can teach it.
            trouvees[cle] = min(
                (trouvees.get(cle, proposition), proposition),
                key=lambda p: poids.cout(p.doutes) - 0.5 * bool(p.doutes.get("devine")),
            )
            meilleur = meilleur if refus[cle] else min(meilleur, cout)
    couts = {cle: poids.cout(proposition.doutes) for cle, proposition in trouvees.items()}
    classees = sorted(couts, key=couts.__getitem__)
    valides = [cle for cle in classees if not refus[cle]]
    plafond = couts[valides[0]] - _AVANCE_D_UN_OBSTACLE if valides else float("inf")
    obstacle = next((refus[cle] for cle in classees if couts[cle] < plafond), None)
    return Propositions([trouvees[cle] for cle in valides[:_PROPOSITIONS]], obstacle)


def _lectures(
    modele: Callable[[list[int]], Phrase], precedente: Demande | None
) -> Iterator[Proposition]:
    """Each way through the cover's forks, the nearest to the likeliest first."""
    chemins: list[list[int]] = [[]]
    for chemin in chemins:
        phrase = modele(chemin)
        try:
            demande, suite = composer(phrase, precedente)
        except (Impasse, Refus):
            continue
        finally:
            chemins += phrase.autres_chemins[: _CHEMINS_PAR_COUVERTURE - len(chemins)]
        doutes, traits = _doutes(phrase)
        traits["derivee"] = not phrase.connaissance.ecrit.mesures
        yield Proposition(demande, doutes, phrase.couverture, suite, traits)


def _doutes(phrase: Phrase) -> tuple[Doutes, Doutes]:
    """Those that rank it, and those that say how far to trust it."""
    doutes: Doutes = defaultdict(float, phrase.doutes)
    traits: Doutes = defaultdict(float, phrase.doutes, pire=phrase.pire)
    nommes: set[object] = set()
    for lien in sorted(phrase.couverture, key=lambda lien: lien.cout):
        # A column that is named in two places is as sure as the better of them.
        redit = (cible := lien.cible.formule or lien.nom or lien) in nommes
        proche = lien.vague or lien.synonyme < _AUTRE_MOT * lien.longueur
        redit &= proche and "devine" not in lien.doutes
        nommes.add(cible)
        # Some doubts are seldom borne out and others often: each kind gets its own weight.
        trait = "redite" * (redit or lien in phrase.sans_effet)
        if not trait and lien.est("mesure") and lien.vague:
            trait = "recette" if "ca" in phrase.concepts(lien) and lien.cout < 0.1 else "indice"
        for nature, cout in lien.doutes.items():
            doutes[nature] += cout / (1 + redit)
            traits[trait or nature] += cout
        if not trait:
            traits["filtre"] += lien.cout * lien.est("valeur")
            traits["pire"] = max(traits["pire"], lien.cout - lien.doutes.get("second", 0))
    return doutes, {nom: max(valeur, 0) for nom, valeur in traits.items()}


def _obstacle(connaissance: Connaissance, demande: Demande) -> Refus | None:
    try:
        compiler(planifier(connaissance, demande))
    except Refus as refus:
        return refus
    return None
