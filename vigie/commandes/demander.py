"""`vigie demander`: one question, answered on standard output."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from data.langue import _
from vigie.sortie import (
    AVEC_TEXTE_LIBRE,
    ERREUR,
    REFUS,
    ecrire,
    ecrire_json,
    erreurs_expliquees,
    option_json,
    option_role,
    texte_libre,
)

if TYPE_CHECKING:
    from garde_fous.acces.utilisateur import Utilisateur


@click.command(
    "demander",
    help=_("Pose une question, en français ou en anglais."),
    context_settings=AVEC_TEXTE_LIBRE,
)
@click.argument("question", callback=texte_libre)
@click.option("--source", help=_("Nom de la source."))
@click.option("--conversation", help=_("Identifiant de la conversation à poursuivre."))
@option_role
@option_json
def commande(
    question: str, source: str | None, conversation: str | None, role: str, en_json: bool
) -> None:
    from garde_fous.connexion import ouvrir_d_avance

    ouvrir_d_avance(source)

    import asyncio

    from agent.modeles.choix import modele_configure
    from agent.modeles.modele import modele_nomme
    from agent.question.chemin import repondre
    from agent.question.question import Question
    from audit.consultation.reference import reference
    from garde_fous.acces.utilisateur import utilisateur_local

    with erreurs_expliquees(en_json):
        modele = modele_nomme(modele_configure())
        utilisateur = replace(utilisateur_local(), role=role)
        posee = Question.posee(question, utilisateur, modele.nom, conversation, source)
        tour = asyncio.run(repondre(posee, modele))
        if en_json:
            ecrire_json(tour.etat | tour.parties._asdict())
        else:
            ecrire(tour.parties.texte)
            ecrire(_("Référence : {reference}").format(reference=reference(tour.trace)), err=True)
            for suggestion in tour.suggestions:
                ecrire(f"→ {suggestion}", err=True)
        for avertissement in tour.avertissements:
            ecrire(avertissement, err=True)
        if tour.proposition_ticket and _faire_confirmer(utilisateur, tour.proposition_ticket):
            return
    sys.exit({"repondu": 0, "erreur": ERREUR}.get(tour.statut, REFUS))


def _faire_confirmer(utilisateur: "Utilisateur", identifiant: str) -> bool:
    """Only a person at a terminal can confirm: piped input cannot."""
    from agent.atelier import tickets

    proposition = next((p for p in tickets.propositions(utilisateur) if p.id == identifiant), None)
    if proposition is None:
        return False
    ecrire(f"\n{proposition.email}\n{proposition.resume}\n", err=True)
    if not sys.stdin.isatty():
        ecrire(_("Confirmez ce ticket dans l'atelier, ou relancez dans un terminal."), err=True)
        return False
    reponse = click.prompt(_("Ouvrir ce ticket ? (oui/non)"), default=_("non"), err=True)
    if reponse.strip().lower() not in ("o", "oui", "y", "yes"):
        tickets.abandonner(utilisateur, identifiant)
        return False
    ticket = tickets.confirmer(utilisateur, identifiant)
    ecrire(_("Ticket {numero} ouvert.").format(numero=ticket.numero), err=True)
    return True
