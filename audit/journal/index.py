"""One inverted index serves search and every filter, so that any mix of them is as quick.

An event's terms are its words, folded, and one `_<facet><digest>` term per facet value.
SQLite indexes them with FTS5, PostgreSQL with GIN.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import islice
from typing import Any

import sqlalchemy as sa

from audit.journal import releve_de_lecture, stockage
from audit.journal.tables import EVENEMENTS, VECTEUR, EvenementStocke, sur_sqlite
from data.texte import plier

# Matches any masked column, or any origin.
TOUTE = "*"
_MOT = re.compile(r"[^\W_]+")
_LONGUEUR_MOT = 40
# Keeps an event under PostgreSQL's limit of 1 MB for a text-search vector.
_MOTS_MAX = 2500
_CHAMPS_SANS_MOTS = (
    "sql_execute",
    "empreinte_resultat",
    "empreinte_texte",
    "sceau",
    "sceaux",
    "colonnes_lues",
    "donnees",
    "empreinte_fichier",
    "alerte",
)
# As `mots` leaves them, without their final s or x.
_FINALES = (("au", "al"), ("au", "ail"), ("al", "au"), ("ail", "au"), ("ie", "y"), ("y", "ie"))
_ISSUES = {
    "requete": "executee",
    "refus": "refus",
    "reponse_retenue": "retenue",
    "echec": "erreur",
}
_RECHERCHE = sa.table("recherche", sa.column("rowid"), sa.column("recherche"))
_AJOUT = sa.text("INSERT INTO recherche (rowid, termes) VALUES (:id, :termes)")
_RETRAIT = sa.text(
    "INSERT INTO recherche (recherche, rowid, termes) VALUES ('delete', :id, :termes)"
)


class Facette(StrEnum):
    TYPE = "y"
    UTILISATEUR = "u"
    SOURCE = "s"
    ISSUE = "i"
    REGLE = "r"
    TABLE = "t"
    COLONNE = "c"
    ORIGINE = "o"
    SUJET = "q"
    LECTURE = "l"
    FICHIER = "f"


@lru_cache(maxsize=4096)
def terme(facette: Facette, valeur: str) -> str:
    condense = hashlib.blake2s(valeur.encode(errors="replace"), digest_size=5)
    return f"_{facette}{condense.hexdigest()}"


def mots(texte: str) -> list[str]:
    """Distinct words without case, accents or plural."""
    trouves = _MOT.findall(texte.lower() if texte.isascii() else plier(texte).lower())
    racines = (mot[:-1] if len(mot) > 3 and mot[-1] in "sx" else mot for mot in trouves)
    return list(islice(dict.fromkeys(mot[:_LONGUEUR_MOT] for mot in racines), _MOTS_MAX))


def variantes(mot: str) -> list[str]:
    """The other number of a word that does not simply take an s: canal, travail, category."""
    formes = [mot.removesuffix(fin) + autre for fin, autre in _FINALES if mot.endswith(fin)]
    return [mot, *formes] if len(mot) > 3 else [mot]


def _textes(valeur: object) -> Iterator[str]:
    if isinstance(valeur, str):
        yield valeur
    elif isinstance(valeur, dict):
        yield from _textes([v for nom, v in valeur.items() if nom not in _CHAMPS_SANS_MOTS])
    elif isinstance(valeur, list):
        for element in valeur:
            yield from _textes(element)


def sujet(reponse: dict[str, Any]) -> str:
    """Groups the unanswered questions that stumbled on the same words, or that use the same."""
    texte = " ".join(reponse["mots_incompris"]) or reponse["question"]
    return terme(Facette.SUJET, " ".join([reponse["code"], *sorted(mots(texte))]))[2:]


def _lus(type_: str, contenu: dict[str, Any]) -> list[str]:
    """`TOUTE` marks the events that recorded their columns; `TABLE`, those that gave any out."""
    if contenu.get("colonnes_lues") is None:
        return []
    donnes = releve_de_lecture.objets(contenu) if releve_de_lecture.lignes(type_, contenu) else []
    return [TOUTE, *(objet[1:] for objet in donnes), *releve_de_lecture.TABLE * bool(donnes)]


def termes(type_: str, utilisateur: str, source: str, contenu: dict[str, Any]) -> list[str]:
    facettes = [
        (Facette.TYPE, type_),
        (Facette.UTILISATEUR, utilisateur),
        (Facette.SOURCE, source),
        (Facette.ISSUE, contenu.get("statut") or _ISSUES.get(type_)),
        (Facette.REGLE, type_ in ("refus", "reponse_retenue") and contenu["code"]),
        (Facette.ORIGINE, contenu.get("origine")),
        (Facette.ORIGINE, contenu.get("origine") and TOUTE),
        (Facette.COLONNE, contenu.get("colonnes_masquees") and TOUTE),
        *((Facette.TABLE, table) for table in contenu.get("tables", ())),
        *((Facette.COLONNE, colonne) for colonne in contenu.get("colonnes_masquees", ())),
        *((Facette.LECTURE, objet) for objet in _lus(type_, contenu)),
        (Facette.FICHIER, contenu.get("empreinte_fichier")),
        (
            Facette.ISSUE,
            (contenu.get("assouplissements") or contenu.get("action") == "manuelle") and "sensible",
        ),
    ]
    return [
        *(terme(facette, valeur) for facette, valeur in facettes if valeur),
        *mots(" ".join([utilisateur, *_textes(contenu)])),
    ]


def termes_herites(etapes: Iterable[str]) -> list[str]:
    """An answer is also found by the words, rules, tables and columns of its question's steps."""
    propres = tuple(f"_{facette}" for facette in (Facette.TYPE, Facette.ISSUE, Facette.LECTURE))
    retenue = terme(Facette.ISSUE, "retenue")
    tous = dict.fromkeys(mot for etape in etapes for mot in etape.split())
    return [mot for mot in tous if mot == retenue or not mot.startswith(propres)][:_MOTS_MAX]


