"""What the rules have understood so far."""

from dataclasses import dataclass, field

from agent.connaissance import Connaissance
from agent.indicateurs.demande import Demande, Filtre, Operateur
from agent.indicateurs.termes import MesureChoisie, choisir_mesure
from agent.local.phrase import COORDINATIONS, PREPOSITIONS, Incompris, Phrase, Segment
from audit.contexte import Contexte
from data.catalogue import Axe, Catalogue
from data.catalogue.expressions import alias_de, colonnes_lues

NOMS = ("axe", "grain", "frequence")
# What may stand between a determiner and its noun: `how many cancelled web orders`.
_EPITHETES = (
    "valeur",
    "periode",
    "tous",
    "distinct",
    "total",
    "verbe",
    "pas",
    "superlatif",
    "top",
    "entier",
    "ordinal",
    "dernier",
    "fonction",
    "identifiant",
    "cumul",
    "tendance",
)


@dataclass(eq=False)
class Groupe:
    """Values of one axis, named together."""

    axe: str
    valeurs: list[str]
    segments: list[Segment]
    exclure: bool = False
    # `y compris`: they come on top of what is already counted.
    en_plus: bool = False
    # Set against one another, as in `web vs boutique`.
    opposees: bool = False

    @property
    def debut(self) -> int:
        return self.segments[0].debut

    @property
    def filtre(self) -> Filtre:
        return Filtre(axe=self.axe, valeurs=list(dict.fromkeys(self.valeurs)), exclure=self.exclure)


@dataclass
class Condition:
    """`plus de 5 commandes`: `nom` is the noun or verb that says of what."""

    segment: Segment
    operateur: Operateur
    valeur: float
    unite: str = ""
    nom: Segment | None = None
    # The noun that must meet it.
    porteur: Segment | None = None


@dataclass
class Classement:
    """`sens` is asc, desc, meilleur, pire or axe."""

    sens: str = ""
    limite: int | None = None
    # A superlative or a `top`, rather than a mere order.
    extreme: bool = False
    critere: Segment | None = None


@dataclass
class Brouillon:
    """`base` is the demand that a follow-up changes; it is empty for a new question."""

    contexte: Contexte
    connaissance: Connaissance
    phrase: Phrase
    base: Demande
    groupes: list[Groupe] = field(default_factory=list)
    # The values whose share is asked.
    cibles: list[Groupe] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    classement: Classement | None = None
    # Axes whose every value is asked for, default filter or not.
    axes_ouverts: list[str] = field(default_factory=list)
    # A date that the question names without tying it to one period.
    date: str = ""

    @property
    def catalogue(self) -> Catalogue:
        return self.connaissance.catalogue

    @property
    def suite(self) -> bool:
        return self.base != Demande()

    def mesure(self, nom: str) -> MesureChoisie:
        return choisir_mesure(self.connaissance, nom)

    def unique(self, depart: str, arrivee: str) -> bool:
        return self.connaissance.graphe.mene_a_une_ligne(depart, arrivee)

    def nom_d_axe(self, segment: Segment) -> str:
        """Used as a noun, a value stands for its table's rows: `quel vélo`."""
        if not segment.est("valeur"):
            return str(segment.valeur)
        if (entite := self.connaissance.catalogue.entite(segment.choisi.table)) is None:
            raise Incompris(segment)
        return entite

    def axe(self, segment: Segment) -> Axe | None:
        """The catalogue's axis for a noun; None for a unit of time."""
        if not segment.est("axe", "valeur"):
            return None
        return self.connaissance.catalogue.axes.get(self.nom_d_axe(segment))

    def est_entite(self, segment: Segment) -> bool:
        return segment.est("axe") and self.connaissance.catalogue.axes[segment.valeur].entite

    def sujets(self, *roles: str) -> list[Axe]:
        return [axe for nom in self.phrase.de_role(*roles) if (axe := self.axe(nom))]

    def sans_lignes_multiples(self, table: str, nom_d_axe: str) -> bool:
        """Whether a row of the table has a single value of the axis."""
        return self.unique(table, self.table(nom_d_axe) or table)

    def table(self, nom_d_axe: str) -> str:
        axe = self.connaissance.catalogue.axes.get(nom_d_axe.partition(":")[0])
        return axe.table if axe else ""

    def filtre_d_office(self, nom_d_axe: str, mesure: str = "") -> bool:
        """Whether this measure, or any, filters on the axis by default."""
        catalogue, dialecte = self.connaissance.catalogue, self.connaissance.structure.dialecte
        axe = catalogue.axes.get(nom_d_axe)
        mesures = [self.mesure(mesure).definition] if mesure else catalogue.mesures.values()
        return axe is not None and any(
            (alias_de(axe.table), axe.colonne) in colonnes_lues(m.filtre, dialecte) for m in mesures
        )

    def tete(self, segment: Segment) -> Segment:
        """The noun that a determiner governs; failing that, the value that stands for one."""
        valeur = Segment()
        for rang, suivant in enumerate(segment.suivants()):
            if rang and suivant.lie(*PREPOSITIONS, *COORDINATIONS):
                # `top 5 des villes`, `combien, au total, de clients`
                annonce = suivant.precedent.est(
                    "entier", "total", "fonction", "top", "tous", "periode", "ordinal", "dernier"
                ) or suivant.precedent.est("cumul")
                if valeur.sens or not (annonce and suivant.lie("de")):
                    break
            if suivant.est(*NOMS, "mesure", "date"):
                if self.phrase.langue == "fr" and valeur.sens:
                    break
                if suivant.role == "valeur":
                    continue
                return self._dernier_du_compose(suivant)
            if not suivant.est(*_EPITHETES) or (suivant.est("verbe") and valeur.sens):
                break
            if suivant.est("valeur") and (not valeur.sens or self.phrase.langue == "en"):
                valeur = suivant
        return valeur

    def _dernier_du_compose(self, nom: Segment) -> Segment:
        """In English the last noun leads: `customer orders` are orders."""
        while self.phrase.langue == "en" and self.est_entite(nom) and not nom.pluriel:
            if (
                nom.suivant.liens
                or not nom.suivant.est("axe", "mesure")
                or nom.precedent.est("quel")
            ):
                break
            nom = nom.suivant
        return nom
