"""Decides what the analyst sees of a model's final message."""


from agent import commandes
from agent.choix_du_modele import LOCAL
from agent.en_clair import dire_la_taille, dire_le_resultat
from agent.local import aiguillage
from agent.parties import Brouillon, lire_brouillon
from agent.preuves import rassembler, tracer
from agent.question import LIGNES_DU_MODELE, Appel, Question, Relance, entetes_connues
from audit.evenements import ReponseRetenue, Statut
from data.erreurs import Refus
from data.langue import _
from garde_fous.erreurs import CODES_DE_POLITIQUE
from garde_fous.reponse import Verdict, verifier_reponse

# A reason to decline or a question back is short; anything longer is an answer in disguise.
_SIGNES_SANS_PREUVE = 400
_REGLES = CODES_DE_POLITIQUE | {"acces_refuse", "outil_inconnu", "quota_service"}
_CONSIGNE = (
    "Message de Vigie : ta réponse est retenue, car aucun résultat n'établit ceci : {elements}. "
    "Obtiens ces chiffres par une requête ou retire-les, puis redonne la réponse entière."
)


def juger(question: Question, texte: str) -> None:
    """Concludes the question, or leaves it open with a request to correct the draft."""
    if _conclure_par_un_outil(question, texte):
        return
    brouillon, preuves = lire_brouillon(texte), rassembler(question)
    verdict = verifier_reponse(f"{brouillon.reponse}\n\n{brouillon.explication}", preuves)
    if not verdict.conforme:
        _retenir(question, texte, verdict)
    elif brouillon.intention != "reponse" or not _est_etayee(question, verdict):
        _decliner(question, texte, brouillon)
    elif not brouillon.reponse:
        _montrer_le_resultat(question)
    else:
        question.conclure("repondu", brouillon.reponse)
        question.tour.explication = brouillon.explication
        tracer(question, preuves, verdict)
        _completer(question)


def _suivis(question: Question) -> list[Appel]:
    """The last look-up of each order, leaving out a malformed one that was then corrected."""
    appels = [appel for appel in question.appels if appel.outil == "consulter_commande"]
    aboutis = [a for a in appels if not a.erreur or a.erreur.code != "reference_invalide"]
    return list({str(a.arguments.get("reference")): a for a in aboutis or appels}.values())


def _dire_le_suivi(appel: Appel) -> str:
    if appel.erreur:
        return str(appel.erreur)
    return commandes.decrire(appel.arguments["reference"], appel.retour)


def _conclure_par_un_outil(question: Question, texte: str) -> bool:
    """No check could tell an invented order status or ticket, so Vigie words these itself."""
    suivis = _suivis(question)
    if ticket := next(
        (a for a in question.appels if a.outil == "ouvrir_ticket" and not a.erreur), None
    ):
        phrase = aiguillage.formuler(aiguillage.Appel(ticket.outil, {}), ticket.retour)
        statut: Statut = "repondu" if "ticket" in ticket.retour else "precision"
        question.conclure(statut, phrase, "confirmation_ticket")
    elif manques := [appel for appel in suivis if not appel.retour.get("found")]:
        erreur = manques[-1].erreur
        phrases = "\n".join(map(_dire_le_suivi, suivis))
        if erreur is None:
            question.conclure("abstention", phrases, "commande_introuvable")
        else:
            question.conclure(
                "refus" if isinstance(erreur, Refus) else "erreur", phrases, erreur.code
            )
    elif suivis and not question.executions and not question.documents:
        question.conclure("repondu", "\n".join(map(_dire_le_suivi, suivis)))
        question.tour.explication = _("Statut lu à l'instant auprès du service de suivi.")
        return True
    else:
        return False
    if question.tour.modele != LOCAL:
        question.noter(ReponseRetenue(code=question.tour.code, texte=texte))
    return True


def _est_etayee(question: Question, verdict: Verdict) -> bool:
    par_une_cellule = any(chiffre.origine == "cellule" for chiffre in verdict.chiffres)
    if par_une_cellule or verdict.citations or _suivis(question):
        return True
    # With no figure, a text that follows a failed query is about that failure.
    dernier_rang = max((a.rang for a in question.appels if a.requete is not None), default=0)
    return any(appel.execution and appel.rang >= dernier_rang for appel in question.appels)


