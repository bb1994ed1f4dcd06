"""The page's frame: its title, its tabs, and the one view that is drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from audit.contexte import Utilisateur
from data.langue import N_, _
from pages.commun.fuseau import fuseau_du_navigateur
from pages.commun.session import erreurs_affichees
from pages.vues_audit import activite, adresse, depenses, ensemble, histoire, integrite
from pages.vues_audit.filtres import (
    COMMUNS,
    PROPRES,
    Lecture,
    afficher_filtres,
)


@dataclass(frozen=True)
class Vue:
    titre: str
    afficher: Callable[[Lecture], None]
    champs: tuple[str, ...] = COMMUNS
    issues: tuple[str, ...] = ("repondu", "precision", "abstention", "refus", "erreur", "retenue")


_RECHERCHE = ("texte", *COMMUNS)
_OBJETS = ("regle", "table", "colonne")
VUES = {
    "": Vue(N_("Synthèse"), ensemble.afficher),
    "questions": Vue(N_("Questions"), activite.questions, (*_RECHERCHE, "issue", *_OBJETS)),
    "requetes": Vue(
        N_("Requêtes"),
        activite.requetes,
        (*_RECHERCHE, "issue", "origine", *_OBJETS),
        ("executee", "refus", "erreur"),
    ),
    "refus": Vue(N_("Refus"), activite.refus, (*_RECHERCHE, "verdict", *_OBJETS)),
    "masques": Vue(N_("Colonnes masquées"), activite.masques, (*COMMUNS, "colonne")),
    "sans_reponse": Vue(N_("Sans réponse"), activite.sans_reponse),
    "avis": Vue(N_("Avis"), activite.avis),
    "tickets": Vue(N_("Tickets"), activite.tickets, ()),
    "sorties": Vue(N_("Sorties"), depenses.sorties),
    "couts": Vue(N_("Coûts"), depenses.couts),
    "journal": Vue(N_("Journal"), activite.journal, (*_RECHERCHE, "type", *_OBJETS)),
    "integrite": Vue(N_("Intégrité"), integrite.afficher, ()),
}


def afficher_page(auditeur: Utilisateur) -> None:
    st.html(Path(__file__).with_name("audit.css"))
    fuseau = fuseau_du_navigateur()
    entete = st.container(horizontal=True, vertical_alignment="center", key="audit_entete")
    entete.title(_("Journal d'audit"), anchor=False)
    vue = VUES.get(adresse.lire("vue"), VUES[""])
    noms = {_(autre.titre): nom for nom, autre in VUES.items()}

    def changer_de_vue() -> None:
        adresse.ecrire(vue=noms[st.session_state["audit_vue"]], **dict.fromkeys(PROPRES, ""))

    st.session_state["audit_vue"] = _(vue.titre)
    onglets = st.tabs(list(noms), key="audit_vue", on_change=changer_de_vue)
    with onglets[list(VUES.values()).index(vue)], erreurs_affichees():
        vue.afficher(Lecture(auditeur, fuseau, afficher_filtres(vue.champs, vue.issues, fuseau)))
    if trace := adresse.lire("trace"):
        histoire.ouvrir_histoire(trace, fuseau)
    # Last, so that a verification never delays the view.
    with entete, erreurs_affichees():
        integrite.afficher_badge(fuseau)
