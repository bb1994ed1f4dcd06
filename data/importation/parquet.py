"""Reads a Parquet file. It declares its types, so they are mapped and never guessed."""

from collections.abc import Mapping

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from data.importation import limites
from data.importation.colonnes import ColonneBrute, calculer, nettoyer
from data.importation.modeles import ColonneLue, ErreurImport, Remarque
from data.importation.noms import noms_uniques
from data.langue import _


def lire_parquet(octets: bytes, remarques: list[Remarque]) -> list[ColonneLue]:
    try:
        fichier = pyarrow.parquet.ParquetFile(pa.py_buffer(octets))
        meta = fichier.metadata
        limites.verifier_dimensions(meta.num_rows, meta.num_columns)
        poids = sum(meta.row_group(index).total_byte_size for index in range(meta.num_row_groups))
        limites.verifier_decompression(poids, limites.OCTETS_PARQUET_MAX)
        table = fichier.read()
        # Each field of a structure becomes a column, which can be queried and masked on its own.
        while any(pa.types.is_struct(champ.type) for champ in table.schema):
            table = table.flatten()
        noms = noms_uniques(table.column_names, remarques)
        return [_convertir(*paire, remarques) for paire in zip(noms, table.columns, strict=True)]
    except (pa.ArrowException, OSError, duckdb.Error) as cause:
        raise ErreurImport(
            "illisible",
            _("Ce fichier Parquet est illisible ({cause}).").format(cause=cause),
            _("Exportez-le à nouveau."),
        ) from cause


def _convertir(nom: str, valeurs: pa.ChunkedArray, remarques: list[Remarque]) -> ColonneLue:
    def signaler(message: str, **champs: object) -> None:
        remarques.append(Remarque(message.format(colonne=nom, **champs)))

    if pa.types.is_dictionary(valeurs.type):
        valeurs = valeurs.cast(valeurs.type.value_type)
    sorte = valeurs.type
    if pa.types.is_boolean(sorte):
        return ColonneLue(nom, "booleen", valeurs)
    if pa.types.is_integer(sorte):
        # Widened, or the product of two small integers would overflow.
        large = sorte == pa.uint64() and (pc.max(valeurs).as_py() or 0) >= 2**63
        return ColonneLue(nom, "entier", valeurs if large else valeurs.cast(pa.int64()))
    if pa.types.is_decimal(sorte) and sorte.precision <= 38:
        return ColonneLue(nom, "decimal", valeurs.cast(pa.decimal128(38, sorte.scale)))
    if pa.types.is_floating(sorte) or pa.types.is_decimal(sorte):
        # Through text, so that the single-precision 19.9 does not become 19.899999618.
        nombres = valeurs if sorte == pa.float64() else valeurs.cast(pa.string()).cast(pa.float64())
        finis = pc.if_else(pc.is_finite(nombres), nombres, None)
        if finis.null_count > valeurs.null_count:
            signaler(_("« {colonne} » : les valeurs NaN ou infinies sont laissées vides."))
        return ColonneLue(nom, "decimal", finis)
    if pa.types.is_date(sorte):
        return ColonneLue(nom, "date", valeurs.cast(pa.date32()))
    if pa.types.is_timestamp(sorte):
        if sorte.tz:
            signaler(
                _("« {colonne} » : les heures sont celles du fuseau {fuseau}."), fuseau=sorte.tz
            )
        locales = pc.local_timestamp(valeurs)
        return ColonneLue(nom, "horodatage", locales.cast(pa.timestamp("us"), safe=False))
    if pa.types.is_nested(sorte):
        signaler(_("« {colonne} » contient des listes ou des objets, gardés en texte JSON."))
        return ColonneLue(nom, "texte", calculer("to_json(v)::VARCHAR", valeurs))
    return ColonneLue(nom, "texte", calculer("v::VARCHAR", valeurs))


def a_retyper(colonnes: list[ColonneLue], imposes: Mapping[str, object]) -> list[ColonneBrute]:
    """The columns that were given another type, back as text."""
    return [
        ColonneBrute(
            colonne.nom,
            nettoyer(calculer("v::VARCHAR", colonne.valeurs)),
            np.arange(len(colonne.valeurs)) + 1,
            fractionnaire=colonne.type == "decimal",
        )
        for colonne in colonnes
        if imposes.get(colonne.nom, colonne.type) != colonne.type
    ]
