"""Whether a sentence gives a figure to the rows and the periods that it comes from."""

from functools import partial
from itertools import product

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import Cellule, Valeur
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, Passage, Repere, est_sien, nommee
from garde_fous.reponse.texte import titre_au_dessus


def mal_attribuee(lecture: Lecture, nombre: NombreEcrit, valeur: Valeur) -> bool:
    """On each axis, the labels that go with the figure must be those of its cells."""
    phrase, cellules = lecture.phrase(nombre.debut), valeur.cellules
    (colonne, ligne), tableau = cellules[0], cellules[0][0].tableau
    titres = Passage(lecture, *titre_au_dessus(lecture.texte.net, nombre.debut)).reperes
    titres = [] if colonne.formule.difference or mots.DETOUR.search(phrase.mots) else titres
    for axe, temps in {(r.axe, bool(r.periodes)) for r in (*phrase.reperes, *titres)}:
        places = [c.periodes_de(i) if temps else c.noms_de(i).get(axe) for c, i in cellules]
        if not any(places):
            continue
        reperes = [repere for repere in phrase.reperes if repere.axe == axe]
        porteurs = [titre for titre in titres if titre.axe == axe]
        porteurs = _porteurs(lecture, nombre, valeur, reperes) if reperes else porteurs
        # A lone total has no label: a share of it goes with its part.
        if any(place and place != places[0] for place in places):
            if _autres_lignes(lecture, nombre, valeur, reperes, porteurs):
                return True
        elif porteurs and _autre_ligne(lecture, cellules[0], porteurs):
            return True
    if valeur.genre == "somme" and len(cellules) < tableau.total + tableau.coupe:
        # A sum of some rows must say which, and is no whole.
        datee = tableau.du_genre("temps") and any(r.periodes for r in phrase.reperes)
        dites = all(nommee(c, (phrase if tableau.coupe else lecture).reperes) for c in cellules)
        groupe = len(cellules) in phrase.palmares or mots.GROUPE.search(phrase.mots)
        return not (datee or groupe or (dites and not mots.BASE_AVANT.search(nombre.avant)))
    # `840 → 1 130` and `passe de 840 à 1 130` go forward in time.
    lien = mots.PLAGE if mots.PASSAGE.search(nombre.avant) else mots.FLECHE
    suite = lien.match(lecture.squelette, nombre.fin)
    arrivees = set(lecture.egales.get(suite.end(), ()) if suite else ())
    return bool(arrivees) and arrivees <= {cellules[0], *colonne.precedentes(ligne)}


def _porteurs(
    lecture: Lecture, nombre: NombreEcrit, valeur: Valeur, reperes: list[Repere]
) -> list[Repere]:
    """Those of its sentence's labels, all on one axis, to which the figure may belong."""
    phrase, squelette = lecture.phrase(nombre.debut), lecture.squelette
    cellule, proposition = valeur.cellules[0], lecture.proposition(nombre.debut)
    rivales = [f for f in phrase.figures if _pareille(lecture, f, valeur, reperes[0])]
    if valeur.genre != "cellule":
        calculees = (f for f in phrase.figures if not lecture.egales[f.debut])
        rivales = [f for f in calculees if f.unite == nombre.unite]
    pareilles = [f for f in phrase.figures if f is nombre or f in rivales]
    places = product(reperes, pareilles)
    colles = [r for r, f in places if mots.COLLE.fullmatch(squelette, r.fin, f.debut)]
    siens = [r for r in reperes if valeur.genre == "cellule" and est_sien(r, cellule)]
    if siens and mots.OPPOSITION.match(squelette, nombre.fin):
        return []  # `A dépasse B (12 contre 7)`: the second figure will tell a swap.
    reperes = [r for r in reperes if not mots.PAS_ENCORE.search(lecture.texte.avant(r.debut))]
    # What a thing is set against may own a figure, but only claims the one that it touches.
    reperes = [r for r in reperes if r in (*colles, *siens) or not lecture.est_un_terme(r)]
    bloc = phrase if "respective" in phrase.mots else _bloc(phrase, reperes, nombre)
    reperes = [repere for repere in reperes if repere.debut in bloc]
    pareilles = [figure for figure in pareilles if figure.debut in bloc]
    if len(reperes) > len(pareilles) or lecture.plages(reperes):
        return reperes
    # In `2024 : web 804, boutique 474` the year holds for both; in `804, contre 790` it does not.
    croises = any(r.racines and r not in reperes for r in proposition.reperes)
    if len(reperes) == len(pareilles):
        reperes = [reperes[pareilles.index(nombre)]]
    elif not (croises and reperes == phrase.reperes[:1] and reperes[0].periodes):
        arrivees = [f for f in pareilles if not mots.DEPART.match(squelette, f.fin)] or pareilles
        reperes = [r for r in reperes if min(arrivees, key=partial(lecture.distance, r)) is nombre]
    return [r for r in reperes if r in colles or not _quitte(lecture, r, proposition)]


