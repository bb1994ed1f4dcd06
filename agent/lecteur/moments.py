"""The periods that a question names: `T3 2026`, `le mois dernier`, `de mars à juin`, `fin 2025`."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, partial

from babel import Locale

from agent.indicateurs import calendrier
from agent.indicateurs.demande import Periode
from data.environnement import aujourdhui
from data.langue import LANGUES
from data.texte import plier

NOMBRES = {
    mot: rang + 2
    for mots in (
        "deux trois quatre cinq six sept huit neuf dix onze douze",
        "two three four five six seven eight nine ten eleven twelve",
    )
    for rang, mot in enumerate(mots.split())
} | {"quinze": 15, "vingt": 20, "trente": 30, "fifteen": 15, "twenty": 20, "thirty": 30}
_RANGS = (
    "premiere?|1 (?:ere?|e|st)|first",
    "deuxieme|seconde?|2 (?:e|eme|nde?)",
    "troisieme|third|3 (?:e|eme|rd)",
    "quatrieme|fourth|4 (?:e|eme|th)",
)
_UNITES = {
    "jour": "jours?|days?",
    "semaine": "semaines?|weeks?",
    "mois": "mois|months?",
    "trimestre": "trimestres?|trim|quarters?",
    "semestre": "semestres?|half(?: year)?",
    "exercice": "exercices?|(?:fiscal|financial) years?",
    "annee": "ans?|annees?|years?|yrs?",
}
_UNITE = f"({'|'.join(_UNITES.values())})"
_COMBIEN = rf"(\d{{1,3}}|{'|'.join(NOMBRES)})"
_ANNEE = r"((?:19|20)\d\d)"
_DE_L_ANNEE = rf"(?: (?:de |of |d |en |in )?(?:l annee )?{_ANNEE})?"
_SAISONS = {"printemps|spring": 3, "ete|summer": 6, "automne|autumn": 9}
_JUSQUE = ("a", "au", "to", "through", "until", "jusqu a", "jusqu en", "jusqu au")


@dataclass(frozen=True)
class Moment:
    periode: Periode
    # Its year was not said, and is a guess.
    sans_annee: bool = False
    # `entre 2024 et 2025` may be a span of time, or its two ends compared.
    bouts: tuple[Periode, ...] = ()
    # `N-1`: so many units before the period that it is compared with.
    recul: tuple[int, str] | None = None
    # `les 12 derniers mois`.
    glissant: tuple[int, str] | None = None
    # It is a fiscal year, named after the year in which it ends.
    exercice: bool = False
    # `à fin mars`: the year up to then.
    arrete: bool = False

    def en(self, annee: int) -> "Moment":
        ecart = annee - (self.periode.fin or self.periode.debut or date.min).year

        def deplacer(periode: Periode) -> Periode:
            return calendrier.decaler_periode(periode, "annee", ecart)

        bouts = tuple(map(deplacer, self.bouts))
        return replace(self, periode=deplacer(self.periode), bouts=bouts, sans_annee=False)


Trouve = tuple[int, int, Moment]


@cache
def noms_du_calendrier(champ: str) -> dict[str, int]:
    """Babel's `months`, from 1, or `days`, from 0 for Monday."""
    largeurs = ("wide", "abbreviated") if champ == "months" else ("wide",)
    noms = {
        plier(nom).strip("."): int(rang)
        for langue in LANGUES
        for largeur in largeurs
        for rang, nom in getattr(Locale(langue), champ)["format"][largeur].items()
    }
    return noms | ({"fev": 2, "jul": 7} if champ == "months" else {})


def _parmi(motifs: Sequence[str], texte: str) -> int:
    return next(rang for rang, motif in enumerate(motifs) if re.fullmatch(motif, texte))


def _unite(texte: str) -> str:
    return [*_UNITES][_parmi([*_UNITES.values()], texte)]


