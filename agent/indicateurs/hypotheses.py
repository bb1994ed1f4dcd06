"""What a figure takes for granted, said beside it: its column, its date, the rows left out."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from agent.indicateurs import calendrier
from agent.indicateurs import expressions as x
from agent.indicateurs.bloc import filtre_par_defaut
from agent.indicateurs.budgets import au_budget, budgets_de, tables_a_part
from agent.indicateurs.calcul import calculer
from agent.indicateurs.demande import ECART, VARIATION, Demande, Filtre
from agent.indicateurs.faces import Face, periodes_comparees
from agent.indicateurs.libelles import Libelles, majuscule
from agent.indicateurs.plan import Plan
from agent.indicateurs.typage import Feuille, feuilles_de
from audit.contexte import Contexte
from data.catalogue.expressions import colonnes_lues, valeurs_exigees
from data.environnement import aujourdhui
from data.erreurs import Refus
from data.formats import formater_date, formater_liste, formater_nombre
from data.langue import _, ngettext
from data.texte import plier


def dire_les_hypotheses(contexte: Contexte, plan: Plan, mots: Mapping[str, str]) -> str:
    """One line. `mots` are the question's own words for its measures."""
    prevues = {f for face in plan.faces if face.contre.budgets for f in _lues(plan, face.reference)}
    feuilles = [f for f in plan.feuilles if not f.groupe and f not in prevues]
    parties = [
        *(partie for feuille in feuilles for partie in _definition(plan, feuille, mots)),
        *(partie for feuille in feuilles for partie in _dates(plan, feuille)),
        *(partie for feuille in feuilles[:1] for partie in _annulees(contexte, plan, feuille)),
        *(partie for face in plan.faces for partie in _budgets(plan, face)),
        *filter(None, (_filtre_ecrit(plan, feuille) for feuille in feuilles)),
        *(
            _("sans additionner les valeurs de {axe}").format(axe=axe.libelle)
            for axe in plan.cloisons
        ),
    ]
    if plan.connaissance.source.politique.filtres_lignes:
        parties.append(_("sur les seules lignes ouvertes à votre rôle"))
    return majuscule(", ".join(dict.fromkeys(parties))) + "." if parties else ""


def _lues(plan: Plan, alias: str) -> list[Feuille]:
    return feuilles_de(plan.colonnes[alias].calcul)


def _budgets(plan: Plan, face: Face) -> Iterator[str]:
    """Where each budget was found, and which rows stand for the actuals."""
    libelles = Libelles(plan.connaissance)
    conditions = {c for feuille in _lues(plan, face.valeur) for c in feuille.portee.conditions}
    for budget in budgets_de(plan.connaissance):
        if (reelles := x.Parmi(budget.scenario, budget.reelles)) in conditions:
            yield libelles.condition(reelles)
    for budget in face.contre.budgets:
        table = plan.connaissance.catalogue.mesures[budget.mesure].table
        origine = libelles.mesure(au_budget(x.Nom(budget.realise), [budget]))
        if table in tables_a_part(plan.connaissance):
            origine = _("{mesure} dans {table}").format(mesure=origine, table=table)
        if origine != budget.nom:
            yield _("« {mot} »").format(mot=budget.nom) + f" = {origine}"


def _definition(plan: Plan, feuille: Feuille, mots: Mapping[str, str]) -> Iterator[str]:
    mesure, libelles = feuille.mesure, Libelles(plan.connaissance)
    nom = next((n for n, m in plan.connaissance.catalogue.mesures.items() if m is mesure), "")
    if feuille.decompte or not mesure.role:
        return
    if not feuille.nature:
        lues = dict.fromkeys(
            c
            for _table, c in colonnes_lues(mesure.expression, plan.connaissance.structure.dialecte)
        )
        parts = [colonne for colonne in lues if colonne != mesure.colonne]
        yield _("{mesure} recalculé à partir de {colonnes}").format(
            mesure=mesure.libelle, colonnes=formater_liste(parts)
        )
        return
    calcul = libelles.mesure(x.Agregat(feuille.nature, feuille.ligne or x.Nom(nom)))
    if not mesure.colonne and mesure.description:
        calcul = f"{calcul} ({mesure.description})"
    if mesure.une_fois_par:
        calcul = _("{mesure} compté une fois par {axe}").format(
            mesure=mesure.libelle, axe=libelles.terme(mesure.une_fois_par)
        )
    dit = mots.get(nom, "")
    if dit and plier(dit) != plier(str(mesure.libelle)):
        yield _("« {mot} »").format(mot=dit) + f" = {calcul}"
    elif not dit or mesure.une_fois_par or not mesure.colonne:
        yield calcul


