"""What a table's or a column's name suggests. The words are in glossaire.toml."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from babel import Locale

from data.catalogue.mots import LIAISONS, cle_de, mots_de, racine, singulier_anglais
from data.fichiers import lire_toml

Famille = dict[str, list[str]]


@cache
def _glossaire() -> dict[str, Any]:
    return lire_toml(Path(__file__).with_suffix(".toml"))


def liste(nom: str) -> list[str]:
    return list(_glossaire()[nom])


@cache
def _cles(nom: str) -> list[tuple[str, ...]]:
    return [cle_de(mot) for mot in liste(nom)]


@cache
def _equivalents() -> dict[tuple[str, ...], list[str]]:
    groupes: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for groupe in _glossaire()["equivalents"]:
        for mot in groupe:
            groupes[cle_de(mot)] += groupe
    return dict(groupes)


def aerer(nom: str) -> str:
    """`CustomerID` and `customer_ID` both give `Customer ID`, up to case."""
    nom = re.sub(r"\b(\w)\.(\w)\.", r"\1\2", nom)  # C.A.
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", nom).replace("_", " ").strip()


def est(nom: str, famille: str) -> bool:
    return cle_de(aerer(nom)) in _cles(famille)


def contient(nom: str, famille: str) -> bool:
    return any((mot,) in _cles(famille) for mot in cle_de(aerer(nom)))


def est_un_code(nom: str) -> bool:
    return contient(nom, "codes") or nom.lower().startswith(("n°", "nº", "#"))


def familles(section: str, nom: str) -> list[Famille]:
    """The entries of a section that one word of the name is a marker of."""
    mots = f" {' '.join(cle_de(aerer(nom)))} "
    return [
        famille
        for famille in _glossaire()[section]
        if any(f" {' '.join(cle_de(marqueur))} " in mots for marqueur in famille["marqueurs"])
    ]


@cache
def _pays() -> dict[tuple[str, ...], list[str]]:
    francais, anglais = Locale("fr").territories, Locale("en").territories
    paires = ([francais[code], anglais[code]] for code in francais if str(code).isalpha())
    return {cle_de(nom): paire for paire in paires for nom in paire}


def traductions(valeur: str) -> list[str]:
    """Other names for a stored value: `Perdu` and `Lost`, `Spain` and `Espagne`."""
    cle = cle_de(valeur)
    return [*_equivalents().get(cle, ()), *_pays().get(cle, ())]


def sans_unite(nom: str) -> str:
    return re.sub(r"\(.*?\)|[€$£%]", " ", aerer(nom)).strip()


def unites_ecrites(nom: str) -> list[str]:
    """`kWh`, for `Consommation (kWh)`."""
    mots = " ".join(re.findall(r"\((.*?)\)", nom)).split()
    return [mot for mot in mots if len(mot) > 1 and mot[0].isalpha() and not est(mot, "unites")]


def equivalents(nom: str) -> list[str]:
    """The name, the name without its unit, and their known translations."""
    mots = mots_de(sans_unite(nom))
    formes = [nom, aerer(nom), " ".join(mots)]
    if cle_de(aerer(nom)) not in _equivalents():  # `salaries` may have lost its accent.
        formes.append(singulier_anglais(aerer(nom).lower()))
    while len(mots) > 1 and est(mots[-1], "unites"):
        *mots, unite = mots
        formes.append(" ".join(mots))
        formes += [f"{autre} {unite}" for autre in _equivalents().get(cle_de(formes[-1]), [])]
    traduites = [autre for forme in formes for autre in _equivalents().get(cle_de(forme), [])]
    return [forme for forme in dict.fromkeys([*formes, *traduites]) if forme]


def fragments(nom: str) -> list[str]:
    """The single words by which a longer name may be called."""
    mots = [mot for mot in mots_de(aerer(nom)) if mot not in LIAISONS]
    pleins = [
        m for m in mots if len(mots) > 1 and len(m) > 1 and m.isalpha() and not est(m, "unites")
    ]
    return [autre for mot in pleins for autre in _equivalents().get((racine(mot),), [mot])]
