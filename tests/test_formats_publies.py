"""Each folder of `tests/dossiers/` was written by a released version, and is never changed."""

import lzma
import shutil

import pytest

from agent.atelier import conversations, effacement, favoris, tickets
from agent.tableaux import depot
from agent.tableaux.epinglage import tuiles_de
from audit import porte
from audit.administration import imports, retours
from audit.consultation import alertes, lectures, recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.contexte import Contexte
from audit.journal import integrite
from data.importation.plan import Choix
from garde_fous.acces.utilisateur import Utilisateur, utilisateur_local
from tests.outillage import fichiers
from tests.outillage.agent import demander
from tests.outillage.serveur import RACINE
from tests.outillage.tableaux import lire

ANALYSTE = Utilisateur("analyste-1", "analyste")
EVENEMENTS = {"format_1": 32, "format_2": 40}


@pytest.fixture(autouse=True, params=EVENEMENTS)
def format_(request, tmp_path):
    """Format 2 is the same folder, used further."""
    dossier = shutil.copytree(RACINE / "tests" / "dossiers" / request.param, tmp_path / "travail")
    for fichier in list(dossier.rglob("*.xz")):
        fichier.with_suffix("").write_bytes(lzma.decompress(fichier.read_bytes()))
    return request.param


def test_le_journal_se_lit_se_verifie_et_continue(format_):
    types = [entree.evenement.type for entree in recherche.parcourir()]
    assert integrite.verifier().evenements == len(types) == EVENEMENTS[format_]
    assert {"question", "requete", "refus", "reponse_retenue", "avis", "revue"} < set(types)
    assert "illisible" not in types
    demander("charge")
    assert integrite.verifier().evenements > len(types)


def test_la_conversation_s_ouvre_entiere_et_se_poursuit():
    (conversation,) = conversations.lister(ANALYSTE)
    faq, refus, libre, charge = conversations.tours(conversation)
    assert [document.id for document in faq.documents] == ["FAQ-01"]
    assert (refus.statut, refus.requetes) == ("refus", ["SELECT * FROM paies"])
    assert libre.resultat["lignes"] == [[None, 1.5], [None, 2.25], [None, 4]]
    assert [provenance.valeur for provenance in libre.provenances] == [4]
    assert (charge.avis, charge.entetes[1].unite) == (True, "kg")
    _, etat = demander("sans Lyon", conversation=conversation.id, utilisateur=ANALYSTE)
    assert etat["dernier_resultat"]["lignes"] == [["Brest", 3.75]]


def test_les_reponses_d_alors_s_epinglent():
    (conversation,) = conversations.lister(ANALYSTE)
    *_autres, libre, charge = conversations.tours(conversation)
    tableau, contexte = depot.creer(ANALYSTE, conversation.source, "Suivi"), Contexte(ANALYSTE)
    for tour in (libre, charge):
        depot.ajouter(ANALYSTE, tableau, *tuiles_de(contexte, tour))
    assert [connu.titre for connu in depot.lister(ANALYSTE)] == ["Suivi"]
    relus = [lue.tour.resultat["lignes"] for lue in lire(tableau, qui=ANALYSTE)]
    assert relus == [libre.resultat["lignes"], charge.resultat["lignes"]]


def test_le_ticket_et_le_favori_sont_la():
    (ticket,) = tickets.lister(ANALYSTE)
    assert (ticket.numero, ticket.reponse) == ("T-0001", "Demande transmise.")
    assert [favori.question for favori in favoris.lister(ANALYSTE)] == ["charge par ville"]


def test_la_source_garde_ses_masques_ses_roles_et_sa_question_certifiee():
    _, etat = demander("Pesée du jour", utilisateur=Utilisateur("b", "brest"))
    assert etat["dernier_resultat"]["lignes"] == [[None, 1.5], [None, 2.25]]


def test_les_anciennes_lectures_se_deduisent_de_leur_sql(format_):
    trouvees = [
        lecture.en_donnees("colis.poids")
        for lecture in lectures.lister(FiltreDuJournal(lue="colis.poids"))
    ]
    recentes = [("montree", False)] * (format_ == "format_2")
    usages = [(lecture["usage"], lecture["deduite"]) for lecture in trouvees]
    assert usages == [("montree", True), ("agregee", True), ("agregee", True), *recentes]


def test_un_ancien_evenement_s_efface_sans_rompre_la_chaine(format_):
    assert effacement.effacer(utilisateur_local(), "paies", "Essai").nombres["evenements"]
    assert integrite.verifier().evenements == EVENEMENTS[format_] + 1
    assert conversations.tours(conversations.lister(ANALYSTE)[0])[1].requetes == [
        "SELECT * FROM [efface]"
    ]


@pytest.mark.parametrize("format_", ["format_2"], indirect=True)
def test_le_format_2_garde_son_point_son_effacement_et_ses_alertes():
    attestation = integrite.verifier()
    assert attestation.fin_attestee and attestation.restaurations
    assert recherche.plus_recente(FiltreDuJournal(types=("effacement",))).evenement.sceaux
    assert [alerte.nature for alerte in alertes.ouvertes()] == ["politique"]


def test_la_source_recoit_un_ajout_puis_revient_a_son_etat():
    contexte = Contexte(Utilisateur("camille", "administrateur"), "colis")

    def lignes():
        return porte.executer(contexte, "SELECT * FROM colis", origine="analyste").resultat[
            "lignes"
        ]

    avant = lignes()
    (table,) = porte.structure(contexte).tables
    contenu = ";".join(c.nom for c in table.colonnes) + "\n"
    contenu += ";".join(
        {"decimal": "7,5", "date": "15/01/2026"}.get(c.type, "Caen") for c in table.colonnes
    )
    imports.importer(
        contexte, [fichiers.lecture(contenu, "suite.csv")], choix=Choix(mode="ajouter")
    )
    assert [ligne[:-1] for ligne in lignes()[:-1]] == avant
    assert [ligne[-1] for ligne in lignes()[-2:]] == ["colis.csv", "suite.csv"]
    retours.restaurer(contexte)
    assert lignes() == avant