def _retenir(question: Question, texte: str, verdict: Verdict) -> None:
    elements = (*verdict.sans_preuve, *verdict.citations_inconnues)
    code = "citation_inconnue" if verdict.citations_inconnues else "chiffre_sans_preuve"
    documentaire = not question.executions and (_faq_consultee(question) or verdict.citations)
    definitive = bool(question.relance or documentaire or question.tour.modele == LOCAL)
    retenue = ReponseRetenue(code=code, texte=texte, elements=elements, definitive=definitive)
    question.inscrire(retenue)
    # The figures themselves are not shown: that would defeat withholding them.
    question.signaler(
        _("Texte du modèle retenu"),
        refusee=True,
        detail=_("Il cite un chiffre ou une source que rien n'établit."),
    )
    if definitive:
        _se_passer_du_modele(question)
    else:
        question.relance = Relance(retenue, _CONSIGNE.format(elements=" ; ".join(elements)))


def renoncer_a_la_correction(question: Question) -> None:
    assert question.relance
    question.noter(question.relance.retenue.model_copy(update={"definitive": True}))
    _se_passer_du_modele(question)


def _se_passer_du_modele(question: Question) -> None:
    """After its text is withheld for good: the real result if there is one."""
    question.tour.retenue = True
    if suivis := _suivis(question):
        question.conclure("repondu", "\n".join(map(_dire_le_suivi, suivis)))
    else:
        _montrer_le_resultat(question)


def _montrer_le_resultat(question: Question) -> None:
    appel = question.dernier_succes
    execution = appel and appel.execution
    if not (appel and execution) or len(execution.positions_constantes) == len(
        execution.resultat["colonnes"]
    ):
        _decliner(question, "", Brouillon(""))
        return
    # Aliases and CASE branches are the model's words too.
    phrase, preuves = dire_le_resultat(execution, entetes_connues(appel)), rassembler(question)
    if not (verdict := verifier_reponse(phrase, preuves)).conforme:
        phrase = dire_la_taille(execution)
        verdict = Verdict((), (), (), ())
    question.conclure("repondu", phrase)
    question.tour.explication = _(
        "Le texte du modèle n'a pas passé la vérification : voici le résultat de sa requête."
    )
    tracer(question, preuves, verdict)


def _completer(question: Question) -> None:
    """Adds what the analyst must know, whether or not the model said it."""
    tour = question.tour
    if tour.modele == LOCAL:
        return
    if suivis := _suivis(question):
        tour.reponse += "".join(f"\n{_dire_le_suivi(appel)}" for appel in suivis)
    if executions := question.executions:
        resultat = executions[-1].resultat
        if len(resultat["lignes"]) > LIGNES_DU_MODELE:
            avis = _("Le modèle n'a lu qu'une liste tronquée.")
            tour.reponse += f"\n{avis} {dire_la_taille(executions[-1])}"


def _faq_consultee(question: Question) -> bool:
    return any(appel.outil == "rechercher_faq" for appel in question.appels)


def _decliner(question: Question, texte: str, brouillon: Brouillon) -> None:
    """The most telling cause wins: a failure, then a rule, then the model's own reason."""
    erreurs = [appel.erreur for appel in reversed(question.appels) if appel.erreur]
    graves = [e for e in erreurs if not isinstance(e, Refus)] + [
        e for e in erreurs if e.code in _REGLES
    ]
    breve = 0 < len(brouillon.reponse) <= _SIGNES_SANS_PREUVE
    interroge = brouillon.intention == "precision" or brouillon.reponse.endswith("?")
    if cause := graves[0] if graves else question.connaissance.sujet_interdit(question.texte):
        question.echouer(cause)
    elif _faq_consultee(question) and not question.executions:
        code = "sans_citation" if question.documents else "hors_perimetre"
        question.conclure("abstention", abstention_standard(), code)
    elif breve and interroge and brouillon.intention != "abstention":
        question.conclure("precision", brouillon.reponse, "question_du_modele")
        return
    elif breve and brouillon.intention == "abstention":
        question.conclure("abstention", brouillon.reponse, "abstention_du_modele")
        return
    else:
        question.conclure("abstention", abstention_standard(), "sans_preuve")
    if texte and brouillon.intention == "reponse" and question.tour.modele != LOCAL:
        question.noter(ReponseRetenue(code="sans_preuve", texte=texte))


def abstention_standard() -> str:
    return _(
        "Je ne peux pas répondre à partir des données et des documents de cette source. "
        "Reformulez la question, ou ouvrez un ticket."
    )
