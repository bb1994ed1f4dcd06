"""Sets of business files with their questions and expected rows, and how an answer is marked.

The marking is lenient on form: a rate may be a fraction, two figures may be rows or columns, and
a period may be labelled in any way.
"""

import json
import math
import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

from audit.administration import imports
from audit.contexte import Contexte
from data.catalogue.mots import identifiant
from data.importation.lecture import lire_fichier
from data.importation.modeles import Options
from data.sources import source
from garde_fous.acces.utilisateur import utilisateur_local

Lignes = Sequence[Sequence[Any]]
_ETIQUETTE_LIBRE = re.compile(r"20\d\d(-[TS]\d)?|oui|non|true|false", re.IGNORECASE)
_PARTS_MONTREES = 6


def fichiers_des_jeux(dossier: Path) -> dict[str, list[Path]]:
    """By set. The demo's has no file."""
    jeux = json.loads((dossier / "jeux.json").read_text("utf-8"))
    noms = {nom: [f] if isinstance(f := jeu["fichier"], str) else f for nom, jeu in jeux.items()}
    return {nom: [dossier / fichier for fichier in fichiers] for nom, fichiers in noms.items()}


def importer_le_jeu(nom: str, fichiers: Sequence[Path]) -> str:
    """Imports them as they are, and returns their source."""
    if not fichiers:
        return source().nom
    contexte = Contexte(utilisateur_local(), identifiant(nom))
    imports.importer(contexte, [lire_fichier(fichier, Options()) for fichier in fichiers])
    return contexte.source


def correspond(obtenu: Lignes, acceptes: Sequence[Lignes]) -> bool:
    """Whether the rows are those of one of the readings that are accepted."""
    sans_etiquettes = [_sans_etiquettes(a) for a in acceptes if len(a) > 1 and len(a[0]) > 1]
    return bool(obtenu) and any(_contient(obtenu, a) for a in (*acceptes, *sans_etiquettes) if a)


def _sans_etiquettes(lignes: Lignes) -> Lignes:
    colonnes = [*zip(*lignes, strict=True)]
    gardees = [c for c in colonnes[:-1] if not all(_ETIQUETTE_LIBRE.fullmatch(str(v)) for v in c)]
    return [*zip(*gardees, colonnes[-1], strict=True)]


def _egales(obtenue: Any, attendue: Any) -> bool:
    try:
        a, b = float(obtenue), float(attendue)
    except (TypeError, ValueError):
        return str(obtenue).strip().casefold() == str(attendue).strip().casefold()
    return math.isclose(a, b, rel_tol=1e-6, abs_tol=0.0051)


def _contient(obtenu: Lignes, attendu: Lignes) -> bool:
    seule = attendu[0][0] if len(attendu) == len(attendu[0]) == 1 else None
    if isinstance(seule, str):
        obtenu = obtenu[:1]  # The best may come with its runners-up.
    if isinstance(seule, float) and 0 < seule < 100 and 1 < len(obtenu) <= _PARTS_MONTREES:
        return any(_contient([ligne], attendu) for ligne in obtenu)
    if len(obtenu) != len(attendu):
        chiffres = [
            c
            for ligne in attendu
            for c in ligne
            if isinstance(c, int | float) and c not in range(1990, 2040)
        ]
        deux = {len(obtenu), len(attendu)} == {1, 2} and len(chiffres) > 1
        return deux and all(
            any(_egales(c, chiffre) for ligne in obtenu for c in ligne) for chiffre in chiffres
        )
    colonnes = [[*colonne] for colonne in zip(*obtenu, strict=True)]
    fractions = [
        c
        for c in colonnes
        if all(v is None or (isinstance(v, int | float) and abs(v) <= 1) for v in c)
    ]
    colonnes += [[valeur and valeur * 100 for valeur in colonne] for colonne in fractions]
    candidates = [
        [
            colonne
            for colonne in colonnes
            if all(any(_egales(c, v) for c in colonne) for v in voulue)
        ]
        for voulue in zip(*attendu, strict=True)
    ]
    return any(
        all(
            any(all(map(_egales, ligne, voulue)) for ligne in zip(*choisies, strict=True))
            for voulue in attendu
        )
        for choisies in product(*candidates)
    )
