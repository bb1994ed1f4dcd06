"""Asks the reader directly, with no agent around it."""

from agent.connaissance import connaitre
from agent.indicateurs import Demande, calculer
from agent.lecteur import lecture
from agent.lecteur.verdicts import Abstention, Comprise, Precision
from audit.administration import imports
from audit.contexte import Contexte
from garde_fous.acces.utilisateur import Utilisateur
from tests.outillage.fichiers import lecture as lire_texte


class Lecteur:
    def __init__(self, source="ventes", role="analyste"):
        self.contexte = Contexte(Utilisateur("essai", role), source)
        self.connaissance = connaitre(self.contexte)
        self.lecteur = lecture.Lecteur(self.contexte, self.connaissance)

    def lire(self, conversation):
        """Questions are parted by ` >> `. A `1` picks the first choice, if it asked back."""
        precedente = lue = None
        for question in conversation.split(" >> "):
            if question != "1":
                lue = self.lecteur.lire(question, precedente)
            elif isinstance(lue, Precision):
                lue = self.lecteur.lire(lue.choix[0], precedente)
            precedente = lue.demande if isinstance(lue, Comprise) else precedente
        return lue

    def calculer(self, **demande):
        return calculer(self.contexte, self.connaissance, Demande(**demande))

    def lignes(self, **demande):
        return self.calculer(**demande).execution.resultat["lignes"]

    def issue(self, conversation):
        """The rows of the answer, rounded; else `precision`, or the code of what stopped it."""
        lue = self.lire(conversation)
        if isinstance(lue, Comprise):
            lignes = self.lignes(**dict(lue.demande))
            return [[round(c, 2) if type(c) is float else c for c in ligne] for ligne in lignes]
        return "precision" if isinstance(lue, Precision) else lue.code

    def issues(self, conversations):
        return {conversation: self.issue(conversation) for conversation in conversations}

    def decline(self, conversation):
        return isinstance(self.lire(conversation), Precision | Abstention)


def importer(**fichiers):
    """Each argument is the text of a CSV file, under its name."""
    contexte = Contexte(Utilisateur("camille", "administrateur"), "essai")
    imports.importer(contexte, [lire_texte(texte, f"{nom}.csv") for nom, texte in fichiers.items()])
    return Lecteur("essai")
