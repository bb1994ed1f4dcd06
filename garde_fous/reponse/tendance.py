"""Whether the cells that a sentence speaks of move the way that it says."""

from collections.abc import Iterator, Mapping
from itertools import pairwise, product

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.attribution import Repere, clause_de, lignes_nommees
from garde_fous.reponse.calculs import Cellule
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.texte import TexteLu
from garde_fous.reponse.verdict import Justification

_ECART_STABLE = 0.15


def sens_contredits(
    texte: TexteLu, reperes: list[Repere], dossier: Dossier, chiffres: Mapping[int, Justification]
) -> Iterator[tuple[int, int]]:
    """Each word for a rise, a fall or a standstill that the rows belie."""
    for sens in mots.TENDANCE.finditer(texte.reste):
        debut, fin = texte.bornes_de_phrase(sens.start())
        gauche, droite = clause_de(texte, *sens.span())
        if suivant := mots.TENDANCE.search(texte.reste, sens.end(), fin):
            fin = suivant.start()
        sources = [source for place, source in chiffres.items() if sens.end() <= place < fin]
        cellules = [dossier.cellule(source) for source in sources if source.origine == "cellule"]
        # A change bears its own sign, which is checked with it.
        signes = any(source.origine == "calcul" for source in sources) or any(
            colonne.formule.difference for colonne, _ in cellules
        )
        if signes or mots.NEGATION.search(texte.net, debut, sens.start()):
            continue
        continu = bool(mots.CHAQUE_PERIODE.search(texte.net, gauche, droite))
        tous = not continu and mots.TOUS.search(texte.net[gauche:droite])
        cellules = [cellule for cellule in cellules if cellule[0].genre == "mesure"]
        cellules = cellules or _nommees([r for r in reperes if gauche <= r.debut < droite], dossier)
        series = [serie for serie in map(_serie, cellules) if len(serie) > 1]
        dates = [r for r in reperes if r.periodes and debut <= r.debut < fin]
        if len(dates) == 1 and mots.PENDANT.search(texte.avant(dates[0].debut)) and not continu:
            # `baisse en mai` is against April, unless another base is given.
            base = mots.BASE_DU_SENS.search(texte.net, debut, fin) or len(cellules) > 1
            series = series if base else [serie[-2:] for serie in series]
        avis = [_suit(serie, sens.lastgroup, continu=continu) for serie in series]
        if avis and not (all if tous else any)(avis):
            yield sens.span()
    for (a, depart), (b, arrivee) in pairwise(sorted(chiffres.items())):
        if depart.origine == arrivee.origine == "cellule" and mots.FLECHE.fullmatch(
            texte.net, a, b
        ):
            (colonne, ligne), (autre, suivante) = dossier.cellule(depart), dossier.cellule(arrivee)
            if colonne is autre and suivante in colonne.lignes_precedentes(ligne):
                yield a, b


def _nommees(reperes: list[Repere], dossier: Dossier) -> list[Cellule]:
    """With no figure to go by: every measure of the rows that its clause names."""
    cellules = [
        (mesure, ligne)
        for tableau in dossier.recents[:1]
        for mesure, ligne in product(tableau.du_genre("mesure"), lignes_nommees(reperes, tableau))
    ]
    return [] if any(colonne.formule.difference for colonne, _ in cellules) else cellules


def _serie(cellule: Cellule) -> list[float]:
    """Its column's values in time, up to it."""
    colonne, ligne = cellule
    nombres = dict(colonne.nombres)
    return [nombres[i] for i in (*colonne.lignes_precedentes(ligne), ligne) if i in nombres]


def _suit(serie: list[float], sens: str | None, *, continu: bool) -> bool:
    if sens == "stable":
        return any(abs(serie[-1] - v) <= _ECART_STABLE * abs(v) for v in serie[:-1])
    serie = [-valeur for valeur in serie] if sens == "baisse" else serie
    return all(a < b for a, b in pairwise(serie)) if continu else min(serie) < serie[-1]
