"""Writes out a model's references to cells, such as `{r1.ca[Nord] - r1.ca[Sud]}`.

Code reads the cells, computes and formats, so each such figure leads to its cells by construction.
"""

import ast
import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from data.formats import formater_nombre
from data.texte import plier
from garde_fous.reponse import calculs
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import CalculImpossible, Cellule, Valeur, lire, somme, total
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.nombres import lire_nombres
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.texte import TexteLu
from garde_fous.reponse.verdict import Justification, Preuves, RenvoiEcrit

_RENVOI = re.compile(r"\{+([^{}\n]{0,400}?\br\d+\b[^{}\n]{0,400}|[^\W\d][\w. ]{0,60})\}+")
_RESULTAT = re.compile(r"\br(\d{1,3})(?:\[([^\]]*)\])?\.")
_LIGNE = re.compile(r"\[([^\]]*)\]")
_GUILLEMETS = "\"'`«» "


class Developpement(NamedTuple):
    """Positions are those of the `textes`, joined by an empty line."""

    textes: list[str]
    renvois: list[RenvoiEcrit]
    # Each reference that could not be written out, with the reason. A model reads them.
    erreurs: list[str]


def developper(
    textes: Sequence[str], preuves: Preuves, ecrire: Callable[[Justification], str]
) -> Developpement:
    """`ecrire` words a cell that is a label or a date."""
    if not any(map(_RENVOI.search, textes)):
        return Developpement(list(textes), [], [])
    tous = Dossier(preuves, []).tableaux[::-1]
    tableaux = {numero: tous[position] for numero, position in preuves.numeros.items()}
    resultat, origine = Developpement([], [], []), 0
    for texte in textes:
        ecrit, position = "", 0
        for trouve in _RENVOI.finditer(texte):
            ecrit, position = ecrit + texte[position : trouve.start()], trouve.end()
            try:
                mot, renvoi = _ecrire(trouve[1].strip(), tableaux, ecrire, ecrit, texte[position:])
            except CalculImpossible as cause:
                resultat.erreurs.append(f"{trouve[0]} ({cause})")
                continue
            debut = origine + len(ecrit)
            resultat.renvois.append(renvoi._replace(debut=debut, fin=debut + len(mot)))
            ecrit += mot
        resultat.textes.append(ecrit + texte[position:])
        origine += len(resultat.textes[-1]) + 2
    return resultat


def _ecrire(
    formule: str,
    tableaux: dict[int, ResultatLu],
    ecrire: Callable[[Justification], str],
    avant: str,
    apres: str,
) -> tuple[str, RenvoiEcrit]:
    arbre, operandes = _analyser(formule, tableaux)
    if isinstance(arbre, ast.Name) and arbre.id in operandes:
        colonne, ligne = _une_seule(operandes[arbre.id])
        cellule = colonne.cellules.get(ligne)
        if colonne.genre != "mesure" or isinstance(cellule, str | bool | None):
            masquee = colonne.position in colonne.tableau.execution.positions_masquees
            if masquee or colonne.saisie(cellule):
                raise CalculImpossible("cette cellule ne vient pas des données")
            return ecrire(colonne.source(ligne)), RenvoiEcrit(0, 0, (colonne.source(ligne),))
    valeur = _calculer(arbre, operandes)
    if not math.isfinite(nombre := valeur.nombre):
        raise CalculImpossible("résultat non calculable")
    # The model may have typed a unit beside it: the check then judges that one.
    tape = lire_nombres(TexteLu(f"7{apres[:40]}"))[0]
    suite = apres.lstrip("* \u00a0\u202f")
    deja_dite = tape.unite not in ("", "rang") or tape.echelle > 1 or avant.endswith(tuple("€$£¥"))
    deja_dite |= bool(tape.unite_de_mesure or re.match(rf"{re.escape(valeur.unite)}(?!\w)", suite))
    unite = valeur.unite
    rapport = valeur.genre == "quotient" or valeur.cellules[0][0].formule.quotient
    if tape.unite == "%" and rapport and not unite and abs(nombre) <= 1:
        nombre, unite = nombre * 100, "%"
    calcul = not isinstance(arbre, ast.Name)
    taux_calcule = unite in ("%", "points") and (calcul or unite != valeur.unite)
    dit = round(nombre, 1) if taux_calcule and abs(nombre) >= 1 else nombre
    amont = TexteLu(avant[-80:])
    if mots.BAISSE_AVANT.search(amont.avant(len(amont.net))) or avant.endswith(("-", "−")):
        dit = abs(dit)
    renvoi = valeur._replace(nombre=nombre, unite=unite).renvoi(formule if calcul else "")
    return formater_nombre(dit, "" if deja_dite else unite), renvoi


