"""Who read a table or a column: each read, and totals by user or by column."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import sqlalchemy as sa

import garde_fous
from audit.consultation import recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.consultation.synthese import sommes
from audit.journal import releve_de_lecture as releve
from audit.journal import tables
from audit.journal.caviardage.champs import sans_marques
from audit.journal.compteurs import QUART_US
from audit.journal.entree import Entree, en_microsecondes
from audit.journal.evenements import RequeteExecutee
from audit.journal.index import TOUTE
from audit.journal.releve_de_lecture import FICHIER, LUE, MODELE, SIGNES, TABLE
from audit.journal.tables import COMPTEURS
from audit.porte import lignes_du_modele
from data.erreurs import ErreurVigie
from data.langue import _
from data.sources import noms_des_sources, source
from garde_fous.resultat import Usage

# The page works this many older events out; the command line works them all out.
DEDUITES_MAX = 200
_USAGES = {signe: usage for usage, signe in SIGNES.items()}


@dataclass(frozen=True)
class AccesAuxDonnees:
    """`colonnes` is None for an older event whose query can no longer be worked out."""

    entree: Entree
    tables: tuple[str, ...]
    colonnes: dict[str, Usage] | None
    lignes: dict[str, int]
    deduite: bool = False

    def objets(self) -> list[str]:
        return releve.objets({"tables": self.tables, "colonnes_lues": self.colonnes or {}})

    def en_donnees(self, cherche: str) -> dict[str, Any]:
        entree = self.entree
        return {
            "trace": entree.trace,
            "evenement": entree.id,
            "instant": entree.instant.isoformat(timespec="seconds"),
            "utilisateur": entree.utilisateur,
            "role": entree.role,
            "source": entree.source,
            "usage": _usage(self.objets(), cherche) if self.colonnes is not None else "inconnu",
            "colonnes": self.colonnes or {},
            "lignes": self.lignes.get(LUE, 0),
            "lignes_telechargees": self.lignes.get(FICHIER, 0),
            "lignes_au_modele": self.lignes.get(MODELE, 0),
            "modele": entree.modele,
            "deduite": self.deduite,
        }


def _usage(objets: Iterable[str], cherche: str) -> Usage:
    """The most revealing use of that column, or of that table's columns."""
    nom = releve.nom(cherche)
    signes = {o[0] for o in objets if not nom or nom in (o[1:], o[1:].rpartition(".")[0])}
    return next((usage for signe, usage in _USAGES.items() if signe in signes), "agregee")


def lister(filtre: FiltreDuJournal) -> Iterator[AccesAuxDonnees]:
    """Oldest first. `filtre.lue` names the table or the column; empty, it means any."""
    nom = releve.nom(filtre.lue.strip(TABLE))
    yield from _deduites(recherche.parcourir(_anciennes(filtre)), filtre.lue)
    for entree in recherche.parcourir(recentes(filtre)):
        for lu in releve.resultats(entree.evenement.model_dump()):
            if lignes := releve.lignes(entree.evenement.type, lu):
                lecture = AccesAuxDonnees(entree, tuple(lu["tables"]), lu["colonnes_lues"], lignes)
                if not nom or nom in (objet[1:] for objet in lecture.objets()):
                    yield lecture


def objets_connus(nom_source: str = "") -> list[str]:
    """The tables and columns that today's policies allow, in that source or in all."""
    noms: list[str] = []
    for nom in [nom_source] if nom_source else noms_des_sources():
        with suppress(ErreurVigie):  # A source that is down must not hide the others.
            for table in garde_fous.connecter(nom).structure().tables:
                noms += [table.nom, *(f"{table.nom}.{colonne.nom}" for colonne in table.colonnes)]
    return list(dict.fromkeys(noms))


