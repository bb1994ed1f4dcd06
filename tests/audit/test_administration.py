import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from audit import porte
from audit.administration import bases, imports, jumelles, politiques, retours
from audit.consultation import recherche
from audit.contexte import Contexte
from audit.journal.stockage import StockageIndisponible
from data import edition
from data.configuration import Restriction, configuration
from data.erreurs import ErreurConfiguration, ErreurVigie, Refus
from data.importation import depot
from data.sources import noms_des_sources
from garde_fous.acces.utilisateur import Utilisateur
from tests.garde_fous.sql.bases import nouvelle_base
from tests.outillage.fichiers import classeur, lecture

pytestmark = pytest.mark.usefixtures("dossier")

CLIENTS = "Nom;Contact;C.A. net\nLéa;lea@exemple.fr;19,90\nNoé;noe@exemple.fr;5,05\n"


def sur(source="crm", role="administrateur"):
    return Contexte(Utilisateur("camille", role), source)


def importer(contenu=CLIENTS, nom="clients.csv", masquer=(), source="crm"):
    return imports.importer(sur(source), [lecture(contenu, nom)], masquer)


def lignes(requete, source="crm", role="analyste"):
    return porte.executer(sur(source, role), requete, origine="analyste").resultat["lignes"]


def changements():
    return [e.evenement for e in recherche.parcourir() if e.evenement.type == "politique"]


def regler(source="crm", **champs):
    avant = politiques.regles_de(configuration(), source)
    politiques.modifier_source(sur(source), avant, avant.model_copy(update=champs))


def etat(dossier):
    fichiers = [dossier / "vigie.toml", *dossier.glob("sources/**/*.duckdb")]
    return {fichier: fichier.read_bytes() for fichier in fichiers}


def test_un_import_s_interroge_masque_et_journalise():
    rapport = importer()
    assert lignes("SELECT * FROM clients") == [["Léa", None, 19.9], ["Noé", None, 5.05]]
    assert lignes('SELECT sum("C.A. net") FROM clients') == [[24.95]]
    assert "peut-être personnelles : clients.Nom" in rapport.remarques[-1].texte
    _annonce, evenement = changements()
    assert evenement.apres["colonnes_masquees"] == ["clients.Contact"]
    assert evenement.apres["lignes"] == {"clients": 2}


def test_reimporter_garde_les_autres_tables_et_les_masques():
    importer(masquer=["nom", "clients.C.A. net"])
    importer("a;b\n1;2", "stock.csv")
    assert lignes("SELECT count(*) FROM clients") == [[2]]
    importer("NOM;Contact;C.A. net;Ville;Tél\nZoé;aucun;3;Évry;06 12 34 56 78")
    assert lignes("SELECT * FROM clients") == [[None, None, None, "Évry", None]]
    assert lignes("SELECT * FROM stock") == [[1, 2]]


def test_une_table_cachee_le_reste():
    importer()
    regler(tables=[])
    importer()
    with pytest.raises(Refus):
        lignes("SELECT * FROM clients")


def test_les_masques_precedent_les_donnees(monkeypatch):
    importer("Nom;Contact\nLéa;aucun")
    publication, en_vigueur = depot.publication, []

    def observer(*arguments, **options):
        en_vigueur.extend(configuration().sources["crm"].colonnes_masquees)
        return publication(*arguments, **options)

    monkeypatch.setattr(depot, "publication", observer)
    importer()
    assert en_vigueur == ["clients.Contact"]


def test_un_masque_ou_un_filtre_sans_objet_arrete_l_import(dossier):
    importer()
    regler(filtres_lignes={"clients": "Nom <> 'Noé'"})
    avant = etat(dossier)
    with pytest.raises(ErreurVigie, match=r"« clients\.Contact » manque"):
        importer(CLIENTS.replace("Contact", "Coordonnées"))
    with pytest.raises(ErreurConfiguration, match="clients"):
        importer(CLIENTS.replace("Nom", "Prénom"))
    with pytest.raises(ErreurVigie, match="Aucune colonne ne s'appelle « Nomm »"):
        importer(masquer=["Nomm"])
    assert etat(dossier) == avant


