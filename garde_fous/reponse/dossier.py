"""The evidence of one answer, laid out for searching, the latest first."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from garde_fous.reponse.dates import periode_de
from garde_fous.reponse.mentions import Mentions, mentions
from garde_fous.reponse.tableau import LIGNES_VUES, Tableau
from garde_fous.reponse.texte import racines
from garde_fous.reponse.verdict import Preuves, Source
from garde_fous.resultat import Resultat

# Row counts and thresholds are small numbers: from old queries they would match by chance.
_RECENTS = 4
_MOTS_D_UN_FILTRE = 5


class Libelle(NamedTuple):
    """A stored text. Without a source, it can label a row but vouches for none of its digits."""

    valeur: str
    axe: str | None
    source: Source | None
    stockee: bool = False


class Dossier:
    def __init__(self, preuves: Preuves, citations: list[str], reponse: str | None) -> None:
        """Given the `reponse`, the last result also counts the later rows that it is about."""
        self.aujourdhui = preuves.aujourdhui
        self._valeurs = preuves.valeurs
        self.textes: list[tuple[Mentions, Source]] = [
            *((mentions(preuves.documents[cite]), Source("document")) for cite in citations),
            *((mentions(fait), Source("fait")) for fait in preuves.faits),
            *((mentions(question), Source("question")) for question in preuves.questions[::-1]),
        ]
        admis = {nombre.valeur for lues, _ in self.textes for nombre in lues.nombres}
        admis.add(self.aujourdhui.year)
        self.tableaux: list[Tableau] = []
        for rang, execution in reversed(list(enumerate(preuves.executions))):
            rangs = list(range(min(LIGNES_VUES, len(execution.resultat["lignes"]))))
            if reponse is not None and not self.tableaux:
                nommees = _lignes_nommees(Tableau(rang, execution, rangs, admis), reponse)
                rangs = sorted({*rangs, *nommees, *_lignes_extremes(execution.resultat)})
            self.tableaux.append(Tableau(rang, execution, rangs, admis))
        self.recents = self.tableaux[:_RECENTS]

    @cached_property
    def libelles(self) -> dict[tuple[str, ...], list[Libelle]]:
        """By their words."""
        index: dict[tuple[str, ...], list[Libelle]] = {}
        for libelle in self._libelles():
            index.setdefault(racines(libelle.valeur), []).append(libelle)
        return index

    def _libelles(self) -> Iterator[Libelle]:
        vus = set()
        for tableau in self.tableaux:
            for colonne in tableau.du_genre("texte"):
                axe = colonne.nom.lower()
                for ligne, cellule in colonne.cellules.items():
                    if (axe, valeur := str(cellule)) not in vus:
                        vus.add((axe, valeur))
                        source = None if colonne.saisie(cellule) else colonne.source(ligne)
                        yield Libelle(valeur, axe, source, valeur not in colonne.formule.textes)
            for nom in tableau.requete.noms_chiffres:
                if not periode_de(nom):
                    yield Libelle(nom.replace("_", " "), None, tableau.source("requete"))
            filtres = tableau.requete.filtres
            for axe, valeurs in filtres.valeurs.items():
                yield from (Libelle(valeur, axe, None) for valeur in valeurs)
            for texte in filtres.textes:
                mots = racines(texte)
                if 0 < len(mots) <= _MOTS_D_UN_FILTRE and mots[0].isalpha():
                    yield Libelle(texte, None, tableau.source("requete"))
        yield from (Libelle(valeur, None, Source("fait")) for valeur in self._valeurs)


def _lignes_nommees(tableau: Tableau, reponse: str) -> list[int]:
    """The rows of which the answer names every label."""
    termes, periodes = set(racines(reponse)), set(mentions(reponse).periodes)

    def nommee(cellule: object) -> bool:
        return periode_de(str(cellule)) in periodes or termes.issuperset(racines(str(cellule)))

    axes = [c.position for c in tableau.colonnes if c.genre != "mesure" and c.cellules]
    return [
        rang
        for rang, ligne in enumerate(tableau.execution.resultat["lignes"] if axes else ())
        if all(nommee(ligne[axe]) for axe in axes)
    ]


def _lignes_extremes(resultat: Resultat) -> set[int]:
    lignes = resultat["lignes"]
    rangs = {len(lignes) - 1}
    for colonne in zip(*lignes, strict=True):
        if nombres := [valeur for valeur in colonne if isinstance(valeur, int | float)]:
            rangs |= {colonne.index(min(nombres)), colonne.index(max(nombres))}
    return rangs
