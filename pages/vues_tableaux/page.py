"""The list of boards, and the open one: its heading, its month and its tiles."""

import logging
from datetime import date
from functools import partial

import streamlit as st

from agent.indicateurs.libelles import majuscule
from agent.tableaux import depot, export
from agent.tableaux.consultation import Consultation, TuileLue
from agent.tableaux.mois import ecrire_mois, nommer_mois
from agent.tableaux.tuile import COLONNES, Tableau, Tuile
from audit.consultation.reference import reference
from audit.contexte import Contexte
from data.langue import Langue, _, en_langue
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun import inerte
from pages.commun.graphiques import afficher_altair
from pages.commun.session import reprendre_session
from pages.vues_analyse.actions import afficher_l_incident, incidents_retenus
from pages.vues_analyse.dessin import dessiner
from pages.vues_analyse.texte import nom_de_fichier
from pages.vues_tableaux import adresse, balises, dialogues
from pages.vues_tableaux.document import FORMATS


def afficher_la_page(utilisateur: Utilisateur) -> None:
    st.html(balises.FEUILLE)
    connus = depot.lister(utilisateur)
    tableau, mois = adresse.situer(utilisateur, connus)
    with st.sidebar:
        _afficher_la_liste(utilisateur, connus, tableau)
    # Always there, so that a message does not shift what follows and redraw every chart.
    with st.container():
        afficher_l_incident()
    if not tableau:
        st.header(_("Tableaux de bord"), anchor=False)
        _inviter_a_epingler()
        return
    consultation = st.session_state.get(adresse.CONSULTATION)
    if not (consultation and consultation.suit(utilisateur, tableau, mois)):
        adresse.actualiser()
        consultation = Consultation(Contexte(utilisateur), tableau, mois)
        st.session_state[adresse.CONSULTATION] = consultation
    consultation.anticiper()
    edition = _afficher_la_tete(consultation)
    if not tableau.tuiles:
        _inviter_a_epingler()
    # A comment that is not written yet only shows to those who could write it.
    tuiles = [
        t for t in tableau.tuiles if tableau.acces != "lire" or not t.vierge(consultation.mois)
    ]
    for colonnes, siennes in balises.grilles(tuiles):
        grille = st.grid(colonnes, min_column_width=200)
        for tuile, largeur in siennes:
            cadre = grille.cell(column_span=largeur).container(
                border=True, height="stretch", gap="xsmall", key=f"tuile_{tuile.genre}_{tuile.id}"
            )
            with cadre:
                _afficher_la_tuile(lue := consultation.lire(tuile))
                if tuile.vierge(consultation.mois):
                    _inviter_a_commenter(consultation, lue)
                if edition:
                    _afficher_les_outils(consultation, lue, tableau.tuiles.index(tuile))


def _inviter_a_epingler() -> None:
    st.info(
        _(
            "Posez une question sur la page Analyse, puis choisissez **Épingler** au-dessus de la "
            "réponse. Elle sera recalculée ici pour chaque mois."
        ),
        icon=":material/keep:",
    )


def _afficher_la_liste(
    utilisateur: Utilisateur, connus: list[Tableau], ouvert: Tableau | None
) -> None:
    if st.button(_("Nouveau tableau"), icon=":material/add:", type="primary", width="stretch"):
        st.dialog(_("Nouveau tableau"))(dialogues.creer)()
    groupes = {
        _("Mes tableaux"): [t for t in connus if t.proprietaire == utilisateur.id],
        _("Partagés avec moi"): [t for t in connus if t.proprietaire != utilisateur.id],
    }
    with st.container(key="tableau_liste", gap=None):
        for titre, tableaux in groupes.items():
            if tableaux:
                st.caption(titre)
            for tableau in tableaux:
                st.button(
                    inerte.etiquette(tableau.titre),
                    key=f"tableau_{tableau.id}",
                    type="secondary" if ouvert and tableau.id == ouvert.id else "tertiary",
                    width="stretch",
                    wrap=False,
                    on_click=adresse.aller,
                    args=(tableau.id,),
                )


def _afficher_la_tete(consultation: Consultation) -> bool:
    """Says whether the board is being edited."""
    tableau = consultation.tableau
    with st.container(horizontal=True, vertical_alignment="bottom", key="tableau_tete"):
        st.html(balises.bandeau(consultation))
        with st.container(horizontal=True, width="content", gap="xsmall"):
            _choisir_le_mois(consultation)
            for format_, titre, icone in (("html", "HTML", "print"), ("xlsx", "Excel", "table")):
                _proposer_un_fichier(consultation, format_, titre, icone)
    with st.container(horizontal=True, vertical_alignment="center"):
        edition = tableau.acces != "lire" and st.toggle(_("Modifier"), key="tableau_edition")
        if tableau.acces != "lire" and _bouton(_("Ajouter un commentaire"), "add_comment"):
            nouveau = Tuile(genre="commentaire", largeur=COLONNES)
            st.dialog(_("Commentaire"))(dialogues.commenter)(tableau, nouveau, consultation.mois)
        if tableau.acces == "gerer" and _bouton(_("Partager"), "group"):
            st.dialog(_("Partager le tableau"))(dialogues.partager)(tableau)
        if tableau.acces == "gerer" and _bouton(_("Gérer"), "edit"):
            st.dialog(_("Gérer le tableau"))(dialogues.gerer)(tableau)
        st.button(
            _("Actualiser"), icon=":material/refresh:", type="tertiary", on_click=adresse.actualiser
        )
    return edition


