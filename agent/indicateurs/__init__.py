"""Typed demands on a catalogue, compiled to SQL and run through the audited door."""

from agent.indicateurs.calcul import Calcul, calculer
from agent.indicateurs.demande import Demande

__all__ = ["Calcul", "Demande", "calculer"]
