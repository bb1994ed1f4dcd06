"""Stored conversations. One belongs to a user in a role, and nobody else can open it."""

import secrets
import time
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from textwrap import shorten

import sqlalchemy as sa
from pydantic import TypeAdapter

from agent.tour import Tour
from audit import journal, stockage
from audit.contexte import Contexte, Utilisateur
from audit.evenements import AvisDonne, ConversationSupprimee
from data.erreurs import Refus
from data.langue import _
from data.texte import plier
from garde_fous.resultat import Resultat

MIGRATIONS = (
    """CREATE TABLE conversations (
        id TEXT PRIMARY KEY, utilisateur TEXT NOT NULL, role TEXT NOT NULL, source TEXT NOT NULL,
        titre TEXT NOT NULL, mots TEXT NOT NULL, modifiee DOUBLE PRECISION NOT NULL)""",
    "CREATE INDEX conversations_par_utilisateur ON conversations (utilisateur, role, modifiee)",
    """CREATE TABLE tours (
        trace TEXT PRIMARY KEY, conversation TEXT NOT NULL, numero INTEGER NOT NULL,
        mots TEXT NOT NULL, contenu TEXT NOT NULL, resultat TEXT NOT NULL)""",
    "CREATE UNIQUE INDEX tours_par_conversation ON tours (conversation, numero)",
)
TITRE_MAX = 80

_CONVERSATIONS = sa.table(
    "conversations",
    *map(sa.column, ("id", "utilisateur", "role", "source", "titre", "mots", "modifiee")),
)
_TOURS = sa.table(
    "tours", *map(sa.column, ("trace", "conversation", "numero", "mots", "contenu", "resultat"))
)
_EN_TETE = sa.select(*(_CONVERSATIONS.c[nom] for nom in ("id", "source", "titre")))
_AJOUT = sa.text(
    """INSERT INTO tours SELECT :trace, id,
        (SELECT COALESCE(MAX(numero), 0) + 1 FROM tours WHERE conversation = :conversation),
        :mots, :contenu, :resultat
    FROM conversations WHERE id = :conversation"""
)
_ACTUALISATION = sa.text("UPDATE conversations SET modifiee = :instant WHERE id = :conversation")
_RESULTAT: TypeAdapter[Resultat | None] = TypeAdapter(Resultat | None)


@dataclass(frozen=True)
class Conversation:
    """Only `creer`, `ouvrir` and `lister` give one, so holding it proves ownership."""

    id: str
    source: str
    titre: str


def _transaction(*, ecriture: bool = False) -> AbstractContextManager[sa.Connection]:
    return stockage.transaction("conversations", MIGRATIONS, ecriture=ecriture, durable=False)


def _titre(texte: str) -> str:
    return shorten(texte[:400], TITRE_MAX, placeholder="…").removeprefix("…") or texte[:TITRE_MAX]


def creer(utilisateur: Utilisateur, source: str, titre: str) -> Conversation:
    conversation = Conversation(secrets.token_hex(12), source, _titre(titre).strip() or "…")
    valeurs = {"utilisateur": utilisateur.id, "role": utilisateur.role, "modifiee": time.time()}
    with _transaction(ecriture=True) as connexion:
        connexion.execute(
            _CONVERSATIONS.insert(),
            asdict(conversation) | valeurs | {"mots": plier(conversation.titre)},
        )
    return conversation


def _siennes(utilisateur: Utilisateur) -> sa.Select[*tuple[str, ...]]:
    colonnes = _CONVERSATIONS.c
    return _EN_TETE.where(colonnes.utilisateur == utilisateur.id, colonnes.role == utilisateur.role)


def ouvrir(utilisateur: Utilisateur, identifiant: str) -> Conversation:
    """Another user's conversation and an absent one get the same refusal."""
    ligne = None
    if identifiant.isascii() and identifiant.isalnum():
        with _transaction() as connexion:
            cherchee = _siennes(utilisateur).where(_CONVERSATIONS.c.id == identifiant)
            ligne = connexion.execute(cherchee).first()
    if ligne is None:
        raise Refus(
            "conversation_inconnue",
            _("Cette conversation n'existe pas ou ne vous appartient pas."),
            _("Commencez une nouvelle conversation."),
        )
    return Conversation(*ligne)


