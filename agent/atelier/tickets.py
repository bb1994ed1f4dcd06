"""Requests for access or help. Anyone may draft one; only its author's confirmation opens it."""

import hashlib
import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict

from audit import porte
from audit.contexte import Contexte
from audit.journal import journal, stockage
from audit.journal.evenements import DonneesPurgees, TicketModifie
from data.configuration import Droit
from data.erreurs import ErreurVigie, Refus
from data.langue import N_, _
from garde_fous.acces.utilisateur import Utilisateur

Etat = Literal["ouvert", "repondu", "ferme"]
ETATS: dict[Etat, str] = {"ouvert": N_("Ouvert"), "repondu": N_("Répondu"), "ferme": N_("Fermé")}
VALIDITE_S = 15 * 60
LONGUEUR_MAX = 4000
EN_ATTENTE_MAX = 100

_ADRESSE = re.compile(r"(?<![\w.+%-])\w[\w.'+%-]*@[\w-]+(?:\.[\w-]+)+")
# Control, zero-width, direction and tag characters: what is confirmed must be what was read.
_INVISIBLES = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    r"\U000e0000-\U000e007f]"
)

_MIGRATIONS = (
    """CREATE TABLE propositions (
        id TEXT PRIMARY KEY, utilisateur TEXT NOT NULL, role TEXT NOT NULL, source TEXT NOT NULL,
        conversation TEXT NOT NULL, trace TEXT NOT NULL, trace_liee TEXT NOT NULL,
        email TEXT NOT NULL, resume TEXT NOT NULL, cree BIGINT NOT NULL
    )""",
    """CREATE TABLE tickets (
        id TEXT PRIMARY KEY, utilisateur TEXT NOT NULL, role TEXT NOT NULL, source TEXT NOT NULL,
        conversation TEXT NOT NULL, trace TEXT NOT NULL, trace_liee TEXT NOT NULL,
        email TEXT NOT NULL, resume TEXT NOT NULL, cree BIGINT NOT NULL,
        rang INTEGER NOT NULL UNIQUE, etat TEXT NOT NULL,
        reponse TEXT NOT NULL, repondant TEXT NOT NULL
    )""",
    "CREATE INDEX tickets_par_utilisateur ON tickets (utilisateur)",
    "ALTER TABLE tickets ADD COLUMN modifie BIGINT NOT NULL DEFAULT 0",
    # A purge must not free a number that the log still names.
    "CREATE TABLE dernier_ticket (rang INTEGER NOT NULL)",
    "INSERT INTO dernier_ticket SELECT COALESCE(MAX(rang), 0) FROM tickets",
)


class TicketPropose(BaseModel):
    """`id` is a digest of the content. It is both the idempotency key and what is confirmed."""

    model_config = ConfigDict(frozen=True)

    id: str
    utilisateur: str
    role: str
    source: str
    conversation: str
    # The question under which it was drafted, and the refused one that it is about.
    trace: str
    trace_liee: str
    email: str
    resume: str
    cree: datetime


class Ticket(TicketPropose):
    rang: int
    etat: Etat = "ouvert"
    reponse: str = ""
    repondant: str = ""
    # When it was last answered or closed, in seconds since 1970.
    modifie: int = 0

    @property
    def numero(self) -> str:
        return f"T-{self.rang:04}"


_PROPOSITIONS = sa.table("propositions", *map(sa.column, TicketPropose.model_fields))
_TICKETS = sa.table("tickets", *map(sa.column, Ticket.model_fields))


def transaction(*, ecriture: bool = False) -> AbstractContextManager[sa.Connection]:
    return stockage.transaction("tickets", _MIGRATIONS, ecriture=ecriture)


def adresses_dans(texte: str) -> list[str]:
    return _ADRESSE.findall(texte)


def proposer(
    contexte: Contexte, email: str, resume: str, *, textes_saisis: Sequence[str], trace_liee: str
) -> TicketPropose:
    """Drafts a ticket, or returns the `Ticket` already opened with this very content.

    `textes_saisis` is what the user typed themselves. An empty `email` stands for their own.
    """
    auteur = contexte.utilisateur
    with _action(contexte, "ouvrir_ticket") as connexion:
        contenu = {
            "utilisateur": auteur.id,
            "source": contexte.source,
            "trace_liee": trace_liee,
            "email": _adresse_permise(email.strip() or auteur.courriel, auteur, textes_saisis),
            "resume": _texte_visible(resume),
        }
        id_ = hashlib.sha256(json.dumps(contenu).encode()).hexdigest()[:32]
        if ticket := _ticket(connexion, id_):
            return ticket
        ligne = contenu | {
            "id": id_,
            "role": auteur.role,
            "conversation": contexte.conversation,
            "trace": contexte.trace,
            "cree": int(time.time()),
        }
        connexion.execute(_PROPOSITIONS.delete().where(~_valide() | (_PROPOSITIONS.c.id == id_)))
        connexion.execute(_PROPOSITIONS.insert().values(ligne))
        proposition = TicketPropose.model_validate(ligne)
        journal.inscrire(
            contexte, TicketModifie(ticket="", action="propose", texte=proposition.resume)
        )
    return proposition


