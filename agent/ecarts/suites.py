"""What to offer after a comparison or a decomposition, and the demand behind each offer."""

from agent.ecarts import mesures
from agent.ecarts.decomposition import MEMBRE
from agent.ecarts.lecture import ecarts_de
from agent.ecarts.requetes import groupes
from agent.indicateurs import calendrier
from agent.indicateurs.demande import VARIATION, Demande, Filtre
from agent.indicateurs.libelles import Libelles
from agent.indicateurs.plan import Plan, planifier
from agent.lecteur.lecture import Lecteur
from agent.question.tour import Tour, demande_a_suivre
from data.erreurs import Refus
from data.langue import LANGUES, _, en_langue

_ECARTS_MAX, _DETAILS_OFFERTS = 4, 2


def suites(lecteur: Lecteur, tour: Tour) -> list[str]:
    """As buttons. A click on the waterfall leads into any of its members."""
    return [*_explications(lecteur, tour), *[*details(lecteur, tour).values()][:_DETAILS_OFFERTS]]


def _ecarts(lecteur: Lecteur, tour: Tour) -> list[Plan]:
    precedente = demande_a_suivre([tour])
    if not (precedente and tour.montre_un_resultat):
        return []
    try:
        demandes = ecarts_de(lecteur, precedente)[:_ECARTS_MAX]
        plans = [planifier(lecteur.connaissance, demande) for demande in demandes]
    except Refus:
        return []  # The catalogue has changed since.
    return [plan for plan in plans if not plan.cloisons and mesures.est_decomposable(plan)]


def _est_decompose(tour: Tour) -> bool:
    return any(entete.cascade for entete in tour.entetes)


def _explications(lecteur: Lecteur, tour: Tour) -> dict[str, Demande]:
    plans = [] if _est_decompose(tour) else _ecarts(lecteur, tour)
    precedente = demande_a_suivre([tour]) or Demande()
    serie = precedente.comparaison == VARIATION and len(precedente.periodes) != 2

    def titre(plan: Plan) -> str:
        if len(plans) == 1 and not serie:
            return _("Expliquer cet écart")
        face, precisions = plan.faces[0], []
        if len(precedente.mesures) > 1:
            precisions.append(Libelles(lecteur.connaissance).mesure(face.mesure))
        if serie:
            precisions.append(calendrier.abreger(plan.demande.periodes[-1]))
        return _("Expliquer l'écart {quoi}").format(
            quoi=" ".join([*(f"({mot})" for mot in precisions), "vs", face.contre.nom])
        )

    return {titre(plan): plan.demande for plan in plans}


def details(lecteur: Lecteur, tour: Tour) -> dict[int, str]:
    """By row of a decomposition, largest first, what to ask to go one level down."""
    return {rang: texte for texte, (rang, _demande) in _details(lecteur, tour).items()}


def _details(lecteur: Lecteur, tour: Tour) -> dict[str, tuple[int, Demande]]:
    if (
        not (_est_decompose(tour) and (plans := _ecarts(lecteur, tour)))
        or not plans[0].axes
        or plans[0].temps
    ):
        return {}
    demande, axe = plans[0].demande, plans[0].axes[0]
    with en_langue(tour.langue):
        reunis = groupes(demande).values()
    lignes = sorted(enumerate(tour.executions[-1].resultat["lignes"]), key=lambda r: -abs(r[1][-1]))
    trouves = {
        _("Détailler l'écart : {membre}").format(membre=axe.nommer(ligne[MEMBRE])[:80]): (
            rang,
            demande.avec(
                axes=[], filtres=[*demande.filtres, Filtre(axe=axe.nom, valeurs=[ligne[MEMBRE]])]
            ),
        )
        for rang, ligne in lignes
        if ligne[MEMBRE] not in (None, *reunis)
    }
    _rang, premiere = next(iter(trouves.values()), (0, None))
    reste = premiere and mesures.axes_a_essayer(planifier(lecteur.connaissance, premiere))
    return trouves if reste else {}


def suite_choisie(lecteur: Lecteur, tour: Tour, texte: str) -> Demande | None:
    """It was offered in the page's language, which may not be the one guessed from its words."""
    for langue in LANGUES:
        with en_langue(langue):
            offertes = {t: demande for t, (_rang, demande) in _details(lecteur, tour).items()}
            if demande := (offertes | _explications(lecteur, tour)).get(texte):
                return demande
    return None
