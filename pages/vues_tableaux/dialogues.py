"""The forms that make and change a board. On an error they stay open, with what was typed."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Any

import streamlit as st
from pydantic import ValidationError

from agent.tableaux import depot, epinglage
from agent.tableaux.consultation import TuileLue
from agent.tableaux.mois import ecrire_mois, nommer_mois
from agent.tableaux.tuile import TOUS_LES_MOIS, Tableau, Tuile
from audit.consultation.reference import reference
from audit.contexte import Contexte
from data.erreurs import Refus
from data.langue import _
from data.sources import noms_des_sources
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun import inerte
from pages.commun.compte import titre_du_role
from pages.commun.session import erreurs_affichees, reprendre_session
from pages.vues_analyse.presentation import Presentation
from pages.vues_analyse.volet import titre_de_la_source
from pages.vues_tableaux import adresse, balises
from pages.vues_tableaux.epingle import choisir_l_axe, choisir_la_periode


def creer() -> None:
    utilisateur = reprendre_session("analyser")
    with erreurs_affichees(), st.form("creer", border=False):
        titre = st.text_input(_("Titre"), max_chars=depot.TITRE_MAX)
        sources = noms_des_sources(utilisateur.role)
        source = st.selectbox(_("Source"), sources, format_func=titre_de_la_source)
        if st.form_submit_button(_("Créer"), type="primary"):
            adresse.aller(depot.creer(utilisateur, source or "", titre).id)
            st.rerun()


def gerer(tableau: Tableau) -> None:
    utilisateur = reprendre_session("analyser")
    with erreurs_affichees():
        with st.form("renommer", border=False):
            titre = st.text_input(_("Titre"), tableau.titre, depot.TITRE_MAX)
            if st.form_submit_button(_("Renommer"), type="primary"):
                depot.renommer(utilisateur, tableau, titre)
                st.rerun()
        st.divider()
        st.caption(_("Pour l'exporter à date fixe, confiez cette commande à un planificateur."))
        st.code(f"vigie tableau {tableau.id} --format html", "bash")
        suppression = st.popover(_("Supprimer le tableau"), icon=":material/delete:")
        suppression.write(
            _("Ses tuiles et ses commentaires seront perdus, pour tous ses lecteurs.")
        )
        if suppression.button(_("Supprimer définitivement"), type="primary"):
            depot.supprimer(utilisateur, tableau)
            adresse.aller()
            st.rerun()


def partager(tableau: Tableau) -> None:
    utilisateur = reprendre_session("analyser")
    noms: dict[Any, str] = {
        "": _("Aucun accès"),
        "lire": _("Lecture"),
        "modifier": _("Modification"),
    }
    with erreurs_affichees(), st.form("partager", border=False):
        choix = {
            role: _choisir(
                inerte.etiquette(titre_du_role(role)), noms, tableau.partages.get(role, ""), role
            )
            for role in depot.roles_possibles(tableau)
        }
        st.caption(
            _(
                "Chacun voit les chiffres que ses propres droits lui donnent. Les titres et les "
                "commentaires, eux, sont montrés tels que vous les avez écrits. Un administrateur "
                "peut gérer tout tableau partagé."
            )
        )
        if st.form_submit_button(_("Enregistrer les accès"), type="primary"):
            depot.partager(utilisateur, tableau, {role: c for role, c in choix.items() if c})
            st.rerun()


def _choisir(titre: str, noms: dict[Any, str], actuel: Any, cle: str) -> Any:
    return st.segmented_control(
        titre,
        list(noms),
        default=actuel,
        format_func=noms.__getitem__,
        required=True,
        key=f"c_{cle}",
    )


def _choisir_la_largeur(tuile: Tuile) -> Any:
    noms = {1: _("Un quart"), 2: _("La moitié"), 3: _("Trois quarts"), 4: _("Toute la page")}
    return _choisir(_("Largeur"), noms, tuile.largeur, f"largeur_{tuile.id}")


def commenter(tableau: Tableau, tuile: Tuile, mois: date) -> None:
    def saisir(_utilisateur: Utilisateur) -> Tuile:
        titre = st.text_input(_("Titre (facultatif)"), tuile.titre, depot.TITRE_MAX)
        texte = st.text_area(_("Commentaire"), tuile.texte(mois), 200, depot.COMMENTAIRE_MAX)
        portees = {
            False: _("Pour {mois} seulement").format(mois=nommer_mois(mois)),
            True: _("Pour tous les mois"),
        }
        general = TOUS_LES_MOIS in tuile.textes and ecrire_mois(mois) not in tuile.textes
        tous = _choisir(_("Portée"), portees, general, f"portee_{tuile.id}")
        reglee = tuile.avec(titre=titre, largeur=_choisir_la_largeur(tuile))
        return reglee.commentee(texte, mois, tous_les_mois=tous)

    _modifier(tableau, tuile, saisir)


def regler(tableau: Tableau, lue: TuileLue, mois: date) -> None:
    def saisir(utilisateur: Utilisateur) -> Tuile:
        tuile = lue.tuile
        titre = st.text_input(_("Titre"), tuile.titre, depot.TITRE_MAX, placeholder=lue.titre)
        # A tile that no longer runs can still be renamed or removed.
        with suppress(Refus, ValidationError):
            choix = epinglage.choix_de_periode(Contexte(utilisateur, tableau.source), tuile, mois)
            tuile = choisir_l_axe(choisir_la_periode(tuile, choix))
        noms = {"graphique": _("Graphique"), "lignes": _("Table"), "les_deux": _("Les deux")}
        affichage = _choisir(_("Affichage"), noms, tuile.affichage, f"affichage_{tuile.id}")
        return tuile.avec(titre=titre, affichage=affichage, largeur=_choisir_la_largeur(tuile))

    _modifier(tableau, lue.tuile, saisir)


def _modifier(tableau: Tableau, tuile: Tuile, saisir: Callable[[Utilisateur], Tuile]) -> None:
    utilisateur = reprendre_session("analyser")
    presente = tuile in tableau.tuiles
    with erreurs_affichees():
        with st.form("tuile", border=False):
            reglee = saisir(utilisateur)
            if presente:
                avant = tableau.tuiles.index(tuile)
                place = st.number_input(_("Place"), 1, len(tableau.tuiles), avant + 1) - 1
            if st.form_submit_button(_("Valider"), type="primary"):
                if not presente:
                    depot.ajouter(utilisateur, tableau, reglee)
                elif reglee != tuile:
                    depot.remplacer(utilisateur, tableau, tuile, reglee)
                if presente and place != avant:
                    depot.deplacer(utilisateur, tableau, tuile, place)
                st.rerun()
        if presente:
            retrait = st.popover(_("Retirer du tableau"), icon=":material/delete:")
            if len(tuile.textes) > 1:
                retrait.write(_("Ses commentaires des autres mois seront perdus aussi."))
            if retrait.button(_("Retirer définitivement"), type="primary"):
                depot.retirer(utilisateur, tableau, tuile)
                st.rerun()


def detailler(lue: TuileLue) -> None:
    reprendre_session("analyser")
    assert lue.tour
    st.markdown(f"**{inerte.etiquette(lue.titre)}**")
    if lue.question:
        inerte.paragraphe(_("Question épinglée : {question}").format(question=lue.question))
    inerte.paragraphe(" ".join([lue.tour.explication, *lue.notes]), discret=True)
    for tour in (lue.tour, *lue.tour.autres_resultats):
        st.html(Presentation.de(tour).tableau(balises.LIGNES_MAX))
    for requete in lue.tour.requetes_a_lire:
        st.code(requete, "sql", wrap_lines=True)
    st.caption(_("Référence : {reference}").format(reference=reference(lue.tour.trace)))
