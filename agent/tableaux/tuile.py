"""A board and its tiles, as stored: questions and comments, never results."""

import secrets
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agent.resultats.forme import Forme
from agent.tableaux.mois import Regle, ecrire_mois

# Each includes the one before. `gerer` also shares, renames and deletes.
Acces = Literal["lire", "modifier", "gerer"]
Partage = Literal["lire", "modifier"]
Affichage = Literal["graphique", "lignes", "les_deux"]
COLONNES = 4
TOUS_LES_MOIS = ""


def identifiant() -> str:
    return secrets.token_hex(8)


class Tuile(BaseModel):
    """Fields may be added with a default."""

    model_config = ConfigDict(frozen=True)

    id: str = Field(default_factory=identifiant)
    genre: Literal["indicateur", "ecart", "sql", "commentaire"]
    # Empty, a typed query names itself, in the reader's language and without its dates.
    titre: str = ""
    largeur: int = Field(2, ge=1, le=COLONNES)
    affichage: Affichage = "graphique"
    forme: Forme | None = None

    question: str = ""
    # A `Demande`, with the dates that it was pinned with. An erasure may have spoilt it.
    demande: dict[str, Any] | None = None
    # By measure, the analyst's own word for it, which its default title uses.
    mots: dict[str, str] = {}
    requete: str = ""
    regle: Regle | None = None
    # The axis that dates it, and the day on which it was asked.
    axe_de_date: str = ""
    posee_le: date | None = None
    # For a change: each month is broken down by the axis that explains it best.
    axe_libre: bool = False
    # For a comment, by month: November's says nothing of December.
    textes: dict[str, str] = {}

    # Who pinned it, and the version of their policy: its words may name what others cannot read.
    auteur: str = ""
    politique: str = ""

    def avec(self, **changements: object) -> "Tuile":
        return Tuile.model_validate(dict(self) | changements)

    def texte(self, mois: date) -> str:
        return self.textes.get(ecrire_mois(mois)) or self.textes.get(TOUS_LES_MOIS, "")

    def vierge(self, mois: date) -> bool:
        return self.genre == "commentaire" and not self.texte(mois)

    def commentee(self, texte: str, mois: date, *, tous_les_mois: bool = False) -> "Tuile":
        textes = self.textes | {ecrire_mois(mois): ""}
        textes[TOUS_LES_MOIS if tous_les_mois else ecrire_mois(mois)] = texte.strip()
        return self.avec(textes={cle: texte for cle, texte in textes.items() if texte})


@dataclass(frozen=True)
class Tableau:
    """As one user may know it. `acces` is theirs."""

    id: str
    source: str
    titre: str
    proprietaire: str
    partages: dict[str, Partage]
    acces: Acces
    tuiles: tuple[Tuile, ...] = ()