@pytest.mark.parametrize("ecritures_reussies", [0, 1])
def test_un_disque_plein_laisse_la_source_intacte(dossier, monkeypatch, ecritures_reussies):
    importer("Nom;Contact\nLéa;aucun")
    avant, remplacer, appels = etat(dossier), edition.remplacer_texte, []

    def saturer(*arguments):
        appels.append(arguments)
        if len(appels) == ecritures_reussies + 1:
            raise OSError(28, "No space left on device")
        remplacer(*arguments)

    monkeypatch.setattr(edition, "remplacer_texte", saturer)
    with pytest.raises(ErreurVigie, match="No space left"):
        imports.importer(sur(), [lecture(CLIENTS, "clients.csv"), lecture("a;b\n1;2")])
    assert etat(dossier) == avant
    assert [evenement.action for evenement in changements()] == [
        *("preparation", "import"),
        *("preparation", "echec"),
    ]


def test_sans_journal_rien_ne_change(dossier):
    (dossier / "audit.db").mkdir()
    avant = etat(dossier)
    with pytest.raises(StockageIndisponible):
        importer()
    with pytest.raises(StockageIndisponible):
        regler("ventes", colonnes_masquees=[])
    assert etat(dossier) == avant


def test_des_imports_simultanes_ne_perdent_rien():
    with ThreadPoolExecutor(4) as fils:
        list(fils.map(lambda n: importer(f"a;b\n{n};x", f"t{n}.csv"), range(4)))
    assert lignes("SELECT t0.a + t1.a + t2.a + t3.a FROM t0, t1, t2, t3") == [[6]]


def test_une_feuille_ne_remplace_pas_celle_d_un_autre_classeur():
    octets = classeur(Ventes=[["a"], [1]], Achats=[["b"], [2]])
    for nom in ("nord.xlsx", "sud.xlsx", "nord.xlsx", "sud.xlsx"):
        importer(octets, nom)
    assert configuration().sources["crm"].tables == ["ventes", "achats", "sud_ventes", "sud_achats"]


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("ventes", "source_externe"),
        ("VENTES", "nom_pris"),
        ("../x", "nom_invalide"),
        ("", "nom_invalide"),
    ],
)
def test_le_nom_de_la_source_est_controle(source, code):
    with pytest.raises(ErreurVigie) as erreur:
        importer(source=source)
    assert erreur.value.code == code


def test_l_apercu_est_masque_et_journalise():
    importer(masquer=["Nom"])
    apercu = imports.apercevoir(sur(), [lecture(CLIENTS, "clients.csv")])
    assert [ligne[:2] for ligne in apercu.extraits["clients"]] == [(None, None)] * 2
    assert changements()[-1].action == "apercu"


@pytest.mark.parametrize(
    "action",
    [
        lambda contexte: imports.importer(contexte, [lecture(CLIENTS)]),
        lambda contexte: imports.apercevoir(contexte, [lecture(CLIENTS)]),
        lambda contexte: bases.enregistrer_fichier(contexte, None),
        lambda contexte: bases.ajouter_serveur(contexte, "X"),
        bases.retirer_source,
        retours.restaurer,
        retours.contenu,
        lambda contexte: retours.supprimer_table(contexte, "clients"),
        lambda contexte: politiques.ouvrir_au_role(contexte, "analyste", []),
        politiques.inventaire,
        politiques.tables_permises,
        politiques.privileges,
        lambda contexte: politiques.modifier_source(contexte, None, None),
        lambda contexte: politiques.modifier_role(contexte, "analyste", None, None),
        lambda contexte: politiques.creer_role(contexte, "x", "", []),
        lambda contexte: politiques.apercu_du_role(contexte, "administrateur", None),
    ],
)
def test_seul_un_administrateur_agit(action):
    with pytest.raises(Refus):
        action(sur("ventes", "analyste"))
    assert [e.evenement.code for e in recherche.parcourir()] == ["acces_refuse"]


