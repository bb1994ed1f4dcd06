"""Thresholds: which measure is tested, and what becomes of the groups that pass."""

from agent.indicateurs.demande import Demande, Seuil
from agent.indicateurs.plan import VARIATION
from agent.indicateurs.termes import choisir_axe
from agent.local.assemblage.decomptes import mesure_comptee, ouvrir_les_filtres_d_office
from agent.local.brouillon import Brouillon, Condition
from agent.local.phrase import Doute, Incompris, Segment, detail_ou_total, imbriquee
from data.catalogue import Axe
from data.langue import _


def choisir_seuils(brouillon: Brouillon, demande: Demande) -> Demande:
    if any(condition.segment.lie("ou") for condition in brouillon.conditions[1:]):
        raise Incompris(*(condition.segment for condition in brouillon.conditions))
    seuils = []
    for condition in brouillon.conditions:
        mesure = _mesure_testee(brouillon, demande, condition)
        par_ligne = _par_ligne(brouillon, demande, condition, mesure)
        seuil = Seuil(
            mesure=mesure,
            operateur=condition.operateur,
            valeur=condition.valeur,
            par_ligne=par_ligne,
        )
        demande = (_garder_les_lignes if par_ligne else _garder_les_groupes)(
            brouillon, demande, condition, mesure
        )
        seuils.append(seuil)
    gardes = [ancien for ancien in demande.seuils if all(ancien.mesure != s.mesure for s in seuils)]
    return demande.avec(seuils=[*gardes, *seuils])


def _mesure_testee(brouillon: Brouillon, demande: Demande, condition: Condition) -> str:
    phrase, nom = brouillon.phrase, condition.nom
    porteur = brouillon.axe(condition.porteur) if condition.porteur else None
    verbes = [
        v
        for v in phrase.tous("verbe")
        if not condition.porteur or v.debut > condition.porteur.debut
    ]
    if condition.unite == "%" and (tendances := phrase.tous("tendance", "variation")):
        if any(mot.valeur == "baisse" for mot in tendances):
            raise Incompris(condition.segment)
        return VARIATION
    if nom is None:
        mesure = _mesure_implicite(brouillon, demande, condition, verbes)
    elif nom.est("mesure"):
        mesure = nom.valeur
    elif nom.est("axe", "valeur") and condition.valeur:
        mesure = mesure_comptee(brouillon, nom)
    else:
        mesure = _activite(brouillon, verbes[0] if nom.est("fois") and verbes else nom, porteur)
    if not mesure or (
        brouillon.mesure(mesure).definition.unite not in (condition.unite, "") and condition.unite
    ):
        raise Incompris(condition.segment)
    definition = brouillon.mesure(mesure).definition
    for verbe in verbes:
        tables = (definition.table, verbe.choisi.table)
        if brouillon.unique(*tables) or (
            nom and nom.est("axe") and brouillon.unique(*tables[::-1])
        ):
            verbe.prendre()
    # How many items an order holds does not depend on its status.
    propres = [
        n
        for n, axe in brouillon.catalogue.axes.items()
        if porteur and porteur.entite and axe.table == porteur.table
    ]
    if not definition.unite and any(brouillon.filtre_d_office(axe, mesure) for axe in propres):
        ouvrir_les_filtres_d_office(brouillon, mesure)
    return mesure


def _mesure_implicite(
    brouillon: Brouillon, demande: Demande, condition: Condition, verbes: list[Segment]
) -> str:
    """For a bare number or amount: the first measure in sight that has its unit."""
    catalogue, unite = brouillon.catalogue, condition.unite
    porteur = brouillon.axe(condition.porteur) if condition.porteur else None
    montant = porteur.montant if porteur else ""
    # `CA des produits à plus de 1 000 €` tests the price.
    prix = montant and unite and not verbes and brouillon.mesure(montant).argument
    attendues = [montant] if prix else []
    attendues += [s.valeur for s in brouillon.phrase.tous("mesure")]
    attendues += [nom for verbe in verbes for nom in verbe.noms("verbe")]
    attendues += [seuil.mesure for seuil in demande.seuils if seuil.mesure in catalogue.mesures]
    attendues += demande.mesures if brouillon.suite or not unite else []
    propres = [
        n
        for n, m in catalogue.mesures.items()
        if unite and porteur and (m.table, m.unite) == (porteur.table, unite)
    ]
    if unite and not (verbes and porteur and porteur.quantite):
        attendues += [montant, catalogue.mesure_par_defaut, *(propres if len(propres) == 1 else ())]
    mesure = next(
        (n for n in attendues if n and unite in ("", brouillon.mesure(n).definition.unite)), ""
    )
    if not mesure and propres and condition.porteur:
        porte = condition.porteur
        libelles = (catalogue.mesures[nom].libelle for nom in propres[:6])
        choix = [_("{chose} avec {mesure}").format(chose=porte.texte, mesure=m) for m in libelles]
        raise Doute(
            _("Quelle mesure voulez-vous ?"), [brouillon.phrase.remplacee(porte, c) for c in choix]
        )
    return mesure


