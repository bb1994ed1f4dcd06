"""What each axis that a question names is there for: to group by, to rank or list, or to count."""

from dataclasses import dataclass, field

from agent.indicateurs.demande import EXERCICE, GRAINS, HEURE, JOUR_SEMAINE
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.lexique import concepts_de

TEMPS = (*GRAINS, EXERCICE, JOUR_SEMAINE, HEURE)
ADJECTIFS = tuple(f"par_{grain}" for grain in GRAINS)
SUPERLATIFS = (
    "max",
    "min",
    "top",
    "flop",
    "meilleur",
    "pire",
    "rapide",
    "lent",
    "recent",
    "ancien",
    "charge",
)


@dataclass
class Axes:
    groupes: list[Lien] = field(default_factory=list)
    # What the question asks for by name: `quels clients`, `top 5 des produits`.
    sujet: Lien = RIEN
    comptes: list[Lien] = field(default_factory=list)
    # Named in passing: `le montant des factures`.
    noms: list[Lien] = field(default_factory=list)


def nom_de(lien: Lien) -> str:
    return lien.nom or lien.sens.removeprefix("par_")


def lire_axes(phrase: Phrase) -> Axes:
    axes = Axes()
    for lien in phrase.libres("axe", "date", *TEMPS, *ADJECTIFS):
        if _est_dans_un_entete(phrase, lien):
            phrase.prendre(phrase.voisin(lien, -1) if lien.est(*TEMPS) else lien)
        elif _est_un_complement(phrase, lien, axes):
            pass
        elif lien.est(*ADJECTIFS) or _est_un_groupe(phrase, lien, axes):
            axes.groupes.append(lien)
        elif lien.est("date"):
            continue
        elif _est_compte(phrase, lien, axes):
            axes.comptes.append(lien)
        elif not axes.sujet and _est_le_sujet(phrase, lien):
            axes.sujet = lien
        elif lien.est("axe"):
            axes.noms.append(lien)
        else:
            continue
        phrase.prendre(lien)
    for lien in phrase.libres("mesure"):
        # `Par canal de vente` names no figure.
        complement = phrase.voisin(lien, -1) in axes.groupes and phrase.petits(lien) == {"de"}
        if complement and phrase.mots(lien) == ["vente"]:
            phrase.prendre(lien)
    drapeaux = (lien for lien in (*axes.comptes, *axes.noms, axes.sujet) if lien.est("axe"))
    if any(phrase.axe(lien).role == "drapeau" for lien in drapeaux):
        raise Impasse
    return axes


def _est_dans_un_entete(phrase: Phrase, lien: Lien) -> bool:
    """`Masse salariale annuelle` is no series if the column is `Salaire annuel`."""
    qualificatif = {"annee": "annuel", "mois": "mensuel", "jour": "journalier"}.get(nom_de(lien))
    adjectif = lien.est(*ADJECTIFS) and len(phrase.mots(lien)) == 1
    if not (adjectif or phrase.voisin(lien, -1).est("par")):
        return False
    mesures = filter(None, map(phrase.mesure, phrase.liens))
    if not any(
        concepts_de(mesure.colonne) & {qualificatif, nom_de(lien) * (mesure.role == "prix")}
        for mesure in mesures
    ):
        return False
    seuil = phrase.dit("nombre")
    return phrase.choisir(
        (0 if adjectif or seuil else 0.2, True), (0.2 * (adjectif or seuil), False)
    )


def _est_un_complement(phrase: Phrase, lien: Lien, axes: Axes) -> bool:
    """`Par typologie d'agence` only says whose it is."""
    avant, petits = phrase.voisin(lien, -1), phrase.petits(lien)
    return (
        lien.est("axe")
        and avant.est("axe")
        and avant in axes.groupes
        and phrase.connaissance.determine(phrase.axe(lien), phrase.axe(avant))
        and bool(petits)
        and petits <= {"de", "d", "du", "of"}
    )


