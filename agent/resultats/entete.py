"""What is known of a result's column beyond its name."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Entete:
    """In the reader's language. `valeurs` gives readable labels to stored values."""

    libelle: str
    role: Literal["mesure", "axe", "temps"]
    unite: str = ""
    valeurs: dict[str, str] = field(default_factory=dict)
    # Adding up its rows gives the measure's total.
    sommable: bool = False
    # Its cells are the parts of one change, and add up to it.
    cascade: bool = False
    # In a comparison, what tells it from the columns beside it: a period, a budget.
    serie: str = ""
    # For a gap: the positions of the figure and of its reference.
    compare: tuple[int, int] | None = None
    # For a gap: 1 if a rise is good news, -1 if it is bad, 0 if that is not known.
    sens: int = 0
    # For the headings of an income statement: the same, for the gaps of each one's row.
    sens_des_valeurs: dict[str, int] = field(default_factory=dict)
    # It counts the values that each row gathers, and says nothing where all are 1.
    regroupe: bool = False

    @property
    def signee(self) -> bool:
        return self.cascade or self.compare is not None
