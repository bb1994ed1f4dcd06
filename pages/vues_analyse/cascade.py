"""The waterfall: each part of a change starts where the last ended, and the whole comes last."""

from itertools import accumulate
from typing import Any, cast

import altair as alt
import pandas as pd

from agent.resultats.colonnes import decimales_des_colonnes, ecrire_cellule, juger
from agent.resultats.entete import Entete
from data.langue import _
from pages.commun.graphiques import Graphique

# The selection that a click makes.
MARCHE = "marche"
# Green and red only where it is known which way is good.
_COULEURS = {"bon": "#1f9d6b", "mauvais": "#d6564a", "baisse": "#e08a3c", "hausse": "#3b82c4"}
_COULEURS |= {"total": "#7b8494"}


def marches(lignes: list[list[Any]], entetes: list[Entete], x: int, y: int) -> pd.DataFrame:
    ecarts = [float(ligne[y] or 0) for ligne in lignes]
    paliers = [0.0, *accumulate(ecarts)]
    noms = [*(ecrire_cellule(ligne[x], entetes[x]) for ligne in lignes), _("Écart total")]
    sens = [
        {1: "bon", -1: "mauvais"}.get(juger(ligne, entetes, y), "hausse" if ecart > 0 else "baisse")
        for ligne, ecart in zip(lignes, ecarts, strict=True)
    ]
    decimales = decimales_des_colonnes(lignes, entetes)[y]
    points = pd.DataFrame(
        {
            "rang": range(len(noms)),
            # Namesakes would share a row.
            "nom": [nom + "\u200b" * noms[:rang].count(nom) for rang, nom in enumerate(noms)],
            "debut": [*paliers[:-1], 0.0],
            "fin": [*paliers[1:], paliers[-1]],
            "valeur": [ecrire_cellule(e, entetes[y], decimales) for e in (*ecarts, paliers[-1])],
            "sens": [*sens, "total"],
        }
    )
    return points.assign(bord=points[["debut", "fin"]].max(axis="columns"))


def dessiner_la_cascade(points: pd.DataFrame, titre: str, axe: alt.Axis) -> Graphique:
    bas, haut = min(0, points["fin"].min()), max(0, points["fin"].max())
    # Room on the right for the last label.
    echelle = alt.Scale(domain=[bas, haut + (haut - bas) * 0.25], nice=False)
    base = alt.Chart(points).encode(
        y=alt.Y("nom:N", title=None, sort=None, axis=alt.Axis(labelLimit=220, labelOverlap=False)),
        tooltip=[alt.Tooltip("nom:N", title=" "), alt.Tooltip("valeur:N", title=_("Valeur"))],
    )
    couleurs = alt.Scale(domain=[*_COULEURS], range=[*_COULEURS.values()])
    barres = base.mark_bar(cornerRadius=2, cursor="pointer").encode(
        x=alt.X("debut:Q", title=titre, scale=echelle, axis=axe),
        x2="fin:Q",
        color=alt.Color("sens:N", scale=couleurs, legend=None),
    )
    valeurs = base.mark_text(align="left", dx=5, color=_COULEURS["total"]).encode(
        x="bord:Q", text="valeur:N"
    )
    barres = barres.add_params(alt.selection_point(MARCHE, fields=["rang"], toggle=False))
    return cast(Graphique, alt.layer(barres, valeurs, height=28 * len(points) + 60))
