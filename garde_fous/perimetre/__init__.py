"""A policy applied to a catalogue: what each allowed table is replaced with."""

from garde_fous.perimetre.tables import Perimetre

__all__ = ["Perimetre"]
