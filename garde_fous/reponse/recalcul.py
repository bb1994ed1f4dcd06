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
from garde_fous.reponse.signification import cles
from garde_fous.reponse.tableau import ColonneDuResultat

_CELLULES_MAX = 12
_OPERATIONS: dict[str, Callable[[Valeur, Valeur], Valeur]] = {
    "{0} - {1}": calculs.difference,
    "variation({1}, {0})": calculs.variation,
    "part({0}, {1})": calculs.pourcent,
    "{0} / {1}": calculs.quotient,
    "{0} + {1}": calculs.addition,
}

Calcul = tuple[str, Valeur]


def recalculer(lecture: Lecture, nombre: NombreEcrit) -> Iterator[Calcul]:
    """Each computation that gives the number. The words around it are still to be checked."""
    phrase = lecture.phrase(nombre.debut)
    colonnes, dites = lecture.dossier.mesures, phrase.cellules
    for colonne in colonnes:
        lignes = lignes_nommees(phrase.reperes, colonne.tableau)
        courte = colonne.tableau.total <= 2
        dites += product([colonne], colonne.nombres if courte else sorted(lignes))
    dites += lecture.entiere.cellules
    dites += (c for _, fait in lecture.calculs if fait.genre == "part" for c in fait.cellules[:1])
    dites = [*dict.fromkeys(dites)][:_CELLULES_MAX]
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
    if (valeurs := [*colonne.nombres.values()]) == sorted(valeurs, reverse=True):
        groupes += [{i for i in toutes if i < n.valeur} for n in phrase.figures if n.palmares]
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
    mensuel = (rythme := mots.RYTHME.search(colonne.nom.lower())) and rythme["month"]
    for ligne in colonne.nombres.keys() & seules:
        nom, lue = _nom((colonne, ligne)), lire(colonne, ligne)
        if colonne.unite == "%":
            yield f"100 - {nom}", Valeur(100 - lue.nombre, "%", lue.cellules, "reste")
        elif mensuel and mots.ANNUEL.search(lecture.proposition(nombre.debut).mots):
            yield f"{nom} * 12", lue._replace(nombre=lue.nombre * 12, genre="quotient")


def _deux_a_deux(lecture: Lecture, nombre: NombreEcrit, dites: list[Cellule]) -> Iterator[Calcul]:
    """A cell against the question's mark, another cell, or the periods before it."""
    marques = face_a_la_question(lecture.dossier)
    couples = [(lue, Valeur(marque.valeur, lue.unite, ())) for marque, lue in marques]
    couples += _second_pas(lecture)
    paires = [*permutations(dites, 2)]
    datees = (c for c in lecture.dossier.mesures if c.nombres and all(map(c.periode, c.nombres)))
    dernieres = [(c, max(c.nombres, key=lambda i: (c.periode(i), i))) for c in datees]
    for colonne, ligne in (*dites, *dernieres):
        avant = colonne.precedentes(ligne)
        paires += [((colonne, ligne), base) for base in avant[-1:] + avant[:1]]
    for a, b in dict.fromkeys(paires):
        # Two rows of a column, two columns of a row, or a cell and a lone total.
        if (a[1] == b[1] or b[0].tableau.total == 1) != (a[0] is b[0]):
            with suppress(CalculImpossible):
                couples.append((lire(*a), lire(*b)))
    for (x, y), (forme, operation) in product(couples, _OPERATIONS.items()):
        with suppress(CalculImpossible):
            if _a_un_sens(lecture, valeur := operation(x, y), nombre, y):
                yield forme.format(*(_terme(lecture, terme) for terme in (x, y))), valeur


def _second_pas(lecture: Lecture) -> Iterator[tuple[Valeur, Valeur]]:
    """What the answer has already worked out, against its like, a lone cell or a total."""
    faits = [valeur for _, valeur in lecture.calculs[-4:] if valeur.genre in ("somme", "quotient")]
    yield from ((a, b) for a, b in permutations(faits, 2) if a.genre == b.genre)
    for a, colonne in product(faits, lecture.dossier.mesures):
        with suppress(CalculImpossible):
            if a.genre == "somme" and colonne is not a.cellules[0][0]:
                yield a, calculs.total(colonne) if colonne.tableau.total > 1 else lire(colonne, 0)


def _a_un_sens(lecture: Lecture, valeur: Valeur, nombre: NombreEcrit, base: Valeur) -> bool:
    (a, ligne), (b, autre) = valeur.cellules[0], (base.cellules or valeur.cellules)[0]
    if valeur.genre == "quotient":
        return a.comparable(b) if nombre.unite == "fois" else a is not b
    if valeur.genre in ("somme", "ecart") and a.formule.difference != b.formule.difference:
        return False  # A change added to one cell would pass for the other.
    if valeur.genre == "somme":
        return a is not b and not a.decompte and a.unite == b.unite
    dite = (b, autre) in lecture.entiere.cellules
    if valeur.genre != "part" or not base.cellules:
        return dite or a.tableau is b.tableau or ligne == autre
    if a is b or a.periode(ligne) != b.periode(autre):
        # Another row or period is no whole, unless the words turn to it: `half the previous month`.
        tournee = mots.DETOUR.search(nombre.apres) or mots.COUVRE.search(nombre.avant)
        return bool(tournee) and a.comparable(b)
    # Nor is a column of other things, unless the answer speaks of it.
    englobe = b.decompte or a.formule.colonnes_lues & b.formule.colonnes_lues
    nommee = dite or cles(lecture.texte.net) & cles(b.nom, nom=True)
    return bool(englobe or nommee) and not a.formule.quotient


def _terme(lecture: Lecture, valeur: Valeur) -> str:
    if calcul := next((calcul for calcul, faite in lecture.calculs if faite is valeur), None):
        return calcul if calcul.startswith("somme(") else f"({calcul})"
    if len(valeur.cellules) > 1:
        return f"somme({valeur.cellules[0][0].nom})"
    return _nom(valeur.cellules[0]) if valeur.cellules else f"{valeur.nombre:.15g}"


def _nom(cellule: Cellule) -> str:
    colonne, ligne = cellule
    return f"{colonne.nom}[{ligne + 1}]" if colonne.tableau.total > 1 else colonne.nom
