"""Whether the words that go with a figure name something else more closely than its own cells."""

import re

from data.catalogue.lexique import concept
from data.texte import plier
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import Cellule, Valeur
from garde_fous.reponse.mesures import periodes_couvertes
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, Passage, nommee
from garde_fous.reponse.signification import cles, concepts, contraire, noms
from garde_fous.reponse.tableau import ColonneDuResultat
from garde_fous.reponse.texte import MOT
from garde_fous.reponse.unites import unite_de_mesure

_PROCHE = 0.7


def mal_nommee(lecture: Lecture, nombre: NombreEcrit, valeur: Valeur) -> bool:
    avant, apres = _ses_mots(lecture, nombre)
    cellule, dit = valeur.cellules[0], f"{avant} {apres}"
    colonne, colonnes = cellule[0], {colonne for colonne, _ in valeur.cellules}
    if valeur.genre == "part":
        # `des commandes` for a share of sales.
        tableau, tout = valeur.cellules[-1][0].tableau, cles(" ".join(apres.split()[:4]))
        nommees = {mesure for mesure in tableau.mesures if tout & noms(mesure)}
        return bool(nommees) and nommees.isdisjoint(colonnes)
    if valeur.genre == "reste":
        nomme = nommee(cellule, lecture.proposition(nombre.debut).reperes)
        return not ((lecture.entiere.cellules and not nomme) or mots.NEGATION.search(dit))
    if valeur.genre == "moyenne":
        return "avg" not in _agregats(dit) and not mots.PAR.match(nombre.apres)
    if valeur.genre == "quotient":
        # `par trajet` for trips divided by weight.
        par = cles(lu[1] if (lu := mots.PAR_UNITE.match(nombre.apres)) else "")
        return bool(par & noms(colonne)) and not par & noms(valeur.cellules[-1][0])
    if valeur.genre == "somme":
        # It is no gap, no count of its rows, and not one of the two columns that were added.
        ecart = mots.ECART.search(avant) and not cles(avant) & noms(colonne)
        axes = {mot for axe in colonne.tableau.axes for mot in axe.mots} - colonne.mots
        un_terme = len({bool(cles(apres) & cles(c.nom, nom=True)) for c in colonnes}) > 1
        return bool(ecart or un_terme or (nombre.denombre and nombre.mot_suivant in axes))
    return valeur.genre == "cellule" and (
        _autre_colonne(lecture, nombre, avant, apres, colonne)
        or _depareillee(lecture, nombre, cellule)
        or contraire(dit, colonne)
        or _autre_diviseur(lecture, nombre, colonne)
        or _autre_agregat(lecture, nombre, dit, cellule)
        or _autre_nom(lecture, nombre, cellule)
    )


def _ses_mots(lecture: Lecture, nombre: NombreEcrit) -> tuple[str, str]:
    """Those of its clause, before and after it, that no other figure has a better claim to."""
    net, proposition = lecture.sans_noms_propres, lecture.proposition(nombre.debut)
    gauche, droite = map(len, lecture.autour(nombre))
    avant, apres = net[nombre.debut - gauche : nombre.debut], net[nombre.fin : nombre.fin + droite]
    if nombre is not proposition.figures[0]:
        avant = avant[len(mots.PREPOSITION.split(avant)[0]) :]
    elif nombre is lecture.phrase(nombre.debut).figures[0] and avant.startswith((":", ",")):
        avant = net[lecture.avec_son_titre(nombre.debut, 0) : nombre.debut]
    if (base := mots.BASE_AVANT.search(avant)) and nombre.nu:
        # In `an average over 57 orders`, only the noun says what 57 is.
        return base[0], " ".join(apres.split()[:1])
    if nombre is not proposition.figures[-1]:
        apres = mots.PREPOSITION.split(apres)[0]
    return re.split(r" (?:avec|with) ", avant)[-1], apres


def _autre_colonne(
    lecture: Lecture, nombre: NombreEcrit, avant: str, apres: str, colonne: ColonneDuResultat
) -> bool:
    """`spent 64,000` for the budget."""
    dits, siens, titre = cles(avant) | cles(apres), noms(colonne), cles(colonne.nom, nom=True)
    proches = (concept(verbe).proches.items() for verbe in concepts(dits, "verbes"))
    dits |= {f"c:{nom}" for lot in proches for nom, force in lot if force >= _PROCHE}
    if "c:marge" in dits - siens and "c:ca" in siens and not colonne.formule.difference:
        return True  # A profit takes a subtraction.
    # Its own noun settles the matter: the one that it counts, or the one in `a margin of`.
    compte, annonce = nombre.pluriel, mots.ANNONCE.search(avant)
    nom = cles(compte[0] if compte and nombre.unite != "part" else annonce[1] if annonce else "")
    for rivale in (mesure for mesure in lecture.dossier.mesures if mesure.nombres):
        autre, partie = cles(rivale.nom, nom=True), _est_une_partie(colonne, rivale)
        tout = _est_une_partie(rivale, colonne) and rivale.tableau is colonne.tableau
        if nom & autre and not (nom & titre or (compte and (partie or tout))):
            return True
        memes = (rivale.unite, rivale.unite_de_mesure) == (colonne.unite, colonne.unite_de_mesure)
        if colonne.decompte and not (rivale.decompte or compte) and cles(avant) & autre - siens:
            memes, partie = True, False  # With no noun, a count could be taken for anything.
        quantite = rivale.decompte or concepts(noms(rivale), "quantites")
        memes &= not (quantite and (nombre.unite == "monnaie" or nombre.valeur % 1))
        memes &= rivale.tableau is colonne.tableau or rivale.tableau.total == 1
        if memes and dits & noms(rivale) - siens:
            # `170 samples were rejected` names the whole too, but is about the part.
            sienne = dits & (siens - noms(rivale) | titre - autre) or partie
            if not (mots.BASE.search(avant) if _est_une_partie(rivale, colonne) else sienne):
                return True
    return False


