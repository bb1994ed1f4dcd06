"""Fits the reader's weights and threshold on labelled questions, and writes poids.toml.

    python -m scripts.ajuster_lecteur tests/cas/metiers/* --reserve tests/cas/reserve/*

Each file's questions are decided by weights fitted on the other files. The threshold is the
one that then costs the least on the reserve, whose questions guided no rule, a wrong answer
counting as ten questions back.
"""

import os
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tomlkit
from numpy.typing import NDArray

from agent.lecteur.decision import FICHIER, SIGNAUX, Poids
from agent.lecteur.essais import signaux
from agent.lecteur.lien import DOUTES
from scripts.exemples_du_lecteur import Exemple, exemples_de

Vecteur = NDArray[np.float64]
TRAITS = (*DOUTES, *SIGNAUX)
COUT_D_UNE_ERREUR = 10
_SEUILS = (0.04, 0.05, 0.06, 0.07, 0.08, 0.1, 0.15)
# Below it, a question as plain as `top 10 des clients par CA` is asked back.
_SEUIL_MINIMAL = 0.06
# Files rarely lack the very column that a question needs.
_POIDS_D_UN_RETRAIT = 0.3
# How sharply the cheapest reading is preferred, and how strongly the weights are held near 1.
_NETTETE, _RAPPEL = 12, 0.02
_PAS = 300


def ajuster_le_classement(exemples: Sequence[Exemple]) -> dict[str, float]:
    """Makes the right readings as likely as possible under a softmax of their costs."""
    utiles = [
        e.lectures
        for e in exemples
        if len({juste for *_l, juste in e.lectures}) == 2 and not e.retiree
    ]
    doutes, justes = np.full((len(utiles), 4, len(DOUTES)), 9.0), np.zeros((len(utiles), 4))
    for i, lectures in enumerate(utiles):
        for j, (proposition, _essai, juste) in enumerate(lectures):
            doutes[i, j] = [proposition.doutes.get(nature, 0) for nature in DOUTES]
            justes[i, j] = juste
    poids = np.ones(len(DOUTES))
    for _pas in range(_PAS):
        couts = doutes @ poids
        toutes = np.exp(-_NETTETE * (couts - couts.min(axis=1, keepdims=True)))
        bonnes = toutes * justes + 1e-12 * justes
        ecart = bonnes / bonnes.sum(axis=1, keepdims=True) - toutes / toutes.sum(
            axis=1, keepdims=True
        )
        poids -= 0.5 * (
            _NETTETE * np.einsum("ij,ijk->k", ecart, doutes) / len(utiles) + _RAPPEL * (poids - 1)
        )
        poids = np.maximum(poids / poids.mean(), 0.3)
    return {nature: round(float(p), 2) for nature, p in zip(DOUTES, poids, strict=True)}


def premiere(exemple: Exemple, classement: dict[str, float]) -> tuple[Vecteur, bool]:
    """The traits of the reading that ranks first, and whether it is right."""
    poids = Poids(classement, {}, 0)
    lectures = sorted(exemple.lectures, key=lambda lecture: poids.cout(lecture[0].doutes))
    essais = {repr(proposition.demande): essai for proposition, essai, _juste in lectures}
    propositions = [proposition for proposition, *_reste in lectures]
    traits = propositions[0].traits | signaux(propositions, poids, lambda d: essais[repr(d)])
    return np.array([1, *(traits.get(nom, 0) for nom in TRAITS)]), lectures[0][2]


def ajuster_le_risque(traits: Vecteur, fausses: Vecteur, importance: Vecteur) -> Vecteur:
    """A logistic regression by Newton's method. No doubt may make a reading safer."""
    libres = np.ones(traits.shape[1], dtype=bool)
    while True:
        x, poids = traits[:, libres], np.zeros(libres.sum())
        for _pas in range(12):
            risque = 1 / (1 + np.exp(-x @ poids))
            pente = x.T @ (importance * (risque - fausses)) + _RAPPEL * poids
            courbure = (x.T * importance * risque * (1 - risque)) @ x + _RAPPEL * np.eye(len(poids))
            poids -= np.linalg.solve(courbure, pente)
        tous = np.zeros(len(libres))
        tous[libres] = poids
        if tous[1:].min() >= 0:
            return tous
        libres[1 + tous[1:].argmin()] = False


def ajuster(lus: Sequence[Exemple], reserve: Sequence[Exemple]) -> Poids:
    exemples = [*lus, *reserve]
    classement = ajuster_le_classement(exemples)
    lues = [premiere(exemple, classement) for exemple in exemples]
    traits, fausses = np.array([t for t, _j in lues]), np.array([float(not j) for _t, j in lues])
    importance = np.array([_POIDS_D_UN_RETRAIT if e.retiree else 1 for e in exemples])
    jeux, risques = np.array([exemple.jeu for exemple in exemples]), np.zeros(len(exemples))
    for jeu in {exemple.jeu for exemple in reserve}:
        autres = jeux != jeu
        poids = ajuster_le_risque(traits[autres], fausses[autres], importance[autres])
        risques[~autres] = 1 / (1 + np.exp(-traits[~autres] @ poids))
    siens = slice(len(lus), None)
    seuil = choisir_le_seuil(reserve, risques[siens], fausses[siens], importance[siens])
    risque = ajuster_le_risque(traits, fausses, importance).round(2).tolist()
    return Poids(classement, dict(zip(("base", *TRAITS), risque, strict=True)), seuil)


def choisir_le_seuil(
    exemples: Sequence[Exemple], risques: Vecteur, fausses: Vecteur, importance: Vecteur
) -> float:
    def cout(seuil: float) -> float:
        return float(importance @ np.where(risques < seuil, COUT_D_UNE_ERREUR * fausses, 1))

    for seuil in _SEUILS:
        bilan = Counter(
            (bool(e.retiree), bool(fausse))
            for e, risque, fausse in zip(exemples, risques, fausses, strict=True)
            if risque < seuil
        )
        print(
            f"threshold {seuil:.3f} costs {cout(seuil):.0f}: {bilan[False, False]} right, "
            f"{bilan[False, True]} wrong; with a column removed, {bilan[True, True]} wrong"
        )
    return min((seuil for seuil in _SEUILS if seuil >= _SEUIL_MINIMAL), key=cout)


def ecrire(poids: Poids) -> None:
    contenu = {"seuil": poids.seuil, "classement": poids.classement, "risque": poids.risque}
    entete = (
        "# Written by `python -m scripts.ajuster_lecteur`. decision.py says what each figure is.\n"
    )
    FICHIER.write_text(entete + tomlkit.dumps(contenu), encoding="utf-8")


def exemples_complets(dossier: Path) -> list[Exemple]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as travail:
        os.environ.update(VIGIE_DOSSIER=travail, VIGIE_LANGUE="fr")
        return [exemple for exemple in exemples_de(dossier) if exemple.complete]


def lire_les_dossiers(dossiers: Sequence[Path]) -> list[Exemple]:
    # A process for each folder, since the working folder is a setting of the whole process.
    with ProcessPoolExecutor(max_tasks_per_child=1) as processus:
        return [*chain.from_iterable(processus.map(exemples_complets, dossiers))]


def main() -> None:
    arguments = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    arguments.add_argument("dossiers", nargs="+", type=Path)
    arguments.add_argument("--reserve", nargs="+", type=Path, required=True)
    options = arguments.parse_args()
    ecrire(ajuster(lire_les_dossiers(options.dossiers), lire_les_dossiers(options.reserve)))


if __name__ == "__main__":
    main()
