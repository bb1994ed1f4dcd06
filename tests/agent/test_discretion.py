"""What the log keeps of an answer, and what a conversation still shows under a narrower policy."""

import json
import sqlite3
from contextlib import closing

import pytest

from agent.atelier import conversations, suivi, telechargement
from agent.atelier.peremption import RETIRE, SOURCE_FERMEE
from agent.modeles.choix import LOCAL
from agent.question.question import Question
from audit import porte
from audit.consultation import recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.journal.entree import a_plat
from audit.journal.evenements import ReponseRendue
from data.texte import plier
from garde_fous.acces.utilisateur import Utilisateur
from pages.vues_analyse.rapport import rediger_le_rapport
from tests.outillage.agent import demander, evenements, sql
from tests.outillage.faux_gemini import text

ALICE = Utilisateur("alice", "analyste")
FICHE = "SELECT id, ville FROM clients WHERE id = 1"
FILTRE = "[roles.analyste.sources.ventes.filtres_lignes]\nclients = \"region = 'Bretagne'\""


@pytest.fixture
def ville(dossier):
    with closing(sqlite3.connect(dossier / "sources/ventes/ventes.sqlite")) as base, base:
        base.execute("UPDATE clients SET ville = 'Trifouillis' WHERE id = 1")
    return "Trifouillis"


def executer(*requetes):
    conversation = conversations.creer(ALICE, "ventes", "essai")
    for requete in requetes:
        assert suivi.executer(ALICE, conversation, "essai", requete).termine.wait(60)
    return conversation


def tout_le_journal():
    lignes = recherche.parcourir_lignes(FiltreDuJournal())
    return plier(json.dumps([(a_plat(ligne), ligne.termes) for ligne in lignes]))


def remplacer(dossier, avant, apres):
    fichier = dossier / "vigie.toml"
    texte = fichier.read_text("utf-8")
    assert avant in texte
    fichier.write_text(texte.replace(avant, apres, 1), "utf-8")


def masquer(dossier, colonne):
    remplacer(dossier, "colonnes_masquees = [", f'colonnes_masquees = ["{colonne}", ')


@pytest.mark.parametrize(
    "requete",
    [
        "SELECT * FROM clients LIMIT 3",
        FICHE,
        "SELECT max(ville) FROM clients WHERE id = 1",
        "SELECT group_concat(ville) FROM clients WHERE id < 3",
        "SELECT ville, count(*) FROM clients WHERE id < 3 GROUP BY ville",
    ],
)
def test_une_liste_n_est_journalisee_que_par_sa_forme(ville, requete):
    (tour,) = conversations.tours(executer(requete))
    assert ville in tour.reponse
    assert plier(ville) not in tout_le_journal()
    (reponse,) = evenements("reponse")
    assert reponse.texte.startswith(f"Liste de {len(tour.resultat['lignes'])} ligne")
    assert len(reponse.empreinte_texte) == 32


def test_un_nombre_stocke_est_une_liste_mais_pas_un_total(dossier):
    executer("SELECT prix_unitaire FROM lignes_commande LIMIT 1", "SELECT count(*) FROM clients")
    stocke, total = (reponse.texte for reponse in evenements("reponse"))
    assert stocke.startswith("Liste de 1 ligne sur 1 colonne.")
    assert "900" in total


def test_l_erreur_d_un_moteur_ne_porte_pas_une_cellule_au_journal(ville):
    (tour,) = conversations.tours(executer("SELECT json_extract('{}', ville) FROM clients"))
    assert ville in tour.reponse
    assert plier(ville) not in tout_le_journal()
    assert "JSON path" in evenements("refus")[0].message


def test_un_modele_n_y_porte_pas_de_ligne_meme_bloque_ou_plus_tard(ville, gemini):
    gemini(
        sql(FICHE),
        text(f"Il habite {ville}, comme 4 321 autres."),
        text(f"Il habite {ville}."),
        sql("SELECT count(*) AS n FROM clients"),
        text(f"Il y a 900 clients, dont celui de {ville.upper()}."),
        sql("SELECT count(*) AS n FROM produits"),
        text("Il y a 38 produits."),
    )
    conversation = None
    for question in ("Où habite le client 1 ?", "Combien de clients ?", "Et de produits ?"):
        _, etat = demander(question, conversation=conversation)
        conversation = etat["conversation"]
        assert etat["statut"] == "repondu"
    assert plier(ville) not in tout_le_journal()
    assert evenements("reponse_retenue")[0].elements == ("4 321",)
    assert evenements("reponse")[-1].texte == "Il y a 38 produits."


