"""One pass over the data, for measures that share a table, a filter and a date.

Joins go from many rows to one. A join the other way repeats rows, so it is made only for
aggregates that repetition cannot change.
"""

import math
from collections.abc import Sequence
from datetime import date

from sqlglot import exp

from agent.indicateurs import calendrier
from agent.indicateurs.demande import JOUR_SEMAINE, Filtre, Periode
from agent.indicateurs.plan import ECART, VARIATION, Plan
from agent.indicateurs.requete import Parametres, Requete
from agent.indicateurs.termes import (
    AxeChoisi,
    MesureChoisie,
    choisir_axe,
    choisir_mesure,
    cle_de_l_axe,
    date_de_la_table,
    invalide,
)
from data.catalogue import Axe
from data.catalogue.expressions import alias_de, analyser, colonne_sql, colonnes_lues
from data.catalogue.graphe import Pas
from data.langue import _
from data.structure import citer

PRECEDENT = "periode_precedente"


def etiquette_de_periode(periode: Periode) -> str:
    return f"{periode.debut or '..'}/{periode.fin or '..'}"


def colonnes_de(plan: Plan, mesure: MesureChoisie) -> list[str]:
    """A comparison reads its measure twice."""
    if plan.demande.comparaison == ECART:
        return [f"{mesure.alias}_reference", mesure.alias]
    return [mesure.alias, *([f"{mesure.alias}_total"] if plan.demande.cibles else [])]


