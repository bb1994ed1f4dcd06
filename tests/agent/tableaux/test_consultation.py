"""A board's figures, for each month and each reader, against SQL written apart."""

import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from agent.tableaux import depot
from agent.tableaux.consultation import Consultation
from agent.tableaux.tuile import Tuile
from audit.consultation import lectures, recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.consultation.reference import trace_de
from audit.contexte import Contexte
from audit.journal import temoin
from data.langue import en_langue
from garde_fous.acces.utilisateur import Utilisateur
from tests.outillage.agent import evenements, sql
from tests.outillage.faux_gemini import text
from tests.outillage.tableaux import ALICE, BOB, YANN, lire, tableau_de

LECTEURS = {"analyste": "lire", "analyste_bretagne": "lire"}


@pytest.fixture
def base(dossier):
    def executer(requete, *parametres):
        with closing(sqlite3.connect(dossier / "sources/ventes/ventes.sqlite")) as lien, lien:
            return lien.execute(requete, parametres).fetchall()

    return executer


@pytest.fixture
def ca(base):
    def calculer(debut, fin=None, region="%"):
        ((total,),) = base(
            """SELECT SUM(quantite * prix_unitaire) FROM lignes_commande
            JOIN commandes ON commandes.id = commande_id JOIN clients ON clients.id = client_id
            WHERE statut = 'livree' AND substr(date_commande, 1, 7) BETWEEN ? AND ?
            AND region LIKE ?""",
            *(debut, fin or debut, region),
        )
        return total

    return calculer


def cellules(lue):
    return lue.tour.resultat["lignes"][0]


def visible(lue):
    return repr(replace(lue, tuile=None, tour=None)) + repr(lue.tour and lue.tour.requetes_montrees)


def test_un_seul_mois_regle_toutes_les_tuiles(ca):
    tableau = tableau_de(
        "CA de novembre vs N-1",
        "CA depuis le début de l'année",
        "CA des 12 derniers mois",
        "Pourquoi le CA a-t-il baissé en novembre ?",
        "CA total",
    )
    mois, cumul, glissant, ecart, total = lues = lire(tableau, "2026-03")
    assert cellules(mois)[:2] == pytest.approx([ca("2025-03"), ca("2026-03")])
    assert cellules(cumul) == pytest.approx([ca("2026-01", "2026-03")])
    assert cellules(glissant) == pytest.approx([ca("2025-04", "2026-03")])
    parts = [ligne[-1] for ligne in ecart.tour.resultat["lignes"]]
    assert sum(parts) == pytest.approx(ca("2026-03") - ca("2026-02"))
    assert cellules(total) == pytest.approx([ca("2000-01", "2100-01")])
    assert [(" ".join(lue.portee.replace("–", " ").split()), lue.fixe) for lue in lues] == [
        ("mars 2026 vs mars 2025", False),
        ("T1 2026", False),
        ("avr. 2025 mars 2026", False),
        ("mars 2026 vs février 2026", False),
        ("toutes les dates", True),
    ]
    assert not any("novembre" in f"{lue.titre} {lue.texte}" for lue in lues)
    assert "statut livrée" in " ".join(mois.notes)


def test_un_mois_en_cours_donne_les_jours_vraiment_couverts(dossier):
    tableau = tableau_de("CA de novembre vs N-1", "CA de novembre")
    compare, seul = lire(tableau, "2026-12")
    assert re.findall(r"\d+", compare.portee) == ["1", "20", "2026", "1", "20", "2025"]
    assert "mêmes jours" in compare.notes[0]
    assert seul.notes[0] == "Dernière date des données : 20 décembre 2026."
    assert "Dernière date" not in str(lire(tableau, "2026-11")[1].notes)


def test_le_tableau_ne_garde_aucun_resultat_et_montre_les_donnees_du_jour(base, ca):
    tableau = tableau_de("CA par produit en novembre", "CA de novembre")
    assert "Vercors" not in repr(tableau) and "203469" not in repr(tableau)
    consultation = Consultation(Contexte(ALICE), tableau)
    assert str(consultation.mois) == "2026-11-01"
    avant = cellules(consultation.lire(tableau.tuiles[1]))
    requetes = len(evenements("requete"))
    assert consultation.suit(ALICE, tableau, None)
    assert consultation.lire(tableau.tuiles[1].avec(titre="Ventes")).titre == "Ventes"
    assert len(evenements("requete")) == requetes
    base("DELETE FROM commandes WHERE date_commande >= '2026-11-15'")
    assert not consultation.suit(ALICE, tableau, None)
    assert avant != cellules(lire(tableau)[1]) == pytest.approx([ca("2026-11")])


