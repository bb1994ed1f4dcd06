import re

from audit.journal.entree import CLASSES
from data.configuration import configuration
from tests.outillage.serveur import RACINE

MANUEL = (RACINE / "docs/audit-log.md").read_text(encoding="utf-8")


def test_chaque_type_d_evenement_est_documente():
    assert [type_ for type_ in CLASSES if f"| `{type_}` |" not in MANUEL] == []


def test_les_reglages_donnes_en_exemple_sont_valides(regler):
    regler("\n".join(re.findall(r"(?s)```toml\n(.*?)```", MANUEL)))
    assert configuration().audit.retention_jours == 365
