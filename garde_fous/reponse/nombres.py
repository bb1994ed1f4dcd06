"""Finds the numbers of a text, in digits or in words, with their unit, sign and precision."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from data.catalogue.mots import racine
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.lettres import ECHELLES, EN_LETTRES, PAQUETS, PARTS, valeur_en_lettres
from garde_fous.reponse.texte import MOT, TexteLu
from garde_fous.reponse.unites import UniteDeMesure, unite_de_mesure

# `part` is a fraction of one (`un tiers`); `fois` a ratio (`deux fois plus`).
Unite = Literal["", "%", "points", "monnaie", "part", "fois", "rang"]
Nuance = Literal["", "environ", "plus", "moins"]

_ECHELLES = {
    **ECHELLES,
    "k": 10**3,
    **dict.fromkeys(("m", "mn", "mio", "mln"), 10**6),
    **dict.fromkeys(("md", "mds", "mrd", "mrds", "b", "bn", "g"), 10**9),
}
_MONNAIE = r"[€$£¥]|(?:euros?|eur|usd|cad|aud|gbp|chf|dollars?|pounds|yens?)(?![a-z])"
_DEVISE_AVANT = r"[€$£¥]|\b(?:us|au?|ca?)\$|\b(?:eur|usd|cad|aud|gbp|chf) ?"
_ECHELLE = "|".join(sorted(_ECHELLES, key=len, reverse=True))
_SUFFIXE = re.compile(
    rf"(?P<demi> et demie?| and a half)?"
    rf"(?:[ -]?(?P<echelle>{_ECHELLE})(?:(?=(?:eur|chf|usd|gbp)\b)|(?![a-z'])))?"
    r"(?P<puis_demi> et demi)?"
    r"(?:(?P<pourcent> {0,2}(?:[%‰]|pour ?cents?\b|per ?cent\b|pct\b))"
    r"|(?P<centimes> (?:centimes?|cents)\b|p\b)"
    r"|(?P<points>[ -]?(?:percentage[ -])?(?:points?|pts?|pp)\b)"
    rf"|(?P<monnaie> ?(?:d'|de )?(?:{_MONNAIE})(?: (?:us|ca)\b)?(?!\d))"
    r"|(?P<fois>[x×](?![a-z\d])| (?:fois|times)(?= (?:plus|moins|sup|inf|celui|celle|l'|l[ea]\b"
    r"|more|as|the|that|§|[a-z]+er\b))|-?fold\b)"
    r"|(?P<rang>(?:er|ere|re|e|eme|ieme|nde?|st|rd|th)s?\b))?"
)
_UNITES: dict[str, Unite] = {"pourcent": "%", "centimes": "monnaie", "monnaie": "monnaie"}
_UNITES |= {"points": "points", "fois": "fois", "rang": "rang"}
_CHIFFRES = re.compile(
    r"(?P<heure>(?<!\d)[0-2]?\d(?::| ?h ?| hours? | heures? )[0-5]\d(?::[0-5]\d)?(?!\d))"
    r"|(?P<code>(?<![a-z])(?!(?:x|top|eur|usd|gbp|chf|no?|fy)\d)[a-z][a-z_]*+\d\w*)"
    rf"|(?P<prefixe>(?<![\d])(?:{_DEVISE_AVANT}|\bx(?=\d))-?)?"
    r"(?P<nombre>(?:[1-9]\d{0,2}(?:[ '_]\d{3}(?!\d))+|\d+|(?<![\w.,§)])(?=\.\d))"
    r"(?:[.,]\d+)*(?:e[+-]?\d{1,2}\b)?)"
)
_INSERE = re.compile(r"\d(?:[\d ,.]*\d)?(?:e-?\d+)?")
_MOT_D_UNITE = re.compile(r"[ -]?(?:de |d'|of )?([a-z]+\d?)(?![\w'])")
_PART = "|".join(PARTS)
# `une moyenne sur 12 mois` is no twelfth.
_COMPLEMENT = r" sur \S+ (?![ds]ans|plus|mais)[a-z]+[sx]\b| in \S+ (?:day|week|month|year)s"
_LETTRES = re.compile(
    rf"\b(?:(?:(?P<dessus>une?|one|a|deux|trois|quatre|(?:two|four)(?!.quarter)"
    r"|(?<!the )(?<!first )(?<!last )three)[ -]|(?=moitie|half))"
    rf"(?P<part>{_PART})s?(?: a (?P<de>million|billion))?"
    rf"|(?:une?|one|1)(?:(?: [a-z§]+){{1,2}}(?!{_COMPLEMENT}))? (?:sur|in|out of) (?!une?\b|one\b)"
    rf"(?P<sur>{EN_LETTRES}|\d{{1,2}}(?![\d.,]| \d))"
    r"|(?P<multiple>twice|(?:doubl|tripl|quadrupl)(?:e|ee|es|ent|ed|ing)|halved)"
    rf"|(?:une?|a) (?P<demie>demi-)?(?P<paquet>{'|'.join(PAQUETS)}|(?<=-)million)"
    r"|(?P<vague>(?:(?:dizaines|centaines|tens|hundreds) (?:de|of) )?"
    r"(?:dizaines|centaines|milliers|millions|milliards|dozens|hundreds|thousands|billions))"
    rf"|(?P<entier>{EN_LETTRES}))\b"
)
_MULTIPLES = {"tw": 2, "do": 2, "tr": 3, "qu": 4, "ha": 0.5}
_ECHELLE_ANNONCEE = re.compile(
    rf"(?:\(|\ben |\bin )[€$£]?({_ECHELLE})s?(?: ?(?:[€$£]|eur|chf|usd)|\)| d'| of)"
)
# Words that only look like numbers, with `@` where the word stands.
_FAUX_AMIS = re.compile(
    r"(?:\b(?:en|in|pour|per)|\d) @(?:cents?|mill\w+|thousands|billions)\b|@cents\b|@seize the"
    r"|@[a-z]+ points (?:a [a-z]+r|d'attention|de vigilance|importants|cles|to note|worth)\b"
    r"|nearest @|the @cent\b|@(?:two|one)-(?:to|time|off|way)\b"
    r"|@neuf\b(?! [a-z]+[sx]\b| ?%| pour ?cent| (?:cent|mill|virgule))"
    r"|\b(?:premiere|seconde|deuxieme|first|second|last|each|per|par|by|latter)[ -]@(?:moitie|half)"
    r"|for the @half|@half[ -]year|@(?:a|one) (?:quarter|third|fourth|fifth)\b(?! of| de|$)"
    r"|\b(?:en|de|compt\w+|count\w*)(?: [a-z']+){0,3} @(?:twice|deux fois)\b(?! plus| moins| as)"
    r"|\b(?:en|les|des|un|tout|any|no|avoid\w*|prevent\w*) @doubl|@double[ -](?:c|q|v)"
    r"|\b(?:by|par|pour|as|comme) @zero\b|non-@zero"
)
_ARTICLES = ("un", "une", "one")
# `un seul client` is a figure when it opens the answer.
_UN_SEUL = re.compile(
    r"(?<!en )@une? seule?\b(?! (?:fois|requete|ligne|valeur))|\b(?:only|just) @one\b"
)


class ValeurLue(NamedTuple):
    """`pas` is the weight of the last digit written."""

    valeur: float
    pas: float


@dataclass
class NombreEcrit:
    texte: TexteLu
    debut: int
    fin: int
    # Several when the spelling is ambiguous, as `1,234` is.
    lectures: list[ValeurLue]
    unite: Unite = ""
    echelle: int = 1
    # The whole word, when the digits are part of one (`CMD-000123`) or give a time.
    code: str = ""
    en_lettres: bool = False
    # Set by the wording itself (`une centaine`), or by a range.
    nuance_imposee: Nuance = ""
    en_fourchette: bool = False

    @property
    def valeur(self) -> float:
        return self.lectures[0].valeur if self.lectures else -1

    @property
    def nu(self) -> bool:
        """A whole number with no unit: it may be a count, a year or an id."""
        return not self.unite and not self.code and any(pas == 1 for _, pas in self.lectures)

    @property
    def chiffres(self) -> int:
        """How many are significant."""
        return len(f"{self.valeur:.15g}".replace(".", "").strip("0"))

    @cached_property
    def avant(self) -> str:
        return self.texte.avant(self.debut)

    @cached_property
    def apres(self) -> str:
        return self.texte.apres(self.fin)

    @cached_property
    def mot_suivant(self) -> str:
        return racine([*MOT.findall(self.apres), ""][0])

    @cached_property
    def unite_de_mesure(self) -> UniteDeMesure | None:
        ecrit = self.texte.brut[self.texte.vers_brut(self.debut, self.fin)[1] - 1 :]
        if ecrit.startswith(("m²", "m³")):
            return unite_de_mesure(ecrit[:2])
        suite = None if self.unite else _MOT_D_UNITE.match(self.apres)
        return unite_de_mesure(suite[1]) if suite else None

    @cached_property
    def nuance(self) -> Nuance:
        if mots.PLAFOND.search(self.avant):
            return "moins"
        if mots.AU_DESSUS.search(self.avant) or mots.AU_DESSUS_APRES.match(self.apres):
            return "plus"
        if mots.AU_DESSOUS.search(self.avant) or mots.AU_DESSOUS_APRES.match(self.apres):
            return "moins"
        # `environ 960 € et 1 660 €` says it once for both.
        report = re.split(r"[€$£]?\d", self.avant)[0] * self.avant.endswith((" et ", " and "))
        approche = mots.ENVIRON.search(self.avant) or mots.ENVIRON.search(report)
        approche = approche or mots.ENVIRON_APRES.match(self.apres)
        return "environ" if approche else self.nuance_imposee

    @cached_property
    def pluriel(self) -> re.Match[str] | None:
        return mots.PLURIEL.match(self.apres)

    @property
    def denombre(self) -> bool:
        """Whether it is told as how many there are, and so names nothing."""
        return bool(self.pluriel or mots.DENOMBREMENT.search(self.avant))

    @property
    def explique(self) -> bool:
        """Whether it stands after the answer proper, where the method is told."""
        explication = "\n\n" in self.texte.net[: self.debut]
        return explication and not mots.DENOMBREMENT.search(self.avant)

    @property
    def borne(self) -> int:
        """1 if the truth is said to be above it, -1 below, or else 0."""
        return {"plus": 1, "moins": -1}.get(self.nuance, 0)

    @property
    def palmares(self) -> bool:
        """`top 5`, `les 5 premiers`, `the three largest`."""
        designe = mots.DETERMINANT.search(self.avant) and mots.SUPERLATIF.search(self.apres)
        classe = mots.PALMARES_AVANT.search(self.avant) or mots.PALMARES_APRES.match(self.apres)
        return not self.unite and bool(designe or classe)

    @cached_property
    def signe(self) -> str:
        """The sign written against the number. A dash between two words or numbers is not one."""
        if "-" in self.texte.net[self.debut : self.fin][:2]:
            return "-"
        amont = self.texte.net[max(0, self.debut - 8) : self.debut]
        signe = re.search(r"(?:^|[^\w%€§])([+-])$|(?:\b(?:de|of|soit)|[:(=|]) ?([+-]) $", amont)
        return (signe[1] or signe[2]) if signe else ""

    def vaut(self, valeur: float) -> bool:
        return any(abs(lue - abs(valeur)) <= 1e-12 * lue for lue, _ in self.lectures)


def lire_nombres(texte: TexteLu) -> list[NombreEcrit]:
    """Reads what is left of `texte`: its dates must already be hidden."""
    nombres: list[NombreEcrit] = []
    for nombre in sorted([*_en_lettres(texte), *_en_chiffres(texte)], key=lambda n: n.debut):
        if not nombres or nombre.debut >= nombres[-1].fin:
            nombres.append(nombre)
    for gauche, droit in pairwise([*nombres]):
        # `près de trois sur quatre` is a rate, where `trois sur quatre` may count rows.
        sur = mots.SUR.fullmatch(texte.reste, gauche.fin, droit.debut)
        if sur and gauche.nu and gauche.nuance and 0 < gauche.valeur < droit.valeur <= 100:
            gauche.lectures = [ValeurLue(gauche.valeur / droit.valeur, 1)]
            gauche.unite, gauche.fin = "part", droit.fin
            nombres.remove(droit)
        if mots.FOURCHETTE.fullmatch(texte.net, gauche.fin, droit.debut):
            _partager(gauche, droit)
        if mots.CONTRE.fullmatch(texte.net, gauche.fin, droit.debut) and not droit.unite:
            droit.unite_de_mesure = droit.unite_de_mesure or gauche.unite_de_mesure
    # `CA (k€)` at the head of a table gives its scale to every number under it.
    for echelle in {_ECHELLES[nom] for nom in _ECHELLE_ANNONCEE.findall(texte.net)}:
        for nombre in (n for n in nombres if n.echelle == 1 and not n.unite):
            nombre.lectures += _multiplier(nombre.lectures, echelle)
    return nombres


def nombre_insere(texte: TexteLu, debut: int, fin: int, valeur: float) -> NombreEcrit:
    """The figure that code wrote within `debut:fin`, with the unit or scale that stands by it."""
    chiffres = _INSERE.search(texte.net, debut, fin)
    assert chiffres, "a formatted number has digits"
    pas = 1 if valeur == round(valeur) else 0.01
    nombre = NombreEcrit(texte, *chiffres.span(), [ValeurLue(abs(valeur), pas)])
    if devise := re.search(rf"(?:{_DEVISE_AVANT})$", texte.net[: nombre.debut]):
        nombre.debut, nombre.unite = devise.start(), "monnaie"
    return _completer(nombre)


def _partager(gauche: NombreEcrit, droit: NombreEcrit) -> None:
    """`entre 1,2 et 1,9 M€` writes its scale and unit once."""
    gauche.en_fourchette = droit.en_fourchette = True
    if not gauche.unite and gauche.echelle == 1:
        if droit.echelle > 1:
            gauche.lectures += _multiplier(gauche.lectures, droit.echelle)
        if droit.unite == "%" and gauche.valeur <= 100:
            gauche.unite = "%"
    if mots.ENTRE.search(gauche.avant):
        gauche.nuance_imposee, droit.nuance_imposee = "plus", "moins"


def _multiplier(lectures: list[ValeurLue], echelle: float) -> list[ValeurLue]:
    return [ValeurLue(valeur * echelle, pas * echelle) for valeur, pas in lectures]


def _en_chiffres(texte: TexteLu) -> Iterator[NombreEcrit]:
    for trouve in _CHIFFRES.finditer(texte.reste):
        debut, fin = trouve.span()
        if trouve["heure"]:
            heures, minutes = re.split(r"\D+", trouve[0], maxsplit=1)
            duree = ValeurLue(int(heures) + int(minutes[:2]) / 60, 1 / 60)
            nombre = NombreEcrit(texte, debut, fin, [duree], code=f"{heures:0>2}:{minutes}")
            nombre.unite_de_mesure = unite_de_mesure("h")
            yield nombre
        elif trouve["code"]:
            yield NombreEcrit(texte, debut, fin, [], code=trouve[0])
        elif trouve["nombre"]:
            nombre = NombreEcrit(texte, debut, fin, _lectures(trouve["nombre"]))
            sigle = re.search(r"\b(?!top|flop)[a-z]{1,5}-$", texte.reste[max(0, debut - 7) : debut])
            if sigle and texte.extrait(debut - len(sigle[0]), debut).isupper():
                nombre.debut -= len(sigle[0])
                nombre.code = sigle[0] + trouve[0]
            elif trouve["prefixe"]:
                nombre.unite = "fois" if trouve["prefixe"] == "x" else "monnaie"
            yield _completer(nombre)


def _lectures(chiffres: str) -> list[ValeurLue]:
    mantisse, _, exposant = chiffres.partition("e")
    if len(mantisse) > 60:
        return []
    formes = []
    for milliers, virgule in (",.", ".,"):
        forme = rf"(\d*|[1-9]\d{{0,2}}(?:[ '_{milliers}]\d{{2,3}})*[ '_{milliers}]\d{{3}})"
        if trouve := re.fullmatch(rf"{forme}(?:[{virgule}](\d+))?", mantisse):
            entier, decimales = re.sub(r"\D", "", trouve[1]), trouve[2] or ""
            puissance = int(exposant or 0) - len(decimales)
            formes.append(ValeurLue(float(f"{entier}{decimales}e{puissance}"), 10.0**puissance))
    return sorted(set(formes), reverse=True)


def _completer(nombre: NombreEcrit) -> NombreEcrit:
    """Takes in the scale and the unit that follow."""
    suite = _SUFFIXE.match(nombre.texte.reste, nombre.fin)
    assert suite, "every part of the pattern is optional"
    if nombre.code:
        return nombre
    if suite["demi"] or suite["puis_demi"]:
        demi = nombre.echelle / 2
        nombre.lectures = [ValeurLue(valeur + demi, demi / 5) for valeur, _ in nombre.lectures]
    if suite["echelle"]:
        nombre.echelle = _ECHELLES[suite["echelle"]]
        sans_echelle = nombre.lectures
        nombre.lectures = _multiplier(nombre.lectures, nombre.echelle)
        # A lone small letter may be metres, minutes or grams.
        ecrite = nombre.texte.extrait(*suite.span("echelle"))
        if ecrite in ("m", "mn", "g") and not (nombre.unite or suite["monnaie"]):
            nombre.lectures, nombre.echelle = nombre.lectures + sans_echelle, 1
    if suite[0].endswith("‰") or suite["centimes"]:
        nombre.lectures = _multiplier(nombre.lectures, 0.01 if suite["centimes"] else 0.1)
    nombre.unite = _UNITES.get(str(suite.lastgroup), nombre.unite)
    nombre.fin = suite.end()
    return nombre


def _en_lettres(texte: TexteLu) -> Iterator[NombreEcrit]:
    for trouve in _LETTRES.finditer(texte.reste):
        debut, fin = trouve.span()
        contexte = f"{texte.avant(debut)}@{texte.apres(debut)}"
        if _FAUX_AMIS.search(contexte):
            continue
        nombre = NombreEcrit(texte, debut, fin, [], en_lettres=True)
        if not trouve["entier"]:
            yield _expression(nombre, trouve)
            continue
        valeur, nombre.echelle = valeur_en_lettres(trouve["entier"])
        nombre.lectures = [ValeurLue(valeur, nombre.echelle)]
        _completer(nombre)
        seul = not texte.bornes_de_phrase(debut)[0] and _UN_SEUL.search(contexte)
        if trouve[0] not in _ARTICLES or nombre.unite in ("%", "monnaie") or seul:
            yield nombre


def _expression(nombre: NombreEcrit, trouve: re.Match[str]) -> NombreEcrit:
    """Fractions, multiples and round quantities."""
    if trouve["multiple"]:
        nombre.unite = "fois"
        nombre.lectures = [ValeurLue(_MULTIPLES[trouve["multiple"][:2]], 1)]
    elif trouve["paquet"]:
        valeur = (PAQUETS | ECHELLES)[trouve["paquet"]] / (2 if trouve["demie"] else 1)
        nombre.lectures, nombre.nuance_imposee = [ValeurLue(valeur, 1)], "environ"
    elif not trouve["vague"]:  # `des milliers` has no value, so nothing supports it.
        sur = trouve["sur"] or ""
        dessous = int(sur) if sur.isdigit() else valeur_en_lettres(sur)[0]
        dessous = PARTS.get(trouve["part"], dessous)
        part = (valeur_en_lettres(trouve["dessus"] or "")[0] or 1) / (dessous or 1)
        nombre.lectures = [ValeurLue(part * ECHELLES.get(trouve["de"], 1), 1)]
        nombre.unite, nombre.nuance_imposee = ("", "environ") if trouve["de"] else ("part", "")
    return nombre
