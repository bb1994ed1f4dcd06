"""A table as a model reads it."""

from data.structure import Colonne, Table, citer


def decrire_table(table: Table) -> str:
    """One line: columns, types, keys and descriptions. Masked columns are left out."""
    colonnes = [_decrire_colonne(c, table) for c in table.colonnes if not c.masquee]
    if len(table.cle_primaire) > 1:
        colonnes.append(f"PRIMARY KEY ({_liste(table.cle_primaire)})")
    colonnes += [
        f"({_liste(cle.colonnes)}) → {cle.table_cible}({_liste(cle.colonnes_cibles)})"
        for cle in table.cles_etrangeres
        if len(cle.colonnes) > 1
    ]
    return f"{table.reference}({', '.join(colonnes)}){_commentaire(table.description)}"


def _decrire_colonne(colonne: Colonne, table: Table) -> str:
    texte = f"{citer(colonne.nom)} {colonne.type_sql}".rstrip()
    if table.cle_primaire == (colonne.nom,):
        texte += " PRIMARY KEY"
    for cle in table.cles_etrangeres:
        if cle.colonnes == (colonne.nom,):
            texte += f" → {cle.table_cible}.{_liste(cle.colonnes_cibles)}"
    return texte + _commentaire(colonne.description)


def _liste(noms: tuple[str, ...]) -> str:
    return ", ".join(map(citer, noms))


def _commentaire(description: str) -> str:
    return f" /* {' '.join(description.split())} */" if description else ""
