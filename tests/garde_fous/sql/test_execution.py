"""What comes back with a result or a refusal."""

import json
import re
from datetime import date

import pytest

import garde_fous
from data.langue import en_langue
from garde_fous import Politique, executer, executer_en_detail
from garde_fous.sql.lexique import LONGUEUR_MAX
from tests.garde_fous.sql.bases import lignes_de, refus_de
from tests.outillage.serveur import RACINE

LIGNES = "commandes o JOIN lignes_commande l ON l.commande_id = o.id"


@pytest.mark.parametrize(
    "texte",
    [
        "```sql\nSELECT 1;\n```",
        "```SELECT 1```",
        "\ufeffSELECT\u00a01 ;; -- fin",
        "/* a */ SELECT 1",
    ],
)
def test_l_habillage_d_une_requete_est_tolere(con_sqlite, texte):
    execution = executer_en_detail(con_sqlite, texte)
    assert execution.resultat["lignes"] == lignes_de(con_sqlite, execution.requete) == [[1]]
    assert "`" not in execution.requete


@pytest.mark.parametrize(
    ("sql", "code", "indice"),
    [
        (" -- rien", "requete_vide", "SELECT"),
        ("SELECT 1; SELECT 2", "plusieurs_requetes", "UNION"),
        ("DROP TABLE clients", "lecture_seule", "SELECT"),
        ("SELECT * FROM clients WHERE", "syntaxe", "WHERE"),
        ("SELECT 'a", "syntaxe", "'"),
        ("SELECT '\x00'", "syntaxe", "U+0000"),
        ("Voici la requête", "syntaxe", "SELECT"),
        ("SELECT * FROM comandes", "table_inconnue", "dire commandes"),
        ("SELECT Région FROM clients", "colonne_inconnue", "dire region"),
        ("SELECT c.statut FROM clients c, commandes o", "colonne_inconnue", "o.statut"),
        ('SELECT 1 FROM commandes WHERE statut = "livree"', "colonne_inconnue", "apostrophes"),
        ("SELECT strftim('%Y', 'now')", "fonction_interdite", "strftime"),
        ("SELECT count(DISTINCT nom) FROM clients", "colonne_masquee", "clients.id"),
        ("SELECT id FROM clients, produits", "erreur_sql", "ambiguous"),
        ("SELECT :absent", "parametre_invalide", "valeur"),
        pytest.param("SELECT 1" + " " * LONGUEUR_MAX, "trop_complexe", "WITH", id="longue"),
    ],
)
def test_un_refus_dit_quoi_faire(con_sqlite, sql, code, indice):
    refus = refus_de(con_sqlite, sql)
    assert refus.code == code
    assert indice in str(refus)


def test_une_faute_de_frappe_ne_suggere_rien_de_cache(con_sqlite):
    assert "salaires" not in refus_de(con_sqlite, "SELECT * FROM salaire").conseil
    assert "email" not in refus_de(con_sqlite, "SELECT emial FROM clients").conseil


def test_un_refus_porte_ce_qui_a_ete_tente(con_sqlite):
    refus = refus_de(con_sqlite, "SELECT email FROM salaires, clients")
    assert (refus.tables, refus.colonnes_masquees) == (("salaires", "clients"), ("clients.email",))


def test_le_message_suit_la_langue_de_chaque_appel(con_sqlite):
    with en_langue("en"):
        assert "is not allowed" in refus_de(con_sqlite, "SELECT * FROM salaires").message
    assert "n'est pas autorisée" in refus_de(con_sqlite, "SELECT * FROM salaires").message


def test_analyser_decide_sans_executer(con_sqlite):
    decision = garde_fous.analyser(con_sqlite, "SELECT nom, json_extract('', 'x') FROM clients")
    assert (decision.tables, decision.colonnes_masquees) == (("clients",), ("clients.nom",))


