"""Corrections of a catalogue: what they change in the answers, the file and the log."""

import asyncio

import pytest

from agent import lecons
from agent.enseignement.corrections import Formule, adopter, apercu, corriger, ecarter, terme_de
from agent.enseignement.ebauche import ebaucher
from agent.enseignement.portrait import Portrait
from audit import porte
from audit.contexte import Contexte
from data.erreurs import ErreurVigie, Refus
from data.sources import source
from garde_fous.acces.utilisateur import Utilisateur
from tests.outillage.agent import evenements
from tests.outillage.faux_gemini import call, text
from tests.outillage.lecteur import Lecteur, importer

ADMIN = Contexte(Utilisateur("camille", "administrateur"), "essai")
FACTURES = """N° facture;Date facture;Payeur;Statut;Mt HT;Mt TTC;Marge;Zorg;Courriel
F1;15/03/2024;A;Payée;100;120;10;1;a@example.com
F2;15/05/2024;B;Payée;200;240;50;2;b@example.com
F3;15/02/2025;A;Annulée;400;480;400;3;c@example.com
F4;15/06/2025;C;Payée;700;840;140;6;d@example.com
"""
TIERS = "Sigle;Région\nA;Nord\nB;Nord\nC;Sud\n"
TAUX = Formule("factures", "rendement net", '100.0 * SUM("Marge") / SUM("Mt HT")', "%")


@pytest.fixture
def lecteur(dossier):
    return importer(factures=FACTURES, tiers=TIERS)


def reponse(question, role="analyste"):
    return Lecteur("essai", role).issue(question)


def changements():
    return [e for e in evenements("politique") if e.action in ("catalogue", "manuelle")]


def test_le_portrait_dit_ce_que_le_profil_a_trouve(lecteur):
    portrait = Portrait(lecteur.connaissance, "factures")
    assert (portrait.montant.colonne, portrait.date.colonne) == ("Mt HT", "Date facture")
    assert portrait.annulations == ["pour Statut Annulée"]
    assert portrait.calcul_de(portrait.terme_de("Marge")) == "somme"
    assert "Courriel" not in portrait.roles


def test_role_synonyme_montant_et_exercice_changent_les_reponses(lecteur):
    assert lecteur.decline("total du grisbi")
    with corriger(ADMIN) as correcteur:
        correcteur.role("factures", "Zorg", "prix")
        correcteur.synonymes(terme_de(correcteur.connaissance, "marge"), ["grisbi"], [])
        correcteur.principale("factures", "montant", "Mt TTC")
        correcteur.debut_d_exercice(4)
    assert Lecteur("essai").lignes(mesures=["zorg"]) == [[3]]
    assert reponse("total du grisbi") == [[200]]
    assert Portrait(Lecteur("essai").connaissance, "factures").montant.colonne == "Mt TTC"
    assert reponse("Mt HT de l'exercice 2025") == [[200]]
    (inscrit,) = changements()
    assert inscrit.fichier == "sources/essai/catalogue.toml"
    assert inscrit.apres["tables.factures.synonymes.Marge"] == ["grisbi"]


def test_une_mesure_garde_la_date_et_les_annulations_de_ses_colonnes(lecteur):
    assert apercu(ADMIN, TAUX) == [("", 20), ("2024", 20), ("2025", 20)]
    assert source("essai").catalogue is None
    with corriger(ADMIN) as correcteur:
        correcteur.mesure(TAUX)
    assert reponse("rendement net en 2025") == [[20]]
    with corriger(ADMIN) as correcteur:
        correcteur.retirer_la_mesure(TAUX.nom)
    assert TAUX.nom not in Lecteur("essai").connaissance.catalogue.mesures


def test_une_formule_sur_un_niveau_le_prend_a_sa_derniere_date(dossier):
    importer(
        stocks="Date;Article;Stock;Sorties\n31/01/2025;A;10;1\n31/01/2025;B;20;1\n"
        "28/02/2025;A;1;9\n28/02/2025;B;2;18\n"
    )
    assert apercu(ADMIN, Formule("stocks", "", 'SUM("Stock" * 2)'))[0] == ("", 6)
    with pytest.raises(ErreurVigie, match="mêle un niveau"):
        apercu(ADMIN, Formule("stocks", "", 'SUM("Stock") / SUM("Sorties")'))


@pytest.mark.parametrize(
    ("methode", "arguments", "cause"),
    [
        ("role", ("factures", "Statut", "montant"), "ne peut pas tenir ce rôle"),
        ("role", ("factures", "Courriel", "categorie"), "ne peut pas tenir ce rôle"),
        ("principale", ("factures", "date", "Marge"), "ne peut pas tenir ce rôle"),
        ("debut_d_exercice", (13,), "debut_exercice"),
        ("mesure", (Formule("factures", "m", '"Marge" * 2'),), "agrégat"),
        ("mesure", (Formule("factures", "m", "SUM(("),), "illisible"),
        ("mesure", (Formule("factures", "m", "SUM(absente)"),), "n'existe pas"),
        ("mesure", (Formule("factures", "m", 'MAX("Courriel")'),), "masquée"),
        ("mesure", (Formule("factures", "m", ""),), "manque la formule"),
        ("mesure", (Formule("factures", "marges", "COUNT(*)"),), "déjà pris"),
        ("mesure", (Formule("factures", " ", "COUNT(*)"),), "servir de nom"),
        ("jointure", ("tiers", "Sigle", "factures", "Payeur"), "plusieurs lignes"),
        ("jointure", ("factures", "Statut", "tiers", "Sigle"), "Aucune valeur"),
    ],
)
def test_une_correction_fautive_n_ecrit_rien(lecteur, methode, arguments, cause):
    with pytest.raises(ErreurVigie, match=cause), corriger(ADMIN) as correcteur:
        getattr(correcteur, methode)(*arguments)
    assert (source("essai").catalogue, changements()) == (None, [])


