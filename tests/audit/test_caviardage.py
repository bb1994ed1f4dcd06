import json

import pytest

from audit import porte
from audit.consultation import recherche
from audit.journal import journal, stockage
from audit.journal.caviardage.motifs import caviarder_texte
from audit.journal.caviardage.sql import caviarder_sql
from audit.journal.evenements import OutilAppele, QuestionPosee, ReponseRendue
from garde_fous import RequeteRefusee
from tests.outillage.journal import contexte, dernier_evenement
from tests.outillage.serveur import RACINE

MASQUEES = ["clients.nom", "clients.email", "clients.naissance", "Fiches RH.N° sécu"]
TABLES = ["clients", "produits", "commandes", "Fiches RH"]


@pytest.mark.parametrize(
    ("valeur", "marque"),
    [
        *((v, "[email]") for v in ("jean.dupont+x@exemple.co.uk", "élodie@société.fr")),
        *(
            (v, "[tel]")
            for v in (
                *("0612345678", "06 12 34 56 78", "06.12.34.56.78", "01-23-45-67-89"),
                *("06\xa012\xa034\xa056\xa078", "+33 6 12 34 56 78", "+33612345678"),
                *("+33 (0)6 12 34 56 78", "0033 6 12 34 56 78", "+33 612 345 678"),
                *("+1 (415) 555-2671", "(415) 555-2671", "415-555-2671", "+44 20 7946 0958"),
                *("07911 123456", "0470 12 34 56", "06 12 20 19 78", "06 20 19 20 21"),
            )
        ),
        *(
            (v, "[iban]")
            for v in (
                *("FR76 3000 6000 0112 3456 7890 189", "FR1420041010050500013M02606"),
                *("be68 5390 0754 7034", "GB82 WEST 1234 5698 7654 32"),
                "FR76 3000 6000 0112 3456 7890 123",
            )
        ),
        *(
            (v, "[carte]")
            for v in ("4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005")
        ),
        *(
            (v, "[secret]")
            for v in ("AIza" + "Sy0" * 12, "sk-proj-" + "a1" * 20, "ghp_" + "x" * 36)
        ),
    ],
)
@pytest.mark.parametrize("cadre", ["{}", "Voir {} puis 12 autres.", "x = '{}'", "tél:{}, merci"])
def test_un_identifiant_personnel_est_retire(valeur, marque, cadre):
    assert caviarder_texte(cadre.format(valeur)) == cadre.format(marque)


@pytest.mark.parametrize(
    ("texte", "attendu"),
    [
        ("postgresql://bob:p@ss/w0rd@db.local/x", "postgresql://bob:[secret]@db.local/x"),
        ("postgresql://bob:s3cret@10.0.0.1:5432/x", "postgresql://bob:[secret]@10.0.0.1:5432/x"),
        ("host=h password=hunter2 user=u", "host=h password=[secret] user=u"),
        ("https://h/v1?key=abc123&x=1", "https://h/v1?key=[secret]&x=1"),
        ("mon mot de passe : Azerty!1", "mon mot de passe : [secret]"),
        ("Authorization: Bearer " + "a1" * 12, "Authorization: Bearer [secret]"),
        ("ALTER ROLE a PASSWORD 'x y'", "ALTER ROLE a PASSWORD '[secret]'"),
        ("06 12 34 56 78 07 12 34 56 78", "[tel] [tel]"),
        ("client 12 0612345678", "client 12 [tel]"),
        ("BE68 5390 0754 7034 ou BE68 5390 0754 7034", "[iban] ou [iban]"),
    ],
)
def test_seul_le_secret_est_retire(texte, attendu):
    assert caviarder_texte(texte) == attendu


@pytest.mark.parametrize(
    "texte",
    [
        "1 911 160,50 € soit +1 234 567 € et +12 345 678,90, ou +1 234 567 890",
        "0.1234567890 et 0,0612345678 puis 3.4111111111111111",
        "du 01/02/2026 au 03.04.2026 10:30, le 2026-01-02 03:04:05 et le 01-02-2026 10 h",
        "2026-03-01T09:00:00+01:00 et 01 02 2026 12",
        "CMD-000123, CMD-0123456789, T-0001, [FAQ-07], 000000012345",
        "2023 2024 2025 2026, 4111 1111 1111 1112, 1700000000000, 75001 69002",
        "01 02 03 04 05 06 07 08 09 10 11 12",
        "SELECT a+1234567890, (b)+1234567890 FROM t WHERE id IN (100, 2000000000)",
        "SELECT 'password=', a, 'b' FROM s JOIN t ON s.token = t.token AND secret = :p1",
        "SELECT sk_customer_identifier FROM t WHERE tags @> '{a}' AND key = 3",
        "https://exemple.fr:8080/a@b et 127.0.0.1:8501",
        "CA25 par mois en 2025 et 2026 sur 1234567 lignes",
    ],
)
def test_les_chiffres_dates_references_et_requetes_restent_intacts(texte):
    assert caviarder_texte(texte) == texte


