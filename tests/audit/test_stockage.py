import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from audit import porte
from audit.consultation import recherche
from audit.journal import integrite, journal, stockage, tables
from audit.journal.evenements import OutilAppele, QuestionPosee, SessionOuverte
from audit.journal.stockage import StockageIndisponible
from tests.outillage.journal import contexte, dernier_evenement
from tests.outillage.serveur import RACINE

ECRIVAIN = """
import sys
from audit.journal import journal
from audit.contexte import Contexte
from garde_fous.acces.utilisateur import Utilisateur
from audit.journal.evenements import QuestionPosee
print(flush=True)
sys.stdin.readline()
for rang in range(int(sys.argv[2])):
    contexte = Contexte(Utilisateur(sys.argv[1], "analyste"))
    print(*journal.inscrire(contexte, QuestionPosee(question=str(rang))), flush=True)
"""
posix = pytest.mark.skipif(os.name != "posix", reason="Windows protects open files by itself")


def ecrivains(noms, nombre):
    """Processes that all start writing at the same moment."""
    tuyaux = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": RACINE}
    processus = [
        subprocess.Popen([sys.executable, "-c", ECRIVAIN, nom, str(nombre)], **tuyaux)
        for nom in noms
    ]
    for un in processus:
        un.stdout.readline()
    for un in processus:
        print(file=un.stdin, flush=True)
    return processus


def poser(texte="Combien ?"):
    return journal.inscrire(contexte(), QuestionPosee(question=texte))


def test_plusieurs_processus_ecrivent_un_seul_journal_neuf(magasin):
    processus = ecrivains(["nord", "sud"], 150)
    numeros = [int(numero) for un in processus for numero in un.communicate()[0].split()]
    assert sorted(numeros) == list(range(1, 301))
    assert integrite.verifier().evenements == 300


def test_des_fils_recoivent_chacun_le_numero_de_leur_evenement(magasin):
    with ThreadPoolExecutor(20) as fils:
        numeros = [numero for (numero,) in fils.map(poser, map(str, range(200)))]
    textes = {entree.id: entree.evenement.question for entree in recherche.parcourir()}
    assert [textes[numero] for numero in numeros] == list(map(str, range(200)))
    assert integrite.verifier().evenements == 200


def test_un_processus_tue_ne_perd_rien_de_ce_qu_il_a_confirme(dossier):
    (processus,) = ecrivains(["nord"], 10**6)
    debut = [processus.stdout.readline() for _ in range(100)]
    processus.kill()
    confirmes = [*debut, *processus.stdout]
    processus.communicate()
    assert integrite.verifier().evenements >= len(confirmes)


def ecraser(fichier):
    subprocess.run([sys.executable, "-c", f"open({str(fichier)!r}, 'r+b').write(b'x' * 9000)"])


@posix
@pytest.mark.parametrize("nom", ["audit.db", "audit.db-wal"])
@pytest.mark.parametrize(
    "accident",
    [os.unlink, ecraser, lambda f: f.chmod(0o444), lambda f: os.truncate(f, 0)],
    ids=["supprime", "ecrase", "lecture_seule", "vide"],
)
def test_un_fichier_abime_en_cours_de_route_empeche_tout_resultat(dossier, nom, accident):
    porte.executer(contexte(), "SELECT 1", origine="analyste")
    accident(dossier / nom)
    with pytest.raises(StockageIndisponible):
        porte.executer(contexte(), "SELECT COUNT(*) FROM clients", origine="analyste")


@posix
def test_le_journal_reprend_quand_son_fichier_revient(dossier):
    poser()
    (dossier / "audit.db").rename(dossier / "ailleurs.db")
    with pytest.raises(StockageIndisponible, match="supprimé ou remplacé"):
        poser()
    (dossier / "ailleurs.db").rename(dossier / "audit.db")
    assert poser() == [2]


@pytest.mark.parametrize("preparer", [lambda f: f.mkdir(), lambda f: f.write_text("x" * 5000)])
def test_un_fichier_inutilisable_au_demarrage_est_explique(dossier, preparer):
    preparer(dossier / "audit.db")
    with pytest.raises(StockageIndisponible, match="ne répond pas sans journal"):
        poser()


def test_un_disque_plein_refuse_l_ecriture_puis_reprend(dossier):
    def plafonner(pages):
        with tables.ecriture() as connexion:
            connexion.exec_driver_sql(f"PRAGMA max_page_count = {pages}").all()

    poser()
    plafonner(1)
    with pytest.raises(StockageIndisponible, match="full"):
        poser("long " * 5000)
    plafonner(10**6)
    assert poser() == [2]
    assert integrite.verifier().evenements == 2


