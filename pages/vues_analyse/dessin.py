"""Builds the Altair chart of a result, for the page and for the report."""

import math
import re
from dataclasses import replace
from typing import Any

import altair as alt
import pandas as pd

from agent.indicateurs.libelles import majuscule
from agent.resultats.colonnes import INSTANT, MOIS, ecrire_cellule, est_un_nombre, lire_date
from agent.resultats.entete import Entete
from agent.resultats.forme import Forme
from agent.resultats.superposition import additionner, se_superposent, separer
from data.formats import MONNAIES
from data.langue import _, langue_courante
from pages.commun.graphiques import Graphique
from pages.vues_analyse.cascade import dessiner_la_cascade, marches

BARRES_MAX = 20
_HAUTEUR = 360
# The figure stands out from what it is compared with.
_COMPAREES = ["#12897b", "#a3adb8", "#d9b36a", "#7fa6d9", "#b79bd6"]
_TAUX = "#d9701a"
_LARGEUR_DE_LEGENDE = 85  # In characters.


def _titre(entete: Entete) -> str:
    # Titles end up inside Vega expressions.
    return re.sub(r"[\\\"\s]+", " ", entete.libelle)


def _graduer(valeurs: "pd.Series[float]", entete: Entete, titre: str) -> tuple[str, alt.Axis]:
    """An axis's title and ticks. Large sums are in k€ or M€."""
    unite, taille = re.sub(r"[\\\"\s]+", " ", entete.unite), valeurs.abs().max()
    diviseur, prefixe = (1e6, "M") if taille >= 2e6 else (1e3, "k") if taille >= 1e4 else (1, "")
    if unite not in ("", *MONNAIES):
        diviseur, prefixe = 1, ""
    if not (prefixe or unite == "%"):
        dite = f" ({unite})" * bool(unite and unite not in titre)
        return (titre + dite).strip(), alt.Axis(tickCount=5)
    nombre = f"format(datum.value / {diviseur:.0f}, ',.3~f')"
    if langue_courante() == "fr":
        etiquette = f"{nombre} + '\u00a0{prefixe}{unite}'"
    elif unite in MONNAIES:
        absolu = nombre.replace("datum.value", "abs(datum.value)")
        etiquette = f"(datum.value < 0 ? '-' : '') + '{unite}' + {absolu} + '{prefixe}'"
    else:
        etiquette = f"{nombre} + '{prefixe}{unite}'"
    return titre, alt.Axis(tickCount=5, labelExpr=f"datum.value ? {etiquette} : '0'")


def _points(lignes: list[list[Any]], entetes: list[Entete], forme: Forme) -> pd.DataFrame:
    """Fields have fixed names, since Altair reads dots, quotes and colons in a name as syntax."""
    assert forme.x is not None
    x, serie = forme.x, forme.serie
    axes = [i for i, entete in enumerate(entetes) if entete.role != "mesure" and i != serie]
    repere = axes[0] if forme.genre == "nuage" and axes else x

    def nommer_la_serie(ligne: list[Any], y: int) -> str:
        if serie is None:
            return majuscule(entetes[y].serie) or entetes[y].libelle
        nom = ecrire_cellule(ligne[serie], entetes[serie])
        return f"{entetes[y].libelle} · {nom}" if len(forme.y) > 1 else nom

    return pd.DataFrame(
        [
            {
                "cle": ligne[x] if est_un_nombre(ligne[x]) else str(ligne[x]),
                "x": ecrire_cellule(ligne[x], entetes[x]),
                "y": float(ligne[y]),
                "valeur": ecrire_cellule(ligne[y], entetes[y]),
                "repere": ecrire_cellule(ligne[repere], entetes[repere]),
                "serie": nommer_la_serie(ligne, y),
            }
            for ligne in lignes
            for y in forme.y
            if est_un_nombre(ligne[y])
            and (ligne[x] is not None or (forme.genre == "barres" and entetes[x].role == "axe"))
        ],
        columns=["cle", "x", "y", "valeur", "repere", "serie"],
    )


