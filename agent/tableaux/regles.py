"""The ways in which a pinned demand may follow the month, the likeliest first."""

import re
from dataclasses import replace
from datetime import date
from itertools import pairwise

from agent.connaissance import Connaissance
from agent.indicateurs import calendrier
from agent.indicateurs.budgets import budgets_de
from agent.indicateurs.demande import ECART, Demande, Periode
from agent.indicateurs.libelles import Libelles
from agent.indicateurs.plan import Plan, planifier
from agent.tableaux.mois import Regle, caler, mois_entre, periodes_de
from data.environnement import aujourdhui
from data.formats import formater_liste
from data.langue import N_, _
from data.texte import plier

# The dates alone cannot tell January to March from a first quarter, nor a year from twelve months.
_CUMUL = re.compile(r"cumul|ytd|to date|\ba (?:la )?fin\b|end of|debut d|(?:start|beginning) of")
_GLISSANTE = re.compile(r"dernier(?:e?s)\b|glissant|trailing|rolling|(?:last|past) \w+ \w+s\b")
_EN_JOURS = re.compile(r"(?:dernier(?:e?s)|\d+) (?:jours|semaines|days|weeks)")
_JOURS_PAR_MOIS = 30.44
_NOMS = {
    ("cumul", 3): N_("Le trimestre, jusqu'à la fin du mois"),
    ("cumul", 6): N_("Le semestre, jusqu'à la fin du mois"),
    ("cumul", 12): N_("L'année, jusqu'à la fin du mois"),
    ("entiere", 3): N_("Un trimestre entier"),
    ("entiere", 6): N_("Un semestre entier"),
    ("entiere", 12): N_("Une année entière"),
    ("mois", 1): N_("Le mois du tableau"),
    ("ouverte", 1): N_("Tout, jusqu'à la fin du mois"),
}


def date_de(connaissance: Connaissance, demande: Demande) -> str:
    """The axis on which the month would bear; empty if nothing dates the figure."""
    if demande.question_certifiee:
        return ""
    plan = planifier(connaissance, demande)
    noms = [*(p.axe for p in periodes_de(demande)[:1]), *(f.date for f in plan.feuilles)]
    return next(filter(None, noms), "")


def dernier_mois(connaissance: Connaissance, date_: str) -> date:
    """The latest month that has data and is over."""
    axe = connaissance.catalogue.axes.get(date_)
    ecoule = calendrier.decaler(aujourdhui().replace(day=1), "mois", -1)
    if not (couverture := axe and connaissance.couverture(axe)):
        return ecoule
    premier, dernier = (jour.replace(day=1) for jour in couverture)
    return max(premier, min(dernier, ecoule))


def regles_possibles(
    connaissance: Connaissance, demande: Demande, question: str, jour: date
) -> list[Regle | None]:
    """None leaves its dates as they are. `jour` is the day on which it was asked."""
    nom = date_de(connaissance, demande)
    if not (axe := connaissance.catalogue.axes.get(nom)):
        return [None]
    mois, exercice = dernier_mois(connaissance, nom), connaissance.catalogue.debut_exercice
    plan = planifier(connaissance, demande)
    if periodes := periodes_de(demande):
        arret = min(jour, (connaissance.couverture(axe) or (jour, jour))[1])
        naturelle = _naturelle(periodes[0], plier(question), mois, arret, exercice)
        if naturelle and naturelle.genre == "cumul" and _est_tout_un_budget(plan, naturelle):
            naturelle = replace(naturelle, genre="entiere")
    else:
        # A series, a headcount or a budget stops at the month. A total of all time stays as it is.
        arretee = plan.temps or demande.contre or any(f.portee.etats for f in plan.feuilles)
        naturelle = Regle("ouverte") if arretee else None
    annee = Regle("cumul", 12, exercice)
    regles = [naturelle, Regle("mois"), annee, Regle("mois", 12), replace(annee, genre="entiere")]
    regles += [Regle("ouverte")] * (not periodes)
    if axe.type == "annee" or axe.precision == "trimestre":
        entieres = (replace(r, genre="entiere") if r and r.genre == "cumul" else r for r in regles)
        regles = [regle for regle in entieres if not regle or regle.genre in ("entiere", "ouverte")]
    tenables = [regle for regle in regles if not regle or _tient(demande, regle, mois)]
    return [*dict.fromkeys([*tenables, None] if tenables[:1] == regles[:1] else [None, *tenables])]


