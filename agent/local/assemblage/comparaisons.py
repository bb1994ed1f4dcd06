"""Shares, differences, growth and running totals."""

from agent.indicateurs import calendrier
from agent.indicateurs.demande import JOUR_SEMAINE, Demande, Filtre, Periode, Seuil
from agent.indicateurs.termes import COMPTE
from agent.local.assemblage.portee import axe_des_periodes, est_temporel
from agent.local.brouillon import Brouillon, Groupe
from agent.local.phrase import Doute, Incompris, Segment
from data.langue import _


def choisir_ecart(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase = brouillon.phrase
    mots = phrase.prendre("ecart", "variation", "evolution", "tendance")
    annuel = phrase.prendre("sur_un_an")
    deux = len(demande.periodes) == 2 and not demande.cibles
    pourcent = list(phrase.libres("pourcent")) if mots or (deux and (phrase.tous("contre") or brouillon.suite) and not phrase.tous("part")) else []
    if not (mots or annuel or pourcent):
        return demande
    for mot in (*pourcent, *(phrase.libres("part") if pourcent and mots else ())):
        if mot.est("part") and mot.texte.lower() not in ("taux", "rate"):
            raise Incompris(mot, *mots)
        mot.prendre()
    chiffre = bool(pourcent or annuel or phrase.de_role("monnaie") or any(not mot.est("evolution") for mot in mots))
    temps = next((axe for axe in demande.axes if est_temporel(brouillon, axe)), None)
    if temps and len(demande.periodes) == 2 and temps == axe_des_periodes(demande) and chiffre:
        demande, temps = demande.avec(axes=[a for a in demande.axes if a != temps], comparaison=None), None
    if temps:
        if len(demande.periodes) > 1 and chiffre or (annuel and not temps.endswith("annee")):
            raise Incompris(*mots, *annuel)
        return _orienter(brouillon, demande.avec(comparaison="variation"), mots) if chiffre else demande
    if any(mot.est("ecart") for mot in mots) and not deux and (opposees := _deux_valeurs(demande)):
        cibles = [Filtre(axe=opposees.axe, valeurs=[valeur]) for valeur in opposees.valeurs]
        phrase.prendre("entre")
        for groupe in [g for g in brouillon.groupes if g.axe == opposees.axe]:
            brouillon.groupes.remove(groupe)
        return demande.avec(comparaison="ecart", cibles=cibles, axes=[a for a in demande.axes if a != opposees.axe])
    if not chiffre:
        return _en_serie(brouillon, demande)
    periodes = _deux_periodes(brouillon, demande, bool(annuel))
    if periodes is None:
        if any(mot.est("ecart") for mot in mots) or brouillon.classement:
            raise Incompris(*mots, message=_("Un écart se calcule entre deux périodes ou entre deux valeurs."))
        return demande.avec(axes=[*demande.axes, "annee"], comparaison="variation")
    return _orienter(brouillon, demande.avec(comparaison="ecart", periodes=periodes), mots)


def _deux_valeurs(demande: Demande) -> Filtre | None:
    paires = [f for f in demande.filtres if len(f.valeurs) == 2 and not f.exclure]
    return paires[0] if len(paires) == 1 else None


def _deux_periodes(brouillon: Brouillon, demande: Demande, annuel: bool) -> list[Periode] | None:
    """The earlier, then the later."""
    periodes, segments = demande.periodes, brouillon.phrase.tous("periode")
    if len(periodes) == 1 and len(segments) == 1 and segments[0].valeur.bornes and not annuel:
        periodes = [p.model_copy(update={"axe": periodes[0].axe}) for p in segments[0].valeur.bornes]
    if len(periodes) == 1 and periodes[0].debut and periodes[0].fin:
        grain = calendrier.grain_de(periodes[0])
        if not annuel and grain != "annee":
            choix = [_("sur un an"), _("par rapport à la période précédente")]
            raise Doute(_("Par rapport à quelle période ?"), [brouillon.phrase.completee(c) for c in choix])
        periodes = [calendrier.decaler_periode(periodes[0], "annee", -1), periodes[0]]
    return sorted(periodes, key=lambda p: str(p.debut or "")) if len(periodes) == 2 else None


def _en_serie(brouillon: Brouillon, demande: Demande) -> Demande:
    """`l'évolution du CA en 2025` is a series, at a grain that suits the period."""
    periodes = demande.periodes
    if len(periodes) > 1:
        return demande
    grain = "mois"
    if periodes and periodes[0].debut and periodes[0].fin:
        jours = (periodes[0].fin - periodes[0].debut).days
        bornes = [b for s in brouillon.phrase.tous("periode") for b in s.valeur.bornes]
        grain = (calendrier.grain_de(bornes[0]) if bornes else None) or ("jour" if jours < 62 else "mois")
    date = brouillon.connaissance.catalogue.axes.get(brouillon.mesure(demande.mesures[0]).definition.date) if demande.mesures else None
    return demande.avec(axes=[*demande.axes, "annee" if date and date.type == "annee" else grain])


def _orienter(brouillon: Brouillon, demande: Demande, mots: list[Segment]) -> Demande:
    """`la plus forte baisse` sorts upwards; `les régions en baisse` keeps only those."""
    phrase = brouillon.phrase
    tendance = next((mot.valeur for mot in mots if mot.est("tendance")), "")
    absolu = (phrase.de_role("monnaie") or any(m.est("ecart") for m in mots)) and not phrase.tous("pourcent")
    if brouillon.classement:
        ordre = demande.ordre
        if tendance == "baisse":
            ordre = "asc" if ordre == "desc" else "desc"
        return demande.avec(ordre=ordre, trier_par="ecart" if absolu else "variation")
    if tendance and phrase.de_role("liste", "compte") and not demande.seuils and any(not s.est("axe") or s.role == "liste" or not brouillon.est_entite(s) or m.lie("qui", "en") for s in phrase.de_role("liste", "compte") for m in mots):
        if not phrase.de_role("liste"):
            raise Incompris(*mots)
        seuil = Seuil(mesure="ecart", operateur=">" if tendance == "hausse" else "<", valeur=0)
        return demande.avec(seuils=[seuil])
    return demande


def choisir_part(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase = brouillon.phrase
    mots = list(phrase.libres("part", "pourcent"))
    if not mots or not demande.mesures:
        return demande
    mesure = brouillon.mesure(demande.mesures[0])
    if all(brouillon.mesure(nom).definition.unite == "%" for nom in demande.mesures):
        phrase.prendre("pourcent")
        return demande
    phrase.prendre("part", "pourcent")
    if demande.limite and phrase.de_role("classe") and mots[0].debut < phrase.de_role("classe")[0].debut and demande.limite > 1:
        raise Incompris(*mots)
    for contre in phrase.libres("contre"):
        if contre.suivant.est("total", "mesure"):
            contre.prendre()
    if active := _part_des_actifs(brouillon, demande):
        return active
    cibles = _cibles(brouillon, demande, mots[0])
    for groupe in cibles:
        if brouillon.filtre_d_office(groupe.axe, mesure.nom) or groupe.opposees or (len(groupe.segments) > 1 and phrase.tous("separement")):
            raise Incompris(*mots, *groupe.segments)
        brouillon.groupes.remove(groupe)
    filtres = [groupe.filtre for groupe in cibles]
    if not filtres and not demande.axes and brouillon.suite and len(demande.filtres) == 1:
        filtres = demande.filtres
    if not filtres and not demande.cibles and (not demande.axes or mots[0].texte.lower() in ("taux", "tx", "rate")):
        raise Incompris(*mots, message=_("Une part demande un axe, ou ce dont on veut la part."))
    return demande.avec(comparaison="part", cibles=filtres or demande.cibles, filtres=[f for f in demande.filtres if f not in filtres], trier_par="")


def _part_des_actifs(brouillon: Brouillon, demande: Demande) -> Demande | None:
    """`% des clients ayant commandé` divides by every customer, not by those who ordered."""
    comptes = brouillon.phrase.de_role("compte")
    axe = brouillon.axe(comptes[0]) if len(comptes) == 1 else None
    if not axe or not axe.entite or any(s.role == "axe" and not brouillon.table(s.valeur) for s in brouillon.phrase.de_role("axe")) and brouillon.mesure(demande.mesures[0]).definition.table == axe.table:
        return None
    mesure = brouillon.mesure(demande.mesures[0])
    ailleurs = [g for g in brouillon.groupes if not brouillon.unique(axe.table, brouillon.table(g.axe) or axe.table)]
    if mesure.definition.table == axe.table and (not ailleurs or mesure.definition.date):
        return None
    if mesure.additive and not mesure.decompte:
        return None
    if any(not brouillon.table(a) or not brouillon.unique(axe.table, brouillon.table(a)) for a in demande.axes) or any(g.exclure for g in ailleurs):
        raise Incompris(*comptes)
    # `parmi les clients ayant commandé, la part des pros` is an ordinary share.
    propres = [g for g in brouillon.groupes if g not in ailleurs]
    if any(g.segments[0].debut > v.debut or g.segments[0].debut < comptes[0].debut and g.segments[0].lie("de") for g in propres for v in brouillon.phrase.tous("verbe")):
        return None
    activite = mesure.nom.split(":")[2] if mesure.nom.startswith(f"{COMPTE}:") and mesure.nom.count(":") == 2 else mesure.nom
    if mesure.definition.table == axe.table:
        activite = brouillon.connaissance.catalogue.decompte(brouillon.table(ailleurs[0].axe)) or activite
    seuil = Seuil(mesure=activite, operateur=">=", valeur=1)
    return demande.avec(mesures=[], seuils=[seuil], resume="pourcentage", resume_par=brouillon.nom_d_axe(comptes[0]))


def _cibles(brouillon: Brouillon, demande: Demande, mot: Segment) -> list[Groupe]:
    """The values whose share is asked; the others narrow the whole."""
    phrase = brouillon.phrase
    groupes = [g for g in brouillon.groupes if not _dans_le_tout(g) and not (g.exclure and not g.segments[0].precedent.est("pas") and len(brouillon.groupes) > 1)]
    tout = next((s for s in phrase.segments if s.debut > mot.debut and (s.est("mesure") or s.role in ("compte", "support"))), None)
    avant = [g for g in groupes if g.segments[0].debut < mot.debut]
    apres = [g for g in groupes if g.segments[0].debut > mot.debut]
    axe_en_tete = any(s.debut < (tout.debut if tout else mot.debut) and (s.debut > mot.debut or s.precedent.est("chaque")) and not est_temporel(brouillon, brouillon.nom_d_axe(s)) and not s.suivant.lie("virgule") for s in phrase.de_role("axe"))
    if demande.axes and (axe_en_tete and not (apres and tout and apres[0].segments[0].debut < tout.debut) or phrase.tous("repartition", "ventiler") or (mot.est("pourcent") and mot.lie("en", "avec", "et")) or mot.lie("avec", "et", "possessif")):
        return []
    if avant and (not apres or any(s.lie("represente") for s in phrase.segments if avant[-1].segments[-1].debut < s.debut <= mot.debut) or (avant[-1].segments[-1].suivant is mot and not mot.lie("virgule"))):
        sujets = [g for g in avant if not g.segments[0].lie("en", "a")]
        if demande.axes and not sujets:
            return []
        return sujets or avant
    if not apres:
        return []
    if tout and tout.est("mesure") and (devant := [g for g in apres if g.segments[0].debut < tout.debut]):
        if phrase.langue == "fr" or len(apres) == 1 or tout.lie("en", "de") or len(devant) > 1:
            return devant[:-1] if phrase.langue == "en" and len(devant) > 1 and not tout.liens else devant
    pivot = next((s for s in phrase.segments if s.debut > (tout or mot).debut and s.lie("pivot", "represente")), None)
    suite = [g for g in apres if pivot and g.segments[0].debut >= pivot.debut] or apres
    if len(suite) == 1:
        return suite
    statuts = [g for g in suite if brouillon.filtre_d_office(g.axe)]
    if suite[0].segments[0].lie("en", "a") or suite[1].segments[0].accole:
        if len(statuts) != 1:
            raise Incompris(*(g.segments[0] for g in suite))
        return statuts
    return suite[:1]


def _dans_le_tout(groupe: Groupe) -> bool:
    segment = groupe.segments[0]
    annonce = segment.precedent if segment.precedent.est("axe") and segment.accole else segment
    return annonce.lie("parmi")


def completer_comparaison(brouillon: Brouillon, demande: Demande) -> Demande:
    """Adds what an analyst would: shares to a breakdown, the change between two periods."""
    phrase = brouillon.phrase
    temps = [axe for axe in demande.axes if est_temporel(brouillon, axe)]
    if cumuls := phrase.prendre("cumul"):
        if temps:
            return demande.avec(comparaison="cumul") if not demande.comparaison or brouillon.suite else _refuser(cumuls)
    if demande.comparaison or demande.resume or demande.detail or len(demande.mesures) != 1 or demande.limite:
        return demande
    if len(demande.periodes) > 1 and demande.axes == [axe_des_periodes(demande)] and not demande.ordre:
        return demande.avec(comparaison="variation")
    mesure = brouillon.mesure(demande.mesures[0])
    simples = all(a == JOUR_SEMAINE or brouillon.unique(mesure.definition.table, brouillon.table(a) or mesure.definition.table) for a in (*demande.axes, *(f.axe for f in demande.filtres)))
    if phrase.tous("repartition") and demande.axes and mesure.additive and simples and not temps:
        return demande.avec(comparaison="part")
    return demande


def _refuser(segments: list[Segment]) -> Demande:
    raise Incompris(*segments)
