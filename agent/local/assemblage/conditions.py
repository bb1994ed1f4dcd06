"""Thresholds, averages over groups, and rankings."""

from agent.indicateurs.demande import Demande, Seuil
from agent.local.assemblage.mesures import mesure_comptee, mesure_du_verbe, ouvrir_les_filtres_d_office
from agent.local.assemblage.portee import est_temporel
from agent.local.brouillon import Brouillon, Condition
from agent.local.phrase import Doute, Incompris, Segment
from data.langue import _


def choisir_seuils(brouillon: Brouillon, demande: Demande) -> Demande:
    if not brouillon.conditions:
        return demande
    seuils = []
    for condition in brouillon.conditions:
        mesure = _mesure_du_seuil(brouillon, demande, condition)
        par_ligne = _par_ligne(brouillon, demande, condition, mesure)
        seuils.append(Seuil(mesure=mesure, operateur=condition.operateur, valeur=condition.valeur, par_ligne=par_ligne))
        demande = _placer_le_porteur(brouillon, demande, condition, seuils[-1])
    if any(c.segment.lie("ou") for c in brouillon.conditions[1:]):
        raise Incompris(*(c.segment for c in brouillon.conditions))
    gardes = [s for s in demande.seuils if s.mesure not in {n.mesure for n in seuils}]
    return demande.avec(seuils=[*gardes, *seuils])


def _mesure_du_seuil(brouillon: Brouillon, demande: Demande, condition: Condition) -> str:
    phrase, catalogue, nom = brouillon.phrase, brouillon.connaissance.catalogue, condition.nom
    porteur = brouillon.axe(condition.porteur) if condition.porteur else None
    verbes = [v for v in phrase.tous("verbe") if v.debut > (condition.porteur.debut if condition.porteur else -1)]
    if condition.unite == "%" and phrase.tous("tendance", "variation"):
        if any(s.valeur == "baisse" for s in phrase.tous("tendance")):
            raise Incompris(condition.segment)
        return "variation"
    if nom and nom.est("mesure"):
        mesure = str(nom.valeur)
    elif nom and nom.est("axe", "valeur") and condition.valeur:
        mesure = mesure_comptee(brouillon, nom)
    elif nom and nom.est("axe", "valeur", "verbe"):
        mesure = _activite(brouillon, nom, verbes, porteur.quantite if porteur else "")
    elif nom and nom.est("fois") and verbes:
        mesure = _activite(brouillon, verbes[0], verbes, porteur.quantite if porteur else "")
    elif nom:
        raise Incompris(nom)
    else:
        attendues = [s.valeur for s in phrase.tous("mesure")]
        attendues += [n for verbe in verbes for n in verbe.noms("verbe")]
        attendues += [s.mesure for s in demande.seuils] + (demande.mesures if brouillon.suite or not condition.unite else [])
        if condition.unite and porteur and porteur.montant and brouillon.mesure(porteur.montant).argument and not verbes:
            attendues.insert(0, porteur.montant)
        elif condition.unite and not (verbes and porteur and porteur.quantite):
            attendues += [porteur.montant if porteur else "", catalogue.mesure_par_defaut]
            attendues += [n for n, m in catalogue.mesures.items() if porteur and porteur.entite and m.table == porteur.table and m.unite == condition.unite and sum(a.unite == m.unite and a.table == m.table for a in catalogue.mesures.values()) == 1]
        mesure = next((n for n in attendues if n and (not condition.unite or brouillon.mesure(n).definition.unite == condition.unite)), "")
    if not mesure or (condition.unite and brouillon.mesure(mesure).definition.unite not in (condition.unite, "")):
        raise Incompris(condition.segment)
    definition = brouillon.mesure(mesure).definition
    for verbe in verbes:
        if brouillon.unique(definition.table, verbe.choisi.table) or (nom and nom.est("axe") and brouillon.unique(verbe.choisi.table, definition.table)):
            verbe.prendre()
    # An order's own size does not depend on its status.
    if porteur and porteur.entite and not definition.unite and any(brouillon.filtre_d_office(n, mesure) for n, a in catalogue.axes.items() if a.table == porteur.table):
        ouvrir_les_filtres_d_office(brouillon, mesure)
    return mesure


def _activite(brouillon: Brouillon, nom: Segment, verbes: list[Segment], quantite: str) -> str:
    """The measure that is zero for what never happened."""
    catalogue = brouillon.connaissance.catalogue
    if nom.est("verbe"):
        return quantite if quantite in nom.noms("verbe") else nom.noms("verbe")[0]
    decompte = catalogue.decompte(nom.choisi.table)
    if decompte and (catalogue.mesures[decompte].date or nom.est("axe") and catalogue.completer):
        return decompte
    liees = [j.table for j in catalogue.jointures if j.table_cible == nom.choisi.table]
    return (catalogue.decompte(liees[0]) or "") if len(liees) == 1 else ""


