"""Answers with a decomposition: the whole change, then its parts, then its effects."""

from dataclasses import replace

from agent.ecarts import redaction
from agent.ecarts.decomposition import avant_et_apres, decomposer, indecomposable, sens_de
from agent.ecarts.lecture import AExpliquer
from agent.fraicheur import dire_la_fraicheur
from agent.indicateurs import Calcul, Demande, calendrier
from agent.indicateurs.hypotheses import dire_les_hypotheses, expliquer
from agent.indicateurs.redaction import Redige, rediger
from agent.outils.appel import appeler
from agent.question.issue import Issue, Obtenu
from agent.question.question import Appel, Question
from agent.question.tour import OrigineDuChiffre
from data.langue import _


def expliquer_l_ecart(question: Question, lue: AExpliquer) -> Issue:
    """Raises `Refus` for a change that has no parts."""
    comprise, connaissance = lue.comprise, question.connaissance
    # A button has no words of its own.
    mots = {**next((tour.mots for tour in question.precedents[-1:]), {}), **comprise.mots}
    total = _comparer(question, comprise.demande.avec(axes=[]))
    assert total.plan
    decomposition, sens = decomposer(question, total, comprise.demande.axes), sens_de(total)
    entetes = redaction.entetes_des_parts(total, decomposition)
    demande = total.demande.avec(axes=decomposition.plan.demande.axes)
    calcul = Calcul(demande, decomposition.parts, entetes, total.plan, ("ecart",))
    parts = _garder(question, calcul, _("Écart décomposé"))
    ensemble = question.parcours.obtenus[0]
    montres = [ensemble, parts]
    dits = [
        (ensemble, rediger(total, mots)),
        (parts, redaction.dire_les_parts(decomposition, parts, sens)),
    ]
    if decomposition.effets:
        entetes = redaction.entetes_des_effets(total)
        calcul = replace(calcul, execution=decomposition.effets, entetes=entetes)
        montres.insert(1, effets := _garder(question, calcul, _("Effets séparés")))
        dits.append((effets, redaction.dire_les_effets(effets)))
    dementi = redaction.dementir(lue.sens, sens, budget=bool(demande.contre))
    texte, provenances = _assembler(dementi, dits, montres)
    reserves = (*total.reserves, dire_les_hypotheses(question.contexte, total.plan, mots))
    phrases = (
        *redaction.dire_la_methode(decomposition),
        *expliquer(total.plan),
        *comprise.remarques,
        dire_la_fraicheur(connaissance, total),
    )
    reponse = "\n".join(filter(None, (texte, *reserves)))
    explication = " ".join(filter(None, phrases))
    return Issue("repondu", reponse, "", explication, montres, provenances, mots=comprise.mots)


def _comparer(question: Question, demande: Demande) -> Calcul:
    arguments = demande.model_dump(mode="json", exclude_defaults=True)
    appel = appeler(question, "calculer_indicateur", arguments)
    if appel.erreur:
        raise appel.erreur
    assert appel.obtenu
    total = appel.obtenu.calcul
    assert total
    assert total.plan
    if total.plan.cloisons:
        raise indecomposable(
            _("Les valeurs de « {axe} » ne s'additionnent pas entre elles.").format(
                axe=total.plan.cloisons[0].libelle
            ),
            _("Choisissez-en une."),
        )
    date = question.connaissance.catalogue.axes.get(total.plan.feuilles[0].date)
    couverture = question.connaissance.couverture(date) if date else None
    valeurs = avant_et_apres(total)
    if demande.contre and (None in valeurs or total.vide):
        raise indecomposable(
            _("Il manque le réalisé ou le budget, donc il n'y a pas d'écart à décomposer."),
            _("Choisissez d'autres périodes."),
        )
    for periode, valeur in zip(demande.periodes * (not demande.contre), valeurs, strict=False):
        dehors = couverture and not (
            (periode.debut or couverture[0]) <= couverture[1]
            and (periode.fin or couverture[1]) >= couverture[0]
        )
        if valeur is None or total.vide or (dehors and not valeur):
            raise indecomposable(
                _("Il n'y a pas de chiffre {quand}, donc pas d'écart à décomposer.").format(
                    quand=calendrier.situer_periode(periode)
                ),
                _("Choisissez d'autres périodes."),
            )
    return total


def _garder(question: Question, calcul: Calcul, etape: str) -> Obtenu:
    """Makes it one of the question's results. The door has logged its query."""
    obtenu, requete = Obtenu(calcul.execution, calcul.entetes, calcul), calcul.execution.requete
    question.parcours.appels.append(Appel("decomposer", {}, requete=requete, obtenu=obtenu))
    question.parcours.signaler(etape, requete=requete)
    return obtenu


def _assembler(
    texte: str, dits: list[tuple[Obtenu, Redige]], montres: list[Obtenu]
) -> tuple[str, list[OrigineDuChiffre]]:
    provenances: list[OrigineDuChiffre] = []
    for obtenu, redige in dits:
        place = Redige(texte + "\n" * bool(texte)) + redige
        texte = place.texte
        provenances += (obtenu.origine(c, montres.index(obtenu)) for c in place.cellules)
    return texte, provenances
