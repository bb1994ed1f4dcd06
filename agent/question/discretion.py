"""Keeps result rows out of the log, whoever put them into words."""

import hashlib
import re
from collections.abc import Iterable, Sequence

from agent.question.tour import Tour
from audit.journal.evenements import Evenement, ReponseRendue, ReponseRetenue
from data.formats import formater_nombre
from data.langue import _, ngettext
from data.texte import plier
from garde_fous.resultat import Execution

_LONGUEUR_MIN = 3
_MOT = re.compile(r"[^\W_]+")


def cite_une_cellule(texte: str, executions: Iterable[Execution]) -> bool:
    """Only a text cell is looked for: a figure shows the query that it comes from."""
    mots = _mots(texte)
    lignes = (ligne for execution in executions for ligne in execution.resultat["lignes"])
    cellules = {cellule for ligne in lignes for cellule in ligne if isinstance(cellule, str)}
    return any(len(c) >= _LONGUEUR_MIN + 2 and c in mots for c in map(_mots, cellules))


def _mots(texte: str) -> str:
    return " ".join(["", *_MOT.findall(plier(texte)), ""])


def sans_lignes(
    evenement: Evenement,
    tour: Tour | None,
    executions: Sequence[Execution],
    annexes: Sequence[Execution],
    precedents: Sequence[Tour],
) -> Evenement:
    """A text written from a listing is logged as that listing's shape, with its own digest.

    When one of the question's results is a listing, the text is not searched for its cells: a date
    or a figure can be written in too many ways. It is for `annexes`, which were read on the way,
    and for the earlier answers that a language model remembers.
    """
    if not isinstance(evenement, ReponseRendue | ReponseRetenue):
        return evenement
    # With no turn yet, it is a language model's draft.
    tour = tour or Tour(question="", trace="", modele="?")
    redige = isinstance(evenement, ReponseRetenue) or evenement.statut not in ("erreur", "refus")
    souvenirs = [e for passe in precedents if tour.redige_par_un_modele for e in passe.executions]
    listes = [execution for execution in executions if redige and execution.est_une_liste] or [
        execution
        for execution in (*souvenirs, *annexes)
        if execution.est_une_liste
        and (
            execution.requete in tour.requetes_montrees
            or cite_une_cellule(evenement.texte, [execution])
        )
    ]
    if not listes:
        return evenement
    empreinte = hashlib.sha256(evenement.texte.encode(errors="replace")).hexdigest()
    texte = _forme(listes[-1])
    # Vigie's own explanation gives the definitions used, which an auditor needs.
    if not (tour.redige_par_un_modele or cite_une_cellule(tour.explication, [*listes, *annexes])):
        texte = f"{texte}\n\n{tour.explication}".strip()
    discret: dict[str, object] = {"texte": texte, "empreinte_texte": empreinte}
    if isinstance(evenement, ReponseRetenue):
        muets = (element for element in evenement.elements if not cite_une_cellule(element, listes))
        discret["elements"] = tuple(muets)
    return evenement.model_copy(update=discret)


def _forme(liste: Execution) -> str:
    lignes, colonnes = len(liste.resultat["lignes"]), len(liste.resultat["colonnes"])
    return _("Liste de {lignes} sur {colonnes}. Le journal n'en garde pas les valeurs.").format(
        lignes=ngettext("{nombre} ligne", "{nombre} lignes", lignes).format(
            nombre=formater_nombre(lignes) + ("+" if liste.resultat["tronque"] else "")
        ),
        colonnes=ngettext("{nombre} colonne", "{nombre} colonnes", colonnes).format(
            nombre=colonnes
        ),
    )
