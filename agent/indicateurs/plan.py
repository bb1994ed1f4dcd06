"""A demand checked against the catalogue: what to read, and which columns come out."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from agent.connaissance import Connaissance
from agent.indicateurs.demande import JOUR_SEMAINE, PERIODE, Demande, Filtre, Seuil
from agent.indicateurs.termes import (
    AxeChoisi,
    MesureChoisie,
    choisir_axe,
    choisir_mesure,
    invalide,
)
from data.catalogue.expressions import alias_de, colonnes_lues
from data.langue import _

# Columns of a comparison, on which a demand may also sort or set a threshold.
ECART, VARIATION = "ecart", "variation"
_COLONNES_DE_DETAIL = 12


@dataclass
class Plan:
    """`axes` are the result's; `groupe` is one more, which `demande.resume` sums up."""

    connaissance: Connaissance
    demande: Demande
    mesures: list[MesureChoisie]
    axes: list[AxeChoisi]
    groupe: AxeChoisi | None = None
    seuils: list[Seuil] = field(default_factory=list)

    @property
    def tous_les_axes(self) -> list[AxeChoisi]:
        return [*self.axes, *([self.groupe] if self.groupe else [])]

    @property
    def par_ligne(self) -> bool:
        return self.demande.detail or (self.demande.resume == "mediane" and not self.groupe)

    @property
    def temps(self) -> AxeChoisi | None:
        return next((axe for axe in self.axes if axe.temporel), None)

    def mesure(self, nom: str) -> MesureChoisie:
        return next(mesure for mesure in self.mesures if mesure.nom == nom)

    def filtre_par_defaut(self, mesure: MesureChoisie) -> str:
        """The measure's own filter, unless the demand speaks of what it reads."""
        demande, filtre = self.demande, mesure.definition.filtre
        noms = [*demande.axes, *(f.axe for f in (*demande.filtres, *demande.cibles))]
        axes = [choisir_axe(self.connaissance, nom).definition for nom in noms]
        citees = {(alias_de(axe.table), axe.colonne) for axe in axes if axe and not axe.temporel}
        lues = colonnes_lues(filtre, self.connaissance.structure.dialecte)
        return "" if citees.intersection(lues) else filtre

    @property
    def table_des_absents(self) -> str | None:
        """Where to find the values that have no rows, when a threshold would let zero through."""
        axes = [axe.definition for axe in self.tous_les_axes]
        zero_admis = self.seuils and all(
            seuil.mesure not in (ECART, VARIATION)
            and self.mesure(seuil.mesure).nulle_si_vide
            and _admet_zero(seuil)
            for seuil in self.seuils
        )
        if not (zero_admis or self.demande.resume == "pourcentage") or not all(axes):
            return None
        tables = [axe.table for axe in axes if axe]
        unique = self.connaissance.graphe.mene_a_une_ligne
        table = next((t for t in tables if all(unique(t, autre) for autre in tables)), None)
        return None if all(m.definition.table == table for m in self.mesures) else table


def mesures_testees(demande: Demande) -> list[str]:
    """The catalogue's measures that its thresholds bear on."""
    return [seuil.mesure for seuil in demande.seuils if seuil.mesure not in (ECART, VARIATION)]


def planifier(connaissance: Connaissance, demande: Demande) -> Plan:
    if demande.comparaison == ECART:
        # The earlier period is the reference, in whichever order they were given.
        demande = demande.avec(periodes=sorted(demande.periodes, key=lambda p: str(p.debut or "")))
    seuils = [seuil for seuil in demande.seuils if not seuil.par_ligne]
    noms = [*demande.mesures, *(seuil.mesure for seuil in seuils)]
    if demande.trier_par and demande.trier_par not in demande.axes:
        noms.append(demande.trier_par)
    calculees = (ECART, VARIATION) if demande.comparaison in (ECART, VARIATION) else ()
    plan = Plan(
        connaissance,
        demande,
        mesures=[
            choisir_mesure(connaissance, n) for n in dict.fromkeys(noms) if n not in calculees
        ],
        axes=[choisir_axe(connaissance, nom) for nom in dict.fromkeys(demande.axes)],
        groupe=choisir_axe(connaissance, demande.resume_par) if demande.resume_par else None,
        seuils=seuils,
    )
    if demande.detail:
        _detailler(plan)
    plan.mesures = [_sur_une_ligne(plan, mesure) for mesure in plan.mesures]
    for verifier in (_verifier_forme, _verifier_resume, _verifier_comparaison, _verifier_periodes):
        verifier(plan)
    for filtre in (*demande.filtres, *demande.cibles):
        _verifier_filtre(plan, filtre)
    return plan


