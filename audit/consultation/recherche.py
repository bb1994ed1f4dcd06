"""Finds events. Filtering and paging happen in the database."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import get_args

import sqlalchemy as sa

from audit.journal import index, releve_de_lecture, tables
from audit.journal.entree import Entree, en_microsecondes
from audit.journal.evenements import ORIGINES_INTERNES, Origine
from audit.journal.index import Facette
from audit.journal.tables import BLOC, EVENEMENTS, EvenementStocke

TAILLE_PAGE = 25
# Counting stops this far past the current page, which keeps any filter quick.
HORIZON = 5000
_LOT = 1000
_MOTS_CHERCHES_MAX = 12
# Naming more blocks than this slows a search more than it narrows it.
_BLOCS_MAX = 8
_AUCUN = 2**62
# What someone asked for, as opposed to Vigie's own looks at the data.
ORIGINES_DEMANDEES = tuple(o for o in get_args(Origine) if o not in ORIGINES_INTERNES)


@dataclass(frozen=True, kw_only=True)
class FiltreDuJournal:
    """An empty field filters nothing. `fin` is excluded."""

    debut: datetime | None = None
    fin: datetime | None = None
    types: tuple[str, ...] = ()
    utilisateur: str = ""
    source: str = ""
    issue: str = ""
    regle: str = ""
    table: str = ""
    colonne: str = ""
    # Any of these. `index.TOUTE` stands for every event that holds a query.
    origines: tuple[str, ...] = ()
    # A table or a `table.colonne` that was given out: see `lectures`.
    lue: str = ""
    # The SHA-256 of an exported file.
    empreinte: str = ""
    # A group of unanswered questions: see `synthese.sujets_sans_reponse`.
    sujet: str = ""
    # Whole words, all required. With a final `*`, the last one is the start of a word.
    texte: str = ""
    # One row per question: its answer, or the question itself if it never got one.
    questions: bool = False
    # For feedback: only the latest on each answer.
    dernier_avis: bool = False
    # For refusals: the latest review's verdict, or `a_revoir` for those that have none.
    verdict: str = ""


@dataclass(frozen=True)
class Page:
    """Newest first. When not `exact`, there are more than `total`."""

    entrees: list[Entree]
    total: int
    exact: bool


def _premier_id(connexion: sa.Connection, instant: datetime) -> int:
    colonnes = EVENEMENTS.c
    premier = sa.select(colonnes.id).where(colonnes.instant >= en_microsecondes(instant))
    return connexion.scalar(premier.order_by(colonnes.instant, colonnes.id).limit(1)) or _AUCUN


def _correspondances(
    connexion: sa.Connection, filtre: FiltreDuJournal, blocs: Sequence[int]
) -> sa.Select[int]:
    communs = {"utilisateur": filtre.utilisateur, "source": filtre.source}
    reste = replace(filtre, debut=None, fin=None, verdict="", utilisateur="", source="")
    if reste == FiltreDuJournal(types=("refus",)) and not tables.sur_sqlite(connexion):
        # The review counts them all, and GIN would read a page of the table for each.
        egalites = {nom: valeur for nom, valeur in communs.items() if valeur}
        return sa.select(EVENEMENTS.c.id).filter_by(type="refus", **egalites)
    facettes = {
        Facette.UTILISATEUR: filtre.utilisateur,
        Facette.SOURCE: filtre.source,
        Facette.ISSUE: filtre.issue,
        Facette.REGLE: filtre.regle,
        Facette.TABLE: filtre.table,
        Facette.COLONNE: filtre.colonne,
        Facette.SUJET: filtre.sujet,
        Facette.LECTURE: releve_de_lecture.nom(filtre.lue),
        Facette.FICHIER: filtre.empreinte,
    }
    exigences = [[index.terme(facette, valeur)] for facette, valeur in facettes.items() if valeur]
    types = ("question", "reponse") if filtre.questions else filtre.types
    for facette, valeurs in ((Facette.TYPE, types), (Facette.ORIGINE, filtre.origines)):
        exigences += [[index.terme(facette, valeur) for valeur in valeurs]] if valeurs else []
    mots = index.mots(filtre.texte)[:_MOTS_CHERCHES_MAX]
    if filtre.texte.strip() and not mots:  # Punctuation alone is in no event's words.
        exigences.append([index.terme(Facette.TYPE, "")])
    prefixe = mots.pop() if mots and filtre.texte.rstrip().endswith("*") else ""
    exigences += map(index.variantes, mots)
    return index.correspondances(connexion, exigences, prefixe, blocs)


def verdict_de(refus: sa.ColumnElement[int]) -> sa.ColumnElement[str]:
    revue = EVENEMENTS.alias("revue")
    verdicts = sa.select(revue.c.verdict).where(revue.c.cible == refus)
    dernier = verdicts.order_by(revue.c.id.desc()).limit(1).scalar_subquery()
    return sa.func.coalesce(dernier, "a_revoir")


def selection(
    connexion: sa.Connection, filtre: FiltreDuJournal, blocs: Sequence[int] = ()
) -> sa.Select[int]:
    """The ids that pass the filter."""
    ids = _correspondances(connexion, filtre, blocs)
    numero = ids.selected_columns.id
    if filtre.debut:
        ids = ids.where(numero >= _premier_id(connexion, filtre.debut))
    if filtre.fin:
        ids = ids.where(numero < _premier_id(connexion, filtre.fin))
    if filtre.questions:
        question, reponse = EVENEMENTS.alias("question"), EVENEMENTS.alias("reponse")
        ids = ids.where(
            ~sa.exists().where(
                question.c.id == numero,
                question.c.type == "question",
                reponse.c.trace == question.c.trace,
                reponse.c.type == "reponse",
            )
        )
    if filtre.dernier_avis:
        avis, suivant = EVENEMENTS.alias("avis"), EVENEMENTS.alias("suivant")
        ids = ids.where(
            ~sa.exists().where(
                avis.c.id == numero,
                suivant.c.trace == avis.c.trace,
                suivant.c.type == "avis",
                suivant.c.id > avis.c.id,
            )
        )
    if filtre.verdict:
        ids = ids.where(verdict_de(numero) == filtre.verdict)
    return ids


def _numeros(
    connexion: sa.Connection,
    filtre: FiltreDuJournal,
    nombre: int,
    *,
    recents: bool = True,
    apres: int = 0,
) -> list[int]:
    """The last `nombre` ids that pass the filter, or the first ones after `apres`."""
    premier, dernier = (
        connexion.scalar(sa.select(borne(EVENEMENTS.c.id))) or 0
        for borne in (sa.func.min, sa.func.max)
    )
    premier = max(premier, apres + 1, _premier_id(connexion, filtre.debut) if filtre.debut else 0)
    dernier = min(dernier, _premier_id(connexion, filtre.fin) - 1 if filtre.fin else _AUCUN)
    trouves: list[int] = []
    sans_periode, parcourus = replace(filtre, debut=None, fin=None), 0
    while premier <= dernier and len(trouves) < nombre:
        restants = range(premier // BLOC, dernier // BLOC + 1)[:: -1 if recents else 1]
        blocs = (
            ()
            if tables.sur_sqlite(connexion)
            else _tranche(restants, parcourus, len(trouves) / nombre)
        )
        de, a = (min(blocs) * BLOC, (max(blocs) + 1) * BLOC - 1) if blocs else (premier, dernier)
        ids = selection(connexion, sans_periode, blocs)
        numero = ids.selected_columns.id
        ids = ids.where(numero >= max(de, premier), numero <= min(a, dernier))
        ids = ids.order_by(numero.desc() if recents else numero).limit(nombre - len(trouves))
        trouves += connexion.scalars(ids)
        premier, dernier = (premier, de - 1) if recents else (a + 1, dernier)
        parcourus += len(blocs)
    return trouves


def _tranche(restants: range, parcourus: int, part_trouvee: float) -> Sequence[int]:
    """The blocks to search next; none stands for all, when matches are too few to be worth it.

    FTS5 gives its matches in order, and can stop early. GIN gives them all at once, in no order.
    """
    if not parcourus:
        return restants[:2]
    besoin = math.ceil(parcourus / part_trouvee) - parcourus if part_trouvee else len(restants)
    rares = len(restants) > _BLOCS_MAX and besoin > len(restants) / 2
    return () if rares else restants[: max(1, min(besoin, _BLOCS_MAX))]


def _lignes(connexion: sa.Connection, condition: sa.ColumnElement[bool]) -> list[EvenementStocke]:
    lignes = connexion.execute(sa.select(EVENEMENTS).where(condition))
    return sorted(map(EvenementStocke._make, lignes))


def chercher(filtre: FiltreDuJournal, page: int = 1, taille: int = TAILLE_PAGE) -> Page:
    """Pages count from 1; one past the end gives the last."""
    plafond = (page - 1) * taille + HORIZON
    with tables.lecture() as connexion:
        trouves = _numeros(connexion, filtre, plafond + 1)
        debut = min(page - 1, max(len(trouves) - 1, 0) // taille) * taille
        lignes = _lignes(connexion, EVENEMENTS.c.id.in_(trouves[debut : debut + taille]))
    entrees = [Entree.depuis(ligne) for ligne in reversed(lignes)]
    return Page(entrees, min(len(trouves), plafond), len(trouves) <= plafond)


def plus_recente(filtre: FiltreDuJournal) -> Entree | None:
    with tables.lecture() as connexion:
        trouves = _numeros(connexion, filtre, 1)
    return entree(trouves[0]) if trouves else None


def plus_ancienne(filtre: FiltreDuJournal) -> Entree | None:
    with tables.lecture() as connexion:
        trouves = _numeros(connexion, filtre, 1, recents=False)
    return entree(trouves[0]) if trouves else None


def depasse(filtre: FiltreDuJournal, nombre: int) -> bool:
    with tables.lecture() as connexion:
        return connexion.scalar(selection(connexion, filtre).offset(nombre).limit(1)) is not None


def compter(filtre: FiltreDuJournal) -> tuple[int, int]:
    """How many events pass the filter, and the id of the last."""
    with tables.lecture() as connexion:
        ids = selection(connexion, filtre).subquery()
        nombre, dernier = connexion.execute(sa.select(sa.func.count(), sa.func.max(ids.c.id))).one()
    return nombre, dernier or 0


def parcourir_lignes(
    filtre: FiltreDuJournal, dernier: int = _AUCUN, apres: int = 0
) -> Iterator[EvenementStocke]:
    """Oldest first, a batch at a time: neither memory nor a transaction is held meanwhile."""
    position = apres
    while True:
        with tables.lecture() as connexion:
            suivants = _numeros(connexion, filtre, _LOT, recents=False, apres=position)
            lot = [numero for numero in suivants if numero <= dernier]
            lignes = _lignes(connexion, EVENEMENTS.c.id.in_(lot))
        yield from lignes
        if len(lot) < _LOT:
            return
        position = lot[-1]


def parcourir(filtre: FiltreDuJournal | None = None) -> Iterator[Entree]:
    """Every event that passes the filter, oldest first."""
    return map(Entree.depuis, parcourir_lignes(filtre or FiltreDuJournal()))


def histoires(traces: Collection[str]) -> dict[str, list[Entree]]:
    """The events of each trace, in order."""
    resultat: dict[str, list[Entree]] = {trace: [] for trace in traces}
    with tables.lecture() as connexion:
        for ligne in _lignes(connexion, EVENEMENTS.c.trace.in_(resultat)):
            resultat[ligne.trace].append(Entree.depuis(ligne))
    return resultat


def histoire(trace: str) -> list[Entree]:
    return histoires([trace])[trace]


def entree(numero: int) -> Entree | None:
    with tables.lecture() as connexion:
        return next(map(Entree.depuis, _lignes(connexion, EVENEMENTS.c.id == numero)), None)
