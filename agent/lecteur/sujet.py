"""What a question asks for by name when no `quel` says so, and its nouns that are left over."""

import re

from agent.indicateurs import expressions as x
from agent.lecteur.axes import SUPERLATIFS, Axes
from agent.lecteur.decomptes import PERSONNES
from agent.lecteur.filtres import FiltreLu
from agent.lecteur.grandeurs import Grandeur
from agent.lecteur.lien import RIEN, Cible, Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.lexique import concepts_de, natures_de
from data.catalogue.mots import mots_de

_METIER = re.compile(r"(eur|ier|[^r]er|or|iste?)$")


def trouver_le_sujet(phrase: Phrase, axes: Axes, table: str, *, teste: bool) -> None:
    """`Clients à plus de 5 000 €` and `qui a le plus vendu` ask for names, with no `quel`."""
    axes.sujet = _lignes_classees(phrase, axes, table) or axes.sujet
    if axes.sujet or axes.comptes:
        axes.sujet = _intitule(phrase, axes.sujet) or axes.sujet
        return
    if sorte := _sorte_classee(phrase):
        axes.sujet = sorte
        return
    cadre = ("periode", "suite", "valeur", "chaque")
    premier = next((a for a in phrase.liens if not a.est(*cadre) and a not in axes.groupes), RIEN)
    classe = phrase.dit(*SUPERLATIFS)
    sans_chiffre = (teste or classe) and not phrase.premier("mesure", "moyenne")
    if premier in axes.noms and (sans_chiffre or (classe and not axes.groupes)):
        if not (teste and phrase.est_une_ligne(premier)) or phrase.opter(oui=0.05, non=0):
            axes.sujet = premier
            axes.noms.remove(premier)
    elif premier.est("qui") and (parmi := phrase.apres(phrase.premier("parmi"))) in axes.noms:
        axes.sujet = parmi
        axes.noms.remove(parmi)
        phrase.prendre_tous("parmi")
    elif (
        premier.est("qui")
        and (
            classe
            or (not premier.debut and phrase.liens[1:] and not phrase.apres(premier).est("axe"))
        )
    ) or (classe and (premier := _auteur(phrase))):
        axes.sujet = phrase.supposer(*_personnes(phrase, premier, table)[:4])


def _comme_axe(mots: Lien, nom: str, table: str) -> Lien:
    return Lien(mots.debut, mots.fin, Cible("axe", nom, table))


def _lignes_classees(phrase: Phrase, axes: Axes, table: str) -> Lien:
    """`La dernière fois` and `les 5 plus gros salaires` ask for rows, and do not name them."""
    mot = phrase.premier("recent", "ancien")
    if mot and axes.sujet.nom and phrase.axe(axes.sujet).role != "document":
        return RIEN
    if mot and phrase.dit("mesure", "compte") and not axes.sujet:
        raise Impasse
    if not (mot or axes.sujet or axes.groupes or phrase.dit("qui", "suite")):
        mot = phrase.premier("max", "min")
        nombre = phrase.avant(mot)
        chiffre = nombre.est("nombre") and nombre.fin == mot.debut
        if not (chiffre and phrase.apres(mot).est("mesure")):
            return RIEN
        phrase.douter(0.05, "suppose")
    lignes = phrase.catalogue.entite(table)
    return _comme_axe(mot, lignes, table) if mot and lignes else RIEN


def _personnes(phrase: Phrase, qui: Lien, table: str) -> list[tuple[float, Lien]]:
    """The axes that may name people: by a word of the lexicon, or by a trade's ending."""
    axes, graphe = phrase.catalogue.axes, phrase.graphe
    nommees, options = {axe.cle for axe in axes.values()}, []
    vendu = phrase.concepts_mot_a_mot() & {"vendu", "signature"}
    for nom, axe in axes.items():
        sens = concepts_de(f"{axe.colonne} ; {axe.libelle}")
        utile = axe.role in ("", "categorie", "identifiant") and axe.colonne not in nommees
        utile |= axe.entite
        sorte = concepts_de(axe.colonne) & {"type", "categorie", "segment", "mode"}
        metier = not sens and _METIER.search(axe.colonne)
        nom_propre = mots_de(axe.colonne)[-1:] in (["nom"], ["name"], ["par"], ["by"])
        personne = sens & PERSONNES or metier or nom_propre or (axe.entite and "societe" in sens)
        if utile and personne and not sorte and graphe.mene_a_une_ligne(table, axe.table):
            autre = bool(vendu) and "commercial" not in sens
            options.append((0.04 + 0.15 * autre, _comme_axe(qui, nom, axe.table)))
    return options


