"""The phrases that answers and explanations are made of."""

from babel.lists import format_list

from agent.colonnes import ecrire_cellule, est_un_nombre
from agent.indicateurs import Calcul, calendrier
from agent.indicateurs.demande import Filtre, Periode, Seuil
from agent.indicateurs.entetes import majuscule
from agent.indicateurs.plan import ECART, VARIATION, Plan
from agent.indicateurs.termes import (
    MesureChoisie,
    au_pluriel,
    choisir_axe,
    choisir_mesure,
    libelle_du_compte,
)
from data.formats import formater_liste, formater_nombre, locale_courante
from data.langue import N_, _, langue_courante
from data.texte import plier

_FONCTIONS = {
    "somme": N_("le total de « {mesure} »"),
    "moyenne": N_("la moyenne de « {mesure} »"),
    "mediane": N_("la médiane de « {mesure} »"),
    "min": N_("le minimum de « {mesure} »"),
    "max": N_("le maximum de « {mesure} »"),
}
_OPERATEURS = {
    ">": N_("{sujet} dépasse {valeur}"),
    ">=": N_("{sujet} atteint au moins {valeur}"),
    "<": N_("{sujet} reste sous {valeur}"),
    "<=": N_("{sujet} ne dépasse pas {valeur}"),
    "=": N_("{sujet} est de {valeur}"),
}


def defini(libelle: str, feminin: bool = False) -> str:
    if plier(libelle[:1]) in tuple("aeiou"):
        return _("l'{nom}").format(nom=libelle)
    return (_("la {nom}") if feminin else _("le {nom}")).format(nom=libelle)


def sujet(mesure: MesureChoisie) -> str:
    if mesure.fonction:
        return _(_FONCTIONS[mesure.fonction]).format(mesure=mesure.definition.libelle)
    # A column's name has no known gender, hence no article.
    if mesure.argument and not mesure.libelle[:1].islower():
        return _("« {mot} »").format(mot=mesure.libelle)
    # English says `revenue is`, and `the number of orders is`.
    if langue_courante() == "en" and mesure.additive and mesure.definition.unite:
        return mesure.libelle
    return defini(mesure.libelle, mesure.definition.feminin)


def sujet_du_resume(plan: Plan) -> str:
    resume, groupe = plan.demande.resume, plan.groupe
    if groupe and resume == "compte":
        return f"{defini(libelle_du_compte(groupe))} {conditions(plan)}".strip()
    if groupe and resume == "pourcentage":
        return _("la part des {choses} {conditions}").format(
            choses=au_pluriel(groupe), conditions=conditions(plan)
        )
    if groupe and resume == "somme":
        return (
            _("{sujet} des {choses} {conditions}")
            .format(
                sujet=sujet(plan.mesures[0]), choses=au_pluriel(groupe), conditions=conditions(plan)
            )
            .strip()
        )
    libelle = str(plan.mesures[0].definition.libelle)
    if groupe:
        libelle = _("{mesure} par {axe}").format(mesure=libelle, axe=groupe.libelle)
    return _(_FONCTIONS[str(resume)]).format(mesure=libelle)


def conditions(plan: Plan) -> str:
    """`dont le chiffre d'affaires dépasse 5 000 €`."""
    textes = [dire_seuil(plan, seuil) for seuil in plan.seuils]
    return _("dont {conditions}").format(conditions=formater_liste(textes)) if textes else ""


def dire_seuil(plan: Plan, seuil: Seuil) -> str:
    if seuil.mesure in (ECART, VARIATION):
        nom = _("l'écart") if seuil.mesure == ECART else _("la variation")
        unite = plan.mesures[0].definition.unite if seuil.mesure == ECART else "%"
    else:
        mesure = choisir_mesure(plan.connaissance, seuil.mesure)
        colonne = _("« {mot} »").format(mot=mesure.definition.libelle)
        nom, unite = colonne if seuil.par_ligne else sujet(mesure), mesure.definition.unite
    return _(_OPERATEURS[seuil.operateur]).format(
        sujet=nom, valeur=formater_nombre(seuil.valeur, unite)
    )


