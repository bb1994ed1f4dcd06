"""A browser's session. It is kept in the store, so that ending it ends it on every server."""

import hashlib
import json
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from audit.contexte import Contexte
from audit.journal import journal, stockage
from audit.journal.evenements import SessionFermee, SessionOuverte
from audit.sessions.demonstration import seule_la_demo
from data.configuration import SESSION_MAX_H, Droit
from data.erreurs import Refus
from data.langue import _
from garde_fous.acces.identite import ConnexionRequise, Identite, identite_locale, identite_oidc
from garde_fous.acces.utilisateur import Utilisateur, refus_du_role

_MIGRATIONS = (
    """CREATE TABLE sessions (
        id TEXT NOT NULL, role TEXT NOT NULL, utilisateur TEXT NOT NULL, navigateur TEXT NOT NULL,
        expire BIGINT NOT NULL, fermee INTEGER NOT NULL, PRIMARY KEY (id, role))""",
)
_SESSIONS = sa.table(
    "sessions", *map(sa.column, ("id", "role", "utilisateur", "navigateur", "expire", "fermee"))
)
_JOUR_S = 24 * 3600
# Together, these tell one sign-in from any other.
_REVENDICATIONS = ("iss", "sub", "iat", "nonce", "jti")


def _transaction(*, ecriture: bool = False) -> AbstractContextManager[sa.Connection]:
    return stockage.transaction("sessions", _MIGRATIONS, ecriture=ecriture)


def _condenser(valeur: object) -> str:
    return hashlib.sha256(json.dumps(valeur).encode()).hexdigest()


@dataclass(frozen=True)
class Session:
    """What a browser presented. What that is worth is worked out anew at each use."""

    navigateur: str
    # The claims of its ID token; None without sign-in.
    jeton: Mapping[str, Any] | None = None
    proprietaire: bool = False

    @property
    def id(self) -> str:
        jeton = self.jeton
        return _condenser([jeton.get(nom) for nom in _REVENDICATIONS] if jeton else self.navigateur)

    def identite(self) -> Identite:
        if self.jeton is not None:
            personne = identite_oidc(self.jeton)
            if self._existe(_SESSIONS.c.fermee == 1):
                raise ConnexionRequise(
                    "session_fermee",
                    _("Votre session a été fermée."),
                    _("Connectez-vous à nouveau."),
                )
            return personne
        if not (self.proprietaire or seule_la_demo()):
            raise lien_requis()
        return identite_locale(proprietaire=self.proprietaire)

    def utilisateur(self, personne: Identite, role: str, droit: Droit) -> Utilisateur:
        """Whenever a right is required of this user, the session is checked again."""
        utilisateur = personne.utilisateur(role, droit)
        return replace(utilisateur, controle=partial(self._confirmer, utilisateur.role))

    def _confirmer(self, role: str) -> None:
        personne = self.identite()
        if role not in personne.roles:
            refus = refus_du_role(role)
            if personne.lacune and not role:
                raise Refus(refus.code, refus.message, personne.lacune)
            raise refus

    def _existe(self, *conditions: sa.ColumnElement[bool]) -> bool:
        selection = sa.select(_SESSIONS.c.id).where(_SESSIONS.c.id == self.id, *conditions)
        with _transaction() as connexion:
            return connexion.scalar(selection.limit(1)) is not None

    def ouvrir(self, utilisateur: Utilisateur) -> None:
        """Logs the sign-in once for each role, whatever the tabs and the reloads."""
        maintenant = int(time.time())
        connue = (_SESSIONS.c.role == utilisateur.role, _SESSIONS.c.expire >= maintenant)
        if self._existe(*connue):
            return
        ouverture = SessionOuverte(
            methode="oidc" if self.jeton else "demo" if utilisateur.demo else "locale"
        )
        # A day's margin, for servers whose clocks differ.
        expire = maintenant + _JOUR_S
        if self.jeton:
            # A closed session must stay so, even if sessions are made longer afterwards.
            expire += SESSION_MAX_H * 3600
        with _transaction(ecriture=True) as connexion:
            if self._existe(*connue):
                return
            connexion.execute(_SESSIONS.delete().where(_SESSIONS.c.expire < maintenant))
            navigateur = _condenser(self.navigateur)
            ligne = (self.id, utilisateur.role, utilisateur.id, navigateur, expire, 0)
            connexion.execute(_SESSIONS.insert().values(ligne))
            journal.inscrire(Contexte(utilisateur), ouverture)

    def fermer(self) -> None:
        """Another tab of the same browser may hold an earlier sign-in: that one ends too."""
        colonnes = _SESSIONS.c
        siennes = (colonnes.id == self.id) | (colonnes.navigateur == _condenser(self.navigateur))
        with _transaction(ecriture=True) as connexion:
            ouvertes = sa.select(_SESSIONS).where(siennes, colonnes.fermee == 0)
            lignes = connexion.execute(ouvertes).all()
            visees = colonnes.id.in_({ligne.id for ligne in lignes})
            connexion.execute(_SESSIONS.update().where(visees).values(fermee=1))
            for nom, role in {ligne.utilisateur: ligne.role for ligne in lignes}.items():
                journal.inscrire(Contexte(Utilisateur(nom, role)), SessionFermee())


def lien_requis() -> Refus:
    return Refus(
        "lien_requis",
        _("Cette page est réservée à la personne qui a lancé Vigie."),
        _("Si c'est vous, ouvrez le lien affiché dans le terminal : ce navigateur le retiendra."),
    )
