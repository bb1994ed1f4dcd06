"""Edits a source's policy and its roles' restrictions, and shows what a role sees."""

from collections.abc import Sequence
from dataclasses import replace

import garde_fous
from audit import porte
from audit.administration import echantillons
from audit.administration.changement import (
    enregistrer,
    exiger_administrateur,
    verifier_politiques,
)
from audit.contexte import Contexte
from audit.journal import journal
from audit.journal.evenements import PolitiqueModifiee
from data.configuration import Configuration, Restriction, configuration
from data.edition import Edition, conflit, editer, verifier_nom
from data.importation.depot import sources_importees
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


def modifier_source(contexte: Contexte, avant: Restriction, apres: Restriction) -> list[str]:
    """`avant` is what the administrator was shown: saving over anything else is refused.

    Returns the columns that start masked, in the tables that are allowed for the first time.
    """
    exiger_administrateur(contexte)
    nom, reglages = contexte.source, configuration()
    if regles_de(reglages, nom) != avant:
        raise conflit()
    source, importee = reglages.sources[nom], nom in sources_importees(reglages)
    connues = source.tables if source.tables_examinees is None else source.tables_examinees
    neuves = [table for table in apres.tables or () if table not in connues and not importee]
    voulue = source.model_copy(update={"colonnes_masquees": apres.colonnes_masquees})
    masques = echantillons.examiner(contexte, voulue, neuves) if neuves else []
    with editer() as edition:
        if regles_de(edition.avant, nom) != avant:
            raise conflit()
        _ecrire(edition, ["sources", nom], avant, apres)
        if levees := [m for m in avant.colonnes_masquees if m not in apres.colonnes_masquees]:
            deja = [*edition.avant.sources[nom].deja_masquees, *levees]
            edition.definir(["sources", nom, "deja_masquees"], list(dict.fromkeys(deja)))
        if not importee and (neuves or apres.tables != avant.tables):
            echantillons.inscrire(edition, nom, [*connues, *neuves], masques)
        _valider(contexte, edition)
    return masques


def ouvrir_au_role(contexte: Contexte, role: str, tables: Sequence[str]) -> None:
    """Its masks and filters stay. A source that was closed to it opens with these tables alone."""
    exiger_administrateur(contexte)
    reglages = configuration()
    if contexte.source not in reglages.sources or role not in reglages.tous_les_roles:
        raise conflit()
    avant = regles_de(reglages, contexte.source, role)
    toutes = set(tables) >= set(reglages.sources[contexte.source].tables)
    if avant is None:
        modifier_role(contexte, role, None, Restriction(tables=None if toutes else list(tables)))
    elif avant.tables is not None:
        voulues = list(dict.fromkeys([*avant.tables, *tables]))
        modifier_role(contexte, role, avant, avant.model_copy(update={"tables": voulues}))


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


def tables_filtrees(contexte: Contexte, role: str | None = None) -> dict[str, list[str]]:
    """Each table that is narrowed for the role, or for all, with the tables that it follows."""
    exiger_administrateur(contexte)
    connexion = (
        porte.connexion(contexte.source, role) if role else garde_fous.connecter(contexte.source)
    )
    return connexion.tables_filtrees()


def compter_les_lignes(contexte: Contexte, role: str, table: Table) -> int:
    requete = f"SELECT count(*) FROM {table.reference}"
    execution = porte.executer(_sous_le_role(contexte, role), requete, origine="analyste")
    return int(execution.resultat["lignes"][0][0])


def apercu_du_role(contexte: Contexte, role: str, table: Table) -> tuple[Resultat, int]:
    """A table's first rows and its row count, read through the door as the role would."""
    emprunte = _sous_le_role(contexte, role)
    vu = {"role": role, "table": table.nom}
    journal.inscrire(contexte, PolitiqueModifiee(action="apercu", apres=vu))
    requete = f"SELECT * FROM {table.reference} LIMIT {LIGNES_APERCU}"
    extrait = porte.executer(emprunte, requete, origine="analyste").resultat
    return extrait, compter_les_lignes(contexte, role, table)
