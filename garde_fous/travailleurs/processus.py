"""One worker, as its parent sees it."""

import os
import pickle
import re
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Lock
from typing import Any

from data.erreurs import ErreurVigie
from data.langue import _, langue_courante
from data.structure import Dialecte
from garde_fous.erreurs import (
    RequeteRefusee,
    annulee,
    delai_depasse,
    memoire_depassee,
    source_indisponible,
)

INTERROMPRE = "interrompre"
# How long an engine has to obey an interruption before its process is killed.
SURSIS_S = 0.7

_RACINE = Path(__file__).resolve().parents[2]
# A worker reads untrusted SQL, so it gets no key or token: only what Python and its driver need.
_VARIABLES = (
    r"PATH|HOME|USER(NAME)?|LOGNAME|LANG|LC_\w+|TZ|TE?MP(DIR)?|PYTHON(PATH|HOME|USERBASE|UTF8)"
    "|(DY)?LD_LIBRARY_PATH|SYSTEMROOT|APPDATA"
)
_VARIABLES_DU_PILOTE = {
    "postgres": r"|PG[A-Z]+|PGCONNECT_TIMEOUT|KRB5\w+|SSL_CERT_\w+",
    "trino": r"|REQUESTS_CA_BUNDLE|SSL_CERT_\w+|(HTTPS?|NO)_PROXY",
}


@dataclass
class _Tache:
    echeance: float
    annulation: Event | None
    interrompue_a: float | None = None


class Travailleur:
    def __init__(self, dialecte: Dialecte) -> None:
        permises = re.compile(_VARIABLES + _VARIABLES_DU_PILOTE.get(dialecte, ""), re.IGNORECASE)
        env = {nom: valeur for nom, valeur in os.environ.items() if permises.fullmatch(nom)}
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_RACINE), env.get("PYTHONPATH")]))
        try:
            # Not multiprocessing: it would import the main module again, which is a page.
            self._processus = subprocess.Popen(
                [sys.executable, "-P", "-m", "garde_fous.travailleurs.service"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=env,
            )
        except OSError as cause:
            raise source_indisponible(str(cause)) from cause
        assert self._processus.stdin and self._processus.stdout
        self._entree, self._sortie = self._processus.stdin, self._processus.stdout
        self._verrou = Lock()
        self._tache: _Tache | None = None
        self.pret = False
        self.occupe = True
        self.depuis = time.monotonic()

    @property
    def vivant(self) -> bool:
        return self._processus.poll() is None

    def demander(
        self, action: str, *arguments: object, delai_s: float, annulation: Event | None
    ) -> Any:
        """Blocks until the reply. Meanwhile another thread must call `surveiller`."""
        tache = _Tache(time.monotonic() + delai_s, annulation)
        try:
            with self._verrou:
                self._envoyer((action, langue_courante(), arguments))
                self._tache = tache
            reponse = pickle.load(self._sortie)
        except (EOFError, OSError, pickle.UnpicklingError):
            reponse = self._expliquer_la_mort()
        except BaseException:
            # Its reply, left unread, would go to the next caller.
            self.arreter()
            raise
        finally:
            with self._verrou:
                self._tache = None
        if not isinstance(reponse, ErreurVigie):
            return reponse
        if reponse.code == "memoire_depassee":
            self.arreter()
        if tache.interrompue_a is None:
            raise reponse
        refus = annulee() if annulation and annulation.is_set() else delai_depasse(delai_s)
        if isinstance(reponse, RequeteRefusee):
            refus.tables, refus.colonnes_masquees = reponse.tables, reponse.colonnes_masquees
        raise refus

    def surveiller(self) -> None:
        """Interrupts a task that is late or cancelled, then kills the process if it goes on."""
        maintenant = time.monotonic()
        with self._verrou:
            if (tache := self._tache) is None:
                return
            if maintenant < tache.echeance and not (tache.annulation and tache.annulation.is_set()):
                return
            tache.interrompue_a = tache.interrompue_a or maintenant
            if maintenant > tache.interrompue_a + SURSIS_S:
                self._processus.kill()
                return
            # Sent at every round: an engine forgets an interruption that precedes its query.
            with suppress(OSError, ValueError):
                self._envoyer(INTERROMPRE)

    def arreter(self) -> None:
        self._processus.kill()
        self._processus.wait()
        self._sortie.close()
        with suppress(OSError):
            self._entree.close()

    def _envoyer(self, message: object) -> None:
        self._entree.write(pickle.dumps(message))
        self._entree.flush()

    def _expliquer_la_mort(self) -> ErreurVigie:
        self.arreter()
        if self.pret:
            # Native code aborts, or the system kills it, when an allocation fails.
            return memoire_depassee()
        return source_indisponible(_("le processus qui la lit n'a pas pu démarrer"))