def lister(utilisateur: Utilisateur, recherche: str = "", limite: int = 30) -> list[Conversation]:
    """Most recent first. Each word searched must be in the title, a question or an answer."""
    selection = _siennes(utilisateur)
    for mot in plier(recherche.replace("\0", "")).split()[:10]:
        dans_un_tour = sa.exists().where(
            _TOURS.c.conversation == _CONVERSATIONS.c.id,
            _TOURS.c.mots.contains(mot, autoescape=True),
        )
        dans_le_titre = _CONVERSATIONS.c.mots.contains(mot, autoescape=True)
        selection = selection.where(dans_le_titre | dans_un_tour)
    with _transaction() as connexion:
        recentes = selection.order_by(_CONVERSATIONS.c.modifiee.desc()).limit(limite)
        return [Conversation(*ligne) for ligne in connexion.execute(recentes)]


def renommer(conversation: Conversation, titre: str) -> None:
    if not (titre := _titre(titre).strip()):
        raise Refus("titre_vide", _("Le titre est vide."), _("Écrivez quelques mots."))
    with _transaction(ecriture=True) as connexion:
        sienne = _CONVERSATIONS.update().where(_CONVERSATIONS.c.id == conversation.id)
        connexion.execute(sienne.values(titre=titre, mots=plier(titre)))


def supprimer(utilisateur: Utilisateur, conversation: Conversation) -> None:
    """The audit log keeps its own record."""
    with _transaction(ecriture=True) as connexion:
        contexte = Contexte(utilisateur, conversation.source, conversation.id)
        journal.inscrire(contexte, ConversationSupprimee())
        connexion.execute(_TOURS.delete().where(_TOURS.c.conversation == conversation.id))
        connexion.execute(_CONVERSATIONS.delete().where(_CONVERSATIONS.c.id == conversation.id))


def ajouter(tour: Tour) -> None:
    """Does nothing if the conversation was deleted while its question ran."""
    valeurs = {
        "trace": tour.trace,
        "conversation": tour.conversation,
        "mots": plier(f"{tour.question} {tour.reponse}").replace("\0", ""),
        "contenu": tour.model_dump_json(exclude={"resultat"}),
        "resultat": _RESULTAT.dump_json(tour.resultat).decode(),
    }
    with _transaction(ecriture=True) as connexion:
        connexion.execute(_AJOUT, valeurs)
        connexion.execute(
            _ACTUALISATION, {"instant": time.time(), "conversation": tour.conversation}
        )


def nombre_de_tours(conversation: Conversation) -> int:
    with _transaction() as connexion:
        decompte = sa.select(sa.func.count()).where(_TOURS.c.conversation == conversation.id)
        return connexion.scalar(decompte) or 0


def tours(
    conversation: Conversation, derniers: int | None = None, *, resultats: bool = True
) -> list[Tour]:
    """Oldest first. Without `resultats`, only the rows that a model could have read are loaded."""
    selection = sa.select(_TOURS.c.contenu, _TOURS.c.resultat if resultats else sa.literal("null"))
    selection = selection.where(_TOURS.c.conversation == conversation.id)
    with _transaction() as connexion:
        lignes = connexion.execute(selection.order_by(_TOURS.c.numero.desc()).limit(derniers)).all()
    return [
        Tour.model_validate_json(contenu).model_copy(
            update={"resultat": _RESULTAT.validate_json(resultat)}
        )
        for contenu, resultat in reversed(lignes)
    ]


def tours_relus(relecteur: Utilisateur, trace: str) -> tuple[str, list[Tour]]:
    """For an administrator who reviews an answer: its source, and the turns up to its own."""
    relecteur.exiger("administrer")
    cible = _TOURS.alias("cible")
    selection = sa.select(_CONVERSATIONS.c.source, _TOURS.c.contenu).where(
        cible.c.trace == trace,
        _CONVERSATIONS.c.id == cible.c.conversation,
        _TOURS.c.conversation == cible.c.conversation,
        _TOURS.c.numero <= cible.c.numero,
    )
    with _transaction() as connexion:
        lignes = connexion.execute(selection.order_by(_TOURS.c.numero)).all()
    source = lignes[0].source if lignes else ""
    return source, [Tour.model_validate_json(ligne.contenu) for ligne in lignes]


def donner_avis(
    utilisateur: Utilisateur, tour: Tour, *, positif: bool, commentaire: str = ""
) -> None:
    conversation = ouvrir(utilisateur, tour.conversation)
    contexte = Contexte(utilisateur, conversation.source, conversation.id, tour.modele, tour.trace)
    contenu = tour.model_copy(update={"avis": positif}).model_dump_json(exclude={"resultat"})
    with _transaction(ecriture=True) as connexion:
        journal.inscrire(contexte, AvisDonne(positif=positif, commentaire=commentaire))
        sien = _TOURS.update().where(_TOURS.c.trace == tour.trace)
        connexion.execute(sien.values(contenu=contenu))
