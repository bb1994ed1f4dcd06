"""Shares and rates: `part du web dans le CA`, `taux d'annulation`, `taux de marge`."""

from agent.indicateurs import expressions as x
from agent.indicateurs.libelles import Libelles
from agent.lecteur import faits
from agent.lecteur.filtres import FiltreLu, a_trois_etats
from agent.lecteur.grandeurs import Grandeur, base_du_taux, est_une_reference
from agent.lecteur.lien import Lien
from agent.lecteur.phrase import Phrase
from data.catalogue.lexique import concepts_de

_NOMS = ("axe", "non", "avec", "mesure", "compte", "argent", "moyenne", "somme")
_ATTRIBUTS = {
    "sont",
    "est",
    "are",
    "were",
    "is",
    "was",
    "ete",
    "from",
    "provient",
    "vient",
    "ont",
    "have",
    "had",
}
# Small words after which a value says where to look, not what to count.
_CADRES = {"chez", "a", "pour", "for", "in", "at", "dans", "sur", "on", "within"}


def lire_taux(
    phrase: Phrase, grandeurs: list[Grandeur], filtres: list[FiltreLu], table: str
) -> tuple[list[Grandeur], list[FiltreLu]]:
    """The measures, and the filters that are left for the whole."""
    mot = phrase.premier("taux") or phrase.premier("part")
    compare = (mot.est("part") and phrase.dit("hausse", "baisse", "variation")) or (
        mot.est("part") and phrase.mots(mot) == ["%"] and phrase.dit("vs", "tendance")
    )
    if (
        not mot
        or compare
        or any(Libelles(phrase.connaissance).unite(g.formule) == "%" for g in grandeurs[:1])
    ):
        return grandeurs, filtres
    voisins = [phrase.voisin(mot, pas, "moyenne", "somme") for pas in (1, -1)]
    quotients = [g for g in grandeurs if getattr(g.formule, "signe", "") == "/" and mot.est("taux")]
    nommee = next((g for lien in voisins for g in grandeurs if lien in g.liens), None)
    nommee = nommee or next(iter(quotients), None)
    if nommee and isinstance(nommee.formule, x.Operation) and nommee.formule.signe == "/":
        phrase.prendre(mot)
        return [
            Grandeur(
                x.Operation("pourcent", nommee.formule.gauche, nommee.formule.droite), nommee.liens
            )
        ], filtres
    deux = len(grandeurs) == 2 and all(g.liens for g in grandeurs)
    coordonnes = deux and phrase.est_coordonne(grandeurs[1].liens[0])
    if deux and (mot.est("part") or not (coordonnes or phrase.est_coordonne(mot))):
        haut, bas = sorted(
            _partie_puis_tout(phrase, grandeurs), key=lambda g: est_une_reference(phrase, g.formule)
        )
        phrase.prendre(mot, *phrase.prendre_tous("parmi", "vs", "ratio"))
        return [Grandeur(x.Operation("pourcent", haut.formule, bas.formule))], filtres
    filtres = filtres + _evenement(phrase, mot)
    seule = (
        nommee
        and nommee.liens[0].est("mesure")
        and not faits.est_un_decompte(phrase, nommee.formule)
    )
    if nommee and seule and _est_son_propre_taux(phrase, mot, nommee, filtres):
        phrase.prendre(mot)
        taux = Grandeur(x.Operation("pourcent", *base_du_taux(phrase, nommee.liens[0])))
        return [taux if g is nommee else g for g in grandeurs], filtres
    if not (parties := _parties(phrase, mot, filtres)):
        return grandeurs, filtres
    phrase.prendre(mot, *phrase.prendre_tous("parmi"))
    tout = grandeurs[0].formule if grandeurs else faits.decompte(phrase, table)
    partie = x.restreindre(tout, *(filtre.condition for filtre in parties))
    taux = Grandeur(x.Operation("pourcent", partie, _issues(phrase, tout, parties)))
    appuis = [Grandeur(partie)] * mot.est("part")
    return [taux, *appuis, *grandeurs[1:]], [filtre for filtre in filtres if filtre not in parties]


def _partie_puis_tout(phrase: Phrase, grandeurs: list[Grandeur]) -> list[Grandeur]:
    """`What percentage of the cost is parts` names the whole first: the figures tell."""
    mesures = [faits.mesure_de(phrase, grandeur.formule) for grandeur in grandeurs]
    cellules = [
        phrase.connaissance.profil(m.table)[m.colonne].echantillon if m and m.colonne else ()
        for m in mesures
    ]
    premier, second = (sum(abs(c or 0) for c in siennes) for siennes in cellules)
    annonce = phrase.premier("part").fin <= grandeurs[0].liens[0].debut and phrase.dit("part")
    return grandeurs[:: -1 if annonce and premier > second > 0 else 1]


