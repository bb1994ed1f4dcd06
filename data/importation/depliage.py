"""Cross tables, whose columns are periods, and the views that give them one row a period.

A view rather than a copy: masks pass to it, and it follows rows that are added to its table.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import duckdb
from babel.dates import get_month_names

from data.annotations import Annotation, lire_annotation
from data.importation.colonnes import enumerer
from data.importation.modeles import ColonneLue, Remarque
from data.importation.periodes import PeriodeNommee, chercher_periode
from data.importation.unites import unite_ecrite
from data.importation.vocabulaire import mots_du_nom, nom_de_cle
from data.langue import _
from data.structure import citer, ecrire_litteral

_SANS_MESURE = "Valeur"
_MOTS_VIDES = (
    r"(?i)^(ann[ée]es?|exercice|years?|mois|months?|[ée]tiquettes de colonnes|column labels)$"
    r"|\s+(en|in|au|de)$"
)
_NOM_D_ANNEE = ("an", "annee", "exercice", "year")


def annoter_les_periodes(
    colonnes: Sequence[ColonneLue], titres: Sequence[str], remarques: list[Remarque]
) -> list[ColonneLue]:
    """Months with no year take that of the first of `titres` that names a single one."""
    lues = {c.nom: lue for c in colonnes if _chiffree(c) and (lue := _lire_entete(c))}
    grains = Counter(periode.grain for periode, _mesure in lues.values())
    # The others are totals, such as quarters among months.
    lues = {nom: lue for nom, lue in lues.items() if lue[0].grain == grains.most_common(1)[0][0]}
    mesures = Counter(mesure for _periode, mesure in lues.values())
    periodes = [periode for periode, _mesure in lues.values()]
    sans_annee = sum(not periode.annee for periode in periodes)
    if (
        max(mesures.values(), default=0) < 2
        or len(set(lues.values())) < len(lues)
        # `Q1` to `Q4` are then a survey's questions.
        or any(re.fullmatch("[QT]5", colonne.nom) for colonne in colonnes)
        or 0 < sans_annee < len(periodes)
    ):
        return list(colonnes)
    annee = 0
    if sans_annee and not any(mots_du_nom(c.nom) in _NOM_D_ANNEE for c in colonnes):
        annee = _annee_des_titres(titres) if _dans_l_ordre(list(lues.values())) else 0
    mensuelles = _un_jour_par_mois(periodes)
    # A pivot table names its measure in its corner.
    coin = [lire_annotation(colonnes[0].description).texte, colonnes[0].nom, *titres[:1]]
    sommee = re.search(r"(?m)^(?:Somme de|Sum of) (.+?)(?: Étiq.*| Column L.*)?$", "\n".join(coin))
    annotees = []
    for colonne in colonnes:
        if colonne.nom in lues:
            periode, mesure = lues[colonne.nom]
            mesure = mesure or (sommee[1] if sommee else "")
            periode = replace(
                periode, annee=periode.annee or annee, jour=0 if mensuelles else periode.jour
            )
            note = replace(
                lire_annotation(colonne.description), periode=str(periode), mesure=mesure
            )
            colonne = replace(colonne, description=note.ecrire())
        annotees.append(colonne)
    message = _(
        "Ces colonnes sont des périodes : {colonnes}. Une vue les déplie, à raison d'une ligne "
        "par période ; la table garde ses colonnes."
    )
    remarques.append(Remarque(message.format(colonnes=enumerer(list(lues))), "--sans-depliage"))
    if annee:
        message = _(
            "Ces périodes sont lues en {annee}, d'après le titre, la feuille ou le fichier."
        )
        remarques.append(Remarque(message.format(annee=annee), "--sans-depliage"))
    return annotees


def _chiffree(colonne: ColonneLue) -> bool:
    vide = colonne.type == "texte" and colonne.valeurs.null_count == len(colonne.valeurs)
    presque = lire_annotation(colonne.description).presque == "nombre"
    return colonne.type in ("entier", "decimal") or vide or presque


def _lire_entete(colonne: ColonneLue) -> tuple[PeriodeNommee, str] | None:
    """The period, and the measure that the rest of the header names."""
    dessus = lire_annotation(colonne.description).texte
    if not (lue := chercher_periode(colonne.nom)):
        return None
    periode, mesure = lue
    if not periode.annee:
        mesure = f"{dessus} {mesure}".strip()
        if (annee := chercher_periode(mesure)) and annee[0].grain == "annee":
            periode, mesure = replace(periode, annee=annee[0].annee), annee[1]
    # `Écart 2025/2024` compares two periods.
    if re.search(r"\b(19|20)\d\d\b", mesure):
        return None
    if not mesure and periode == lue[0] and not unite_ecrite(dessus):
        mesure = dessus
    return periode, re.sub(_MOTS_VIDES, "", mesure)


def _dans_l_ordre(lues: Sequence[tuple[PeriodeNommee, str]]) -> bool:
    """From July to June, months lie in two years."""
    rangs = [periode.mois or periode.trimestre for periode, mesure in lues if mesure == lues[0][1]]
    return rangs == sorted(rangs)


def _annee_des_titres(titres: Sequence[str]) -> int:
    for titre in titres:
        # Not the year of a date, which is that of the export.
        sans_dates = re.sub(r"\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}[-_]\d\d[-_]\d\d", "", titre)
        if annees := set(re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", sans_dates)):
            return int(annees.pop()) if len(annees) == 1 else 0
    return 0


def _un_jour_par_mois(periodes: Sequence[PeriodeNommee]) -> bool:
    """A spreadsheet stores the header `janv.-26` as a day."""
    mois = {(periode.annee, periode.mois) for periode in periodes}
    bornes = all(periode.jour == 1 or periode.jour > 27 for periode in periodes)
    return bornes and len(mois) == len(set(periodes))


def recreer_vues(connexion: duckdb.DuckDBPyConnection) -> dict[str, str]:
    """Makes the views again, from the columns' comments alone. Gives each one's table."""
    for vue, commentaire in connexion.sql(
        "SELECT view_name, comment FROM duckdb_views() WHERE database_name = current_database()"
    ).fetchall():
        if lire_annotation(commentaire or "").deplie:
            connexion.execute(f"DROP VIEW {citer(vue)}")
    types: dict[str, dict[str, str]] = defaultdict(dict)
    notes: dict[str, dict[str, str]] = defaultdict(dict)
    for table, colonne, type_, commentaire in connexion.sql(
        "SELECT table_name, column_name, data_type, comment FROM duckdb_columns() "
        "WHERE database_name = current_database() AND NOT internal "
        "ORDER BY table_name, column_index"
    ).fetchall():
        types[table][colonne], notes[table][colonne] = type_, commentaire or ""
    vues = {}
    for table in types:
        if any(lire_annotation(note).periode for note in notes[table].values()):
            vue = _nom_libre(f"{table}_par_periode", list(types))
            _creer_vue(connexion, vue, table, types[table], notes[table])
            vues[vue] = table
    return vues


def _nom_libre(nom: str, pris: Sequence[str]) -> str:
    while nom.casefold() in map(str.casefold, pris):
        nom += "_2"
    return nom


def _creer_vue(
    connexion: duckdb.DuckDBPyConnection,
    vue: str,
    table: str,
    types: Mapping[str, str],
    commentaires: Mapping[str, str],
) -> None:
    notes = {colonne: lire_annotation(texte) for colonne, texte in commentaires.items()}
    cases = {(note.periode, note.mesure): nom for nom, note in notes.items() if note.periode}
    # Any other figure would be counted once a period.
    gardees = {
        nom: commentaires[nom]
        for nom, note in notes.items()
        if not note.periode
        and (nom_de_cle(nom) or not re.match("DECIMAL|DOUBLE|U?BIGINT", types[nom]))
    }
    annees = [nom for nom in gardees if mots_du_nom(nom) in _NOM_D_ANNEE and types[nom] == "BIGINT"]
    periodes = {periode: _en_sql(periode, annees) for periode, _mesure in cases}
    _sql, axe, note_de_l_axe = next(iter(periodes.values()))
    sorties = gardees | {_nom_libre(axe, list(gardees)): note_de_l_axe.ecrire()}
    mesures = {}
    for mesure in dict.fromkeys(mesure for _periode, mesure in cases):
        # A period still to come has an empty column, which has no type.
        siennes = [nom for (_periode, autre), nom in cases.items() if autre == mesure]
        lues = [notes[nom] for nom in siennes if types[nom] != "VARCHAR" or notes[nom].presque]
        note = max(lues or [Annotation()], key=lambda note: (note.presque, note.unite))
        mesures[mesure] = note.presque
        sorties[_nom_libre(mesure or _SANS_MESURE, list(sorties))] = replace(
            note, texte="", periode="", mesure=""
        ).ecrire()

    def valeur(periode: str, mesure: str) -> str:
        if not (nom := cases.get((periode, mesure))):
            return "NULL"
        if mesures[mesure]:
            return f"CAST({citer(nom)} AS VARCHAR)"
        return f"TRY_CAST({citer(nom)} AS BIGINT)" if types[nom] == "VARCHAR" else citer(nom)

    choix = [f"WHEN {rang} THEN {{}}" for rang in range(len(periodes))]

    def selon_la_periode(valeurs: Sequence[str]) -> str:
        return f"CASE p.rang {' '.join(map(str.format, choix, valeurs))} END"

    expressions = [
        *(f"t.{citer(nom)}" for nom in gardees),
        selon_la_periode([sql for sql, _axe, _note in periodes.values()]),
        *(selon_la_periode([valeur(p, mesure) for p in periodes]) for mesure in mesures),
    ]
    colonnes = ", ".join(
        f"{e} AS {citer(nom)}" for e, nom in zip(expressions, sorties, strict=True)
    )
    rangs = ", ".join(f"({rang})" for rang in range(len(periodes)))
    connexion.execute(
        f"CREATE VIEW {citer(vue)} AS SELECT {colonnes} "
        f"FROM {citer(table)} AS t CROSS JOIN (VALUES {rangs}) AS p(rang)"
    )
    commentaire = ecrire_litteral(Annotation(deplie=table).ecrire())
    connexion.execute(f"COMMENT ON VIEW {citer(vue)} IS {commentaire}")
    for nom, texte in sorties.items():
        if texte:
            cible = f"{citer(vue)}.{citer(nom)}"
            connexion.execute(f"COMMENT ON COLUMN {cible} IS {ecrire_litteral(texte)}")


def _en_sql(periode: str, annees: Sequence[str]) -> tuple[str, str, Annotation]:
    """A period's value, then the name and the annotation of its column."""
    annee, *suite = periode.replace("--", "0-").split("-")
    if not suite:
        return f"CAST({int(annee)} AS BIGINT)", "Année", Annotation()
    if len(suite) == 2:
        return f"CAST({ecrire_litteral(periode)} AS DATE)", "Date", Annotation()
    numero = int(suite[0].lstrip("T"))
    if suite[0].startswith("T"):
        mois, nom, axe, note = 3 * numero - 2, suite[0], "Trimestre", Annotation(grain="trimestre")
    else:
        nom = get_month_names(locale="fr")[numero]
        mois, axe, note = numero, "Mois", Annotation(grain="mois")
    if not int(annee) and not annees:
        return ecrire_litteral(nom), axe, Annotation()
    return f"make_date({int(annee) or citer(annees[0])}, {mois}, 1)", axe, note
