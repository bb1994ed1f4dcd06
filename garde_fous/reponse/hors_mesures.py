"""What may support a number that is not a measure: a row count, a threshold, the question.

Each holds only where the wording says so: `LIMIT 50` supports `les 50 premières`, never
`il y a 50 commandes`.
"""

import re

from data.catalogue.mots import racine
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.attribution import PhraseDuNombre
from garde_fous.reponse.decomptes import borne_verifiee, decompte
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.durees import source_de_duree
from garde_fous.reponse.mentions import mentions
from garde_fous.reponse.methode import explique
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.tableau import ResultatLu
from garde_fous.reponse.texte import MOT, racines
from garde_fous.reponse.verdict import Justification
from garde_fous.resultat import LIGNES_VUES

_MOTS_VIDES = set(racines("de du des a au en et le la les of the to in and is est par pour"))
_ENUMERATION_MAX = 10


def justifier(phrase: PhraseDuNombre, dossier: Dossier) -> Justification | None:
    nombre = phrase.nombre
    if source := _identifiant(nombre, dossier) or _dans_un_texte(nombre, dossier):
        return source
    for tableau in dossier.recents:
        compte = _rien(nombre, tableau) or _compte_les_lignes(nombre, tableau)
        if compte or _enumere(phrase, tableau):
            return tableau.source("lignes")
        if explique(nombre, tableau):
            return tableau.source("requete")
        if source := source_de_duree(nombre, tableau, dossier.aujourdhui):
            return source
    if source := seuil(nombre, dossier) or _dans_un_libelle(nombre, dossier):
        return source
    for tableau in dossier.recents:
        if decompte(phrase, tableau):
            return tableau.source("lignes")
        if source := borne_verifiee(phrase, tableau):
            return source
    return None


def source_de_code(nombre: NombreEcrit, dossier: Dossier) -> Justification | None:
    """A time, a reference or a column's name must be found as it is, or be an id."""
    code = re.compile(rf"(?<![a-su-z\d]){re.escape(nombre.code)}(?!\d)")
    for lues, source in dossier.textes:
        if any(autre.code == nombre.code for autre in lues.nombres):
            return source
    for tableau in dossier.tableaux:
        for colonne in tableau.colonnes:
            for ligne, valeur in colonne.cellules.items():
                ecrit = isinstance(valeur, str) and code.search(valeur.lower())
                egal = colonne.genre == "identifiant" and isinstance(valeur, int)
                if (ecrit and not colonne.saisie(valeur)) or (egal and nombre.vaut(valeur)):
                    return colonne.source(ligne)
    return None


def seuil(nombre: NombreEcrit, dossier: Dossier) -> Justification | None:
    """A number that the query compares data with, told as such."""
    if mots.AFFIRMATION.search(nombre.avant[-40:]):
        return None
    exclusion = mots.EXCLUSION.search(nombre.texte.phrase(nombre.debut))
    annonce = mots.SEUIL_AVANT.search(nombre.avant) or nombre.en_fourchette
    # `le client 168`, `ceux dont le total est de 3`.
    condition = _designe(nombre) or mots.CONDITION.search(nombre.texte.net, 0, nombre.debut)
    sens = {"plus": ">", "moins": "<"}.get(nombre.nuance)
    for tableau in dossier.recents:
        deux_sens = exclusion or any(colonne.formule.conditions for colonne in tableau.colonnes)
        for operateur, valeur in tableau.requete.filtres.seuils:
            # `>= 6` is `plus de 5`.
            voisine = valeur + {">=": -1, ">": 1, "<=": 1, "<": -1}.get(operateur, 0)
            egal = nombre.vaut(valeur) or (nombre.unite == "%" and nombre.vaut(valeur * 100))
            if sens and operateur[0] in (("<", ">") if deux_sens else (sens,)):
                convient = egal or (nombre.nu and valeur < 100 and nombre.vaut(voisine))
            else:
                convient = egal and bool(annonce or (operateur == "=" and condition))
            if convient:
                return tableau.source("requete")
    return None


def _designe(nombre: NombreEcrit) -> bool:
    """Whether it can name something, as in `le client 168`, rather than count."""
    compte = mots.PLURIEL.match(nombre.apres) or mots.DENOMBREMENT.search(nombre.avant)
    return nombre.nu and not nombre.en_lettres and not compte and not nombre.avant.endswith(" de ")


def _identifiant(nombre: NombreEcrit, dossier: Dossier) -> Justification | None:
    for tableau in dossier.tableaux if _designe(nombre) else ():
        for colonne in tableau.du_genre("identifiant") + tableau.du_genre("temps"):
            for ligne, valeur in colonne.nombres:
                if nombre.vaut(valeur):
                    return colonne.source(ligne)
    return None


def _palmares(nombre: NombreEcrit) -> bool:
    """`top 5`, `les 5 premiers`, `the three largest`."""
    return bool(
        mots.PALMARES_AVANT.search(nombre.avant)
        or mots.PALMARES_APRES.match(nombre.apres)
        or (mots.DETERMINANT.search(nombre.avant) and mots.SUPERLATIF.search(nombre.apres))
    )


def _dans_un_texte(nombre: NombreEcrit, dossier: Dossier) -> Justification | None:
    for lues, source in dossier.textes:
        for donne in lues.nombres:
            # An amount may be asked or told without its currency.
            permises = ("", "monnaie") if source.origine == "question" else ()
            memes = nombre.unite == donne.unite or {nombre.unite, donne.unite} == {*permises}
            if not memes or not any(nombre.vaut(lue) for lue, _ in donne.lectures):
                continue
            if source.origine != "question" or _sans_affirmer(nombre, donne, dossier):
                return source
    return None


