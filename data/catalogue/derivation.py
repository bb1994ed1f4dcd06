"""The catalogue that a schema suggests by itself."""

import re
from collections import Counter, defaultdict
from collections.abc import Container
from itertools import product

from data.catalogue import glossaire, lignes
from data.catalogue.expressions import colonne_sql
from data.catalogue.glossaire import aerer, contient, equivalents, est, fragments, sans_unite
from data.catalogue.lignes import nom_court, nom_dans_la_cle
from data.catalogue.modele import Axe, Catalogue, Jointure, Masque, Mesure, Mots, Texte
from data.catalogue.mots import LIAISONS, au_pluriel, cle_de, developper, identifiant, mots_de
from data.structure import CleEtrangere, Colonne, Dialecte, Structure, Table
from data.texte import libelle


def deriver(structure: Structure) -> Catalogue:
    """Counts and numeric columns as measures, other columns as axes, foreign keys as joins."""
    liens = jointures(structure)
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
        de_ventes = lignes.sont_des_ventes(table)
        recettes = _recettes(table) if de_ventes else []
        for colonne in _colonnes_utiles(table, entite, liens):
            nom = identifiant(aerer(colonne.nom)) or "colonne"
            nom = f"{prefixe}_{nom}" if homonymes[nom] > 1 else nom
            if _est_mesure(table, colonne):
                vendue = de_ventes and est(colonne.nom, "quantites")
                mesure = _mesure(table, colonne, vendue=vendue, recette=colonne in recettes)
                mesures[nom := _libre(nom, mesures)] = mesure
                if vendue:
                    axes[nom_d_entite] = entite.model_copy(update={"quantite": nom})
            else:
                axes[_libre(nom, axes)] = _axe(table, colonne, structure.dialecte)
        axes[nom_d_entite] = _avec_son_montant(axes[nom_d_entite], mesures)
    dates = _dates_principales(structure, axes)
    mesures = {n: m.model_copy(update={"date": dates.get(m.table, "")}) for n, m in mesures.items()}
    # Among several tables, a verb may say which one is meant.
    verbes = lignes.verbes_des_lignes(structure.tables[0]) if len(structure.tables) == 1 else []
    return Catalogue(
        mesures=mesures,
        axes=axes,
        jointures=liens,
        masques=masques(structure),
        mots_neutres=Mots(communs=verbes),
    )


def _avec_son_montant(entite: Axe, mesures: dict[str, Mesure]) -> Axe:
    """What makes a row big: its only `Montant`, or else its only column of money."""
    sommes = {n: m for n, m in mesures.items() if m.table == entite.table and m.variantes}
    montants = [n for n, m in sommes.items() if est(sans_unite(str(m.libelle)), "sommes")]
    montants = montants or [n for n, m in sommes.items() if m.unite in tuple("€$£")]
    return entite.model_copy(update={"montant": montants[0]}) if len(montants) == 1 else entite


def jointures(structure: Structure) -> list[Jointure]:
    """Only keys that lead to one row: SQLite accepts a foreign key to any column."""
    tables = {table.nom: table for table in structure.tables}
    par_cle: dict[str, list[Table]] = defaultdict(list)
    for table in structure.tables:
        if nom_dans_la_cle(table) or est(" ".join(table.cle_primaire), "codes_propres"):
            par_cle[table.cle_primaire[0]].append(table)
    return [
        Jointure(
            table=table.nom,
            colonnes=list(cle.colonnes),
            table_cible=cle.table_cible,
            colonnes_cibles=list(cle.colonnes_cibles),
            facultative=True,
        )
        for table in structure.tables
        for cle in table.cles_etrangeres or _cles_presumees(table, par_cle)
        if (cible := tables.get(cle.table_cible)) not in (None, table)
        and cible is not None
        and (structure.dialecte != "sqlite" or set(cle.colonnes_cibles) == set(cible.cle_primaire))
        and not any(c.masquee and c.nom in cle.colonnes for c in table.colonnes)
        and not any(c.masquee and c.nom in cle.colonnes_cibles for c in cible.colonnes)
    ]


