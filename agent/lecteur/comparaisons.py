"""Periods set side by side, changes along a series, running totals and shares of a total."""

from agent.indicateurs import calendrier, formules
from agent.indicateurs import expressions as x
from agent.indicateurs.demande import (
    CONTRIBUTION,
    CUMUL,
    ECART,
    GRAINS,
    PART,
    PERIODE,
    VARIATION,
    Demande,
    Periode,
    Seuil,
)
from agent.indicateurs.enonce import mesures_de
from agent.indicateurs.termes import choisir_axe
from agent.lecteur import faits
from agent.lecteur.axes import SUPERLATIFS, Axes
from agent.lecteur.budgets import opposer_au_budget
from agent.lecteur.periodes import periodes_par_defaut
from agent.lecteur.phrase import Impasse, Phrase

_CHANGEMENTS = ("hausse", "baisse", "variation", "contribution", "annuelle", "mensuelle")


def _temps(phrase: Phrase, demande: Demande) -> str:
    """The grain of its time axis."""
    axes = (choisir_axe(phrase.connaissance, nom) for nom in demande.axes)
    return next((axe.grain or PERIODE for axe in axes if axe.temporel), "")


def _grain(phrase: Phrase, nom: str) -> str:
    return f":{nom}" if nom in phrase.catalogue.axes else nom


def comparer(phrase: Phrase, demande: Demande, axes: Axes) -> Demande:
    demande = _serie(phrase, opposer_au_budget(phrase, demande, axes))
    change = bool(phrase.prendre_tous(*_CHANGEMENTS))
    dates = {periode.axe for periode in demande.periodes}
    plus = phrase.premier("max", "min")
    que = plus and {"qu", "que", "than"} & {jeton.mot for jeton in phrase.jetons[plus.fin :]}
    if que and axes.sujet and len(demande.periodes) == 2:
        phrase.prendre(plus)  # `davantage en 2025 qu'en 2024`
        tardive = str(demande.periodes[0].debut) > str(demande.periodes[1].debut)
        seuil = Seuil(mesure=ECART, operateur=">" if plus.est("max") == tardive else "<", valeur=0)
        return demande.avec(comparaison=ECART, seuils=[seuil])
    if len(demande.periodes) > len(dates):
        demande = _entre_periodes(phrase, demande, change=change)
    elif change or (phrase.premier("part") and phrase.dit("tendance")):
        demande = _changement(phrase, demande)
    if demande.comparaison in (ECART, VARIATION):
        phrase.prendre_tous("vs", "ecart", "entre")
        return _trier_les_ecarts(phrase, _cumuler(phrase, demande), axes)
    return _cumuler(phrase, _partager(phrase, demande, axes))


def _serie(phrase: Phrase, demande: Demande) -> Demande:
    """`Évolution` and `cumul` ask for a series, even with no grain."""
    tendance = phrase.prendre_tous("tendance")
    cumul = phrase.premier("cumul") and not phrase.est_arretee()
    voulue = tendance or cumul or phrase.premier("mobile", "mensuelle")
    if not voulue or _temps(phrase, demande) or len(demande.periodes) > 1:
        return demande
    periode = next(iter(demande.periodes), None)
    unite = calendrier.grain_de(periode) if periode else None
    if unite in ("mois", "semaine") and not phrase.dit("mensuelle"):
        grain = "jour"
    elif unite == "mois":
        return demande
    elif phrase.premier("cumul") and not tendance:
        serie = bool(cumul) and phrase.premier("cumul").longueur > 1  # Unlike `CA cumulé`.
        grain = phrase.choisir((0.1 * serie, ""), (0.1 * (not serie), "mois"))
    else:
        debut, fin = (periode.debut, periode.fin) if periode else (None, None)
        longue = not fin or (debut and (fin - debut).days > 400)
        annuel = 0.6 * phrase.dit("annuelle") * (not periode)
        par_annee = 0 if annuel else 0.15 if longue else 0.6
        grain = phrase.supposer((annuel, "mois"), (par_annee, "annee"))
    return demande.avec(axes=[_grain(phrase, grain), *demande.axes]) if grain else demande


def _se_suivent(periodes: list[Periode]) -> bool:
    """Two whole years, quarters or months, one after the other."""
    premiere, *autres = sorted(periodes, key=lambda periode: str(periode.debut))
    grain = calendrier.grain_de(premiere)
    return bool(grain) and autres == [calendrier.decaler_periode(premiere, str(grain), 1)]


