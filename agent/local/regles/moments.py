"""Reads one point in time: `mars 2025`, `T1`, `le 3 mai`, `les 30 derniers jours`, `hier`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

from agent.indicateurs import calendrier
from agent.indicateurs.calendrier import MOIS_PAR_GRAIN, UN_JOUR
from agent.indicateurs.demande import GRAINS, Periode
from agent.local.phrase import COORDINATIONS, Doute, Phrase, Segment
from data.environnement import aujourdhui
from data.formats import formater_date
from data.langue import _

# After these, `mois` or `année` is something to group or rank by, not part of a date.
INTRODUCTEURS = (
    "par",
    "chaque",
    "quel",
    "top",
    "superlatif",
    "nombre",
    "combien",
    "tous",
    "liste",
    "trier",
    "retirer",
    "supprimer",
    "sans",
    "au_lieu",
)


@dataclass(frozen=True)
class Moment:
    """The `rang`-th `grain` of a year, or a day of month `rang`; else `fixe`; else a `recul`."""

    grain: str
    rang: int = 1
    jour: int = 0
    annee: int | None = None
    fixe: Periode | None = None
    # One such unit before, or after, the period that it is compared with.
    recul: str = ""
    pas: int = -1
    # Only the first units, as in `les 3 premiers mois`; or only as far as today's date.
    etendue: int = 1
    a_date: bool = False

    @property
    def sans_annee(self) -> bool:
        return self.annee is None and not self.fixe and not self.recul

    @property
    def annee_entiere(self) -> bool:
        return self.grain == "annee" and not self.a_date and bool(self.annee or self.recul)

    def en(self, annee: int) -> Periode:
        """Raises ValueError for a day that does not exist."""
        if self.fixe:
            return self.fixe
        annee = self.annee or annee
        if self.grain == "jour":
            debut = date(annee, self.rang, self.jour)
        elif self.grain == "semaine":
            debut = date.fromisocalendar(annee, self.rang, 1)
        else:
            debut = date(annee, (self.rang - 1) * MOIS_PAR_GRAIN[self.grain] + 1, 1)
        fin = calendrier.decaler(debut, self.grain, self.etendue) - UN_JOUR
        if self.a_date:
            fin = calendrier.decaler(aujourdhui(), "annee", annee - aujourdhui().year)
        return Periode(debut=debut, fin=fin, relative=self.a_date)


Lu = tuple[Moment, Segment] | None


def relatif(grain: str, decalage: int) -> Moment:
    debut, fin = calendrier.bornes(calendrier.decaler(aujourdhui(), grain, decalage), grain)
    return Moment(grain, annee=debut.year, fixe=Periode(debut=debut, fin=fin, relative=True))


def lire_moment(phrase: Phrase, segment: Segment) -> Lu:
    """The moment that starts at `segment`, and its last span."""
    lecteurs: tuple[Callable[[Phrase, Segment], Lu], ...] = (
        _ecrit,
        _jour_ou_mois,
        _duree,
        _numerote,
        _proche,
        _annee,
    )
    return next((lu for lecteur in lecteurs if (lu := lecteur(phrase, segment))), None)


def est_un_jour(segment: Segment) -> bool:
    return segment.est("entier", "ordinal") and 1 <= segment.valeur <= 31


def _grain(segment: Segment) -> bool:
    return segment.est("grain") and segment.valeur in GRAINS


def _ecrit(phrase: Phrase, segment: Segment) -> Lu:
    if not segment.est("jour_ecrit"):
        return None
    morceaux = re.findall(r"\d+", segment.texte)
    nombres = [int(morceau) for morceau in morceaux]
    if len(morceaux[0]) == 4:
        annee, mois, jour = (*nombres, 0)[:3]
    elif len(morceaux[1]) == 4:
        (mois, annee), jour = nombres, 0
    else:
        jour, mois, annee = (*nombres, 0)[:3]
        annee += 2000 * (0 < annee < 100)
        if phrase.langue == "en":
            jour, mois = _ordre_anglais(phrase, segment, (jour, mois), annee)
    return Moment("jour" if jour else "mois", mois, jour, annee or None), segment


def _ordre_anglais(
    phrase: Phrase, segment: Segment, paire: tuple[int, int], annee: int
) -> tuple[int, int]:
    """03/04 is in April in London and in March in New York, unless another date tells."""
    paires = re.findall(r"(?<![\d/-])(\d\d?)[-/.](\d\d?)(?!\d)", phrase.texte)
    if any(int(second) > 12 for _premier, second in paires):
        return paire[::-1]
    if paire[0] == paire[1] or 0 in paire or any(int(premier) > 12 for premier, _second in paires):
        return paire
    jours = [date(annee or aujourdhui().year, mois, jour) for jour, mois in (paire, paire[::-1])]
    choix = [phrase.remplacee(segment, formater_date(jour)) for jour in jours]
    raise Doute(_("« {texte} » peut se lire de deux façons.").format(texte=segment.texte), choix)


def _jour_ou_mois(phrase: Phrase, segment: Segment) -> Lu:
    suivant = segment.suivant
    if est_un_jour(segment) and not segment.precedent.est("top", "superlatif", "comparateur"):
        if suivant.est("mois") and not suivant.lie(*COORDINATIONS, "en", "a"):
            return Moment("jour", suivant.valeur, segment.valeur), suivant
        # `du 1er au 10 décembre`
        if est_un_jour(suivant) and suivant.lie("a", "et", "tiret") and suivant.suivant.est("mois"):
            return Moment("jour", suivant.suivant.valeur, segment.valeur), segment
    if not segment.est("mois"):
        return None
    if phrase.langue == "en" and est_un_jour(suivant) and suivant.accole:
        return Moment("jour", segment.valeur, suivant.valeur), suivant
    return _annee_courte(Moment("mois", segment.valeur), segment)


def _annee_courte(moment: Moment, segment: Segment) -> Lu:
    """`T1 26`, `nov 25`."""
    suivant = segment.suivant
    if (
        suivant.est("entier")
        and suivant.accole
        and -10 <= 2000 + suivant.valeur - aujourdhui().year <= 1
    ):
        return replace(moment, annee=2000 + suivant.valeur), suivant
    return moment, segment


def _duree(phrase: Phrase, segment: Segment) -> Lu:
    """A number of units: the last ones, the first ones of a year, or that long ago."""
    mots: list[Segment] = []
    qualites = ("dernier", "glissant", "complet", "passe", "precedent")
    for courant in (segment, *segment.suivants()):
        premier = courant.est("ordinal") and courant.valeur == 1
        if not (premier or courant.est("entier", "grain", "il_y_a", *qualites)):
            break
        if (mots and not courant.accole) or any(courant.sens == mot.sens for mot in mots):
            break
        if courant.est("entier") and (not 0 < courant.valeur < 1000 or any(map(_grain, mots))):
            break
        mots.append(courant)
    sens = {mot.sens: mot for mot in mots}
    if not _grain(sens.get("grain", Segment())) or segment.precedent.est("top", "superlatif"):
        return None
    grain, dernier = sens["grain"].valeur, mots[-1]
    passe = "il_y_a" in sens or re.search(r"(?i)\by a (\w+ )?$", phrase.texte[: segment.debut])
    nombre = sens["entier"].valeur if "entier" in sens else int(segment.lie("un"))
    if not nombre:
        return None
    if passe and sens.keys() <= {"entier", "grain", "il_y_a"}:
        return relatif(grain, -nombre), dernier
    if "ordinal" in sens:
        return (Moment(grain, etendue=nombre), dernier) if grain in MOIS_PAR_GRAIN else None
    depuis = segment.precedent.est("borne") and segment.precedent.valeur == "depuis"
    if not (
        depuis or sens.keys() & {*qualites} or (segment.lie("en") and not segment.lie("article"))
    ):
        return None
    if grain in MOIS_PAR_GRAIN and dernier.suivant.lie("de") and _annee(phrase, dernier.suivant):
        return Moment(grain, 12 // MOIS_PAR_GRAIN[grain] - nombre + 1, etendue=nombre), dernier
    return Moment(grain, fixe=_dernieres_unites(phrase, grain, nombre, {*sens})), dernier


def _dernieres_unites(phrase: Phrase, grain: str, nombre: int, sens: set[str]) -> Periode:
    """They end today, or with the last whole unit if the question says so."""
    jour = aujourdhui()
    if sens & {"complet", "precedent", "passe"}:
        suivant = calendrier.bornes(jour, grain)[0]
        return Periode(
            debut=calendrier.decaler(suivant, grain, -nombre), fin=suivant - UN_JOUR, relative=True
        )
    debut = calendrier.decaler(jour, grain, -nombre) + UN_JOUR
    decoupe = any(
        s.valeur == grain and (s.est("frequence") or s.precedent.est("par", "chaque"))
        for s in phrase.tous("grain", "frequence")
    )
    if decoupe or (
        grain in ("annee", "trimestre", "semestre") and nombre > 1 and "glissant" not in sens
    ):
        debut = calendrier.bornes(calendrier.decaler(jour, grain, 1 - nombre), grain)[0]
    return Periode(debut=debut, fin=jour, relative=True)


def _numerote(phrase: Phrase, segment: Segment) -> Lu:
    suivant = segment.suivant
    if segment.est("trimestre", "semestre"):
        return _annee_courte(Moment(segment.sens, segment.valeur), segment)
    if _grain(suivant) and suivant.accole and suivant.valeur in MOIS_PAR_GRAIN:
        grain, apres = suivant.valeur, suivant.suivant
        de_l_annee = not apres.lie(*COORDINATIONS) and (
            _annee(phrase, apres)
            or (apres.lie("de") and apres.est("ce", "dernier", "moment", "grain"))
        )
        if segment.est("ordinal") and grain != "annee" and (grain != "mois" or de_l_annee):
            return Moment(grain, segment.valeur), suivant
        if segment.est("dernier") and grain != "annee" and de_l_annee:
            return Moment(grain, 12 // MOIS_PAR_GRAIN[grain]), suivant
    # `1er et 2e trimestre`
    if segment.est("ordinal") and suivant.est("ordinal") and (lu := _numerote(phrase, suivant)):
        return Moment(lu[0].grain, segment.valeur), segment
    if (
        _grain(segment)
        and suivant.est("entier")
        and suivant.accole
        and not segment.precedent.est(*INTRODUCTEURS)
    ):
        if segment.valeur == "annee" and "soude" in suivant.liens and suivant.valeur < 100:
            return Moment("annee", annee=2000 + suivant.valeur), suivant
        if segment.valeur not in ("jour", "annee") and 0 < suivant.valeur <= 53:
            return Moment(segment.valeur, suivant.valeur), suivant
    return None


def _proche(phrase: Phrase, segment: Segment) -> Lu:
    suivant = segment.suivant
    if segment.est("moment"):
        grain, decalage = segment.valeur.split(":")
        return relatif(grain, int(decalage)), segment
    if segment.est("depuis_le_debut"):
        if segment.valeur == "annee":
            return Moment("annee", a_date=True), segment
        debut = calendrier.bornes(aujourdhui(), segment.valeur)[0]
        return Moment("jour", fixe=Periode(debut=debut, fin=aujourdhui(), relative=True)), segment
    if segment.est("recul", "avance"):
        pas = 1 if segment.est("avance") else -1
        return Moment(segment.valeur, recul=segment.valeur, pas=pas), segment
    if segment.est("dernier") and suivant.est("complet") and _grain(suivant.suivant):
        return relatif(suivant.suivant.valeur, -1), suivant.suivant
    grain, qualite = (segment, suivant) if _grain(segment) else (suivant, segment)
    if (
        not _grain(grain)
        or suivant.lie(*COORDINATIONS, "article")
        or segment.precedent.est("entier")
    ):
        return None
    if qualite is suivant and (phrase.langue == "en" or qualite.est("ce")):
        return None
    fin = suivant.suivant if suivant.suivant.est("courant", "complet", "passe") else suivant
    if qualite.est("precedent"):
        return Moment(grain.valeur, recul=grain.valeur), fin
    pluriel = grain.texte.lower().endswith("s") and (
        grain.valeur != "mois" or (qualite.texte.endswith("s") and not qualite.est("courant"))
    )
    decalage = {"ce": 0, "courant": 0, "dernier": -1, "passe": -1}.get(qualite.sens)
    return None if decalage is None or pluriel else (relatif(grain.valeur, decalage), fin)


def _annee(phrase: Phrase, segment: Segment) -> Lu:
    """Four plain digits, unless what stands around them makes them an amount or a key."""
    if not (segment.est("entier") and re.fullmatch(r"(19|20)\d\d", segment.texte)):
        return None
    avant, apres = segment.precedent, segment.suivant
    monnaie = (apres.est("monnaie", "multiple", "fois") and apres.accole) or (
        avant.est("monnaie") and "soude" in segment.liens
    )
    seuil = avant.est("comparateur", "plus", "moins") and not segment.lie("en")
    seuil |= avant.est("top") and apres.est("axe") and apres.accole
    # `revenue over 2025`
    recente = abs(segment.valeur - aujourdhui().year) < 10 and segment.valeur % 10
    if seuil and avant.texte.lower() == "over" and recente and not monnaie:
        avant.prendre()
    elif monnaie or seuil or (avant.est("identifiant") and segment.accole):
        return None
    return Moment("annee", annee=segment.valeur), segment