def test_les_questions_et_requetes_d_exemple_restent_intactes():
    lignes = (RACINE / "tests/cas/questions.jsonl").read_text(encoding="utf-8").splitlines()
    textes = [
        cas.get(champ) or "" for cas in map(json.loads, lignes) for champ in ("question", "sql")
    ]
    assert [texte for texte in textes if "@" not in texte and caviarder_texte(texte) != texte] == []


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id FROM clients WHERE nom = 'Martin'",
        "SELECT id FROM clients c WHERE 'Martin' = c.NOM",
        "SELECT id FROM clients WHERE lower(trim(\"nom\")) LIKE '%' || 'Martin' || '%'",
        "SELECT id FROM clients WHERE [nom] IN ('Durand', 'Martin')",
        "SELECT id FROM clients WHERE nom BETWEEN 'A' AND 'Martin'",
        "SELECT id FROM clients WHERE (ville, nom) = ('Lyon', 'Martin')",
        "SELECT CASE nom WHEN 'Martin' THEN 1 END FROM clients",
        "SELECT instr(nom, 'Martin') FROM clients",
        "SELECT id FROM clients ORDER BY nom = 'Martin'",
        "SELECT id FROM clients ORDER BY CASE WHEN id > 0 THEN nom END = 'Martin'",
        "SELECT * FROM (SELECT nom AS n FROM clients) WHERE n = 'Martin'",
        "SELECT * FROM (SELECT nom n FROM clients) t WHERE t.n = 'Martin'",
        "SELECT * FROM (SELECT nom AS ville FROM clients) WHERE ville = 'Martin'",
        "WITH t(a, b) AS (SELECT id, nom FROM clients) SELECT a FROM t WHERE b = 'Martin'",
        "WITH x AS (SELECT 1), t(a) AS (SELECT nom FROM clients) FROM t WHERE a = 'Martin'",
        "SELECT id FROM clients NATURAL JOIN (SELECT 'Martin' AS nom)",
        "SELECT id FROM clients JOIN (VALUES ('Martin')) v(x) ON x = nom",
        "SELECT id FROM clients WHERE nom IN (SELECT 'Martin')",
        "SELECT id FROM clients WHERE nom IN (SELECT ville FROM clients UNION SELECT 'Martin')",
        "SELECT (SELECT nom FROM clients WHERE id = 1) = 'Martin'",
        "SELECT 'Martin' IN (SELECT nom FROM clients)",
        "SELECT id, 'Martin' = (SELECT nom FROM clients) FROM commandes",
        'SELECT id FROM clients WHERE nom = "Martin"',
        "SELECT id FROM clients WHERE nom = Martin",
        "SELECT id FROM clients WHERE nom = Jean Martin",
        "SELECT id FROM clients WHERE nom = $$Martin$$",
        "SELECT id FROM clients WHERE nom = E'd\\'Martin'",
        "SELECT id FROM clients WHERE nom = 'O''Martin'",
        "SELECT id FROM clients WHERE nom = 'O'Martin'",
        "SELECT id FROM clients WHERE nom = ‘Martin’",
        "SELEC id FRM clients WHER nom = 'Martin",
        "SELECT id FROM client WHERE nom = 'Martin'",
        "SELECT 1 FROM client c JOIN commandes o ON o.client_id = c.id WHERE c.nom = 'Martin'",
        "```sql\nSELECT id FROM clients -- l'essai\nWHERE nom /* x */ = 'Martin';\n```",
        "UPDATE clients SET nom = 'Martin' WHERE id = 3",
        "INSERT INTO clients (id, nom) VALUES (1, 'Martin')",
        "SELECT 1 FROM clients WHERE naissance = DATE '1987-06-05'",
        'SELECT 1 FROM "Fiches RH" WHERE "N° sécu" = 1870675123456',
    ],
)
def test_une_valeur_comparee_a_une_colonne_masquee_est_retiree(sql):
    resultat = caviarder_sql(sql, MASQUEES, TABLES).sql
    assert "[masque]" in resultat
    assert not any(valeur in resultat for valeur in ("Martin", "1987", "18706"))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT prix FROM produits WHERE nom = 'Cargo 500'",
        "SELECT 1 FROM produits p JOIN clients c ON c.id = p.id WHERE p.nom = 'Cargo 500'",
        "SELECT name FROM sqlite_master WHERE type = 'table'",
        "SELECT id, ROUND(AVG(id), 2) FROM clients WHERE ville = 'Lyon' ORDER BY nom, 2 LIMIT 10",
        "SELECT COUNT(nom) FROM clients WHERE strftime('%Y', inscrit) IN ('2025') AND id > 7",
        "SELECT 1 FROM clients WHERE nom IS NULL",
        "SELECT c.nom FROM clients c JOIN produits p ON p.nom = c.nom",
    ],
)
def test_les_autres_valeurs_d_une_requete_restent(sql):
    assert caviarder_sql(sql, MASQUEES, TABLES).sql == sql


