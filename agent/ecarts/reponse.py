"""Answers with a decomposition: the whole change, then its parts, then its effects."""

from dataclasses import replace

from agent.ecarts import redaction
from agent.ecarts.decomposition import decomposer, indecomposable, sens_de
from agent.ecarts.lecture import AExpliquer
from agent.fraicheur import dire_la_fraicheur
from agent.indicateurs import Calcul, Demande, calendrier
from agent.indicateurs.demande import Periode
from agent.indicateurs.hypotheses import dire_les_hypotheses, expliquer
from agent.indicateurs.plan import Plan, planifier
from agent.indicateurs.redaction import Redige, rediger
from agent.outils.appel import appeler
from agent.question.issue import Issue, Obtenu
from agent.question.question import Appel, Question
from agent.question.tour import OrigineDuChiffre
from data.environnement import aujourdhui
from data.langue import _


def expliquer_l_ecart(question: Question, lue: AExpliquer) -> Issue:
    """Raises `Refus` for a change that has no parts."""
    comprise, connaissance = lue.comprise, question.connaissance
    demande = _a_jours_egaux(planifier(connaissance, comprise.demande.avec(axes=[])))
    total = _comparer(question, demande)
    assert total.plan
    decomposition, sens = decomposer(question, total, comprise.demande.axes), sens_de(total)
    entetes = redaction.entetes_des_parts(total, decomposition)
    calcul = Calcul(
        decomposition.plan.demande, decomposition.parts, entetes, total.plan, ("ecart",)
    )
    parts = _garder(question, calcul, _("Écart décomposé"))
    ensemble = question.parcours.obtenus[0]
    montres = [ensemble, parts]
    dits = [
        (ensemble, rediger(total)),
        (parts, redaction.dire_les_parts(decomposition, parts, sens)),
    ]
    if decomposition.effets:
        entetes = redaction.entetes_des_effets(total)
        calcul = replace(calcul, execution=decomposition.effets, entetes=entetes)
        montres.insert(1, effets := _garder(question, calcul, _("Effets séparés")))
        dits.append((effets, redaction.dire_les_effets(effets)))
    texte, provenances = _assembler(redaction.dementir(lue.sens, sens), dits, montres)
    en_cours = _("La période est en cours : elle est comparée aux mêmes jours de l'autre.")
    reserves = (
        en_cours * (demande.periodes != comprise.demande.periodes),
        dire_les_hypotheses(question.contexte, total.plan, comprise.mots),
    )
    phrases = (
        *redaction.dire_la_methode(decomposition),
        *expliquer(total.plan),
        *comprise.remarques,
        dire_la_fraicheur(connaissance, total.execution.tables),
    )
    reponse = "\n".join(filter(None, (texte, *reserves)))
    return Issue("repondu", reponse, "", " ".join(filter(None, phrases)), montres, provenances)


def _a_jours_egaux(plan: Plan) -> Demande:
    """Half a month against a whole one would always be a fall."""
    demande, (avant, apres) = plan.demande, plan.demande.periodes
    date = plan.connaissance.catalogue.axes.get(plan.feuilles[0].date)
    jour = aujourdhui()
    if not (date and avant.debut and avant.fin and apres.debut and apres.fin):
        return demande
    recul = calendrier.recul(apres, avant)
    if not recul and apres.fin - apres.debut == avant.fin - avant.debut:
        recul = (apres.debut - avant.debut).days, "jour"
    if not (recul and apres.debut <= jour < apres.fin):
        return demande
    couverture = plan.connaissance.couverture(date)
    if couverture and couverture[1] >= apres.debut and not plan.feuilles[0].portee.etats:
        jour = min(jour, couverture[1])
    fin = calendrier.bornes(jour, "annee" if date.type == "annee" else date.precision)[1]
    if fin >= apres.fin:
        return demande
    ecoulee = Periode(debut=apres.debut, fin=fin, axe=apres.axe)
    return demande.avec(
        periodes=[calendrier.decaler_periode(ecoulee, recul[1], -recul[0]), ecoulee]
    )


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
    valeurs = total.execution.resultat["lignes"][0]
    for periode, valeur in zip(demande.periodes, valeurs, strict=False):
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
        provenances += (
            OrigineDuChiffre(
                debut=cellule.debut,
                fin=cellule.fin,
                origine="cellule",
                colonne=obtenu.entetes[cellule.colonne].libelle,
                ligne=cellule.ligne + 1,
                valeur=obtenu.execution.resultat["lignes"][cellule.ligne][cellule.colonne],
                requete=montres.index(obtenu),
            )
            for cellule in place.cellules
        )
    return texte, provenances
