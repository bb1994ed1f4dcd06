"""Numbers that are no measure: a row count, a parameter of the query, a figure of the question.

Each may be recalled, never asserted: `LIMIT 50` supports `les 50 premières`, not `il y a 50
commandes`.
"""

import re

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.mentions import annee, mentions
from garde_fous.reponse.mesures import marques
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.phrase import Lecture, designees
from garde_fous.reponse.tableau import ResultatLu
from garde_fous.reponse.texte import TexteLu, racines
from garde_fous.reponse.verdict import Justification
from garde_fous.resultat import LIGNES_VUES

# What formulas are made of: nothing, one, a pair, a percentage.
_NEUTRES = (0, 1, 2, 100)
_PRECISIONS = (0.001, 0.01, 0.1)
_PETIT_NOMBRE = 6
_ECART_DE_DUREE = 0.1


def tournure(nombre: NombreEcrit) -> bool:
    """Wording that only looks like a figure: `N-1`, `2 décimales`, `les deux`, `au moins 1`."""
    petit = nombre.nu and nombre.valeur <= _PETIT_NOMBRE
    phrase = nombre.texte.phrase(nombre.debut)
    # `les plus de 900 clients` says how many there are, even in an offer.
    marque = nombre.borne and not mots.DETERMINANT.search(mots.AU_DESSUS.sub("", nombre.avant))
    reglage = marque or nombre.palmares or annee(nombre) or mots.DUREE.match(nombre.apres)
    arrondi = mots.ARRONDI.search(nombre.texte.net[: nombre.debut][-30:])
    return bool(
        mots.SIGLE.fullmatch(nombre.code)
        or (reglage and propose(nombre.texte, nombre.debut))
        or (arrondi and any(map(nombre.vaut, _PRECISIONS)))
        or (petit and mots.HYPOTHESE.search(nombre.avant) and mots.METHODE.search(phrase))
        or (petit and mots.METHODE_APRES.match(nombre.apres))
        or (petit and nombre.valeur <= 1 and nombre.nuance == "plus")
        or (nombre.valeur == 2 and nombre.en_lettres and mots.DETERMINANT.search(nombre.avant))
    )


def propose(texte: TexteLu, position: int) -> bool:
    """Whether that place is within an offer, whose periods and marks are the next question's."""
    return bool(mots.OFFRE.search(texte.net, texte.bornes_de_phrase(position)[0], position))


def justifier(lecture: Lecture, nombre: NombreEcrit) -> Justification | None:
    if source := _dans_un_texte(lecture, nombre) or _dans_une_cellule(nombre, lecture.dossier):
        return source
    diviseur = any(calcul.endswith(f" / {nombre.valeur:g}") for calcul, _ in lecture.calculs)
    for tableau in () if nombre.code else lecture.dossier.recents:
        if diviseur or _compte_les_lignes(lecture, nombre, tableau):
            return tableau.source("lignes")
        if _seuil(nombre, tableau) or _duree(nombre, tableau) or _operande(nombre, tableau):
            return tableau.source("requete")
    return None


def _dans_un_texte(lecture: Lecture, nombre: NombreEcrit) -> Justification | None:
    for lues, source in lecture.dossier.textes:
        for donne in lues.nombres:
            # An amount may be asked or told without its currency.
            permises = {"", "monnaie"} if source.origine == "question" else set()
            memes = nombre.unite == donne.unite or {nombre.unite, donne.unite} == permises
            egal = memes and any(nombre.vaut(lue) for lue, _ in donne.lectures)
            admis = egal and (not permises or _sans_affirmer(lecture, nombre, donne))
            if nombre.code == donne.code if nombre.code else admis:
                return source
    return None


