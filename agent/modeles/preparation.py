"""What a source's first question would wait for, done before anyone asks."""

from agent.connaissance import Connaissance
from agent.faq.recherche import documentation_de
from agent.lecteur.langue import langue_de_la_question
from agent.lecteur.liens import lier
from agent.modeles.choix import modele_configure
from agent.modeles.modele import modele_nomme
from agent.question import chemin  # noqa: F401
from data.catalogue.mots import decouper


def preparer(connaissance: Connaissance) -> None:
    """Loads the model and indexes the catalogue. It reads no data, so it logs nothing."""
    modele_nomme(modele_configure())
    langue_de_la_question(connaissance, "")
    lier(connaissance, decouper("total par mois"), {})
    documentation_de(connaissance).chercher("total")
