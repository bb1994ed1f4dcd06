"""Numbers that explain how a result was obtained, and claim nothing about the data."""

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.mentions import annee
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.tableau import ResultatLu

_PETIT_NOMBRE = 6
# What formulas are made of: nothing, one, a pair, a percentage.
_NEUTRES = (0, 1, 2, 100)
_PRECISIONS = (0.001, 0.01, 0.1, 1, 10, 100, 1000)


def tournure(nombre: NombreEcrit, tableaux: list[ResultatLu]) -> bool:
    """Wording that only looks like a figure: `N-1`, `2 décimales`, `les deux`, `à 0,1 près`."""
    tables = any(len(tableau.execution.tables) == nombre.valeur for tableau in tableaux)
    petit, lettres = nombre.nu and nombre.valeur <= _PETIT_NOMBRE, nombre.en_lettres
    amont = nombre.texte.net[: nombre.debut][-20:]
    precision = mots.PRECISION_AVANT.search(amont) or mots.PRECISION_APRES.match(nombre.apres)
    return bool(
        mots.SIGLE.fullmatch(nombre.code)
        or _propose(nombre)
        or (precision and any(map(nombre.vaut, _PRECISIONS)))
        or (petit and nombre.valeur <= 1 and nombre.nuance == "plus")
        or (nombre.unite == "rang" and nombre.valeur <= 2 and mots.INDEFINI.search(nombre.avant))
        or (petit and mots.METHODE_APRES.match(nombre.apres))
        or (petit and (lettres or tables) and mots.VOCABULAIRE_SQL.match(nombre.apres))
        or (petit and nombre.valeur == 2 and mots.DETERMINANT.search(nombre.avant) and lettres)
    )


def _propose(nombre: NombreEcrit) -> bool:
    """A year, a duration or a ranking offered as the next question."""
    an = annee(nombre) and not mots.PLURIEL.match(nombre.apres)
    option = an or mots.DUREE.search(nombre.apres) or mots.PALMARES_AVANT.search(nombre.avant)
    offre = nombre.nu and mots.OFFRE.search(nombre.texte.phrase(nombre.debut))
    return bool(offre and option) and not mots.CONSTAT.search(nombre.avant)


def explique(nombre: NombreEcrit, tableau: ResultatLu) -> bool:
    """`multiplié par 100`, `compte pour 1, sinon 0`, the half on each side of a median."""
    operation = nombre.unite == "fois" or mots.OPERATION_AVANT.search(nombre.avant)
    if operation and any(map(nombre.vaut, tableau.operandes)):
        return True
    if (nombre.unite, nombre.valeur) in (("%", 50), ("rang", 50), ("part", 0.5)):
        mediane = mots.MEDIANE.search(tableau.execution.requete.lower())
        return bool(mediane and mots.PARTAGE.search(nombre.apres)) and not nombre.nuance
    compte = mots.PLURIEL.match(nombre.apres) and not mots.HYPOTHESE.search(nombre.avant)
    if nombre.unite or compte or mots.CONSTAT.search(nombre.avant):
        return False
    methode = mots.METHODE.search(nombre.texte.phrase(nombre.debut))
    return bool(methode) and any(map(nombre.vaut, _NEUTRES))
