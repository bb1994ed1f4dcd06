"""The demo's order service: a WSGI application that fulfils the contract over a SQLite file.

It stands for another system, with its own access to its own data, so its query does not take the
audited door. What a user may learn from it is decided before it is called.
"""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment

from agent.commandes.contrat import CHEMIN, numero_de
from data.environnement import aujourdhui
from data.validation import Reglages, charger


class ReglagesService(Reglages):
    """`service.toml`, beside the database. The query's columns are the reply's fields."""

    requete: str


@dataclass(frozen=True)
class ServiceDemo:
    base: Path

    def __call__(self, requete: WSGIEnvironment, commencer: StartResponse) -> list[bytes]:
        statut, corps = self._repondre(requete["PATH_INFO"])
        commencer(f"{statut.value} {statut.phrase}", [("Content-Type", "application/json")])
        return [json.dumps(corps).encode()]

    def _repondre(self, chemin: str) -> tuple[HTTPStatus, dict[str, object]]:
        reference = chemin.removeprefix(CHEMIN.format(reference=""))
        try:
            ligne = self._lire(numero_de(reference))
        except sqlite3.Error:
            return HTTPStatus.SERVICE_UNAVAILABLE, {"error": "database_unavailable"}
        if ligne is None:
            return HTTPStatus.NOT_FOUND, {"error": "order_not_found"}
        return HTTPStatus.OK, {"reference": reference, **ligne}

    def _lire(self, numero: int) -> sqlite3.Row | None:
        sql = charger(ReglagesService, self.base.with_name("service.toml")).requete
        parametres = {"numero": numero, "aujourdhui": aujourdhui().isoformat()}
        with closing(sqlite3.connect(f"{self.base.as_uri()}?mode=ro", uri=True)) as connexion:
            connexion.row_factory = sqlite3.Row
            ligne: sqlite3.Row | None = connexion.execute(sql, parametres).fetchone()
        return ligne
