"""What a typed query may be changed to without a word typed, and what each change takes with it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from agent.connaissance import Connaissance
from agent.indicateurs import Demande, calendrier, formules
from agent.indicateurs import expressions as x
from agent.indicateurs.budgets import budgets_de, choisir_le_budget
from agent.indicateurs.demande import (
    CONTRIBUTION,
    CUMUL,
    ECART,
    GRAINS,
    JOUR_SEMAINE,
    PART,
    PERIODE,
    VARIATION,
    Periode,
)
from agent.indicateurs.enonce import mesures_de
from agent.indicateurs.faces import periodes_comparees
from agent.indicateurs.libelles import Libelles
from agent.indicateurs.termes import choisir_axe
from data.catalogue import Axe, Mesure
from data.environnement import aujourdhui
from data.erreurs import Refus
from data.langue import _

_VARIANTES = ("moyenne", "mediane", "min", "max")
# How many of the latest are offered.
_RECENTES = {"annee": 6, "trimestre": 4, "mois": 12}
_ANNEE, _MOIS = "N-1", "M-1"
_RECULS = {_ANNEE: "annee", _MOIS: "mois"}
_COMPAREES = (ECART, VARIATION, CONTRIBUTION, PART, CUMUL)


@dataclass(frozen=True)
class Retouches:
    """Choices come as `{value: label}`, those of the demand first."""

    connaissance: Connaissance
    demande: Demande

    @cached_property
    def _lues(self) -> dict[str, Mesure]:
        mesures = self.connaissance.catalogue.mesures
        noms = (n for m in mesures_de(self.connaissance, self.demande) for n in x.noms_lus(m))
        return {nom: mesures[nom] for nom in noms if nom in mesures}

    @cached_property
    def _axes(self) -> dict[str, Axe]:
        """Those of which a row of the figure has a single value."""
        catalogue, unique = self.connaissance.catalogue, self.connaissance.graphe.mene_a_une_ligne
        noms = [n for m in mesures_de(self.connaissance, self.demande) for n in x.noms_lus(m)]
        cites = [catalogue.axes[n] for n in (*noms, *self.demande.axes) if n in catalogue.axes]
        tables = {m.table for m in self._lues.values()} or {axe.table for axe in cites[:1]}
        return {
            nom: axe
            for nom, axe in catalogue.axes.items()
            if axe.colonne and axe.role != "texte" and all(unique(t, axe.table) for t in tables)
        }

    @cached_property
    def date(self) -> str:
        """The axis that its period bears on."""
        noms = [
            *(p.axe for p in self.demande.periodes[-1:]),
            *(m.date for m in self._lues.values()),
        ]
        return next(filter(None, noms), "") or next(iter(self.dates()), "")

    def dates(self) -> dict[str, str]:
        return {nom: str(axe.libelle) for nom, axe in self._axes.items() if axe.temporel}

    def mesures(self) -> dict[str, str]:
        mesures, libelles = self.connaissance.catalogue.mesures, Libelles(self.connaissance)
        variantes = (f"{n}:{v}" for n, m in self._lues.items() if m.variantes for v in _VARIANTES)
        offertes = [*self.demande.mesures, *mesures, *variantes]
        return self._sans_doublon(
            {nom: libelles.mesure(formules.lire(nom, mesures)) for nom in offertes},
            self.demande.mesures,
        )

    def axes(self) -> dict[str, str]:
        temps: list[str] = []
        if date := self.connaissance.catalogue.axes.get(self.date):
            plus_fin = "annee" if date.type == "annee" else date.precision
            grains = [*GRAINS[GRAINS.index(plus_fin) :], *[JOUR_SEMAINE] * (plus_fin == "jour")]
            propre = all(mesure.date == self.date for mesure in self._lues.values()) and self._lues
            temps = [f"{'' if propre else self.date}:{grain}" for grain in grains]
        noms = [*self.demande.axes, *(n for n, a in self._axes.items() if not a.temporel), *temps]
        return self._sans_doublon(
            {nom: choisir_axe(self.connaissance, nom).libelle for nom in noms}, self.demande.axes
        )

    def filtrables(self) -> dict[str, str]:
        """The axes whose values are few enough to be listed."""
        return {
            nom: str(axe.libelle)
            for nom, axe in self._axes.items()
            if not axe.temporel and self.connaissance.vu(axe).valeurs
        }

    def valeurs(self, nom: str, choisies: list[str]) -> dict[str, str]:
        axe = choisir_axe(self.connaissance, nom)
        vues: set[str] = set()
        if (definition := axe.definition) and not axe.grain:
            autres = {graphie for famille in definition.graphies.values() for graphie in famille}
            vues = self.connaissance.vu(definition).valeurs.keys() - autres
        valeurs = [*choisies, *sorted(vues, key=str.casefold)]
        return {valeur: axe.nommer(valeur) for valeur in valeurs}

    def couverture(self, date: str) -> Periode | None:
        bornes = self.connaissance.couverture(self.connaissance.catalogue.axes[date])
        return Periode(debut=bornes[0], fin=bornes[1]) if bornes else None

    def periodes(self, date: str) -> dict[Periode, str]:
        """The latest years, fiscal years, quarters and months that the data covers."""
        catalogue = self.connaissance.catalogue
        axe = catalogue.axes[date]
        if not (bornes := self.connaissance.couverture(axe)):
            return {}
        debut, fin = bornes[0], max(bornes[0], min(bornes[1], aujourdhui()))
        plus_fin = GRAINS.index("annee" if axe.type == "annee" else axe.precision)
        offertes = {}
        for grain in (grain for grain in _RECENTES if GRAINS.index(grain) >= plus_fin):
            depart = max(debut, calendrier.decaler(fin, grain, 1 - _RECENTES[grain]))
            for premier, dernier in reversed([*calendrier.unites_entre(depart, fin, grain)]):
                periode = Periode(debut=premier, fin=dernier)
                offertes[periode] = calendrier.nommer_periode(periode)
        if catalogue.debut_exercice > 1 and axe.type != "annee":
            for annee in range(fin.year + 1, fin.year - _RECENTES["annee"], -1):
                periode = calendrier.exercice(annee, catalogue.debut_exercice)
                if periode.debut and periode.fin and periode.debut <= fin and periode.fin >= debut:
                    offertes[periode] = _("exercice {annee}").format(annee=f"{annee - 1}-{annee}")
        return offertes

    def references(self, periode: Periode | None) -> dict[str, str]:
        """What a figure over that period may be set against."""
        if not self.demande.mesures or self.demande.detail:
            return {}
        mensuelle = periode and calendrier.grain_de(periode) == "mois"
        offertes = {_ANNEE: _("Comparer à l'année précédente")} if periode else {}
        offertes |= {_MOIS: _("Comparer au mois précédent")} if mensuelle else {}
        budgets = budgets_de(self.connaissance)
        noms = (budget.nom for budget in budgets if budget.realise in self._lues)
        return offertes | {nom: _("Comparer à « {nom} »").format(nom=nom) for nom in noms}

    def references_prises(self) -> set[str]:
        prises: set[str] = set()
        if self.demande.comparaison == ECART:
            sujet, *passees = periodes_comparees(self.demande)
            mois = calendrier.decaler_periode(sujet, "mois", -1)
            prises = {_MOIS if passee == mois else _ANNEE for passee in passees}
        for mesure, nom in product(self._lues, self.demande.contre):
            with suppress(Refus):
                prises.add(choisir_le_budget(self.connaissance, mesure, nom).nom)
        return prises

    def sur(self, date: str, periode: Periode | None, references: Sequence[str] = ()) -> Demande:
        comparaison = None if self.demande.comparaison == ECART else self.demande.comparaison
        contre = [nom for nom in references if nom not in _RECULS]
        comparaison = None if contre and comparaison != CUMUL else comparaison
        if periode is None:
            return self.avec(periodes=[], comparaison=comparaison, contre=contre)
        propre = self._lues and all(mesure.date == date for mesure in self._lues.values())
        periode = periode.model_copy(update={"axe": "" if propre else date})
        reculs = (grain for nom, grain in _RECULS.items() if nom in references)
        passees = [calendrier.decaler_periode(periode, grain, -1) for grain in reculs]
        return self.avec(
            periodes=[*passees, periode],
            comparaison=ECART if passees else comparaison,
            contre=contre,
        )

    def avec(self, **changements: object) -> Demande:
        """Drops what leant on a part now gone: a ranking with no axis, a trend with no time."""
        avant, demande = self.demande, self.demande.avec(**changements)
        if len(demande.periodes) < 2 and PERIODE not in self.connaissance.catalogue.axes:
            demande = demande.avec(axes=[nom for nom in demande.axes if nom != PERIODE])
        axes = demande.axes
        temps = any(choisir_axe(self.connaissance, nom).temporel for nom in axes)
        possibles = {ECART: True, PART: bool(axes), VARIATION: temps, CUMUL: temps}
        gardee = demande.mesures and possibles.get(demande.comparaison or "")
        comparaison = demande.comparaison if gardee else None
        partis = {*avant.mesures, *avant.axes} - {*demande.mesures, *axes}
        perimes = _COMPAREES * ((comparaison, demande.contre) != (avant.comparaison, avant.contre))
        limite = demande.limite if axes else None
        classee = limite or (axes and not avant.limite and not (temps and axes != avant.axes))
        return demande.avec(
            comparaison=comparaison,
            limite=limite,
            limite_par=demande.limite_par if limite and demande.limite_par in axes else "",
            ordre=(demande.ordre or ("desc" if limite else None)) if classee else None,
            trier_par="" if demande.trier_par in (*partis, *perimes) else demande.trier_par,
            seuils=[s for s in demande.seuils if s.par_ligne or (axes and s.mesure not in perimes)],
        )

    @staticmethod
    def _sans_doublon(libelles: dict[str, str], gardes: list[str]) -> dict[str, str]:
        """`mois` and `:mois` are one choice."""
        pris = {libelles[nom] for nom in gardes}
        return {nom: texte for nom, texte in libelles.items() if nom in gardes or texte not in pris}
