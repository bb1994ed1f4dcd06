"""Reads a cursor into plain JSON, within a number of rows and a size."""

import math
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from dateutil.relativedelta import relativedelta

from data.langue import _
from garde_fous.erreurs import RequeteRefusee
from garde_fous.moteurs.moteur import Curseur
from garde_fous.resultat import Avertissement

# A result may weigh a fixed allowance plus so much for each row asked for.
OCTETS_DE_BASE = 2 << 20
OCTETS_PAR_LIGNE = 1500
LOT = 1000


@dataclass
class LignesLues:
    colonnes: list[str] = field(default_factory=list)
    lignes: list[list[Any]] = field(default_factory=list)
    tronque: bool = False
    avertissements: list[Avertissement] = field(default_factory=list)


def lire_lignes(curseur: Curseur, lignes_max: int) -> LignesLues:
    lecture = LignesLues([str(colonne[0]) for colonne in curseur.description])
    lignes = lecture.lignes
    budget = OCTETS_DE_BASE + OCTETS_PAR_LIGNE * lignes_max
    # The spare row proves that there was more.
    while lot := curseur.fetchmany(demandees := min(LOT, lignes_max + 1 - len(lignes))):
        for brute in lot:
            if len(lignes) == lignes_max:
                lecture.tronque = True
                return lecture
            ligne = [v if type(v) in (str, int) else en_json(v) for v in brute]
            budget -= _poids(ligne)
            if budget < 0:
                return _couper(lecture)
            lignes.append(ligne)
        if len(lot) < demandees:
            break
    return lecture


def en_json(valeur: Any) -> Any:
    match valeur:
        case float():
            return valeur if math.isfinite(valeur) else None
        case None | str() | int():
            return valeur
        case Decimal():
            entier = valeur.is_finite() and int(valeur.as_tuple().exponent) >= 0
            return int(valeur) if entier and valeur.adjusted() < 100 else en_json(float(valeur))
        case date() | time():
            return valeur.isoformat()
        case timedelta():
            return _duree(valeur)
        case relativedelta():
            return _mois(valeur)
        case bytes() | bytearray() | memoryview():
            return "\\x" + valeur.hex()
        case list() | tuple():
            return [en_json(element) for element in valeur]
        case dict():
            return {str(en_json(cle)): en_json(element) for cle, element in valeur.items()}
    return str(valeur)


def _duree(duree: timedelta) -> str:
    """As the engines print it: `3 days 04:00:00`."""
    signe, duree = "-" if duree < timedelta() else "", abs(duree)
    reste = duree - timedelta(duree.days)
    jours = f"{signe}{duree.days} day{'s' * (duree.days > 1)}" if duree.days else ""
    heures = f"{signe}{'0' * (reste.seconds < 36_000)}{reste}" if reste or not jours else ""
    return f"{jours} {heures}".strip()


def _mois(duree: relativedelta) -> str:
    """Trino's intervals of months, as PostgreSQL prints them: `1 year 2 mons`."""
    parts = ((duree.years, "year"), (duree.months, "mon"))
    return " ".join(f"{n} {unite}{'s' * (n != 1)}" for n, unite in parts if n) or "00:00:00"


def _poids(valeurs: list[Any]) -> int:
    poids = 8 * len(valeurs)
    for valeur in valeurs:
        if type(valeur) is str:
            poids += len(valeur)
        elif type(valeur) is list:
            poids += _poids(valeur)
        elif type(valeur) is dict:
            poids += _poids([*valeur, *valeur.values()])
    return poids


def _couper(lecture: LignesLues) -> LignesLues:
    conseil = _("Demandez moins de colonnes, ou raccourcissez les textes avec substr.")
    if not lecture.lignes:
        message = _("Une seule ligne du résultat dépasse déjà la taille permise.")
        raise RequeteRefusee("resultat_trop_grand", message, conseil)
    message = _("Le résultat est trop volumineux : il est coupé après la ligne {nombre}.").format(
        nombre=len(lecture.lignes)
    )
    lecture.tronque = True
    lecture.avertissements.append(Avertissement("resultat_coupe", f"{message} {conseil}"))
    return lecture
