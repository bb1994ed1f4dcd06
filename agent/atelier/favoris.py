"""Questions that an analyst saved, to run again on fresh data."""

import json
import re
import time
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from itertools import takewhile

import sqlalchemy as sa

from agent.atelier import conversations
from agent.modeles.choix import SANS_MODELE
from agent.question.tour import Tour
from audit.contexte import Contexte
from audit.journal import stockage
from data.texte import plier
from garde_fous.acces.utilisateur import Utilisateur

_PUIS = " › "
_QUESTIONS_MAX = 6
_ENCHAINE = re.compile(
    r"^\W*(?:et|mais|puis|maintenant|and|but|then|now|(?:what|how) about)\b"
    r"|\b(?:pareil|idem|même|plutôt|aussi|leurs?|ces|ceux|celles|same|instead|too|their|those)\b",
    re.IGNORECASE,
)
MIGRATIONS = (
    """CREATE TABLE favoris (
        utilisateur TEXT NOT NULL, role TEXT NOT NULL, trace TEXT NOT NULL, source TEXT NOT NULL,
        question TEXT NOT NULL, requete TEXT NOT NULL, cree DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (utilisateur, role, trace))""",
    "ALTER TABLE favoris ADD COLUMN demande TEXT NOT NULL DEFAULT ''",
)
_FAVORIS = sa.table(
    "favoris",
    *map(sa.column, ("utilisateur", "role", "trace", "source", "question", "requete", "cree")),
    sa.column("demande"),
)


@dataclass(frozen=True)
class Favori:
    """With no `requete`, the question is asked again, so that "last month" moves on."""

    trace: str
    source: str
    question: str
    requete: str
    # In JSON, for a reading set with the controls: it then runs in place of `requete`.
    demande: str

    @property
    def questions(self) -> list[str]:
        """A follow-up comes after those that it leans on."""
        return self.question.split(_PUIS)


def transaction(*, ecriture: bool = False) -> AbstractContextManager[sa.Connection]:
    return stockage.transaction("favoris", MIGRATIONS, ecriture=ecriture)


def _siens(utilisateur: Utilisateur) -> sa.ColumnElement[bool]:
    return (_FAVORIS.c.utilisateur == utilisateur.id) & (_FAVORIS.c.role == utilisateur.role)


def enregistrer(utilisateur: Utilisateur, source: str, tour: Tour) -> None:
    """Its query is kept only when no words could give it again. Saved twice, it is one entry."""
    questions = _a_reposer(utilisateur, source, tour)
    question = _PUIS.join(q.replace(_PUIS, " > ") for q in questions) or tour.sujet
    requete = "" if questions else tour.requetes_montrees[-1]
    demande = json.dumps(tour.demande, ensure_ascii=False) if tour.retouche else ""
    with transaction(ecriture=True) as connexion:
        for ancien in lister(utilisateur):
            pareil = ancien.requete == requete and plier(ancien.question).strip(" ?") == plier(
                question
            ).strip(" ?")
            if ancien.trace == tour.trace or (ancien.source == source and pareil):
                retirer(utilisateur, ancien.trace)
        connexion.execute(
            _FAVORIS.insert().values(
                utilisateur=utilisateur.id,
                role=utilisateur.role,
                cree=time.time(),
                **asdict(Favori(tour.trace, source, question, requete, demande)),
            )
        )


def _a_reposer(utilisateur: Utilisateur, source: str, tour: Tour) -> list[str]:
    """From the last question that stands alone; none if edited SQL or too many lie between."""
    from agent.connaissance import connaitre
    from agent.lecteur.lecture import Lecteur

    def se_suffit(passe: Tour) -> bool:
        """A language model does not say: the question must then name its own figure."""
        if passe.autonome or not passe.redige_par_un_modele or _ENCHAINE.search(passe.question):
            return passe.autonome
        contexte = Contexte(utilisateur, source)
        analyse = Lecteur(contexte, connaitre(contexte)).analyser(passe.question, None)
        return any(lien.est("mesure", "compte") for lien in analyse.couverture)

    tours = conversations.tours(
        conversations.ouvrir(utilisateur, tour.conversation), resultats=False
    )
    avant = takewhile(lambda passe: passe.trace != tour.trace, tours)
    fil = [*(passe for passe in avant if passe.statut == "repondu"), tour]
    questions: list[str] = []
    for passe in reversed(fil[-_QUESTIONS_MAX:]):
        if passe.modele == SANS_MODELE or passe.retouche:
            break
        questions.insert(0, passe.question)
        if se_suffit(passe):
            return questions
    return []


def retirer(utilisateur: Utilisateur, trace: str) -> None:
    with transaction(ecriture=True) as connexion:
        connexion.execute(_FAVORIS.delete().where(_siens(utilisateur), _FAVORIS.c.trace == trace))


def lister(utilisateur: Utilisateur) -> list[Favori]:
    colonnes = (_FAVORIS.c[nom] for nom in ("trace", "source", "question", "requete", "demande"))
    selection = sa.select(*colonnes).where(_siens(utilisateur)).order_by(_FAVORIS.c.cree.desc())
    with transaction() as connexion:
        return [Favori(*ligne) for ligne in connexion.execute(selection)]
