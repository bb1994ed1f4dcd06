"""Boards: pinned questions, run again for a month under each reader's own policy."""
