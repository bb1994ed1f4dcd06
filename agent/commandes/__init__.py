"""An order's live status, read from the source's order service."""

from agent.commandes.consultation import consulter, decrire

__all__ = ["consulter", "decrire"]
