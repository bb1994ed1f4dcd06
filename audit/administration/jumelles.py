"""Finds the tables that a row filter leaves whole, though they hold the values that it sorts on.

A filter only spreads along keys: a budget by region refers to no sale. No value is shown to
anyone, but each query is logged like any other read.
"""

from collections.abc import Iterator
from functools import cache

import garde_fous
from audit import porte
from audit.administration import echantillons
from audit.administration.changement import exiger_administrateur
from audit.administration.politiques import regles_de
from audit.contexte import Contexte
from data.catalogue.expressions import colonnes_lues
from data.configuration import Restriction, configuration
from data.erreurs import Refus
from data.langue import _
from data.sources import base_de
from data.structure import Colonne, Table, citer
from data.texte import plier

_LIGNES_LUES = 100_000
_COLONNES_MAX = 100


def avertir(contexte: Contexte, role: str | None = None) -> list[str]:
    """A sentence for each such table, under the role's filters or else the source's own."""
    exiger_administrateur(contexte)
    nom, reglages = contexte.source, configuration()
    regles, source = regles_de(reglages, nom, role) or Restriction(), reglages.sources[nom]
    if not regles.filtres_lignes:
        return []
    lecteur = porte.connexion(nom, role) if role else garde_fous.connecter(nom)
    decidees = [*lecteur.tables_filtrees(), *regles.tables_entieres, *source.tables_entieres]
    entieres = {
        t.nom for t in lecteur.structure().tables if plier(t.nom) not in map(plier, decidees)
    }
    politique = garde_fous.Politique(
        source.tables, delai_s=source.delai_s, memoire_mo=source.memoire_mo
    )
    sans_filtre = garde_fous.connecter(base_de(nom, source), politique)
    tables = sans_filtre.structure().tables

    @cache
    def valeurs(reference: str, colonne: str) -> set[str]:
        lues = f"SELECT {colonne} AS v FROM {reference} WHERE {colonne} IS NOT NULL"
        requete = f"SELECT DISTINCT v FROM ({lues} LIMIT {_LIGNES_LUES}) AS t ORDER BY v"
        return {plier(str(v)).strip() for (v,) in echantillons.lire(contexte, sans_filtre, requete)}

    paires = [
        (filtree, triee, table, colonne)
        for filtree, triee in _colonnes_triees(regles, tables, sans_filtre)
        for table in tables
        if table.nom in entieres
        for colonne in table.colonnes
        # Small numbers are alike in any two columns: their names must agree too.
        if colonne.type == triee.type == "texte" or _homonymes(colonne, triee)
    ]
    paires.sort(key=lambda paire: not _homonymes(paire[1], paire[3]))
    avis: dict[str, str] = {}
    douteuses = [table.nom for _filtree, _triee, table, _colonne in paires[_COLONNES_MAX:]]
    for filtree, triee, table, colonne in paires[:_COLONNES_MAX]:
        if table.nom in avis:
            continue
        try:
            unes = valeurs(filtree.reference, citer(triee.nom))
            autres = valeurs(table.reference, citer(colonne.nom))
        except Refus:
            douteuses.append(table.nom)
            continue
        if (communes := unes & autres - {""}) and 2 * len(communes) >= min(len(unes), len(autres)):
            avis[table.nom] = _(
                "La table « {table} » reste lisible en entier, alors que sa colonne « {colonne} » "
                "a les mêmes valeurs que {filtree}, qui est filtrée. Donnez-lui son propre filtre, "
                "ou rangez-la dans les tables que les filtres ne suivent pas."
            ).format(table=table.nom, colonne=colonne.nom, filtree=f"{filtree.nom}.{triee.nom}")
    reste = _("Ces tables restent entières, et Vigie n'a pas pu comparer leurs valeurs : {noms}.")
    noms = ", ".join(table for table in dict.fromkeys(douteuses) if table not in avis)
    return [*avis.values(), *([reste.format(noms=noms)] if noms else [])]


def _homonymes(une: Colonne, autre: Colonne) -> bool:
    court, long = sorted((plier(une.nom), plier(autre.nom)), key=len)
    return court == long or (len(court) > 3 and court in long)


def _colonnes_triees(
    regles: Restriction, tables: tuple[Table, ...], connexion: garde_fous.Connexion
) -> Iterator[tuple[Table, Colonne]]:
    """The columns of its own table that each filter names."""
    for nom, filtre in regles.filtres_lignes.items():
        citees = {plier(colonne) for _alias, colonne in colonnes_lues(filtre, connexion.dialecte)}
        for table in tables:
            if plier(nom) in (plier(table.nom), plier(table.reference)):
                yield from ((table, c) for c in table.colonnes if plier(c.nom) in citees)
