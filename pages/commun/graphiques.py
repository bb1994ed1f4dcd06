"""Draws an Altair chart with the reader's numbers and dates: Vega only knows English ones."""

from typing import Any

import altair as alt
import streamlit as st
from babel import dates, numbers

from data.formats import locale_courante

Graphique = alt.Chart | alt.LayerChart


def _locale_d3() -> dict[str, Any]:
    locale = locale_courante()
    jours, mois = dates.get_day_names, dates.get_month_names
    semaine, annee = (6, *range(6)), range(1, 13)
    return {
        "number": {
            "decimal": numbers.get_decimal_symbol(locale),
            "thousands": numbers.get_group_symbol(locale),
            "grouping": [3],
            "currency": ["", ""],
        },
        "time": {
            "dateTime": "%A %e %B %Y, %X",
            "date": "%d/%m/%Y",
            "time": "%H:%M:%S",
            "periods": ["AM", "PM"],
            "days": [jours("wide", locale=locale)[jour] for jour in semaine],
            "shortDays": [jours("abbreviated", locale=locale)[jour] for jour in semaine],
            "months": [mois("wide", locale=locale)[numero] for numero in annee],
            "shortMonths": [mois("abbreviated", locale=locale)[numero] for numero in annee],
        },
    }


def localiser(graphique: Graphique) -> Graphique:
    localise: Graphique = graphique.configure(locale=_locale_d3())
    return localise


def afficher_altair(graphique: Graphique) -> None:
    st.altair_chart(localiser(graphique), width="stretch")
