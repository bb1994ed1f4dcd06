"""Decides what the analyst sees of a language model's final message."""

from typing import NamedTuple

from agent.jugement import services
from agent.jugement.brouillon import Brouillon, lire_brouillon
from agent.jugement.declin import decliner, question_en_retour
from agent.jugement.legende import legender
from agent.jugement.preuves import Examen, examiner
from agent.jugement.provenances import a_montrer, provenances
from agent.question.issue import Issue, Obtenu
from agent.question.question import Question
from agent.resultats.en_clair import dire_la_taille, dire_le_resultat
from audit.journal.evenements import ReponseRetenue
from data.langue import _
from garde_fous.resultat import LIGNES_VUES

_CONSIGNE = (
    "Message de Vigie : ta réponse est retenue, car aucun résultat n'établit ceci : {elements}. "
    "Cite des cellules, comme {{r1.colonne[1]}}, chacune sous le nom de sa colonne et de sa ligne. "
    "Obtiens le reste par une requête ou retire-le, puis redonne la réponse entière."
)


class Correction(NamedTuple):
    """The model's one chance to mend a draft."""

    retenue: ReponseRetenue
    consigne: str


def juger(question: Question, texte: str, *, corrigeable: bool) -> Issue | Correction:
    if issue := services.conclure(question, texte):
        return issue if not issue.code else _sans_son_texte(question, texte, issue, issue.code)
    examen = examiner(question, lire_brouillon(services.sans_statut(question, texte)))
    brouillon = examen.brouillon
    if examen.obstacles:
        return _retenir(question, texte, examen, corrigeable)
    if not _repond(examen) or not _est_etayee(question, examen):
        issue = decliner(question, brouillon)
        montre = issue.reponse.split() == brouillon.reponse.split()
        if montre or brouillon.intention == "refus":
            return issue
        return _sans_son_texte(question, texte, issue, "sans_preuve")
    if not brouillon.reponse:
        return _se_passer_du_modele(question, brouillon)
    montres = a_montrer(question, examen)
    origines = provenances(examen, montres)
    return Issue(
        "repondu",
        "\n".join([brouillon.reponse, *_a_savoir(question, montres)]),
        explication=brouillon.explication,
        montres=montres,
        provenances=origines,
        legende=legender(brouillon.reponse, origines, montres),
        documents=[
            doc for doc in services.documents(question) if doc.id in examen.verdict.citations
        ],
    )


def renoncer(question: Question, retenue: ReponseRetenue) -> Issue:
    """When the model could not be asked for its correction."""
    question.noter(retenue.model_copy(update={"definitive": True}))
    return _se_passer_du_modele(question, lire_brouillon(retenue.texte))


def _sans_son_texte(question: Question, texte: str, issue: Issue, code: str) -> Issue:
    question.noter(ReponseRetenue(code=code, texte=texte))
    return issue


def _repond(examen: Examen) -> bool:
    """Nothing but a question is a question back, even after a query."""
    brouillon = examen.brouillon
    retour = question_en_retour(brouillon)
    interroge = retour and retour.split() == brouillon.reponse.split()
    return brouillon.intention == "reponse" and not (interroge and not examen.verdict.citations)


def _a_un_resultat(question: Question) -> bool:
    """Whether the model's last round of queries read any data."""
    requetes = [appel for appel in question.parcours.appels if appel.requete is not None]
    derniers = (appel.obtenu for appel in requetes if appel.rang == requetes[-1].rang)
    return any(
        len(obtenu.execution.positions_constantes) < len(obtenu.execution.resultat["colonnes"])
        for obtenu in filter(None, derniers)
    )


def _est_etayee(question: Question, examen: Examen) -> bool:
    lue = any(
        source.colonne not in examen.resultats[source.execution or 0].execution.positions_constantes
        for renvoi in examen.renvois
        for source in renvoi.cellules
    )
    if examen.verdict.citations or lue or _a_un_resultat(question):
        return True
    # After a failed query, an earlier figure would pass for the one that it did not give.
    sans_requete = all(appel.requete is None for appel in question.parcours.appels)
    origines = {chiffre.origine for chiffre in examen.verdict.chiffres}
    return sans_requete and bool(origines & {"cellule", "calcul"})


def _retenir(
    question: Question, texte: str, examen: Examen, corrigeable: bool
) -> Issue | Correction:
    parcours, inconnues = question.parcours, examen.verdict.citations_inconnues
    documentaire = (parcours.a_appele("rechercher_faq") or inconnues) and not parcours.obtenus
    retenue = ReponseRetenue(
        code="citation_inconnue" if inconnues else "chiffre_sans_preuve",
        texte=texte,
        elements=examen.obstacles,
        definitive=bool(documentaire or not corrigeable),
    )
    question.inscrire(retenue)
    # The figures themselves are not shown: that would defeat withholding them.
    parcours.signaler(
        _("Texte du modèle bloqué"),
        refusee=True,
        detail=_("Il cite un chiffre ou une source que rien n'établit."),
    )
    if retenue.definitive:
        return _se_passer_du_modele(question, examen.brouillon)
    return Correction(retenue, _CONSIGNE.format(elements=" ; ".join(examen.obstacles)))


def _se_passer_du_modele(question: Question, brouillon: Brouillon) -> Issue:
    """The real result in plain words, if the model meant it as the answer."""
    if brouillon.intention != "reponse" or not _a_un_resultat(question):
        return decliner(question, Brouillon(""))
    *_autres, principal = montres = a_montrer(question, None)
    phrase = dire_le_resultat(principal.execution, [*principal.entetes])
    examen = examiner(question, Brouillon(phrase), seul=principal)
    # Labels written in the query are the model's words too.
    if examen.obstacles and not principal.calcul:
        phrase = dire_la_taille(principal.execution)
    return Issue(
        "repondu",
        "\n".join([phrase, *services.statuts(question)]),
        explication=_(
            "Le texte du modèle n'a pas passé la vérification : voici le résultat de sa requête."
        ),
        montres=montres,
        provenances=() if examen.obstacles else provenances(examen, montres),
        retenue=True,
    )


def _a_savoir(question: Question, montres: list[Obtenu]) -> list[str]:
    """What the analyst must know, whether or not the model said it."""
    ajouts = services.statuts(question)
    if not question.parcours.obtenus:
        rappel = _("Aucune nouvelle requête : ces chiffres viennent d'une réponse précédente.")
        return [*ajouts, rappel] if montres else ajouts
    if montres and len(montres[-1].execution.resultat["lignes"]) > LIGNES_VUES:
        avis = _("Le modèle n'a lu qu'une liste tronquée.")
        ajouts.append(f"{avis} {dire_la_taille(montres[-1].execution)}")
    return ajouts
