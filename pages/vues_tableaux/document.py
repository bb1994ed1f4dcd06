"""A board as one HTML file to print or send. It runs no script and fetches nothing."""

import logging
from html import escape

from agent.tableaux.consultation import Consultation, TuileLue
from agent.tableaux.export import Format, dire_le_mois, en_classeur
from data.fichiers import lire_texte
from data.langue import _, langue_courante
from data.tableur import TYPE_XLSX
from pages.commun import theme
from pages.vues_analyse.rapport import image
from pages.vues_tableaux import balises

_PAGE = """<!doctype html><html lang="{langue}"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width"><title>{titre}</title><style>{style}</style>
<body class="tableau-document">{bandeau}<main>{tuiles}</main>
<footer>{pied}</footer></body></html>"""
# A column of the grid, and what a chart's labels take of a tile, in pixels.
_COLONNE, _MARGES = 270, 130


def en_html(consultation: Consultation, lues: list[TuileLue]) -> bytes:
    pied = _(
        "Produit par Vigie, avec les droits d'accès de son lecteur. Sur la page d'audit, la "
        "référence {reference} donne la définition et la requête de chaque chiffre."
    )
    par_id = {lue.tuile.id: lue for lue in lues}
    grilles = (
        f'<div style="--colonnes: {colonnes}">'
        f"{''.join(_section(par_id[tuile.id], largeur) for tuile, largeur in tuiles)}</div>"
        for colonnes, tuiles in balises.grilles(lue.tuile for lue in lues)
    )
    return _PAGE.format(
        langue=langue_courante(),
        titre=escape(f"{consultation.tableau.titre} · {dire_le_mois(consultation)}"),
        style=lire_texte(theme.FEUILLE) + lire_texte(balises.FEUILLE),
        bandeau=balises.bandeau(consultation),
        tuiles="".join(grilles),
        pied=pied.format(reference=consultation.reference),
    ).encode(errors="replace")


def _section(lue: TuileLue, largeur: int) -> str:
    try:
        contenu = balises.contenu(lue)
        dessin = contenu.graphique and image(*contenu.graphique, _COLONNE * largeur - _MARGES)
    except Exception:
        logging.getLogger(__name__).exception("Tile %s could not be drawn", lue.tuile.id)
        contenu, dessin = balises.indessinable(lue), None
    return (
        f'<section class="tableau-tuile tableau-{lue.tuile.genre} tableau-sur-{largeur}">'
        f"{contenu.haut}{''.join(dessin or ())}{contenu.bas}</section>"
    )


FORMATS = {
    "html": Format("html", "text/html", en_html, balises.LIGNES_MAX),
    "xlsx": Format("xlsx", TYPE_XLSX, en_classeur),
}
