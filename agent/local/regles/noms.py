"""Gives each noun its role: grouped by, counted, listed, or only there to carry a filter."""

from agent.indicateurs.demande import GRAINS
from agent.local.brouillon import NOMS, Brouillon
from agent.local.phrase import COORDINATIONS, Doute, Incompris, Segment
from data.catalogue import glossaire
from data.langue import _


def lire_totalites(brouillon: Brouillon) -> None:
    """`tous canaux confondus`, `quel que soit le statut`, `toutes les commandes`."""
    phrase = brouillon.phrase
    for marque in phrase.libres("tous", "quelconque"):
        nom = marque.suivant.suivant if marque.suivant.est("entier") else marque.suivant
        axe = brouillon.axe(nom) if nom.est("axe") else None
        apres_un_verbe = any(s.est("verbe") for s in marque.precedents())
        if nom.est("axe", "grain") and marque.est("tous") and apres_un_verbe and nom.lie("article") | (phrase.langue == "en"):
            # `a commandé dans toutes les catégories` is a condition on each one.
            if not brouillon.filtre_d_office(nom.valeur) and not nom.suivant.est("total") and any(map(brouillon.est_entite, marque.precedents())):
                raise Incompris(marque, nom)
        if nom.est("grain") and nom.valeur in GRAINS:
            if nom.suivant.est("total") or (nom.valeur == "annee" and not nom.lie("article")):
                phrase.fondre(marque, nom.suivant if nom.suivant.est("total") else nom, "toujours", "")
            else:
                marque.sens = "chaque"
        elif axe and not axe.entite and nom is marque.suivant and not nom.suivant.est("valeur") | nom.pris:
            _ouvrir(brouillon, marque, nom)
        elif nom.sens and not nom.est("sauf", "total") or marque.est("quelconque") or not brouillon.suite:
            if axe and brouillon.suite and nom.pluriel and not nom.suivant.est("valeur"):
                brouillon.axes_ouverts += [f.axe for f in brouillon.base.filtres if brouillon.table(f.axe) == axe.table]
                if nom.valeur in brouillon.base.axes:
                    brouillon.base = brouillon.base.avec(limite=None)
                nom.prendre("support")
            phrase.effacer(marque)
        else:
            brouillon.base = brouillon.base.avec(limite=None, limite_par="")
            marque.prendre()


def _ouvrir(brouillon: Brouillon, marque: Segment, nom: Segment) -> None:
    phrase = brouillon.phrase
    confondus = nom.suivant.est("total") and nom.suivant.accole
    ailleurs = any(s is not nom and s.valeur == nom.valeur for s in phrase.tous("axe"))
    net = confondus or ailleurs or marque.est("quelconque") or nom.suivant.est("sauf", "sans")
    if marque.precedent.est("liste", "top", "trier", "comparer", "quel") or marque.precedent.est("par") and not net:
        phrase.effacer(marque)
        return
    if not (net or brouillon.suite or brouillon.filtre_d_office(nom.valeur)) and nom.lie("article"):
        axe = brouillon.connaissance.catalogue.axes[nom.valeur]
        entier = phrase.fondre(marque, nom, "", "")
        choix = [_("chaque {axe}").format(axe=axe.libelle), _("{texte} au total").format(texte=entier.texte)]
        raise Doute(_("Voulez-vous le détail ou le total ?"), [phrase.remplacee(entier, c) for c in choix])
    brouillon.axes_ouverts.append(nom.valeur)
    if confondus:
        axes = [axe for axe in brouillon.base.axes if axe != nom.valeur]
        brouillon.base = brouillon.base.avec(axes=axes)
    elif nom.valeur in brouillon.base.axes:
        brouillon.base = brouillon.base.avec(limite=None)
    phrase.fondre(marque, nom.suivant if confondus else nom, "ouvert", "").prendre()


