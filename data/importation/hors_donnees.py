"""Finds the rows under a header that are not data: notes, totals and repeated headers."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from data.importation.colonnes import ColonneBrute, Rangs, peut_contenir, rangs_vrais
from data.importation.disposition import Ligne, Tableau, lire_lignes
from data.importation.modeles import Grille
from data.importation.nombres import convertir_nombres, formes_de_nombre
from data.texte import plier

_NOTES_MAX = 60
_TOTAUX_MAX = 2000
_COLONNES_DE_LIBELLE = 4
_NOTE = re.compile(
    r"""(sources?|notes?|champs?|lecture|remarques?|legende|unites?|definitions?|avertissement
        |n\.?b\.?|nombre\ de\ lignes|\w{1,3}\.?(\w\.)?)(\ de\ lecture|\ \d)?\s*:
    | \*+\s*\w | \(\w{1,2}\)\s*\S | \d[.)]\s+\w+\ \w+\ \w+ | © | ``` | \#\  | [-=_]{3}
    | \(?\d+\ (lignes?|rows?|enregistrements?|records?)\b | page\ \d | fin\ d[eu]\ (fichier|rapport)
    | (edite|exporte|genere|imprime|extrait|mise?\ a\ jour|generated|exported)e?\ (le|on|du|par)\b
    """,
    re.VERBOSE,
)
_TOTAL = r"(?i)^(sous[- ]?|sub-? ?|grand )?tota(l|ux)\b|\btotal$"
# These are as often plain values: only their figures can show them to be totals.
_TOTAL_POSSIBLE = rf"{_TOTAL}|^ensemble( d[eu]s? .*)?$|^france\b"
_TOTAL_SEUL = r"(sous.?)?tota(l|ux)( general)?\W*|ensemble|france( metropolitaine| entiere)?"
_INDICES = ("otal", "OTAL", "otaux", "OTAUX", "nsemble", "NSEMBLE", "France", "FRANCE")


def notes_finales(grille: Grille, tableau: Tableau) -> list[Ligne]:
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
        seule = len(ligne) == 1 < largeur and not ligne.valeurs
        # A label and its value, or a sentence that the separator cut.
        hors_format = len(ligne) <= min(2, largeur - 1) or ligne.rang in grille.irregulieres
        if _NOTE.match(plier(texte)) and (hors_format or a_l_ecart or deplacee or texte[-1] == ":"):
            notes = fin[index:]
        elif not seule:
            break
        elif a_l_ecart or deplacee or (position == bord and len(texte.split()) > 7):
            notes = fin[index:]
    return notes


def entetes_repetes(grille: Grille, tableau: Tableau, rangs: Rangs) -> Rangs:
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


def totaux(grille: Grille, tableau: Tableau, rangs: Rangs) -> tuple[list[int], list[int]]:
    """The total rows, which would double every sum, and the rows that only look like them."""
    if len(rangs) < 2:
        return [], []
    libelles = _libelles_de_total(grille, rangs)
    avant_derniere, derniere = lire_lignes(grille, rangs[-2:])
    for texte in derniere.cellules.values():
        if re.search(_TOTAL, texte):
            libelles.setdefault(derniere.rang, texte)
    if not derniere.libelles and min(derniere.cellules) > min(avant_derniere.cellules):
        libelles[derniere.rang] = ""
    if not libelles or len(libelles) > _TOTAUX_MAX:
        return [], sorted(rang for rang, texte in libelles.items() if re.search(_TOTAL, texte))
    lignes = {ligne.rang: ligne for ligne in lire_lignes(grille, sorted(libelles))}
    usuelles = _colonnes_usuelles(grille, [rang for rang in rangs[:50] if rang not in libelles])
    descriptives = {position for position in usuelles if tableau.typees.get(position) != "nombre"}
    # A row described as fully as the others is about someone, such as the firm `Total Gaz`.
    libelles = {
        rang: texte
        for rang, texte in libelles.items()
        if len(descriptives) < 2
        or not descriptives <= lignes[rang].cellules.keys()
        or re.fullmatch(_TOTAL_SEUL, plier(texte))
    }
    annonces = [rang for rang, texte in libelles.items() if re.search(_TOTAL, texte)]
    # In a tidy table, `Total` is one of a column's values, on rows as full as the others.
    repetes = Counter(libelles.values())
    candidats = [
        rang
        for rang in sorted(libelles)
        if repetes[libelles[rang]] == 1 or not usuelles <= lignes[rang].cellules.keys()
    ]
    surs = _sommes_verifiees(grille, tableau, rangs, candidats) if candidats else set()
    for rang in set(annonces).intersection(candidats):
        creuse = not descriptives <= lignes[rang].cellules.keys()
        deplace = lignes[rang].libelles & tableau.typees.keys()
        if deplace or (creuse and rang == derniere.rang):
            surs.add(rang)
    # A country's row is also one that people ask about, so it is only pointed out.
    pays = {rang for rang in candidats if plier(libelles[rang]).startswith("france")}
    pays = pays if pays & surs else set()
    return sorted(surs - pays), sorted(set(annonces) - surs | pays)


def _libelles_de_total(grille: Grille, rangs: Rangs) -> dict[int, str]:
    libelles: dict[int, str] = {}
    for colonne in grille.cellules.columns[:_COLONNES_DE_LIBELLE]:
        if not peut_contenir(colonne, *_INDICES):
            continue
        trouves = np.intersect1d(
            rangs_vrais(pc.match_substring_regex(colonne, _TOTAL_POSSIBLE)), rangs, True
        )
        if len(trouves) > _TOTAUX_MAX:
            annonces = rangs_vrais(pc.match_substring_regex(colonne, _TOTAL))
            trouves = np.intersect1d(trouves, annonces, True)[: _TOTAUX_MAX + 1]
        libelles |= dict(zip(trouves.tolist(), colonne.take(trouves).to_pylist(), strict=True))
    return libelles


def _colonnes_usuelles(grille: Grille, rangs: list[int]) -> set[int]:
    lignes = lire_lignes(grille, rangs)
    comptes = Counter(position for ligne in lignes for position in ligne.cellules)
    return {position for position, compte in comptes.items() if 2 * compte > len(lignes)}


def _sommes_verifiees(
    grille: Grille, tableau: Tableau, rangs: Rangs, candidats: list[int]
) -> set[int]:
    """Those whose figure, in some column, sums the rows around them."""
    places = np.searchsorted(rangs, candidats)
    surs: set[int] = set()
    for nombres in _colonnes_de_nombres(grille, tableau, rangs):
        annonces = nombres[places]
        nombres[places] = 0
        cumuls, comptes = np.cumsum(nombres), np.cumsum(nombres != 0)
        bornes = [0, *places, len(rangs) - 1]
        for index, (place, annonce) in enumerate(zip(places, annonces, strict=True)):
            # Since the start, since the last total, in all, and up to the next total.
            for debut, fin in (
                (-1, place),
                (bornes[index] if index else -1, place),
                (-1, len(rangs) - 1),
                (place, bornes[index + 2]),
            ):
                somme = cumuls[fin] - (cumuls[debut] if debut >= 0 else 0)
                termes = comptes[fin] - (comptes[debut] if debut >= 0 else 0)
                # Each term may have been rounded. One term alone proves little.
                assez = termes > 1 or (index and len(surs))
                if annonce and assez and abs(somme - annonce) <= 1e-4 * abs(annonce):
                    surs.add(candidats[index])
        if len(surs) == len(candidats):
            break
    return surs


def _colonnes_de_nombres(
    grille: Grille, tableau: Tableau, rangs: Rangs
) -> Iterator[NDArray[np.float64]]:
    """Each column of numbers, once for each way of reading its doubtful values."""
    for position, nature in tableau.typees.items():
        if nature != "nombre":
            continue
        colonne = ColonneBrute("", extraire(grille.cellules[position], rangs), rangs)
        formes = formes_de_nombre(colonne)
        for marque in ",." if any(lue.marque_douteuse for lue in formes.values()) else ",":
            nombres = convertir_nombres(colonne, formes, marque).cast(pa.float64(), safe=False)
            yield nombres.fill_null(0).to_numpy().copy()


def extraire(colonne: pa.ChunkedArray, rangs: Rangs) -> pa.ChunkedArray:
    """Those rows of a column, with no copy when they follow one another."""
    if not len(rangs) or rangs[-1] - rangs[0] + 1 == len(rangs):
        return colonne.slice(rangs[0] if len(rangs) else 0, len(rangs))
    gardees = np.zeros(len(colonne), bool)
    gardees[rangs] = True
    return colonne.filter(gardees)
