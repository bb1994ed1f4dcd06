"""The conditions on rows that a question sets by naming a value, a flag or an empty cell."""

from dataclasses import dataclass

from agent.indicateurs import expressions as x
from agent.lecteur import faits
from agent.lecteur.decomptes import a_peu_de_valeurs
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.expressions import valeurs_exigees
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
        precedent = filtres[-1] if filtres else None
        # In `hors Lyon et Lille`, one word negates both.
        suite = (
            precedent
            and precedent.lien is phrase.voisin(lien, -1, "axe")
            and phrase.est_coordonne(lien)
        )
        herite = bool(precedent and suite and _est_nie(precedent))
        if precedent and herite and precedent.lien.nom != lien.nom:
            virgule = "," in phrase.petits(lien) or phrase.voisin(lien, -1).est("non", "suite")
            herite = phrase.choisir((0.2 * virgule, True), (0.1 * (not virgule), False))
        if precedent and precedent.lien.nom == lien.nom and not suite:
            # `En attente de validation` and `failed payments` are one status, not two.
            deux = {*getattr(lien.formule, "valeurs", ())}.isdisjoint(
                getattr(precedent.condition, "valeurs", ())
            )
            phrase.douter(0.4 * (deux and phrase.voisin(lien, -1) is precedent.lien))
        if (inclus := _inclusion(phrase, lien)) is not None:
            filtres += inclus
            continue
        nie = _prendre_la_negation(phrase, lien) or herite
        filtres.append(FiltreLu(lien, x.nier(lien.formule) if nie else lien.formule))
    filtres += [*_cellules_vides(phrase), *_tous_statuts(phrase)]
    return [
        FiltreLu(f.lien, _sans_les_inconnus(phrase, f.condition), f.enumere)
        for f in _fusionner(filtres)
    ]


def _sans_les_inconnus(phrase: Phrase, condition: x.Expression) -> x.Expression:
    """Where a flag says yes, no or nothing, its opposite is no."""
    parmi = condition.condition if isinstance(condition, x.Non) else None
    if not isinstance(parmi, x.Parmi) or not a_trois_etats(phrase, parmi.axe):
        return condition
    valeurs = phrase.connaissance.vu(phrase.catalogue.axes[parmi.axe]).valeurs
    return x.Parmi(parmi.axe, tuple(v for v in valeurs if v not in parmi.valeurs))


def a_trois_etats(phrase: Phrase, nom: str) -> bool:
    axe = phrase.catalogue.axes.get(nom)
    if not axe or axe.role != "drapeau":
        return False
    return (
        phrase.connaissance.vu(axe).distinctes > 1
        and phrase.connaissance.profil(axe.table).part_vide(axe.colonne) > 0
    )


def _inclusion(phrase: Phrase, lien: Lien) -> list[FiltreLu] | None:
    """`Y compris les annulées` brings back rows that a measure would leave out."""
    mot = next(
        (
            m
            for m in (phrase.voisin(lien, -1, "axe", "aussi"), phrase.voisin(lien, 1))
            if phrase.est_libre(m, "inclus")
        ),
        None,
    )
    # In `overdue, including VAT`, it is not the status that is included.
    if not mot or (mot.debut > lien.debut and phrase.voisin(mot, 1).est("mesure", "valeur")):
        return None
    phrase.prendre(mot)
    if (
        not isinstance(lien.formule, x.Parmi)
        or lien.nom not in phrase.catalogue.axes
        or phrase.axe(lien).role == "drapeau"
    ):
        return None
    axe, dialecte = phrase.axe(lien), phrase.connaissance.structure.dialecte
    mesures = [m for m in map(phrase.mesure, phrase.liens) if m] or [
        *phrase.catalogue.mesures.values()
    ]
    for mesure in mesures:
        if lien.nom in mesure.hors:
            gardees = {*phrase.connaissance.vu(axe).valeurs} - {*mesure.hors[lien.nom]}
        elif axe.colonne in mesure.filtre:
            gardees = {*valeurs_exigees(mesure.filtre, dialecte)}
        else:
            continue
        return [FiltreLu(lien, x.Parmi(lien.nom, tuple(sorted(gardees | {*lien.formule.valeurs}))))]
    return [] if phrase.choisir((0, True), (0.15, False)) else None


def _tous_statuts(phrase: Phrase) -> list[FiltreLu]:
    """Naming every status brings back the rows that amounts leave out."""
    statuts = sorted({nom for mesure in phrase.catalogue.mesures.values() for nom in mesure.hors})
    return [
        FiltreLu(
            lien, x.Parmi(nom, tuple(phrase.connaissance.vu(phrase.catalogue.axes[nom]).valeurs))
        )
        for lien in phrase.prendre_tous("tous_statuts")
        for nom in statuts
    ]


