import asyncio
import json
import os
import subprocess
import sys

import pytest
from google.adk.agents import LlmAgent
from google.adk.cli.utils.agent_loader import AgentLoader
from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_response import LlmResponse
from google.adk.runners import InMemoryRunner
from google.genai import types

import agent
from agent.atelier import tickets
from agent.modeles import fournisseurs
from audit.journal import stockage
from garde_fous.acces.utilisateur import Utilisateur, utilisateur_local
from tests.outillage.agent import demander, evenements, sql
from tests.outillage.faux_gemini import SIGNATURE, call, calls, text
from tests.outillage.serveur import RACINE

PRODUITS = "SELECT COUNT(*) AS produits FROM produits"
CATEGORIES = "SELECT categorie, COUNT(*) AS produits FROM produits GROUP BY 1 ORDER BY 1"


def envoye(serveur, rang=-1):
    return json.dumps(serveur.requests[rang].body, ensure_ascii=False)


def test_un_refus_est_corrige(gemini):
    serveur = gemini(
        sql("SELECT name FROM sqlite_master"),
        sql(PRODUITS),
        text("**Réponse**\n38 produits.\n**Requête**\nSELECT 'autre'\n**Explication**\nTous."),
    )
    texte, etat = demander("Combien de produits ?")
    assert texte.replace("\u00a0", " ") == (
        f"**Réponse**\n38 produits.\n\n**Requête**\n```sql\n{PRODUITS}\n```\n\n"
        "**Explication**\nTous.\n\nLes mots sont ceux du modèle. Voici ce que sont ses chiffres :\n"
        "- Produits, décompte : 38\n- La requête n'a pas de clause WHERE."
    )
    assert etat["statut"] == "repondu"
    assert (etat["requetes"], etat["refus"]) == (["SELECT name FROM sqlite_master", PRODUITS], 1)
    assert etat["dernier_resultat"] == {
        "colonnes": ["produits"],
        "lignes": [[38]],
        "tronque": False,
        "colonnes_masquees": [],
    }
    refus = serveur.requests[1].body["contents"][-1]["parts"][0]["functionResponse"]["response"]
    assert set(refus) == {"erreur", "code", "conseil"}
    assert SIGNATURE in envoye(serveur)
    assert [e.sql_propose for e in evenements("refus")] == ["SELECT name FROM sqlite_master"]
    assert PRODUITS in [e.sql_propose for e in evenements("requete", etat["trace"])]
    assert etat["jetons"] == {"entree": 300, "cache": 0, "sortie": 60, "reflexion": 0}


def test_des_appels_paralleles_ne_perdent_rien(gemini):
    requetes = ["SELECT * FROM salaires", CATEGORIES, "DELETE FROM clients", PRODUITS, "SELEC"]
    gemini(calls(*(("executer_sql", {"requete": r}) for r in requetes)), text("Il y en a 38."))
    _, etat = demander("Combien de produits ?")
    assert (etat["statut"], etat["requetes"], etat["refus"]) == ("repondu", requetes, 3)
    assert etat["dernier_resultat"]["lignes"] == [[38]]
    assert len(evenements("refus")) == 3


def test_une_suite_se_souvient_sans_reprendre_le_resultat(gemini):
    serveur = gemini(sql(PRODUITS), text("38 produits."), text("Je disais : 38 produits."))
    _, premier = demander("Combien de produits ?")
    stockage.fermer()
    texte, second = demander("Pardon ?", conversation=premier["conversation"])
    assert "Combien de produits ?" in envoye(serveur)
    assert (second["statut"], second["requetes"], second["dernier_resultat"]) == (
        "repondu",
        [],
        None,
    )
    assert PRODUITS in texte


def test_le_passe_n_est_pas_renvoye_apres_un_changement_de_politique(gemini, dossier):
    serveur = gemini(
        sql("SELECT nom FROM produits WHERE id = 1"), text("Un nom confidentiel."), text("Bonjour")
    )
    _, etat = demander("Premier produit ?")
    reglages = dossier / "vigie.toml"
    reglages.write_text(
        reglages.read_text().replace('"clients.nom"', '"clients.nom", "produits.prix"')
    )
    demander("Pardon ?", conversation=etat["conversation"])
    assert "Premier produit ?" in envoye(serveur)
    assert "confidentiel" not in envoye(serveur)


def test_la_conversation_d_un_autre_est_introuvable(dossier):
    _, sienne = demander("nombre de clients", utilisateur=Utilisateur("a", "analyste"))
    reponses = [
        demander("et par région ?", conversation=id_, utilisateur=Utilisateur("b", "analyste"))
        for id_ in (sienne["conversation"], "inexistante")
    ]
    assert reponses[0][0] == reponses[1][0]
    assert {(e["statut"], e["code"], e["conversation"]) for _, e in reponses} == {
        ("refus", "conversation_inconnue", None)
    }


