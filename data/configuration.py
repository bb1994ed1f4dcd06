"""The model of `vigie.toml`."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from data.demo import preparer_dossier
from data.environnement import dans_le_dossier
from data.fuseau import verifier_fuseau
from data.langue import _
from data.validation import Reglages, charger

Droit = Literal["analyser", "auditer", "administrer", "ouvrir_ticket"]
MOTIF_NOM = r"^\w[\w-]{0,63}$"
NomSource = Annotated[str, Field(pattern=MOTIF_NOM)]
# Strict, or `retention_jours = true` would keep the log for one day.
EntierPositif = Annotated[int, Field(strict=True, gt=0)]
Positif = Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)]
Tarif = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]
# Streamlit's cookie lasts no longer.
SESSION_MAX_H = 30 * 24


class ServiceCommandes(Reglages):
    # No user or password in the address: httpx logs it.
    url: Annotated[
        str,
        Field(pattern=r"^(demo|https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w./~%-]*)?)$"),
    ]
    jeton_env: str = ""
    # A query, run under the user's policy, that returns a row when they may see order `:numero`.
    visibilite: str
    delai_s: Positif = 3
    pause_s: Positif = 30
    appels_par_minute: EntierPositif = 60


class ReglagesSource(Reglages):
    titre: str = ""
    base: str = ""
    base_env: str = ""
    catalogue: str = ""
    faq: str = ""
    faq_modele: str = ""
    tables: list[str] = []
    colonnes_masquees: list[str] = []
    filtres_lignes: dict[str, str] = {}
    tables_entieres: list[str] = []
    delai_s: Positif = 10
    memoire_mo: EntierPositif = 2048
    fuseau: Annotated[str, AfterValidator(verifier_fuseau)] = ""
    service_commandes: ServiceCommandes | None = None
    # Written by imports: the file that each table came from.
    fichiers: dict[str, str] = {}
    # Written by imports: tables and columns that have left the source, and whose rules wait.
    absentes: list[str] = []
    # Written by Vigie: columns that it does not mask again, and tables that it has sampled.
    deja_masquees: list[str] = []
    tables_examinees: list[str] | None = None

    @property
    def tables_a_examiner(self) -> list[str]:
        """Allowed by hand since Vigie registered the source."""
        examinees = self.tables if self.tables_examinees is None else self.tables_examinees
        return [table for table in self.tables if table not in examinees]

    @model_validator(mode="after")
    def _une_seule_base(self) -> Self:
        if bool(self.base) == bool(self.base_env):
            raise ValueError(_("donnez soit base, soit base_env"))
        return self


class Restriction(Reglages):
    """Narrows a source's policy for one role; it can never widen it."""

    tables: list[str] | None = None
    colonnes_masquees: list[str] = []
    filtres_lignes: dict[str, str] = {}
    tables_entieres: list[str] = []


class Role(Reglages):
    titre: str = ""
    droits: list[Droit] = ["analyser", "ouvrir_ticket"]
    groupes: list[str] = []
    # When given, the role reads only the sources listed.
    sources: dict[str, Restriction] | None = None


ROLES_DE_BASE = {
    "analyste": Role(),
    "auditeur": Role(droits=["auditer"]),
    "administrateur": Role(droits=["analyser", "ouvrir_ticket", "auditer", "administrer"]),
}


class Limites(Reglages):
    appels_outils: EntierPositif = 12
    appels_modele: EntierPositif = 10
    jetons_par_question: EntierPositif = 200_000
    delai_question_s: Positif = 180
    delai_modele_s: Positif = 60
    questions_par_jour: EntierPositif = 5000
    cout_par_jour: Positif | None = None


class Prix(Reglages):
    """Euros per million tokens. Thinking is billed as output."""

    entree: Tarif
    sortie: Tarif
    cache: Tarif | None = None


class ReglagesAudit(Reglages):
    retention_jours: EntierPositif | None = None
    retention_conversations_jours: EntierPositif | None = None
    retention_tickets_jours: EntierPositif | None = None
    retention_tableaux_jours: EntierPositif | None = None


class ReglagesIdentite(Reglages):
    """Which claims of the ID token name the user and list their groups, and for how long."""

    identifiant: str = ""
    groupes: list[str] = ["groups", "roles"]
    session_heures: Annotated[Positif, Field(le=SESSION_MAX_H)] = 8


class Configuration(Reglages):
    format: Literal[1] = 1
    source_par_defaut: str = ""
    sources: dict[NomSource, ReglagesSource] = {}
    roles: dict[str, Role] = {}
    identite: ReglagesIdentite = ReglagesIdentite()
    limites: Limites = Limites()
    # By model, its provider's own settings, sent as they are.
    modeles: dict[str, dict[str, JsonValue]] = {}
    prix: dict[str, Prix] = {}
    audit: ReglagesAudit = ReglagesAudit()

    @model_validator(mode="after")
    def _sources_connues(self) -> Self:
        citees = {nom for role in self.roles.values() for nom in role.sources or ()}
        if inconnues := (citees | {self.source_par_defaut}) - {"", *self.sources}:
            raise ValueError(_("source inconnue : {noms}").format(noms=", ".join(inconnues)))
        return self

    @model_validator(mode="after")
    def _roles_distincts(self) -> Self:
        # Its restrictions would go to a new role that nobody has.
        for nom in self.roles.keys() - ROLES_DE_BASE.keys():
            if (de_base := nom.lower().removesuffix("s")) in ROLES_DE_BASE:
                raise ValueError(_("le rôle {nom} s'écrit {exact}").format(nom=nom, exact=de_base))
        return self

    @property
    def tous_les_roles(self) -> dict[str, Role]:
        """A built-in role keeps its rights when the file only gives it groups or sources."""
        roles = {**ROLES_DE_BASE, **self.roles}
        for nom, de_base in ROLES_DE_BASE.items():
            if "droits" not in roles[nom].model_fields_set:
                roles[nom] = roles[nom].model_copy(update={"droits": de_base.droits})
        return roles


def fichier_configuration() -> Path:
    """`vigie.toml`; a working folder without one first receives the demo."""
    fichier = dans_le_dossier("vigie.toml")
    if not fichier.exists():
        preparer_dossier(fichier)
    return fichier


def configuration() -> Configuration:
    return charger(Configuration, dans_le_dossier("vigie.toml"), preparer_dossier)
