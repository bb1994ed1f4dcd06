import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from agent.atelier import tickets
from audit.consultation import recherche
from audit.contexte import Contexte
from audit.journal import journal, stockage
from audit.journal.stockage import StockageIndisponible
from data.erreurs import Refus
from garde_fous.acces.utilisateur import Utilisateur
from vigie.commandes.tickets import commande

ANA = Utilisateur("ana", "analyste", "ana@example.com")
BOB = Utilisateur("bob", "analyste")
AUDITEUR = Utilisateur("zoe", "auditeur")
TRACE_DU_REFUS = "a" * 32

pytestmark = pytest.mark.usefixtures("dossier")


def proposer(auteur=ANA, email="", resume="Accès aux e-mails", saisis=()):
    return tickets.proposer(
        Contexte(auteur, "ventes"), email, resume, textes_saisis=saisis, trace_liee=TRACE_DU_REFUS
    )


def ouvrir(**champs):
    return tickets.confirmer(ANA, proposer(**champs).id)


def code_du_refus(action, *arguments, **champs):
    with pytest.raises(Refus) as refus:
        action(*arguments, **champs)
    inscrits = [getattr(entree.evenement, "code", "") for entree in recherche.parcourir()]
    # A slip in a form is for its author alone.
    faute_de_frappe = refus.value.code in ("texte_invalide", "adresse_invalide")
    assert (refus.value.code in inscrits) != faute_de_frappe
    return refus.value.code


def actions():
    return [entree.evenement.action for entree in recherche.histoire(TRACE_DU_REFUS)]


def test_un_ticket_va_de_la_confirmation_a_la_fermeture():
    proposition = proposer()
    assert tickets.lister(AUDITEUR, tous=True) == []
    ticket = tickets.confirmer(ANA, proposition.id)
    assert (ticket.numero, ticket.email, ticket.resume) == (
        "T-0001",
        ANA.courriel,
        proposition.resume,
    )
    assert tickets.propositions(ANA) == []
    for _ in range(2):
        tickets.repondre(AUDITEUR, ticket.id, "Accordé.")
        tickets.fermer(AUDITEUR, ticket.id)
    (lu,) = tickets.lister(ANA)
    assert (lu.etat, lu.reponse, lu.repondant) == ("ferme", "Accordé.", "zoe")
    assert actions() == ["ouvert", "repondu", "ferme"]
    assert code_du_refus(tickets.repondre, AUDITEUR, ticket.id, "Non.") == "ticket_ferme"


def test_un_double_clic_ou_une_reprise_donne_un_seul_ticket():
    proposition = proposer()
    assert proposer().id == proposition.id
    with ThreadPoolExecutor(8) as fils:
        ouverts = list(fils.map(lambda _: tickets.confirmer(ANA, proposition.id), range(8)))
    assert {ticket.numero for ticket in [*ouverts, proposer()]} == {"T-0001"}
    assert actions() == ["ouvert"]
    assert ouvrir(resume="Autre besoin").numero == "T-0002"


def test_sur_postgresql_des_confirmations_simultanees_se_numerotent(base_postgres, monkeypatch):
    monkeypatch.setenv("VIGIE_STOCKAGE", base_postgres)
    ids = [proposer(resume=f"Besoin {rang}").id for rang in range(3)]
    with ThreadPoolExecutor(6) as fils:
        ouverts = list(fils.map(lambda id_: tickets.confirmer(ANA, id_), ids * 2))
    tickets.repondre(AUDITEUR, ouverts[0].id, "Accordé.")
    assert [ticket.numero for ticket in tickets.lister(ANA)] == ["T-0003", "T-0002", "T-0001"]
    assert actions() == ["ouvert"] * 3 + ["repondu"]
    stockage.fermer()


def test_un_redemarrage_donne_le_meme_ticket():
    proposition = proposer()
    programme = (
        "from agent.atelier import tickets; from garde_fous.acces.utilisateur import Utilisateur;"
        f"tickets.confirmer({ANA!r}, {proposition.id!r})"
    )
    subprocess.run([sys.executable, "-c", programme], check=True, cwd=Path(__file__).parents[2])
    assert tickets.lister(ANA) == [tickets.confirmer(ANA, proposition.id)]


def test_une_proposition_expire(monkeypatch):
    proposition = proposer()
    plus_tard = time.time() + tickets.VALIDITE_S + 1
    monkeypatch.setattr(time, "time", lambda: plus_tard)
    assert tickets.propositions(ANA) == []
    assert code_du_refus(tickets.confirmer, ANA, proposition.id) == "proposition_expiree"
    assert ouvrir().numero == "T-0001"


