"""Follow-ups: whether a question leans on the one before, and what it keeps of it."""

from dataclasses import replace

from agent.indicateurs import expressions as x
from agent.indicateurs.demande import ECART, PERIODE, Demande, Seuil
from agent.indicateurs.enonce import conditions_de, mesures_de
from agent.indicateurs.termes import choisir_axe
from agent.lecteur import faits
from agent.lecteur.axes import ADJECTIFS, TEMPS, Axes, nom_de
from agent.lecteur.grammaire import liste
from agent.lecteur.lien import RIEN
from agent.lecteur.phrase import Impasse, Phrase


def est_enchainee(phrase: Phrase) -> bool:
    premier, dernier = (phrase.liens[0], phrase.liens[-1]) if phrase.liens else (RIEN, RIEN)
    ouvre = any(jeton.mot in liste("ouvertures") for jeton in phrase.jetons[:1])
    borde = premier.est("suite", "non") or dernier.est("suite")
    return ouvre or borde or phrase.dit("plutot", "aussi", "retirer")


def base_de(phrase: Phrase, precedente: Demande | None) -> Demande | None:
    """The demand that it builds on, if it does."""
    if not precedente or precedente.question_certifiee or phrase.prendre_tous("nouvelle"):
        return None
    chiffre = phrase.dit("mesure") or any(phrase.apres(a).est("axe") for a in phrase.tous("compte"))
    mots = [jeton.mot for jeton in phrase.jetons[:4]]
    renvoie = phrase.dit("suite") or bool(liste("renvois") & {*mots})
    renvoie |= mots[0] in liste("complements") and not phrase.dit("quel", "par", "periode")
    if est_enchainee(phrase):
        seule = 0.5
    elif renvoie or not chiffre:
        seule = 0.3
    else:
        seule = -0.1 if all(lien.est("mesure", "quel") for lien in phrase.liens) else -0.35
    return phrase.choisir((max(0, -seule), precedente), (max(0, seule), None))


def alleger(phrase: Phrase, base: Demande) -> Demande:
    """`Enlève le filtre sur le canal`, `toutes les villes`, `sur toute la période`."""
    tous = phrase.contient("tous", "toutes", "all") and not phrase.dit("par", "compte")
    periode = phrase.contient("periode", "period", "historique", "time")
    if periode and phrase.contient("toute", "whole", "all", "tout", "entire"):
        comparaison = None if base.comparaison == ECART else base.comparaison
        base = base.avec(periodes=[], comparaison=comparaison)
    if not (phrase.prendre_tous("retirer") or tous):
        return base
    for lien in phrase.libres("axe", "valeur", *TEMPS):
        filtres = [f for f in base.filtres if f.axe != lien.nom]
        if lien.est(*TEMPS) and base.periodes and nom_de(lien) not in base.axes:
            base = base.avec(periodes=[])
        elif filtres != base.filtres and (lien.est("axe") or not tous):
            base = base.avec(filtres=filtres)
        elif nom_de(lien) in base.axes and not (tous or lien.est("valeur")):
            axes = [axe for axe in base.axes if axe != nom_de(lien)]
            base = base.avec(axes=axes, limite=None, ordre=None)
        else:
            phrase.douter(0.3 * (not tous))
            continue
        phrase.prendre(lien)
    return base


def lesquels(phrase: Phrase, base: Demande, mesures: list[x.Expression]) -> Demande | None:
    """After `combien de clients…`, `lesquels ?` lists them."""
    if not phrase.liens or not all(lien.est("quel", "qui") for lien in phrase.liens):
        return None
    match mesures:
        case [x.Agregat("compte", x.Operation(signe, gauche, x.Nombre(valeur)), par)] if (
            signe in x.COMPARAISONS
        ):
            seuil = Seuil.model_validate(
                {"mesure": str(gauche), "operateur": signe, "valeur": valeur}
            )
            return base.avec(mesures=[], axes=[*base.axes, par], seuils=[seuil])
        case [x.Agregat("compte", x.Nom() as lignes, par)] if par:
            return base.avec(mesures=[str(lignes)], axes=[*base.axes, par])
        case [x.Nom(nom)] if (mesure := phrase.catalogue.mesures[nom]).expression == "COUNT(*)":
            return base.avec(axes=[*base.axes, phrase.catalogue.entite(mesure.table) or ""])
    raise Impasse


def autre_taux(
    phrase: Phrase, anciennes: list[x.Expression], conditions: list[x.Expression]
) -> list[x.Expression]:
    """After the cancellation rate, `pareil pour les retours` is the return rate."""
    if len(conditions) != 1 or not anciennes or not isinstance(nouvelle := conditions[0], x.Parmi):
        return []
    axe = phrase.catalogue.axes.get(nouvelle.axe)
    ecrite = phrase.catalogue.mesures.get(getattr(anciennes[0], "nom", ""))
    taux = ecrite and ecrite.unite == "%" and not ecrite.colonne
    if axe and ecrite and taux and axe.colonne in ecrite.expression:
        tout = faits.decompte(phrase, ecrite.table)
        return [x.Operation("pourcent", x.Si(tout, nouvelle), tout)]

    def remplacer(noeud: x.Expression) -> x.Expression:
        return nouvelle if isinstance(noeud, x.Parmi) and noeud.axe == nouvelle.axe else noeud

    changees = [ancienne.transformer(remplacer) for ancienne in anciennes]
    return changees if changees != anciennes else []


