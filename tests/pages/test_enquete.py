"""An auditor's jobs from start to end, in a browser and on each store."""

import io
import re
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from agent.atelier import tickets
from audit import porte
from audit.consultation import preuve, recherche
from audit.journal import integrite, journal
from audit.journal.evenements import DemandeRefusee
from data.erreurs import Refus
from garde_fous.acces.utilisateur import Utilisateur, utilisateur_local
from tests.outillage.agent import demander, evenements
from tests.outillage.journal import AUDITEUR, contexte, falsifier
from tests.outillage.navigateur import au_repos, hors_boucle, poser

pytestmark = pytest.mark.navigateur


@pytest.fixture
def page(magasin, serveur, nouvelle_page):
    page = nouvelle_page()
    page.ouvrir = lambda chemin: page.goto(serveur + chemin)
    return page


def executer(*requetes, qui="alice"):
    for requete in requetes:
        with suppress(Refus):
            porte.executer(contexte(qui), requete, origine="analyste")


def cliquer(ou, nom):
    ou.get_by_role("button", name=nom).first.click()


def aller(page, onglet, vue):
    page.get_by_role("tab", name=onglet, exact=True).click()
    page.get_by_role("radio", name=vue).click()


def telecharger(page, nom):
    with page.expect_download() as telechargement:
        cliquer(page, nom)
    return telechargement.value.suggested_filename, telechargement.value.path().read_bytes()


def test_qui_a_vu_cette_colonne_et_qui_le_pouvait(page, regler):
    executer("SELECT * FROM clients LIMIT 7")
    executer("SELECT count(ville) FROM clients", "SELECT id FROM produits", qui="bob")
    page.ouvrir("/audit")
    expect(page.get_by_role("tab")).to_have_count(5)
    page.get_by_role("tab", name="Accès").click()
    page.get_by_role("combobox", name=re.compile("Table ou colonne")).fill("clients.ville")
    page.get_by_role("option", name="clients.ville", exact=True).click()
    lecteurs = page.locator("table").first.locator("tbody tr")
    expect(lecteurs).to_have_text([re.compile(r"alice.*100700$"), re.compile(r"bob.*010100$")])
    expect(page.locator(".audit-rangee")).to_have_count(2)

    regler('[roles.analyste.sources.ventes]\ncolonnes_masquees = ["clients.ville"]')
    page.get_by_role("radio", name="Qui peut lire").click()
    expect(page.locator("tbody tr")).to_have_text(["clients.villeMasquéeLisibleCertaines lignes"])
    page.ouvrir("/audit?vue=droits&le=2020-01-01")
    expect(page.get_by_text("ne garde les versions")).to_be_visible()
    page.ouvrir("/audit?vue=lectures&utilisateur=bob")
    expect(page.locator("tbody td:first-child")).to_have_text(["produits.id", "clients.ville"])


def test_d_un_chiffre_et_d_un_fichier_a_leur_histoire(page):
    page.ouvrir("/")
    citee = poser(page, "nombre de commandes par canal").locator(".vigie-reference").inner_text()
    cliquer(page, "Télécharger")
    nom, octets = telecharger(page, "CSV")
    assert citee in nom

    page.ouvrir("/audit")
    page.get_by_placeholder("Coller une référence").fill(citee.lower())
    page.keyboard.press("Enter")
    histoire = page.get_by_role("dialog")
    expect(histoire.locator(".audit-question")).to_have_text("nombre de commandes par canal")
    for attendu in ("Règles en vigueur", "SELECT", "commandes.canal", "ventes.sqlite", "SHA-256"):
        expect(histoire).to_contain_text(attendu)
    cliquer(histoire, "Close")
    expect(histoire).to_be_hidden()

    aller(page, "Preuves", "Reconnaître un fichier")
    for contenu, verdict in ((octets, "il n'a pas changé"), (octets + b"0", "n'a pas produit")):
        fichier = {"name": nom, "mimeType": "text/csv", "buffer": contenu}
        page.locator("input[type=file]").set_input_files(fichier)
        expect(page.get_by_text(verdict)).to_be_visible()


def test_une_histoire_fermee_ne_se_rouvre_pas_au_clic_suivant(serveur, nouvelle_page):
    journal.inscrire(ou := contexte(), DemandeRefusee(code="syntaxe", message="Non."))
    page = nouvelle_page()
    page.goto(f"{serveur}/audit?vue=journal&trace={ou.trace}")
    expect(page.get_by_text("Journal intact · vérifié")).to_be_visible()
    # Both leave before the server has answered, as they do when it is busy.
    page.evaluate("""() => {
        document.querySelector('[role=dialog] [aria-label=Close]').click();
        setTimeout(() => [...document.querySelectorAll('[role=tab]')].pop().click(), 5);
    }""")
    expect(page.get_by_text("Vérifier maintenant")).to_be_visible()
    assert "trace" not in page.evaluate("location.search")


def test_les_lectures_de_vigie_sont_a_un_clic_des_requetes(page):
    hors_boucle(demander, "nombre de clients")
    page.ouvrir("/audit?vue=requetes")
    rangees = page.locator(".audit-rangee")
    expect(rangees).to_have_text([re.compile("nombre de clients")])
    page.get_by_text("Montrer aussi les lectures").click()
    expect(rangees).to_have_count(len(evenements("requete")))
    assert len(evenements("requete")) > 10


