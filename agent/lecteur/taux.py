"""Shares and rates: `part du web dans le CA`, `taux d'annulation`, `taux de marge`."""

from dataclasses import replace

from agent.indicateurs import expressions as x
from agent.lecteur import faits
from agent.lecteur.filtres import FiltreLu, a_trois_etats
from agent.lecteur.grammaire import liste
from agent.lecteur.grandeurs import Grandeur, base_du_taux, est_une_reference
from agent.lecteur.lien import Lien
from agent.lecteur.phrase import Phrase
from data.catalogue.lexique import concepts_de

_NOMS = ("axe", "non", "avec", "mesure", "compte", "argent", "moyenne", "somme")


def lire_taux(
    phrase: Phrase, grandeurs: list[Grandeur], filtres: list[FiltreLu], table: str
) -> tuple[list[Grandeur], list[FiltreLu]]:
    """The measures, and the filters that are left for the whole."""
    mot = phrase.premier("taux") or phrase.premier("part")
    compare = phrase.dit("hausse", "baisse", "variation")
    compare &= phrase.mots(mot) not in (["part"], ["share"], ["proportion"], ["poids"])
    compare |= phrase.mots(mot) == ["%"] and phrase.dit("vs", "tendance")
    if not mot or (mot.est("part") and compare):
        return grandeurs, filtres
    if grandeurs and faits.unite_de(phrase, grandeurs[0].formule) == "%":
        return grandeurs, filtres
    voisins = [phrase.voisin(mot, pas, "moyenne", "somme") for pas in (1, -1)]
    quotients = [g for g in grandeurs if getattr(g.formule, "signe", "") == "/" and mot.est("taux")]
    nommee = next((g for lien in voisins for g in grandeurs if lien in g.liens), None)
    nommee = nommee or next(iter(quotients), None)
    if nommee and isinstance(nommee.formule, x.Operation) and nommee.formule.signe == "/":
        phrase.prendre(mot)
        return [Grandeur(replace(nommee.formule, signe="pourcent"), nommee.liens)], filtres
    deux = len(grandeurs) == 2 and all(g.liens for g in grandeurs)
    coordonnes = deux and phrase.est_coordonne(grandeurs[1].liens[0])
    if deux and (mot.est("part") or not (coordonnes or phrase.est_coordonne(mot))):
        phrase.douter(0.2 * coordonnes)  # `A et B en %` may ask for both.
        formules = (grandeur.formule for grandeur in _partie_puis_tout(phrase, grandeurs))
        haut, bas = sorted(formules, key=lambda formule: est_une_reference(phrase, formule))
        phrase.prendre(mot, *phrase.prendre_tous("parmi", "vs", "ratio"))
        return [Grandeur(x.Operation("pourcent", haut, bas))], filtres
    filtres = filtres + _evenement(phrase, mot)
    if nommee and _est_son_propre_taux(phrase, mot, nommee, filtres):
        phrase.prendre(mot)
        taux = Grandeur(x.Operation("pourcent", *base_du_taux(phrase, nommee.liens[0])))
        return [taux if g is nommee else g for g in grandeurs], filtres
    tete = phrase.dit("top", "meilleur", "max") and phrase.premier("nombre") and mot.est("part")
    if tete or not (parties := _parties(phrase, mot, filtres)):
        return grandeurs, filtres
    phrase.prendre(mot, *phrase.prendre_tous("parmi"))
    tout = grandeurs[0].formule if grandeurs else faits.chiffre_sous_entendu(phrase, table)
    partie = x.restreindre(tout, *(filtre.condition for filtre in parties))
    taux = Grandeur(x.Operation("pourcent", partie, _issues(phrase, tout, parties)))
    appuis = [Grandeur(partie)] * mot.est("part")
    return [taux, *appuis, *grandeurs[1:]], [filtre for filtre in filtres if filtre not in parties]


def _partie_puis_tout(phrase: Phrase, grandeurs: list[Grandeur]) -> list[Grandeur]:
    """`What percentage of the cost is parts` names the whole first: the figures tell."""
    mesures = [phrase.mesure_de(grandeur.formule) for grandeur in grandeurs]
    cellules = [phrase.echantillon(m) if m and m.colonne else () for m in mesures]
    premier, second = (sum(abs(c or 0) for c in siennes) for siennes in cellules)
    annonce = phrase.premier("part").fin <= grandeurs[0].liens[0].debut and phrase.dit("part")
    return grandeurs[:: -1 if annonce and premier > second > 0 else 1]


