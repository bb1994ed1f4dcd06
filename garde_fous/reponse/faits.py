"""Finds the reference that a model could have written where it typed its own arithmetic.

Enough sums will meet any number by chance, so only the cells that the answer speaks of are tried.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, permutations, product

from garde_fous.reponse import calculs
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import CalculImpossible, Cellule, Valeur, lire
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.mentions import annee, mentions
from garde_fous.reponse.mesures import donne, periodes_couvertes
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, Passage, lignes_nommees
from garde_fous.reponse.tableau import ColonneDuResultat

_CELLULES_MAX = 12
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
    phrase = lecture.phrase(nombre.debut)
    colonnes, dites = lecture.dossier.mesures, phrase.cellules
    for colonne in colonnes:
        lignes = lignes_nommees(phrase.reperes, colonne.tableau)
        dites += product(
            [colonne], sorted(lignes) if colonne.tableau.total > 2 else colonne.nombres
        )
    dites = [*dict.fromkeys([*dites, *lecture.entiere.cellules])][:_CELLULES_MAX]
    essais = [_sur_une_colonne(lecture, nombre, colonne, dites) for colonne in colonnes]
    for calcul, valeur in chain(*essais, _deux_a_deux(lecture, nombre, dites)):
        # A loose bound meets too many amounts by chance.
        sure = not nombre.borne or nombre.unite not in ("", "monnaie") or len(valeur.cellules) > 2
        if sure and donne(valeur, nombre):
            yield calcul, valeur


def face_a_la_question(dossier: Dossier) -> Iterator[tuple[NombreEcrit, Valeur]]:
    """Each mark that the question sets, with each lone cell or total that is of its size."""
    questions = dossier.preuves.questions[-1:]
    for demande in (n for question in questions for n in mentions(question).nombres):
        for tableau in () if annee(demande) else dossier.recents:
            if any(demande.vaut(seuil) for _, seuil in tableau.requete.filtres.seuils):
                continue
            for colonne in tableau.mesures:
                with suppress(CalculImpossible):
                    lue = calculs.total(colonne) if tableau.total > 1 else lire(colonne, 0)
                    if lue.nombre / 2 < demande.valeur < lue.nombre * 2:
                        yield demande, lue


def _sur_une_colonne(
    lecture: Lecture, nombre: NombreEcrit, colonne: ColonneDuResultat, dites: list[Cellule]
) -> Iterator[Calcul]:
    """The sum, mean and share of all its rows, of those spoken of and of the others."""
    phrase, toutes = lecture.phrase(nombre.debut), set(colonne.cellules)
    seules = [ligne for autre, ligne in dites if autre is colonne]
    groupes = [lignes_nommees(phrase.reperes[1:], colonne.tableau)]
    amont = Passage(lecture, 0, nombre.debut)
    for passage in (lecture.proposition(nombre.debut), phrase, amont, lecture.entiere):
        citees = {ligne for autre, ligne in passage.cellules if autre is colonne}
        groupes += [citees, lignes_nommees(passage.reperes, colonne.tableau)]
    groupes += [toutes - groupe for groupe in groupes if mots.GROUPE.search(phrase.mots)]
    for lignes in dict.fromkeys([(*toutes,), *zip(seules), *((*sorted(g),) for g in groupes)]):
        with suppress(CalculImpossible):
            nom = " + ".join(_nom((colonne, ligne)) for ligne in lignes)
            valeur = calculs.somme([lire(colonne, ligne) for ligne in lignes])
            if len(lignes) < len(toutes):
                with suppress(CalculImpossible):
                    yield f"part({nom})", calculs.part_du_total(valeur)
            elif not (colonne.tableau.coupe and toutes == {*seules}):
                nom, valeur = f"somme({colonne.nom})" if lignes[1:] else nom, calculs.total(colonne)
            if len(lignes) > 1:
                yield nom, valeur
            if (combien := periodes_couvertes(nombre, colonne) or len(lignes)) > 1:
                yield f"({nom}) / {combien}", calculs.moyenne(valeur, combien)
    for ligne in colonne.nombres.keys() & seules if colonne.unite == "%" else ():
        reste = Valeur(100 - colonne.nombres[ligne], "%", ((colonne, ligne),), "reste")
        yield f"100 - {_nom((colonne, ligne))}", reste


def _deux_a_deux(lecture: Lecture, nombre: NombreEcrit, dites: list[Cellule]) -> Iterator[Calcul]:
    """A cell against the question's mark, another cell, or the periods before it."""
    marques = face_a_la_question(lecture.dossier)
    couples = [(lue, Valeur(marque.valeur, lue.unite, ())) for marque, lue in marques]
    paires = [*permutations(dites, 2)]
    datees = (c for c in lecture.dossier.mesures if c.nombres and all(map(c.periode, c.nombres)))
    dernieres = [
        (c, max(zip(map(c.periode, c.nombres), c.nombres, strict=True))[1]) for c in datees
    ]
    for colonne, ligne in (*dites, *dernieres):
        avant = colonne.precedentes(ligne)
        paires += [((colonne, ligne), base) for base in avant[-1:] + avant[:1]]
    for a, b in dict.fromkeys(paires):
        # Two rows of a column, or two columns of a row.
        with suppress(CalculImpossible):
            couples += [(lire(*a), lire(*b))] if (a[1] == b[1]) != (a[0] is b[0]) else []
    for (x, y), (forme, operation) in product(couples, _OPERATIONS.items()):
        with suppress(CalculImpossible):
            if _a_un_sens(valeur := operation(x, y), nombre):
                yield forme.format(_terme(x), _terme(y)), valeur


def _a_un_sens(valeur: Valeur, nombre: NombreEcrit) -> bool:
    (a, ligne), (b, autre) = valeur.cellules[0], valeur.cellules[-1]
    if valeur.genre == "quotient":
        return a.comparable(b) if nombre.unite == "fois" else a is not b
    if valeur.genre in ("somme", "ecart") and a.formule.difference != b.formule.difference:
        return False  # A change added to one cell would pass for the other.
    if valeur.genre == "somme":
        return a is not b and not a.decompte and a.unite == b.unite
    # A share is of a whole, which another row or period is not.
    entier = (a is not b or len(valeur.cellules) != 2) and a.periode(ligne) == b.periode(autre)
    return valeur.genre != "part" or (entier and not a.formule.quotient)


def _terme(valeur: Valeur) -> str:
    if len(valeur.cellules) > 1:
        return f"somme({valeur.cellules[0][0].nom})"
    return _nom(valeur.cellules[0]) if valeur.cellules else f"{valeur.nombre:.15g}"


def _nom(cellule: Cellule) -> str:
    colonne, ligne = cellule
    return f"{colonne.nom}[{ligne + 1}]" if colonne.tableau.total > 1 else colonne.nom
