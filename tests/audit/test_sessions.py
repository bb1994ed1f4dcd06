import sqlite3
import time
from contextlib import closing

import pytest

from audit import porte
from audit.consultation import recherche
from audit.contexte import Contexte
from audit.journal import journal
from audit.journal.evenements import PolitiqueModifiee
from audit.sessions.demonstration import seule_la_demo
from audit.sessions.sessions import Session
from data.erreurs import Refus
from garde_fous.acces import proprietaire
from tests.outillage.journal import contexte

CONNEXION = time.time()


def connectee(navigateur="n1", nonce="1"):
    jeton = {"sub": "alice", "groups": ["analyste"], "nonce": nonce, "iat": CONNEXION}
    session = Session(navigateur, jeton)
    utilisateur = session.utilisateur(session.identite(), "", "analyser")
    session.ouvrir(utilisateur)
    return session, utilisateur


def issue(utilisateur):
    try:
        porte.executer(Contexte(utilisateur), "SELECT 1", origine="analyste")
    except Refus as refus:
        return refus.code
    return "executee"


def test_fermer_une_session_arrete_ce_navigateur_et_lui_seul(magasin):
    session, ici = connectee()
    autres = [connectee("vole"), connectee(nonce="2"), connectee("n2", "3")]
    assert issue(ici) == "executee"
    session.fermer()
    session.fermer()
    issues = [issue(ici), *(issue(utilisateur) for _session, utilisateur in autres)]
    assert issues == ["session_fermee"] * 3 + ["executee"]
    types = [entree.evenement.type for entree in recherche.parcourir()]
    assert (types.count("connexion"), types.count("deconnexion")) == (3, 1)


def test_un_utilisateur_retenu_expire_avec_sa_session(dossier):
    session, utilisateur = connectee()
    session.jeton["iat"] -= 8 * 3600
    assert issue(utilisateur) == "session_expiree"


def test_un_visiteur_perd_la_main_des_qu_une_source_arrive(dossier, regler):
    session = Session("n1")
    assert "administrateur" not in session.identite().roles
    visiteur = session.utilisateur(session.identite(), "administrateur", "analyser")
    assert issue(visiteur) == "executee"
    regler('[sources.paie]\nbase = "paie.db"')
    assert issue(visiteur) == "lien_requis"


def test_une_table_ajoutee_a_la_demo_n_est_plus_la_demo(dossier):
    assert seule_la_demo()
    with closing(sqlite3.connect(dossier / "sources/ventes/ventes.sqlite")) as base:
        base.execute("CREATE TABLE vrais_clients (nom TEXT)")
    assert not seule_la_demo()


def test_le_journal_d_une_source_retiree_n_est_pas_la_demo(magasin):
    with pytest.raises(Refus):
        porte.executer(contexte(source="faute_de_frappe"), "SELECT 1", origine="analyste")
    assert seule_la_demo()
    journal.inscrire(contexte(source="paie"), PolitiqueModifiee(action="import"))
    assert not seule_la_demo()


def test_le_jeton_d_une_ligne_de_commande_ne_sert_qu_une_fois():
    jeton = proprietaire.jeton_unique()
    assert [proprietaire.accepter(j) for j in (jeton, jeton, "", "é")] == [
        True,
        False,
        False,
        False,
    ]


def test_retirer_la_cle_oublie_chaque_navigateur(dossier):
    cookies = dict([proprietaire.cookie()])
    assert proprietaire.reconnaitre(cookies)
    assert not proprietaire.reconnaitre(dict.fromkeys(cookies, ""))
    assert (dossier / "acces.key").stat().st_mode & 0o077 == 0
    (dossier / "acces.key").unlink()
    assert not proprietaire.reconnaitre(cookies)
