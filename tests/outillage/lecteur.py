"""Asks the local reader directly, and writes what it understood on one line."""

from dataclasses import dataclass

from agent.connaissance import connaitre
from agent.indicateurs import Demande, calculer, calendrier
from agent.local.lecture import lire
from agent.local.redaction import rediger
from agent.local.verdicts import Abstention, Comprise, Precision
from audit.contexte import Contexte, Utilisateur
from data.langue import en_langue


@dataclass
class Lecteur:
    source: str = "ventes"
    role: str = "analyste"

    def __post_init__(self):
        self.contexte = Contexte(Utilisateur("essai", self.role), self.source)
        self.connaissance = connaitre(self.contexte)

    def lire(self, conversation):
        """Questions are parted by ` >> `."""
        precedente, sans_reponse = None, []
        for question in conversation.split(" >> "):
            lecture = lire(self.contexte, self.connaissance, question, precedente, sans_reponse)
            if isinstance(lecture, Comprise):
                precedente, sans_reponse = lecture.demande, []
            elif isinstance(lecture, Abstention | Precision):
                sans_reponse.append(question)
        return lecture

    def calculer(self, **demande):
        return calculer(self.contexte, self.connaissance, Demande(**demande))

    def lignes(self, **demande):
        return self.calculer(**demande).execution.resultat["lignes"]

    def repondre(self, conversation):
        """The calculation, the answer and its explanation."""
        comprise = self.lire(conversation)
        assert isinstance(comprise, Comprise), comprise
        with en_langue(comprise.langue):
            calcul = calculer(self.contexte, self.connaissance, comprise.demande)
            textes = rediger(self.contexte, self.connaissance, comprise, calcul)
        return calcul, *(" ".join(texte.split()) for texte in textes)


def resumer(lecture):
    if isinstance(lecture, Precision | Abstention):
        return type(lecture).__name__.lower()
    if not isinstance(lecture, Comprise):
        return f"refus {lecture.code}"
    champs = lecture.demande.model_dump(exclude_defaults=True)
    return "; ".join(_champ(nom, getattr(lecture.demande, nom)) for nom in champs)


def _champ(nom, valeur):
    formes = {
        "mesures": str,
        "axes": lambda axe: f"par {axe}",
        "filtres": _filtre,
        "cibles": lambda filtre: f"cible {_filtre(filtre)}",
        "periodes": _periode,
        "seuils": lambda s: f"{'ligne ' * s.par_ligne}{s.mesure}{s.operateur}{s.valeur:.10g}",
        "arguments": lambda argument: argument.valeur,
    }
    return ", ".join(map(formes[nom], valeur)) if nom in formes else f"{nom} {valeur}"


def _filtre(filtre):
    return f"{filtre.axe}{'!' * filtre.exclure}={'|'.join(sorted(filtre.valeurs))}"


def _periode(periode):
    dates = f"{periode.debut or ''}..{periode.fin or ''}"
    if (grain := calendrier.grain_de(periode)) not in (None, "semaine"):
        dates = calendrier.etiquette(periode.debut, grain)
    return f"{periode.axe} {dates}".strip()