class _Calendrier:
    """`repere` is the last day that has data: `mars` is the latest March begun by then."""

    def __init__(self, jour: date, repere: date) -> None:
        self.jour, self.repere = jour, repere

    def regles(self) -> dict[str, Callable[..., Moment]]:
        noms = noms_du_calendrier("months")
        mois, jour = f"({'|'.join(noms)})", r"(\d\d?)(?: (?:er|st|nd|rd|th))?"
        rang, exercice = f"({'|'.join(_RANGS)})", "(?:exercice|fy|(?:fiscal|financial) year)"
        annee = partial(self.unite, "annee")

        def le(numero: str, nom_du_mois: str, millesime: str | None) -> Moment:
            return self.unite("jour", millesime, noms[nom_du_mois], numero)

        return {
            rf"(?:(?:l )?annee |year )?{_ANNEE}": annee,
            rf"{exercice} (?:\d{{2,4}}[-/])?(\d\d|{_ANNEE[1:-1]})": (
                lambda a: replace(annee(a), exercice=True)
            ),
            rf"{_ANNEE}[-/]{_ANNEE}": lambda a, b: _de_a(annee(a), annee(b)),
            r"(\d\d?)[/.](\d\d?)[/.](\d\d|\d{4})": lambda j, m, a: self.unite("jour", a, m, j),
            r"(\d\d)/(\d\d)": lambda j, m: self.unite("jour", None, m, j),
            rf"{_ANNEE}-(\d\d)": lambda a, m: self.unite("mois", a, m),
            rf"{_ANNEE}-(\d\d)-(\d\d)": partial(self.unite, "jour"),
            rf"(\d\d?)/{_ANNEE}": lambda m, a: self.unite("mois", a, m),
            rf"(?:(?<!\bpar )mois de? |month of )?{mois}{_DE_L_ANNEE}": (
                lambda m, a: self.unite("mois", a, noms[m])
            ),
            rf"last {mois}|(?:mois de? )?{mois} dernier": lambda *m: self.passe(noms[m[0] or m[1]]),
            rf"{jour} (?:of )?{mois}{_DE_L_ANNEE}": le,
            rf"{mois} {jour}{_DE_L_ANNEE}": lambda m, j, a: le(j, m, a),
            rf"(?:du|from|between|entre le) {jour} (?:au|to|and|et le) {jour} {mois}"
            + _DE_L_ANNEE: (lambda i, j, m, a: _de_a(le(i, m, a), le(j, m, a))),
            rf"(t|q|s|h|trimestre|semestre) ([1-4]){_DE_L_ANNEE}": lambda u, n, a: self.partie(
                "trimestre" if u[0] in "tq" else "semestre", int(n), a
            ),
            rf"{_ANNEE} [tq] ([1-4])": lambda a, n: self.partie("trimestre", int(n), a),
            rf"{rang} (trimestre|trim|quarter|semestre|half){_DE_L_ANNEE}": (
                lambda n, u, a: self.partie(_unite(u), _parmi(_RANGS, n) + 1, a)
            ),
            rf"(?:dernier trimestre|last quarter)(?: de| of)? {_ANNEE}": (
                lambda a: self.partie("trimestre", 4, a)
            ),
            rf"(?:{_COMBIEN} premiers mois|first {_COMBIEN} months){_DE_L_ANNEE}": (
                lambda n, m, a: self.mois(a, 1, _nombre(n or m))
            ),
            rf"(?:l |cet |this |last )?({'|'.join(_SAISONS)})(?: of)? {_ANNEE}": (
                lambda s, a: self.mois(a, [*_SAISONS.values()][_parmi([*_SAISONS], s)], 3)
            ),
            r"cet ete|this summer": lambda: self.mois(None, 6, 3),
            **self._relatives(),
        }

    def _relatives(self) -> dict[str, Callable[..., Moment]]:
        en_cours, precedent = partial(self.courant, recul=0), partial(self.courant, recul=1)
        an_dernier = partial(precedent, "an")
        return {
            rf"(?<!\ba )(?:ce|cet|cette|this|current) {_UNITE}(?: ci)?": en_cours,
            rf"{_UNITE} (?:en cours|courante?|actuel(?:le)?)": en_cours,
            rf"{_UNITE} (?:derniere?|passee?|precedente?|ecoulee?|d avant|before)": precedent,
            r"(?<!\bmois )(?:de|sur) l annee(?! (?:\d|derniere|passee|precedente|ecoulee|prochaine"
            r"|d avant|en cours|courante|n 1))": lambda: en_cours("an"),
            rf"(?:last|previous|prior|past|derniere?) {_UNITE}": precedent,
            rf"(?:next {_UNITE}|{_UNITE} prochaine?|prochaine? {_UNITE})": (
                lambda *u: self.courant(next(filter(None, u)), -1)
            ),
            rf"(?:(?:meme|same) (?:periode?|mois|month) )?(un|une|a|one|{_COMBIEN[1:]} {_UNITE}"
            r" (?:plus tot|avant(?! l)|auparavant|earlier|before(?! the)|ago)": (
                lambda n, u: self.courant(u, _nombre(n) if n in NOMBRES or n.isdigit() else 1)
            ),
            r"n(?= (?:et |vs |/ |contre )n 1)": lambda: en_cours("an"),
            r"(n|m|y|a) ([1-3])": lambda u, n: self.courant("mois" if u == "m" else "an", int(n)),
            r"(?:meme (?:periode|mois|date)|same (?:period|month|time))(?: de)?(?: l)?"
            r" (?:an dernier|annee (?:derniere|precedente|d avant)|last year|n 1)": an_dernier,
            rf"{_COMBIEN} dernier(?:e?s) {_UNITE}(?: glissante?s)?": self.derniers,
            rf"(?:last|past|trailing|depuis) {_COMBIEN} {_UNITE}": self.derniers,
            rf"{_COMBIEN} {_UNITE} glissante?s": self.derniers,
            r"ytd|year to date|depuis (?:le )?debut (?:de l|d) annee"
            r"|since the (?:start|beginning) of the year": lambda: Moment(
                Periode(debut=date(self.jour.year, 1, 1), fin=self.jour), arrete=True
            ),
            r"(?:(?<=year on )|(?<=year against )|(?<=year vs ))last(?! year)": an_dernier,
            r"hier|yesterday": lambda: replace(self.courant("jour", 1), recul=None),
            r"aujourd hui|today": lambda: self.courant("jour", 0),
        }

    def unite(
        self, grain: str, annee: str | None, mois: int | str = 1, jour: int | str = 1
    ) -> Moment:
        millesime = int(annee) + 2000 * (len(annee) == 2) if annee else self.repere.year
        debut = date(millesime, int(mois), int(jour))
        if not annee and debut > self.repere:
            debut = calendrier.decaler(debut, "annee", -1)
        return Moment(Periode(debut=debut, fin=calendrier.bornes(debut, grain)[1]), not annee)

    def passe(self, mois: int) -> Moment:
        """In December, `last December` is a year ago."""
        moment = self.unite("mois", None, mois)
        en_cours = (moment.periode.fin or date.min) >= self.jour
        return moment.en(self.jour.year - 1) if en_cours else moment

    def partie(self, grain: str, rang: int, annee: str | None) -> Moment:
        return self.unite(grain, annee, (rang - 1) * calendrier.MOIS_PAR_GRAIN[grain] + 1)

    def mois(self, annee: str | None, premier: int, nombre: int) -> Moment:
        moment = self.unite("mois", annee, premier)
        fin = calendrier.decaler_periode(moment.periode, "mois", nombre - 1).fin
        return replace(moment, periode=Periode(debut=moment.periode.debut, fin=fin))

    def courant(self, unite: str, recul: int) -> Moment:
        exercice = _unite(unite) == "exercice"
        grain = "annee" if exercice else _unite(unite)
        debut, fin = calendrier.bornes(calendrier.decaler(self.jour, grain, -recul), grain)
        relatif = (recul, grain) if recul > 0 else None
        return Moment(Periode(debut=debut, fin=fin), recul=relatif, exercice=exercice)

    def derniers(self, combien: str, unite: str) -> Moment:
        nombre, grain = _nombre(combien), _unite(unite).replace("exercice", "annee")
        debut = calendrier.decaler(self.jour, grain, -nombre) + timedelta(days=1)
        return Moment(Periode(debut=debut, fin=self.jour), glissant=(nombre, grain))


