"""SQL that an analyst edited or saved: the same door and log as a model's, with no model."""

from agent.en_clair import dire_le_resultat
from agent.question import Appel, Question, assainir
from audit import porte
from data.erreurs import ErreurVigie
from data.langue import _


def executer_a_la_main(question: Question, requete: str) -> None:
    question.ouvrir()
    requete = assainir(requete)
    appel = Appel("executer_sql", {}, requete=requete)
    question.appels.append(appel)
    try:
        appel.execution = execution = porte.executer(
            question.contexte, requete, origine="analyste", annulation=question.annulation
        )
    except ErreurVigie as cause:
        appel.erreur = cause
        question.signaler(_("Requête refusée"), refusee=True, detail=str(cause), requete=requete)
        raise
    question.tour.requetes_montrees = [execution.requete]
    question.tour.avertissements = [alerte.message for alerte in execution.avertissements]
    question.tour.explication = _("Requête exécutée telle quelle, sous vos droits d'accès.")
    question.conclure("repondu", dire_le_resultat(execution, []))