def _est_nie(filtre: FiltreLu) -> bool:
    return filtre.condition != filtre.lien.formule


def _prendre_la_negation(phrase: Phrase, lien: Lien) -> bool:
    """`hors commandes annulées`, `annulations exclues`."""
    avant = phrase.voisin(lien, -1)
    if avant.est(*_NOMS) and not phrase.est_coordonne(lien):
        nom, avant = avant, phrase.voisin(avant, -1)
        if phrase.est_libre(avant, "non") and nom.est("mesure") and nom.cible.vague:
            phrase.prendre(nom)
    apres = phrase.voisin(lien, 1, "axe")
    postposee = "".join(phrase.mots(apres)).startswith(("exclu", "excluded")) and not phrase.voisin(
        apres, 1
    ).est("valeur")
    for negation in (avant, apres if postposee else RIEN):
        if phrase.est_libre(negation, "non"):
            phrase.prendre(negation)
            return True
    return False


def _apposition(phrase: Phrase, valeur: Lien) -> None:
    """In `famille Froid` or `the Web channel`, the axis only introduces its value."""
    for pas in (-1, 1):
        nom = phrase.voisin(valeur, pas, "=")
        second = valeur if pas < 0 else nom
        if not phrase.est_libre(nom, "axe") or phrase.est_coordonne(second):
            continue
        demande = phrase.voisin(nom, -1)
        compte = demande.est("quel", "chaque") or (demande.est("par") and pas > 0)
        compte |= demande.est("compte") and not a_peu_de_valeurs(phrase, nom, _SORTES_MAX)
        if nom.nom == valeur.nom and not compte:
            phrase.prendre(nom, *filter(lambda lien: lien.est("="), [phrase.voisin(valeur, -1)]))
            if phrase.est_libre(demande, "par") and pas < 0:
                phrase.prendre(demande)  # `par le canal web`
            # It settles which of several columns holds the value.
            phrase.douter(-min(valeur.cout + nom.cout, 0.2) / 2, "synonyme")
            return
    if phrase.est_libre(par := phrase.voisin(valeur, -1), "par"):
        phrase.prendre(par)  # `par téléphone`, but hardly `cost per acquisition`
        nomme = any(
            cle_de(axe.colonne) == cle_de(" ".join(phrase.mots(valeur)))
            for axe in phrase.catalogue.axes.values()
        )
        partiel = valeur.doutes.get("incomplet") and phrase.jetons[valeur.debut].brut.islower()
        douteux = phrase.mots(par) == ["per"] or partiel or nomme
        phrase.douter(0.3 if douteux else 0.06)


def _dates_comparees(phrase: Phrase) -> list[FiltreLu]:
    """`Réglées après leur échéance`, `past their due date`."""
    filtres = []
    for mot in phrase.libres("apres", "avant"):
        fait, repere = phrase.voisin(mot, -1), phrase.voisin(mot, 1)
        if phrase.mots(mot) == ["past"] and repere.est("date") and not fait.est("date"):
            phrase.prendre(mot, repere)
            passee = x.Operation(">", x.Duree("jours", repere.nom, x.AUJOURDHUI), x.Nombre(0))
            filtres.append(FiltreLu(mot, passee))
            continue
        if not (fait.est("date") and repere.est("date")) or fait.nom == repere.nom:
            raise Impasse
        phrase.prendre(fait, mot, repere)
        ecart = x.Duree("jours", repere.nom, fait.nom)
        filtres.append(
            FiltreLu(mot, x.Operation(">" if mot.est("apres") else "<", ecart, x.Nombre(0)))
        )
    return filtres


def _codes(phrase: Phrase) -> list[FiltreLu]:
    """`client 412`, `classe 1 ou 2`."""
    filtres = []
    for nombre in phrase.libres("nombre"):
        nom = phrase.voisin(nombre, -1)
        if not phrase.est_libre(nom, "axe") or phrase.petits(nombre) - {"numero", "de"}:
            continue
        axe, texte = phrase.axe(nom), "".join(phrase.mots(nombre))
        presentes = phrase.connaissance.vu(axe).valeurs
        possible = (
            axe.type == "nombre" and texte.isdecimal() and (texte in presentes or not presentes)
        )
        if possible and phrase.choisir((0, True), (0.2, False)):
            autres = [n for n in phrase.libres("nombre") if phrase.voisin(n, -1) is nombre]
            phrase.prendre(nom, nombre, *autres)
            valeurs = (texte, *("".join(phrase.mots(autre)) for autre in autres))
            filtres.append(FiltreLu(nom, x.Parmi(nom.nom, valeurs)))
    return filtres