def _sur_une_ligne(plan: Plan, mesure: MesureChoisie) -> MesureChoisie:
    """The average price of one product is just its price."""
    tables = [axe.definition.table for axe in plan.axes if axe.definition and axe.definition.entite]
    return replace(mesure, fonction="") if mesure.definition.table in tables else mesure


def _detailler(plan: Plan) -> None:
    """A row is shown with its table's other columns."""
    connaissance, catalogue = plan.connaissance, plan.connaissance.catalogue
    termes = [*(axe.definition for axe in plan.axes), *(m.definition for m in plan.mesures)]
    table = next((terme.table for terme in termes if terme), None)
    noms = [a.nom for a in plan.axes] + [n for n, a in catalogue.axes.items() if a.table == table]
    axes = [choisir_axe(connaissance, nom) for nom in dict.fromkeys(noms)]
    plan.axes = [a for a in axes if a.definition and a.definition.colonne][:_COLONNES_DE_DETAIL]
    noms = [mesure.nom.partition(":")[0] for mesure in plan.mesures if not mesure.decompte]
    noms += [nom for nom, m in catalogue.mesures.items() if m.table == table and m.variantes]
    plan.mesures = [choisir_mesure(connaissance, n) for n in dict.fromkeys(noms)][
        :_COLONNES_DE_DETAIL
    ]


def _verifier_forme(plan: Plan) -> None:
    demande = plan.demande
    if not plan.mesures and not any(axe.definition for axe in plan.tous_les_axes):
        raise invalide(
            _("La demande ne nomme ni mesure ni axe."),
            _("Essayez : {noms}.").format(
                noms=", ".join([*plan.connaissance.catalogue.mesures][:20])
            ),
        )
    if plan.seuils and not plan.tous_les_axes:
        raise invalide(_("Un seuil s'applique à des groupes : il faut dire lesquels."))
    if not plan.table_des_absents and any(
        seuil.mesure not in (ECART, VARIATION)
        and plan.mesure(seuil.mesure).decompte
        and (seuil.operateur, seuil.valeur) in (("=", 0), ("<=", 0), ("<", 1))
        for seuil in plan.seuils
    ):
        raise invalide(_("Ce qui n'a aucune ligne ne peut pas être retrouvé sur ces axes."))
    if demande.limite_par and not (demande.limite and demande.limite_par in demande.axes):
        raise invalide(_("Une limite par groupe demande une limite et l'axe de ce groupe."))
    lues = [choisir_mesure(plan.connaissance, s.mesure) for s in demande.seuils if s.par_ligne]
    for mesure in (*lues, *(plan.mesures if plan.par_ligne else ())):
        if not mesure.argument:
            raise invalide(
                _("« {mesure} » ne se lit pas ligne par ligne.").format(mesure=mesure.libelle)
            )
    if plan.par_ligne and (demande.comparaison or plan.seuils or plan.groupe):
        raise invalide(_("Ces calculs ne se combinent pas dans une même demande."))


def _verifier_resume(plan: Plan) -> None:
    resume = plan.demande.resume
    if not plan.par_ligne and bool(resume) != bool(plan.groupe):
        raise invalide(_("Un résumé demande une fonction et l'axe des groupes à résumer."))
    if not resume:
        return
    if (
        not plan.mesures
        or plan.demande.comparaison not in (None, ECART)
        or (plan.demande.comparaison and resume != "compte")
        or (resume == "pourcentage" and not plan.seuils)
        or (resume == "somme" and not plan.mesures[0].additive)
        or plan.demande.resume_par in plan.demande.axes
    ):
        raise invalide(_("Ces calculs ne se combinent pas dans une même demande."))


