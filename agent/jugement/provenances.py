"""Which results an answer shows, and the cells that each of its figures leads to."""

from collections import Counter

from agent.jugement.preuves import Examen
from agent.question.issue import Obtenu
from agent.question.question import Question
from agent.question.tour import OrigineDuChiffre
from agent.resultats.colonnes import decrire_colonnes
from garde_fous.reponse.verdict import Justification


def a_montrer(question: Question, examen: Examen | None) -> list[Obtenu]:
    """Those that it quotes, with the figures asked for at the same time. The main one is last.

    A query that it does not quote was a look-up, or a first attempt.
    """
    cites: Counter[Obtenu] = Counter()
    if examen:
        sources = [Justification(*chiffre[3:]) for chiffre in examen.verdict.chiffres]
        sources += (cellule for renvoi in examen.calculs for cellule in renvoi.cellules[1:])
        for source in sources:
            if source.execution is not None and source.ligne is not None:
                cites[examen.resultats[source.execution]] += 1
    rangs = {appel.obtenu: appel.rang for appel in question.parcours.appels if appel.obtenu}
    chiffres = [obtenu for obtenu in rangs if _a_des_chiffres(obtenu)]
    voulus = [obtenu for obtenu in chiffres if obtenu in cites] or (chiffres or [*rangs])[-1:]
    # A list that it quotes is the answer, though a count came before it.
    if cites.keys() & rangs.keys() and not cites.keys() & {*chiffres}:
        voulus = [o for o in voulus if len(o.execution.resultat["lignes"]) > 1]
    ensemble = [o for o in chiffres if rangs[o] in {rangs[voulu] for voulu in voulus}]
    montres = {*cites, *voulus, *ensemble}
    tous = [o for o in (examen.resultats if examen else rangs) if o in montres]
    if nouveaux := [obtenu for obtenu in reversed(tous) if obtenu in rangs]:
        principal = max(nouveaux, key=lambda obtenu: (obtenu in chiffres, cites[obtenu]))
        return [*(obtenu for obtenu in tous if obtenu is not principal), principal]
    return tous


def _a_des_chiffres(obtenu: Obtenu) -> bool:
    constantes = obtenu.execution.positions_constantes
    return any(e.role == "mesure" and i not in constantes for i, e in enumerate(obtenu.entetes))


def provenances(examen: Examen, montres: list[Obtenu]) -> list[OrigineDuChiffre]:
    def situer(debut: int, fin: int, source: Justification) -> OrigineDuChiffre:
        provenance = OrigineDuChiffre(debut=debut, fin=fin, origine=source.origine)
        if source.execution is not None and source.ligne is not None and source.colonne is not None:
            obtenu = examen.resultats[source.execution]
            resultat = obtenu.execution.resultat
            entete = decrire_colonnes(resultat, [*obtenu.entetes])[source.colonne]
            provenance.colonne, provenance.ligne = entete.libelle, source.ligne + 1
            provenance.valeur = resultat["lignes"][source.ligne][source.colonne]
            provenance.requete = montres.index(obtenu)
        return provenance

    trouvees = []
    for chiffre in examen.verdict.chiffres:
        debut, fin = chiffre.debut, chiffre.fin
        if fin > len(examen.brouillon.reponse):
            continue
        trouvees.append(provenance := situer(debut, fin, Justification(*chiffre[3:])))
        for renvoi in examen.calculs:
            if debut < renvoi.fin and renvoi.debut < fin:
                provenance.calcul = renvoi.calcul
                provenance.operandes = [situer(debut, fin, source) for source in renvoi.cellules]
    return trouvees