def _nombre(texte: str) -> int:
    return NOMBRES.get(texte) or int(texte)


def _de_a(premier: Moment, dernier: Moment) -> Moment:
    periode = Periode(debut=premier.periode.debut, fin=dernier.periode.fin)
    return Moment(periode, dernier.sans_annee, (premier.periode, dernier.periode))


def moments_dans(mots: Sequence[str], jour: date, repere: date) -> list[Trouve]:
    simples: list[Trouve] = []
    for trouve in sorted(_simples(mots, _Calendrier(jour, repere)), key=lambda t: (t[0], -t[1])):
        if not simples or trouve[0] >= simples[-1][1]:
            simples.append(trouve)
    return [_borner(mots, trouve) for trouve in _reunir(mots, _dater(mots, simples))]


def _simples(mots: Sequence[str], regles: _Calendrier) -> Iterator[Trouve]:
    ligne = " ".join(mots)
    for motif, produire in regles.regles().items():
        for trouve in re.finditer(rf"(?<![^ ])(?:{motif})(?![^ ])", ligne):
            debut = ligne.count(" ", 0, trouve.start())
            with suppress(ValueError, OverflowError):
                yield debut, debut + trouve[0].count(" ") + 1, produire(*trouve.groups())


def _dater(mots: Sequence[str], trouves: list[Trouve]) -> list[Trouve]:
    """`mars et juin 2025` are both of 2025, and `mars de l'an dernier` is one period."""
    dates: list[Trouve] = []
    for debut, fin, moment in reversed(trouves):
        if moment.sans_annee and dates and not dates[0][2].sans_annee and dates[0][0] - fin <= 3:
            suivant = dates[0][2].periode
            moment = moment.en((suivant.debut or date.min).year)
            annee = calendrier.grain_de(suivant) == "annee"
            if annee and {*mots[fin : dates[0][0]]} <= {"de", "l", "of", "d", "en", "in"}:
                fin = dates.pop(0)[1]
            elif annee:
                moment = next(m for d, _f, m in trouves if d == debut)
        dates.insert(0, (debut, fin, moment))
    return dates