def _est_un_groupe(phrase: Phrase, lien: Lien, axes: Axes) -> bool:
    avant = phrase.voisin(lien, -1)
    if (
        avant.est("par")
        and avant.debut
        and nom_de(phrase.voisin(avant, -1)) == nom_de(lien)
        and phrase.voisin(avant, -1) in axes.noms
    ):
        axes.noms.pop()  # `pays par pays`
    if (
        lien.est("axe")
        and phrase.voisin(lien, 1).est("fois")
        and phrase.voisin(phrase.voisin(lien, 1), 1).est("axe", *TEMPS)
    ):
        return True  # `canal x segment`
    if phrase.est_libre(apres := phrase.voisin(lien, 1), "ou_non"):
        phrase.prendre(apres)
        return True
    if avant.est("par", "chaque") or (avant.est("fois") and axes.groupes):
        # In `ranked by hires`, it is what to count.
        if lien.est("date") and phrase.axe(lien).type != "annee":
            precise = phrase.axe(lien).precision != "jour" or "date" in phrase.mots(lien)
            # `Par mois, selon la date de début` says which date the months go by.
            datee = 0.3 * (
                precise
                and phrase.dit(*TEMPS, *ADJECTIFS, "periode")
                and phrase.axe(lien).precision == "jour"
            )
            if not phrase.choisir((datee if precise else 0.3, True), (0.05, False)):
                phrase.prendre(*[avant] * bool(datee))
                return False
        elif axes.sujet and phrase.est_une_ligne(lien) and avant.est("par"):
            return False
        elif phrase.petits(lien) & {"des", "un", "une", "a"} and lien.est("axe"):
            phrase.prendre(avant)  # `faites par des intérimaires`
            return False
        # In `by warranty cost`, the first noun only says which cost.
        phrase.douter(
            0.3
            * (phrase.mots(avant) == ["by"] and apres.est("mesure") and not phrase.petits(apres))
        )
        phrase.prendre(avant)
        return True
    if avant.est("axe") and avant not in axes.groupes and not phrase.est_coordonne(avant):
        avant = phrase.voisin(avant, -1)  # `par ville du client et canal`
    enumere = phrase.est_coordonne(lien) and avant in axes.groupes and not lien.est("date")
    enumere &= not phrase.petits(lien) & {"en", "in"} and not phrase.voisin(lien, 1).est(
        "qui", "avec", *SUPERLATIFS
    )
    return enumere and (not phrase.est_une_ligne(lien) or phrase.choisir((0.2, True), (0, False)))


def _est_compte(phrase: Phrase, lien: Lien, axes: Axes) -> bool:
    avant = phrase.voisin(
        lien, -1, "moyenne", "mediane", "somme", "valeur", "date", "non", *ADJECTIFS
    )
    apres = phrase.voisin(lien, 1)
    if lien.est(*TEMPS):
        return False
    # In `how many chairs did we order`, the last word is a verb.
    if phrase.voisin(lien, -1).est("valeur") and phrase.petits(lien) & {"we", "on", "nous"}:
        return False
    if avant.est("compte") or (avant in axes.comptes and phrase.est_coordonne(lien)):
        return True
    if (
        apres.est("compte")
        and not phrase.petits(apres)
        and phrase.mots(apres)[0] in ("count", "counts", "volume", "volumes", "numbers")
    ):
        return True
    # `le plus de commandes`, and `top 5 customers by orders`
    partitif = avant.est("max", "min") and (
        phrase.petits(lien) & {"de", "d"}
        or axes.sujet
        or (phrase.dit("qui") and phrase.mots(avant)[0] in ("most", "fewest", "least"))
    )
    return bool(partitif or (avant.est("par") and axes.sujet))


def _est_le_sujet(phrase: Phrase, lien: Lien) -> bool:
    avant = phrase.voisin(lien, -1, "valeur", "non")
    if avant.est("mesure", "souvent") and not phrase.petits(lien):
        avant = phrase.voisin(avant, -1)  # `most expensive product`
    if avant.est("nombre", "rang", *SUPERLATIFS):
        return phrase.est_libre(avant)
    if avant.est("quel"):
        if "effectif" in phrase.mots(lien):
            return False
        # Not in `what is the order value`.
        return not phrase.petits(lien) & {"est", "is", "s", "was"} or not phrase.voisin(
            lien, 1
        ).est("mesure", "argent", "taux", "moyenne")
    apres = phrase.voisin(lien, 1, "valeur", "periode", "avec", "qui", "exclusif")
    if apres.est("axe") and phrase.petits(apres) & {"de", "d"}:
        apres = phrase.voisin(apres, 1)  # `la catégorie de ticket la plus fréquente`
    ouvre = (
        not avant
        or avant.est("periode", "suite")
        or (phrase.est_coordonne(lien) and phrase.dit("chaque", "par"))
    )
    nomme = apres.est(*SUPERLATIFS, "aucun", "hausse", "baisse", "contribution") or phrase.voisin(
        lien, 1
    ).est("qui")
    return bool(ouvre and nomme)