def lire_noms(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    for marque in phrase.libres("nombre", "combien"):
        _lire_compte(brouillon, marque)
    for marque in phrase.libres("par", "chaque"):
        _lire_regroupement(brouillon, marque)
    for segment in phrase.libres("frequence"):
        segment.prendre("axe")
    for marque in phrase.prendre("quel", "liste"):
        nom = brouillon.tete(marque)
        liste = nom.libre("axe", "grain") or (nom.est("valeur") and not nom.role and nom.choisi.table and not nom.lie("a", "en"))
        if liste and not phrase.de_role("classe"):
            nom.prendre("liste")
    for condition in brouillon.conditions:
        if condition.porteur and not condition.porteur.role:
            condition.porteur.prendre("porteur")
    for nom in phrase.libres("axe", "grain"):
        _lire_nom_seul(brouillon, nom)
    _verifier_supports(brouillon)


def _lire_compte(brouillon: Brouillon, marque: Segment) -> None:
    phrase, nom = brouillon.phrase, brouillon.tete(marque)
    if marque.precedent.libre("par") and not nom.est("grain"):
        marque.precedent.prendre()
    # `combien a rapporté le web`, `how much did customers spend`, `combien sont annulées`
    argent = marque.texte.lower().endswith("much") or marque.liens[-1:] == ("en",) and marque.est("combien") and not marque.suivant.lie("de")
    detache = marque.est("combien") and phrase.langue == "fr" and not any(s.lie("de") for s in (marque.suivant, marque.suivant.suivant if marque.suivant.est("total", "fonction") else marque))
    detache |= phrase.langue == "en" and marque.suivant.lie("pivot", "neutre")
    if nom.est("mesure"):
        _verifier_denombrable(brouillon, marque, nom)
        marque.prendre()
    elif marque.est("nombre") and marque.precedent.libre("axe") and not marque.liens and not marque.suivant.lie("de"):
        marque.prendre().precedent.prendre("compte")  # `order count`
    elif nom.est("axe", "grain", "valeur") and not argent and not (detache and (nom.est("valeur") or nom.lie("article"))) and not marque.suivant.lie("virgule", "en", "a"):
        if nom.est("valeur") and not nom.choisi.table:
            raise Incompris(marque, nom)
        marque.prendre()
        nom.prendre(nom.role if nom.role in ("seuil", "compte") else "compte")
        suite = nom
        # `nombre de commandes et de clients`
        while (suite := suite.suivant).libre("axe") and suite.lie("et", "virgule") and brouillon.est_entite(suite) and suite.pluriel:
            suite.prendre("compte")
    else:
        marque.prendre("argent" if argent else "combien")


def _verifier_denombrable(brouillon: Brouillon, marque: Segment, nom: Segment) -> None:
    """`nombre de ventes` is no sum of money."""
    mesure = brouillon.mesure(nom.valeur)
    dit_nombre = marque.est("nombre") or marque.texte.lower().endswith("many") or (nom.choisi.vague and nom.pluriel and brouillon.phrase.langue == "fr" and nom.lie("de") and not nom.lie("article"))
    if not dit_nombre or not mesure.definition.unite:
        return
    catalogue = brouillon.connaissance.catalogue
    autres = [n for n, m in catalogue.mesures.items() if m.date and not m.unite and brouillon.unique(mesure.definition.table, m.table)]
    entier = brouillon.phrase.fondre(marque, nom, "", "")
    raise Doute(
        _("« {texte} » peut désigner plusieurs choses.").format(texte=entier.texte),
        [brouillon.phrase.remplacee(entier, str(catalogue.mesures[n].libelle)) for n in [*autres[:2], mesure.nom]],
    )


def _lire_regroupement(brouillon: Brouillon, marque: Segment) -> None:
    nom, catalogue = brouillon.tete(marque), brouillon.connaissance.catalogue
    if marque.suivant.est("valeur") and nom.est("mesure"):
        nom = marque.suivant
    if nom.est("mesure"):
        if marque.texte != "/" and not marque.est("chaque") and (brouillon.classement or brouillon.suite or not marque.precedent.est("mesure")):
            marque.prendre("selon")
    elif nom.est("valeur"):
        entite = catalogue.axes.get(catalogue.entite(nom.choisi.table) or "")
        famille = entite and (entite.parent == nom.valeur or entite is catalogue.axes.get(nom.valeur))
        if nom.role or marque.texte == "/":
            return
        marque.prendre()
        if entite and (marque.est("chaque") or (famille and not nom.lie("article"))):
            nom.role = "axe"
    elif nom.est(*NOMS):
        agent = brouillon.est_entite(nom) and marque.est("par") and (
            nom.lie("article", "un") or (nom.pluriel and (marque.lie("pivot") or marque.precedent.est("verbe") or marque.suivant.est("valeur")))
        )
        marque.prendre()
        if agent or nom.role == "seuil":
            return
        if nom.role and nom.role != "axe":
            raise Incompris(marque, nom)
        nom.prendre("axe")
        while (nom := nom.suivant).libre("axe", "grain") and nom.lie("et", "virgule") and not (brouillon.est_entite(nom) and (nom.pluriel or nom.suivant.est("valeur", "nombre"))):
            nom.prendre("axe")
    elif marque.suivant.role == "seuil" or marque.suivant.pris and marque.suivant.est("comparateur", "plus", "moins", "periode", "entier"):
        marque.prendre()
    elif marque.est("chaque") and not marque.suivant.est("entier"):
        marque.sens = "separement"


def _lire_nom_seul(brouillon: Brouillon, nom: Segment) -> None:
    phrase = brouillon.phrase
    if nom.est("grain"):
        if nom.suivant.est("par") and nom.suivant.suivant.valeur == nom.valeur:
            nom.prendre()  # `mois par mois`
        elif nom.suivant.est("par") and nom.suivant.texte in "x×/" or nom.precedent.est("ventiler") or (brouillon.suite and nom.lie("en") and not nom.lie("article")):
            nom.prendre("axe")
        return
    if not brouillon.est_entite(nom) or (nom.suivant.est("par") and nom.suivant.suivant.valeur == nom.valeur):
        apres_avec = nom.lie("avec", "possessif", "qui") and not brouillon.suite
        if apres_avec and not (phrase.de_role("classe", "liste", "porteur") and nom.lie("possessif", "article")):
            raise Incompris(nom)
        sujet = not phrase.tous("mesure") and not phrase.de_role("compte") and not brouillon.suite
        nom.prendre("liste" if sujet or apres_avec else "axe")
        return
    mesures = [*phrase.tous("mesure"), *phrase.de_role("compte")]
    suivant = next((s for s in nom.suivants() if not s.est("valeur", "periode")), Segment())
    en_liste = nom.pluriel and not nom.lie("de", "en", "a", "avec", "parmi") and (
        (nom.lie("et", "virgule") and any(m.debut < nom.debut for m in mesures) and not (nom.lie("virgule") and nom.suivant.est("valeur")))
        or (nom.lie("et", "virgule") and suivant in mesures and suivant.lie("et"))
        or (not nom.precedent.sens and suivant.lie("et", "virgule") and (suivant in mesures or brouillon.est_entite(suivant)) and not suivant.lie("possessif"))
    )
    if en_liste or (nom.precedent.est("contre") and nom.precedent.precedent in mesures):
        nom.prendre("compte")
    elif mesures or phrase.de_role("liste", "classe", "porteur"):
        porte_un_possessif = any(s.lie("possessif") for s in mesures) and not phrase.de_role("liste", "classe", "porteur", "axe")
        nom.prendre("liste" if porte_un_possessif or nom.precedent.libre("identifiant") and not phrase.de_role("liste", "classe", "porteur", "axe") else "support")
    else:
        nom.prendre(_role_du_sujet(brouillon, nom))


def _role_du_sujet(brouillon: Brouillon, nom: Segment) -> str:
    """With no measure in sight, a table's name asks for its rows or for their number."""
    phrase = brouillon.phrase
    axe = brouillon.connaissance.catalogue.axes[nom.valeur]
    qualifie = nom.suivant.est("valeur") or nom.precedent.est("valeur")
    if brouillon.suite:
        if qualifie or nom.precedent.est("par") or nom.valeur in brouillon.base.axes or nom.lie("de"):
            return "support"
        return "classe" if brouillon.base.limite and not nom.lie("en") else "compte"
    verbes = phrase.tous("verbe")
    if any(_annonce_un_montant(brouillon, v, axe.table) for v in verbes) or (verbes and nom.precedent.est("par")):
        return "support"
    mesures = [m for m in brouillon.connaissance.catalogue.mesures.values() if m.table == axe.table and m.expression.startswith("SUM")]
    if glossaire.est(nom.texte, "montants") and mesures and not phrase.de_role("combien"):
        choix = [_("nombre de {choses}").format(choses=nom.texte), *(str(m.libelle) for m in mesures[:4])]
        raise Doute(_("« {texte} » peut désigner plusieurs choses.").format(texte=nom.texte), [phrase.remplacee(nom, c) for c in choix])
    chiffre = phrase.de_role("axe", "combien") or phrase.tous("total", "part", "pourcent", "fonction", "contre", "comparer", "ecart", "variation", "evolution", "tendance", "repartition", "cumul", "distinct")
    lisible = axe.type == "texte" and axe.colonne and not phrase.tous("periode")
    return "liste" if not chiffre and (lisible or nom.lie("article") or any(v.lie("qui") for v in verbes)) else "compte"


def _annonce_un_montant(brouillon: Brouillon, verbe: Segment, table: str) -> bool:
    """`combien ont dépensé les clients`: the verb is the measure, the noun only its subject."""
    return bool(brouillon.mesure(verbe.valeur).definition.unite and brouillon.phrase.de_role("combien", "argent"))


def _verifier_supports(brouillon: Brouillon) -> None:
    """`CA des commandes contenant un vélo` is not the revenue of bikes."""
    phrase = brouillon.phrase
    if not phrase.tous("mesure") and not phrase.de_role("argent"):
        return
    for nom in phrase.de_role("support", "porteur"):
        if not (axe := brouillon.axe(nom)):
            continue
        relative = False
        for suivant in nom.suivants():
            relative |= suivant.lie("avec", "qui") or (suivant.est("verbe") and suivant.texte.lower().endswith("ing")) or (suivant.est("aussi", "sans") and not suivant.suivant.lie("article"))
            if suivant.est("mesure") or suivant.lie(*COORDINATIONS):
                break
            ailleurs = suivant.est("valeur", "verbe", "axe") and suivant.choisi.table and not brouillon.unique(axe.table, suivant.choisi.table)
            if relative and ailleurs and nom.role == "support":
                raise Incompris(nom, suivant, message=_("Je ne sais pas calculer une mesure sur un groupe défini par une autre condition."))