def _sans_affirmer(lecture: Lecture, nombre: NombreEcrit, demande: NombreEcrit) -> bool:
    """The question's figure proves nothing. It may be denied, or stand beside the real one."""
    colonnes = {colonne for marque, colonne in marques(lecture.dossier) if marque is demande}
    dites = (c.nombres[i] for c, i in lecture.entiere.cellules if c in colonnes)
    alentour = " ".join([*nombre.avant.split()[-3:], *nombre.apres.split()[:1]])
    designe = mots.DETERMINANT.search(nombre.avant)
    refus = (oui := mots.OUI_OU_NON.match(nombre.texte.net)) and not oui["oui"]
    rappel = nombre.borne or designe or refus or mots.CIBLE.search(alentour)
    return bool(
        not lecture.dossier.preuves.affirme
        or mots.DENI_AVANT.search(nombre.avant)
        or mots.DENI_APRES.match(nombre.apres)
        or (demande.palmares and (nombre.palmares or designe))
        # Whether the mark is met is a claim, checked apart.
        or mots.MARQUE.search(alentour)
        or (rappel and any((dite - nombre.valeur) * nombre.borne >= 0 for dite in dites))
    )


def _dans_une_cellule(nombre: NombreEcrit, dossier: Dossier) -> Justification | None:
    """An id, a reference, or part of a stored text: `les batteries 400 et 500 Wh`."""
    code = re.compile(rf"(?<![a-su-z\d]){re.escape(nombre.code)}(?!\d)")
    designe = nombre.code or (nombre.nu and not nombre.en_lettres and not nombre.denombre)
    for axe in (axe for tableau in dossier.tableaux for axe in tableau.axes):
        for ligne, valeur in axe.cellules.items() if designe else ():
            numero = axe.genre != "texte" and str(valeur).isdecimal() and nombre.vaut(int(valeur))
            reference = nombre.code and code.search(str(valeur).lower())
            if (numero or reference) and not axe.saisie(valeur):
                return axe.source(ligne)
    # A word of that text must come with it. `semaine 12` is `2025-W12`.
    phrase, suivant = set(filter(str.isalpha, racines(nombre.texte.net))), nombre.mot_suivant
    for termes, libelles in dossier.libelles.items():
        source = next((libelle.source for libelle in libelles if libelle.source), None)
        if not source or "".join(termes).isalpha():
            continue
        semaine = mots.SEMAINE.search(nombre.avant) and termes[-1] == f"w{nombre.valeur:02g}"
        liee = phrase & {*termes} and (designe or nombre.en_fourchette or suivant in termes)
        inclus = any(nombre.vaut(n.valeur) for n in mentions(libelles[0].valeur).nombres)
        if semaine or (inclus and liee):
            return source
    return None


def _compte_les_lignes(lecture: Lecture, nombre: NombreEcrit, tableau: ResultatLu) -> bool:
    total, valeur, vues = tableau.total, nombre.valeur, len(tableau.lignes)
    phrase = lecture.phrase(nombre.debut)
    if not valeur and nombre.unite in ("", "monnaie") and tableau.requete.lignes_reelles:
        # A sum over no row is NULL, which is told as 0.
        sommes = {c.position for c in tableau.colonnes if c.formule.agregat and not c.cellules}
        return not total or bool(sommes.difference(tableau.execution.positions_masquees))
    if nombre.unite == "rang" or (nombre.nu and mots.RANG_AVANT.search(nombre.avant)):
        return 1 <= valeur <= vues
    if (nombre.unite, valeur) == ("%", 100):
        return phrase.calculee and phrase.mots.startswith("| total")
    if not nombre.nu or tableau.requete.ligne_unique or not tableau.requete.lignes_reelles:
        return False
    if nombre.palmares and 1 <= valeur <= vues:
        return True
    designe = mots.DETERMINANT.search(nombre.avant)
    if valeur == LIGNES_VUES < total or (tableau.coupe and valeur == total):
        extrait = mots.EXTRAIT.search(f"{nombre.avant} {nombre.apres}")
        toutes = designe and total < LIGNES_VUES
        return bool(extrait or toutes or mots.QUANTITE.search(nombre.avant))
    # With twelve regions and their `nb_clients`, `12 clients` is a cell or nothing.
    nommees = [c.formule for c in tableau.colonnes if nombre.mot_suivant in c.mots]
    if nommees and all(formule.agregat and not formule.quotient for formule in nommees):
        return False
    # All of its rows, the labels of one axis, those that the answer lists, or one label's rows.
    comptes = set() if tableau.coupe else {total}
    for axe in tableau.axes if total <= LIGNES_VUES else ():
        if designe or nombre.mot_suivant in axe.mots or mots.DUREE.match(nombre.apres):
            comptes.add(len(set(axe.libelles.values())))
        if designe or len(nombre.avant.split()) <= 1:
            listes = (designees(passage.reperes, axe) for passage in (phrase, lecture.entiere))
            comptes |= {len({axe.libelles[i] for i in lignes}) for lignes in listes} - {0, 1}
        comptes |= {len(designees([r], axe)) for r in phrase.reperes if r.racines} - {0, 1}
    ex_aequo = {len(lecture.egales[f.debut]) for f in phrase.figures if f is not nombre}
    return valeur in comptes | ex_aequo - {0, 1}