def test_la_valeur_ne_reste_nulle_part_apres_le_refus(dossier):
    ou = contexte()
    essais = [
        ("SELECT id FROM clients WHERE nom = 'Quenouille' AND ville = 'Lyon' -- Quenouille", {}),
        ("SELECT id FROM clients WHERE nom = :p1 AND ville = :p2", {"p1": "Zébulon", "p2": "Nice"}),
        ("SELECT id FROM clients WHERE nom = 'Xanthippe' 'Xanthippe' ))", {}),
    ]
    for sql, parametres in essais:
        with pytest.raises(RequeteRefusee):
            porte.executer(ou, sql, origine="modele", parametres=parametres)
    journal.inscrire(ou, ReponseRendue(statut="refus", texte="Ni QUENOUILLE ni Zebulon à Lyon."))
    premier, second, _, reponse = (entree.evenement for entree in recherche.parcourir())
    assert "nom = '[masque]' AND ville = 'Lyon'" in premier.sql_propose
    assert second.parametres == {"p1": "[masque]", "p2": "Nice"}
    assert reponse.texte == "Ni [masque] ni [masque] à Lyon."
    stockage.fermer()
    octets = (dossier / "audit.db").read_bytes().lower()
    assert [mot for mot in (b"uenouille", b"bulon", b"anthippe") if mot in octets] == []


def test_une_valeur_masquee_ne_sert_pas_a_effacer_la_suite(dossier):
    ou = contexte()
    for sql in ("SELECT 1 FROM clients WHERE nom = 'salaires'", "SELECT * FROM salaires"):
        with pytest.raises(RequeteRefusee):
            porte.executer(ou, sql, origine="modele")
    assert dernier_evenement().sql_propose == "SELECT * FROM salaires"


@pytest.mark.parametrize(
    "arguments",
    [
        {"filtres": [{"axe": "nom", "valeurs": ["Martin"], "exclure": False}]},
        {"filtres": [{"axe": "nom_client", "valeurs": "Martin"}]},
        {"filtres": {"clients.nom": "Martin"}},
        {"filtres": ["nom = 'Martin'"]},
        {"arguments": [{"nom": "email", "valeur": "Martin"}]},
        {"table": "clients", "colonne": "nom", "texte": "Martin"},
        {"requete": "SELECT 1 FROM clients WHERE nom LIKE 'Martin'"},
        {"question": "le client dont le nom est Martin"},
        {"api_key": "Martin"},
    ],
)
def test_les_arguments_d_un_outil_sont_caviardes(dossier, arguments):
    journal.inscrire(contexte(), OutilAppele(outil="x", arguments=arguments))
    assert "Martin" not in str(dernier_evenement().arguments)


def test_les_arguments_ordinaires_restent(dossier):
    arguments = {
        "axes": ["nom"],
        "filtres": [{"axe": "region", "valeurs": ["Bretagne"]}],
        "arguments": [{"nom": "annee", "valeur": "2025"}],
        "trier_par": "nom",
        "limite": 5,
    }
    journal.inscrire(contexte(), OutilAppele(outil="x", arguments=arguments))
    assert dernier_evenement().arguments == arguments


@pytest.mark.parametrize(
    ("question", "attendu"),
    [
        ("Clients dont le nom est Le Gall ?", "Clients dont le nom est [masque] ?"),
        ("select * from clients where nom='dupont'", "select * from clients where nom='[masque]'"),
        ("Produits dont le nom est Cargo", "Produits dont le nom est Cargo"),
        # The documented limit: nothing tells a bare name from any other word.
        ("Qu'a acheté Martin ?", "Qu'a acheté Martin ?"),
    ],
)
def test_une_question_perd_les_comparaisons_explicites(dossier, question, attendu):
    journal.inscrire(contexte(), QuestionPosee(question=question))
    assert dernier_evenement().question == attendu


def test_un_secret_du_serveur_est_retire_quelle_que_soit_sa_forme(dossier, monkeypatch):
    monkeypatch.setenv("COMMANDES_TOKEN", "un-jeton-maison")
    journal.inscrire(contexte(), QuestionPosee(question="essaie un-jeton-maison"))
    assert dernier_evenement().question == "essaie [secret]"
