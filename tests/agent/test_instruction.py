import json
import sqlite3
from contextlib import closing

import pytest

from garde_fous.acces.utilisateur import Utilisateur
from tests.agent.test_sens_des_colonnes import FACTURES, STOCKS
from tests.outillage.agent import demander, evenements
from tests.outillage.faux_gemini import call, text
from tests.outillage.lecteur import importer

FIN = text("Quelle année ?")


def instruction(requete):
    return requete.body["systemInstruction"]["parts"][0]["text"]


def outils(requete):
    return {outil["name"] for outil in requete.body["tools"][0]["functionDeclarations"]}


def retour(requete):
    return requete.body["contents"][-1]["parts"][0]["functionResponse"]["response"]


def test_l_instruction_vient_de_la_politique_et_du_catalogue(gemini):
    serveur = gemini(FIN, FIN)
    demander("CA {annee} ?")
    demander("Autre chose ?")
    texte = instruction(serveur.requests[0])
    for attendu in (
        "lignes_commande(",
        "→ clients.id",
        "'livree'",
        "SQLite",
        "2026-12-25",
        "Prix réellement payé",
        "SUM(quantite * prix_unitaire)",
    ):
        assert attendu in texte
    for cache in ("salaires(", "employe ", "email", "clients.nom", "@"):
        assert cache not in texte
    assert instruction(serveur.requests[1]) == texte
    assert {e.origine for e in evenements("requete")} == {"echantillon", "sondage"}


def test_un_role_filtre_ne_recoit_que_ses_valeurs(gemini):
    serveur = gemini(FIN, FIN)
    demander("CA ?")
    demander("CA ?", utilisateur=Utilisateur("b", "analyste_bretagne"))
    tout, bretagne = map(instruction, serveur.requests)
    assert ("Lyon" in tout, "Lyon" in bretagne, "Rennes" in bretagne) == (True, False, True)


@pytest.mark.parametrize(
    ("colonne", "texte", "valeurs"),
    [("ville", "saint etienne", ["Saint-Étienne"]), ("nom", "martin", [])],
)
def test_le_modele_cherche_une_valeur_non_masquee(gemini, colonne, texte, valeurs):
    serveur = gemini(call("chercher_valeur", table="clients", colonne=colonne, texte=texte), FIN)
    demander("Ventes ?")
    assert retour(serveur.requests[1])["valeurs"][:1] == valeurs


@pytest.fixture
def entrepot(dossier, regler):
    """400 tables, one of them 900 columns wide."""
    mesures = ", ".join(f"indicateur_{rang} REAL" for rang in range(12))
    tables = {f"module_{rang}": f"id INTEGER PRIMARY KEY, {mesures}" for rang in range(396)} | {
        "tiers": "id INTEGER PRIMARY KEY, pays TEXT",
        "factures": "id INTEGER PRIMARY KEY, payeur INTEGER REFERENCES tiers (id), montant REAL",
        "entrepots": "id INTEGER PRIMARY KEY, surface REAL",
        "sondages": ", ".join(f"item_{rang} REAL" for rang in range(900)) + ", satisfaction REAL",
    }
    with closing(sqlite3.connect(dossier / "entrepot.db")) as base:
        base.executescript(
            "BEGIN; CREATE TABLE entrepots_secrets (x);"
            + "".join(f"CREATE TABLE {nom} ({colonnes});" for nom, colonnes in tables.items())
            + "COMMIT"
        )
    regler(f'[sources.entrepot]\nbase = "entrepot.db"\ntables = {json.dumps(list(tables))}')


def test_un_grand_schema_est_reduit_a_la_question(gemini, entrepot):
    serveur = gemini(call("chercher_tables", question="entrepôt"), FIN, FIN, FIN)
    for question in (
        "Montant de la facture moyenne ?",
        "Satisfaction ?",
        "Indicateur 3 du module 7",
    ):
        demander(question, source="entrepot")
    facture, recherche, satisfaction, module = serveur.requests
    assert ["factures(" in instruction(facture), "tiers(" in instruction(facture)] == [True, True]
    assert "entrepots(" not in instruction(facture)
    assert "entrepots(" in retour(recherche)["tables"]
    assert "satisfaction REAL" in instruction(satisfaction)
    assert "module_7(" in instruction(module)
    envois = [json.dumps(requete.body, ensure_ascii=False) for requete in serveur.requests]
    assert max(map(len, envois)) < 18_000
    assert "secrets" not in "".join(envois)
    assert "consulter_commande" not in outils(facture)


def test_la_demo_offre_les_outils_promis(gemini):
    serveur = gemini(FIN)
    demander("CA ?")
    assert outils(serveur.requests[0]) == {
        "executer_sql",
        "calculer_indicateur",
        "chercher_valeur",
        "rechercher_faq",
        "consulter_commande",
        "ouvrir_ticket",
    }


def test_l_instruction_dit_comment_chaque_chiffre_s_additionne(gemini):
    importer(factures=FACTURES, stocks=STOCKS)
    serveur = gemini(FIN)
    demander("CA 2026", source="essai")
    assert "hors statut ['Annulée']" in instruction(serveur.requests[0])
    assert "à sa dernière date" in instruction(serveur.requests[0])


def test_le_modele_est_averti_quand_son_sql_additionne_un_stock(gemini):
    importer(stocks=STOCKS)
    serveur = gemini(call("executer_sql", requete='SELECT SUM("Qté en stock") FROM stocks'), FIN)
    demander("stock total", source="essai")
    assert "dernière date" in retour(serveur.requests[1])["avertissements"][0]
