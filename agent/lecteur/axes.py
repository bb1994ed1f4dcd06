"""What each axis that a question names is there for: to group by, to rank or list, or to count."""

from dataclasses import dataclass, field

from agent.indicateurs.demande import EXERCICE, GRAINS, HEURE, JOUR_SEMAINE
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.lexique import concepts_de

TEMPS = (*GRAINS, EXERCICE, JOUR_SEMAINE, HEURE)
ADJECTIFS = tuple(f"par_{grain}" for grain in GRAINS)
_NUMEROS = ("numero", "numeros", "ids", "references")
_EPITHETES = ("valeur", "non", "nouveau")
SUPERLATIFS = (
    *("max", "min", "top", "flop", "meilleur", "pire"),
    *("rapide", "lent", "recent", "ancien", "charge"),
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
            phrase.prendre(phrase.avant(lien) if lien.est(*TEMPS) else lien)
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
        complement = phrase.avant(lien) in axes.groupes and phrase.petits(lien) == {"de"}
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
    if not (adjectif or phrase.avant(lien).est("par")):
        return False
    mesures = filter(None, map(phrase.mesure, phrase.liens))
    sens = ((concepts_de(m.colonne), nom_de(lien) * (m.role == "prix")) for m in mesures)
    if not any(entete & {qualificatif, unite} for entete, unite in sens):
        return False
    sur = adjectif or phrase.dit("nombre")
    return phrase.opter(oui=0.2 * (not sur), non=0.2 * sur)


def _est_un_complement(phrase: Phrase, lien: Lien, axes: Axes) -> bool:
    """`Par typologie d'agence` only says whose it is."""
    avant, petits = phrase.avant(lien), phrase.petits(lien)
    if not (lien.est("axe") and avant.est("axe") and avant in axes.groupes):
        return False
    de = bool(petits) and petits <= {"de", "d", "du", "of"}
    return de and phrase.connaissance.determine(phrase.axe(lien), phrase.axe(avant))


def _est_un_groupe(phrase: Phrase, lien: Lien, axes: Axes) -> bool:
    avant, apres = phrase.avant(lien), phrase.apres(lien)
    redit = phrase.avant(avant)
    if avant.est("par") and redit in axes.noms and nom_de(redit) == nom_de(lien):
        axes.noms.pop()  # `pays par pays`
    if lien.est("axe") and apres.est("fois") and phrase.apres(apres).est("axe", *TEMPS):
        return True  # `canal x segment`
    if phrase.prendre_si(apres, "ou_non"):
        return True
    if avant.est("entre") and redit.est("repartition") and lien.est("axe"):
        return True  # `réparti entre les agences`
    compose = avant.est("valeur", "date") and avant.fin == lien.debut and avant.nom != lien.nom
    # Not in `booked by new members`.
    compose = compose and not phrase.jetons[redit.debut - 1].mot.endswith("ed")
    if compose and not axes.sujet and phrase.mots(redit) in (["by"], ["per"], ["each"]):
        phrase.prendre(redit)
        return True  # `by castings vendor`, `by closing month`
    if lien.est("date") and apres.est(*TEMPS) and apres.debut == lien.fin:
        return False
    if avant.est("par", "chaque") or (avant.est("fois") and axes.groupes):
        return _groupe_apres_par(phrase, lien, axes)
    if avant.est("axe") and avant not in axes.groupes and not phrase.est_coordonne(avant):
        avant = redit  # `par ville du client et canal`
    enumere = phrase.est_coordonne(lien) and avant in axes.groupes and not lien.est("date")
    if phrase.precede_de(lien, "en", "in") or apres.est("qui", "avec", *SUPERLATIFS):
        return False
    return enumere and (not phrase.est_une_ligne(lien) or phrase.opter(oui=0.2, non=0))


def _groupe_apres_par(phrase: Phrase, lien: Lien, axes: Axes) -> bool:
    par, apres = phrase.avant(lien), phrase.apres(lien)
    if lien.est("date") and phrase.axe(lien).type != "annee":
        au_jour = phrase.axe(lien).precision == "jour"
        precise = not au_jour or "date" in phrase.mots(lien)
        # `Par mois, selon la date de début` says which date the months go by.
        selon = precise and au_jour and phrase.dit(*TEMPS, *ADJECTIFS, "periode")
        if not phrase.opter(oui=0.3 * (selon or not precise), non=0.05):
            phrase.prendre(*[par] * selon)
            return False
    elif axes.sujet and phrase.est_une_ligne(lien) and par.est("par"):
        return False  # In `ranked by hires`, it is what to count.
    elif phrase.precede_de(lien, "des", "un", "une", "a") and lien.est("axe") and par.longueur < 2:
        phrase.prendre(par)  # `faites par des intérimaires`
        return False
    elif par.est("par") and phrase.precede_de(lien, "les", "nos") and phrase.opter(oui=0, non=0.1):
        phrase.prendre(par)  # `parcourus par les conducteurs de Millau`
        return False
    # In `by warranty cost`, the first noun only says which cost.
    compose = phrase.mots(par) == ["by"] and apres.est("mesure") and not phrase.petits(apres)
    phrase.douter(0.3 * compose)
    phrase.prendre(par)
    return True


def _est_compte(phrase: Phrase, lien: Lien, axes: Axes) -> bool:
    avant = phrase.avant(lien, *_EPITHETES, "moyenne", "mediane", "somme", "date", *ADJECTIFS)
    apres = phrase.apres(lien)
    if lien.est(*TEMPS):
        return False
    # In `how many chairs did we order`, the last word is a verb.
    if phrase.avant(lien).est("valeur") and phrase.precede_de(lien, "we", "on", "nous"):
        return False
    if avant.est("compte") or (avant in axes.comptes and phrase.est_coordonne(lien)):
        return True
    accole = apres.est("compte") and not phrase.petits(apres)
    if accole and phrase.mots(apres)[0] in ("count", "counts", "volume", "volumes", "numbers"):
        return True
    # `le plus de commandes`, and `top 5 customers by orders`
    partitif = avant.est("max", "min") and (
        phrase.precede_de(lien, "de", "d")
        or (axes.sujet and phrase.est_pluriel(lien))
        or (phrase.dit("qui") and phrase.mots(avant)[0] in ("most", "fewest", "least"))
    )
    return bool(partitif or (avant.est("par") and axes.sujet))


def _est_le_sujet(phrase: Phrase, lien: Lien) -> bool:
    avant = phrase.avant(lien, *_EPITHETES)
    if avant.est("mesure", "souvent") and not phrase.petits(lien):
        avant = phrase.avant(avant)  # `most expensive product`
    if avant.est("nombre", "rang", *SUPERLATIFS):
        return phrase.est_libre(avant)
    if phrase.mots(lien)[0] in _NUMEROS and phrase.precede_de(lien, "les", "leurs", "the"):
        return phrase.est_une_ligne(lien) or phrase.est_une_entite(lien)
    if avant.est("quel"):
        if "effectif" in phrase.mots(lien):
            return False
        # Not in `what is the order value`.
        compose = phrase.apres(lien).est("mesure", "argent", "taux", "moyenne")
        return not (compose and phrase.precede_de(lien, "est", "is", "s", "was"))
    apres = phrase.apres(lien, "valeur", "periode", "avec", "qui", "exclusif")
    if apres.est("axe") and phrase.precede_de(apres, "de", "d"):
        apres = phrase.apres(apres)  # `la catégorie de ticket la plus fréquente`
    enumere = phrase.est_coordonne(lien) and phrase.dit("chaque", "par")
    ouvre = not avant or avant.est("periode", "suite") or enumere
    classe = apres.est(*SUPERLATIFS, "aucun", "hausse", "baisse", "contribution")
    return ouvre and (classe or phrase.apres(lien).est("qui") or phrase.dit("nouveau"))
