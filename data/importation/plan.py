"""Where the files of an import go: into new tables, in place of old ones, or after their rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import PurePath
from typing import Literal

from data.importation.colonnes import enumerer
from data.importation.empilement import PROCHE, VOISINE, Morceau, Pile, empiler, ressemblance
from data.importation.etiquettes import serie
from data.importation.existant import BaseImportee, TableStockee
from data.importation.lecture import identifiant, nom_libre
from data.importation.modeles import ErreurImport, FichierLu, Remarque
from data.langue import _

Mode = Literal["creer", "remplacer", "ajouter", "periode"]


@dataclass(frozen=True, kw_only=True)
class Choix:
    """With no mode, files replace the table of their name, or else make a new one."""

    mode: Mode | None = None
    # By pile, where the administrator has answered for each.
    modes: Mapping[str, Mode] = field(default_factory=dict)
    separer: bool = False
    doublons: Literal["garder", "ignorer"] | None = None
    periode: tuple[date, date] | None = None


@dataclass(frozen=True)
class Destination:
    pile: Pile
    table: str
    mode: Mode
    # The table that the pile is another edition of, whether or not it goes there.
    parente: TableStockee | None = None


def planifier(
    source: str,
    contenu: BaseImportee,
    lectures: Sequence[FichierLu],
    choix: Choix,
    remarques: list[Remarque],
) -> list[Destination]:
    morceaux = [Morceau(table, lecture) for lecture in lectures for table in lecture.tables]
    if choix.separer:
        piles = [Pile(morceau.table.nom, (morceau,)) for morceau in morceaux]
    else:
        a_part = () if choix.mode in ("ajouter", "periode") else contenu.tables
        piles = empiler(morceaux, a_part, source, remarques)
    destinations: list[Destination] = []
    for pile in piles:
        pile = _nommer(pile, contenu, [d.pile.nom for d in destinations], remarques)
        destinations.append(_diriger(pile, contenu, choix, destinations))
    if choix.mode in ("ajouter", "periode") and contenu.tables:
        _exiger_une_cible(destinations, contenu)
    remarques += _consequences(destinations, contenu)
    return destinations


def _nommer(
    pile: Pile, contenu: BaseImportee, pris: Sequence[str], remarques: list[Remarque]
) -> Pile:
    """A sheet does not replace its namesake from another workbook, nor a quarter the one before."""
    nom, table = pile.nom, pile.morceaux[0].table
    racines = {identifiant(PurePath(m.table.fichier).stem) for m in pile.morceaux}
    actuelle = contenu.tables.get(nom)
    etrangere = actuelle is not None and racines.isdisjoint(
        identifiant(PurePath(apport.fichier).stem) for apport in actuelle.provenance.fichiers
    )
    if len(racines) > 1:
        if etrangere and nom not in racines and not pile.morceaux[0].lecture.options.table:
            pris = [*pris, *contenu.noms]
    elif table.nom_de_feuille and nom not in racines and (etrangere or nom in pris):
        nom = f"{min(racines)}_{nom}"
    nom = nom_libre(nom, [*pris, *contenu.vues])
    if nom != pile.nom:
        message = _("Le nom « {ancien} » étant pris, la table de {fichier} s'appelle « {nom} ».")
        champs = {"ancien": pile.nom, "fichier": table.fichier, "nom": nom}
        remarques.append(Remarque(message.format(**champs), "--table"))
    return replace(pile, nom=nom)


def _diriger(
    pile: Pile, contenu: BaseImportee, choix: Choix, autres: Sequence[Destination]
) -> Destination:
    prises = [autre.table for autre in autres]
    mode = choix.modes.get(pile.nom, choix.mode)
    # Several piles may add to one table, but not replace it.
    occupees = [autre.table for autre in autres if "remplacer" in (autre.mode, mode or "remplacer")]
    libres = {nom: table for nom, table in contenu.tables.items() if nom not in occupees}
    parentes = _parentes(
        pile, libres, remplace=mode in (None, "remplacer") or pile.nom in choix.modes
    )
    if len(parentes) > 1 and choix.mode not in (None, "creer"):
        raise ErreurImport(
            "table_ambigue",
            _("Plusieurs tables ont les colonnes de {fichier} : {noms}.").format(
                fichier=pile.morceaux[0].lieu, noms=enumerer([t.nom for t in parentes])
            ),
            _("Nommez celle qui doit le recevoir."),
            "--table",
        )
    parente = parentes[-1] if parentes else None
    if parente and mode is None and (parente.nom == pile.nom or _vient_du_meme(parente, pile)):
        mode = "remplacer" if len(parentes) == 1 else None
    if parente and mode not in (None, "creer"):
        return Destination(pile, parente.nom, mode or "creer", parente)
    return Destination(pile, nom_libre(pile.nom, [*prises, *contenu.noms]), "creer", parente)


def _parentes(
    pile: Pile, tables: Mapping[str, TableStockee], *, remplace: bool
) -> list[TableStockee]:
    """The tables that the pile is most likely another edition of."""
    noms = [colonne.nom for colonne in pile.colonnes]
    scores = {nom: ressemblance(noms, table.colonnes) for nom, table in tables.items()}
    if pile.nom in tables and (remplace or scores[pile.nom] >= VOISINE):
        return [tables[pile.nom]]
    if pile.morceaux[0].lecture.options.table:
        return []
    lue = pile.morceaux[0].table
    rangs = {}
    for nom, table in tables.items():
        apports = table.provenance.fichiers
        meme_serie = any(serie(apport.fichier) == serie(lue.fichier) for apport in apports)
        meme_feuille = any(apport.feuille == lue.feuille for apport in apports)
        if scores[nom] >= (VOISINE if meme_serie and meme_feuille else PROCHE):
            rangs[nom] = (_vient_du_meme(table, pile), scores[nom], meme_feuille, meme_serie)
    return [tables[nom] for nom, rang in rangs.items() if rang == max(rangs.values())]


def _vient_du_meme(table: TableStockee, pile: Pile) -> bool:
    """The table was named otherwise, by hand or because the workbook had other sheets."""
    anciens = {(apport.fichier, apport.feuille) for apport in table.provenance.fichiers}
    return anciens <= {(m.table.fichier, m.table.feuille) for m in pile.morceaux}


def _exiger_une_cible(destinations: Sequence[Destination], contenu: BaseImportee) -> None:
    if all(
        d.mode == "creer" and not d.pile.morceaux[0].lecture.options.table for d in destinations
    ):
        raise ErreurImport(
            "sans_cible",
            _("Aucune table de la source n'a les colonnes de {fichier} ({noms}).").format(
                fichier=destinations[0].pile.morceaux[0].lieu,
                noms=enumerer(destinations[0].pile.morceaux[0].noms),
            ),
            _("Ses tables sont : {noms}. Importez ce fichier comme une nouvelle table.").format(
                noms=enumerer(list(contenu.tables))
            ),
        )


def _consequences(destinations: Sequence[Destination], contenu: BaseImportee) -> Iterator[Remarque]:
    for destination in destinations:
        morceaux = destination.pile.morceaux
        if len(morceaux) > 1:
            message = _("Réunis dans une seule table, car leurs colonnes s'accordent : {noms}.")
            noms = enumerer([morceau.lieu for morceau in morceaux], 12)
            yield Remarque(message.format(noms=noms), "--separer", destination.table)
        if destination.mode == "creer" and (parente := destination.parente):
            message = _(
                "Cette table a les colonnes de « {nom} » : elle pourrait en être la nouvelle "
                "version, ou s'y ajouter."
            )
            yield Remarque(
                message.format(nom=parente.nom), "--remplacer, --ajouter", destination.table
            )
    if remplacees := [d.table for d in destinations if d.mode == "remplacer"]:
        message = _("Tables remplacées par leur nouvelle version : {noms}.")
        yield Remarque(message.format(noms=enumerer(remplacees)), "--ajouter")
    yield from _feuilles_disparues(destinations, contenu)


def _feuilles_disparues(
    destinations: Sequence[Destination], contenu: BaseImportee
) -> Iterator[Remarque]:
    """For each workbook that has a newer edition here, the sheets that this one lacks."""
    feuilles: dict[str, set[str]] = {}
    for destination in destinations:
        anciens = destination.parente.provenance.fichiers if destination.parente else []
        for morceau in destination.pile.morceaux:
            remplaces = [a.fichier for a in anciens] * (destination.mode == "remplacer")
            for fichier in (morceau.table.fichier, *remplaces):
                feuilles.setdefault(fichier, set()).update(morceau.lecture.feuilles)
    touchees = {d.table: d.mode for d in destinations}
    for nom, table in contenu.tables.items():
        for apport in table.provenance.fichiers:
            # Older imports kept no sheet's name, but named the table after it.
            feuille = apport.feuille or ("" if apport.empreinte or nom in touchees else nom)
            presentes = set(map(identifiant, feuilles.get(apport.fichier, ())))
            if not (feuille and presentes) or identifiant(feuille) in presentes:
                continue
            if nom not in touchees:
                message = _(
                    "La feuille « {feuille} » n'est plus dans le classeur. Sa table reste telle "
                    "quelle : supprimez-la si elle est périmée."
                )
                yield Remarque(message.format(feuille=feuille), "vigie supprimer", nom)
            elif touchees[nom] == "remplacer" and table.origine("feuille"):
                message = _("La feuille « {feuille} » n'est plus dans le classeur, ni ses lignes.")
                yield Remarque(message.format(feuille=feuille), lieu=nom)
