"""What a query may read, and how much it may cost."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class Politique:
    """Tables are `table` or `schema.table`; masked columns are `table.colonne`."""

    tables: Sequence[str]
    colonnes_masquees: Sequence[str] = ()
    filtres_lignes: Mapping[str, str] = field(default_factory=dict)
    lignes_max: int = 50
    delai_s: float = 10
    memoire_mo: int = 2048

    def __post_init__(self) -> None:
        # Copied, so that a list which its owner changes later does not change the rules.
        for nom in ("tables", "colonnes_masquees"):
            noms = getattr(self, nom) or ()
            object.__setattr__(self, nom, [noms] if isinstance(noms, str) else list(noms))
        object.__setattr__(self, "filtres_lignes", dict(self.filtres_lignes or {}))

    @cached_property
    def version(self) -> str:
        """A short digest that changes with any rule."""
        regles = json.dumps(asdict(self), sort_keys=True)
        return hashlib.sha256(regles.encode()).hexdigest()[:12]