def _designes(saisi: str, connus: Sequence[str]) -> list[str]:
    """That table or `table.colonne`, known today or from the log; else the columns so named."""
    nom = releve.nom(saisi)
    if nom in map(releve.nom, connus) or recherche.plus_recente(FiltreDuJournal(lue=saisi)):
        return [saisi]
    return [objet for objet in connus if releve.nom(objet).endswith(f".{nom}")]


def completer(saisi: str, connus: Sequence[str]) -> str:
    """Gives a bare column its table, when only one has it."""
    designes = _designes(saisi, connus) if (saisi := saisi.strip()) else []
    return designes[0] if len(designes) == 1 else saisi


def doute_sur_le_nom(saisi: str, connus: Sequence[str]) -> str:
    """Empty if the name is sure. Otherwise, to find no read does not mean that there was none."""
    if not saisi or len(designes := _designes(saisi, connus)) == 1:
        return ""
    if designes:
        message = _("Plusieurs tables ont une colonne « {nom} ». Écrivez l'une d'elles : {noms}.")
        return message.format(nom=saisi, noms=", ".join(designes))
    return _(
        "Ni les règles d'aujourd'hui ni le journal ne connaissent « {nom} ». Vérifiez ce nom : "
        "écrivez une table, ou une colonne sous la forme table.colonne."
    ).format(nom=saisi)


def recentes(filtre: FiltreDuJournal) -> FiltreDuJournal:
    """The events that recorded their columns."""
    return replace(filtre, types=("requete", "export"), lue=filtre.lue or TABLE)


def _anciennes(filtre: FiltreDuJournal) -> FiltreDuJournal:
    """The queries of format 1. Not by table: they may have read it through a view."""
    fin = filtre.fin
    if premiere := recherche.plus_ancienne(FiltreDuJournal(lue=TOUTE)):
        fin = min(fin or premiere.instant, premiere.instant)
    return replace(filtre, types=("requete",), lue="", fin=fin)


def dernieres_deduites(filtre: FiltreDuJournal) -> tuple[list[AccesAuxDonnees], bool]:
    """The reads among the latest older events, newest first, and whether some remain."""
    page = recherche.chercher(_anciennes(filtre), taille=DEDUITES_MAX)
    return list(_deduites(page.entrees, filtre.lue)), page.total > DEDUITES_MAX


def _deduites(entrees: Iterable[Entree], cherche: str) -> Iterator[AccesAuxDonnees]:
    nom = releve.nom(cherche)
    connexions: dict[str, garde_fous.Connexion | None] = {}
    for entree in entrees:
        requete = entree.evenement
        if not isinstance(requete, RequeteExecutee) or not (lignes := _lignes(entree, requete)):
            continue
        if entree.source not in connexions:
            connexions[entree.source] = _sans_regle(entree.source)
        colonnes = _deduire(connexions[entree.source], requete)
        lecture = AccesAuxDonnees(entree, requete.tables, colonnes, lignes, deduite=True)
        lus = {objet[1:] for objet in lecture.objets()}
        if not nom or nom in lus or (colonnes is None and nom.rpartition(".")[0] in lus):
            yield lecture


def _lignes(entree: Entree, requete: RequeteExecutee) -> dict[str, int]:
    if requete.origine == "export":  # The file's own event named no column then.
        return {FICHIER: requete.lignes}
    envoyees = lignes_du_modele(entree.modele, requete.origine, requete.lignes)
    connu = {"colonnes_lues": {}, "lignes_modele": envoyees}
    return releve.lignes(requete.type, requete.model_dump() | connu)


def _sans_regle(nom_source: str) -> "garde_fous.Connexion | None":
    """For analysis only: a table may have been hidden, or a column masked, since."""
    try:
        base = source(nom_source).base
        noms = [table.nom for table in garde_fous.inventaire(base).tables]
        return garde_fous.connecter(base, garde_fous.Politique(noms))
    except ErreurVigie:
        return None


