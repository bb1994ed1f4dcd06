"""Works out a plan's columns: each aggregate at its own grain, and only then the arithmetic."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from datetime import date
from operator import eq, ge, gt, le, lt

from agent.indicateurs import calendrier, series
from agent.indicateurs import expressions as x
from agent.indicateurs.bloc import FONCTIONS, Bloc, famille
from agent.indicateurs.demande import GRAINS
from agent.indicateurs.lignes import operer
from agent.indicateurs.plan import ColonnePrevue, Plan
from agent.indicateurs.requete import Chantier, Requete
from agent.indicateurs.termes import AxeChoisi, choisir_axe, invalide
from agent.indicateurs.typage import Feuille, feuilles_directes
from data.langue import _
from data.structure import citer

_TESTS = {">": gt, ">=": ge, "<": lt, "<=": le, "=": eq}
_VALEUR = "valeur"


def partition(axes: list[AxeChoisi]) -> str:
    return f"PARTITION BY {', '.join(citer(axe.alias) for axe in axes)}" if axes else ""


def axes_du_total(plan: Plan) -> list[AxeChoisi]:
    """With two axes, a share is taken within each period, or else within the first axis."""
    libres = [axe for axe in plan.axes if axe not in plan.cloisons]
    dans = [] if len(libres) < 2 else [plan.temps] if plan.temps else libres[:-1]
    return [*dans, *plan.cloisons]


class Agregation:
    """With `continue_`, a series gets its periods that have no rows."""

    def __init__(self, plan: Plan, chantier: Chantier, *, continue_: bool) -> None:
        self.plan, self.chantier = plan, chantier
        self.dialecte = plan.connaissance.structure.dialecte
        self.calculs = [*(colonne.calcul for colonne in plan.colonnes.values()), *plan.tests]
        feuilles = dict.fromkeys(f for calcul in self.calculs for f in feuilles_directes(calcul))
        self.alias: dict[Feuille, str] = {}
        noms = (face.reference for face in plan.faces if face.reference in plan.colonnes)
        references = {plan.colonnes[nom].calcul: nom for nom in noms}
        for feuille in feuilles:
            alias = references.get(feuille, feuille.nom)
            while alias in (*self.alias.values(), *(axe.alias for axe in plan.axes)):
                alias += "_bis"
            self.alias[feuille] = alias
        self.fenetres = any(isinstance(n, x.Fenetre) for c in self.calculs for n in _noeuds(c))
        self.continue_ = continue_ and len(plan.axes) == 1
        self.sql: dict[Feuille, str] = {}

    def requete(self) -> Requete:
        locales = {a: f for f, a in self.alias.items() if not f.portee.sans_axes}
        requete = self._lire(locales)
        if self.fenetres:
            requete = self.chantier.envelopper(requete, "valeurs")
        self.sql = {feuille: requete.colonnes.pop(alias) for alias, feuille in locales.items()}
        self.sql |= {f: self._ensemble(f) for f in self.alias if f.portee.sans_axes}
        requete.colonnes |= {a: self._calcul(c.calcul) for a, c in self.plan.colonnes.items()}
        if not self.fenetres:
            requete.conditions_de_groupe += map(self._calcul, self.plan.tests)
        elif self.plan.tests:
            # A share is of the whole, not of the rows that pass.
            requete.colonnes["retenue"] = " AND ".join(map(self._calcul, self.plan.tests))
            requete = self.chantier.envelopper(requete, "comparaison")
            requete.conditions.append(requete.colonnes.pop("retenue"))
        return requete

    def _lire(self, feuilles: dict[str, Feuille]) -> Requete:
        familles: dict[Hashable, dict[str, Feuille]] = defaultdict(dict)
        for alias, feuille in feuilles.items():
            a_part = feuille.groupe or feuille.fonction == "mediane"
            familles[alias if a_part else famille(self.plan, feuille)][alias] = feuille
        requetes = [self._famille(membres) for membres in familles.values()]
        requetes += filter(None, [self._absents(feuilles), self._calendrier(feuilles)])
        if not requetes:
            raise invalide(_("Ces calculs ne se combinent pas dans une même demande."))
        requete = requetes[0] if len(requetes) == 1 else self._reunir(requetes, feuilles)
        for alias, feuille in feuilles.items():
            partielle = len(requetes) > 1 or (feuille.portee.conditions and not feuille.decompte)
            if partielle and feuille.nulle_si_vide and self._est_couverte(feuille):
                requete.colonnes[alias] = f"COALESCE({requete.colonnes[alias]}, 0)"
        return requete

    def _est_couverte(self, feuille: Feuille) -> bool:
        """Outside the dates that the data covers, no rows is not zero: it is unknown."""
        if self.plan.temps:
            return not any(autre.portee.recul for autre in self.alias)
        periode, bornes = feuille.portee.periode, series.couverture(self.plan, feuille)
        if not (periode and bornes):
            return True
        return (periode.debut or date.min) <= bornes[1] and bornes[0] <= (periode.fin or date.max)

    def _famille(self, feuilles: dict[str, Feuille]) -> Requete:
        alias, tete = next(iter(feuilles.items()))
        bloc = Bloc(self.plan, self.chantier, tete.mesure.table, tete)
        if tete.groupe:
            return self._resumer(self._groupes(tete), alias, tete)
        if tete.fonction == "mediane":
            return self._resumer(bloc.lister({_VALEUR: tete}), alias, tete)
        return bloc.grouper(feuilles)

    def _groupes(self, feuille: Feuille) -> Requete:
        assert feuille.groupe
        plan, axe = self.plan, choisir_axe(self.plan.connaissance, feuille.par)
        nomme = [x.Non(x.Vide(axe.nom))] if axe.definition and not axe.grain else []
        interieur = replace(
            plan,
            axes=[*plan.axes, *[axe] * (axe not in plan.axes)],
            colonnes={_VALEUR: ColonnePrevue(feuille.groupe, feuille.groupe)},
            conditions=[*plan.conditions, *nomme],
            tests=[],
        )
        # A month with no sales lowers the monthly average; a day that the shop is shut does not.
        continue_ = axe.grain in GRAINS[2:]
        return Agregation(interieur, self.chantier, continue_=continue_).requete()

    def _resumer(self, interieure: Requete, alias: str, feuille: Feuille) -> Requete:
        """An aggregate of groups, or one that needs the rows in order."""
        cles = [c for a in self.plan.axes for c in (a.alias, f"{a.alias}_cle")]
        cles = [cle for cle in cles if cle in interieure.colonnes]
        requete = self.chantier.envelopper(interieure, "groupes" if feuille.groupe else "lignes")
        dans = f"PARTITION BY {', '.join(map(citer, cles))}" * bool(cles)
        fonction = FONCTIONS.get(feuille.fonction)
        if not fonction:
            requete.conditions.append(f"{_VALEUR} IS NOT NULL")
            ordre = f"{dans} ORDER BY {_VALEUR} DESC".strip()
            requete.colonnes |= {"rang": f"ROW_NUMBER() OVER ({ordre})"}
            requete.colonnes |= {"taille": f"COUNT(*) OVER ({dans})"}
            requete = self.chantier.envelopper(requete, "rangs")
            fonction, retenus = (
                ("SUM", f"rang <= {feuille.nombre}")
                if feuille.fonction == "tete"
                else ("AVG", "2 * rang BETWEEN taille AND taille + 2")
            )
            requete.conditions.append(retenus)
        requete.colonnes = {cle: citer(cle) for cle in cles} | {alias: f"{fonction}({_VALEUR})"}
        if feuille.fonction == "compte" and getattr(feuille.groupe, "signe", "") in (
            *_TESTS,
            "and",
        ):
            requete.colonnes[alias] = f"COUNT(*) FILTER (WHERE {_VALEUR})"
        requete.groupes = [citer(cle) for cle in cles]
        return requete

    def _absents(self, feuilles: dict[str, Feuille]) -> Requete | None:
        """All the values of the axes: where nothing is measured, or if a test lets zero in."""
        plan, connaissance = self.plan, self.plan.connaissance
        axes = [axe.definition for axe in plan.axes if axe.definition and not axe.grain]
        tests = [c for c in self.calculs if isinstance(c, x.Operation) and c.signe in _TESTS]
        if not feuilles and not self.alias:
            tables = [axe.definition.table for axe in plan.axes if axe.definition]
            distance = connaissance.graphe.distance
            table = min(tables, key=lambda t: sum(distance(t, autre) for autre in tables))
            return Bloc(plan, self.chantier, table, None).grouper({})
        if not (tests and all(map(_admet_zero, tests)) and axes and len(axes) == len(plan.axes)):
            return None
        unique = connaissance.graphe.mene_a_une_ligne
        tables = [a.table for a in axes if all(unique(a.table, autre.table) for autre in axes)]
        if not tables:
            raise invalide(_("Ce qui n'a aucune ligne ne peut pas être retrouvé sur ces axes."))

        def leur_est_propre(nom: str) -> bool:
            """A customer's city narrows the customers; a product that they did not buy does not."""
            terme = connaissance.catalogue.axes.get(nom) or connaissance.catalogue.mesures.get(nom)
            autre = connaissance.catalogue.axes.get(nom)
            return any(
                connaissance.determine(axe, autre)
                if autre
                else axe.entite and terme and terme.table == axe.table
                for axe in axes
            )

        tous = replace(
            plan,
            conditions=[c for c in plan.conditions if all(map(leur_est_propre, x.noms_lus(c)))]
            + [x.Non(x.Vide(axe.nom)) for axe in plan.axes],
            periodes=[p for p in plan.periodes if p.axe and leur_est_propre(p.axe)],
        )
        return Bloc(tous, self.chantier, tables[0], None).grouper({})

    def _calendrier(self, feuilles: dict[str, Feuille]) -> Requete | None:
        plan, temps = self.plan, self.plan.temps
        sommes = {a: f for a, f in feuilles.items() if f.nulle_si_vide and not f.portee.etats}
        actuelle = next((f for f in sommes.values() if not f.portee.recul), None)
        if not (self.continue_ and temps and temps.grain and actuelle):
            return None
        if not (unites := series.unites(plan, actuelle)):
            return None
        valeurs = series.en_valeurs([unite.etiquette for unite in unites])
        nom = self.chantier.etape("calendrier", valeurs, [temps.alias])
        requete = Requete([nom], {temps.alias: citer(temps.alias)})
        for alias, feuille in sommes.items():
            debut = (series.couverture(plan, feuille) or (date.min,))[0]
            premiere = calendrier.sql_de_l_etiquette(debut, temps.grain, self.dialecte)
            connue = f"CASE WHEN {citer(temps.alias)} >= {premiere} THEN 0 END"
            requete.colonnes[alias] = connue if debut > unites[0].fin else "0"
        return requete

    def _reunir(self, requetes: list[Requete], feuilles: dict[str, Feuille]) -> Requete:
        cles = [alias for alias in requetes[0].colonnes if alias not in feuilles]
        for requete in requetes:
            # PostgreSQL would take a bare NULL for text.
            vide = "CAST(NULL AS INTEGER)" if self.dialecte == "postgres" else "NULL"
            requete.colonnes = {
                alias: requete.colonnes.get(alias, vide) for alias in (*cles, *feuilles)
            }
        union = "\nUNION ALL\n".join(requete.corps() for requete in requetes)
        return Requete(
            origine=[self.chantier.etape("mesures", union)],
            colonnes={alias: citer(alias) for alias in cles}
            | {
                a: f"{'SUM' if f.nulle_si_vide else 'MAX'}({citer(a)})" for a, f in feuilles.items()
            },
            groupes=[citer(alias) for alias in cles],
        )

    def _ensemble(self, feuille: Feuille) -> str:
        seule = replace(feuille, portee=replace(feuille.portee, sans_axes=False))
        plan = replace(
            self.plan, axes=[], colonnes={_VALEUR: ColonnePrevue(seule, seule)}, tests=[]
        )
        requete = Agregation(plan, self.chantier, continue_=False).requete()
        return f"(SELECT {_VALEUR} FROM {self.chantier.etape('ensemble', requete.corps())})"

    def _calcul(self, calcul: x.Expression, *, terme: bool = False) -> str:
        """A `terme` is to be combined with something else."""
        if isinstance(calcul, x.Nombre):
            return self.chantier.parametres.lier(calcul.exact)
        if isinstance(calcul, Feuille):
            compose = not (calcul.fonction or calcul.naturelle)
            return f"({self.sql[calcul]})" if terme and compose else self.sql[calcul]
        if isinstance(calcul, x.Fenetre):
            return self._fenetre(calcul)
        assert isinstance(calcul, x.Operation)
        gauche, droite = (self._calcul(cote, terme=True) for cote in (calcul.gauche, calcul.droite))
        if calcul.signe in "+-" and not any(map(self._est_une_autre_periode, self.alias)):
            gauche, droite = (
                self._ou_zero(calcul.gauche, gauche),
                self._ou_zero(calcul.droite, droite),
            )
        sql = operer(calcul.signe, gauche, droite, self.dialecte)
        return f"({sql})" if terme else sql

    @staticmethod
    def _est_une_autre_periode(feuille: Feuille) -> bool:
        return bool(feuille.portee.recul or feuille.portee.periode)

    @staticmethod
    def _ou_zero(calcul: x.Expression, sql: str) -> str:
        """A column of credits may be empty where the debits are not."""
        somme = isinstance(calcul, Feuille) and calcul.nature == "somme" and calcul.nulle_si_vide
        return f"COALESCE({sql}, 0)" if somme and not sql.startswith("COALESCE") else sql

    def _fenetre(self, fenetre: x.Fenetre) -> str:
        plan, valeur = self.plan, self._calcul(fenetre.valeur, terme=True)
        imbriquee = any(isinstance(noeud, x.Fenetre) for noeud in _noeuds(fenetre.valeur))
        if fenetre.fonction == "part" and plan.axes and not imbriquee:
            total = f"SUM({valeur}) OVER ({partition(axes_du_total(plan))})"
            return f"({operer('pourcent', valeur, total, self.dialecte)})"
        if not plan.temps or imbriquee or (fenetre.fonction == "mobile" and len(plan.axes) > 1):
            raise invalide(_("Ce calcul demande un axe de temps, par exemple le mois."))
        autres = [axe for axe in plan.axes if axe is not plan.temps]
        ordre = f"{partition(autres)} ORDER BY {citer(plan.temps.alias)}".strip()
        if fenetre.fonction == "mobile":
            return f"AVG({valeur}) OVER ({ordre} ROWS {fenetre.nombre - 1} PRECEDING)"
        return f"{'SUM' if fenetre.fonction == 'cumul' else 'LAG'}({valeur}) OVER ({ordre})"


def _noeuds(calcul: x.Expression) -> list[x.Expression]:
    """Down to its aggregates, whose groups have an `Agregation` of their own."""
    if isinstance(calcul, x.Operation):
        return [calcul, *_noeuds(calcul.gauche), *_noeuds(calcul.droite)]
    return [calcul, *_noeuds(calcul.valeur)] if isinstance(calcul, x.Fenetre) else [calcul]


def _admet_zero(test: x.Operation) -> bool:
    gauche, droite = test.gauche, test.droite
    somme = isinstance(gauche, Feuille) and gauche.nulle_si_vide
    return somme and isinstance(droite, x.Nombre) and bool(_TESTS[test.signe](0, droite.valeur))
