"""Stacked bars over time."""

from collections.abc import Mapping, Sequence

import altair as alt
import streamlit as st
from babel import dates
from markupsafe import Markup

from audit.consultation.synthese import Chronologie
from data.formats import locale_courante
from data.langue import N_, _
from pages.commun.graphiques import afficher_altair
from pages.vues_audit import balises

VERT, ORANGE, ROUGE = "#12897B", "#E8963A", "#D9604C"
_PAS = {
    "heure": N_("Par heure"),
    "jour": N_("Par jour"),
    "semaine": N_("Par semaine"),
    "mois": N_("Par mois"),
}
_MOTIFS = {"heure": "HH:mm", "jour": "d MMM", "semaine": "d MMM yy", "mois": "MMM y"}


def afficher_barres(
    titre: str,
    chronologie: Chronologie,
    series: Mapping[str, Sequence[float]],
    couleurs: Sequence[str],
    *,
    monnaie: bool = False,
) -> None:
    """Steps are labelled here, so that Vega never converts a time zone."""
    motif = _MOTIFS[chronologie.pas]
    pas = [dates.format_datetime(d, motif, locale=locale_courante()) for d in chronologie.debuts]
    valeurs = [
        {"pas": etiquette, "serie": nom, "rang": rang, "valeur": valeur}
        for rang, (nom, serie) in enumerate(series.items())
        for etiquette, valeur in zip(pas, serie, strict=True)
    ]
    axe_x = alt.Axis(labelAngle=0, values=pas[:: -(-len(pas) // 12)], labelOverlap=True)
    axe_y = alt.Axis(format=",~f", tickCount=4, tickMinStep=alt.Undefined if monnaie else 1)
    graphique = (
        alt.Chart({"values": valeurs}, height=200)
        .mark_bar(cornerRadiusEnd=2)
        .encode(
            x=alt.X("pas:O", sort=pas, title=None, axis=axe_x),
            y=alt.Y("valeur:Q", title="€" if monnaie else None, axis=axe_y),
            color=alt.Color(
                "serie:N",
                scale=alt.Scale(domain=list(series), range=list(couleurs)),
                legend=None,
            ),
            order="rang:Q",
            tooltip=[
                alt.Tooltip("pas:O", title=_("Période")),
                alt.Tooltip("serie:N", title=_("Série")),
                alt.Tooltip("valeur:Q", title=_("Total"), format=",.4~f"),
            ],
        )
    )
    puce = Markup('<span style="color:{}">■</span> {}')
    legende = list(map(puce.format, couleurs, series)) if len(series) > 1 else []
    with st.container(border=True):
        balises.titre(titre, balises.joindre([*legende, _(_PAS[chronologie.pas])], "\N{EM SPACE}"))
        afficher_altair(graphique)