def _intitule(phrase: Phrase, sujet: Lien) -> Lien:
    """`Les 5 actes qui rapportent le plus` are kinds of act, where a `Libellé acte` names them."""
    if not (phrase.est_une_ligne(sujet) and phrase.dit(*SUPERLATIFS)):
        return RIEN
    options = [
        (0.03, _comme_axe(sujet, nom, axe.table))
        for nom, axe in phrase.axes_dans(sujet.table).items()
        if axe.role == "categorie" and phrase.vu(nom).distinctes * 4 < phrase.vu(nom).remplies
        if (sens := concepts_de(axe.colonne) - {"libelle"}) and sens <= phrase.concepts(sujet)
    ]
    return phrase.supposer(*options, (0.2 * bool(options), RIEN))


def _auteur(phrase: Phrase) -> Lien:
    """`Les plus gros consommateurs` names a measure, and asks for those who make it."""
    suffixes = ("teur", "teurs", "seur", "seurs", "ders", "umers", "umer", "nder")
    mots = ((lien, phrase.mots(lien)[-1]) for lien in phrase.tous("mesure") if lien.cout > 0.03)
    return next((lien for lien, mot in mots if mot.endswith(suffixes) and mot != "compteur"), RIEN)


def _sorte_classee(phrase: Phrase) -> Lien:
    """In `top 3 des vélos`, a category stands for the things that it holds."""
    annonces = ("nombre", "quel", "rang", "top", "meilleur", "max")
    valeurs = (v for v in phrase.tous("valeur") if phrase.avant(v).est(*annonces))
    valeur = next((v for v in valeurs if phrase.petits(v) <= {"des", "de", "les"}), RIEN)
    genre = phrase.catalogue.axes.get(valeur.nom)
    comptee = phrase.avant(valeur).est("max") and "de" in phrase.petits(valeur)
    if not genre or comptee or not phrase.dit(*SUPERLATIFS, "rang"):
        return RIEN
    options = [
        (0.02 if a.parent == valeur.nom else 0.12 if a.cle else 0.2, _comme_axe(valeur, n, a.table))
        for n, a in phrase.axes_dans(genre.table).items()
        if a.colonne and (a.entite or a.cle) and a is not genre
        if phrase.connaissance.determine(a, genre)
    ]
    return phrase.supposer(*options, (0.3, RIEN))


def _porte_sur_toutes_ses_lignes(phrase: Phrase, nom: Lien, axes: Axes) -> bool:
    """`Clients qui ont uniquement…` and `CA des clients ayant…` are more than a filter on rows."""
    suivant = phrase.apres(nom, "qui")
    possede = phrase.precede_de(suivant, "ayant", "ont", "have")
    chiffre = nom in axes.noms and phrase.est_une_ligne(suivant)
    return possede and not phrase.est_une_ligne(nom) and (suivant.est("suite") or chiffre)


def placer_les_noms(
    phrase: Phrase, axes: Axes, filtres: list[FiltreLu], grandeurs: list[Grandeur]
) -> None:
    """An axis named in passing says whose rows are meant, or else it is one to group by."""
    pris = [*axes.groupes, axes.sujet, *axes.comptes]
    # Nobody ranks a single value.
    seules = (f.condition for f in filtres if isinstance(f.condition, x.Parmi))
    phrase.douter(0.4 * any(s.axe == axes.sujet.nom and len(s.valeurs) == 1 for s in seules))
    for nom in (axes.sujet, *axes.comptes, *axes.noms):
        if filtres and nom.est("axe") and _porte_sur_toutes_ses_lignes(phrase, nom, axes):
            phrase.douter(0.5)
    for nom in axes.noms:
        axe = phrase.axe(nom)
        voisins = (phrase.avant(nom), phrase.apres(nom, "non", "avec"))
        situe = axe.entite and any(v.table == nom.table for v in voisins)
        if phrase.est_une_ligne(nom) or situe or any(lien.nom == nom.nom for lien in pris):
            continue
        if any(nom.nom in x.noms_lus(grandeur.formule) for grandeur in grandeurs):
            continue
        sens = phrase.concepts(nom)
        acteur = axe.entite or natures_de(sens) == {"entites"} or bool(_METIER.search(axe.colonne))
        complement = acteur and voisins[0] in pris and not phrase.est_coordonne(nom)
        qualifie = complement or any(filtre.lien in voisins for filtre in filtres)
        annonce = phrase.dit("repartition", "rang", "vs") and not (axes.groupes or axes.sujet)
        ouvre = nom is phrase.liens[0] and not (qualifie or axes.groupes) and phrase.dit("compte")
        annonce |= (ouvre or voisins[0].est("repartition")) and not acteur
        muet = (0.02 if qualifie else 0.1) if acteur else 0.12 if qualifie else 0.4
        muet += 0.3 * (phrase.dit(*SUPERLATIFS) and not axes.sujet)
        muet += 0.3 * phrase.precede_de(nom, "ce", "cet", "cette", "this")  # `cette saison`
        if phrase.opter(oui=0 if annonce else 0.35 if qualifie else 0.28, non=muet + 0.2 * annonce):
            axes.groupes.append(nom)