def _par_ligne(brouillon: Brouillon, demande: Demande, condition: Condition, mesure: str) -> bool:
    """`ventes de plus de 1 000 €` tests each row; `régions à plus de 1 000 €` tests totals."""
    if mesure == "variation" or not brouillon.mesure(mesure).argument or ":" in mesure:
        return False
    if condition.nom and condition.nom.role == "decline":
        return False
    if porteur := condition.porteur:
        axe = brouillon.axe(porteur)
        return bool(axe and axe.entite and axe.table == brouillon.mesure(mesure).definition.table)
    return not demande.axes or condition.segment.precedent.lie("avec", "qui")


def _placer_le_porteur(brouillon: Brouillon, demande: Demande, condition: Condition, seuil: Seuil) -> Demande:
    """The groups that are tested are listed, counted or added up."""
    phrase, porteur = brouillon.phrase, condition.porteur
    comptes = [s for s in phrase.de_role("compte") if s.debut < condition.segment.debut]
    affichees = [s for s in phrase.tous("mesure") if s is not condition.nom and s.debut < (porteur.debut if porteur else 0)]
    if seuil.par_ligne:
        mesures = [m for m in demande.mesures if m != seuil.mesure or affichees]
        if comptes or (porteur and porteur.role == "porteur" and demande.axes and not mesures):
            return demande.avec(mesures=mesures or [mesure_comptee(brouillon, (comptes or [porteur])[0])])
        if porteur and porteur.role == "porteur" and not affichees:
            return demande.avec(axes=[brouillon.nom_d_axe(porteur)], mesures=mesures or [seuil.mesure])
        return demande.avec(mesures=mesures or [seuil.mesure])
    if porteur and porteur.role in ("axe", "classe", "liste") and not (comptes and porteur.role == "axe" and brouillon.est_entite(comptes[0]) and (condition.unite or condition.nom) and seuil.mesure not in demande.mesures):
        return demande
    if porteur is None:
        if brouillon.suite and phrase.de_role("combien") and len(demande.axes) == 1:
            return demande.avec(axes=[], resume="compte", resume_par=demande.axes[0], limite=None)
        return demande
    sujet = comptes[0] if comptes else porteur
    if comptes and porteur.role == "porteur" and porteur.est("axe") and (not porteur.suivant.est("valeur") or brouillon.est_entite(porteur) and porteur.choisi.table != sujet.choisi.table and not porteur.lie("de") | porteur.lie("en")) or comptes and porteur.role == "porteur" and brouillon.est_entite(porteur):
        raise Incompris(sujet, porteur, message=_("Je ne sais pas calculer une mesure sur un groupe défini par une autre condition."))
    axe = brouillon.nom_d_axe(sujet)
    if demande.resume_par == axe or axe in demande.axes:
        return demande
    if phrase.tous("part", "pourcent") and any(s.debut < sujet.debut for s in phrase.libres("part", "pourcent")) and not affichees:
        phrase.prendre("part", "pourcent")
        return demande.avec(resume="pourcentage", resume_par=axe, mesures=[])
    if affichees and not comptes:
        if demande.mesures != [seuil.mesure] or not (phrase.tous("total") or demande.axes):
            if phrase.tous("total") or demande.axes or not brouillon.mesure(demande.mesures[0]).nulle_si_vide:
                raise Incompris(*affichees, porteur)
            choix = [_("par {axe}").format(axe=brouillon.axe(porteur).libelle if brouillon.axe(porteur) else axe), _("au total")]  # type: ignore[union-attr]
            raise Doute(_("Voulez-vous le détail ou le total ?"), [phrase.completee(c) for c in choix])
        return demande.avec(resume="somme", resume_par=axe)
    if comptes or phrase.de_role("combien") or (demande.axes and not brouillon.suite):
        return demande.avec(resume="compte", resume_par=axe, mesures=[])
    return demande.avec(axes=[axe], resume=None, resume_par="")


