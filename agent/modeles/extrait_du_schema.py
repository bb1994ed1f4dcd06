"""Describes the schema to a model within a budget: all of it, or what a question is about."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from agent.connaissance import Connaissance
from agent.profilage import CITEES_MAX
from agent.question.question import Question
from data.catalogue import Axe, Mesure
from data.structure import Colonne, Table
from data.texte import libelle, plier
from garde_fous import decrire_table

# Identifiers cost about a token for three characters.
SIGNES_DU_SCHEMA = 7500
_SIGNES_PAR_TABLE = 2500
_TABLES_DE_TETE = 4
_SIGNES_DES_VALEURS = 500
_POIDS_DU_NOM = 4


def mots_cles(texte: str) -> set[str]:
    """Crude stems, which serve both languages and identifiers alike."""
    mots = re.findall(r"[^\W_]+", plier(libelle(texte)))
    return {re.sub(r"(?<=\w{3})(ies|y|e?s|e|x)$", "", mot) for mot in mots}


class _Index:
    def __init__(self, connaissance: Connaissance) -> None:
        catalogue = connaissance.catalogue
        self.tables = {t.nom: _documentee(t, connaissance) for t in connaissance.structure.tables}
        self.textes = {nom: decrire_table(table) for nom, table in self.tables.items()}
        self.partiel = sum(map(len, self.textes.values())) > SIGNES_DU_SCHEMA
        self.voisines: dict[str, set[str]] = defaultdict(set)
        liens = [(j.table, j.table_cible) for j in catalogue.jointures]
        liens += [(t.nom, c.table_cible) for t in self.tables.values() for c in t.cles_etrangeres]
        for depart, cible in liens:
            self.voisines[depart].add(cible)
            self.voisines[cible].add(depart)
        self.poids: dict[str, dict[str, float]] = defaultdict(dict)
        termes: list[Mesure | Axe] = [*catalogue.mesures.values(), *catalogue.axes.values()]
        for terme in termes:
            self._indexer(terme.table, " ".join(terme.noms()), 1)
        for nom, table in self.tables.items():
            colonnes = [f"{c.nom} {c.description}" for c in table.colonnes if not c.masquee]
            self._indexer(nom, " ".join([table.description, *colonnes]), 1)
            # Of `ventes` and `ventes_2019_archive`, the word "ventes" means the first.
            self._indexer(nom, nom, 1 + _POIDS_DU_NOM / math.sqrt(len(mots_cles(nom)) or 1))

    def _indexer(self, table: str, texte: str, poids: float) -> None:
        for mot in mots_cles(texte):
            self.poids[mot][table] = poids

    def classer(self, texte: str) -> list[str]:
        """The best matches, then their join neighbours, then the other matches."""
        scores: dict[str, float] = defaultdict(float)
        for mot in mots_cles(texte):
            tables = self.poids.get(mot, {})
            for table, poids in tables.items():
                scores[table] += poids * math.log(1 + len(self.tables) / len(tables))
        trouvees = sorted(scores, key=lambda nom: (-scores[nom], nom))
        tete = trouvees[:_TABLES_DE_TETE]
        liens = Counter(voisine for nom in tete for voisine in self.voisines.get(nom, ()))
        voisines = sorted(liens, key=lambda nom: (-liens[nom], -scores[nom], nom))
        carrefours = sorted(self.tables, key=lambda nom: -len(self.voisines.get(nom, ())))
        classees = dict.fromkeys([*tete, *voisines, *trouvees] or carrefours)
        return [nom for nom in classees if nom in self.tables]


_INDEX: WeakKeyDictionary[Connaissance, _Index] = WeakKeyDictionary()


def _index(connaissance: Connaissance) -> _Index:
    if connaissance not in _INDEX:
        _INDEX[connaissance] = _Index(connaissance)
    return _INDEX[connaissance]


def _documentee(table: Table, connaissance: Connaissance) -> Table:
    if not (notice := connaissance.catalogue.tables.get(table.nom)):
        return table
    colonnes = tuple(
        replace(c, description=texte.fr or texte.en) if (texte := notice.colonnes.get(c.nom)) else c
        for c in table.colonnes
    )
    description = notice.description.fr or notice.description.en or table.description
    return replace(table, colonnes=colonnes, description=description)


def schema_partiel(question: Question) -> bool:
    return _index(question.connaissance).partiel


def decrire_tables(question: Question, sujet: str, place: int) -> dict[str, str]:
    """By table name. A small schema is given whole and in order, so that providers cache it."""
    index = _index(question.connaissance)
    if not index.partiel:
        return index.textes
    descriptions = {}
    for nom in index.classer(sujet):
        texte = index.textes[nom]
        if len(texte) > _SIGNES_PAR_TABLE:
            texte = _reduire(index.tables[nom], mots_cles(sujet))
        if len(texte) < place:
            descriptions[nom], place = texte, place - len(texte) - 1
    return descriptions


def _reduire(table: Table, mots: set[str]) -> str:
    """A very wide table keeps its keys and the columns nearest to the question."""
    cles = {*table.cle_primaire, *(nom for cle in table.cles_etrangeres for nom in cle.colonnes)}

    def eloignement(colonne: Colonne) -> tuple[bool, int]:
        return colonne.nom not in cles, -len(
            mots & mots_cles(f"{colonne.nom} {colonne.description}")
        )

    colonnes = sorted(table.colonnes, key=eloignement)
    texte = decrire_table(table)
    while len(texte) > _SIGNES_PAR_TABLE and colonnes:
        colonnes = colonnes[: len(colonnes) * 3 // 4]
        texte = decrire_table(replace(table, colonnes=tuple(colonnes)))
    return f"{texte}\n(autres colonnes : chercher_tables)"


def decrire_valeurs(question: Question, tables: list[str]) -> list[str]:
    """What the small, unmasked text columns of these tables hold."""
    connaissance = question.connaissance
    connaissance.etudier(question.contexte, tables[:_TABLES_DE_TETE])
    return [
        ligne
        for nom in tables
        for ligne in connaissance.retenir(
            ("valeurs citees", nom), partial(_valeurs, connaissance, nom)
        )
    ]


def _valeurs(connaissance: Connaissance, table: str) -> list[str]:
    lignes: list[str] = []
    for colonne in connaissance.tables[table].colonnes:
        valeurs = connaissance.profil(table)[colonne.nom].valeurs
        if colonne.type == "texte" and not colonne.masquee and 0 < len(valeurs) <= CITEES_MAX:
            # `repr` keeps a value on its line and within its quotes.
            liste = ",".join(map(repr, sorted(valeurs)))
            if len(liste) <= _SIGNES_DES_VALEURS:
                lignes.append(f"{table}.{colonne.nom}: {liste}")
    return lignes