def _entre_periodes(phrase: Phrase, demande: Demande, *, change: bool) -> Demande:
    periodes, temps = demande.periodes, _temps(phrase, demande)
    grains = {calendrier.grain_de(periode) for periode in periodes}
    oppose = change or phrase.dit("vs", "ecart", "tendance") or demande.comparaison == ECART
    total = phrase.dit("somme", *SUPERLATIFS)
    total |= phrase.dit("compte", "combien") and grains == {"mois"}
    if total and not oppose and phrase.opter(oui=0, non=0.1):
        return demande
    relative = any(lien.moment and lien.moment.recul for lien in phrase.liens)
    en_regard = change or phrase.dit("ecart", "part") or demande.contre or (relative and oppose)
    if not (demande.axes or en_regard) and _se_suivent(periodes):
        # One row each, they make a chart.
        periodes = sorted(periodes, key=lambda periode: str(periode.debut))
        axes = [_grain(phrase, str(grains.pop()))]
        return demande.avec(axes=axes, periodes=periodes, comparaison=VARIATION)
    if temps in grains or temps == PERIODE:
        if not (change and len(periodes) == 2):
            return demande.avec(comparaison=VARIATION) if change else demande
        axes = [a for a in demande.axes if not choisir_axe(phrase.connaissance, a).temporel]
        demande = demande.avec(axes=axes)
    elif temps and not oppose and phrase.opter(oui=0, non=0.15):
        return demande
    elif not (temps or relative) and (len(periodes) > 2 or (demande.axes and not oppose)):
        if not oppose and len(periodes) == 2 and phrase.opter(oui=0.01, non=0):
            return demande  # `Juillet et août` may well be one period.
        phrase.prendre_tous("vs")
        grain = str(grains.pop()) if len(grains) == 1 and None not in grains else PERIODE
        axes = [*demande.axes, _grain(phrase, grain)]
        return demande.avec(axes=axes, comparaison=VARIATION if change else None)
    return demande.avec(comparaison=ECART)


def _changement(phrase: Phrase, demande: Demande) -> Demande:
    temps = _temps(phrase, demande)
    sur_un_an = temps in GRAINS and temps != "annee" and phrase.dit("annuelle")
    if temps and not (sur_un_an and demande.periodes):
        return demande.avec(comparaison=VARIATION)
    if not demande.periodes and not demande.axes:
        return demande.avec(axes=[_grain(phrase, "annee")], comparaison=VARIATION)
    periodes = periodes_par_defaut(phrase, next(iter(demande.periodes), None))
    return demande.avec(comparaison=ECART, periodes=periodes)


def _trier_les_ecarts(phrase: Phrase, demande: Demande, axes: Axes) -> Demande:
    taux = bool(phrase.prendre_tous("part", "taux"))
    if phrase.dit("contribution") and not phrase.dit("hausse", "baisse"):
        return demande.avec(trier_par=CONTRIBUTION)
    classe = phrase.dit(*SUPERLATIFS, "contribution", "nombre", "rang")
    if axes.sujet and not classe and phrase.dit("hausse", "baisse"):
        seuil = Seuil(mesure=ECART, operateur="<" if phrase.dit("baisse") else ">", valeur=0)
        demande = demande.avec(seuils=[*demande.seuils, seuil])
    if (
        classe
        and phrase.dit("hausse", "baisse")
        and not (taux or phrase.dit("contribution", "argent"))
    ):
        taux = phrase.opter(oui=0.2, non=0)
    serie = _temps(phrase, demande) and not classe
    return demande.avec(trier_par=VARIATION) if taux and not serie else demande


def _partager(phrase: Phrase, demande: Demande, axes: Axes) -> Demande:
    part = phrase.premier("part")
    if not (part and demande.mesures):
        return demande
    formule = formules.lire(demande.mesures[0], phrase.catalogue.mesures)
    if not faits.s_additionne(phrase, formule):
        return demande
    if not demande.axes:
        raise Impasse
    phrase.prendre_tous("part", "parmi")
    nombre = phrase.dit("top", "meilleur", "max") and phrase.premier("nombre")
    if nombre and axes.sujet.nom and phrase.opter(oui=0, non=0.15):
        phrase.prendre(nombre, *phrase.prendre_tous("top", "meilleur", "max"))
        tete = x.Agregat("tete", formule, axes.sujet.nom, int(nombre.nombre))
        autres = [axe for axe in demande.axes if axe != axes.sujet.nom]
        taux = x.Operation("pourcent", tete, formule)
        return demande.avec(mesures=[str(taux), str(tete)], axes=autres)
    if isinstance(formule, x.Agregat) and formule.fonction == "compte":
        # Distinct values of several groups do not add up.
        taux = x.Operation("pourcent", formule, x.Ensemble(formule))
        return demande.avec(mesures=[*demande.mesures, str(taux)])
    return demande.avec(comparaison=PART)


def _cumuler(phrase: Phrase, demande: Demande) -> Demande:
    if mobile := phrase.premier("mobile"):
        nombre = phrase.premier("nombre")
        phrase.prendre(mobile, nombre, phrase.apres(nombre))
        formule = formules.lire(demande.mesures[0], phrase.catalogue.mesures)
        phrase.douter(0.2 * (not nombre), "suppose")
        lissee = x.Fenetre("mobile", formule, int(nombre.nombre) or 3)
        return demande.avec(mesures=[*demande.mesures, str(lissee)])
    if not _temps(phrase, demande):
        phrase.prendre_tous("cumul")
        return demande
    if not phrase.prendre_tous("cumul"):
        # Along a series, `cumulé` is no mere verb.
        phrase.douter(0.3 * any(jeton.mot.startswith("cumul") for jeton in phrase.jetons), "ignore")
        return demande
    if demande.comparaison != ECART:
        return demande.avec(comparaison=CUMUL)
    cumuls = (x.Fenetre(CUMUL, mesure) for mesure in mesures_de(phrase.connaissance, demande))
    return demande.avec(mesures=[*map(str, cumuls)])
