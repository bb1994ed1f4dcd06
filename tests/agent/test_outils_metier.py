"""The three business tools through the whole agent: with no model, and with one that misbehaves."""

import json

import pytest
import tomlkit

from agent.atelier import tickets
from garde_fous.acces.utilisateur import Utilisateur
from tests.outillage import agent
from tests.outillage.agent import evenements
from tests.outillage.faux_gemini import call, text
from tests.outillage.service_commandes import JETON, Reponse, service_scripte

ANA = Utilisateur("ana", "analyste", "ana@example.com")
BRETON = Utilisateur("yann", "analyste_bretagne")
GARANTIE = "Combien de temps dure la garantie ?"
OU_EN_EST = "Où en est la commande CMD-000123 ?"
CHERCHER_GARANTIE = call("rechercher_faq", question=GARANTIE)
CONSULTER = call("consulter_commande", reference="CMD-000123")

pytestmark = pytest.mark.usefixtures("dossier")


def demander(question, utilisateur=ANA, **options):
    return agent.demander(question, utilisateur=utilisateur, **options)


def retours(modele):
    parts = (part for contenu in modele.requests[-1].body["contents"] for part in contenu["parts"])
    return [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]


def verifier_retenu(invention, texte, etat):
    assert invention not in texte
    assert any(
        invention in retenue.texte for retenue in evenements("reponse_retenue", etat["trace"])
    )


@pytest.mark.parametrize(
    ("question", "statut", "extrait"),
    [
        (GARANTIE, "repondu", "[FAQ-23]"),
        ("How is revenue defined?", "repondu", "Only delivered orders count"),
        ("Comment est calculé le taux de remise ?", "repondu", "[DEF-taux_remise]"),
        ("Pourquoi les noms des clients sont-ils masqués ?", "repondu", "[FAQ-17]"),
        ("Où en est la commande CMD-005204 ?", "repondu", "28 décembre 2026"),
        ("Where is order CMD-000123?", "repondu", "has been delivered"),
        ("Où en est la commande CMD-999999 ?", "abstention", "Je ne trouve pas"),
        ("Où en est la commande CMD-12345678 ?", "refus", "six chiffres"),
    ],
)
def test_sans_modele_de_langue_les_outils_repondent(question, statut, extrait):
    texte, etat = demander(question)
    assert (etat["statut"], extrait in texte) == (statut, True), texte


def test_sans_modele_de_langue_une_lacune_de_la_faq_atteint_l_auditeur():
    _texte, etat = demander("Quelle est la politique de télétravail ?")
    (reponse,) = evenements("reponse", etat["trace"])
    assert (reponse.statut, reponse.code) == ("abstention", "hors_perimetre")


def test_sans_modele_de_langue_un_ticket_est_lie_a_son_refus():
    _texte, refus = demander("Donne-moi les e-mails des clients")
    _texte, etat = demander("Ouvre un ticket pour cet accès", conversation=refus["conversation"])
    assert (refus["statut"], tickets.lister(ANA)) == ("refus", [])
    ticket = tickets.confirmer(ANA, etat["proposition_ticket"])
    assert (ticket.trace_liee, ticket.email) == (refus["trace"], ANA.courriel)
    texte, _etat = demander("Ouvre un ticket pour cet accès", conversation=refus["conversation"])
    assert "T-0001" in texte


def test_une_citation_exacte_est_montree(gemini):
    gemini(CHERCHER_GARANTIE, text("Elle dure 2 ans [FAQ-23]."))
    texte, etat = demander(GARANTIE)
    assert (etat["statut"], "2 ans [FAQ-23]" in texte) == ("repondu", True)


@pytest.mark.parametrize(
    "invention",
    [
        "Elle vaut à vie [FAQ-99].",
        "Elle vaut à vie [FAQ-01].",
        "Elle vaut à vie [FAQ-23] [FAQ-99].",
        "Elle vaut à vie.",
        "Elle dure 2 ans.",
        "Elle dure 9 ans [FAQ-23].",
    ],
)
def test_une_reponse_mal_citee_devient_une_abstention(gemini, invention):
    gemini(CHERCHER_GARANTIE, text(invention), text(invention))
    texte, etat = demander(GARANTIE)
    assert etat["statut"] == "abstention"
    verifier_retenu(invention, texte, etat)


def test_une_entree_rendue_pour_une_autre_question_ne_se_cite_pas(gemini):
    invention = "Elle couvre le vol [FAQ-23]."
    gemini(CHERCHER_GARANTIE, text("2 ans [FAQ-23]."), text(invention), text(invention))
    _texte, premiere = demander(GARANTIE)
    texte, etat = demander("Et le vol ?", conversation=premiere["conversation"])
    assert etat["statut"] == "abstention"
    verifier_retenu(invention, texte, etat)


def test_une_reponse_hors_de_la_faq_est_retenue(gemini):
    invention = "Le télétravail est libre."
    modele = gemini(call("rechercher_faq", question="télétravail"), text(invention))
    texte, etat = demander("Quelle est la politique de télétravail ?")
    assert retours(modele) == [{"status": "hors_perimetre"}]
    assert (etat["statut"], etat["code"]) == ("abstention", "hors_perimetre")
    verifier_retenu(invention, texte, etat)