def _verifier_comparaison(plan: Plan) -> None:
    demande, comparaison = plan.demande, plan.demande.comparaison
    if demande.cibles and comparaison not in ("part", ECART):
        raise invalide(_("Les cibles ne servent qu'à une part ou à un écart."))
    if not comparaison:
        return
    if not plan.mesures or (len(plan.mesures) > 1 and (comparaison != "part" or demande.cibles)):
        raise invalide(_("Une comparaison porte sur une seule mesure."))
    mesure = plan.mesures[0]
    if comparaison == ECART and len(demande.cibles or demande.periodes) != 2:
        raise invalide(_("Un écart se calcule entre deux périodes ou entre deux valeurs."))
    if comparaison in (VARIATION, "cumul") and (not plan.temps or plan.temps.grain == JOUR_SEMAINE):
        raise invalide(
            _("Ce calcul demande un axe de temps, par exemple le mois."),
            _("Pour comparer deux périodes, demandez un écart."),
        )
    # It would be unclear whether the threshold or the ranking is on the running total.
    if comparaison == "cumul" and (plan.seuils or demande.limite):
        raise invalide(_("Ces calculs ne se combinent pas dans une même demande."))
    if comparaison == "part" and not (demande.cibles or plan.axes):
        raise invalide(_("Une part demande un axe, ou ce dont on veut la part."))
    sommable = mesure.nulle_si_vide if demande.cibles else mesure.additive
    if comparaison in ("part", "cumul") and not sommable:
        raise invalide(
            _("« {mesure} » ne s'additionne pas : ni part ni cumul n'ont de sens.").format(
                mesure=mesure.libelle
            )
        )


def _verifier_periodes(plan: Plan) -> None:
    periodes = plan.demande.periodes
    for periode in periodes:
        jours = [jour for jour in (periode.debut, periode.fin) if jour]
        if not jours or jours != sorted(jours) or not all(1000 < j.year < 9000 for j in jours):
            raise invalide(_("Une période demande un début, une fin, ou les deux dans l'ordre."))
        date = choisir_axe(plan.connaissance, periode.axe).definition if periode.axe else None
        if periode.axe and not (date and date.temporel):
            raise invalide(_("« {nom} » n'est pas un axe de date.").format(nom=periode.axe))
    if PERIODE in plan.demande.axes and PERIODE not in plan.connaissance.catalogue.axes:
        suite = sorted(periodes, key=lambda periode: str(periode.debut or ""))
        if not suite or any(
            not a.fin or not b.debut or a.fin >= b.debut for a, b in pairwise(suite)
        ):
            raise invalide(_("Les périodes à comparer ne doivent pas se chevaucher."))


def _verifier_filtre(plan: Plan, filtre: Filtre) -> None:
    axe = choisir_axe(plan.connaissance, filtre.axe)
    if axe.temporel and axe.grain != JOUR_SEMAINE:
        raise invalide(_("Une date se filtre par une période."))
    if axe.definition is None or axe.definition.type != "texte":
        return
    colonne = (alias_de(axe.definition.table), axe.definition.colonne)
    for mesure in plan.mesures:
        lues = colonnes_lues(mesure.definition.expression, plan.connaissance.structure.dialecte)
        if colonne in lues and mesure.definition.unite == "%":
            raise invalide(
                _("« {mesure} » se calcule sur toutes les valeurs de « {axe} ».").format(
                    mesure=mesure.libelle, axe=axe.libelle
                )
            )


def _admet_zero(seuil: Seuil) -> bool:
    valeur = seuil.valeur
    tests = {">": valeur < 0, ">=": valeur <= 0, "<": valeur > 0, "<=": valeur >= 0}
    return tests.get(seuil.operateur, valeur == 0)
