import re
import socket
import sys
from contextlib import contextmanager
from functools import partial

import pytest
from playwright.sync_api import expect
from streamlit import config
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.testing.v1 import AppTest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from audit.consultation.recherche import parcourir
from garde_fous.acces.utilisateur import Utilisateur
from tests.outillage.agent import demander
from tests.outillage.navigateur import au_repos, cookie_du_proprietaire, hors_boucle
from tests.outillage.oidc import ecrire_secrets, fournisseur
from tests.outillage.serveur import RACINE, atelier, port_libre, processus_servant

PERSONNES = {
    "alice": {"name": "Alice Analyste", "groups": ["analyste"]},
    "bruno": {"name": "Bruno Breton", "groups": ["analyste_bretagne"]},
    "carla": {"name": "Carla Contrôle", "groups": ["conformite"]},
    "denis": {"name": "Denis Direction", "roles": ["direction"]},
    "emile": {"name": "Émile Externe", "groups": ["visiteurs", "administrateur", "auditeur"]},
    "fanny": {"name": "Fanny Double", "groups": ["analyste", "conformite"]},
}
GROUPES = """
[roles.auditeur]
groupes = ["conformite"]
[roles.administrateur]
groupes = ["direction"]
"""


@contextmanager
def lance(tmp_path, port):
    """The workbench as the `vigie` command starts it."""
    url = f"http://127.0.0.1:{port}"
    commande = [sys.executable, "-m", "vigie", f"--port={port}"]
    with processus_servant(commande, f"{url}/_stcore/health", tmp_path / "vigie.log", cwd=RACINE):
        yield url


@contextmanager
def avec_oidc(dossier, tmp_path, *options):
    port = port_libre()
    with (dossier / "vigie.toml").open("a", encoding="utf-8") as reglages:
        reglages.write(GROUPES)
    with fournisseur(tmp_path / "oidc.log", PERSONNES, *options) as emetteur:
        ecrire_secrets(dossier, f"http://127.0.0.1:{port}", emetteur)
        with lance(tmp_path, port) as url:
            yield url


def connecter(page, url, nom):
    page.goto(url)
    page.get_by_role("button", name="Se connecter").click()
    page.get_by_role("button", name=nom).first.click()
    expect(page.get_by_role("button", name="Se déconnecter")).to_be_visible()
    return page


def poser(page, question):
    champ = page.get_by_test_id("stChatInputTextArea")
    champ.fill(question)
    champ.press("Enter")
    return page.locator(".vigie-reponse").last


def est_ouverte(page, adresse):
    page.goto(adresse)
    expect(page.get_by_role("button", name="Se déconnecter")).to_be_visible()
    attendre_la_fin(page)
    return not page.get_by_role("heading", name="Accès refusé").count()


def attendre_la_fin(page):
    au_repos(page)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def inscrits(type_):
    return [entree for entree in parcourir() if entree.evenement.type == type_]


@pytest.mark.navigateur
def test_chaque_role_s_arrete_a_ses_droits(dossier, tmp_path, nouvelle_page):
    with avec_oidc(dossier, tmp_path) as url:
        anonyme = nouvelle_page()
        anonyme.goto(f"{url}/audit")
        expect(anonyme.get_by_role("button", name="Se connecter")).to_be_visible()
        attendre_la_fin(anonyme)
        expect(anonyme.get_by_text("Rôle (démonstration)")).to_have_count(0)
        assert inscrits("connexion") == []

        alice = connecter(anonyme, url, "alice")
        expect(alice.get_by_text("Alice Analyste · Analyste")).to_be_visible()
        expect(poser(alice, "nombre de clients")).to_contain_text("900")
        conversation = alice.url
        assert "c=" in conversation

        bruno = connecter(nouvelle_page(), url, "bruno")
        expect(poser(bruno, "nombre de clients par région")).to_contain_text("Bretagne")
        attendre_la_fin(bruno)
        expect(bruno.get_by_test_id("stMain")).not_to_contain_text("Occitanie")
        bruno.goto(conversation)
        expect(bruno.get_by_test_id("stAlert").filter(has_text="conversation")).to_be_visible()
        expect(bruno.locator(".vigie-reponse")).to_have_count(0)

        # The cookie only carries a wish.
        alice.context.add_cookies([{"name": "vigie_role", "value": "administrateur", "url": url}])
        assert not est_ouverte(alice, f"{url}/audit")
        alice.get_by_role("button", name="Se déconnecter").click()
        expect(alice.get_by_text("Alice Analyste")).to_have_count(0)

        carla = connecter(nouvelle_page(), url, "carla")
        expect(carla).to_have_url(re.compile("/audit"))
        attendre_la_fin(carla)
        expect(carla.get_by_role("heading", name="Accès refusé")).to_have_count(0)
        assert not est_ouverte(carla, f"{url}/donnees")
        assert est_ouverte(connecter(nouvelle_page(), url, "denis"), f"{url}/donnees")
        emile = connecter(nouvelle_page(), url, "emile")
        expect(emile.get_by_text("aucun rôle")).to_be_visible()
        expect(emile.get_by_test_id("stChatInput")).to_have_count(0)

    connexions = {(e.utilisateur, e.evenement.methode) for e in inscrits("connexion")}
    assert connexions == {(nom, "oidc") for nom in PERSONNES if nom != "fanny"}
    refus = {(entree.utilisateur, entree.evenement.code) for entree in inscrits("refus")}
    assert {("alice", "acces_refuse"), ("carla", "acces_refuse"), ("emile", "aucun_role")} <= refus


