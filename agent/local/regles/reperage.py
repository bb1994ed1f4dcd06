"""Finds every moment of a question, with the words that only announce it."""

from dataclasses import replace

from agent.indicateurs.demande import GRAINS
from agent.local.phrase import COORDINATIONS, Phrase, Segment
from agent.local.regles.moments import INTRODUCTEURS, Moment, est_un_jour, lire_moment, relatif
from data.environnement import aujourdhui


def lire_moments(phrase: Phrase) -> None:
    for segment in list(phrase.segments):
        avant = segment.precedent
        if segment.pris:
            continue
        if lu := lire_moment(phrase, segment):
            _lire_dernier(
                phrase, phrase.fondre(_debut_du_moment(segment, lu[0]), lu[1], "moment_lu", lu[0])
            )
        elif (
            est_un_jour(segment)
            and segment.lie("a", "tiret", "et")
            and avant.est("moment_lu")
            and avant.valeur.jour
        ):
            # `December 1 to 10`
            phrase.fondre(segment, segment, "moment_lu", replace(avant.valeur, jour=segment.valeur))
    for segment in phrase.tous("grain"):
        _lire_grain_seul(phrase, segment)
    separateurs = ("et", "ou", "a", *(["virgule"] if phrase.langue == "fr" else []))
    for segment in phrase.libres("moment_lu"):
        suivant = segment.suivant
        annee = suivant.est("moment_lu") and suivant.valeur.annee_entiere
        if segment.valeur.sans_annee and annee and not suivant.lie(*separateurs):
            datee = replace(
                segment.valeur, annee=suivant.valeur.annee or aujourdhui().year + suivant.valeur.pas
            )
            phrase.fondre(segment, suivant, "moment_lu", datee)


def _lire_dernier(phrase: Phrase, segment: Segment) -> None:
    """`mars dernier` and `last March` are the latest March that is over."""
    moment, jour = segment.valeur, aujourdhui()
    voisin = segment.precedent if phrase.langue == "en" else segment.suivant
    if voisin.libre("dernier") and moment.sans_annee and moment.grain in ("jour", "mois"):
        fini = (moment.rang, moment.jour or 31) < (jour.month, jour.day)
        segment.valeur = replace(moment, annee=jour.year - (not fini))
        phrase.effacer(voisin)


def _debut_du_moment(segment: Segment, moment: Moment) -> Segment:
    """Takes in `le mois de`, `toute l'année`: words that only announce the moment."""
    avant = segment.precedent
    groupe = avant.precedent.est(*set(INTRODUCTEURS) - {"tous", "sans"}) and not avant.lie("en")
    # `la semaine du 9 au 15 novembre`
    bornee = moment.grain == "jour" and segment.lie("de") and segment.suivant.lie("a")
    annonce = avant.libre("grain") and (avant.valeur == moment.grain or bornee) and not groupe
    if annonce and not segment.lie(*COORDINATIONS):
        segment, avant = avant, avant.precedent
    if avant.libre("complet", "tous") and not segment.lie(*COORDINATIONS):
        segment, avant = avant, avant.precedent
    return avant if avant.libre("ce") and moment.sans_annee else segment


def _lire_grain_seul(phrase: Phrase, segment: Segment) -> None:
    """`le CA du mois` is this month's; `dans l'année` may only echo a year already given."""
    avant, apres = segment.precedent, segment.suivant
    introduit = avant.est(
        *INTRODUCTEURS, "entier", "filtre", "meme", "ordinal", "dernier"
    ) and not (avant.est("tous") and not segment.pluriel)
    qualifie = apres.est("superlatif", "date", "fonction") or apres.lie("qui", "avec", "de")
    defini = segment.lie("article", "reprise") and (segment.lie("de", "en") or avant.est("tous"))
    if segment.valeur not in GRAINS or introduit or qualifie or segment.pluriel or not defini:
        return
    autres = [s.valeur for s in phrase.tous("moment_lu")]
    if avant.est("tous"):
        phrase.effacer(avant)
    if any(
        moment.grain == segment.valeur or (moment.annee and segment.valeur == "annee")
        for moment in autres
    ):
        phrase.effacer(segment)
    else:
        phrase.fondre(segment, segment, "moment_lu", relatif(segment.valeur, 0))