class Bloc:
    """Without a measure while the plan has some, it lists the values that may lack rows."""

    def __init__(
        self, plan: Plan, parametres: Parametres, table: str, mesures: Sequence[MesureChoisie]
    ) -> None:
        self.plan, self.parametres, self.table, self.mesures = plan, parametres, table, mesures
        self.connaissance = plan.connaissance
        self.dialecte = plan.connaissance.structure.dialecte
        self.pas: dict[str, Pas] = {}
        self.partiel = bool(plan.mesures) and not mesures
        datee = next(iter(mesures or plan.mesures), None)
        self.date = datee.definition.date if datee else date_de_la_table(plan.connaissance, table)

    def requete(self, *, avec_cles: bool) -> Requete:
        """`avec_cles` adds, for a later stage, the keys that tell namesakes apart."""
        requete = Requete(origine=[])
        for axe in self.plan.tous_les_axes:
            sql = self._axe(axe)
            requete.colonnes[axe.alias] = sql
            requete.groupes.append(str(len(requete.colonnes)) if axe.temporel else sql)
            if axe.definition and axe.definition.entite and not self.plan.par_ligne:
                cle = cle_de_l_axe(self.connaissance, axe.definition)
                requete.groupes += [cle] if cle != sql else []
                requete.colonnes |= {f"{axe.alias}_cle": cle} if cle != sql and avec_cles else {}
        requete.conditions = self._conditions()
        self._mesurer(requete)
        if self.plan.par_ligne:
            requete.groupes = []
        requete.origine = self._origine()
        return requete

    def _axe(self, axe: AxeChoisi) -> str:
        if axe.definition and not axe.grain:
            return self._colonne(axe.definition)
        if not axe.grain:
            cas = "".join(
                f"\n  WHEN {self._periode(p)} THEN {self.parametres.lier(etiquette_de_periode(p))}"
                for p in self.plan.demande.periodes
                if p.axe == self.plan.demande.periodes[-1].axe
            )
            return f"CASE{cas}\nEND"
        definition = axe.definition or self._axe_de_date("")
        if definition.type != "annee":
            return calendrier.sql_du_grain(self._colonne(definition), axe.grain, self.dialecte)
        if axe.grain != "annee":
            raise _annees_seules(definition)
        return f"CAST({self._colonne(definition)} AS VARCHAR)"

    def _colonne(self, axe: Axe) -> str:
        if not axe.colonne:
            cle_de_l_axe(self.connaissance, axe)
        self._joindre(axe.table)
        sql, colonne = (
            colonne_sql(axe.table, axe.colonne),
            self.connaissance.colonne(axe.table, axe.colonne),
        )
        a_convertir = axe.type in ("date", "horodatage") and colonne and colonne.type == "texte"
        return f"CAST({sql} AS TIMESTAMP)" if a_convertir and self.dialecte != "sqlite" else sql

    def _axe_de_date(self, nom: str) -> Axe:
        axes = self.connaissance.catalogue.axes
        if (axe := axes.get(nom or self.date)) is None:
            dates = [nom for nom, axe in axes.items() if axe.temporel][:10]
            raise invalide(
                _("« {mesure} » n'a pas de date.").format(
                    mesure=self.mesures[0].libelle if self.mesures else self.table
                ),
                _("Dates disponibles : {noms}.").format(noms=", ".join(dates) or _("aucune")),
            )
        return axe

    def _concerne(self, axe: Axe | None) -> bool:
        """Whether a condition on this axis narrows this block."""
        unique = self.connaissance.graphe.mene_a_une_ligne
        return not self.partiel or (axe is not None and unique(self.table, axe.table))

    def _conditions(self) -> list[str]:
        demande = self.plan.demande
        conditions = []
        if self.mesures and (filtre := self.plan.filtre_par_defaut(self.mesures[0])):
            self._joindre_pour(filtre)
            composee = isinstance(analyser(filtre, self.dialecte), exp.Or)
            conditions.append(f"({filtre})" if composee else filtre)
        conditions += [
            self._filtre(filtre)
            for filtre in demande.filtres
            if self._concerne(choisir_axe(self.connaissance, filtre.axe).definition)
        ]
        for nom in dict.fromkeys(periode.axe or self.date for periode in demande.periodes):
            if self._concerne(self._axe_de_date(nom)):
                periodes = [p for p in demande.periodes if (p.axe or self.date) == nom]
                conditions.append(_une_parmi([self._periode(self._elargie(p)) for p in periodes]))
        for seuil in demande.seuils:
            if seuil.par_ligne and not self.partiel:
                colonne = choisir_mesure(self.connaissance, seuil.mesure).argument
                self._joindre_pour(colonne)
                valeur = self.parametres.lier(entier_si_possible(seuil.valeur))
                conditions.append(f"{colonne} {seuil.operateur} {valeur}")
        return conditions

    def _elargie(self, periode: Periode) -> Periode:
        """The first change of a series is measured from the unit before it."""
        temps = self.plan.temps
        if not (temps and periode.debut and debut_de_variation(self.plan)):
            return periode
        return periode.model_copy(
            update={"debut": calendrier.decaler(periode.debut, temps.grain, -1)}
        )

    def _filtre(self, filtre: Filtre) -> str:
        axe = choisir_axe(self.connaissance, filtre.axe)
        colonne = self._axe(axe)
        marques = [self.parametres.lier(_typer(axe, valeur)) for valeur in filtre.valeurs]
        if len(marques) == 1:
            test = f"{colonne} {'<>' if filtre.exclure else '='} {marques[0]}"
        else:
            test = f"{colonne} {'NOT IN' if filtre.exclure else 'IN'} ({', '.join(marques)})"
        return f"({test} OR {colonne} IS NULL)" if filtre.exclure else test

    def _periode(self, periode: Periode) -> str:
        axe, debut, fin = self._axe_de_date(periode.axe), periode.debut, periode.fin
        colonne = self._colonne(axe)
        if axe.type == "annee" and (
            (debut and (debut.month, debut.day) != (1, 1))
            or (fin and (fin.month, fin.day) != (12, 31))
        ):
            raise _annees_seules(axe)

        def lier(jour: date) -> str:
            texte = jour.isoformat() if self.dialecte == "sqlite" else jour
            return self.parametres.lier(jour.year if axe.type == "annee" else texte)

        if debut and fin and axe.type != "horodatage":
            return f"{colonne} BETWEEN {lier(debut)} AND {lier(fin)}"
        tests = [f"{colonne} >= {lier(debut)}"] if debut else []
        if fin and axe.type == "horodatage":
            tests.append(f"{colonne} < {lier(fin + calendrier.UN_JOUR)}")
        elif fin:
            tests.append(f"{colonne} <= {lier(fin)}")
        return " AND ".join(tests)

    def _mesurer(self, requete: Requete) -> None:
        demande = self.plan.demande
        restrictions = [""]
        if demande.comparaison == ECART:
            restrictions = [self._filtre(cible) for cible in reversed(demande.cibles)] or [
                self._periode(periode) for periode in demande.periodes
            ]
        elif demande.cibles:
            restrictions = [" AND ".join(map(self._filtre, demande.cibles)), ""]
        temps = self.plan.temps
        # Periods that are listed one by one are compared in turn, adjacent or not.
        if demande.comparaison == VARIATION and temps and temps.grain and len(demande.periodes) < 2:
            axe = temps.definition or self._axe_de_date("")
            colonne = self._colonne(axe)
            precedent = (
                f"CAST({colonne} - 1 AS VARCHAR)"
                if axe.type == "annee"
                else calendrier.sql_du_grain_precedent(colonne, temps.grain, self.dialecte)
            )
            requete.colonnes[PRECEDENT] = f"MIN({precedent})"
        for mesure in self.mesures:
            self._joindre_pour(mesure.definition.expression)
        for mesure in self.mesures:
            for alias, restriction in zip(
                colonnes_de(self.plan, mesure), restrictions, strict=True
            ):
                requete.colonnes[alias] = self._expression(mesure, restriction)

    def _expression(self, mesure: MesureChoisie, restriction: str) -> str:
        repete = any(pas.multiplie for pas in self.pas.values())
        if self.plan.par_ligne and not repete:
            return mesure.argument
        arbre = exp.Paren(this=mesure.arbre.copy())
        for agregat in list(arbre.find_all(exp.AggFunc)):
            if repete:
                self._dedoubler(agregat, mesure)
            if restriction and isinstance(agregat.parent, exp.Filter):
                clause = agregat.parent.expression
                clause.set(
                    "this", exp.And(this=exp.paren(clause.this), expression=exp.var(restriction))
                )
            elif restriction:
                clause = exp.Where(this=exp.var(restriction))
                agregat.replace(exp.Filter(this=agregat.copy(), expression=clause))
        if self.dialecte == "trino":
            # There `100.0` is a DECIMAL, and a ratio would keep a single decimal digit.
            for nombre in [n for n in arbre.find_all(exp.Literal) if n.is_number and not n.is_int]:
                nombre.replace(exp.cast(nombre.copy(), "DOUBLE"))
        return str(arbre.this.sql(self.dialecte))

    def _dedoubler(self, agregat: exp.Expr, mesure: MesureChoisie) -> None:
        cle = self.connaissance.tables[self.table].cle_primaire
        insensible = isinstance(agregat, exp.Min | exp.Max) or isinstance(
            agregat.this, exp.Distinct
        )
        demande = self.plan.demande
        # Rows that fall in several groups would be added up several times.
        additionne = demande.comparaison == "part" and not demande.cibles
        if not self.plan.par_ligne and not additionne:
            if insensible:
                return
            if isinstance(agregat, exp.Count) and agregat.this.is_star and len(cle) == 1:
                colonne = exp.var(colonne_sql(self.table, cle[0]))
                agregat.set("this", exp.Distinct(expressions=[colonne]))
                return
        table = next(table for table, pas in self.pas.items() if pas.multiplie)
        raise invalide(
            _("Croiser « {mesure} » avec {table} compterait des lignes plusieurs fois.").format(
                mesure=mesure.libelle, table=table
            ),
            _("Choisissez une mesure de la table {table}.").format(table=table),
        )

    def _joindre_pour(self, fragment: str) -> None:
        lues = {alias for alias, _colonne in colonnes_lues(fragment, self.dialecte)}
        for table in self.connaissance.tables:
            if alias_de(table) in lues:
                self._joindre(table)

    def _joindre(self, table: str) -> None:
        chemins = self.connaissance.graphe.chemins(self.table).get(table, [])
        if len(chemins) != 1 or any(self.pas.setdefault(p.arrivee, p) != p for p in chemins[0]):
            message = (
                _("Le catalogue doit choisir une des jointures de {depart} à {arrivee}.")
                if chemins
                else _("Aucune jointure ne relie {depart} à {arrivee}.")
            )
            raise invalide(message.format(depart=self.table, arrivee=table))

    def _origine(self) -> list[str]:
        lignes, facultatif = [self._reference(self.table)], False
        for table, pas in self.pas.items():
            lien = pas.jointure
            egalites = " AND ".join(
                f"{colonne_sql(lien.table_cible, cible)} = {colonne_sql(lien.table, colonne)}"
                for colonne, cible in zip(lien.colonnes, lien.colonnes_cibles, strict=True)
            )
            facultatif = not pas.multiplie and (facultatif or lien.facultative)
            lignes.append(f"{'LEFT ' * facultatif}JOIN {self._reference(table)} ON {egalites}")
        return lignes

    def _reference(self, table: str) -> str:
        reference, alias = self.connaissance.tables[table].reference, citer(alias_de(table))
        return reference if reference == alias else f"{reference} AS {alias}"


