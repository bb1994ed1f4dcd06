"""What importing some files would do to a source: its tables' names, and their masks."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from data.configuration import Configuration, ReglagesSource
from data.edition import verifier_nom
from data.importation.colonnes import enumerer
from data.importation.depot import base_importee
from data.importation.lecture import designe, identifiant, nom_libre
from data.importation.modeles import ErreurImport, Lecture, Remarque, TableLue
from data.langue import _


@dataclass(frozen=True)
class Plan:
    source: str
    tables: tuple[TableLue, ...]
    # The tables of the source that these replace.
    remplacees: frozenset[str]
    # As `table.colonne`: masked in the source already, for their values, or on request.
    masques: list[str]
    # What happens to the source's table names; `remarques` includes these.
    consequences: tuple[Remarque, ...]
    remarques: tuple[Remarque, ...]


def sources_importees(reglages: Configuration) -> list[str]:
    return [nom for nom, source in reglages.sources.items() if source.base == base_importee(nom)]


def planifier(
    reglages: Configuration, source: str, lectures: Sequence[Lecture], masquer: Collection[str] = ()
) -> Plan:
    """`masquer` holds `colonne` or `table.colonne` names."""
    if source not in reglages.sources:
        verifier_nom(source, list(reglages.sources))
    elif source not in sources_importees(reglages):
        raise ErreurImport(
            "source_externe",
            _("La source « {nom} » est une base que Vigie ne modifie pas.").format(nom=source),
            _("Importez ces fichiers dans une source d'un autre nom."),
        )
    actuelle = reglages.sources.get(source) or ReglagesSource(base=base_importee(source))
    suites: list[Remarque] = []
    tables = _nommer([t for lecture in lectures for t in lecture.tables], actuelle, suites)
    remplacees = {table.nom for table in tables} & {*actuelle.fichiers, *actuelle.tables}
    if remplacees:
        message = _("Tables remplacées par leur nouvelle version : {noms}.")
        suites.append(Remarque(message.format(noms=enumerer(sorted(remplacees))), "--table"))
    _verifier_masques(_tous_les_masques(reglages, source), tables)
    colonnes = {f"{t.nom}.{c.nom}": c for t in tables for c in t.colonnes}
    anciens = couvertes(tables, actuelle.colonnes_masquees)
    sensibles = [nom for nom, c in colonnes.items() if c.sensible and nom not in anciens]
    choisis = colonnes_designees(masquer, [(t.nom, c.nom) for t in tables for c in t.colonnes])
    masques = list(dict.fromkeys([*anciens, *sensibles, *choisis]))
    proposes = [nom for nom, c in colonnes.items() if c.a_examiner and nom not in masques]
    remarques = (
        *(remarque for lecture in lectures for remarque in lecture.remarques),
        *suites,
        *remarques_de_masques(sensibles, proposes),
    )
    return Plan(source, tuple(tables), frozenset(remplacees), masques, tuple(suites), remarques)


def couvertes(tables: Sequence[TableLue], masques: Sequence[str]) -> list[str]:
    """The columns that these masks name, in any letter case and with or without their schema."""
    fins = [f".{masque}".casefold() for masque in masques]
    noms = (f"{table.nom}.{colonne.nom}" for table in tables for colonne in table.colonnes)
    return [nom for nom in noms if any(fin.endswith(f".{nom}".casefold()) for fin in fins)]


def colonnes_designees(
    designations: Iterable[str], colonnes: Sequence[tuple[str, str]]
) -> list[str]:
    """A name that matches nothing is an error: a misspelt mask would protect nothing."""
    trouvees = []
    for designation in designations:
        if not (visees := [f"{t}.{c}" for t, c in colonnes if designe(designation, t, c)]):
            raise ErreurImport(
                "colonne_inconnue",
                _("Aucune colonne ne s'appelle « {nom} ».").format(nom=designation),
                _("Les colonnes sont : {noms}.").format(
                    noms=enumerer([c for _t, c in colonnes], 40)
                ),
            )
        trouvees += visees
    return trouvees


def remarques_de_masques(masquees: Sequence[str], proposees: Sequence[str]) -> list[Remarque]:
    d_office = _("Masquées d'office (adresses e-mail, téléphones ou IBAN) : {noms}.")
    a_examiner = _("Non masquées, mais peut-être personnelles : {noms}.")
    return [
        Remarque(message.format(noms=", ".join(noms)), option)
        for message, noms, option in (
            (d_office, masquees, ""),
            (a_examiner, proposees, "--masquer"),
        )
        if noms
    ]


def _nommer(
    lues: Sequence[TableLue], actuelle: ReglagesSource, remarques: list[Remarque]
) -> list[TableLue]:
    """A sheet does not replace its namesake from another workbook."""
    tables: list[TableLue] = []
    for table in lues:
        racine = identifiant(PurePath(table.fichier).stem)
        origine = identifiant(PurePath(actuelle.fichiers.get(table.nom, table.fichier)).stem)
        pris = [autre.nom for autre in tables]
        nom = table.nom
        if table.nom_de_feuille and (origine != racine or nom in pris):
            nom = f"{racine}_{nom}"
        nom = nom_libre(nom, pris)
        if nom != table.nom:
            message = _(
                "Le nom « {ancien} » étant pris, la table de {fichier} s'appelle « {nom} »."
            )
            champs = {"ancien": table.nom, "fichier": table.fichier, "nom": nom}
            remarques.append(Remarque(message.format(**champs), "--table"))
        tables.append(replace(table, nom=nom))
    return tables


def _tous_les_masques(reglages: Configuration, source: str) -> list[str]:
    regles = [reglages.sources.get(source)] + [
        (role.sources or {}).get(source) for role in reglages.roles.values()
    ]
    return [masque for regle in regles if regle for masque in regle.colonnes_masquees]


def _verifier_masques(masques: Sequence[str], tables: Sequence[TableLue]) -> None:
    """A masked column that has gone may only have been renamed, and would then be in clear."""
    prefixes = tuple(f"{table.nom}." for table in tables)
    for masque in masques:
        if masque.casefold().startswith(prefixes) and not couvertes(tables, [masque]):
            raise ErreurImport(
                "masque_perdu",
                _("La colonne masquée « {nom} » manque dans le nouveau fichier.").format(
                    nom=masque
                ),
                _("Rendez-lui son nom, retirez son masque, ou donnez un autre nom à la table."),
                "--table",
            )