@pytest.mark.navigateur
def test_une_session_survit_a_son_jeton_puis_expire(dossier, tmp_path, nouvelle_page):
    with avec_oidc(dossier, tmp_path, "--token-max-age=1") as url:
        page = connecter(nouvelle_page(), url, "denis")
        page.wait_for_timeout(1000)
        assert est_ouverte(page, f"{url}/donnees")
        expect(page.get_by_text("Votre session a expiré")).to_have_count(0)
        with (dossier / "vigie.toml").open("a", encoding="utf-8") as reglages:
            reglages.write("[identite]\nsession_heures = 0.0001")
        page.goto(f"{url}/audit")
        expect(page.get_by_text("Votre session a expiré")).to_be_visible()
        expect(page.get_by_role("button", name="Se connecter")).to_be_visible()


@pytest.mark.navigateur
def test_la_deconnexion_vaut_pour_onglets_cookies_et_repliques(dossier, tmp_path, nouvelle_page):
    secrets = f"--secrets.files={dossier / 'secrets.toml'}"
    with avec_oidc(dossier, tmp_path) as url:
        premier = connecter(nouvelle_page(), url, "denis")
        ailleurs = connecter(nouvelle_page(), url, "denis")
        second = premier.context.new_page()
        second.goto(url)
        expect(poser(second, "nombre de clients")).to_contain_text("900")
        attendre_la_fin(second)
        assert len(inscrits("connexion")) == 2
        gardes = [c for c in premier.context.cookies() if c["name"].startswith("_streamlit")]
        premier.get_by_role("button", name="Se déconnecter").click()
        expect(premier.get_by_text("Denis Direction")).to_have_count(0)

        second.get_by_role("button", name="Rapport").click()
        expect(second.get_by_text("Failed to generate file")).to_be_visible()
        poser(second, "nombre de commandes")
        expect(second.get_by_text("Votre session a été fermée")).to_be_visible()
        assert (len(inscrits("question")), inscrits("export")) == (1, [])
        assert est_ouverte(ailleurs, f"{url}/audit")
        assert est_ouverte(connecter(second, url, "denis"), f"{url}/audit")
    assert [entree.utilisateur for entree in inscrits("deconnexion")] == ["denis"]

    with atelier(tmp_path / "replique.log", secrets, port=int(url.rpartition(":")[2])):
        copie = nouvelle_page()
        copie.context.add_cookies(gardes)
        copie.goto(f"{url}/audit")
        expect(copie.get_by_text("Votre session a été fermée")).to_be_visible()


@pytest.mark.navigateur
def test_un_role_retire_ne_telecharge_plus(dossier, tmp_path, nouvelle_page):
    with avec_oidc(dossier, tmp_path) as url:
        analyse = connecter(nouvelle_page(), url, "denis")
        expect(poser(analyse, "nombre de clients")).to_contain_text("900")
        attendre_la_fin(analyse)
        analyse.get_by_role("button", name="Télécharger").click()
        expect(analyse.get_by_role("button", name="CSV")).to_be_visible()
        audit = analyse.context.new_page()
        audit.goto(f"{url}/audit?vue=journal")
        audit.get_by_role("button", name="Exporter").click()
        expect(audit.get_by_role("button", name="CSV")).to_be_visible()

        reglages = dossier / "vigie.toml"
        reglages.write_text(reglages.read_text("utf-8").replace('"direction"', '"autre"'), "utf-8")
        for page in (analyse, audit):
            page.get_by_role("button", name="CSV").click()
            expect(page.get_by_text("Failed to generate file")).to_be_visible()
    assert inscrits("export") == []
    assert [entree.evenement.code for entree in inscrits("refus")] == ["acces_refuse"] * 2


@pytest.mark.navigateur
def test_un_lien_survit_a_la_connexion_et_a_ses_echecs(dossier, tmp_path, nouvelle_page):
    _, etat = hors_boucle(demander, "nombre de clients", utilisateur=Utilisateur("a", "analyste"))
    with avec_oidc(dossier, tmp_path) as url:
        page = nouvelle_page()
        page.context.add_cookies([{"name": "vigie_role", "value": "analyste", "url": url}])
        page.goto(f"{url}/audit?trace={etat['trace']}")
        page.get_by_role("button", name="Se connecter").click()
        page.get_by_role("button", name="Deny").click()
        expect(page.get_by_text("refusée ou interrompue")).to_be_visible()
        page.get_by_role("button", name="Se connecter").click()
        page.get_by_role("button", name="fanny").first.click()
        expect(page.get_by_role("dialog")).to_contain_text("nombre de clients")
        assert page.url == f"{url}/audit?trace={etat['trace']}"
    assert inscrits("refus") == []

    # The provider has stopped with the block above.
    with lance(tmp_path, port_libre()) as url:
        page = nouvelle_page()
        page.goto(f"{url}/audit")
        page.get_by_role("button", name="Se connecter").click()
        expect(page.get_by_text("ne répond pas")).to_be_visible()
        expect(page.get_by_role("button", name="Se connecter")).to_be_visible()


