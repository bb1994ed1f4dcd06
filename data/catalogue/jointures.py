"""The joins of a source: its foreign keys and, where it has none, what its columns suggest."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from data.catalogue.lexique import concepts_de, est_un_code, natures_de
from data.catalogue.modele import Jointure
from data.catalogue.mots import cle_de, mots_de, singulier
from data.catalogue.profil import ProfilTable
from data.structure import CleEtrangere, Colonne, Structure, Table

Profils = Mapping[str, ProfilTable]
_HOMONYMES_MAX = 3
# By the words of a name, the keys that a column of that name would lead to.
Cibles = dict[frozenset[str], list[tuple[Table, Colonne]]]


def jointures(structure: Structure, profils: Profils) -> list[Jointure]:
    """Only keys that lead to one row: SQLite accepts a foreign key to any column."""
    tables = {table.nom: table for table in structure.tables}
    cibles: Cibles = defaultdict(list)
    # A budget by department is no list of departments: some have none.
    for table in (t for t in structure.tables if not concepts_de(t.nom) & {"budget", "objectif"}):
        for colonne in _cles(table, profils.get(table.nom)):
            for nom in _noms(table, colonne):
                cibles[nom].append((table, colonne))
    trouvees = [
        Jointure(
            table=table.nom,
            colonnes=list(cle.colonnes),
            table_cible=cle.table_cible,
            colonnes_cibles=list(cle.colonnes_cibles),
            facultative=True,
        )
        for table in structure.tables
        for cle in table.cles_etrangeres or _presumees(table, cibles, profils)
        if (cible := tables.get(cle.table_cible)) not in (None, table)
        and cible is not None
        and (
            not table.cles_etrangeres
            or structure.dialecte != "sqlite"
            or set(cle.colonnes_cibles) == set(cible.cle_primaire)
        )
        and not any(c.masquee and c.nom in cle.colonnes for c in table.colonnes)
        and not any(c.masquee and c.nom in cle.colonnes_cibles for c in cible.colonnes)
    ]
    # Two tables with one row each for the same things lead to each other: one way is enough.
    paires = [(jointure.table, jointure.table_cible) for jointure in trouvees]
    return [j for rang, j in enumerate(trouvees) if paires[rang][::-1] not in paires[:rang]]


def _cles(table: Table, profil: ProfilTable | None) -> list[Colonne]:
    """The columns by which another table could name its rows."""
    return [
        colonne
        for colonne in table.colonnes[:3]
        if (colonne.nom,) == table.cle_primaire or (profil and profil.est_unique(colonne.nom))
        if colonne.type == "texte" or (colonne.type == "entier" and _numerote(colonne.nom))
        if not colonne.masquee
    ]


def _numerote(nom: str) -> bool:
    """`Code client`, or just `Compte client`. `Clients`, in the plural, are counted."""
    chose = natures_de(concepts_de(nom)) == {"entites"}
    return est_un_code(nom) or (chose and all(singulier(mot) == mot for mot in mots_de(nom)))


def _noms(table: Table, cle: Colonne) -> set[frozenset[str]]:
    """`Code client` names itself; a bare `id` needs its table's name beside it."""
    mots = frozenset(cle_de(cle.nom))
    parlante = len(mots) > 1 or "entites" in natures_de(concepts_de(cle.nom))
    return {mots | {*cle_de(table.nom)}, *[mots] * bool(parlante)}


def _presumees(table: Table, cibles: Cibles, profils: Profils) -> Iterator[CleEtrangere]:
    """By name: row filters, which read no data, could not follow a join found from values."""

    def valeurs(ou: Table, colonne: Colonne) -> set[str]:
        return {*profils.get(ou.nom, ProfilTable())[colonne.nom].valeurs}

    reliees = {table.nom}
    for colonne in table.colonnes:
        for cible, cle in cibles.get(frozenset(cle_de(colonne.nom)), [])[:_HOMONYMES_MAX]:
            ici, en_face = valeurs(table, colonne), valeurs(cible, cle)
            etrangeres = ici and en_face and ici.isdisjoint(en_face)
            if cible.nom not in reliees and colonne.type == cle.type and not etrangeres:
                reliees.add(cible.nom)
                yield CleEtrangere((colonne.nom,), cible.nom, (cle.nom,))
