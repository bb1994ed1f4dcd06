"""The views of the audit page."""
