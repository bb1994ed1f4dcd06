"""The readings of a question that are well typed, likeliest first."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from agent.connaissance import Connaissance
from agent.indicateurs.compilation import compiler
from agent.indicateurs.demande import Demande
from agent.indicateurs.plan import planifier
from agent.lecteur.composition import composer
from agent.lecteur.decision import Poids
from agent.lecteur.lien import Doutes, Lien
from agent.lecteur.liens import couvertures
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.mots import Jeton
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
    texte: str,
    jetons: Sequence[Jeton],
    liens: Sequence[Lien],
    precedente: Demande | None,
    poids: Poids,
    date_apprise: str,
) -> Propositions:
    trouvees: dict[str, Proposition] = {}
    refus: dict[str, Refus | None] = {}
    meilleur = float("inf")
    for couverture in couvertures(liens, len(jetons)):
        if sum(lien.cout for lien in couverture) > meilleur + _RETARD_MAX:
            break
        phrase = partial(Phrase, connaissance, texte, jetons, couverture, date_apprise)
        for proposition in _lectures(phrase, precedente):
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
    classees = sorted(trouvees, key=lambda cle: poids.cout(trouvees[cle].doutes))
    valides = [trouvees[cle] for cle in classees if not refus[cle]]
    couts = [poids.cout(trouvees[cle].doutes) for cle in classees]
    devance = bool(classees) and (
        not valides or couts[0] < poids.cout(valides[0].doutes) - _AVANCE_D_UN_OBSTACLE
    )
    return Propositions(valides[:_PROPOSITIONS], refus[classees[0]] if devance else None)


def _lectures(
    modele: Callable[[list[int]], Phrase], precedente: Demande | None
) -> Iterator[Proposition]:
    """Each way through the cover's forks, the nearest to the likeliest first."""
    chemins: list[list[int]] = [[]]
    for chemin in chemins:
        phrase = modele(chemin)
        try:
            composition = composer(phrase, precedente)
        except (Impasse, Refus):
            continue
        finally:
            chemins += phrase.autres_chemins[: _CHEMINS_PAR_COUVERTURE - len(chemins)]
        doutes, traits = _doutes(phrase)
        traits["derivee"] = not phrase.connaissance.ecrit.mesures
        yield Proposition(composition.demande, doutes, phrase.couverture, composition.suite, traits)


def _doutes(phrase: Phrase) -> tuple[Doutes, Doutes]:
    """Those that rank it, and those that say how far to trust it."""
    doutes: Doutes = defaultdict(float, phrase.doutes)
    traits: Doutes = defaultdict(float, phrase.doutes, pire=phrase.pire)
    nommes: set[object] = set()
    for lien in sorted(phrase.couverture, key=lambda lien: lien.cout):
        # A column that is named in two places is as sure as the better of them.
        redit = (cible := lien.cible.formule or lien.nom or lien) in nommes
        redit &= "devine" not in lien.doutes and (
            lien.cible.vague
            or lien.doutes.get("synonyme", 0) < _AUTRE_MOT * (lien.fin - lien.debut)
        )
        nommes.add(cible)
        # A vague word for the main figure is seldom wrong, and a near word for a value often is.
        vague = lien.est("mesure") and lien.cible.vague
        trait = "redite" if redit or lien in phrase.sans_effet else "indice" if vague else ""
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
