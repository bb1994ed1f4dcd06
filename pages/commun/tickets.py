"""Tickets on screen: the analyst asks and confirms, the auditor replies and closes."""

import math
from typing import Literal

import streamlit as st

from agent.atelier import tickets
from agent.atelier.tickets import Etat, Ticket, TicketPropose
from audit.consultation import recherche
from audit.contexte import Contexte
from audit.journal.evenements import DemandeRefusee, QuestionPosee, ReponseRendue
from data.erreurs import ErreurVigie
from data.formats import formater_instant
from data.langue import _
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun import inerte
from pages.commun.compte import titre_du_role
from pages.commun.fuseau import fuseau_du_navigateur
from pages.commun.session import erreurs_affichees, reprendre_session

_TICKETS_PAR_PAGE = 10
_ICONE = ":material/confirmation_number:"
_COULEURS: dict[Etat, Literal["orange", "green", "gray"]] = {
    "ouvert": "orange",
    "repondu": "green",
    "ferme": "gray",
}


def encart_ticket(
    utilisateur: Utilisateur,
    *,
    source: str,
    conversation: str,
    trace: str,
    question: str,
    proposition_id: str | None,
) -> None:
    """Under a turn: the offer, then the exact content to confirm, then the ticket and its reply."""
    if utilisateur.peut("ouvrir_ticket"):
        _encart(Contexte(utilisateur, source, conversation, trace=trace), question, proposition_id)


def mes_tickets(utilisateur: Utilisateur) -> None:
    """Every ticket of the user's, so that a reply is found without its conversation."""
    with erreurs_affichees():
        if siens := tickets.lister(utilisateur):
            libelle = _("Mes tickets ({nombre})").format(nombre=len(siens))
            volet = st.popover(
                libelle, icon=_ICONE, width="stretch", key="mes_tickets", on_change="rerun"
            )
            with volet:
                for ticket in _page_de(siens, "mes_tickets_page") if volet.open else ():
                    with st.container(border=True):
                        _afficher_ticket(ticket)


def file_des_tickets(utilisateur: Utilisateur) -> None:
    """The auditor's queue: the tickets that await a reply come first, oldest first."""
    with erreurs_affichees():
        tous = tickets.lister(utilisateur, tous=True)
        if not tous:
            st.info(
                _("Aucun ticket. Un analyste peut en ouvrir un sous un refus ou une abstention."),
                icon=_ICONE,
            )
            return
        avec_fermes = st.toggle(_("Afficher les tickets fermés"), key="tickets_fermes")
        file = [t for t in reversed(tous) if t.etat == "ouvert"]
        file += [t for t in tous if t.etat == "repondu" or (avec_fermes and t.etat == "ferme")]
        if not file:
            st.success(_("Tous les tickets sont fermés."), icon=":material/task_alt:")
        for ticket in _page_de(file, "tickets_page"):
            with st.container(border=True):
                _afficher_ticket(ticket, avec_origine=True)
                if ticket.etat != "ferme":
                    _traiter(ticket)


@st.fragment
def _encart(contexte: Contexte, question: str, proposition_id: str | None) -> None:
    utilisateur = reprendre_session("ouvrir_ticket")
    with erreurs_affichees():
        # Drafts first: one that another tab confirms in between is then seen twice, not missed.
        demandes = [*tickets.propositions(utilisateur), *tickets.lister(utilisateur)]
        ici = [d for d in demandes if d.trace == contexte.trace or d.id == proposition_id]
        for demande in ici:
            with st.container(border=True):
                if isinstance(demande, Ticket):
                    _afficher_ticket(demande)
                else:
                    _faire_confirmer(utilisateur, demande, contexte.trace)
        if not ici and proposition_id:
            st.caption(_("Cette demande de ticket a expiré ou a été abandonnée."))
        if not ici:
            _offrir(contexte, question)


def _offrir(contexte: Contexte, question: str) -> None:
    cle = f"ticket_{contexte.trace}"
    # The form is only built when opened: a long conversation has many of these.
    volet = st.expander(
        _("Demander un accès ou de l'aide"), icon=_ICONE, key=cle, type="compact", on_change="rerun"
    )
    if not volet.open:
        return
    besoin = _("J'ai besoin d'une réponse à cette question : {question}").format(question=question)
    with volet:
        if _rediger(contexte, cle, contexte.utilisateur.courriel, besoin, contexte.trace):
            st.rerun()


def _rediger(
    contexte: Contexte, cle: str, email: str, resume: str, trace_liee: str
) -> TicketPropose | None:
    with erreurs_affichees(), st.form(f"{cle}_formulaire", border=False):
        email = st.text_input(_("Votre adresse e-mail"), email, key=f"{cle}_email")
        resume = st.text_area(
            _("Ce dont vous avez besoin, et pourquoi"),
            resume[: tickets.LONGUEUR_MAX],
            max_chars=tickets.LONGUEUR_MAX,
            key=f"{cle}_resume",
        )
        if st.form_submit_button(_("Relire le ticket")):
            return tickets.proposer(
                contexte, email, resume, textes_saisis=[email], trace_liee=trace_liee
            )
    return None


