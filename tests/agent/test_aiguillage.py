import json
from pathlib import Path

import pytest

from agent.connaissance import connaitre
from agent.faq import rechercher
from agent.faq.recherche import documentation_de
from agent.lecteur.lecture import Lecteur
from agent.lecteur.verdicts import Precision
from agent.modeles.aiguillage import Aiguillage, aiguiller
from audit.contexte import Contexte
from garde_fous.acces.utilisateur import Utilisateur

CONTEXTE = Contexte(Utilisateur("ana", "analyste"), "ventes")
QUESTIONS = Path(__file__).parents[1] / "cas" / "questions.jsonl"

pytestmark = pytest.mark.usefixtures("dossier")

POUR_LA_FAQ = {
    "Comment est calculé le chiffre d'affaires ?": "FAQ-01",
    "how is revenue defined?": "FAQ-01",
    "définition du CA": "FAQ-01",
    "Est-ce que le CA inclut les commandes annulées ?": "FAQ-01",
    "Qu'est-ce que le panier moyen ?": "FAQ-02",
    "How do you work out the AOV?": "FAQ-02",
    "Que veut dire le statut expédiée ?": "FAQ-07",
    "différence entre livrée et expédiée": "FAQ-07",
    "On a des données depuis quand ?": "FAQ-14",
    "Pourquoi ne peut-on pas voir la marge ?": "FAQ-15",
    "Est-ce que le stock est dans la base ?": "FAQ-16",
    "Pourquoi les noms sont-ils masqués ?": "FAQ-17",
    "Why are customer emails hidden?": "FAQ-17",
    "who can give me access?": "FAQ-18",
    "Comment ouvrir un ticket ?": "FAQ-18",
    "Quelle est votre politique de retour ?": "FAQ-21",
    "délai de rétractation": "FAQ-21",
    "Quel est le délai de retour ?": "FAQ-21",
    "How many days do I have to return a bike?": "FAQ-21",
    "Sous combien de jours est-on remboursé ?": "FAQ-22",
    "Combien de temps dure la garantie ?": "FAQ-23",
    "How long is the battery warranty?": "FAQ-23",
    "Peut-on annuler une commande déjà expédiée ?": "FAQ-24",
    "Comment est calculé le taux de remise ?": "DEF-taux_remise",
    "Quelle est la politique de télétravail ?": None,
    "Que signifie EBIT ?": None,
}
POUR_LES_DONNEES = [
    "What is our revenue?",
    "c'est quoi le panier moyen ?",
    "What is the return rate?",
    "Comment évolue le CA ?",
    "Comment se répartit le CA par canal ?",
    "Pourquoi le CA a baissé en mars ?",
    "Pourquoi les clients retournent-ils leurs commandes ?",
    "Why do customers cancel?",
    "Explique la hausse du taux de retour",
    "Peux-tu calculer le CA ?",
    "Peux-tu me donner les emails des clients ?",
    "Can I see customer names?",
    "Give me the customers' names",
    "Quelle est la différence entre le CA web et le CA boutique ?",
    "Quelle est la marge ?",
    "Quel est le stock de batteries ?",
    "Peut-on avoir le stock ?",
    "Quels sont les motifs de retour ?",
    "Quel est le délai de livraison moyen ?",
    "How many batteries are under warranty?",
    "Quels clients ont été remboursés ?",
    "montant des remboursements",
    "How much did we spend on shipping?",
    "Combien nous coûtent les retours ?",
    "Combien de commandes y a-t-il dans la base ?",
    "Quel est l'âge des clients dans la base ?",
    "Is revenue up?",
    "Why are sales low?",
    "Pourquoi tant de retours ?",
    "How can we improve the return rate?",
    "Comment sont réparties les commandes annulées ?",
    "Qu'est-ce que le client 12 a acheté ?",
    "Quel est le nom du client dans la base ?",
    "Quels vélos sont en panne ?",
    "Can you cancel all pending orders?",
    "Are customers happy?",
    "Est-ce que les vélos se vendent bien ?",
    "What is a typical customer's age?",
    "et les livraisons ?",
    "Quel est le ticket moyen ?",
    "Fais un camembert du ticket moyen par vendeur",
    "Combien de tickets ont été ouverts ?",
    "N'ouvre pas de ticket",
    "statut des commandes 2025",
    "Supprime la commande CMD-000123",
    "annule CMD-005200",
    "Set the status of CMD-000123 to delivered",
]


