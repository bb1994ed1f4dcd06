"""The report of the latest change. There is one at a time, and it goes once it is out of date."""

from dataclasses import dataclass

import streamlit as st

from audit.administration import politiques
from audit.administration.comptes_rendus import Changement, lecteurs
from audit.contexte import Contexte
from data.configuration import configuration
from data.importation.modeles import Rapport
from data.langue import _
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun import inerte
from pages.commun.compte import titre_du_role
from pages.commun.session import CLE_DE_SOURCE, erreurs_affichees
from pages.vues_donnees import elements

_RAPPORT = "donnees_rapport"


@dataclass(frozen=True)
class _Retenu:
    onglet: str
    source: str
    rapport: Rapport


def retenir(onglet: str, source: str, rapport: Rapport) -> None:
    st.session_state[_RAPPORT] = _Retenu(onglet, source, rapport)
    st.session_state[CLE_DE_SOURCE] = source


def oublier() -> None:
    """Called when another change starts, whether or not it then succeeds."""
    st.session_state.pop(_RAPPORT, None)


def afficher(utilisateur: Utilisateur, onglet: str, source: str = "") -> bool:
    """With `source`, only if it is about that one."""
    retenu: _Retenu | None = st.session_state.get(_RAPPORT)
    if retenu and retenu.source not in configuration().sources:
        oublier()
        return False
    if not retenu or retenu.onglet != onglet or source not in ("", retenu.source):
        return False
    source, rapport = retenu.source, retenu.rapport
    with st.container(border=True):
        titre = (
            _("La source « {nom} » est prête.")
            if rapport.tables
            else _("La source « {nom} » est ajoutée.")
        )
        inerte.alerte(titre.format(nom=source), "success")
        if tables := [f"{t.nom} ({elements.compter_lignes(t.lignes)})" for t in rapport.tables]:
            inerte.paragraphe(_("Tables : {noms}.").format(noms=", ".join(tables)))
        for nom, phrases in rapport.evolutions.items() if isinstance(rapport, Changement) else ():
            inerte.paragraphe("\n• ".join([nom, *phrases]))
        if rapport.masques:
            inerte.paragraphe(
                _("Colonnes masquées : {noms}.").format(noms=", ".join(rapport.masques))
            )
        if rapport.remarques:
            inerte.paragraphe("\n".join(r.texte for r in rapport.remarques), discret=True)
        if tables:
            _afficher_les_lecteurs(Contexte(utilisateur, source), [t.nom for t in rapport.tables])
        if onglet != "sources":
            _afficher_les_suites(onglet, source, prete=bool(tables))
    return True


def _afficher_les_lecteurs(contexte: Contexte, tables: list[str]) -> None:
    permises = configuration().sources[contexte.source].tables
    if cachees := [table for table in tables if table not in permises]:
        inerte.alerte(_("Cachées à tous : {noms}.").format(noms=", ".join(cachees)), "warning")
    if cachees == tables:
        return
    fermees = lecteurs(contexte.source, tables)
    if ouverts := [titre_du_role(role) for role, noms in fermees.items() if not noms]:
        inerte.paragraphe(_("Rôles qui y ont accès : {noms}.").format(noms=", ".join(ouverts)))
    for role, noms in fermees.items():
        if not noms:
            continue
        with st.container(horizontal=True, vertical_alignment="center"), erreurs_affichees():
            champs = {"role": titre_du_role(role), "noms": ", ".join(noms)}
            inerte.alerte(_("Le rôle « {role} » ne lit pas : {noms}.").format(**champs), "warning")
            titre = inerte.etiquette(_("Ouvrir à « {role} »").format(role=champs["role"]))
            if st.button(
                titre, key=f"ouvrir_{contexte.source}/{role}", icon=":material/lock_open:"
            ):
                politiques.ouvrir_au_role(contexte, role, noms)
                st.rerun()


def _afficher_les_suites(cle: str, source: str, *, prete: bool) -> None:
    with st.container(horizontal=True):
        if prete:
            elements.lien_vers_les_questions(source, f"{cle}_question", principal=True)
        st.button(
            _("Régler les accès"),
            key=f"{cle}_acces",
            icon=":material/shield_lock:",
            type="secondary" if prete else "primary",
            on_click=st.session_state.update,
            args=({"donnees_onglet": elements.onglet_des_acces(), CLE_DE_SOURCE: source},),
        )
        if prete:
            st.button(
                _("Voir ce que Vigie a compris"),
                key=f"{cle}_sens",
                icon=":material/psychology:",
                on_click=st.session_state.update,
                args=({"donnees_onglet": elements.onglet_du_sens(), CLE_DE_SOURCE: source},),
            )