def _deduire(
    connexion: "garde_fous.Connexion | None", requete: RequeteExecutee
) -> dict[str, Usage] | None:
    if not connexion:
        return None
    try:
        sql = sans_marques(requete.sql_propose)
        lues = garde_fous.analyser(connexion, sql, parametres=requete.parametres).colonnes_lues
    except ErreurVigie:
        return None
    masquees = set(map(releve.nom, requete.colonnes_masquees))
    return {nom: usage for nom, usage in lues.items() if releve.nom(nom) not in masquees}


@dataclass
class TotalDesLectures:
    """Queries by use, and rows by measure. The rows are those of the results."""

    requetes: Counter[Usage] = field(default_factory=Counter)
    lignes: Counter[str] = field(default_factory=Counter)
    # When the latest of them took place, to the quarter-hour.
    dernier_us: int = 0

    def compter(self, mesure: str, usage: Usage, nombre: int, lignes: int, instant: int) -> None:
        self.requetes[usage] += nombre if mesure == LUE else 0
        # A column that only chose the rows is in none of them.
        self.lignes[mesure] += lignes if usage != "filtree" else 0
        self.dernier_us = max(self.dernier_us, instant)


def bilans(
    filtre: FiltreDuJournal, deduites: Iterable[AccesAuxDonnees] = ()
) -> dict[str, TotalDesLectures]:
    """By user when `filtre.lue` names what was read; otherwise by column."""
    nom = releve.nom(filtre.lue)
    trouves: dict[str, TotalDesLectures] = defaultdict(TotalDesLectures)
    for qui, objets, mesure, totaux in chain(_cumuls(filtre, nom), _un_par_un(deduites)):
        if not nom:
            for colonne in (objet for objet in objets if objet[0] != TABLE):
                trouves[colonne[1:]].compter(mesure, _USAGES[colonne[0]], *totaux)
        elif nom in (objet[1:] for objet in objets):
            trouves[qui].compter(mesure, _usage(objets, nom), *totaux)
    return dict(sorted(trouves.items(), key=lambda paire: (-paire[1].lignes.total(), paire[0])))


_Cumul = tuple[str, list[str], str, tuple[int, int, int]]


def _un_par_un(lectures: Iterable[AccesAuxDonnees]) -> Iterator[_Cumul]:
    for lecture in lectures:
        qui, instant = lecture.entree.utilisateur, en_microsecondes(lecture.entree.instant)
        for mesure, lignes in lecture.lignes.items():
            yield qui, lecture.objets(), mesure, (1, lignes, instant)


def _cle_citant(connexion: sa.Connection, nom: str) -> sa.ColumnElement[bool]:
    cle, mesure = COMPTEURS.c.cle, COMPTEURS.c.mesure
    if tables.sur_sqlite(connexion):
        return cle.contains(f"{nom}|", autoescape=True)
    # Keys repeat a great deal, so each is searched once. The offset keeps the planner to that.
    cles = sa.select(cle).where(mesure.in_(releve.MESURES)).distinct().offset(0).subquery().c.cle
    voulues = sa.select(cles).where(cles.contains(f"{nom}|", autoescape=True))
    return cle == sa.any_(sa.func.array(voulues.scalar_subquery()))


def _cumuls(filtre: FiltreDuJournal, nom: str) -> Iterator[_Cumul]:
    colonnes = COMPTEURS.c
    axes = (colonnes.utilisateur if nom else sa.literal(""), colonnes.cle, colonnes.mesure)
    requete = sommes(filtre, releve.MESURES, ("nombre", "lignes"))
    requete = requete.add_columns(sa.func.max(colonnes.quart), *axes).group_by(*axes[not nom :])
    with tables.lecture() as connexion:
        if nom:
            requete = requete.where(_cle_citant(connexion, nom))
        groupes: Sequence[Any] = connexion.execute(requete).all()
    for nombre, lignes, quart, qui, cle, mesure in groupes:
        yield qui, cle.strip("|").split("|"), mesure, (nombre, lignes, quart * QUART_US)
