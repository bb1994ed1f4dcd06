"""The pool of workers: one team for each database and policy.

Quick queries queue for the same worker. A team grows only when all its workers are held by slow
ones, so a crowd starts few processes and a slow query blocks nobody.
"""

import atexit
import os
import time
from threading import Condition, Event, RLock, Thread
from typing import Any

from data.langue import _
from data.politique import Politique
from data.structure import Structure
from garde_fous.adresse import Adresse
from garde_fous.erreurs import RequeteRefusee, annulee, source_indisponible
from garde_fous.travailleurs.processus import Travailleur

TRAVAILLEURS_PAR_EQUIPE = max(8, os.cpu_count() or 1)
INACTIFS_MAX = 12
INACTIVITE_MAX_S = 600.0
LENTEUR_S = 0.2
DEMARRAGE_MAX_S = 60
ATTENTE_MAX_S = 60
RONDE_S = 0.05


class Equipe:
    def __init__(self, adresse: Adresse, politique: Politique, reserve: "Reserve") -> None:
        self.adresse = adresse
        self.politique = politique
        self.travailleurs: list[Travailleur] = []
        # The last structure seen, after its version and the state of the file at the time.
        self.structure: tuple[str, object, Structure] | None = None
        self._reserve = reserve
        self._disponible = Condition(reserve.verrou)

    def demander(
        self, action: str, *arguments: object, delai_s: float, annulation: Event | None = None
    ) -> Any:
        travailleur = self._prendre(annulation)
        try:
            if not travailleur.pret:
                self._demarrer(travailleur, annulation)
            return travailleur.demander(action, *arguments, delai_s=delai_s, annulation=annulation)
        finally:
            with self._disponible:
                travailleur.occupe, travailleur.depuis = False, time.monotonic()
                self._disponible.notify()

    def _demarrer(self, travailleur: Travailleur, annulation: Event | None) -> None:
        """Apart from the first query, whose time limit must not pay for it."""
        try:
            travailleur.demander(
                "ouvrir",
                self.adresse,
                self.politique,
                delai_s=DEMARRAGE_MAX_S,
                annulation=annulation,
            )
        except RequeteRefusee as refus:
            if refus.code == "delai_depasse":
                raise source_indisponible(_("son ouverture prend trop de temps")) from None
            raise
        travailleur.pret, travailleur.depuis = True, time.monotonic()

    def _prendre(self, annulation: Event | None) -> Travailleur:
        limite = time.monotonic() + ATTENTE_MAX_S
        with self._disponible:
            while time.monotonic() < limite:
                if annulation and annulation.is_set():
                    raise annulee()
                if travailleur := self._libre() or self._recruter():
                    travailleur.occupe, travailleur.depuis = True, time.monotonic()
                    self._reserve.veiller_sur(self)
                    return travailleur
                self._disponible.wait(RONDE_S)
        raise source_indisponible(_("trop de requêtes y sont en cours"))

    def _libre(self) -> Travailleur | None:
        # Always the first one, so that the others grow idle and are let go.
        for travailleur in [t for t in self.travailleurs if not t.occupe]:
            if travailleur.vivant:
                return travailleur
            self.congedier(travailleur)
        return None

    def _recruter(self) -> Travailleur | None:
        seuil = time.monotonic() - LENTEUR_S
        tous_retenus = all(t.pret and t.depuis < seuil for t in self.travailleurs)
        if not tous_retenus or len(self.travailleurs) >= TRAVAILLEURS_PAR_EQUIPE:
            return None
        self.travailleurs.append(Travailleur(self.adresse.dialecte))
        return self.travailleurs[-1]

    def congedier(self, travailleur: Travailleur) -> None:
        self.travailleurs.remove(travailleur)
        travailleur.arreter()


class Reserve:
    """Holds the teams, and the one thread that enforces deadlines and lets idle workers go."""

    def __init__(self) -> None:
        self.repartir_de_zero()

    def repartir_de_zero(self) -> None:
        self.verrou = RLock()
        self._equipes: dict[tuple[Adresse, str], Equipe] = {}
        self._actives: set[Equipe] = set()
        self._veilleur: Thread | None = None

    def equipe(self, adresse: Adresse, politique: Politique) -> Equipe:
        cle = (adresse, politique.version)
        with self.verrou:
            if cle not in self._equipes:
                self._equipes[cle] = Equipe(adresse, politique, self)
            return self._equipes[cle]

    def veiller_sur(self, equipe: Equipe) -> None:
        with self.verrou:
            self._actives.add(equipe)
            if self._veilleur is None:
                self._veilleur = Thread(target=self._veiller, name="vigie-veilleur", daemon=True)
                self._veilleur.start()

    def congedier(self, adresse: Adresse | None = None) -> None:
        """Stops the idle workers of one database, or of all."""
        with self.verrou:
            for equipe, travailleur in self._inactifs():
                if adresse in (None, equipe.adresse):
                    equipe.congedier(travailleur)

    def _inactifs(self) -> list[tuple[Equipe, Travailleur]]:
        """The most recently used come first."""
        inactifs = [(e, t) for e in self._actives for t in e.travailleurs if not t.occupe]
        return sorted(inactifs, key=lambda paire: -paire[1].depuis)

    def _veiller(self) -> None:
        while True:
            time.sleep(RONDE_S)
            with self.verrou:
                self._faire_de_la_place()
                occupes = [t for e in self._actives for t in e.travailleurs if t.occupe]
                if not self._actives:
                    self._veilleur = None
                    return
            for travailleur in occupes:
                travailleur.surveiller()

    def _faire_de_la_place(self) -> None:
        seuil = time.monotonic() - INACTIVITE_MAX_S
        for rang, (equipe, travailleur) in enumerate(self._inactifs()):
            if rang >= INACTIFS_MAX or travailleur.depuis < seuil:
                equipe.congedier(travailleur)
        for equipe in [e for e in self._actives if not e.travailleurs]:
            self._actives.remove(equipe)
            self._equipes.pop((equipe.adresse, equipe.politique.version), None)


reserve = Reserve()
atexit.register(reserve.congedier)
if hasattr(os, "register_at_fork"):
    # A forked child that shared its parent's pipes would read its parent's results.
    os.register_at_fork(after_in_child=reserve.repartir_de_zero)
