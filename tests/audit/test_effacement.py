import sqlite3
import unicodedata
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from agent.atelier import conservation, conversations, effacement, favoris, suivi, tickets
from audit.consultation import recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.journal import effacement as effacement_du_journal
from audit.journal import integrite, journal, stockage
from audit.journal.evenements import QuestionPosee
from audit.journal.gomme import Gomme
from audit.journal.integrite import JournalAltere
from data.erreurs import ErreurVigie, Refus
from data.texte import plier
from garde_fous.acces.utilisateur import Utilisateur, utilisateur_local
from tests.outillage.agent import demander, evenements
from tests.outillage.journal import AUDITEUR, contexte, falsifier, histoire, inscrire_a

NOM = "Zoé Quillivic"
ALICE = Utilisateur("alice", "analyste")


def effacer(texte=NOM):
    return effacement.effacer(utilisateur_local(), texte, f"Demande de {texte}")


def qui_quoi_quand():
    return [(e.id, e.instant, e.utilisateur, e.evenement.type) for e in recherche.parcourir()]


def tout_le_stockage(magasin, dossier):
    """The bytes of its files, free pages included."""
    if magasin == "sqlite":
        return b"".join(fichier.read_bytes() for fichier in dossier.glob("audit.*")).lower()
    with stockage.moteur().connect() as connexion:
        tables = sa.inspect(connexion).get_table_names()
        lignes = [connexion.exec_driver_sql(f"TABLE {table}").all() for table in tables]
    return repr([tuple(ligne) for table in lignes for ligne in table]).lower().encode()


@pytest.mark.parametrize(
    ("texte", "attendu"),
    [
        ("Voir ZOE  QUILLIVIC, puis Quillivic.", "Voir [efface], puis [efface]."),
        (unicodedata.normalize("NFD", "Œuvre de Zoé Quillivic é"), "Œuvre de [efface] e\u0301"),
        ("nom = 'zoe-quillivic'", "nom = '[efface]'"),
        ("Zoélie Quillivicq", "Zoélie Quillivicq"),
    ],
)
def test_la_gomme_ignore_casse_accents_et_espaces_mais_pas_les_mots(texte, attendu):
    assert Gomme(NOM).effacer(texte) == attendu


def test_un_nom_quitte_tout_le_stockage_et_la_chaine_tient(magasin, dossier):
    with closing(sqlite3.connect(dossier / "sources/ventes/ventes.sqlite")) as base, base:
        base.execute("UPDATE clients SET ville = ? WHERE id = 1", [NOM])
    _, etat = demander(f"Que fait {NOM} le mardi ?", utilisateur=ALICE)
    conversation = conversations.ouvrir(ALICE, etat["conversation"])
    requete = f"SELECT ville FROM clients WHERE ville = '{NOM}'"
    assert suivi.executer(ALICE, conversation, "Sa ville", requete).termine.wait(60)
    tour = conversations.tours(conversation)[-1]
    favoris.enregistrer(ALICE, "ventes", tour)
    conversations.donner_avis(ALICE, tour, positif=True, commentaire=f"Merci pour {NOM.upper()}")
    adresse = "alice@example.com"
    projet = tickets.proposer(
        contexte(), adresse, f"Fiche de {NOM}", textes_saisis=[adresse], trace_liee=""
    )
    tickets.confirmer(ALICE, projet.id)
    demander("nombre de clients")
    avant, point = qui_quoi_quand(), integrite.point_de_controle()
    assert b"quillivic" in tout_le_stockage(magasin, dossier)

    apercu = effacement.apercu(utilisateur_local(), NOM)
    assert [apercu.nombres[objet] for objet in ("conversations", "favoris", "tickets")] == [1] * 3
    assert qui_quoi_quand() == avant
    assert effacer().nombres == apercu.nombres

    assert b"uillivic" not in tout_le_stockage(magasin, dossier)
    assert qui_quoi_quand()[:-1] == avant
    assert integrite.verifier(point).evenements == len(avant) + 1
    assert evenements("effacement")[0].motif == "Demande de [efface]"
    assert recherche.chercher(FiltreDuJournal(texte="quillivic")).total == 0
    assert recherche.chercher(FiltreDuJournal(texte="mardi", questions=True)).total == 1
    question, fiche = conversations.tours(conversation)
    assert question.question == "Que fait [efface] le mardi ?"
    assert fiche.resultat["lignes"] == [["[efface]"]]
    assert not any(effacement.apercu(utilisateur_local(), NOM).nombres.values())


@pytest.mark.parametrize(
    "retouche",
    [
        "contenu = replace(contenu, 'mardi', 'jeudi')",
        "contenu = replace(contenu, '[efface]', 'Zoé Quillivic')",
        "utilisateur = 'bob'",
    ],
)
def test_un_evenement_efface_reste_scelle(magasin, retouche):
    journal.inscrire(contexte(), *histoire(f"{NOM} et Yann Le Floch, mardi"))
    effacer()
    effacer("Yann Le Floch")
    assert integrite.verifier().evenements == 4
    falsifier(f"UPDATE evenements SET {retouche} WHERE id = 1")
    with pytest.raises(JournalAltere, match="n° 1 a été modifié"):
        integrite.verifier()


def test_la_marque_posee_a_la_main_est_une_atteinte_qu_aucun_effacement_ne_couvre(magasin):
    journal.inscrire(contexte(), *histoire(f"{NOM} a vu Gurvan"))
    falsifier("UPDATE evenements SET contenu = replace(contenu, 'Gurvan', '[efface]')")
    for action in (effacer, integrite.verifier):
        with pytest.raises(JournalAltere, match="n° 1 a été modifié"):
            action()


def test_par_lots_puis_purge_le_journal_se_verifie(magasin, regler, monkeypatch):
    monkeypatch.setattr(effacement, "_SCEAUX_PAR_EVENEMENT", 3)
    monkeypatch.setattr(effacement_du_journal, "_HISTOIRES_PAR_LOT", 2)
    for age in (90, 80, 70, 2, 1):
        recit = histoire(NOM, statut="abstention", mots_incompris=(plier(NOM).split()[1],))
        inscrire_a(datetime.now(UTC) - timedelta(age), contexte(), *recit)
    assert effacer().nombres["evenements"] == 10
    assert len(evenements("effacement")) == 5
    regler("[audit]\nretention_jours = 30")
    assert conservation.purger(utilisateur_local()) == {"evenements": 6}
    assert integrite.verifier().purges == 6


def test_qui_a_fait_quoi_ne_s_efface_pas(dossier):
    journal.inscrire(contexte("zoe.quillivic"), QuestionPosee(question="Combien ?"))
    assert effacer().conserves == 1
    assert recherche.entree(1).utilisateur == "zoe.quillivic"


def test_il_faut_le_droit_un_vrai_texte_et_un_motif(dossier):
    with pytest.raises(Refus, match="auditeur"):
        effacement.apercu(AUDITEUR, NOM)
    with pytest.raises(Refus, match="auditeur"):
        effacement.effacer(AUDITEUR, NOM, "motif")
    with pytest.raises(ErreurVigie, match="de 3 à 500"):
        effacer(" a. ")
    with pytest.raises(ErreurVigie, match="motif est vide"):
        effacement.effacer(utilisateur_local(), NOM, " ")