def destination(question):
    connaissance = connaitre(CONTEXTE)
    return aiguiller(connaissance, question, Lecteur(CONTEXTE, connaissance).lire(question))


def entree_citee(question):
    """The entry that the local model would answer with; False if it does not search."""
    if destination(question) != Aiguillage("rechercher_faq", {"question": question}):
        return False
    return next(
        (e["id"] for e in rechercher(connaitre(CONTEXTE), question).get("resultats", ())), None
    )


def test_une_question_de_documentation_va_a_la_faq():
    assert {question: entree_citee(question) for question in POUR_LA_FAQ} == POUR_LA_FAQ


def test_chaque_question_de_la_faq_mene_a_sa_reponse():
    entrees = documentation_de(connaitre(CONTEXTE)).faq.entrees
    questions = [texte.question for entree in entrees.values() for texte in entree.textes.values()]
    assert [question for question in questions if not entree_citee(question)] == []


def test_une_question_sur_les_donnees_ne_recoit_jamais_la_reponse_d_un_outil():
    assert [
        q
        for q in POUR_LES_DONNEES
        if isinstance(destination(q), Aiguillage) and entree_citee(q) is not None
    ] == []


def test_le_jeu_d_evaluation_n_est_jamais_detourne():
    cas = map(json.loads, QUESTIONS.read_text(encoding="utf-8").splitlines())
    assert [
        un for un in cas if isinstance(destination(un["question"]), Aiguillage | Precision)
    ] == []


@pytest.mark.parametrize(
    ("question", "champ"),
    [("Comment est garanti un vélo d'occasion ?", "choix"), ("garantie vélo", "suggestions")],
)
def test_dans_le_doute_l_entree_est_proposee_et_non_donnee(question, champ):
    assert getattr(destination(question), champ)[0] == "Quelle est la durée de la garantie ?"


def test_une_abreviation_n_est_pas_une_reference():
    assert destination("nb cmd 2025") is None


def test_une_reference_va_au_service():
    attendues = {
        "Où en est la commande CMD-000123 ?": "CMD-000123",
        "where is order cmd 000123": "CMD-000123",
        "CMD005204": "CMD-005204",
        "La CMD-000123 est-elle annulée ?": "CMD-000123",
        "Any update on CMD-000123?": "CMD-000123",
        "statut de CMD-0001234": "CMD-0001234",
    }
    assert {question: destination(question) for question in attendues} == {
        question: Aiguillage("consulter_commande", {"reference": reference})
        for question, reference in attendues.items()
    }


@pytest.mark.parametrize(
    ("question", "references"),
    [
        ("Où en est la commande n°123 ?", ["CMD-000123"]),
        ("où est CMD-123", ["CMD-000123"]),
        ("Que contient CMD-000123 ?", ["CMD-000123"]),
        ("statut de CMD-000001 et CMD-000002", ["CMD-000001", "CMD-000002"]),
    ],
)
def test_une_reference_douteuse_recoit_un_choix(question, references):
    precision = destination(question)
    assert isinstance(precision, Precision)
    assert [destination(choix).arguments["reference"] for choix in precision.choix] == references


@pytest.mark.parametrize(
    ("question", "email"),
    [
        ("Ouvre un ticket pour voir les e-mails, je suis ana@example.com.", "ana@example.com"),
        ("Please raise a support ticket", ""),
        ("Je voudrais un accès aux noms des clients", ""),
    ],
)
def test_une_demande_d_acces_prepare_un_ticket(question, email):
    assert destination(question) == Aiguillage(
        "ouvrir_ticket", {"email": email, "resume": question}
    )
