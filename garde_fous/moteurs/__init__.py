"""The four engines. Each is opened read-only, and is a second barrier behind the SQL checks."""

from importlib import import_module

from data.erreurs import ErreurConfiguration
from data.langue import _
from data.politique import Politique
from garde_fous.adresse import Adresse
from garde_fous.moteurs.moteur import Moteur


def creer_moteur(adresse: Adresse, politique: Politique) -> Moteur:
    """Imports only the driver that is needed; two of them are optional."""
    try:
        module = import_module(f"{__name__}.{adresse.dialecte}")
    except ImportError as cause:
        raise ErreurConfiguration(
            _("Le pilote de cette base n'est pas installé ({pilote}).").format(pilote=cause.name),
            _("Depuis le dossier de Vigie : pip install '.[{extra}]'").format(
                extra=adresse.dialecte
            ),
        ) from cause
    moteur: Moteur = module.MOTEUR(adresse, politique)
    return moteur
