"""Finds the reference that a model could have written where it typed its own arithmetic.

A figure is a term (a cell, a sum of rows, a mark of the question) or one operation on two terms.
Enough of those meet any number by chance, so the terms are those that the answer speaks of.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, permutations, product

from garde_fous.reponse import calculs
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import CalculImpossible, Cellule, Valeur, lire
from garde_fous.reponse.mesures import donne, marques, periodes_couvertes
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, Passage, est_sien, lignes_nommees
from garde_fous.reponse.signification import cles
from garde_fous.reponse.tableau import ColonneDuResultat

_CELLULES_MAX = 12
_LIGNES_D_UN_APERCU = 5
_OPERATIONS: dict[str, Callable[[Valeur, Valeur], Valeur]] = {
    "{0} - {1}": calculs.difference,
    "variation({1}, {0})": calculs.variation,
    "part({0}, {1})": calculs.pourcent,
    "{0} / {1}": calculs.quotient,
    "{0} + {1}": lambda a, b: calculs.somme([a, b]),
}

Calcul = tuple[str, Valeur]


def recalculer(lecture: Lecture, nombre: NombreEcrit) -> Iterator[Calcul]:
    """Each computation that gives the number. The words around it are still to be checked."""
    termes = [*dict.fromkeys(_termes(lecture, nombre))]
    sommes = (somme for c in lecture.dossier.mesures for somme in _sommes(lecture, nombre, c))
    seuls = (_d_un_terme(lecture, nombre, *terme) for terme in (*termes, *sommes))
    yield from (calcul for calcul in chain(*seuls) if donne(calcul[1], nombre))
    yield from _de_deux(lecture, nombre, termes)


def _termes(lecture: Lecture, nombre: NombreEcrit) -> Iterator[Calcul]:
    """Cells, the nearest first; what the answer has already worked out; totals."""
    phrase, colonnes = lecture.phrase(nombre.debut), lecture.dossier.mesures
    cellules = phrase.cellules
    for colonne in sorted(colonnes, key=lambda c: not lignes_nommees(phrase.reperes, c.tableau)):
        # Labels that are told in another language name no row.
        muette = not (lecture.entiere.cellules or lignes_nommees(lecture.reperes, colonne.tableau))
        toutes = colonne.tableau.total <= (_LIGNES_D_UN_APERCU if muette else 2)
        lignes = sorted(lignes_nommees(phrase.reperes, colonne.tableau))
        cellules += product([colonne], colonne.nombres if toutes else lignes)
    cellules += lecture.entiere.cellules
    cellules += (fait.cellules[0] for _, fait in lecture.calculs if fait.genre == "part")
    yield from _lues([*dict.fromkeys(cellules)][:_CELLULES_MAX])
    yield from (fait for fait in lecture.calculs[-4:] if fait[1].genre in ("somme", "quotient"))
    for colonne in (colonne for colonne in colonnes if colonne.tableau.total > 1):
        with suppress(CalculImpossible):
            yield f"somme({colonne.nom})", calculs.total(colonne)


def _sommes(lecture: Lecture, nombre: NombreEcrit, colonne: ColonneDuResultat) -> Iterator[Calcul]:
    """Of the rows that are quoted or named, of a range or a top of them, and of the others."""
    phrase, tableau = lecture.phrase(nombre.debut), colonne.tableau
    groupes = [lignes_nommees(phrase.reperes[1:], tableau)]
    amont = Passage(lecture, 0, nombre.debut)
    for passage in (lecture.proposition(nombre.debut), phrase, amont):
        citees = {ligne for autre, ligne in passage.cellules if autre is colonne}
        groupes += [citees, lignes_nommees(passage.reperes, tableau)]
    for plage in lecture.plages(phrase.reperes):
        groupes.append({i for i in colonne.nombres if est_sien(plage, (colonne, i))})
    for combien in phrase.palmares:
        groupes += [{*[*tableau.lignes][:combien]}, {*[*tableau.lignes][-combien:]}]
    groupes += [tableau.lignes.keys() - g for g in groupes if mots.GROUPE.search(phrase.mots)]
    for lignes in dict.fromkeys((*sorted(groupe),) for groupe in groupes):
        with suppress(CalculImpossible):
            if 1 < len(lignes) < tableau.total + tableau.coupe:
                nom = " + ".join(_nom(colonne, ligne) for ligne in lignes)
                yield nom, calculs.somme([lire(colonne, ligne) for ligne in lignes])


def _d_un_terme(lecture: Lecture, nombre: NombreEcrit, nom: str, terme: Valeur) -> Iterator[Calcul]:
    """A sum itself, its share and its mean; what a rate leaves; a year of a monthly amount."""
    colonne = terme.cellules[0][0]
    if terme.genre == "somme":
        yield nom, terme
    if terme.sommable:
        with suppress(CalculImpossible):
            if len(terme.cellules) < colonne.tableau.total:
                yield f"part({nom})", calculs.part_du_total(terme)
        if (combien := periodes_couvertes(nombre, colonne) or len(terme.cellules)) > 1:
            moyenne = terme._replace(nombre=terme.nombre / combien, genre="moyenne")
            yield f"{_operande(nom)} / {combien}", moyenne
    if colonne.unite == "%" and terme.genre == "cellule":
        yield f"100 - {nom}", Valeur(100 - terme.nombre, "%", terme.cellules, "reste")
    elif colonne.rythme and (dit := lecture.rythme(nombre)) not in (None, colonne.rythme):
        fois = mots.JOURS[str(dit)] / mots.JOURS[colonne.rythme]
        converti = terme._replace(nombre=terme.nombre * fois, genre="quotient")
        yield f"{_operande(nom)} * {fois:.4g}", converti


def _de_deux(lecture: Lecture, nombre: NombreEcrit, termes: list[Calcul]) -> Iterator[Calcul]:
    """A term against another, against a mark, or against the periods before it."""
    paires = [(a, b) for a, b in permutations(termes, 2) if _voisins(a[1], b[1])]
    for marque, colonne in marques(lecture.dossier):
        base = f"{marque.valeur:.15g}", Valeur(marque.valeur, colonne.unite, ())
        paires += [(terme, base) for terme in termes if terme[1].cellules[0][0] is colonne]
    datees = (c for c in lecture.dossier.mesures if c.nombres and all(map(c.periode, c.nombres)))
    dernieres = [(c, max(c.nombres, key=lambda i: (c.periode(i), i))) for c in datees]
    for cellule in [t.cellules[0] for _, t in termes if t.genre == "cellule"] + dernieres:
        avant = cellule[0].precedentes(cellule[1])
        paires += product(_lues([cellule]), _lues(avant[-1:] + avant[:1]))
    for ((x, a), (y, b)), (forme, operation) in product(paires, _OPERATIONS.items()):
        with suppress(CalculImpossible):
            if donne(valeur := operation(a, b), nombre) and _a_un_sens(nombre, valeur, b):
                yield forme.format(_operande(x), _operande(y)), valeur


def _voisins(a: Valeur, b: Valeur) -> bool:
    """Other rows of a column, the same rows of another column, or another query's total."""
    (x, ligne), (y, autre) = a.cellules[0], b.cellules[0]
    if (x.unite == "%") != (y.unite == "%"):
        return False
    seul = x.tableau is not y.tableau and (y.tableau.total == 1 or b.genre == "somme")
    return seul or (a.genre == b.genre and (x is y) != (ligne == autre))


