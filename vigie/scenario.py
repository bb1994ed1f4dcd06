"""Plays the demo's scenario. Every event that it leaves comes from something that really ran."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

import agent
from agent.atelier import tickets
from audit import porte
from audit.consultation import recherche, revue
from audit.contexte import Contexte
from audit.journal import journal
from audit.journal.evenements import AvisDonne, DemandeRefusee
from data.demo import CONTENU
from data.erreurs import ErreurConfiguration, ErreurVigie, Refus
from data.langue import Langue, _, en_langue
from data.sources import noms_des_sources
from data.validation import Reglages, charger
from garde_fous.acces.utilisateur import Utilisateur


class _Ticket(Reglages):
    email: str
    resume: str


class _Revue(Reglages):
    verdict: revue.Verdict
    commentaire: str = ""


class Scene(Reglages):
    role: str
    langue: Langue = "fr"
    questions: list[str] = []
    sql: str = ""
    avis: AvisDonne | None = None
    ticket: _Ticket | None = None
    revue: _Revue | None = None


class _Scenario(Reglages):
    scenes: list[Scene]


def scenes() -> list[tuple[str, Scene]]:
    """Each scene with its source, if this working folder still has that source and that role."""
    jouables = [
        (fichier.parent.name, scene)
        for fichier in CONTENU.glob("*/scenario.toml")
        for scene in charger(_Scenario, fichier).scenes
        if fichier.parent.name in noms_des_sources(scene.role)
    ]
    if not jouables:
        raise ErreurConfiguration(
            _("Ce dossier de travail ne contient plus la source de démonstration."),
            _("Donnez un dossier vide à VIGIE_DOSSIER : Vigie l'y installera."),
        )
    return jouables


def _acteur(role: str) -> Utilisateur:
    return Utilisateur(f"demo-{role}", role, demo=True)


def jouer(source: str, scene: Scene) -> Iterator[tuple[str, str]]:
    """Yields each question or query with its `statut`, as it ends."""
    contexte = Contexte(_acteur(scene.role), source)
    for question in scene.questions:
        with en_langue(scene.langue):
            texte, etat = asyncio.run(
                agent.demander(
                    question,
                    conversation=contexte.conversation or None,
                    source=source,
                    utilisateur=contexte.utilisateur,
                )
            )
        if etat["statut"] == "erreur":
            raise ErreurVigie(etat["code"], texte)
        contexte = Contexte(contexte.utilisateur, source, etat["conversation"], trace=etat["trace"])
        yield question, etat["statut"]
    if scene.sql:
        try:
            with en_langue(scene.langue):
                porte.executer(contexte, scene.sql, origine="analyste")
        except Refus:
            yield scene.sql, "refus"
        else:
            yield scene.sql, "repondu"
    # A refusal here, such as a quota of tickets, is logged like any other.
    with suppress(Refus):
        _donner_suite(contexte, scene)


def _donner_suite(contexte: Contexte, scene: Scene) -> None:
    if scene.avis:
        journal.inscrire(contexte, scene.avis)
    for entree in recherche.histoire(contexte.trace):
        if scene.revue and isinstance(entree.evenement, DemandeRefusee):
            revue.revoir(_acteur("auditeur"), entree.id, **scene.revue.model_dump())
    if ticket := scene.ticket:
        proposition = tickets.proposer(
            contexte,
            ticket.email,
            ticket.resume,
            textes_saisis=[ticket.email],
            trace_liee=contexte.trace,
        )
        tickets.confirmer(contexte.utilisateur, proposition.id)
