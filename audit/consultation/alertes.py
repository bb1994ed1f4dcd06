"""What needs an auditor's attention. It is worked out from the log: only a closing is stored."""

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any, Literal

import sqlalchemy as sa

from audit import porte
from audit.consultation import recherche
from audit.consultation.recherche import ORIGINES_DEMANDEES, FiltreDuJournal
from audit.consultation.synthese import REFUS_REPETES, sommes
from audit.contexte import Contexte
from audit.journal import constat, journal, tables
from audit.journal.compteurs import QUART_US
from audit.journal.entree import Entree, en_instant, en_microsecondes
from audit.journal.evenements import (
    ORIGINES_INTERNES,
    AlerteClose,
    PolitiqueModifiee,
    RequeteExecutee,
)
from audit.journal.releve_de_lecture import FICHIER, LUE, TABLE
from audit.journal.tables import COMPTEURS
from data.erreurs import ErreurVigie
from data.formats import formater_nombre
from data.langue import _
from garde_fous.acces.utilisateur import Utilisateur
from garde_fous.erreurs import CODES_DE_POLITIQUE

Nature = Literal["integrite", "politique", "pagination", "telechargement", "volume", "refus"]

JOURS = 30
LIGNES_MIN, FACTEUR = 5000, 10
PAGES_MIN = 10
_REGLES = CODES_DE_POLITIQUE | {
    "acces_refuse", "aucun_role", "lien_requis", "source_inconnue", "conversation_inconnue",
    "sujet_interdit", "refus_du_modele", "commande_hors_perimetre",
}  # fmt: skip
_QUARTS_PAR_JOUR = 96
_SUSPECTS_MAX, _REQUETES_RELUES, _PREUVES = 20, 200, 10
_LITTERAL = re.compile(r"'(?:[^']|'')*'|\[\w+\]|\b\d+(?:\.\d+)?\b")
_C = COMPTEURS.c


@dataclass(frozen=True)
class Alerte:
    """`id` changes when what it counts has doubled, so that a closed alert can come back."""

    id: str
    nature: Nature
    instant: datetime
    message: str
    utilisateur: str = ""
    # The evidence: the events that pass a filter, or a single one.
    filtre: FiltreDuJournal | None = None
    entree: Entree | None = None

    def en_donnees(self) -> dict[str, Any]:
        preuves = recherche.chercher(self.filtre, taille=_PREUVES).entrees if self.filtre else []
        preuves += [self.entree] if self.entree else []
        return {
            "id": self.id,
            "nature": self.nature,
            "instant": self.instant.isoformat(timespec="seconds"),
            "utilisateur": self.utilisateur,
            "message": self.message,
            "evenements": [preuve.id for preuve in preuves],
            "traces": list(dict.fromkeys(preuve.trace for preuve in preuves)),
        }


def ouvertes() -> list[Alerte]:
    """The gravest kind first, and within a kind the newest."""
    depuis = datetime.now(UTC).astimezone().replace(hour=0, minute=0, second=0, microsecond=0)
    depuis -= timedelta(JOURS)
    closes = {
        getattr(e.evenement, "alerte", "")
        for e in recherche.parcourir(FiltreDuJournal(types=("alerte_close",)))
    }
    genres = (_integrite(), _politique(), _paginations(depuis), _volumes(depuis), _refus(depuis))
    return [
        alerte
        for genre in genres
        for alerte in sorted(genre, key=lambda alerte: alerte.instant, reverse=True)
        if alerte.id not in closes
    ]


def clore(auditeur: Utilisateur, identifiant: str, commentaire: str = "") -> None:
    porte.exiger(Contexte(auditeur), "auditer")
    with tables.ecriture():
        if not (alerte := next((a for a in ouvertes() if a.id == identifiant), None)):
            raise ErreurVigie(
                "alerte_inconnue",
                _("Cette alerte n'existe pas, ou elle est déjà close."),
                _("Affichez à nouveau les alertes."),
            )
        cloture = AlerteClose(
            alerte=identifiant, resume=alerte.message, commentaire=commentaire.strip()
        )
        journal.inscrire(Contexte(auditeur), cloture)


