"""Readable headers for the columns of a compiled demand."""

from collections.abc import Sequence
from typing import Any

from agent.entete import Entete
from agent.indicateurs import calendrier
from agent.indicateurs.bloc import etiquette_de_periode
from agent.indicateurs.compilation import CUMUL, PART, colonne_du_resume
from agent.indicateurs.demande import JOUR_SEMAINE, Filtre
from agent.indicateurs.plan import ECART, VARIATION, Plan
from agent.indicateurs.termes import (
    LIBELLES_DES_FONCTIONS,
    AxeChoisi,
    au_pluriel,
    choisir_axe,
    libelle_du_compte,
)
from data.formats import formater_liste
from data.langue import _


def majuscule(texte: str) -> str:
    return texte[:1].upper() + texte[1:]


def nommer_filtre(plan: Plan, filtre: Filtre) -> str:
    axe = choisir_axe(plan.connaissance, filtre.axe)
    valeurs = formater_liste([axe.nommer(valeur) for valeur in filtre.valeurs])
    return _("hors {valeurs}").format(valeurs=valeurs) if filtre.exclure else valeurs


def termes_compares(plan: Plan) -> list[str]:
    """The reference of a difference, then what is compared with it."""
    demande = plan.demande
    cibles = [nommer_filtre(plan, cible) for cible in reversed(demande.cibles)]
    return cibles or [calendrier.nommer_periode(periode) for periode in demande.periodes]


def entetes_du_plan(
    plan: Plan, colonnes: Sequence[str], lignes: Sequence[Sequence[Any]]
) -> tuple[Entete, ...]:
    axes, chiffres = {axe.alias: axe for axe in plan.axes}, _chiffres(plan)
    return tuple(
        _entete_d_axe(plan, axes[alias], {ligne[rang] for ligne in lignes})
        if alias in axes
        else Entete(majuscule(chiffres[alias][0]), "mesure", chiffres[alias][1])
        for rang, alias in enumerate(colonnes)
    )


def _entete_d_axe(plan: Plan, axe: AxeChoisi, presentes: set[Any]) -> Entete:
    libelle = majuscule(axe.libelle)
    if axe.grain and axe.grain != JOUR_SEMAINE:
        return Entete(libelle, "temps")
    if axe.temporel and not axe.grain:
        periodes = plan.demande.periodes
        noms = {etiquette_de_periode(p): calendrier.nommer_periode(p) for p in periodes}
    else:
        noms = {str(valeur): axe.nommer(valeur) for valeur in presentes - {None}}
    return Entete(libelle, "axe", valeurs={v: nom for v, nom in noms.items() if v != nom})


def _chiffres(plan: Plan) -> dict[str, tuple[str, str]]:
    """The label and the unit of each column of figures."""
    demande = plan.demande
    chiffres = {
        m.alias: (str(m.definition.libelle) if demande.detail else m.libelle, m.definition.unite)
        for m in plan.mesures
    }
    if not plan.mesures:
        return chiffres
    alias = plan.mesures[0].alias
    libelle, unite = chiffres[alias]
    if demande.resume:
        return {colonne_du_resume(plan): _resume(plan, unite)}
    if demande.comparaison == ECART:
        avant, apres = termes_compares(plan)
        chiffres[f"{alias}_reference"] = (f"{libelle}, {avant}", unite)
        chiffres[alias] = (f"{libelle}, {apres}", unite)
    elif demande.cibles:
        cibles = ", ".join(nommer_filtre(plan, cible) for cible in demande.cibles)
        chiffres[alias] = (f"{libelle}, {cibles}", unite)
    return {
        f"{alias}_reference": (_("{mesure}, période précédente").format(mesure=libelle), unite),
        f"{alias}_total": (_("{mesure}, ensemble").format(mesure=libelle), unite),
        PART: (_("part"), "%"),
        CUMUL: (_("cumul"), unite),
        ECART: (_("écart"), _("points") if unite == "%" else unite),
        VARIATION: (_("variation"), "%"),
    } | chiffres


def _resume(plan: Plan, unite: str) -> tuple[str, str]:
    resume, groupe, libelle = (
        plan.demande.resume,
        plan.groupe,
        str(plan.mesures[0].definition.libelle),
    )
    if groupe and resume == "compte":
        return libelle_du_compte(groupe), ""
    if groupe and resume == "pourcentage":
        return _("part des {choses}").format(choses=au_pluriel(groupe)), "%"
    if groupe and resume != "somme":
        libelle = _("{mesure} par {axe}").format(mesure=libelle, axe=groupe.libelle)
    return _(LIBELLES_DES_FONCTIONS[str(resume)]).format(mesure=libelle), unite
