"""Configuration, sources and their catalogues, file import and the demo content."""
