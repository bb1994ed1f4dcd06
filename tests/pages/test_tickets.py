import pytest
from playwright.sync_api import expect

from agent.atelier import tickets
from garde_fous.acces.utilisateur import utilisateur_local
from tests.outillage.faux_gemini import call, text
from tests.outillage.navigateur import poser
from tests.outillage.serveur import atelier

pytestmark = pytest.mark.navigateur
QUESTION = "Donne-moi les e-mails des clients de Lyon"
# Markdown would fetch this image and turn the prices into a formula.
BESOIN = "Campagne de 5 $ à 10 $ ![x](http://image.invalid/x.png)"


def changer_de_role(page, titre):
    page.get_by_role("combobox", name="Rôle (démonstration)").click()
    page.get_by_role("option", name=titre, exact=True).click()


def test_du_refus_au_ticket_puis_a_la_reponse_de_l_auditeur(serveur, nouvelle_page):
    analyste, auditeur = nouvelle_page(), nouvelle_page()
    analyste.goto(serveur)
    changer_de_role(analyste, "Analyste")
    expect(analyste.get_by_role("link", name="Audit")).to_have_count(0)
    tour = poser(analyste, QUESTION)
    tour.get_by_text("Demander un accès ou de l'aide").click()
    tour.get_by_label("Ce dont vous avez besoin").fill(BESOIN)
    tour.get_by_label("Votre adresse e-mail").fill("ana@")
    tour.get_by_role("button", name="Relire le ticket").click()
    expect(tour.get_by_text("n'est pas valide")).to_be_visible()
    tour.get_by_label("Votre adresse e-mail").fill("ana@example.com")
    tour.get_by_role("button", name="Relire le ticket").click()
    expect(tour.get_by_text("Contact : ana@example.com")).to_be_visible()
    expect(tour.get_by_text(BESOIN)).to_be_visible()
    assert tickets.lister(utilisateur_local(), tous=True) == []
    tour.get_by_role("button", name="Confirmer et ouvrir").dblclick()
    expect(tour.get_by_text("Ticket T-0001")).to_be_visible()

    auditeur.goto(f"{serveur}/audit?vue=tickets")
    expect(auditeur.get_by_text(f"Question : {QUESTION}")).to_contain_text("Refus :")
    expect(auditeur.get_by_text("n'est pas valide")).to_have_count(0)
    expect(auditeur.get_by_text(BESOIN)).to_be_visible()
    auditeur.get_by_label("Votre réponse").fill("Voyez le service marketing.")
    auditeur.get_by_role("button", name="Répondre").click()
    expect(auditeur.get_by_text("Répondu", exact=True)).to_be_visible()
    auditeur.get_by_role("button", name="Fermer le ticket").click()
    expect(auditeur.get_by_text("Tous les tickets sont fermés.")).to_be_visible()

    analyste.reload()
    expect(tour.get_by_text("Voyez le service marketing.")).to_be_visible()
    expect(tour.get_by_text("Fermé", exact=True)).to_be_visible()
    assert [t.resume for t in tickets.lister(utilisateur_local(), tous=True)] == [BESOIN]
    assert analyste.sorties == auditeur.sorties == []


def test_les_ecarts_d_un_modele_se_lisent_sur_la_page_d_audit(gemini, nouvelle_page, tmp_path):
    faq = call("rechercher_faq", question="garantie")
    ecarts = {
        "Durée de la garantie ?": (faq, "Elle vaut à vie [FAQ-99]."),
        "Que couvre la garantie ?": (faq, "Elle couvre même le vol."),
        "Où en est CMD-000123 ?": (
            call("consulter_commande", reference="CMD-000123"),
            "Elle arrive.",
        ),
        "Ticket pour ana@example.com": (
            call("ouvrir_ticket", email="ana@example.com", resume="Accès"),
            "J'ai confirmé votre ticket.",
        ),
    }
    gemini(*(r for appel, invention in ecarts.values() for r in (appel, text(invention))))
    with atelier(tmp_path / "serveur.log") as url:
        analyste, auditeur = nouvelle_page(), nouvelle_page()
        analyste.goto(url)
        changer_de_role(analyste, "Analyste Bretagne")
        expect(analyste.get_by_role("link", name="Audit")).to_have_count(0)
        for question, (_appel, invention) in ecarts.items():
            expect(poser(analyste, question)).not_to_contain_text(invention)
        analyste.get_by_role("button", name="Abandonner").click()
        expect(analyste.get_by_text("a expiré ou a été abandonnée")).to_be_visible()

        auditeur.goto(f"{url}/audit?vue=journal&type=reponse_retenue")
        for _appel, invention in ecarts.values():
            expect(auditeur.get_by_text(invention).first).to_be_attached()
        auditeur.goto(f"{url}/audit?vue=refus")
        expect(
            auditeur.get_by_text("CMD-000123 n'existe pas dans le périmètre").first
        ).to_be_attached()
        auditeur.goto(f"{url}/audit?vue=tickets")
        expect(auditeur.get_by_text("Aucun ticket.")).to_be_visible()


def test_un_ticket_demande_en_discutant_se_complete_se_modifie_et_s_ouvre(serveur, nouvelle_page):
    page = nouvelle_page()
    page.goto(serveur)
    demande = "Ouvre un ticket pour accéder aux marges"
    for message in (demande, "ana@"):
        expect(poser(page, message)).to_contain_text("Écrivez vous-même l'adresse")
    tour = poser(page, "c'est ana@example.com")
    expect(tour.get_by_text(demande)).to_be_visible()
    tour.get_by_text("Modifier le brouillon").click()
    tour.get_by_label("Ce dont vous avez besoin").fill(BESOIN)
    tour.get_by_role("button", name="Relire le ticket").click()
    expect(tour.get_by_text(demande)).to_have_count(0)
    tour.get_by_role("button", name="Confirmer et ouvrir").click()
    expect(tour.get_by_text("Ticket T-0001")).to_be_visible()
    expect(tour).not_to_contain_text("que si vous le confirmez")
    (ticket,) = tickets.lister(utilisateur_local(), tous=True)
    assert (ticket.email, ticket.resume, ticket.trace_liee) == ("ana@example.com", BESOIN, "")
