"""The command line. Importing it makes `agent`, `garde_fous`, `audit` and `data` importable."""

import atexit
import gc
import sys
from pathlib import Path

_PAQUET = Path(__file__).resolve().parent
# A wheel nests the application in this package; a checkout keeps it beside.
RACINE = _PAQUET if (_PAQUET / "app.py").exists() else _PAQUET.parent
SEUIL_DE_COLLECTE = 50_000

if str(RACINE) not in sys.path:
    sys.path.insert(0, str(RACINE))


def main() -> None:
    # Imports make many objects and no garbage. Collecting them less often saves a new server 0.5 s
    # of CPU in 3.3, and not collecting them on the way out saves `vigie demander` 0.27 s in 2.1.
    gc.set_threshold(SEUIL_DE_COLLECTE)
    atexit.register(gc.freeze)

    from vigie.ligne_de_commande import vigie
    from vigie.sortie import erreurs_expliquees

    with erreurs_expliquees():
        vigie(prog_name="vigie")
