"""An answer cut into clauses, each with the labels and the figures that it holds."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.calculs import Cellule, Valeur
from garde_fous.reponse.dates import SANS_ANNEE, Intervalle
from garde_fous.reponse.dossier import Dossier
from garde_fous.reponse.mentions import mentions
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu
from garde_fous.reponse.texte import CACHE, FIGURE, TexteLu, racines
from garde_fous.reponse.verdict import Justification


class Repere(NamedTuple):
    """A label in the answer. Its axis is a column's name or, for a period, its order of length."""

    debut: int
    fin: int
    axe: str
    racines: tuple[str, ...] = ()
    periodes: tuple[Intervalle, ...] = ()

    @classmethod
    def dans_le_temps(cls, debut: int, fin: int, periodes: tuple[Intervalle, ...]) -> "Repere":
        return cls(debut, fin, str(bisect_right((32, 365), periodes[0].jours)), (), periodes)


def designees(reperes: Iterable[Repere], axe: ColonneDuResultat) -> set[int]:
    """The rows that these labels name in one column. A year names none of its months."""
    if axe.genre == "temps":
        lues = [lue for repere in reperes for lue in repere.periodes]
        return {
            ligne
            for ligne, periode in axe.periodes.items()
            if any(lue.jours <= periode.jours + 3 and lue.croise(periode) for lue in lues)
        }
    dits = {repere.racines for repere in reperes if repere.axe == axe.nom.lower()}
    return {ligne for ligne, cellule in axe.cellules.items() if racines(str(cellule)) in dits}


def lignes_nommees(reperes: Sequence[Repere], tableau: ResultatLu) -> set[int]:
    """Those that fit these labels on every axis for which there are some."""
    par_axe = [lignes for axe in tableau.axes if (lignes := designees(reperes, axe))]
    return set.intersection(*par_axe) if par_axe else set()


def nommee(cellule: Cellule, reperes: Sequence[Repere]) -> bool:
    colonne, ligne = cellule
    return any(ligne in designees(reperes, axe) for axe in colonne.tableau.axes)


def est_sien(repere: Repere, cellule: Cellule) -> bool:
    colonne, ligne = cellule
    if not repere.periodes:
        return repere.racines in colonne.noms_de(ligne).get(repere.axe, ())
    lendemains = colonne.tableau.requete.filtres.lendemains
    return any(lue in lendemains for lue in repere.periodes) or all(
        any(lue.croise(periode) for lue in repere.periodes for periode in periodes)
        for periodes in colonne.periodes_de(ligne)
    )


@dataclass(eq=False)
class Passage:
    """A sentence, or a run of its clauses."""

    lecture: "Lecture"
    debut: int
    fin: int

    def __contains__(self, position: int) -> bool:
        return self.debut <= position < self.fin

    @property
    def mots(self) -> str:
        return self.lecture.squelette[self.debut : self.fin]

    @cached_property
    def reperes(self) -> list[Repere]:
        return [repere for repere in self.lecture.reperes if repere.debut in self]

    @cached_property
    def figures(self) -> list[NombreEcrit]:
        return [figure for figure in self.lecture.figures if figure.debut in self]

    @cached_property
    def palmares(self) -> list[int]:
        """The length of each top that it speaks of: `les deux premières`, `these four`."""
        lus = mentions(self.lecture.texte.net[self.debut : self.fin]).nombres
        return [int(n.valeur) for n in lus if n.palmares or mots.DETERMINANT.search(n.avant)]

    @property
    def cellules(self) -> list[Cellule]:
        """Those that its figures were found to be, so far."""
        return [c for debut, c in sorted(self.lecture.cellules.items()) if debut in self]

    @property
    def calculee(self) -> bool:
        sources = (self.lecture.sources.get(figure.debut) for figure in self.figures)
        return any(source and source.origine == "calcul" for source in sources)

    @cached_property
    def propositions(self) -> list["Passage"]:
        """Labels in a list stay together, as in `A, B et C`."""
        squelette = self.lecture.squelette
        listes = {
            position
            for a, b in pairwise(self.reperes)
            if a.axe == b.axe
            and (lien := mots.LISTE.match(squelette, a.fin))
            and lien.end() == b.debut
            for position in range(a.fin, b.debut)
        }
        coupures = {c.start() for c in mots.PROPOSITION.finditer(squelette, self.debut, self.fin)}
        bornes = sorted({self.debut, self.fin} | coupures - listes)
        return [Passage(self.lecture, debut, fin) for debut, fin in pairwise(bornes)]


