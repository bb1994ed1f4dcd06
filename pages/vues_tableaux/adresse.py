"""Which board and which month, which the URL holds so that a link can be sent."""

from datetime import date

import streamlit as st

from agent.tableaux import depot
from agent.tableaux.mois import ecrire_mois, lire_mois
from agent.tableaux.tuile import Tableau
from audit import porte
from audit.contexte import Contexte
from data.erreurs import Refus
from garde_fous.acces.utilisateur import Utilisateur
from pages.vues_analyse.actions import incidents_retenus

CONSULTATION = "tableau_consultation"


def aller(id_: str = "", mois: date | None = None) -> None:
    """Without a month, the board opens on the latest one that has data."""
    st.session_state["tableau"] = id_
    voulus = {"t": id_, "mois": ecrire_mois(mois) if mois else ""}
    st.query_params.from_dict({nom: valeur for nom, valeur in voulus.items() if valeur})


def situer(utilisateur: Utilisateur, connus: list[Tableau]) -> tuple[Tableau | None, date | None]:
    """Coming back from another page reopens the board that was left, or else one's own."""
    tableau = mois = None
    with incidents_retenus():
        try:
            if demande := st.query_params.get("t"):
                tableau = depot.ouvrir(utilisateur, demande)
        except Refus as refus:
            porte.refuser(Contexte(utilisateur), refus)
        if texte := st.query_params.get("mois"):
            mois = lire_mois(texte)
    if not tableau and connus:
        ids = [connu.id for connu in connus]
        preferes = (st.session_state.get("tableau", ""), *depot.derniers_utilises(utilisateur))
        tableau = depot.ouvrir(utilisateur, next((id_ for id_ in preferes if id_ in ids), ids[0]))
    id_ = tableau.id if tableau else ""
    st.session_state["tableau"] = id_
    if (st.query_params.get("t", ""), "mois" in st.query_params) != (id_, bool(mois)):
        aller(id_, mois)
    return tableau, mois


def actualiser() -> None:
    if consultation := st.session_state.pop(CONSULTATION, None):
        consultation.abandonner()