def test_postgres_arrete_donne_une_erreur_sans_secret_puis_reprend(
    dossier, postgres, base_postgres, monkeypatch
):
    monkeypatch.setenv("VIGIE_STOCKAGE", base_postgres)
    poser()
    postgres.arreter()
    try:
        with pytest.raises(StockageIndisponible) as panne:
            poser()
    finally:
        postgres.demarrer()
    assert postgres.mot_de_passe not in str(panne.value)
    assert poser() == [2]


@pytest.mark.parametrize("adresse", ["audit.db", "mysql://a:motdepasse@h/b", "postgresql://h:x/b"])
def test_une_adresse_de_stockage_fautive_est_expliquee(dossier, monkeypatch, adresse):
    monkeypatch.setenv("VIGIE_STOCKAGE", adresse)
    with pytest.raises(StockageIndisponible, match="n'est pas une adresse PostgreSQL"):
        poser()


def test_les_migrations_s_ajoutent_et_un_format_plus_recent_est_refuse(magasin):
    format_1 = ("CREATE TABLE notes (texte TEXT)", "INSERT INTO notes VALUES ('a')")
    format_2 = (*format_1, "ALTER TABLE notes ADD COLUMN rang INTEGER")
    for migrations, attendu in ((format_1, ("a",)), (format_2, ("a", None))):
        with stockage.transaction("notes", migrations, ecriture=False) as connexion:
            assert connexion.execute(sa.text("SELECT * FROM notes")).all() == [attendu]
    stockage.fermer()
    with (
        pytest.raises(StockageIndisponible, match="plus récente"),
        stockage.transaction("notes", format_1, ecriture=False),
    ):
        pass


def test_une_migration_qui_echoue_ne_laisse_rien(magasin):
    with (
        pytest.raises(StockageIndisponible),
        stockage.transaction("notes", ("CREATE TABLE notes (a TEXT)", "FAUX"), ecriture=True),
    ):
        pass
    assert not sa.inspect(stockage.moteur()).has_table("notes")


def test_un_evenement_est_annule_avec_la_transaction_qui_l_englobe(magasin):
    with pytest.raises(KeyError), stockage.transaction("notes", (), ecriture=True):
        poser()
        raise KeyError
    assert poser() == [1]


def test_une_autre_cle_ne_peut_pas_prolonger_la_chaine(magasin, dossier, monkeypatch):
    poser()
    secret = (dossier / "audit.key").read_text()
    (dossier / "audit.key").unlink()
    for autre in ("", "x" * 40):
        monkeypatch.setenv("VIGIE_CLE_AUDIT", autre)
        for action in (poser, integrite.verifier):
            with pytest.raises(StockageIndisponible, match="absente ou différente"):
                action()
    monkeypatch.setenv("VIGIE_CLE_AUDIT", secret)
    assert poser() == [2]


def test_la_cle_n_est_pas_dans_la_base(dossier):
    poser()
    stockage.fermer()
    with closing(sqlite3.connect(dossier / "audit.db")) as base:
        assert base.execute("SELECT COUNT(*) FROM evenements").fetchone() == (1,)
    assert (dossier / "audit.key").read_bytes().strip() not in (dossier / "audit.db").read_bytes()


def test_aucun_texte_ne_casse_le_journal(magasin):
    enorme = " ".join(f"é{rang}漢" for rang in range(60_000))
    profond = {}
    for _ in range(200):
        profond = {"a": [profond]}
    arguments = {"\0\ud800": float("nan"), "grand": 10**400, "octets": b"\xff", **profond}
    journal.inscrire(
        contexte(qui="a\0\udfff" * 2000, source="\0"),
        OutilAppele(outil="x", arguments=arguments),
        QuestionPosee(question=enorme),
        QuestionPosee(question="Crème\0 brûlée \ud83d 🚲 ½ ℌ İ"),
    )
    assert dernier_evenement().question == "Crème� brûlée � 🚲 ½ ℌ İ"
    assert recherche.entree(2).evenement.question.endswith("[…]")
    assert integrite.verifier().evenements == 3


def test_une_configuration_cassee_n_empeche_pas_de_journaliser(dossier):
    (dossier / "vigie.toml").write_text("= faux")
    assert journal.inscrire(contexte(), SessionOuverte(methode="locale")) == [1]


def test_un_journal_postgres_du_format_1_se_migre(dossier, base_postgres, monkeypatch):
    monkeypatch.setenv("VIGIE_STOCKAGE", base_postgres)
    with monkeypatch.context() as ancien:
        ancien.setattr(tables, "MIGRATIONS", tables.MIGRATIONS[:1])
        journal.inscrire(contexte(), QuestionPosee(question="Crème ?"))
    stockage.fermer()
    assert recherche.chercher(recherche.FiltreDuJournal(texte="creme")).total == 1
    assert integrite.verifier().evenements == 1
    stockage.fermer()
