"""A language model's draft of corrections, to tick one by one."""

import asyncio
from secrets import token_hex
from typing import TYPE_CHECKING

import streamlit as st

from agent.enseignement import corrections
from agent.question.fils import boucle_de_fond
from audit.contexte import Contexte
from data.formats import formater_nombre
from data.langue import _
from pages.commun import inerte
from pages.commun.session import erreurs_affichees
from pages.vues_donnees import enseignement

# ADK takes a second to import, which only the button should pay.
if TYPE_CHECKING:
    from agent.enseignement.ebauche import CorrectionProposee


def afficher_l_ebauche(contexte: Contexte, table: str, modele: str) -> None:
    st.subheader(_("Propositions du modèle"), anchor=False)
    avis = _(
        "{modele} reçoit les noms des colonnes lisibles, et les valeurs de celles qui en ont peu. "
        "Seul ce que vous cochez est enregistré."
    )
    inerte.paragraphe(avis.format(modele=modele), discret=True)
    cle = f"ebauche_{contexte.source}/{table}"
    if st.button(_("Demander des propositions"), icon=":material/auto_awesome:"):
        from agent.enseignement.ebauche import ebaucher

        with erreurs_affichees(), st.spinner(_("Vigie cherche…")):
            attendue = asyncio.run_coroutine_threadsafe(ebaucher(contexte, table), boucle_de_fond())
            st.session_state[cle] = (token_hex(8), attendue.result())
    enseignement.afficher_l_issue("ebauche")
    if cle not in st.session_state:
        return
    jeton, ebauche = st.session_state[cle]
    cochees = [
        proposition
        for rang, proposition in enumerate(ebauche.propositions)
        if st.checkbox(inerte.etiquette(_decrire(proposition)), key=f"{jeton}_{rang}")
    ]
    if ebauche.ecartees:
        ecartees = _("Propositions écartées, car elles ne tiennent pas sur ces données : {nombre}.")
        inerte.paragraphe(ecartees.format(nombre=ebauche.ecartees), discret=True)

    def enregistrer() -> None:
        with corrections.corriger(contexte) as correcteur:
            for proposition in cochees:
                proposition.corriger(correcteur)
        del st.session_state[cle]

    if not ebauche.propositions:
        inerte.alerte(_("Le modèle n'a rien à proposer pour cette table."))
    elif st.button(_("Enregistrer la sélection"), type="primary", disabled=not cochees):
        enseignement.appliquer("ebauche", enregistrer)


def _decrire(proposition: "CorrectionProposee") -> str:
    if formule := proposition.formule:
        total = proposition.valeurs[0][1] if proposition.valeurs else None
        valeur = formater_nombre(total, formule.unite) if isinstance(total, int | float) else total
        return f"{formule.libelle} = {formule.expression} ({valeur})"
    if proposition.role:
        return f"{proposition.colonne} → {enseignement.titre_du_role(proposition.role)}"
    return _("« {mot} »").format(mot=proposition.mot) + f" = {proposition.colonne}"
