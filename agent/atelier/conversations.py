"""Stored conversations. One belongs to a user in a role, and nobody else can open it."""

import json
import logging
import secrets
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass
from itertools import islice, takewhile
from textwrap import shorten

import sqlalchemy as sa
from pydantic import TypeAdapter, ValidationError

from agent.atelier import peremption
from agent.modeles.choix import SANS_MODELE
from agent.question.tour import Tour
from agent.resultats.forme import Forme
from audit.contexte import Contexte
from audit.journal import journal, stockage
from audit.journal.evenements import AvisDonne, ConversationSupprimee, DonneesPurgees
from data.erreurs import ErreurVigie, Refus
from data.langue import _
from data.sources import source
from data.texte import plier
from garde_fous.acces.utilisateur import Utilisateur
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
    # The rules under which turns were answered, to tell later whether they were narrowed.
    "CREATE TABLE politiques (version TEXT PRIMARY KEY, regles TEXT NOT NULL)",
)
TITRE_MAX = 80
# Questions wait while a batch holds the write lock.
_LOT = 200
_REPRISES_MAX = 5

_CONVERSATIONS = sa.table(
    "conversations",
    *map(sa.column, ("id", "utilisateur", "role", "source", "titre", "mots", "modifiee")),
)
_TOURS = sa.table(
    "tours", *map(sa.column, ("trace", "conversation", "numero", "mots", "contenu", "resultat"))
)
_EN_TETE = sa.select(*(_CONVERSATIONS.c[nom] for nom in ("id", "source", "titre", "role")))
_AJOUT = sa.text(
    """INSERT INTO tours SELECT :trace, id,
        (SELECT COALESCE(MAX(numero), 0) + 1 FROM tours WHERE conversation = :conversation),
        :mots, :contenu, :resultat
    FROM conversations WHERE id = :conversation"""
)
_RETRAIT = sa.text("DELETE FROM tours WHERE trace = :trace")
_CREATION = sa.text(
    """INSERT INTO conversations (id, utilisateur, role, source, titre, mots, modifiee)
    VALUES (:id, :utilisateur, :role, :source, :titre, :mots, :modifiee)"""
)
_ACTUALISATION = sa.text("UPDATE conversations SET modifiee = :instant WHERE id = :conversation")
_REGLES = sa.text("SELECT regles FROM politiques WHERE version = :version")
_AJOUT_DE_REGLES = sa.text(
    "INSERT INTO politiques VALUES (:version, :regles) ON CONFLICT DO NOTHING"
)
_RESULTAT: TypeAdapter[Resultat | None] = TypeAdapter(Resultat | None)


@dataclass(frozen=True)
class Conversation:
    """Only `creer`, `ouvrir` and `lister` give one, so holding it proves ownership."""

    id: str
    source: str
    titre: str
    role: str


def transaction(*, ecriture: bool = False) -> AbstractContextManager[sa.Connection]:
    return stockage.transaction("conversations", MIGRATIONS, ecriture=ecriture, durable=False)


def _titre(texte: str) -> str:
    return shorten(texte[:400], TITRE_MAX, placeholder="…").removeprefix("…") or texte[:TITRE_MAX]


