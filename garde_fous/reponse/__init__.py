"""The answer check: every figure of a model's text must trace to evidence."""

from garde_fous.reponse.verdict import Chiffre, Preuves, Verdict
from garde_fous.reponse.verification import verifier_reponse

__all__ = ["Chiffre", "Preuves", "Verdict", "verifier_reponse"]
