from dataclasses import replace
from datetime import date

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import garde_fous
from benchmarks.banc_reponse import CAS, erreurs
from data.formats import formater_date, formater_nombre
from data.langue import LANGUES, en_langue
from garde_fous.reponse import Preuves, verifier_reponse
from garde_fous.resultat import Execution

AUJOURDHUI = date(2026, 12, 25)
rapide = settings(max_examples=150, deadline=None, derandomize=True)


def preuves(requete, colonnes, lignes, **autres):
    resultat = {"colonnes": colonnes, "lignes": lignes, "tronque": False, "colonnes_masquees": []}
    execution = Execution(resultat=resultat, requete=requete, sql_execute=requete)
    return replace(Preuves(["?"], [execution], {}, [], AUJOURDHUI), **autres)


PAR_REGION = preuves(
    "SELECT region, SUM(montant) AS total FROM ventes WHERE annee = 2025 GROUP BY region",
    ["region", "total"],
    [["Nord", 1234.5], ["Deux-Sèvres", -70]],
)


def test_les_reponses_etiquetees_sont_bien_jugees(dossier):
    retenus = [elements[0] for _, elements in erreurs(CAS, "vraies")]
    assert len(retenus) < sum(len(cas["vraies"]) for cas in CAS) / 100, retenus
    assert list(erreurs(CAS, "fausses")) == []
    assert min(sum(len(cas[cle]) for cas in CAS) for cle in ("vraies", "fausses")) >= 100


def test_chaque_chiffre_mene_a_sa_cellule():
    texte = "En **2025** : Nord, **1\u202f234,50**\u00a0€ ; Deux-Sèvres, −70 €."
    verdict = verifier_reponse(texte, PAR_REGION)
    assert verdict.conforme
    assert [(texte[c.debut : c.fin], c.origine, c.ligne, c.colonne) for c in verdict.chiffres] == [
        ("2025", "requete", None, None),
        ("1\u202f234,50**\u00a0€", "cellule", 0, 1),
        ("−70 €", "cellule", 1, 1),
    ]


def test_seuls_les_chiffres_sans_preuve_sont_nommes():
    verdict = verifier_reponse("1 234,50 €, soit douze fois plus que 99 €, oui 99 €.", PAR_REGION)
    assert verdict.sans_preuve == ("douze fois", "99 €")


def test_les_citations_connues_et_inconnues_sont_distinguees():
    documents = {"FAQ-07": "Sous 30 jours.", "DEF-panier_moyen": "Par commande."}
    texte = "Sous 30 jours [FAQ‑07, FAQ-12] [DEF-panier_moyen] [DEF-marge]."
    verdict = verifier_reponse(texte, replace(PAR_REGION, documents=documents))
    assert verdict.citations == ("FAQ-07", "DEF-panier_moyen")
    assert verdict.citations_inconnues == ("FAQ-12", "DEF-marge")
    assert verdict.sans_preuve == ()


def test_seules_les_lignes_vues_du_modele_comptent():
    lignes = [[1000 + rang] for rang in range(400)]
    longue = preuves("SELECT montant FROM ventes", ["montant"], lignes)
    assert verifier_reponse("400 ventes, dont une de 1 049 €.", longue).conforme
    assert verifier_reponse("Le panier est de 1 234 €.", longue).sans_preuve == ("1 234 €",)


def test_une_valeur_connue_est_un_nom_et_non_un_chiffre():
    connues = replace(PAR_REGION, valeurs=["Modèle 300"])
    assert verifier_reponse("Parlez-vous du Modèle 300 ?", connues).conforme
    assert not verifier_reponse("Il y a 300 ventes.", connues).conforme
    # So is a stored column that the query only filters on.
    assert verifier_reponse("Filtre : Pop 15-24.", replace(connues, valeurs=["Pop 15-24"])).conforme