def propositions(utilisateur: Utilisateur) -> list[TicketPropose]:
    """The user's drafts that can still be confirmed."""
    with transaction() as connexion:
        lignes = connexion.execute(_propositions_de(utilisateur)).mappings()
        return [TicketPropose.model_validate(ligne) for ligne in lignes]


def confirmer(utilisateur: Utilisateur, id_: str) -> Ticket:
    """Only a button or a terminal prompt calls this: no tool leads to it."""
    with _action(Contexte(utilisateur), "ouvrir_ticket") as connexion:
        if (ticket := _ticket(connexion, id_)) and ticket.utilisateur == utilisateur.id:
            return ticket
        if (proposition := _retirer(connexion, utilisateur, id_)) is None:
            raise Refus(
                "proposition_expiree",
                _("Cette demande de ticket a expiré ou a été abandonnée."),
                _("Rédigez-la à nouveau."),
            )
        _limiter(connexion, utilisateur)
        rang = connexion.scalar(sa.text("UPDATE dernier_ticket SET rang = rang + 1 RETURNING rang"))
        cree = {"cree": int(time.time())}
        ticket = Ticket.model_validate(proposition.model_dump() | cree | {"rang": rang})
        connexion.execute(_TICKETS.insert().values(ticket.model_dump() | cree))
        ouvert = TicketModifie(ticket=ticket.numero, action="ouvert", texte=ticket.resume)
        journal.inscrire(_contexte_de(ticket, utilisateur), ouvert)
    return ticket


def abandonner(utilisateur: Utilisateur, id_: str) -> None:
    with _action(Contexte(utilisateur), "ouvrir_ticket") as connexion:
        if proposition := _retirer(connexion, utilisateur, id_):
            abandon = TicketModifie(ticket="", action="abandonne")
            journal.inscrire(_contexte_de(proposition, utilisateur), abandon)


def lister(utilisateur: Utilisateur, *, tous: bool = False) -> list[Ticket]:
    """The user's own tickets, newest first; with `tous`, everyone's, which only auditors see."""
    requete = sa.select(_TICKETS).order_by(_TICKETS.c.rang.desc())
    if tous:
        utilisateur.exiger("auditer")
    else:
        requete = requete.where(_TICKETS.c.utilisateur == utilisateur.id)
    with transaction() as connexion:
        return [Ticket.model_validate(ligne) for ligne in connexion.execute(requete).mappings()]


def repondre(utilisateur: Utilisateur, id_: str, reponse: str, *, lue: str | None = None) -> None:
    """A new reply replaces the previous one, which stays in the log.

    `lue` is the reply that the auditor was shown: one that they have not read is never replaced.
    """
    with _action(Contexte(utilisateur), "auditer") as connexion:
        ticket, reponse = _exiger_ticket(connexion, id_), _texte_visible(reponse)
        if ticket.reponse == reponse:
            return
        if lue not in (None, ticket.reponse):
            raise ErreurVigie(
                "conflit",
                _("{nom} a répondu à ce ticket entre-temps ; rien n'a été enregistré.").format(
                    nom=ticket.repondant
                ),
                _("Lisez sa réponse, puis renvoyez la vôtre si elle reste utile."),
            )
        if ticket.etat == "ferme":
            raise Refus(
                "ticket_ferme",
                _("Le ticket {numero} est fermé.").format(numero=ticket.numero),
                _("Son auteur peut en ouvrir un autre."),
            )
        _modifier(connexion, ticket, etat="repondu", reponse=reponse, repondant=utilisateur.id)
        repondu = TicketModifie(ticket=ticket.numero, action="repondu", texte=reponse)
        journal.inscrire(_contexte_de(ticket, utilisateur), repondu)


def fermer(utilisateur: Utilisateur, id_: str) -> None:
    with _action(Contexte(utilisateur), "auditer") as connexion:
        if (ticket := _exiger_ticket(connexion, id_)).etat != "ferme":
            _modifier(connexion, ticket, etat="ferme")
            ferme = TicketModifie(ticket=ticket.numero, action="ferme")
            journal.inscrire(_contexte_de(ticket, utilisateur), ferme)


