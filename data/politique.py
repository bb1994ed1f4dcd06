"""What a query may read, and how much it may cost."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from data.fuseau import verifier_fuseau
from data.langue import _


@dataclass(frozen=True)
class Renvoi:
    """Many rows of `table` lead to one row of `table_cible`."""

    table: str
    colonnes: Sequence[str]
    table_cible: str
    colonnes_cibles: Sequence[str]

    def __post_init__(self) -> None:
        if not self.colonnes or len(self.colonnes) != len(self.colonnes_cibles):
            raise ValueError(_("donnez autant de colonnes de chaque côté"))


@dataclass(frozen=True)
class Politique:
    """Tables are `table` or `schema.table`; masked columns are `table.colonne`."""

    tables: Sequence[str]
    colonnes_masquees: Sequence[str] = ()
    filtres_lignes: Mapping[str, str] = field(default_factory=dict)
    lignes_max: int = 50
    delai_s: float = 10
    memoire_mo: int = 2048
    # Tables that keep their rows, although these belong to filtered ones.
    tables_entieres: Sequence[str] = ()
    # Tables and columns that may be missing. Their rules apply whenever they are there.
    absentes: Sequence[str] = ()
    # What row filters follow, besides the keys that the database declares or that names suggest.
    jointures: Sequence[Renvoi] = ()
    # A policy whose row filters hold too, whatever this one exempts.
    socle: "Politique | None" = None
    # The time zone in which instants fall on a day; by default, this machine's.
    fuseau: str = ""

    def __post_init__(self) -> None:
        verifier_fuseau(self.fuseau)
        # Copied, so that a list which its owner changes later does not change the rules.
        for nom in ("tables", "colonnes_masquees", "tables_entieres", "absentes", "jointures"):
            noms = getattr(self, nom) or ()
            object.__setattr__(self, nom, [noms] if isinstance(noms, str) else list(noms))
        object.__setattr__(self, "filtres_lignes", dict(self.filtres_lignes or {}))

    @cached_property
    def version(self) -> str:
        """A short digest that changes with any rule."""
        regles = _champs(self)
        regles["socle"] = self.socle and _champs(self.socle)
        for couche in filter(None, (regles, regles["socle"])):
            if not couche["fuseau"]:
                del couche["fuseau"]
        if not self.absentes:
            del regles["absentes"]
        if not (self.filtres_lignes or self.socle):
            # They only say how filters spread.
            del regles["tables_entieres"], regles["jointures"], regles["socle"]
        texte = json.dumps(regles, sort_keys=True, default=_champs)
        return hashlib.sha256(texte.encode()).hexdigest()[:12]


def _champs(regles: Any) -> dict[str, Any]:
    """Unlike `asdict`, it copies nothing: each query works a version out."""
    return {champ.name: getattr(regles, champ.name) for champ in fields(regles)}
