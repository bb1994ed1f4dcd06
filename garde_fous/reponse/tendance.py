"""Whether the cells that a sentence quotes move the way that it says."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.attribution import clause_de
from garde_fous.reponse.calculs import Cellule
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.texte import TexteLu
from garde_fous.reponse.verdict import Justification


def sens_contredits(
    texte: TexteLu, dossier: Dossier, chiffres: Mapping[int, Justification]
) -> Iterator[tuple[int, int]]:
    """Each word for a rise or a fall that all the figures after it belie."""
    for sens in mots.SENS.finditer(texte.reste):
        debut, fin = texte.bornes_de_phrase(sens.start())
        if suivant := mots.SENS.search(texte.reste, sens.end(), fin):
            fin = suivant.start()
        sources = [source for place, source in chiffres.items() if sens.end() <= place < fin]
        cellules = [dossier.cellule(source) for source in sources if source.origine == "cellule"]
        # A change bears its own sign, which is checked with it.
        signes = any(source.origine == "calcul" for source in sources) or any(
            colonne.formule.difference for colonne, _ in cellules
        )
        if signes or mots.NEGATION.search(texte.net, debut, sens.start()):
            continue
        continu = mots.CHAQUE_PERIODE.search(texte.net, *clause_de(texte, *sens.span()))
        series = [serie for serie in map(_serie, cellules) if len(serie) > 1]
        series = [[-valeur for valeur in serie] for serie in series] if sens["baisse"] else series
        if series and not any(_monte(serie, continu=bool(continu)) for serie in series):
            yield sens.span()


def _serie(cellule: Cellule) -> list[float]:
    """Its column's values in time, up to it."""
    colonne, ligne = cellule
    nombres = dict(colonne.nombres if colonne.genre == "mesure" else ())
    return [nombres[i] for i in (*colonne.lignes_precedentes(ligne), ligne) if i in nombres]


def _monte(serie: list[float], *, continu: bool) -> bool:
    return all(a < b for a, b in pairwise(serie)) if continu else min(serie) < serie[-1]
