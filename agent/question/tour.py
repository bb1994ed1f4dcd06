"""One question and its outcome, as shown and as stored. Fields may be added with a default."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from agent.indicateurs.demande import Demande
from agent.modeles.choix import LOCAL, SANS_MODELE
from agent.resultats.entete import Entete
from agent.resultats.forme import Forme
from audit.journal.evenements import Statut
from data.langue import Langue, _, en_langue, langue_courante
from garde_fous.resultat import Execution, Resultat

INTERROMPUE = "interrompue"


class Parties(NamedTuple):
    reponse: str
    requete: str = ""
    explication: str = ""

    @property
    def texte(self) -> str:
        bloc = self.requete and f"```sql\n{self.requete}\n```"
        parties = {"Réponse": self.reponse, "Requête": bloc, "Explication": self.explication}
        return "\n\n".join(f"**{nom}**\n{corps}" for nom, corps in parties.items() if corps)


class Etape(BaseModel):
    """Something that happened on the way to the answer. It is in the log before it is shown."""

    libelle: str
    refusee: bool = False
    detail: str = ""
    requete: str = ""


class Document(BaseModel):
    id: str
    question: str
    reponse: str


class OrigineDuChiffre(BaseModel):
    """Where the figure at `debut:fin` of the answer comes from. `ligne` counts from 1."""

    debut: int
    fin: int
    origine: str
    colonne: str = ""
    ligne: int = 0
    valeur: Any = None
    # The position of its query in `Tour.requetes_montrees`.
    requete: int = 0
    # For a figure computed from cells: the model's formula, and each of those cells.
    calcul: str = ""
    operandes: list["OrigineDuChiffre"] = []

    @property
    def formule(self) -> str:
        # The model's numbering of its queries is not the page's.
        return re.sub(r"\br\d+\.", "", self.calcul)


class Annexe(BaseModel):
    """Another result that the answer rests on. `execution` is its position in `Tour.executions`."""

    execution: int
    entetes: list[Entete] = []
    hors_graphique: list[int] = []


class Jetons(BaseModel):
    entree: int = 0
    cache: int = 0
    sortie: int = 0
    reflexion: int = 0

    @property
    def total(self) -> int:
        return self.entree + self.sortie + self.reflexion


class Tour(BaseModel):
    question: str
    trace: str
    conversation: str = ""
    instant: datetime = Field(default_factory=lambda: datetime.now(UTC))
    # The day from which its relative periods were counted.
    aujourdhui: date | None = None
    langue: Langue = Field(default_factory=langue_courante)
    modele: str = ""
    politique: str = ""

    statut: Statut = "erreur"
    code: str = ""
    reponse: str = ""
    explication: str = ""
    requetes_montrees: list[str] = []
    avertissements: list[str] = []
    # Every query shown was compiled from the catalogue.
    certifiee: bool = False
    # That catalogue was derived from the schema: nobody reviewed it.
    sans_catalogue: bool = False
    provenances: list[OrigineDuChiffre] = []
    # Under a language model's text: what its figures are, in Vigie's own words.
    legende: list[str] = []
    # The model's text failed the check, and the result was put in words instead.
    retenue: bool = False
    documents: list[Document] = []
    suggestions: list[str] = []
    mots_incompris: list[str] = []
    # By suggestion, the word that picking it explains, and the measure or axis that it then means.
    lecons: dict[str, tuple[str, str]] = {}
    proposition_ticket: str | None = None

    etapes: list[Etape] = []
    requetes: list[str] = []
    refus: int = 0
    # Cut to what a model is sent; the last one's rows are whole in `resultat`.
    executions: list[Execution] = []
    resultat: Resultat | None = None
    entetes: list[Entete] = []
    annexes: list[Annexe] = []
    # The result's figures over fewer axes, the grand total last.
    totaux: list[Execution] = []
    # Positions of figures that only support the others.
    hors_graphique: list[int] = []
    # No row matched, even if a total came back as a row of nothing.
    vide: bool = False
    # What `calculer_indicateur` was asked, when it gave the result.
    demande: dict[str, Any] | None = None
    # By measure, the analyst's own word for it in this conversation.
    mots: dict[str, str] = {}
    # The question can be asked again outside its conversation.
    autonome: bool = False
    # It comes from the page's controls: its words only describe `demande`, and were never read.
    retouche: bool = False
    # The question, after those that it follows up.
    sujet: str = ""

    jetons: Jetons = Field(default_factory=Jetons)
    cout: float | None = None
    duree_ms: float = 0
    avis: bool | None = None
    commentaire: str = ""
    # The chart, if the analyst changed it.
    forme: Forme | None = None

    @property
    def parties(self) -> Parties:
        legende = "\n- ".join([self.titre_de_la_legende, *self.legende]) * bool(self.legende)
        explication = f"{self.explication}\n\n{legende}".strip()
        return Parties(self.reponse, ";\n\n".join(self.requetes_montrees), explication)

    @property
    def titre_de_la_legende(self) -> str:
        with en_langue(self.langue):
            return _("Les mots sont ceux du modèle. Voici ce que sont ses chiffres :")

    @property
    def requetes_a_lire(self) -> list[str]:
        """The main one first, and those of its totals last."""
        totaux = (total.requete for total in self.totaux)
        return [*dict.fromkeys([*reversed(self.requetes_montrees), *totaux])]

    @property
    def redige_par_un_modele(self) -> bool:
        return self.modele not in (LOCAL, SANS_MODELE)

    @property
    def montre_un_resultat(self) -> bool:
        return self.statut == "repondu" and bool(self.executions) and not self.vide

    @property
    def autres_resultats(self) -> list["Tour"]:
        """Each of the `annexes`, as a turn that holds it alone and so is drawn like any other."""
        return [
            Tour(
                question=self.question,
                trace=f"{self.trace}-{annexe.execution}",
                statut=self.statut,
                executions=[execution],
                resultat=execution.resultat,
                requetes_montrees=[execution.requete],
                entetes=annexe.entetes,
                hors_graphique=annexe.hors_graphique,
            )
            for annexe in reversed(self.annexes)
            if (execution := self.executions[annexe.execution]).resultat["lignes"]
        ]

    @property
    def etat(self) -> dict[str, Any]:
        """What `demander` returns beside the text."""
        return {
            "statut": self.statut,
            "code": self.code,
            "requetes": self.requetes,
            "refus": self.refus,
            "dernier_resultat": self.resultat,
            "avertissements": self.avertissements,
            "conversation": self.conversation or None,
            "trace": self.trace,
            "modele": self.modele,
            "suggestions": self.suggestions,
            "proposition_ticket": self.proposition_ticket,
            "jetons": self.jetons.model_dump(),
            "cout": self.cout,
        }


def demande_a_suivre(tours: Sequence[Tour]) -> Demande | None:
    """What a follow-up builds on: the last result, unless a new question got no answer since."""
    for tour in reversed(tours):
        if tour.executions:
            try:
                return Demande.model_validate(tour.demande) if tour.demande else None
            except ValidationError:
                return None
        if tour.autonome and tour.statut in ("abstention", "precision"):
            break
    return None
