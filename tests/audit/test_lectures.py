"""Who read a column, who could, and where a figure or a file comes from."""

import hashlib
import io
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from agent.atelier import conversations, suivi, telechargement
from audit import porte
from audit.consultation import alertes, habilitations, lectures, recherche, reference
from audit.consultation.recherche import FiltreDuJournal
from audit.journal import integrite, journal
from audit.journal.evenements import RequeteExecutee
from audit.journal.releve_de_lecture import FICHIER, LUE, MODELE
from data.erreurs import ErreurVigie
from garde_fous.acces.utilisateur import Utilisateur
from pages.vues_analyse.rapport import rediger_le_rapport
from tests.outillage.agent import demander, evenements, sql
from tests.outillage.faux_gemini import text
from tests.outillage.journal import contexte
from vigie.ligne_de_commande import vigie

ALICE = Utilisateur("alice", "analyste")


def executer(requete, qui="alice"):
    porte.executer(contexte(qui), requete, origine="analyste")


def repondre(requete):
    conversation = conversations.creer(ALICE, "ventes", "essai")
    assert suivi.executer(ALICE, conversation, "essai", requete).termine.wait(60)
    return conversation, conversations.tours(conversation)[0]


def lister(lue, *champs):
    trouvees = (lecture.en_donnees(lue) for lecture in lectures.lister(FiltreDuJournal(lue=lue)))
    return [tuple(lecture[champ] for champ in champs) for lecture in trouvees]


def test_chaque_lecture_dit_son_usage_et_les_totaux_la_suivent(magasin):
    executer("WITH t AS (SELECT * FROM clients) SELECT * FROM t LIMIT 7")
    executer("SELECT id FROM clients WHERE ville = 'Nulle part' OR id < 3", "bob")
    executer("SELECT count(DISTINCT ville) FROM clients", "bob")
    executer("SELECT region FROM clients LIMIT 4", "carla")
    assert lister("Clients.Ville", "utilisateur", "usage", "lignes") == [
        ("alice", "montree", 7),
        ("bob", "filtree", 2),
        ("bob", "agregee", 1),
    ]
    assert lister("clients.email", "trace") == []

    par_personne = lectures.bilans(FiltreDuJournal(lue="clients.ville"))
    assert {qui: (+b.requetes, b.lignes[LUE]) for qui, b in par_personne.items()} == {
        "alice": ({"montree": 1}, 7),
        "bob": ({"filtree": 1, "agregee": 1}, 1),
    }
    par_table = lectures.bilans(FiltreDuJournal(lue="clients"))
    assert {qui: b.lignes[LUE] for qui, b in par_table.items()} == {
        "alice": 7,
        "bob": 3,
        "carla": 4,
    }
    assert set(lectures.bilans(FiltreDuJournal(utilisateur="bob"))) == {
        "clients.id",
        "clients.ville",
    }
    assert lectures.bilans(FiltreDuJournal(fin=datetime(2020, 1, 1, tzinfo=UTC))) == {}
    assert integrite.verifier().evenements


def test_une_table_tres_large_compte_chaque_colonne_une_fois(magasin):
    lues = {f"large.{'colonne é|' * 9}{rang}": "montree" for rang in range(400)}
    fixes = {"sql_propose": "x", "sql_execute": "x", "empreinte_resultat": "", "duree_ms": 1}
    requete = RequeteExecutee(origine="analyste", lignes=5, colonnes_lues=lues, **fixes)
    journal.inscrire(contexte(), requete)
    assert [bilan.lignes[LUE] for bilan in lectures.bilans(FiltreDuJournal()).values()] == [5] * 400
    assert lectures.bilans(FiltreDuJournal(lue="large"))["alice"].requetes == {"montree": 1}


def test_ce_qui_part_en_fichier_ou_chez_un_fournisseur_est_compte(magasin, gemini):
    gemini(sql("SELECT date_inscription FROM clients LIMIT 80"), text("Voici ces dates."))
    _, etat = demander("Les dates d'inscription ?", utilisateur=ALICE)
    (tour,) = conversations.tours(conversations.ouvrir(ALICE, etat["conversation"]))
    pret = telechargement.preparer(ALICE, tour)
    filtre = FiltreDuJournal(lue="clients.date_inscription")
    assert lectures.bilans(filtre)["alice"].lignes == {LUE: 80, MODELE: 50}
    pret.fichier("csv")
    assert lectures.bilans(filtre)["alice"].lignes == {LUE: 80, MODELE: 50, FICHIER: 80}
    assert lister(filtre.lue, "trace", "lignes_telechargees") == [(tour.trace, 0), (tour.trace, 80)]


def test_un_ancien_evenement_est_deduit_de_son_sql(magasin, regler):
    fixes = {"sql_execute": "", "empreinte_resultat": "", "duree_ms": 1, "origine": "analyste"}
    for requete in (
        "SELECT * FROM clients WHERE id <> [tel]",
        "SELECT region FROM clients",
        "SELECT disparue FROM clients",
    ):
        ancien = RequeteExecutee(
            sql_propose=requete,
            tables=("clients",),
            colonnes_masquees=("clients.nom", "clients.email"),
            lignes=3,
            **fixes,
        )
        journal.inscrire(contexte(), ancien)
    executer("SELECT ville FROM clients LIMIT 1")
    regler('[roles.analyste.sources.ventes]\ntables = ["produits"]')
    assert lister("clients.ville", "usage", "deduite") == [
        ("montree", True),
        ("inconnu", True),
        ("montree", False),
    ]
    assert lister("clients.email", "usage") == [("inconnu",)]
    filtre = FiltreDuJournal(lue="clients.ville")
    deduites, incomplet = lectures.dernieres_deduites(filtre)
    assert (lectures.bilans(filtre, deduites)["alice"].lignes[LUE], incomplet) == (4, False)


