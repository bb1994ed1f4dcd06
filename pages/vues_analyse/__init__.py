"""The parts of the analyst's page."""