def test_une_base_s_enregistre_avec_les_tables_du_jour(tmp_path):
    base = tmp_path / "l'été.db"
    with closing(sqlite3.connect(base, isolation_level=None)) as connexion:
        connexion.executescript(
            """CREATE TABLE "Mes clients" (id INTEGER, contact TEXT, photo BLOB);
            INSERT INTO "Mes clients" VALUES (1, 'lea@exemple.fr', x'00ff');
            CREATE VIEW annuaire AS SELECT id, contact FROM "Mes clients";"""
        )
        rapport = bases.enregistrer_fichier(sur(), base)
        connexion.execute("CREATE TABLE paies (montant)")
    assert {table.nom: table.lignes for table in rapport.tables} == {
        "Mes clients": 1,
        "annuaire": 1,
    }
    rapport = bases.enregistrer_fichier(sur(), base)
    assert rapport.masques == ["Mes clients.contact", "annuaire.contact"]
    assert "paies" not in [table.nom for table in rapport.tables]
    assert "restent cachées : paies" in rapport.remarques[0].texte
    assert lignes("SELECT * FROM annuaire") == [[1, None]]
    with pytest.raises(Refus):
        lignes("SELECT * FROM paies")
    bases.retirer_source(sur())
    assert base.exists()


def test_le_journal_ne_devient_pas_une_source(dossier):
    importer()
    with pytest.raises(ErreurVigie, match="journal d'audit"):
        bases.enregistrer_fichier(sur("journal"), dossier / "audit.db")


@pytest.mark.parametrize("saisie", ["postgresql://moi:secret@base/x", "ABSENTE", "AUTRE"])
def test_un_serveur_se_donne_par_sa_variable(saisie, monkeypatch):
    monkeypatch.setenv("AUTRE", "secret")
    with pytest.raises(ErreurVigie) as erreur:
        bases.ajouter_serveur(sur(), saisie)
    assert erreur.value.code == "variable"
    assert "secret" not in str(erreur.value)


def test_une_politique_s_applique_et_se_journalise():
    regler("ventes", tables=["clients", "commandes", "lignes_commande", "salaires"])
    assert lignes("SELECT count(*) FROM salaires", "ventes") == [[14]]
    (evenement,) = changements()
    assert set(evenement.avant["tables"]) - set(evenement.apres["tables"]) == {"produits"}


@pytest.mark.parametrize(
    ("champs", "faute"),
    [
        ({"colonnes_masquees": ["clients.emial"]}, "clients.emial"),
        ({"tables": ["client"]}, "client"),
        ({"filtres_lignes": {"clients": "pays = 'FR'"}}, "pays"),
    ],
)
def test_une_politique_fautive_n_est_pas_enregistree(dossier, champs, faute):
    avant = etat(dossier)
    with pytest.raises(ErreurConfiguration, match=faute):
        regler("ventes", **champs)
    assert (etat(dossier), changements()) == (avant, [])


def test_une_modification_n_en_ecrase_pas_une_autre():
    vues = politiques.regles_de(configuration(), "ventes")
    regler("ventes", colonnes_masquees=[*vues.colonnes_masquees, "clients.ville"])
    with pytest.raises(ErreurVigie, match="entre-temps"):
        politiques.modifier_source(sur("ventes"), vues, vues.model_copy(update={"tables": []}))


