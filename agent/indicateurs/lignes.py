"""The SQL of one table's rows: their cells, their conditions, and the joins that these need."""

import math
from dataclasses import replace
from datetime import date

from agent.connaissance import Connaissance
from agent.indicateurs import budgets, calendrier
from agent.indicateurs import expressions as x
from agent.indicateurs.demande import EXERCICE, GRAINS, JOUR_SEMAINE, Periode
from agent.indicateurs.requete import Parametres
from agent.indicateurs.termes import AxeChoisi, choisir_axe, choisir_date, invalide
from data.catalogue import Axe
from data.catalogue.expressions import alias_de, analyser, colonne_sql, colonnes_lues
from data.catalogue.graphe import Pas
from data.catalogue.mots import developper, mots_de
from data.environnement import aujourdhui
from data.langue import _
from data.structure import Dialecte, citer


def operer(signe: str, gauche: str, droite: str, dialecte: Dialecte) -> str:
    """Both sides are already safe to combine. No engine may divide whole numbers, or by zero."""
    un, cent = ("1e0", "1e2") if dialecte == "trino" else ("1.0", "100.0")
    if signe == "/":
        return f"{f'{un} * ' * (dialecte != 'duckdb')}{gauche} / NULLIF({droite}, 0)"
    if signe == "pourcent":
        return f"{cent} * {gauche} / NULLIF({droite}, 0)"
    if signe == "variation":
        return f"{cent} * ({gauche} - {droite}) / NULLIF(ABS({droite}), 0)"
    return f"{gauche} {signe} {droite}"


