"""Removes secrets and personal values from an event before it is stored."""
