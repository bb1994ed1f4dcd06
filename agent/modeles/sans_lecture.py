"""A query that the analyst gives as it is: the same door and log, with no words to read."""

from dataclasses import dataclass, replace

from agent.indicateurs import Demande
from agent.indicateurs.certifiees import entetes_libres
from agent.indicateurs.termes import choisir_axe
from agent.jugement.constantes import marquer_les_constantes
from agent.jugement.preuves import conventions
from agent.lecteur.verdicts import Comprise
from agent.modeles.choix import LOCAL, SANS_MODELE
from agent.modeles.local import calculer
from agent.question.issue import Issue, Obtenu
from agent.question.question import Appel, Question
from agent.resultats.contresens import signaler_les_contresens
from agent.resultats.en_clair import dire_le_resultat
from agent.resultats.entete import Entete
from audit import porte
from audit.journal.evenements import Origine
from data.erreurs import ErreurVigie
from data.langue import _
from garde_fous.reponse.requete import lire_requete
from garde_fous.resultat import Execution


@dataclass(frozen=True)
class DemandeDonnee:
    """A typed query, from the page's controls."""

    demande: Demande
    nom: str = LOCAL

    async def repondre(self, question: Question) -> Issue:
        issue = await question.faire(calculer, Comprise(self.demande))
        return replace(issue, suite=False)


@dataclass(frozen=True)
class SqlDonne:
    """SQL that the analyst edited or saved."""

    nom: str = SANS_MODELE

    async def repondre(self, question: Question) -> Issue:
        return await question.faire(executer_le_sql, question.requete, "analyste")


def executer_le_sql(question: Question, requete: str, origine: Origine) -> Issue:
    parcours, appel = question.parcours, Appel("executer_sql", {}, requete=requete)
    parcours.appels.append(appel)
    try:
        execution = porte.executer(
            question.contexte, requete, origine=origine, annulation=parcours.annulation
        )
    except ErreurVigie as cause:
        appel.erreur = cause
        parcours.signaler(_("Requête refusée"), refusee=True, detail=str(cause), requete=requete)
        raise
    if origine == "tableau":  # A language model may have written it.
        execution = marquer_les_constantes(execution)
    entetes = _entetes(question, execution)
    appel.obtenu = Obtenu(signaler_les_contresens(question.connaissance, execution), entetes)
    return Issue(
        "repondu",
        dire_le_resultat(execution, entetes),
        explication=_("Requête exécutée telle quelle, sous vos droits d'accès."),
        montres=[appel.obtenu],
    )


def _entetes(question: Question, execution: Execution) -> list[Entete]:
    """A label follows the column's name, but a unit its formula, which an edit may have changed."""
    connue, resultat = question.connaissance, execution.resultat
    noms = tuple(resultat["colonnes"])
    formules = lire_requete(execution.requete, execution.dialecte, noms).formules
    entetes = list(entetes_libres(connue, resultat))
    for rang, (nom, entete) in enumerate(zip(noms, entetes, strict=True)):
        if entete.role == "mesure":
            entetes[rang] = replace(entete, unite=conventions(question).unite(formules[rang], nom))
        elif entete.role == "axe" and nom in connue.catalogue.axes:
            axe, vues = choisir_axe(connue, nom), {str(ligne[rang]) for ligne in resultat["lignes"]}
            noms_lisibles = {v: lisible for v in vues if (lisible := axe.nommer(v)) != v}
            entetes[rang] = replace(entete, valeurs=noms_lisibles)
    return entetes
