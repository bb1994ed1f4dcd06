"""What an event says was read, in the forms that the index and the counters keep."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from garde_fous.resultat import Usage

# Rows that were given to someone, sent to a model's provider, and written to a file.
LUE, MODELE, FICHIER = MESURES = ("lecture", "lecture_modele", "lecture_fichier")
TABLE = "#"
SIGNES: dict[Usage, str] = {"montree": "+", "agregee": "=", "filtree": "?"}
# Rows that no person saw: a download has its own event, written when the file leaves.
_POUR_VIGIE = ("echantillon", "sondage", "outil", "export", "rejeu")
# PostgreSQL bounds the size of a key.
_LONGUEUR_NOM, _LONGUEUR_CLE = 150, 300


def nom(objet: str) -> str:
    """A table or a `table.colonne`, whatever its case."""
    return objet.casefold().replace("|", "¦")[:_LONGUEUR_NOM]


def resultats(contenu: Mapping[str, Any]) -> Sequence[Mapping[str, Any]]:
    """A file's rows count for the columns of the result that they belong to, and for no other."""
    return contenu.get("resultats") or [contenu]


def lignes(type_: str, contenu: Mapping[str, Any]) -> dict[str, int]:
    """By measure. Empty when the event gave nothing to anyone, or did not record its columns."""
    if contenu.get("colonnes_lues") is None:
        return {}
    if type_ == "export":
        return {FICHIER: contenu["lignes"]}
    donnees = {} if contenu["origine"] in _POUR_VIGIE else {LUE: contenu["lignes"]}
    return donnees | ({MODELE: envoyees} if (envoyees := contenu.get("lignes_modele")) else {})


def objets(contenu: Mapping[str, Any]) -> list[str]:
    """`#table` for each table, views' own included, then each column after the sign of its use."""
    colonnes = contenu["colonnes_lues"]
    tables = {*contenu["tables"], *(colonne.rpartition(".")[0] for colonne in colonnes)}
    return [
        *sorted({TABLE + nom(table) for table in tables}),
        *sorted({SIGNES[usage] + nom(colonne) for colonne, usage in colonnes.items()}),
    ]


def cles(lus: Sequence[str]) -> Iterator[str]:
    """Each object is in exactly one key, and the first key starts with a table."""
    cle = "|"
    for objet in lus:
        if len(cle) + len(objet) > _LONGUEUR_CLE:
            yield cle
            cle = "|"
        cle += f"{objet}|"
    if lus:
        yield cle
