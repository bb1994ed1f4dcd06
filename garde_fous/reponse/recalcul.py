"""Finds the reference that a model could have written where it typed its own arithmetic.

Enough sums will meet any number by chance, so only the cells that the answer speaks of are tried.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import permutations

from garde_fous.reponse import calculs
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.arrondi import intervalles
from garde_fous.reponse.attribution import PhraseDuNombre, lignes_nommees
from garde_fous.reponse.calculs import CalculImpossible, Cellule, Valeur
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.mesures import conversions
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.objectif import face_a_la_question
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.verdict import RenvoiEcrit

_CELLULES_MAX = 12
# With fewer significant digits, a difference must be told as one.
_CHIFFRES_PROBANTS = 3
_OPERATIONS: dict[str, Callable[[Valeur, Valeur], Valeur]] = {
    "{0} - {1}": calculs.difference,
    "variation({1}, {0})": calculs.variation,
    "part({0}, {1})": calculs.pourcent,
    "part({0} - {1}, {0})": lambda a, b: calculs.pourcent(calculs.difference(a, b), a),
    "{0} / {1}": calculs.quotient,
    "{0} + {1}": lambda a, b: calculs.somme([a, b]),
}


def recalculer(phrase: PhraseDuNombre, dossier: Dossier) -> Iterator[RenvoiEcrit]:
    """Each computation that gives the number. The words around it are still to be checked."""
    nombre = phrase.nombre
    for calcul, valeur in _essais(phrase, dossier):
        # What is told as a rise or a fall is no total and no share.
        possible = valeur.ecart or not phrase.sens or nombre.unite == "fois"
        if possible and _donne(valeur, nombre):
            yield valeur.renvoi(calcul)


def _essais(phrase: PhraseDuNombre, dossier: Dossier) -> Iterator[tuple[str, Valeur]]:
    dites = [c for tableau in dossier.recents for c in _dites(phrase, tableau)][:_CELLULES_MAX]
    for tableau in dossier.recents:
        for colonne in tableau.du_genre("mesure"):
            yield from _total_et_parts(colonne, dites, phrase)
    for demande, lue in face_a_la_question(dossier):
        ecart = lue.nombre - demande.valeur
        valeur = lue._replace(nombre=ecart if phrase.sens else abs(ecart), ecart=True)
        if not phrase.sens or _dit_comme_ecart(valeur, phrase):
            nom = lue.cellules[0][0].nom
            nom = f"somme({nom})" if len(lue.cellules) > 1 else nom
            yield f"{nom} - {demande.valeur:.15g}", valeur._replace(nombre=ecart)
    for a, b in [*permutations(dites, 2), *_avec_la_periode_d_avant(dites)]:
        for forme, operation in _OPERATIONS.items():
            with suppress(CalculImpossible):
                valeur = operation(calculs.lire(*a), calculs.lire(*b))
                if _a_un_sens(forme, valeur, phrase):
                    yield forme.format(_nom(a), _nom(b)), valeur


def _dites(phrase: PhraseDuNombre, tableau: ResultatLu) -> list[Cellule]:
    """The cells that the answer quotes, and those of the rows that the sentence names."""
    cellules = [(c, ligne) for c in tableau.du_genre("mesure") for ligne, _ in c.nombres]
    citees = [*filter(phrase.cite, cellules)]
    lignes = lignes_nommees(phrase.reperes, tableau) if tableau.total > 2 else {0, 1}
    return [*citees, *(c for c in cellules if c[1] in lignes and c not in citees)]


def _total_et_parts(
    colonne: ColonneDuResultat, dites: list[Cellule], phrase: PhraseDuNombre
) -> Iterator[tuple[str, Valeur]]:
    """Of all its rows, of each one spoken of, of those quoted, and of the others."""
    citees = [cellule for cellule in dites if cellule[0] is colonne and phrase.cite(cellule)]
    toutes = [(colonne, ligne) for ligne in colonne.cellules]
    autres = [c for c in toutes if c not in citees and mots.RESTE.search(" ".join(phrase.ses_mots))]
    seules = ([cellule] for cellule in dites if cellule[0] is colonne)
    with suppress(CalculImpossible):
        if len(toutes) > 1:
            yield f"somme({colonne.nom})", calculs.total(colonne)
    for groupe in (*seules, citees, autres):
        with suppress(CalculImpossible):
            nom, valeur = (
                " + ".join(map(_nom, groupe)),
                calculs.somme([calculs.lire(*c) for c in groupe]),
            )
            if len(groupe) > 1:
                yield nom, valeur
            if len(toutes) > 1:
                tout = calculs.total(colonne)._replace(cellules=())
                yield f"part({nom})", calculs.pourcent(valeur, tout)


def _avec_la_periode_d_avant(dites: list[Cellule]) -> Iterator[tuple[Cellule, Cellule]]:
    """`en baisse de 6 % en mai` leaves its base unsaid: April, or the first month."""
    for colonne, ligne in dites:
        avant = [(colonne, autre) for autre in colonne.lignes_precedentes(ligne)]
        if not any(cellule in dites for cellule in avant):
            yield from (((colonne, ligne), base) for base in avant[-1:] + avant[:1])


def _nom(cellule: Cellule) -> str:
    colonne, ligne = cellule
    return f"{colonne.nom}[{ligne + 1}]" if colonne.tableau.total > 1 else colonne.nom


def _a_un_sens(forme: str, valeur: Valeur, phrase: PhraseDuNombre) -> bool:
    """Two rows of a column, or two columns of a row, put together as the sentence says."""
    (a, ligne), (b, autre), *_ = valeur.cellules
    nombre = phrase.nombre
    seules = a.tableau.total == b.tableau.total == 1
    if a is not b and not (seules or (a.tableau is b.tableau and ligne == autre)):
        return False
    if nombre.nuance in ("plus", "moins") and nombre.unite not in ("fois", "part", "%"):
        return False
    if "/" in forme:
        if a is not b:
            return nombre.unite != "fois" and bool(b.decompte or mots.PAR.match(nombre.apres))
        inverse = nombre.apres.startswith((" moins", " less", " fewer"))
        return nombre.unite == "fois" and not phrase.est_le_sujet((a, ligne if inverse else autre))
    if valeur.ecart:
        reference = phrase.reference((a, ligne), (b, autre))
        return reference in (None, (b, autre)) and _dit_comme_ecart(valeur, phrase)
    if "+" in forme:
        pareilles = a.tableau is not b.tableau and not a.decompte
        return pareilles or (a is b and phrase.nomme_toutes(valeur.cellules))
    # A share of a whole, which another period is not.
    taux = a.formule.quotient or b.formule.quotient or a.unite != b.unite
    return a is not b and valeur.nombre > 0 and not taux and a.periode(ligne) == b.periode(autre)


def _dit_comme_ecart(valeur: Valeur, phrase: PhraseDuNombre) -> bool:
    nombre, clause = phrase.nombre, phrase.texte.net[slice(*phrase.clause)]
    if phrase.sens:
        return (phrase.sens == "-") == (valeur.nombre < 0)
    precis = len(f"{nombre.valeur:g}".replace(".", "").strip("0")) >= _CHIFFRES_PROBANTS
    precis |= nombre.valeur >= 10**_CHIFFRES_PROBANTS and nombre.vaut(valeur.nombre)
    annonce = nombre.unite == "points" or mots.ECART.search(clause) or mots.AVANCE.search(clause)
    return valeur.nombre > 0 and bool(annonce or (precis and valeur.unite != "%"))


def _donne(valeur: Valeur, nombre: NombreEcrit) -> bool:
    colonne = valeur.cellules[0][0]
    if valeur.unite == "%":
        facteurs = {"%": [1.0], "part": [0.01]}.get(nombre.unite, [])
    elif nombre.unite == "fois":
        facteurs = [1.0] * (valeur.quotient and not valeur.ecart)
    elif nombre.unite in ("%", "part") and not (colonne.formule.quotient or colonne.unite == "%"):
        facteurs = []
    else:
        facteurs = [facteur for facteur, _ in conversions(nombre, colonne)]
    vraies = [abs(valeur.nombre * facteur) for facteur in facteurs]
    return any(bas <= vraie <= haut for vraie in vraies for bas, haut in intervalles(nombre))
