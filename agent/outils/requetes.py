"""The tools that read data: free SQL, and a typed query."""

from typing import Any

from pydantic import StrictStr

from agent import indicateurs
from agent.outils.outil import Arguments, Retour
from agent.question.issue import Obtenu
from agent.question.question import Appel, Question
from audit import porte
from data.langue import ngettext
from garde_fous.erreurs import RequeteRefusee
from garde_fous.resultat import LIGNES_VUES, abreger

# A row cap is no size cap: one cell can hold a book.
SIGNES_PAR_CELLULE = 500
_SIGNES_PAR_RESULTAT = 40_000


class Sql(Arguments):
    requete: StrictStr


def executer_sql(question: Question, appel: Appel, arguments: Sql) -> Retour:
    """Exécute un seul SELECT. Si 'erreur' est présent, corrige la requête d'après 'conseil'."""
    # The answer check is slow to import, and a typed query needs none.
    from agent.jugement.constantes import entetes_verifiees, marquer_les_constantes
    from agent.resultats.contresens import signaler_les_contresens

    annulation = question.parcours.annulation
    execution = porte.executer(
        question.contexte, arguments.requete, origine="modele", annulation=annulation
    )
    execution = signaler_les_contresens(question.connaissance, execution)
    entetes = entetes_verifiees(question, execution)
    return _rendre(question, appel, Obtenu(marquer_les_constantes(execution), entetes))


def calculer_indicateur(question: Question, appel: Appel, demande: indicateurs.Demande) -> Retour:
    """Calcule des mesures certifiées du catalogue, sans écrire de SQL."""
    try:
        calcul = indicateurs.calculer(
            question.contexte,
            question.connaissance,
            demande,
            annulation=question.parcours.annulation,
            totaux=True,
        )
    except RequeteRefusee:
        appel.requete = f"calculer_indicateur({demande.model_dump_json(exclude_defaults=True)})"
        raise
    appel.requete = calcul.execution.requete
    return _rendre(question, appel, Obtenu(calcul.execution, calcul.entetes, calcul))


def _rendre(question: Question, appel: Appel, obtenu: Obtenu) -> Retour:
    appel.obtenu, execution = obtenu, obtenu.execution
    resultat = execution.resultat
    nombre = len(resultat["lignes"])
    avertissements = [avertissement.message for avertissement in execution.avertissements]
    question.parcours.signaler(
        ngettext(
            "Requête exécutée : {nombre} ligne", "Requête exécutée : {nombre} lignes", nombre
        ).format(nombre=f"{nombre}+" if resultat["tronque"] else nombre),
        detail=" ".join(avertissements),
        requete=execution.requete,
    )
    retour: Retour = {"ref": f"r{appel.numero}", **abreger(resultat, LIGNES_VUES)}
    retour["lignes"] = lignes = _alleger(retour["lignes"])
    if len(lignes) < nombre:
        retour["tronque"] = True
        retour["lignes_au_total"] = None if resultat["tronque"] else nombre
    if obtenu.calcul and obtenu.calcul.reserves:
        retour["periodes"] = " ".join(obtenu.calcul.reserves)
    return retour | ({"avertissements": avertissements} if avertissements else {})


def _alleger(lignes: list[list[Any]]) -> list[list[Any]]:
    legeres, place = [], _SIGNES_PAR_RESULTAT
    for ligne in lignes:
        legere = [
            texte[:SIGNES_PAR_CELLULE] + "…"
            if len(texte := str(cellule)) > SIGNES_PAR_CELLULE
            else cellule
            for cellule in ligne
        ]
        if (place := place - len(str(legere))) < 0:
            break
        legeres.append(legere)
    return legeres