def test_restreindre_un_role_lui_laisse_ses_autres_sources():
    importer()
    regles = Restriction(
        colonnes_masquees=["clients.Nom"], filtres_lignes={"clients": "Nom = 'Léa'"}
    )
    politiques.modifier_role(sur(), "analyste", Restriction(), regles)
    assert noms_des_sources("analyste") == ["ventes", "crm"]
    (table,) = politiques.tables_du_role(sur(), "analyste")
    resultat, total = politiques.apercu_du_role(sur(), "analyste", table)
    assert (resultat["lignes"], total) == ([[None, None, 19.9]], 1)
    assert [e.evenement.type for e in recherche.parcourir()][-2:] == ["requete", "requete"]


def test_un_role_sans_source_n_en_lit_aucune(dossier):
    importer()
    politiques.creer_role(sur(), "paie", "Paie", ["rh"])
    assert noms_des_sources("paie") == []
    politiques.modifier_role(sur(), "paie", None, Restriction())
    assert noms_des_sources("paie") == ["crm"]
    bases.retirer_source(sur())
    assert noms_des_sources("paie") == []
    assert not (dossier / depot.base_importee("crm")).exists()
    regles = politiques.regles_de(configuration(), "ventes", "analyste_bretagne")
    importer()
    politiques.modifier_role(sur("ventes"), "analyste_bretagne", regles, None)
    assert noms_des_sources("analyste_bretagne") == []


def test_cacher_puis_permettre_une_table_laisse_les_roles_tels_quels():
    politiques.modifier_role(
        sur("ventes"), "analyste", Restriction(), Restriction(tables=["clients", "produits"])
    )
    toutes = configuration().sources["ventes"].tables
    regler("ventes", tables=[table for table in toutes if table != "produits"])
    with pytest.raises(Refus):
        lignes("SELECT 1 FROM produits", "ventes")
    regler("ventes", tables=toutes)
    assert lignes("SELECT count(*) > 0 FROM produits", "ventes") == [[1]]


def test_un_filtre_qui_echoue_sur_les_donnees_n_est_pas_enregistre(dossier):
    importer()
    avant = etat(dossier)
    with pytest.raises(ErreurConfiguration, match=r"échoue sur ses données.*abc"):
        regler(filtres_lignes={"clients": "\"C.A. net\" = 'abc'"})
    with pytest.raises(ErreurConfiguration) as erreur:
        regler(filtres_lignes={"clients": "Contact = 1"})
    assert ("@" in str(erreur.value), etat(dossier)) == (False, avant)


def test_retirer_deux_fois_ne_retire_rien_d_autre():
    importer()
    bases.retirer_source(sur())
    with pytest.raises(ErreurVigie, match="n'existe plus"):
        bases.retirer_source(sur())
    assert noms_des_sources() == ["ventes"]


COMPTES = (
    "CREATE TABLE comptes (id INT, mot_de_passe TEXT, note TEXT, numero TEXT, ville TEXT);"
    + (
        "INSERT INTO comptes VALUES "
        + ", ".join(f"({n}, 'soleil', 'rien', '295109912611193', 'Brest')" for n in range(900))
        + ", (900, 'lune', 'voir lea@exemple.fr', NULL, 'Lyon')"
    )
)
SECRETS = ["comptes.mot_de_passe", "comptes.note", "comptes.numero"]


@pytest.mark.parametrize("moteur", ["sqlite", "duckdb"])
def test_une_base_est_echantillonnee_au_journal_et_un_masque_leve_le_reste(moteur, request):
    base = Path(nouvelle_base(moteur, request, COMPTES))
    assert bases.enregistrer_fichier(sur(), base).masques == SECRETS
    lectures = [e.evenement for e in recherche.parcourir() if e.evenement.type == "requete"]
    assert {(e.origine, e.tables) for e in lectures} == {("echantillon", ("comptes",))}
    assert any("ville" in evenement.sql_execute for evenement in lectures)
    regler(colonnes_masquees=SECRETS[:1])
    assert bases.enregistrer_fichier(sur(), base).masques == SECRETS[:1]