def situer_filtre(plan: Plan, filtre: Filtre) -> str:
    """`à Lyon`, `hors Vélos`, `pour Fournisseur « Dupont »`."""
    axe = choisir_axe(plan.connaissance, filtre.axe)
    noms = [axe.nommer(valeur) for valeur in filtre.valeurs]
    if axe.definition and axe.definition.type == "booleen" and len(noms) == 1:
        vrai = (filtre.valeurs[0].lower() == "true") != filtre.exclure
        modele = _("quand « {axe} » est vrai") if vrai else _("quand « {axe} » n'est pas vrai")
        return modele.format(axe=axe.libelle)
    if filtre.exclure:
        return _("hors {valeurs}").format(valeurs=formater_liste(noms))
    valeurs = format_list(noms, "or", locale_courante())
    if axe.definition is None:
        return _("le {jour}").format(jour=valeurs)
    if axe.definition.tournure:
        return str(axe.definition.tournure).replace("{}", valeurs)
    return _("pour {axe} « {valeurs} »").format(axe=axe.libelle.lower(), valeurs=valeurs)


def situer_periode(plan: Plan, periode: Periode) -> str:
    texte = calendrier.situer_periode(periode)
    if not periode.axe:
        return texte
    return _("avec {date} {periode}").format(
        date=plan.connaissance.catalogue.axes[periode.axe].libelle, periode=texte
    )


def cadre(plan: Plan, *, filtres: bool = True, complet: bool = False) -> str:
    """The period and filters that open a sentence, less what its figures already name."""
    demande = plan.demande
    nommees = (demande.comparaison == ECART and not demande.cibles) or (
        plan.temps and len(demande.periodes) > 1
    )
    textes = []
    if demande.periodes and (complet or not nommees):
        textes.append(formater_liste([situer_periode(plan, p) for p in demande.periodes]))
    compares = {cible.axe for cible in demande.cibles} | {*demande.axes}
    textes += [
        situer_filtre(plan, filtre)
        for filtre in demande.filtres
        if filtres and (complet or filtre.exclure or filtre.axe not in compares)
    ]
    textes += [
        _("quand {condition}").format(condition=dire_seuil(plan, s))
        for s in demande.seuils
        if s.par_ligne
    ]
    return ", ".join(textes)


def dire_des_lignes(calcul: Calcul) -> str:
    """The first rows of a certified query, of which only the headers are known."""
    lignes = calcul.execution.resultat["lignes"]
    if not lignes:
        return _("Aucune ligne ne correspond à cette question.")
    if len(lignes) == 1:
        cellules = [
            _("{nom} : {valeur}").format(nom=entete.libelle, valeur=ecrire_cellule(valeur, entete))
            for entete, valeur in zip(calcul.entetes[:6], lignes[0], strict=False)
        ]
        return _(" ; ").join(cellules) + "."
    cites = formater_liste([_dire_une_ligne(calcul, ligne) for ligne in lignes[:3]])
    modele = _("la liste commence par {cites}") if lignes[3:] else _("la liste comprend {cites}")
    return majuscule(modele.format(cites=cites)) + "."


def _dire_une_ligne(calcul: Calcul, ligne: list[object]) -> str:
    """`client 55 (Lyon, 91 204 €)`."""
    cellules = [(v, e) for v, e in zip(ligne, calcul.entetes, strict=True) if v is not None][:4]
    if not cellules:
        return _("(non renseigné)")
    nom, *details = (ecrire_cellule(valeur, entete) for valeur, entete in cellules)
    if est_un_nombre(cellules[0][0]):
        nom = f"{cellules[0][1].libelle.lower()} {nom}"
    return f"{nom} ({', '.join(details)})" if details else nom
