"""What an auditor does with a logged refusal or query: judge it, or replay it."""

from dataclasses import dataclass, replace
from typing import Literal

import sqlalchemy as sa

import garde_fous
from audit import journal, porte, recherche, tables
from audit.contexte import Contexte, Utilisateur
from audit.entree import Entree
from audit.evenements import DemandeRefusee, RefusRevu, RequeteRejouee
from audit.recherche import Filtre
from data.erreurs import ErreurVigie, Refus
from data.langue import _

Verdict = Literal["justifie", "a_tort", "a_examiner"]


def _contexte(auditeur: Utilisateur, entree: Entree) -> Contexte:
    """The auditor's event joins the story that it is about."""
    return Contexte(auditeur, entree.source, entree.conversation, trace=entree.trace)


def _introuvable(numero: int) -> ErreurVigie:
    return ErreurVigie(
        "evenement_introuvable",
        _("L'événement n° {numero} est absent ou ne s'y prête pas.").format(numero=numero),
        _("Rechargez la page : il a peut-être été purgé."),
    )


def revoir(auditeur: Utilisateur, numero: int, verdict: Verdict, commentaire: str = "") -> None:
    """A later review replaces the verdict; the earlier one stays in the log."""
    auditeur.exiger("auditer")
    refus = recherche.entree(numero)
    if not (refus and isinstance(refus.evenement, DemandeRefusee)):
        raise _introuvable(numero)
    revue = RefusRevu(refus=numero, verdict=verdict, commentaire=commentaire.strip())
    journal.inscrire(_contexte(auditeur, refus), revue)


def derniere_revue(numero: int, histoire: list[Entree]) -> RefusRevu | None:
    revues = (entree.evenement for entree in reversed(histoire))
    return next((r for r in revues if isinstance(r, RefusRevu) and r.refus == numero), None)


@dataclass(frozen=True)
class Bilan:
    """Refusals by their latest verdict."""

    a_revoir: int = 0
    justifie: int = 0
    a_tort: int = 0
    a_examiner: int = 0

    @property
    def taux_a_tort(self) -> float | None:
        """Among the refusals that were decided one way or the other."""
        tranches = self.justifie + self.a_tort
        return self.a_tort / tranches if tranches else None


def bilan(filtre: Filtre) -> Bilan:
    with tables.lecture() as connexion:
        refus = recherche.selection(connexion, replace(filtre, types=("refus",), verdict=""))
        verdict = recherche.verdict_de(refus.selected_columns.id).label("avis")
        requete = refus.add_columns(verdict).subquery().c.avis
        comptes = dict(
            connexion.execute(sa.select(requete, sa.func.count()).group_by(requete)).all()
        )
    return Bilan(**{nom: comptes.get(nom, 0) for nom in Bilan.__dataclass_fields__})


@dataclass(frozen=True)
class Decision:
    """What today's policy makes of a logged query. It holds no row: nothing was run."""

    refus: Refus | None
    colonnes_masquees: tuple[str, ...]
    # Whether the outcome differs from the logged one.
    differente: bool


def rejouer(auditeur: Utilisateur, numero: int) -> Decision:
    """Puts the logged text to the guard, under the role of whoever sent it."""
    auditeur.exiger("auditer")
    entree = recherche.entree(numero)
    champs = entree.evenement.model_dump() if entree else {}
    if not (entree and champs.get("sql_propose")):
        raise _introuvable(numero)
    refus = None
    masquees: tuple[str, ...] = ()
    try:
        Utilisateur(entree.utilisateur, entree.role).exiger("analyser")
        analyse = garde_fous.analyser(
            porte.connexion(entree.source, entree.role),
            champs["sql_propose"],
            parametres=champs["parametres"],
        )
        masquees = tuple(analyse.colonnes_masquees)
    except Refus as cause:
        refus = cause
    code = refus.code if refus else ""
    journal.inscrire(_contexte(auditeur, entree), RequeteRejouee(evenement=numero, code=code))
    memes_masques = refus or set(masquees) == set(champs.get("colonnes_masquees", ()))
    return Decision(refus, masquees, code != champs.get("code", "") or not memes_masques)
