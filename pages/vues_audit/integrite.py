"""Whether the log is intact: a badge on every view, and the view that checks and explains."""

from contextlib import suppress
from datetime import datetime, tzinfo

import streamlit as st

from audit.journal import constat, integrite, restauration
from audit.journal.constat import Constat
from audit.journal.integrite import JournalAltere, PointDeControle
from data.configuration import configuration
from data.langue import _
from pages.commun import inerte
from pages.commun.session import erreurs_affichees
from pages.vues_audit import balises
from pages.vues_audit.balises import bloc, pastille
from pages.vues_audit.filtres import DemandeDeLAuditeur
from pages.vues_audit.libelles import Ton
from pages.vues_audit.liste import heure


def _verifier(point: PointDeControle | None) -> None:
    place = st.empty()
    with suppress(JournalAltere):  # It is kept, and shown with its time.
        constat.verifier(point, place.progress)
    place.empty()


def _constat() -> Constat | None:
    """A short log is verified once for each visit."""
    if st.session_state.get("audit_verifie"):
        return constat.dernier()
    dernier = constat.actualiser()
    st.session_state["audit_verifie"] = True
    return dernier


def afficher_badge(fuseau: tzinfo) -> None:
    if not (dernier := _constat()):
        texte = _("Intégrité à vérifier")
        badge = pastille(texte, symbole="shield")
    else:
        texte = _("Journal altéré") if dernier.atteinte else _("Journal intact")
        date = _("{etat} · vérifié le {heure}").format(
            etat=texte, heure=heure(dernier.instant, fuseau)
        )
        badge = pastille(date, *_allure(dernier))
    balises.lien("integrite", bloc("badge", badge), texte, vue="integrite")


def _allure(dernier: Constat) -> tuple[Ton, str]:
    return ("mauvais", "gpp_bad") if dernier.atteinte else ("bon", "verified_user")


def afficher(lecture: DemandeDeLAuditeur) -> None:
    etat = st.container()
    gauche, droite = st.columns(2, border=True)
    with gauche:
        balises.titre(_("Vérifier maintenant"))
        explication = _(
            "Chaque événement est scellé avec le précédent, par une clé gardée hors de la base. "
            "La vérification refait chaque sceau, puis l'index et les totaux que lit cette page."
        )
        inerte.paragraphe(explication, discret=True)
        with st.form("audit_verification", border=False):
            point = st.text_input(_("Point de contrôle gardé plus tôt (facultatif)")).strip()
            if st.form_submit_button(_("Vérifier le journal"), type="primary"):
                with erreurs_affichees():
                    _verifier(PointDeControle.lire(point) if point else None)
    with droite:
        _afficher_point_de_controle(lecture.fuseau)
    with etat:
        _afficher_constat(lecture)
    jours = configuration().audit.retention_jours
    conservation = (
        _("Durée de conservation, en jours : {jours}.").format(jours=jours)
        if jours
        else _("Aucune durée de conservation n'est réglée : le journal garde tout.")
    )
    limites = _(
        "Qui détient à la fois la base et sa clé peut réécrire tout ce qui suit votre dernier "
        "point de contrôle. Les accès faits sans passer par Vigie ne sont pas journalisés."
    )
    inerte.paragraphe(f"{limites}\n{conservation}", discret=True)


def _afficher_point_de_controle(fuseau: tzinfo) -> None:
    balises.titre(_("Garder un point de contrôle"))
    explication = _(
        "Vigie garde le dernier dans son dossier de travail. Gardé aussi hors de ce serveur, ce "
        "texte prouvera que le journal est allé au moins jusqu'ici."
    )
    inerte.paragraphe(explication, discret=True)
    if point := integrite.point_de_controle():
        st.code(str(point), language=None, wrap_lines=True)
        st.download_button(
            _("Télécharger le point de contrôle"),
            f"{point}\n",
            f"vigie-{datetime.now(fuseau):%Y-%m-%d}-{point.numero}.txt",
            icon=":material/download:",
            on_click="ignore",
        )


def _afficher_constat(lecture: DemandeDeLAuditeur) -> None:
    if not (dernier := _constat()):
        return
    ton, symbole = _allure(dernier)
    instant = heure(dernier.instant, lecture.fuseau)
    quand = _("Dernière vérification : {heure}").format(heure=instant)
    corps = bloc("quoi", bloc("fort", str(dernier)), bloc("note", quand))
    st.html(bloc(f"constat audit-{ton}", balises.icone(symbole), corps))
    if dernier.atteinte and lecture.auditeur.peut("administrer") and integrite.point_perdu():
        with st.form("audit_restauration"), erreurs_affichees():
            motif = st.text_input(_("Si vous avez restauré une sauvegarde, dites pourquoi"))
            if st.form_submit_button(_("Déclarer la restauration")):
                restauration.declarer(lecture.auditeur, motif)
                st.session_state["audit_verifie"] = False
                st.rerun()
