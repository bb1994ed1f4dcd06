"""The command line. Importing it makes `agent`, `garde_fous`, `audit` and `data` importable."""

import sys
from pathlib import Path

_PAQUET = Path(__file__).resolve().parent
# A wheel nests the application in this package; a checkout keeps it beside.
RACINE = _PAQUET if (_PAQUET / "app.py").exists() else _PAQUET.parent

if str(RACINE) not in sys.path:
    sys.path.insert(0, str(RACINE))


def main() -> None:
    from vigie.ligne_de_commande import vigie
    from vigie.sortie import erreurs_expliquees

    with erreurs_expliquees():
        vigie(prog_name="vigie")