def _bouton(titre: str, icone: str) -> bool:
    return st.button(titre, icon=f":material/{icone}:", type="tertiary")


def _choisir_le_mois(consultation: Consultation) -> None:
    id_ = consultation.tableau.id
    st.session_state["tableau_mois"] = consultation.mois
    st.selectbox(
        _("Mois"),
        consultation.mois_offerts(),
        format_func=lambda mois: majuscule(nommer_mois(mois)),
        key="tableau_mois",
        on_change=lambda: adresse.aller(id_, st.session_state["tableau_mois"]),
        label_visibility="collapsed",
        width=175,
    )


def _proposer_un_fichier(consultation: Consultation, format_: str, titre: str, icone: str) -> None:
    tableau, mois = consultation.tableau, consultation.mois
    contexte = Contexte(consultation.contexte.utilisateur)
    nom = f"{nom_de_fichier(tableau.titre)}-{ecrire_mois(mois)}-{reference(contexte.trace)}"
    st.download_button(
        titre,
        partial(_fichier, contexte, tableau.id, mois, format_, consultation.langue),
        f"{nom}.{format_}",
        FORMATS[format_].type_mime,
        key=f"tableau_{format_}",
        icon=f":material/{icone}:",
        on_click="ignore",
    )


def _fichier(contexte: Contexte, id_: str, mois: date, format_: str, langue: Langue) -> bytes:
    """Runs at the click, when the board may no longer be shared."""
    with en_langue(langue):
        tableau = depot.ouvrir(contexte.utilisateur, id_)
        return export.exporter(contexte, tableau, mois, FORMATS[format_])[0]


def _afficher_la_tuile(lue: TuileLue) -> None:
    def ecrire(html: str) -> None:
        if html:
            st.html(f'<div class="tableau-tuile tableau-{lue.tuile.genre}">{html}</div>')

    try:
        contenu = balises.contenu(lue)
        if contenu.graphique:
            vue, forme = contenu.graphique
            graphique, notes = dessiner(vue.lignes, vue.entetes, forme)
            ecrire(contenu.haut)
            afficher_altair(graphique)
            ecrire(contenu.bas + balises.note(" ".join(notes)))
        else:
            ecrire(contenu.haut + contenu.bas)
    except Exception:
        logging.getLogger(__name__).exception("Tile %s could not be drawn", lue.tuile.id)
        ecrire(balises.indessinable(lue).haut)
    if lue.tour and st.button(
        "",
        f"details_{lue.tuile.id}",
        icon=":material/info:",
        help=_("D'où viennent ces chiffres ?"),
        type="tertiary",
    ):
        st.dialog(_("D'où viennent ces chiffres ?"), width="medium")(dialogues.detailler)(lue)


def _inviter_a_commenter(consultation: Consultation, lue: TuileLue) -> None:
    titre = _("Commenter {mois}").format(mois=nommer_mois(consultation.mois))
    if st.button(
        titre, f"commenter_{lue.tuile.id}", icon=":material/add_comment:", type="tertiary"
    ):
        commenter = st.dialog(_("Commentaire"))(dialogues.commenter)
        commenter(consultation.tableau, lue.tuile, consultation.mois)


def _afficher_les_outils(consultation: Consultation, lue: TuileLue, place: int) -> None:
    tableau, tuile = consultation.tableau, lue.tuile

    def deplacer(vers: int) -> None:
        with incidents_retenus():
            depot.deplacer(reprendre_session("analyser"), tableau, tuile, vers)

    with st.container(horizontal=True, gap="xsmall", key=f"outils_{tuile.id}"):
        for nom, aide, icone, vers in (
            ("avancer", _("Avancer"), "arrow_back", place - 1),
            ("reculer", _("Reculer"), "arrow_forward", place + 1),
        ):
            st.button(
                "",
                f"{nom}_{tuile.id}",
                help=aide,
                icon=f":material/{icone}:",
                on_click=deplacer,
                args=(vers,),
                disabled=vers not in range(len(tableau.tuiles)),
            )
        if not lue.fermee and st.button(_("Régler"), f"regler_{tuile.id}", icon=":material/tune:"):
            if tuile.genre == "commentaire":
                st.dialog(_("Commentaire"))(dialogues.commenter)(tableau, tuile, consultation.mois)
            else:
                st.dialog(_("Régler la tuile"))(dialogues.regler)(tableau, lue, consultation.mois)
