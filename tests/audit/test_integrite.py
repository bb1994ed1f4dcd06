import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from agent.atelier import conservation
from audit.consultation import recherche, revue, synthese
from audit.consultation.recherche import FiltreDuJournal
from audit.journal import integrite, journal, restauration, retention, stockage, temoin
from audit.journal.evenements import DemandeRefusee
from audit.journal.integrite import JournalAltere, PointDeControle
from audit.journal.tables import EvenementStocke
from data.erreurs import ErreurConfiguration, ErreurVigie
from garde_fous.acces.utilisateur import utilisateur_local
from tests.outillage.journal import AUDITEUR, contexte, falsifier, histoire, inscrire_a

REFUS = DemandeRefusee(code="table_inconnue", message="Non.", tables=("salaires",))


def remplir():
    """Events 1 to 12: four stories of three events, 400, 200, 100 and 0 days old."""
    for age, mot in ((400, "ornithorynque"), (200, "deux"), (100, "trois"), (0, "quatre")):
        inscrire_a(datetime.now(UTC) - timedelta(age), contexte(), *histoire(mot, REFUS))


def purger():
    return conservation.purger(utilisateur_local())["evenements"]


def atteinte(point=None):
    with pytest.raises(JournalAltere) as erreur:
        integrite.verifier(point)
    return erreur.value.nature, erreur.value.numero


@pytest.mark.parametrize("colonne", EvenementStocke._fields[1:])
def test_chaque_colonne_est_scellee(dossier, colonne):
    remplir()
    falsifier(f"UPDATE evenements SET {colonne} = '7' WHERE id IN (5, 8)")
    assert atteinte() == ("modifie", 5)


@pytest.mark.parametrize(
    ("instructions", "attendu"),
    [
        (["UPDATE evenements SET utilisateur = 'bob' WHERE id = 12"], ("modifie", 12)),
        (["DELETE FROM evenements WHERE id = 5"], ("supprime", 5)),
        (["DELETE FROM evenements WHERE id <= 3"], ("supprime", 1)),
        (["UPDATE evenements SET id = 20 WHERE id = 5"], ("deplace", 5)),
        (
            [
                "UPDATE evenements SET id = -id WHERE id IN (5, 6)",
                "UPDATE evenements SET id = 11 + id WHERE id < 0",
            ],
            ("deplace", 5),
        ),
        (["DELETE FROM compteurs WHERE mesure = 'refus'"], ("totaux", 1)),
        (
            ["UPDATE compteurs SET nombre = 0 WHERE quart = (SELECT MAX(quart) FROM compteurs)"],
            ("totaux", 10),
        ),
        (
            [f"INSERT INTO compteurs VALUES ('refus', 0, 'bob', '', 'x', 9{', 0' * 8})"],
            ("totaux", 1),
        ),
    ],
)
def test_la_premiere_atteinte_est_nommee(magasin, instructions, attendu):
    remplir()
    assert integrite.verifier().evenements == 12
    falsifier(*instructions)
    assert atteinte() == attendu


def test_un_evenement_retire_de_l_index_est_nomme(dossier):
    remplir()
    falsifier(
        "INSERT INTO recherche (recherche, rowid, termes) "
        "SELECT 'delete', id, termes FROM evenements WHERE id = 8"
    )
    assert recherche.chercher(FiltreDuJournal(types=("refus",))).total == 3
    assert atteinte() == ("cache", 8)


def test_un_mot_ajoute_a_l_index_est_decouvert(dossier):
    remplir()
    falsifier("INSERT INTO recherche (rowid, termes) VALUES (8, 'calomnie')")
    assert atteinte()[0] == "index"


def test_la_verification_par_blocs_voit_les_memes_atteintes(dossier, monkeypatch):
    monkeypatch.setattr(integrite, "_TERMES_PAR_BLOC", 10)
    monkeypatch.setattr(integrite, "_COMPTEURS_PAR_BLOC", 1)
    remplir()
    assert integrite.verifier().evenements == 12
    falsifier(
        "DELETE FROM compteurs "
        "WHERE quart = (SELECT instant / 900000000 FROM evenements WHERE id = 7)"
    )
    assert atteinte() == ("totaux", 7)