def choisir_resume(brouillon: Brouillon, demande: Demande) -> Demande:
    """`CA moyen par client`, `montant médian d'une commande`."""
    phrase = brouillon.phrase
    if brouillon.suite and phrase.de_role("liste") and demande.resume == "compte" or (demande.resume == "compte" and brouillon.suite and phrase.tous("quel", "liste") and not phrase.de_role("compte", "combien", "classe")):
        return demande.avec(resume=None, resume_par="", axes=list(dict.fromkeys([*demande.axes, demande.resume_par])))
    if brouillon.suite and phrase.de_role("combien") and demande.seuils and len(demande.axes) == 1 and not brouillon.groupes and not demande.resume:
        return demande.avec(resume="compte", resume_par=demande.axes[0], axes=[], limite=None)
    mots = phrase.prendre("fonction")
    if not mots:
        return demande
    fonction = mots[0].valeur
    if len({mot.valeur for mot in mots}) > 1 or len(demande.mesures) != 1 or demande.seuils and not all(s.par_ligne for s in demande.seuils):
        raise Incompris(*mots)
    mesure = brouillon.mesure(demande.mesures[0])
    if mesure.argument and fonction == "mediane":
        return demande.avec(resume="mediane")
    if mesure.argument and not phrase.tous("frequence"):
        return demande.avec(mesures=[f"{mesure.nom.partition(':')[0]}:{fonction}"])
    if not mesure.nulle_si_vide and fonction == "moyenne":
        return demande
    noms = [*phrase.de_role("axe"), *(s for s in phrase.de_role("support") if not s.pluriel or s.lie("de") and mesure.definition.unite and s.precedent in mots)]
    noms = [s for s in noms if brouillon.est_entite(s) or (s.est("grain", "frequence") and s.valeur != "jour_semaine")]
    apres = sorted(noms, key=lambda s: (s.debut < mots[0].debut and not s.est("frequence"), s.debut))
    groupe = apres[0].valeur if apres else demande.resume_par or (demande.axes[0] if brouillon.suite and len(demande.axes) == 1 else "")
    if not groupe or demande.limite and not brouillon.classement:
        raise Incompris(*mots, message=_("Précisez sur quoi porte ce calcul : par mois, par jour, ou par ligne d'une table."))
    return demande.avec(resume=fonction, resume_par=groupe, axes=[a for a in demande.axes if a != groupe])


