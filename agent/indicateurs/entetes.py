"""Readable headers for the columns of a compiled demand."""

from collections.abc import Sequence
from typing import Any

from agent.indicateurs import calendrier, series
from agent.indicateurs import expressions as x
from agent.indicateurs.demande import CONTRIBUTION, CUMUL, ECART, PART
from agent.indicateurs.faces import Face, periodes_comparees
from agent.indicateurs.favorable import sens_de, sens_des_valeurs
from agent.indicateurs.libelles import Libelles, majuscule
from agent.indicateurs.plan import Plan
from agent.indicateurs.termes import AxeChoisi
from agent.resultats.entete import Entete
from data.langue import _


def entetes_du_plan(
    plan: Plan, colonnes: Sequence[str], lignes: Sequence[Sequence[Any]]
) -> tuple[Entete, ...]:
    axes, libelles = {axe.alias: axe for axe in plan.axes}, Libelles(plan.connaissance)
    comparees = {
        alias: entete
        for face in plan.faces
        for alias, entete in _entetes_d_une_face(plan, face, colonnes).items()
    }
    return tuple(
        _entete_d_axe(plan, axes[alias], {ligne[rang] for ligne in lignes})
        if alias not in plan.colonnes
        else comparees.get(alias)
        or Entete(
            majuscule(_titre(plan, libelles, alias)),
            "mesure",
            libelles.unite(plan.colonnes[alias].formule),
        )
        for rang, alias in enumerate(colonnes)
    )


def _entetes_d_une_face(plan: Plan, face: Face, colonnes: Sequence[str]) -> dict[str, Entete]:
    libelles, contre = Libelles(plan.connaissance), face.contre.nom
    mesure, unite = majuscule(libelles.mesure(face.mesure)), libelles.unite(face.mesure)
    siennes = [autre for autre in plan.faces if autre.valeur == face.valeur]
    seule = len(siennes) == len(plan.faces)
    datee = plan.demande.comparaison == ECART
    sujet = calendrier.abreger(periodes_comparees(plan.demande)[0]) if datee else ""

    def ecart(nom: str, son_unite: str) -> Entete:
        titre = f"{nom} vs {contre}" if len(siennes) > 1 else nom
        return Entete(
            majuscule(titre if seule else f"{titre} ({mesure})"),
            "mesure",
            son_unite,
            serie=contre,
            compare=(colonnes.index(face.valeur), colonnes.index(face.reference)),
            sens=sens_de(plan, face.mesure),
        )

    reference = majuscule(contre) if seule else f"{mesure} ({contre})"
    return {
        face.valeur: Entete(
            f"{mesure} ({sujet})" if sujet else mesure,
            "mesure",
            unite,
            serie=sujet or _("Réalisé") * bool(plan.demande.contre),
        ),
        face.reference: Entete(reference, "mesure", unite, serie=contre),
        face.ecart: ecart(_("écart"), _("points") if unite == "%" else unite),
        face.variation: ecart(_("écart en %") if face.contre.budgets else _("variation"), "%"),
    }


def _entete_d_axe(plan: Plan, axe: AxeChoisi, presentes: set[Any]) -> Entete:
    libelle = majuscule(axe.libelle)
    if axe.temporel and axe.grain:
        return Entete(libelle, "temps")
    if axe.temporel:
        noms = {series.etiquette_de_periode(p): calendrier.nommer_periode(p) for p in plan.periodes}
    else:
        noms = {str(valeur): axe.nommer(valeur) for valeur in presentes - {None}}
    return Entete(
        libelle,
        "axe",
        valeurs={valeur: nom for valeur, nom in noms.items() if valeur != nom},
        sens_des_valeurs=sens_des_valeurs(plan, axe, noms),
    )


def _titre(plan: Plan, libelles: Libelles, alias: str) -> str:
    formule, demande = plan.colonnes[alias].formule, plan.demande
    if demande.detail:
        return (
            libelles.terme(formule.nom) if isinstance(formule, x.Nom) else libelles.mesure(formule)
        )
    courts = {PART: _("part"), CUMUL: _("cumul"), CONTRIBUTION: _("part de l'écart total")}
    court = courts.get(alias.partition("_")[0]) if demande.comparaison or plan.faces else None
    if court and isinstance(formule, x.Fenetre):
        return court if alias in courts else f"{court} / {libelles.mesure(formule.valeur)}"
    return libelles.mesure(formule)