def _integrite() -> Iterator[Alerte]:
    if (dernier := constat.dernier()) and dernier.atteinte:
        nature, numero = dernier.atteinte
        yield Alerte(
            f"integrite:{nature}:{numero}",
            "integrite",
            dernier.instant,
            str(dernier),
            entree=recherche.entree(numero),
        )


def _politique() -> Iterator[Alerte]:
    for entree in recherche.parcourir(FiltreDuJournal(types=("politique",), issue="sensible")):
        if not isinstance(changement := entree.evenement, PolitiqueModifiee):
            continue
        ouverts = ", ".join(dict.fromkeys(a["objet"] for a in changement.assouplissements))[:300]
        if changement.action != "manuelle":
            message = _("{qui} a assoupli la politique : {objets}.")
        elif ouverts:
            message = _("{fichier} a été modifié à la main, et assoupli : {objets}.")
        else:
            message = _("{fichier} a été modifié à la main.")
        texte = message.format(qui=entree.utilisateur, fichier=changement.fichier, objets=ouverts)
        yield Alerte(
            f"politique:{entree.id}",
            "politique",
            entree.instant,
            texte,
            entree.utilisateur,
            entree=entree,
        )


def _decalage() -> int:
    """Days are the server's, as for quotas."""
    return (datetime.now(UTC).astimezone().utcoffset() or timedelta()) // timedelta(minutes=15)


def _jour_sql() -> sa.ColumnElement[int]:
    return sa.literal_column(f"(quart + {_decalage()}) / {_QUARTS_PAR_JOUR}")


def _du_jour(jour: int, qui: str, **criteres: Any) -> FiltreDuJournal:
    debut = en_instant((jour * _QUARTS_PAR_JOUR - _decalage()) * QUART_US)
    return FiltreDuJournal(debut=debut, fin=debut + timedelta(1), utilisateur=qui, **criteres)


def _alerte(
    nature: Nature, jour: int, filtre: FiltreDuJournal, quart: int, part: float, message: str
) -> Alerte:
    """`part` is what was counted, over its threshold."""
    date = en_instant(jour * _QUARTS_PAR_JOUR * QUART_US).date()
    cle = [
        nature,
        filtre.utilisateur,
        filtre.lue.strip(TABLE),
        str(date),
        str(int(math.log2(part)) + 1),
    ]
    identifiant = ":".join(filter(None, cle))
    return Alerte(
        identifiant, nature, en_instant(quart * QUART_US), message, filtre.utilisateur, filtre
    )


def _lire(requete: sa.Select[Any]) -> list[Any]:
    with tables.lecture() as connexion:
        return list(connexion.execute(requete))