def debut_de_variation(plan: Plan) -> str | None:
    """The label of the first row to show, when the unit before it is read as well."""
    periodes, temps = plan.demande.periodes, plan.temps
    if plan.demande.comparaison != VARIATION or not (temps and temps.grain) or len(periodes) != 1:
        return None
    debut = periodes[0].debut
    meme_date = (temps.nom.partition(":")[0] if temps.definition else "") == periodes[0].axe
    if debut and meme_date and calendrier.bornes(debut, temps.grain)[0] == debut:
        return calendrier.etiquette(debut, temps.grain)
    return None


def entier_si_possible(nombre: float) -> float:
    return int(nombre) if nombre == int(nombre) and abs(nombre) < 2**62 else nombre


def _une_parmi(conditions: list[str]) -> str:
    return conditions[0] if len(conditions) == 1 else "(" + "\n    OR ".join(conditions) + ")"


def _typer(axe: AxeChoisi, valeur: str) -> object:
    nature = axe.definition.type if axe.definition else ""
    if nature == "booleen" and valeur.lower() in ("true", "false"):
        return valeur.lower() == "true"
    if nature == "texte":
        return valeur
    try:
        nombre = float(valeur)
    except ValueError:
        nombre = math.nan
    hors_semaine = axe.grain == JOUR_SEMAINE and valeur not in tuple("1234567")
    if nature == "booleen" or hors_semaine or not math.isfinite(nombre):
        raise invalide(
            _("« {valeur} » n'est pas une valeur possible de « {axe} ».").format(
                valeur=valeur, axe=axe.libelle
            )
        )
    return int(valeur) if valeur.isdecimal() and len(valeur) < 19 else nombre


def _annees_seules(axe: Axe) -> Exception:
    return invalide(_("« {axe} » ne donne que des années entières.").format(axe=axe.libelle))