def garder_les_conditions(
    phrase: Phrase, base: Demande, nouvelles: list[x.Expression], axes: list[str]
) -> list[x.Expression]:
    """A new value replaces the old one of its axis, and a city its region."""
    catalogue = phrase.catalogue
    exigees = [c for c in nouvelles if not isinstance(c, x.Non)]
    remplaces = {nom for condition in exigees for nom in x.noms_lus(condition)}
    remplaces |= {catalogue.axes[nom].parent for nom in remplaces if nom in catalogue.axes}
    remplaces |= {n for n, axe in catalogue.axes.items() if axe.parent and axe.parent in remplaces}
    renseignes = [x.Non(x.Vide(axe)) for axe in base.axes]

    def reste(condition: x.Expression) -> bool:
        if x.nier(condition) in nouvelles:
            return False
        if condition in renseignes:
            return not axes or phrase.dit("aussi", "repartition")
        # `Par canal`, after `CA web`, wants every channel.
        groupes = axes if isinstance(condition, x.Parmi) else ()
        return {*remplaces, *groupes}.isdisjoint(x.noms_lus(condition))

    def elargir(nouvelle: x.Expression) -> x.Expression:
        """`Ajoute les retirés` keeps the values that were there."""
        if not (isinstance(nouvelle, x.Parmi) and phrase.dit("aussi", "inclus")):
            return nouvelle
        memes = (f for f in base.filtres if f.axe == nouvelle.axe and not f.exclure)
        valeurs = {*nouvelle.valeurs, *(str(valeur) for f in memes for valeur in f.valeurs)}
        return replace(nouvelle, valeurs=tuple(sorted(valeurs)))

    return [*filter(reste, conditions_de(base)), *map(elargir, nouvelles)]


def garder_les_axes(phrase: Phrase, base: Demande, nouveaux: list[str], axes: Axes) -> list[str]:
    if not nouveaux:
        return base.axes
    anciens = [axe for axe in base.axes if axe not in nouveaux and not base.detail]

    def temporel(nom: str) -> bool:
        return choisir_axe(phrase.connaissance, nom).temporel

    temps = any(map(temporel, nouveaux))
    gardes = [axe for axe in anciens if not (temps and temporel(axe)) and axe != PERIODE]
    memes = [axe for axe in gardes if temporel(axe) != temps]
    if not gardes or axes.sujet or (base.limite and not phrase.dit("chaque")):
        return nouveaux
    if phrase.dit("aussi"):
        return [*gardes, *nouveaux]
    if phrase.dit("plutot"):
        return [*memes, *nouveaux] if len(anciens) > 1 else nouveaux
    if phrase.dit("repartition") or any(lien.est(*ADJECTIFS) for lien in axes.groupes):
        return phrase.choisir((0, [*gardes, *nouveaux]), (0.2, nouveaux))
    return phrase.choisir((0.2 - 0.1 * bool(memes), [*gardes, *nouveaux]), (0, nouveaux))


def changer_de_mesure(
    phrase: Phrase, base: Demande, nouvelles: list[x.Expression]
) -> list[x.Expression]:
    anciennes = mesures_de(phrase.connaissance, base)
    avec = phrase.dit("avec") and not phrase.dit("suite")
    if phrase.dit("aussi") or avec or (base.limite and phrase.contient(*liste("renvois"))):
        return [*anciennes, *nouvelles]
    # In `sea freight only`, a word that also names a figure is there to pick rows.
    restreint = phrase.dit("valeur") and phrase.contient(*liste("seulement"))
    phrase.douter(0.3 * (restreint and nouvelles != anciennes))
    if not len(anciennes) == len(nouvelles) == 1 or phrase.dit("somme", "moyenne", "mediane"):
        return nouvelles
    ancienne, nouvelle = anciennes[0], nouvelles[0]
    # After an average, `et le coût ?` is an average too.
    apres = phrase.mesure_de(nouvelle)
    colonne = isinstance(nouvelle, x.Nom) and apres and apres.variantes
    if colonne and isinstance(ancienne, x.Agregat) and ancienne.fonction in ("moyenne", "mediane"):
        return phrase.choisir((0, [replace(ancienne, valeur=nouvelle)]), (0.15, nouvelles))
    datee = faits.noeuds(x.Selon, nouvelle) or phrase.dit("date")
    if isinstance(ancienne, x.Selon) and not datee:
        return [x.Selon(nouvelle, ancienne.date)]
    return nouvelles