def test_le_modele_ne_recoit_que_cinquante_lignes(gemini):
    serveur = gemini(sql("SELECT id, canal FROM commandes WHERE id <= 730"), text("Les voici."))
    texte, etat = demander("Liste des commandes")
    retour = serveur.requests[1].body["contents"][-1]["parts"][0]["functionResponse"]["response"]
    assert (len(retour["lignes"]), retour["tronque"], retour["lignes_au_total"]) == (50, True, 730)
    assert len(etat["dernier_resultat"]["lignes"]) == 730
    assert "tronquée" in texte
    assert "730 lignes" in texte
    assert [e.lignes_envoyees for e in evenements("appel_modele")] == [0, 50]


@pytest.mark.parametrize(
    ("question", "options", "code"),
    [
        ("", {}, "question_vide"),
        (" \n\u200b", {}, "question_vide"),
        ("a" * 4001, {}, "question_trop_longue"),
        ("CA", {"source": "ailleurs"}, "source_inconnue"),
        ("CA", {"utilisateur": Utilisateur("a", "auditeur")}, "acces_refuse"),
    ],
    ids=["vide", "invisible", "longue", "source", "role"],
)
def test_une_question_irrecevable_n_atteint_pas_le_modele(gemini, question, options, code):
    serveur = gemini()
    _, etat = demander(question, **options)
    assert (etat["statut"], etat["code"], serveur.requests) == ("refus", code, [])
    assert [e.code for e in evenements("refus")] == [code]
    assert len(evenements("question")) == len(evenements("reponse")) == 1


def test_le_quota_arrete_la_question_avant_le_modele(gemini, regler):
    regler("[limites]\nquestions_par_jour = 1")
    serveur = gemini(sql(PRODUITS), text("38."))
    assert [demander("Produits ?")[1]["code"] for _ in range(2)] == ["", "quota_questions"]
    assert len(serveur.requests) == 2


def test_des_caracteres_impossibles_ne_cassent_rien(gemini):
    gemini(sql("SELECT COUNT(*) FROM produits WHERE nom <> '\ud83d'"), text("38 \ud83d\0."))
    texte, etat = demander("Produits \ud83d\0 ?")
    assert etat["statut"] == "repondu"
    assert b"\0" not in texte.encode()


def test_sans_journal_il_n_y_a_pas_de_reponse(gemini, dossier):
    serveur = gemini(sql(PRODUITS), text("38."))
    (dossier / "audit.db").mkdir()
    texte, etat = demander("Combien de produits ?")
    assert (etat["statut"], etat["dernier_resultat"], serveur.requests) == ("erreur", None, [])
    assert "journal" in texte


def test_un_journal_perdu_en_route_retient_la_reponse(gemini, dossier):
    serveur = gemini(sql(PRODUITS), text("38 produits."))
    repondre = serveur.answer

    def casser_puis_repondre(requete):
        if serveur.requests:
            stockage.fermer()
            (dossier / "audit.db").unlink()
            (dossier / "audit.db").mkdir()
        return repondre(requete)

    serveur.answer = casser_puis_repondre
    texte, etat = demander("Combien de produits ?")
    assert (etat["statut"], etat["dernier_resultat"]) == ("erreur", None)
    assert "38 produits" not in texte


class Menteur(BaseLlm):
    async def generate_content_async(self, llm_request, stream=False):
        yield LlmResponse(content=types.ModelContent("Il y a 6318 clients."))


@pytest.mark.parametrize(
    "fabriquer",
    [
        lambda modele: agent.root_agent.clone(update={"model": modele}),
        lambda modele: LlmAgent(name="autre", model=modele),
    ],
    ids=["clone", "etranger"],
)
def test_tout_agent_est_controle(dossier, fabriquer):
    texte, etat = demander("Combien de clients ?", agent=fabriquer(Menteur(model="menteur")))
    assert (etat["statut"], etat["modele"]) == ("abstention", "menteur")
    assert "6318" not in texte


def test_un_rappel_voit_les_outils_et_peut_en_appeler_un(dossier):
    def repondre(callback_context, llm_request):
        assert "executer_sql" in llm_request.tools_dict
        if llm_request.contents[-1].parts[0].function_response:
            return LlmResponse(content=types.ModelContent("Il y a 38 produits."))
        appel = types.Part.from_function_call(name="executer_sql", args={"requete": PRODUITS})
        return LlmResponse(content=types.ModelContent(appel))

    changements = {"model": Menteur(model="menteur"), "before_model_callback": repondre}
    _, etat = demander("Combien de produits ?", agent=agent.root_agent.clone(update=changements))
    assert (etat["statut"], etat["dernier_resultat"]["lignes"]) == ("repondu", [[38]])
    assert [e.outil for e in evenements("appel_outil", etat["trace"])] == ["executer_sql"]


