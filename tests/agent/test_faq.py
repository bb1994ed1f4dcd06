import sqlite3
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest

from agent.connaissance import connaitre
from agent.faq import rechercher
from agent.faq.recherche import documentation_de
from audit.contexte import Contexte
from data.erreurs import ErreurConfiguration
from data.langue import LANGUES, en_langue
from garde_fous.acces.utilisateur import Utilisateur
from scripts.mesurer_faq import choisir_le_seuil, essayer, taux

CAS = Path(__file__).parents[1] / "cas" / "faq.jsonl"
MODELE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HORS_PERIMETRE = {"status": "hors_perimetre"}
PARKING = """
[entrees.FAQ-01]
fr.question = "Où se trouve le parking ?"
fr.reponse = "Derrière l'entrepôt."
"""

pytestmark = pytest.mark.usefixtures("dossier")


def connaissance(role="analyste"):
    return connaitre(Contexte(Utilisateur("ana", role), "ventes"))


def ids(question, role="analyste"):
    return [e["id"] for e in rechercher(connaissance(role), question).get("resultats", ())]


def ecrire_la_faq(dossier, texte, encodage="utf-8"):
    (dossier / "sources" / "ventes" / "faq.toml").write_text(texte, encoding=encodage)


def choisir_le_modele(dossier, modele):
    fichier = dossier / "vigie.toml"
    texte = fichier.read_text(encoding="utf-8")
    fichier.write_text(texte.replace("\nfaq =", f"\nfaq_modele = '{modele}'\nfaq ="), "utf-8")


def verifier_les_mesures(trouvees, declinees):
    """Floors against regressions, a little under the measured figures. They are not the targets."""
    documentation = documentation_de(connaissance())
    assert documentation.seuil == choisir_le_seuil(essayer(documentation, CAS, "reglage"))
    essais = essayer(documentation, CAS, "mesure")
    assert taux(essais, documentation.seuil, hors_sujet=False) >= trouvees
    assert taux(essais, documentation.seuil, hors_sujet=True) >= declinees


def test_la_reponse_est_dans_la_langue_du_lecteur():
    with en_langue("en"):
        retour = rechercher(connaissance(), "Combien de temps dure la garantie ?")
    premiere = retour["resultats"][0]
    assert retour["status"] == "ok"
    assert set(premiere) == {"id", "question", "reponse", "score"}
    assert (premiere["id"], premiere["question"]) == ("FAQ-23", "How long is the warranty?")


def test_chaque_formulation_retrouve_son_entree():
    documentation = documentation_de(connaissance())
    egarees = [
        phrase
        for id_, entree in documentation.faq.entrees.items()
        for langue in LANGUES
        for phrase in entree.textes[langue].formulations
        if id_.startswith("FAQ") and id_ not in [t.id for t in documentation.chercher(phrase)[:1]]
    ]
    assert egarees == []


@pytest.mark.parametrize(
    "question", ["GARANTIES", "garentie vélo", "durée de la garantié", "waranty"]
)
def test_casse_accents_et_coquilles_sont_toleres(question):
    assert ids(question)[0] == "FAQ-23"


@pytest.mark.parametrize(
    "question", ["", "?", "Comment ça va ?", "Quelle définition ?", "x" * 4000]
)
def test_une_question_sans_sujet_est_declinee(question):
    assert rechercher(connaissance(), question) == HORS_PERIMETRE


def test_la_recherche_lexicale_tient_ses_mesures():
    verifier_les_mesures(0.8, 0.9)


def test_les_definitions_du_catalogue_suivent_la_politique(regler):
    regler('[roles.achats.sources.ventes]\ntables = ["produits"]')
    assert ids("Comment est calculé le taux de remise ?")[0] == "DEF-taux_remise"
    assert "DEF-taux_remise" not in ids("Comment est calculé le taux de remise ?", "achats")


@pytest.mark.parametrize("encodage", ["utf-8", "utf-8-sig"])
def test_le_fichier_est_relu_et_une_seule_langue_suffit(dossier, encodage):
    assert ids("Y a-t-il un parking ?") == []
    ecrire_la_faq(dossier, PARKING, encodage)
    with en_langue("en"):
        (entree,) = rechercher(connaissance(), "Y a-t-il un parking ?")["resultats"]
    assert entree["reponse"] == "Derrière l'entrepôt."


def test_le_fichier_peut_regler_le_seuil_et_les_synonymes(dossier):
    synonymes = 'synonymes.fr = [["parking", "aire de stationnement"]]\n'
    ecrire_la_faq(dossier, synonymes + PARKING)
    assert ids("les aires de stationnement") == ["FAQ-01"]
    ecrire_la_faq(dossier, "seuil = 0.99\n" + synonymes + PARKING)
    assert ids("les aires de stationnement") == []


@pytest.mark.parametrize(
    ("texte", "cause"),
    [
        (PARKING * 2, "FAQ-01"),
        (PARKING.replace("reponse", "answer"), "FAQ-01.fr.reponse"),
        (PARKING.replace("FAQ-01", "parking"), "entrees.parking"),
        ("[entrees.FAQ-01]", "fr.question"),
        ("format = 2", "format"),
    ],
)
def test_une_erreur_du_fichier_est_nommee(dossier, texte, cause):
    ecrire_la_faq(dossier, texte)
    with pytest.raises(ErreurConfiguration, match=cause):
        ids("parking")


def test_la_periode_annoncee_est_celle_des_donnees(dossier):
    with closing(sqlite3.connect(dossier / "sources" / "ventes" / "ventes.sqlite")) as base:
        bornes = base.execute("SELECT MIN(date_commande), MAX(date_commande) FROM commandes")
        assert bornes.fetchone() == ("2024-01-01", "2026-12-20")
    reponse = rechercher(connaissance(), "Jusqu'à quand va l'historique des données ?")[
        "resultats"
    ][0]["reponse"]
    assert "du 1er janvier 2024 au 20 décembre 2026" in reponse


def test_sans_l_extra_l_erreur_dit_quoi_installer(dossier, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    choisir_le_modele(dossier, dossier)
    with pytest.raises(ErreurConfiguration, match=r"\[semantique\]"):
        ids("garantie")


@pytest.mark.sur_demande
@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the `semantique` extra")
class TestSemantique:
    def test_elle_tient_ses_mesures(self, dossier):
        choisir_le_modele(dossier, MODELE)
        verifier_les_mesures(0.9, 0.9)

    def test_un_dossier_sans_modele_est_signale(self, dossier):
        choisir_le_modele(dossier, dossier)
        with pytest.raises(ErreurConfiguration, match="faq_modele"):
            ids("garantie")


@pytest.mark.parametrize(
    ("langue", "question", "id_", "extrait"),
    [
        ("fr", "Comment est calculé le taux de remise ?", "DEF-taux_remise", "livrée"),
        ("en", "How is the discount rate computed?", "DEF-taux_remise", "delivered"),
        ("fr", "Qu'est-ce qu'un client actif ?", "DEF-clients_actifs", "au moins une commande"),
        ("en", "What is an active customer?", "DEF-clients_actifs", "at least one order"),
    ],
)
def test_une_definition_est_celle_de_la_mesure_avec_son_filtre(langue, question, id_, extrait):
    with en_langue(langue):
        premiere = rechercher(connaissance(), question)["resultats"][0]
    assert premiere["id"] == id_
    assert extrait in premiere["reponse"].lower()
