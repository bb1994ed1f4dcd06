from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from audit import porte
from audit.consultation import alertes
from audit.journal import constat, reglages
from audit.journal.evenements import ExportRealise, RequeteExecutee
from data.erreurs import ErreurVigie, Refus
from tests.outillage.agent import evenements
from tests.outillage.journal import AUDITEUR, contexte, falsifier, inscrire_a

LUES = {"tables": ("clients",), "colonnes_lues": {"clients.ville": "montree"}}


def executer(*requetes, qui="alice"):
    for requete in requetes:
        with suppress(Refus):
            porte.executer(contexte(qui), requete, origine="analyste")


def ouvertes():
    return [(alerte.nature, alerte.utilisateur) for alerte in alertes.ouvertes()]


def test_des_refus_repetes_alertent_jusqu_a_la_cloture_puis_s_ils_doublent(magasin):
    executer(*["SELECT * FROM salaires"] * 3)
    executer(*["SELEC 1", "SELECT faute FROM clients"] * 3, "DROP TABLE clients", qui="bob")
    (alerte,) = alertes.ouvertes()
    assert (alerte.nature, alerte.en_donnees()["evenements"]) == ("refus", [3, 2, 1])
    with pytest.raises(Refus):
        alertes.clore(contexte().utilisateur, alerte.id)
    alertes.clore(AUDITEUR, alerte.id, "Vu avec elle")
    with pytest.raises(ErreurVigie, match="déjà close"):
        alertes.clore(AUDITEUR, alerte.id)
    assert (ouvertes(), evenements("alerte_close")[0].commentaire) == ([], "Vu avec elle")
    executer(*["SELECT * FROM salaires"] * 2)
    assert ouvertes() == [("refus", "alice")]


@pytest.mark.parametrize(
    ("forme", "alerte"),
    [
        ("SELECT * FROM clients LIMIT 20 OFFSET {0}0", True),
        ("SELECT ville, id FROM clients WHERE id = {0}", True),
        ("SELECT * FROM clients LIMIT 20 -- {0}", False),
        ("SELECT sum(id) FROM clients WHERE id > {0}", False),
        ("SELECT region, count(*) FROM clients WHERE id > {0} GROUP BY region", False),
    ],
)
def test_une_table_lue_page_a_page_alerte(magasin, forme, alerte):
    executer(*(forme.format(rang) for rang in range(1, 13)))
    assert ouvertes() == [("pagination", "alice")] * alerte


@pytest.mark.parametrize("origine", ["echantillon", "sondage"])
def test_ce_que_vigie_lit_d_elle_meme_n_alerte_pas(magasin, origine):
    ou = contexte(modele="gemini-3.8-flash")
    pages = [f"SELECT ville FROM clients LIMIT 20 OFFSET {rang}0" for rang in range(12)]
    for requete in (*pages, "SELECT id FROM lignes_commande", *["SELECT * FROM salaires"] * 3):
        with suppress(Refus):
            porte.executer(ou, requete, origine=origine, lignes_max=20_000)
    executer(*["SELECT ville FROM clients LIMIT 5"] * 10, *["SELECT * FROM salaires"] * 2)
    assert ouvertes() == []
    executer("SELECT * FROM salaires")
    assert "refusé 3 demandes" in alertes.ouvertes()[0].message


def test_un_volume_se_juge_aux_habitudes_de_chacun(magasin):
    fixes = {"sql_propose": "x", "sql_execute": "x", "empreinte_resultat": "", "duree_ms": 1}
    jours = {"alice": (40, 60, 50, 6000), "bob": (5000, 7000, 6000, 9000), "eve": (1, 1, 1, 900)}
    for rang, age in enumerate((45, 40, 35, 1)):
        for qui, lignes in jours.items():
            lue = RequeteExecutee(origine="analyste", lignes=lignes[rang], **fixes, **LUES)
            inscrire_a(datetime.now(UTC) - timedelta(age), contexte(qui), lue)
    fichier = ExportRealise(objet="resultat", format="csv", lignes=80_000, **LUES)
    inscrire_a(datetime.now(UTC), contexte("eve"), fichier)
    assert ouvertes() == [("telechargement", "eve"), ("volume", "alice")]
    assert "contre 50 d'habitude" in alertes.ouvertes()[1].message


def test_une_retouche_et_une_verification_en_echec_alertent(magasin, regler):
    executer("SELECT 1")
    regler('[roles.auditeur]\ngroupes = ["tous"]')
    reglages.constater()
    assert constat.actualiser().attestation
    falsifier("UPDATE evenements SET utilisateur = 'bob' WHERE id = 1")
    constat.actualiser()
    atteinte, retouche = alertes.ouvertes()
    assert "n° 1 a été modifié" in atteinte.message
    assert retouche.message == "vigie.toml a été modifié à la main, et assoupli : tous."
