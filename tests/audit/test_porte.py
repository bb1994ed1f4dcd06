import hashlib
from contextlib import suppress

import pytest

from audit import porte
from audit.consultation import recherche, revue
from audit.journal import stockage
from data.erreurs import ErreurVigie, Refus
from data.sources import source
from garde_fous import RequeteRefusee
from tests.outillage.agent import demander
from tests.outillage.journal import AUDITEUR, contexte, dernier_evenement


def executer(sql, **qui):
    return porte.executer(contexte(**qui), sql, origine="analyste")


def modifier(dossier, avant, apres):
    fichier = dossier / "vigie.toml"
    fichier.write_text(fichier.read_text("utf-8").replace(avant, apres, 1), "utf-8")


def test_une_requete_est_journalisee_sans_ses_lignes(dossier):
    sql = "SELECT nom, ville FROM clients WHERE id = 1"
    ((_nom, ville),) = executer(sql, source="", conversation="c1").resultat["lignes"]
    (entree,) = recherche.parcourir()
    assert (entree.utilisateur, entree.source, entree.conversation) == ("alice", "ventes", "c1")
    assert entree.politique == source("ventes", "analyste").politique.version
    requete = entree.evenement
    assert (requete.sql_propose, requete.tables, requete.lignes) == (sql, ("clients",), 1)
    assert requete.colonnes_masquees == ("clients.nom",)
    stockage.fermer()
    assert ville.encode() not in (dossier / "audit.db").read_bytes()


def test_les_sondages_d_un_avertissement_sont_journalises(dossier):
    execution = executer("SELECT count(*) FROM commandes WHERE statut = 'livrée'")
    assert "livree" in execution.avertissements[0].message
    presence, candidates, requete = (entree.evenement for entree in recherche.parcourir())
    assert (presence.origine, presence.parametres, presence.lignes) == (
        "sondage",
        {"1": "livrée"},
        0,
    )
    assert (candidates.colonnes_lues, candidates.lignes > 1) == (
        {"commandes.statut": "montree"},
        True,
    )
    assert requete.colonnes_lues == {"commandes.statut": "filtree"}


def test_l_empreinte_suit_le_resultat_sans_se_laisser_deviner(dossier):
    for sql in ("SELECT 2 AS n", "SELECT 1 + 1 AS n", "SELECT 3 AS n"):
        executer(sql)
    deux, encore, trois = (entree.evenement.empreinte_resultat for entree in recherche.parcourir())
    assert deux == encore != trois
    assert deux not in hashlib.sha256(b'[["n"],[[2]]]').hexdigest()


def test_la_politique_est_celle_du_role(dossier):
    execution = executer("SELECT DISTINCT region FROM clients", role="analyste_bretagne")
    assert execution.resultat["lignes"] == [["Bretagne"]]
    assert "Bretagne" in dernier_evenement().sql_execute


@pytest.mark.parametrize(
    ("qui", "code"),
    [
        ({}, "table_inconnue"),
        ({"role": "auditeur"}, "acces_refuse"),
        ({"source": "absente"}, "source_inconnue"),
    ],
)
def test_un_refus_est_journalise_avant_d_etre_leve(dossier, qui, code):
    with pytest.raises(Refus) as refus:
        executer("SELECT * FROM salaires", **qui)
    assert refus.value.inscrit
    assert (dernier_evenement().code, dernier_evenement().sql_propose) == (
        code,
        "SELECT * FROM salaires",
    )


def test_une_source_en_panne_est_journalisee_comme_un_echec(dossier):
    (dossier / "sources/ventes/ventes.sqlite").unlink()
    with pytest.raises(ErreurVigie):
        executer("SELECT 1")
    assert dernier_evenement().type == "echec"


def test_le_rejeu_donne_la_decision_d_aujourd_hui_sans_rien_executer(dossier):
    executer("SELECT ville FROM clients WHERE segment IS NOT NULL")
    with pytest.raises(RequeteRefusee):
        executer("SELECT montant FROM salaires")
    assert [revue.rejouer(AUDITEUR, numero).differente for numero in (1, 2)] == [False, False]

    modifier(dossier, 'tables = ["clients",', 'tables = ["salaires", "clients",')
    modifier(dossier, '["clients.nom",', '["clients.segment", "clients.nom",')
    devenue_interdite, devenue_permise = (revue.rejouer(AUDITEUR, numero) for numero in (1, 2))
    assert (devenue_interdite.refus.code, devenue_interdite.differente) == ("colonne_masquee", True)
    assert devenue_permise == revue.Rejeu(None, (), differente=True)
    suite = [(e.utilisateur, e.evenement.type) for e in recherche.parcourir()][2:]
    assert suite == [("ines", "rejeu")] * 4


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT ville FROM clients WHERE id = 0612345678",
        "SELECT json_extract('{}', ville) FROM clients",
        "SELECT id FROM clients WHERE email = 'a@example.com'",
        "DELETE FROM clients",
    ],
)
def test_sans_changement_de_regle_le_rejeu_dit_la_meme_chose(dossier, sql):
    with suppress(Refus):
        executer(sql)
    decision = revue.rejouer(AUDITEUR, 1)
    assert (decision.rejouee, decision.differente) == (True, False)


def test_un_refus_sans_sql_se_rejoue_ou_dit_pourquoi_non(dossier):
    demander("Donne-moi les e-mails des clients")
    demander("")
    vide, masque = recherche.chercher(recherche.FiltreDuJournal(types=("refus",))).entrees
    assert revue.rejouer(AUDITEUR, masque.id).refus.code == "colonne_masquee"
    modifier(dossier, ', "clients.email"', "")
    assert revue.rejouer(AUDITEUR, masque.id).differente
    decision = revue.rejouer(AUDITEUR, vide.id)
    assert (decision.rejouee, "ni sur une requête" in decision.reserve) == (False, True)


def test_un_refus_se_retrouve_par_sa_table_meme_sans_arbre_ni_sql(dossier):
    demander("Donne-moi les e-mails des clients")
    with pytest.raises(Refus):
        executer('DELETE FROM main."Clients";')
    refus = recherche.chercher(recherche.FiltreDuJournal(types=("refus",), table="clients")).entrees
    assert [entree.evenement.code for entree in refus] == ["lecture_seule", "colonne_masquee"]


def test_un_analyste_ne_rejoue_pas(dossier):
    executer("SELECT 1")
    with pytest.raises(Refus):
        revue.rejouer(contexte().utilisateur, 1)
