"""Fiscal years: `exercice 2025-2026`, `cet exercice`, and a year to date that starts with one."""

from dataclasses import replace
from datetime import date

from agent.indicateurs import calendrier
from agent.indicateurs.demande import EXERCICE
from agent.lecteur.lien import Lien
from agent.lecteur.moments import Moment
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.lexique import concepts_de
from data.environnement import aujourdhui
from data.texte import plier

# The months in which a fiscal year usually starts, if not in January.
_DEBUTS = (7, 4, 10, 9)
_CIVILES = {"annee", "year", "ytd"}


def colonne_d_exercice(phrase: Phrase, table: str) -> str:
    for nom, axe in phrase.catalogue.axes.items():
        fiscal = any(mot in plier(axe.colonne) for mot in (EXERCICE, "fiscal", "fy"))
        if (
            axe.type == "annee"
            and axe.table == table
            and fiscal
            and "annee" in concepts_de(axe.colonne)
        ):
            return nom
    return ""


def en_exercices(phrase: Phrase, moments: dict[Lien, Moment], table: str) -> dict[Lien, Moment]:
    """Gives them their dates, unless a column says which year a row belongs to."""
    if any(moment.exercice for moment in moments.values()):
        moments = {lien: _sous_entendu(moment) for lien, moment in moments.items()}
    if colonne_d_exercice(phrase, table):
        return moments
    premier = phrase.catalogue.debut_exercice
    a_cheval = [m for a, m in moments.items() if m.exercice and _est_a_cheval(phrase, a)]
    if a_cheval and premier == 1:
        if _est_une_valeur(phrase, a_cheval[0]):
            raise Impasse
        # It is no calendar year, and nothing says when it starts: the analyst must.
        premier = phrase.choisir(*((0.25, mois) for mois in _DEBUTS), doute="suppose")
    return {lien: _dater(phrase, lien, moment, premier) for lien, moment in moments.items()}


def _sous_entendu(moment: Moment) -> Moment:
    """After `exercice 2025-2026`, `2024-2025` is one too."""
    annees = [p.debut.year for p in moment.bouts if p.debut and calendrier.grain_de(p) == "annee"]
    suivies = len(annees) == 2 and annees[1] == annees[0] + 1
    return Moment(moment.bouts[1], exercice=True) if suivies else moment


def _est_a_cheval(phrase: Phrase, lien: Lien) -> bool:
    return bool({"-", "/"} & {*phrase.mots(lien)[-1]})


def _est_une_valeur(phrase: Phrase, moment: Moment) -> bool:
    cloture = str((moment.periode.fin or date.min).year)
    return any(
        valeur.endswith(cloture[2:])
        for axe in phrase.catalogue.axes.values()
        if axe.type == "texte" and EXERCICE in plier(axe.colonne)
        for valeur in phrase.connaissance.vu(axe).valeurs
    )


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
