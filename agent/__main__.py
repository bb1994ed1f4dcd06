"""`python -m agent "question"` is `vigie demander "question"`."""

from vigie.commandes.demander import commande

commande(prog_name="python -m agent")