class Lecture:
    """One answer, as far as it has been read."""

    def __init__(
        self, texte: TexteLu, dossier: Dossier, reperes: list[Repere], figures: list[NombreEcrit]
    ) -> None:
        self.texte, self.dossier = texte, dossier
        self.reperes, self.figures = sorted(reperes), sorted(figures, key=lambda f: f.debut)
        # `Relais du Port` speaks of no shipping, whereas `en retard` may be a label and a name.
        self.sans_noms_propres = net = texte.net
        for debut, fin, *_ in reperes:
            texte.cacher(debut, fin)
            if not texte.extrait(debut, fin)[1:].islower():
                net = self.sans_noms_propres = net[:debut] + CACHE * (fin - debut) + net[fin:]
        self.sans_reperes = texte.reste
        for figure in figures:
            texte.cacher(figure.debut, figure.fin, FIGURE)
        # The words alone: `§` stands for each sign of a label, and `¤` for each of a figure.
        self.squelette = texte.reste
        self.entiere = Passage(self, 0, len(texte.net))
        # By a figure's position: the cells that have its value, then what it was found to be.
        self.egales: dict[int, list[Cellule]] = {}
        self.cellules: dict[int, Cellule] = {}
        self.sources: dict[int, Justification] = {}
        # Its typed arithmetic that was found again, which later figures may build on.
        self.calculs: list[tuple[str, Valeur]] = []
        self._phrases: dict[tuple[int, int], Passage] = {}

    def phrase(self, position: int) -> Passage:
        bornes = self.texte.bornes_de_phrase(position)
        return self._phrases.setdefault(bornes, Passage(self, *bornes))

    def proposition(self, position: int) -> Passage:
        return next(p for p in self.phrase(position).propositions if position in p)

    def avec_son_titre(self, position: int, mots_max: int) -> int:
        """Where its clause starts or, if that is only `: 12` or `, avec 12`, the one before."""
        proposition = self.proposition(position)
        courte = len(self.squelette[proposition.debut + 1 : position].split()) <= mots_max
        suite = courte and proposition.debut > self.phrase(position).debut
        return (self.proposition(proposition.debut - 1) if suite else proposition).debut

    def autour(self, nombre: NombreEcrit) -> tuple[str, str]:
        """The words of its clause before and after a figure, as far as the next ones."""
        proposition = self.proposition(nombre.debut)
        avant = self.squelette[proposition.debut : nombre.debut].rpartition(FIGURE)[2]
        return avant, self.squelette[nombre.fin : proposition.fin].partition(FIGURE)[0]

    def est_un_terme(self, repere: Repere) -> bool:
        """Whether something is set against that label: `que B`, `depuis 2024`, `hors Corse`."""
        avant = self.texte.avant(repere.debut)
        # `on` places a day, but compares with a month.
        sur = avant.endswith(" on ") and any(periode.jours > 1 for periode in repere.periodes)
        plage = repere.periodes and mots.PLAGE.match(self.texte.net, repere.fin)
        return sur or bool(mots.TERME.search(avant) and not plage)

    def plages(self, reperes: list[Repere]) -> list[Repere]:
        """The whole of each range that these labels make: `de juin à août`."""
        plages = []
        for a, b in pairwise(reperes):
            if a.periodes and b.periodes and mots.PLAGE.fullmatch(self.texte.net, a.fin, b.debut):
                bornes = [a.periodes[0].premier, b.periodes[0].dernier]
                if not (a.periodes[0].datee and b.periodes[0].datee):
                    bornes = [jour.replace(year=SANS_ANNEE) for jour in bornes]
                plages.append(a._replace(periodes=(Intervalle(*bornes),)))
        return plages

    def rythme(self, nombre: NombreEcrit) -> str | None:
        """The period that a figure is told for: `par mois`, `monthly`."""
        dit = mots.PAR_PERIODE.match(nombre.apres) or mots.RYTHME.search(self.autour(nombre)[0])
        return dit.lastgroup if dit else None

    def distance(self, repere: Repere, figure: NombreEcrit) -> tuple[int, bool, int]:
        """The breaks between them, then whether a preposition binds them, then the signs."""
        entre = self.squelette[min(repere.fin, figure.fin) : max(repere.debut, figure.debut)]
        liee = figure.fin <= repere.debut and mots.PENDANT.search(entre)
        return len(mots.PROPOSITION.findall(entre.strip(" :"))), not liee, len(entre)

    def sens(self, nombre: NombreEcrit) -> int:
        """1 for a figure told as a rise or as so much more, -1 for the opposite, or else 0."""
        avant, apres = self.autour(nombre)
        dits = [] if mots.NIVEAU.search(avant) else [*mots.SENS.finditer(avant)]
        dit = mots.SENS_APRES.match(apres) or (dits[-1] if dits else None)
        return 0 if not dit else -1 if dit["moins"] else 1
