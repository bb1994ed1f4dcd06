"""Which measures a question asks for, by name, by a count or only by a verb."""

from itertools import pairwise

from sqlglot import exp

from agent.indicateurs.demande import Demande
from agent.local.assemblage.decomptes import mesure_comptee
from agent.local.brouillon import Brouillon
from agent.local.phrase import COORDINATIONS, Doute, Incompris, Segment, incompatibles
from data.catalogue import Axe
from data.catalogue.expressions import analyser
from data.langue import _


def choisir_mesures(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase = brouillon.phrase
    nommees = _nommees(brouillon)
    for nom in phrase.de_role("compte"):
        if not _compte_des_groupes(brouillon, nom):
            nommees[nom] = mesure_comptee(brouillon, nom)
    _verifier_coordination(brouillon, nommees)
    mesures = [nommees[segment] for segment in sorted(nommees, key=lambda s: s.debut)]
    mesures = _avec_la_monnaie(brouillon, mesures) or _sous_entendues(brouillon, demande)
    _prendre_les_verbes(brouillon, mesures or demande.mesures)
    if not mesures:
        return demande
    mesures = _avec_la_meme_fonction(brouillon, mesures)
    # `avec les quantités` adds a column; so does `et leur panier moyen ?` after a ranking.
    premier = phrase.segments[0]
    selection = (
        (premier.lie("possessif") or premier.est("combien"))
        and (demande.limite or demande.seuils)
        and demande.axes
    )
    avec = (premier.lie("avec") or selection) and not phrase.tous("plutot", "suite")
    if brouillon.suite and (phrase.prendre("aussi") or avec):
        return demande.avec(mesures=list(dict.fromkeys([*demande.mesures, *mesures])))
    if demande.resume == "compte" and not brouillon.conditions:
        raise Incompris(*nommees)
    trier_par = "" if demande.trier_par in demande.mesures else demande.trier_par
    # After the cancelled orders, `et le taux d'annulation ?` is over every status again.
    lus = {texte for nom in mesures for texte in _textes(brouillon.mesure(nom).arbre)}
    filtres = [f for f in demande.filtres if f.exclure or not {*f.valeurs} <= lus]
    return demande.avec(mesures=list(dict.fromkeys(mesures)), trier_par=trier_par, filtres=filtres)


def _avec_la_meme_fonction(brouillon: Brouillon, mesures: list[str]) -> list[str]:
    """After the average age, `pareil pour les absences` asks for an average too."""
    phrase, anciennes = brouillon.phrase, brouillon.base.mesures
    if len(anciennes) != 1 or len(mesures) != 1 or phrase.tous("fonction", "total"):
        return mesures
    avant, apres = brouillon.mesure(anciennes[0]), brouillon.mesure(mesures[0])
    dite = ":" in avant.nom or phrase.tous("suite")
    if (
        dite
        and avant.argument
        and apres.argument
        and avant.fonction not in ("somme", apres.fonction)
    ):
        return [f"{apres.nom}:{avant.fonction}"]
    return mesures


def _compte_des_groupes(brouillon: Brouillon, nom: Segment) -> bool:
    """In `combien de clients ont plus de 5 commandes`, what is counted is what passes the test."""
    return any(
        condition.porteur is nom
        or (
            condition.porteur
            and condition.porteur.role == "porteur"
            and nom.debut < condition.segment.debut
        )
        for condition in brouillon.conditions
    )


def _nommees(brouillon: Brouillon) -> dict[Segment, str]:
    """A vague word yields to a precise one: `ventes en unités`."""
    for segment in brouillon.phrase.tous("mesure"):
        # `note de satisfaction`, `transit time`: two words for one column.
        avant = segment.precedent
        double = avant.est("mesure") and avant.valeur == segment.valeur and not segment.role
        if double and brouillon.catalogue.completer and not segment.lie(*COORDINATIONS, "avec"):
            brouillon.phrase.effacer(segment)
    segments = brouillon.phrase.prendre("mesure")
    precises = [s.valeur for s in segments if not s.choisi.vague]
    montants = [
        axe.montant for axe in brouillon.sujets("classe", "liste", "porteur", "compte", "axe")
    ]
    for segment in segments:
        if segment.choisi.vague:
            en_liste = segment.lie("et") or (
                segment.suivant.lie("et") and segment.suivant.est("mesure")
            )
            attendues = (
                precises * (not en_liste)
                + montants
                + brouillon.base.mesures * (not segment.lie("en"))
            )
            segment.valeur = next(
                (nom for nom in attendues if nom in segment.noms("mesure")), segment.valeur
            )
    return {segment: segment.valeur for segment in segments} | _variantes(brouillon, segments)


def _variantes(brouillon: Brouillon, segments: list[Segment]) -> dict[Segment, str]:
    """`prix moyen`, `montant minimum et maximum`."""
    variantes = {}
    for mot in brouillon.phrase.libres("fonction", "total"):
        mesure = min(
            segments, key=lambda s: (_coupes(mot, s), abs(s.debut - mot.debut)), default=None
        )
        base, fonction = mesure.valeur.partition(":")[0] if mesure else "", mot.valeur or "somme"
        # `montant mensuel moyen` averages months, not rows.
        du_temps = fonction != "somme" and (
            mot.precedent.est("frequence")
            or mot.suivant.est("frequence")
            or moyenne_par_periode(brouillon, mot)
        )
        if not mesure or fonction == "mediane" or du_temps or not brouillon.mesure(base).argument:
            continue
        nom = base if brouillon.mesure(base).fonction == fonction else f"{base}:{fonction}"
        variantes[mot.prendre("fonction") if mesure in variantes else mesure] = nom
        mot.prendre("fonction")
        mesure.valeur, mesure.role = variantes[mesure], "decline"
    return variantes


def moyenne_par_periode(brouillon: Brouillon, mot: Segment) -> bool:
    """`combien dépense-t-on par mois en moyenne ?` is one figure, for the average month."""
    phrase = brouillon.phrase
    grains = [nom for nom in phrase.de_role("axe") if nom.est("grain")]
    return bool(mot.lie("en") and grains and phrase.tous("combien"))


def _coupes(un: Segment, autre: Segment) -> bool:
    premier, dernier = sorted((un, autre), key=lambda s: s.debut)
    return any(s.lie(*COORDINATIONS) for s in premier.jusqu_a(dernier))


def _verifier_coordination(brouillon: Brouillon, nommees: dict[Segment, str]) -> None:
    """`CA des nouveaux clients` names two measures, and asks for neither as it is."""
    ailleurs = [c.nom for c in brouillon.conditions] + [
        brouillon.classement and brouillon.classement.critere
    ]
    segments = sorted((s for s in nommees if s not in ailleurs), key=lambda s: s.debut)
    for premiere, seconde in pairwise(segments):
        if nommees[premiere] == nommees[seconde]:
            # `CA total et CA web` is the same measure twice, filtered once.
            coordonnee = any(s.lie("et") for s in premiere.jusqu_a(seconde))
            if coordonnee and _axes_accoles(seconde) - _axes_accoles(premiere):
                raise incompatibles(premiere, seconde)
            continue
        entre = premiere.jusqu_a(seconde)
        if entre[0].libre("contre") and not entre[0].suivant.est("periode", "valeur"):
            entre[0].prendre().liens = ("et",)
        if not any(s.lie("et", "virgule", "avec") for s in entre) or _filtres_propres(
            brouillon, premiere, seconde, nommees
        ):
            raise incompatibles(premiere, seconde)


def _axes_accoles(mesure: Segment) -> set[str]:
    voisins = [
        mesure,
        *([mesure.precedent] if not mesure.liens else ()),
        *([mesure.suivant] if mesure.suivant.accole else ()),
    ]
    return {voisin.valeur for voisin in voisins if voisin.est("valeur")}


def _filtres_propres(
    brouillon: Brouillon, premiere: Segment, seconde: Segment, nommees: dict[Segment, str]
) -> bool:
    """`CA web et commandes en boutique` gives each measure a filter; a demand has one set."""
    avant = [s for s in premiere.jusqu_a(seconde) if s.est("valeur", "periode")]
    apres = [s for s in seconde.suivants() if s.est("valeur", "periode")]
    if any(
        a.sens == b.sens and (a.est("periode") or a.valeur == b.valeur)
        for a in avant
        for b in apres
    ):
        return True
    for nom, autre in ((premiere, seconde), (seconde, premiere)):
        epithete = nom.suivant if brouillon.phrase.langue == "fr" else nom.precedent
        accolee = (
            epithete.est("valeur") and not (epithete if epithete is nom.suivant else nom).liens
        )
        if nom.est("valeur"):
            return True
        if nom.role == "compte" and accolee and brouillon.filtre_d_office(epithete.valeur):
            # `CA et commandes livrées` is safe: revenue has that status by default.
            defaut = brouillon.mesure(nommees[autre]).definition.filtre
            if not all(f"'{valeur}'" in defaut for valeur in epithete.choisi.valeurs):
                return nom is seconde or autre.role == "compte"
    return False


def _avec_la_monnaie(brouillon: Brouillon, mesures: list[str]) -> list[str]:
    """`en euros` asks for the measure that is in euros."""
    phrase, defaut = brouillon.phrase, brouillon.catalogue.mesure_par_defaut
    unite = defaut and brouillon.mesure(defaut).definition.unite
    for monnaie in phrase.libres("monnaie"):
        compare = (
            phrase.tous("ecart", "variation", "tendance", "evolution") or brouillon.base.comparaison
        )
        connues = mesures or (brouillon.base.mesures if compare else [])
        if any(brouillon.mesure(nom).definition.unite == monnaie.valeur for nom in connues):
            monnaie.prendre("monnaie")
        elif monnaie.valeur == unite and (not mesures or monnaie.lie("et")):
            mesures = [*mesures, defaut]
            monnaie.prendre("monnaie")
    return mesures


def _sous_entendues(brouillon: Brouillon, demande: Demande) -> list[str]:
    """No measure is named: a verb, a ranking or a plural value may still imply one."""
    phrase, catalogue = brouillon.phrase, brouillon.catalogue
    sujet = next(iter(brouillon.sujets("classe", "liste", "porteur")), None)
    if brouillon.conditions or phrase.de_role("chronologie"):
        return []
    verbes, quantifiee = (
        phrase.tous("verbe"),
        brouillon.classement or phrase.de_role("combien", "argent"),
    )
    if verbes and (quantifiee or not brouillon.suite):
        return [mesure_du_verbe(brouillon, verbes[0], sujet)]
    if participes := phrase.de_role("participe"):
        return [(sujet and sujet.quantite) or mesure_comptee(brouillon, participes[0])]
    if sujet and phrase.de_role("frequent"):
        return list(filter(None, [None if sujet.entite else catalogue.decompte(sujet.table)]))
    if brouillon.suite:
        return _soeur(brouillon, demande)
    if phrase.de_role("argent") or (brouillon.classement and brouillon.classement.extreme):
        return list(filter(None, [mesure_de_classement(brouillon, sujet)]))
    if decompte := _lignes_sous_entendues(brouillon):
        return [decompte]
    if sujet:
        supports = [s.choisi.table for s in phrase.de_role("support", "existence") if s.est("axe")]
        activites = (
            catalogue.decompte(table)
            for table in supports
            if not brouillon.unique(sujet.table, table)
        )
        return list(filter(None, activites))[:1]
    return [
        mesure_comptee(brouillon, nom)
        for nom in phrase.tous("valeur")[:1]
        if _evenements(brouillon, nom)
    ]


def _lignes_sous_entendues(brouillon: Brouillon) -> str | None:
    """`nombre par service` and `combien d'embauches en 2024` count the rows of their one table."""
    phrase = brouillon.phrase
    dates = [brouillon.date, *(s.valeur.periode.axe for s in phrase.tous("periode"))]
    noms = [*dates, *(s.valeur for s in phrase.tous("axe", "valeur"))]
    tables = {brouillon.table(nom) for nom in noms} - {""}
    denombre = any(s.est("nombre") or any(dates) for s in phrase.de_role("combien"))
    if brouillon.catalogue.completer:
        tables = tables or {*brouillon.connaissance.tables}
        # `taux d'annulation`, `% de télétravail`
        denombre |= any(
            s.suivant.est("valeur") or (s.est("taux") and s.precedent.est("valeur"))
            for s in phrase.tous("taux", "pourcent")
        )
    return brouillon.catalogue.decompte(tables.pop()) if denombre and len(tables) == 1 else None


def mesure_de_classement(brouillon: Brouillon, sujet: Axe | None) -> str:
    """What makes a row the best or the biggest, when the question does not say."""
    if sujet and sujet.montant and brouillon.mesure(sujet.montant).nulle_si_vide:
        return sujet.montant
    return brouillon.catalogue.mesure_par_defaut


def _evenements(brouillon: Brouillon, valeur: Segment) -> bool:
    """`annulations par mois` counts the rows that have this value."""
    catalogue = brouillon.catalogue
    decompte = catalogue.decompte(valeur.choisi.table)
    nom_commun = (
        valeur.pluriel and not valeur.lie("a", "en") and valeur.texte != valeur.choisi.valeurs[0]
    )
    return bool(
        decompte
        and nom_commun
        and (catalogue.mesures[decompte].date or brouillon.phrase.de_role("combien"))
    )


def mesure_du_verbe(brouillon: Brouillon, verbe: Segment, sujet: Axe | None) -> str:
    """`vendre` means units when said of products; of a shop, it may mean money."""
    catalogue, phrase = brouillon.catalogue, brouillon.phrase
    noms, defaut = verbe.noms("verbe"), catalogue.mesure_par_defaut
    if catalogue.completer and len(noms) > 1:
        raise douter_de_la_mesure(brouillon, noms)
    en_argent = [nom for nom in noms if catalogue.mesures[nom].unite]
    if en_argent and phrase.de_role("combien", "argent"):
        return en_argent[0]
    if phrase.de_role("argent") and defaut:
        return defaut
    tables = {s.choisi.table for s in phrase.tous("axe", "valeur")} | {
        *map(brouillon.table, brouillon.base.axes)
    }
    unites = {axe.quantite: axe.table in tables for axe in catalogue.axes.values() if axe.quantite}
    if nom := next((nom for nom in noms if unites.get(nom)), None):
        return nom
    premiere = catalogue.mesures[noms[0]]
    rivales = [*noms, *([defaut] if defaut and unites.keys() & noms else [])]
    if sujet and sujet.quantite and premiere.expression == "COUNT(*)":
        rivales.append(sujet.quantite)
    if len(rivales) > 1 and premiere.date and (brouillon.classement or not sujet):
        raise douter_de_la_mesure(brouillon, rivales)
    return noms[0]


def douter_de_la_mesure(brouillon: Brouillon, noms: list[str]) -> Doute:
    libelles = [brouillon.catalogue.mesures[nom].libelle for nom in dict.fromkeys(noms)]
    choix = [
        brouillon.phrase.completee(_("en {mesure}").format(mesure=libelle)) for libelle in libelles
    ]
    return Doute(_("Quelle mesure voulez-vous ?"), choix)


def _textes(arbre: exp.Expr) -> set[str]:
    return {litteral.name for litteral in arbre.find_all(exp.Literal) if litteral.is_string}


def _soeur(brouillon: Brouillon, demande: Demande) -> list[str]:
    """After the cancellation rate, `pareil pour les retours` asks for the return rate."""
    dialecte = brouillon.connaissance.structure.dialecte
    if len(demande.mesures) != 1 or not _textes(
        (actuelle := brouillon.mesure(demande.mesures[0])).arbre
    ):
        return []
    for groupe in brouillon.groupes:
        for nom, mesure in brouillon.catalogue.mesures.items():
            pareille = mesure.unite == actuelle.definition.unite and not groupe.exclure
            if pareille and _textes(analyser(mesure.expression, dialecte)) == {*groupe.valeurs}:
                brouillon.groupes.remove(groupe)
                return [*demande.mesures, nom] if groupe.en_plus else [nom]
    return []


def _prendre_les_verbes(brouillon: Brouillon, mesures: list[str]) -> None:
    """A verb says nothing more when the measure already reads the rows that it speaks of."""
    tables = [brouillon.mesure(nom).definition.table for nom in mesures]
    tables = tables or [axe.table for axe in brouillon.sujets("compte")]
    lues = {nom.partition(":")[0] for nom in mesures}
    for verbe in brouillon.phrase.libres("verbe"):
        # `l'article le plus lourd, avec son prix` ranks by another column.
        critere = brouillon.catalogue.completer and verbe.precedent.est("superlatif")
        if critere and lues.isdisjoint(verbe.noms("verbe")):
            continue
        if any(
            brouillon.unique(t, c.table)
            for t in tables
            for c in verbe.candidats
            if c.sens == "verbe"
        ):
            verbe.prendre()
