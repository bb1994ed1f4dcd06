"""An imported source named `s`, driven through the command line."""

import json
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from audit import porte
from audit.administration import politiques
from audit.contexte import Contexte
from data.configuration import Restriction, configuration
from garde_fous.acces.utilisateur import Utilisateur
from vigie.ligne_de_commande import vigie

ADMINISTRATEUR = Contexte(Utilisateur("camille", "administrateur"), "s")


def commande(*arguments, statut=0):
    """Its JSON, or the text of its error."""
    sortie = CliRunner().invoke(vigie, [*arguments, "--source", "s"], catch_exceptions=False)
    assert sortie.exit_code == statut, sortie.output
    return json.loads(sortie.stdout) if "--json" in arguments and not statut else sortie.output


@dataclass
class Depot:
    dossier: Path

    def __call__(self, fichiers, *options, statut=0):
        """Imports files, given by name and content."""
        for nom, contenu in fichiers.items():
            octets = contenu.encode() if isinstance(contenu, str) else contenu
            (self.dossier / nom).write_bytes(octets)
        chemins = [str(self.dossier / nom) for nom in fichiers]
        return commande("importer", *chemins, *options, "--json", statut=statut)


def avertissements(rapport):
    return "\n".join(rapport["avertissements"])


def lignes(requete, role="analyste"):
    contexte = Contexte(Utilisateur("camille", role), "s")
    return porte.executer(contexte, requete, origine="analyste").resultat["lignes"]


def tables(role="analyste"):
    return [t.nom for t in porte.structure(Contexte(Utilisateur("camille", role), "s")).tables]


def regler(role=None, **champs):
    avant = politiques.regles_de(configuration(), "s", role)
    apres = (avant or Restriction()).model_copy(update=champs)
    if role:
        politiques.modifier_role(ADMINISTRATEUR, role, avant, apres)
    else:
        politiques.modifier_source(ADMINISTRATEUR, avant, apres)
