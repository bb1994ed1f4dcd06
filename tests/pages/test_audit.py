"""Every view of the audit page, without a browser."""

import re

import pytest
from streamlit.testing.v1 import AppTest

from audit import porte
from audit.consultation import recherche
from audit.journal import evenements as ev
from audit.journal import journal
from audit.journal.entree import CLASSES
from garde_fous import CODES_REFUS
from pages.vues_audit import libelles
from pages.vues_audit.navigation import VUES
from tests.outillage.journal import contexte, falsifier
from tests.outillage.tableaux import lire, tableau_de

PIEGE = '<img src="x" onerror="alert(1)"> ![a](b) $x$'
EVENEMENTS = [
    ev.SessionOuverte(methode="oidc"),
    ev.QuestionPosee(question=PIEGE),
    ev.ModeleAppele(jetons_entree=7800, jetons_sortie=600, lignes_envoyees=3, cout=0.5),
    ev.ModeleAppele(jetons_entree=10, erreur=PIEGE),
    ev.OutilAppele(outil=PIEGE, arguments={PIEGE: [{"exclure": True, "valeurs": [PIEGE]}]}),
    ev.DemandeRefusee(
        code=PIEGE, message=PIEGE, origine="modele", sql_propose=PIEGE, colonnes_masquees=(PIEGE,)
    ),
    ev.RequeteEchouee(code="source_indisponible", message=PIEGE, origine="outil", sql_propose="x"),
    ev.RequeteExecutee(
        origine="catalogue",
        sql_propose=PIEGE,
        sql_execute=PIEGE,
        parametres={"p1": PIEGE},
        tables=(PIEGE,),
        lignes=3,
        empreinte_resultat="",
        avertissements=("valeur_absente",),
        duree_ms=1500,
    ),
    ev.ServiceAppele(point=PIEGE, issue="ok", duree_ms=3),
    ev.ReponseRetenue(code="sans_preuve", texte=PIEGE, elements=(PIEGE,)),
    ev.ReponseRendue(statut="abstention", texte=PIEGE, code=PIEGE, mots_incompris=(PIEGE,)),
    ev.ExportRealise(objet="resultat", format=PIEGE, lignes=3),
    ev.AvisDonne(positif=False, commentaire=PIEGE),
    ev.RefusRevu(refus=1, verdict="a_tort", commentaire=PIEGE),
    ev.RequeteRejouee(evenement=6),
    ev.PolitiqueModifiee(action="politique", avant={"tables": ["a"]}, apres={"tables": [PIEGE]}),
    ev.SessionFermee(),
    ev.TicketModifie(ticket="T-0001", action="ouvert", texte=PIEGE),
    ev.ConversationSupprimee(),
    ev.TableauUtilise(action="tuile", objet="t", texte=PIEGE, code=PIEGE, details={PIEGE: PIEGE}),
    ev.DonneesPurgees(objet="tickets", nombre=2, retention_jours=1),
    ev.JournalRestaure(motif=PIEGE, dernier=3, sceau=""),
    ev.TexteEfface(motif=PIEGE, nombres={"tickets": 1}),
    ev.AlerteClose(alerte=PIEGE, commentaire=PIEGE),
    ev.JournalPurge(nombre=0, dernier=0, sceau="", retention_jours=1),
]


def page():
    from pages.vues_audit.navigation import afficher_page
    from tests.outillage.journal import AUDITEUR

    afficher_page(AUDITEUR)


def ouvrir(**adresse):
    app = AppTest.from_function(page, default_timeout=60)
    app.query_params.update(adresse)
    app.run()
    assert not app.exception
    assert not app.error
    return "".join(element.proto.body for element in app.get("html"))


def test_chaque_type_et_chaque_regle_a_son_libelle():
    assert {evenement.type for evenement in EVENEMENTS} == set(CLASSES) <= set(libelles.TYPES)
    assert set(CODES_REFUS) <= set(libelles.CODES)


