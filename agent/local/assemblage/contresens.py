"""Questions whose every word was read, but which mean more than one demand can say."""

import re
from collections.abc import Callable

from agent.indicateurs import calendrier
from agent.indicateurs.demande import Demande
from agent.indicateurs.plan import mesures_testees
from agent.local.brouillon import Brouillon
from agent.local.phrase import Doute, Incompris, Segment, imbriquee
from data.langue import _


def ecarter_les_contresens(brouillon: Brouillon, demande: Demande) -> Demande:
    for controle in _CONTROLES:
        if segments := controle(brouillon, demande):
            raise Incompris(*segments)
    if segments := _autres_actes(brouillon):
        raise imbriquee(*segments)
    _douter_de_la_moyenne(brouillon, demande)
    _douter_du_ratio(brouillon, demande)
    return demande


def _total_d_un_classement(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`les 3 premiers pèsent quel %` and `combien font les 3 premiers` are one figure."""
    phrase, classes = brouillon.phrase, brouillon.phrase.de_role("classe")
    if (demande.limite or 0) < 2 or phrase.tous("chaque", "separement"):
        return []
    sommes = [
        s
        for s in phrase.tous("combien")
        if s.lie("represente") or (classes and s.debut < classes[0].debut)
    ]
    sommes += [
        s
        for s in phrase.tous("total")
        if s.valeur == "somme" and not s.precedent.est("valeur", "periode")
    ]
    # `le CA généré par les 10 meilleurs`
    sommes += [s for s in phrase.tous("par") if s.lie("pivot") and s.suivant.est("top", "entier")]
    if sommes and (classes or not phrase.tous("axe", "mesure")):
        return sommes
    if demande.comparaison != "part" or demande.cibles:
        return []
    mots = phrase.tous("part", "pourcent")
    # `avec leur part`, `en %` and `la plus forte part` are said of each.
    colonne = any(
        mot.lie("avec", "possessif", "en")
        or mot.precedent.est("superlatif", "par")
        or (mot.lie("et") and not phrase.tous("quel"))
        for mot in mots
    )
    return [] if colonne else mots


def _rang_d_une_valeur(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`Lyon est-elle la première ville ?` would rank Lyon alone, and find it first."""
    listes = [brouillon.nom_d_axe(nom) for nom in brouillon.phrase.de_role("liste")]
    return [
        groupe.segments[0]
        for groupe in brouillon.groupes
        if groupe.axe in demande.axes
        and groupe.filtre in demande.filtres
        and not groupe.exclure
        and (
            (brouillon.classement and len(groupe.valeurs) == 1)
            or (groupe.axe in listes and groupe.segments[0].lie("avec"))
        )
    ]


def _classement_d_un_ratio(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`la ville au plus gros CA par client` ranks a ratio; it is no winner for each customer."""
    phrase = brouillon.phrase
    critere = brouillon.classement.critere if brouillon.classement else None
    for nom in phrase.de_role("axe") if critere else ():
        marque = nom.precedent
        ratio = marque.precedent is critere and (marque.est("par") or marque.finit_par("per"))
        if ratio and brouillon.est_entite(nom) and nom.valeur == demande.limite_par:
            return [marque, nom]
    # `le plus gros CA mensuel de chaque année` would list every month.
    sans_sujet = not (demande.limite or phrase.de_role("classe") or brouillon.suite)
    en_serie = len(demande.axes) > 1 and phrase.tous("frequence") and phrase.tous("chaque")
    return phrase.tous("superlatif") if sans_sujet and en_serie else []


def _part_d_une_partie(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`% des clients ayant commandé qui ont commandé deux fois` is not over every customer."""
    verbes = brouillon.phrase.tous("verbe")
    return verbes if demande.resume == "pourcentage" and len(verbes) > 1 else []


def _calcul_de_calcul(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`part cumulée`, `moyenne des notes moyennes`, `moyenne des taux mensuels`."""
    phrase = brouillon.phrase
    if demande.comparaison == "part" and not demande.cibles and phrase.tous("cumul"):
        return phrase.tous("cumul")
    moyennes = [mot for mot in phrase.tous("fonction") if mot.valeur == "moyenne"]
    if not moyennes or demande.resume or len(demande.mesures) != 1 or not demande.axes:
        return []
    emboitee = moyennes[0].suivant.lie("de") and (len(moyennes) > 1 or phrase.tous("frequence"))
    return moyennes if emboitee and not demande.seuils else []


def _periode_repetee(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`décembre de chaque année` and `2 commandes en un mois` are not one stretch of dates."""
    segments = brouillon.phrase.tous("periode")
    if len(segments) != 1 or len(demande.periodes) != 1:
        return []
    segment, periode = segments[0], demande.periodes[0]
    if not (periode.debut and periode.fin) or segment.valeur.bornes:
        return []
    sans_annee = str(periode.debut.year) not in brouillon.phrase.texte
    grain = calendrier.grain_de(periode)
    saison = grain != "annee" and "annee" in demande.axes and periode.debut.year == periode.fin.year
    mois = grain == "mois" and segment.lie("pluriel") and segment.texte.lower().startswith("mois")
    nue = re.fullmatch(r"\d{1,3} \w+s", segment.texte)
    longueur = segment.lie("un") or (nue and periode.relative and not segment.lie("article"))
    duree = (longueur and segment.lie("en", "parmi") and brouillon.conditions) or (
        segment.lie("parmi") and periode.axe and segment.texte[0].isdigit() and sans_annee
    )
    return segments if duree or (sans_annee and (saison or mois)) else []


def _periode_designee(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`ce mois-là` is the one that an answer named, not the current one."""
    phrase = brouillon.phrase
    return [
        segment
        for segment in phrase.tous("periode")
        if segment.valeur.periode.relative
        and segment.valeur.periode not in brouillon.base.periodes
        and (
            phrase.texte[segment.fin :].startswith(("-là", "-la", " là"))
            or (segment.lie("reprise") and segment.texte.isalpha() and segment.lie("de", "en"))
        )
    ]


def _classement_par_periode(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`le meilleur mois de 2024 et de 2025` may be one month of each."""
    phrase, segments = brouillon.phrase, brouillon.phrase.tous("periode")
    unique = demande.limite and not (demande.limite_par or demande.comparaison)
    temps = any(nom.est("grain") for nom in phrase.de_role("classe"))
    reunies = phrase.tous("total", "cumul") or not any(s.lie("et") for s in segments[1:])
    return segments if unique and temps and not reunies else []


def _exclusivite(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`clients ayant commandé uniquement en 2024` says what they did at no other time."""
    phrase = brouillon.phrase
    nom = next(iter(phrase.de_role("compte", "liste")), None)
    if brouillon.suite or not nom or not (axe := brouillon.axe(nom)):
        return []
    mesures = [*demande.mesures, *(mesures_testees(demande) if demande.resume else [])]
    ailleurs = any(brouillon.mesure(m).definition.table != axe.table for m in mesures)
    unites = axe.quantite and (nom.est("valeur") or phrase.tous("combien", "nombre"))
    datee = not axe.entite or (ailleurs and not unites) or phrase.de_role("liste")
    portes = [s for s in phrase.tous("periode") if datee and not s.valeur.periode.axe]
    if not axe.entite:  # In a single table, a name has many rows.
        portes += [
            g.segments[0] for g in brouillon.groupes if g.axe not in (nom.valeur, axe.parent)
        ]
    for porte in portes:
        proches = [*nom.jusqu_a(porte), porte.suivant] if porte.debut > nom.debut else []
        if any(s.lie("virgule") for s in proches):
            continue
        ne_que = "negation" in phrase.liens and any(s.lie("que") for s in proches)
        if (mots := [s for s in proches if s.est("seulement")]) or ne_que:
            return [*mots, porte]
    return []


def _relative_sur_un_axe(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """In a single table, `clients sans ticket annulé` tests all the rows of each name."""
    phrase = brouillon.phrase
    for nom in phrase.de_role("compte", "liste", "axe"):
        if not nom.est("axe") or brouillon.est_entite(nom) or nom.precedent.est("par", "chaque"):
            continue
        nie = nom.suivant.est("sans", "pas", "jamais")
        lignes = nom.suivant.suivant if nie else nom.suivant
        if not brouillon.est_entite(lignes) or lignes.choisi.table != nom.choisi.table:
            continue
        mesuree = nom.role == "axe" and lignes.lie("qui", "avec") and demande.filtres
        if mesuree or (nie and any(groupe.exclure for groupe in brouillon.groupes)):
            return [nom.suivant, lignes]
    return []


def _a_chaque_fois(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`les clients qui commandent chaque année` sets a condition on each year."""
    phrase, sujet = brouillon.phrase, brouillon.phrase.segments[0]
    distincts = any(
        "DISTINCT" in brouillon.mesure(nom).definition.expression[:15] for nom in demande.mesures
    )
    marques = [s for s in phrase.tous("chaque") if not s.finit_par("per") and not s.lie("virgule")]
    decrit = brouillon.est_entite(sujet) and sujet.suivant.lie("qui", "avec")
    seuil = next((condition.segment for condition in brouillon.conditions), None)
    return [
        s
        for s in marques
        if (distincts and (decrit or s.texte.lower() == "every"))
        or (seuil and s.debut > seuil.debut and s.suivant.est("grain"))
    ]


def _en_une_fois(brouillon: Brouillon, _demande: Demande) -> list[Segment]:
    """`plus de 5 000 € en une commande` tests each order, not the customer's total."""
    supports = brouillon.phrase.de_role("support") if brouillon.conditions else []
    return [nom for nom in supports if nom.lie("un") and nom.lie("en")]


def _dont(brouillon: Brouillon, _demande: Demande) -> list[Segment]:
    """`les commandes, dont annulées` asks for the whole and for a part of it."""
    return [
        segment
        for segment in brouillon.phrase.tous("valeur", "combien")
        if segment.lie("dont") and segment.precedent.sens and not segment.lie("article")
    ]


def _poids_dans_un_tout(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`que pèse le web dans le CA ?` asks for a share."""
    if demande.comparaison or demande.ordre or demande.seuils:
        return []
    return [
        mesure
        for mesure in brouillon.phrase.tous("mesure")
        if mesure.lie("en") and mesure.lie("article") and mesure.precedent.lie("represente")
    ]


def _montant_d_un_compte(brouillon: Brouillon, _demande: Demande) -> list[Segment]:
    """In `pour combien de clients ?`, `pour combien` is no amount."""
    phrase = brouillon.phrase
    return [
        mot
        for mot in phrase.de_role("argent")
        if brouillon.est_entite(mot.suivant) and len(phrase.segments) == 2 and mot.suivant.lie("de")
    ]


def _unites_apres_le_verbe(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`combien a-t-on commandé de vélos ?` counts bikes, not the orders that hold one."""
    if not any(brouillon.mesure(nom).decompte for nom in demande.mesures):
        return []
    unites = {axe.table for axe in brouillon.catalogue.axes.values() if axe.quantite}
    return [
        nom
        for nom in brouillon.phrase.tous("valeur")
        if nom.lie("de")
        and nom.choisi.table in unites
        and nom.precedent.est("verbe")
        and nom.precedent.precedent.est("combien")
    ]


def _ecart_a_une_periode(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`combien de plus qu'en 2025 ?` does not set 2025 against the year before it."""
    periodes = brouillon.phrase.tous("periode")
    if brouillon.suite or len(periodes) != 1 or len(demande.periodes) != 2:
        return []
    mot, recente = periodes[0].precedent, max(str(p.debut) for p in demande.periodes)
    a_rebours = mot.est("ecart") and str(periodes[0].valeur.periode.debut) == recente
    return [mot, *periodes] if a_rebours and mot.finit_par("qu", "qu'", "que") else []


def _autre_sujet(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`% des commandes avec des produits de 2 catégories` is no share of products."""
    noms = [s for s in brouillon.phrase.tous("axe") if brouillon.est_entite(s)]
    compte = demande.resume in ("compte", "pourcentage") and not brouillon.suite
    return noms[:2] if compte and noms and noms[0].role == "support" else []


def _au_moins_une_fois(brouillon: Brouillon, _demande: Demande) -> list[Segment]:
    """`ont commandé, mais pas plus de deux fois` leaves out those who never did."""
    return [
        condition.segment
        for condition in brouillon.conditions
        if condition.operateur in ("<", "<=")
        and len(brouillon.conditions) == 1
        and condition.segment.lie("et")
        and any(s.est("verbe") for s in condition.segment.precedents())
    ]


def _nombre_sans_objet(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`count` must count something, and a sum of money is no count."""
    argent = demande.mesures and all(brouillon.mesure(m).definition.unite for m in demande.mesures)
    mots = [s for s in brouillon.phrase.de_role("combien") if s.est("nombre")]
    return mots if argent and not demande.resume else []


def _autres_actes(brouillon: Brouillon) -> list[Segment]:
    """`que commandent les clients qui achètent un vélo ?` is about their other orders too."""
    for verbe in brouillon.phrase.tous("verbe"):
        sujet = verbe.precedent
        if verbe.lie("qui") and brouillon.est_entite(sujet) and verbe.suivant.est("valeur"):
            for autre in (sujet.precedent, verbe.suivant.suivant):
                if autre.est("verbe") and (autre is sujet.precedent or not autre.liens):
                    return [autre, verbe]
    return []


def _douter_de_la_moyenne(brouillon: Brouillon, demande: Demande) -> None:
    """`le panier moyen des 10 meilleurs clients` may be one figure for the ten."""
    phrase, classes = brouillon.phrase, brouillon.phrase.de_role("classe")
    if (demande.limite or 0) < 2 or not (classes and demande.trier_par and demande.mesures):
        return
    mesure = brouillon.mesure(demande.mesures[0])
    moyenne = not (mesure.additive or mesure.argument) and mesure.definition.unite not in ("", "%")
    en_tete = any(mot.debut < classes[0].debut for mot in phrase.tous("mesure"))
    if moyenne and en_tete and not phrase.tous("chaque", "separement"):
        message = _("Je peux donner cette moyenne pour chacun, mais pas pour le groupe entier.")
        raise Doute(message, [phrase.completee(_("séparément"))])


def _douter_du_ratio(brouillon: Brouillon, demande: Demande) -> None:
    """`unités par commande` is more often an average than a list of every order."""
    phrase, catalogue = brouillon.phrase, brouillon.catalogue
    if brouillon.suite or demande.ordre or demande.seuils or catalogue.completer:
        return
    for nom in phrase.de_role("axe"):
        marque = nom.precedent
        if not (brouillon.est_entite(nom) and nom.valeur in demande.axes):
            continue
        decompte = catalogue.mesures.get(catalogue.decompte(nom.choisi.table) or "")
        if decompte and decompte.date and (marque.est("par") or marque.finit_par("per")):
            entier = phrase.fondre(marque, nom, "", "")
            chacun = _("pour chaque {axe}").format(axe=catalogue.axes[nom.valeur].libelle)
            choix = [phrase.completee(_("en moyenne")), phrase.remplacee(entier, chacun)]
            raise Doute(_("Voulez-vous la moyenne ou le détail ?"), choix)


def _par_ligne_devinee(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """A word of the file's name may stand for its rows, but `par véto` is not row by row."""
    return [
        nom
        for nom in brouillon.phrase.de_role("axe")
        if nom.candidats
        and nom.choisi.vague
        and nom.valeur in demande.axes
        and brouillon.est_entite(nom)
        and brouillon.catalogue.completer
    ]


_CONTROLES: tuple[Callable[[Brouillon, Demande], list[Segment]], ...] = (
    _total_d_un_classement,
    _rang_d_une_valeur,
    _classement_d_un_ratio,
    _part_d_une_partie,
    _calcul_de_calcul,
    _periode_repetee,
    _periode_designee,
    _classement_par_periode,
    _exclusivite,
    _relative_sur_un_axe,
    _a_chaque_fois,
    _en_une_fois,
    _dont,
    _poids_dans_un_tout,
    _montant_d_un_compte,
    _unites_apres_le_verbe,
    _ecart_a_une_periode,
    _autre_sujet,
    _au_moins_une_fois,
    _nombre_sans_objet,
    _par_ligne_devinee,
)
