"""One pass over the data, for aggregates that share a table, their dates and their voided rows.

Joins go from many rows to one. A join the other way repeats rows, so it is made only for
aggregates that repetition cannot change.
"""

from collections.abc import Hashable, Mapping
from datetime import date

from sqlglot import exp

from agent.indicateurs import calendrier, series
from agent.indicateurs import expressions as x
from agent.indicateurs.budgets import incomparable, tables_a_part
from agent.indicateurs.demande import Periode
from agent.indicateurs.lignes import Lignes
from agent.indicateurs.plan import Plan
from agent.indicateurs.requete import Chantier, Requete
from agent.indicateurs.termes import AxeChoisi, choisir_axe, cle_de_l_axe, invalide
from agent.indicateurs.typage import DISTINCTS, Feuille
from data.catalogue import Axe
from data.catalogue.expressions import alias_de, analyser, colonne_sql, colonnes_lues
from data.environnement import aujourdhui
from data.langue import _
from data.structure import citer

FONCTIONS = {"somme": "SUM", "moyenne": "AVG", "min": "MIN", "max": "MAX", "compte": "COUNT"}


def famille(plan: Plan, feuille: Feuille) -> Hashable:
    """Aggregates of one family are worked out in the same pass."""
    mesure, portee = feuille.mesure, feuille.portee
    lignes = (filtre_par_defaut(plan, feuille), str(plan.exclusions(feuille)))
    suivi = (mesure.titulaire, mesure.courant) if portee.etats else None
    return (
        mesure.table,
        lignes,
        portee.date,
        feuille.date,
        portee.periode,
        portee.recul,
        portee.etats,
        suivi,
    )


def filtre_par_defaut(plan: Plan, feuille: Feuille) -> str:
    """The measure's own filter, unless the demand speaks of what it reads."""
    axes = (plan.connaissance.catalogue.axes.get(nom) for nom in plan.cites)
    citees = {(alias_de(axe.table), axe.colonne) for axe in axes if axe and not axe.temporel}
    lues = colonnes_lues(feuille.mesure.filtre, plan.connaissance.structure.dialecte)
    return "" if citees.intersection(lues) else feuille.mesure.filtre


