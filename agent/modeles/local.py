"""The local model: the reader makes a typed query, and its sentences come from the cells."""

from dataclasses import replace
from itertools import takewhile

from agent import lecons
from agent.atelier.tickets import adresses_dans
from agent.ecarts import lecture as ecarts
from agent.ecarts.reponse import expliquer_l_ecart
from agent.ecarts.suites import suite_choisie
from agent.jugement import services
from agent.jugement.brouillon import Brouillon
from agent.jugement.declin import decliner
from agent.lecteur.lecture import Lecteur
from agent.lecteur.suggestions import suggerer
from agent.lecteur.verdicts import Abstention, Comprise, Lecture, Precision
from agent.modeles import aiguillage
from agent.modeles.choix import LOCAL
from agent.modeles.restitution import restituer
from agent.outils.appel import appeler
from agent.question.issue import Issue, echec
from agent.question.question import Question
from agent.question.tour import Document, demande_a_suivre
from data.erreurs import ErreurVigie, Refus
from garde_fous.erreurs import CODES_DE_POLITIQUE

_PLUSIEURS_LECTURES = "plusieurs_lectures"
_EN_SUSPENS = 4


class ModeleLocal:
    nom = LOCAL

    async def repondre(self, question: Question) -> Issue:
        return await question.faire(_repondre)


def _repondre(question: Question) -> Issue:
    match _orienter(question):
        case ecarts.AExpliquer() as ecart:
            return replace(_expliquer(question, ecart), suite=ecart.comprise.suite)
        case aiguillage.Aiguillage(outil, arguments):
            return replace(_consulter(question, outil, arguments), suite=False)
        case Comprise() as comprise:
            return replace(calculer(question, comprise), suite=comprise.suite)
        case Precision() as precision:
            return Issue(
                "precision",
                precision.texte,
                _PLUSIEURS_LECTURES,
                suggestions=precision.choix,
                mots_incompris=precision.mots_incompris,
                lecons=precision.lecons,
                suite=precision.suite,
            )
        case Abstention() as abstention:
            return Issue(
                "abstention",
                abstention.texte,
                abstention.code,
                suggestions=abstention.suggestions,
                mots_incompris=abstention.mots_incompris,
                suite=abstention.suite,
            )
        case Refus() as refus:
            return replace(echec(refus), suite=False)


def _ticket_a_completer(question: Question, lecture: Lecture) -> aiguillage.Aiguillage | None:
    """An address, given after a ticket was refused for lack of one."""
    refuses = [*takewhile(lambda t: t.code == "adresse_invalide", reversed(question.precedents))]
    if not refuses or "@" not in question.texte or isinstance(lecture, Comprise):
        return None
    email = next(iter(adresses_dans(question.texte)), question.texte)
    return aiguillage.Aiguillage("ouvrir_ticket", {"email": email, "resume": refuses[-1].question})


def _orienter(question: Question) -> Lecture | ecarts.AExpliquer | aiguillage.Aiguillage:
    contexte, precedents = question.contexte, question.precedents
    if precedents and (lecon := precedents[-1].lecons.get(question.texte)):
        lecons.retenir(contexte, *lecon)
    lecteur = Lecteur(contexte, question.connaissance, lecons.de_l_analyste(contexte))
    if precedents and (offerte := suite_choisie(lecteur, precedents[-1], question.texte)):
        return ecarts.AExpliquer(Comprise(offerte, suite=True))
    precedente = demande_a_suivre(precedents)
    if ecart := ecarts.lire(lecteur, question.texte, precedente):
        return ecart
    lecture = _lire(lecteur, question)
    if isinstance(lecture, Abstention):
        lecture = replace(lecture, suggestions=tuple(suggerer(lecteur, None)))
    ticket = _ticket_a_completer(question, lecture)
    return ticket or aiguillage.aiguiller(question.connaissance, question.texte, lecture) or lecture


def _lire(lecteur: Lecteur, question: Question) -> Lecture:
    """An analyst who was offered choices may go on without picking one."""
    tours = question.precedents
    ouverts = [*takewhile(lambda tour: tour.code == _PLUSIEURS_LECTURES, reversed(tours))][::-1]
    precedente = demande_a_suivre(tours[: len(tours) - len(ouverts)])
    choisi = bool(ouverts) and question.texte in ouverts[-1].suggestions
    laissees = [tour.question for tour in ouverts[: len(ouverts) - choisi][-_EN_SUSPENS:]]
    supposee = bool(laissees) and not choisi
    return lecteur.lire(question.texte, lecteur.supposer(laissees, precedente), supposee=supposee)


def _expliquer(question: Question, ecart: ecarts.AExpliquer) -> Issue:
    try:
        return expliquer_l_ecart(question, ecart)
    except Refus as refus:
        return _sans_reponse(refus)


def calculer(question: Question, comprise: Comprise) -> Issue:
    arguments = comprise.demande.model_dump(mode="json", exclude_defaults=True)
    appel = appeler(question, "calculer_indicateur", arguments)
    if not (erreur := appel.erreur):
        assert appel.obtenu
        return restituer(question, appel.obtenu, comprise)
    return _sans_reponse(erreur)


def _sans_reponse(erreur: ErreurVigie) -> Issue:
    if isinstance(erreur, Refus) and erreur.code not in CODES_DE_POLITIQUE:
        return Issue("abstention", str(erreur), erreur.code)
    return echec(erreur)


def _consulter(question: Question, outil: str, arguments: dict[str, str]) -> Issue:
    """The FAQ, the order service or a ticket."""
    appel = appeler(question, outil, arguments)
    if appel.erreur:
        return echec(appel.erreur)
    if entree := next(iter(appel.retour.get("resultats", ())), None):
        document = Document.model_validate(entree)
        return Issue("repondu", f"{document.reponse} [{document.id}]", documents=[document])
    return services.conclure(question, "") or decliner(question, Brouillon(""))
