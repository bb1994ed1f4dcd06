"""Turns a plan into SQL: read, compare, apply thresholds, sum up, rank."""

from collections import defaultdict
from dataclasses import dataclass

from agent.indicateurs.bloc import (
    PRECEDENT,
    Bloc,
    colonnes_de,
    debut_de_variation,
    entier_si_possible,
)
from agent.indicateurs.plan import ECART, VARIATION, Plan
from agent.indicateurs.requete import Parametres, Requete
from agent.indicateurs.termes import FONCTIONS, AxeChoisi, MesureChoisie, alias_du_terme
from data.structure import citer

PART, CUMUL = "part", "cumul"


@dataclass(frozen=True)
class Compilation:
    sql: str
    parametres: dict[str, object]
    colonnes: list[str]


def compiler(plan: Plan) -> Compilation:
    return _Compilateur(plan).compiler()


def colonne_du_resume(plan: Plan) -> str:
    if plan.groupe and plan.demande.resume in ("compte", "pourcentage"):
        return f"{'nombre' if plan.demande.resume == 'compte' else 'part'}_{plan.groupe.alias}"
    return f"{plan.mesures[0].alias}_{plan.demande.resume}"


def colonne_de_tri(plan: Plan) -> str | None:
    """The figure that orders the result; None when its axes do."""
    demande = plan.demande
    if demande.trier_par:
        sans_variante = demande.trier_par.partition(":")[0] if demande.detail else demande.trier_par
        return None if demande.trier_par in demande.axes else alias_du_terme(sans_variante)
    if not plan.mesures or (not demande.ordre and (demande.detail or plan.temps)):
        return None
    if demande.resume:
        return colonne_du_resume(plan)
    if demande.comparaison == "part" and demande.cibles:
        return PART
    return VARIATION if demande.comparaison in (ECART, VARIATION) else plan.mesures[0].alias


