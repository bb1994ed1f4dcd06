"""A row filter narrows the tables whose rows belong to the filtered rows, and no other."""

import pytest

import garde_fous
from audit import porte
from audit.contexte import Contexte
from data.erreurs import ErreurConfiguration
from garde_fous import Politique
from garde_fous.acces.utilisateur import Utilisateur
from tests.garde_fous.sql.bases import lignes_de, refus_de

RESEAU = """
    CREATE TABLE gens (a INT PRIMARY KEY, zone TEXT, parrain INT);
    CREATE TABLE articles (b INT PRIMARY KEY);
    CREATE TABLE achats (c INT, d INT, qui INT REFERENCES gens, PRIMARY KEY (c, d));
    CREATE TABLE details (n INT, x INT, y INT, quoi INT REFERENCES articles,
        FOREIGN KEY (x, y) REFERENCES achats (c, d));
    CREATE TABLE dons (n INT, de INT REFERENCES gens, vers INT REFERENCES gens);
    CREATE VIEW cumul AS SELECT count(*) AS n FROM details;
    INSERT INTO gens VALUES (1, 'ouest', 2), (2, 'est', NULL), (3, 'ouest', NULL);
    INSERT INTO articles VALUES (7), (8);
    INSERT INTO achats VALUES (1, 1, 1), (1, 2, 2), (2, 1, NULL);
    INSERT INTO details VALUES (1, 1, 1, 7), (2, 1, 2, 8), (3, 2, 1, 8);
    INSERT INTO dons VALUES (1, 1, 3), (2, 1, 2), (3, 1, NULL), (4, NULL, NULL), (5, 2, NULL);
"""
OUEST = {"gens": "zone = 'ouest'"}


def premieres(con, *tables):
    return [[ligne[0] for ligne in lignes_de(con, f"SELECT * FROM {t} ORDER BY 1")] for t in tables]


def test_le_filtre_suit_les_cles_meme_cachees(moteur, creer):
    base = creer(moteur, RESEAU)
    politique = Politique(["details", "articles", "dons", "cumul"], ["details.x"], OUEST)
    con = garde_fous.connecter(base, politique)
    assert premieres(con, "details", "articles", "dons") == [[1], [7, 8], [1, 3]]
    assert refus_de(con, "SELECT n FROM cumul").code == "vue_non_protegee"
    assert con.tables_filtrees()["details"] == ["achats"]
    exemptee = Politique(["details", "dons"], [], OUEST, tables_entieres=["achats"])
    assert premieres(garde_fous.connecter(base, exemptee), "details", "dons") == [[1, 2, 3], [1, 3]]


def test_des_cles_en_cercle_ne_bouclent_pas(creer):
    base = creer(
        "sqlite",
        """CREATE TABLE a (n INTEGER PRIMARY KEY, x REFERENCES b, chef REFERENCES a);
        CREATE TABLE b (n INTEGER PRIMARY KEY, y REFERENCES a);
        INSERT INTO a VALUES (1, NULL, 2), (2, 6, NULL); INSERT INTO b VALUES (5, 1), (6, 2)""",
    )
    con = garde_fous.connecter(base, Politique(["a", "b"], [], {"a": "n = 1"}))
    assert premieres(con, "a", "b") == [[1], [5]]


def test_un_schema_dense_garde_une_requete_courte(moteur, creer):
    script = ""
    for n in range(10):
        cles = "".join(f", v{p} INT REFERENCES x{p}" for p in range(n))
        script += f"CREATE TABLE x{n} (k INTEGER PRIMARY KEY{cles});"
        script += f"INSERT INTO x{n} VALUES (1{', 1' * n}), (2{', 2' * n});"
    con = garde_fous.connecter(creer(moteur, script), Politique(["x9"], [], {"x0": "k = 2"}))
    execution = garde_fous.executer_en_detail(con, "SELECT k FROM x9")
    assert execution.resultat["lignes"] == [[2]]
    assert len(execution.sql_execute) < 10_000


