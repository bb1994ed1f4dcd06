"""Samples a database's tables when they are first allowed, to choose the columns that start masked.

No value is shown to anyone, but each query is logged like any other read.
"""

from collections.abc import Collection, Sequence
from typing import Any

import garde_fous
from audit import porte
from audit.administration.changement import enregistrer
from audit.contexte import Contexte
from data.configuration import ReglagesSource
from data.edition import Edition, editer
from data.erreurs import Refus
from data.importation import sensibles
from data.sources import base_de
from data.structure import Colonne, Dialecte, Table, citer, ecrire_litteral
from garde_fous.acces.utilisateur import SYSTEME

_LIGNES_LUES = 500
_LIGNES_FOUILLEES = 1_000_000


def lire(contexte: Contexte, connexion: garde_fous.Connexion, requete: str) -> list[list[Any]]:
    execution = porte.executer(
        contexte, requete, origine="echantillon", lignes_max=_LIGNES_LUES, hors_role=connexion
    )
    return execution.resultat["lignes"]


def _indices(dialecte: Dialecte) -> Sequence[str]:
    """Conditions on `v`: it looks like an address, or holds a long number."""
    if dialecte == "sqlite":
        return "v GLOB '*[^ @]@[^ @]*.[A-Za-z][A-Za-z]*'", f"v GLOB '{'*[0-9]' * 9}*'"
    forme = {"postgres": "v ~ {}", "duckdb": "regexp_matches(v, {})", "trino": "regexp_like(v, {})"}
    motifs = sensibles.INDICE_COURRIEL, sensibles.INDICE_NUMERO
    return [forme[dialecte].format(ecrire_litteral(motif)) for motif in motifs]


def _est_sensible(
    contexte: Contexte, connexion: garde_fous.Connexion, table: Table, colonne: Colonne
) -> bool:
    if colonne.type in ("date", "horodatage", "booleen"):
        return False
    if sensibles.nom_de_secret(colonne.nom):
        return True
    # SQLite lets a column have no type at all.
    texte = colonne.type == "texte" or colonne.type_sql.lower() in ("", "json", "jsonb")
    numero = colonne.type in ("entier", "decimal") and sensibles.nom_de_numero(colonne.nom)
    if not (texte or numero or sensibles.nom_de_jeton(colonne.nom)):
        return False
    nom = citer(colonne.nom)
    valeur = (
        f"json_format({nom})"
        if (connexion.dialecte, colonne.type_sql) == ("trino", "json")
        else nom
    )
    valeurs = (
        f"SELECT substr(CAST({valeur} AS VARCHAR), 1, {sensibles.LONGUEUR_LUE}) AS v"
        f" FROM {table.reference} WHERE {nom} IS NOT NULL LIMIT"
    )
    courriel, long_numero = _indices(connexion.dialecte)
    fouille = (
        f"SELECT v FROM ({valeurs} {_LIGNES_FOUILLEES}) AS t WHERE {courriel} OR {long_numero}"
        f" ORDER BY CASE WHEN {courriel} THEN 0 ELSE 1 END LIMIT {_LIGNES_LUES}"
    )
    try:
        lignes = lire(contexte, connexion, f"{valeurs} {_LIGNES_LUES}")
        echantillon = [str(v) for (v,) in lignes if v]
        if sensibles.est_sensible(colonne.nom, echantillon):
            return True
        suspectes = (
            lire(contexte, connexion, fouille) if texte and len(lignes) == _LIGNES_LUES else []
        )
    except Refus:
        return True
    return sensibles.est_sensible(colonne.nom, echantillon, [str(v) for (v,) in suspectes])


def examiner(contexte: Contexte, source: ReglagesSource, noms: Collection[str]) -> list[str]:
    """The new masks that these tables need. Views come last, and inherit those of their tables."""
    base = base_de(contexte.source, source)
    levees = set(map(str.casefold, source.deja_masquees))
    trouvees: list[str] = []
    for vues in (False, True):
        politique = garde_fous.Politique(
            list(noms),
            [*source.colonnes_masquees, *trouvees],
            delai_s=source.delai_s,
            memoire_mo=source.memoire_mo,
        )
        connexion = garde_fous.connecter(base, politique)
        tables = connexion.structure().tables
        trouvees += [
            f"{table.nom}.{colonne.nom}"
            for table in tables
            if table.vue == vues
            for colonne in table.colonnes
            if not colonne.masquee
            and f"{table.nom}.{colonne.nom}".casefold() not in levees
            and _est_sensible(contexte, connexion, table, colonne)
        ]
        if not any(table.vue for table in tables):
            break
    return trouvees


def inscrire(edition: Edition, nom: str, examinees: Sequence[str], masques: Sequence[str]) -> None:
    """Adds the masks to the draft, and notes that they and the sampling are done with."""
    source = edition.apres.sources[nom]
    for champ, valeurs in (
        ("colonnes_masquees", [*source.colonnes_masquees, *masques]),
        ("deja_masquees", [*source.deja_masquees, *masques]),
    ):
        edition.definir(["sources", nom, champ], list(dict.fromkeys(valeurs)) or None)
    toutes = [*(source.tables_examinees or ()), *examinees]
    edition.definir(["sources", nom, "tables_examinees"], list(dict.fromkeys(toutes)))


def rattraper(nom: str, source: ReglagesSource) -> None:
    """For tables that were allowed by hand, before anyone reads them."""
    contexte = Contexte(SYSTEME, nom)
    masques = examiner(contexte, source, source.tables_a_examiner)
    with editer() as edition:
        if edition.avant.sources.get(nom, source).tables_a_examiner:
            inscrire(edition, nom, source.tables_a_examiner, masques)
            enregistrer(contexte, edition, "politique")
