"""Whether the words that go with a figure name something else more closely than its own cells."""

import re

from data.catalogue.lexique import concept
from data.texte import plier
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import Cellule, Valeur
from garde_fous.reponse.mesures import periodes_couvertes
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, nommee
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
        sien = cles(dit) & cles(" ".join([cellule[0].nom, *cellule[0].filtres.textes]), nom=True)
        nomme = sien or nommee(cellule, lecture.proposition(nombre.debut).reperes)
        autre = lecture.entiere.cellules and not nomme
        return not (autre or mots.NEGATION.search(dit) or contraire(dit, cellule[0]))
    if valeur.genre == "moyenne":
        return "avg" not in _agregats(dit) and not mots.PAR.match(nombre.apres)
    if valeur.genre == "somme":
        avance = mots.COMPARATIF.search(avant) and avant.endswith((" de ", " by "))
        ecart = mots.ECART.search(avant) and not cles(avant) & noms(cellule[0])
        # `9,82 € de billet` names only one of the two columns that were added.
        un_terme = len({bool(cles(apres) & cles(c.nom, nom=True)) for c, _ in valeur.cellules}) > 1
        return bool(ecart or (avance and not nombre.borne) or un_terme) or _agregats(dit) == {"avg"}
    # `earning $40` speaks of no earnings, nor is `objectif atteint : 40 €` the target.
    nominal = "" if mots.COMPARATIF.search(avant) else " ".join([*avant.split()[:-1], apres])
    return valeur.genre == "cellule" and (
        _autre_colonne(lecture, nombre, avant, apres, cellule[0])
        or contraire(dit, cellule[0])
        or _autre_chose(nombre, nominal, cellule[0])
        or _autre_diviseur(nombre, cellule[0])
        or _autre_agregat(lecture, nombre, dit, cellule)
        or _autre_nom(lecture, nombre, cellule)
    )


def _ses_mots(lecture: Lecture, nombre: NombreEcrit) -> tuple[str, str]:
    """Those of its clause, before and after it, that no other figure has a better claim to."""
    net, proposition = lecture.texte.net, lecture.proposition(nombre.debut)
    gauche, droite = map(len, lecture.autour(nombre))
    avant, apres = net[nombre.debut - gauche : nombre.debut], net[nombre.fin : nombre.fin + droite]
    if nombre is not proposition.figures[0]:
        avant = avant[len(mots.PREPOSITION.split(avant)[0]) :]
    elif nombre is lecture.phrase(nombre.debut).figures[0] and avant.startswith((":", ",")):
        avant = net[lecture.avec_son_titre(nombre.debut, 0) : nombre.debut]
    if nombre is not proposition.figures[-1]:
        siens, *autres = mots.PREPOSITION.split(apres)
        apres = siens if autres else " ".join(apres.split()[:1])
    return re.split(r" (?:avec|with) ", avant)[-1], apres


def _autre_colonne(
    lecture: Lecture, nombre: NombreEcrit, avant: str, apres: str, colonne: ColonneDuResultat
) -> bool:
    """`spent 64,000` for the budget."""
    dits, siens = cles(avant) | cles(apres), noms(colonne)
    dits |= {f"c:{nom}" for nom in _proches(concepts(dits, "verbes"))}
    for rivale in (mesure for mesure in lecture.dossier.mesures if mesure.nombres):
        a, b = rivale.tableau, colonne.tableau
        memes = (rivale.unite, rivale.unite_de_mesure) == (colonne.unite, colonne.unite_de_mesure)
        quantite = rivale.decompte or concepts(noms(rivale), "quantites")
        memes &= a is b or a.total == b.total == 1
        memes &= not (quantite and nombre.unite == "monnaie")
        if memes and dits & noms(rivale) - siens:
            # `170 samples were rejected` names the whole too, but is about the part.
            base = mots.BASE.search(avant) and not mots.TENDANCE.search(avant)
            titre = cles(colonne.nom, nom=True) - cles(rivale.nom, nom=True)
            sienne = dits & (siens - noms(rivale) | titre) or _est_une_partie(colonne, rivale)
            if not (base if _est_une_partie(rivale, colonne) else sienne):
                return True
    return False


def _autre_tout(dit: str, part: Valeur) -> bool:
    """`des commandes` for a share of sales, `de l'année` for that of a quarter."""
    tout = part.cellules[-1][0]
    etendue, dits = tout.tableau.requete.filtres.etendue, cles(" ".join(dit.split()[:4]))
    if etendue and etendue.jours < 360 and mots.ANNUEL.search(dit):
        return True
    mesures = [m for m in tout.tableau.mesures if m.decompte or not mots.NOMBRE_DE.match(dit)]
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


def _autre_diviseur(nombre: NombreEcrit, colonne: ColonneDuResultat) -> bool:
    """`par an` for a monthly rent; `par tonne` where nothing else speaks of tonnes."""
    if par := mots.PAR_PERIODE.match(nombre.apres):
        dit = mots.RYTHME.search(colonne.nom.lower())
        return bool(dit and dit.lastgroup != par.lastgroup)
    par = mots.PAR_UNITE.match(nombre.apres)
    if not par or not (diviseur := unite_de_mesure(par[1])) or diviseur.dimension == "temps":
        return False
    ecrits = [colonne.nom, *colonne.formule.colonnes_lues, *colonne.tableau.preuves.questions]
    return diviseur not in map(unite_de_mesure, MOT.findall(" ".join(ecrits)))


def _autre_agregat(lecture: Lecture, nombre: NombreEcrit, dit: str, cellule: Cellule) -> bool:
    """One row told as the whole, or an average told as a total or as an extreme."""
    colonne = cellule[0]
    formule, tableau = colonne.formule, colonne.tableau
    sien = f"{formule.agregat} {plier(colonne.nom).replace('_', ' ')}"
    if nombre.borne or mots.DETERMINANT.search(nombre.avant):
        return False
    anonyme = tableau.total > 1 and not nommee(cellule, lecture.reperes)
    anonyme &= not tableau.requete.sous_totaux
    if anonyme and mots.ENSEMBLE.search(dit) and not mots.ENSEMBLE.search(sien):
        return True
    # Among several rows, any figure can be the highest.
    dits = _agregats(dit) - (set() if tableau.requete.ligne_unique else {"max", "min"})
    par_unite = mots.CHACUN.match(nombre.apres) or periodes_couvertes(nombre, colonne) > 1
    dits |= {"avg"} if par_unite and tableau.total == 1 else set()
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
