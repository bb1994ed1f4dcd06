"""Gathers the files and sheets that have the same columns: each such pile makes one table."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePath

import pyarrow.compute as pc

from data.annotations import lire_annotation
from data.importation.etiquettes import recapitule, sans_periode, serie, sont_des_variantes
from data.importation.lecture import identifiant
from data.importation.modeles import ColonneLue, FichierLu, Remarque, TableLue
from data.importation.vocabulaire import nom_de_cle
from data.langue import _
from data.texte import plier

# The share of columns that two tables must have in common, when their names agree and when not.
VOISINE, PROCHE = 0.5, 0.6


@dataclass(frozen=True, eq=False)
class Morceau:
    """One table as it was read, with the file that it came from."""

    table: TableLue
    lecture: FichierLu

    @property
    def noms(self) -> list[str]:
        return [colonne.nom for colonne in self.table.colonnes]

    @property
    def lieu(self) -> str:
        table = self.table
        plusieurs = len(self.lecture.feuilles) > 1
        return f"{table.fichier} › {table.feuille}" if plusieurs else table.fichier


@dataclass(frozen=True)
class Pile:
    nom: str
    morceaux: tuple[Morceau, ...]

    @property
    def colonnes(self) -> list[ColonneLue]:
        """Each as the first file that has it gives it."""
        toutes: dict[str, ColonneLue] = {}
        for morceau in self.morceaux:
            for colonne in morceau.table.colonnes:
                toutes.setdefault(cle_de_colonne(colonne.nom), colonne)
        return list(toutes.values())


def cle_de_colonne(nom: str) -> str:
    """Exports change case, accents and underscores from one month to the next."""
    return " ".join(plier(nom).replace("_", " ").split()) or nom


def apparier(noms: Sequence[str], connus: Collection[str]) -> dict[str, str]:
    """The known name of each of these columns that has one. `Prêt` and `Pret` stay two."""
    paires: dict[str, str] = {}
    for cle in (str.casefold, cle_de_colonne):
        libres = {cle(connu): connu for connu in connus if connu not in paires.values()}
        for nom in noms:
            if nom not in paires and cle(nom) in libres:
                paires[nom] = libres.pop(cle(nom))
    return paires


def ressemblance(unes: Iterable[str], autres: Iterable[str]) -> float:
    a, b = set(map(cle_de_colonne, unes)), set(map(cle_de_colonne, autres))
    return len(a & b) / max(len(a), len(b), 1)


def memes_unites(un: str, autre: str) -> bool:
    """From two columns' comments: euros do not go under dollars, nor 2025 under 2026."""
    a, b = lire_annotation(un), lire_annotation(autre)
    return (not (a.unite and b.unite) or (a.unite, a.fraction) == (b.unite, b.fraction)) and (
        not (a.periode and b.periode) or a.periode == b.periode
    )


def empiler(
    morceaux: Sequence[Morceau], a_part: Collection[str], source: str, remarques: list[Remarque]
) -> list[Pile]:
    """`a_part` are the source's tables: files that were kept apart there stay so."""
    groupes: list[list[Morceau]] = []
    for morceau in morceaux:
        if groupe := next((g for g in groupes if _rejoint(morceau, g)), None):
            groupe.append(morceau)
        else:
            groupes.append([morceau])
    piles = []
    for groupe in groupes:
        seuls = [morceau for morceau in groupe if morceau.table.nom in a_part]
        if len({morceau.table.nom for morceau in seuls}) < 2:
            seuls = _recapitulatifs(groupe, remarques)
        if reste := [morceau for morceau in groupe if morceau not in seuls]:
            piles.append(Pile(_nom_commun(reste, source), tuple(reste)))
        piles += [Pile(morceau.table.nom, (morceau,)) for morceau in seuls]
    return piles


def _etiquette(morceau: Morceau, autre: Morceau) -> str:
    """What tells it from the other."""
    return morceau.table.feuille if morceau.lecture is autre.lecture else morceau.table.fichier


def _rejoint(morceau: Morceau, groupe: Sequence[Morceau]) -> bool:
    premier, table = groupe[0], morceau.table
    # Two tables cut from one sheet were set apart by its author.
    if any(m.lecture is morceau.lecture and m.table.feuille == table.feuille for m in groupe):
        return False
    noms = _etiquette(morceau, premier), _etiquette(premier, morceau)
    meme_serie = serie(table.nom) == serie(premier.table.nom)
    sans_entete = all(re.fullmatch(r"colonne_\d+", nom) for nom in morceau.noms)
    seuil = VOISINE if meme_serie and not sans_entete else 1
    if ressemblance(morceau.noms, premier.noms) < seuil or (sans_entete and not meme_serie):
        return False
    notes = {cle_de_colonne(c.nom): c.description for m in groupe for c in m.table.colonnes}
    return all(
        memes_unites(c.description, notes.get(cle_de_colonne(c.nom), "")) for c in table.colonnes
    ) and (meme_serie or sont_des_variantes(noms) or not _deux_repertoires(table, premier.table))


def _deux_repertoires(une: TableLue, autre: TableLue) -> bool:
    """Customers and products may both be `id, nom`: the same codes then name other things."""
    cles = [table.colonnes[0].valeurs for table in (une, autre)]
    return (
        nom_de_cle(une.colonnes[0].nom)
        and not any(colonne.type in ("date", "horodatage") for colonne in une.colonnes)
        and cles[0].type == cles[1].type
        and all(pc.count_distinct(valeurs).as_py() == len(valeurs) for valeurs in cles)
        and bool(pc.any(pc.is_in(cles[0], cles[1].combine_chunks())).as_py())
    )


def _recapitulatifs(groupe: Sequence[Morceau], remarques: list[Remarque]) -> list[Morceau]:
    """A `Total` sheet has the columns of those that it adds up."""
    totaux = [m for m in groupe if recapitule(m.table.nom)]
    if len(totaux) == len(groupe):
        return []
    message = _("« {nom} » semble totaliser les autres : elle garde sa propre table.")
    remarques += [Remarque(message.format(nom=morceau.lieu), "--ajouter") for morceau in totaux]
    return totaux


def _nom_commun(morceaux: Sequence[Morceau], source: str) -> str:
    noms = list(dict.fromkeys(morceau.table.nom for morceau in morceaux))
    if len(noms) == 1:
        return noms[0]
    if impose := morceaux[0].lecture.options.table:
        return identifiant(impose)
    fichiers = list(dict.fromkeys(identifiant(PurePath(m.table.fichier).stem) for m in morceaux))
    for candidats in (noms, fichiers):
        if len(candidats) == 1:
            return candidats[0]
        rangs = zip(*(sans_periode(nom.split("_")) for nom in candidats), strict=False)
        communs = [mots[0] for mots in takewhile(lambda mots: len(set(mots)) == 1, rangs)]
        if communs and communs != ["table"]:
            return "_".join(communs)
    return identifiant(source)