def couper_proprement(magasin):
    retrait = (
        "INSERT INTO recherche (recherche, rowid, termes) "
        "SELECT 'delete', id, termes FROM evenements WHERE id > 9"
    )
    falsifier(
        *([retrait] if magasin == "sqlite" else []),
        "DELETE FROM evenements WHERE id > 9",
        "DELETE FROM compteurs WHERE quart = (SELECT MAX(quart) FROM compteurs)",
    )


def test_une_fin_coupee_se_voit_d_office_jusqu_a_ce_qu_on_la_declare(magasin):
    remplir()
    assert integrite.verifier().fin_attestee
    with pytest.raises(ErreurVigie, match="rien perdu"):
        restauration.declarer(utilisateur_local(), "essai")
    replique = temoin.fichier().read_bytes()
    couper_proprement(magasin)
    assert atteinte() == ("tronque", 10)
    for _ in range(2):
        journal.inscrire(contexte(), *histoire("autre", REFUS))
        assert atteinte() == ("reecrit", 12)
    with pytest.raises(ErreurVigie, match="auditeur"):
        restauration.declarer(AUDITEUR, "essai")

    assert restauration.declarer(utilisateur_local(), "Disque changé").dernier == 12
    assert "restaurée : voir l'événement n° 17" in str(integrite.verifier())
    assert temoin.lire().numero == 17
    temoin.fichier().write_bytes(replique)
    assert integrite.verifier().restaurations == (17,)


def test_une_ancienne_base_remise_en_place_se_voit(dossier):
    def copier(de, vers):
        stockage.fermer()
        shutil.copy(dossier / de, dossier / vers)

    remplir()
    copier("audit.db", "hier.db")
    # An event that commits with another change counts too.
    with stockage.transaction("notes", (), ecriture=True, durable=False):
        journal.inscrire(contexte(), REFUS)
    copier("hier.db", "audit.db")
    assert atteinte() == ("tronque", 13)
    falsifier("UPDATE evenements SET utilisateur = 'bob' WHERE id = 2")
    with pytest.raises(JournalAltere, match="n° 2"):
        restauration.declarer(utilisateur_local(), "Pour couvrir la retouche")


def test_une_nouvelle_cle_commence_un_nouveau_journal(dossier):
    remplir()
    stockage.fermer()
    for nom in ("audit.db", "audit.key"):
        (dossier / nom).unlink()
    assert integrite.verifier().evenements == 0
    journal.inscrire(contexte(), REFUS)
    assert (integrite.verifier().evenements, temoin.lire().numero) == (1, 1)


@pytest.mark.parametrize("avec_wal", [False, True])
def test_une_archive_en_lecture_seule_se_verifie_sans_rien_y_ecrire(dossier, monkeypatch, avec_wal):
    remplir()
    if not avec_wal:
        stockage.fermer()
    archive = dossier / "archive é%20 #1?"
    archive.mkdir()
    for fichier in dossier.glob("audit.*"):
        if fichier.suffix != ".lock":
            Path(shutil.copy(fichier, archive)).chmod(0o444)
    archive.chmod(0o555)
    contenu = set(archive.iterdir())
    monkeypatch.setenv("VIGIE_DOSSIER", str(archive))
    assert integrite.verifier().evenements == 12
    with pytest.raises(ErreurVigie, match="lecture seule"):
        journal.inscrire(contexte(source=""), REFUS)
    assert set(archive.iterdir()) == contenu
    archive.chmod(0o755)


def test_un_octet_qui_n_est_pas_de_l_utf_8_est_une_atteinte(dossier):
    remplir()
    falsifier("UPDATE evenements SET contenu = replace(contenu, 'deux', x'ff') WHERE id = 4")
    assert atteinte() == ("modifie", 4)
    assert len(list(recherche.parcourir())) == 12


