"""Puts together what a question measures: its figures, and the tests on them."""

from dataclasses import dataclass, replace
from functools import reduce

from agent.indicateurs import expressions as x
from agent.indicateurs.calendrier import UN_JOUR
from agent.indicateurs.demande import Demande, Periode
from agent.indicateurs.enonce import mesures_de
from agent.lecteur import dates, durees, faits
from agent.lecteur.axes import Axes
from agent.lecteur.budgets import mesure_sous_entendue
from agent.lecteur.criteres import proprietaire
from agent.lecteur.decomptes import a_peu_de_valeurs
from agent.lecteur.filtres import FiltreLu
from agent.lecteur.fonctions import appliquer_les_fonctions
from agent.lecteur.grandeurs import FONCTIONS, Grandeur, face_a_face
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.mesures import dater, lire_mesures, mesures_sous_entendues
from agent.lecteur.phrase import Impasse, Phrase
from agent.lecteur.taux import lire_taux
from data.catalogue.lexique import concepts_de, natures_de


@dataclass(frozen=True)
class CadreLu:
    """What is known of a question before its measures are read."""

    axes: Axes
    table: str
    filtres: list[FiltreLu]
    tests: list[x.Operation]
    periodes: list[Periode]
    # The demand that it follows up.
    base: Demande | None
    # A period or a series will date its figures.
    datee: bool


def mesurer(phrase: Phrase, cadre: CadreLu) -> tuple[list[Grandeur], CadreLu]:
    """A share takes its filters from the frame, and `aucun` adds tests to it."""
    axes, absence = cadre.axes, bool(phrase.prendre_tous("aucun", "nouveau"))
    groupe = proprietaire(phrase, axes)
    # `Ont au moins une commande chaque année` asks for those that have one in all of them.
    suites = [lien.sens for lien in phrase.tous("avec", ">=", "chaque")]
    phrase.douter(0.4 * (bool(groupe) and "chaque" in suites[1:]))
    compte = _compte_des_groupes(phrase, axes) if cadre.tests or absence else RIEN
    groupe = compte or groupe
    if absence and groupe.est("axe"):
        tables, sauf = (a.table for a in phrase.liens), groupe.table * phrase.axe(groupe).entite
        cadre = replace(cadre, table=faits.table_centrale(phrase.connaissance, tables, sauf=sauf))
    grandeurs, cadre = _grandeurs(phrase, cadre, absence=absence)
    if absence:
        mesure = phrase.mesure_de(grandeurs[0].formule) if grandeurs else None
        # A row that has no figure has an empty cell.
        ligne = phrase.est_une_ligne(groupe) and phrase.axe(groupe).entite
        ligne |= phrase.dit("nouveau") and phrase.est_une_ligne(groupe)
        # Where a date says when they joined, that is what makes them new.
        arrivee = phrase.dit("nouveau") and _a_une_date_d_arrivee(phrase, groupe)
        phrase.douter(0.3 * (arrivee or (phrase.dit("nouveau") and bool(axes.groupes))))
        if not (groupe and grandeurs) or (ligne and mesure and mesure.table == groupe.table):
            raise Impasse
        tests = _absence(phrase, grandeurs.pop(0).formule, cadre.periodes)
        periodes = cadre.periodes * (len(tests) == 1)
        cadre = replace(cadre, tests=[*cadre.tests, *tests], periodes=periodes)
    testees = [test.gauche for test in cadre.tests]
    grandeurs = [grandeur for grandeur in grandeurs if grandeur.formule not in testees]
    if not compte:
        return grandeurs, cadre
    if any(not grandeur.liens[0].vague for grandeur in grandeurs if grandeur.liens):
        raise Impasse
    nombre = _compter(phrase, compte, cadre.tests, absence=absence)
    return [Grandeur(nombre)], replace(cadre, tests=[])


def _a_une_date_d_arrivee(phrase: Phrase, groupe: Lien) -> bool:
    inscrits = phrase.est_une_entite(groupe) and dates.date_propre(phrase, groupe.table)
    return bool(inscrits or phrase.catalogue.axe_de_role(groupe.table, "entree"))


def _compte_des_groupes(phrase: Phrase, axes: Axes) -> Lien:
    """The axis of `combien de clients ont plus de…`, or of `quel % des clients…`."""
    liens = axes.comptes or axes.noms * phrase.dit("part")
    if axes.sujet or not liens:
        return RIEN
    phrase.prendre_tous("compte")
    return (axes.comptes or axes.noms).pop(0)


def _compter(
    phrase: Phrase, groupe: Lien, tests: list[x.Operation], *, absence: bool
) -> x.Expression:
    phrase.douter(0.2 * a_peu_de_valeurs(phrase, groupe))
    nombre = x.Agregat("compte", reduce(lambda a, b: x.Operation("and", a, b), tests), groupe.nom)
    if not phrase.prendre_tous("part"):
        return nombre
    actifs = x.Agregat("compte", x.Nom(x.noms_lus(tests[0].gauche)[0]), groupe.nom)
    tous = x.Agregat("compte", x.Nom(groupe.nom))
    return x.Operation("pourcent", nombre, tous if absence else actifs)


