"""Puts stored answers to today's policy. What it would no longer give is withheld, not deleted."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

import garde_fous
from agent.question.discretion import cite_une_cellule
from agent.question.tour import Tour
from audit import porte
from audit.contexte import Contexte
from data.erreurs import ErreurVigie, Refus
from data.langue import N_, _
from data.politique import Politique
from data.sources import source
from garde_fous.acces.utilisateur import SYSTEME
from garde_fous.resultat import Decision, Execution, Resultat

RETIRE = "droits_modifies"
SOURCE_FERMEE = "source_fermee"
_CAUSES = {
    "source": N_("Cette source n'existe plus ou ne vous est plus ouverte."),
    "table": N_("Elle lit une table ou une colonne qui ne vous est plus ouverte."),
    "masque": N_("Elle dépend d'une colonne qui est aujourd'hui masquée."),
    "lignes": N_("Les lignes que vous pouvez lire ont changé."),
    "texte": N_("Elle peut citer des valeurs qui ne vous sont plus ouvertes."),
    "panne": N_("La source ne répond pas, et Vigie ne peut pas vérifier qu'elle reste permise."),
}
# What an answer keeps: who asked what, and what a follow-up or a new run builds on.
_GARDES = {
    "question", "trace", "conversation", "instant", "aujourdhui", "langue", "modele", "politique",
    "autonome", "sujet", "demande", "retouche",
}  # fmt: skip
_MASQUE = re.compile(r"CAST\(NULL AS \w+\) AS ")
_VIDE: Resultat = {"colonnes": [], "lignes": [], "tronque": False, "colonnes_masquees": []}
_LIMITES = ("lignes_max", "delai_s", "memoire_mo")

Regles = Mapping[str, Any]


def regles_en_json(politique: Politique) -> str:
    return json.dumps(asdict(politique))


def sous_la_politique_du_jour(
    tours: Sequence[Tour], nom_source: str, role: str, regles_de: Callable[[str], Regles | None]
) -> list[Tour]:
    """`tours` start their conversation. `regles_de` gives the rules of a policy's version."""
    try:
        politique = source(nom_source, role).politique
    except Refus:
        return [_retirer(tour, "source") for tour in tours]
    restreintes = {
        version
        for version in {tour.politique for tour in tours} - {"", politique.version}
        if _a_pu_retirer(regles_de(version), politique)
    }
    permis: list[Tour] = []
    retirees: list[Execution] = []
    for tour in tours:
        cause = tour.politique in restreintes and (
            _cause(tour, nom_source, role, politique.version)
            or ("texte" if _reprend(tour, retirees) else "")
        )
        retirees += tour.executions if cause else []
        permis.append(_retirer(tour, cause) if cause else tour)
    return permis


def _a_pu_retirer(avant: Regles | None, politique: Politique) -> bool:
    """False only if today's policy surely gives all that the earlier one gave."""
    if avant is None:
        return True
    apres = json.loads(regles_en_json(politique))
    filtrage = apres.keys() - {"tables", "colonnes_masquees", "fuseau", *_LIMITES}
    return not (
        {*avant["tables"]} <= {*apres["tables"]}
        and {*avant["colonnes_masquees"]} >= {*apres["colonnes_masquees"]}
        and all(avant.get(nom) == apres[nom] for nom in filtrage)
    )


def _cause(tour: Tour, nom_source: str, role: str, version: str) -> str:
    for execution in (*tour.executions, *tour.totaux):
        try:
            decision = _decider(nom_source, role, execution.requete, _base(nom_source), version)
        except ErreurVigie:
            return "panne"
        if isinstance(decision, str):
            return "masque" if decision == "colonne_masquee" else "table"
        if {*decision.colonnes_masquees} - {*execution.resultat["colonnes_masquees"]}:
            return "masque"
        # Masks aside, the engine must have received each of today's filters.
        recu = _MASQUE.sub("", execution.sql_execute)
        if any(_MASQUE.sub("", table) not in recu for table in decision.tables_filtrees):
            if not tour.resultat:
                return "lignes"
            # Other filters may still give the same rows. Only the last result is stored whole.
            garde = tour.resultat if execution is tour.executions[-1] else execution.resultat
            versions = (_base(nom_source), version)
            if _empreinte(garde) != _relire(
                nom_source, role, execution.requete, len(garde["lignes"]), *versions
            ):
                return "lignes"
    # With no result to judge by, a text may hold an engine's error, an order's status or a value
    # that Vigie offered. Only a rule's refusal and a document's answer are known to hold none.
    anodin = tour.statut == "refus" or tour.documents or tour.code == "annulee"
    erreur = tour.code == "erreur_sql" or (tour.refus and tour.executions)
    return "texte" if erreur or not (tour.executions or anodin) else ""


def _base(nom_source: str) -> str:
    return source(nom_source).base


@lru_cache(maxsize=4096)
def _decider(nom_source: str, role: str, requete: str, *_versions: str) -> Decision | str:
    """The guard's decision, or the code of its refusal. Nothing runs."""
    try:
        return garde_fous.analyser(porte.connexion(nom_source, role), requete)
    except Refus as refus:
        return refus.code


def _empreinte(resultat: Resultat) -> int:
    """Neither the order of rows nor that of additions matters: another plan changes both."""
    lignes = (
        repr([f"{v:.10g}" if isinstance(v, float) else v for v in ligne])
        for ligne in resultat["lignes"]
    )
    return hash((resultat["tronque"], *sorted(lignes)))


@lru_cache(maxsize=4096)
def _relire(nom_source: str, role: str, requete: str, lignes: int, *_versions: str) -> int | None:
    contexte = Contexte(replace(SYSTEME, role=role), nom_source)
    with suppress(Refus, garde_fous.SourceIndisponible):
        return _empreinte(
            porte.executer(contexte, requete, origine="rejeu", lignes_max=lignes).resultat
        )
    return None


def _reprend(tour: Tour, retirees: Sequence[Execution]) -> bool:
    """A language model may have quoted an earlier answer."""
    return tour.redige_par_un_modele and (
        any(execution.requete in tour.requetes_montrees for execution in retirees)
        or cite_une_cellule(f"{tour.reponse} {tour.explication}", retirees)
    )


def _retirer(tour: Tour, cause: str) -> Tour:
    message = _("Cette réponse n'est plus affichée, car vos droits d'accès ont changé.")
    return Tour(
        **tour.model_dump(include=_GARDES),
        statut="refus",
        code=SOURCE_FERMEE if cause == "source" else RETIRE,
        reponse=f"{message} {_(_CAUSES[cause])}",
        requetes=tour.requetes,
        executions=[
            Execution(resultat=_VIDE, requete=execution.requete, sql_execute="")
            for execution in tour.executions
        ],
    )
