"""Shares: of each value of an axis, of some values in a whole, or of rows that have activity."""

from agent.indicateurs.demande import Demande, Seuil
from agent.indicateurs.termes import COMPTE
from agent.local.assemblage.portee import est_temporel
from agent.local.brouillon import Brouillon, Groupe
from agent.local.phrase import Incompris, Segment
from data.langue import _


def choisir_part(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase = brouillon.phrase
    mots = list(phrase.libres("part", "taux", "pourcent"))
    if not mots or not demande.mesures:
        return demande
    if all(brouillon.mesure(nom).definition.unite == "%" for nom in demande.mesures):
        phrase.prendre("pourcent")
        return demande
    phrase.prendre("part", "taux", "pourcent")
    # `la part des 10 meilleurs clients` is one figure, not ten.
    if (demande.limite or 0) > 1 and any(
        mots[0].debut < nom.debut for nom in phrase.de_role("classe")
    ):
        raise Incompris(*mots)
    for contre in phrase.libres("contre"):
        contre.pris = contre.suivant.est("total", "mesure")
    if actifs := _part_des_actifs(brouillon, demande):
        return actifs
    # `répartition entre pros et particuliers, en %`
    repartis = [g.axe for g in brouillon.groupes if g.segments[0].precedent.est("entre")]
    if phrase.tous("repartition") and repartis and not demande.axes:
        return demande.avec(comparaison="part", axes=repartis)
    cibles = _cibles(brouillon, demande, mots[0])
    for groupe in cibles:
        separees = groupe.opposees or (len(groupe.segments) > 1 and phrase.tous("separement"))
        if separees or brouillon.filtre_d_office(groupe.axe, demande.mesures[0]):
            raise Incompris(*mots, *groupe.segments)
        brouillon.groupes.remove(groupe)
        brouillon.cibles.append(groupe)
    filtres = [groupe.filtre for groupe in cibles]
    if not filtres and not demande.axes and brouillon.suite and len(demande.filtres) == 1:
        filtres = demande.filtres
    if not filtres and not demande.cibles and (not demande.axes or mots[0].est("taux")):
        raise Incompris(*mots, message=_("Une part demande un axe, ou ce dont on veut la part."))
    restants = [filtre for filtre in demande.filtres if filtre not in filtres]
    return demande.avec(
        comparaison="part", cibles=filtres or demande.cibles, filtres=restants, trier_par=""
    )


def viser_la_valeur(brouillon: Brouillon, demande: Demande) -> Demande:
    """After shares by region, one region alone would weigh 100%: its share of all is meant."""
    if demande.comparaison != "part" or demande.cibles or len(demande.axes) != 1:
        return demande
    for filtre in demande.filtres:
        if [filtre.axe] == demande.axes and len(filtre.valeurs) == 1 and not filtre.exclure:
            if any(brouillon.filtre_d_office(filtre.axe, nom) for nom in demande.mesures):
                raise Incompris(*brouillon.phrase.tous("valeur"))
            restants = [autre for autre in demande.filtres if autre != filtre]
            return demande.avec(
                axes=[], cibles=[filtre], filtres=restants, ordre=None, limite=None, trier_par=""
            )
    return demande


def _part_des_actifs(brouillon: Brouillon, demande: Demande) -> Demande | None:
    """`% des clients ayant commandé` divides by every customer, not by those who ordered."""
    comptes, mesure = brouillon.phrase.de_role("compte"), brouillon.mesure(demande.mesures[0])
    axe = brouillon.axe(comptes[0]) if len(comptes) == 1 else None
    if not axe or not axe.entite or not mesure.decompte:
        return None
    ailleurs = [
        g for g in brouillon.groupes if not brouillon.sans_lignes_multiples(axe.table, g.axe)
    ]
    propre = mesure.definition.table == axe.table
    if propre and (not ailleurs or mesure.definition.date):
        return None
    if any(g.exclure for g in ailleurs) or not all(
        brouillon.table(nom) and brouillon.sans_lignes_multiples(axe.table, nom)
        for nom in demande.axes
    ):
        raise Incompris(*comptes)
    # `part des pros parmi les clients ayant commandé` is an ordinary share.
    if comptes[0].lie("parmi", "en") or any(
        groupe.segments[0].lie("pivot") for groupe in brouillon.groupes if groupe not in ailleurs
    ):
        return None
    activite = mesure.nom.split(":")[-1] if mesure.nom.startswith(f"{COMPTE}:") else mesure.nom
    if propre:
        activite = brouillon.catalogue.decompte(brouillon.table(ailleurs[0].axe)) or activite
    seuils = [Seuil(mesure=activite, operateur=">=", valeur=1)]
    return demande.avec(
        mesures=[], seuils=seuils, resume="pourcentage", resume_par=brouillon.nom_d_axe(comptes[0])
    )


def _cibles(brouillon: Brouillon, demande: Demande, mot: Segment) -> list[Groupe]:
    """The values whose share is asked; the others narrow the whole."""
    groupes = [groupe for groupe in brouillon.groupes if not _dans_le_tout(brouillon, groupe)]
    tout = next(
        (s for s in mot.suivants() if s.est("mesure") or s.role in ("compte", "support")), mot
    )
    avant = [groupe for groupe in groupes if groupe.debut < mot.debut]
    apres = [groupe for groupe in groupes if groupe.debut > mot.debut]
    devant = [groupe for groupe in apres if groupe.debut < tout.debut]
    if demande.axes and not devant and _part_de_chacun(brouillon, mot, tout):
        return []
    if avant:
        entre = avant[-1].segments[-1].jusqu_a(mot)
        # `les vélos représentent quelle part…`, `web share of…`
        if (
            not apres
            or any(s.lie("represente") for s in entre)
            or (entre == [mot] and not mot.lie("virgule"))
        ):
            sujets = [groupe for groupe in avant if not groupe.segments[0].lie("en", "a")]
            return sujets if demande.axes else sujets or avant
    if devant and tout.est("mesure") and (tout.lie("en", "de") or len(apres) == 1):
        return devant
    if devant and tout.lie("en"):  # `part de la Bretagne dans les commandes annulées`
        return devant
    if len(devant) > 1 and tout.est("mesure"):  # `share of bikes in web revenue`
        return devant[:1]
    # `quelle région a la plus grosse part du CA web` does not say which of the two is the whole.
    mesure_filtree = tout.est("mesure") and tout.suivant.est("valeur") and tout.suivant.accole
    if mesure_filtree and tout.lie("article") and brouillon.phrase.de_role("classe"):
        raise Incompris(mot, tout.suivant)
    return _attribut(brouillon, apres, tout)


def _part_de_chacun(brouillon: Brouillon, mot: Segment, tout: Segment) -> bool:
    """`part de chaque région dans le CA web`, `CA web par région, en %`."""
    phrase = brouillon.phrase
    annonces = [
        nom
        for nom in phrase.de_role("axe")
        if nom.debut < max(tout.debut, mot.debut)
        and (nom.debut > mot.debut or nom.precedent.est("chaque"))
        and not est_temporel(brouillon, brouillon.nom_d_axe(nom))
        and not nom.suivant.lie("virgule")
    ]
    en_plus = mot.lie("avec", "et", "possessif") or (
        mot.est("pourcent") and mot.lie("en") and tout is mot
    )
    return bool(annonces or en_plus or phrase.tous("repartition", "ventiler"))


def _attribut(brouillon: Brouillon, groupes: list[Groupe], tout: Segment) -> list[Groupe]:
    """`% des commandes web qui sont annulées`: what the verb says of the whole."""
    pivot = next((s for s in tout.suivants() if s.lie("pivot", "represente")), None)
    pivot = pivot or next((s for s in tout.suivants() if s.lie("avec")), None)
    suite = [groupe for groupe in groupes if pivot and groupe.debut >= pivot.debut] or groupes
    if len(suite) < 2 or not (suite[0].segments[0].lie("en", "a") or suite[1].segments[0].accole):
        return suite[:1]
    if len(statuts := [groupe for groupe in suite if brouillon.filtre_d_office(groupe.axe)]) != 1:
        raise Incompris(*(groupe.segments[0] for groupe in suite))
    return statuts


def _dans_le_tout(brouillon: Brouillon, groupe: Groupe) -> bool:
    segment = groupe.segments[0]
    annonce = segment.precedent if segment.precedent.est("axe") and segment.accole else segment
    ecarte = groupe.exclure and not segment.precedent.est("pas") and len(brouillon.groupes) > 1
    # `part des commandes web dans les commandes annulées`
    redit = annonce.lie("en") and any(
        s.est("axe") and s.valeur == annonce.valeur for s in annonce.precedents()
    )
    return ecarte or annonce.lie("parmi") or (redit and brouillon.est_entite(annonce))
