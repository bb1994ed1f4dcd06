"""What can be done with an answer: change its chart, edit its SQL, download, save, pin, rate."""

from html import escape

import streamlit as st

from agent.atelier import conversations, favoris, telechargement
from agent.modeles.choix import SANS_MODELE
from agent.question.tour import Tour
from agent.tableaux.epinglage import est_epinglable
from audit.consultation.reference import reference
from data.formats import formater_nombre
from data.langue import _, ngettext
from data.tableur import TYPE_CSV, TYPE_XLSX
from pages.commun.session import erreurs_affichees, reprendre_session
from pages.vues_analyse import actions
from pages.vues_analyse.actions import Situation
from pages.vues_analyse.presentation import Presentation
from pages.vues_analyse.resultat import regler_le_graphique
from pages.vues_analyse.texte import nom_de_fichier
from pages.vues_tableaux.epingle import epingler


def afficher_la_barre(situation: Situation, tour: Tour) -> None:
    def bouton(nom: str, titre: str, icone: str) -> bool:
        return st.button(titre, f"{nom}_{tour.trace}", icon=f":material/{icone}:", type="tertiary")

    abouti = tour.montre_un_resultat
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        if abouti:
            _proposer_le_graphique(tour)
        if _requete(tour) and bouton("modifier", _("Modifier le SQL"), "edit_note"):
            st.dialog(_("Modifier le SQL"), width="large")(_modifier)(tour)
        if abouti and bouton("telecharger", _("Télécharger"), "download"):
            st.dialog(_("Télécharger le résultat"))(_telecharger)(tour)
        if abouti and bouton("enregistrer", _("Enregistrer"), "bookmark_add"):
            favoris.enregistrer(situation.utilisateur, situation.source, tour)
            st.rerun()
        if est_epinglable(tour) and bouton("epingler", _("Épingler"), "keep"):
            st.dialog(_("Épingler à un tableau de bord"))(epingler)(situation.source, tour)
        if tour.statut != "erreur":
            _proposer_un_avis(tour)
        aide = escape(_("Avec cette référence, un auditeur retrouve d'où vient cette réponse."))
        marque = f'<span class="vigie-reference" title="{aide}">{reference(tour.trace)}</span>'
        st.html(marque, width="content")


def _requete(tour: Tour) -> str:
    """The one that ran, or else the analyst's own, so that a typing mistake loses nothing."""
    siennes = tour.requetes if tour.modele == SANS_MODELE else []
    return next(reversed(tour.requetes_montrees or siennes), "")


def _proposer_le_graphique(tour: Tour) -> None:
    vue = Presentation.de(tour)
    forme = tour.forme or vue.forme
    if forme and forme.genre != "chiffre":
        volet = st.popover(
            _("Graphique"),
            icon=":material/bar_chart:",
            type="tertiary",
            key=f"graphique_{tour.trace}",
            on_change="rerun",
        )
        if volet.open:
            with volet:
                regler_le_graphique(tour, vue, forme)


def _modifier(tour: Tour) -> None:
    reprendre_session("analyser")
    with st.form("sql", border=False):
        requete = st.text_area(_("Requête"), _requete(tour), height=320, key="vigie_sql")
        st.caption(_("Elle passe par les mêmes contrôles et le même journal que celles du modèle."))
        if st.form_submit_button(_("Exécuter"), type="primary", icon=":material/play_arrow:"):
            # Named after its question, or all edits would look alike once saved or logged.
            titre = _("{question} (SQL modifié)").format(question=tour.question[:200])
            actions.executer(tour.question if tour.modele == SANS_MODELE else titre, requete)
            st.rerun()


def _telecharger(tour: Tour) -> None:
    utilisateur = reprendre_session("analyser")
    with erreurs_affichees():
        with st.spinner(_("Lecture du résultat entier…")):
            pret = telechargement.preparer(utilisateur, tour)
        nombre = len(pret.resultat["lignes"])
        taille = ngettext("{nombre} ligne, à jour.", "{nombre} lignes, à jour.", nombre)
        st.write(taille.format(nombre=formater_nombre(nombre)))
        if pret.resultat["tronque"]:
            st.warning(_("Le résultat est plus long : le fichier s'arrête là. Ajoutez un filtre."))
        nom = f"{nom_de_fichier(tour.question)}-{reference(tour.trace)}"
        with st.container(horizontal=True):
            st.download_button(
                "Excel",
                lambda: pret.fichier("xlsx"),
                f"{nom}.xlsx",
                TYPE_XLSX,
                on_click="ignore",
                type="primary",
            )
            st.download_button(
                "CSV", lambda: pret.fichier("csv"), f"{nom}.csv", TYPE_CSV, on_click="ignore"
            )
        st.caption(_("Les colonnes masquées restent vides, et le téléchargement est journalisé."))


def _proposer_un_avis(tour: Tour) -> None:
    for positif, icone, aide in (
        (True, "thumb_up", _("Bonne réponse")),
        (False, "thumb_down", _("Mauvaise réponse")),
    ):
        choisi = tour.avis is positif
        if st.button(
            f":primary[:material/{icone}:]" if choisi else f":material/{icone}:",
            f"{icone}_{tour.trace}",
            help=aide,
            type="secondary" if choisi else "tertiary",
        ):
            st.dialog(aide)(_donner_un_avis)(tour, positif)


def _donner_un_avis(tour: Tour, positif: bool) -> None:
    utilisateur = reprendre_session("analyser")
    with erreurs_affichees(), st.form("avis", border=False):
        ancien = tour.commentaire if tour.avis is positif else ""
        commentaire = st.text_area(_("Commentaire (facultatif)"), ancien, max_chars=2000)
        st.caption(_("Votre avis apparaît sur la page d'audit. Rien n'est appris sans relecture."))
        if st.form_submit_button(_("Envoyer"), type="primary"):
            conversations.donner_avis(utilisateur, tour, positif=positif, commentaire=commentaire)
            st.rerun()
