"""A result on the page: its chart, which the analyst may change, and its rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from agent.atelier import conversations
from agent.modeles.choix import LOCAL
from agent.question.tour import Tour
from agent.resultats.colonnes import est_un_nombre
from agent.resultats.forme import Forme, Genre
from data.formats import formater_nombre
from data.langue import _
from pages.commun.graphiques import Graphique, afficher_altair, localiser
from pages.commun.session import reprendre_session
from pages.vues_analyse.actions import incidents_retenus, poser
from pages.vues_analyse.cascade import MARCHE
from pages.vues_analyse.dessin import dessiner
from pages.vues_analyse.presentation import Presentation

# Up to here a plain table reads best; past it, the grid brings sorting and search.
_LIGNES_A_PLAT = 60
_LIGNES_SANS_DEFILER = 12
_COLONNES_A_COTE = 3


def afficher_le_resultat(tour: Tour, details: Mapping[int, str] | None = None) -> None:
    """`details` are, by row, the questions that a click on its bar asks."""
    vue = Presentation.de(tour)
    forme = tour.forme or vue.forme
    if forme and forme.genre == "chiffre":
        st.html(vue.grands_chiffres(forme))
        if not vue.tient_en_chiffres(forme):
            _afficher_les_lignes(vue)
    elif forme:
        if (total := vue.total) and total.forme:
            st.html(total.grands_chiffres(total.forme))
        etroit = len(vue.entetes) - len(vue.masquees) <= _COLONNES_A_COTE
        cote_a_cote = etroit and not vue.croisement
        gauche, droite = st.columns([3, 2]) if cote_a_cote else (st.container(), st.container())
        if vue.croisement:
            gauche, droite = droite, gauche  # It is the answer, so it comes first.
        with gauche:
            graphique, notes = dessiner(vue.lignes, vue.entetes, forme)
            if details and forme.genre == "cascade":
                _afficher_la_cascade(graphique, f"cascade_{tour.trace}", details)
            else:
                afficher_altair(graphique)
            for note in notes:
                st.caption(note)
        with droite:
            _afficher_les_lignes(vue)
    else:
        _afficher_les_lignes(vue)


def _afficher_la_cascade(graphique: Graphique, cle: str, details: Mapping[int, str]) -> None:
    def descendre() -> None:
        for point in st.session_state[cle]["selection"].get(MARCHE, ()):
            if question := details.get(point["rang"]):
                poser(question, LOCAL)

    st.altair_chart(localiser(graphique), width="stretch", key=cle, on_select=descendre)
    st.caption(_("Cliquez sur une barre pour la détailler."))


def _afficher_les_lignes(vue: Presentation) -> None:
    if vue.hauteur <= _LIGNES_A_PLAT:
        st.html(vue.tableau(_LIGNES_A_PLAT))
    else:
        _afficher_la_grille(vue)
    if vue.hauteur > _LIGNES_SANS_DEFILER:
        st.caption(_("{nombre} lignes").format(nombre=formater_nombre(vue.hauteur)))


def _afficher_la_grille(vue: Presentation) -> None:
    colonnes, reglages = {}, {}
    for position, entete in enumerate(vue.entetes):
        valeurs = [ligne[position] for ligne in vue.lignes]
        colonnes[str(position)] = _colonne(vue, position, valeurs)
        titre = vue.titre(position) + (f" ({entete.unite})" if entete.unite else "")
        reglages[str(position)] = (
            st.column_config.NumberColumn(titre, format="localized", step=_pas(vue, position))
            if entete.role == "mesure"
            else st.column_config.Column(titre)
        )
    st.dataframe(
        pd.DataFrame(colonnes), height=330, hide_index=True, column_config=reglages, placeholder="–"
    )


def _pas(vue: Presentation, position: int) -> float | None:
    """The grid takes its decimals from the step. With none, a small number keeps its digits."""
    petit = any(est_un_nombre(v := ligne[position]) and 0 < abs(v) < 0.1 for ligne in vue.lignes)
    return None if petit else (1, 0.1, 0.01)[vue.decimales[position]]


def _colonne(vue: Presentation, position: int, valeurs: list[Any]) -> Any:
    """Numbers stay numbers and dates stay ISO, so that they sort; the rest is text."""
    presentes = [valeur for valeur in valeurs if valeur is not None]
    if presentes and all(est_un_nombre(v) and abs(v) < 2**53 for v in presentes):
        if vue.entetes[position].role == "mesure" and _pas(vue, position):
            # The grid cuts a number at its step, without rounding it.
            valeurs = [valeur and round(valeur, vue.decimales[position]) for valeur in valeurs]
        return pd.array(valeurs)
    if vue.entetes[position].role == "temps":
        return [valeur and str(valeur) for valeur in valeurs]
    return [vue.cellule(position, valeur) for valeur in valeurs]


def changer(forme: Forme, champ: str, valeur: Any, series: list[int | None]) -> Forme:
    """The axis and the series trade places: on the same column, marks would hide each other."""
    changement: dict[str, Any] = {champ: (valeur,) if champ == "y" else valeur}
    if champ == "x" and valeur == forme.serie:
        changement["serie"] = forme.x if forme.x in series else None
    elif champ == "serie" and valeur == forme.x and forme.serie is not None:
        changement["x"] = forme.serie
    return replace(forme, **changement)


def regler_le_graphique(tour: Tour, vue: Presentation, forme: Forme) -> None:
    genres: dict[Genre, str] = {
        "barres": _("Barres"),
        "ligne": _("Courbe"),
        "aires": _("Aires"),
        "nuage": _("Points"),
    }
    if any(entete.cascade for entete in vue.entetes):
        genres["cascade"] = _("Cascade")
    colonnes = [i for i in range(len(vue.entetes)) if i not in vue.masquees]
    mesures = [i for i in colonnes if vue.entetes[i].role == "mesure" and i not in vue.constantes]
    series = [None, *(i for i in colonnes if vue.entetes[i].role != "mesure")]

    def retenir(champ: str) -> None:
        valeur = st.session_state[f"{champ}_{tour.trace}"]
        with incidents_retenus():
            choisie = changer(forme, champ, valeur, series)
            conversations.garder_la_forme(reprendre_session("analyser"), tour, choisie)

    def choisir(champ: str, titre: str, options: list[Any], actuel: Any, noms: Any) -> None:
        cle = f"{champ}_{tour.trace}"
        st.session_state[cle] = actuel  # One choice may have moved another.
        st.selectbox(
            titre,
            options,
            format_func=noms,
            key=cle,
            on_change=retenir,
            args=(champ,),
            placeholder=_("Aucune"),
        )

    choisir("genre", _("Type"), list(genres), forme.genre, genres.get)
    choisir("x", _("Axe"), colonnes, forme.x, vue.titre)
    choisir("y", _("Valeur"), mesures, forme.y[0], vue.titre)
    aucune = _("Aucune")

    def nommer(position: int | None) -> str:
        return aucune if position is None else vue.titre(position)

    choisir("serie", _("Série"), series, forme.serie, nommer)
    if (taux := [i for i in mesures if vue.entetes[i].unite == "%"]) and len(taux) < len(mesures):
        choisir("taux", _("Second axe"), [None, *taux], forme.taux, nommer)