def test_un_analyste_ne_corrige_rien(lecteur):
    with pytest.raises(Refus), corriger(lecteur.contexte):
        pass
    with pytest.raises(Refus):
        apercu(lecteur.contexte, TAUX)


def test_les_filtres_de_lignes_suivent_une_jointure_ecrite(lecteur, dossier):
    with (dossier / "vigie.toml").open("a", encoding="utf-8") as fichier:
        fichier.write("\n[roles.sud.sources.essai.filtres_lignes]\ntiers = \"Région = 'Sud'\"\n")
    sud = Contexte(Utilisateur("sam", "sud"), "essai")

    def factures():
        lues = porte.executer(sud, "SELECT COUNT(*) FROM factures", origine="analyste")
        return lues.resultat["lignes"][0][0]

    assert factures() == 4
    with corriger(ADMIN) as correcteur:
        correcteur.jointure("factures", "Payeur", "tiers", "Sigle")
    assert factures() == 1
    assert reponse("Mt HT par région") == [["Sud", 700], ["Nord", 300]]
    assert reponse("Mt HT par région", "sud") == [["Sud", 700]]
    with corriger(ADMIN) as correcteur:
        correcteur.retirer_la_jointure(correcteur.connaissance.ecrit.jointures[0])
    ouvertures = [e.assouplissements for e in changements() if e.action == "catalogue"]
    assert sorted(ouvertures, key=len) == [
        (),
        ({"nature": "filtre", "objet": "factures (essai)", "roles": "sud"},),
    ]


def test_un_catalogue_ecrit_a_la_main_garde_chacune_de_ses_lignes(dossier):
    fichier, admin = source("ventes").catalogue, Contexte(ADMIN.utilisateur, "ventes")
    avant = fichier.read_text(encoding="utf-8").splitlines()
    with corriger(admin) as correcteur:
        correcteur.synonymes(terme_de(correcteur.connaissance, "chiffre_affaires"), ["grisbi"], [])
        correcteur.mesure(Formule("produits", "prix plafond", "MAX(prix)"))
        correcteur.debut_d_exercice(4)
    apres = iter(fichier.read_text(encoding="utf-8").splitlines())
    assert any(ligne.startswith("#") for ligne in avant)
    assert all(ligne in apres for ligne in avant)
    assert Lecteur().issue("grisbi en 2025") == Lecteur().issue("chiffre d'affaires en 2025")


def test_un_choix_adopte_vaut_pour_tous_et_un_choix_ecarte_pour_personne(lecteur):
    autre = Contexte(Utilisateur("sam", "analyste"), "essai")
    lecons.retenir(lecteur.contexte, "grisbi", "marge")
    lecons.retenir(autre, "grisbi", "mt_ttc")
    ecarter(ADMIN, lecons.Lecon("grisbi", "mt_ttc", 1))
    (restante,) = lecons.de_la_source(ADMIN)
    adopter(ADMIN, restante)
    assert reponse("total du grisbi") == [[200]]
    assert (lecons.de_la_source(ADMIN), len(changements())) == ([], 2)


def test_le_modele_propose_sans_rien_voir_de_masque_ni_rien_ecrire(lecteur, gemini):
    modele = gemini(
        call(
            "proposer",
            synonymes=[{"colonne": "Marge", "mot": "grisbi"}, {"colonne": "Absente", "mot": "x"}],
            roles=[{"colonne": "Zorg", "role": "prix"}, {"colonne": "Statut", "role": "montant"}],
            mesures=[
                {"nom": TAUX.libelle, "expression": TAUX.expression, "unite": "%"},
                {"nom": "contact", "expression": 'MAX("Courriel")'},
            ],
        ),
        text("Bonjour."),
    )
    ebauche = asyncio.run(ebaucher(ADMIN, "factures"))
    envoye = str(modele.requests[0].body)
    assert "Mt HT" in envoye
    assert "Courriel" not in envoye
    assert "example.com" not in envoye
    assert (len(ebauche.propositions), ebauche.ecartees) == (3, 2)
    assert source("essai").catalogue is None
    assert [len(evenements(genre)) for genre in ("question", "appel_modele", "reponse")] == [
        1,
        1,
        1,
    ]
    with corriger(ADMIN) as correcteur:
        for proposition in ebauche.propositions:
            proposition.corriger(correcteur)
    assert (reponse("total du grisbi"), reponse("rendement net")) == ([[200]], [[20]])

    with pytest.raises(ErreurVigie, match="propositions lisibles"):
        asyncio.run(ebaucher(ADMIN, "factures"))
    with pytest.raises(Refus):
        asyncio.run(ebaucher(lecteur.contexte, "factures"))
    assert len(modele.requests) == 2
