"""The conditions on rows that a question sets by naming a value, a flag or an empty cell."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from agent.indicateurs import expressions as x
from agent.lecteur import faits
from agent.lecteur.decomptes import a_peu_de_valeurs
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.notions import date_reelle, ecart_de_dates
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.expressions import valeurs_exigees
from data.catalogue.lexique import concepts_de
from data.catalogue.mots import cle_de

# `Cérémonies civiles` are rows of a kind, and `clients` of a name are not.
_SORTES_MAX = 8
_NOMS = ("axe", "mesure")


@dataclass(frozen=True)
class FiltreLu:
    """`lien` says where the question sets it."""

    lien: Lien
    condition: x.Expression
    # Several values of one axis, that were each named.
    enumere: bool = False


def lire_filtres(phrase: Phrase) -> list[FiltreLu]:
    filtres = [*_codes(phrase), *_dates_comparees(phrase)]
    for lien in phrase.libres("valeur"):
        phrase.prendre(lien)
        _apposition(phrase, lien)
        herite = bool(filtres) and _herite_de_la_negation(phrase, lien, filtres[-1])
        if (inclus := _inclusion(phrase, lien)) is not None:
            filtres += inclus
            continue
        nie = _prendre_la_negation(phrase, lien) or herite
        filtres.append(FiltreLu(lien, x.nier(lien.formule) if nie else lien.formule))
    filtres += [*_cellules_vides(phrase), *_tous_statuts(phrase)]
    fusionnes = _fusionner(filtres)
    return [replace(f, condition=_sans_les_inconnus(phrase, f.condition)) for f in fusionnes]


def _herite_de_la_negation(phrase: Phrase, lien: Lien, precedent: FiltreLu) -> bool:
    """In `hors Lyon et Lille`, one word negates both."""
    meme_axe, avant = precedent.lien.nom == lien.nom, phrase.avant(lien)
    if not (precedent.lien is phrase.avant(lien, "axe") and phrase.est_coordonne(lien)):
        # `En attente de validation` and `failed payments` are one status, not two.
        valeurs = {*getattr(lien.formule, "valeurs", ())}
        deux = valeurs.isdisjoint(getattr(precedent.condition, "valeurs", ()))
        phrase.douter(0.4 * (meme_axe and deux and avant is precedent.lien))
        return False
    nie = precedent.condition != precedent.lien.formule
    virgule = "," in phrase.petits(lien) or avant.est("non", "suite")
    return nie and (meme_axe or phrase.opter(oui=0.2 * virgule, non=0.1 * (not virgule)))


def _sans_les_inconnus(phrase: Phrase, condition: x.Expression) -> x.Expression:
    """Where a flag says yes, no or nothing, its opposite is no."""
    parmi = condition.condition if isinstance(condition, x.Non) else None
    if not isinstance(parmi, x.Parmi) or not a_trois_etats(phrase, parmi.axe):
        return condition
    valeurs = phrase.vu(parmi.axe).valeurs
    return x.Parmi(parmi.axe, tuple(v for v in valeurs if v not in parmi.valeurs))


def a_trois_etats(phrase: Phrase, nom: str) -> bool:
    axe = phrase.catalogue.axes.get(nom)
    if not axe or axe.role != "drapeau":
        return False
    return phrase.vu(nom).distinctes > 1 and phrase.part_vide(axe) > 0


def _inclusion(phrase: Phrase, lien: Lien) -> list[FiltreLu] | None:
    """`Y compris les annulées` brings back rows that a measure would leave out."""
    voisins = (phrase.avant(lien, "axe", "aussi"), phrase.apres(lien))
    mot = next((voisin for voisin in voisins if phrase.est_libre(voisin, "inclus")), RIEN)
    # In `overdue, including VAT`, it is not the status that is included.
    if not mot or (mot.debut > lien.debut and phrase.apres(mot).est("mesure", "valeur")):
        return None
    phrase.prendre(mot)
    axe, dialecte = phrase.catalogue.axes.get(lien.nom), phrase.connaissance.structure.dialecte
    if not (axe and isinstance(lien.formule, x.Parmi)) or axe.role == "drapeau":
        return None
    nommees = [*filter(None, map(phrase.mesure, phrase.liens))]
    for mesure in nommees or phrase.catalogue.mesures.values():
        if lien.nom in mesure.hors:
            gardees = {*phrase.vu(lien.nom).valeurs} - {*mesure.hors[lien.nom]}
        elif axe.colonne in mesure.filtre:
            gardees = {*valeurs_exigees(mesure.filtre, dialecte)}
        else:
            continue
        return [FiltreLu(lien, x.Parmi(lien.nom, tuple(sorted(gardees | {*lien.formule.valeurs}))))]
    return [] if phrase.opter(oui=0, non=0.15) else None


def _tous_statuts(phrase: Phrase) -> list[FiltreLu]:
    """Naming every status brings back the rows that amounts leave out."""
    statuts = sorted({nom for mesure in phrase.catalogue.mesures.values() for nom in mesure.hors})
    # So does a reason for cancelling.
    motifs = (
        a for a in phrase.tous("valeur", "axe") if {"motif", "annulation"} <= concepts_de(a.nom)
    )
    liens = [*phrase.prendre_tous("tous_statuts"), *motifs]
    statuts = [nom for nom in statuts if all(lien.nom != nom for lien in phrase.liens)]
    return [FiltreLu(a, x.Parmi(n, tuple(phrase.vu(n).valeurs))) for a in liens for n in statuts]


def _prendre_la_negation(phrase: Phrase, lien: Lien) -> bool:
    """`hors commandes annulées`, `annulations exclues`."""
    avant = phrase.avant(lien, "qui")
    # But `sans engagement` has a negation of its own.
    sienne = avant.est("mesure") and not avant.vague and _peut_etre_vide(phrase, avant)
    if avant.est(*_NOMS) and not (sienne or phrase.est_coordonne(lien)):
        nom, avant = avant, phrase.avant(avant)
        if phrase.est_libre(avant, "non") and nom.est("mesure") and nom.vague:
            phrase.prendre(nom)
    apres = phrase.apres(lien, "axe")
    postposee = "".join(phrase.mots(apres)).startswith("exclu")
    postposee &= not phrase.apres(apres).est("valeur")
    return phrase.prendre_si(avant, "non") or (postposee and phrase.prendre_si(apres, "non"))


def _apposition(phrase: Phrase, valeur: Lien) -> None:
    """In `famille Froid` or `the Web channel`, the axis only introduces its value."""
    for pas in (-1, 1):
        nom = phrase.voisin(valeur, pas, "=")
        second = valeur if pas < 0 else nom
        if not phrase.est_libre(nom, "axe") or phrase.est_coordonne(second):
            continue
        demande = phrase.avant(nom)
        compte = demande.est("quel", "chaque") or (demande.est("par") and pas > 0)
        compte |= demande.est("compte") and not a_peu_de_valeurs(phrase, nom, _SORTES_MAX)
        if nom.nom == valeur.nom and not compte:
            phrase.prendre(nom)
            phrase.prendre_si(phrase.avant(valeur), "=")
            if pas < 0:
                phrase.prendre_si(demande, "par")  # `par le canal web`
            # It settles which of several columns holds the value.
            phrase.douter(-min(valeur.cout + nom.cout, 0.2) / 2, "synonyme")
            return
    # `par téléphone`, but hardly `cost per acquisition`
    if phrase.prendre_si(par := phrase.avant(valeur), "par"):
        cle = cle_de(" ".join(phrase.mots(valeur)))
        nomme = any(cle_de(axe.colonne) == cle for axe in phrase.catalogue.axes.values())
        partiel = valeur.incomplet and phrase.jetons[valeur.debut].brut.islower()
        phrase.douter(0.3 if phrase.mots(par) == ["per"] or partiel or nomme else 0.02)


def _dates_comparees(phrase: Phrase) -> Iterator[FiltreLu]:
    """`Réglées après leur échéance`, `past their due date`."""
    for mot in phrase.libres("apres", "avant"):
        fait, repere = phrase.avant(mot), phrase.apres(mot, "jour")
        if not repere.est("date") or fait.nom == repere.nom:
            raise Impasse
        phrase.prendre(mot, *phrase.liens[phrase.liens.index(mot) : phrase.liens.index(repere)])
        if fait.est("jour", "heure", "minute"):
            continue  # `Combien de jours avant la séance` asks for a length of time.
        fin = fait.nom if phrase.prendre_si(fait, "date") else ""
        if not fin and phrase.mots(mot)[0].startswith(("past", "depass")):
            fin = x.AUJOURDHUI
        if not (fin := fin or date_reelle(phrase.connaissance, repere.table)):
            raise Impasse
        phrase.prendre(repere, *(a for a in phrase.tous("date") if a.nom == fin))
        ecart = ecart_de_dates(phrase.connaissance, repere.nom, fin)
        yield FiltreLu(mot, x.Operation(">" if mot.est("apres") else "<", ecart, x.Nombre(0)))


def _codes(phrase: Phrase) -> Iterator[FiltreLu]:
    """`client 412`, `classe 1 ou 2`."""
    for nombre in phrase.libres("nombre"):
        nom = phrase.avant(nombre)
        if not phrase.est_libre(nom, "axe") or phrase.petits(nombre) - {"numero", "de"}:
            continue
        texte, presentes = "".join(phrase.mots(nombre)), phrase.vu(nom.nom).valeurs
        possible = texte.isdecimal() and (texte in presentes or not presentes)
        if possible and phrase.axe(nom).type == "nombre" and phrase.opter(oui=0, non=0.2):
            autres = [n for n in phrase.libres("nombre") if phrase.avant(n) is nombre]
            phrase.prendre(nom, nombre, *autres)
            valeurs = (texte, *("".join(phrase.mots(autre)) for autre in autres))
            yield FiltreLu(nom, x.Parmi(nom.nom, valeurs))


def _cellules_vides(phrase: Phrase) -> Iterator[FiltreLu]:
    """`sans note`, `non réglées`, `avec remise`, `tickets rouverts`."""
    for lien in phrase.libres("mesure", "date", "axe"):
        if not _peut_etre_vide(phrase, lien):
            continue
        avant, apres = phrase.avant(lien), phrase.apres(lien)
        if lien.est("date") and phrase.est_une_ligne(avant):
            avant = phrase.avant(avant)  # `hors factures réglées`
        if phrase.prendre_si(avant, "non"):
            phrase.prendre(lien)
            if not _est_un_rappel(phrase, lien, avant):
                yield FiltreLu(lien, x.Vide(lien.nom))
        elif not lien.est("date") and _est_exigee(phrase, lien, avant, apres):
            phrase.prendre(lien)
            yield FiltreLu(lien, x.Non(x.Vide(lien.nom)))


def _est_un_rappel(phrase: Phrase, lien: Lien, negation: Lien) -> bool:
    """`Salaires hors primes` only says that the other column is not to be added."""
    sommes = [a for a in phrase.liens if a is not lien and faits.est_monetaire(phrase.mesure(a))]
    if not (sommes and faits.est_monetaire(phrase.mesure(lien))):
        return False
    hors = phrase.mots(negation)[0] in ("hors", "excluding", "excl")
    return phrase.opter(oui=0.05 if hors else 0.2, non=0.25 * hors)


def _peut_etre_vide(phrase: Phrase, lien: Lien) -> bool:
    terme = phrase.mesure(lien) if lien.est("mesure") else phrase.axe(lien)
    if not (terme and terme.colonne) or a_trois_etats(phrase, lien.nom):
        return False
    return phrase.part_vide(terme) > 0 or (lien.est("mesure") and 0 in phrase.echantillon(terme))


def _est_exigee(phrase: Phrase, lien: Lien, avant: Lien, apres: Lien) -> bool:
    autres = (autre.cible.formule for autre in phrase.liens if autre is not lien)
    if (lien.est("mesure") and lien.formule in autres) or (lien.vague and not avant.est("avec")):
        return False
    if avant.est("mesure") and phrase.precede_de(lien, "de", "des", "du", "d", "of"):
        return False  # `le montant des remises`
    if avant.est("avec") and phrase.avant(avant).est("suite"):
        return False  # `même chose avec les honoraires`
    if avant.est("avec") or (apres.est("avec") and len(phrase.mots(apres)) > 1):
        return phrase.opter(oui=0, non=0.15)
    qualifie = avant.est("axe", "mesure", "periode", "valeur", "qui")
    qualifie &= not phrase.est_coordonne(lien)
    # `Ont utilisé un coupon`.
    if (
        lien.est("axe")
        and phrase.est_une_ligne(avant)
        and phrase.precede_de(lien, "un", "une", "a")
    ):
        return phrase.opter(oui=0.03, non=0.1)
    if not (qualifie and lien.est("mesure")) or phrase.avant(avant).est("par", "chaque"):
        return False
    # `Ont eu un impayé`, unlike `ont un délai de plus de…`, whose threshold took the measure.
    article = phrase.precede_de(lien, "un", "une", "a", "an") and not apres.est("moyenne")
    article &= phrase.dit("compte", "part", "quel")
    chiffre = avant.est("axe") and phrase.avant(avant).est("compte", "part", "taux")
    return phrase.opter(oui=0 if article else 0.12 if chiffre else 0.25, non=0.15 * article)


def _fusionner(filtres: list[FiltreLu]) -> list[FiltreLu]:
    """Two values of one axis are either of them."""
    fusionnes: dict[object, FiltreLu] = {}
    for filtre in filtres:
        nie = isinstance(filtre.condition, x.Non)
        parmi = x.nier(filtre.condition) if nie else filtre.condition
        cle = (parmi.axe, nie) if isinstance(parmi, x.Parmi) else filtre.condition
        if (connu := fusionnes.get(cle)) and isinstance(parmi, x.Parmi):
            anciennes = {*faits.noeuds(x.Parmi, connu.condition)[0].valeurs}
            communes = anciennes & {*parmi.valeurs}
            # `casques urbains` narrows `casques`.
            valeurs = communes if communes and not nie else anciennes | {*parmi.valeurs}
            reunie = x.Parmi(parmi.axe, tuple(sorted(valeurs)))
            filtre = FiltreLu(connu.lien, x.Non(reunie) if nie else reunie, not (nie or communes))
        fusionnes[cle] = filtre
    if any(x.nier(f.condition) == autre.condition for f in filtres for autre in filtres):
        raise Impasse
    return [*fusionnes.values()]
