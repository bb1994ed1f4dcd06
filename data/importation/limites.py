"""How much a file may hold. Past these, an import is refused before memory runs out."""

from data.formats import formater_nombre
from data.importation.modeles import ErreurImport
from data.langue import _

OCTETS_MAX = 2**30
OCTETS_CLASSEUR_MAX = 2**30
OCTETS_PARQUET_MAX = 8 * 2**30
COLONNES_MAX = 2_000
CELLULES_MAX = 500_000_000
# A sheet is read whole, one Python object a cell.
CELLULES_FEUILLE_MAX = 50_000_000


def _trop_grand(message: str, valeur: float, plafond: float) -> ErreurImport:
    return ErreurImport(
        "trop_grand",
        message.format(valeur=formater_nombre(valeur), plafond=formater_nombre(plafond)),
        _("Découpez le fichier, ou chargez-le dans une base DuckDB ou PostgreSQL."),
    )


def verifier_poids(octets: int) -> None:
    if octets > OCTETS_MAX:
        message = _("Le fichier pèse {valeur} Mo ; la limite est de {plafond} Mo.")
        raise _trop_grand(message, octets / 2**20, OCTETS_MAX / 2**20)


def verifier_decompression(octets: int, plafond: int) -> None:
    if octets > plafond:
        message = _("Décompressé, le fichier pèse {valeur} Mo ; la limite est de {plafond} Mo.")
        raise _trop_grand(message, octets / 2**20, plafond / 2**20)


def verifier_dimensions(lignes: int, colonnes: int, plafond: int = CELLULES_MAX) -> None:
    if colonnes > COLONNES_MAX:
        message = _("Le tableau a {valeur} colonnes ; la limite est de {plafond}.")
        raise _trop_grand(message, colonnes, COLONNES_MAX)
    if lignes * colonnes > plafond:
        message = _("Le tableau s'étend sur {valeur} cellules ; la limite est de {plafond}.")
        raise _trop_grand(message, lignes * colonnes, plafond)