def test_un_point_garde_ailleurs_remplace_celui_du_dossier(magasin):
    remplir()
    point = PointDeControle.lire(f" {integrite.point_de_controle()}\n")
    assert integrite.verifier(point).dernier == point
    couper_proprement(magasin)
    temoin.fichier().unlink()
    assert not integrite.verifier().fin_attestee
    assert atteinte(point) == ("tronque", 10)
    journal.inscrire(contexte(), *histoire("autre", REFUS))
    assert atteinte(point) == ("reecrit", 12)


def test_une_fin_coupee_sans_soin_se_voit_sans_point_de_controle(dossier):
    remplir()
    falsifier("DELETE FROM evenements WHERE id > 11")
    assert atteinte() == ("tronque", 12)


def test_une_base_effacee_ne_passe_pas_pour_un_journal_neuf(dossier):
    assert str(integrite.verifier()) == "Le journal est vide."
    remplir()
    stockage.fermer()
    (dossier / "audit.db").unlink()
    temoin.fichier().unlink()
    assert atteinte() == ("tronque", 1)
    restauration.declarer(utilisateur_local(), "Disque perdu")
    assert integrite.verifier().evenements == 1


def test_un_faux_point_de_controle_est_explique():
    with pytest.raises(ErreurVigie, match="64 caractères"):
        PointDeControle.lire("12:abc")


def test_une_ligne_falsifiee_reste_lisible_et_ne_bloque_pas_le_journal(dossier):
    ou = contexte()
    question, reponse = histoire("Combien ?")
    journal.inscrire(ou, question)
    falsifier("UPDATE evenements SET contenu = 'pas du JSON'")
    journal.inscrire(ou, reponse)
    assert [e.evenement.type for e in recherche.parcourir()] == ["illisible", "reponse"]


def test_la_purge_garde_le_reste_verifiable(magasin, regler, monkeypatch):
    monkeypatch.setattr(retention, "_LOT", 2)
    remplir()
    ancien, recent = (
        PointDeControle(ligne.id, ligne.sceau)
        for ligne in recherche.parcourir_lignes(FiltreDuJournal())
        if ligne.id in (2, 12)
    )
    revue.revoir(AUDITEUR, 2, "justifie")
    regler("[audit]\nretention_jours = 150")
    assert purger() == 6
    assert purger() == 0
    attestation = integrite.verifier(recent)
    assert (attestation.purges, attestation.evenements) == (6, 9)
    assert "ne prouve rien" in str(integrite.verifier(ancien))
    assert synthese.total(FiltreDuJournal(), "question").nombre == 2
    falsifier("DELETE FROM evenements WHERE id = 7")
    assert atteinte() == ("supprime", 7)


def test_la_purge_efface_vraiment_les_mots_du_fichier(dossier, regler):
    remplir()
    regler("[audit]\nretention_jours = 150")
    purger()
    stockage.fermer()
    octets = (dossier / "audit.db").read_bytes()
    assert b"quatre" in octets
    assert b"rnithorynque" not in octets


def test_la_purge_n_efface_pas_un_evenement_antidate(dossier, regler):
    remplir()
    regler("[audit]\nretention_jours = 300")
    falsifier("UPDATE evenements SET instant = 1 WHERE id <= 11")
    with pytest.raises(JournalAltere):
        purger()
    assert integrite.taille() == 12


def test_sans_duree_rien_n_est_purge(dossier):
    with pytest.raises(ErreurConfiguration, match="retention_jours"):
        purger()


def test_un_serveur_purge_de_lui_meme_une_fois_par_jour(dossier, regler, monkeypatch):
    monkeypatch.setattr(conservation, "_derniere_purge", None)
    remplir()
    regler("[audit]\nretention_jours = 300")
    conservation.appliquer_retention().join()
    assert integrite.verifier().purges == 3
    assert conservation.appliquer_retention() is None
