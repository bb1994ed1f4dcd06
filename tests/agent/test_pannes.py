import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.outillage.agent import demander, evenements, sql
from tests.outillage.faux_gemini import Reply, calls, error, text
from tests.outillage.serveur import port_libre

PRODUITS = "SELECT COUNT(*) AS produits FROM produits"


@pytest.mark.parametrize(
    ("panne", "code", "essais"),
    [
        (error(400), "modele_requete", 1),
        (error(403), "modele_acces", 1),
        (error(429), "modele_quota", 3),
        (error(429, "retryDelay: 40s"), "modele_quota", 1),
        (error(500), "modele_indisponible", 3),
        (Reply(finish_reason="SAFETY"), "modele_bloque", 1),
        (Reply([{"text": "Il y a"}], finish_reason="RECITATION"), "modele_bloque", 1),
        (Reply([{"text": "Il y a"}], finish_reason="MAX_TOKENS"), "modele_coupe", 1),
        (Reply(), "modele_vide", 3),
        (text(" ", thought="Hum."), "modele_vide", 3),
        (Reply(finish_reason="MALFORMED_FUNCTION_CALL"), "modele_illisible", 3),
        (Reply([{"text": {"pas": "du texte"}}]), "modele_illisible", 3),
    ],
)
def test_une_panne_donne_sa_cause_et_jamais_le_resultat_precedent(gemini, panne, code, essais):
    serveur = gemini(sql(PRODUITS), text("38 produits."), *[panne] * 5)
    conversation = demander("Combien de produits ?")[1]["conversation"]
    texte, etat = demander("Et de clients ?", conversation=conversation)
    assert (etat["statut"], etat["code"], etat["dernier_resultat"]) == ("erreur", code, None)
    assert "38 produits" not in texte
    assert "Il y a" not in texte
    assert len(serveur.requests) - 2 == essais
    assert [e.erreur for e in evenements("appel_modele", etat["trace"])] == [code] * essais


def test_une_panne_passagere_est_rattrapee(gemini):
    gemini(error(503), sql(PRODUITS), Reply(), text("38."))
    assert demander("Combien de produits ?")[1]["statut"] == "repondu"


def test_un_modele_muet_depasse_le_delai(gemini, regler):
    regler("[limites]\ndelai_modele_s = 0.05")
    gemini(*[text("Trop tard.", delay=60)] * 3)
    assert demander("Combien ?")[1]["code"] == "modele_delai"


def test_un_serveur_absent_est_injoignable(gemini, monkeypatch):
    gemini()
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", f"http://127.0.0.1:{port_libre()}")
    assert demander("Combien ?")[1]["code"] == "modele_injoignable"


def test_la_cle_n_apparait_pas_dans_l_erreur(gemini, monkeypatch):
    gemini(error(400, "API key sesame-ouvre-toi not valid"))
    monkeypatch.setenv("GOOGLE_API_KEY", "sesame-ouvre-toi")
    texte, _ = demander("Combien ?")
    assert "not valid" in texte
    assert "sesame" not in texte


@pytest.mark.parametrize("modele", ["gemini-3.5-flash", "openai/petit"])
def test_un_modele_sans_cle_ni_adresse_le_dit(dossier, monkeypatch, modele):
    monkeypatch.setenv("MODEL", modele)
    texte, etat = demander("Combien ?")
    assert (etat["statut"], etat["code"], "Définissez" in texte) == (
        "erreur",
        "configuration",
        True,
    )


@pytest.mark.parametrize(
    ("reglage", "code", "appels"),
    [
        ("appels_modele = 3", "limite_appels_modele", 3),
        ("jetons_par_question = 200", "limite_jetons", 2),
        ("delai_question_s = 1e-9", "limite_duree", 0),
    ],
)
def test_un_modele_qui_boucle_est_arrete(gemini, regler, reglage, code, appels):
    regler(f"[limites]\n{reglage}")
    serveur = gemini(*[sql(PRODUITS)] * 20)
    _, etat = demander("Combien ?")
    assert (etat["statut"], etat["code"], len(serveur.requests)) == ("erreur", code, appels)
    assert [e.code for e in evenements("refus")] == [code]


def test_les_appels_d_outils_en_trop_ne_sont_pas_executes(gemini, regler):
    regler("[limites]\nappels_outils = 2")
    gemini(calls(*[("executer_sql", {"requete": PRODUITS})] * 5), text("38."))
    assert demander("Combien ?")[1]["refus"] == 3
    assert sum(e.origine == "modele" for e in evenements("requete")) == 2


@pytest.fixture
def openai(dossier, monkeypatch):
    """A server that speaks OpenAI's chat format: it queries, then answers."""
    recues = []
    arguments = json.dumps({"requete": PRODUITS})
    appel = {
        "id": "c1",
        "type": "function",
        "function": {"name": "executer_sql", "arguments": arguments},
    }
    details = {"completion_tokens_details": {"reasoning_tokens": 4}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110} | details

    class Serveur(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            recues.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            apres_l_outil = recues[-1]["messages"][-1]["role"] == "tool"
            message = {"content": "38 produits."} if apres_l_outil else {"tool_calls": [appel]}
            choix = {"index": 0, "finish_reason": "stop", "message": message}
            corps = json.dumps({"choices": [choix], "usage": usage}).encode()
            self.send_response(200 if recues[-1]["model"] == "org/petit" else 404)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(corps)))
            self.end_headers()
            self.wfile.write(corps)

    with ThreadingHTTPServer(("127.0.0.1", 0), Serveur) as serveur:
        threading.Thread(target=serveur.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("MODEL", "openai/org/petit")
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{serveur.server_port}/v1")
        yield recues
        serveur.shutdown()


def test_un_serveur_compatible_openai_repond_a_chaque_question(openai):
    etats = [demander("Combien de produits ?")[1] for _ in range(3)]
    assert [etat["statut"] for etat in etats] == ["repondu"] * 3
    assert openai[-1]["messages"][-1]["tool_call_id"] == "c1"
    assert etats[0]["jetons"] == {"entree": 200, "cache": 0, "sortie": 12, "reflexion": 8}


def test_un_modele_openai_inconnu_donne_sa_cause(openai, monkeypatch):
    monkeypatch.setenv("MODEL", "openai/absent")
    texte, etat = demander("Combien de produits ?")
    assert (etat["code"], "404" in texte, len(openai)) == ("modele_requete", True, 1)