def _est_une_partie(partie: ColonneDuResultat, tout: ColonneDuResultat) -> bool:
    englobe = (tout.decompte or tout.comparable(partie)) and not partie.formule.sans_somme
    entiers = tout.nombres if englobe else {}
    return all(isinstance(n, int) and n <= entiers.get(i, -1) for i, n in partie.nombres.items())


def _depareillee(lecture: Lecture, nombre: NombreEcrit, cellule: Cellule) -> bool:
    """In `12 % à Lyon, 340 à Nice`, a figure with no word of its own measures the same thing."""
    (colonne, ligne), dit = cellule, lecture.proposition(nombre.debut)
    amont = Passage(lecture, lecture.phrase(nombre.debut).debut, nombre.debut).cellules
    amont = [(c, i) for c, i in amont if c.tableau is colonne.tableau and not c.signee]
    if not amont or any(i == ligne or c.comparable(colonne) for c, i in amont):
        return False
    dit = dit if dit.reperes else Passage(lecture, lecture.avec_son_titre(nombre.debut, 1), dit.fin)
    return bool(dit.reperes) and not cles(mots.DETOUR.sub("", mots.PREPOSITION.sub("", dit.mots)))


def _autre_diviseur(lecture: Lecture, nombre: NombreEcrit, colonne: ColonneDuResultat) -> bool:
    """`par an` for a monthly rent, `each` for a total, `par nuit` for the average of a stay."""
    formule, tableau = colonne.formule, colonne.tableau
    if rythme := lecture.rythme(nombre):
        cumul = colonne.sommable and periodes_couvertes(nombre, colonne) > 1
        return rythme != colonne.rythme if colonne.rythme else cumul
    if mots.CHAQUE.match(lecture.proposition(nombre.debut).mots) or mots.CHACUN.match(nombre.apres):
        montant = formule.agregat == "sum" and colonne.sommable and not colonne.decompte
        return montant and tableau.total == 1
    par = (lu := mots.PAR_UNITE.match(nombre.apres)) and unite_de_mesure(lu[1])
    ecrits = " ".join([colonne.nom, *formule.colonnes_lues, *tableau.preuves.questions])
    return bool(par) and par not in map(unite_de_mesure, MOT.findall(ecrits))


def _autre_agregat(lecture: Lecture, nombre: NombreEcrit, dit: str, cellule: Cellule) -> bool:
    """One row told as the whole, or an average told as a total or as an extreme."""
    formule, tableau = cellule[0].formule, cellule[0].tableau
    sien = f"{formule.agregat} {plier(cellule[0].nom).replace('_', ' ')}"
    amont = Passage(lecture, 0, lecture.proposition(nombre.debut).fin).reperes
    anonyme = tableau.total > 1 and not (nommee(cellule, amont) or tableau.requete.sous_totaux)
    if anonyme and mots.ENSEMBLE.search(dit) and not mots.ENSEMBLE.search(sien):
        return True
    # Among several rows, any figure can be the highest.
    dits = _agregats(dit) - (set() if tableau.requete.ligne_unique else {"max", "min"})
    simple = formule.agregat and not (formule.quotient or formule.diviseurs)
    return bool(simple and dits and _agregats(sien)) and dits.isdisjoint(_agregats(sien))


def _autre_nom(lecture: Lecture, nombre: NombreEcrit, cellule: Cellule) -> bool:
    """A proper noun that nothing else knows, beside a figure whose row goes unnamed."""
    tableau, proposition = cellule[0].tableau, lecture.proposition(nombre.debut)
    if not tableau.du_genre("texte") or nommee(cellule, lecture.reperes):
        return False
    connu = plier(f"{tableau.preuves.questions} {tableau.execution.requete} {tableau.lignes}")
    debut = lecture.avec_son_titre(nombre.debut, 1)
    trouves = mots.MOT_INTERIEUR.finditer(lecture.squelette, debut, proposition.fin)
    # A few letters are enough, so that `Belges` goes with `Belgique`.
    return any(m[0][:4] not in connu for m in trouves if lecture.texte.extrait(*m.span()).istitle())


def _agregats(texte: str) -> set[str | None]:
    return {mot.lastgroup for mot in mots.AGREGAT.finditer(texte)}