def choisir_classement(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase, classement = brouillon.phrase, brouillon.classement
    if classement is None:
        return demande
    if classement.sens == "axe":
        return demande.avec(trier_par=demande.axes[0] if demande.axes else "", ordre="asc")
    if phrase.de_role("chronologie"):
        axes = [*demande.axes, brouillon.date]
        return demande.avec(detail=True, axes=axes, trier_par=brouillon.date, ordre=classement.sens, limite=classement.limite)
    critere = _critere(brouillon, demande)
    if not critere:
        return demande
    sens = classement.sens or demande.ordre or "desc"
    if sens in ("meilleur", "pire"):
        contraire = critere in demande.mesures and brouillon.mesure(critere).definition.defavorable
        if sens == "pire" and any(brouillon.filtre_d_office(g.axe) for g in brouillon.groupes):
            raise Incompris(*phrase.tous("superlatif"))
        sens = "desc" if (sens == "meilleur") != contraire else "asc"
    if not demande.axes:
        return _extreme(brouillon, demande, sens)
    if demande.limite and not classement.extreme and not classement.limite and sens != (demande.ordre or "desc"):
        raise Incompris(*phrase.tous("ordre", "trier"))
    limite = classement.limite or demande.limite
    if limite == 1 and not classement.limite and classement.extreme:
        limite = None
    premiere = critere == next(iter(demande.mesures), critere)
    demande = demande.avec(ordre=sens, limite=limite, trier_par="" if premiere else critere)
    return demande.avec(limite_par=_groupe_du_classement(brouillon, demande))


def _critere(brouillon: Brouillon, demande: Demande) -> str:
    assert brouillon.classement is not None
    critere, phrase = brouillon.classement.critere, brouillon.phrase
    classe = next(iter(phrase.de_role("classe")), None)
    sujet = brouillon.axe(classe) if classe else None
    mesures = phrase.tous("mesure")
    if critere and critere.est("mesure"):
        return str(critere.valeur)
    if critere and critere.est("axe", "valeur"):
        return mesure_comptee(brouillon, critere)
    # `le prix des 3 produits les plus vendus`, `le panier moyen des 10 meilleurs clients`
    avant = classe and (classe.lie("de") or any(s.lie("de") for s in classe.precedents() if s.est("entier", "superlatif", "top"))) and [m for m in (*mesures, *phrase.de_role("compte")) if m.debut < classe.debut]
    if critere and critere.est("verbe") and (avant or not demande.mesures or any(m.lie("possessif") for m in mesures) or not critere.pris):
        nom = mesure_du_verbe(brouillon, critere.prendre(), sujet)
        return nom if nom in demande.mesures or not avant or not brouillon.mesure(demande.mesures[0]).additive or not critere.noms("verbe")[1:] and brouillon.mesure(demande.mesures[0]).definition.unite == "" else _ambigu(brouillon, avant)
    if avant and sujet and sujet.entite and not (critere and critere.est("tendance")):
        defaut = sujet.montant if sujet.montant and brouillon.mesure(sujet.montant).nulle_si_vide else brouillon.connaissance.catalogue.mesure_par_defaut
        return defaut or demande.mesures[0]
    if demande.resume or demande.trier_par:
        return demande.trier_par or next(iter(demande.mesures), demande.seuils[0].mesure if demande.seuils else "")
    return next(iter([*demande.mesures, *(s.mesure for s in demande.seuils)]), "")


def _ambigu(brouillon: Brouillon, segments: list[Segment]) -> str:
    raise Incompris(*segments, *brouillon.phrase.tous("superlatif"))


def _extreme(brouillon: Brouillon, demande: Demande, sens: str) -> Demande:
    """`le prix le plus élevé` is a maximum; with several values named, they are what is ranked."""
    classement = brouillon.classement
    assert classement is not None
    if any(len(g.segments) > 1 for g in brouillon.groupes) or len(demande.periodes) > 1:
        return demande.avec(ordre=sens, limite=classement.limite)
    if len(demande.mesures) != 1 or not brouillon.mesure(demande.mesures[0]).argument:
        raise Incompris(*brouillon.phrase.tous("top", "superlatif", "ordre", "trier"))
    base = demande.mesures[0].partition(":")[0]
    if classement.limite == 1:
        return demande.avec(mesures=[f"{base}:{'max' if sens == 'desc' else 'min'}"])
    return demande.avec(detail=True, mesures=[base], trier_par=base, ordre=sens, limite=classement.limite)


def _groupe_du_classement(brouillon: Brouillon, demande: Demande) -> str:
    """`le meilleur produit de chaque catégorie`."""
    phrase = brouillon.phrase
    classes = phrase.de_role("classe")
    groupes = [s for s in phrase.de_role("axe") if brouillon.nom_d_axe(s) in demande.axes]
    if brouillon.suite and not classes and not groupes:
        if demande.limite and len(demande.axes) > 1 and not demande.limite_par:
            raise Incompris(*phrase.tous("top", "superlatif", "entier"))
        return demande.limite_par
    if not demande.limite or len(demande.axes) < 2 or not groupes:
        if classes and phrase.tous("total") and demande.limite and demande.limite > 1 and any(t.debut < classes[0].debut for t in phrase.tous("total")):
            raise Incompris(*phrase.tous("total"))
        return ""
    chaque = groupes[0].precedent.est("chaque") or not any(m.debut < groupes[0].debut for m in phrase.tous("mesure"))
    if not classes or len(groupes) > 1 or (groupes[0].debut < classes[0].debut and not chaque):
        raise Incompris(*groupes, message=_("Je ne sais pas détailler un classement ou une sélection."))
    return brouillon.nom_d_axe(groupes[0])


def lister_les_lignes(brouillon: Brouillon, demande: Demande) -> Demande:
    """Rows that have no key are listed as they are; a price is shown for each product."""
    catalogue, phrase = brouillon.connaissance.catalogue, brouillon.phrase
    entites = [catalogue.axes[a] for a in demande.axes if a in catalogue.axes and catalogue.axes[a].entite]
    if entites and (not entites[0].colonne or (not demande.mesures and not demande.seuils and len(demande.axes) == 1)):
        if phrase.de_role("axe") or any(est_temporel(brouillon, a) for a in demande.axes if not demande.detail):
            raise Incompris(*phrase.de_role("axe", "liste", "classe"))
        if not all(brouillon.unique(entites[0].table, brouillon.table(f.axe) or entites[0].table) for f in demande.filtres):
            return demande
        tri = demande.trier_par or (demande.mesures[0] if demande.ordre and demande.mesures else "")
        return demande.avec(detail=True, trier_par=tri)
    if len(demande.mesures) == 1 and not demande.axes and not demande.resume and not demande.comparaison:
        mesure = brouillon.mesure(demande.mesures[0])
        entite = catalogue.entite(mesure.definition.table)
        precisee = ":" in mesure.nom or phrase.tous("fonction") or brouillon.suite
        if mesure.fonction == "moyenne" and not precisee and entite and catalogue.axes[entite].colonne:
            return demande.avec(axes=[entite])
    return demande
