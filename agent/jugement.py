"""Decides what the analyst sees of a model's final message."""

import re

from agent import demarches
from agent.choix_du_modele import LOCAL
from agent.declin import decliner, question_en_retour
from agent.en_clair import dire_la_taille, dire_le_resultat
from agent.parties import Brouillon, lire_brouillon
from agent.preuves import rassembler, tracer
from agent.question import LIGNES_DU_MODELE, Question, Relance
from audit.evenements import ReponseRetenue
from data.langue import _
from garde_fous.reponse import Verdict, verifier_reponse

_CONSIGNE = (
    "Message de Vigie : ta réponse est retenue, car aucun résultat n'établit ceci : {elements}. "
    "Obtiens ces chiffres par une requête ou retire-les, puis redonne la réponse entière."
)
# In a question back, a year, a duration or the length of a ranking is an option, not a finding.
_OPTIONS = re.compile(
    r"\b(?:top[ -]?\d{1,3}|(?:en|in|de|ou|or|et|and) 20\d\d(?! ?[€$%\d])"
    r"|\d{1,3}(?: derni\w+| premi\w+)? (?:jours|semaines|mois|ans|days|weeks|months|years))\b",
    re.IGNORECASE,
)


def juger(question: Question, texte: str) -> None:
    """Concludes the question, or leaves it open with a request to correct the draft."""
    if demarches.conclure(question, texte):
        return
    brouillon, preuves = (
        lire_brouillon(demarches.sans_statut(question, texte)),
        rassembler(question),
    )
    examine = f"{brouillon.reponse}\n\n{brouillon.explication}"
    if not question.executions and question_en_retour(brouillon):
        examine = _OPTIONS.sub(lambda option: " " * len(option[0]), examine)
    verdict = verifier_reponse(examine, preuves)
    if not verdict.conforme:
        _retenir(question, texte, verdict)
    elif not _repond(brouillon, verdict) or not _est_etayee(question, verdict):
        decliner(question, texte, brouillon)
    elif not brouillon.reponse:
        _se_passer_du_modele(question, brouillon)
    else:
        question.conclure("repondu", brouillon.reponse)
        question.tour.explication = brouillon.explication
        tracer(question, preuves, verdict)
        _completer(question)


def _repond(brouillon: Brouillon, verdict: Verdict) -> bool:
    """Nothing but a question is a question back, even after a query."""
    retour = question_en_retour(brouillon)
    interroge = retour and retour.split() == brouillon.reponse.split() and not verdict.citations
    return brouillon.intention == "reponse" and not interroge


def _a_un_resultat(question: Question) -> bool:
    """Whether the model's last round of queries read any data."""
    requetes = [appel for appel in question.appels if appel.requete is not None]
    return any(
        (execution := appel.execution)
        and appel.rang == requetes[-1].rang
        and len(execution.positions_constantes) < len(execution.resultat["colonnes"])
        for appel in requetes
    )


def _est_etayee(question: Question, verdict: Verdict) -> bool:
    if verdict.citations or _a_un_resultat(question):
        return True
    # After a failed query, an earlier figure would pass for the one that it did not give.
    sans_requete = all(appel.requete is None for appel in question.appels)
    return sans_requete and any(chiffre.origine == "cellule" for chiffre in verdict.chiffres)


def _retenir(question: Question, texte: str, verdict: Verdict) -> None:
    elements = (*verdict.sans_preuve, *verdict.citations_inconnues)
    code = "citation_inconnue" if verdict.citations_inconnues else "chiffre_sans_preuve"
    cite = question.a_appele("rechercher_faq") or verdict.citations_inconnues
    documentaire = cite and not question.executions
    definitive = bool(question.relance or documentaire or question.tour.modele == LOCAL)
    retenue = ReponseRetenue(code=code, texte=texte, elements=elements, definitive=definitive)
    question.inscrire(retenue)
    # The figures themselves are not shown: that would defeat withholding them.
    question.signaler(
        _("Texte du modèle bloqué"),
        refusee=True,
        detail=_("Il cite un chiffre ou une source que rien n'établit."),
    )
    if definitive:
        _se_passer_du_modele(question, lire_brouillon(texte))
    else:
        question.relance = Relance(retenue, _CONSIGNE.format(elements=" ; ".join(elements)))


def renoncer_a_la_correction(question: Question) -> None:
    assert question.relance
    retenue = question.relance.retenue
    question.noter(retenue.model_copy(update={"definitive": True}))
    _se_passer_du_modele(question, lire_brouillon(retenue.texte))


def _se_passer_du_modele(question: Question, brouillon: Brouillon) -> None:
    """The real result in plain words, if the model meant it as the answer."""
    appel = question.dernier_succes
    if (
        not (appel and appel.execution and _a_un_resultat(question))
        or brouillon.intention != "reponse"
    ):
        decliner(question, "", Brouillon(""))
        return
    phrase, preuves = dire_le_resultat(appel.execution, appel.entetes), rassembler(question)
    # Labels written in the query are the model's words too.
    if not (verdict := verifier_reponse(phrase, preuves)).conforme:
        phrase, verdict = dire_la_taille(appel.execution), Verdict((), (), (), ())
    question.conclure("repondu", "\n".join([phrase, *demarches.statuts(question)]))
    question.tour.retenue = True
    question.tour.explication = _(
        "Le texte du modèle n'a pas passé la vérification : voici le résultat de sa requête."
    )
    tracer(question, preuves, verdict)


def _completer(question: Question) -> None:
    """Adds what the analyst must know, whether or not the model said it."""
    tour, executions = question.tour, question.executions
    if tour.modele == LOCAL:
        return
    ajouts = demarches.statuts(question)
    if executions and len(executions[-1].resultat["lignes"]) > LIGNES_DU_MODELE:
        avis = _("Le modèle n'a lu qu'une liste tronquée.")
        ajouts.append(f"{avis} {dire_la_taille(executions[-1])}")
    if tour.requetes_montrees and not executions:
        ajouts.append(
            _("Aucune nouvelle requête : ces chiffres viennent d'une réponse précédente.")
        )
    tour.reponse = "\n".join([tour.reponse, *ajouts])
