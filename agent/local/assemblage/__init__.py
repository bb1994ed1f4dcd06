"""Third step: turns a draft into a typed demand, on top of the one that it follows up."""
