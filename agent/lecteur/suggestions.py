"""Questions to offer. Each one is read before it is offered, so that it really has an answer."""

from collections.abc import Iterable, Iterator
from itertools import islice

from agent.connaissance import Connaissance
from agent.indicateurs import Demande, calendrier
from agent.indicateurs.budgets import budgets_de
from agent.indicateurs.demande import ECART, Periode
from agent.indicateurs.enonce import enoncer, mesures_de
from agent.indicateurs.expressions import noms_lus
from agent.indicateurs.termes import choisir_axe
from agent.lecteur.faits import mesures_principales, table_centrale
from agent.lecteur.lecture import Lecteur
from agent.lecteur.liens import dernier_jour
from agent.lecteur.notions import document_de
from data.environnement import aujourdhui
from data.langue import _, langue_courante

EXEMPLES, SUITES = 6, 3
_ESSAIS = 14
_VALEURS_LISIBLES = 15


def _comprises(
    lecteur: Lecteur, questions: Iterable[str], precedente: Demande | None, nombre: int
) -> list[str]:
    """The first of `questions` that are understood, each with a meaning of its own."""
    lues: dict[str, str] = {}
    for question in islice(questions, _ESSAIS):
        if (demande := lecteur.lire_surement(question, precedente)) not in (None, precedente):
            lues.setdefault(repr(demande), question)
        if len(lues) == nombre:
            break
    return [*lues.values()]


def exemples(lecteur: Lecteur) -> list[str]:
    """For an empty page: the catalogue's own, or else some that the data suggests."""
    connaissance = lecteur.connaissance

    def produire() -> list[str]:
        questions = (enoncer(connaissance, demande) for demande in _demandes_types(connaissance))
        return _comprises(lecteur, questions, None, EXEMPLES)

    ecrits = connaissance.catalogue.exemples.courants()
    return ecrits or connaissance.retenir(("exemples", langue_courante()), produire)


def axes_parlants(connaissance: Connaissance, table: str) -> list[str]:
    """Those that a figure of the table can be split by, the ones with a few values first."""
    axes = {
        nom: connaissance.vu(axe).distinctes
        for nom, axe in connaissance.catalogue.axes.items()
        if axe.colonne and not axe.temporel and axe.role in ("", "categorie", "identifiant")
        if (axe.table != table if axe.entite else axe.role != "identifiant")
        if connaissance.graphe.mene_a_une_ligne(table, axe.table)
        if connaissance.profil(axe.table).part_vide(axe.colonne) < 0.2
    }
    variables = (nom for nom in axes if axes[nom] != 1)
    return sorted(variables, key=lambda nom: not 3 <= axes[nom] <= _VALEURS_LISIBLES)


def _demandes_types(connaissance: Connaissance) -> Iterator[Demande]:
    catalogue, table = connaissance.catalogue, table_centrale(connaissance, ())
    principaux, toutes = mesures_principales(catalogue), catalogue.mesures.items()
    siennes = [nom for nom, m in toutes if m.table == table and m.expression != "COUNT(*)"]
    lignes, document = catalogue.decompte(table), document_de(connaissance, table)
    decompte = [f"compte({lignes}, {document})" if document else lignes] if lignes else []
    mesures = sorted(siennes, key=lambda nom: nom not in principaux)
    if not (mesures := [*mesures[:1], *decompte, *mesures[1:4]]):
        return
    axes = axes_parlants(connaissance, table)
    tailles = {nom: connaissance.vu(catalogue.axes[nom]).distinctes for nom in axes}
    nombreux = [nom for nom in axes if tailles[nom] > _VALEURS_LISIBLES]
    premiere = Demande(mesures=mesures[:1])
    yield premiere.avec(axes=axes[:1])
    for budget in [b for b in budgets_de(connaissance) if b.realise == mesures[0]][:1]:
        yield premiere.avec(contre=[budget.nom])
    date = catalogue.axes.get(catalogue.mesures[siennes[0] if siennes else str(lignes)].date)
    # In a register of people, salaries by month would be by month of hire: not a first question.
    registre = bool(date and date.role == "entree")
    if date and not registre and (bornes := connaissance.couverture(date)):
        annee = min(bornes[1], aujourdhui()).year
        cette, passee = (calendrier.exercice(a, 1) for a in (annee, annee - 1))
        mois = ":mois" if "mois" in catalogue.axes else "mois"
        mensuelle = premiere.avec(axes=[mois], periodes=[cette])
        yield premiere.avec(axes=["annee"]) if date.type == "annee" else mensuelle
        if bornes[0].year < annee:
            yield premiere.avec(axes=axes[1:2], periodes=[passee, cette], comparaison=ECART)
    for axe in nombreux[: 0 if registre else 1]:
        yield premiere.avec(axes=[axe], ordre="desc", limite=10)
    for rang, mesure in enumerate(mesures[1:], start=1):
        yield Demande(mesures=[mesure], axes=axes[rang % len(axes) :][:1] if axes else [])
    yield from (premiere.avec(axes=[axe]) for axe in axes[1:5])
    yield from (Demande(mesures=[mesure]) for mesure in mesures)


def suggerer(lecteur: Lecteur, demande: Demande | None) -> list[str]:
    """Follow-ups to a result; with none, first questions."""
    if not demande or not demande.mesures:
        return exemples(lecteur)[:SUITES]
    return _comprises(lecteur, _suites(lecteur.connaissance, demande), demande, SUITES)


def _suites(connaissance: Connaissance, demande: Demande) -> Iterator[str]:
    noms = noms_lus(mesures_de(connaissance, demande)[0])
    lue = next(filter(None, map(connaissance.catalogue.mesures.get, noms)), None)
    if not lue:
        return
    cites = {*demande.axes, *(filtre.axe for filtre in demande.filtres)}
    libres = (a for a in axes_parlants(connaissance, lue.table) if a not in cites)
    libelles = (choisir_axe(connaissance, axe).libelle for axe in libres)
    questions = [_("Et par {axe} ?").format(axe=libelle) for libelle in libelles]
    yield from questions[:1]
    budgets = [b.nom for b in budgets_de(connaissance) if [b.realise] == demande.mesures]
    if budgets and not demande.contre and demande.comparaison in (None, ECART):
        yield _("Et vs {budget} ?").format(budget=budgets[0])
    if lue.date and len(demande.periodes) < 2:
        periode = next(iter(demande.periodes), Periode())
        derniere = min(dernier_jour(connaissance), aujourdhui()).year
        annee = periode.debut.year - 1 if periode.debut else derniere
        if not demande.periodes or calendrier.grain_de(periode) == "annee":
            yield _("Et en {annee} ?").format(annee=annee)
        yield _("Et par {axe} ?").format(axe=_("mois"))
    yield from questions[1:]
