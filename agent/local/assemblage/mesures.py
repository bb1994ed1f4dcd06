"""Which measures a question asks for, by name, by a count or only by a verb."""

from itertools import pairwise

from sqlglot import exp

from agent.indicateurs.demande import Demande
from agent.indicateurs.termes import COMPTE
from agent.local.brouillon import Brouillon
from agent.local.phrase import COORDINATIONS, Doute, Incompris, Segment
from data.catalogue import Axe
from data.catalogue.expressions import analyser, colonne_sql
from data.langue import _


def choisir_mesures(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase = brouillon.phrase
    nommees = _nommees(brouillon)
    porteurs = [condition.porteur for condition in brouillon.conditions]
    for nom in phrase.de_role("compte"):
        if nom not in porteurs and not (brouillon.conditions and nom.debut < brouillon.conditions[0].segment.debut and not _groupe_porteur(brouillon)):
            nommees[nom] = mesure_comptee(brouillon, nom)
    _verifier_coordination(brouillon, nommees)
    mesures = [nommees[segment] for segment in sorted(nommees, key=lambda s: s.debut)]
    mesures = _avec_la_monnaie(brouillon, mesures) or _sous_entendues(brouillon, demande)
    _prendre_les_verbes(brouillon, mesures or demande.mesures)
    if mesures and brouillon.suite and (phrase.prendre("aussi") or any(s.lie("avec") and not s.precedent.est("suite", "plutot") for s in nommees)):
        mesures = [*demande.mesures, *mesures]
    elif mesures and mesures != demande.mesures:
        demande = demande.avec(trier_par="" if demande.trier_par in demande.mesures else demande.trier_par)
        if not any(s.role == "seuil" for s in nommees) and not phrase.tous("fonction") and demande.resume == "compte":
            raise Incompris(*nommees)
    return demande.avec(mesures=list(dict.fromkeys(mesures or demande.mesures)))


def _groupe_porteur(brouillon: Brouillon) -> bool:
    return any(c.porteur and c.porteur.role in ("axe", "classe", "liste") for c in brouillon.conditions) or not any(c.porteur for c in brouillon.conditions)


def _nommees(brouillon: Brouillon) -> dict[Segment, str]:
    """A vague word yields to a precise one: `ventes en unités`."""
    phrase = brouillon.phrase
    segments = phrase.prendre("mesure")
    precises = [s.valeur for s in segments if not s.choisi.vague]
    sujets = [brouillon.axe(s) for s in phrase.de_role("classe", "liste", "porteur", "compte", "axe")]
    for segment in segments:
        if segment.choisi.vague:
            en_liste = len(segments) > 1 and any(s.lie("et") for s in segments) and (segment.lie("et") or segment.suivant.lie("et"))
            attendues = [*([] if en_liste else precises), *(a.montant for a in sujets if a), *([] if segment.lie("en") else brouillon.base.mesures)]
            segment.valeur = next((nom for nom in attendues if nom in segment.noms("mesure")), segment.valeur)
    nommees = {segment: segment.valeur for segment in segments}
    for mot in phrase.libres("fonction", "total"):
        voisins = sorted(segments, key=lambda s: (_coupe(mot, s), abs(s.debut - mot.debut)))
        fonction = mot.valeur or "somme"
        if not voisins or fonction == "mediane" or not brouillon.mesure(voisins[0].valeur).argument:
            continue
        if fonction != "somme" and _par_unite_de_temps(brouillon, mot):
            continue
        cible = voisins[0] if ":" not in nommees[voisins[0]] and voisins[0].role != "decline" else mot
        voisins[0].role = voisins[0].role or "decline"
        base = voisins[0].valeur
        nommees[cible] = base if brouillon.mesure(base).fonction == fonction else f"{base}:{fonction}"
        mot.prendre("fonction")
    for segment in segments:
        segment.valeur = nommees[segment]
    return nommees


def _coupe(mot: Segment, mesure: Segment) -> bool:
    premier, dernier = sorted((mot, mesure), key=lambda s: s.debut)
    return any(s.lie(*COORDINATIONS) for s in premier.suivants() if s.debut <= dernier.debut)


def _par_unite_de_temps(brouillon: Brouillon, mot: Segment) -> bool:
    """`montant mensuel moyen` averages months, not rows."""
    return brouillon.phrase.langue == "fr" and mot.precedent.est("frequence") or mot.suivant.est("frequence") and mot.suivant.accole


def _verifier_coordination(brouillon: Brouillon, nommees: dict[Segment, str]) -> None:
    """`CA des nouveaux clients` names two measures, and asks for neither as it is."""
    libres = [c.nom for c in brouillon.conditions]
    libres += [brouillon.classement.critere] if brouillon.classement else []
    segments = sorted((s for s in nommees if s not in libres), key=lambda s: s.debut)
    for premiere, seconde in pairwise(segments):
        entre = [s for s in premiere.suivants() if s.debut <= seconde.debut]
        if nommees[premiere] == nommees[seconde]:
            continue
        for contre in entre:
            if contre.libre("contre") and not contre.suivant.est("periode", "valeur"):
                contre.prendre().liens = ("et",)
        if not any(s.lie("et", "virgule", "avec") for s in entre) or any(s.lie("ou") for s in entre[-1:]):
            raise Incompris(premiere, seconde, message=_("Je ne sais pas combiner « {a} » et « {b} » ainsi.").format(a=premiere.texte, b=seconde.texte))
        # `CA web et CA boutique`, `commandes livrées et CA` give each measure a filter of its own.
        avant = [s for s in premiere.suivants() if s.debut < seconde.debut and s.est("valeur", "periode")]
        apres = [s for s in seconde.suivants() if s.est("valeur", "periode")]
        if any(a.sens == b.sens and (a.est("periode") or a.valeur == b.valeur) for a in avant for b in apres):
            raise Incompris(premiere, seconde)
    for nom in segments[1:]:
        if nom.est("valeur") or (nom.role == "compte" and nom.suivant.est("valeur") and nom.suivant.accole and not brouillon.filtre_d_office(nom.suivant.valeur, nommees[segments[0]])):
            raise Incompris(segments[0], nom)


def _avec_la_monnaie(brouillon: Brouillon, mesures: list[str]) -> list[str]:
    """`en euros` asks for the measure that is in euros."""
    defaut = brouillon.connaissance.catalogue.mesure_par_defaut
    for monnaie in brouillon.phrase.libres("monnaie"):
        compare = brouillon.phrase.tous("ecart", "variation", "tendance", "evolution")
        connues = mesures or (brouillon.base.mesures if compare else [])
        if any(brouillon.mesure(nom).definition.unite == monnaie.valeur for nom in connues):
            monnaie.prendre("monnaie")
        elif defaut and brouillon.mesure(defaut).definition.unite == monnaie.valeur and (not mesures or monnaie.lie("et")):
            mesures = [*mesures, defaut]
            monnaie.prendre("monnaie")
    return mesures


def mesure_comptee(brouillon: Brouillon, nom: Segment) -> str:
    """What `combien de …` counts: rows of a table, those with some activity, or units."""
    catalogue, phrase = brouillon.connaissance.catalogue, brouillon.phrase
    if (axe := brouillon.axe(nom)) is None:
        raise Incompris(nom)
    distincts = [s for s in phrase.tous("distinct") if nom in (s.precedent, s.suivant, s.precedent.precedent, s.suivant.suivant)]
    for distinct in distincts:
        distinct.prendre()
    if axe.quantite and not distincts and (nom.est("valeur") or axe.quantite in nom.noms("mesure")):
        if unites := _unites(brouillon, nom, axe):
            return unites
    portee = _portee(brouillon, nom, axe)
    if axe.entite and not portee:
        return _decompte(brouillon, nom, axe)
    if portee:
        table = brouillon.mesure(portee).definition
        jumelles = [
            f"COUNT(DISTINCT {colonne_sql(j.table, j.colonnes[0])})"
            for j in catalogue.jointures
            if axe.entite and (j.table, j.table_cible) == (table.table, axe.table)
        ]
        for autre, mesure in catalogue.mesures.items():
            if mesure.expression in jumelles and (mesure.filtre, mesure.date) == (table.filtre, table.date):
                nom.valeur, nom.candidats = nom.valeur, nom.candidats
                return autre
    return ":".join(filter(None, (COMPTE, brouillon.nom_d_axe(nom), portee)))


def _decompte(brouillon: Brouillon, nom: Segment, axe: Axe) -> str:
    catalogue = brouillon.connaissance.catalogue
    if (decompte := catalogue.decompte(axe.table)) is None:
        return f"{COMPTE}:{brouillon.nom_d_axe(nom)}"
    dates = {brouillon.date, *(s.valeur.periode.axe for s in brouillon.phrase.tous("periode"))} - {""}
    datees = [n for n, m in catalogue.mesures.items() if (m.table, m.expression, m.filtre) == (axe.table, "COUNT(*)", "") and {m.date} == dates]
    # After `clients ayant commandé`, `et les clients de Lyon ?` is still about those.
    return next(iter(datees), decompte)


def _hors_de_la_table(brouillon: Brouillon, table: str) -> list[str]:
    """The tables that filters and axes name, of which a row of `table` has many rows."""
    noms = [g.axe for g in brouillon.groupes] + [brouillon.nom_d_axe(s) for s in brouillon.phrase.de_role("axe", "classe")]
    noms += [*brouillon.base.axes, *(f.axe for f in brouillon.base.filtres)]
    return [t for nom in noms if (t := brouillon.table(nom)) and not brouillon.unique(table, t)]


def _temporelle(brouillon: Brouillon) -> bool:
    phrase, base = brouillon.phrase, brouillon.base
    periodes = [s.valeur.periode for s in phrase.tous("periode")] or base.periodes
    grains = [s for s in phrase.tous("grain", "frequence") if ":" not in s.valeur]
    return not brouillon.date and bool(any(not p.axe for p in periodes) or grains)


def _unites(brouillon: Brouillon, nom: Segment, axe: Axe) -> str | None:
    """`combien de vélos` counts units once something moves, and references in the catalogue."""
    verbes = brouillon.phrase.tous("verbe")
    if any(verbe.choisi.table == axe.table for verbe in verbes):
        return None
    if verbes or _hors_de_la_table(brouillon, axe.table) or (_temporelle(brouillon) and nom.est("valeur")) or nom.role == "seuil" or brouillon.phrase.de_role("support", "porteur"):
        if verbes and not any(axe.quantite in verbe.noms("verbe") or brouillon.mesure(verbe.valeur).definition.filtre for verbe in verbes):
            ouvrir_les_filtres_d_office(brouillon, axe.quantite)  # Ordered, not only sold.
        return axe.quantite
    if nom.est("valeur"):
        libelle = brouillon.connaissance.catalogue.mesures[axe.quantite].libelle
        choix = [f"{libelle}, {nom.texte}", _("nombre de {choses}").format(choses=f"{axe.au_pluriel()}, {nom.texte}")]
        raise Doute(_("« {texte} » peut désigner plusieurs choses.").format(texte=nom.texte), choix)
    return None


def ouvrir_les_filtres_d_office(brouillon: Brouillon, mesure: str) -> None:
    nommes = {groupe.axe for groupe in brouillon.groupes}
    axes = brouillon.connaissance.catalogue.axes
    brouillon.axes_ouverts += [n for n in axes if n not in nommes and brouillon.filtre_d_office(n, mesure)]


def _portee(brouillon: Brouillon, nom: Segment, axe: Axe) -> str:
    """The measure whose rows a value must appear in to be counted: `clients ayant commandé`."""
    catalogue, phrase = brouillon.connaissance.catalogue, brouillon.phrase
    for verbe in phrase.tous("verbe"):
        if not brouillon.unique(axe.table, verbe.choisi.table):
            return axe.quantite if axe.quantite in verbe.noms("verbe") else str(verbe.valeur)
    supports = [s.choisi.table for s in phrase.de_role("support", "existence") if s.est("axe")]
    tables = [table for table in supports if not brouillon.unique(axe.table, table)]
    propre = catalogue.mesures.get(catalogue.decompte(axe.table) or "")
    if propre and propre.date and axe.entite:
        return ""
    if _temporelle(brouillon):
        tables += _hors_de_la_table(brouillon, axe.table)
    decomptes = [d for table in tables if (d := catalogue.decompte(table))]
    return next((d for d in decomptes if catalogue.mesures[d].date), next(iter(decomptes), "") if supports else "")


def _sous_entendues(brouillon: Brouillon, demande: Demande) -> list[str]:
    """No measure is named: a verb, a ranking or a plural value may still imply one."""
    phrase, catalogue = brouillon.phrase, brouillon.connaissance.catalogue
    verbes = phrase.tous("verbe")
    sujet = next((brouillon.axe(s) for s in phrase.de_role("classe", "liste", "porteur")), None)
    if brouillon.conditions or phrase.de_role("chronologie"):
        return []
    if verbes and not (brouillon.suite and not brouillon.classement and not phrase.de_role("combien", "argent")):
        return [mesure_du_verbe(brouillon, verbes[0], sujet)]
    if brouillon.suite:
        return _soeur(brouillon, demande)
    if brouillon.classement and brouillon.classement.sens != "axe" and not phrase.de_role("liste"):
        taille = sujet and sujet.montant and brouillon.mesure(sujet.montant)
        defaut = taille.nom if taille and taille.nulle_si_vide else catalogue.mesure_par_defaut
        return [defaut] if defaut else []
    if sujet:
        supports = [s.choisi.table for s in phrase.de_role("support", "existence") if s.est("axe")]
        return [d for t in supports if not brouillon.unique(sujet.table, t) and (d := catalogue.decompte(t))][:1]
    for nom in phrase.tous("valeur")[:1]:
        if nom.pluriel and nom.texte.islower() | (not nom.precedent.sens) and not nom.lie("a", "en") and (axe := brouillon.axe(nom)):
            decompte = catalogue.decompte(axe.table)
            if decompte and (catalogue.mesures[decompte].date or phrase.de_role("combien")):
                return [mesure_comptee(brouillon, nom)]
    return []


def mesure_du_verbe(brouillon: Brouillon, verbe: Segment, sujet: Axe | None) -> str:
    """`vendre` means units when said of products; of a shop, it may mean money."""
    catalogue, phrase = brouillon.connaissance.catalogue, brouillon.phrase
    noms, defaut = verbe.noms("verbe"), catalogue.mesure_par_defaut
    tables = {s.choisi.table for s in phrase.tous("axe", "valeur")} | {brouillon.table(a) for a in brouillon.base.axes}
    unites = {a.quantite: a.table in tables for a in catalogue.axes.values() if a.quantite}
    if phrase.de_role("argent") and defaut:
        return next((nom for nom in noms if catalogue.mesures[nom].unite), defaut)
    if nom := next((nom for nom in noms if unites.get(nom)), None):
        return nom
    if phrase.de_role("combien"):
        noms = [nom for nom in noms if catalogue.mesures[nom].unite] or noms
    rivales = [*noms, *([defaut] if defaut and noms[0] in unites or len(noms) > 1 and defaut else [])]
    if sujet and sujet.quantite and catalogue.mesures[noms[0]].expression == "COUNT(*)" and catalogue.mesures[noms[0]].date:
        rivales.append(sujet.quantite)
    if len(rivales) > 1 and (brouillon.classement or not sujet) and catalogue.mesures[noms[0]].date:
        raise douter_de_la_mesure(brouillon, rivales)
    return noms[0]


def douter_de_la_mesure(brouillon: Brouillon, noms: list[str]) -> Doute:
    libelles = [brouillon.connaissance.catalogue.mesures[nom].libelle for nom in dict.fromkeys(noms)]
    choix = [brouillon.phrase.completee(_("en {mesure}").format(mesure=libelle)) for libelle in libelles]
    return Doute(_("Quelle mesure voulez-vous ?"), choix)


def _soeur(brouillon: Brouillon, demande: Demande) -> list[str]:
    """After the cancellation rate, `pareil pour les retours` asks for the return rate."""
    dialecte = brouillon.connaissance.structure.dialecte

    def textes(arbre: exp.Expr) -> set[str]:
        return {n.name for n in arbre.find_all(exp.Literal) if n.is_string}

    if len(demande.mesures) != 1 or not textes((actuelle := brouillon.mesure(demande.mesures[0])).arbre):
        return []
    for groupe in brouillon.groupes:
        for nom, mesure in brouillon.connaissance.catalogue.mesures.items():
            if mesure.unite == actuelle.definition.unite and not groupe.exclure and textes(analyser(mesure.expression, dialecte)) == {*groupe.valeurs}:
                brouillon.groupes.remove(groupe)
                return [nom]
    return []


def _prendre_les_verbes(brouillon: Brouillon, mesures: list[str]) -> None:
    """A verb says nothing more when the measure already reads the rows that it speaks of."""
    tables = [brouillon.mesure(nom).definition.table for nom in mesures]
    tables += [s.choisi.table for s in brouillon.phrase.de_role("compte") if s.candidats and brouillon.unique(s.choisi.table, s.choisi.table) and not mesures]
    for verbe in brouillon.phrase.libres("verbe"):
        if any(brouillon.unique(table, c.table) for table in tables for c in verbe.candidats if c.sens == "verbe"):
            verbe.prendre()