@pytest.mark.parametrize("vue", VUES)
def test_chaque_vue_s_affiche_vide_puis_pleine_sans_rien_interpreter(dossier, vue):
    vide = ouvrir(vue=vue)
    journal.inscrire(contexte(PIEGE, modele=PIEGE), *EVENEMENTS)
    pleine = ouvrir(vue=vue)
    assert "Journal intact" in pleine
    assert "<img" not in pleine
    assert (pleine != vide) or vue in ("tickets", "droits", "fichier")


def test_l_histoire_raconte_chaque_evenement(dossier, monkeypatch):
    monkeypatch.setattr(
        "pages.vues_audit.histoire.reprendre_session", lambda _d: contexte().utilisateur
    )
    ou = contexte(PIEGE, modele=PIEGE)
    echantillon = EVENEMENTS[7].model_copy(update={"origine": "echantillon"})
    journal.inscrire(ou, *EVENEMENTS, echantillon, echantillon)
    html = ouvrir(vue="integrite", trace=ou.trace)
    assert html.count('class="audit-etape"') == len(EVENEMENTS) + 1
    assert "2 lectures de valeurs" in html
    assert "<img" not in html
    assert "≥\xa00,50\xa0€" in html


@pytest.mark.parametrize(
    "adresse",
    [
        {"vue": "inconnue", "periode": "hier"},
        {"vue": "questions", "page": "-3", "issue": "?", "texte": '"\0*'},
        {"vue": "journal", "page": "9" * 40, "type": "x", "utilisateur": "<b>"},
        {"vue": "couts", "periode": "dates", "du": "9999-12-31", "au": "0001-01-01"},
        {"periode": "dates", "du": "demain", "au": "2001-02-30"},
    ],
)
def test_une_adresse_fantaisiste_ne_casse_rien(dossier, adresse):
    journal.inscrire(contexte(), *EVENEMENTS)
    assert "Journal intact" in ouvrir(**adresse)


@pytest.mark.parametrize("vue", ["", "questions", "journal", "integrite"])
@pytest.mark.parametrize("changement", ["contenu = '{'", "instant = 'x'", "instant = -1e17"])
def test_un_journal_falsifie_s_affiche_avec_son_alerte(dossier, vue, changement):
    journal.inscrire(contexte(), *EVENEMENTS)
    falsifier(f"UPDATE evenements SET {changement} WHERE id IN (2, 11)")
    assert "Journal altéré" in ouvrir(vue=vue)


def test_une_colonne_sans_sa_table_ne_passe_jamais_pour_non_lue(dossier):
    porte.executer(contexte(), "SELECT id, ville FROM clients LIMIT 7", origine="analyste")
    html = ouvrir(vue="lectures", lue="VILLE")
    assert "Qui a lu clients.ville" in html
    assert re.search(r"\d\d:(00|15|30|45)–\d\d:(00|15|30|45)", html)
    for vue in ("lectures", "droits"):
        for lue, conseil in (("id", "Plusieurs tables"), ("vile", "Vérifiez ce nom")):
            app = AppTest.from_function(page, default_timeout=60)
            app.query_params.update(vue=vue, lue=lue)
            dit = "".join(
                str(e.proto) for genre in ("html", "warning") for e in app.run().get(genre)
            )
            assert conseil.split()[-1] in dit and "Aucun r" not in dit


def test_l_histoire_d_un_tableau_s_ouvre_sur_ses_tuiles_chacune_avec_sa_requete(
    dossier, monkeypatch
):
    monkeypatch.setattr(
        "pages.vues_audit.histoire.reprendre_session", lambda _d: contexte().utilisateur
    )
    lues = lire(tableau_de("CA par canal en 2026", "SELECT count(*) AS n FROM produits"))
    app = AppTest.from_function(page, default_timeout=60)
    app.query_params.update(vue="integrite", trace=list(recherche.parcourir())[-1].trace)
    volets = [*app.run().expander, *app.status]
    for lue, table, autre in zip(
        lues, ("canal", "produits"), ("count(*) AS n", "canal"), strict=True
    ):
        (volet,) = (v for v in volets if v.label.replace("\\", "") == lue.titre)
        requetes = " ".join(code.value for code in volet.code)
        assert table in requetes and autre not in requetes