class Lignes:
    """`date` is the axis that a day of the week is read from."""

    def __init__(
        self, connaissance: Connaissance, parametres: Parametres, table: str, date: str = ""
    ) -> None:
        self.date = date
        self.connaissance, self.parametres, self.table = connaissance, parametres, table
        self.dialecte = connaissance.structure.dialecte
        self.pas: dict[str, Pas] = {}
        # By the column that each brings: its alias, and its join.
        self._relais: dict[str, tuple[str, str]] = {}

    @property
    def repetees_par(self) -> str:
        """The joined table, if any, that has several rows for one of these."""
        return next((table for table, pas in self.pas.items() if pas.multiplie), "")

    def sien(self, axe: Axe) -> Axe:
        """A budget's table is never joined to its actuals: each reads the axis in its own rows."""
        connaissance, tables = self.connaissance, budgets.tables_a_part(self.connaissance)
        unique = connaissance.graphe.mene_a_une_ligne
        en_face = tables.get(self.table) or (tables.get(axe.table) == self.table and axe.table)
        if not en_face or unique(self.table, axe.table) or not unique(en_face, axe.table):
            return axe
        axes, mesures = connaissance.catalogue.axes, connaissance.catalogue.mesures.values()
        if axe.temporel and axe in (axes.get(m.date) for m in mesures) and self.date in axes:
            return axes[self.date]
        if not axe.temporel and (trouve := budgets.jumeau(connaissance, axe, self.table)):
            return trouve
        if not axe.temporel and (cles := budgets.relais(connaissance, axe, self.table)):
            return self._relayer(axe, *cles)
        raise budgets.trop_fin(connaissance, axe, self.table)

    def _relayer(self, axe: Axe, cle: Axe, sienne: Axe) -> Axe:
        """One row for each key, so nothing is repeated. A key that has two values gets none."""
        if axe.colonne not in self._relais:
            ailleurs = Lignes(self.connaissance, self.parametres, axe.table)
            valeur, alias = ailleurs.libelle(axe), f"rattachement_{len(self._relais) + 1}"
            seule = f"CASE WHEN MIN({valeur}) = MAX({valeur}) THEN MIN({valeur}) END"
            self._relais[axe.colonne] = (
                alias,
                (
                    f"LEFT JOIN (\n  SELECT {ailleurs.libelle(cle)} AS cle, {seule} AS valeur\n"
                    f"  FROM {ailleurs.reference(axe.table)} GROUP BY 1\n"
                    f") AS {alias} ON {alias}.cle = {self.libelle(sienne)}"
                ),
            )
        valeur = f"{self._relais[axe.colonne][0]}.valeur"
        return axe.model_copy(update={"table": self.table, "expression": valeur, "graphies": {}})

    def colonne(self, axe: Axe, nom: str = "") -> str:
        axe = self.sien(axe)
        self.joindre(axe.table)
        if axe.expression and not nom:
            return self.fragment(axe.expression)
        sql = colonne_sql(axe.table, nom or axe.colonne)
        colonne = self.connaissance.colonne(axe.table, nom or axe.colonne)
        a_convertir = axe.type in ("date", "horodatage") and colonne and colonne.type == "texte"
        return f"CAST({sql} AS TIMESTAMP)" if a_convertir and self.dialecte != "sqlite" else sql

    def libelle(self, axe: Axe) -> str:
        """The column, with each value in its usual spelling."""
        axe = self.sien(axe)
        sql, lier = self.colonne(axe), self.parametres.lier
        cas = "".join(
            f"\n  WHEN {sql} IN ({', '.join(map(lier, autres))}) THEN {lier(usuelle)}"
            for usuelle, autres in axe.graphies.items()
        )
        return f"CASE{cas}\n  ELSE {sql}\nEND" if cas else sql

    def grain(self, axe: Axe, grain: str, recul: tuple[int, str] | None = None) -> str:
        """With `recul`, the later week, month… that a row is compared with."""
        sql = self.colonne(axe := self.sien(axe))
        if axe.type == "annee":
            if grain not in ("annee", EXERCICE) or (recul and recul[1] != "annee"):
                raise self._trop_fin(axe)
            return f"CAST({sql}{f' + {recul[0]}' if recul else ''} AS VARCHAR)"
        rang = GRAINS.index(grain) if grain in GRAINS else 9 * (grain == EXERCICE)
        if rang < GRAINS.index(axe.precision) or (grain == "heure" and axe.type == "date"):
            raise self._trop_fin(axe)
        if recul:
            sql = calendrier.sql_plus_tard(sql, *recul, self.dialecte)
        if grain == EXERCICE and (avance := (13 - self.connaissance.catalogue.debut_exercice) % 12):
            sql = calendrier.sql_plus_tard(sql, avance, "mois", self.dialecte)
        return calendrier.sql_du_grain(sql, "annee" if grain == EXERCICE else grain, self.dialecte)

    def valeur(self, expression: x.Expression) -> str:
        match expression:
            case x.Nombre():
                return self.parametres.lier(expression.exact)
            case x.Nom(nom):
                return self._cellule(nom)
            case x.Duree(unite, debut, fin):
                jours = self._date(debut), self._date(fin)
                return calendrier.sql_de_la_duree(*jours, unite, self.dialecte)
            case x.Operation(signe, gauche, droite) if signe not in x.COMPARAISONS:
                cotes = [
                    self._terme(cote, vide_est_zero=signe in "+-") for cote in (gauche, droite)
                ]
                return operer(signe, cotes[0], cotes[1], self.dialecte)
        raise invalide(_("« {mesure} » ne se lit pas ligne par ligne.").format(mesure=expression))

    def _terme(self, expression: x.Expression, *, vide_est_zero: bool) -> str:
        sql = self.valeur(expression)
        mesure = self.connaissance.catalogue.mesures.get(getattr(expression, "nom", ""))
        if vide_est_zero and mesure and mesure.role == "montant":
            return f"COALESCE({sql}, 0)"
        return sql if mesure and mesure.colonne and mesure.echelle == 1 else f"({sql})"

    def _cellule(self, nom: str, *, brute: bool = False) -> str:
        catalogue = self.connaissance.catalogue
        if (mesure := catalogue.mesures.get(nom)) is None:
            axe = choisir_axe(self.connaissance, nom).definition
            if axe and axe.type != "texte":
                return self.colonne(axe)
        elif mesure.colonne:
            self.joindre(mesure.table)
            return colonne_sql(mesure.table, mesure.colonne) + " * 100" * (
                mesure.echelle == 100 and not brute
            )
        elif mesure.variantes:
            return self.fragment(analyser(mesure.expression, self.dialecte).this.sql(self.dialecte))
        raise invalide(_("« {mesure} » ne se lit pas ligne par ligne.").format(mesure=nom))

    def _date(self, nom: str) -> str:
        if nom == x.AUJOURDHUI:
            return self.jour(aujourdhui())
        if (axe := choisir_date(self.connaissance, nom)).type == "annee":
            raise self._trop_fin(axe)
        return self.colonne(axe)

    def jour(self, jour: date) -> str:
        return self.parametres.lier(jour.isoformat() if self.dialecte == "sqlite" else jour)

    def condition(self, condition: x.Expression) -> str:
        match condition:
            case x.Parmi():
                return self._parmi(condition, exclure=False)
            case x.Non(x.Parmi() as parmi):
                return self._parmi(parmi, exclure=True)
            case x.Vide(nom) | x.Non(x.Vide(nom)):
                return self._vide(nom, isinstance(condition, x.Vide))
            case x.Non(autre):
                return f"NOT COALESCE({self.condition(autre)}, FALSE)"
            case x.Operation("and", gauche, droite):
                return f"({self.condition(gauche)} AND {self.condition(droite)})"
            case x.Operation(signe, gauche, droite) if signe in x.COMPARAISONS:
                mesure = self.connaissance.catalogue.mesures.get(getattr(gauche, "nom", ""))
                if mesure and mesure.echelle == 100 and isinstance(droite, x.Nombre):
                    # 0.1 * 100 is a little more than 10.
                    cellule = self._cellule(str(getattr(gauche, "nom", "")), brute=True)
                    return f"{cellule} {signe} {self.parametres.lier(droite.valeur / 100)}"
                return f"{self.valeur(gauche)} {signe} {self.valeur(droite)}"
        raise invalide(_("« {formule} » n'est pas une condition.").format(formule=condition))

    def _vide(self, nom: str, vide: bool) -> str:
        if nom in self.connaissance.catalogue.mesures:
            sql = self._cellule(nom, brute=True)
            return f"COALESCE({sql}, 0) {'=' if vide else '<>'} 0"
        if (axe := choisir_axe(self.connaissance, nom).definition) is None:
            raise invalide(_("Une date se filtre par une période."))
        return f"{self.colonne(axe)} IS {'' if vide else 'NOT '}NULL"

    def _parmi(self, parmi: x.Parmi, *, exclure: bool) -> str:
        axe = choisir_axe(self.connaissance, parmi.axe)
        definition = axe.definition or self.connaissance.catalogue.axes.get(self.date)
        if axe.temporel or not definition:
            raise invalide(_("Une date se filtre par une période."))
        sql = self.grain(definition, axe.grain) if axe.grain else self.colonne(definition)
        valeurs = [v for texte in parmi.valeurs for v in stockees(self.connaissance, axe, texte)]
        if (sienne := self.sien(definition)) is not definition:
            axe = replace(axe, definition=sienne)
            valeurs += [v for t in parmi.valeurs for v in stockees(self.connaissance, axe, t)]
        marques = [self.parametres.lier(valeur) for valeur in dict.fromkeys(valeurs)]
        if len(marques) == 1:
            test = f"{sql} {'<>' if exclure else '='} {marques[0]}"
        else:
            test = f"{sql} {'NOT IN' if exclure else 'IN'} ({', '.join(marques)})"
        return f"({test} OR {sql} IS NULL)" if exclure else test

    def periode(self, axe: Axe, periode: Periode) -> str:
        axe = self.sien(axe)
        sql, debut, fin = self.colonne(axe), periode.debut, periode.fin
        unite = "annee" if axe.type == "annee" else axe.precision
        # A period that ends today holds all that there is of this month.
        if debut and fin and fin < calendrier.bornes(debut, unite)[1] and fin != aujourdhui():
            raise self._trop_fin(axe)
        if axe.type == "annee" and debut and calendrier.bornes(debut, unite)[0] != debut:
            raise self._trop_fin(axe)

        def lier(jour: date) -> str:
            return self.parametres.lier(jour.year) if axe.type == "annee" else self.jour(jour)

        if debut and fin and axe.type != "horodatage":
            return f"{sql} BETWEEN {lier(debut)} AND {lier(fin)}"
        tests = [f"{sql} >= {lier(debut)}"] if debut else []
        if fin and axe.type == "horodatage":
            tests.append(f"{sql} < {lier(fin + calendrier.UN_JOUR)}")
        elif fin:
            tests.append(f"{sql} <= {lier(fin)}")
        return " AND ".join(tests)

    def _trop_fin(self, axe: Axe) -> Exception:
        if axe.table in budgets.tables_a_part(self.connaissance):
            return budgets.trop_court("annee" if axe.type == "annee" else axe.precision)
        return invalide(
            _("« {axe} » ne donne pas de dates aussi précises.").format(axe=axe.libelle)
        )

    def fragment(self, sql: str) -> str:
        """SQL from the catalogue, once the tables that it reads are joined."""
        lues = {alias for alias, _colonne in colonnes_lues(sql, self.dialecte)}
        for table in self.connaissance.tables:
            if alias_de(table) in lues:
                self.joindre(table)
        return sql

    def joindre(self, table: str) -> None:
        chemins = self.connaissance.graphe.chemins(self.table).get(table, [])
        if len(chemins) != 1 or any(self.pas.setdefault(p.arrivee, p) != p for p in chemins[0]):
            message = (
                _("Le catalogue doit choisir une des jointures de {depart} à {arrivee}.")
                if chemins
                else _("Aucune jointure ne relie {depart} à {arrivee}.")
            )
            raise invalide(message.format(depart=self.table, arrivee=table))

    def origine(self, etape: str = "") -> list[str]:
        """The FROM clause, to be asked for last. `etape` is a CTE that stands for the table."""
        lignes, facultatif = [self.reference(self.table, etape)], False
        for table, pas in self.pas.items():
            lien = pas.jointure
            egalites = " AND ".join(
                f"{colonne_sql(lien.table_cible, cible)} = {colonne_sql(lien.table, colonne)}"
                for colonne, cible in zip(lien.colonnes, lien.colonnes_cibles, strict=True)
            )
            facultatif = not pas.multiplie and (facultatif or lien.facultative)
            lignes.append(f"{'LEFT ' * facultatif}JOIN {self.reference(table)} ON {egalites}")
        return lignes + [jointure for _alias, jointure in self._relais.values()]

    def reference(self, table: str, etape: str = "") -> str:
        reference, alias = (
            etape or self.connaissance.tables[table].reference,
            citer(alias_de(table)),
        )
        return reference if reference == alias else f"{reference} AS {alias}"


