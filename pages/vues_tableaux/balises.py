"""A board in HTML, the same on the page and in the printable file."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby
from pathlib import Path

from agent.indicateurs.libelles import majuscule
from agent.resultats.forme import Forme
from agent.tableaux.consultation import Consultation, TuileLue
from agent.tableaux.export import dire_l_edition, dire_le_mois
from agent.tableaux.tuile import COLONNES, Tuile
from data.formats import formater_nombre
from data.langue import _
from pages.vues_analyse.presentation import Presentation
from pages.vues_analyse.texte import en_html

FEUILLE = Path(__file__).with_name("tableau.css")
LIGNES_MAX = 200
_LIE = re.compile(r"\b\w{1,4}-\d{1,4}\b|« \w{1,20}(?: »)?|\w{1,20} »")


@dataclass(frozen=True)
class Contenu:
    """What goes above the chart, the chart if there is one, and what goes below it."""

    haut: str
    graphique: tuple[Presentation, Forme] | None = None
    bas: str = ""


def grilles(tuiles: Iterable[Tuile]) -> Iterator[tuple[int, list[tuple[Tuile, int]]]]:
    """Each with its columns, and its tiles with theirs. Figures that follow one another get rows
    of their own, since beside a chart they would be tall and empty."""
    autres: list[Tuile] = []
    for petites, groupe in groupby(tuiles, lambda t: t.largeur == 1 and t.genre != "commentaire"):
        suite = list(groupe)
        if petites and len(suite) > 1:
            if autres:
                yield COLONNES, _sans_trou(autres)
            colonnes = math.ceil(len(suite) / math.ceil(len(suite) / COLONNES))
            yield colonnes, [(tuile, 1) for tuile in suite]
            autres = []
        else:
            autres += suite
    if autres:
        yield COLONNES, _sans_trou(autres)


def _sans_trou(tuiles: list[Tuile]) -> list[tuple[Tuile, int]]:
    """Where the next tile does not fit, the widest of the row takes what is left."""
    largeurs, debut = [tuile.largeur for tuile in tuiles], 0
    for rang, tuile in enumerate(tuiles):
        if tuile.largeur > (reste := COLONNES - sum(largeurs[debut:rang])):
            largeurs[max(range(debut, rang), key=largeurs.__getitem__)] += reste
            debut = rang
    return list(zip(tuiles, largeurs, strict=True))


def bandeau(consultation: Consultation) -> str:
    aide = _("Avec cette référence, un auditeur retrouve d'où viennent ces chiffres.")
    return (
        f'<header class="tableau-bandeau"><small>{escape(consultation.connaissance.source.titre)}'
        f"</small><h1>{escape(consultation.tableau.titre)} "
        f"<span>{dire_le_mois(consultation)}</span></h1>"
        f"<p>{escape(dire_l_edition(consultation))} · "
        f'<span class="vigie-reference" title="{escape(aide)}">{consultation.reference}</span>'
        "</p></header>"
    )


def note(texte: str) -> str:
    return texte and f'<p class="tableau-note">{_insecable(texte)}</p>'


def _insecable(texte: str) -> str:
    """A browser would end a line after the hyphen of `N-1`, or after an opening guillemet."""
    return _LIE.sub(r'<span class="tableau-lie">\g<0></span>', escape(texte))


def _tete(lue: TuileLue) -> str:
    fixe = f' <span class="vigie-marque vigie-orange">{_("Ne suit pas le mois")}</span>' * lue.fixe
    titre = lue.titre and f'<h2 class="tableau-titre">{_insecable(lue.titre)}</h2>'
    portee = escape(majuscule(lue.portee))
    return titre + (portee and f'<p class="tableau-portee">{portee}{fixe}</p>')


def _message(texte: str, *, panne: bool) -> str:
    return texte and f'<p class="tableau-{"panne" if panne else "vide"}">{escape(texte)}</p>'


def indessinable(lue: TuileLue) -> Contenu:
    return Contenu(_tete(lue) + _message(_("Cette tuile ne peut pas être affichée."), panne=True))


def contenu(lue: TuileLue) -> Contenu:
    texte = lue.texte and f'<p class="vigie-texte tableau-texte">{en_html(lue.texte)}</p>'
    if not lue.tour:
        return Contenu(_tete(lue) + texte + _message(lue.message, panne=lue.en_panne))
    vue, affichage = Presentation.de(lue.tour), lue.tuile.affichage
    forme = _forme(vue, lue.tuile.forme) if affichage != "lignes" else None
    haut, notes = _tete(lue), list(lue.notes)
    if forme and forme.genre == "chiffre":
        chiffres = vue.grands_chiffres(forme)
        if len(forme.y) == 1 and lue.portee_du_chiffre and vue.entetes[0].role == "mesure":
            # Its label would only repeat the tile's title and period.
            haut = _tete(replace(lue, portee=lue.portee_du_chiffre))
            chiffres = f'<div class="tableau-seul">{chiffres}</div>'
        haut += chiffres
        affichage = affichage if vue.tient_en_chiffres(forme) else "les_deux"
    lignes = vue.tableau(LIGNES_MAX) if not forme or affichage == "les_deux" else ""
    if lignes and vue.hauteur > LIGNES_MAX:
        notes.append(_("Les {nombre} premières lignes.").format(nombre=formater_nombre(LIGNES_MAX)))
    graphique = (vue, forme) if forme and forme.genre != "chiffre" else None
    return Contenu(haut, graphique, lignes + texte + note(" ".join(notes)))


def _forme(vue: Presentation, choisie: Forme | None) -> Forme | None:
    """The analyst's chart, unless this month or this reader no longer has its rows or columns."""
    if not choisie or len(vue.lignes) < 2:
        return vue.forme
    positions = {*choisie.y, choisie.x, choisie.serie} - {None}
    return choisie if positions <= {*range(len(vue.entetes))} - vue.masquees else vue.forme