def test_qui_pouvait_lire_hier_et_qui_le_peut_aujourd_hui(magasin, regler):
    def acces(instant=None):
        roles = habilitations.habilitations("ventes", instant)
        return {role.role: role.colonnes.get("commandes.canal") for role in roles}

    hier = {"analyste": "lisible", "auditeur": None, "administrateur": "lisible"}
    hier["analyste_bretagne"] = "filtree"
    assert acces() == hier
    veille = datetime.now(UTC)
    regler('[roles.analyste.sources.ventes]\ncolonnes_masquees = ["commandes.canal"]')
    assert (acces(), acces(veille)) == (hier | {"analyste": "masquee"}, hier)
    with pytest.raises(ErreurVigie, match="que depuis le"):
        acces(datetime(2020, 1, 1, tzinfo=UTC))


def test_une_reference_mene_a_la_requete_et_a_la_version_des_donnees(magasin, dossier):
    _conversation, tour = repondre("SELECT count(*) FROM clients")
    citee = reference.reference(tour.trace)
    for ecriture in (citee, f" {citee.lower()}\n", f"vigie-essai-{citee} (1).csv", citee[2:]):
        assert reference.trace_de(ecriture) == tour.trace
    assert reference.trace_de("V-0000000000") is reference.trace_de("%") is None
    (millesime,) = evenements("requete", tour.trace)[-1].donnees
    octets = (dossier / "sources/ventes/ventes.sqlite").read_bytes()
    assert millesime["sha256"] == hashlib.sha256(octets).hexdigest()


def test_une_table_importee_a_la_version_de_son_fichier(dossier, tmp_path):
    fichier = tmp_path / "colis.csv"
    for contenu in ("ville;poids\nBrest;1\n", "ville;poids\nBrest;2\nLyon;3\n"):
        fichier.write_text(contenu)
        assert (
            CliRunner().invoke(vigie, ["importer", str(fichier), "--source", "depot"]).exit_code
            == 0
        )
        moi = contexte(role="administrateur", source="depot")
        porte.executer(moi, "SELECT sum(poids) FROM colis", origine="analyste")
        (millesime,) = evenements("requete")[-1].donnees
        attendu = hashlib.sha256(fichier.read_bytes()).hexdigest()
        assert (millesime["fichier"], millesime["sha256"]) == ("colis.csv", attendu)
    assert alertes.ouvertes() == []


def test_un_fichier_n_est_reconnu_que_tel_qu_il_est_sorti(magasin):
    conversation, tour = repondre("SELECT canal, count(*) FROM commandes GROUP BY 1")
    pret = telechargement.preparer(ALICE, tour)
    rapport = rediger_le_rapport(ALICE, conversation, "fr")
    for octets in (pret.fichier("csv"), pret.fichier("xlsx"), rapport.encode()):
        sortie = reference.export_de(io.BytesIO(octets))
        assert sortie.utilisateur == "alice"
        assert reference.export_de(io.BytesIO(octets + b" ")) is None
    assert reference.reference(sortie.trace) in rapport
    assert reference.reference(tour.trace) in rapport
    assert recherche.histoire(sortie.trace) == [sortie]


def test_les_lignes_d_un_fichier_ne_comptent_que_pour_les_colonnes_de_leur_resultat(magasin):
    conversation, _tour = repondre("SELECT ville FROM clients LIMIT 9")
    for requete in (
        "SELECT region FROM clients WHERE ville <> 'x' LIMIT 40",
        "SELECT canal FROM commandes LIMIT 26",
    ):
        assert suivi.executer(ALICE, conversation, "essai", requete).termine.wait(60)
    rediger_le_rapport(ALICE, conversation, "fr")
    attendues = {"clients.ville": 9, "clients.region": 40, "clients": 49, "commandes.canal": 26}
    for lue, lignes in attendues.items():
        assert lectures.bilans(FiltreDuJournal(lue=lue))["alice"].lignes[FICHIER] == lignes
    assert lister("commandes.canal", "lignes_telechargees") == [(0,), (26,)]
    assert evenements("export")[-1].lignes == 75
    assert integrite.verifier().evenements


def test_une_colonne_sans_sa_table_est_retrouvee_ou_dite_douteuse(dossier):
    def acces(colonne):
        return CliRunner().invoke(vigie, ["audit", "acces", "--colonne", colonne])

    executer("SELECT id, ville FROM clients LIMIT 7")
    assert "alice\tmontree\t7" in acces("VILLE").stdout
    assert (acces("id").exit_code, acces("vile").exit_code) == (2, 2)
    assert "clients.id" in acces("id").stderr and "commandes.id" in acces("id").stderr
    assert "table.colonne" in acces("vile").stderr


def test_l_effacement_nomme_les_copies_qu_il_n_atteint_pas(dossier):
    for suite in ([], ["--motif", "Demande", "--oui"], ["--json"]):
        sortie = CliRunner().invoke(vigie, ["audit", "effacer", "--texte", "Jo Durand", *suite])
        assert sortie.exit_code == 0 and "la sortie du serveur" in sortie.stderr
