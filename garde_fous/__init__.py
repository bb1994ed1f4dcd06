"""Checks on the question, on SQL and on the answer, and the engines behind them."""

from data.politique import Politique
from garde_fous.connexion import (
    Connexion,
    analyser,
    connecter,
    executer,
    executer_en_detail,
    inventaire,
    privileges,
    schema,
)
from garde_fous.description import decrire_table
from garde_fous.erreurs import CODES_REFUS, RequeteRefusee, SourceIndisponible

__all__ = [
    "CODES_REFUS",
    "Connexion",
    "Politique",
    "RequeteRefusee",
    "SourceIndisponible",
    "analyser",
    "connecter",
    "decrire_table",
    "executer",
    "executer_en_detail",
    "inventaire",
    "privileges",
    "schema",
]
