"""The board that comes with the demo. It holds no figure: each reader's are computed for them."""

from typing import Any

from agent.tableaux.mois import Regle
from agent.tableaux.tuile import TOUS_LES_MOIS, Partage, Tableau, Tuile, identifiant
from data.configuration import Configuration, configuration
from data.demo import CONTENU
from data.langue import N_, _
from data.validation import charger
from garde_fous.acces.utilisateur import SYSTEME

_SOURCE, _CA = "ventes", "chiffre_affaires"
_MOIS = {"debut": "2026-11-01", "fin": "2026-11-30"}
_M_1 = {"debut": "2026-10-01", "fin": "2026-10-31"}
_N_1 = {"debut": "2025-11-01", "fin": "2025-11-30"}
_CUMULS = [{"debut": f"{annee}-01-01", "fin": f"{annee}-11-30"} for annee in (2025, 2026)]
_MOT = N_(
    "**Lire ce tableau.** Le mois choisi en haut règle toutes les tuiles, et chacune dit la "
    "période qu'elle couvre. Les chiffres sont recalculés à l'ouverture, avec vos droits d'accès : "
    "aucun n'est enregistré ici."
)


def _tuile(mesure: str, periodes: list[Any], axe: str = "", **reglages: Any) -> Tuile:
    demande: dict[str, Any] = {"mesures": [mesure], "axes": [axe] * bool(axe), "periodes": periodes}
    demande |= {"comparaison": "ecart"} if len(periodes) > 1 else {"ordre": "desc", "limite": 5}
    usuels = {
        "genre": "indicateur",
        "largeur": 2 if axe else 1,
        "regle": Regle("cumul", 12) if periodes == _CUMULS else Regle("mois"),
        "axe_de_date": "date_commande",
    }
    return Tuile.model_validate(usuels | reglages | {"demande": demande, "auteur": SYSTEME.id})


def tableau() -> Tableau | None:
    """None in a working folder that no longer has the demo's source."""
    reglages = configuration().sources.get(_SOURCE)
    livree = charger(Configuration, CONTENU / "vigie.toml").sources[_SOURCE]
    if not reglages or reglages.base != livree.base:
        return None
    tuiles = (
        _tuile(_CA, [_N_1, _M_1, _MOIS]),
        _tuile(_CA, _CUMULS, titre=N_("Chiffre d'affaires cumulé")),
        _tuile("panier_moyen", [_N_1, _M_1, _MOIS]),
        _tuile("taux_retour", [_N_1, _M_1, _MOIS]),
        _tuile(_CA, _CUMULS, "mois"),
        _tuile(_CA, [_N_1, _MOIS], "categorie", genre="ecart"),
        _tuile(_CA, [_N_1, _MOIS], "canal"),
        _tuile(_CA, [_MOIS], "produit"),
        _tuile(_CA, _CUMULS, "region", affichage="lignes", largeur=3),
        Tuile(genre="commentaire", textes={TOUS_LES_MOIS: _MOT}, largeur=1, auteur=SYSTEME.id),
    )
    partages: dict[str, Partage] = {"analyste": "modifier", "analyste_bretagne": "lire"}
    titre = N_("Revue mensuelle")
    return Tableau(identifiant(), _SOURCE, titre, SYSTEME.id, partages, "gerer", tuiles)


def traduire(tuile: Tuile) -> Tuile:
    textes = {mois: _(texte) for mois, texte in tuile.textes.items()}
    return tuile.avec(titre=tuile.titre and _(tuile.titre), textes=textes)
