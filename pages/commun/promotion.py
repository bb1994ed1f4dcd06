"""On the audit page, for administrators: certify an answer, export the approved ones."""

from functools import partial

import streamlit as st

from agent.atelier import promotion
from audit import porte
from audit.contexte import Contexte
from data.langue import _, ngettext
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun.session import erreurs_affichees


def proposer_promotion(utilisateur: Utilisateur, trace: str) -> None:
    if not utilisateur.peut("administrer"):
        return
    with erreurs_affichees():
        if not (trouve := promotion.tour_certifiable(utilisateur, trace)):
            return
        _source, tour = trouve
        with st.expander(_("Certifier cette réponse"), icon=":material/verified:"):
            formulation = st.text_input(_("Question certifiée"), tour.question, max_chars=300)
            st.code(tour.executions[-1].requete, "sql", wrap_lines=True)
            st.caption(
                _(
                    "Cette formulation exécutera toujours cette requête, dates comprises : "
                    "écrivez « en mars 2026 » plutôt que « le mois dernier »."
                )
            )
            if st.button(_("Certifier"), type="primary"):
                promotion.certifier(utilisateur, trace, formulation)
                st.success(_("La question est certifiée."))


def exporter_evaluation(utilisateur: Utilisateur) -> None:
    if not utilisateur.peut("administrer"):
        return
    aide = _("Les réponses approuvées par un pouce levé ou certifiées, pour `vigie evaluer`.")
    if not st.button(_("Exporter un jeu d'évaluation"), icon=":material/checklist:", help=aide):
        return
    with erreurs_affichees():
        if not (fichier := promotion.jeu_d_evaluation(utilisateur)):
            st.info(_("Aucune réponse n'est encore approuvée."))
            return
        nombre = len(fichier.splitlines())
        titre = ngettext("Télécharger {nombre} cas", "Télécharger {nombre} cas", nombre)
        st.download_button(
            titre.format(nombre=nombre),
            partial(_fichier, utilisateur, fichier),
            "evaluation.jsonl",
            "application/jsonl",
            on_click="ignore",
            type="primary",
        )


def _fichier(utilisateur: Utilisateur, fichier: bytes) -> bytes:
    porte.exiger(Contexte(utilisateur), "administrer")
    return fichier
