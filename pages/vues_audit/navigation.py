"""The page's frame: its title, a tab for each of an auditor's questions, and the view drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from data.langue import N_, _
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun.fuseau import fuseau_du_navigateur
from pages.commun.session import erreurs_affichees
from pages.vues_audit import (
    acces,
    activite,
    adresse,
    balises,
    depenses,
    ensemble,
    histoire,
    integrite,
    preuves,
    retour,
)
from pages.vues_audit.alertes import afficher_les_alertes
from pages.vues_audit.filtres import COMMUNS, PROPRES, DemandeDeLAuditeur, afficher_filtres


@dataclass(frozen=True)
class Vue:
    titre: str
    afficher: Callable[[DemandeDeLAuditeur], None]
    champs: tuple[str, ...] = COMMUNS
    issues: tuple[str, ...] = ("repondu", "precision", "abstention", "refus", "erreur", "retenue")


@dataclass(frozen=True)
class Onglet:
    """It opens on the first of its views, which are keyed by their name in the URL."""

    titre: str
    question: str
    vues: dict[str, Vue]


_RECHERCHE = ("texte", *COMMUNS)
_OBJETS = ("regle", "table", "colonne")
_TOUT = (*_RECHERCHE, "type", *_OBJETS)
ONGLETS = (
    Onglet(
        N_("Synthèse"),
        N_("Où faut-il regarder ?"),
        {
            "": Vue(N_("Vue d'ensemble"), ensemble.afficher),
            "couts": Vue(N_("Coûts"), depenses.couts),
        },
    ),
    Onglet(
        N_("Requêtes"),
        N_("Qu'a-t-on demandé ?"),
        {
            "requetes": Vue(
                N_("Requêtes SQL"),
                activite.requetes,
                (*_RECHERCHE, "issue", "origine", *_OBJETS),
                ("executee", "refus", "erreur"),
            ),
            "questions": Vue(N_("Questions"), activite.questions, (*_RECHERCHE, "issue", *_OBJETS)),
            "avis": Vue(N_("Avis"), activite.avis),
            "journal": Vue(N_("Journal"), activite.journal, _TOUT),
        },
    ),
    Onglet(
        N_("Refus"),
        N_("Qu'a-t-on refusé, et à raison ?"),
        {
            "refus": Vue(
                N_("Demandes refusées"), activite.refus, (*_RECHERCHE, "verdict", *_OBJETS)
            ),
            "sans_reponse": Vue(N_("Sans réponse"), activite.sans_reponse),
            "tickets": Vue(N_("Tickets"), activite.tickets, ()),
        },
    ),
    Onglet(
        N_("Accès"),
        N_("Qui a vu quoi ?"),
        {
            "lectures": Vue(N_("Qui a lu"), acces.qui_a_lu, ("lue", *COMMUNS)),
            "droits": Vue(N_("Qui peut lire"), acces.qui_peut_lire, ("lue", "source")),
            "masques": Vue(N_("Colonnes masquées"), activite.masques, (*COMMUNS, "colonne")),
            "sorties": Vue(N_("Sorties"), depenses.sorties),
        },
    ),
    Onglet(
        N_("Preuves"),
        N_("Peut-on le prouver, ou l'effacer ?"),
        {
            "integrite": Vue(N_("Intégrité"), integrite.afficher, ()),
            "extrait": Vue(N_("Extrait signé"), preuves.extrait, _TOUT),
            "fichier": Vue(N_("Reconnaître un fichier"), preuves.origine, ()),
            "effacement": Vue(N_("Effacement"), preuves.effacer, ()),
        },
    ),
)
VUES = {nom: vue for onglet in ONGLETS for nom, vue in onglet.vues.items()}


def _aller(vue: str) -> None:
    # What is looked into stays, between who read it and who could.
    gardes = {"lue"} & {*VUES[vue].champs}
    adresse.ecrire(vue=vue, **dict.fromkeys({*PROPRES} - gardes, ""))


def afficher_page(auditeur: Utilisateur) -> None:
    st.html(Path(__file__).with_name("audit.css"))
    fuseau = fuseau_du_navigateur()
    nom = adresse.lire("vue") if adresse.lire("vue") in VUES else ""
    vue, onglet = VUES[nom], next(onglet for onglet in ONGLETS if nom in onglet.vues)
    entete = st.container(horizontal=True, vertical_alignment="center", key="audit_entete")
    with entete:
        st.title(_("Journal d'audit"), anchor=False)
        if "masques" not in onglet.vues:
            st.button(
                _("Colonnes masquées"),
                icon=":material/visibility_off:",
                type="tertiary",
                on_click=_aller,
                args=("masques",),
            )
        preuves.champ_de_reference()
    premieres = {_(autre.titre): next(iter(autre.vues)) for autre in ONGLETS}
    st.session_state["audit_onglet"] = _(onglet.titre)
    onglets = st.tabs(
        list(premieres),
        key="audit_onglet",
        on_change=lambda: _aller(premieres[st.session_state["audit_onglet"]]),
    )
    with onglets[ONGLETS.index(onglet)], erreurs_affichees():
        _choisir_la_vue(onglet, nom)
        retour.afficher()
        alertes = st.container(key="audit_annonce_alertes")
        lecture = DemandeDeLAuditeur(
            auditeur, fuseau, afficher_filtres(vue.champs, vue.issues, fuseau)
        )
        vue.afficher(lecture)
    if trace := adresse.lire("trace"):
        histoire.ouvrir_histoire(trace, fuseau)
    # Last, so that a verification never delays the view. Its outcome may be an alert.
    with entete, erreurs_affichees():
        integrite.afficher_badge(fuseau)
    if vue is VUES[""]:
        with alertes, erreurs_affichees():
            afficher_les_alertes(fuseau)


def _choisir_la_vue(onglet: Onglet, nom: str) -> None:
    vues = {_(vue.titre): autre for autre, vue in onglet.vues.items()}
    cle = f"audit_vue_{ONGLETS.index(onglet)}"
    st.session_state[cle] = _(VUES[nom].titre)
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        st.segmented_control(
            _(onglet.question),
            list(vues),
            required=True,
            label_visibility="collapsed",
            key=cle,
            on_change=lambda: _aller(vues[st.session_state[cle]]),
        )
        st.html(balises.bloc("note", _(onglet.question)), width="content")