def dessiner(
    lignes: list[list[Any]], entetes: list[Entete], forme: Forme
) -> tuple[Graphique, list[str]]:
    """The chart, and what its reader must be told of it."""
    notes = []
    if forme.genre not in ("nuage", "cascade") and se_superposent(lignes, forme):
        if all(entetes[y].sommable for y in forme.y):
            lignes = additionner(lignes, forme)
        else:
            lignes, entetes, forme = separer(lignes, entetes, forme)
            notes.append(_("Ces lignes ne s'additionnent pas à coup sûr : chacune reste à part."))
    graphique, partiel = _tracer(lignes, entetes, forme)
    if partiel:
        notes.append(_("Les {nombre} plus grandes valeurs.").format(nombre=BARRES_MAX))
    return graphique, notes


def _tracer(lignes: list[list[Any]], entetes: list[Entete], forme: Forme) -> tuple[Graphique, bool]:
    """The chart, and whether it leaves bars out."""
    assert forme.x is not None
    if forme.genre == "cascade":
        points, ecart = marches(lignes, entetes, forme.x, forme.y[0]), entetes[forme.y[0]]
        return dessiner_la_cascade(points, *_graduer(points["fin"], ecart, _titre(ecart))), False
    points = _points(lignes, entetes, forme)
    x, y = entetes[forme.x], entetes[forme.y[0]]
    series = forme.serie is not None or len(forme.y) > 1
    titre_y, axe_y = _graduer(points["y"], y, _titre(y) * (len(forme.y) == 1))
    comparees = len(forme.y) > 1 and forme.serie is None and all(entetes[i].serie for i in forme.y)
    noms = list(points["serie"].unique())
    bulle = [alt.Tooltip("x:N", title=_titre(x)), alt.Tooltip("valeur:N", title=_("Valeur"))]
    couleur: dict[str, Any] = {}
    if series:
        bulle.insert(0, alt.Tooltip("serie:N", title=_("Série")))
        par_ligne = _LARGEUR_DE_LEGENDE // min(max(map(len, points["serie"]), default=0) + 4, 28)
        legende = alt.Legend(orient="top", title=None, columns=par_ligne, rowPadding=2)
        teintes = alt.Scale(domain=noms, range=_COMPAREES) if comparees else alt.Undefined
        couleur["color"] = alt.Color("serie:N", legend=legende, scale=teintes)
    if forme.genre == "nuage":
        bulle.insert(0, alt.Tooltip("repere:N", title=" "))
    taux = forme.taux if forme.genre != "nuage" and forme.serie is None else None
    if forme.genre == "barres" and x.role == "axe" and taux is None:
        valeurs = alt.X("y:Q", title=titre_y, stack=None, axis=axe_y)
        return _barres(points, valeurs, bulle, couleur, comme_la_table=comparees)
    abscisse = _abscisse(points, x, forme, sans_annee=comparees)
    base = alt.Chart(points.drop(columns="cle"), height=_HAUTEUR).encode(
        x=abscisse, y=alt.Y("y:Q", title=titre_y, stack=None, axis=axe_y), tooltip=bulle, **couleur
    )
    if forme.genre == "nuage":
        return base.mark_circle(size=80), False
    if forme.genre == "barres":
        trace = base.mark_bar(cornerRadiusEnd=3)
        trace = trace.encode(xOffset=alt.XOffset("serie:N", sort=None)) if series else trace
    elif forme.genre == "aires":
        trace = base.mark_area(line=True, opacity=0.35)
    else:
        trace = base.mark_line(point=len(points) <= 120, strokeWidth=2.5)
    if taux is None:
        return trace, False
    second = _second_axe(lignes, entetes, replace(forme, y=(taux,)), abscisse)
    return alt.layer(trace, second).resolve_scale(y="independent"), False


