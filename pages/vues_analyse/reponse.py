"""One turn: the question, the checked answer, its result, its query and what to do next."""

import logging
from html import escape

import streamlit as st

from agent.atelier import tickets
from agent.atelier.relances import proposer_des_details, proposer_des_suites
from agent.connaissance import connaitre
from agent.modeles.choix import LOCAL, SANS_MODELE
from agent.question.tour import INTERROMPUE, Etape, Tour
from data.formats import formater_nombre
from data.langue import _
from pages.commun import inerte
from pages.commun.session import erreurs_affichees
from pages.commun.tickets import encart_ticket
from pages.vues_analyse import actions, barre, choix, commandes, resultat
from pages.vues_analyse.accueil import afficher_le_catalogue
from pages.vues_analyse.actions import Situation
from pages.vues_analyse.texte import decrire_provenance, en_html, legende, marques


def afficher_la_question(question: str) -> None:
    st.html(f'<div class="vigie-question"><p class="vigie-texte">{escape(question)}</p></div>')


def afficher_les_etapes(etapes: list[Etape]) -> None:
    if etapes:
        st.html(f'<ol class="vigie-etapes">{"".join(map(_etape, etapes))}</ol>')


def _etape(etape: Etape) -> str:
    detail = etape.detail and f'<p class="vigie-texte vigie-discret">{escape(etape.detail)}</p>'
    requete = etape.requete and f"<pre>{escape(etape.requete[:10_000])}</pre>"
    classe = "vigie-refusee" if etape.refusee else ""
    return f'<li class="{classe}"><b>{escape(etape.libelle)}</b>{detail}{requete}</li>'


def afficher_le_tour(situation: Situation, tour: Tour, *, dernier: bool) -> None:
    """Whatever goes wrong in it, the rest of the conversation is drawn."""
    afficher_la_question(tour.question)
    try:
        with erreurs_affichees():
            _afficher_la_reponse(situation, _a_jour_de_son_ticket(situation, tour), dernier)
    except Exception:
        logging.getLogger(__name__).exception("Turn %s could not be drawn", tour.trace)
        st.error(_("Cette réponse ne peut pas être affichée. Posez la question à nouveau."))


def _a_jour_de_son_ticket(situation: Situation, tour: Tour) -> Tour:
    """Its text asks for a confirmation, which is stale once the draft is gone."""
    if tour.proposition_ticket and tour.statut == "precision":
        brouillons = tickets.propositions(situation.utilisateur)
        if not any(b.trace == tour.trace or b.id == tour.proposition_ticket for b in brouillons):
            return tour.model_copy(update={"statut": "repondu", "reponse": ""})
    return tour


def _afficher_la_reponse(situation: Situation, tour: Tour, dernier: bool) -> None:
    with st.container(border=True, key=f"tour_{tour.trace}"):
        # Above the answer, where a long result cannot push the buttons off the screen.
        with st.container(horizontal=True, vertical_alignment="center", key=f"tete_{tour.trace}"):
            st.html(f'<div class="vigie-marques">{marques(tour)}</div>')
            barre.afficher_la_barre(situation, tour)
        texte = en_html(tour.reponse, tour.provenances)
        st.html(f'<p class="vigie-texte vigie-reponse">{texte}</p>{legende(tour)}')
        a_choisir = dernier and tour.statut == "precision" and bool(tour.suggestions)
        sans_issue = a_choisir and choix.afficher_les_choix(situation, tour)
        if sans_issue:
            with erreurs_affichees():
                afficher_le_catalogue(connaitre(situation.contexte))
        commandes.afficher_les_commandes(situation, tour)
        # The whole of a change comes before its parts.
        autres = tour.autres_resultats
        if autres and any(entete.cascade for entete in tour.entetes):
            resultat.afficher_le_resultat(autres.pop())
        if tour.montre_un_resultat:
            details = proposer_des_details(situation.contexte, tour) if dernier else {}
            resultat.afficher_le_resultat(tour, details)
        for autre in autres:
            resultat.afficher_le_resultat(autre)
            if autre.executions[0].resultat["tronque"]:
                st.caption(_("Résultat tronqué"))
        for avertissement in tour.avertissements:
            inerte.alerte(avertissement, "warning")
        if tour.explication:
            st.html(
                f'<p class="vigie-texte vigie-explication"><b>{_("Explication")}</b> '
                f"{en_html(tour.explication)}</p>"
            )
        with st.container(gap=None):
            _afficher_les_details(tour, dernier)
        if tour.statut == "erreur" and (dernier or tour.code == INTERROMPUE):
            _proposer_de_reessayer(tour)
        demandable = tour.statut in ("refus", "abstention") or tour.proposition_ticket or sans_issue
        if demandable and situation.utilisateur.peut("ouvrir_ticket"):
            encart_ticket(
                situation.utilisateur,
                source=situation.source,
                conversation=tour.conversation,
                trace=tour.trace,
                question=tour.question,
                proposition_id=tour.proposition_ticket,
            )
    if dernier and not a_choisir:
        with erreurs_affichees():
            _afficher_les_suites(tour, proposer_des_suites(situation.contexte, tour))


