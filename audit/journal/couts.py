"""What model calls cost, in euros, from the prices in `vigie.toml`."""

from data.configuration import configuration

MODELE_LOCAL = "local"
JOURS_PAR_MOIS = 30


def est_un_fournisseur(modele: str) -> bool:
    return modele not in ("", MODELE_LOCAL)


def cout(modele: str, entree: int, cache: int, sortie: int, reflexion: int) -> float | None:
    """None when the model has no price. `cache` is part of `entree`."""
    if modele == MODELE_LOCAL:
        return 0.0
    tarifs = configuration().prix
    if not (prix := tarifs.get(modele) or tarifs.get(modele.removeprefix("openai/"))):
        return None
    prix_cache = prix.entree if prix.cache is None else prix.cache
    return (
        max(entree - cache, 0) * prix.entree
        + cache * prix_cache
        + (sortie + reflexion) * prix.sortie
    ) / 1_000_000


def projection_mensuelle(depense: float, jours: int) -> float:
    """What a month would cost at the pace of `jours` days."""
    return depense / jours * JOURS_PAR_MOIS