def _faire_confirmer(utilisateur: Utilisateur, proposition: TicketPropose, trace: str) -> None:
    _titrer(_("Ticket à confirmer"))
    inerte.paragraphe(proposition.resume)
    inerte.paragraphe(
        _("Contact : {email}. Rien n'est envoyé sans votre confirmation.").format(
            email=proposition.email
        ),
        discret=True,
    )
    # The keys hold the content's digest, so a click confirms only what was on screen.
    cle = f"{trace}_{proposition.id}"
    _proposer_de_modifier(utilisateur, proposition, cle)
    with st.container(horizontal=True):
        confirme = st.button(_("Confirmer et ouvrir"), key=f"confirmer_{cle}", type="primary")
        abandonne = st.button(_("Abandonner"), key=f"abandonner_{cle}")
    if confirme or abandonne:
        (tickets.confirmer if confirme else tickets.abandonner)(utilisateur, proposition.id)
        st.rerun()


def _proposer_de_modifier(utilisateur: Utilisateur, brouillon: TicketPropose, cle: str) -> None:
    titre = _("Modifier le brouillon")
    volet = st.expander(titre, key=f"brouillon_{cle}", type="compact", on_change="rerun")
    if volet.open:
        with volet:
            contexte = Contexte(
                utilisateur, brouillon.source, brouillon.conversation, trace=brouillon.trace
            )
            if nouveau := _rediger(
                contexte, cle, brouillon.email, brouillon.resume, brouillon.trace_liee
            ):
                if nouveau.id != brouillon.id:
                    tickets.abandonner(utilisateur, brouillon.id)
                st.rerun()


def _afficher_ticket(ticket: Ticket, *, avec_origine: bool = False) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        _titrer(_("Ticket {numero}").format(numero=ticket.numero))
        st.badge(_(tickets.ETATS[ticket.etat]), color=_COULEURS[ticket.etat])
    auteur = [ticket.utilisateur, titre_du_role(ticket.role)] if avec_origine else []
    instant = formater_instant(ticket.cree.astimezone(fuseau_du_navigateur()))
    inerte.paragraphe(" · ".join([*auteur, ticket.email, instant]), discret=True)
    inerte.paragraphe(ticket.resume)
    if avec_origine:
        _afficher_origine(ticket.trace_liee)
    if ticket.reponse:
        with st.container(border=True, gap="xsmall"):
            inerte.paragraphe(_("Réponse de {nom}").format(nom=ticket.repondant), discret=True)
            inerte.paragraphe(ticket.reponse)
    elif ticket.etat == "ouvert" and not avec_origine:
        st.caption(_("La réponse d'un auditeur s'affichera ici."))


def _afficher_origine(trace: str) -> None:
    """The question and the refusals that led to the ticket, as the log has them."""
    lignes = []
    for entree in recherche.histoire(trace) if trace else ():
        match entree.evenement:
            case QuestionPosee(question=question):
                lignes.append(_("Question : {texte}").format(texte=question))
            case DemandeRefusee(message=message):
                lignes.append(_("Refus : {texte}").format(texte=message))
            case ReponseRendue():
                break  # Later refusals are the ticket form's own.
    if lignes:
        inerte.paragraphe("\n".join(lignes), discret=True)


def _traiter(ticket: Ticket) -> None:
    cle = f"traiter_{ticket.id}"
    with st.form(cle, border=False):
        st.text_area(
            _("Votre réponse"), key=f"{cle}_texte", max_chars=tickets.LONGUEUR_MAX, height=68
        )
        # Callbacks are given the ticket as it was on screen, not as it is at the click.
        with st.container(horizontal=True):
            st.form_submit_button(
                _("Répondre"), type="primary", on_click=_suivre, args=(ticket, False)
            )
            st.form_submit_button(_("Fermer le ticket"), on_click=_suivre, args=(ticket, True))
    if incident := st.session_state.pop(f"{cle}_incident", None):
        inerte.alerte(incident, "error")


def _suivre(ticket: Ticket, fermer: bool) -> None:
    auditeur, cle = reprendre_session("auditer"), f"traiter_{ticket.id}"
    reponse = st.session_state[f"{cle}_texte"]
    try:
        # Closing keeps a reply that was just typed.
        if reponse.strip() or not fermer:
            tickets.repondre(auditeur, ticket.id, reponse, lue=ticket.reponse)
        if fermer:
            tickets.fermer(auditeur, ticket.id)
    except ErreurVigie as cause:
        st.session_state[f"{cle}_incident"] = str(cause)
    else:
        st.session_state[f"{cle}_texte"] = ""


def _titrer(titre: str) -> None:
    st.markdown(f"{_ICONE} **{titre}**")


def _page_de(file: list[Ticket], cle: str) -> list[Ticket]:
    pages = math.ceil(len(file) / _TICKETS_PAR_PAGE)
    page = st.pagination(pages, key=cle) if pages > 1 else 1
    return file[(page - 1) * _TICKETS_PAR_PAGE :][:_TICKETS_PAR_PAGE]