def test_une_proposition_abandonnee_ne_se_confirme_plus():
    proposition = proposer()
    tickets.abandonner(ANA, proposition.id)
    assert code_du_refus(tickets.confirmer, ANA, proposition.id) == "proposition_expiree"
    assert actions() == ["abandonne"]


def test_nul_ne_touche_a_la_demande_d_un_autre():
    proposition = proposer()
    tickets.abandonner(BOB, proposition.id)
    assert tickets.propositions(BOB) == []
    assert code_du_refus(tickets.confirmer, BOB, proposition.id) == "proposition_expiree"
    tickets.confirmer(ANA, proposition.id)
    assert code_du_refus(tickets.confirmer, BOB, proposition.id) == "proposition_expiree"
    assert tickets.lister(BOB) == []


def test_chaque_action_exige_son_droit():
    ticket = ouvrir()
    assert code_du_refus(proposer, AUDITEUR) == "acces_refuse"
    assert (
        code_du_refus(tickets.confirmer, Utilisateur("ana", "auditeur"), ticket.id)
        == "acces_refuse"
    )
    assert code_du_refus(tickets.repondre, ANA, ticket.id, "Accordé.") == "acces_refuse"
    assert code_du_refus(tickets.fermer, ANA, ticket.id) == "acces_refuse"
    with pytest.raises(Refus):
        tickets.lister(ANA, tous=True)


@pytest.mark.parametrize(
    ("email", "saisi"),
    [
        ("bob@example.com", "Écris-moi à Bob@Example.com."),
        ("bob+bi@example.co.uk", "contact : <bob+bi@example.co.uk>, merci"),
        ("d'arc@example.com", "d'arc@example.com"),
        ("bob@example.com", "mon adresse est 'bob@example.com'"),
        ("zoé@example.com", "(zoé@example.com)"),
    ],
)
def test_une_adresse_saisie_est_acceptee(email, saisi):
    assert proposer(BOB, email, saisis=[saisi]).email == email


@pytest.mark.parametrize(
    ("email", "saisi", "code"),
    [
        ("", "", "adresse_invalide"),
        ("bob@", "bob@", "adresse_invalide"),
        ("a@example.com\nBcc: b@example.com", "a@example.com", "adresse_invalide"),
        ("tiers@example.com", "", "adresse_non_saisie"),
        ("bob@example.com", "jim.bob@example.com", "adresse_non_saisie"),
        ("bob@example.co", "bob@example.com", "adresse_non_saisie"),
    ],
)
def test_toute_autre_adresse_est_refusee(email, saisi, code):
    assert code_du_refus(proposer, BOB, email, saisis=[saisi]) == code


@pytest.mark.parametrize("resume", [" \n", "\u200b", "x" * (tickets.LONGUEUR_MAX + 1)])
def test_un_resume_vide_ou_trop_long_est_refuse(resume):
    assert code_du_refus(proposer, resume=resume) == "texte_invalide"


def test_le_resume_ne_cache_rien():
    assert proposer(resume="Accès\u202e\x00\U000e0041 à\ntout\ud83d").resume == "Accès à\ntout"


def test_les_tickets_sans_reponse_sont_plafonnes(monkeypatch):
    monkeypatch.setattr(tickets, "EN_ATTENTE_MAX", 1)
    premier, second = ouvrir(), proposer(resume="Autre besoin")
    assert code_du_refus(tickets.confirmer, ANA, second.id) == "quota_tickets"
    tickets.fermer(AUDITEUR, premier.id)
    assert tickets.confirmer(ANA, second.id).numero == "T-0002"


def test_sans_journal_aucun_ticket_n_est_ouvert_et_rien_n_est_perdu(monkeypatch):
    def disque_plein(*_arguments):
        raise OSError("No space left on device")

    proposition = proposer()
    monkeypatch.setattr(journal, "enchainer", disque_plein)
    with pytest.raises(StockageIndisponible):
        tickets.confirmer(ANA, proposition.id)
    assert (tickets.lister(ANA), tickets.propositions(ANA)) == ([], [proposition])


def test_la_commande_liste_les_tickets():
    assert json.loads(CliRunner().invoke(commande, ["--json"]).stdout) == []
    tickets.repondre(AUDITEUR, ouvrir().id, "Accordé.")
    (ticket,) = json.loads(CliRunner().invoke(commande, ["--json"]).stdout)
    assert (ticket["id"], ticket["etat"], ticket["trace_liee"]) == (
        "T-0001",
        "repondu",
        TRACE_DU_REFUS,
    )
    entete, *suite = CliRunner().invoke(commande).stdout.splitlines()
    assert entete.startswith("T-0001  Répondu")
    assert suite == ["    Accès aux e-mails", "    > Accordé."]