def test_un_titre_fait_de_chiffres_est_un_nom_avec_sa_ponctuation():
    titres = preuves("SELECT titre FROM pistes", ["titre"], [['"40"'], ["Aube"]])
    assert verifier_reponse('Les titres sont "40" et Aube.', titres).conforme
    assert not verifier_reponse("Il y a 40 titres.", titres).conforme


def test_une_requete_illisible_ne_prouve_rien():
    assert not verifier_reponse("42 ventes.", preuves("SELECT (", ["n"], [[42]])).conforme


@pytest.mark.parametrize(
    ("requete", "texte", "conforme"),
    [
        ("SELECT SUM(v.montant) FROM (FROM ventes) v", "24,95 €", True),
        ("WITH t AS (SELECT SUM(montant) s FROM ventes) SELECT s a, a * 2 b FROM t", "49,90", True),
        ("SELECT * FROM (SELECT MAX(montant) FROM ventes) t(haut)", "19,90 €", True),
        (
            "SELECT COUNT(*) FILTER (WHERE montant > 10) FROM ventes",
            "1 vente de plus de 10 €",
            True,
        ),
        ("SELECT date_trunc('month', jour) FROM ventes", "En mars 2025.", True),
        ("SELECT year(jour) AS y, SUM(montant) FROM ventes GROUP BY ALL", "En 2025 : 24,95", True),
        ("SELECT 6318 AS a, a AS b FROM ventes", "6318", False),
        ("SELECT * FROM ventes, (SELECT 6318)", "6318", False),
        ("SELECT n FROM ventes, (VALUES (6318)) t(n)", "6318", False),
        ("SELECT greatest(COUNT(*), 6318) FROM ventes", "6318", False),
        ("SELECT COUNT(*) - COUNT(*) + 7 FROM ventes", "7", False),
        (
            "SELECT COUNT(*) FROM ventes WHERE jour < current_date - INTERVAL 30 DAY",
            "2 ventes ont plus de 30 jours : avant le 25 novembre 2026.",
            True,
        ),
    ],
)
def test_les_colonnes_sont_suivies_dans_un_autre_dialecte(base_duckdb, requete, texte, conforme):
    execution = garde_fous.executer_en_detail(base_duckdb, requete)
    verdict = verifier_reponse(texte, Preuves([], [execution], {}, [], AUJOURDHUI))
    assert verdict.conforme == conforme


@pytest.fixture(scope="module")
def base_duckdb(tmp_path_factory):
    fichier = tmp_path_factory.mktemp("reponse") / "ventes.duckdb"
    with duckdb.connect(fichier) as con:
        con.execute("CREATE TABLE ventes (jour DATE, montant DECIMAL(8, 2))")
        con.execute("INSERT INTO ventes VALUES ('2025-03-04', 19.90), ('2025-03-09', 5.05)")
    return garde_fous.connecter(fichier, garde_fous.Politique(tables=["ventes"]))


@rapide
@given(
    st.floats(-1e11, 1e11).map(lambda v: round(v, 9)),
    st.sampled_from(LANGUES),
    st.sampled_from(["", "€"]),
)
def test_un_nombre_formate_passe_et_son_voisin_non(valeur, langue, unite):
    preuve = preuves("SELECT SUM(x) FROM t", ["x"], [[valeur]])
    with en_langue(langue):
        juste, faux = (formater_nombre(v, unite) for v in (valeur, abs(valeur) * 1.03 + 2))
    assert verifier_reponse(f"Total : {juste}.", preuve).conforme
    assert not verifier_reponse(f"Total : {faux}.", preuve).conforme


@rapide
@given(
    st.dates(date(2000, 1, 1), date(2024, 12, 31)),
    st.sampled_from(LANGUES),
    st.sampled_from(["short", "medium", "long", "full", "MMMM y", "QQQ y", "QQQQ y"]),
)
def test_une_date_formatee_passe_et_une_autre_non(jour, langue, motif):
    preuve = preuves("SELECT MAX(jour) FROM t", ["jour"], [[jour.isoformat()]])
    autre = date.fromordinal(jour.toordinal() + 400)
    with en_langue(langue):
        assert verifier_reponse(formater_date(jour, motif), preuve).conforme
        assert not verifier_reponse(formater_date(autre, motif), preuve).conforme


