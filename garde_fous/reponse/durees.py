"""Whether a length of time is one that a query looks back on or covers."""

from collections.abc import Iterator
from datetime import date

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.tableau import ResultatLu
from garde_fous.reponse.verdict import Justification

_JOURS = {"day": 1, "week": 7, "month": 365.25 / 12, "quarter": 365.25 / 4, "year": 365.25}
_ECART = 0.1


def source_de_duree(
    nombre: NombreEcrit, tableau: ResultatLu, aujourdhui: date
) -> Justification | None:
    duree = mots.DUREE.match(nombre.apres)
    if not duree or nombre.unite or nombre.code:
        return None
    unite = _JOURS[str(duree.lastgroup)]

    def vaut(jours: float) -> bool:
        exacte = jours / unite
        return any(
            abs(lue - exacte) <= min(pas / 2, exacte * _ECART) for lue, pas in nombre.lectures
        )

    decalages = mots.DECALAGE_SQL.findall(tableau.execution.requete.lower())
    reculs = (int(combien) * _JOURS[pas] for combien, pas in decalages)
    if not mots.EN_MOYENNE.match(nombre.apres, duree.end()) and any(map(vaut, reculs)):
        return tableau.source("requete")
    if not mots.MESURE_DE_DUREE.search(nombre.avant) and any(
        map(vaut, _etendues(nombre, tableau, aujourdhui))
    ):
        return tableau.source("requete")
    return None


def _etendues(nombre: NombreEcrit, tableau: ResultatLu, aujourdhui: date) -> Iterator[int]:
    """In days: the filter's range, up to today or whole, and that of the result's own dates."""
    if not (nombre.nuance or mots.PENDANT_UNE_DUREE.search(nombre.avant)):
        return
    if etendue := tableau.requete.filtres.etendue:
        yield etendue.jours
        yield (min(etendue.dernier, aujourdhui) - etendue.premier).days + 1
    periodes = [periode for periode, _ in tableau.periodes if periode.datee]
    if periodes and tableau.total == len(tableau.lignes) and not tableau.coupe:
        premiere, derniere = min(periodes), max(periodes)
        yield (derniere.dernier - premiere.premier).days + 1
        if nombre.avant.endswith(("en ", "in ")):
            yield (derniere.premier - premiere.premier).days
