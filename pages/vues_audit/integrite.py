"""Whether the log is intact: a badge on every view, and the view that checks and explains."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

import streamlit as st

from audit import integrite
from audit.integrite import JournalAltere, PointDeControle
from data.configuration import configuration
from data.langue import _
from pages.commun import inerte
from pages.commun.session import erreurs_affichees
from pages.vues_audit import balises
from pages.vues_audit.balises import bloc, pastille
from pages.vues_audit.filtres import Lecture
from pages.vues_audit.liste import heure

# A log this short is verified unasked when the page opens; a longer one would keep it waiting.
_VERIFICATION_SPONTANEE = 10_000


@dataclass(frozen=True)
class _Constat:
    instant: datetime
    resultat: integrite.Attestation | JournalAltere


def _verifier(point: PointDeControle | None = None, *, avec_barre: bool = False) -> None:
    place = st.empty()
    resultat: integrite.Attestation | JournalAltere
    try:
        resultat = integrite.verifier(point, place.progress if avec_barre else None)
    except JournalAltere as atteinte:
        resultat = atteinte
    place.empty()
    st.session_state["audit_constat"] = _Constat(datetime.now(UTC), resultat)


def _constat() -> _Constat | None:
    if "audit_constat" not in st.session_state and integrite.taille() <= _VERIFICATION_SPONTANEE:
        _verifier()
    return st.session_state.get("audit_constat")


def afficher_badge(fuseau: tzinfo) -> None:
    if not (constat := _constat()):
        texte, badge = (
            _("Intégrité à vérifier"),
            pastille(_("Intégrité à vérifier"), symbole="shield"),
        )
    elif isinstance(constat.resultat, JournalAltere):
        texte = _("Journal altéré")
        badge = pastille(texte, "mauvais", "gpp_bad")
    else:
        texte = _("Journal intact")
        badge = pastille(f"{texte} · {heure(constat.instant, fuseau)}", "bon", "verified_user")
    balises.lien("integrite", bloc("badge", badge), texte, vue="integrite")


def afficher(lecture: Lecture) -> None:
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
                    _verifier(PointDeControle.lire(point) if point else None, avec_barre=True)
    with droite:
        _afficher_point_de_controle(lecture.fuseau)
    with etat:
        _afficher_constat(lecture.fuseau)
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
        "Une chaîne dont on a coupé la fin reste cohérente. Gardez ce texte hors de ce serveur : "
        "il prouvera que le journal est allé au moins jusqu'ici."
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


def _afficher_constat(fuseau: tzinfo) -> None:
    if not (constat := _constat()):
        return
    resultat = constat.resultat
    quand = _("Dernière vérification : {heure}").format(heure=heure(constat.instant, fuseau))
    if isinstance(resultat, JournalAltere):
        # Raised again from its cause, since the language may have changed.
        texte = str(JournalAltere(resultat.nature, resultat.numero))
        ton, symbole = "mauvais", "gpp_bad"
    else:
        texte, ton, symbole = str(resultat), "bon", "verified_user"
    corps = bloc("quoi", bloc("fort", texte), bloc("note", quand))
    st.html(bloc(f"constat audit-{ton}", balises.icone(symbole), corps))
