"""Rankings: which way, by what, and how many to keep."""

from agent.indicateurs import expressions as x
from agent.indicateurs import formules
from agent.indicateurs.demande import ECART, VARIATION, Demande
from agent.lecteur import faits
from agent.lecteur.axes import SUPERLATIFS, TEMPS, Axes
from agent.lecteur.budgets import cote_du_budget
from agent.lecteur.fonctions import grain_ou_axe
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.lexique import concepts_de

# How many `les meilleurs clients` are, when the question does not say.
_TETE = 10
_CROISSANTS = ("min", "flop", "rapide", "ancien")
_ECHECS = {"annulation", "retard", "depasse", "refus", "echec", "retour", "noshow", "absence"}
_ECHECS |= {"impaye", "abandon", "resiliation", "perdu", "defaut", "rebut", "litige"}
_SUCCES = {"gagne", "reussite", "conforme", "ponctuel", "respect", "validation", "resolution"}


def classer(phrase: Phrase, demande: Demande, axes: Axes, *, suite: bool) -> Demande:
    mots = phrase.prendre_tous(*SUPERLATIFS)
    ordonne = phrase.prendre_tous("rang", "croissant")
    nombre = _nombre(phrase, axes, mots, suite=suite)
    contribue = demande.comparaison == ECART and phrase.dit("contribution")
    if not (mots or ordonne or nombre or contribue):
        return demande
    if not demande.axes:
        raise Impasse
    # In `top 5 des moins chers`, the last word gives the direction.
    sens = next((mot for mot in reversed(mots) if not mot.est("top")), next(iter(mots), RIEN))
    herite = suite and not sens
    croissant = demande.ordre == "asc" if herite else _est_croissant(phrase, demande, sens)
    croissant = (croissant or phrase.dit("croissant")) != _est_negative(phrase, demande)
    demande = demande.avec(ordre="asc" if croissant else "desc")
    if demande.comparaison in (ECART, VARIATION) and sens.est("rapide", "lent"):
        demande = demande.avec(trier_par=VARIATION)
    if not (nombre or contribue) and (not mots or ordonne or not (axes.sujet or suite)):
        return demande
    sujet = axes.sujet
    pluriel = any(map(phrase.est_pluriel, [sujet] if sujet in phrase.liens else mots))
    limite = int(nombre.nombre) if nombre else (demande.limite or _TETE) if pluriel else 1
    if pluriel and not nombre:
        phrase.douter(0.1, "suppose")
    autres = [a for a in demande.axes if sujet and a != grain_ou_axe(phrase, sujet)]
    dans = autres[0] if autres and not demande.detail else demande.limite_par
    if dans and not phrase.dit("chaque"):
        dans = phrase.choisir((0, dans), (0.25, ""))
    return demande.avec(limite=limite, limite_par=dans)


def _est_negative(phrase: Phrase, demande: Demande) -> bool:
    """Where what goes out is stored below zero, the most of it is the lowest figure."""
    mesure = phrase.catalogue.mesures.get(next(iter(demande.mesures), ""))
    if not mesure or demande.comparaison or any(filtre.exclure for filtre in demande.filtres):
        return False
    return faits.est_negative(phrase, mesure)


def _nombre(phrase: Phrase, axes: Axes, mots: list[Lien], *, suite: bool) -> Lien:
    for nombre in phrase.libres("nombre"):
        avant, apres = phrase.avant(nombre), phrase.apres(nombre, "valeur")
        introduit = axes.sujet and axes.sujet.debut in (apres.debut, nombre.fin)
        attache = avant in mots or apres in mots
        # With nothing to rank by, `36 months` is a length of time.
        attache |= bool(introduit and (mots or not (phrase.dit("compte") or apres.est(*TEMPS))))
        # `Moins de 18` and `five or more` keep no eighteen or five.
        seuil = avant.est("max", "min") and phrase.precede_de(nombre, "de", "d", "than")
        if seuil or (apres.est("max", "min") and phrase.precede_de(apres, "or", "ou")):
            continue
        seul = suite and not apres.est(*TEMPS, "mesure")
        if (attache or seul) and nombre.nombre == int(nombre.nombre) and 0 < nombre.nombre <= 1000:
            phrase.prendre(nombre)
            return nombre
    return RIEN


def _est_croissant(phrase: Phrase, demande: Demande, mot: Lien) -> bool:
    if demande.comparaison in (ECART, VARIATION) or demande.contre:
        dessous = phrase.dit("baisse") or cote_du_budget(phrase.liens) < 0
        return mot.est("min", "flop", "lent", "pire") != dessous
    if not mot.est("meilleur", "pire"):
        return mot.est(*_CROISSANTS)
    formule = formules.lire(next(iter(demande.mesures), "0"), phrase.catalogue.mesures)
    mesure, duree = phrase.mesure_de(formule), bool(faits.noeuds(x.Duree, formule))
    defavorable = (
        duree or bool(mesure and mesure.defavorable) or _est_un_taux_d_echec(phrase, formule)
    )
    # The worst machine may have the most stoppages, and the worst seller the fewest sales.
    if faits.est_un_decompte(phrase, formule) and mot.est("pire"):
        defavorable = phrase.opter(oui=0.02, non=0)
    # `Meilleur fournisseur en dépenses` is the largest, whatever a cost is worth.
    if defavorable and faits.s_additionne(phrase, formule) and mot.est("meilleur"):
        defavorable = phrase.opter(oui=0.1, non=0)
    return mot.est("pire") != defavorable


def _est_un_taux_d_echec(phrase: Phrase, formule: x.Expression) -> bool:
    """If its words do not say, the analyst does."""
    for si in faits.noeuds(x.Si, formule)[:1]:
        sens = concepts_de(f"{si.condition} ; {' '.join(phrase.mots(*phrase.tous('valeur')))}")
        if sens & _ECHECS:
            return not phrase.dit("non")
        return not sens & _SUCCES and phrase.opter(oui=0.02, non=0)
    return False
