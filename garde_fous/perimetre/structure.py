"""Turns a catalogue into the `Structure` that the rest of Vigie reads."""

from collections.abc import Mapping
from dataclasses import replace

from data.structure import CleEtrangere, Structure, Table
from garde_fous.catalogue import CatalogueDuMoteur, CleDeclaree, Objet
from garde_fous.perimetre.tables import Perimetre


def structure_autorisee(perimetre: Perimetre) -> Structure:
    # While a view is locked, nothing tells which of its columns are masked.
    tables = [table for table in perimetre.tables if not table.obstacle]
    return _structure(
        perimetre.catalogue,
        {table.objet: table.nom for table in tables},
        {table.objet: table.masquees for table in tables},
    )


def structure_complete(catalogue: CatalogueDuMoteur) -> Structure:
    noms = {objet: catalogue.nom_court(objet) for objet in catalogue.objets if not objet.partition}
    return _structure(catalogue, noms, dict.fromkeys(noms, frozenset()))


def _structure(
    catalogue: CatalogueDuMoteur, noms: Mapping[Objet, str], masques: Mapping[Objet, frozenset[str]]
) -> Structure:
    cle = catalogue.cle
    cibles = {(cle(objet.schema), cle(objet.nom)): objet for objet in noms}

    def visibles(objet: Objet, colonnes: tuple[str, ...]) -> tuple[str, ...]:
        """As the table spells them; nothing if one of them is masked or absent."""
        connues = {cle(c.nom): c.nom for c in objet.colonnes if c.nom not in masques[objet]}
        trouvees = tuple(connues[cle(nom)] for nom in colonnes if cle(nom) in connues)
        return trouvees if len(trouvees) == len(colonnes) else ()

    def cle_etrangere(objet: Objet, lien: CleDeclaree) -> CleEtrangere | None:
        # A key towards a hidden table would reveal its name.
        if not (cible := cibles.get((cle(lien.schema), cle(lien.table)))):
            return None
        depart = visibles(objet, lien.colonnes)
        arrivee = visibles(cible, lien.colonnes_cibles or cible.cle_primaire)
        complete = depart and len(depart) == len(arrivee)
        return CleEtrangere(depart, noms[cible], arrivee) if complete else None

    tables = tuple(
        Table(
            nom=nom,
            reference=catalogue.reference(objet),
            colonnes=tuple(replace(c, masquee=c.nom in masques[objet]) for c in objet.colonnes),
            cle_primaire=visibles(objet, objet.cle_primaire),
            cles_etrangeres=tuple(filter(None, (cle_etrangere(objet, x) for x in objet.liens))),
            vue=objet.vue,
            description=objet.description,
        )
        for objet, nom in noms.items()
    )
    return Structure(catalogue.dialecte, tables)
