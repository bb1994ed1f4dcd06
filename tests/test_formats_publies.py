"""Each folder of `tests/dossiers/` was written by a released version, and is never changed."""

import lzma
import shutil

import pytest

from agent import conversations, favoris
from audit import integrite, recherche, tickets
from audit.contexte import Utilisateur
from tests.outillage.agent import demander
from tests.outillage.serveur import RACINE

ANALYSTE = Utilisateur("analyste-1", "analyste")


@pytest.fixture(autouse=True)
def format_1(tmp_path):
    dossier = shutil.copytree(RACINE / "tests" / "dossiers" / "format_1", tmp_path / "travail")
    for fichier in list(dossier.rglob("*.xz")):
        fichier.with_suffix("").write_bytes(lzma.decompress(fichier.read_bytes()))


def test_le_journal_se_lit_se_verifie_et_continue():
    types = [entree.evenement.type for entree in recherche.parcourir()]
    assert integrite.verifier().evenements == len(types) == 32
    assert {"question", "requete", "refus", "reponse_retenue", "avis", "revue"} < set(types)
    assert "illisible" not in types
    demander("charge")
    assert integrite.verifier().evenements > len(types)


def test_la_conversation_s_ouvre_entiere_et_se_poursuit():
    (conversation,) = conversations.lister(ANALYSTE)
    faq, refus, libre, charge = conversations.tours(conversation)
    assert [document.id for document in faq.documents] == ["FAQ-01"]
    assert (refus.statut, refus.requetes) == ("refus", ["SELECT * FROM paies"])
    assert libre.resultat["lignes"] == [[None, 1.5], [None, 2.25], [None, 4]]
    assert [provenance.valeur for provenance in libre.provenances] == [4]
    assert (charge.avis, charge.entetes[1].unite) == (True, "kg")
    _, etat = demander("sans Lyon", conversation=conversation.id, utilisateur=ANALYSTE)
    assert etat["dernier_resultat"]["lignes"] == [["Brest", 3.75]]


def test_le_ticket_et_le_favori_sont_la():
    (ticket,) = tickets.lister(ANALYSTE)
    assert (ticket.numero, ticket.reponse) == ("T-0001", "Demande transmise.")
    assert [favori.question for favori in favoris.lister(ANALYSTE)] == ["charge par ville"]


def test_la_source_garde_ses_masques_ses_roles_et_sa_question_certifiee():
    _, etat = demander("Pesée du jour", utilisateur=Utilisateur("b", "brest"))
    assert etat["dernier_resultat"]["lignes"] == [[None, 1.5], [None, 2.25]]
