"""Opening a board of twelve tiles, against its queries' own time and one draw of the page."""

import asyncio
import statistics
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from streamlit.testing.v1 import AppTest

from agent.modeles.local import ModeleLocal
from agent.question.chemin import repondre
from agent.question.question import Question
from agent.tableaux import depot, epinglage
from agent.tableaux.consultation import Consultation
from audit.consultation import recherche
from audit.contexte import Contexte
from audit.journal.evenements import RequeteExecutee
from benchmarks.banc_ecarts import ecrire
from benchmarks.banc_import import par_vigie
from benchmarks.mesure import Mesure, duree_ms
from garde_fous.acces.utilisateur import utilisateur_local
from pages.vues_tableaux.adresse import CONSULTATION

_MOIS, _COMPARES = "en novembre 2025", "en novembre 2025 vs octobre 2025"
QUESTIONS = (
    f"montant {_COMPARES}",
    f"montant moyen {_MOIS}",
    f"nombre de clients {_MOIS}",
    "montant en 2025",
    f"montant par jour {_MOIS}",
    f"montant par région {_COMPARES}",
    f"montant par canal {_COMPARES}",
    f"montant par segment et par canal {_MOIS}",
    f"top dix des produits par montant {_MOIS}",
    f"top dix des clients par montant {_MOIS}",
    f"montant par famille {_MOIS}",
    "Pourquoi le montant a baissé en novembre 2025 par rapport à octobre 2025 ?",
)


def epingler() -> str:
    contexte = Contexte(qui := utilisateur_local(), "tableau")
    tableau = depot.creer(qui, contexte.source, "Douze tuiles")
    for texte in QUESTIONS:
        question = Question.posee(texte, qui, ModeleLocal.nom, source=contexte.source)
        tour = asyncio.run(repondre(question, ModeleLocal()))
        if not tour.montre_un_resultat:
            raise RuntimeError(f"{texte}: {tour.reponse}")
        depot.ajouter(qui, tableau, *epinglage.tuiles_de(contexte, tour))
    return tableau.id


def afficher() -> None:
    """Streamlit runs this function's text as a script."""
    from garde_fous.acces.utilisateur import utilisateur_local
    from pages.vues_tableaux.page import afficher_la_page

    afficher_la_page(utilisateur_local())


def ouvrir(page: AppTest) -> tuple[float, float]:
    """An opening, then a draw that reads nothing."""
    page.session_state[CONSULTATION] = None
    durees = duree_ms(page.run), duree_ms(page.run)
    if page.exception or len(page.button) < len(QUESTIONS):
        raise RuntimeError("The board was not drawn.")
    return durees


def requetes_ms(id_: str) -> float:
    """As the log times them in the worker, while nothing is being drawn beside them."""
    tableau = depot.ouvrir(qui := utilisateur_local(), id_)
    consultation = Consultation(Contexte(qui), tableau)
    if not all(consultation.lire(tuile).tour for tuile in tableau.tuiles):
        raise RuntimeError("A tile has no result.")
    histoire = (entree.evenement for entree in recherche.histoire(consultation.contexte.trace))
    return sum(e.duree_ms for e in histoire if isinstance(e, RequeteExecutee))


def mesurer() -> Iterator[Mesure]:
    with TemporaryDirectory() as dossier:
        ecrire(fichier := Path(dossier, "ventes.csv"))
        par_vigie(fichier, "tableau")
    page = AppTest.from_function(afficher, default_timeout=120)
    page.query_params["t"] = id_ = epingler()
    page.run()  # Imports the page.
    essais = [(*ouvrir(page), requetes_ms(id_)) for _ in range(9)]
    ouverture, dessin, requetes = map(statistics.median, zip(*essais, strict=True))
    nom = f"A board of 12 tiles over 1,000,000 rows, less one draw ({dessin:.0f} ms)"
    yield Mesure(nom, ouverture - dessin, "ms", 1.5, requetes)