def _seuil(nombre: NombreEcrit, tableau: ResultatLu) -> bool:
    """A number that the query compares data with, told as such."""
    annonce = mots.SEUIL_AVANT.search(nombre.avant) or nombre.en_fourchette or nombre.borne
    # A sentence may speak of what is left out, and a CASE keeps both sides.
    phrase = nombre.texte.phrase(nombre.debut)
    deux_cotes = mots.METHODE.search(phrase) or any(c.formule.conditions for c in tableau.colonnes)
    for operateur, valeur in tableau.requete.filtres.seuils:
        # `>= 6` is `plus de 5`.
        voisine = valeur + {">=": -1, ">": 1, "<=": 1, "<": -1}.get(operateur, 0)
        egal = nombre.vaut(valeur) or (nombre.unite == "%" and nombre.vaut(valeur * 100))
        egal |= bool(nombre.borne) and nombre.nu and nombre.vaut(voisine)
        oppose = {">": -1, "<": 1}.get(operateur[0]) == nombre.borne and not deux_cotes
        designe = nombre.nu and not nombre.denombre if operateur == "=" else nombre.unite_de_mesure
        if egal and not oppose and (annonce or designe or nombre.explique):
            return True
    return False


def _duree(nombre: NombreEcrit, tableau: ResultatLu) -> bool:
    """A length of time that the query looks back on, or that its filter or its rows cover."""
    duree = mots.DUREE.match(nombre.apres)
    if not duree or mots.MESURE_DE_DUREE.search(f"{nombre.avant} {nombre.apres}"):
        return False
    decalages = mots.DECALAGE_SQL.findall(tableau.execution.requete.lower())
    jours = [int(combien) * mots.JOURS[pas] for combien, pas in decalages]
    jours += [periode.jours for periode in tableau.requete.filtres.periodes if nombre.explique]
    if etendue := tableau.requete.filtres.etendue:
        jours += [etendue.jours, (tableau.preuves.aujourdhui - etendue.premier).days + 1]
    if periodes := [periode for periode, _ in tableau.periodes if periode.datee]:
        jours += [(fin - min(periodes).premier).days + 1 for fin in max(periodes)]
        jours += [(max(periodes).dernier - tableau.preuves.aujourdhui).days]
    exactes = [n / mots.JOURS[str(duree.lastgroup)] for n in jours]
    return any(abs(nombre.valeur - n) <= min(0.5, n * _ECART_DE_DUREE) for n in exactes)


def _operande(nombre: NombreEcrit, tableau: ResultatLu) -> bool:
    """`multiplié par 100`, `compte pour 1, sinon 0`, the half on each side of a median."""
    if (nombre.unite, nombre.valeur) in (("%", 50), ("rang", 50), ("part", 0.5)):
        mediane = "median" in tableau.execution.requete.lower() and not nombre.nuance
        return mediane and bool(mots.PARTAGE.search(nombre.apres))
    # A scale may be in a name: `note_sur_10`.
    echelles = map(int, re.findall(r"_(?:sur|of|per|pour)_(\d+)", tableau.execution.requete))
    if mots.OPERATION_AVANT.search(nombre.avant):
        return any(map(nombre.vaut, [*tableau.operandes, *echelles]))
    methode = mots.METHODE.search(nombre.texte.phrase(nombre.debut)) and not nombre.denombre
    neutre = not nombre.unite and nombre.valeur in _NEUTRES
    return neutre and bool(methode or (nombre.explique and nombre.en_lettres))