def _analyser(
    formule: str, tableaux: dict[int, ResultatLu]
) -> tuple[ast.expr, dict[str, list[Cellule]]]:
    """Gives each cell or column a plain name, so that Python's parser can read the rest."""
    operandes: dict[str, list[Cellule]] = {}
    reste, simple = formule, ""
    while trouve := _RESULTAT.search(reste):
        if int(trouve[1]) not in tableaux:
            raise CalculImpossible(f"r{trouve[1]} n'est pas un résultat de cette question")
        colonne, suite = _colonne(tableaux[int(trouve[1])], reste[trouve.end() :])
        crochets = _LIGNE.match(suite)
        choix = crochets[1] if crochets else trouve[2]
        lignes = list(colonne.tableau.lignes) if choix is None else [_ligne(colonne.tableau, choix)]
        operandes[nom := f"_{len(operandes)}"] = [(colonne, ligne) for ligne in lignes]
        simple += f"{reste[: trouve.start()]} {nom} "
        reste = suite[crochets.end() :] if crochets else suite
    try:
        return ast.parse((simple + reste).replace("−", "-").strip(), mode="eval").body, operandes
    except (SyntaxError, ValueError, RecursionError):
        raise CalculImpossible("écris r1.colonne[ligne]") from None


def _colonne(tableau: ResultatLu, texte: str) -> tuple[ColonneDuResultat, str]:
    """The column whose name opens `texte`, and what follows it. A name may hold any sign."""
    for colonne in sorted(tableau.colonnes, key=lambda colonne: -len(colonne.nom)):
        if nom := re.match(rf"([\"'`]?){re.escape(colonne.nom)}\1(?!\w)", texte, re.IGNORECASE):
            if sum(autre.nom == colonne.nom for autre in tableau.colonnes) > 1:
                raise CalculImpossible("deux colonnes portent ce nom")
            return colonne, texte[nom.end() :]
    raise CalculImpossible(f"colonnes : {', '.join(colonne.nom for colonne in tableau.colonnes)}")


def _ligne(tableau: ResultatLu, choix: str) -> int:
    """By its labels, or by its number from 1."""

    def simple(libelle: str) -> str:
        return plier(libelle).strip(_GUILLEMETS)

    libelles = {i: {simple(axe.libelles[i]) for axe in tableau.axes} for i in tableau.lignes}
    voulus = ({simple(choix)}, set(map(simple, choix.split(","))))
    lignes = {i for i, siens in libelles.items() if any(voulu <= siens for voulu in voulus)}
    if numero := re.fullmatch(r" *#?([0-9]{1,6}) *", choix):
        lignes |= {int(numero[1]) - 1} & tableau.lignes.keys()
    if len(lignes) > 1:
        raise CalculImpossible("plusieurs lignes : donne tous ses 'libellés', ou #numéro")
    if not lignes:
        raise CalculImpossible("ligne inconnue : donne son libellé, ou son numéro à partir de 1")
    return lignes.pop()


def _une_seule(cellules: list[Cellule]) -> Cellule:
    if len(cellules) != 1:
        raise CalculImpossible("précise la ligne entre crochets" if cellules else "résultat vide")
    return cellules[0]


def _calculer(noeud: ast.expr, operandes: dict[str, list[Cellule]]) -> Valeur:
    def de(operande: ast.expr) -> Valeur:
        return _calculer(operande, operandes)

    match noeud:
        case ast.Name(nom) if nom in operandes:
            return lire(*_une_seule(operandes[nom]))
        case ast.BinOp(a, ast.Add(), b):
            return somme([de(a), de(b)])
        case ast.BinOp(a, ast.Sub(), b):
            return calculs.difference(de(a), de(b))
        case ast.BinOp(a, ast.Div(), b):
            return calculs.quotient(de(a), de(b))
        case ast.Call(ast.Name("somme"), [ast.Name(nom)]) if nom in operandes:
            colonne, ligne = _une_seule(operandes[nom][:1])
            return total(colonne) if len(operandes[nom]) > 1 else somme([lire(colonne, ligne)])
        case ast.Call(ast.Name("somme"), [_, _, *_] as termes):
            return somme([*map(de, termes)])
        case ast.Call(ast.Name("part"), [a]):
            return calculs.part_du_total(de(a))
        case ast.Call(ast.Name("part"), [a, b]):
            return calculs.pourcent(de(a), de(b))
        case ast.Call(ast.Name("variation"), [a, b]):
            avant, apres = (c.periode(i) for c, i in (de(a).cellules[0], de(b).cellules[0]))
            if avant and apres and avant.premier > apres.dernier:
                raise CalculImpossible("écris variation(avant, après)")
            return calculs.variation(de(b), de(a))
    raise CalculImpossible("seuls sont permis des cellules, + - /, somme, part et variation")
