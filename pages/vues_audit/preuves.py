"""Where a figure or a file comes from, extracts that can travel, and erasure."""

import threading
from dataclasses import dataclass, field

import streamlit as st

from agent.atelier import effacement
from audit.consultation import preuve, recherche, reference
from audit.consultation.recherche import FiltreDuJournal
from data.langue import _
from pages.commun import inerte
from pages.commun.session import erreurs_affichees, reprendre_session
from pages.vues_audit import adresse, balises, retour
from pages.vues_audit.filtres import DemandeDeLAuditeur
from pages.vues_audit.liste import afficher_liste, proposer_la_preuve

_VERIFICATION = "vigie audit verifier --preuve preuve.txt --cle vigie.pem"


@dataclass
class _Apercu:
    texte: str
    bilan: effacement.Occurrences
    efface: bool = False
    # The two halves of a double click run at the same time.
    verrou: threading.Lock = field(default_factory=threading.Lock)


def champ_de_reference() -> None:
    st.text_input(
        _("Référence d'une réponse ou d'un fichier"),
        key="audit_reference",
        placeholder=_("Coller une référence V-…"),
        icon=":material/tag:",
        label_visibility="collapsed",
        max_chars=300,
        width=230,
        on_change=_suivre_la_reference,
    )


def _suivre_la_reference() -> None:
    if texte := st.session_state["audit_reference"].strip():
        st.session_state["audit_reference"] = ""
        adresse.ecrire(trace=texte)


def origine(lecture: DemandeDeLAuditeur) -> None:
    balises.titre(_("Ce fichier vient-il de Vigie ?"))
    explication = _(
        "Déposez un téléchargement ou un rapport : son empreinte est comparée à celles du journal, "
        "et il n'est pas conservé. Pour un chiffre, collez sa référence en haut de la page."
    )
    inerte.paragraphe(explication, discret=True)
    if not (fichier := st.file_uploader(_("Fichier à reconnaître"), key="audit_fichier")):
        return
    fichier.seek(0)
    sortie = reference.export_de(fichier)
    inerte.alerte(
        reference.dire_l_origine(sortie, lecture.fuseau), "success" if sortie else "warning"
    )
    if trace := sortie.trace if sortie else reference.trace_de(fichier.name):
        st.button(
            _("Ouvrir son histoire") if sortie else _("Ouvrir l'histoire que son nom cite"),
            on_click=adresse.ecrire,
            kwargs={"trace": trace},
        )


def extrait(lecture: DemandeDeLAuditeur) -> None:
    gauche, droite = st.columns(2, border=True)
    with gauche:
        balises.titre(_("Signer ces événements"))
        explication = _(
            "Vigie vérifie tout le journal, puis signe les événements que retiennent les filtres, "
            "avec un résumé lisible."
        )
        inerte.paragraphe(explication, discret=True)
        proposer_la_preuve(lecture, lecture.filtre, "vue")
    with droite:
        balises.titre(_("Le vérifier ailleurs"))
        explication = _(
            "Il suffit de la clé publique. Transmettez-la à part, une fois pour toutes."
        )
        inerte.paragraphe(explication, discret=True)
        st.code(_VERIFICATION, language=None, wrap_lines=True)
        st.download_button(
            _("Télécharger la clé publique"),
            lambda: preuve.cle_publique(lecture.auditeur),
            "vigie.pem",
            "application/x-pem-file",
            icon=":material/key:",
            on_click="ignore",
        )
    afficher_liste(lecture, lecture.filtre)


def effacer(lecture: DemandeDeLAuditeur) -> None:
    balises.titre(_("Effacer un nom, partout où Vigie l'a gardé"))
    explication = _(
        "Le texte quitte les événements, l'index de recherche, les conversations, les tickets, "
        "les questions enregistrées, les tableaux de bord et les choix retenus. Qui a fait quoi, "
        "et quand, reste, et le journal se vérifie."
    )
    inerte.paragraphe(explication, discret=True)
    if lecture.auditeur.peut("administrer"):
        _afficher_le_formulaire(lecture)
    else:
        inerte.alerte(_("Seul un administrateur peut effacer."))
    if recherche.plus_recente(effacements := FiltreDuJournal(types=("effacement",))):
        afficher_liste(lecture, effacements)


def _afficher_le_formulaire(lecture: DemandeDeLAuditeur) -> None:
    """The text stays out of the URL, and out of the page once it is erased."""
    etat = st.session_state
    with st.form("audit_effacement"), erreurs_affichees():
        texte = st.text_input(_("Texte à effacer"), key="audit_a_effacer", max_chars=500)
        if st.form_submit_button(_("Voir ce qui serait effacé")):
            etat.pop("audit_apercu", None)
            with st.spinner(_("Lecture de tout le journal…")):
                etat["audit_apercu"] = _Apercu(texte, effacement.apercu(lecture.auditeur, texte))
    if "audit_apercu" not in etat:
        return
    apercu: _Apercu = etat["audit_apercu"]
    bilan = apercu.bilan
    with st.container(border=True):
        balises.titre(_("« {texte} » figure ici").format(texte=apercu.texte))
        inerte.paragraphe(str(bilan))
        inerte.alerte(effacement.hors_d_atteinte(), "warning")
        if not any(bilan.nombres.values()):
            return
        for exemple in bilan.exemples:
            st.html(balises.bloc("encart", balises.bloc("note", exemple)))
        with st.form("audit_confirmation", border=False):
            st.text_input(_("Motif"), key="audit_motif", max_chars=2000)
            st.form_submit_button(
                _("Effacer définitivement"),
                type="primary",
                icon=":material/ink_eraser:",
                on_click=_effacer,
                args=(apercu,),
            )


def _effacer(apercu: _Apercu) -> None:
    """Bound to the text that was previewed, and done once."""
    administrateur, etat = reprendre_session("administrer"), st.session_state
    fait = " ".join([_("Le texte est effacé."), effacement.hors_d_atteinte()])
    with retour.annonce(fait), apercu.verrou:
        if not apercu.efface:
            effacement.effacer(administrateur, apercu.texte, etat["audit_motif"])
            apercu.efface = True
        etat.pop("audit_apercu", None)
        etat["audit_a_effacer"] = ""