def stockees(connaissance: Connaissance, axe: AxeChoisi, texte: str) -> list[object]:
    """`saint etienne` is `Saint-Étienne`. Any other text stays as it is, and matches nothing."""
    definition = axe.definition
    if not definition or axe.grain or definition.type != "texte":
        return [_typer(axe, texte)]
    presentes, mots = connaissance.vu(definition).valeurs, mots_de(texte)
    trouvees = (
        [texte] * (texte in presentes or texte in definition.valeurs)
        or [valeur for valeur in presentes if mots_de(valeur) == mots]
        or [
            valeur
            for valeur, terme in definition.valeurs.items()
            if any(mots_de(nom) == mots for motif in terme.noms() for nom in developper(motif))
        ]
        or [texte]
    )
    familles = [[usuelle, *autres] for usuelle, autres in definition.graphies.items()]
    return [v for t in trouvees for v in next((f for f in familles if t in f), [t])]


def _typer(axe: AxeChoisi, valeur: str) -> object:
    booleen = axe.definition and axe.definition.type == "booleen"
    if booleen and valeur.lower() in ("true", "false", "1", "0"):
        return valeur.lower() in ("true", "1")
    try:
        nombre = float(valeur)
    except ValueError:
        nombre = math.nan
    hors_semaine = axe.grain == JOUR_SEMAINE and valeur not in tuple("1234567")
    if booleen or hors_semaine or not math.isfinite(nombre):
        raise invalide(
            _("« {valeur} » n'est pas une valeur possible de « {axe} ».").format(
                valeur=valeur, axe=axe.libelle
            )
        )
    return int(valeur) if valeur.isdecimal() and len(valeur) < 19 else nombre