def _afficher_les_details(tour: Tour, dernier: bool) -> None:
    for document in tour.documents:
        titre = inerte.etiquette(f"{document.id} · {document.question}")
        with st.expander(titre, icon=":material/menu_book:", type="compact"):
            inerte.paragraphe(document.reponse)
    if tour.requetes_montrees:
        with (
            st.expander(_("Requête exécutée"), dernier, icon=":material/code:", type="compact"),
            st.container(key=f"requetes_{tour.trace}"),
        ):
            # In the order of the results: the main one first.
            for requete in tour.requetes_a_lire:
                st.code(requete, "sql", wrap_lines=True)
    if tour.provenances:
        with st.expander(
            _("D'où viennent ces chiffres ?"), icon=":material/target:", type="compact"
        ):
            st.html(_provenances(tour))
    if tour.etapes:
        accrocs = any(etape.refusee for etape in tour.etapes)
        titre = _("Étapes, refus compris") if accrocs else _("Étapes")
        with st.expander(titre, accrocs and dernier, icon=":material/route:", type="compact"):
            afficher_les_etapes(tour.etapes)
            inerte.paragraphe(_bilan(tour), discret=True)


def _provenances(tour: Tour) -> str:
    lignes = []
    for provenance in tour.provenances:
        chiffre = tour.reponse[provenance.debut : provenance.fin]
        for source in (provenance, *provenance.operandes):
            origine = decrire_provenance(source)
            if source.colonne and not source.calcul and len(tour.requetes_montrees) > 1:
                numero = len(tour.requetes_montrees) - source.requete
                origine += ", " + _("requête {numero}").format(numero=numero)
            cellule = "" if source.valeur is None or source.calcul else str(source.valeur)[:80]
            cases = (chiffre if source is provenance else "", origine, cellule)
            lignes.append("".join(f"<td>{escape(case)}</td>" for case in cases))
    titres = "".join(
        f"<th>{t}</th>" for t in (_("Chiffre"), _("Origine"), _("Valeur de la cellule"))
    )
    return f'<table class="vigie-table"><tr>{"</tr><tr>".join([titres, *lignes])}</tr></table>'


def _bilan(tour: Tour) -> str:
    elements = [formater_nombre(round(tour.duree_ms), "ms")]
    if tour.modele not in (LOCAL, SANS_MODELE):
        cout = _("coût inconnu") if tour.cout is None else formater_nombre(tour.cout, "€")
        elements += [tour.modele, formater_nombre(tour.jetons.total, _("jetons")), cout]
    return " · ".join(elements)


def _proposer_de_reessayer(tour: Tour) -> None:
    # A turn stored by an earlier release may not have kept what was asked.
    if (tour.modele == SANS_MODELE and not tour.requetes) or (tour.retouche and not tour.demande):
        return
    with st.container(horizontal=True):
        st.button(
            _("Réessayer"),
            key=f"reessayer_{tour.trace}",
            icon=":material/refresh:",
            on_click=actions.reessayer,
            args=(tour,),
        )
        if tour.modele not in (LOCAL, SANS_MODELE):
            st.button(
                _("Essayer le modèle local"),
                key=f"local_{tour.trace}",
                icon=":material/computer:",
                on_click=actions.reessayer,
                args=(tour, LOCAL),
            )


def _afficher_les_suites(tour: Tour, suites: list[str]) -> None:
    with st.container(horizontal=True, gap="xsmall", key="vigie_suites"):
        for rang, suite in enumerate(suites):
            st.button(
                inerte.etiquette(suite),
                key=f"suite_{tour.trace}_{rang}",
                icon=":material/subdirectory_arrow_right:",
                on_click=actions.poser,
                # They were checked against the catalogue, so it answers them, at no cost.
                args=(suite, LOCAL),
            )