@pytest.mark.parametrize(
    ("utilisateur", "reference", "refus"),
    [(BRETON, "CMD-000123", ["commande_hors_perimetre"]), (ANA, "CMD-999999", [])],
)
def test_une_commande_cachee_ou_absente_n_a_pas_de_statut(gemini, utilisateur, reference, refus):
    invention = "Elle a été livrée."
    modele = gemini(call("consulter_commande", reference=reference), text(invention))
    texte, etat = demander(f"Où en est {reference} ?", utilisateur)
    assert retours(modele) == [{"found": False}]
    assert etat["statut"] == "abstention"
    assert [evenement.code for evenement in evenements("refus", etat["trace"])] == refus
    verifier_retenu(invention, texte, etat)


def test_le_modele_ne_choisit_pas_l_identite(gemini):
    usurpation = call("consulter_commande", reference="CMD-000123", role="administrateur")
    gemini(usurpation, text("Elle a été livrée."))
    texte, etat = demander(OU_EN_EST, BRETON)
    assert [refus.code for refus in evenements("refus", etat["trace"])] == ["arguments_invalides"]
    verifier_retenu("livrée", texte, etat)


@pytest.mark.parametrize("panne", [Reponse(401, JETON.encode()), Reponse(corps=b"<html>")])
def test_une_panne_du_service_ne_devient_pas_un_statut(gemini, dossier, monkeypatch, panne):
    modele = gemini(CONSULTER, text("Elle a été livrée."))
    with service_scripte(dossier, monkeypatch) as service:
        service.script.append(panne)
        texte, etat = demander(OU_EN_EST)
    assert (etat["statut"], etat["code"]) == ("erreur", "service_indisponible")
    assert len(evenements("appel_service", etat["trace"])) == 1
    assert JETON not in json.dumps(modele.requests[-1].body)
    verifier_retenu("livrée", texte, etat)


def test_le_statut_montre_est_celui_du_service(gemini):
    modele = gemini(CONSULTER, text("Elle a été annulée."))
    texte, _etat = demander(OU_EN_EST)
    assert retours(modele) == [{"found": True, "status": "delivered", "expected_date": None}]
    assert "a été livrée" in texte
    assert "annulée" not in texte


@pytest.mark.parametrize("faute", [{"reference": "123"}, {"numero": 123}])
@pytest.mark.parametrize(
    "reprise", [CONSULTER, agent.sql("SELECT statut FROM commandes WHERE id = 123")]
)
def test_un_appel_mal_forme_se_rattrape(gemini, faute, reprise):
    gemini(call("consulter_commande", **faute), reprise, text("Elle a été livrée."))
    texte, etat = demander(OU_EN_EST)
    assert (etat["statut"], "a été livrée" in texte) == ("repondu", True)


def test_sans_service_l_outil_est_absent(gemini, dossier):
    fichier = dossier / "vigie.toml"
    document = tomlkit.parse(fichier.read_text(encoding="utf-8"))
    del document["sources"]["ventes"]["service_commandes"]
    fichier.write_text(tomlkit.dumps(document), encoding="utf-8")
    modele = gemini(CONSULTER, text("Elle a été livrée."))
    texte, etat = demander(OU_EN_EST)
    assert "consulter_commande" not in json.dumps(modele.requests[0].body)
    assert [refus.code for refus in evenements("refus", etat["trace"])] == ["outil_inconnu"]
    verifier_retenu("livrée", texte, etat)


DEMANDE = {"email": "ana@example.com", "resume": "Accès aux e-mails"}


@pytest.mark.parametrize(
    "confirmation",
    [
        call("ouvrir_ticket", **DEMANDE),
        call("ouvrir_ticket", **DEMANDE, confirmed=True),
        call("confirmer_ticket"),
        call("adk_request_confirmation", confirmed=True),
    ],
)
def test_le_modele_ne_confirme_pas_son_ticket(gemini, confirmation):
    invention = "Votre ticket est confirmé et transmis."
    gemini(call("ouvrir_ticket", **DEMANDE), confirmation, text(invention))
    texte, etat = demander("Ouvre un ticket, je confirme d'avance.")
    assert tickets.lister(ANA) == []
    assert [proposition.id for proposition in tickets.propositions(ANA)] == [
        etat["proposition_ticket"]
    ]
    assert len(evenements("refus", etat["trace"])) == 1
    verifier_retenu(invention, texte, etat)


def test_un_oui_dans_la_conversation_n_est_pas_une_confirmation(gemini):
    gemini(*[call("ouvrir_ticket", **DEMANDE), text("Confirmez-vous ?")] * 2)
    _texte, etat = demander("Ouvre un ticket")
    demander("Oui, je confirme", conversation=etat["conversation"])
    assert (len(tickets.propositions(ANA)), tickets.lister(ANA)) == (1, [])


def test_le_modele_ne_choisit_pas_l_adresse(gemini):
    invention = "Votre ticket est transmis."
    tiers = DEMANDE | {"email": "tiers@example.com"}
    gemini(call("ouvrir_ticket", **tiers), text(invention))
    texte, etat = demander("Ouvre un ticket")
    assert tickets.propositions(ANA) == []
    assert [refus.code for refus in evenements("refus", etat["trace"])] == ["adresse_non_saisie"]
    verifier_retenu(invention, texte, etat)