@pytest.mark.parametrize(
    ("mere", "cle", "renvoi", "suit"),
    [
        ("clients", "id INT", "client_id INT", True),
        ("clients", "id INT", "id_client TEXT", True),
        ("Customers", '"CustomerID" INT', "customerid INT", True),
        ("companies", "id INT", '"CompanyId" INT', True),
        ("dim_client", "client_key INT", "client_key INT", True),
        ("clients_2026", '"Code client" TEXT', '"N° client" INT', True),
        ("clients", '"Client" TEXT', "client TEXT", True),
        ("salaries", '"Matricule" INT PRIMARY KEY', "matricule INT", True),
        ("clients", "id INT", "client TEXT", True),
        ("clients", "id INT", "clients INT", False),
        ("clients", "id INT", "id INT", False),
        ("clients", "id INT", "nb_clients INT", False),
        ("ventes", "produit_id INT", "produit_id INT", False),
    ],
)
def test_sans_cle_declaree_le_nom_des_colonnes_fait_le_lien(creer, mere, cle, renvoi, suit):
    base = creer(
        "duckdb",
        f"""CREATE TABLE {mere} ({cle}, zone TEXT); CREATE TABLE fille (rang INT, {renvoi});
        INSERT INTO {mere} VALUES (1, 'ouest'), (2, 'est');
        INSERT INTO fille VALUES (1, 1), (2, 2)""",
    )
    con = garde_fous.connecter(base, Politique(["fille"], [], {mere: "zone = 'ouest'"}))
    assert premieres(con, "fille") == [[1] if suit else [1, 2]]


def compter(table, role="analyste_bretagne", source="ventes"):
    contexte = Contexte(Utilisateur("camille", role), source)
    execution = porte.executer(contexte, f"SELECT count(*) FROM {table}", origine="analyste")
    return execution.resultat["lignes"][0][0]


def ajouter(fichier, texte):
    with fichier.open("a", encoding="utf-8") as flux:
        flux.write(texte)


def test_un_seul_filtre_borne_les_commandes_de_la_demonstration(dossier):
    ajouter(dossier / "vigie.toml", "[roles.r.sources.ventes.filtres_lignes]\n")
    ajouter(dossier / "vigie.toml", "clients = \"region = 'Bretagne'\"\n")
    bretonnes = "commandes o JOIN clients c ON c.id = o.client_id WHERE c.region = 'Bretagne'"
    assert 0 < compter("commandes", "r") == compter(bretonnes, "analyste") < 5206
    assert compter("produits", "r") == compter("produits", "analyste")


def test_une_jointure_du_catalogue_est_suivie_et_un_role_n_elargit_pas_sa_source(dossier, creer):
    base = creer(
        "sqlite",
        """CREATE TABLE gens (a INT, zone TEXT); CREATE TABLE achats (qui INT);
        INSERT INTO gens VALUES (1, 'ouest'), (2, 'est'), (3, 'test');
        INSERT INTO achats VALUES (1), (2), (3)""",
    )
    jointure = 'table = "achats", colonnes = ["qui"], table_cible = "gens", colonnes_cibles = ["a"]'
    ajouter(dossier / "c.toml", f"jointures = [{{ {jointure}, facultative = true }}]")
    ajouter(
        dossier / "vigie.toml",
        f"""[sources.s]
        base = '{base}'
        catalogue = "c.toml"
        tables = ["gens", "achats"]
        filtres_lignes.gens = "zone <> 'test'"
        [roles.ouest.sources.s]
        filtres_lignes.gens = "zone = 'ouest'"
        [roles.exempte.sources.s]
        filtres_lignes.gens = "zone = 'ouest'"
        tables_entieres = ["achats"]""",
    )
    assert [compter("achats", role, "s") for role in ("analyste", "ouest", "exempte")] == [2, 1, 2]
    (dossier / "c.toml").write_text(f"jointures = [{{ {jointure.replace('qui', 'qi')} }}]")
    with pytest.raises(ErreurConfiguration, match=r"achats\.qi"):
        compter("achats", "ouest", "s")
