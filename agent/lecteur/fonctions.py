"""Averages, medians and extremes, over rows or over the groups of an axis."""

from agent.indicateurs import expressions as x
from agent.indicateurs.typage import fonction_naturelle
from agent.lecteur import faits
from agent.lecteur.axes import ADJECTIFS, TEMPS, Axes, nom_de
from agent.lecteur.grammaire import liste
from agent.lecteur.grandeurs import FONCTIONS, Grandeur
from agent.lecteur.lien import RIEN, Lien
from agent.lecteur.notions import document_de
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue.lexique import concepts_de, natures_de

_DECOMPTES = {"jours", "heures", "days", "hours", "minutes"}
_EXTREMES = ("max", "min")
_PROCHES = ("argent", "grandeur", "duree", "compte", "axe", "valeur", *ADJECTIFS)


def appliquer_les_fonctions(
    phrase: Phrase, grandeurs: list[Grandeur], axes: Axes, *, classe: bool
) -> list[Grandeur]:
    """Each word goes with the measure beside it; a lone word goes with them all.

    In a question that ranks, `le plus` is left for the ranking.
    """
    if not grandeurs:
        return []
    extremes = () if classe else _EXTREMES
    # The customer of `la plus grosse réception` is not the one with the largest total.
    mot = phrase.premier(*_EXTREMES)
    ligne = phrase.apres(mot)
    une = ligne in axes.noms and phrase.est_une_ligne(ligne)
    une |= ligne.vague and {*phrase.mots(ligne)} <= liste("operations")
    if classe and une and not phrase.petits(ligne):
        return [Grandeur(fonction_de(phrase, mot.sens, g.formule), g.liens) for g in grandeurs]
    mots = phrase.prendre_tous(*FONCTIONS, *extremes)
    # `Ventes moins achats` is no minimum.
    phrase.douter(0.3 * any(phrase.mots(mot) in (["moins"], ["plus"]) for mot in mots))
    # `A le plus augmenté` ranks something, and is no maximum.
    phrase.douter(0.3 * (any(m.est(*_EXTREMES) for m in mots) and phrase.dit("hausse", "baisse")))
    # In `CA total moyen par client`, the total is that of each customer.
    if len(grandeurs) == 1 and not any(map(phrase.est_coordonne, mots)):
        mots = [mot for mot in mots if not mot.est("somme")] or mots
    resultat = []
    for grandeur in grandeurs:
        siens = mots if len(grandeurs) == 1 else _les_siens(phrase, mots, grandeur, grandeurs)
        formules = [appliquer(phrase, mot, grandeur, axes) for mot in siens]
        formules = formules or [_sans_fonction(phrase, grandeur, axes)]
        resultat += [Grandeur(formule, grandeur.liens) for formule in formules]
    return resultat


def _les_siens(
    phrase: Phrase, mots: list[Lien], une: Grandeur, toutes: list[Grandeur]
) -> list[Lien]:
    voisins = {phrase.voisin(lien, pas, *_PROCHES) for lien in une.liens for pas in (-1, 1)}
    siens = [
        mot
        for mot in mots
        if mot in voisins
        if not phrase.est_coordonne(mot if mot.debut > une.liens[0].debut else une.liens[0])
    ]
    if siens or len(mots) != 1 or faits.est_un_decompte(phrase, une.formule):
        return siens
    mot, debuts = mots[0], [lien.debut for grandeur in toutes for lien in grandeur.liens]
    ferme = all(mot.debut > debut for debut in debuts) and phrase.est_pluriel(mot)
    ouvre = all(mot.debut < debut for debut in debuts) and not mot.est("somme")
    return mots * (ouvre or ferme)


def _sans_fonction(phrase: Phrase, grandeur: Grandeur, axes: Axes) -> x.Expression:
    """`Coût par ticket` is an average, unless the tickets are few enough to list."""
    formule = grandeur.formule
    mesure = phrase.mesure_de(formule)
    # `Panier moyen par commande` says it twice.
    axes.groupes[:] = [g for g in axes.groupes if nom_de(g) != getattr(formule, "par", "")]
    for groupe in axes.groupes if mesure and not axes.sujet else ():
        if phrase.est_une_ligne(groupe) and faits.s_additionne(phrase, formule):
            nombreux = phrase.connaissance.profil(groupe.table).lignes > 60
            if phrase.opter(oui=0.2 * (not nombreux), non=0.15 * nombreux):
                axes.groupes.remove(groupe)
                return _par(phrase, "moyenne", formule, groupe)
    # A `Durée` is averaged, but `jours de location` and `combien de temps` add up.
    duree = mesure and mesure.role == "duree" and isinstance(formule, x.Nom)
    if duree and not faits.s_additionne(phrase, formule):
        dits = {*phrase.mots(*grandeur.liens)}
        comptee = dits & _DECOMPTES or phrase.dit("compte")
        moyenne = 0.25 if comptee else 0.1 * bool(dits & {"temps", "time"})
        somme = 0.3 * (not moyenne) + 0.1 * (not comptee)
        return phrase.choisir((somme, x.Agregat("somme", formule)), (moyenne, formule))
    return x.Agregat("moyenne", formule) if isinstance(formule, x.Duree) else formule


def appliquer(phrase: Phrase, mot: Lien, grandeur: Grandeur, axes: Axes) -> x.Expression:
    fonction, formule = mot.sens, grandeur.formule
    if fonction != "somme" and faits.s_additionne(phrase, formule):
        if unite := _unite_moyennee(phrase, mot, grandeur, axes):
            return _par(phrase, fonction, formule, unite)
    elif fonction != "somme":
        axes.groupes[:] = [g for g in axes.groupes if not phrase.est_une_ligne(g)]
    return fonction_de(phrase, fonction, formule)


