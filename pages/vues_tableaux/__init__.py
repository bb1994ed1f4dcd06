"""The parts of the boards page, and a board as a printable file."""