def _est_son_propre_taux(
    phrase: Phrase, mot: Lien, grandeur: Grandeur, filtres: list[FiltreLu]
) -> bool:
    if mot.est("taux") or "marge" in concepts_de(" ".join(phrase.mots(grandeur.liens[0]))):
        return mot.est("taux") or phrase.choisir((0, True), (0.12, False))
    # `marge en %`, unlike `CA par canal en %`, whose share is of the total.
    mesure = faits.mesure_de(phrase, grandeur.formule)
    principale = mesure and any(
        phrase.catalogue.mesures.get(axe.montant) is mesure
        for axe in phrase.catalogue.axes.values()
    )
    if (
        principale
        or not (mesure and mesure.colonne)
        or phrase.dit("hausse", "baisse", "variation", "vs")
    ):
        return False
    naturel = bool(concepts_de(mesure.colonne) & {"marge", "remise", "rebut", "budget", "objectif"})
    return phrase.choisir(
        (0.25 * (not naturel) + 0.2 * bool(filtres), True), (0.1 * naturel, False)
    )


def _evenement(phrase: Phrase, mot: Lien) -> list[FiltreLu]:
    """`Taux de résiliation`: the rows that have such a date."""
    for lien in (phrase.voisin(mot, 1, "axe"), phrase.voisin(mot, -1)):
        if phrase.est_libre(lien, "date") and phrase.connaissance.profil(lien.table).part_vide(
            phrase.axe(lien).colonne
        ):
            phrase.prendre(lien)
            phrase.douter(0.05 + 0.25 * phrase.dit("periode"))
            return [FiltreLu(lien, x.Non(x.Vide(lien.nom)))]
    return []


def _parties(phrase: Phrase, mot: Lien, filtres: list[FiltreLu]) -> list[FiltreLu]:
    """Which filters make the part; the others narrow the whole."""
    parmi = phrase.premier("parmi")
    apres_parmi = phrase.voisin(parmi, 1, "axe", "non") if parmi else None
    candidats = [f for f in filtres if f.lien is not apres_parmi]

    def eloignement(filtre: FiltreLu) -> float:
        lien = filtre.lien
        # In `part du MRR actif qui vient de…`, the first filter only says which revenue.
        suivi = any(
            f.lien.debut > lien.debut
            and not (phrase.petits(f.lien) | phrase.petits(phrase.voisin(f.lien, -1)))
            & _CADRES - {"a"}
            for f in candidats
            if isinstance(f.condition, x.Parmi | x.Operation)
        )
        if lien in (phrase.voisin(mot, 1, "non"), phrase.voisin(mot, -1)):
            return 0.16 * (
                suivi and mot.est("part") and phrase.voisin(lien, 1).est("axe", "mesure")
            )
        cadre = phrase.petits(lien) & _CADRES or phrase.voisin(lien, -1).nom == lien.nom
        attribut = (
            phrase.petits(lien) & _ATTRIBUTS or phrase.petits(phrase.voisin(lien, -1)) & _ATTRIBUTS
        )
        proche = lien is phrase.voisin(mot, 1, *_NOMS)
        exclusion = isinstance(filtre.condition, x.Non) and not proche
        return 0.08 * (suivi and proche) + (
            0.02 if attribut else (0.08 if proche else 0.14) + 0.1 * bool(cadre) + 0.2 * exclusion
        )

    options = [(eloignement(filtre), [filtre]) for filtre in candidats]
    if not options:
        return []
    meilleur = min(cout for cout, _filtres in options)
    options = [(cout - meilleur * (meilleur < 0.3), parties) for cout, parties in options]
    if len(candidats) > 1:
        options.append((0.25, candidats))
    # `Part de chaque canal dans le CA des pros`: with an axis, there may be no part to name.
    sans = 0.2 * (meilleur < 0.05) + 0.15
    if mot.est("part") and phrase.dit("chaque", "par", "repartition"):
        options.append(
            (
                -0.15
                if (meilleur > 0.03 or phrase.voisin(mot, -1, "axe").est("chaque"))
                and (
                    phrase.voisin(mot, 1).est("chaque")
                    or phrase.voisin(mot, -1, "axe").est("chaque")
                    or phrase.dit("repartition")
                )
                else sans,
                [],
            )
        )
    return phrase.choisir(*options)


def _issues(phrase: Phrase, tout: x.Expression, parties: list[FiltreLu]) -> x.Expression:
    """A win rate is usually out of what was won or lost, not of what is still open."""
    condition = parties[0].condition
    # And a share of late ones is out of those that have their date.
    if (
        isinstance(duree := getattr(condition, "gauche", None), x.Duree)
        and duree.fin != x.AUJOURDHUI
    ):
        fin = phrase.catalogue.axes[duree.fin]
        attendues = phrase.connaissance.profil(fin.table).part_vide(fin.colonne)
        return x.Si(tout, x.Non(x.Vide(duree.fin))) if attendues else tout
    if not isinstance(condition, x.Parmi) or condition.axe not in phrase.catalogue.axes:
        return tout
    if a_trois_etats(phrase, condition.axe):
        return x.Si(tout, x.Non(x.Vide(condition.axe)))
    valeurs = phrase.connaissance.vu(phrase.catalogue.axes[condition.axe]).valeurs
    closes = (
        tuple(v for v in valeurs if concepts_de(v) & {"gagne", "perdu"})
        if len(valeurs) < 20
        else ()
    )
    if not ({*condition.valeurs} < {*closes} < {*valeurs} and phrase.dit("taux")):
        return tout
    return phrase.choisir((0, x.Si(tout, x.Parmi(condition.axe, closes))), (0.1, tout))
