"""Order and limit."""

from agent.indicateurs.demande import Demande
from agent.local.assemblage.decomptes import mesure_comptee
from agent.local.assemblage.mesures import (
    douter_de_la_mesure,
    mesure_de_classement,
    mesure_du_verbe,
)
from agent.local.brouillon import Brouillon, Classement
from agent.local.phrase import Incompris
from data.langue import _

_MARQUES = ("top", "superlatif", "ordre", "trier")


def choisir_tri(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase, classement = brouillon.phrase, brouillon.classement
    if classement is None:
        return demande
    if classement.sens == "axe":
        if classement.limite or demande.limite or not demande.axes:
            raise Incompris(*phrase.tous(*_MARQUES))
        return demande.avec(trier_par=demande.axes[0], ordre="asc")
    if phrase.de_role("chronologie"):
        if groupes := phrase.de_role("axe"):  # `la dernière commande de chaque client`
            raise Incompris(
                *groupes, message=_("Je ne sais pas détailler un classement ou une sélection.")
            )
        chronologie = demande.avec(
            detail=True, axes=[*demande.axes, brouillon.date], trier_par=brouillon.date
        )
        return chronologie.avec(ordre=classement.sens, limite=classement.limite)
    if not (critere := _critere(brouillon, demande, classement)):
        tables = [brouillon.table(axe) for axe in demande.axes]
        possibles = [
            n
            for n, m in brouillon.catalogue.mesures.items()
            if all(brouillon.unique(m.table, t or m.table) for t in tables)
        ]
        raise douter_de_la_mesure(brouillon, possibles[:6])
    sens = _sens(brouillon, demande, classement, critere)
    if not demande.axes:
        return _sans_axe(brouillon, demande, classement, sens)
    if extremum := _extremum_par_groupe(brouillon, demande, classement, sens):
        return extremum
    # `par ordre croissant`, after a top five, would keep the other five.
    if demande.limite and not classement.extreme and sens != (demande.ordre or "desc"):
        raise Incompris(*phrase.tous(*_MARQUES))
    heritee = None if demande.limite == 1 and classement.extreme else demande.limite
    premiere = critere == next(iter(demande.mesures), critere)
    demande = demande.avec(
        ordre=sens, limite=classement.limite or heritee, trier_par="" if premiere else critere
    )
    return demande.avec(limite_par=_groupe_du_classement(brouillon, demande))


def _extremum_par_groupe(
    brouillon: Brouillon, demande: Demande, classement: Classement, sens: str
) -> Demande | None:
    """`le prix le plus élevé par catégorie` is a maximum in each, not a ranking of them."""
    phrase, critere = brouillon.phrase, classement.critere
    superlatifs = [s for s in phrase.tous("superlatif") if s.role != "quantite"]
    if brouillon.suite or classement.limite or phrase.de_role("classe") or not superlatifs:
        return None
    if not (critere and critere.est("mesure")) or critere.pluriel or critere.role == "decline":
        return None
    if len(demande.mesures) == 1 and brouillon.mesure(demande.mesures[0]).argument:
        base = demande.mesures[0].partition(":")[0]
        return demande.avec(mesures=[f"{base}:{'max' if sens == 'desc' else 'min'}"])
    if lignes := [nom for nom in phrase.de_role("support") if not nom.pluriel]:
        raise Incompris(*superlatifs, *lignes)
    return None


def _sens(brouillon: Brouillon, demande: Demande, classement: Classement, critere: str) -> str:
    sens = classement.sens or demande.ordre or "desc"
    if sens not in ("meilleur", "pire"):
        return sens
    # The worst month for cancellations may have the most of them.
    if sens == "pire" and any(
        brouillon.filtre_d_office(groupe.axe) for groupe in brouillon.groupes
    ):
        raise Incompris(*brouillon.phrase.tous("superlatif"))
    contraire = critere in demande.mesures and brouillon.mesure(critere).definition.defavorable
    return "desc" if (sens == "meilleur") != contraire else "asc"


def _critere(brouillon: Brouillon, demande: Demande, classement: Classement) -> str:
    critere, phrase = classement.critere, brouillon.phrase
    if ajoutee := _critere_sous_entendu(brouillon):
        return ajoutee
    if critere and critere.est("mesure"):
        return str(critere.valeur)
    if critere and critere.role == "compte":
        return mesure_comptee(brouillon, critere)
    sujet = next(iter(brouillon.sujets("classe")), None)
    if _mesure_montree(brouillon) or (critere and critere.libre("verbe")):
        if critere and critere.est("verbe"):
            return mesure_du_verbe(brouillon, critere.prendre(), sujet)
        if sujet and sujet.entite and not phrase.tous("tendance"):
            return mesure_de_classement(brouillon, sujet) or demande.mesures[0]
    return demande.trier_par or next(
        iter([*demande.mesures, *(s.mesure for s in demande.seuils)]), ""
    )


def _critere_sous_entendu(brouillon: Brouillon) -> str:
    """In `top 10 clients avec leur panier moyen`, the average is only a column."""
    mesures, sujets = brouillon.phrase.tous("mesure"), brouillon.sujets("classe")
    if brouillon.suite or len(mesures) != 1 or not sujets:
        return ""
    mot, avant = mesures[0], mesures[0].precedent
    nu = avant.role == "classe" or (avant.est("periode") and avant.precedent.role == "classe")
    if not (nu and mot.lie("possessif")) or brouillon.mesure(mot.valeur).additive:
        return ""
    classement = brouillon.classement
    libre = classement and classement.critere in (None, mot) and not brouillon.phrase.tous("verbe")
    return mesure_de_classement(brouillon, sujets[0]) if libre else ""


def _mesure_montree(brouillon: Brouillon) -> bool:
    """In `le prix des 3 produits les plus vendus`, the measure is shown but does not rank."""
    phrase = brouillon.phrase
    mesures = [*phrase.tous("mesure"), *phrase.de_role("compte")]
    for classe in phrase.de_role("classe"):
        avant = [mesure for mesure in mesures if mesure.debut < classe.debut]
        if avant and any(
            s.lie("de") or (s.lie("en") and s.lie("article")) for s in avant[-1].jusqu_a(classe)
        ):
            return True
    verbe = brouillon.classement and brouillon.classement.critere
    return bool(verbe and any(mesure.lie("possessif", "avec", "et") for mesure in mesures))


def _sans_axe(brouillon: Brouillon, demande: Demande, classement: Classement, sens: str) -> Demande:
    """`le prix le plus élevé` is a maximum; with several values named, they are what is ranked."""
    if (
        any(len(groupe.segments) > 1 and not groupe.exclure for groupe in brouillon.groupes)
        or len(demande.periodes) > 1
    ):
        return demande.avec(ordre=sens, limite=classement.limite)
    if len(demande.mesures) != 1 or not brouillon.mesure(demande.mesures[0]).argument:
        message = _("Précisez ce qu'il faut classer.")
        raise Incompris(*brouillon.phrase.tous(*_MARQUES), message=message)
    base = demande.mesures[0].partition(":")[0]
    # `qui a le salaire le plus élevé ?` asks for the row, not only for its figure.
    if classement.limite == 1 and not brouillon.phrase.segments[0].lie("qui"):
        return demande.avec(mesures=[f"{base}:{'max' if sens == 'desc' else 'min'}"])
    return demande.avec(
        detail=True, mesures=[base], trier_par=base, ordre=sens, limite=classement.limite
    )


def _groupe_du_classement(brouillon: Brouillon, demande: Demande) -> str:
    """`le meilleur produit de chaque catégorie`."""
    phrase = brouillon.phrase
    classes = phrase.de_role("classe")
    groupes = [nom for nom in phrase.de_role("axe") if brouillon.nom_d_axe(nom) in demande.axes]
    totaux = [
        mot for mot in phrase.tous("total", "cumul") if classes and mot.debut < classes[0].debut
    ]
    if totaux and (demande.limite or 0) > 1:
        raise Incompris(
            *totaux, message=_("Je ne sais pas détailler un classement ou une sélection.")
        )
    if not demande.limite or len(demande.axes) < 2 or (classes and not groupes):
        return ""
    if not classes and not groupes and demande.limite_par:
        return demande.limite_par
    # `CA par mois des 3 meilleurs produits` follows the same three month by month.
    par_groupe = (
        len(groupes) == 1
        and classes
        and (
            groupes[0].debut > classes[0].debut
            or not any(m.debut < classes[0].debut for m in phrase.tous("mesure"))
        )
    )
    if not par_groupe or _mesure_montree(brouillon):
        raise Incompris(
            *groupes, message=_("Je ne sais pas détailler un classement ou une sélection.")
        )
    return brouillon.nom_d_axe(groupes[0])
