"""The catalogue that a schema suggests by itself."""

import re
from collections import Counter, defaultdict
from collections.abc import Container
from itertools import product

from data.catalogue import glossaire
from data.catalogue.expressions import colonne_sql
from data.catalogue.glossaire import aerer, contient, equivalents, est, fragments
from data.catalogue.modele import Axe, Catalogue, Jointure, Masque, Mesure, Mots, Texte
from data.catalogue.mots import cle_de, identifiant
from data.structure import Colonne, Dialecte, Structure, Table
from data.texte import libelle


def deriver(structure: Structure) -> Catalogue:
    """Counts and numeric columns as measures, other columns as axes, foreign keys as joins."""
    homonymes = Counter(
        identifiant(aerer(c.nom)) for table in structure.tables for c in table.colonnes
    )
    mesures: dict[str, Mesure] = {}
    axes: dict[str, Axe] = {}
    for table in structure.tables:
        prefixe = identifiant(aerer(table.nom)) or "table"
        entite = _entite(table)
        axes[nom_d_entite := _libre(prefixe, axes)] = entite
        mesures[_libre(f"nombre_{prefixe}", mesures)] = _decompte(table)
        for colonne in _colonnes_utiles(table, entite):
            nom = identifiant(aerer(colonne.nom)) or "colonne"
            nom = f"{prefixe}_{nom}" if homonymes[nom] > 1 else nom
            if _est_mesure(table, colonne):
                mesures[nom := _libre(nom, mesures)] = _mesure(table, colonne)
                if mesures[nom].verbes.tous():
                    axes[nom_d_entite] = entite.model_copy(update={"quantite": nom})
            else:
                axes[_libre(nom, axes)] = _axe(table, colonne, structure.dialecte)
    dates = _dates_principales(structure, axes)
    mesures = {n: m.model_copy(update={"date": dates.get(m.table, "")}) for n, m in mesures.items()}
    return Catalogue(
        mesures=mesures, axes=axes, jointures=jointures(structure), masques=masques(structure)
    )


def jointures(structure: Structure) -> list[Jointure]:
    """Only keys that lead to one row: SQLite accepts a foreign key to any column."""
    tables = {table.nom: table for table in structure.tables}
    return [
        Jointure(
            table=table.nom,
            colonnes=list(cle.colonnes),
            table_cible=cle.table_cible,
            colonnes_cibles=list(cle.colonnes_cibles),
            facultative=True,
        )
        for table in structure.tables
        for cle in table.cles_etrangeres
        if (cible := tables.get(cle.table_cible)) not in (None, table)
        and cible is not None
        and (structure.dialecte != "sqlite" or set(cle.colonnes_cibles) == set(cible.cle_primaire))
        and not any(c.masquee and c.nom in cle.colonnes for c in table.colonnes)
        and not any(c.masquee and c.nom in cle.colonnes_cibles for c in cible.colonnes)
    ]


def masques(structure: Structure) -> list[Masque]:
    return [
        Masque(table=table.nom, colonne=colonne.nom, synonymes=_noms(table, colonne))
        for table in structure.tables
        for colonne in table.colonnes
        if colonne.masquee
    ]


def _dates_principales(structure: Structure, axes: dict[str, Axe]) -> dict[str, str]:
    """The date that a period means for each table, where the schema leaves no doubt."""
    candidates: dict[str, list[str]] = defaultdict(list)
    for nom, axe in axes.items():
        if axe.temporel:
            candidates[axe.table].append(nom)
    mots = {table.nom: set(cle_de(_nom_court(table))) for table in structure.tables}
    dates = {}
    for table, noms in candidates.items():
        precises = [nom for nom in noms if axes[nom].type != "annee"] or noms
        propres = [
            n for n in precises if {*cle_de(aerer(axes[n].colonne))} <= {"dat", *mots[table]}
        ]
        if len(retenues := propres or precises) == 1:
            dates[table] = retenues[0]
    for jointure in jointures(structure):
        # The lines of an invoice take its date; its customer's date would be another matter.
        fille, mere = jointure.table, jointure.table_cible
        if fille not in candidates and mere in dates and mots[mere] < mots[fille]:
            dates[fille] = dates[mere]
    return dates


def _libre(nom: str, pris: Container[str]) -> str:
    while nom in pris:
        nom += "_bis"
    return nom


def _nom_court(table: Table) -> str:
    return aerer(table.nom.rpartition(".")[2])


def _noms(table: Table, colonne: Colonne) -> Mots:
    return Mots(communs=[*equivalents(colonne.nom), *_situes(table, colonne)])


def _situes(table: Table, colonne: Colonne) -> list[str]:
    """`ville du client` and `customer city`, for when several tables have one."""
    paires = product(equivalents(colonne.nom), equivalents(_nom_court(table)))
    return [f"{a} {b}" for paire in paires for a, b in (paire, paire[::-1])]