def test_un_extrait_signe_sort_d_un_journal_intact_seulement(page):
    executer("SELECT 1")
    executer("SELECT 2", qui="bob")
    page.ouvrir("/audit?vue=extrait&utilisateur=bob")
    cliquer(page, "Préparer l'extrait signé")
    _nom, extrait = telecharger(page, "Télécharger l'extrait signé")
    _nom, cle = telecharger(page, "Télécharger la clé publique")
    assert preuve.verifier(io.BytesIO(extrait), cle).evenements == 1
    falsifier("UPDATE evenements SET role = 'x' WHERE id = 1")
    cliquer(page, "Préparer l'extrait signé")
    expect(page.get_by_text("n° 1 a été modifié")).to_be_visible()
    expect(page.get_by_role("button", name="Télécharger l'extrait signé")).to_have_count(0)


def test_un_nom_s_efface_apres_son_apercu(page):
    hors_boucle(demander, "Que fait Zoé Quillivic le mardi ?")
    page.ouvrir("/audit?vue=effacement")
    page.get_by_label("Texte à effacer").fill("zoe quillivic")
    cliquer(page, "Voir ce qui serait effacé")
    expect(page.get_by_text("Conversations : 1.")).to_be_visible()
    expect(page.get_by_text("Que fait Zoé Quillivic le mardi ?")).to_be_visible()
    cliquer(page, "Effacer définitivement")
    expect(page.get_by_text("Le motif est vide")).to_be_visible()
    page.get_by_label("Motif").fill("Demande 14")
    page.get_by_role("button", name="Effacer définitivement").dblclick()
    expect(page.locator(".audit-rangee")).to_contain_text("Demande 14")
    expect(page.get_by_label("Texte à effacer")).to_have_value("")
    assert [effacement.motif for effacement in evenements("effacement")] == ["Demande 14"]
    assert evenements("question")[0].question == "Que fait [efface] le mardi ?"
    assert integrite.verifier().evenements


def test_une_alerte_mene_a_ses_faits_puis_se_clot(page):
    executer(*["SELECT * FROM salaires"] * 3)
    executer("DROP TABLE clients", qui="bob")
    page.ouvrir("/audit")
    expect(page.locator(".st-key-audit_alertes")).to_contain_text("3 demandes de alice")
    cliquer(page, "Voir les faits")
    expect(page.locator(".st-key-audit_liste .audit-rangee")).to_have_count(3)
    page.get_by_role("tab", name="Synthèse").click()
    cliquer(page, "Clore")
    page.get_by_label("Ce que vous avez constaté").fill("Vu avec elle")
    cliquer(page, "Clore l'alerte")
    expect(page.get_by_text("Rien ne demande votre attention")).to_be_visible()
    assert [cloture.commentaire for cloture in evenements("alerte_close")] == ["Vu avec elle"]


def test_un_double_clic_ne_juge_qu_un_refus_meme_sur_un_petit_ecran(serveur, nouvelle_page):
    journal.inscrire(contexte(), *[DemandeRefusee(code="syntaxe", message="Non.")] * 3)
    page = nouvelle_page(viewport={"width": 400, "height": 800})
    page.goto(f"{serveur}/audit?vue=journal")
    expect(page.locator(".audit-rangee").first).to_be_in_viewport()
    page.goto(f"{serveur}/audit?vue=refus")
    expect(page.locator(".audit-rangee")).to_have_count(3)
    au_repos(page)
    page.get_by_role("button", name="Justifié").dblclick(delay=120)
    expect(page.get_by_text("Verdict enregistré pour le refus n° 3")).to_be_visible()
    expect(page.locator(".audit-valeur").first).to_have_text("2")
    assert [revue.refus for revue in evenements("revue")] == [3]
    assert len(evenements("connexion")) == 1


def test_fermer_un_ticket_ne_defait_pas_la_reponse_d_un_collegue(serveur, nouvelle_page):
    alice, adresse = Utilisateur("alice", "analyste"), "alice@example.com"
    projet = tickets.proposer(contexte(), adresse, "Accès", textes_saisis=[adresse], trace_liee="")
    ticket = tickets.confirmer(alice, projet.id)
    page = nouvelle_page()
    page.goto(f"{serveur}/audit?vue=tickets")
    cliquer(page, "Répondre")
    expect(page.get_by_text("Le texte est vide")).to_be_visible()
    page.get_by_label("Votre réponse").fill("Accordé.")
    cliquer(page, "Répondre")
    expect(page.get_by_text("Répondu", exact=True)).to_be_visible()

    tickets.repondre(AUDITEUR, ticket.id, "Refusé.")
    page.get_by_label("Votre réponse").fill("Accordé pour un mois.")
    cliquer(page, "Répondre")
    expect(page.get_by_text("ines a répondu à ce ticket entre-temps")).to_be_visible()
    page.get_by_label("Votre réponse").fill("")
    tickets.repondre(AUDITEUR, ticket.id, "Refusé, voyez les RH.")
    cliquer(page, "Fermer le ticket")
    expect(page.get_by_text("Tous les tickets sont fermés.")).to_be_visible()
    assert tickets.lister(utilisateur_local(), tous=True)[0].reponse == "Refusé, voyez les RH."
    assert recherche.plus_recente(recherche.FiltreDuJournal(types=("refus",))) is None


def test_une_reponse_retiree_se_relance_sous_les_droits_du_jour(serveur, nouvelle_page, regler):
    page = nouvelle_page()
    page.goto(serveur)
    expect(poser(page, "nombre de clients")).to_contain_text("900")
    regler("[sources.ventes.filtres_lignes]\nclients = \"region = 'Bretagne'\"")
    page.reload()
    expect(page.get_by_text("Les lignes que vous pouvez lire ont changé")).to_be_visible()
    expect(page.locator(".vigie-reponse")).to_have_count(0)
    cliquer(page, "Relancer avec mes droits actuels")
    expect(page.locator(".vigie-reponse")).to_contain_text("59")