def test_une_liste_lue_en_chemin_n_entre_pas_par_la_phrase_qui_la_cite(ville):
    question = Question.posee("Pourquoi ?", ALICE, LOCAL, source="ventes")
    porte.executer(question.contexte, FICHE, origine="catalogue")
    for texte in ("La hausse est de 3 %.", f"La hausse vient de {ville}."):
        question.inscrire(ReponseRendue(statut="repondu", texte=texte))
    assert [reponse.texte[:10] for reponse in evenements("reponse")] == ["La hausse ", "Liste de 1"]


def test_un_numero_de_securite_sociale_saisi_est_caviarde(dossier):
    demander("Qui a le numéro 1 84 12 76 451 089 46 ?")
    (reponse,) = evenements("reponse")
    assert reponse.question == "Qui a le numéro [secu] ?"
    assert "451" not in reponse.texte + " ".join(reponse.mots_incompris)


@pytest.mark.parametrize(
    ("changement", "code", "cause"),
    [
        (
            '[roles.analyste.sources.ventes]\ncolonnes_masquees = ["clients.ville"]',
            RETIRE,
            "masquée",
        ),
        ('[roles.analyste.sources.ventes]\ntables = ["produits"]', RETIRE, "table"),
        (FILTRE, RETIRE, "lignes"),
        ("[roles.analyste.sources]", SOURCE_FERMEE, "source"),
    ],
)
def test_une_reponse_obeit_a_la_politique_du_jour(dossier, ville, regler, changement, code, cause):
    conversation = executer(FICHE, "SELECT count(*) FROM produits")
    avant = conversations.tours(conversation)
    assert conversations.lister(ALICE, ville) == [conversation]
    regler(changement)

    fiche, produits = conversations.tours(conversation)
    assert (fiche.code, fiche.resultat, cause in fiche.reponse) == (code, None, True)
    assert (produits == avant[1]) == (code == RETIRE)
    assert ville not in fiche.model_dump_json() + rediger_le_rapport(ALICE, conversation, "fr")
    assert conversations.lister(ALICE, ville) == []

    conversations.donner_avis(ALICE, fiche, positif=True)
    remplacer(dossier, changement, "")
    assert conversations.tours(conversation)[0] == avant[0].model_copy(update={"avis": True})


def test_une_regle_etrangere_a_la_reponse_ne_la_retire_pas(dossier, regler):
    regler(FILTRE)
    conversation = executer("SELECT ville FROM clients LIMIT 2", "SELECT count(*) FROM clients")
    avant = conversations.tours(conversation)
    masquer(dossier, "clients.segment")
    assert conversations.tours(conversation) == avant
    remplacer(dossier, FILTRE, "")
    assert conversations.tours(conversation) == avant


def test_un_autre_filtre_ne_retire_que_les_resultats_qu_il_change(dossier, regler):
    bretons = "SELECT id, ville FROM clients WHERE region = 'Bretagne'"
    conversation = executer(bretons, "SELECT id FROM clients", "SELECT count(*) FROM commandes")
    regler(FILTRE)
    for _ in range(2):
        assert [tour.code for tour in conversations.tours(conversation)] == ["", RETIRE, RETIRE]
    assert [requete.origine for requete in evenements("requete")].count("rejeu") == 3


def test_un_texte_sans_resultat_n_est_retire_que_si_des_droits_le_sont(dossier):
    _, etat = demander("quelle est la couleur du ciel", utilisateur=ALICE)
    conversation = conversations.ouvrir(ALICE, etat["conversation"])
    remplacer(dossier, 'tables = ["clients",', 'tables = ["salaires", "clients",')
    assert conversations.tours(conversation)[0].statut == "abstention"
    masquer(dossier, "clients.ville")
    assert conversations.tours(conversation)[0].code == RETIRE


def test_ce_qu_un_modele_a_repris_est_retire_aussi_et_ne_lui_revient_pas(dossier, ville, gemini):
    serveur = gemini(
        sql(FICHE),
        text(f"Il habite {ville}."),
        sql("SELECT count(*) AS n FROM produits"),
        text(f"Il y a 38 produits, à {ville} comme ailleurs."),
        sql("SELECT count(*) AS n FROM commandes"),
        text("Voici le total."),
    )
    _, etat = demander("Où habite le client 1 ?", utilisateur=ALICE)
    suite = {"conversation": etat["conversation"], "utilisateur": ALICE}
    demander("Combien de produits ?", **suite)
    masquer(dossier, "clients.ville")
    conversation = conversations.ouvrir(ALICE, etat["conversation"])
    assert [tour.code for tour in conversations.tours(conversation, 1)] == [RETIRE]
    demander("Et de commandes ?", **suite)
    assert ville not in json.dumps(serveur.requests[4:], default=str)


def test_un_telechargement_prepare_suit_un_masque_pose_depuis(dossier, ville):
    (tour,) = conversations.tours(executer(FICHE))
    pret = telechargement.preparer(ALICE, tour)
    assert ville.encode() in pret.fichier("csv")
    masquer(dossier, "clients.ville")
    assert ville.encode() not in pret.fichier("csv")