def _entite(table: Table) -> Axe:
    nom = _nom_court(table)
    visibles = [colonne for colonne in table.colonnes if not colonne.masquee]
    cle = [c for c in visibles if (c.nom,) == table.cle_primaire]
    propres = [
        colonne
        for intitule in (*glossaire.liste("patronymes"), *glossaire.liste("libelles"))
        for colonne in visibles
        if colonne.type == "texte"
        and cle_de(aerer(colonne.nom))
        in (cle_de(intitule), cle_de(f"{nom} {intitule}"), cle_de(f"{intitule} {nom}"))
    ]
    affichee = next(iter([*propres, *cle]), None) if cle else None
    personnel = any(contient(colonne.nom, "personnel") for colonne in table.colonnes)
    personnes = glossaire.liste("personnes") * personnel
    return Axe(
        table=table.nom,
        colonne=affichee.nom if affichee else "",
        type="nombre" if affichee and affichee.type == "entier" else "texte",
        entite=True,
        libelle=Texte(fr=nom.lower()),
        synonymes=Mots(
            communs=[
                *equivalents(nom),
                *(_situes(table, affichee) if affichee else ()),
            ]
        ),
        indices=Mots(communs=[*glossaire.liste("lignes"), *fragments(nom), *personnes]),
    )


def _decompte(table: Table) -> Mesure:
    nom = _nom_court(table).lower()
    accorde = not nom[-1:].isalpha() or any(mot.endswith(("s", "x")) for mot in nom.split())
    pluriel = nom if accorde else f"{nom}s"
    de = "d'" if identifiant(nom)[:1] in tuple("aeiou") else "de "
    return Mesure(
        table=table.nom,
        expression="COUNT(*)",
        libelle=Texte(fr=f"nombre {de}{pluriel}", en=f"number of {pluriel}"),
        description=Texte(
            fr=f"Nombre de lignes de la table {table.nom}.",
            en=f"Number of rows in the table {table.nom}.",
        ),
    )


def _colonnes_utiles(table: Table, entite: Axe) -> list[Colonne]:
    liens = {nom for cle in table.cles_etrangeres for nom in cle.colonnes}
    return [
        colonne
        for colonne in table.colonnes
        if not colonne.masquee
        and colonne.type != "autre"
        and colonne.nom != entite.colonne
        and colonne.nom not in liens
    ]


def _est_mesure(table: Table, colonne: Colonne) -> bool:
    return (
        colonne.type in ("entier", "decimal")
        and colonne.nom not in table.cle_primaire
        and not contient(colonne.nom, "codes")
        and not colonne.nom.lower().startswith("n°")
        and not est(colonne.nom, "classes")
        and not _est_annee(colonne)
    )


def _est_annee(colonne: Colonne) -> bool:
    pluriel = re.search(r"\b(ans|ann[ée]es|years)\b", aerer(colonne.nom).lower())
    return colonne.type == "entier" and contient(colonne.nom, "annees") and not pluriel


def _mesure(table: Table, colonne: Colonne) -> Mesure:
    fonction = "AVG" if contient(colonne.nom, "moyennes") else "SUM"
    unite = re.search(r"[€$£%]", re.sub(r"(?i)\beur(os?)?\b", "€", aerer(colonne.nom)))
    de_ventes = contient(_nom_court(table), "ventes")
    vendue = de_ventes and est(colonne.nom, "quantites")
    recette = (
        de_ventes
        and est(colonne.nom, "sommes")
        and not any(
            contient(autre.nom, "recettes")
            and autre.type == "decimal"
            and not contient(autre.nom, "moyennes")
            for autre in table.colonnes
        )
    )
    return Mesure(
        table=table.nom,
        expression=f"{fonction}({colonne_sql(table.nom, colonne.nom)})",
        libelle=Texte(fr=libelle(colonne.nom)),
        description=Texte(fr=colonne.description),
        synonymes=_noms(table, colonne),
        indices=Mots(communs=[*fragments(colonne.nom), *glossaire.liste("recettes") * recette]),
        verbes=Mots(communs=glossaire.liste("verbes_de_vente") * vendue),
        unite=unite[0] if unite else "",
        variantes=True,
    )


def _axe(table: Table, colonne: Colonne, dialecte: Dialecte) -> Axe:
    types = {"entier": "nombre", "decimal": "nombre"}
    nature = "annee" if _est_annee(colonne) else types.get(colonne.type, colonne.type)
    if nature == "texte" and dialecte == "sqlite" and contient(colonne.nom, "dates"):
        nature = "horodatage"
    return Axe.model_validate(
        {
            "table": table.nom,
            "colonne": colonne.nom,
            "type": nature,
            "libelle": libelle(colonne.nom),
            "description": colonne.description,
            "synonymes": _noms(table, colonne),
            "indices": fragments(colonne.nom),
        }
    )