def fonction_de(phrase: Phrase, fonction: str, formule: x.Expression) -> x.Expression:
    """With nothing said of what it is taken over."""
    mesure = phrase.mesure_de(formule)
    if fonction == "somme" and faits.s_additionne(phrase, formule):
        return formule
    if isinstance(formule, x.Duree) or (isinstance(formule, x.Operation) and formule.signe == "-"):
        return x.Agregat(fonction, formule)
    if isinstance(formule, x.Agregat) and formule.fonction in ("moyenne", "somme"):
        return x.Agregat(fonction, formule.valeur, formule.par)
    if not mesure or faits.est_un_decompte(phrase, formule):
        raise Impasse
    naturelle = fonction_naturelle(phrase.connaissance, mesure)
    if not (mesure.variantes and isinstance(formule, x.Nom)):
        if fonction in ("moyenne", "somme") and not faits.s_additionne(phrase, formule):
            return formule
        if not (document := document_de(phrase.connaissance, mesure.table)):
            raise Impasse
        phrase.douter(0.15, "suppose")
        return x.Agregat(fonction, formule, document)
    if fonction == naturelle or (fonction == "somme" and mesure.role in ("taux", "prix")):
        phrase.douter(0.3 * (fonction == "somme" and naturelle == "moyenne"))
        return formule
    simple = x.Agregat(fonction, formule)
    if fonction == "moyenne" and not naturelle:
        return formule
    if fonction == "moyenne" and mesure.role == "niveau" and mesure.date:
        return phrase.choisir((0, x.Agregat(fonction, formule, mesure.date)), (0.06, simple))
    document = document_de(phrase.connaissance, mesure.table)
    if document and naturelle == "somme" and not mesure.une_fois_par:
        argent, par_document = mesure.role == "montant", x.Agregat(fonction, formule, document)
        return phrase.choisir((0.06 * argent, simple), (0.06 * (not argent), par_document))
    return simple


def _par(phrase: Phrase, fonction: str, formule: x.Expression, unite: Lien) -> x.Expression:
    mesure = phrase.mesure_de(formule)
    if phrase.est_une_entite(unite) and mesure and mesure.table == unite.table and mesure.variantes:
        return x.Agregat(fonction, formule)
    return x.Agregat(fonction, formule, grain_ou_axe(phrase, unite))


def grain_ou_axe(phrase: Phrase, lien: Lien) -> str:
    """A column may be called `mois` too."""
    nom = nom_de(lien)
    return f":{nom}" if not lien.nom and nom in phrase.catalogue.axes else nom


def _unite_moyennee(phrase: Phrase, mot: Lien, grandeur: Grandeur, axes: Axes) -> Lien:
    """In `CA moyen par client`, the customers are what is averaged, not what is listed."""
    mesure = phrase.mesure_de(grandeur.formule)
    decompte = faits.est_un_decompte(phrase, grandeur.formule)
    # Revenue and numbers of things are totals by nature; an amount is also one row's.
    total = decompte or bool(phrase.concepts(*grandeur.liens) & {"ca", "depense"})
    total |= phrase.dit("somme", "compte") or not (mesure and mesure.variantes) or mot.longueur > 1
    nommes = (lien for lien in (*axes.groupes, *axes.noms) if lien not in axes.comptes)
    lignes = [*filter(phrase.est_une_ligne, nommes)]
    lignes += [nom for nom in axes.noms if phrase.precede_de(nom, "un", "une", "a", "an")]
    lignes = [lien for lien in lignes if not phrase.avant(lien, "valeur").est("avec")]
    options: list[tuple[float, Lien]] = []
    for groupe in (g for g in axes.groupes if g not in lignes and not mot.est(*_EXTREMES)):
        if groupe.est(*ADJECTIFS):
            # Where each row is a month's, `salaire mensuel moyen` is that of a row.
            date = phrase.catalogue.axes.get(mesure.date) if mesure else None
            mensuelle = date and date.precision == nom_de(groupe) == "mois" and not total
            if mensuelle and phrase.opter(oui=0.05, non=0.05):
                axes.groupes.remove(groupe)
                return RIEN
            options.append((0, groupe))
        elif groupe.est(*TEMPS, "date") and not groupe.est("jour_semaine", "heure"):
            options.append((0 if total else 0.12, groupe))
        elif groupe.est("axe"):
            axe, distinctes = phrase.axe(groupe), phrase.vu(groupe.nom).distinctes
            acteur = axe.entite or axe.role == "identifiant" or distinctes > 30
            acteur |= "entites" in natures_de(concepts_de(axe.colonne))
            chacun = any(phrase.avant(g).est("chaque") for g in axes.groupes if g is not groupe)
            cout = 0.02 if total or chacun or distinctes > 60 else 0.16
            options.append((cout if acteur else 0.1 if decompte else 0.3, groupe))
    if lignes and (lignes[0] in axes.groupes or not decompte):
        sure = lignes[0] in axes.groupes or not any(g.est(*ADJECTIFS) for g in axes.groupes)
        options = [(cout + 0.3 * sure, lien) for cout, lien in options]
        options.append((0.2 * (not sure), lignes[0]))
    elif not decompte:
        options.append((0.18 if options and min(c for c, _l in options) < 0.05 else 0, RIEN))
    unite = phrase.choisir(*options)
    if unite in axes.groupes:
        axes.groupes.remove(unite)
    return unite