@pytest.mark.navigateur
def test_sans_le_lien_on_ne_voit_que_la_demo(dossier, tmp_path, nouvelle_page, regler):
    reserve = "réservée à la personne qui a lancé Vigie"
    with lance(tmp_path, port_libre()) as url:
        visiteur = nouvelle_page(visiteur=True)
        visiteur.context.add_cookies(
            [{"name": "vigie_role", "value": "administrateur", "url": url}]
        )
        visiteur.goto(f"{url}/?jeton=invente")
        expect(poser(visiteur, "nombre de clients")).to_contain_text("900")
        visiteur.get_by_role("link", name="Audit").click()
        expect(visiteur.get_by_text("Journal intact").first).to_be_visible()
        visiteur.goto(f"{url}/donnees")
        expect(visiteur.get_by_text(reserve)).to_be_visible()
        assert all(entree.demo for entree in parcourir())

        regler('[sources.paie]\nbase = "sources/ventes/ventes.sqlite"\ntables = ["salaires"]')
        for chemin in ("", "/audit"):
            visiteur.goto(url + chemin)
            expect(visiteur.get_by_text(reserve)).to_be_visible()

        (lien,) = re.findall(r"http://\S+", (tmp_path / "vigie.log").read_text("utf-8"))
        page = nouvelle_page(visiteur=True)
        page.goto(lien)
        expect(page.get_by_role("link", name="Données")).to_be_visible()
        assert "jeton" not in page.url

    with atelier(tmp_path / "suivant.log") as url:
        page.goto(f"{url}/donnees")
        expect(page.get_by_role("heading", name="Données")).to_be_visible()
        assert len(inscrits("connexion")) == 3
        page = nouvelle_page(visiteur=True)
        page.goto(url + lien[lien.index("/?") :])
        expect(page.get_by_text(reserve)).to_be_visible()


@pytest.mark.navigateur
def test_le_role_de_demonstration_et_la_langue_sont_retenus(serveur, nouvelle_page):
    page = nouvelle_page()
    page.goto(serveur)
    expect(poser(page, "nombre de clients")).to_contain_text("900")
    attendre_la_fin(page)
    page.get_by_role("combobox", name="Rôle (démonstration)").click()
    page.get_by_role("option", name="Analyste Bretagne").click()
    expect(page.locator(".vigie-reponse")).to_have_count(0)
    expect(poser(page, "nombre de clients par région")).to_contain_text("Bretagne")
    attendre_la_fin(page)
    page.locator(".st-key-vigie_compte").get_by_text("EN", exact=True).click()
    expect(page.get_by_text("Role (demo)")).to_be_visible()
    attendre_la_fin(page)

    page.goto(f"{serveur}/audit")
    expect(page.get_by_role("heading", name="Access denied")).to_be_visible()
    assert [(e.role, e.demo) for e in inscrits("question")] == [
        ("administrateur", False),
        ("analyste_bretagne", True),
    ]


@pytest.mark.parametrize("script", ["pages/analyse.py", "pages/audit.py", "pages/donnees.py"])
def test_streamlit_sur_une_autre_adresse_ne_montre_rien(dossier, script, request):
    # AppTest runs the page with no server, so nothing listens on that address.
    request.addfinalizer(
        partial(config.set_option, "server.address", config.get_option("server.address"))
    )
    config.set_option("server.address", "0.0.0.0")
    page = AppTest.from_file(str(RACINE / script), default_timeout=60).run()
    assert "OIDC" in page.error[0].value
    assert inscrits("connexion") == []


def dessin(url, hote):
    """What our own server sends to a browser that reached it under the name `hote`."""
    port = int(url.rpartition(":")[2])
    with (
        socket.create_connection(("127.0.0.1", port)) as prise,
        connect(f"ws://{hote}:{port}/_stcore/stream", sock=prise) as canal,
    ):
        canal.send(BackMsg(rerun_script={}).SerializeToString())
        recu = b""
        while not ForwardMsg.FromString(message := canal.recv(60)).HasField("script_finished"):
            recu += message
    return recu


def test_un_autre_nom_d_hote_ne_recoit_rien(serveur, tmp_path):
    refus = b"ne sert que cette machine"
    assert refus in dessin(serveur, "ailleurs.example")
    assert refus not in dessin(serveur, "localhost")
    with lance(tmp_path, port_libre()) as url, pytest.raises(InvalidStatus, match="403"):
        dessin(url, "ailleurs.example")


def test_l_atelier_se_pilote_avec_apptest(dossier, regler):
    regler('[sources.copie]\nbase = "sources/ventes/ventes.sqlite"\ntables = ["produits"]')
    cookie_du_proprietaire()
    app = AppTest.from_file(str(RACINE / "app.py"), default_timeout=60).run()
    assert (len(app.chat_input), list(app.exception)) == (1, [])
