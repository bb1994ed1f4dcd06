"""Small files built in memory, and read as an import would."""

import io
from dataclasses import dataclass

import openpyxl

from data.importation.lecture import lire_octets
from data.importation.modeles import Options


@dataclass
class Lu:
    noms: list
    types: list
    lignes: list
    remarques: str


def lecture(contenu, nom="essai.csv", **options):
    octets = contenu.encode() if isinstance(contenu, str) else contenu
    return lire_octets(nom, octets, Options(**options))


def lire(contenu, **options):
    """The one table that the file holds."""
    lue = lecture(contenu, **options)
    (table,) = lue.tables
    return Lu(
        [colonne.nom for colonne in table.colonnes],
        [colonne.type for colonne in table.colonnes],
        list(zip(*(colonne.valeurs.to_pylist() for colonne in table.colonnes), strict=True)),
        "\n".join(map(str, lue.remarques)),
    )


def classeur(retouche=None, **feuilles):
    """An .xlsx file; `retouche` receives the openpyxl workbook."""
    livre = openpyxl.Workbook()
    livre.remove(livre.active)
    for nom, lignes in feuilles.items():
        feuille = livre.create_sheet(nom)
        for ligne in lignes:
            feuille.append(ligne)
    if retouche:
        retouche(livre)
    octets = io.BytesIO()
    livre.save(octets)
    return octets.getvalue()
