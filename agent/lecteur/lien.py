"""One thing that some words of a question might mean, and what there is to doubt about it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from agent.indicateurs.expressions import Expression
from agent.lecteur.moments import Moment

# Each kind of doubt that a reading gathers. poids.toml says how much each one matters.
#   synonyme   a word was matched through its family or a neighbouring concept
#   incomplet  a name was matched without some of its words
#   second     a better or a longer match for the same words was passed over
#   ignore     a word was left out
#   verbe      a verb was taken to be true of every row
#   suppose    a measure, an axis or a date was not named, and had to be assumed
#   tournure   the words were put together in an unusual way
#   devine     an unknown word was given a meaning, for the analyst to confirm
DOUTES = ("synonyme", "incomplet", "second", "ignore", "verbe", "suppose", "tournure", "devine")
Doutes = dict[str, float]


@dataclass(frozen=True)
class Cible:
    """`sens` is `mesure`, `axe`, `date`, `valeur`, `masque`, `absent`, or one of the grammar's."""

    sens: str
    # Of the measure or axis; for a `valeur`, of the axis that it tests.
    nom: str = ""
    table: str = ""
    # What a `mesure` computes, or what a `valeur` requires of a row.
    formule: Expression | None = None
    # `ventes` or `vendu`: it yields to a measure that is named outright.
    vague: bool = False


@dataclass(frozen=True, eq=False)
class Lien:
    """The words at `debut:fin`."""

    debut: int
    fin: int
    cible: Cible
    doutes: Doutes = field(default_factory=dict)
    nombre: float = 0
    moment: Moment | None = None
    # Its words say a kind of figure, and leave out what tells this one from others.
    generique: bool = False

    @property
    def sens(self) -> str:
        return self.cible.sens

    @property
    def nom(self) -> str:
        return self.cible.nom

    @property
    def table(self) -> str:
        return self.cible.table

    @property
    def formule(self) -> Expression:
        assert self.cible.formule
        return self.cible.formule

    @property
    def vague(self) -> bool:
        return self.cible.vague

    @property
    def longueur(self) -> int:
        return self.fin - self.debut

    @property
    def synonyme(self) -> float:
        return self.doutes.get("synonyme", 0)

    @property
    def incomplet(self) -> float:
        return self.doutes.get("incomplet", 0)

    @cached_property
    def cout(self) -> float:
        return sum(self.doutes.values())

    def est(self, *sens: str) -> bool:
        return self.cible.sens in sens

    def couvre(self, rang: int) -> bool:
        return self.debut <= rang < self.fin

    def chevauche(self, autre: "Lien") -> bool:
        return self.debut < autre.fin and autre.debut < self.fin

    def doutant(self, **doutes: float) -> "Lien":
        """These doubts replace those of the same kind."""
        return replace(self, doutes=self.doutes | doutes)

    def __bool__(self) -> bool:
        return bool(self.cible.sens)


RIEN = Lien(-1, -1, Cible(""))
