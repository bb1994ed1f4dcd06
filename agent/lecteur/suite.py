"""Follow-ups: whether a question leans on the one before, and what it keeps of it."""

from agent.indicateurs import expressions as x
from agent.indicateurs.demande import ECART, PERIODE, Demande, Seuil
from agent.indicateurs.enonce import conditions_de, mesures_de
from agent.indicateurs.termes import choisir_axe
from agent.lecteur import faits
from agent.lecteur.axes import ADJECTIFS, TEMPS, Axes, nom_de
from agent.lecteur.phrase import Impasse, Phrase

_OUVERTURES = {"et", "and", "mais", "but", "maintenant", "now", "puis", "then"}
# `En TTC` and `pour les cadres` complete a question, and make none.
_COMPLEMENTS = {"en", "in", "pour", "for"}
_RESTRICTIONS = {"seulement", "uniquement", "juste", "only", "just"}
_RENVOIS = {"leur", "leurs", "their", "them", "it", "that", "those", "cela", "ceux", "celles"}


def est_enchainee(phrase: Phrase) -> bool:
    mots = [jeton.mot for jeton in phrase.jetons]
    ouvre = bool(_OUVERTURES & {*mots[:1]}) or bool(
        phrase.liens and (phrase.liens[0].est("suite", "non") or phrase.liens[-1].est("suite"))
    )
    return ouvre or phrase.dit("plutot", "aussi", "retirer")


def base_de(phrase: Phrase, precedente: Demande | None) -> Demande | None:
    """The demand that it builds on, if it does."""
    if not precedente or precedente.question_certifiee or phrase.prendre_tous("nouvelle"):
        return None
    chiffre = any(
        lien.est("mesure") or (lien.est("compte") and phrase.voisin(lien, 1).est("axe"))
        for lien in phrase.liens
    )
    renvoie = phrase.dit("suite") or bool(_RENVOIS & {jeton.mot for jeton in phrase.jetons[:4]})
    renvoie |= phrase.jetons[0].mot in _COMPLEMENTS and not phrase.dit("quel", "par", "periode")
    if est_enchainee(phrase):
        seule = 0.5
    elif renvoie or not chiffre:
        seule = 0.3
    else:
        seule = -0.1 if all(lien.est("mesure", "quel") for lien in phrase.liens) else -0.35
    return phrase.choisir((max(0, -seule), precedente), (max(0, seule), None))


def alleger(phrase: Phrase, base: Demande) -> Demande:
    """`Enlève le filtre sur le canal`, `toutes les villes`, `sur toute la période`."""
    mots = {jeton.mot for jeton in phrase.jetons}
    tous = bool(mots & {"tous", "toutes", "all"}) and not phrase.dit("par", "compte")
    if {"periode", "period", "historique", "time"} & mots and {
        "toute",
        "whole",
        "all",
        "tout",
        "entire",
    } & mots:
        base = base.avec(
            periodes=[], comparaison=None if base.comparaison == ECART else base.comparaison
        )
    if not (phrase.prendre_tous("retirer") or tous):
        return base
    for lien in phrase.libres("axe", "valeur", *TEMPS):
        filtres = [f for f in base.filtres if f.axe != lien.nom]
        if lien.est(*TEMPS) and base.periodes and nom_de(lien) not in base.axes:
            base = base.avec(periodes=[])
        elif filtres != base.filtres and (lien.est("axe") or not tous):
            base = base.avec(filtres=filtres)
        elif nom_de(lien) in base.axes and not (tous or lien.est("valeur")):
            base = base.avec(
                axes=[a for a in base.axes if a != nom_de(lien)], limite=None, ordre=None
            )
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
    axe, ecrite = (
        phrase.catalogue.axes.get(nouvelle.axe),
        phrase.catalogue.mesures.get(getattr(anciennes[0], "nom", "")),
    )
    if (
        axe
        and ecrite
        and ecrite.unite == "%"
        and not ecrite.colonne
        and axe.colonne in ecrite.expression
    ):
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
    remplaces |= {
        nom for nom, axe in catalogue.axes.items() if axe.parent and axe.parent in remplaces
    }

    def reste(condition: x.Expression) -> bool:
        if x.nier(condition) in nouvelles:
            return False
        if (
            isinstance(condition, x.Non)
            and isinstance(vide := condition.condition, x.Vide)
            and vide.nom in base.axes
        ):
            return not axes or phrase.dit("aussi", "repartition")
        # `Par canal`, after `CA web`, wants every channel.
        return not {*x.noms_lus(condition)} & (
            remplaces | ({*axes} if isinstance(condition, x.Parmi) else set())
        )

    return [*filter(reste, conditions_de(base)), *nouvelles]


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
        return phrase.choisir((0, [*memes, *nouveaux] if len(anciens) > 1 else nouveaux))
    if phrase.dit("repartition") or any(lien.est(*ADJECTIFS) for lien in axes.groupes):
        return phrase.choisir((0, [*gardes, *nouveaux]), (0.2, nouveaux))
    return phrase.choisir((0.2 - 0.1 * bool(memes), [*gardes, *nouveaux]), (0, nouveaux))


def changer_de_mesure(
    phrase: Phrase, base: Demande, nouvelles: list[x.Expression]
) -> list[x.Expression]:
    anciennes = mesures_de(phrase.connaissance, base)
    mots = {jeton.mot for jeton in phrase.jetons}
    if (
        phrase.dit("aussi")
        or (phrase.dit("avec") and not phrase.dit("suite"))
        or (base.limite and mots & _RENVOIS)
    ):
        return [*anciennes, *nouvelles]
    # In `sea freight only`, a word that also names a figure is there to pick rows.
    phrase.douter(
        0.3 * bool(phrase.dit("valeur") and mots & _RESTRICTIONS and nouvelles != anciennes)
    )
    # After an average, `et le coût ?` is an average too.
    if len(anciennes) == len(nouvelles) == 1 and not phrase.dit("somme", "moyenne", "mediane"):
        ancienne, nouvelle = anciennes[0], nouvelles[0]
        if (
            isinstance(ancienne, x.Agregat)
            and ancienne.fonction in ("moyenne", "mediane")
            and isinstance(nouvelle, x.Nom)
        ) and phrase.catalogue.mesures[nouvelle.nom].variantes:
            return phrase.choisir(
                (0, [x.Agregat(ancienne.fonction, nouvelle, ancienne.par)]), (0.15, nouvelles)
            )
        avant, apres = (faits.mesure_de(phrase, formule) for formule in (ancienne, nouvelle))
        if (
            avant
            and apres
            and avant.role in ("note", "duree")
            and apres.role == "quantite"
            and not faits.s_additionne(phrase, ancienne)
        ):
            return phrase.choisir((0.05, [x.Agregat("moyenne", nouvelle)]), (0.05, nouvelles))
        if (
            isinstance(ancienne, x.Selon)
            and not any(isinstance(n, x.Selon) for n in nouvelle.parcourir())
            and not any(lien.est("date") for lien in phrase.liens)
        ):
            return [x.Selon(nouvelle, ancienne.date)]
    return nouvelles
