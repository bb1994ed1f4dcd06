"""What an unknown word might mean. These are only offered, for the analyst to choose from."""

import heapq
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import JaroWinkler

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.lecteur import faits
from agent.lecteur.grammaire import sens_de
from agent.lecteur.lien import Cible, Lien
from agent.lecteur.noms import condition_du_drapeau
from agent.lecteur.phrase import nomme_des_lignes
from data.catalogue.dictionnaire import equivalents
from data.catalogue.lexique import concepts_de, natures_de, sens_des_mots
from data.catalogue.mots import LIAISONS, Jeton, mots_de
from data.catalogue.roles import MESURES

_MESURES, _AXES, _VALEURS = 5, 5, 2
_DEVINE, _FILTRE = 1.0, 0.02
_PAREIL = 0.8
_VALEURS_MAX = 30


def cible_de(connaissance: Connaissance, nom: str) -> Cible | None:
    if mesure := connaissance.catalogue.mesures.get(nom):
        return Cible("mesure", nom, mesure.table, x.Nom(nom))
    axe = connaissance.catalogue.axes.get(nom)
    return Cible("date" if axe.temporel else "axe", nom, axe.table) if axe else None


def deviner(connaissance: Connaissance, jetons: Sequence[Jeton], lacune: Lien) -> Iterator[Lien]:
    catalogue, dits = connaissance.catalogue, [j.mot for j in jetons[lacune.debut : lacune.fin]]
    formes = {*dits, *(m for dit in dits for terme in equivalents([dit]) for m in terme)} - LIAISONS
    natures = natures_de(concepts_de(" ".join(dits)))
    # After `par` or `quel`, it is something to group by.
    avant = jetons[lacune.debut - 1].mot if lacune.debut else ""
    groupe = avant.isdigit() or bool(sens_de(avant).keys() & {"par", "chaque", "quel"})
    centre = faits.table_centrale(connaissance, ())
    attendues = set() if groupe else faits.mesures_principales(catalogue)
    codes = {axe.cle for axe in catalogue.axes.values()}

    def doute(cible: Cible, libelle: str, *, attendu: bool = False) -> tuple[float, Cible]:
        # A header that the lexicon knows would have been recognised.
        opaque = not all(sens_des_mots(libelle))
        parente = bool(natures & natures_de(concepts_de(libelle)))
        atouts = 0.1 * _ressemblance(formes, libelle) + 0.04 * parente + 0.015 * opaque
        lointaine = min(connaissance.graphe.distance(centre, cible.table), 5)
        return _DEVINE - atouts - 0.035 * attendu + 0.005 * lointaine, cible

    mesures = [
        doute(Cible("mesure", n, m.table, x.Nom(n)), str(m.libelle), attendu=n in attendues)
        for n, m in catalogue.mesures.items()
        if m.role in MESURES or m.description or m.expression != "COUNT(*)"
    ]
    lignes = {n for n, a in catalogue.axes.items() if a.table == centre and nomme_des_lignes(a)}
    axes = [
        doute(Cible("axe", n, a.table), str(a.libelle), attendu=groupe != (n in lignes))
        for n, a in catalogue.axes.items()
        if not a.temporel and a.role not in ("drapeau", "texte", *MESURES)
        if a.entite or a.role != "identifiant" or a.colonne not in codes
    ]
    filtres = (doute(cible, libelle) for cible, libelle in _valeurs(connaissance, formes))
    valeurs = [(cout + _FILTRE, cible) for cout, cible in filtres]
    for nombre, options in ((_MESURES, mesures), (_AXES, axes), (_VALEURS, valeurs)):
        for cout, cible in heapq.nsmallest(nombre, options, key=lambda option: option[0]):
            yield Lien(lacune.debut, lacune.fin, cible, {"devine": cout})


def _valeurs(connaissance: Connaissance, formes: set[str]) -> Iterator[tuple[Cible, str]]:
    """Any flag, and the stored values that look like the word."""
    for nom, axe in connaissance.catalogue.axes.items():
        valeurs = connaissance.vu(axe).valeurs
        if axe.role == "drapeau":
            condition = condition_du_drapeau(connaissance, nom)
            yield Cible("valeur", nom, axe.table, condition), axe.colonne
        elif axe.type == "texte" and len(valeurs) <= _VALEURS_MAX:
            for valeur in valeurs:
                if len(valeur) > 3 and _ressemblance(formes, valeur.split()[0]) > 0.3:
                    yield Cible("valeur", nom, axe.table, x.Parmi(nom, (valeur,))), valeur


def _ressemblance(formes: set[str], libelle: str) -> float:
    """From 0 to 1. `lyonnais` starts like `Lyon`, and `douzaine` has the letters of `dz`."""

    def note(forme: str, mot: str) -> float:
        lettres = iter(forme)
        consonnes = len(mot) > 1 and not {*mot[1:]} & {*"aeiou"}
        abrege = consonnes and mot[0] == forme[0] and all(lettre in lettres for lettre in mot)
        return max(JaroWinkler.similarity(forme, mot), 0.9 * abrege)

    mots = {*mots_de(libelle)} - LIAISONS
    meilleure = max((note(forme, mot) for forme in formes for mot in mots), default=0)
    return max(0, meilleure - _PAREIL) / (1 - _PAREIL)
