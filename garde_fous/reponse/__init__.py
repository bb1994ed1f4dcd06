"""The answer check: every figure of a model's text must trace to evidence."""

from garde_fous.reponse.renvois import developper
from garde_fous.reponse.verdict import Chiffre, Preuves, RenvoiEcrit, Verdict
from garde_fous.reponse.verification import verifier_reponse

__all__ = ["Chiffre", "Preuves", "RenvoiEcrit", "Verdict", "developper", "verifier_reponse"]
