"""Turns a plan into SQL: its columns, then their order and how many rows to keep."""

import re
from dataclasses import dataclass, replace

from agent.indicateurs import expressions as x
from agent.indicateurs import formules
from agent.indicateurs.agregation import Agregation, partition
from agent.indicateurs.bloc import Bloc
from agent.indicateurs.plan import Plan
from agent.indicateurs.requete import Chantier, Requete
from agent.indicateurs.termes import decompte_de
from agent.indicateurs.typage import Feuille, Portee
from data.structure import citer


@dataclass(frozen=True)
class Compilation:
    sql: str
    parametres: dict[str, object]
    colonnes: list[str]


def compiler(plan: Plan, *, continue_: bool = False, classee: bool = True) -> Compilation:
    """With `continue_`, a series gets its periods that have no rows."""
    chantier = Chantier(plan.connaissance.tables)
    if plan.demande.detail:
        requete = _lister(plan, chantier)
    else:
        if plan.demande.limite or plan.tests:
            # An empty cell is nobody's name: it wins no ranking.
            nommes = [
                a.nom
                for a in plan.axes
                if a.definition and not a.grain and _a_des_vides(plan, a.nom)
            ]
            plan = replace(plan, conditions=[*plan.conditions, *(x.Non(x.Vide(n)) for n in nommes)])
        requete = Agregation(plan, chantier, continue_=continue_).requete()
        if classee and _peut_etre_sans_chiffre(plan):
            requete = chantier.envelopper(requete, "groupes")
            requete.conditions.append(f"{citer(plan.tri)} IS NOT NULL")
    requete = _classer(plan, chantier, requete) if classee else requete
    requete.retirer({"rang", *(f"{axe.alias}_cle" for axe in plan.axes)} - {*plan.colonnes})
    sql = chantier.sql(requete)
    employes = set(re.findall(r":(p\d+)\b", sql))
    parametres = {nom: valeur for nom, valeur in chantier.parametres.items() if nom in employes}
    return Compilation(sql, parametres, list(requete.colonnes))


def _a_des_vides(plan: Plan, nom: str) -> bool:
    axe = plan.connaissance.catalogue.axes[nom]
    return plan.connaissance.profil(axe.table).part_vide(axe.colonne) > 0


def _peut_etre_sans_chiffre(plan: Plan) -> bool:
    """`Débits par catégorie` lists no category that only has credits."""
    demande, catalogue = plan.demande, plan.connaissance.catalogue
    if len(demande.mesures) != 1 or not plan.tri or any(axe.temporel for axe in plan.axes):
        return False
    lus = x.noms_lus(formules.lire(demande.mesures[0], catalogue.mesures))
    termes = (catalogue.mesures.get(nom) or catalogue.axes.get(nom) for nom in lus)
    vides = any(
        plan.connaissance.profil(t.table).part_vide(t.colonne) for t in termes if t and t.colonne
    )
    return vides and bool(plan.axes) and not (plan.tests or demande.comparaison or plan.faces)


def _lister(plan: Plan, chantier: Chantier) -> Requete:
    feuilles = {a: c.calcul for a, c in plan.colonnes.items() if isinstance(c.calcul, Feuille)}
    table = (
        next(axe.definition.table for axe in plan.axes if axe.definition) if not feuilles else ""
    )
    tete = next(iter(feuilles.values()), None) or Feuille(
        "", Portee(), decompte_de(plan.connaissance, table)
    )
    return Bloc(plan, chantier, tete.mesure.table, tete).lister(feuilles)


def _classer(plan: Plan, chantier: Chantier, requete: Requete) -> Requete:
    demande, axes = plan.demande, [citer(axe.alias) for axe in plan.axes]
    if not axes:
        return requete
    if not plan.tri:
        premier = next((a for a in plan.axes if a.nom == demande.trier_par), plan.axes[0])
        tri = [_tri(plan, premier.alias, demande.ordre == "desc")] if demande.ordre else []
        requete.tris = [*tri, *(a for a in axes if not tri or a != citer(premier.alias))][:4]
        requete.limite = demande.limite
        return requete
    tri = [_tri(plan, plan.tri, demande.ordre != "asc")]
    groupes = [axe for axe in plan.axes if axe.nom == demande.limite_par]
    groupes += plan.cloisons if len(plan.cloisons) < len(axes) else []
    # "Which one" keeps ties, or it would name a winner that the data does not.
    if demande.limite == 1 or (demande.limite and groupes):
        requete = chantier.envelopper(requete, "candidats")
        requete.colonnes["rang"] = (
            f"RANK() OVER ({f'{partition(groupes)} ORDER BY {tri[0]}'.strip()})"
        )
        requete = chantier.envelopper(requete, "classement")
        requete.conditions += [f"rang <= {demande.limite}", f"{citer(plan.tri)} IS NOT NULL"]
    else:
        requete.limite = demande.limite
    if len(axes) == 2 and not (demande.ordre or demande.limite or groupes):
        groupes = plan.axes[:1]
    en_tete = [citer(axe.alias) for axe in groupes]
    requete.tris = [*en_tete, *tri, *(axe for axe in axes if axe not in en_tete)][:4]
    return requete


def _tri(plan: Plan, colonne: str, decroissant: bool) -> str:
    vides_en_tete = plan.connaissance.structure.dialecte == (
        "postgres" if decroissant else "sqlite"
    )
    return citer(colonne) + " DESC" * decroissant + " NULLS LAST" * vides_en_tete
