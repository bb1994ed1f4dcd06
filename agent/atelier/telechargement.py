"""A whole result as a file: the query runs again through the door, under today's policy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Literal

from agent.atelier import conversations
from agent.atelier.conversations import Conversation
from agent.question.tour import Tour
from agent.resultats.classeur import avec_libelles, pour_excel, sans_bruit
from agent.resultats.colonnes import decrire_colonnes
from audit import porte
from audit.consultation import export
from audit.consultation.reference import reference
from audit.contexte import Contexte
from audit.journal.evenements import ExportRealise
from data.fuseau import fuseau_effectif
from data.langue import Langue, en_langue, langue_courante
from data.sources import noms_des_sources, source
from data.tableur import a_l_heure_de, ecrire_csv, ecrire_xlsx
from garde_fous.acces.utilisateur import Utilisateur
from garde_fous.resultat import Execution, Resultat

LIGNES_MAX = 100_000
LIGNES_DU_RAPPORT = 200


@dataclass(frozen=True)
class Telechargement:
    contexte: Contexte
    tour: Tour
    execution: Execution
    # The version of the policy that gave this result.
    politique: str
    langue: Langue

    @property
    def resultat(self) -> Resultat:
        return self.execution.resultat

    def fichier(self, format_: Literal["csv", "xlsx"]) -> bytes:
        flux = BytesIO()
        with en_langue(self.langue):
            porte.exiger(self.contexte, "analyser")
            if self.politique != _version(self.contexte):
                return preparer(self.contexte.utilisateur, self.tour).fichier(format_)
            lignes, connu = self.resultat["lignes"], self.tour.resultat
            memes_colonnes = connu and connu["colonnes"] == self.resultat["colonnes"]
            entetes = decrire_colonnes(self.resultat, self.tour.entetes if memes_colonnes else [])
            titres = [entete.libelle for entete in entetes]
            fuseau = fuseau_effectif(source(self.contexte.source).politique.fuseau)
            lignes = sans_bruit(lignes, entetes)
            # Stored values stay, to be matched with their source. A decomposition's are Vigie's.
            if any(entete.cascade for entete in entetes):
                lignes = avec_libelles(lignes, entetes)
            if format_ == "csv":
                ecrire_csv(flux, titres, a_l_heure_de(fuseau, lignes))
            else:
                lignes, formats = pour_excel(lignes, entetes)
                ecrire_xlsx(flux, titres, a_l_heure_de(fuseau, lignes), formats)
        annonce = annoncer("resultat", format_, [(self.execution, len(lignes))])
        return export.livrer(self.contexte, annonce, flux.getvalue())


def annoncer(
    objet: Literal["resultat", "conversation", "tableau"],
    format_: str,
    ecrits: Sequence[tuple[Execution, int]],
    **details: object,
) -> ExportRealise:
    """`ecrits` has each result, with the number of its rows that the file holds."""
    executions = [execution for execution, _lignes in ecrits]
    resultats = tuple(
        {"tables": execution.tables, "colonnes_lues": execution.colonnes_lues, "lignes": lignes}
        for execution, lignes in ecrits
    )
    lues = {
        colonne: usage
        for usage in ("filtree", "agregee", "montree")
        for execution in executions
        for colonne, sien in execution.colonnes_lues.items()
        if sien == usage
    }
    return ExportRealise(
        objet=objet,
        format=format_,
        lignes=sum(lignes for _execution, lignes in ecrits),
        tables=tuple(dict.fromkeys(table for e in executions for table in e.tables)),
        colonnes_lues=lues,
        resultats=resultats if len(resultats) > 1 else (),
        details=details,
    )


def _version(contexte: Contexte) -> str:
    """Empty when the source is closed: the door then says so, and logs it."""
    role = contexte.utilisateur.role
    ouverte = contexte.source in noms_des_sources(role)
    return source(contexte.source, role).politique.version if ouverte else ""


def preparer(utilisateur: Utilisateur, tour: Tour) -> Telechargement:
    conversation = conversations.ouvrir(utilisateur, tour.conversation)
    contexte = Contexte(utilisateur, conversation.source, conversation.id, trace=tour.trace)
    version = _version(contexte)
    execution = porte.executer(
        contexte, tour.executions[-1].requete, origine="export", lignes_max=LIGNES_MAX
    )
    return Telechargement(contexte, tour, execution, version, langue_courante())


def rapport(
    utilisateur: Utilisateur, conversation: Conversation, rediger: Callable[[list[Tour], str], str]
) -> str:
    """`rediger` is given the turns and the report's own reference."""
    contexte = Contexte(utilisateur, conversation.source, conversation.id)
    porte.exiger(contexte, "analyser")
    tours = conversations.tours(conversation)
    ecrits = [
        (tour.executions[-1], len(tour.resultat["lignes"][:LIGNES_DU_RAPPORT]))
        for tour in tours
        if tour.montre_un_resultat and tour.resultat
    ]
    annonce = annoncer(
        "conversation",
        "html",
        ecrits,
        reponses=[reference(tour.trace) for tour in tours],
    )
    return export.livrer(
        contexte, annonce, rediger(tours, reference(contexte.trace)).encode()
    ).decode()
