"""Reads "why did it fall?" as one measure set against a period or a budget."""

import re
from dataclasses import dataclass, replace

from agent.indicateurs import calendrier
from agent.indicateurs.demande import CUMUL, ECART, GRAINS, VARIATION, Demande, Periode
from agent.indicateurs.faces import periodes_comparees
from agent.indicateurs.plan import planifier
from agent.indicateurs.termes import AxeChoisi, choisir_axe
from agent.lecteur.budgets import cote_du_budget
from agent.lecteur.lecture import FLECHE, Lecteur
from agent.lecteur.verdicts import Comprise, Precision
from data.environnement import aujourdhui
from data.langue import _

_POURQUOI = re.compile(
    r"^\W*(?:(?:et|mais|and|but) )?(?:pourquoi(?: est-ce qu[e'’])?|comment (?:s['’])?expliquer?"
    r"|qu['’]est-ce qui explique|d['’]où vient|(?:expliqu|décompos)e[rz]?(?:-moi)?"
    r"|why(?: (?:did|has|have|is|are|was|were))?|what (?:explains|drove)|explain)(?:\b|(?<=['’]))",
    re.IGNORECASE,
)
# After "why", these speak of a change; elsewhere they rank.
_TOURNURES = {
    r"\b(?:plus (?:bas(?:se)?|faible)|moins (?:élevée?|haute?))s?\b": "en baisse",
    r"\b(?:plus (?:élevée?|haute?|forte?))s?\b": "en hausse",
    r"\b(?:(?:go|gone) )?(?:down|lower(?! than (?:the )?(?:budget|target)))\b": "falling",
    r"\b(?:(?:go|gone) )?(?:up(?! to)|higher(?! than (?:the )?(?:budget|target)))\b": "rising",
    r"\b(?:qu['’]en|than in)\b": "vs",
}
_SENS = {"hausse": 1, "baisse": -1}


@dataclass(frozen=True)
class AExpliquer:
    comprise: Comprise
    # The way that the question says the measure went: 1, -1, or 0 if it does not say.
    sens: int = 0


def lire(lecteur: Lecteur, texte: str, precedente: Demande | None) -> AExpliquer | Precision | None:
    """None for any other question, such as one about motives."""
    if not (pourquoi := _POURQUOI.match(texte)) or lecteur.connaissance.sujet_interdit(texte):
        return None
    reste = texte[pourquoi.end() :].strip(" :")
    if not re.search(r"\w", reste):
        demande = precedente and en_ecart(lecteur, precedente)
        return AExpliquer(Comprise(demande, suite=True)) if demande else None
    dite, fleche, choisie = reste.partition(FLECHE)
    for tournure, mot in _TOURNURES.items():
        dite = re.sub(tournure, mot, dite)
    lecture = lecteur.lire(dite + fleche + choisie, precedente)
    if isinstance(lecture, Comprise) and _est_sans_date(lecture.demande):
        lecture = lecteur.lire(f"{dite.rstrip(' ?')} {_('le mois dernier')}", precedente)
    if isinstance(lecture, Precision) and not lecture.mots_incompris:
        return _choix(lecteur, lecture, pourquoi[0], precedente)
    if not isinstance(lecture, Comprise) or not (demande := en_ecart(lecteur, lecture.demande)):
        return None
    liens = lecture.liens
    dits = {signe for mot, signe in _SENS.items() if any(lien.est(mot) for lien in liens)}
    return AExpliquer(replace(lecture, demande=demande), cote_du_budget(liens) or sum(dits))


def _est_sans_date(demande: Demande) -> bool:
    return demande.comparaison == VARIATION and not demande.periodes


def _choix(
    lecteur: Lecteur, precision: Precision, pourquoi: str, precedente: Demande | None
) -> Precision | None:
    """Those that are a change to explain, each still asking why."""
    choix = {
        f"{pourquoi} {texte}"
        if FLECHE in texte
        else _("Expliquer : {comparaison}").format(comparaison=texte): texte
        for texte in precision.choix
        if isinstance(lue := lecteur.lire(texte, precedente), Comprise)
        and en_ecart(lecteur, lue.demande)
    }
    lecons = {c: precision.lecons[texte] for c, texte in choix.items() if texte in precision.lecons}
    return replace(precision, choix=tuple(choix), lecons=lecons) if choix else None


def en_ecart(lecteur: Lecteur, demande: Demande) -> Demande | None:
    return next(iter(ecarts_de(lecteur, demande)), None)


def ecarts_de(lecteur: Lecteur, demande: Demande) -> list[Demande]:
    """Each change that a comparison shows: one measure, one reference, at most one axis."""
    if any(not s.par_ligne and s.mesure not in (ECART, VARIATION) for s in demande.seuils):
        return []
    axes = [choisir_axe(lecteur.connaissance, nom) for nom in demande.axes]
    base = Demande(
        axes=[axe.nom for axe in axes if not axe.temporel][:1],
        filtres=demande.filtres,
        conditions=demande.conditions,
        periodes=demande.periodes,
        seuils=[seuil for seuil in demande.seuils if seuil.par_ligne],
    )
    comparees, faces = periodes_comparees(demande), []
    autres = [periode for periode in demande.periodes if periode not in comparees]
    if demande.comparaison == VARIATION and len(comparees) < 2:
        comparees = _deux_dernieres(lecteur, demande, next(a for a in axes if a.temporel))
    if demande.comparaison in (ECART, VARIATION):
        passees = comparees[1 : 2 if demande.comparaison == VARIATION else None]
        faces = [
            base.avec(periodes=[*autres, passee, comparees[0]], comparaison=ECART)
            for passee in passees
        ]
    if demande.comparaison == ECART:
        base = base.avec(periodes=[*autres, comparees[0]])
    faces += [base.avec(contre=[nom]) for nom in demande.contre]
    # A running total ends on the whole period's figure.
    mesures = [re.sub(rf"^{CUMUL}\((\w+)\)$", r"\1", mesure) for mesure in demande.mesures]
    return [face.avec(mesures=[mesure]) for mesure in mesures for face in faces]


def _deux_dernieres(lecteur: Lecteur, demande: Demande, temps: AxeChoisi) -> list[Periode]:
    """Of a series, the last step that has data."""
    connaissance, periode = lecteur.connaissance, next(iter(demande.periodes), Periode())
    date_ = temps.nom.partition(":")[0] * bool(temps.definition)
    propre = planifier(connaissance, demande).feuilles[0].date
    axe = connaissance.catalogue.axes.get(date_ or propre)
    if temps.grain not in GRAINS or not (bornes := axe and connaissance.couverture(axe)):
        return []
    jour = min(periode.fin or bornes[1], bornes[1], aujourdhui())
    debut, fin = calendrier.bornes(jour, temps.grain)
    derniere = Periode(debut=debut, fin=fin, axe=date_ * (date_ != propre))
    return [derniere, calendrier.decaler_periode(derniere, temps.grain, -1)]