def _dates(plan: Plan, feuille: Feuille) -> Iterator[str]:
    catalogue, libelles = plan.connaissance.catalogue, Libelles(plan.connaissance)
    periodes, table = plan.periodes_de(feuille), feuille.mesure.table
    if x.PRESENTS in feuille.portee.etats:
        entree, sortie = (
            libelles.terme(catalogue.axe_de_role(table, r) or "") for r in ("entree", "sortie")
        )
        fin = min([aujourdhui(), *(p.fin for p in periodes if p.fin)])
        jour = (
            _("à la fin de chaque période")
            if plan.temps
            else _("au {jour}").format(jour=formater_date(fin))
        )
        yield _("présents {quand} d'après {entree} et {sortie}").format(
            quand=jour, entree=entree, sortie=sortie
        )
    elif x.DERNIER in feuille.portee.etats:
        yield (
            _("à la dernière {date} de la période").format(date=libelles.terme(feuille.date))
            if periodes or plan.temps
            else _("à la dernière {date}").format(date=libelles.terme(feuille.date))
        )
    elif (
        feuille.portee.date
        or (feuille.date and any(not p.axe for p in periodes))
        or (plan.temps and not plan.temps.definition)
    ) and sum(axe.temporel for axe in catalogue.axes.values()) > 1:
        yield _("selon {date}").format(date=libelles.terme(feuille.date))


def _annulees(contexte: Contexte, plan: Plan, feuille: Feuille) -> Iterator[str]:
    """Counted by a query of their own, under the same filters and periods."""
    catalogue = plan.connaissance.catalogue
    for axe, valeurs in plan.exclusions(feuille).items():
        quoi = Libelles(plan.connaissance).condition(x.Parmi(axe, tuple(valeurs)))
        lignes = x.Nom(catalogue.decompte(feuille.mesure.table) or "")
        compte = Demande(
            mesures=[str(x.Selon(lignes, feuille.portee.date) if feuille.portee.date else lignes)],
            filtres=[*plan.demande.filtres, Filtre(axe=axe, valeurs=valeurs)],
            conditions=plan.demande.conditions,
            periodes=plan.demande.periodes,
        )
        nombre = None
        with suppress(Refus):
            calcul = calculer(contexte, plan.connaissance, compte, origine="echantillon")
            ((nombre,),) = calcul.execution.resultat["lignes"]
        if nombre is None:
            yield _("sans les lignes {quoi}").format(quoi=quoi)
        elif nombre:
            modele = ngettext("sans {nombre} ligne {quoi}", "sans {nombre} lignes {quoi}", nombre)
            dit = modele.format(nombre=formater_nombre(nombre), quoi=quoi)
            comparee = plan.demande.comparaison in (ECART, VARIATION)
            if comparee and len(periodes_comparees(plan.demande)) > 1:
                dit = _("{lignes} sur l'ensemble des périodes comparées").format(lignes=dit)
            yield dit


def _filtre_ecrit(plan: Plan, feuille: Feuille) -> str:
    if not (filtre := filtre_par_defaut(plan, feuille)):
        return ""
    connaissance = plan.connaissance
    dialecte = connaissance.structure.dialecte
    lues = {colonne for _table, colonne in colonnes_lues(filtre, dialecte)}
    axe = next(
        (nom for nom, axe in connaissance.catalogue.axes.items() if {axe.colonne} == lues), ""
    )
    valeurs = valeurs_exigees(filtre, dialecte)
    dit = (
        Libelles(connaissance).condition(x.Parmi(axe, valeurs))
        if axe and valeurs
        else f"({filtre})"
    )
    return _("seulement {quoi}").format(quoi=dit)


def expliquer(plan: Plan) -> list[str]:
    """The written definitions, and the exact dates."""
    phrases = [
        _("{colonne} : {valeur}").format(
            colonne=majuscule(str(f.mesure.libelle)), valeur=f.mesure.description
        )
        for f in plan.feuilles
        if f.mesure.description and not f.mesure.role and not (f.decompte and f.fonction)
    ]
    periodes = plan.demande.periodes
    if periodes:
        phrases.append(
            _("Période : {dates}.").format(
                dates=formater_liste([*map(calendrier.dates_exactes, periodes)])
            )
        )
    if any(p.debut and p.fin and p.debut <= aujourdhui() < p.fin for p in periodes):
        phrases.append(_("La période en cours n'est pas terminée."))
    axes = [axe.libelle for axe in plan.axes[: 0 if plan.demande.detail else None]]
    if axes:
        phrases.append(_("Une ligne par {axes}.").format(axes=formater_liste(axes)))
    if any(axe.definition and axe.definition.graphies for axe in plan.axes):
        phrases.append(_("Les graphies d'une même valeur sont réunies."))
    return [*dict.fromkeys(phrases)] or [_("Calcul sur toutes les dates.")]