def _refus(depuis: datetime) -> Iterator[Alerte]:
    requete = sommes(FiltreDuJournal(debut=depuis), ["refus"], ["nombre"]).where(
        _C.cle.in_(_REGLES)
    )
    axes = (_C.utilisateur, _C.quart)
    jours: dict[tuple[str, int], Counter[int]] = defaultdict(Counter)
    decalage = _decalage()
    for nombre, qui, quart in _lire(requete.add_columns(*axes).group_by(*axes)):
        jours[qui, (quart + decalage) // _QUARTS_PAR_JOUR][quart] = nombre
    # The counters do not tell what a user asked for from what Vigie tried in their name.
    internes = FiltreDuJournal(debut=depuis, types=("refus",), origines=ORIGINES_INTERNES)
    for entree in recherche.parcourir(internes):
        if getattr(entree.evenement, "code", "") in _REGLES:
            quart = en_microsecondes(entree.instant) // QUART_US
            jours[entree.utilisateur, (quart + decalage) // _QUARTS_PAR_JOUR][quart] -= 1
    for (qui, jour), quarts in jours.items():
        if any(nombre + quarts[quart - 1] >= REFUS_REPETES for quart, nombre in quarts.items()):
            message = _("Des règles d'accès ont refusé {nombre} demandes de {qui} dans la journée.")
            message = message.format(qui=qui, nombre=formater_nombre(quarts.total()))
            filtre = _du_jour(jour, qui, types=("refus",))
            yield _alerte(
                "refus", jour, filtre, max(quarts), quarts.total() / REFUS_REPETES, message
            )


def _volumes(depuis: datetime) -> Iterator[Alerte]:
    """The usual day is the user's median over their other days, or else everyone's."""
    axes = (_C.mesure, _C.utilisateur, _jour_sql())
    requete = sommes(FiltreDuJournal(debut=depuis - timedelta(JOURS)), [LUE, FICHIER], ["lignes"])
    requete = requete.where(_C.cle.startswith(f"|{TABLE}"))
    jours = _lire(requete.add_columns(sa.func.max(_C.quart), *axes).group_by(*axes))
    for lignes, quart, mesure, qui, jour in jours:
        if lignes < LIGNES_MIN or en_instant(quart * QUART_US) < depuis:
            continue
        autres = [
            j for j in jours if j[2] == mesure and (j[3], j[4]) != (qui, jour) and j[4] <= jour
        ]
        habituel = statistics.median(
            [j[0] for j in autres if j[3] == qui] or [j[0] for j in autres] or [0]
        )
        if lignes < FACTEUR * habituel:
            continue
        message = (
            _("{qui} a lu {nombre} lignes dans la journée, contre {habituel} d'habitude.")
            if mesure == LUE
            else _(
                "{qui} a téléchargé {nombre} lignes dans la journée, contre {habituel} d'habitude."
            )
        ).format(qui=qui, nombre=formater_nombre(lignes), habituel=formater_nombre(round(habituel)))
        filtre = _du_jour(jour, qui, types=("requete" if mesure == LUE else "export",), lue=TABLE)
        nature: Nature = "volume" if mesure == LUE else "telechargement"
        yield _alerte(nature, jour, filtre, quart, lignes / LIGNES_MIN, message)


def _paginations(depuis: datetime) -> Iterator[Alerte]:
    """The counters name the suspects; their queries tell a walk through a table from plain work."""
    axes = (_C.utilisateur, _jour_sql(), _C.cle)
    requete = sommes(FiltreDuJournal(debut=depuis), [LUE], ["nombre"]).add_columns(
        sa.func.max(_C.quart), *axes
    )
    requete = requete.where(_C.cle.like(f"|{TABLE}%|+%"), _C.cle.not_like("%|=%"))
    requete = requete.group_by(*axes).having(sa.func.sum(_C.nombre) >= PAGES_MIN)
    suspects: dict[tuple[str, int, str], int] = {}
    for _nombre, quart, qui, jour, cle in sorted(_lire(requete), reverse=True):
        suspects.setdefault(
            (qui, jour, cle.partition("|+")[2].partition("|")[0].rpartition(".")[0]), quart
        )
    for (qui, jour, table), quart in islice(suspects.items(), _SUSPECTS_MAX):
        filtre = _du_jour(jour, qui, types=("requete",), lue=table, origines=ORIGINES_DEMANDEES)
        if len(pages := _pages(filtre)) >= PAGES_MIN:
            message = _("{qui} a parcouru {table} en {nombre} petites requêtes : {lignes} lignes.")
            lignes = formater_nombre(sum(pages.values()))
            message = message.format(qui=qui, table=table, nombre=len(pages), lignes=lignes)
            yield _alerte("pagination", jour, filtre, quart, len(pages) / PAGES_MIN, message)


def _pages(filtre: FiltreDuJournal) -> dict[str, int]:
    """The rows of each distinct result, for the query that came back most with other values."""
    formes: dict[str, dict[str, int]] = defaultdict(dict)
    for entree in recherche.chercher(filtre, taille=_REQUETES_RELUES).entrees:
        if isinstance(requete := entree.evenement, RequeteExecutee) and requete.lignes:
            forme = " ".join(_LITTERAL.sub("?", requete.sql_propose).lower().split())
            if "group by" not in forme and "agregee" not in (requete.colonnes_lues or {}).values():
                formes[forme.removesuffix(" offset ?")][requete.empreinte_resultat] = requete.lignes
    return max(formes.values(), key=len, default={})
