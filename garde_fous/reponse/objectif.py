"""A question that sets a mark: `Avons-nous dépassé 5 000 abonnés ?`."""

from collections.abc import Iterator
from contextlib import suppress

from garde_fous.reponse import calculs
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.mentions import annee, mentions
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.texte import TexteLu


def face_a_la_question(dossier: Dossier) -> Iterator[tuple[NombreEcrit, calculs.Valeur]]:
    """Each figure of the question, with each lone cell or total that is of its size."""
    questions = dossier.preuves.questions[-1:]
    for demande in (n for question in questions for n in mentions(question).nombres):
        for tableau in () if annee(demande) else dossier.recents:
            if any(demande.vaut(seuil) for _, seuil in tableau.requete.filtres.seuils):
                continue
            for colonne in tableau.du_genre("mesure"):
                with suppress(calculs.CalculImpossible):
                    lue = calculs.total(colonne) if tableau.total > 1 else calculs.lire(colonne, 0)
                    if lue.nombre / 2 < demande.valeur < lue.nombre * 2:
                        yield demande, lue


def oui_ou_non_contredit(texte: TexteLu, dossier: Dossier) -> Iterator[tuple[int, int]]:
    """An opening yes or no that the result belies."""
    if dit := mots.OUI_OU_NON.match(texte.net):
        avis = []
        for demande, lue in face_a_la_question(dossier):
            au_dessus = bool(dit["oui"]) == (demande.nuance != "moins")
            cible = demande.nuance in ("plus", "moins") or mots.CIBLE.search(demande.texte.net)
            # That a total is above the mark says nothing of each of its rows.
            sure = lue.nombre != demande.valeur and (au_dessus or len(lue.cellules) == 1)
            if cible and sure and not mots.NEGATION.search(demande.texte.net):
                avis.append((lue.nombre > demande.valeur) == au_dessus)
        if avis and not any(avis):
            yield dit.span()
