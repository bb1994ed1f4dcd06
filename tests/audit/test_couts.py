from datetime import UTC, datetime, timedelta

import pytest

from agent.question.quotas import verifier_quotas
from audit.consultation import synthese
from audit.consultation.recherche import FiltreDuJournal
from audit.journal import journal
from audit.journal.couts import cout
from audit.journal.evenements import ModeleAppele, QuestionPosee
from data.erreurs import Refus
from tests.outillage.journal import contexte, dernier_evenement, inscrire_a

PRIX = "[prix.flash]\nentree = 0.30\nsortie = 2.50"
QUESTION, APPEL = QuestionPosee(question="?"), ModeleAppele(jetons_entree=7800, jetons_sortie=600)


def test_mille_questions_par_jour_coutent_115_euros_20_par_mois(magasin, regler):
    regler(PRIX)
    journal.inscrire(contexte(modele="flash"), *[QUESTION, APPEL] * 1000)
    depenses = synthese.depenses(FiltreDuJournal(), UTC)
    assert depenses.par_mois == pytest.approx(115.20)
    assert depenses.par_question == pytest.approx(0.00384)
    assert depenses.par_utilisateur["alice"].euros == pytest.approx(3.84)


def test_le_cache_a_son_prix_et_la_reflexion_celui_de_la_sortie(regler):
    regler("[prix.m]\nentree = 1\nsortie = 10\ncache = 0.25")
    assert cout("m", 3_000_000, 2_000_000, 100_000, 200_000) == pytest.approx(1 + 0.5 + 3)
    assert cout("openai/m", 1_000_000, 0, 0, 0) == 1
    assert cout("local", 1000, 0, 1000, 0) == 0


def test_un_prix_inconnu_n_est_pas_zero(dossier):
    journal.inscrire(contexte(modele="mystere"), APPEL)
    assert dernier_evenement().cout is None
    assert synthese.depenses(FiltreDuJournal(), UTC).sans_prix == 1


def test_le_quota_de_questions_est_par_jour_et_par_utilisateur(magasin, regler):
    regler("[limites]\nquestions_par_jour = 2")
    inscrire_a(datetime.now(UTC) - timedelta(2), contexte(), QUESTION, QUESTION)
    for _ in range(2):
        ou = contexte()
        verifier_quotas(ou)
        journal.inscrire(ou, QUESTION)
        verifier_quotas(ou)
    verifier_quotas(contexte("bob"))
    with pytest.raises(Refus) as refus:
        verifier_quotas(contexte())
    assert refus.value.code == "quota_questions"


def test_le_budget_du_jour_arrete_les_questions(regler):
    regler(f"{PRIX}\n[limites]\ncout_par_jour = 0.005")
    for _ in range(2):
        verifier_quotas(contexte())
        journal.inscrire(contexte(modele="flash"), APPEL)
    with pytest.raises(Refus) as refus:
        verifier_quotas(contexte())
    assert refus.value.code == "quota_cout"
