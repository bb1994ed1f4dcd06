"""What each analyst has said that a word means, by picking a choice. It holds for them alone."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

import sqlalchemy as sa

from audit.contexte import Contexte
from audit.journal import stockage
from data.catalogue.mots import mots_de, singulier

MIGRATIONS = (
    """CREATE TABLE lecons (
        source TEXT NOT NULL, utilisateur TEXT NOT NULL, cle TEXT NOT NULL, mot TEXT NOT NULL,
        terme TEXT NOT NULL, PRIMARY KEY (source, utilisateur, cle))""",
)
# The word whose meaning is the date that figures go by.
DATE = "date"
_RETENIR = sa.text(
    """INSERT INTO lecons VALUES (:source, :utilisateur, :cle, :mot, :terme)
    ON CONFLICT (source, utilisateur, cle) DO UPDATE SET mot = :mot, terme = :terme"""
)
_SIENNES = sa.text("SELECT mot, terme FROM lecons WHERE source = :source AND utilisateur = :qui")
_TOUTES = sa.text(
    """SELECT MIN(mot), terme, COUNT(*) FROM lecons WHERE source = :source
    GROUP BY cle, terme ORDER BY 3 DESC, 1"""
)
_OUBLIER = sa.text(
    """DELETE FROM lecons WHERE source = :source AND cle = :cle
    AND :qui IN ('', utilisateur) AND :terme IN ('', terme)"""
)


@dataclass(frozen=True)
class Lecon:
    mot: str
    # A measure or an axis of the catalogue.
    terme: str
    analystes: int


def transaction(*, ecriture: bool = False) -> AbstractContextManager[sa.Connection]:
    return stockage.transaction("lecons", MIGRATIONS, ecriture=ecriture, durable=False)


def _cle(mot: str) -> str:
    return " ".join(map(singulier, mots_de(mot)))


def retenir(contexte: Contexte, mot: str, terme: str) -> None:
    lecon = {"cle": _cle(mot), "mot": mot, "terme": terme}
    with transaction(ecriture=True) as connexion:
        connexion.execute(
            _RETENIR, {"source": contexte.source, "utilisateur": contexte.utilisateur.id, **lecon}
        )


def de_l_analyste(contexte: Contexte) -> dict[str, str]:
    return {_cle(lecon.mot): lecon.terme for lecon in siennes(contexte)}


def siennes(contexte: Contexte) -> list[Lecon]:
    """As the analyst wrote them."""
    with transaction() as connexion:
        qui = {"source": contexte.source, "qui": contexte.utilisateur.id}
        return [Lecon(ligne.mot, ligne.terme, 1) for ligne in connexion.execute(_SIENNES, qui)]


def de_la_source(contexte: Contexte) -> list[Lecon]:
    """For an administrator, who may adopt them for everyone."""
    contexte.utilisateur.exiger("administrer")
    with transaction() as connexion:
        return [Lecon(*ligne) for ligne in connexion.execute(_TOUTES, {"source": contexte.source})]


def oublier(contexte: Contexte, mot: str, *, pour_tous: bool = False, terme: str = "") -> None:
    """With `terme`, only where the word was given that meaning."""
    if pour_tous:
        contexte.utilisateur.exiger("administrer")
    qui = "" if pour_tous else contexte.utilisateur.id
    with transaction(ecriture=True) as connexion:
        visees = {"source": contexte.source, "cle": _cle(mot), "qui": qui, "terme": terme}
        connexion.execute(_OUBLIER, visees)
