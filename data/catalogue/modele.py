"""The model of a catalogue file. docs/catalogue.md describes each key."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from data.langue import _, langue_courante
from data.validation import Reglages

RoleDeMesure = Literal["montant", "quantite", "prix", "taux", "duree", "note", "niveau"]
Role = Literal[
    RoleDeMesure,
    "identifiant",
    "document",
    "categorie",
    "drapeau",
    "texte",
    "date",
    "entree",
    "sortie",
    "annee",
]


class Texte(Reglages):
    """`str()` gives the reader's language. A plain string in the file serves both."""

    fr: str = ""
    en: str = ""

    @model_validator(mode="before")
    @classmethod
    def _une_seule_langue(cls, valeur: Any) -> Any:
        return {"fr": valeur} if isinstance(valeur, str) else valeur

    def __str__(self) -> str:
        return (self.fr if langue_courante() == "fr" else self.en) or self.fr or self.en

    def __bool__(self) -> bool:
        return bool(self.fr or self.en)


class Mots(Reglages):
    """Phrases by language. A plain list in the file serves both."""

    fr: list[str] = []
    en: list[str] = []
    communs: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _sans_langue(cls, valeur: Any) -> Any:
        return {"communs": valeur} if isinstance(valeur, list) else valeur

    def tous(self) -> list[str]:
        return [*self.fr, *self.en, *self.communs]

    def courants(self) -> list[str]:
        """Those of the reader's language, or else the others."""
        propres = self.fr if langue_courante() == "fr" else self.en
        return [*propres, *self.communs] or self.tous()


class Terme(Reglages):
    """Anything that a question can name."""

    libelle: Texte = Texte()
    description: Texte = Texte()
    synonymes: Mots = Mots()

    def noms(self) -> list[str]:
        return [nom for nom in (self.libelle.fr, self.libelle.en, *self.synonymes.tous()) if nom]


class Mesure(Terme):
    table: str
    expression: str
    # Lifted when a demand filters or groups on a column that it reads.
    filtre: str = ""
    unite: str = ""
    date: str = ""
    # Vague nouns: they name this measure unless the question names another that shares them.
    indices: Mots = Mots()
    verbes: Mots = Mots()
    # One aggregate of one column, which may also be totalled, averaged or read row by row.
    variantes: bool = False
    # Lower is better.
    defavorable: bool = False
    # The measure that it is the budget of, where names do not show it.
    budget_de: str = ""
    feminin: bool = False
    # A `niveau` is taken at its last date.
    role: RoleDeMesure | Literal[""] = ""
    # For a level that each holder states on its own dates: the column that names the holder.
    titulaire: str = ""
    # For a balance after each movement: 1 if the day's last row is the latest, -1 if its first is.
    courant: Literal[-1, 0, 1] = 0
    # The column that gives its value on one row, and what to multiply that by to get `unite`.
    colonne: str = ""
    echelle: Literal[1, 100] = 1
    # The axis whose rows all repeat one figure, which is counted once.
    une_fois_par: str = ""
    # The axes across which it is never added: a currency, a scenario, a unit.
    cloisons: list[str] = []
    # By axis, the values whose rows are left out unless a question asks for them.
    hors: dict[str, list[str]] = {}
    # Takes its date, `hors` and `cloisons` from the columns that it reads; a level makes it one.
    herite: bool = False


