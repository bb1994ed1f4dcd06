"""A conversation as one HTML file, which runs no script and fetches nothing."""

import base64
import logging
from datetime import UTC, datetime
from html import escape

from agent.atelier.conversations import Conversation
from agent.atelier.telechargement import LIGNES_DU_RAPPORT, rapport
from agent.question.tour import Tour
from agent.resultats.forme import Forme
from audit.consultation.reference import reference
from data.fichiers import lire_texte
from data.formats import formater_instant
from data.langue import Langue, _, en_langue
from garde_fous.acces.utilisateur import Utilisateur
from pages.commun.graphiques import localiser
from pages.commun.theme import FEUILLE
from pages.vues_analyse.dessin import dessiner
from pages.vues_analyse.presentation import Presentation
from pages.vues_analyse.texte import en_html, legende, marques

_PAGE = """<!doctype html><html lang="{langue}"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width"><title>{titre}</title><style>{style}</style>
<body class="vigie-rapport"><h1>{titre}</h1>
<p class="vigie-discret">Vigie · {instant} UTC · {reference}</p>
{tours}</body></html>"""

_STYLE_DES_IMAGES = {
    "view": {"stroke": None},
    # The reader's font may be wider than the one that measured the labels.
    "padding": {"left": 14, "right": 8, "top": 2, "bottom": 2},
    "axis": {
        "domain": False,
        "ticks": False,
        "gridColor": "#e8eceb",
        "labelColor": "#55646a",
        "labelFontSize": 11,
        "labelPadding": 6,
        "titleColor": "#55646a",
        "titleFontWeight": "normal",
    },
    "legend": {"labelFontSize": 11, "columnPadding": 24},
    "scale": {"bandPaddingInner": 0.25},
}


def rediger_le_rapport(utilisateur: Utilisateur, conversation: Conversation, langue: Langue) -> str:
    def rediger(tours: list[Tour], sa_reference: str) -> str:
        return _PAGE.format(
            langue=langue,
            reference=sa_reference,
            titre=escape(conversation.titre),
            style=lire_texte(FEUILLE),
            instant=formater_instant(datetime.now(UTC)),
            tours="".join(map(_section, tours)),
        )

    with en_langue(langue):
        return rapport(utilisateur, conversation, rediger)


def _section(tour: Tour) -> str:
    blocs = [
        f'<h2>{escape(tour.question)}</h2><div class="vigie-marques">{marques(tour)}</div>',
        f'<p class="vigie-texte vigie-reponse">{en_html(tour.reponse, tour.provenances)}</p>',
        legende(tour),
    ]
    try:
        if tour.montre_un_resultat:
            blocs += _resultat(Presentation.de(tour), tour.forme)
        for autre in tour.autres_resultats:
            blocs += _resultat(Presentation.de(autre), None)
    except Exception:
        logging.getLogger(__name__).exception("Turn %s could not be drawn", tour.trace)
        blocs.append(
            _note(_("Cette réponse ne peut pas être affichée. Posez la question à nouveau."))
        )
    blocs += [_note(note) for note in (*tour.avertissements, tour.explication) if note]
    blocs += [f"<pre>{escape(requete)}</pre>" for requete in tour.requetes_a_lire]
    blocs.append(_note(_("Référence : {reference}").format(reference=reference(tour.trace))))
    return f"<section>{''.join(blocs)}</section>"


def _note(texte: str) -> str:
    return f'<p class="vigie-texte vigie-explication">{en_html(texte)}</p>'


def _resultat(vue: Presentation, forme: Forme | None) -> list[str]:
    blocs = []
    if (forme := forme or vue.forme) and forme.genre == "chiffre":
        blocs.append(vue.grands_chiffres(forme))
    elif forme:
        blocs += image(vue, forme)
    blocs.append(vue.tableau(LIGNES_DU_RAPPORT))
    if vue.hauteur > LIGNES_DU_RAPPORT:
        blocs.append(_note(_("Les {nombre} premières lignes.").format(nombre=LIGNES_DU_RAPPORT)))
    return blocs


def image(vue: Presentation, forme: Forme, largeur: int = 640) -> list[str]:
    import vl_convert

    graphique, notes = dessiner(vue.lignes, vue.entetes, forme)
    habille = localiser(graphique.properties(width=largeur)).configure_mark(color="#12897B")
    dessin = habille.to_dict()
    dessin["config"] |= _STYLE_DES_IMAGES
    svg = vl_convert.vegalite_to_svg(dessin, allowed_base_urls=[])
    # As an image, the drawing cannot act on the page, whatever its labels hold.
    adresse = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return [f'<img src="{adresse}" alt="{_("Graphique")}">', *map(_note, notes)]
