"""Runs a page of the manual as its reader would, in a new working folder."""

import re
import shlex
import subprocess
from pathlib import Path

from click.testing import CliRunner

from data.configuration import fichier_configuration
from vigie.ligne_de_commande import vigie

# What differs from one run to the next: a reference, an instant, a digest.
_VARIABLES = re.compile(r"V-[0-9A-F]{10}|\d{4}-\d\d-\d\dT[\d:.+]+|\b[0-9a-f]{16,}\b")
_BLOCS = re.compile(r"^(`{3,})(console|toml title=\"vigie.toml\")\n(.*?)^\1$", re.M | re.S)


def executer(commande):
    """Both outputs, as a terminal shows them. Vigie runs in this process, which is quicker."""
    if not commande.startswith("vigie "):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.run(commande, shell=True, **options).stdout
    mots = shlex.split(commande, comments=True)[1:]
    if mots[-2:-1] != [">"]:
        return CliRunner().invoke(vigie, mots, prog_name="vigie", catch_exceptions=False).output
    fin = CliRunner().invoke(vigie, mots[:-2], prog_name="vigie", catch_exceptions=False)
    Path(mots[-1]).write_bytes(fin.stdout_bytes)
    return fin.stderr


def _lisse(texte):
    return " ".join(_VARIABLES.sub("#", texte).split())


def jouer(page):
    """Yields each command whose output is not the page's, with what it really wrote.

    In an output, `…` stands for anything. A block titled `vigie.toml` is added to that file.
    """
    for _cloture, genre, bloc in _BLOCS.findall(page):
        if genre != "console":
            with fichier_configuration().open("a", encoding="utf-8") as reglages:
                reglages.write(f"\n{bloc}")
            continue
        for echange in re.split(r"^\$ ", bloc, flags=re.M)[1:]:
            commande, _, attendu = echange.partition("\n")
            sortie = executer(commande)
            motif = ".*".join(re.escape(morceau.strip()) for morceau in _lisse(attendu).split("…"))
            if not re.fullmatch(motif, _lisse(sortie)):
                yield f"$ {commande}\n{sortie}"
