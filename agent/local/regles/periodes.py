"""Joins moments into periods: ranges, open ends, missing years, `la même période l'an dernier`."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from agent.indicateurs import calendrier
from agent.indicateurs.calendrier import UN_JOUR
from agent.indicateurs.demande import GRAINS, Periode
from agent.local.phrase import COORDINATIONS, Incompris, Phrase, Segment, incompatibles
from agent.local.regles.moments import Moment, relatif
from agent.local.regles.reperage import lire_moments
from data.environnement import aujourdhui
from data.langue import _


@dataclass(frozen=True)
class Intervalle:
    """The value of a `periode` span. `bornes` are the two ends of a range, as periods."""

    periode: Periode
    bornes: tuple[Periode, ...] = ()


@dataclass(frozen=True)
class _Etendue:
    """From `debut` to `fin`; `borne` says which end is open, if any."""

    debut: Moment
    fin: Moment
    borne: str = ""

    @property
    def sans_annee(self) -> bool:
        return self.debut.sans_annee and self.fin.sans_annee

    @property
    def annee_seule(self) -> bool:
        return self.debut.annee_entiere and self.debut is self.fin and not self.borne

    def en(self, annee: int | None) -> "_Etendue":
        debut = replace(self.debut, annee=annee)
        return replace(self, debut=debut, fin=debut if self.fin is self.debut else self.fin)


def lire_periodes(phrase: Phrase, anterieures: list[Periode]) -> None:
    """Leaves one `periode` span for each. `anterieures` are those of the question followed up."""
    for mot in phrase.tous("la_periode"):
        if mot.suivant.sens and not mot.suivant.est("filtre"):  # `sur la période de mars à juin`
            mot.liens = ()
            phrase.effacer(mot)
    _effacer_la_formule(phrase)
    _lire_meme_annee(phrase, anterieures)
    lire_moments(phrase)
    _lire_etendues(phrase)
    _preter_les_annees(phrase)
    segments = phrase.tous("etendue")
    repere = anterieures[-1] if anterieures else None
    marques = _meme_periode(phrase)
    meme = bool(marques)
    if meme and not repere and len(segments) < 2:  # `deux fois le même jour`
        raise Incompris(*marques)
    for segment in sorted(
        segments,
        key=lambda s: (bool(s.valeur.debut.recul), s.valeur.annee_seule and (meme or _relative(s))),
    ):
        etendue = segment.valeur
        if segment.liens[-1:] == ("saison",):
            raise Incompris(message=_("Donnez les dates de cette saison."))
        if segment.precedent.texte == "/" and not segment.precedent.precedent.est(
            "etendue", "periode"
        ):
            phrase.effacer(segment.precedent)
        try:
            annuelle = repere and calendrier.grain_de(repere) == "annee"
            if etendue.borne and etendue.sans_annee and annuelle:
                # After 2025, `à partir de juin` stays within that year.
                etendue = _dans_l_annee(etendue, _annee_sous_entendue(etendue.debut, repere))
            segment.valeur = _resoudre(etendue, repere, meme or _compare_a_un_an(segment, segments))
            if phrase.tous("meme_periode") and len(segments) == 2:
                segment.valeur = _deja_ecoule(segment.valeur)
            periode = segment.valeur.periode
            if len(segments) == 1 and repere and etendue.annee_seule and not meme:
                segment.valeur = _meme_saison(phrase, segment, repere) or segment.valeur
        except (ValueError, OverflowError) as cause:
            message = _("« {texte} » n'est pas une date possible.").format(texte=segment.texte)
            raise Incompris(segment, message=message) from cause
        segment.sens = "periode"
        repere = periode if len(segments) > 1 else repere
    _arreter_a_ce_jour(phrase)
    _soustraire(phrase)
    _prendre_le_rappel(phrase)


def _effacer_la_formule(phrase: Phrase) -> None:
    """`(2026 moins 2025)` says which way a difference goes; it goes that way anyhow."""
    formule = re.search(r"\((\d{4}) (?:moins|minus|-) (\d{4})\)", phrase.texte)
    if not (formule and formule[1] > formule[2] and phrase.tous("ecart", "variation")):
        return
    dedans = [s for s in phrase.segments if formule.start() < s.debut < formule.end()]
    if {*formule.groups()} <= {s.texte for s in phrase.segments if s not in dedans}:
        for segment in dedans:
            phrase.effacer(segment)


def _lire_meme_annee(phrase: Phrase, anterieures: list[Periode]) -> None:
    """`cette année-là` is the one year that was named, in this question or else the last."""
    annees = {s.valeur for s in phrase.tous("entier") if 1900 < s.valeur < 2100}
    annees = annees or {jour.year for p in anterieures for jour in (p.debut, p.fin) if jour}
    for segment in phrase.tous("meme_annee") if len(annees) == 1 else ():
        segment.sens, segment.valeur = "moment_lu", Moment("annee", annee=min(annees))


def _deja_ecoule(intervalle: Intervalle) -> Intervalle:
    """Against `la même période`, the current year counts only up to today."""
    periode, jour = intervalle.periode, aujourdhui()
    if (periode.debut, periode.fin) != calendrier.bornes(jour, "annee"):
        return intervalle
    return Intervalle(periode.model_copy(update={"fin": jour}))


def _relative(segment: Segment) -> bool:
    return bool(segment.valeur.debut.fixe) and segment.valeur.debut.annee != aujourdhui().year


def _lire_extremites(phrase: Phrase) -> None:
    """`de début mars à fin juin` is March to June; `fin juin` alone is too vague to read."""
    for segment in phrase.libres("extremite"):
        avant, apres = segment.precedent, segment.suivant
        if not apres.est("moment_lu"):
            continue
        if segment.valeur == "debut":
            ouvre = segment.lie("de") and apres.suivant.est("extremite")
            superflue = ouvre or avant.est("entre") or avant.valeur == "depuis"
        else:
            superflue = avant.valeur == "jusqua" or (
                avant.est("moment_lu") and segment.lie("a", "et")
            )
        if superflue:
            apres.liens = ()
            phrase.effacer(segment)
        elif segment.valeur == "fin" and segment.lie("a") and apres.valeur.grain == "mois":
            # `à fin novembre` runs from January.
            phrase.fondre(segment, apres, "etendue", _Etendue(Moment("mois"), apres.valeur))


def _lire_etendues(phrase: Phrase) -> None:
    _lire_extremites(phrase)
    for segment in phrase.libres("moment_lu"):
        avant, apres, moment = segment.precedent, segment.suivant, segment.valeur
        if fin := _fin_de_l_etendue(phrase, segment):
            premier = avant if avant.est("entre") or avant.valeur == "depuis" else segment
            phrase.fondre(premier, fin, "etendue", _Etendue(moment, fin.valeur))
        elif avant.libre("borne") and avant.valeur != "ensuite":
            phrase.fondre(avant, segment, "etendue", _Etendue(moment, moment, avant.valeur))
        elif apres.valeur == "ensuite" or (
            apres.est("a_date") and segment.lie("de") and moment.grain != "annee"
        ):
            phrase.fondre(segment, apres, "etendue", _Etendue(moment, moment, "depuis"))
        else:
            # `revenue through June`, but not `compare to 2024` or `back to 2024`.
            annonce = phrase.tous("comparer") or avant.est("plutot", "suite", "seulement", "filtre")
            ferme = phrase.langue == "en" and segment.liens[-1:] == ("a",) and not annonce
            phrase.fondre(segment, segment, "etendue", _Etendue(moment, moment, "jusqua" * ferme))


def _fin_de_l_etendue(phrase: Phrase, debut: Segment) -> Segment | None:
    """The moment that closes a range opened by `debut`, if any."""
    jusqua = debut.suivant.valeur == "jusqua"
    fin = debut.suivant.suivant if jusqua else debut.suivant
    if not fin.est("moment_lu"):
        return None
    if debut.valeur.grain == "annee" and fin.valeur.sans_annee:
        if not jusqua:
            return None
        fin.valeur = replace(fin.valeur, annee=debut.valeur.annee)  # `en 2026 jusqu'à juin`
    entre = debut.precedent.est("entre") and fin.lie("et")
    de_a = fin.lie("a") and (debut.lie("de") or not phrase.tous("comparer"))
    # In `inscrits en 2023, ont-ils commandé en 2025`, neither is the dash of a range.
    collee = not fin.lie("en", "pronom", "pivot")
    return fin if jusqua or entre or ((de_a or fin.lie("tiret")) and collee) else None


def coordonnees(premiere: Segment, seconde: Segment) -> bool:
    """Whether two periods or values are set side by side, rather than said of different things."""
    entre_deux = [s for s in premiere.suivants() if s.debut < seconde.debut]
    if seconde.lie("reste") or any(s.est("contre") for s in entre_deux):
        return True
    if all(s.est("par", "mesure", "sauf", "meme", "meme_periode") for s in entre_deux):
        return any(
            s.lie(*COORDINATIONS, "avec", "a", "que") or s.texte == "/"
            for s in (*entre_deux, seconde)
        )
    return False


def _preter_les_annees(phrase: Phrase) -> None:
    """`en 2025, de janvier à mars`; `mars et avril 2025`; `T1 2025 vs 2026`."""
    segments = phrase.tous("etendue")
    annees = [s for s in segments if s.valeur.annee_seule and s.valeur.debut.annee]
    saisons = [s for s in segments if s.valeur.sans_annee]
    if len(annees) == 1 and saisons and not _opposee(saisons[0], annees[0]):
        annee = annees[0].valeur.debut.annee
        if saisons[0].precedent.est("part", "pourcent") and saisons[0].suivant.est("mesure"):
            raise incompatibles(saisons[0], annees[0])  # `part de décembre dans le CA 2025`
        for saison in saisons:
            saison.valeur = _dans_l_annee(saison.valeur, annee)
        if not saisons[0].precedent.est("sauf", "sans"):
            phrase.effacer(annees[0])
        return
    for premiere, seconde in pairwise(segments):
        a, b = premiere.valeur, seconde.valeur
        saison_datee = not (a.annee_seule or a.debut.fixe or a.borne) and a.debut.annee
        if saison_datee and seconde.texte.isdigit() and coordonnees(premiere, seconde):
            fin = a.fin if a.fin is a.debut else replace(a.fin, annee=None)
            seconde.valeur = replace(a, fin=fin).en(b.debut.annee)
    for ordre in (segments[::-1], segments):
        for voisine, segment in pairwise(ordre):
            annee = voisine.valeur.fin.annee or voisine.valeur.debut.annee
            if segment.valeur.sans_annee and annee and not voisine.valeur.annee_seule:
                segment.valeur = segment.valeur.en(annee)


def _opposee(saison: Segment, annee: Segment) -> bool:
    """In `YTD vs 2025`, the year is not that of the season."""
    entre_deux = [s for s in saison.suivants() if s.debut <= annee.debut]
    return any(s.est("contre", "meme", "meme_periode") for s in entre_deux) or annee.lie(
        "et", "a", "avec"
    )


def _dans_l_annee(etendue: _Etendue, annee: int) -> _Etendue:
    etendue, entiere = etendue.en(annee), Moment("annee", annee=annee)
    if not etendue.borne:
        return etendue
    try:
        ouverte = _resoudre(etendue, None, False).periode
    except ValueError:
        return etendue  # A day that does not exist is reported with its words, further on.
    fermee = Periode(
        debut=ouverte.debut or entiere.en(annee).debut, fin=ouverte.fin or entiere.en(annee).fin
    )
    moment = Moment("jour", fixe=fermee)
    return _Etendue(moment, moment)


def _meme_periode(phrase: Phrase) -> list[Segment]:
    """Takes `la même période`, `le même mois`, and turns `sur un an` into a period if need be."""
    marques = phrase.prendre("meme_periode")
    for segment in phrase.libres("meme"):
        if segment.suivant.est("grain"):
            marques += [segment.prendre(), segment.suivant.prendre()]
        elif segment.suivant.est("etendue"):
            marques.append(segment.prendre())
    return marques


def _compare_a_un_an(segment: Segment, segments: list[Segment]) -> bool:
    """In `novembre vs l'an dernier`, last year means last November."""
    etendue = segment.valeur
    return (
        len(segments) == 2
        and etendue.annee_seule
        and _relative(segment)
        and any(s.est("contre", "comparer") for s in segment.precedents())
    )


def _resoudre(etendue: _Etendue, repere: Periode | None, meme: bool) -> Intervalle:
    debut, fin = etendue.debut, etendue.fin
    ancre = repere and (repere.debut or repere.fin)
    if debut.recul and debut is fin:
        grain = calendrier.grain_de(repere) if repere and debut.recul == "periode" else debut.recul
        if repere and (grain == "annee" or grain == calendrier.grain_de(repere)) and grain:
            return Intervalle(calendrier.decaler_periode(repere, grain, debut.pas))
        if grain not in GRAINS:
            raise ValueError(grain)
        debut = fin = relatif(str(grain), debut.pas)
    elif debut.recul or fin.recul:
        debut, fin = (relatif(m.recul, m.pas) if m.recul in GRAINS else m for m in (debut, fin))
    if meme and repere and ancre and etendue.annee_seule and debut.annee:
        return Intervalle(calendrier.decaler_periode(repere, "annee", debut.annee - ancre.year))
    annee = debut.annee or fin.annee or _annee_sous_entendue(debut, repere)
    premiere, derniere = debut.en(annee), fin.en(annee)
    if str(premiere.debut) > str(derniere.fin):
        if fin.sans_annee:
            derniere = fin.en(annee + 1)
        elif debut.sans_annee:
            premiere = debut.en(annee - 1)
        else:
            premiere, derniere = derniere, premiere
    if debut is not fin:
        return Intervalle(Periode(debut=premiere.debut, fin=derniere.fin), (premiere, derniere))
    assert premiere.debut and premiere.fin
    ouvertes = {
        "depuis": Periode(debut=premiere.debut),
        "jusqua": Periode(fin=premiere.fin),
        "avant": Periode(fin=premiere.debut - UN_JOUR),
        "apres": Periode(debut=premiere.fin + UN_JOUR),
    }
    return Intervalle(ouvertes.get(etendue.borne, premiere))


def _annee_sous_entendue(moment: Moment, repere: Periode | None) -> int:
    """That of the question followed up; else the latest in which the moment has begun."""
    if (
        repere
        and repere.debut
        and repere.fin
        and repere.debut.year == repere.fin.year
        and not moment.a_date
    ):
        return repere.debut.year
    jour = aujourdhui()
    return jour.year - ((moment.en(jour.year).debut or jour) > jour)


def _meme_saison(phrase: Phrase, segment: Segment, repere: Periode) -> Intervalle | None:
    """After `T2 2026`, `et en 2025 ?` asks for that quarter of 2025."""
    debut, fin, annee = repere.debut, repere.fin, segment.valeur.periode.debut.year
    entiere = segment.texte[:1].isalpha() and not segment.valeur.periode.relative
    if entiere or not debut or not fin or debut.year != fin.year or debut.year == annee:
        return None
    if repere.relative and not phrase.tous("contre", "comparer"):
        return None
    if calendrier.bornes(segment.valeur.periode.debut, "annee") != (
        segment.valeur.periode.debut,
        segment.valeur.periode.fin,
    ):
        return None
    return Intervalle(calendrier.decaler_periode(repere, "annee", annee - debut.year))


def _arreter_a_ce_jour(phrase: Phrase) -> None:
    if not phrase.prendre("a_date"):
        return
    jour = aujourdhui()
    for segment in phrase.tous("periode"):
        periode = segment.valeur.periode
        if periode.debut and periode.fin and periode.debut <= jour < periode.fin:
            segment.valeur = Intervalle(periode.model_copy(update={"fin": jour}))
        elif periode.debut and calendrier.grain_de(periode) == "annee":
            fin = calendrier.decaler(jour, "annee", periode.debut.year - jour.year)
            segment.valeur = Intervalle(periode.model_copy(update={"fin": fin}))


def _prendre_le_rappel(phrase: Phrase) -> None:
    """`juillet-août, les deux mois cumulés` only says again how long the period is."""
    periodes = [segment.valeur.periode for segment in phrase.tous("periode")]
    if phrase.tous("top", "superlatif") or not all(p.debut and p.fin for p in periodes):
        return
    mois = sum(round((periode.fin - periode.debut).days / 30.4) for periode in periodes)
    for nombre in phrase.libres("entier"):
        grain = nombre.suivant
        duree = (
            nombre.valeur * calendrier.MOIS_PAR_GRAIN.get(grain.valeur, 0)
            if grain.est("grain")
            else 0
        )
        if nombre.lie("article") and duree == mois > 0:
            phrase.effacer(nombre)
            phrase.effacer(grain)


def _soustraire(phrase: Phrase) -> None:
    """`2025 sauf août` is what comes before August and what comes after."""
    segments = phrase.tous("periode")
    if len(segments) < 2 or not segments[1].precedent.est("sauf", "sans"):
        return
    while len(segments) > 2:  # `sauf juillet et août` is one gap.
        avant, apres = (segment.valeur.periode for segment in segments[1:3])
        if not (segments[1].suivant is segments[2] and apres.debut and avant.fin):
            return
        if avant.fin + UN_JOUR != apres.debut:
            return
        reunies = Intervalle(Periode(debut=avant.debut, fin=apres.fin))
        segments[1:3] = [phrase.fondre(segments[1], segments[2], "periode", reunies)]
    tout, trou = (segment.valeur.periode for segment in segments)
    if not (tout.debut and tout.fin and trou.debut and trou.fin):
        return
    restes = [(tout.debut, trou.debut - UN_JOUR), (trou.fin + UN_JOUR, tout.fin)]
    periodes = [Periode(debut=debut, fin=fin) for debut, fin in restes if debut <= fin]
    comparee = phrase.tous(
        "ecart", "variation", "evolution", "tendance", "contre", "comparer", "pourcent"
    )
    if periodes and tout.debut <= trou.debut and trou.fin <= tout.fin and not comparee:
        phrase.effacer(segments[1].precedent)
        segments[0].valeur, segments[1].valeur = Intervalle(periodes[0]), Intervalle(periodes[-1])
        segments[1].liens = ("reste",)