def purger(utilisateur: Utilisateur, limite: float, jours: int) -> int:
    """Deletes the tickets that nobody has touched since `limite`, and says how many."""
    anciens = _TICKETS.delete().where(_TICKETS.c.cree < limite, _TICKETS.c.modifie < limite)
    with transaction(ecriture=True) as connexion:
        connexion.execute(_PROPOSITIONS.delete().where(~_valide()))
        if nombre := connexion.execute(anciens).rowcount:
            purge = DonneesPurgees(objet="tickets", nombre=nombre, retention_jours=jours)
            journal.inscrire(Contexte(utilisateur), purge)
    return nombre


@contextmanager
def _action(contexte: Contexte, droit: Droit) -> Iterator[sa.Connection]:
    """A change commits with its event. A refusal undoes it, and is logged unless it is a slip."""
    try:
        contexte.utilisateur.exiger(droit)
        with transaction(ecriture=True) as connexion:
            yield connexion
    except Refus as refus:
        if refus.code in ("texte_invalide", "adresse_invalide"):
            raise
        porte.refuser(contexte, refus)


def _contexte_de(demande: TicketPropose, acteur: Utilisateur) -> Contexte:
    """Puts the event in the story of the refusal that the ticket is about."""
    trace = demande.trace_liee or demande.trace
    return Contexte(acteur, demande.source, demande.conversation, trace=trace)


def _adresse_permise(email: str, auteur: Utilisateur, textes_saisis: Sequence[str]) -> str:
    from email_validator import EmailNotValidError, validate_email  # Slow, and rarely needed.

    conseil = _("Écrivez vous-même l'adresse à laquelle vous joindre.")
    try:
        # Vigie sends no mail, so it looks nothing up.
        adresse = validate_email(email, check_deliverability=False, test_environment=True)
    except EmailNotValidError as cause:
        message = _("L'adresse e-mail est absente ou n'est pas valide.")
        raise Refus("adresse_invalide", message, conseil) from cause
    permises = [auteur.courriel, *(a for texte in textes_saisis for a in adresses_dans(texte))]
    if email.casefold() not in map(str.casefold, permises):
        message = _("Cette adresse n'est ni la vôtre ni une adresse que vous avez saisie.")
        raise Refus("adresse_non_saisie", message, conseil)
    return adresse.normalized


def _texte_visible(texte: str) -> str:
    texte = _INVISIBLES.sub("", texte).strip()
    if not 0 < len(texte) <= LONGUEUR_MAX:
        raise Refus(
            "texte_invalide",
            _("Le texte est trop long.") if texte else _("Le texte est vide."),
            _("Écrivez de 1 à {nombre} caractères.").format(nombre=LONGUEUR_MAX),
        )
    return texte


def _limiter(connexion: sa.Connection, auteur: Utilisateur) -> None:
    siens = sa.select(sa.func.count()).where(
        _TICKETS.c.utilisateur == auteur.id, _TICKETS.c.etat == "ouvert"
    )
    if connexion.execute(siens).scalar_one() >= EN_ATTENTE_MAX:
        raise Refus(
            "quota_tickets",
            _("Vous avez déjà {nombre} tickets sans réponse.").format(nombre=EN_ATTENTE_MAX),
            _("Attendez qu'un auditeur y réponde."),
        )


def _valide() -> sa.ColumnElement[bool]:
    return _PROPOSITIONS.c.cree > int(time.time()) - VALIDITE_S


def _propositions_de(auteur: Utilisateur) -> sa.Select[*tuple[object, ...]]:
    return sa.select(_PROPOSITIONS).where(_PROPOSITIONS.c.utilisateur == auteur.id, _valide())


def _retirer(connexion: sa.Connection, auteur: Utilisateur, id_: str) -> TicketPropose | None:
    celle_ci = _PROPOSITIONS.c.id == id_
    ligne = connexion.execute(_propositions_de(auteur).where(celle_ci)).mappings().first()
    if ligne is None:
        return None
    connexion.execute(_PROPOSITIONS.delete().where(celle_ci))
    return TicketPropose.model_validate(ligne)


def _ticket(connexion: sa.Connection, id_: str) -> Ticket | None:
    ligne = connexion.execute(sa.select(_TICKETS).where(_TICKETS.c.id == id_)).mappings().first()
    return Ticket.model_validate(ligne) if ligne else None


def _exiger_ticket(connexion: sa.Connection, id_: str) -> Ticket:
    if (ticket := _ticket(connexion, id_)) is None:
        raise Refus("ticket_inconnu", _("Ce ticket n'existe pas."), _("Rechargez la liste."))
    return ticket


def _modifier(connexion: sa.Connection, ticket: Ticket, **champs: str) -> None:
    connexion.execute(
        _TICKETS.update()
        .where(_TICKETS.c.id == ticket.id)
        .values(modifie=int(time.time()), **champs)
    )