def _reunir(mots: Sequence[str], trouves: list[Trouve]) -> list[Trouve]:
    reunis: list[Trouve] = []
    for debut, fin, moment in trouves:
        if reunis:
            ouverture, fermeture, premier = reunis[-1]
            avant = [m for m in mots[max(0, ouverture - 2) : ouverture] if m not in ("le", "l")]
            lien = " ".join(mot for mot in mots[fermeture:debut] if mot not in ("le", "l", "fin"))
            entre = avant[-1:] in (["entre"], ["between"]) and lien in ("et", "and")
            tiret = fermeture == debut and not moment.recul and not premier.recul
            grains = {calendrier.grain_de(m.periode) for m in (premier, moment)}
            if entre or lien in _JUSQUE or (tiret and grains == {"mois"}):
                if (premier.periode.debut or date.min) > (moment.periode.fin or date.max):
                    premier, moment = moment, premier
                ouverture -= entre * (1 + (mots[ouverture - 1] in ("le", "l")))
                reunis[-1] = (ouverture, fin, _de_a(premier, moment))
                continue
        reunis.append((debut, fin, moment))
    return reunis


_BORNES = {
    "depuis(?: le| l)?(?: debut(?: de)?)?|a partir d[eu]?|a compter d[eu]?": "depuis",
    "since(?: the (?:start|beginning) of)?": "depuis",
    "apres(?: le)?|after": "apres",
    "avant(?: le)?|before|prior to|anterieure?s? a": "avant",
    "jusqu (?:a|en|au|a fin)|d ici(?: le| a| fin)?|until|up to": "jusque",
    "(?:a |a la )?fin(?: de| du| d)?": "fin",
    "(?:at |as of |to )?(?:the )?end(?: of)?|year end|as (?:of|at)": "fin",
    "au": "au",
}


def _borner(mots: Sequence[str], trouve: Trouve) -> Trouve:
    debut, fin, moment = trouve
    premier, dernier = moment.periode.debut, moment.periode.fin
    for motif, sens in _BORNES.items():
        borne = re.search(rf"(?:^| )({motif})$", " ".join(mots[max(0, debut - 5) : debut]))
        if not (borne and premier and dernier) or moment.bouts or moment.glissant:
            continue
        if sens == "au" and premier != dernier:
            continue
        if borne[1].startswith("d ici") and moment.sans_annee and dernier < aujourdhui():
            dernier = calendrier.decaler(dernier, "annee", 1)
        periode = {
            "depuis": Periode(debut=premier),
            "apres": Periode(debut=dernier + calendrier.UN_JOUR),
            "avant": Periode(fin=premier - calendrier.UN_JOUR),
            "jusque": Periode(fin=dernier),
        }.get(sens) or Periode(debut=date(dernier.year, 1, 1), fin=dernier)
        arrete = sens in ("fin", "au")
        longueur = borne[1].count(" ") + 1
        return debut - longueur, fin, Moment(periode, moment.sans_annee, arrete=arrete)
    return trouve
