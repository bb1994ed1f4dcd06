"""The local model: it reads a question against the catalogue, with no language model."""