def _cles_presumees(table: Table, par_cle: dict[str, list[Table]]) -> list[CleEtrangere]:
    """Sheets have no foreign keys: `Code client` leads to the one table whose key it is."""
    return [
        CleEtrangere((colonne.nom,), cibles[0].nom, (colonne.nom,))
        for colonne in table.colonnes
        if len(cibles := par_cle.get(colonne.nom, [])) == 1
        and any((c.nom, c.type) == (colonne.nom, colonne.type) for c in cibles[0].colonnes)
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
        if axe.temporel and not contient(axe.colonne, "dates_d_origine"):
            candidates[axe.table].append(nom)
    mots = {table.nom: set(cle_de(nom_court(table))) for table in structure.tables}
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


def _noms(table: Table, colonne: Colonne) -> Mots:
    return Mots(communs=[*equivalents(colonne.nom), *_situes(table, colonne)])


def _fragments(table: Table, colonne: Colonne) -> list[str]:
    """In a table of sales, `ventes` are its rows sooner than its `Délai de vente`."""
    complement = re.search(r" (de |du |d')", colonne.nom) or colonne.type == "booleen"
    prises = set(map(cle_de, lignes.noms_des_lignes(table))) if complement else ()
    premier, *suite = aerer(colonne.nom).split() or [""]
    # Nor are `biens` the values of `Type de bien`.
    mots = equivalents(premier) if suite and est(premier, "genres") else fragments(colonne.nom)
    return [mot for mot in mots if cle_de(mot) not in prises]


def _chose_nommee(table: Table, colonne: Colonne) -> list[str]:
    """`Intitulé de la formation` is what one groups by, in `par formation`."""
    mots = [mot for mot in mots_de(aerer(colonne.nom)) if mot not in LIAISONS]
    choses = [mot for mot in mots if not est(mot, "libelles")]
    nomme = len(mots) == 2 and len(choses) == 1 and cle_de(choses[0]) == cle_de(nom_court(table))
    return equivalents(choses[0]) if nomme and colonne.type == "texte" else []


def _situes(table: Table, colonne: Colonne) -> list[str]:
    """`ville du client` and `customer city`, for when several tables have one."""
    paires = product(equivalents(colonne.nom), equivalents(nom_court(table)))
    return [f"{a} {b}" for paire in paires for a, b in (paire, paire[::-1])]


def _entite(table: Table) -> Axe:
    nom, chose = nom_court(table), lignes.sujet(table)
    visibles = [colonne for colonne in table.colonnes if not colonne.masquee]
    cle = [c for c in visibles if (c.nom,) == table.cle_primaire]
    propres = [
        colonne
        for intitule in (*glossaire.liste("patronymes"), *glossaire.liste("libelles"))
        for colonne in visibles
        if colonne.type == "texte"
        and cle_de(aerer(colonne.nom))
        in (cle_de(intitule), cle_de(f"{chose} {intitule}"), cle_de(f"{intitule} {chose}"))
    ]
    affichee = next(iter([*propres, *cle]), None) if cle else None
    sujet = nom_dans_la_cle(table)
    return Axe(
        table=table.nom,
        colonne=affichee.nom if affichee else "",
        type="nombre" if affichee and affichee.type == "entier" else "texte",
        entite=True,
        libelle=Texte(fr=chose),
        synonymes=Mots(
            communs=[
                *equivalents(nom),
                *equivalents(chose),
                *(equivalents(sujet) if sujet else ()),
                *(equivalents(affichee.nom) if affichee and _parlante(affichee, table) else ()),
                *(_situes(table, affichee) if affichee else ()),
            ]
        ),
        indices=Mots(communs=lignes.noms_des_lignes(table)),
    )


def _parlante(colonne: Colonne, table: Table) -> bool:
    """Any table has an `id` and a `nom`; `Désignation` and `Code session` say more."""
    cle_nommee = (colonne.nom,) == table.cle_primaire and nom_dans_la_cle(table)
    return bool(cle_nommee) or est(colonne.nom, "intitules")


def _decompte(table: Table) -> Mesure:
    nom = lignes.sujet(table)
    accorde = not nom[-1:].isalpha() or any(mot.endswith(("s", "x")) for mot in nom.split())
    pluriel = nom if accorde else au_pluriel(nom)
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


def _colonnes_utiles(table: Table, entite: Axe, jointures: list[Jointure]) -> list[Colonne]:
    liens = {nom for cle in table.cles_etrangeres for nom in cle.colonnes}
    liens |= {nom for lien in jointures if lien.table == table.nom for nom in lien.colonnes}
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
        and not glossaire.est_un_code(colonne.nom)
        and not est(colonne.nom, "classes")
        and not _est_annee(colonne)
    )


def _est_annee(colonne: Colonne) -> bool:
    pluriel = re.search(r"\b(ans|ann[ée]es|years)\b", aerer(colonne.nom).lower())
    return colonne.type == "entier" and contient(colonne.nom, "annees") and not pluriel


def _recettes(table: Table) -> list[Colonne]:
    """The amounts of a table of sales that has no revenue column; before tax if there is one."""
    sommes = [
        c for c in table.colonnes if _est_mesure(table, c) and not contient(c.nom, "moyennes")
    ]
    if any(contient(c.nom, "recettes") for c in sommes):
        return []
    montants = [c for c in sommes if est(sans_unite(c.nom), "sommes")]
    return [c for c in montants if "ht" in mots_de(c.nom)] or montants


def _mesure(table: Table, colonne: Colonne, *, vendue: bool, recette: bool) -> Mesure:
    fonction = "AVG" if contient(colonne.nom, "moyennes") else "SUM"
    unite = re.search(r"[€$£%]", re.sub(r"(?i)\beur(os?)?\b", "€", aerer(colonne.nom)))
    # An import notes there the sign that it took off the cells.
    signe = colonne.description if colonne.description in tuple("€$£%") else ""
    grandeurs = glossaire.familles("grandeurs", colonne.nom)
    unites, verbes = ([mot for g in grandeurs for mot in g[cle]] for cle in ("noms", "verbes"))
    unites += glossaire.unites_ecrites(colonne.nom)
    indices = [*_fragments(table, colonne), *unites, *glossaire.liste("recettes") * recette]
    verbes += glossaire.liste("verbes_de_vente") * vendue
    if fonction == "SUM" and contient(colonne.nom, "sommes"):
        verbes += lignes.verbes_des_montants(table)
    # `coûté` and `coût` are compared alike, and the noun says more.
    noms = set(map(cle_de, indices))
    verbes = [forme for motif in verbes for forme in developper(motif) if cle_de(forme) not in noms]
    return Mesure(
        table=table.nom,
        expression=f"{fonction}({colonne_sql(table.nom, colonne.nom)})",
        libelle=Texte(fr=libelle(colonne.nom)),
        description=Texte(fr="" if signe else colonne.description),
        synonymes=_noms(table, colonne),
        indices=Mots(communs=indices),
        verbes=Mots(communs=verbes),
        unite=unite[0] if unite else signe,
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
            "synonymes": [*_noms(table, colonne).tous(), *_chose_nommee(table, colonne)],
            "indices": _fragments(table, colonne),
        }
    )
