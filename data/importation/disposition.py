"""Finds the tables of a grid and, in each, the rows that name its columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

import numpy as np

from data.importation.colonnes import Rangs
from data.importation.modeles import ErreurImport, Grille, Options
from data.importation.sensibles import valeur_personnelle
from data.importation.unites import UNITE
from data.importation.vocabulaire import Nature, est_mois, est_periode, nature
from data.langue import _

_LIGNES_LUES = 120
_PREAMBULE_MAX = 20
_ENTETE_MAX = 4
_BLOCS_MAX = 200
_UNITE = re.compile(
    rf"[(\[].{{1,25}}[)\]]|(en|in) .{{1,25}}|(?i:jj/mm/aaaa|nombre|nb)|-|{UNITE.pattern}"
)
_VALEURS = ("nombre", "date", "booleen")


@dataclass(frozen=True)
class Ligne:
    rang: int
    # The cells that hold something, by position.
    cellules: dict[int, str]

    @cached_property
    def natures(self) -> dict[int, Nature]:
        return {
            position: "date" if est_mois(cellule) else nature(cellule)
            for position, cellule in self.cellules.items()
        }

    @cached_property
    def libelles(self) -> set[int]:
        return {position for position, sorte in self.natures.items() if sorte == "texte"}

    @cached_property
    def valeurs(self) -> set[int]:
        return {position for position, sorte in self.natures.items() if sorte in _VALEURS}

    @property
    def sans_valeur(self) -> bool:
        """Only words, or the periods that head a cross table."""
        return all(est_periode(self.cellules[position]) for position in self.valeurs)

    @property
    def unites(self) -> bool:
        unites = {p for p, texte in self.cellules.items() if _UNITE.fullmatch(texte)}
        # After a label, dashes are a row's missing values.
        if self.libelles - unites:
            unites &= self.libelles
        return 2 * len(unites) > len(self)

    def __len__(self) -> int:
        return len(self.cellules)


@dataclass(frozen=True)
class ZoneDeDonnees:
    preambule: list[Ligne]
    entete: list[Ligne]
    # Under the header: units, or details such as a series' last update.
    precisions: list[Ligne]
    donnees: Rangs
    # The columns of numbers, dates or booleans.
    typees: dict[int, Nature]


def lire_lignes(grille: Grille, rangs: Sequence[int] | Rangs) -> list[Ligne]:
    """`rangs` are in order, and best close to one another."""
    if not len(rangs):
        return []
    tranche = grille.cellules.slice(rangs[0], rangs[-1] - rangs[0] + 1)
    colonnes = (colonne.to_pylist() for colonne in tranche.take(np.subtract(rangs, rangs[0])))
    return [
        Ligne(int(rang), {position: cellule for position, cellule in enumerate(ligne) if cellule})
        for rang, ligne in zip(rangs, zip(*colonnes, strict=True), strict=True)
    ]


def rangs_pleins(grille: Grille) -> Rangs:
    pleines = np.zeros(len(grille.cellules), bool)
    for colonne in grille.cellules.columns:
        pleines |= colonne.is_valid().to_numpy()
    return np.flatnonzero(pleines)


def trouver_tableaux(grille: Grille, rangs: Rangs, options: Options) -> list[ZoneDeDonnees]:
    """Those that stand one under the other, among these rows."""
    if not len(rangs):
        return []
    if options.ligne_entete is not None:
        return [_tableau_indique(grille, rangs, options)]
    return [_tableau(grille, bloc, options) for bloc in _separer(grille, rangs)]


def _colonnes_typees(lignes: Sequence[Ligne]) -> dict[int, Nature]:
    """Judged on the later rows, which are past any title or header."""
    largeur = max(map(len, lignes), default=0)
    larges = [ligne for ligne in lignes if len(ligne) >= min(2, largeur)]
    sans_valeurs = list(takewhile(lambda ligne: not ligne.valeurs, larges))
    corps = larges[max(len(sans_valeurs), len(larges) // 3, len(larges) > 1) :]
    comptes: dict[int, Counter[Nature]] = {}
    for ligne in corps:
        for position, sorte in ligne.natures.items():
            if sorte != "absent":
                comptes.setdefault(position, Counter())[sorte] += 1
    return {
        position: compte.most_common(1)[0][0]
        for position, compte in comptes.items()
        if 3 * compte["texte"] <= compte.total() and compte.most_common(1)[0][0] != "texte"
    }


def _separer(grille: Grille, rangs: Rangs) -> Iterator[Rangs]:
    """Cuts where, after an empty row, a new header stands over new values."""
    reprises = np.flatnonzero(np.diff(rangs) > 1)[:_BLOCS_MAX] + 1
    debut, precedent = 0, None
    for bloc, fin in pairwise([0, *reprises, len(rangs)] if len(reprises) else []):
        lignes = lire_lignes(grille, rangs[bloc : min(fin, bloc + _PREAMBULE_MAX)])
        if entete := _entete_du_bloc([ligne for ligne in lignes if len(ligne) > 1]):
            if precedent and entete.cellules != precedent.cellules:
                yield rangs[debut:bloc]
                debut = bloc
            precedent = entete
    yield rangs[debut:]


def _entete_du_bloc(lignes: Sequence[Ligne]) -> Ligne | None:
    """The header of rows that clearly form a table, rather than export details or more data."""
    tete = list(takewhile(lambda ligne: not ligne.valeurs, lignes)) or lignes[:1]
    suite = lignes[len(tete) :]
    if len(suite) < 2 or not tete[-1].sans_valeur or (len(tete) > 1 and len(tete[-1]) == 2):
        return None
    entete = tete[-1]
    typees = {
        position
        for position in suite[0].valeurs
        if len({ligne.natures.get(position, "absent") for ligne in suite} - {"absent"}) == 1
    }
    croisee = len(entete.valeurs) > 1 and not suite[0].sans_valeur
    nommees = entete.libelles | (entete.valeurs if croisee else set())
    return entete if typees and typees <= nommees and (croisee or not entete.valeurs) else None


def _tableau_indique(grille: Grille, rangs: Rangs, options: Options) -> ZoneDeDonnees:
    numero = options.ligne_entete or 0
    numeros = grille.numeros(rangs)
    if numero and numero not in numeros:
        raise ErreurImport(
            "entete",
            _("La ligne {ligne}, indiquée comme en-tête, est vide.").format(ligne=numero),
            _("Comptez les lignes à partir de 1, lignes vides comprises."),
            "--ligne-entete",
        )
    debut = int(np.searchsorted(numeros, numero))
    fin = debut + (options.hauteur_entete or 1) if numero else 0
    lignes = lire_lignes(grille, rangs[: fin + _LIGNES_LUES])
    return ZoneDeDonnees(
        lignes[:debut], lignes[debut:fin], [], rangs[fin:], _colonnes_typees(lignes[debut:])
    )


def _tableau(grille: Grille, rangs: Rangs, options: Options) -> ZoneDeDonnees:
    lignes = lire_lignes(grille, rangs[:_LIGNES_LUES])
    debut = _passer_le_preambule(lignes, _colonnes_typees(lignes))
    typees = _colonnes_typees(lignes[debut:])
    if not _est_entete(lignes[debut], lignes[debut + 1 :], typees):
        # A cross table's header may be sparse enough to have passed for a title.
        dessus = lignes[debut - 1] if debut else None
        voisine = dessus and dessus.rang == lignes[debut].rang - 1
        if not (dessus and voisine and max(dessus.cellules) > min(lignes[debut].cellules)):
            return ZoneDeDonnees(lignes[:debut], [], [], rangs[debut:], typees)
        debut -= 1
    fin = debut + 1
    while debut and fin - debut < _ENTETE_MAX and _regroupe(lignes[debut - 1], lignes[debut]):
        debut -= 1
    if options.hauteur_entete:
        fin = debut + options.hauteur_entete
        return ZoneDeDonnees(lignes[:debut], lignes[debut:fin], [], rangs[fin:], typees)
    while fin - debut < _ENTETE_MAX and _prolonge(lignes[fin - 1], lignes[fin:], typees):
        fin += 1
    precisions = _precisions(lignes[fin:], typees)
    return ZoneDeDonnees(
        lignes[:debut], lignes[debut:fin], precisions, rangs[fin + len(precisions) :], typees
    )


def _passer_le_preambule(lignes: Sequence[Ligne], typees: dict[int, Nature]) -> int:
    """The index of the table's first row."""
    largeurs = sorted(map(len, lignes))
    # A rare row with stray cells does not widen the table.
    largeur = largeurs[-1 - len(largeurs) // 20]
    debut = next((n for n, ligne in enumerate(lignes) if not _est_titre(ligne, largeur, typees)), 0)
    # Export details (`Compte;123`) are wide enough in a narrow table, but a header follows them.
    for index in range(debut + 1, min(len(lignes) - 1, debut + _PREAMBULE_MAX)):
        ligne, dessus = lignes[index], lignes[debut:index]
        croisee = len(ligne.valeurs) > 1 and ligne.sans_valeur and ligne.libelles <= {0}
        if len(ligne) < min(2, largeur) or ligne.unites or (ligne.valeurs and not croisee):
            continue
        a_l_ecart = ligne.rang > dessus[-1].rang + 1
        plus_large = len(ligne) > max(map(len, dessus))
        paires = all(autre.cellules.keys() <= {0, 1} for autre in dessus)
        entete = _part_nommee(ligne, typees) == 1 and _part_nommee(lignes[index + 1], typees) < 0.5
        repete = any(autre.cellules == ligne.cellules for autre in dessus)
        if not repete and (
            (entete and a_l_ecart and (plus_large or paires))
            or (paires and plus_large and len(ligne) >= largeur and (entete or a_l_ecart))
            or (entete and not croisee and not _est_entete(dessus[0], lignes[index:], typees))
        ):
            return index
    return debut


def _est_titre(ligne: Ligne, largeur: int, typees: dict[int, Nature]) -> bool:
    premiere = next(iter(ligne.cellules.values()))
    if premiere.startswith(("# ", "//", "```")) or premiere.endswith(":"):
        return len(ligne) <= max(2, largeur - 1)
    etroite = len(ligne) < 5 and 2 * len(ligne) <= largeur
    # A header that stops short of its rows still starts the row, without a hole.
    debut_d_entete = len(ligne) > 2 and max(ligne.cellules) < len(ligne) and not ligne.valeurs
    return etroite and not debut_d_entete and (len(ligne) < 2 or _part_nommee(ligne, typees) < 1)


def _part_nommee(ligne: Ligne, typees: dict[int, Nature]) -> float:
    """The share of the columns of values over which the row sets a name."""
    nommees = ligne.libelles | (ligne.valeurs if ligne.sans_valeur else set())
    return len(typees.keys() & nommees) / len(typees) if typees else 0


def _est_entete(ligne: Ligne, suite: Sequence[Ligne], typees: dict[int, Nature]) -> bool:
    if any(map(valeur_personnelle, ligne.cellules.values())):
        return False
    if not ligne.valeurs and (not suite or typees.keys() & ligne.cellules.keys()):
        return True
    if not typees.keys() & ligne.cellules.keys():
        # Among words, a column's name is the one that does not come back below.
        revues = [
            position
            for position, cellule in ligne.cellules.items()
            if any(autre.cellules.get(position) == cellule for autre in suite)
        ]
        # All of them again would be the header of a second page.
        return 2 * len(revues) < len(ligne) or len(revues) == len(ligne)
    # A word over numbers, be it `Oui` or `No`.
    if any(ligne.natures.get(p) in {"texte", "booleen"} - {sorte} for p, sorte in typees.items()):
        return True
    # A cross table: years over figures that are not years, or a run such as ages.
    periodes = [p for p in ligne.valeurs if est_periode(ligne.cellules[p])]
    dessous = [a.cellules[p] for a in suite[:10] for p in periodes if p in a.cellules]
    if len(periodes) == len(ligne.valeurs) and 2 * sum(map(est_periode, dessous)) < len(dessous):
        return True
    numeros = [ligne.cellules[position] for position in sorted(ligne.valeurs)]
    return len(numeros) > 3 and all(
        a.isdecimal() and b.isdecimal() and int(b) == int(a) + 1 for a, b in pairwise(numeros)
    )


def _regroupe(ligne: Ligne, dessous: Ligne) -> bool:
    """Names groups of the columns below it, where a title would only start the row."""
    positions = sorted(ligne.cellules)
    bord = min(positions[0], *dessous.cellules)
    if ligne.rang != dessous.rang - 1 or positions[-1] == bord or not ligne.sans_valeur:
        return False
    if any(len(texte) > 80 or ":" in texte for texte in ligne.cellules.values()):
        return False
    incomplet = _incomplete(dessous) or not dessous.cellules.keys() >= set(positions)
    if len(positions) == 1:
        return not ligne.unites and (incomplet or bool(dessous.valeurs))
    return incomplet or (positions != [bord, bord + 1] and positions[-1] < max(dessous.cellules))


def _incomplete(ligne: Ligne) -> bool:
    """Has holes or repeats: not enough, alone, to name each column."""
    return len(set(ligne.cellules.values())) <= max(ligne.cellules) - min(ligne.cellules)


def _prolonge(dessus: Ligne, suite: Sequence[Ligne], typees: dict[int, Nature]) -> bool:
    """A second header row, as opposed to a first data row with words in place of numbers."""
    if len(suite) < 2:
        return False
    ligne = suite[0]
    noms = Counter(dessus.cellules.values())
    anonyme = any(noms[dessus.cellules.get(position, "")] != 1 for position in typees)
    # Under a name that spans several columns, their units tell them apart.
    precisions = _precisions(suite, typees)
    if len(precisions) > 1 or ((precisions or ligne.unites) and not anonyme):
        return False
    troue = _incomplete(dessus) or max(ligne.cellules) > max(dessus.cellules)
    if ligne.valeurs:
        return (
            troue
            and len(ligne.valeurs) > 1
            and _est_entete(ligne, suite[1:], typees)
            and (ligne.sans_valeur)
        )
    mots = [ligne.cellules[position] for position in typees.keys() & ligne.libelles]
    # The row above leaves a column of values unnamed, or this one leaves the first column to it.
    if troue and (anonyme or min(ligne.cellules) != min(dessus.cellules)):
        return 2 * len(mots) >= max(1, len(typees))
    # Groups stand over a row that names every column, each with words.
    complete = troue and len(mots) == len(typees) and not _incomplete(ligne)
    if complete and mots and all(mot[0].isupper() for mot in mots):
        return not typees.keys() & suite[1].libelles
    # Under labels, the same columns' codes.
    codes = len(set(mots)) == len(typees) and (len(mots) > 1 or "_" in "".join(mots))
    return codes and not typees.keys() & suite[1].libelles


def _precisions(lignes: Sequence[Ligne], typees: dict[int, Nature]) -> list[Ligne]:
    if len(lignes) < 2 or not typees:
        return []
    premiere = lignes[0]
    sur_les_valeurs = [texte for p, texte in premiere.cellules.items() if p in typees]
    # One known unit vouches for the others, in a row that has no label.
    sans_libelle = premiere.cellules.keys() <= typees.keys() and any(
        map(UNITE.fullmatch, sur_les_valeurs)
    )
    if sur_les_valeurs and not premiere.valeurs and (premiere.unites or sans_libelle):
        return [premiere]
    # Words over a first column of periods are details, up to the last that holds no value.
    details = list(takewhile(lambda ligne: 0 in ligne.libelles, lignes[:_PREAMBULE_MAX]))
    typees = _colonnes_typees(lignes[len(details) :]) if details else {}
    if typees.get(0) != "date" or len(typees) < 2:
        return []
    while details and all(
        details[-1].natures.get(position) == typees[position]
        for position in details[-1].cellules.keys() & typees.keys() - {0} or {0}
    ):
        details.pop()
    return details if len(details) > 1 else []