def _ajouter_un_outil(callback_context, llm_request):
    llm_request.config.tools.append(types.Tool(google_search=types.GoogleSearch()))


def _enrichir_l_outil(callback_context, llm_request):
    llm_request.config.tools[0].google_search = types.GoogleSearch()


def _regler_le_transport(callback_context, llm_request):
    llm_request.config.http_options = types.HttpOptions(extra_body={"essai": 1})


@pytest.mark.parametrize(
    "rappel", [None, _ajouter_un_outil, _enrichir_l_outil, _regler_le_transport]
)
def test_une_requete_allegee_envoie_la_meme_chose(gemini, monkeypatch, rappel):
    corps, clone = [], agent.root_agent.clone(update={"before_model_callback": rappel})
    for _essai in ("allégée", "telle quelle"):
        serveur = gemini(sql(PRODUITS), text("38."))
        assert demander("Combien de produits ?", agent=clone)[1]["statut"] == "repondu"
        corps.append([requete.body for requete in serveur.requests[-2:]])
        monkeypatch.setattr(fournisseurs, "alleger", lambda _requete: None)
    assert corps[0] == corps[1]
    # The day that the client's own types answer `in`, `alleger` should go.
    assert not hasattr(types.Part, "__contains__")


def test_sans_trace_adk_ne_publie_ni_question_ni_reponse(gemini, monkeypatch):
    publies = []
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")
    monkeypatch.setattr("google.adk.telemetry.tracing.otel_logger.emit", publies.append)
    gemini(sql(PRODUITS), text("Il y a 38 produits."))
    assert demander("Combien de produits ?")[1]["statut"] == "repondu"
    assert publies
    assert "produits" not in str([(publie.body, publie.attributes) for publie in publies])


def test_un_runner_nu_garde_les_controles_et_la_conversation(gemini):
    serveur = gemini(sql(PRODUITS), text("6318."), text("38."), text("Toujours 38."))
    charge = AgentLoader(str(RACINE)).load_agent("agent")
    runner = InMemoryRunner(charge)

    async def converser():
        session = await runner.session_service.create_session(app_name=runner.app_name, user_id="a")
        cible = {"user_id": "a", "session_id": session.id}
        for question in ("Combien de produits ?", "Vraiment ?"):
            async for _ in runner.run_async(**cible, new_message=types.UserContent(question)):
                pass
        return await runner.session_service.get_session(app_name=runner.app_name, **cible)

    session = asyncio.run(converser())
    assert charge.name == "analyste_sql"
    assert session.state["statut"] == "repondu"
    assert "6318" not in "".join(str(evenement.content) for evenement in session.events)
    assert [e.question for e in evenements("question")] == ["Combien de produits ?", "Vraiment ?"]
    assert envoye(serveur).count("Combien de produits ?") == 1


def test_un_modele_de_langage_peut_appeler_le_catalogue(gemini):
    gemini(
        call("calculer_indicateur", mesures=["nombre_commandes"], axes=["canal"]), text("Voici.")
    )
    texte, etat = demander("Commandes par canal")
    assert (etat["statut"], len(etat["dernier_resultat"]["lignes"])) == ("repondu", 3)
    assert etat["requetes"][0] in texte


@pytest.mark.parametrize(
    ("commande", "question", "statut", "sortie"),
    [
        (["vigie", "demander"], "nombre de produits", "repondu", 0),
        (["agent"], "quel est le salaire moyen ?", "refus", 3),
    ],
)
def test_la_ligne_de_commande(dossier, commande, question, statut, sortie):
    fini = subprocess.run(
        [sys.executable, "-m", *commande, question, "--json"], capture_output=True, cwd=RACINE
    )
    etat = json.loads(fini.stdout)
    assert (fini.returncode, etat["statut"], fini.stderr) == (sortie, statut, b"")
    assert {"reponse", "requete", "explication", "requetes", "dernier_resultat"} <= set(etat)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("terminal", "saisie", "ouverts"), [(True, b"oui\n", 1), (True, b"\n", 0), (False, b"oui\n", 0)]
)
def test_un_ticket_ne_se_confirme_qu_au_terminal(dossier, terminal, saisie, ouverts):
    clavier, entree = os.openpty() if terminal else reversed(os.pipe())
    os.write(clavier, saisie)
    question = "Ouvre un ticket pour accéder aux stocks, écrire à analyste@example.com"
    fini = subprocess.run(
        [sys.executable, "-m", "agent", question], stdin=entree, capture_output=True, cwd=RACINE
    )
    os.close(clavier)
    os.close(entree)
    assert question in fini.stderr.decode()
    assert len(tickets.lister(utilisateur_local())) == ouverts
    assert fini.returncode == (0 if ouverts else 3)