def _activite(brouillon: Brouillon, nom: Segment, porteur: Axe | None) -> str:
    """The measure that is zero for what never happened."""
    catalogue = brouillon.catalogue
    if nom.est("verbe"):
        noms = nom.noms("verbe")
        return porteur.quantite if porteur and porteur.quantite in noms else noms[0]
    if not nom.est("axe", "valeur"):
        raise Incompris(nom)
    decompte = catalogue.decompte(nom.choisi.table)
    if decompte and (catalogue.mesures[decompte].date or (nom.est("axe") and catalogue.completer)):
        return decompte
    # An order has no bike when none of its lines leads to one.
    liees = [lien.table for lien in catalogue.jointures if lien.table_cible == nom.choisi.table]
    return (len(liees) == 1 and catalogue.decompte(liees[0])) or ""


def _par_ligne(brouillon: Brouillon, demande: Demande, condition: Condition, mesure: str) -> bool:
    """`ventes de plus de 1 000 €` tests each row; `régions à plus de 1 000 €` tests totals."""
    if mesure == VARIATION or not brouillon.mesure(mesure).argument:
        return False
    if condition.nom and condition.nom.role == "decline":
        return False
    if porteur := condition.porteur:
        axe = brouillon.axe(porteur)
        return bool(axe and axe.entite and axe.table == brouillon.mesure(mesure).definition.table)
    return not demande.axes or condition.segment.precedent.lie("avec", "qui")


def _avant_le_porteur(
    brouillon: Brouillon, condition: Condition
) -> tuple[list[Segment], list[Segment]]:
    """The counts and the measures that the question asks of what passes the test."""
    phrase, debut = brouillon.phrase, condition.porteur.debut if condition.porteur else 0
    comptes = [nom for nom in phrase.de_role("compte") if nom.debut < condition.segment.debut]
    return comptes, [s for s in phrase.tous("mesure") if s is not condition.nom and s.debut < debut]


def _garder_les_lignes(
    brouillon: Brouillon, demande: Demande, condition: Condition, testee: str
) -> Demande:
    comptes, affichees = _avant_le_porteur(brouillon, condition)
    mesures = [nom for nom in demande.mesures if nom != testee or affichees]
    porteur = (
        condition.porteur if condition.porteur and condition.porteur.role == "porteur" else None
    )
    if not mesures and (comptes or (porteur and demande.axes)):
        mesures = [mesure_comptee(brouillon, nom) for nom in comptes[:1] or filter(None, [porteur])]
    elif porteur and not affichees and not comptes:
        demande = demande.avec(axes=[brouillon.nom_d_axe(porteur)])
    return demande.avec(mesures=mesures or [testee])


def _garder_les_groupes(
    brouillon: Brouillon, demande: Demande, condition: Condition, testee: str
) -> Demande:
    """They are listed, counted or added up."""
    phrase, porteur = brouillon.phrase, condition.porteur
    comptes, affichees = _avant_le_porteur(brouillon, condition)
    # `nombre de commandes par canal de plus de 5 000 €` tests orders, not channels.
    du_compte = comptes and brouillon.est_entite(comptes[0]) and testee not in demande.mesures
    if (
        porteur is None
        or porteur.role in ("classe", "liste")
        or (porteur.role == "axe" and not du_compte)
    ):
        return demande
    if comptes and porteur.role == "porteur" and porteur.est("axe"):
        raise imbriquee(comptes[0], porteur)
    sujet = comptes[0] if comptes else porteur
    axe = brouillon.nom_d_axe(sujet)
    if axe in (demande.resume_par, *demande.axes):
        return demande
    if not affichees and any(mot.debut < sujet.debut for mot in phrase.libres("part", "pourcent")):
        phrase.prendre("part", "pourcent")
        return demande.avec(resume="pourcentage", resume_par=axe, mesures=[])
    if affichees and not comptes:
        if demande.mesures != [testee]:
            raise imbriquee(*affichees, porteur)
        if not (phrase.tous("total") or demande.axes):
            raise detail_ou_total(phrase, choisir_axe(brouillon.connaissance, axe).libelle)
        return demande.avec(resume="somme", resume_par=axe)
    if comptes or phrase.de_role("combien") or (demande.axes and not brouillon.suite):
        return demande.avec(resume="compte", resume_par=axe, mesures=[])
    return demande.avec(axes=[axe], resume=None, resume_par="")
