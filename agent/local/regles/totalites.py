"""Reads `tous canaux confondus`, `quel que soit le statut`, `toutes les commandes`."""

from agent.indicateurs.demande import GRAINS
from agent.local.brouillon import Brouillon
from agent.local.phrase import Doute, Incompris, Phrase, Segment
from data.environnement import aujourdhui
from data.langue import _


def ecarter_la_periode_englobante(brouillon: Brouillon) -> None:
    """After March 2025, `et sur l'année ?` may be 2025 or this year."""
    phrase, periodes = brouillon.phrase, brouillon.base.periodes
    autres = ("tous", "complet", "total", "valeur", "seulement")
    noms = [s for s in phrase.segments if not s.est(*autres)]
    if not periodes or len(noms) != 1 or not noms[0].est("grain"):
        return
    nom = noms[0]
    cette_annee = all(p.debut and p.debut.year == aujourdhui().year for p in periodes)
    nette = cette_annee and nom.valeur == "annee" and phrase.tous("tous", "complet")
    if nom.lie("article") and not (nom.pluriel or nette):
        raise Incompris(nom, message=_("Précisez la période."))


def _reconnaitre_les_synonymes(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    for marque in phrase.libres("total"):
        # `in all channels` is not `in all`.
        if marque.finit_par(" all") and marque.suivant.est("axe") and not marque.suivant.liens:
            marque.sens = "tous"
    for marque in phrase.libres("chaque"):
        # `every status except cancelled`
        if (
            marque.suivant.suivant.est("sauf")
            and marque.suivant.est("axe")
            and brouillon.filtre_d_office(marque.suivant.valeur)
        ):
            marque.sens = "tous"


def _lire_les_exceptions(phrase: Phrase) -> None:
    """`every channel but the store`."""
    for valeur in phrase.tous("valeur"):
        if valeur.lie("mais") and any(s.est("tous", "chaque") for s in valeur.precedents()):
            if not valeur.precedent.est("axe"):
                raise Incompris(valeur)
            fin = valeur.precedent.fin
            phrase.inserer(valeur.precedent, Segment("sauf", "", "but", fin + 1, fin + 4))
            valeur.liens = ()


def lire_totalites(brouillon: Brouillon) -> None:
    phrase = brouillon.phrase
    _reconnaitre_les_synonymes(brouillon)
    _lire_les_exceptions(phrase)
    for marque in phrase.libres("tous", "quelconque"):
        nom = marque.suivant
        if marque.precedent.libre("aussi") and nom.est("axe"):  # `en comptant tous les statuts`
            phrase.effacer(marque.precedent)
        _refuser_l_exhaustivite(brouillon, marque)
        if nom.est("grain") and nom.valeur in GRAINS:
            if marque.est("tous") and not nom.pluriel and not nom.suivant.est("total"):
                raise Incompris(marque, nom, message=_("Précisez la période."))  # `the whole year`
            if nom.suivant.est("total") or (nom.valeur == "annee" and not nom.lie("article")):
                phrase.fondre(
                    marque, nom.suivant if nom.suivant.est("total") else nom, "toujours", ""
                )
            else:
                marque.sens = "chaque"
        elif (
            nom.libre("axe")
            and not brouillon.est_entite(nom)
            and not (nom.suivant.valeur == nom.valeur and nom.suivant.est("valeur"))
        ):
            _ouvrir(brouillon, marque, nom)
        elif brouillon.suite and marque.est("tous") and (not nom.sens or nom.est("total")):
            brouillon.base = brouillon.base.avec(limite=None, limite_par="")
            marque.prendre()
        else:
            if brouillon.suite and nom.est("axe") and not nom.suivant.est("valeur"):
                _ouvrir_la_table(brouillon, nom)
            phrase.effacer(marque)


def _refuser_l_exhaustivite(brouillon: Brouillon, marque: Segment) -> None:
    """`clients ayant commandé dans toutes les catégories` sets a condition on each category."""
    nom = marque.suivant.suivant if marque.suivant.est("entier") else marque.suivant
    avant = list(marque.precedents())
    # `tous les clients ont-ils commandé ?` asks for a yes or a no.
    if not avant and brouillon.est_entite(nom) and nom.suivant.lie("pronom"):
        raise Incompris(marque, nom)
    if not (marque.est("tous") and nom.est("axe", "grain", "valeur")) or nom.suivant.est("total"):
        return
    if not (
        nom.lie("article", "possessif") or brouillon.phrase.langue == "en"
    ) or brouillon.filtre_d_office(nom.valeur):
        return
    if not (sujets := [s for s in avant if brouillon.est_entite(s)]):
        return
    decrit = nom.lie("possessif") or any(
        s.lie("avec", "qui", "pivot") for s in sujets[-1].jusqu_a(marque)
    )
    multiple = nom.est("axe") and not brouillon.unique(sujets[-1].choisi.table, nom.choisi.table)
    if any(s.est("verbe") for s in avant) or (decrit and multiple):
        raise Incompris(marque, nom)


def _ouvrir_la_table(brouillon: Brouillon, nom: Segment) -> None:
    """After a question on one segment, `et tous les clients ?` lifts what narrowed customers."""
    base = brouillon.base
    if nom.valeur in base.axes and base.limite:
        brouillon.base = base.avec(limite=None)
    else:
        brouillon.axes_ouverts += [
            f.axe for f in base.filtres if brouillon.table(f.axe) == nom.choisi.table
        ]
    nom.prendre("support")


def _ouvrir(brouillon: Brouillon, marque: Segment, nom: Segment) -> None:
    phrase, base = brouillon.phrase, brouillon.base
    if (
        not nom.pluriel
        and any(s.valeur == nom.valeur for s in phrase.tous("valeur"))
        and not nom.suivant.est("sauf")
    ):
        phrase.fondre(marque, nom, "ouvert", "").prendre()  # `les batteries, toute la catégorie`
        return
    confondus = nom.suivant.est("total") and nom.suivant.accole
    repete = any(s is not nom and s.valeur == nom.valeur for s in phrase.tous("axe"))
    net = confondus or repete or marque.est("quelconque") or nom.suivant.est("sauf", "sans")
    if marque.precedent.est("liste", "top", "trier", "comparer", "quel") or (
        marque.precedent.est("par") and not net
    ):
        phrase.effacer(marque)
        return
    entier = phrase.fondre(marque, nom.suivant if confondus else nom, "ouvert", "").prendre()
    if nom.lie("article") and not (
        net or brouillon.suite or brouillon.filtre_d_office(nom.valeur) or phrase.tous("total")
    ):
        libelle = brouillon.catalogue.axes[nom.valeur].libelle
        choix = [
            _("chaque {axe}").format(axe=libelle),
            _("{texte} au total").format(texte=entier.texte),
        ]
        raise Doute(
            _("Voulez-vous le détail ou le total ?"), [phrase.remplacee(entier, c) for c in choix]
        )
    brouillon.axes_ouverts.append(nom.valeur)
    if confondus:
        brouillon.base = base.avec(axes=[axe for axe in base.axes if axe != nom.valeur])
    elif nom.valeur in base.axes:
        brouillon.base = base.avec(limite=None)
