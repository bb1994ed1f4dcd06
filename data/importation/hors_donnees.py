"""Finds the notes and the repeated headers that stand among a table's rows."""

import re

import numpy as np
import pyarrow.compute as pc

from data.importation.colonnes import Rangs
from data.importation.disposition import Ligne, ZoneDeDonnees, lire_lignes
from data.importation.modeles import Grille
from data.texte import plier

_NOTES_MAX = 60
_NOTE = re.compile(
    r"""(sources?|notes?|champs?|lecture|remarques?|legende|unites?|definitions?|avertissement
        |n\.?b\.?|nombre\ de\ lignes|\w{1,3}\.?(\w\.)?)(\ de\ lecture|\ \d)?\s*:
    | \*+\s*\w | \(\w{1,2}\)\s*\S | \d[.)]\s+\w+\ \w+\ \w+ | © | ``` | \#\  | [-=_]{3}
    | \(?\d+\ (lignes?|rows?|enregistrements?|records?)\b | page\ \d | fin\ d[eu]\ (fichier|rapport)
    | (edite|exporte|genere|imprime|extrait|mise?\ a\ jour|generated|exported)e?\ (le|on|du|par)\b
    """,
    re.VERBOSE,
)


def notes_finales(grille: Grille, tableau: ZoneDeDonnees) -> list[Ligne]:
    """Climbs from the last row, and stops at the first that may be data."""
    fin = lire_lignes(grille, tableau.donnees[-_NOTES_MAX - 1 :])
    bord = min(min(ligne.cellules) for ligne in fin)
    largeur = max(map(len, [*tableau.entete, fin[0]]))
    notes: list[Ligne] = []
    for index in range(len(fin) - 1, 0, -1):
        ligne = fin[index]
        position, texte = next(iter(ligne.cellules.items()))
        a_l_ecart = ligne.rang > fin[index - 1].rang + 1
        # Words where the column holds numbers or dates.
        deplacee = position in ligne.libelles & tableau.typees.keys()
        # Below the table and beyond its last column, even a number is no part of it.
        egaree = a_l_ecart and position > max(max(a.cellules) for a in [*tableau.entete, fin[0]])
        seule = egaree or (len(ligne) == 1 < largeur and not ligne.valeurs)
        # A label and its value, or a sentence that the separator cut.
        hors_format = len(ligne) <= min(2, largeur - 1) or ligne.rang in grille.irregulieres
        if _NOTE.match(plier(texte)) and (hors_format or a_l_ecart or deplacee or texte[-1] == ":"):
            notes = fin[index:]
        elif not seule:
            break
        elif a_l_ecart or deplacee or (position == bord and len(texte.split()) > 7):
            notes = fin[index:]
    return notes


def entetes_repetes(grille: Grille, tableau: ZoneDeDonnees, rangs: Rangs) -> Rangs:
    """Exports put end to end, or printed by pages."""
    repetes = np.zeros(len(rangs), bool)
    for ligne in tableau.entete:
        pareilles = np.ones(len(rangs), bool)
        for position, texte in ligne.cellules.items():
            if pareilles.any():
                egales = pc.equal(grille.cellules[position], texte).fill_null(False)
                pareilles &= egales.to_numpy()[rangs]
        repetes |= pareilles & (len(ligne) > 1 or bool(tableau.typees))
    return rangs[repetes]
