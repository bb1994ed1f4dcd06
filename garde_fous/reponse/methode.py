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
    petit = nombre.nu and nombre.valeur <= _PETIT_NOMBRE
    amont = nombre.texte.net[: nombre.debut][-20:]
    precision = mots.PRECISION_AVANT.search(amont) or mots.PRECISION_APRES.match(nombre.apres)
    return bool(
        mots.SIGLE.fullmatch(nombre.code)
        or _propose(nombre)
        or (precision and any(map(nombre.vaut, _PRECISIONS)))
        or (petit and nombre.valeur <= 1 and nombre.nuance == "plus")
        or (nombre.unite == "rang" and nombre.valeur <= 2 and mots.INDEFINI.search(nombre.avant))
        or (petit and mots.METHODE_APRES.match(nombre.apres))
        or (petit and (nombre.en_lettres or tables) and mots.VOCABULAIRE_SQL.match(nombre.apres))
        or (petit and nombre.en_lettres and nombre.valeur == 2 and _determine(nombre))
    )


def _propose(nombre: NombreEcrit) -> bool:
    """A year, a duration or a ranking offered as the next question."""
    if not nombre.nu or not mots.OFFRE.search(nombre.texte.phrase(nombre.debut)):
        return False
    apres = mots.AUTRE_CHOIX.sub("", nombre.apres, count=1)
    option = (
        (annee(nombre) and not mots.PLURIEL.match(apres))
        or mots.DUREE.match(apres)
        or mots.PALMARES_AVANT.search(nombre.avant)
    )
    return bool(option) and not mots.CONSTAT.search(nombre.avant)


def _determine(nombre: NombreEcrit) -> bool:
    return bool(mots.DETERMINANT.search(nombre.avant))


def explique(nombre: NombreEcrit, tableau: ResultatLu) -> bool:
    return _operande(nombre, tableau) or _neutre(nombre) or _mediane(nombre, tableau)


def _operande(nombre: NombreEcrit, tableau: ResultatLu) -> bool:
    """`multiplié par 100`."""
    operandes = {
        operande
        for colonne in tableau.colonnes
        if colonne.formule.lit_les_donnees
        for operande in colonne.formule.facteurs | colonne.formule.diviseurs
    }
    annonce = nombre.unite == "fois" or mots.OPERATION_AVANT.search(nombre.avant)
    return bool(annonce) and any(map(nombre.vaut, operandes))


def _neutre(nombre: NombreEcrit) -> bool:
    """`compte pour 1, sinon 0`, in a sentence about the method."""
    if nombre.unite or nombre.code or not any(map(nombre.vaut, _NEUTRES)):
        return False
    compte = mots.PLURIEL.match(nombre.apres) and not mots.HYPOTHESE.search(nombre.avant)
    if compte or mots.CONSTAT.search(nombre.avant):
        return False
    return bool(mots.METHODE.search(nombre.texte.phrase(nombre.debut)))


def _mediane(nombre: NombreEcrit, tableau: ResultatLu) -> bool:
    """Half of the rows lie on each side of a median, whatever the data."""
    moitie = (nombre.unite, nombre.valeur) in (("%", 50), ("rang", 50), ("part", 0.5))
    if not moitie or nombre.nuance or not mots.MEDIANE.search(tableau.execution.requete.lower()):
        return False
    return bool(mots.PARTAGE.search(nombre.apres))
