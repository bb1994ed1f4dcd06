"""Searches a source's FAQ and its catalogue's definitions."""

from agent.faq.recherche import rechercher

__all__ = ["rechercher"]
