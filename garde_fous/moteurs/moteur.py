"""What the guard needs from an engine."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import PurePath
from typing import Any, Protocol

from data.fuseau import fuseau_effectif
from data.langue import _
from data.politique import Politique
from garde_fous.adresse import Adresse
from garde_fous.catalogue import CatalogueDuMoteur
from garde_fous.erreurs import annulee, connexion_rejetee, fichier_perdu, source_indisponible
from garde_fous.resultat import Parametre

# Trying again mends none of these. Drivers give no code for a connection that fails.
_ABIME = re.compile(
    r"(?i)not a (valid DuckDB )?database|malformed|corrupt|could not read \w+ bytes|serializ"
)
_REJET = re.compile(r'(?i)authenti[fc]|no password|role ".*" does not exist|pg_hba|error 40[13]')
_SANS_BASE = re.compile(r'database ".*" does not exist')


class ErreurMoteur(Exception):
    """The engine rejected a query; the text is its own message."""


class ErreurDeRedaction(ErreurMoteur):
    """Rejected before any row was read, so the message quotes none."""


class Curseur(Protocol):
    @property
    def description(self) -> Any: ...

    def fetchmany(self, taille: int, /) -> Sequence[Sequence[Any]]: ...


class Moteur(ABC):
    # What the driver raises.
    erreurs: tuple[type[Exception], ...]

    def __init__(self, adresse: Adresse, politique: Politique) -> None:
        self.adresse = adresse
        self.politique = politique
        self.fuseau = fuseau_effectif(politique.fuseau)
        self.interrompu = False

    def actualiser(self) -> bool:
        """Connects if need be, and tells whether the tables may have changed."""
        if self.adresse.est_un_fichier and not self.adresse.empreinte():
            raise fichier_perdu(self.adresse.base, absent=True)
        with self._ou_indisponible():
            return self._actualiser()

    def lire_catalogue(self, *, complet: bool = False) -> CatalogueDuMoteur:
        """Unless `complet`, an engine may leave out the schemas that the policy does not name."""
        with self._ou_indisponible():
            return self._lire_catalogue(complet)

    @contextmanager
    def lire(
        self, sql: str, valeurs: Sequence[Parametre] = (), plafond: int | None = None
    ) -> Iterator[Curseur]:
        """The caller will read at most `plafond` rows."""
        if self.interrompu:
            raise annulee()
        try:
            with self._curseur(sql, valeurs, plafond) as curseur:
                yield curseur
        except self.erreurs as cause:
            raise (annulee() if self.interrompu else self._traduire(cause)) from None

    def lignes(self, sql: str, valeurs: Sequence[Parametre] = ()) -> list[Sequence[Any]]:
        """Every row of one of the guard's own queries."""
        lignes: list[Sequence[Any]] = []
        with self.lire(sql, valeurs) as curseur:
            while lot := curseur.fetchmany(10_000):
                lignes += lot
        return lignes

    def essayer(self, sql: str) -> None:
        """Raises if the engine rejects this query."""
        self.lignes(sql)

    def interrompre(self) -> None:
        """Called from another thread."""
        self.interrompu = True
        try:
            self._interrompre()
        except self.erreurs:
            return  # The connection is closed, so nothing is running.

    def restreindre(self, sources: Sequence[str] | None) -> None:  # noqa: B027
        """Where the engine can, forbids any read that these FROM items do not make themselves."""

    def se_reposer(self) -> None:  # noqa: B027
        """Called when no query has come for a moment."""

    @contextmanager
    def _ou_indisponible(self) -> Iterator[None]:
        try:
            yield
        except ErreurMoteur as cause:
            raise self._indisponible(cause) from None
        except self.erreurs as cause:
            raise self._indisponible(cause) from None

    def _indisponible(self, cause: Exception) -> Exception:
        message, base = str(cause), self.adresse.base
        if self.adresse.est_un_fichier:
            message = message.replace(base, PurePath(base).name)
            if _ABIME.search(message):
                return fichier_perdu(base, absent=False)
        elif _REJET.search(message):
            return connexion_rejetee()
        conseil = _("Vérifiez le nom de la base dans son adresse.") * bool(
            _SANS_BASE.search(message)
        )
        return source_indisponible(
            self.adresse.sans_secret(message).partition("\n")[0][:300], conseil
        )

    @abstractmethod
    def _actualiser(self) -> bool: ...

    @abstractmethod
    def _lire_catalogue(self, complet: bool) -> CatalogueDuMoteur: ...

    @abstractmethod
    def _curseur(
        self, sql: str, valeurs: Sequence[Parametre], plafond: int | None
    ) -> AbstractContextManager[Curseur]:
        """Runs one statement, and gives up its unread rows on exit."""

    @abstractmethod
    def _interrompre(self) -> None: ...

    @abstractmethod
    def _traduire(self, cause: Exception) -> Exception:
        """A driver's error as an `ErreurMoteur`, a refusal or an unavailable source."""