def _a_un_sens(nombre: NombreEcrit, valeur: Valeur, base: Valeur) -> bool:
    (a, ligne), (b, autre) = valeur.cellules[0], (base.cellules or valeur.cellules)[0]
    if valeur.genre == "quotient":
        return a.comparable(b) if nombre.unite == "fois" else a is not b
    if a.formule.difference != b.formule.difference and valeur.genre != "part":
        return False  # A change added to one cell would pass for the other.
    if valeur.genre == "somme":
        return a is not b and not a.decompte and a.unite == b.unite
    if valeur.genre != "part" or not base.cellules:
        return True
    if a is b or (a.tableau is b.tableau and a.periode(ligne) != b.periode(autre)):
        # Another row or period is no whole, unless the words turn to it: `half the previous month`.
        return bool(mots.DETOUR.search(nombre.apres))
    # Nor is a column of other things, unless the answer speaks of it.
    nommee = cles(nombre.texte.net) & cles(b.nom, nom=True)
    return bool(b.decompte or a.comparable(b) or a.devises & b.devises or nommee)


def _lues(cellules: list[Cellule]) -> list[Calcul]:
    return [(_nom(c, i), lire(c, i)) for c, i in cellules if i in c.nombres]


def _operande(calcul: str) -> str:
    return f"({calcul})" if any(signe in calcul for signe in (" + ", " / ")) else calcul


def _nom(colonne: ColonneDuResultat, ligne: int) -> str:
    return f"{colonne.nom}[{ligne + 1}]" if colonne.tableau.total > 1 else colonne.nom
