"""The guard's public functions. The work itself is done in worker processes."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from threading import Event, Thread
from typing import cast

from data.erreurs import ErreurConfiguration, ErreurVigie
from data.langue import _
from data.politique import Politique
from data.structure import Dialecte, Structure
from garde_fous.adresse import Adresse, adresse_de
from garde_fous.description import decrire_table
from garde_fous.erreurs import RequeteRefusee, parametre_inutilisable
from garde_fous.resultat import Decision, Execution, Parametre, Privileges, Resultat
from garde_fous.travailleurs.reserve import Equipe, reserve

LIGNES_MAX = 100_000
# Reading the catalogue of a large warehouse takes longer than most queries are given.
DELAI_CATALOGUE_S = 60


@dataclass(frozen=True)
class Connexion:
    """A database under a policy. It holds no resource, and threads may share it."""

    adresse: Adresse
    politique: Politique

    @property
    def dialecte(self) -> Dialecte:
        return self.adresse.dialecte

    @property
    def equipe(self) -> Equipe:
        return reserve.equipe(self.adresse, self.politique)

    def structure(self) -> Structure:
        """The allowed tables. The same object is returned for as long as they do not change."""
        equipe = self.equipe
        empreinte = self.adresse.empreinte() if self.adresse.est_un_fichier else ()
        version, vue_a, connue = equipe.structure or ("", (), None)
        if connue and empreinte and empreinte == vue_a:
            return connue
        version, nouvelle = equipe.demander("structure", version, delai_s=DELAI_CATALOGUE_S)
        structure = cast(Structure, nouvelle or connue)
        equipe.structure = (version, empreinte, structure)
        return structure

    def tables_filtrees(self) -> dict[str, list[str]]:
        """Each table that a row filter narrows, hidden or not, with the tables that it follows."""
        tables: dict[str, list[str]] = self.equipe.demander(
            "tables_filtrees", delai_s=DELAI_CATALOGUE_S
        )
        return tables

    def verifier(self) -> None:
        """Raises if the policy names what is not there, or if a row filter fails on the data."""
        self.structure()
        if self.politique.filtres_lignes:
            # Too large to be read through in time, a table is given the benefit of the doubt.
            with suppress(RequeteRefusee):
                self.equipe.demander("eprouver_les_filtres", delai_s=self.politique.delai_s)

    def close(self) -> None:
        """Lets go of the database now rather than after a while. A later query opens it again."""
        reserve.congedier(self.adresse)


def connecter(base: str | Path, politique: Politique | None = None) -> Connexion:
    """`base` is a file or a URL with its policy, or the name of a configured source."""
    if politique is not None:
        # A copy: workers are shared by version, and the caller may have changed its lists since.
        return Connexion(adresse_de(base), replace(politique))
    if "://" in str(base) or Path(base).suffix:
        raise ErreurConfiguration(
            _("Une base ne s'ouvre pas sans politique."),
            _("Donnez une Politique, ou le nom d'une source configurée."),
        )
    # Workers import this package too, and must not pay for Pydantic.
    from data.sources import source

    configuree = source(str(base))
    return Connexion(adresse_de(configuree.base), configuree.politique)


def ouvrir_d_avance(nom: str | None = None) -> None:
    """Starts a file's worker in the background. A server is left alone until someone asks."""
    from data.sources import source

    def ouvrir() -> None:
        with suppress(ErreurVigie):  # Whoever needs the source meets it again, and explains it.
            connexion = connecter(source(nom).nom)
            if connexion.adresse.est_un_fichier:
                connexion.structure()

    Thread(target=ouvrir, daemon=True).start()


def schema(base: str | Path, politique: Politique | None = None) -> str:
    """The text for a model: no hidden table, no masked column."""
    return "\n".join(map(decrire_table, connecter(base, politique).structure().tables))


def executer(con: Connexion, requete: str) -> Resultat:
    return executer_en_detail(con, requete).resultat


def executer_en_detail(
    con: Connexion,
    requete: str,
    *,
    parametres: Mapping[str, Parametre] | None = None,
    lignes_max: int | None = None,
    annulation: Event | None = None,
) -> Execution:
    """Checks and runs one query. `:nom` in its text is bound to `parametres["nom"]`."""
    plafond = con.politique.lignes_max if lignes_max is None else lignes_max
    execution: Execution = con.equipe.demander(
        "executer",
        requete,
        _verifier(parametres),
        max(0, min(plafond, LIGNES_MAX)),
        delai_s=con.politique.delai_s,
        annulation=annulation,
    )
    return execution


def analyser(
    con: Connexion, requete: str, *, parametres: Mapping[str, Parametre] | None = None
) -> Decision:
    """Decides on a query without running it."""
    decision: Decision = con.equipe.demander(
        "analyser", requete, _verifier(parametres), delai_s=con.politique.delai_s
    )
    return decision


def inventaire(base: str | Path) -> Structure:
    """Every table of a database, whatever a policy says, and none of its rows."""
    equipe = connecter(base, Politique(tables=())).equipe
    structure: Structure = equipe.demander("inventaire", delai_s=DELAI_CATALOGUE_S)
    return structure


def privileges(con: Connexion, role: str = "vigie_lecture") -> Privileges:
    """The GRANTs that `role` needs for this policy, and what the connection has beyond them."""
    if con.dialecte != "postgres":
        raise ErreurConfiguration(
            _("Seule une source PostgreSQL a des droits à régler."),
            _("Choisissez une source dont l'adresse commence par postgresql://."),
        )
    bilan: Privileges = con.equipe.demander("privileges", role, delai_s=DELAI_CATALOGUE_S)
    return bilan


def _verifier(parametres: Mapping[str, Parametre] | None) -> dict[str, Parametre]:
    for nom, valeur in (parametres or {}).items():
        if not isinstance(valeur, str | int | float | date | None):
            raise parametre_inutilisable(nom)
    return dict(parametres or {})