def _est_tout_un_budget(plan: Plan, regle: Regle) -> bool:
    """The year's budget is known to its end: cut at the month, it would be another figure."""
    prevues = {b.mesure for b in budgets_de(plan.connaissance) if b.mesure != b.realise}
    sujet = periodes_de(plan.demande)[0]
    entiere = sujet.debut and sujet.fin and mois_entre(sujet.debut, sujet.fin) + 1 == regle.duree
    return bool(entiere) and all(feuille.nom in prevues for feuille in plan.feuilles)


def _tient(demande: Demande, regle: Regle, mois: date) -> bool:
    """A year to date cannot be set against the month before: the two would overlap."""
    calee = caler(demande, regle, mois)
    if not calee or len(periodes_de(calee)) < len(periodes_de(demande)):
        return False
    return _chevauche(demande) or not _chevauche(calee)


def _chevauche(demande: Demande) -> bool:
    paires = pairwise(periodes_de(demande))
    return any((avant.fin or date.max) >= (apres.debut or date.min) for apres, avant in paires)


def _naturelle(sujet: Periode, mots: str, mois: date, arret: date, exercice: int) -> Regle | None:
    """`arret` is the last day that had data: a period that stops there was still under way."""
    debut, fin = sujet.debut, sujet.fin
    recente = not fin or fin >= mois
    if not (debut and fin):
        return Regle("ouverte") if recente else None
    longueur, jours = mois_entre(debut, fin) + 1, (fin - debut).days + 1
    entiers = debut.day == 1 and (fin == calendrier.bornes(fin, "mois")[1] or fin >= arret)
    if recente and _GLISSANTE.search(mots):
        if _EN_JOURS.search(mots):
            return Regle("jours", jours)
        return Regle("mois", longueur if entiers else max(1, round(jours / _JOURS_PAR_MOIS)))
    if not entiers:
        return None
    annuelle = debut.month in (1, exercice) and longueur <= 12
    if annuelle and _CUMUL.search(mots):
        return Regle("cumul", 12, debut.month)
    if longueur == 1:
        return Regle("mois")
    if longueur == 12 or (longueur in (3, 6) and (debut.month - 1) % longueur == 0):
        premier, recul = (debut.month - 1) % longueur + 1, mois_entre(debut, mois) // longueur
        if recul > 0 or debut > arret:
            return Regle("entiere", longueur, premier, recul)
        return Regle("cumul", longueur, premier)
    if annuelle:
        return Regle("cumul", 12, debut.month)
    suivie = Regle("ouverte") if longueur > 12 else Regle("mois", longueur)
    return suivie if recente else None


def nommer_regle(regle: Regle | None) -> str:
    if regle is None:
        return _("Ne suit pas le mois")
    if nom := _NOMS.get((regle.genre, regle.duree)):
        return _(nom)
    modele = (
        _("{nombre} jours glissants") if regle.genre == "jours" else _("{nombre} mois glissants")
    )
    return modele.format(nombre=regle.duree)


def dire_les_dates(connaissance: Connaissance, demande: Demande, *, references: bool = True) -> str:
    """Every period that it covers, short enough for a tile."""

    def dire(periode: Periode) -> str:
        texte = calendrier.abreger(periode)
        return f"{texte} ({Libelles(connaissance).terme(periode.axe)})" if periode.axe else texte

    suivies = periodes_de(demande)
    dites = [*map(dire, suivies)] or [_("toutes les dates")]
    sujet, *passees = dites if demande.comparaison == ECART else [formater_liste(dites[::-1])]
    texte = " vs ".join([sujet, *passees, *demande.contre]) if references else sujet
    return ", ".join([texte, *(dire(p) for p in demande.periodes if p not in suivies)])