class Bloc:
    """`tete` is any aggregate of the family. Without one, it lists the values of the axes."""

    def __init__(self, plan: Plan, chantier: Chantier, table: str, tete: Feuille | None) -> None:
        self.plan, self.chantier, self.tete = plan, chantier, tete
        self.connaissance = plan.connaissance
        self.dialecte = plan.connaissance.structure.dialecte
        self.lignes = Lignes(
            plan.connaissance, chantier.parametres, table, tete.date if tete else ""
        )
        self.requete = Requete(origine=[])
        # The SQL of the time axis, where a calendar gives it instead of the rows' own date.
        self._temps = ""
        self._etape = ""
        self._calendrier: list[str] = []

    def grouper(self, feuilles: Mapping[str, Feuille]) -> Requete:
        self._lire()
        for feuille in feuilles.values():
            self._agregat(feuille, verifier=False)  # Each one's joins may repeat the others' rows.
        self.requete.colonnes |= {alias: self._agregat(f) for alias, f in feuilles.items()}
        return self._achever()

    def lister(self, valeurs: Mapping[str, Feuille]) -> Requete:
        """Row by row, under the conditions that the aggregates share."""
        self._lire()
        for alias, feuille in valeurs.items():
            self.requete.colonnes[alias] = self.lignes.valeur(feuille.ligne or x.Nom(feuille.nom))
        conditions = self.tete.portee.conditions if self.tete else ()
        self.requete.conditions += map(self.lignes.condition, conditions)
        self.requete.groupes = []
        if self.lignes.repetees_par and self.tete:
            raise self._gonflee(self.tete)
        return self._achever()

    def _achever(self) -> Requete:
        self.requete.origine = self.lignes.origine(self._etape) + self._calendrier
        return self.requete

    def _lire(self) -> None:
        dates = self._dates()
        for axe in self.plan.axes:
            self._grouper_par(axe)
        self.requete.conditions += [*self._conditions(), *dates]

    def _grouper_par(self, axe: AxeChoisi) -> None:
        requete, definition = self.requete, axe.definition
        requete.colonnes[axe.alias] = sql = self._axe(axe)
        simple = definition and not axe.grain and not self.lignes.sien(definition).graphies
        requete.groupes.append(sql if simple else str(len(requete.colonnes)))
        # A budget's own table has the names, and not their keys.
        tables = {feuille.mesure.table for feuille in self.plan.feuilles}
        a_part = len(tables) > 1 and tables & tables_a_part(self.connaissance).keys()
        if definition and not (axe.grain or self.plan.demande.detail or a_part):
            cle = cle_de_l_axe(self.connaissance, definition)
            if cle != definition.colonne:
                requete.colonnes[f"{axe.alias}_cle"] = self.lignes.colonne(definition, cle)
                requete.groupes.append(requete.colonnes[f"{axe.alias}_cle"])

    def _axe(self, axe: AxeChoisi) -> str:
        if axe.definition and not axe.grain:
            cle_de_l_axe(self.connaissance, axe.definition)
            return self.lignes.libelle(axe.definition)
        if axe.temporel and self._temps:
            return self._temps
        if axe.grain:
            recul = self.tete.portee.recul if self.tete and axe.temporel else None
            return self.lignes.grain(axe.definition or self._date(""), axe.grain, recul)
        cas = "".join(
            f"\n  WHEN {self.lignes.periode(self._date(p.axe), p)} "
            f"THEN '{series.etiquette_de_periode(p)}'"
            for p in self.plan.periodes
            if p.axe == self.plan.periodes[-1].axe
        )
        return f"CASE{cas}\nEND"

    def _date(self, nom: str) -> Axe:
        axes = self.connaissance.catalogue.axes
        if (axe := axes.get(nom or (self.tete.date if self.tete else ""))) is None:
            if self.tete and self.plan.demande.contre:
                raise incomparable(
                    _("Ce budget n'a pas de date : le répartir dans le temps serait l'inventer."),
                    _("Comparez au total."),
                )
            dates = [nom for nom, axe in axes.items() if axe.temporel][:10]
            raise invalide(
                _("« {mesure} » n'a pas de date.").format(
                    mesure=self.tete.mesure.libelle if self.tete else self.lignes.table
                ),
                _("Dates disponibles : {noms}.").format(noms=", ".join(dates) or _("aucune")),
            )
        return axe

    def _conditions(self) -> list[str]:
        conditions = []
        if self.tete and (filtre := filtre_par_defaut(self.plan, self.tete)):
            composee = isinstance(analyser(self.lignes.fragment(filtre), self.dialecte), exp.Or)
            conditions.append(f"({filtre})" if composee else filtre)
        exclusions = self.plan.exclusions(self.tete) if self.tete else {}
        annulees = [x.Non(x.Parmi(axe, tuple(valeurs))) for axe, valeurs in exclusions.items()]
        toutes = dict.fromkeys([*annulees, *self.plan.conditions])
        return conditions + [self.lignes.condition(condition) for condition in toutes]

    def _dates(self) -> list[str]:
        tete = self.tete
        periodes = self.plan.periodes_de(tete) if tete else self.plan.periodes
        conditions = []
        if tete and tete.portee.etats:
            siennes = [p for p in periodes if p.axe in ("", tete.date) or self._est_une_annee(p)]
            periodes = [periode for periode in periodes if periode not in siennes]
            etat = self._presents if x.PRESENTS in tete.portee.etats else self._derniers
            conditions = etat(tete, siennes)
        elif tete and tete.portee.date and not periodes:
            conditions = [self.lignes.condition(x.Non(x.Vide(tete.date)))]
        return conditions + self._periodes(self.lignes, periodes)

    def _est_une_annee(self, periode: Periode) -> bool:
        return self._date(periode.axe).type == "annee"

    def _periodes(self, lignes: Lignes, periodes: list[Periode]) -> list[str]:
        """Any of the periods on one date, for every date."""
        par_date: dict[str, list[str]] = {}
        for periode in periodes:
            nom = periode.axe or (self.tete.date if self.tete else "")
            par_date.setdefault(nom, []).append(lignes.periode(self._date(nom), periode))
        return [t[0] if len(t) == 1 else "(" + "\n    OR ".join(t) + ")" for t in par_date.values()]

    def _arretes(self, tete: Feuille, periodes: list[Periode]) -> tuple[str, str]:
        """The day after each date at which things stand, and the calendar of them if any."""

        def lendemain(jour: date) -> date:
            return min(jour, aujourdhui()) + calendrier.UN_JOUR

        if not self.plan.temps:
            fin = max((periode.fin or date.max for periode in periodes), default=date.max)
            return self.lignes.jour(lendemain(fin)), ""
        nombre, grain = tete.portee.recul or (0, "jour")
        lignes = [
            f"{unite.etiquette}, "
            + calendrier.sql_du_jour(
                min(
                    calendrier.decaler(unite.fin + calendrier.UN_JOUR, grain, -nombre),
                    lendemain(date.max),
                ),
                self.dialecte,
            )
            for unite in series.unites(self.plan, tete)
        ]
        nom = self.chantier.etape("arretes", series.en_valeurs(lignes), ("etiquette", "lendemain"))
        return f"{nom}.lendemain", nom

    def _presents(self, tete: Feuille, periodes: list[Periode]) -> list[str]:
        catalogue = self.connaissance.catalogue
        noms = [catalogue.axe_de_role(tete.mesure.table, role) for role in ("entree", "sortie")]
        if not all(noms):
            raise invalide(_("Ces lignes n'ont pas de dates d'entrée et de sortie."))
        entree, sortie = (self.lignes.colonne(catalogue.axes[str(nom)]) for nom in noms)
        lendemain, arretes = self._arretes(tete, periodes)
        if arretes:
            self._temps, self._calendrier = f"{arretes}.etiquette", [f"CROSS JOIN {arretes}"]
        return [f"{entree} < {lendemain}", f"({sortie} IS NULL OR {sortie} >= {lendemain})"]

    def _derniers(self, tete: Feuille, periodes: list[Periode]) -> list[str]:
        """The last date is found before any filter, which must not bring back an older one."""
        mesure, temps, axe = tete.mesure, self.plan.temps, self._date("")
        lignes = Lignes(self.connaissance, self.chantier.parametres, mesure.table)
        alias, jour = citer(alias_de(mesure.table)), lignes.colonne(axe)
        groupes = [colonne_sql(mesure.table, mesure.titulaire)] if mesure.titulaire else []
        releves = Requete(origine=[], tout=f"{alias}.*")
        ordre, source, suite = f"{jour} DESC", "", []
        if mesure.courant:
            # Among the movements of one day, only the file's order says which came last.
            numerotees = Requete(
                [lignes.reference(mesure.table)], {"ordre_": "ROW_NUMBER() OVER ()"}, tout="*"
            )
            source = self.chantier.etape("mouvements", numerotees.corps())
            ordre += f", {alias}.ordre_{' DESC' * (mesure.courant > 0)}"
        if mesure.courant or mesure.titulaire:
            lendemain, arretes = self._arretes(tete, periodes)
            releves.conditions = [f"{jour} < {lendemain}"]
            if arretes:
                suite, self._temps = [f"CROSS JOIN {arretes}"], f"{alias}.arrete_"
                releves.colonnes["arrete_"] = f"{arretes}.etiquette"
                groupes.append(f"{arretes}.etiquette")
        else:
            releves.conditions = self._periodes(lignes, periodes) or [f"{jour} IS NOT NULL"]
            if temps and temps.grain:
                groupes.append(lignes.grain(temps.definition or axe, temps.grain))
            elif temps:
                groupes.append(self._axe(temps))
        partition = f"PARTITION BY {', '.join(groupes)} " * bool(groupes)
        releves.colonnes["recence_"] = f"RANK() OVER ({partition}ORDER BY {ordre})"
        releves.origine = lignes.origine(source) + suite
        self._etape = self.chantier.etape("releves", releves.corps())
        return [f"{alias}.recence_ = 1"]

    def _agregat(self, feuille: Feuille, *, verifier: bool = True) -> str:
        restriction = " AND ".join(map(self.lignes.condition, feuille.portee.conditions))
        filtre = f" FILTER (WHERE {restriction})" * bool(restriction)
        repetees = verifier and bool(self.lignes.repetees_par)
        if feuille.ligne is None:
            return self._du_catalogue(feuille, restriction, repetees)
        if feuille.fonction == DISTINCTS:
            axe = choisir_axe(self.connaissance, x.noms_lus(feuille.ligne)[0])
            definition = axe.definition
            cle = definition and not axe.grain and cle_de_l_axe(self.connaissance, definition)
            a_part = definition and cle and cle != definition.colonne
            sql = (
                self.lignes.colonne(definition, cle)
                if definition and cle and a_part
                else self._axe(axe)
            )
            return f"COUNT(DISTINCT {sql}){filtre}"
        if repetees and feuille.fonction not in ("min", "max"):
            raise self._gonflee(feuille)
        return f"{FONCTIONS[feuille.fonction]}({self.lignes.valeur(feuille.ligne)}){filtre}"

    def _du_catalogue(self, feuille: Feuille, restriction: str, repetees: bool) -> str:
        expression = self.lignes.fragment(feuille.mesure.expression)
        if not (restriction or repetees or self.dialecte == "trino"):
            return expression
        arbre = exp.Paren(this=analyser(expression, self.dialecte).copy())
        for agregat in list(arbre.find_all(exp.AggFunc)):
            if repetees:
                self._dedoubler(agregat, feuille)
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

    def _dedoubler(self, agregat: exp.Expr, feuille: Feuille) -> None:
        table = self.lignes.table
        cle = self.connaissance.tables[table].cle_primaire
        calculs = (n for c in self.plan.colonnes.values() for n in c.calcul.parcourir())
        # Rows that fall in several groups would be added up several times.
        if any(isinstance(noeud, x.Fenetre) and noeud.fonction == "part" for noeud in calculs):
            raise self._gonflee(feuille)
        if isinstance(agregat, exp.Count) and agregat.this.is_star and len(cle) == 1:
            agregat.set("this", exp.Distinct(expressions=[exp.var(colonne_sql(table, cle[0]))]))
        if not (isinstance(agregat, exp.Min | exp.Max) or isinstance(agregat.this, exp.Distinct)):
            raise self._gonflee(feuille)

    def _gonflee(self, feuille: Feuille) -> Exception:
        table = self.lignes.repetees_par
        return invalide(
            _("Croiser « {mesure} » avec {table} compterait des lignes plusieurs fois.").format(
                mesure=feuille.mesure.libelle, table=table
            ),
            _("Choisissez une mesure de la table {table}.").format(table=table),
        )
