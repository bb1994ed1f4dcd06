"""An answer as HTML: escaped first, then given bold type, bullets and each figure's origin."""

import re
from html import escape

from agent.modeles.choix import LOCAL, SANS_MODELE
from agent.question.tour import INTERROMPUE, OrigineDuChiffre, Tour
from data.langue import _
from data.texte import plier

_GRAS = re.compile(r"(?<!\w)\*\*(?=\S)([^*\n]+)\*\*(?!\w)")
_CODE = re.compile(r"(?<!\w)`([^`\n]+)`(?!\w)")
_PUCE = re.compile(r"^ {0,3}[-*] +(?=[^\d\s])", re.MULTILINE)


def nom_de_fichier(titre: str) -> str:
    return "-".join(["vigie", *re.findall(r"[a-z0-9]+", plier(titre))])[:60].rstrip("-")


def decrire_provenance(provenance: OrigineDuChiffre) -> str:
    if provenance.calcul:
        return _("Calculé par Vigie : {calcul}").format(calcul=provenance.formule)
    if provenance.colonne:
        return _("Colonne « {colonne} », ligne {ligne}").format(
            colonne=provenance.colonne, ligne=provenance.ligne
        )
    origines = {
        "question": _("Repris de votre question"),
        "requete": _("Date ou seuil de la requête"),
        "lignes": _("Nombre de lignes du résultat"),
        "document": _("Repris de la source citée"),
    }
    return origines.get(provenance.origine, _("Repris d'un outil ou de la date du jour"))


def en_html(texte: str, provenances: list[OrigineDuChiffre] | None = None) -> str:
    morceaux, position = [], 0
    for provenance in provenances or ():
        if provenance.colonne and provenance.debut >= position:
            # Marks that the patterns below look for must not appear inside the attribute.
            bulle = escape(re.sub(r"[*`\n]", " ", decrire_provenance(provenance)))
            chiffre = escape(texte[provenance.debut : provenance.fin])
            morceaux += [
                escape(texte[position : provenance.debut]),
                f'<span class="vigie-chiffre" title="{bulle}">{chiffre}</span>',
            ]
            position = provenance.fin
    html = "".join([*morceaux, escape(texte[position:])])
    return _PUCE.sub("• ", _CODE.sub(r"<code>\1</code>", _GRAS.sub(r"<strong>\1</strong>", html)))


def legende(tour: Tour) -> str:
    """Never folded away: it is what a wrong word in the answer is read against."""
    lignes = "".join(f"<li>{escape(ligne)}</li>" for ligne in tour.legende)
    titre = escape(tour.titre_de_la_legende)
    return lignes and f'<div class="vigie-legende-chiffres">{titre}<ul>{lignes}</ul></div>'


def marques(tour: Tour) -> str:
    """The badges above an answer."""
    arrets = {"annulee": (_("Arrêté"), "grise"), INTERROMPUE: (_("Interrompu"), "grise")}
    issues = {
        "precision": (_("À préciser"), "bleue"),
        "abstention": (_("Sans réponse"), "grise"),
        "refus": (_("Refusé"), "orange"),
        "erreur": arrets.get(tour.code, (_("Erreur"), "rouge")),
    }
    repondu, resultat = tour.statut == "repondu", tour.resultat
    masquees = resultat["colonnes_masquees"] if repondu and resultat else []
    definitions = (
        _("Calcul sur vos colonnes") if tour.sans_catalogue else _("Définitions certifiées")
    )
    # Of a model's text, only the figures are proved.
    libre = tour.redige_par_un_modele and not tour.retenue
    chiffres = _("Chiffres tirés du résultat") if libre else _("Chiffres vérifiés")
    possibles = [
        (not repondu, *issues.get(tour.statut, ("", ""))),
        (repondu and tour.retenue, _("Texte du modèle bloqué"), "orange"),
        (any(provenance.colonne for provenance in tour.provenances), f"✓ {chiffres}", "verte"),
        (repondu and tour.documents, "✓ " + _("Source citée"), "verte"),
        (repondu and tour.certifiee, definitions, "bleue"),
        (masquees, _("Masqué : {colonnes}").format(colonnes=", ".join(masquees)), "violette"),
        (repondu and resultat and resultat["tronque"], _("Résultat tronqué"), "orange"),
        (tour.modele == LOCAL, _("Sans modèle de langage"), "grise"),
        (tour.modele == SANS_MODELE, _("SQL de l'analyste"), "grise"),
    ]
    return "".join(
        f'<span class="vigie-marque vigie-{couleur}">{escape(texte)}</span>'
        for voulue, texte, couleur in possibles
        if voulue
    )