@pytest.mark.parametrize("a_la_main", [False, True])
def test_une_table_de_serveur_est_masquee_des_qu_elle_est_permise(
    dossier, request, monkeypatch, a_la_main
):
    monkeypatch.setenv("CRM_URL", nouvelle_base("postgres", request, COMPTES))
    bases.ajouter_serveur(sur(), "CRM_URL")
    if a_la_main:
        texte = (dossier / "vigie.toml").read_text(encoding="utf-8")
        permise = texte.replace("tables = []", 'tables = ["comptes"]')
        (dossier / "vigie.toml").write_text(permise, encoding="utf-8")
    else:
        regler(tables=["comptes"])
    assert lignes("SELECT * FROM comptes WHERE id = 900") == [[900, None, None, None, "Lyon"]]
    regler(colonnes_masquees=[], tables=[])
    regler(tables=["comptes"])
    assert lignes("SELECT mot_de_passe FROM comptes WHERE id = 900") == [["lune"]]


@pytest.mark.parametrize(
    ("nom", "contenu", "attendu"),
    [
        ("", None, "chemin du fichier est vide"),
        ("a.sqlite", b"rien de tel" * 99, "abîmé ou chiffré"),
        ("a.sqlite", b"SQLite format 3\0" + b"x" * 5000, r"le fichier a\.sqlite est abîmé"),
        ("a.duckdb", b"12345678DUCK" + b"x" * 5000, r"le fichier a\.duckdb est abîmé"),
    ],
    ids=["vide", "autre", "sqlite", "duckdb"],
)
def test_un_fichier_inutilisable_dit_sa_cause(tmp_path, nom, contenu, attendu):
    if contenu:
        (tmp_path / nom).write_bytes(contenu)
    with pytest.raises(ErreurVigie, match=attendu) as erreur:
        bases.enregistrer_fichier(sur(), tmp_path / nom if nom else Path(nom))
    assert not re.search(f"Réessayez|{re.escape(str(tmp_path))}", str(erreur.value))


def test_un_mauvais_mot_de_passe_ne_conseille_pas_de_reessayer(base_postgres, monkeypatch):
    monkeypatch.setenv("CRM_URL", base_postgres.replace(urlsplit(base_postgres).password, "faux"))
    with pytest.raises(ErreurVigie, match=r"refuse ce compte ou ce mot de passe\. Corrigez"):
        bases.ajouter_serveur(sur(), "CRM_URL")


def test_une_base_deposee_est_renvoyee_vers_la_connexion():
    with pytest.raises(ErreurVigie, match="Connecter une base"):
        lecture(b"SQLite format 3\0" + b"\0" * 99, "compta.sqlite")


def test_une_table_qui_reste_entiere_avec_les_valeurs_filtrees_est_signalee():
    importer("LIB_REGION;Agence;MT\nBretagne;1;5\nCorse;2;7\nAlsace;3;9\n", "ventes.csv")
    importer("Zone;Budget\nBRETAGNE;50\nCorse;70\n", "budget.csv")
    importer("Article;Stock\nVis;1\nClou;2\n", "stocks.csv")

    def avis(filtres, entieres=()):
        regles = Restriction(filtres_lignes=filtres, tables_entieres=list(entieres))
        avant = politiques.regles_de(configuration(), "crm", "analyste")
        politiques.modifier_role(sur(), "analyste", avant, regles)
        return jumelles.avertir(sur(), "analyste")

    bretagne = {"ventes": "lib_region = 'Bretagne'"}
    (seul,) = avis(bretagne)
    assert all(mot in seul for mot in ("« budget »", "« Zone »", "ventes.LIB_REGION"))
    assert avis(bretagne | {"budget": "Zone = 'BRETAGNE'"}) == avis(bretagne, ["budget"]) == []
    assert avis({"ventes": "Agence = 1"}) == []
    regler(filtres_lignes=bretagne)
    assert jumelles.avertir(sur()) == [seul]