def creer(utilisateur: Utilisateur, source: str, titre: str) -> Conversation:
    titre = _titre(titre).strip() or "…"
    conversation = Conversation(secrets.token_hex(12), source, titre, utilisateur.role)
    valeurs = {"utilisateur": utilisateur.id, "modifiee": time.time()}
    with transaction(ecriture=True) as connexion:
        stockage.executer(
            connexion,
            _CREATION,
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
        with transaction() as connexion:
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
    for mot in (mots := plier(recherche.replace("\0", "")).split()[:10]):
        dans_un_tour = sa.exists().where(
            _TOURS.c.conversation == _CONVERSATIONS.c.id,
            _TOURS.c.mots.contains(mot, autoescape=True),
        )
        dans_le_titre = _CONVERSATIONS.c.mots.contains(mot, autoescape=True)
        selection = selection.where(dans_le_titre | dans_un_tour)
    with transaction() as connexion:
        recentes = selection.order_by(_CONVERSATIONS.c.modifiee.desc())
        lignes = connexion.execute(recentes.limit(None if mots else limite)).all()
    trouvees = (Conversation(*ligne) for ligne in lignes)
    return list(islice((c for c in trouvees if not mots or _dit_encore(c, mots)), limite))


def _dit_encore(conversation: Conversation, mots: list[str]) -> bool:
    """A search must not find a word that only a withheld answer holds."""
    textes = (f"{t.question} {t.reponse}" for t in tours(conversation, resultats=False))
    texte = plier(" ".join([conversation.titre, *textes])).replace("\0", "")
    return all(mot in texte for mot in mots)


def renommer(conversation: Conversation, titre: str) -> None:
    if not (titre := _titre(titre).strip()):
        raise Refus("titre_vide", _("Le titre est vide."), _("Écrivez quelques mots."))
    with transaction(ecriture=True) as connexion:
        sienne = _CONVERSATIONS.update().where(_CONVERSATIONS.c.id == conversation.id)
        connexion.execute(sienne.values(titre=titre, mots=plier(titre)))


def supprimer(utilisateur: Utilisateur, conversation: Conversation) -> None:
    """The audit log keeps its own record."""
    with transaction(ecriture=True) as connexion:
        contexte = Contexte(utilisateur, conversation.source, conversation.id)
        journal.inscrire(contexte, ConversationSupprimee())
        connexion.execute(_TOURS.delete().where(_TOURS.c.conversation == conversation.id))
        connexion.execute(_CONVERSATIONS.delete().where(_CONVERSATIONS.c.id == conversation.id))


def purger(utilisateur: Utilisateur, limite: float, jours: int) -> int:
    """Deletes the conversations in which nothing was asked since `limite`, and says how many."""
    anciennes = sa.select(_CONVERSATIONS.c.id).where(_CONVERSATIONS.c.modifiee < limite)
    total = 0
    while True:
        with transaction(ecriture=True) as connexion:
            if not (lot := connexion.scalars(anciennes.limit(_LOT)).all()):
                return total
            purge = DonneesPurgees(objet="conversations", nombre=len(lot), retention_jours=jours)
            journal.inscrire(Contexte(utilisateur), purge)
            connexion.execute(_TOURS.delete().where(_TOURS.c.conversation.in_(lot)))
            connexion.execute(_CONVERSATIONS.delete().where(_CONVERSATIONS.c.id.in_(lot)))
        total += len(lot)


def ajouter(tour: Tour) -> None:
    """Replaces what stood for it while it ran. Does nothing if its conversation was deleted."""
    valeurs = {
        "trace": tour.trace,
        "conversation": tour.conversation,
        "mots": plier(f"{tour.question} {tour.reponse}").replace("\0", ""),
        "contenu": tour.model_dump_json(exclude={"resultat"}),
        "resultat": _RESULTAT.dump_json(tour.resultat).decode(),
    }
    with transaction(ecriture=True) as connexion:
        stockage.executer(connexion, _RETRAIT, {"trace": tour.trace})
        stockage.executer(connexion, _AJOUT, valeurs)
        _garder_les_regles(connexion, tour)
        stockage.executer(
            connexion, _ACTUALISATION, {"instant": time.time(), "conversation": tour.conversation}
        )


def _garder_les_regles(connexion: sa.Connection, tour: Tour) -> None:
    if not tour.politique or stockage.executer(connexion, _REGLES, {"version": tour.politique}):
        return
    sienne = _EN_TETE.where(_CONVERSATIONS.c.id == tour.conversation)
    # Without them, the turn is only judged more strictly.
    with suppress(ErreurVigie):
        for ligne in connexion.execute(sienne).all():
            politique = source(ligne.source, ligne.role).politique
            regles = peremption.regles_en_json(politique)
            connexion.execute(_AJOUT_DE_REGLES, {"version": politique.version, "regles": regles})


def _regles(version: str) -> peremption.Regles | None:
    with transaction() as connexion:
        regles: peremption.Regles | None = json.loads(
            connexion.scalar(_REGLES, {"version": version}) or "null"
        )
    return regles


def nombre_de_tours(conversation: Conversation) -> int:
    with transaction() as connexion:
        decompte = sa.select(sa.func.count()).where(_TOURS.c.conversation == conversation.id)
        return connexion.scalar(decompte) or 0


def tours(
    conversation: Conversation, derniers: int | None = None, *, resultats: bool = True
) -> list[Tour]:
    """Oldest first, as today's policy lets their owner see them.

    Without `resultats`, only the rows that a model could have read are loaded.
    """
    recents = _tours_stockes(conversation, derniers, resultats)
    anciens: list[Tour] = []
    if len(recents) == derniers and any(tour.redige_par_un_modele for tour in recents):
        # They may quote any earlier turn.
        with suppress(Refus):
            version = source(conversation.source, conversation.role).politique.version
            if any(tour.politique != version for tour in recents):
                tous = _tours_stockes(conversation, None, False)
                anciens = [tour for tour in tous if tour.instant < recents[0].instant]
    return peremption.sous_la_politique_du_jour(
        anciens + recents, conversation.source, conversation.role, _regles
    )[len(anciens) :]


def _tours_stockes(conversation: Conversation, derniers: int | None, resultats: bool) -> list[Tour]:
    resultat = _TOURS.c.resultat if resultats else sa.literal("null")
    selection = sa.select(_TOURS.c.trace, _TOURS.c.contenu, resultat)
    selection = selection.where(_TOURS.c.conversation == conversation.id)
    with transaction() as connexion:
        lignes = connexion.execute(selection.order_by(_TOURS.c.numero.desc()).limit(derniers)).all()
    return [_relire(conversation, *ligne) for ligne in reversed(lignes)]


def _relire(conversation: Conversation, trace: str, contenu: str, resultat: str) -> Tour:
    try:
        tour = Tour.model_validate_json(contenu)
        return tour.model_copy(update={"resultat": _RESULTAT.validate_json(resultat)})
    except ValidationError:
        logging.getLogger(__name__).error("Unreadable turn %s", trace)
        reponse = _("Cette réponse ne peut pas être affichée. Posez la question à nouveau.")
        return Tour(
            question="…",
            trace=trace,
            conversation=conversation.id,
            modele=SANS_MODELE,
            reponse=reponse,
        )


def a_reessayer(utilisateur: Utilisateur, tour: Tour) -> list[str]:
    """Its question, after those that failed just before it: it may be their follow-up."""
    fil = tours(ouvrir(utilisateur, tour.conversation), resultats=False)
    avant = [*takewhile(lambda passe: passe.trace != tour.trace, fil)][-_REPRISES_MAX:]
    echecs = takewhile(
        lambda passe: (
            (passe.statut, passe.retouche) == ("erreur", False)
            and passe.code != "annulee"
            and passe.modele != SANS_MODELE
        ),
        reversed(avant),
    )
    return [*dict.fromkeys(passe.question for passe in (tour, *echecs))][::-1]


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
    with transaction() as connexion:
        lignes = connexion.execute(selection.order_by(_TOURS.c.numero)).all()
    source = lignes[0].source if lignes else ""
    return source, [Tour.model_validate_json(ligne.contenu) for ligne in lignes]


def donner_avis(
    utilisateur: Utilisateur, tour: Tour, *, positif: bool, commentaire: str = ""
) -> None:
    conversation = ouvrir(utilisateur, tour.conversation)
    contexte = Contexte(utilisateur, conversation.source, conversation.id, tour.modele, tour.trace)
    with transaction(ecriture=True):
        journal.inscrire(contexte, AvisDonne(positif=positif, commentaire=commentaire))
        _annoter(tour, avis=positif, commentaire=commentaire)


def garder_la_forme(utilisateur: Utilisateur, tour: Tour, forme: Forme) -> None:
    ouvrir(utilisateur, tour.conversation)
    _annoter(tour, forme=asdict(forme))


def _annoter(tour: Tour, **champs: object) -> None:
    """Changes the stored turn, since the one on screen may be withheld or out of date."""
    sien = (_TOURS.c.trace == tour.trace) & (_TOURS.c.conversation == tour.conversation)
    with transaction(ecriture=True) as connexion:
        for contenu in connexion.scalars(sa.select(_TOURS.c.contenu).where(sien)).all():
            note = json.dumps(json.loads(contenu) | champs, ensure_ascii=False)
            connexion.execute(_TOURS.update().where(sien).values(contenu=note))