class Axe(Terme):
    table: str
    # Empty for the rows of a table that has no key.
    colonne: str = ""
    type: Literal["texte", "nombre", "booleen", "date", "horodatage", "annee"] = "texte"
    pluriel: Texte = Texte()
    indices: Mots = Mots()
    # How a filter reads in a sentence, `{}` standing for the values.
    tournure: Texte = Texte()
    valeurs: dict[str, Terme] = {}
    parent: str = ""
    # Each value stands for one row of the table.
    entite: bool = False
    # For an entity: the measure meant by a sum of money, and by "how many" were moved.
    montant: str = ""
    quantite: str = ""
    role: Role | Literal[""] = ""
    # The column that tells namesakes apart.
    cle: str = ""
    # SQL that stands for the column, such as a date put together from a year and a month.
    expression: str = ""
    # For a date: the finest period that it tells apart.
    precision: Literal["jour", "mois", "trimestre"] = "jour"
    # For a table's own date, while nobody has confirmed it: those that it might go by instead.
    rivales: list[str] = []
    # By usual spelling, the other spellings of a value.
    graphies: dict[str, list[str]] = {}

    @property
    def temporel(self) -> bool:
        return self.type in ("date", "horodatage", "annee")

    def noms(self) -> list[str]:
        return [*super().noms(), *filter(None, (self.pluriel.fr, self.pluriel.en))]

    def au_pluriel(self) -> str:
        return str(self.pluriel or self.libelle)

    def libelle_de(self, valeur: object) -> str:
        terme = self.valeurs.get(str(valeur))
        return str(terme.libelle) if terme and terme.libelle else str(valeur)


class Jointure(Reglages):
    """Many rows of `table` lead to one row of `table_cible`."""

    table: str
    colonnes: list[str]
    table_cible: str
    colonnes_cibles: list[str]
    # Some rows lead nowhere, and must be kept.
    facultative: bool = False

    @model_validator(mode="after")
    def _colonnes_appariees(self) -> Self:
        if not self.colonnes or len(self.colonnes) != len(self.colonnes_cibles):
            raise ValueError(_("donnez autant de colonnes de chaque côté"))
        return self


class DescriptionTable(Reglages):
    description: Texte = Texte()
    colonnes: dict[str, Texte] = {}
    # By column: what it is, where the profile is wrong, and other words for it.
    roles: dict[str, Role] = {}
    synonymes: dict[str, list[str]] = {}
    # The columns that a period and a sum of money mean when the question names none.
    date: str = ""
    montant: str = ""


class Masque(Terme):
    """The words that ask for a column, should the policy mask it."""

    table: str
    colonne: str


class Parametre(Reglages):
    type: Literal["texte", "entier", "decimal", "date"] = "texte"
    # The axis whose stored values spell a text.
    axe: str = ""


class QuestionCertifiee(Reglages):
    """Reviewed SQL. `{nom}` in a wording gives the parameter `:nom`."""

    formulations: Mots
    sql: str
    description: Texte = Texte()
    parametres: dict[str, Parametre] = {}

    @model_validator(mode="after")
    def _parametres_cites(self) -> Self:
        textes = self.formulations.tous()
        if not textes or any(f"{{{nom}}}" not in t for nom in self.parametres for t in textes):
            raise ValueError(_("il faut une formulation, et chacune cite chaque paramètre"))
        return self


class Catalogue(Reglages):
    format: Literal[1] = 1
    description: Texte = Texte()
    # Adds what the schema suggests to what is written.
    completer: bool = True
    regles: list[str] = []
    mesure_par_defaut: str = ""
    # The month in which the fiscal year starts.
    debut_exercice: int = Field(1, ge=1, le=12)
    exemples: Mots = Mots()
    # Words that add nothing to a question about this source, such as the company's name.
    mots_neutres: Mots = Mots()
    tables: dict[str, DescriptionTable] = {}
    jointures: list[Jointure] = []
    mesures: dict[str, Mesure] = {}
    axes: dict[str, Axe] = {}
    masques: list[Masque] = []
    interdits: dict[str, Terme] = {}
    absents: dict[str, Terme] = {}
    questions: dict[str, QuestionCertifiee] = {}

    def entite(self, table: str) -> str | None:
        """The axis that stands for the rows of a table."""
        return next((n for n, a in self.axes.items() if a.entite and a.table == table), None)

    def axe_de_role(self, table: str, role: Role) -> str | None:
        return next((n for n, a in self.axes.items() if (a.table, a.role) == (table, role)), None)

    def decompte(self, table: str) -> str | None:
        """The measure that counts the rows of a table."""
        return next(
            (
                nom
                for nom, mesure in self.mesures.items()
                if mesure.table == table and mesure.expression == "COUNT(*)" and not mesure.filtre
            ),
            None,
        )
