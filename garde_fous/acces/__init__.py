"""Who may act: a visitor's identity, and the rights of the role in use."""