def _cellules_vides(phrase: Phrase) -> list[FiltreLu]:
    """`sans note`, `non réglées`, `avec remise`, `tickets rouverts`."""
    filtres = []
    for lien in phrase.libres("mesure", "date", "axe"):
        if not _peut_etre_vide(phrase, lien):
            continue
        avant, apres = phrase.voisin(lien, -1), phrase.voisin(lien, 1)
        if lien.est("date") and phrase.est_une_ligne(avant):
            avant = phrase.voisin(avant, -1)  # `hors factures réglées`
        if phrase.est_libre(avant, "non"):
            phrase.prendre(lien, avant)
            if not _est_un_rappel(phrase, lien, avant):
                filtres.append(FiltreLu(lien, x.Vide(lien.nom)))
        elif not lien.est("date") and _est_exigee(phrase, lien, avant, apres):
            phrase.prendre(lien)
            filtres.append(FiltreLu(lien, x.Non(x.Vide(lien.nom))))
    return filtres


def _est_un_rappel(phrase: Phrase, lien: Lien, negation: Lien) -> bool:
    """`Salaires hors primes` only says that the other column is not to be added."""
    sommes = [a for a in phrase.liens if a is not lien and faits.est_monetaire(phrase.mesure(a))]
    if not (sommes and faits.est_monetaire(phrase.mesure(lien))):
        return False
    hors = phrase.mots(negation)[0] in ("hors", "excluding", "excl")
    return phrase.choisir((0.05 if hors else 0.2, True), (0.25 * hors, False))


def _peut_etre_vide(phrase: Phrase, lien: Lien) -> bool:
    terme = phrase.mesure(lien) if lien.est("mesure") else phrase.axe(lien)
    if not (terme and terme.colonne) or a_trois_etats(phrase, lien.nom):
        return False
    profil = phrase.connaissance.profil(terme.table)
    return profil.part_vide(terme.colonne) > 0 or (
        lien.est("mesure") and 0 in profil[terme.colonne].echantillon
    )


def _est_exigee(phrase: Phrase, lien: Lien, avant: Lien, apres: Lien) -> bool:
    if any(
        autre is not lien and autre.cible.formule == lien.cible.formule
        for autre in phrase.liens
        if lien.est("mesure")
    ):
        return False
    if lien.cible.vague and not avant.est("avec"):
        return False
    if avant.est("mesure") and phrase.petits(lien) & {"de", "des", "du", "d", "of"}:
        return False  # `le montant des remises`
    if avant.est("avec") and phrase.voisin(avant, -1).est("suite"):
        return False  # `même chose avec les honoraires`
    if avant.est("avec") or (apres.est("avec") and len(phrase.mots(apres)) > 1):
        return phrase.choisir((0, True), (0.15, False))
    qualifie = avant.est("axe", "mesure", "periode", "valeur", "qui") and not phrase.est_coordonne(
        lien
    )
    # `Ont utilisé un coupon`.
    if lien.est("axe") and phrase.est_une_ligne(avant) and phrase.petits(lien) & {"un", "une", "a"}:
        return phrase.choisir((0.03, True), (0.1, False))
    if not (qualifie and lien.est("mesure")) or phrase.voisin(avant, -1).est("par", "chaque"):
        return False
    # `Ont eu un impayé`, unlike `ont un délai de plus de…`, whose threshold took the measure.
    article = (
        bool(phrase.petits(lien) & {"un", "une", "a", "an"})
        and phrase.dit("compte", "part", "quel")
        and not apres.est("moyenne")
    )
    chiffre = avant.est("axe") and phrase.voisin(avant, -1).est("compte", "part", "taux")
    return phrase.choisir(
        (0 if article else 0.12 if chiffre else 0.25, True), (0.15 * article, False)
    )


def _fusionner(filtres: list[FiltreLu]) -> list[FiltreLu]:
    """Two values of one axis are either of them."""
    fusionnes: dict[object, FiltreLu] = {}
    for filtre in filtres:
        nie = isinstance(filtre.condition, x.Non)
        parmi = x.nier(filtre.condition) if nie else filtre.condition
        cle = (parmi.axe, nie) if isinstance(parmi, x.Parmi) else filtre.condition
        if (connu := fusionnes.get(cle)) and isinstance(parmi, x.Parmi):
            anciennes = next(
                n for n in connu.condition.parcourir() if isinstance(n, x.Parmi)
            ).valeurs
            communes = {*anciennes} & {*parmi.valeurs}
            # `casques urbains` narrows `casques`.
            valeurs = tuple(
                sorted(communes if communes and not nie else {*anciennes, *parmi.valeurs})
            )
            reunie = x.Parmi(parmi.axe, valeurs)
            filtre = FiltreLu(connu.lien, x.Non(reunie) if nie else reunie, not (nie or communes))
        fusionnes[cle] = filtre
    if any(x.nier(f.condition) == autre.condition for f in filtres for autre in filtres):
        raise Impasse
    return [*fusionnes.values()]