def _grandeurs(phrase: Phrase, cadre: CadreLu, *, absence: bool) -> tuple[list[Grandeur], CadreLu]:
    axes, table, base, filtres = cadre.axes, cadre.table, cadre.base, cadre.filtres
    grandeurs = lire_mesures(phrase, axes, table, datee=cadre.datee)
    if not grandeurs and base and phrase.premier(*FONCTIONS, "part", "taux"):
        grandeurs = [Grandeur(_sans_fonction(m)) for m in mesures_de(phrase.connaissance, base)[:1]]
    if not (grandeurs or base) and phrase.dit("reference"):
        grandeurs = [Grandeur(mesure_sous_entendue(phrase))]
    heritee = base and (filtres or not axes.noms) and not phrase.premier("date", "souvent")
    # `Par année d'arrivée` dates the same figure in another way.
    if base and not grandeurs and phrase.avant(phrase.premier("date")) in axes.groupes:
        grandeurs = [*map(Grandeur, mesures_de(phrase.connaissance, base))]
    if base and not grandeurs and phrase.jetons[0].mot in ("pour", "for", "only", "uniquement"):
        heritee = True
        grandeurs = [*map(Grandeur, mesures_de(phrase.connaissance, base))] * phrase.dit("date")
    # Where `CA` picks the rows that are sales, it still asks for their amount.
    ventes = (f for f in filtres if not phrase.precede_de(f.lien, "chez", "in", "aux"))
    if not (grandeurs or base) and any(phrase.concepts(f.lien) == {"ca"} for f in ventes):
        grandeurs = [Grandeur(faits.montant(phrase, table))]
    taux = phrase.premier("taux", "part") and not axes.noms
    chronologique = phrase.dit("recent", "ancien")
    if not (grandeurs or heritee or taux or chronologique) and (absence or not cadre.tests):
        grandeurs = mesures_sous_entendues(phrase, axes, table, datee=cadre.datee)
    reclasse = base and base.axes and (base.limite or not grandeurs)
    classe = bool(axes.sujet or phrase.dit("top", "qui") or reclasse)
    grandeurs = appliquer_les_fonctions(phrase, face_a_face(phrase, grandeurs), axes, classe=classe)
    if not (cadre.tests or absence):
        grandeurs, filtres = lire_taux(phrase, grandeurs, filtres, table)
    cadree = filtres or axes.groupes or cadre.datee
    if cadree and not (grandeurs or cadre.tests or base or chronologique):
        grandeurs = _par_defaut(phrase, axes, table, filtres)
    converties = [
        Grandeur(durees.convertir(phrase, grandeur.formule, [*grandeur.liens]), grandeur.liens)
        for grandeur in dater(phrase, grandeurs, datee=cadre.datee)
    ]
    return converties, replace(cadre, filtres=filtres)


def _absence(phrase: Phrase, mesure: x.Expression, periodes: list[Periode]) -> list[x.Operation]:
    """`En 2025 mais plus rien en 2026`, `et rien depuis`, `nouveaux en 2026`."""
    zero = x.Nombre(0)
    if phrase.dit("nouveau", "auparavant", "ensuite"):
        if len(periodes) != 1 or not (debut := periodes[0].debut):
            raise Impasse
        phrase.prendre_tous("auparavant", "ensuite")
        fin = periodes[0].fin
        ensuite = Periode(debut=fin + UN_JOUR) if fin and phrase.dit("ensuite") else None
        periodes = [periodes[0], ensuite or Periode(fin=debut - UN_JOUR)]
    if len(periodes) != 2:
        return [x.Operation("=", mesure, zero)]
    avant, apres = (x.Si(mesure, x.Entre(periode.debut, periode.fin)) for periode in periodes)
    return [x.Operation(">", avant, zero), x.Operation("=", apres, zero)]


def _sans_fonction(formule: x.Expression) -> x.Expression:
    simple = isinstance(formule, x.Agregat) and formule.fonction != "compte"
    return formule.valeur if simple and isinstance(formule, x.Agregat) else formule


def _par_defaut(phrase: Phrase, axes: Axes, table: str, filtres: list[FiltreLu]) -> list[Grandeur]:
    """Nothing says what to measure: `annulations par mois`, `répartition par canal`."""
    if axes.sujet:
        entite = phrase.est_une_entite(axes.sujet) and axes.sujet.table == table
        # Those that have a row without it are not those that have none.
        exclusif = any(isinstance(f.condition, x.Non) and f.lien.est("valeur") for f in filtres)
        phrase.douter(0.25 * (exclusif and not phrase.est_une_ligne(axes.sujet) and not entite))
        testees = [f.condition.gauche for f in filtres if isinstance(f.condition, x.Operation)]
        return [*map(Grandeur, testees or [faits.decompte(phrase, table)] * (not entite))]
    argent = any(faits.est_monetaire(m) for m in phrase.catalogue.mesures.values())
    nommes = any(
        f.lien is phrase.liens[0] or phrase.avant(f.lien).est("repartition", "tendance")
        for f in filtres
    )
    # `Commande 123` says nothing of what to measure.
    phrase.douter(0.2 * any(f.lien.est("axe") for f in filtres if not axes.groupes), "suppose")
    # `Annulations` are counted, but `impayés` and `honoraires` are sums of money.
    dits = phrase.concepts(*(filtre.lien for filtre in filtres))
    somme = "impaye" in dits or "montants" in natures_de(dits) or faits.est_comptable(phrase, table)
    somme |= (
        bool(concepts_de(table) & {"depense", "cout", "note_frais"}) and "annulation" not in dits
    )
    # So are people, and the rows that a `motif` explains.
    motifs = any(faits.est_un_motif(phrase, groupe) for groupe in axes.groupes if groupe.est("axe"))
    comptes = faits.est_du_personnel(phrase, table) or ((nommes or motifs) and not somme)
    nomme = phrase.catalogue.mesure_par_defaut or somme
    doute = 0.2 if comptes else 0.12 if phrase.dit("ecart") else 0.02 if nomme else 0.08
    if argent and phrase.supposer((doute, True), (0.03 if comptes else 0.2, False)):
        return [Grandeur(faits.montant(phrase, table))]
    phrase.douter(0.1 * (not argent and not comptes), "suppose")
    return [Grandeur(faits.decompte(phrase, table))]
