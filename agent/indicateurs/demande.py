"""The parameters of `calculer_indicateur`. Descriptions are French: a model reads them."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat
from pydantic.json_schema import SkipJsonSchema

Operateur = Literal[">", ">=", "<", "<=", "="]
Resume = Literal["compte", "pourcentage", "somme", "moyenne", "mediane", "min", "max"]
GRAINS = ("jour", "semaine", "mois", "trimestre", "semestre", "annee")
JOUR_SEMAINE = "jour_semaine"
# The axis whose values are the demand's own periods.
PERIODE = "periode"


class _Partie(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Filtre(_Partie):
    axe: str
    valeurs: list[str] = Field(min_length=1, max_length=200)
    exclure: bool = False


class Periode(_Partie):
    debut: date | None = Field(None, description="AAAA-MM-JJ inclus")
    fin: date | None = Field(None, description="AAAA-MM-JJ inclus")
    axe: str = Field("", description="Autre date que celle de la mesure")
    # Said as "last month" rather than by its name, which matters to a follow-up.
    relative: SkipJsonSchema[bool] = False


class Seuil(_Partie):
    mesure: str
    operateur: Operateur
    valeur: FiniteFloat
    par_ligne: bool = False


class Argument(_Partie):
    nom: str
    valeur: str


class Demande(_Partie):
    mesures: list[str] = Field(
        [], max_length=8, description="nom, ou nom:somme|moyenne|min|max si variantes"
    )
    axes: list[str] = Field(
        [],
        max_length=4,
        description="Du catalogue, ou jour|semaine|mois|trimestre|semestre|annee|jour_semaine, "
        "ou axe_de_date:annee",
    )
    filtres: list[Filtre] = Field([], max_length=20)
    periodes: list[Periode] = Field([], max_length=24)
    comparaison: Literal["part", "ecart", "variation", "cumul"] | None = Field(
        None,
        description="part du total ; ecart entre 2 periodes ; variation, cumul dans le temps",
    )
    cibles: list[Filtre] = Field([], max_length=4)
    seuils: list[Seuil] = Field([], max_length=4)
    resume: Resume | None = Field(
        None,
        description="Résume les groupes de `resume_par` : compte de clients, moyenne par mois.",
    )
    resume_par: str = ""
    detail: bool = Field(False, description="Liste les lignes sans les regrouper.")
    ordre: Literal["asc", "desc"] | None = None
    trier_par: str = Field("", description="Mesure, axe, ecart ou variation ; sinon la 1re mesure.")
    limite: int | None = Field(None, ge=1, le=5000)
    limite_par: str = Field("", description="Axe dans chaque valeur duquel la limite s'applique.")
    question_certifiee: str = ""
    arguments: list[Argument] = Field([], max_length=20)

    def avec(self, **changements: object) -> "Demande":
        return self.model_copy(update=changements)
