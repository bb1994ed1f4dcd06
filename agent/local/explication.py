"""States what was understood: definitions, filters, exact dates, and what to beware of."""

from collections.abc import Iterator

from agent.connaissance import Connaissance
from agent.indicateurs import Calcul, calendrier
from agent.indicateurs.compilation import axes_du_total
from agent.indicateurs.entetes import majuscule
from agent.indicateurs.plan import ECART, VARIATION, Plan
from agent.indicateurs.termes import MesureChoisie, au_pluriel, choisir_axe, date_de_la_table
from agent.local.tournures import dire_seuil, situer_filtre
from agent.local.verdicts import Comprise
from data.catalogue.expressions import alias_de, colonnes_lues, valeurs_exigees
from data.environnement import aujourdhui
from data.formats import formater_liste
from data.langue import _


def expliquer(plan: Plan, comprise: Comprise) -> str:
    phrases = [*_definitions(plan), *_perimetre(plan), *_periodes(plan), *_calculs(plan)]
    if comprise.suite:
        phrases.append(_suite(comprise))
    return " ".join(dict.fromkeys([*phrases, *comprise.remarques]))


def expliquer_certifiee(connaissance: Connaissance, calcul: Calcul) -> str:
    question = connaissance.catalogue.questions[calcul.demande.question_certifiee]
    phrases = [_("Question certifiée : sa requête a été relue."), str(question.description)]
    if masquees := calcul.execution.resultat["colonnes_masquees"]:
        phrases.append(
            _("Colonnes masquées, laissées vides : {noms}.").format(noms=formater_liste(masquees))
        )
    return " ".join(filter(None, phrases))


def _suite(comprise: Comprise) -> str:
    parties = {
        "mesures": _("la mesure"),
        "axes": _("le découpage"),
        "filtres": _("les filtres"),
        "periodes": _("la période"),
        "seuils": _("le seuil"),
        "limite": _("le classement"),
    }
    gardees = [texte for champ, texte in parties.items() if champ in comprise.gardes]
    if not gardees:
        return _("Cette question prolonge la précédente.")
    return _("Repris de la question précédente : {parties}.").format(
        parties=formater_liste(gardees)
    )


def _definitions(plan: Plan) -> Iterator[str]:
    for mesure in [] if plan.demande.detail else plan.mesures:
        definition = mesure.definition
        if definition.description:
            texte = str(definition.description)
            texte = texte[:1].lower() + texte[1:].rstrip(".")
        elif mesure.fonction:
            texte = _("calcul sur les lignes de {table}, cellules vides exclues").format(
                table=definition.table
            )
        else:
            texte = _("calcul sur les lignes de {table}").format(table=definition.table)
        yield _("{nom} : {valeur}").format(nom=majuscule(mesure.libelle), valeur=texte) + "."
    for mesure in plan.mesures:
        if plan.filtre_par_defaut(mesure):
            yield _filtre_d_office(plan, mesure)


def _filtre_d_office(plan: Plan, mesure: MesureChoisie) -> str:
    dialecte, filtre = plan.connaissance.structure.dialecte, mesure.definition.filtre
    valeurs, lues = valeurs_exigees(filtre, dialecte), colonnes_lues(filtre, dialecte)
    for axe in plan.connaissance.catalogue.axes.values():
        if valeurs and (alias_de(axe.table), axe.colonne) in lues:
            noms = formater_liste([_("« {mot} »").format(mot=axe.libelle_de(v)) for v in valeurs])
            return _("Filtre par défaut : {axe} {valeurs} uniquement.").format(
                axe=axe.libelle, valeurs=noms
            )
    return _("Le filtre par défaut de la mesure s'applique : {filtre}.").format(filtre=filtre)


def _perimetre(plan: Plan) -> Iterator[str]:
    demande, graphe = plan.demande, plan.connaissance.graphe
    filtres = [situer_filtre(plan, filtre) for filtre in demande.filtres]
    filtres += [dire_seuil(plan, seuil) for seuil in demande.seuils]
    if filtres:
        yield _("Filtres : {filtres}.").format(filtres=_(" ; ").join(filtres))
    if any(m.definition.filtre and not plan.filtre_par_defaut(m) for m in plan.mesures):
        yield _("La question remplace le filtre par défaut de la mesure.")
    if plan.axes and plan.mesures and not demande.detail:
        yield _("Une ligne par {axes}.").format(
            axes=formater_liste([a.libelle.lower() for a in plan.axes])
        )
    noms = [*demande.axes, *(filtre.axe for filtre in demande.filtres)]
    for axe in (choisir_axe(plan.connaissance, nom) for nom in noms):
        for mesure in plan.mesures:
            if axe.definition and not graphe.mene_a_une_ligne(
                mesure.definition.table, axe.definition.table
            ):
                yield _("Chaque ligne de « {table} » compte une seule fois par {axe}.").format(
                    table=mesure.definition.table, axe=axe.libelle.lower()
                )


def _periodes(plan: Plan) -> Iterator[str]:
    axes, jour = plan.connaissance.catalogue.axes, aujourdhui()
    dates = [mesure.definition.date for mesure in plan.mesures]
    dates = dates or [
        date_de_la_table(plan.connaissance, a.definition.table) for a in plan.axes if a.definition
    ]
    for periode in plan.demande.periodes:
        libelles = dict.fromkeys(
            str(axes[n].libelle).lower()
            for n in ([periode.axe] if periode.axe else dates)
            if n in axes
        )
        yield _("Période : {dates} ({axes}).").format(
            dates=calendrier.dates_exactes(periode), axes=formater_liste([*libelles])
        )
        if periode.debut and periode.fin and periode.debut <= jour < periode.fin:
            yield _("Attention : cette période n'est pas terminée, ses chiffres sont partiels.")
    if not plan.demande.periodes and any(dates):
        yield _("Toutes les dates sont prises en compte.")


def _calculs(plan: Plan) -> Iterator[str]:
    demande = plan.demande
    if demande.comparaison == "part" and not demande.cibles and (axes := axes_du_total(plan)):
        yield _("Les parts sont calculées au sein de chaque {axe}.").format(
            axe=axes[0].libelle.lower()
        )
    if demande.comparaison == VARIATION:
        yield _("Chaque variation se rapporte à la période qui précède.")
    if demande.comparaison == ECART:
        yield _("La variation est l'écart divisé par la valeur de référence.")
    groupe = plan.groupe or next((axe for axe in reversed(plan.axes) if not axe.temporel), None)
    if groupe and plan.table_des_absents:
        yield _("Les {choses} sans aucune ligne comptent pour zéro.").format(
            choses=au_pluriel(groupe)
        )
    elif (
        groupe
        and plan.mesures
        and not demande.detail
        and (demande.resume in ("moyenne", "mediane", "min") or demande.ordre == "asc")
    ):
        yield _("Les {choses} sans aucune ligne n'entrent pas dans le calcul.").format(
            choses=au_pluriel(groupe)
        )
