"""Chooses a chart from the shape of a result."""

from dataclasses import dataclass
from typing import Any, Literal

from agent.resultats.entete import Entete

Genre = Literal["barres", "ligne", "aires", "nuage", "chiffre", "cascade"]
SERIES_MAX = 15
_POINTS_POUR_UN_NUAGE = 15
_BARRES_SOUS_UN_TAUX = 36


@dataclass(frozen=True)
class Forme:
    """Fields are column positions. Several `y` are drawn as series."""

    genre: Genre
    y: tuple[int, ...]
    x: int | None = None
    serie: int | None = None
    # A rate, drawn against a second axis.
    taux: int | None = None


def _distinctes(lignes: list[list[Any]], *positions: int) -> int:
    return len({tuple(str(ligne[position]) for position in positions) for ligne in lignes})


def choisir_forme(
    lignes: list[list[Any]], entetes: list[Entete], ecartees: set[int]
) -> Forme | None:
    """None when a chart would mislead or say nothing. `ecartees` are never drawn."""
    mesures, temps, axes = (
        [i for i, entete in enumerate(entetes) if entete.role == role and i not in ecartees]
        for role in ("mesure", "temps", "axe")
    )
    if not mesures or not lignes:
        return None
    if len(lignes) == 1:
        comparees = [entete.compare[0] for entete in entetes if entete.compare]
        return Forme("chiffre", tuple(dict.fromkeys(comparees or mesures))[:4])
    if entetes[mesures[-1]].cascade:
        return Forme("cascade", (mesures[-1],), 0)
    variables = [i for i in temps + axes if _distinctes(lignes, i) > 1]
    x, serie = _reperes(lignes, variables)
    grandeurs = [i for i in mesures if entetes[i].unite != "%"]
    dans_le_temps = x in temps
    nombreux = len(lignes) >= _POINTS_POUR_UN_NUAGE and serie is None and not dans_le_temps
    y = _comparables(entetes, mesures) if serie is None else (mesures[0],)
    if x is None:
        return Forme("nuage", (mesures[1],), mesures[0]) if len(mesures) > 1 else None
    if nombreux and len(grandeurs) == 2 and len(y) == 1:
        return Forme("nuage", (grandeurs[1],), grandeurs[0])
    parts = [i for i in mesures if entetes[i].unite == "%" and not entetes[i].signee]
    if grandeurs and parts and serie is None and _distinctes(lignes, x) <= _BARRES_SOUS_UN_TAUX:
        return Forme("barres", _comparables(entetes, grandeurs), x, taux=parts[0])
    periodes = _distinctes(lignes, x)
    return Forme("ligne" if dans_le_temps and periodes > 2 else "barres", y, x, serie)


def _reperes(lignes: list[list[Any]], variables: list[int]) -> tuple[int | None, int | None]:
    """One column, or two, that tell the rows apart: marks must never pile up unseen."""
    for x in variables:
        if _distinctes(lignes, x) == len(lignes):
            return x, None
    for x in variables:
        for serie in variables:
            if _distinctes(lignes, serie) <= SERIES_MAX and _distinctes(lignes, x, serie) == len(
                lignes
            ):
                return x, serie
    return None, None


def _comparables(entetes: list[Entete], mesures: list[int]) -> tuple[int, ...]:
    """Measures share an axis only when they are known to share a unit."""
    faces = [entete.compare for entete in entetes if entete.compare]
    cotes = [i for face in faces if face[0] == faces[0][0] for i in face if i in mesures]
    if cotes:
        return tuple(dict.fromkeys(cotes))
    unite = entetes[mesures[0]].unite
    return tuple(i for i in mesures if entetes[i].unite == unite)[:2] if unite else (mesures[0],)
