"""Tells a result's measures from its axes and dates, and writes its cells for a reader."""

import re
from dataclasses import replace
from datetime import date, datetime
from typing import Any, Literal

from agent.resultats.entete import Entete
from data.formats import decimales_communes, formater_date, formater_instant, formater_nombre
from data.langue import _
from data.texte import libelle, plier
from garde_fous.resultat import Resultat

JOUR = re.compile(r"\d{4}-\d\d-\d\d")
MOIS = re.compile(r"\d{4}-(0[1-9]|1[0-2])")
INSTANT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*")
_PERIODE = re.compile(r"(19|20)\d\d(-?[TQSHW]\d\d?)?")
_NOM_DE_PERIODE = re.compile(
    r"(numero |num )?(an|annee|year|mois|month|trimestre|quarter|semaine|week|jour|day|heure|hour)"
    r"( (de |d |of )?\w+)?"
)
_NOM_DE_CODE = re.compile(r"(id|code|numero|siren|siret|rang|rank)( .*)?|.* (id|code)")


def est_un_nombre(valeur: object) -> bool:
    return isinstance(valeur, int | float) and not isinstance(valeur, bool)


def _role(nom: str, valeurs: list[Any]) -> Literal["mesure", "axe", "temps"]:
    if not valeurs:
        return "axe"
    if all(map(est_un_nombre, valeurs)):
        mots = plier(libelle(nom))
        if all(valeur == int(valeur) for valeur in valeurs):
            if _NOM_DE_PERIODE.fullmatch(mots):
                return "temps"
            if _NOM_DE_CODE.fullmatch(mots):
                return "axe"
        return "mesure"
    formes = (JOUR, MOIS, INSTANT, _PERIODE)
    return "temps" if any(all(f.fullmatch(str(v)) for v in valeurs) for f in formes) else "axe"


def decrire_colonnes(resultat: Resultat, connues: list[Entete]) -> list[Entete]:
    """`connues` come from the catalogue; free SQL has none. Labels come out distinct."""
    entetes = connues or [
        Entete(libelle(nom), _role(nom, [v for r in resultat["lignes"] if (v := r[i]) is not None]))
        for i, nom in enumerate(resultat["colonnes"])
    ]
    distinctes: dict[str, Entete] = {}
    for entete in entetes:
        nom = entete.libelle[:1].upper() + entete.libelle[1:]
        while nom in distinctes:
            nom += "′"
        distinctes[nom] = replace(entete, libelle=nom)
    return list(distinctes.values())


def decimales_des_colonnes(lignes: list[list[Any]], entetes: list[Entete]) -> list[int]:
    """A figure, its references and its gaps have the same."""
    decimales = [
        _decimales([r[i] for r in lignes if est_un_nombre(r[i])], entete)
        for i, entete in enumerate(entetes)
    ]
    familles: dict[int, set[int]] = {}
    for position, entete in enumerate(entetes):
        if entete.compare and entete.unite != "%":
            familles.setdefault(entete.compare[0], set()).update((position, *entete.compare))
        elif entete.cascade:
            chiffres = (i for i, e in enumerate(entetes) if e.role == "mesure" and not e.regroupe)
            familles[position] = {i for i in chiffres if entetes[i].unite == entete.unite}
    for famille in familles.values():
        communes = max(decimales[position] for position in famille)
        decimales = [communes if i in famille else siennes for i, siennes in enumerate(decimales)]
    return decimales


def _decimales(valeurs: list[float], entete: Entete) -> int:
    """In a comparison, a figure with no unit is written as money is: with two decimals or none."""
    decimales = decimales_communes(valeurs, entete.unite)
    return 2 if decimales and not entete.unite and (entete.signee or entete.serie) else decimales


def ecrire_cellule(valeur: Any, entete: Entete, decimales: int = 0) -> str:
    if entete.role == "mesure" and (valeur is None or est_un_nombre(valeur)):
        if entete.signee and valeur:
            # A sum of floats that should be nought rarely is.
            valeur = round(valeur, 2 if entete.unite == "%" else 8) or 0
        signe = "+" * (entete.signee and (valeur or 0) > 0)
        if valeur and not entete.unite and _decimales([valeur], entete) == 2:
            decimales = 2
        return signe + formater_nombre(valeur, entete.unite, decimales)
    if valeur is None:
        return _("(vide)")
    if isinstance(valeur, bool):
        return _("oui") if valeur else _("non")
    texte = str(valeur)
    return entete.valeurs.get(texte) or (_ecrire_date(texte) if entete.role == "temps" else texte)


def signe_de(valeur: Any) -> int:
    arrondie = round(valeur, 8) if est_un_nombre(valeur) else 0
    return (arrondie > 0) - (arrondie < 0)


def juger(ligne: list[Any], entetes: list[Entete], position: int) -> int:
    """1 for a gap that is good news, -1 for one that is bad, 0 for any other cell."""
    if not entetes[position].signee:
        return 0
    dits = (e.sens_des_valeurs.get(str(v)) for e, v in zip(entetes, ligne, strict=False))
    return signe_de(ligne[position]) * (entetes[position].sens or next(filter(None, dits), 0))


def lire_date(texte: str) -> datetime | None:
    """A day, a month or an instant, at the time of day that the source gives."""
    if not any(forme.fullmatch(texte) for forme in (JOUR, MOIS, INSTANT)):
        return None
    try:
        iso = f"{texte}-01" if MOIS.fullmatch(texte) else texte
        return datetime.fromisoformat(iso).replace(tzinfo=None)
    except ValueError:
        return None


def _ecrire_date(texte: str) -> str:
    if (instant := lire_date(texte)) is None:
        return texte
    if INSTANT.fullmatch(texte):
        return formater_instant(instant)
    jour: date = instant.date()
    return formater_date(jour, "MMM y" if MOIS.fullmatch(texte) else "d MMM y")