def indexer(
    connexion: sa.Connection, lignes: Sequence[EvenementStocke], *, retirer: bool = False
) -> None:
    """PostgreSQL keeps its index by itself."""
    if lignes and sur_sqlite(connexion):
        valeurs = ({"id": ligne.id, "termes": ligne.termes} for ligne in lignes)
        stockage.executer(connexion, _RETRAIT if retirer else _AJOUT, *valeurs)


def correspondances(
    connexion: sa.Connection,
    exigences: Sequence[Sequence[str]],
    prefixe: str = "",
    blocs: Sequence[int] = (),
) -> sa.Select[int]:
    """The ids with a term of each group of `exigences`, and a word that starts with `prefixe`.

    `blocs` keeps PostgreSQL to some blocks of numbers.
    """
    if not exigences and not prefixe:
        return sa.select(EVENEMENTS.c.id)
    sqlite = sur_sqlite(connexion)
    exigences = [*exigences, [f"_b{bloc}" for bloc in blocs]] if blocs else exigences
    cite, debut, ou, et = ('"{}"', "*", " OR ", " AND ") if sqlite else ("'{}'", ":*", " | ", " & ")
    groupes = [f"({ou.join(map(cite.format, groupe))})" for groupe in exigences]
    expression = et.join([*groupes, cite.format(prefixe) + debut] if prefixe else groupes)
    if sqlite:
        return sa.select(_RECHERCHE.c.rowid.label("id")).where(
            _RECHERCHE.c.recherche.op("MATCH")(expression)
        )
    condition = sa.text(f"{VECTEUR} @@ CAST(:expression AS tsquery)").bindparams(
        expression=expression
    )
    # The offset keeps the planner from reading events one by one in the hope of an early match.
    return sa.select(sa.select(EVENEMENTS.c.id).where(condition).offset(0).subquery().c.id)
