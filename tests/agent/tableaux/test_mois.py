"""What the board's month makes of each kind of period. Today is 25 December 2026."""

from datetime import date

import pytest

from agent.connaissance import connaitre
from agent.indicateurs import Demande
from agent.tableaux import regles
from agent.tableaux.mois import Regle, caler, lire_mois, periodes_de
from audit.contexte import Contexte
from data.erreurs import ErreurVigie
from tests.outillage import gestion
from tests.outillage.lecteur import importer
from tests.outillage.tableaux import ALICE, lire, tableau_de

AN_26, AN_25 = "2026-01-01:2026-12-31", "2025-01-01:2025-12-31"
NOVEMBRE, OCTOBRE = "2026-11-01:2026-11-30", "2026-10-01:2026-10-31"
# The question's words, its periods, and what they become for February 2028, a leap year.
CAS = [
    ("novembre", NOVEMBRE, "2028-02-01:2028-02-29"),
    ("en mars", "2026-03-01:2026-03-31", "2028-02-01:2028-02-29"),
    ("janvier", "2026-01-01:2026-01-31", "2028-02-01:2028-02-29"),
    ("cumul à fin janvier", "2026-01-01:2026-01-31", "2028-01-01:2028-02-29"),
    ("cumul à fin mars", "2026-01-01:2026-03-31", "2028-01-01:2028-02-29"),
    ("year to date", "2026-01-01:2026-12-25", "2028-01-01:2028-02-29"),
    ("12 derniers mois", "2026-01-01:2026-12-25", "2027-03-01:2028-02-29"),
    ("last 3 months", "2026-09-26:2026-12-25", "2027-12-01:2028-02-29"),
    ("30 derniers jours", "2026-11-26:2026-12-25", "2028-01-31:2028-02-29"),
    ("2026", AN_26, "2028-01-01:2028-02-29"),
    ("2025", AN_25, "2027-01-01:2027-12-31"),
    ("exercice 2026-2027", "2026-07-01:2027-06-30", "2027-07-01:2028-02-29"),
    ("T4", "2026-10-01:2026-12-31", "2028-01-01:2028-02-29"),
    ("T3", "2026-07-01:2026-09-30", "2027-10-01:2027-12-31"),
    ("depuis 2024", "2024-01-01:", "2024-01-01:2028-02-29"),
    ("avant 2025", ":2024-12-31", None),
    ("de mars à juin 2025", "2025-03-01:2025-06-30", None),
    ("le 11 novembre", "2026-11-11:2026-11-11", None),
    ("", "", None),
    (
        "novembre vs M-1 et N-1",
        f"{NOVEMBRE} {OCTOBRE} 2025-11-01:2025-11-30",
        "2028-02-01:2028-02-29 2028-01-01:2028-01-31 2027-02-01:2027-02-28",
    ),
    (
        "ce mois-ci vs M-1",
        "2026-12-01:2026-12-25 2026-11-01:2026-11-25",
        "2028-02-01:2028-02-29 2028-01-01:2028-01-31",
    ),
    ("2026 vs 2025", f"{AN_26} {AN_25}", "2028-01-01:2028-02-29 2027-01-01:2027-02-28"),
    ("novembre vs 2025", f"{NOVEMBRE} {AN_25}", "2028-02-01:2028-02-29 2027-01-01:2027-12-31"),
    ("novembre vs une semaine", f"{NOVEMBRE} 2026-10-05:2026-10-11", None),
]


def demande_de(periodes, **champs):
    bornes = [[jour or None for jour in periode.split(":")] for periode in periodes.split()]
    return Demande(
        **{"mesures": ["chiffre_affaires"]} | champs,
        periodes=[{"debut": debut, "fin": fin} for debut, fin in bornes],
        comparaison="ecart" if len(bornes) > 1 else None,
    )


def ecrites(demande):
    return " ".join(f"{p.debut or ''}:{p.fin or ''}" for p in periodes_de(demande))


@pytest.fixture
def possibles(dossier):
    connaissance = connaitre(Contexte(ALICE, "ventes"))
    return lambda demande, mots="": regles.regles_possibles(
        connaissance, demande, mots, date(2026, 12, 25)
    )


def test_chaque_periode_suit_le_mois_a_sa_facon(possibles):
    obtenus = []
    for mots, periodes, _attendu in CAS:
        regle = possibles(demande := demande_de(periodes), mots)[0]
        obtenus.append((mots, periodes, regle and ecrites(caler(demande, regle, date(2028, 2, 1)))))
    assert obtenus == CAS


def test_une_serie_sans_periode_s_arrete_au_mois_et_un_chiffre_sans_date_ne_suit_rien(possibles):
    assert possibles(demande_de("", axes=["mois"]))[0] == Regle("ouverte")
    assert Regle("mois") in possibles(demande_de("", axes=["canal"]))
    assert possibles(demande_de("", mesures=["nombre_produits"])) == [None]


def test_un_cumul_n_est_pas_offert_contre_le_mois_d_avant(possibles):
    assert possibles(demande_de(f"{NOVEMBRE} {OCTOBRE}")) == [Regle("mois"), None]


def test_le_budget_de_l_annee_reste_entier_sauf_face_au_realise(dossier):
    importer(couts=gestion.en_csv(couts := gestion.couts()))
    tableau = tableau_de("budget 2026", "réalisé vs budget en 2026", source="essai")
    entier, compare = (lue.tour.resultat["lignes"][0] for lue in lire(tableau, "2026-04"))
    ecoules = couts[couts["Mois"] <= "2026-04"]
    assert entier == [couts["Budget"].sum()]
    assert compare[:2] == pytest.approx([ecoules["Réalisé"].sum(), ecoules["Budget"].sum()])


def test_la_periode_d_une_autre_date_ne_bouge_pas():
    cohorte = {"debut": "2024-01-01", "fin": "2024-12-31", "axe": "date_inscription"}
    demande = Demande(periodes=[cohorte, {"debut": "2026-11-01", "fin": "2026-11-30"}])
    calee = caler(demande, Regle("mois"), date(2027, 3, 1))
    assert [periode.debut for periode in calee.periodes] == [date(2024, 1, 1), date(2027, 3, 1)]


def test_les_periodes_d_une_formule_suivent_aussi():
    seuils = [
        {"mesure": f"si(n, entre('{an}-01-01', '{an}-12-31'))", "operateur": ">", "valeur": 0}
        for an in (2025, 2026)
    ]
    calee = caler(Demande(seuils=seuils), Regle("cumul", 12), date(2027, 3, 1))
    assert ecrites(calee) == "2027-01-01:2027-03-31 2026-01-01:2026-12-31"
    assert calee.periodes == []


@pytest.mark.parametrize("texte", ["2026-13", "2026-1", "11/2026", "2026-11-01", "", "0000-01"])
def test_un_mois_mal_ecrit_est_explique(texte):
    with pytest.raises(ErreurVigie, match="AAAA-MM"):
        lire_mois(texte)
