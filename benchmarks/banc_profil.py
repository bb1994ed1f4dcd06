"""Profiling an imported file, against importing it."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.connaissance import connaitre
from audit.contexte import Contexte
from benchmarks.banc_import import LIGNES, ecrire, par_vigie
from benchmarks.mesure import Mesure, duree_ms
from garde_fous.acces.utilisateur import utilisateur_local


def mesurer() -> Iterator[Mesure]:
    imports, profils = [], []
    with TemporaryDirectory() as dossier:
        ecrire(fichier := Path(dossier, "ventes.csv"), LIGNES, "utf-8")
        for nom in ("profil-1", "profil-2", "profil-3"):
            imports.append(duree_ms(partial(par_vigie, fichier, nom)))
            contexte = Contexte(utilisateur_local(), nom)
            profils.append(duree_ms(partial(connaitre, contexte)))
            if connaitre(contexte).profil("ventes").lignes != LIGNES:
                raise RuntimeError("The table was not profiled.")
    duree, reference = statistics.median(profils), statistics.median(imports)
    yield Mesure("Profile of 1,000,000 rows, against their import", duree, "ms", 2, reference)
