"""The typed events of the audit log. Fields may be added with a default, never renamed."""

from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict

from garde_fous.resultat import Usage

Statut = Literal["repondu", "precision", "abstention", "refus", "erreur"]
Origine = Literal[
    "modele", "catalogue", "analyste", "export", "rejeu", "echantillon", "sondage", "outil",
    "tableau",
]  # fmt: skip
# Vigie's own looks at a column's values, as opposed to what someone asked for.
ORIGINES_INTERNES = ("echantillon", "sondage")
# What people wrote or were told. The rest says who did what and when, and stays.
CHAMPS_LIBRES = {
    "question", "texte", "message", "sql_propose", "sql_execute", "parametres", "arguments",
    "elements", "mots_incompris", "commentaire", "details", "motif",
}  # fmt: skip


class Evenement(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    type: ClassVar[str]


class QuestionPosee(Evenement):
    type = "question"
    question: str


class ModeleAppele(Evenement):
    """Cached tokens are part of `jetons_entree`; thinking tokens are not of `jetons_sortie`."""

    type = "appel_modele"
    jetons_entree: int = 0
    jetons_cache: int = 0
    jetons_sortie: int = 0
    jetons_reflexion: int = 0
    # Result rows in this request, hence sent to the provider.
    lignes_envoyees: int = 0
    duree_ms: float = 0
    erreur: str = ""
    # The model that answered, as its provider names it: an alias may change behind its name.
    version: str = ""
    # In euros, None when unknown. The log fills it in, at the price of the day.
    cout: float | None = None


class OutilAppele(Evenement):
    type = "appel_outil"
    outil: str
    arguments: dict[str, Any] = {}


class RequeteExecutee(Evenement):
    type = "requete"
    origine: Origine
    sql_propose: str
    sql_execute: str
    parametres: dict[str, Any] = {}
    tables: tuple[str, ...] = ()
    colonnes_masquees: tuple[str, ...] = ()
    # None in format 1, which did not record them.
    colonnes_lues: dict[str, Usage] | None = None
    lignes: int
    # How many of them a model's provider was sent, at most.
    lignes_modele: int = 0
    tronque: bool = False
    empreinte_resultat: str
    # By table or file: the version and hash of the data that was read.
    donnees: tuple[dict[str, str], ...] = ()
    avertissements: tuple[str, ...] = ()
    duree_ms: float


class DemandeRefusee(Evenement):
    """Any refusal: of a question, a tool call, a query or a page."""

    type = "refus"
    code: str
    message: str
    origine: Origine | None = None
    sql_propose: str = ""
    parametres: dict[str, Any] = {}
    tables: tuple[str, ...] = ()
    colonnes_masquees: tuple[str, ...] = ()


class RequeteEchouee(Evenement):
    """No rule refused the query: its source was down, or its policy was wrong."""

    type = "echec"
    code: str
    message: str
    origine: Origine
    sql_propose: str
    parametres: dict[str, Any] = {}


class ReponseRetenue(Evenement):
    """A text that the analyst did not see. `definitive` is false while the model may correct it."""

    type = "reponse_retenue"
    code: str
    texte: str
    elements: tuple[str, ...] = ()
    definitive: bool = True
    # When the text quoted a listing: its digest. `texte` then only gives the listing's shape.
    empreinte_texte: str = ""


class ReponseRendue(Evenement):
    """Closes a question. `code` says why it was not answered."""

    type = "reponse"
    statut: Statut
    texte: str
    code: str = ""
    mots_incompris: tuple[str, ...] = ()
    # The log copies it from the trace's question.
    question: str = ""
    empreinte_texte: str = ""
    duree_ms: float = 0


class ServiceAppele(Evenement):
    type = "appel_service"
    point: str
    issue: str
    tentatives: int = 1
    duree_ms: float


class ExportRealise(Evenement):
    type = "export"
    objet: Literal["resultat", "conversation", "tableau", "journal", "evaluation", "preuve", "cle"]
    format: str
    lignes: int
    details: dict[str, Any] = {}
    # The SHA-256 of the file that left.
    empreinte_fichier: str = ""
    # For a file of results: what they were read from.
    tables: tuple[str, ...] = ()
    colonnes_lues: dict[str, Usage] | None = None
    # When it holds several: the `tables`, `colonnes_lues` and `lignes` of each.
    resultats: tuple[dict[str, Any], ...] = ()


class AvisDonne(Evenement):
    """Written with the trace of the question that it judges."""

    type = "avis"
    positif: bool
    commentaire: str = ""


class RefusRevu(Evenement):
    type = "revue"
    refus: int
    verdict: Literal["justifie", "a_tort", "a_examiner"]
    commentaire: str = ""


class PolitiqueModifiee(Evenement):
    type = "politique"
    action: Literal[
        "politique",
        "import",
        "question_certifiee",
        "catalogue",
        "apercu",
        "echec",
        "manuelle",
        "preparation",
        "restauration",
        "suppression",
    ]
    avant: dict[str, Any] = {}
    apres: dict[str, Any] = {}
    # For an edit by hand, or of a catalogue.
    fichier: str = ""
    # What the change opens: see `assouplissement`.
    assouplissements: tuple[dict[str, str], ...] = ()


class SessionOuverte(Evenement):
    type = "connexion"
    methode: Literal["oidc", "locale", "demo"]


class SessionFermee(Evenement):
    type = "deconnexion"


class TicketModifie(Evenement):
    type = "ticket"
    ticket: str
    action: Literal["propose", "ouvert", "abandonne", "repondu", "ferme"]
    texte: str = ""


class ConversationSupprimee(Evenement):
    type = "conversation_supprimee"


class TableauUtilise(Evenement):
    """`objet` is the board's id. One `tuile` follows the queries of each tile that is read."""

    type = "tableau"
    action: Literal["cree", "modifie", "partage", "supprime", "consulte", "tuile"]
    objet: str
    # The board's title; for a tile, its period, question and definitions.
    texte: str
    mois: str = ""
    # Why a tile showed no result.
    code: str = ""
    details: dict[str, Any] = {}


class RequeteRejouee(Evenement):
    """`code` is the rule that would refuse the query today; empty if none would."""

    type = "rejeu"
    evenement: int
    code: str = ""


class JournalPurge(Evenement):
    """`dernier` and `sceau` identify the last event removed: the chain resumes from them."""

    type = "purge"
    nombre: int
    dernier: int
    sceau: str
    retention_jours: int


class DonneesPurgees(Evenement):
    type = "conservation"
    objet: Literal["conversations", "tickets", "tableaux"]
    nombre: int
    retention_jours: int


class JournalRestaure(Evenement):
    """`dernier` and `sceau` identify the last event that the log had reached."""

    type = "restauration"
    motif: str
    dernier: int
    sceau: str


class TexteEfface(Evenement):
    """`sceaux` vouches, by number, for what the events that held the text have become."""

    type = "effacement"
    motif: str
    nombres: dict[str, int] = {}
    sceaux: dict[str, str] = {}


class AlerteClose(Evenement):
    type = "alerte_close"
    alerte: str
    resume: str = ""
    commentaire: str = ""
