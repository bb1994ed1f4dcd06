"""Averages over groups (`CA moyen par client`), and plain lists of rows."""

from agent.indicateurs.demande import JOUR_SEMAINE, Demande
from agent.local.assemblage.mesures import moyenne_par_periode
from agent.local.assemblage.portee import est_temporel
from agent.local.brouillon import Brouillon
from agent.local.phrase import Incompris, Segment
from data.langue import _


def compter_ou_lister(brouillon: Brouillon, demande: Demande) -> Demande:
    """After a count, `lesquels ?` lists them; after a selection, `combien ?` counts it."""
    phrase = brouillon.phrase
    if not brouillon.suite or phrase.de_role("compte", "classe"):
        return demande
    combien = phrase.de_role("combien")
    if demande.resume == "compte" and phrase.tous("quel", "liste") and not combien:
        axes = list(dict.fromkeys([*demande.axes, demande.resume_par]))
        return demande.avec(resume=None, resume_par="", axes=axes)
    if combien and demande.seuils and len(demande.axes) == 1 and not demande.resume:
        return demande.avec(resume="compte", resume_par=demande.axes[0], axes=[], limite=None)
    return demande


def choisir_resume(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase = brouillon.phrase
    demande = _sans_l_axe_des_lignes(brouillon, demande)
    if not (mots := phrase.prendre("fonction")):
        return demande
    fonction = mots[0].valeur
    if (
        fonction == "moyenne"
        and demande.mesures
        and not any(
            (mesure := brouillon.mesure(nom)).nulle_si_vide or mesure.argument
            for nom in demande.mesures
        )
    ):
        return demande  # A rate is an average already.
    selection = any(not seuil.par_ligne for seuil in demande.seuils) or demande.limite
    if len({mot.valeur for mot in mots}) > 1 or len(demande.mesures) != 1 or selection:
        raise Incompris(*mots)
    mesure = brouillon.mesure(demande.mesures[0])
    if mesure.argument and not (
        phrase.tous("frequence") or moyenne_par_periode(brouillon, mots[0])
    ):
        variante = f"{mesure.nom.partition(':')[0]}:{fonction}"
        return (
            demande.avec(resume=fonction)
            if fonction == "mediane"
            else demande.avec(mesures=[variante])
        )
    groupe = _groupe_resume(brouillon, demande, mots[0])
    return demande.avec(
        resume=fonction, resume_par=groupe, axes=[a for a in demande.axes if a != groupe]
    )


def _sans_l_axe_des_lignes(brouillon: Brouillon, demande: Demande) -> Demande:
    """`coût moyen par envoi` is the average of a column, not a list of every row."""
    mesures = [brouillon.mesure(nom) for nom in demande.mesures]
    if not (brouillon.phrase.de_role("fonction") and all(m.argument for m in mesures)):
        return demande
    lignes = {brouillon.catalogue.entite(mesure.definition.table) for mesure in mesures}
    inutiles = {nom.valeur for nom in brouillon.phrase.de_role("axe")} & lignes
    return demande.avec(axes=[axe for axe in demande.axes if axe not in inutiles])


def _groupe_resume(brouillon: Brouillon, demande: Demande, mot: Segment) -> str:
    """A unit of time or a table's rows; `CA moyen par région` does not say of what."""
    phrase = brouillon.phrase
    supports = [
        s
        for s in phrase.de_role("support")
        if not s.pluriel or (s.lie("de") and s.precedent.est("fonction", "mesure"))
    ]
    noms = [
        nom
        for nom in (*phrase.de_role("axe"), *supports)
        if brouillon.est_entite(nom)
        or (nom.est("grain", "frequence") and nom.valeur != JOUR_SEMAINE)
    ]
    if noms:
        return str(
            min(
                noms, key=lambda s: (s.debut < mot.debut and not s.est("frequence"), s.debut)
            ).valeur
        )
    if demande.resume_par or (
        brouillon.suite and len(brouillon.base.axes) == 1 and demande.axes == brouillon.base.axes
    ):
        return demande.resume_par or demande.axes[0]
    # The amount of an order is that of each order.
    propres = [
        nom for nom, axe in brouillon.catalogue.axes.items() if [axe.montant] == demande.mesures
    ]
    if propres and demande.mesures != [brouillon.catalogue.mesure_par_defaut]:
        return propres[0]
    raise Incompris(
        mot,
        message=_(
            "Précisez sur quoi porte ce calcul : par mois, par jour, ou par ligne d'une table."
        ),
    )


def lister_les_lignes(brouillon: Brouillon, demande: Demande) -> Demande:
    """A table's rows are listed with their columns; a price is shown for each product."""
    catalogue, phrase = brouillon.catalogue, brouillon.phrase
    entite = next(
        (axe for nom in demande.axes if (axe := catalogue.axes.get(nom)) and axe.entite), None
    )
    seule = not demande.mesures and not demande.seuils and len(demande.axes) == 1
    if entite and (seule or not entite.colonne):
        if phrase.de_role("axe") and not entite.colonne:
            raise Incompris(*phrase.de_role("axe", "liste", "classe"))
        temps = any(est_temporel(brouillon, axe) for axe in demande.axes)
        simples = all(brouillon.sans_lignes_multiples(entite.table, f.axe) for f in demande.filtres)
        tri = demande.trier_par or (demande.mesures[0] if demande.ordre and demande.mesures else "")
        return (
            demande.avec(detail=True, trier_par=tri)
            if simples and not temps and not phrase.de_role("axe")
            else demande
        )
    if len(demande.mesures) != 1 or demande.axes or demande.resume or demande.comparaison:
        return demande
    mesure = brouillon.mesure(demande.mesures[0])
    nom = catalogue.entite(mesure.definition.table)
    precisee = ":" in mesure.nom or phrase.tous("fonction") or brouillon.suite
    if mesure.fonction == "moyenne" and not precisee and nom and catalogue.axes[nom].colonne:
        # `le poids de tout le stock` is a total, which a weight per item does not give.
        touts = [s for s in phrase.de_role("support") if s.lie("article") and not s.pluriel]
        if touts and catalogue.completer and all(f.axe != nom for f in demande.filtres):
            raise Incompris(*touts)
        return demande.avec(axes=[nom])
    return demande
