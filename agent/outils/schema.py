"""The tools that help to write a query: stored spellings, and tables beyond the instruction's."""

from pydantic import Field, StrictStr

from agent.modeles.extrait_du_schema import decrire_tables
from agent.outils.outil import Arguments, Retour
from agent.outils.requetes import SIGNES_PAR_CELLULE
from agent.question.question import Appel, Question
from data.langue import _

_SIGNES_PAR_RECHERCHE = 4000


class Recherche(Arguments):
    question: StrictStr = Field(max_length=4000)


class ArgumentsDeValeur(Arguments):
    table: StrictStr
    colonne: StrictStr
    texte: StrictStr = Field(max_length=200)


def chercher_valeur(question: Question, _appel: Appel, arguments: ArgumentsDeValeur) -> Retour:
    """Donne l'orthographe stockée d'une valeur dans une colonne."""
    valeurs = question.connaissance.chercher_valeur(question.contexte, **arguments.model_dump())
    question.parcours.signaler(_("Orthographe d'une valeur vérifiée"))
    return {"valeurs": [valeur[:SIGNES_PAR_CELLULE] for valeur in valeurs]}


def chercher_tables(question: Question, _appel: Appel, arguments: Recherche) -> Retour:
    """Décrit d'autres tables et colonnes, d'après leur nom ou des mots-clés."""
    tables = decrire_tables(question, arguments.question, _SIGNES_PAR_RECHERCHE)
    question.parcours.signaler(_("Schéma consulté"))
    return {"tables": "\n".join(tables.values())}
