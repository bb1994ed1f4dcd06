"""The parameters of `calculer_indicateur`. Descriptions are French: a model reads them."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

Operateur = Literal[">", ">=", "<", "<=", "="]
Comparaison = Literal["part", "ecart", "variation", "cumul"]
GRAINS = ("jour", "semaine", "mois", "trimestre", "semestre", "annee")
EXERCICE, JOUR_SEMAINE, HEURE = "exercice", "jour_semaine", "heure"
# The axis whose values are the demand's own periods.
PERIODE = "periode"
# Columns of a comparison, on which a demand may also sort or set a threshold.
ECART, VARIATION, PART, CUMUL = "ecart", "variation", "part", "cumul"
# To sort by: each row's share of the whole change, whichever way that went.
CONTRIBUTION = "contribution"

_Formule = Annotated[str, Field(max_length=4000)]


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


class Seuil(_Partie):
    mesure: _Formule
    operateur: Operateur
    # A number, or a measure such as `ensemble(panier_moyen)`.
    valeur: FiniteFloat | _Formule
    par_ligne: bool = False


class Argument(_Partie):
    nom: str
    valeur: str


class Demande(_Partie):
    mesures: list[_Formule] = Field(
        [],
        max_length=8,
        description="Noms ou formules : a-b, pourcent(a,b), somme|moyenne|mediane|min|max|compte"
        "(m[,axe]), jours(date1,date2), si(m,axe='v'), avant(m,1,annee), mobile(m,3), "
        "ensemble(m), tete(m,axe,10)",
    )
    axes: list[str] = Field(
        [],
        max_length=16,
        description="Du catalogue, ou jour|semaine|mois|trimestre|semestre|annee|jour_semaine, "
        "ou axe_de_date:annee",
    )
    filtres: list[Filtre] = Field([], max_length=20)
    # What a list of values cannot say: `vide(date_paiement)`, `presents()`.
    conditions: list[_Formule] = Field([], max_length=20)
    periodes: list[Periode] = Field([], max_length=24)
    comparaison: Comparaison | None = Field(
        None,
        description="part du total ; ecart entre periodes ; variation, cumul dans le temps",
    )
    contre: list[Annotated[str, Field(max_length=200)]] = Field(
        [], max_length=3, description='["budget"] : ajoute le budget, écart et variation'
    )
    seuils: list[Seuil] = Field([], max_length=4)
    # Lists rows without grouping them.
    detail: bool = False
    ordre: Literal["asc", "desc"] | None = None
    # A measure, an axis, `ecart` or `variation`; else the first measure.
    trier_par: _Formule = ""
    limite: int | None = Field(None, ge=1, le=5000)
    limite_par: str = Field("", description="Axe : limite dans chacune de ses valeurs")
    question_certifiee: str = ""
    arguments: list[Argument] = Field([], max_length=20)

    def avec(self, **changements: object) -> "Demande":
        return self.model_copy(update=changements)
