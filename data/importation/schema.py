"""Fits a stored table to the files that join it: its columns, their types, its key."""

import re
from collections.abc import Sequence

import duckdb

from data.catalogue.lexique import est_un_code
from data.importation.colonnes import enumerer
from data.importation.empilement import Morceau, apparier, memes_unites
from data.importation.etiquettes import sont_des_variantes
from data.importation.existant import TableStockee
from data.importation.lecture import nom_libre
from data.importation.modeles import ColonneLue, ErreurImport, Remarque
from data.langue import _
from data.origine import Origine, decrire_origine
from data.provenance import FichierImporte
from data.structure import citer, ecrire_litteral

# Beyond this, building the key's index would take longer than the import.
_LIGNES_AVEC_CLE = 200_000


def _type_commun(un: str, autre: str) -> str | None:
    """One that holds both without loss. DuckDB's own choice may round decimals."""
    deux = {un, autre}
    if len(deux) == 1:
        return un
    if all(re.match("DATE|TIMESTAMP", type_) for type_ in deux):
        return "TIMESTAMP"
    if deux == {"BIGINT", "VARCHAR"}:
        return "VARCHAR"
    if not all(re.match("U?BIGINT|DECIMAL|DOUBLE", type_) for type_ in deux):
        return None
    if "DOUBLE" in deux:
        return "DOUBLE"
    echelle = max(int(lu[1]) if (lu := re.search(r",\s*(\d+)", t)) else 0 for t in deux)
    return f"DECIMAL({18 if all('(18,' in type_ for type_ in deux) else 38},{echelle})"


def accorder(
    connexion: duckdb.DuckDBPyConnection,
    table: TableStockee,
    morceau: Morceau,
    types_lus: Sequence[str],
    remarques: list[Remarque],
) -> dict[str, str]:
    """Widens the table as need be. Returns the table's name for each column that was read."""
    noms = apparier(morceau.noms, table.colonnes)
    manquantes = [nom for nom in table.colonnes if nom not in noms.values()]
    table.manquantes.update(manquantes)
    nouvelles = [nom for nom in morceau.noms if nom not in noms]
    for message, colonnes in (
        (_("Colonnes absentes de {fichier}, vides pour ses lignes : {noms}."), manquantes),
        (_("Colonnes nouvelles dans {fichier}, vides pour les autres lignes : {noms}."), nouvelles),
    ):
        if colonnes:
            texte = message.format(fichier=morceau.lieu, noms=enumerer(colonnes))
            remarques.append(Remarque(texte, lieu=table.nom))
    types = dict(table.types)
    for colonne, type_lu in zip(morceau.table.colonnes, types_lus, strict=True):
        if colonne.nom in nouvelles:
            nom = noms[colonne.nom] = _nom_neuf(colonne.nom, list(types))
            types[nom], table.commentaires[nom] = type_lu, colonne.description
        elif colonne.valeurs.null_count < len(colonne.valeurs):
            nom = noms[colonne.nom]
            types[nom] = _elargir(connexion, table, nom, colonne, type_lu, morceau, remarques)
    if types != table.types:
        refaire(connexion, table, types)
    return noms


def _nom_neuf(nom: str, pris: Sequence[str]) -> str:
    return nom + nom_libre(nom.casefold(), [p.casefold() for p in pris])[len(nom.casefold()) :]


def _elargir(
    connexion: duckdb.DuckDBPyConnection,
    table: TableStockee,
    nom: str,
    colonne: ColonneLue,
    type_lu: str,
    morceau: Morceau,
    remarques: list[Remarque],
) -> str:
    actuel, champs = table.types[nom], {"colonne": nom, "fichier": morceau.lieu}
    if not memes_unites(table.commentaires[nom], colonne.description):
        message = _("« {colonne} » n'a pas dans {fichier} l'unité ou la période des autres lignes.")
        conseil = _("Gardez ce fichier dans une table à part.")
        raise ErreurImport("unites", message.format(**champs), conseil, "--separer")
    if actuel == type_lu:
        table.commentaires[nom] = table.commentaires[nom] or colonne.description
        return actuel
    pleine = f"SELECT 1 FROM {citer(table.nom)} WHERE {citer(nom)} IS NOT NULL LIMIT 1"
    if not connexion.sql(pleine).fetchall():
        table.commentaires[nom] = colonne.description
        return type_lu
    if not (commun := _type_commun(actuel, type_lu)):
        message = _(
            "« {colonne} » n'a pas dans {fichier} le type des autres lignes : {a}, puis {b}."
        )
        conseil = _("Corrigez ses cellules, ou imposez-lui un type.")
        raise ErreurImport("type", message.format(a=actuel, b=type_lu, **champs), conseil, "--type")
    if commun == "VARCHAR" != actuel:
        table.commentaires[nom] = colonne.description
        message = _("« {colonne} » devient du texte, comme dans {fichier}.")
        remarques.append(Remarque(message.format(**champs), "--type", table.nom))
    elif commun == "VARCHAR":
        message = _("« {colonne} » reste du texte, bien que {fichier} n'y ait que des nombres.")
        remarques.append(Remarque(message.format(**champs), "--type", table.nom))
    return commun


