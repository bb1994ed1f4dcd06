"""Names and describes columns, from the rows of their header."""

import re
import unicodedata
from collections.abc import Sequence

from data.annotations import Annotation
from data.importation.colonnes import enumerer
from data.importation.disposition import Ligne, ZoneDeDonnees
from data.importation.modeles import Grille, Remarque
from data.importation.unites import unite_ecrite
from data.langue import _

_LONGUEUR_NOM = 200


def nommer_colonnes(
    grille: Grille, tableau: ZoneDeDonnees
) -> tuple[dict[int, str], dict[int, Annotation]]:
    """The names that the header gives, and what else it says of each column, by position."""
    lignes = _etendre_les_groupes(grille, tableau.entete)
    couvertes = {position for ligne in lignes for position in ligne}
    # A row that tells every column apart names them alone; the others then describe them.
    suffisantes = [
        etendue
        for etendue, ligne in zip(lignes, tableau.entete, strict=True)
        if len(set(ligne.cellules.values())) == len(couvertes) and not ligne.valeurs
    ]
    nommantes = suffisantes[:1] or lignes
    noms = _reunir(nommantes)
    descriptives = [ligne for ligne in lignes if ligne not in nommantes]
    for ligne in tableau.precisions:
        libelles = {position: ligne.cellules[position].strip("()[]") for position in ligne.libelles}
        if len(tableau.precisions) == 1 or ligne.unites:
            descriptives.append(libelles)
        else:
            noms = libelles | noms
    unites = {
        position: unite
        for ligne in descriptives
        for position, texte in ligne.items()
        if position in tableau.typees and (unite := unite_ecrite(texte))
    }
    textes = _reunir(
        [{p: t for p, t in ligne.items() if not unite_ecrite(t)} for ligne in descriptives]
    )
    return noms, {
        position: Annotation(texte=textes.get(position, ""), unite=unites.get(position, ""))
        for position in textes.keys() | unites.keys()
    }


def _etendre_les_groupes(grille: Grille, entete: Sequence[Ligne]) -> list[dict[int, str]]:
    """Repeats a group's name over each of its columns."""
    etendues = []
    frontieres: set[int] = set()
    for index, ligne in enumerate(entete):
        dessous = {position for autre in entete[index + 1 :] for position in autre.cellules}
        fusionnee = any(rang == ligne.rang for rang, _position in grille.fusions)
        frontieres |= ligne.cellules.keys()
        etendue: dict[int, str] = {}
        for position, texte in ligne.cellules.items():
            fin = grille.fusions.get((ligne.rang, position), position) if dessous else position
            # A text file keeps no merges: a group's name then runs up to the next one.
            while not fusionnee and {position, fin + 1} <= dessous and fin + 1 not in frontieres:
                fin += 1
            etendue |= dict.fromkeys(range(position, fin + 1), texte)
        etendues.append(etendue)
    return etendues


def _reunir(lignes: Sequence[dict[int, str]]) -> dict[int, str]:
    return {
        position: " ".join(dict.fromkeys(ligne[position] for ligne in lignes if position in ligne))
        for position in set().union(*lignes)
    }


def noms_uniques(ecrits: Sequence[str], remarques: list[Remarque]) -> list[str]:
    """Names as written, on one line. SQL does not tell `Nom` from `NOM`."""
    propres = [
        " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", unicodedata.normalize("NFC", nom)).split())
        for nom in ecrits
    ]
    reserves = {nom.casefold() for nom in propres}
    pris: set[str] = set()
    noms = []
    for position, propre in enumerate(propres, 1):
        nom = racine = propre[:_LONGUEUR_NOM].rstrip() or f"colonne_{position}"
        suffixe = 1
        while nom.casefold() in pris or (nom != propre and nom.casefold() in reserves):
            suffixe += 1
            nom = f"{racine}_{suffixe}"
        pris.add(nom.casefold())
        noms.append(nom)
    if changes := [nom for nom, propre in zip(noms, propres, strict=True) if nom != propre]:
        message = _("Noms donnés aux colonnes sans nom, en double ou trop longues : {noms}.")
        remarques.append(Remarque(message.format(noms=enumerer(changes))))
    return noms
