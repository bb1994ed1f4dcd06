"""Fiscal years: `exercice 2025-2026`, `cet exercice`, and a year to date that starts with one."""

import re
from dataclasses import replace
from datetime import date

from agent.indicateurs import calendrier
from agent.indicateurs.demande import EXERCICE
from agent.lecteur.lien import Lien
from agent.lecteur.moments import Moment
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.budgets import ANNEE
from data.catalogue.roles import JOUR_ISO
from data.environnement import aujourdhui
from data.texte import plier

# The months in which a fiscal year usually starts, if not in January.
_DEBUTS = (7, 4, 10, 9)
_FISCALE = re.compile(f"{EXERCICE}|fiscal|fy")
_CIVILES = {"annee", "year", "ytd"}


def colonne_d_exercice(phrase: Phrase, table: str) -> str:
    axes = phrase.axes_dans(table).items()
    return next((n for n, a in axes if a.type == "annee" and _FISCALE.search(plier(a.colonne))), "")


def en_exercices(phrase: Phrase, moments: dict[Lien, Moment], table: str) -> dict[Lien, Moment]:
    """Gives them their dates, unless a column says which year a row belongs to."""
    if any(moment.exercice for moment in moments.values()):
        moments = {lien: _sous_entendu(moment) for lien, moment in moments.items()}
    if colonne_d_exercice(phrase, table):
        return moments
    premier = phrase.catalogue.debut_exercice
    a_cheval = any(m.exercice and _est_a_cheval(phrase, lien) for lien, m in moments.items())
    if a_cheval and premier == 1:
        premier = _premier_mois(phrase, table)
    return {lien: _dater(phrase, lien, moment, premier) for lien, moment in moments.items()}


def _sous_entendu(moment: Moment) -> Moment:
    """After `exercice 2025-2026`, `2024-2025` is one too."""
    annees = [p.debut.year for p in moment.bouts if p.debut and calendrier.grain_de(p) == "annee"]
    suivies = len(annees) == 2 and annees[1] == annees[0] + 1
    return Moment(moment.bouts[1], exercice=True) if suivies else moment


def _est_a_cheval(phrase: Phrase, lien: Lien) -> bool:
    return bool({"-", "/"} & {*phrase.mots(lien)[-1]})


def _premier_mois(phrase: Phrase, table: str) -> int:
    """As a column of fiscal years shows it beside the dates. Otherwise the analyst must say."""
    axes = phrase.axes_dans(table).values()
    exercices = [axe for axe in axes if EXERCICE in plier(axe.colonne)]
    if not exercices:
        return phrase.supposer(*((0.25, mois) for mois in _DEBUTS))
    jours = next((phrase.echantillon(axe) for axe in axes if axe.temporel), ())
    ouverts: dict[bool, set[int]] = {True: set(), False: set()}
    for exercice, jour in zip(phrase.echantillon(exercices[0]), map(str, jours), strict=False):
        if (annee := ANNEE.search(str(exercice))) and JOUR_ISO.match(jour):
            ouverts[jour.startswith(annee[0])].add(int(jour[5:7]))
    if (premier := min(ouverts[True], default=0)) - 1 != max(ouverts[False], default=None):
        raise Impasse  # The column's own values still pick the rows.
    return premier


def _dater(phrase: Phrase, lien: Lien, moment: Moment, premier: int) -> Moment:
    mots, fin = phrase.mots(lien), moment.periode.fin
    if fin and moment.exercice:
        relatif = not any(signe.isdigit() for signe in "".join(mots))
        cloture = fin.year + (relatif and 1 < premier <= aujourdhui().month)
        return replace(moment, periode=calendrier.exercice(cloture, premier))
    if fin and moment.arrete and premier > 1 and not _CIVILES & {*mots}:
        debut = date(fin.year - (fin.month < premier), premier, 1)
        return replace(moment, periode=moment.periode.model_copy(update={"debut": debut}))
    return moment