def refaire(
    connexion: duckdb.DuckDBPyConnection, table: TableStockee, types: dict[str, str]
) -> None:
    """Writes the table again, without its key: DuckDB alters no column that an index covers."""
    ordre = sorted(
        types, key=lambda nom: nom in (table.origine("fichier"), table.origine("feuille"))
    )
    colonnes = ", ".join(
        f"CAST({citer(nom) if nom in table.types else 'NULL'} AS {types[nom]}) AS {citer(nom)}"
        for nom in ordre
    )
    nom = citer(table.nom)
    connexion.execute(f"CREATE OR REPLACE TABLE {nom} AS SELECT {colonnes} FROM {nom}")
    table.types, table.cle = {nom: types[nom] for nom in ordre}, ""


def nommer_les_origines(
    connexion: duckdb.DuckDBPyConnection, table: TableStockee, nouveaux: Sequence[FichierImporte]
) -> None:
    """Adds a column for the file, and one for the sheet, once rows differ by it."""
    anciens, nom = table.provenance.fichiers, citer(table.nom)
    tous = [*anciens, *nouveaux]
    fichiers = {apport.etiquette for apport in tous}
    feuilles = {(apport.etiquette, apport.feuille) for apport in tous}
    if len(fichiers) > 1 and not table.origine("fichier"):
        ajouter_origine(connexion, table, "fichier", anciens[0].etiquette if anciens else "")
    if len(feuilles) > len(fichiers) and not table.origine("feuille"):
        colonne = ajouter_origine(
            connexion, table, "feuille", anciens[0].feuille if anciens else ""
        )
        for apport in anciens[1:]:
            connexion.execute(
                f"UPDATE {nom} SET {citer(colonne)} = {ecrire_litteral(apport.feuille)}"
                f" WHERE {lignes_de(table, [apport], par_feuille=False)}"
            )


def ajouter_origine(
    connexion: duckdb.DuckDBPyConnection, table: TableStockee, sorte: Origine, valeur: str
) -> str:
    colonne = _nom_neuf(sorte.capitalize(), list(table.types))
    connexion.execute(
        f"ALTER TABLE {citer(table.nom)} ADD COLUMN {citer(colonne)} VARCHAR"
        f" DEFAULT {ecrire_litteral(valeur)}"
    )
    table.types[colonne] = "VARCHAR"
    table.commentaires[colonne] = decrire_origine(sorte, variantes=False)
    return colonne


def origines_de(table: TableStockee, apport: FichierImporte) -> dict[str, str]:
    """The SQL value of each column that names a row's origin."""
    valeurs = {table.origine("fichier"): apport.etiquette, table.origine("feuille"): apport.feuille}
    return {colonne: ecrire_litteral(valeur) for colonne, valeur in valeurs.items() if colonne}


def lignes_de(
    table: TableStockee, apports: Sequence[FichierImporte], *, par_feuille: bool = True
) -> str:
    """The condition for the rows that these gave."""
    conditions = (
        " AND ".join(
            f"{citer(colonne)} = {valeur}"
            for colonne, valeur in origines_de(table, apport).items()
            if par_feuille or colonne != table.origine("feuille")
        )
        for apport in apports
    )
    return "(" + (" OR ".join(condition or "true" for condition in conditions) or "false") + ")"


def achever(
    connexion: duckdb.DuckDBPyConnection,
    table: TableStockee,
    remarques: list[Remarque],
    *,
    avait_une_cle: bool,
) -> None:
    """Gives the table its key and its comments, once all its rows are in."""
    nom, premiere = citer(table.nom), next(iter(table.types))
    apports = table.provenance.fichiers
    possible = est_un_code(premiere) and table.types[premiere] in ("VARCHAR", "BIGINT", "UBIGINT")
    if possible and not table.cle and (avait_une_cle or 1 < table.lignes <= _LIGNES_AVEC_CLE):
        unique = f"SELECT count(DISTINCT {citer(premiere)}) = count(*) FROM {nom}"
        if connexion.sql(unique).fetchall()[0][0]:
            connexion.execute(f"ALTER TABLE {nom} ADD PRIMARY KEY ({citer(premiere)})")
            table.cle = premiere
    etiquettes: dict[Origine, list[str]] = {
        "fichier": [apport.etiquette for apport in apports],
        "feuille": [apport.feuille for apport in apports],
    }
    for sorte, noms in etiquettes.items():
        if colonne := table.origine(sorte):
            variantes = sont_des_variantes(noms)
            table.commentaires[colonne] = decrire_origine(sorte, variantes=variantes)
            if variantes:
                message = _(
                    "{noms} ne s'additionnent pas : la colonne « {colonne} » les distingue."
                )
                texte = message.format(noms=enumerer(list(dict.fromkeys(noms))), colonne=colonne)
                remarques.append(Remarque(texte, "--separer", table.nom))
    for colonne, commentaire in table.commentaires.items():
        if commentaire:
            cible = f"{nom}.{citer(colonne)}"
            connexion.execute(f"COMMENT ON COLUMN {cible} IS {ecrire_litteral(commentaire)}")