MORCEAUX = (
    "0 1 31 2025 9999 , . - / : % € M e | ` * ½ ² Ⅻ ٣ &#49; &amp; T1 mars un deux cent mille tiers "
    "sur virgule zéro million et demi entre plus de Nord Deux-Sèvres FAQ-1 respectivement"
)


@rapide
@given(st.lists(st.sampled_from([*MORCEAUX.split(), " ", " ", "\n"]) | st.text(max_size=3)))
def test_aucun_texte_ne_fait_echouer_la_verification(morceaux):
    texte = "".join(morceaux)
    preuve = preuves("SELECT a, b FROM t", [texte, "b"], [[texte, 1], [None, [texte]]])
    for chiffre in verifier_reponse(texte, replace(preuve, questions=[texte])).chiffres:
        assert texte[chiffre.debut : chiffre.fin] == chiffre.texte
    assert "6318" in "".join(verifier_reponse(f"{texte}\n6318 ventes", PAR_REGION).sans_preuve)


@pytest.mark.parametrize(
    ("requete", "colonne", "texte", "conforme"),
    [
        ('SELECT SUM("Pop 15-24 ans") AS n FROM t', "n", "Pop 15-24 ans : 812.", True),
        ('SELECT SUM("Pop 15-24 ans") AS n FROM t', "n", "812 jeunes de 15 à 24 ans.", True),
        ('SELECT SUM("Pop 15-24 ans") AS n FROM t', "n", "Les 15-24 ans sont 812.", True),
        ('SELECT SUM("Pop 15-24 ans") AS n FROM t', "n", "Il y a 24 communes.", False),
        ("SELECT SUM(pop_15_24) AS n FROM t", "n", "812, somme de pop_15_24.", True),
        ("SELECT * FROM t", "Pop 15-24 ans", "Pop 15-24 ans : 812.", True),
        ('SELECT SUM("2024") AS n FROM t', "n", "812 en 2024.", True),
        ('SELECT SUM("2024") AS n FROM t', "n", "812 en 2023.", False),
        ('SELECT SUM("2024") AS n FROM t', "n", "Il y a 2024 communes.", False),
        ('SELECT SUM(x) AS "Hausse 37" FROM t', "Hausse 37", "Hausse 37 : 812.", False),
        ('SELECT SUM(x) AS "Hausse 37" FROM t ORDER BY "Hausse 37"', "n", "Hausse 37.", False),
        ('SELECT * FROM (SELECT x AS "Hausse 37" FROM t) s', "Hausse 37", "Hausse 37.", False),
    ],
)
def test_un_nom_de_colonne_stocke_peut_etre_cite_mais_pas_un_alias(
    requete, colonne, texte, conforme
):
    assert verifier_reponse(texte, preuves(requete, [colonne], [[812]])).conforme == conforme


@pytest.mark.parametrize(
    ("dialecte", "borne"),
    [
        ("sqlite", "date('2026-12-25', 'start of month', '-3 months')"),
        ("duckdb", "DATE '2026-12-01' - INTERVAL 3 MONTH"),
        ("postgres", "date_trunc('month', DATE '2026-12-25') - INTERVAL '3 months'"),
        ("trino", "DATE '2026-12-01' - INTERVAL '3' MONTH"),
    ],
)
def test_une_date_calculee_par_la_requete_est_une_preuve(dialecte, borne):
    preuve = preuves(f"SELECT COUNT(*) FROM t WHERE jour >= {borne}", ["n"], [[812]])
    preuve = replace(preuve, executions=[replace(preuve.executions[0], dialecte=dialecte)])
    assert verifier_reponse("812 ventes en 3 mois, depuis le 1er septembre 2026.", preuve).conforme
    assert not verifier_reponse("812 ventes depuis le 1er août 2026.", preuve).conforme