def test_les_parametres_sont_lies(con):
    sql = """SELECT count(*) AS n, ':ville' AS t FROM clients
        WHERE ville IN (:ville, :piege) AND date_inscription < :fin AND id > 1-:n AND :oui"""
    piege = "Paris'; DROP TABLE clients; --\\"
    valeurs = {"ville": "Rennes", "piege": piege, "fin": date(2026, 1, 1), "n": -1.5, "oui": True}
    execution = executer_en_detail(con, sql, parametres=valeurs)
    ((nombre, texte),) = execution.resultat["lignes"]
    assert (nombre > 0, texte) == (True, ":ville")
    assert "DROP" not in execution.sql_execute
    assert lignes_de(con, execution.requete) == [[nombre, texte]]


def test_un_parametre_repete_reste_le_meme(con):
    sql = "SELECT id > :n, count(*) FROM produits WHERE id <= :m GROUP BY id > :n ORDER BY 1"
    assert lignes_de(con, sql, parametres={"n": 2, "m": 3}) == [[False, 2], [True, 1]]


@pytest.mark.parametrize("valeur", [float("nan"), "a\x00", ["liste"]])
def test_un_parametre_inutilisable_est_refuse(con_sqlite, valeur):
    assert refus_de(con_sqlite, "SELECT :p", parametres={"p": valeur}).code == "parametre_invalide"


@pytest.mark.parametrize(
    ("sql", "positions"),
    [
        ("SELECT 6318, count(*), sum(1), max(7), 2 * 3 FROM clients", (0, 3, 4)),
        ("WITH t AS (SELECT 6318 AS x, id FROM clients) SELECT id, x + 1 FROM t", (1,)),
        ("SELECT (SELECT 5), (SELECT max(id) FROM clients), * FROM (VALUES (1))", (0, 2)),
        ("SELECT count(*), sum(x) FROM (SELECT 1 AS x UNION ALL SELECT 2)", (0, 1)),
        ("SELECT 1, 2 UNION ALL SELECT 3, id FROM clients", (0,)),
        ("SELECT EXISTS (SELECT 1 FROM clients), row_number() OVER () FROM produits", ()),
    ],
)
def test_les_colonnes_constantes_sont_reperees(con_sqlite, sql, positions):
    assert executer_en_detail(con_sqlite, sql).positions_constantes == positions


@pytest.mark.parametrize(
    ("sql", "code"),
    [
        ("SELECT sum(statut = 'annulee') / count(*) FROM commandes", "division_entiere"),
        (
            "WITH t AS (SELECT count(*) n FROM clients) SELECT 100 * n / 7 FROM t",
            "division_entiere",
        ),
        ("SELECT 100.0 * sum(quantite) / count(*) FROM lignes_commande", None),
        ("SELECT CAST(id AS REAL) / 2, id / 10 * 10, (id + 2) / 3 FROM clients", None),
        (f"SELECT count(o.id) FROM {LIGNES}", "somme_gonflee"),
        (f"SELECT sum(CASE WHEN statut = 'livree' THEN 1 END) FROM {LIGNES}", "somme_gonflee"),
        (
            f"WITH t AS (SELECT o.id, quantite FROM {LIGNES}) SELECT count(id) FROM t",
            "somme_gonflee",
        ),
        (
            f"WITH t AS (SELECT o.id FROM {LIGNES}) SELECT count(id) FROM (SELECT * FROM t) u",
            "somme_gonflee",
        ),
        (f"WITH t AS (SELECT o.id, quantite FROM {LIGNES}) SELECT sum(quantite) FROM t", None),
        (f"WITH t AS (SELECT DISTINCT o.id FROM {LIGNES}) SELECT count(id) FROM t", None),
        (f"SELECT count(DISTINCT o.id), count(*), sum(quantite) FROM {LIGNES}", None),
        (f"SELECT sum(quantite * p.prix) FROM {LIGNES} JOIN produits p ON p.id = produit_id", None),
        (
            "SELECT sum(prix) FROM produits p JOIN (SELECT produit_id, count(*) n"
            " FROM lignes_commande GROUP BY 1) t ON t.produit_id = p.id",
            None,
        ),
        ("SELECT ville, count(*) FROM clients GROUP BY region", "colonne_non_groupee"),
        ("SELECT ville, count(*) FROM clients", "colonne_non_groupee"),
        (f"SELECT statut, count(*) FROM {LIGNES} GROUP BY l.commande_id", None),
        ("SELECT nom, max(prix) FROM produits", None),
        ("SELECT upper(ville), count(*) FROM clients GROUP BY upper(ville)", None),
        ("SELECT CAST(date_commande AS DATE) FROM commandes", "conversion_en_date"),
        ("SELECT id FROM commandes WHERE statut IN ('livree', 'perdue')", "valeur_absente"),
        ("SELECT id FROM commandes WHERE statut = 'livree' AND id < 0", None),
    ],
)
def test_une_erreur_muette_est_signalee(con_sqlite, sql, code):
    codes = [un.code for un in executer_en_detail(con_sqlite, sql).avertissements]
    assert codes == ([code] if code else [])


