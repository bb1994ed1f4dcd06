"""Edits a source's policy and its roles' restrictions, and shows what a role sees."""

from collections.abc import Sequence
from dataclasses import replace

import garde_fous
from audit import journal, porte
from audit.administration.changement import (
    enregistrer,
    exiger_administrateur,
    restrictions,
    verifier_politiques,
)
from audit.contexte import Contexte
from audit.evenements import PolitiqueModifiee
from data.configuration import Configuration, Restriction, configuration
from data.edition import Edition, conflit, editer, verifier_nom
from data.sources import base_de
from data.structure import Structure, Table
from garde_fous.resultat import Privileges, Resultat

LIGNES_APERCU = 20


def inventaire(contexte: Contexte) -> Structure:
    """Every table, allowed or not. It needs no valid policy, so that a wrong one can be mended."""
    exiger_administrateur(contexte)
    return garde_fous.inventaire(base_de(contexte.source, configuration().sources[contexte.source]))


def tables_permises(contexte: Contexte) -> tuple[Table, ...]:
    """Under the source's own policy, with the masks that views inherit."""
    exiger_administrateur(contexte)
    return garde_fous.connecter(contexte.source).structure().tables


def privileges(contexte: Contexte) -> Privileges:
    exiger_administrateur(contexte)
    return garde_fous.privileges(garde_fous.connecter(contexte.source))


def regles_de(
    reglages: Configuration, nom_source: str, role: str | None = None
) -> Restriction | None:
    """The source's own rules, or what a role adds to them; None when it is closed to the role."""
    if nom_source not in reglages.sources:
        return None
    if role is None:
        champs = reglages.sources[nom_source].model_dump(include=set(Restriction.model_fields))
        return Restriction(**champs)
    permises = reglages.tous_les_roles[role].sources
    return Restriction() if permises is None else permises.get(nom_source)


def modifier_source(contexte: Contexte, avant: Restriction, apres: Restriction) -> None:
    """`avant` is what the administrator was shown: saving over anything else is refused."""
    exiger_administrateur(contexte)
    nom = contexte.source
    with editer() as edition:
        if regles_de(edition.avant, nom) != avant:
            raise conflit()
        _ecrire(edition, ["sources", nom], avant, apres)
        for role, restriction in restrictions(edition.avant, nom).items():
            if restriction.tables:
                restantes = [t for t in restriction.tables if t in (apres.tables or ())]
                edition.definir(["roles", role, "sources", nom, "tables"], restantes)
        _valider(contexte, edition)


def modifier_role(
    contexte: Contexte, role: str, avant: Restriction | None, apres: Restriction | None
) -> None:
    """None closes the source to the role."""
    exiger_administrateur(contexte)
    nom, cle = contexte.source, ["roles", role, "sources"]
    with editer() as edition:
        reglages = edition.avant
        if role not in reglages.tous_les_roles or regles_de(reglages, nom, role) != avant:
            raise conflit()
        if apres == avant:
            return
        if reglages.tous_les_roles[role].sources is None:
            # A role that names one source reads no other, so name those that it reads today.
            edition.definir(cle, {autre: {} for autre in reglages.sources})
        if apres is None:
            edition.retirer_en_gardant_la_table([*cle, nom])
        else:
            if avant is None:
                edition.definir([*cle, nom], {})
            _ecrire(edition, [*cle, nom], avant or Restriction(), apres)
        _valider(contexte, edition)


def creer_role(contexte: Contexte, role: str, titre: str, groupes: Sequence[str]) -> None:
    """An analyst's role, which reads nothing until a source is opened to it."""
    exiger_administrateur(contexte)
    with editer() as edition:
        verifier_nom(role, list(edition.avant.tous_les_roles))
        reglages: dict[str, object] = {
            "titre": titre or None,
            "groupes": list(groupes) or None,
            "sources": {},
        }
        edition.definir(["roles", role], reglages)
        enregistrer(contexte, edition, "politique", role=role, groupes=list(groupes))


def _ecrire(edition: Edition, cle: Sequence[str], avant: Restriction, apres: Restriction) -> None:
    for champ, valeur in apres:
        if valeur != getattr(avant, champ):
            edition.definir([*cle, champ], valeur if champ == "tables" else valeur or None)


def _valider(contexte: Contexte, edition: Edition) -> None:
    if (reglages := edition.apres) != edition.avant:
        verifier_politiques(reglages, contexte.source)
        enregistrer(contexte, edition, "politique")


def _sous_le_role(contexte: Contexte, role: str) -> Contexte:
    exiger_administrateur(contexte)
    return replace(contexte, utilisateur=replace(contexte.utilisateur, role=role))


def tables_du_role(contexte: Contexte, role: str) -> tuple[Table, ...]:
    return porte.structure(_sous_le_role(contexte, role)).tables


def apercu_du_role(contexte: Contexte, role: str, table: Table) -> tuple[Resultat, int]:
    """A table's first rows and its row count, read through the door as the role would."""
    emprunte = _sous_le_role(contexte, role)
    vu = {"role": role, "table": table.nom}
    journal.inscrire(contexte, PolitiqueModifiee(action="apercu", apres=vu))
    extrait, compte = (
        porte.executer(emprunte, requete, origine="analyste").resultat
        for requete in (
            f"SELECT * FROM {table.reference} LIMIT {LIGNES_APERCU}",
            f"SELECT count(*) FROM {table.reference}",
        )
    )
    return extrait, compte["lignes"][0][0]