def _sans_affirmer(nombre: NombreEcrit, demande: NombreEcrit, dossier: Dossier) -> bool:
    """A figure of the question proves nothing. It may be denied, or recalled as what was asked."""
    facteurs = {facteur for tableau in dossier.recents for facteur in tableau.operandes}
    operandes = {round(n, 6) for f in facteurs for n in (f, f * 100, abs(f - 1) * 100)}
    alentour = " ".join([*nombre.avant.split()[-2:], *nombre.apres.split()[:1]])
    return bool(
        not dossier.preuves.affirme
        or nombre.texte.phrase(nombre.debut).rstrip().endswith("?")
        or mots.DENI_AVANT.search(nombre.avant)
        or mots.DENI_APRES.match(nombre.apres)
        or (_palmares(demande) and (_palmares(nombre) or mots.DETERMINANT.search(nombre.avant)))
        # The yes or no is checked apart.
        or (mots.OUI_OU_NON.match(nombre.texte.net) and mots.CIBLE.search(alentour))
        or (mots.DUREE.match(nombre.apres) and mots.PENDANT_UNE_DUREE.search(nombre.avant))
        or (nombre.valeur in operandes - {1, 100})
    )


def _compte_les_lignes(nombre: NombreEcrit, tableau: ResultatLu) -> bool:
    total, valeur = tableau.total, nombre.valeur
    if nombre.unite == "rang" or (nombre.nu and mots.RANG_AVANT.search(nombre.avant)):
        return 1 <= valeur <= min(total, LIGNES_VUES)
    if nombre.nu and valeur == total < LIGNES_VUES and mots.LIGNES.match(nombre.apres):
        return True
    if not nombre.nu or tableau.requete.ligne_unique:
        return False
    if _palmares(nombre) and 1 <= valeur <= min(total, LIGNES_VUES):
        return True
    if valeur == LIGNES_VUES < total or (tableau.coupe and valeur == total):
        alentour = " ".join([*nombre.avant.split()[-5:], *nombre.apres.split()[:6]])
        presentee = total < LIGNES_VUES and mots.DETERMINANT.search(nombre.avant)
        return bool(mots.EXTRAIT.search(alentour) or presentee or nombre.nuance == "plus")
    if tableau.coupe or not tableau.requete.lignes_reelles:
        return False
    nom = nombre.mot_suivant
    if valeur == total:
        return not tableau.mesure_nommee(nom)
    designe, duree = mots.DETERMINANT.search(nombre.avant), mots.DUREE.match(nombre.apres)
    return total <= LIGNES_VUES and any(
        (designe or (duree and axe.genre == "temps") or nom in axe.mots)
        and valeur == len(set(axe.libelles.values()))
        for axe in tableau.axes
    )


def _enumere(phrase: PhraseDuNombre, tableau: ResultatLu) -> bool:
    """`Trois régions dépassent ce seuil : A, B et C` counts what it lists."""
    nombre = phrase.nombre
    if not nombre.nu or not 2 <= nombre.valeur <= min(_ENUMERATION_MAX, tableau.total):
        return False
    if not (mots.DETERMINANT.search(nombre.avant) or mots.OUVERTURE.fullmatch(nombre.avant)):
        return False
    cites = [r for r in phrase.tous_les_reperes if all(p.jours < 360 for p in r.periodes)]
    return nombre.valeur in {
        len({r.racines or r.periodes for r in cites if r.axe == axe and r.debut < fin})
        for axe in {repere.axe for repere in cites}
        for fin in (phrase.fin, len(nombre.texte.net))
    }


def _rien(nombre: NombreEcrit, tableau: ResultatLu) -> bool:
    """A sum over no row is NULL, which is told as 0."""
    if nombre.valeur or nombre.unite not in ("", "monnaie") or not tableau.requete.lignes_reelles:
        return False
    masquees = tableau.execution.positions_masquees
    return not tableau.total or any(
        not colonne.cellules and colonne.formule.agregat and colonne.position not in masquees
        for colonne in tableau.colonnes
    )


def _dans_un_libelle(nombre: NombreEcrit, dossier: Dossier) -> Justification | None:
    """Part of a stored text: `les batteries 400 et 500 Wh`, `la semaine 12` for `2025-W12`."""
    voisins = _voisins(nombre)
    phrase = set(racines(nombre.texte.phrase(nombre.debut))) - _MOTS_VIDES
    for termes, libelles in dossier.libelles.items():
        source = next((libelle.source for libelle in libelles if libelle.source), None)
        if not source or "".join(termes).isalpha():
            continue
        semaine = nombre.nu and mots.SEMAINE_AVANT.search(nombre.avant)
        if semaine and termes[-1].lstrip("sw0") == f"{nombre.valeur:g}":
            return source
        elliptique = _designe(nombre) and any(t.isalpha() and t in phrase for t in termes)
        for inclus in mentions(libelles[0].valeur).nombres:
            egal = nombre.vaut(inclus.valeur) and nombre.unite == inclus.unite
            tranche = nombre.en_fourchette and inclus.en_fourchette
            if egal and (tranche or elliptique or voisins & _voisins(inclus)):
                return source
    return None


def _voisins(nombre: NombreEcrit) -> set[tuple[str, str]]:
    precedent = racine(["", *MOT.findall(nombre.avant)][-1])
    voisins = {("avant", precedent), ("apres", nombre.mot_suivant)}
    return {(cote, mot) for cote, mot in voisins if mot and mot not in _MOTS_VIDES}
