"""What an auditor does with a logged refusal or query: judge it, or replay it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import sqlalchemy as sa

import garde_fous
from audit import porte
from audit.consultation import recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.contexte import Contexte
from audit.journal import journal, tables
from audit.journal.caviardage.champs import sans_marques
from audit.journal.entree import Entree
from audit.journal.evenements import DemandeRefusee, QuestionPosee, RefusRevu, RequeteRejouee
from data.erreurs import ErreurVigie, Refus
from data.langue import _
from garde_fous.acces.utilisateur import Utilisateur

Verdict = Literal["justifie", "a_tort", "a_examiner"]
# Given a context and a question, the refusal of a topic that the catalogue forbids.
Censeur = Callable[[Contexte, str], Refus | None]
# Mistakes that redaction can make or unmake.
_DE_REDACTION = ("syntaxe", "colonne_inconnue", "parametre_invalide")
# The guard accepted these queries: they failed as they ran.
_A_L_EXECUTION = (
    "erreur_sql",
    "delai_depasse",
    "memoire_depassee",
    "resultat_trop_grand",
    "annulee",
)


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
    with tables.ecriture():
        # A double click sends the verdict again, with or without its comment.
        derniere = derniere_revue(numero, recherche.histoire(refus.trace))
        if not (
            derniere
            and derniere.verdict == verdict
            and revue.commentaire in ("", derniere.commentaire)
        ):
            journal.inscrire(_contexte(auditeur, refus), revue)


def derniere_revue(numero: int, histoire: list[Entree]) -> RefusRevu | None:
    revues = (entree.evenement for entree in reversed(histoire))
    return next((r for r in revues if isinstance(r, RefusRevu) and r.refus == numero), None)


@dataclass(frozen=True)
class RefusParVerdict:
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


def bilan(filtre: FiltreDuJournal) -> RefusParVerdict:
    with tables.lecture() as connexion:
        refus = recherche.selection(connexion, replace(filtre, types=("refus",), verdict=""))
        verdict = recherche.verdict_de(refus.selected_columns.id).label("avis")
        requete = refus.add_columns(verdict).subquery().c.avis
        comptes = dict(
            connexion.execute(sa.select(requete, sa.func.count()).group_by(requete)).all()
        )
    return RefusParVerdict(
        **{nom: comptes.get(nom, 0) for nom in RefusParVerdict.__dataclass_fields__}
    )


@dataclass(frozen=True)
class Rejeu:
    """What today's policy makes of a logged query. It holds no row: nothing was run."""

    refus: Refus | None
    colonnes_masquees: tuple[str, ...]
    # Whether the outcome differs from the logged one.
    differente: bool
    # Why nothing can be said, or what the replay leaves out.
    reserve: str = ""
    rejouee: bool = True


def rejouer(auditeur: Utilisateur, numero: int, censeur: Censeur | None = None) -> Rejeu:
    """Puts what was logged to today's rules, under the role of whoever sent it."""
    auditeur.exiger("auditer")
    entree = recherche.entree(numero)
    champs = entree.evenement.model_dump() if entree else {}
    if not (entree and (champs.get("sql_propose") or entree.evenement.type == "refus")):
        raise _introuvable(numero)
    if champs["sql_propose"]:
        decision = _rejouer_la_requete(entree, champs)
    else:
        decision = _rejouer_la_question(auditeur, entree, champs, censeur)
    if decision.rejouee:
        code = decision.refus.code if decision.refus else ""
        journal.inscrire(_contexte(auditeur, entree), RequeteRejouee(evenement=numero, code=code))
    return decision


def _impossible(cause: str) -> Rejeu:
    return Rejeu(None, (), differente=False, reserve=cause, rejouee=False)


def _connexion(entree: Entree) -> garde_fous.Connexion:
    Utilisateur(entree.utilisateur, entree.role).exiger("analyser")
    return porte.connexion(entree.source, entree.role)


def _rejouer_la_requete(entree: Entree, champs: dict[str, Any]) -> Rejeu:
    sql, alors = sans_marques(champs["sql_propose"]), champs.get("code", "")
    if sql.endswith("[…]"):
        return _impossible(_("Le journal n'a gardé que le début de cette requête."))
    echouee = alors in _A_L_EXECUTION or entree.evenement.type == "echec"
    try:
        analyse = garde_fous.analyser(_connexion(entree), sql, parametres=champs["parametres"])
    except Refus as refus:
        if refus.code != alors and sql != champs["sql_propose"] and refus.code in _DE_REDACTION:
            return _impossible(_("Le journal a caviardé une partie de cette requête."))
        return Rejeu(refus, (), refus.code != alors)
    masquees = analyse.colonnes_masquees
    if echouee:
        reserve = _(
            "Les règles l'avaient acceptée : elle a échoué à l'exécution, qui n'est pas rejouée."
        )
        return Rejeu(None, masquees, differente=False, reserve=reserve)
    if alors in _DE_REDACTION and sql != champs["sql_propose"]:
        return _impossible(_("Le journal a caviardé une partie de cette requête."))
    return Rejeu(None, masquees, bool(alors) or {*masquees} != {*champs["colonnes_masquees"]})


def _rejouer_la_question(
    auditeur: Utilisateur, entree: Entree, champs: dict[str, Any], censeur: Censeur | None
) -> Rejeu:
    """A question that was refused before any query: the rule that refused it is tried again."""
    meme = Refus(champs["code"], champs["message"])
    if champs["code"] == "lecture_seule":
        return Rejeu(meme, (), differente=False)
    histoire = (etape.evenement for etape in recherche.histoire(entree.trace))
    question = next((etape.question for etape in histoire if isinstance(etape, QuestionPosee)), "")
    try:
        if visees := {*champs["colonnes_masquees"]}:
            lisibles = {
                f"{table.nom}.{colonne.nom}"
                for table in _connexion(entree).structure().tables
                for colonne in table.colonnes
                if not colonne.masquee
            }
            refus = None if visees <= lisibles else meme
        elif champs["code"] == "sujet_interdit" and censeur and question:
            _connexion(entree)
            emprunte = replace(auditeur, role=entree.role)
            refus = censeur(Contexte(emprunte, entree.source), question)
        else:
            return _impossible(
                _("Ce refus ne porte ni sur une requête, ni sur une règle de la source.")
            )
    except Refus as cause:
        refus = cause
    reserve = _("Aucune requête n'avait été écrite : seule la règle du refus est rejouée.")
    return Rejeu(refus, (), not refus or refus.code != meme.code, reserve)