def test_une_valeur_mal_ecrite_est_corrigee(con):
    sql = "SELECT count(*) / 2 FROM (SELECT statut AS s FROM commandes) t WHERE s = 'Livrée'"
    messages = {un.code: un.message for un in executer_en_detail(con, sql).avertissements}
    assert messages["valeur_absente"].endswith("Vouliez-vous dire 'livree' ?")
    assert ("division_entiere" in messages) == (con.dialecte != "duckdb")


@pytest.mark.parametrize("moteur", ["duckdb", "postgres"])
def test_chaque_type_devient_du_json(moteur, creer):
    base = creer(
        moteur,
        """CREATE TABLE t AS SELECT 19.90::DECIMAL(5, 2) a, DATE '2026-03-01' b,
            TIMESTAMP '2026-03-01 10:30' c, INTERVAL '3 days 4 hours' d, 'ab'::BYTEA e,
            ARRAY[1.5, 2] f, 'NaN'::FLOAT g, TIME '10:30' h, true i, 'Crème' j, 7::DECIMAL(9) k,
            '{"a": 1}'::JSON l, TIMESTAMPTZ '2026-03-01 10:30+00' m, 'infinity'::DATE n""",
    )
    (ligne,) = executer(garde_fous.connecter(base, Politique(["t"])), "SELECT * FROM t")["lignes"]
    assert ligne[:11] == [
        *(19.9, "2026-03-01", "2026-03-01T10:30:00", "3 days 04:00:00", "\\x6162"),
        *([1.5, 2], None, "10:30:00", True, "Crème", 7),
    ]
    assert json.loads(json.dumps(ligne, allow_nan=False)) == ligne


def test_un_export_de_cent_mille_lignes_passe(con):
    sql = "SELECT o.*, c.* FROM commandes o, clients c"
    resultat = executer_en_detail(con, sql, lignes_max=10**6).resultat
    assert (len(resultat["lignes"]), resultat["tronque"]) == (100_000, True)


def test_un_resultat_trop_lourd_est_coupe_ou_refuse(con_sqlite):
    execution = executer_en_detail(con_sqlite, "SELECT printf('%.*c', 900000, 'x') FROM produits")
    assert (len(execution.resultat["lignes"]), execution.resultat["tronque"]) == (2, True)
    assert execution.avertissements[0].code == "resultat_coupe"
    assert refus_de(con_sqlite, "SELECT printf('%.*c', 9000000, 'x')").code == "resultat_trop_grand"


def test_chaque_code_est_explique_et_employe():
    page = (RACINE / "docs" / "sql-guard.md").read_text(encoding="utf-8")
    code = "".join(f.read_text(encoding="utf-8") for f in (RACINE / "garde_fous").rglob("*.py"))
    assert set(re.findall(r'RequeteRefusee\(\s*"(\w+)"', code)) == set(garde_fous.CODES_REFUS)
    avertissements = re.findall(r'(?:Avertissement|\.avertir)\(\s*"(\w+)"', code)
    assert [c for c in (*garde_fous.CODES_REFUS, *avertissements) if f"| `{c}` |" not in page] == []