def _est_son_propre_taux(
    phrase: Phrase, mot: Lien, grandeur: Grandeur, filtres: list[FiltreLu]
) -> bool:
    if not grandeur.liens[0].est("mesure") or faits.est_un_decompte(phrase, grandeur.formule):
        return False
    if mot.est("taux") or "marge" in phrase.concepts(grandeur.liens[0]):
        return mot.est("taux") or phrase.opter(oui=0, non=0.12)
    # `marge en %`, unlike `CA par canal en %`, whose share is of the total.
    mesure, catalogue = phrase.mesure_de(grandeur.formule), phrase.catalogue
    principale = any(catalogue.mesures.get(a.montant) is mesure for a in catalogue.axes.values())
    compare = phrase.dit("hausse", "baisse", "variation", "vs")
    if principale or compare or not (mesure and mesure.colonne):
        return False
    naturel = bool(concepts_de(mesure.colonne) & {"marge", "remise", "rebut", "budget", "objectif"})
    return phrase.opter(oui=0.25 * (not naturel) + 0.2 * bool(filtres), non=0.1 * naturel)


def _evenement(phrase: Phrase, mot: Lien) -> list[FiltreLu]:
    """`Taux de résiliation`: the rows that have such a date."""
    for lien in (phrase.apres(mot, "axe"), phrase.avant(mot)):
        if phrase.est_libre(lien, "date") and phrase.part_vide(phrase.axe(lien)):
            phrase.prendre(lien)
            phrase.douter(0.05 + 0.25 * phrase.dit("periode"))
            return [FiltreLu(lien, x.Non(x.Vide(lien.nom)))]
    return []


def _parties(phrase: Phrase, mot: Lien, filtres: list[FiltreLu]) -> list[FiltreLu]:
    """Which filters make the part; the others narrow the whole."""
    apres_parmi = phrase.apres(phrase.premier("parmi"), "axe", "non")
    candidats = [f for f in filtres if f.lien is not apres_parmi]

    def amene_par(lien: Lien) -> set[str]:
        return phrase.petits(lien) | phrase.petits(phrase.avant(lien))

    def eloignement(filtre: FiltreLu) -> float:
        lien = filtre.lien
        # In `part du MRR actif qui vient de…`, the first filter only says which revenue.
        suivi = any(
            f.lien.debut > lien.debut and not amene_par(f.lien) & liste("cadres") - {"a"}
            for f in candidats
            if isinstance(f.condition, x.Parmi | x.Operation)
        )
        if lien in (phrase.apres(mot, "non"), phrase.avant(mot)):
            return 0.16 * (suivi and mot.est("part") and phrase.apres(lien).est("axe", "mesure"))
        proche = lien is phrase.apres(mot, *_NOMS)
        cadre = phrase.precede_de(lien, *liste("cadres")) or phrase.avant(lien).nom == lien.nom
        exclusion = isinstance(filtre.condition, x.Non) and not proche
        cout = (0.08 if proche else 0.14) + 0.1 * cadre + 0.2 * exclusion
        return 0.08 * (suivi and proche) + (0.02 if amene_par(lien) & liste("attributs") else cout)

    options = [(eloignement(filtre), [filtre]) for filtre in candidats]
    if not options:
        return []
    meilleur = min(cout for cout, _filtres in options)
    options = [(cout - meilleur * (meilleur < 0.3), parties) for cout, parties in options]
    if len(candidats) > 1:
        options.append((0.25, candidats))
    # `Part de chaque canal dans le CA des pros`: with an axis, there may be no part to name.
    if mot.est("part") and phrase.dit("chaque", "par", "repartition"):
        de_chaque = phrase.apres(mot).est("chaque") or phrase.dit("repartition")
        repartie = phrase.avant(mot, "axe").est("chaque") or (de_chaque and meilleur > 0.03)
        options.append((-0.15 if repartie else 0.2 * (meilleur < 0.05) + 0.15, []))
    return phrase.choisir(*options)


def _issues(phrase: Phrase, tout: x.Expression, parties: list[FiltreLu]) -> x.Expression:
    """A win rate is usually out of what was won or lost, not of what is still open."""
    condition = parties[0].condition
    # And a share of late ones is out of those that have their date.
    duree = getattr(condition, "gauche", None)
    if isinstance(duree, x.Duree) and duree.fin != x.AUJOURDHUI:
        attendues = phrase.part_vide(phrase.catalogue.axes[duree.fin])
        return x.Si(tout, x.Non(x.Vide(duree.fin))) if attendues else tout
    if not isinstance(condition, x.Parmi) or condition.axe not in phrase.catalogue.axes:
        return tout
    if a_trois_etats(phrase, condition.axe):
        return x.Si(tout, x.Non(x.Vide(condition.axe)))
    valeurs = phrase.vu(condition.axe).valeurs
    closes = tuple(v for v in valeurs if len(valeurs) < 20 and concepts_de(v) & {"gagne", "perdu"})
    if not ({*condition.valeurs} < {*closes} < {*valeurs} and phrase.dit("taux")):
        return tout
    return phrase.choisir((0, x.Si(tout, x.Parmi(condition.axe, closes))), (0.1, tout))