def test_chacun_lit_sous_sa_politique_et_sous_son_nom(ca):
    tableau = tableau_de("CA de novembre", partages=LECTEURS)
    consultation = Consultation(Contexte(YANN), depot.ouvrir(YANN, tableau.id))
    lue = consultation.lire(tableau.tuiles[0])
    assert cellules(lue) == pytest.approx([ca("2026-11", region="Bretagne")])
    assert "lignes ouvertes à votre rôle" in " ".join(lue.notes)
    acces = list(lectures.lister(FiltreDuJournal(lue="lignes_commande.prix_unitaire")))
    assert [a.entree.utilisateur for a in acces] == ["alice", "yann"]
    histoire = recherche.histoire(trace_de(consultation.reference))
    assert acces[-1].entree.id in [entree.id for entree in histoire]
    assert temoin.lire().numero == histoire[-1].id  # On the disk before it is shown.
    assert "CA de novembre" in histoire[-1].evenement.texte
    assert "Somme des quantités" in histoire[-1].evenement.texte


def test_une_tuile_ne_dit_pas_a_un_autre_ce_que_sa_politique_lui_cache(base, regler):
    base("UPDATE clients SET ville = 'Trifouilly' WHERE ville = 'Lyon'")
    regler('[roles.prudent.sources.ventes]\ncolonnes_masquees = ["clients.ville"]')
    tableau = tableau_de(
        "CA à Trifouilly en 2026",
        "CA en 2026 hors Trifouilly",
        "SELECT COUNT(*) AS n FROM clients WHERE ville = 'Trifouilly'",
        "SELECT COUNT(*) AS n FROM clients WHERE ville <> 'Trifouilly'",
        "CA à Rennes en 2026",
        "CA de novembre",
        partages=LECTEURS | {"prudent": "lire"},
    )
    depot.remplacer(ALICE, tableau, tableau.tuiles[0], tableau.tuiles[0].avec(titre="Trifouilly"))
    assert all("Trifouilly" in visible(lue) for lue in lire(tableau, qui=BOB)[:4])
    filtre, masque = (lire(tableau, qui=qui) for qui in (YANN, Utilisateur("pia", "prudent")))
    assert [lue.fermee for lue in masque] == [True] * 5 + [False]
    assert [lue.fermee for lue in filtre[:3] + filtre[4:]] == [True] * 3 + [False] * 2
    assert not any("Trifouilly" in visible(lue) for lue in filtre + masque)


def test_une_tuile_en_panne_n_emporte_pas_les_autres(dossier):
    tableau = tableau_de("CA depuis 2026", "CA de novembre")
    depot.ajouter(
        ALICE,
        tableau,
        Tuile(genre="sql", requete="SELECT famille FROM clients"),
        Tuile(genre="indicateur", demande={"mesures": ["disparue"]}),
        Tuile(genre="indicateur", demande={"axes": 3}),
    )
    lues = lire(tableau, "2025-06")
    assert [lue.en_panne for lue in lues] == [True, False, True, True, True]
    assert "commence après juin 2025" in lues[0].message and "famille" in lues[2].message
    assert lire(tableau, "2019-01")[1].message == "Aucune ligne ne correspond."


def test_le_sql_d_un_modele_s_epingle_et_dit_qu_il_ne_suit_pas_le_mois(gemini, base):
    requete = "SELECT COUNT(*) AS n FROM commandes WHERE date_commande LIKE '2026-11%'"
    gemini(sql(requete), text(f"{base(requete)[0][0]} commandes."))
    tableau = tableau_de("Combien de commandes en novembre ?")
    appels = len(evenements("appel_modele"))
    (lue,) = lire(tableau, "2026-03")
    assert (lue.fixe, lue.titre) == (True, "Combien de commandes en novembre ?")
    assert [tuple(cellules(lue))] == base(requete)
    assert len(evenements("appel_modele")) == appels > 0
    assert evenements("requete")[-1].origine == "tableau"


@pytest.mark.parametrize("qui", [ALICE, YANN], ids=["analyste", "bretagne"])
def test_le_tableau_de_la_demo_repond_en_entier(dossier, qui):
    with en_langue("en"):
        (demo,) = depot.lister(qui)
        *calculees, commentaire = lire(demo, qui=qui)
    assert (demo.titre, calculees[0].titre) == ("Monthly review", "Revenue vs M-1 and Y-1")
    assert [lue.message for lue in calculees if not lue.tour] == []
    assert commentaire.texte.startswith("**Reading")
