"""SQL that an analyst edited or saved: the same door and log as a model's, with no model."""

from agent.en_clair import dire_le_resultat
from agent.question import Appel, Question, assainir
from audit import porte
from data.erreurs import ErreurVigie
from data.langue import _


async def executer_a_la_main(question: Question, requete: str) -> None:
    appel = Appel("executer_sql", {}, requete=assainir(requete))
    question.appels.append(appel)
    async with question.menee():
        await question.faire(question.ouvrir)
        await question.faire(lambda: _executer(question, appel))


def _executer(question: Question, appel: Appel) -> None:
    requete = appel.requete or ""
    try:
        appel.execution = execution = porte.executer(
            question.contexte, requete, origine="analyste", annulation=question.annulation
        )
    except ErreurVigie as cause:
        appel.erreur = cause
        question.signaler(_("Requête refusée"), refusee=True, detail=str(cause), requete=requete)
        raise
    question.tour.requetes_montrees = [execution.requete]
    question.tour.explication = _("Requête exécutée telle quelle, sous vos droits d'accès.")
    question.conclure("repondu", dire_le_resultat(execution, []))