def _second_axe(
    lignes: list[list[Any]], entetes: list[Entete], forme: Forme, abscisse: alt.X
) -> alt.Chart:
    """A rate, on the right and in a colour of its own. Only dates are joined by a line."""
    assert forme.x is not None
    points, x, taux = _points(lignes, entetes, forme), entetes[forme.x], entetes[forme.y[0]]
    _abscisse(points, x, forme, sans_annee=False)
    titre, axe = _graduer(points["y"], taux, _titre(taux))
    axe = alt.Axis(**axe.to_dict(), grid=False, titleColor=_TAUX, labelColor=_TAUX)
    trait = 2 * (x.role == "temps")
    point = alt.OverlayMarkDef(color=_TAUX, size=70)
    courbe: alt.Chart = (
        alt.Chart(points.drop(columns="cle"))
        .mark_line(color=_TAUX, strokeWidth=trait, point=point)
        .encode(
            x=abscisse,
            y=alt.Y("y:Q", title=titre, axis=axe),
            tooltip=[alt.Tooltip("x:N", title=_titre(x)), alt.Tooltip("valeur:N", title=titre)],
        )
    )
    return courbe


def _abscisse(points: pd.DataFrame, entete: Entete, forme: Forme, *, sans_annee: bool) -> alt.X:
    """Adds to `points` the column that places them. Years laid over each other share months."""
    if entete.role == "mesure":
        points["position"] = pd.to_numeric(points["cle"], errors="coerce")
        titre, axe = _graduer(points["position"], entete, _titre(entete))
        return alt.X("position:Q", title=titre, axis=axe)
    cles = [str(cle) for cle in points["cle"]]
    instants = [instant for cle in cles if (instant := lire_date(cle))]
    if cles and len(instants) == len(cles) and forme.genre != "barres":
        # With a time and no zone, browsers read it as local: 1 March stays 1 March in Montréal.
        points["position"] = [instant.isoformat(timespec="seconds") for instant in instants]
        if MOIS.fullmatch(cles[0]):
            court = sans_annee and (max(instants) - min(instants)).days < 365
            pas = math.ceil((max(instants) - min(instants)).days / 365) or 1
            graduations = {"interval": "month", "step": pas if pas < 5 else 12 * (pas // 5)}
            axe = alt.Axis(format="%b" if court else "%b %Y", tickCount=graduations)
            return alt.X("yearmonth(position):T", title=None, axis=axe)
        if INSTANT.fullmatch(cles[0]) and (max(instants) - min(instants)).days < 3:
            return alt.X("position:T", title=None, axis=alt.Axis(format="%e %b %H:%M"))
        return alt.X("position:T", title=None, axis=alt.Axis(format="%e %b %Y", tickMinStep=864e5))
    ordonnes = points.sort_values("cle") if entete.role == "temps" else points
    noms = list(ordonnes["x"].unique())
    # A missing date can be told from its neighbours; a missing name cannot.
    serres = entete.role == "axe" and sum(map(len, noms)) > _LARGEUR_DE_LEGENDE
    axe = alt.Axis(labelAngle=-40 * serres, labelOverlap=not serres, labelLimit=140)
    return alt.X("x:O", title=None, sort=noms, axis=axe)


def _barres(
    points: pd.DataFrame,
    valeurs: alt.X,
    bulle: list[alt.Tooltip],
    couleur: dict[str, Any],
    *,
    comme_la_table: bool,
) -> tuple[Graphique, bool]:
    ordre = list(points.groupby("x", sort=False)["y"].sum().sort_values(ascending=False).index)
    gardees = ordre[:BARRES_MAX]
    points = points[points["x"].isin(gardees)].drop(columns="cle")
    if comme_la_table:
        gardees = list(points["x"].unique())
    series = points["serie"].nunique()
    hauteur = (
        len(gardees) * max(40 if len(gardees) <= 6 else 30, 11 * series + 8)
        + 60
        + 40 * bool(couleur)
    )
    base = alt.Chart(points, height=hauteur).encode(
        x=valeurs,
        y=alt.Y("x:N", title=None, sort=gardees, axis=alt.Axis(labelLimit=220, labelOverlap=False)),
        tooltip=bulle,
        **couleur,
    )
    # Side by side, not stacked: averages and rates do not add up.
    barres = base.mark_bar(cornerRadiusEnd=3)
    return barres.encode(yOffset=alt.YOffset("serie:N", sort=None)) if couleur else barres, len(
        ordre
    ) > BARRES_MAX