class _Compilateur:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.demande = plan, plan.demande
        self.dialecte = plan.connaissance.structure.dialecte
        self.parametres = Parametres()
        self.cent = "CAST(100 AS DOUBLE)" if self.dialecte == "trino" else "100.0"
        self.resume = self.demande.resume
        # "Which one" keeps ties, or it would name a winner that the data does not.
        self.par_rang = bool(colonne_de_tri(plan)) and (
            self.demande.limite == 1 or bool(self.demande.limite_par)
        )

    def compiler(self) -> Compilation:
        requete = self._lire()
        for etape in (self._comparer, self._seuiller, self._resumer, self._classer):
            requete = etape(requete)
        internes = {PRECEDENT, "rang", *(f"{axe.alias}_cle" for axe in self.plan.tous_les_axes)}
        requete.colonnes = {a: sql for a, sql in requete.colonnes.items() if a not in internes}
        return Compilation(requete.sql(), self.parametres, list(requete.colonnes))

    def _lire(self) -> Requete:
        plan = self.plan
        familles: dict[tuple[str, ...], list[MesureChoisie]] = defaultdict(list)
        for mesure in plan.mesures:
            definition = mesure.definition
            familles[definition.table, plan.filtre_par_defaut(mesure), definition.date].append(
                mesure
            )
        blocs = [Bloc(plan, self.parametres, cle[0], mesures) for cle, mesures in familles.items()]
        if table := plan.table_des_absents if plan.mesures else self._table_des_axes():
            blocs.append(Bloc(plan, self.parametres, table, []))
        if len(blocs) == 1:
            return blocs[0].requete(avec_cles=bool(self.resume and not plan.par_ligne))
        return self._reunir([bloc.requete(avec_cles=True) for bloc in blocs])

    def _table_des_axes(self) -> str:
        tables = [axe.definition.table for axe in self.plan.axes if axe.definition]
        distance = self.plan.connaissance.graphe.distance
        return min(tables, key=lambda table: sum(distance(table, autre) for autre in tables))

    def _reunir(self, requetes: list[Requete]) -> Requete:
        """Each measure is worked out at its own grain; only then do their rows meet."""
        valeurs = {a: m for m in self.plan.mesures for a in colonnes_de(self.plan, m)}
        cles = [alias for alias in requetes[0].colonnes if alias not in valeurs]
        vide = f"CAST(NULL AS {'DOUBLE PRECISION' if self.dialecte == 'postgres' else 'DOUBLE'})"
        for requete in requetes:
            requete.colonnes = {alias: requete.colonnes[alias] for alias in cles} | {
                alias: requete.colonnes.get(alias, "0" if mesure.nulle_si_vide else vide)
                for alias, mesure in valeurs.items()
            }
        return Requete(
            origine=["mesures"],
            colonnes={alias: citer(alias) for alias in cles}
            | {a: f"{'SUM' if m.nulle_si_vide else 'MAX'}({citer(a)})" for a, m in valeurs.items()},
            groupes=[citer(alias) for alias in cles],
            etapes={"mesures": "\nUNION ALL\n".join(requete.corps() for requete in requetes)},
        )

    def _comparer(self, requete: Requete) -> Requete:
        comparaison, plan = self.demande.comparaison, self.plan
        if not comparaison:
            return requete
        requete, mesure = requete.envelopper("valeurs"), plan.mesures[0]
        valeur, reference = citer(mesure.alias), f"{mesure.alias}_reference"
        if comparaison == "part":
            total = f"SUM({valeur}) OVER ({_partition(axes_du_total(plan))})"
            total = citer(f"{mesure.alias}_total") if self.demande.cibles else total
            requete.colonnes[PART] = f"{self.cent} * COALESCE({valeur}, 0) / NULLIF({total}, 0)"
            return requete
        if plan.temps and comparaison != ECART:
            temps = citer(plan.temps.alias)
            partition = _partition([axe for axe in plan.axes if axe is not plan.temps])
            fenetre = f"OVER ({f'{partition} ORDER BY {temps}'.strip()})"
            if comparaison == CUMUL:
                requete.colonnes[CUMUL] = f"SUM({valeur}) {fenetre}"
                return requete
            veille = f"LAG({valeur}) {fenetre}"
            if PRECEDENT in requete.colonnes:
                # The row before is not always the period before: a month may have no rows.
                veille = f"CASE WHEN LAG({temps}) {fenetre} = {PRECEDENT}\n  THEN {veille}\nEND"
            requete.colonnes[reference] = veille
            requete = requete.envelopper("suite")
            if debut := debut_de_variation(plan):
                requete.conditions.append(
                    f"CAST({temps} AS VARCHAR) >= {self.parametres.lier(debut)}"
                )
        avant = citer(reference)
        if mesure.nulle_si_vide and comparaison == ECART:
            ecart = f"COALESCE({valeur}, 0) - COALESCE({avant}, 0)"
        else:
            ecart = f"{valeur} - {avant}"
        requete.colonnes[ECART] = ecart
        requete.colonnes[VARIATION] = f"{self.cent} * ({ecart}) / NULLIF(ABS({avant}), 0)"
        return requete

    def _tests(self, requete: Requete) -> list[str]:
        return [
            f"{requete.colonnes[alias_du_terme(seuil.mesure)]} {seuil.operateur} "
            + self.parametres.lier(entier_si_possible(seuil.valeur))
            for seuil in self.plan.seuils
        ]

    def _seuiller(self, requete: Requete) -> Requete:
        if not self.plan.seuils or self.resume == "pourcentage":
            return requete
        if requete.groupes:
            requete.conditions_de_groupe += self._tests(requete)
            return requete
        # A share is of the whole, not of the rows that pass.
        requete = requete.envelopper("comparaison")
        requete.conditions += self._tests(requete)
        return requete

    def _resumer(self, requete: Requete) -> Requete:
        if not self.resume:
            return requete
        plan = self.plan
        requete, valeur = requete.envelopper("groupes"), citer(plan.mesures[0].alias)
        if self.resume == "compte" and plan.groupe:
            resume = f"COUNT({citer(plan.groupe.alias)})"
        elif self.resume == "pourcentage":
            retenus = f"COUNT(*) FILTER (WHERE {' AND '.join(self._tests(requete))})"
            resume = f"{self.cent} * {retenus} / NULLIF(COUNT(*), 0)"
        elif self.resume == "mediane":
            partition = _partition(plan.axes)
            requete.conditions.append(f"{valeur} IS NOT NULL")
            requete.colonnes["rang"] = (
                f"ROW_NUMBER() OVER ({f'{partition} ORDER BY {valeur}'.strip()})"
            )
            requete.colonnes["taille"] = f"COUNT(*) OVER ({partition})"
            requete = requete.envelopper("rangs")
            requete.conditions.append("2 * rang BETWEEN taille AND taille + 2")
            resume = f"AVG({valeur})"
        else:
            resume = f"{FONCTIONS[self.resume]}({valeur})"
        requete.groupes = [citer(axe.alias) for axe in plan.axes]
        requete.groupes += [
            citer(c) for a in plan.axes if (c := f"{a.alias}_cle") in requete.colonnes
        ]
        requete.colonnes = {axe.alias: citer(axe.alias) for axe in plan.axes}
        requete.colonnes[colonne_du_resume(plan)] = resume
        return requete

    def _classer(self, requete: Requete) -> Requete:
        demande, plan = self.demande, self.plan
        if not plan.axes:
            return requete
        axes = [citer(axe.alias) for axe in plan.axes]
        if (colonne := colonne_de_tri(plan)) is None:
            premier = next((a for a in plan.axes if a.nom == demande.trier_par), plan.axes[0])
            tri = self._tri(premier.alias, demande.ordre == "desc") if demande.ordre else ""
            autres = [axe for axe in axes if not tri or axe != citer(premier.alias)]
            requete.tris = [*filter(None, [tri]), *autres][:4]
            requete.limite = demande.limite
            return requete
        tri = self._tri(colonne, demande.ordre != "asc")
        groupes = [axe for axe in plan.axes if axe.nom == demande.limite_par]
        if self.par_rang:
            requete = requete.envelopper("candidats")
            requete.colonnes["rang"] = (
                f"RANK() OVER ({f'{_partition(groupes)} ORDER BY {tri}'.strip()})"
            )
            requete = requete.envelopper("classement")
            requete.conditions += [f"rang <= {demande.limite}", f"{citer(colonne)} IS NOT NULL"]
        else:
            requete.limite = demande.limite
        if len(axes) == 2 and not demande.ordre and not demande.limite:
            groupes = plan.axes[:1]
        en_tete = [citer(axe.alias) for axe in groupes]
        requete.tris = [*en_tete, tri, *(axe for axe in axes if axe not in en_tete)][:4]
        return requete

    def _tri(self, colonne: str, decroissant: bool) -> str:
        vides_en_tete = self.dialecte == ("postgres" if decroissant else "sqlite")
        return citer(colonne) + " DESC" * decroissant + " NULLS LAST" * vides_en_tete


def axes_du_total(plan: Plan) -> list[AxeChoisi]:
    """With two axes, a share is taken within each period, or else within the first axis."""
    if len(plan.axes) < 2:
        return []
    return [plan.temps] if plan.temps else plan.axes[:-1]


def _partition(axes: list[AxeChoisi]) -> str:
    return f"PARTITION BY {', '.join(citer(axe.alias) for axe in axes)}" if axes else ""