def _pareille(lecture: Lecture, figure: NombreEcrit, valeur: Valeur, repere: Repere) -> bool:
    """Whether another cell could have taken its place. Two columns of one row share its name."""
    sienne = valeur.cellules[0][0]
    rivales = (c for c, _ in lecture.egales[figure.debut] if sienne.comparable(c))
    return any(repere.periodes or c is sienne or c.tableau is not sienne.tableau for c in rivales)


def _bloc(phrase: Passage, reperes: list[Repere], nombre: NombreEcrit) -> Passage:
    """The clauses that go together: labels and their figures, until new labels come."""
    bloc = Passage(phrase.lecture, phrase.debut, phrase.debut)
    for proposition in phrase.propositions:
        nouveaux, anciens = (any(r.debut in p for r in reperes) for p in (proposition, bloc))
        rupture = nouveaux and (proposition.figures or (anciens and bloc.figures))
        if rupture and nombre.debut in bloc:
            break
        bloc = Passage(phrase.lecture, (proposition if rupture else bloc).debut, proposition.fin)
    return bloc


def _quitte(lecture: Lecture, repere: Repere, proposition: Passage) -> bool:
    """Whether the sentence denies that label, or moves on to something that it does not name."""
    if mots.NEGATION.search(" ".join(lecture.texte.avant(repere.debut).split()[-4:])):
        return True
    entre = Passage(lecture, min(repere.fin, proposition.debut), max(repere.debut, proposition.fin))
    # In `455 en 2026, contre 172 en 2024`, it is the year that changes.
    datee = repere.racines and any(r.periodes for r in proposition.reperes)
    return not (datee or repere.debut in proposition) and bool(mots.DETOUR.search(entre.mots))


def _autre_ligne(lecture: Lecture, cellule: Cellule, porteurs: list[Repere]) -> bool:
    if not any(est_sien(r, cellule) for r in porteurs + lecture.plages(porteurs)):
        return True
    # A year's total is not its December's.
    tableau, (repere, *autres) = cellule[0].tableau, porteurs
    if autres or not (etendue := tableau.requete.filtres.etendue) or len(tableau.colonnes) > 1:
        return False
    partie = any(2 < periode.jours * 2 <= etendue.jours <= 366 for periode in repere.periodes)
    return partie and bool(mots.PENDANT.search(lecture.texte.avant(repere.debut)))


def _autres_lignes(
    lecture: Lecture, nombre: NombreEcrit, valeur: Valeur, tous: list[Repere], siens: list[Repere]
) -> bool:
    """For a figure made of several rows: `de plus que B` for the gap with C, or A on a total."""
    proposition, cellules = lecture.proposition(nombre.debut), set(valeur.cellules)
    suite = Passage(lecture, nombre.fin, nombre.fin + len(lecture.autour(nombre)[1]))
    dits = [repere for repere in suite.reperes if repere in tous]
    if valeur.genre not in ("somme", "moyenne"):
        dits += (repere for repere in siens if repere.periodes or repere.debut in proposition)
        return any(not any(est_sien(r, c) for c in cellules) for r in dits)
    base = mots.BASE_AVANT.search(nombre.avant) and not suite.mots.startswith(" §")
    if base or mots.GROUPE.search(proposition.mots):
        return False
    # `6 000 à Arbois` is no total of three towns.
    sujets = [repere for repere in siens if repere.debut < proposition.fin]
    seule = sujets and Passage(lecture, sujets[0].debut, proposition.fin).figures == [nombre]
    dits = [r for r in dits if r.racines] or (tous + lecture.plages(tous) if seule else [])
    return bool(dits) and not all(any(est_sien(r, c) for r in dits) for c in cellules)
