"""Ties periods and units of time to a date that the question names: `inscrits en 2024`."""

from dataclasses import replace

from agent.indicateurs.demande import JOUR_SEMAINE
from agent.local.brouillon import Brouillon
from agent.local.phrase import Candidat, Segment


def lire_dates(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    for segment in phrase.libres("jour_semaine"):
        segment.candidats = [Candidat("valeur", JOUR_SEMAINE, valeurs=tuple(str(segment.valeur)))]
        segment.choisir(segment.choisi)
    for segment in phrase.tous("date", "mesure"):
        if not (dates := segment.noms("date")):
            continue
        if grain := _grain_voisin(segment):
            grain.valeur = f"{dates[0]}:{grain.valeur}"
            phrase.effacer(segment)
        elif segment.est("date") and segment.precedent.est("par", "chaque", "quel", "trier"):
            # `par année, selon la date d'embauche` names the date of the years.
            if any(
                s.est("grain") or (s.est("periode") and segment.precedent.lie("virgule"))
                for s in segment.precedents()
            ):
                brouillon.date = (
                    phrase.fondre(segment.precedent, segment, "date", segment.valeur)
                    .prendre()
                    .valeur
                )
            else:
                segment.sens = "axe"
        elif segment.est("date"):
            if not _dater_la_suite(segment):
                brouillon.date = segment.valeur
            phrase.effacer(segment)


def _grain_voisin(segment: Segment) -> Segment | None:
    """`année d'inscription`, `sign-up year`."""
    avant, apres = segment.precedent, segment.suivant
    if avant.est("grain") and (segment.lie("de") or not segment.liens) and not apres.est("periode"):
        return avant
    return apres if apres.est("grain") and not apres.liens else None


def _dater_la_suite(date: Segment) -> bool:
    trouvee = False
    for segment in date.suivants():
        if segment.est("periode") and (
            not trouvee or segment.lie("et", "ou") or segment.precedent.est("contre")
        ):
            periodes = (segment.valeur.periode, *segment.valeur.bornes)
            periode, *bornes = (p.model_copy(update={"axe": date.valeur}) for p in periodes)
            segment.valeur = replace(segment.valeur, periode=periode, bornes=tuple(bornes))
            trouvee = True
        elif not segment.est("valeur", "contre", "par", "chaque", "grain"):
            break
    return trouvee
