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

_PASSE_PARTOUT = {"realise", "ecart", "reste"}
_PROCHE = 0.7


def mal_nommee(lecture: Lecture, nombre: NombreEcrit, valeur: Valeur) -> bool:
    avant, apres = _ses_mots(lecture, nombre)
    cellule, dit = valeur.cellules[0], f"{avant} {apres}"
    if valeur.genre == "part":
        return _autre_tout(apres, valeur)
    if valeur.genre == "reste":
        nomme = nommee(cellule, lecture.proposition(nombre.debut).reperes)
        return not ((lecture.entiere.cellules and not nomme) or mots.NEGATION.search(dit))
    if valeur.genre == "moyenne":
        return "avg" not in _agregats(dit) and not mots.PAR.match(nombre.apres)
    if valeur.genre == "quotient":
        return _a_l_envers(nombre, valeur)
    if valeur.genre == "somme":
        # `9,82 € de billet` names only one of the two columns that were added.
        un_terme = len({bool(cles(apres) & cles(c.nom, nom=True)) for c, _ in valeur.cellules}) > 1
        ecart = mots.ECART.search(avant) and not cles(avant) & noms(cellule[0])
        lignes = _compte_autre_chose(nombre, cellule[0])
        return bool(un_terme or ecart or lignes) or _agregats(dit) == {"avg"}
    # `earning $40` speaks of no earnings, nor is `objectif atteint : 40 €` the target.
    nominal = "" if mots.COMPARATIF.search(avant) else " ".join([*avant.split()[:-1], apres])
    return valeur.genre == "cellule" and (
        _autre_colonne(lecture, nombre, avant, apres, cellule[0])
        or contraire(dit, cellule[0])
        or _autre_chose(nombre, nominal, cellule[0])
        or _autre_diviseur(lecture, nombre, cellule[0])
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
    if nombre is not proposition.figures[-1]:
        siens, *autres = mots.PREPOSITION.split(apres)
        apres = siens if autres else " ".join(apres.split()[:1])
    if (base := mots.BASE_AVANT.search(avant)) and nombre.nu:
        # In `an average over 57 orders`, only the noun says what 57 is.
        return base[0], " ".join(apres.split()[:1])
    return re.split(r" (?:avec|with) ", avant)[-1], apres


def _autre_colonne(
    lecture: Lecture, nombre: NombreEcrit, avant: str, apres: str, colonne: ColonneDuResultat
) -> bool:
    """`spent 64,000` for the budget."""
    dits, siens = cles(avant) | cles(apres), noms(colonne)
    dits |= {f"c:{nom}" for nom in _proches(concepts(dits, "verbes"))}
    # The noun that it counts, or else the one that it completes: `a margin of`.
    compte, annonce = nombre.denombre and not nombre.unite, mots.ANNONCE.search(avant)
    nom = cles(" ".join(apres.split()[:1]) if compte else annonce[1] if annonce else "")
    for rivale in (mesure for mesure in lecture.dossier.mesures if mesure.nombres):
        if nom & cles(rivale.nom, nom=True) and not nom & cles(colonne.nom, nom=True) and not colonne.comparable(rivale):
            if not (compte and _est_une_partie(colonne, rivale)):
                return True
        a, b = rivale.tableau, colonne.tableau
        memes = (rivale.unite, rivale.unite_de_mesure) == (colonne.unite, colonne.unite_de_mesure)
        quantite = rivale.decompte or concepts(noms(rivale), "quantites")
        memes &= a is b or a.total == b.total == 1
        memes &= not (quantite and (nombre.unite == "monnaie" or nombre.valeur % 1))
        memes &= not (colonne.decompte and rivale.formule.sans_somme and not rivale.decompte)
        if memes and dits & noms(rivale) - siens:
            # `170 samples were rejected` names the whole too, but is about the part.
            base = mots.BASE.search(avant) and not mots.TENDANCE.search(avant)
            titre = cles(colonne.nom, nom=True) - cles(rivale.nom, nom=True)
            sienne = dits & (siens - noms(rivale) | titre) or _est_une_partie(colonne, rivale)
            if not (base if _est_une_partie(rivale, colonne) else sienne):
                return True
    return False


def _compte_autre_chose(nombre: NombreEcrit, colonne: ColonneDuResultat) -> bool:
    """`32 contrats` for the claims of eight contracts."""
    axes = {mot for axe in colonne.tableau.axes for mot in axe.mots}
    return nombre.denombre and nombre.mot_suivant in axes - colonne.mots


def _autre_tout(dit: str, part: Valeur) -> bool:
    """`des commandes` for a share of sales."""
    tout = part.cellules[-1][0]
    dits, mesures = cles(" ".join(dit.split()[:4])), tout.tableau.mesures
    nommees = {mesure for mesure in mesures if dits & noms(mesure) and tout.tableau.total > 1}
    return bool(nommees) and nommees.isdisjoint(colonne for colonne, _ in part.cellules)


def _est_une_partie(partie: ColonneDuResultat, tout: ColonneDuResultat) -> bool:
    englobe = (tout.decompte or tout.comparable(partie)) and not partie.formule.sans_somme
    entiers = tout.nombres if englobe else {}
    return all(isinstance(n, int) and n <= entiers.get(i, -1) for i, n in partie.nombres.items())


def _autre_chose(nombre: NombreEcrit, dit: str, colonne: ColonneDuResultat) -> bool:
    """A margin where the question and the query only speak of sales; clients for orders."""
    tableau, nature = colonne.tableau, "montants" if nombre.unite == "monnaie" else "entites"
    if nature == "entites":
        dit = nombre.texte.reste[nombre.fin :][1:].split(" ")[0] * colonne.decompte
    nommes, siens = concepts(cles(dit), nature), noms(colonne)
    if not (nommes - _PASSE_PARTOUT - concepts(siens) and concepts(siens, nature)):
        return False
    # Of several amounts, the question does not say which one is which.
    seule = nature == "entites" or len(tableau.mesures) == 1
    contexte = [*tableau.preuves.questions[-2:]] * seule + [*tableau.execution.tables]
    connus = concepts(siens | cles(" ".join(contexte)))
    return not (nommes | _proches(nommes) - {"montant"}) & (connus | _proches(connus))


def _autre_diviseur(lecture: Lecture, nombre: NombreEcrit, colonne: ColonneDuResultat) -> bool:
    """`par an` for a monthly rent, `each` for a total, `par nuit` for the average of a stay."""
    formule, tableau = colonne.formule, colonne.tableau
    if rythme := lecture.rythme(nombre):
        if colonne.rythme:
            return rythme != colonne.rythme
        return colonne.sommable and periodes_couvertes(nombre, colonne) > 1
    chacun = mots.CHACUN.match(nombre.apres) or mots.CHAQUE.match(lecture.proposition(nombre.debut).mots)
    if chacun and formule.agregat == "sum" and colonne.sommable and not nombre.borne:
        # Rows that tie do have so much each.
        return tableau.total == 1 and not mots.DETERMINANT.search(nombre.avant)
    if not (par := mots.PAR_UNITE.match(nombre.apres)) or formule.quotient and not unite_de_mesure(par[1]):
        return False
    ecrits = " ".join([colonne.nom, *formule.colonnes_lues, *tableau.preuves.questions])
    if diviseur := unite_de_mesure(par[1]):
        return diviseur not in map(unite_de_mesure, MOT.findall(ecrits))
    autres = (mesure for mesure in tableau.mesures if not mesure.decompte)
    return any(cles(par[1]) & noms(mesure) - cles(ecrits) for mesure in autres)


def _a_l_envers(nombre: NombreEcrit, quotient: Valeur) -> bool:
    """`par trajet` for trips divided by weight."""
    par = mots.PAR_UNITE.match(nombre.apres)
    dessus, dessous = (noms(quotient.cellules[bout][0]) for bout in (0, -1))
    return bool(par and cles(par[1]) & dessus and not cles(par[1]) & dessous)


def _autre_agregat(lecture: Lecture, nombre: NombreEcrit, dit: str, cellule: Cellule) -> bool:
    """One row told as the whole, or an average told as a total or as an extreme."""
    colonne = cellule[0]
    formule, tableau = colonne.formule, colonne.tableau
    sien = f"{formule.agregat} {plier(colonne.nom).replace('_', ' ')}"
    if mots.DETERMINANT.search(nombre.avant):
        return False
    amont = Passage(lecture, 0, lecture.proposition(nombre.debut).fin)
    anonyme = tableau.total > 1 and not nommee(cellule, amont.reperes)
    anonyme &= not tableau.requete.sous_totaux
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
    propres = (mot[0] for mot in trouves if lecture.texte.extrait(*mot.span()).istitle())
    # A few letters are enough, so that `Belges` goes with `Belgique`.
    return any(mot[:4] not in connu and not cles(mot) & cles(connu) for mot in propres)


def _agregats(texte: str) -> set[str | None]:
    return {mot.lastgroup for mot in mots.AGREGAT.finditer(texte)}


def _proches(noms_lus: set[str]) -> set[str]:
    return {p for nom in noms_lus for p, force in concept(nom).proches.items() if force >= _PROCHE}
