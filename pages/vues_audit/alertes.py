"""The short list that the page opens on: each alert, its evidence, and a way to close it."""

from datetime import timedelta, tzinfo

import streamlit as st

from audit.consultation import alertes, recherche
from audit.consultation.alertes import Alerte
from data.langue import N_, _, ngettext
from pages.commun.session import reprendre_session
from pages.vues_audit import adresse, balises, retour
from pages.vues_audit.balises import bloc
from pages.vues_audit.filtres import COMMUNS, PROPRES
from pages.vues_audit.libelles import Ton
from pages.vues_audit.liste import heure

_VISIBLES = 4
_GENRES: dict[alertes.Nature, tuple[str, str, Ton]] = {
    "integrite": (N_("Vérification en échec"), "gpp_bad", "mauvais"),
    "politique": (N_("Règles modifiées"), "admin_panel_settings", "masque"),
    "pagination": (N_("Table parcourue page à page"), "auto_stories", "attention"),
    "telechargement": (N_("Téléchargements inhabituels"), "download", "attention"),
    "volume": (N_("Lectures inhabituelles"), "trending_up", "attention"),
    "refus": (N_("Refus répétés"), "block", "mauvais"),
}


def afficher_les_alertes(fuseau: tzinfo) -> None:
    if not (ouvertes := alertes.ouvertes()):
        calme = bloc("fort", _("Rien ne demande votre attention."))
        st.html(bloc("constat audit-calme audit-bon", balises.icone("task_alt"), calme))
        return
    compte = ngettext("{nombre} alerte ouverte", "{nombre} alertes ouvertes", len(ouvertes))
    balises.titre(_("Ce qui demande votre attention"), compte.format(nombre=len(ouvertes)))
    visibles = st.session_state.get("audit_alertes_visibles", _VISIBLES)
    with st.container(key="audit_alertes", gap=None):
        for alerte in ouvertes[:visibles]:
            _afficher(alerte, fuseau)
    if len(ouvertes) > visibles:
        st.button(
            _("Voir plus"),
            icon=":material/expand_more:",
            type="tertiary",
            on_click=st.session_state.update,
            kwargs={"audit_alertes_visibles": visibles * 4},
        )


def _afficher(alerte: Alerte, fuseau: tzinfo) -> None:
    titre, symbole, ton = _GENRES[alerte.nature]
    dernier = alerte.filtre and recherche.plus_recente(alerte.filtre)
    cle = f"audit_alerte_{alerte.id}"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        texte = (
            f"{heure(dernier.instant if dernier else alerte.instant, fuseau)} · {alerte.message}"
        )
        st.html(
            bloc(
                "rangee",
                bloc(f"rond audit-{ton}", balises.icone(symbole)),
                bloc("quoi", bloc("fort", _(titre)), bloc("note", texte)),
            )
        )
        st.button(
            _("Voir les faits"),
            key=f"{cle}_faits",
            on_click=adresse.ecrire,
            kwargs=_vers_les_faits(alerte, fuseau),
        )
        with st.popover(_("Clore"), key=f"{cle}_volet"), st.form(cle, border=False):
            st.text_input(_("Ce que vous avez constaté"), key=f"{cle}_texte", max_chars=2000)
            st.form_submit_button(
                _("Clore l'alerte"),
                type="primary",
                on_click=_clore,
                args=(alerte.id, f"{cle}_texte"),
            )


def _vers_les_faits(alerte: Alerte, fuseau: tzinfo) -> dict[str, object]:
    if alerte.nature == "politique" and alerte.entree:
        return {"trace": alerte.entree.trace}
    if not ((filtre := alerte.filtre) and filtre.debut and filtre.fin):
        return {"vue": "integrite"}
    return dict.fromkeys((*COMMUNS, *PROPRES), "") | {
        "vue": "refus" if alerte.nature == "refus" else "lectures",
        "utilisateur": filtre.utilisateur,
        "lue": filtre.lue if alerte.nature == "pagination" else "",
        "periode": "dates",
        "du": filtre.debut.astimezone(fuseau).date(),
        "au": (filtre.fin - timedelta.resolution).astimezone(fuseau).date(),
    }


def _clore(identifiant: str, cle: str) -> None:
    auditeur = reprendre_session("auditer")
    with retour.annonce(_("L'alerte est close, et votre constat journalisé.")):
        alertes.clore(auditeur, identifiant, st.session_state.get(cle, ""))
