"""Differences, growth and running totals."""

from agent.indicateurs import calendrier
from agent.indicateurs.demande import Demande, Filtre, Periode, Seuil
from agent.local.assemblage.portee import axe_des_periodes, est_temporel
from agent.local.brouillon import Brouillon
from agent.local.phrase import Doute, Incompris, Segment
from data.langue import _


def choisir_ecart(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase = brouillon.phrase
    mots = phrase.prendre("ecart", "variation", "evolution", "tendance", "sur_un_an")
    deux = len(demande.periodes) == 2 and not demande.cibles
    # `CA 2025 vs 2024, en %`
    if mots or (deux and (phrase.tous("contre") or brouillon.suite) and not phrase.tous("part")):
        mots += phrase.prendre("pourcent", "taux")
    if not mots:
        return demande
    if parts := phrase.tous("part"):
        return _evolution_d_une_part(brouillon, demande, [*parts, *mots])
    if not phrase.de_role("monnaie") and all(mot.est("evolution") for mot in mots):
        return _en_serie(brouillon, demande)
    temps = next((axe for axe in demande.axes if est_temporel(brouillon, axe)), None)
    if temps and deux and temps == axe_des_periodes(demande):
        demande = demande.avec(axes=[axe for axe in demande.axes if axe != temps], comparaison=None)
    elif temps:
        if len(demande.periodes) > 1 or (phrase.tous("sur_un_an") and not temps.endswith("annee")):
            raise Incompris(*mots)
        return _orienter(brouillon, demande.avec(comparaison="variation"), mots)
    if (
        phrase.tous("ecart")
        and not deux
        and (entre_valeurs := _entre_deux_valeurs(brouillon, demande))
    ):
        return entre_valeurs
    if periodes := _deux_periodes(brouillon, demande, annuel=bool(phrase.tous("sur_un_an"))):
        return _orienter(brouillon, demande.avec(comparaison="ecart", periodes=periodes), mots)
    if phrase.tous("ecart") or brouillon.classement or phrase.de_role("liste"):
        raise Incompris(
            *mots, message=_("Un écart se calcule entre deux périodes ou entre deux valeurs.")
        )
    return demande.avec(axes=[*demande.axes, "annee"], comparaison="variation")


def _evolution_d_une_part(brouillon: Brouillon, demande: Demande, mots: list[Segment]) -> Demande:
    """A share can be followed over time, but its change is not worked out."""
    if not all(mot.est("part", "evolution") for mot in mots):
        raise Incompris(*mots)
    return _en_serie(brouillon, demande)


def _entre_deux_valeurs(brouillon: Brouillon, demande: Demande) -> Demande | None:
    paires = [
        filtre for filtre in demande.filtres if len(filtre.valeurs) == 2 and not filtre.exclure
    ]
    if len(paires) != 1:
        return None
    axe = paires[0].axe
    brouillon.groupes = [groupe for groupe in brouillon.groupes if groupe.axe != axe]
    cibles = [Filtre(axe=axe, valeurs=[valeur]) for valeur in paires[0].valeurs]
    return demande.avec(
        comparaison="ecart", cibles=cibles, axes=[a for a in demande.axes if a != axe]
    )


def _deux_periodes(brouillon: Brouillon, demande: Demande, *, annuel: bool) -> list[Periode] | None:
    """The earlier, then the later."""
    periodes, segments = demande.periodes, brouillon.phrase.tous("periode")
    if len(periodes) == 1 and len(segments) == 1 and segments[0].valeur.bornes and not annuel:
        periodes = [
            p.model_copy(update={"axe": periodes[0].axe}) for p in segments[0].valeur.bornes
        ]
    if len(periodes) == 1 and periodes[0].debut and periodes[0].fin:
        grain = calendrier.grain_de(periodes[0])
        if not annuel and grain != "annee":
            choix = [_("sur un an"), _("par rapport à la période précédente")]
            raise Doute(
                _("Par rapport à quelle période ?"), [brouillon.phrase.completee(c) for c in choix]
            )
        periodes = [calendrier.decaler_periode(periodes[0], "annee", -1), periodes[0]]
    return sorted(periodes, key=lambda p: str(p.debut or "")) if len(periodes) == 2 else None


def _en_serie(brouillon: Brouillon, demande: Demande) -> Demande:
    """`l'évolution du CA en 2025` is a series, at a grain that suits the period."""
    if len(demande.periodes) > 1 or any(est_temporel(brouillon, axe) for axe in demande.axes):
        return demande
    grain = "mois"
    for periode in demande.periodes:
        if periode.debut and periode.fin and (periode.fin - periode.debut).days < 62:
            grain = "jour"
    for segment in brouillon.phrase.tous("periode"):
        grain = next(filter(None, map(calendrier.grain_de, segment.valeur.bornes)), grain)
    dates = [
        brouillon.catalogue.axes.get(brouillon.mesure(nom).definition.date)
        for nom in demande.mesures
    ]
    annuelle = any(date and date.type == "annee" for date in dates)
    return demande.avec(axes=[*demande.axes, "annee" if annuelle else grain])


def _orienter(brouillon: Brouillon, demande: Demande, mots: list[Segment]) -> Demande:
    """`la plus forte baisse` sorts upwards; `les régions en baisse` keeps only those."""
    phrase = brouillon.phrase
    tendance = next((mot for mot in mots if mot.est("tendance")), None)
    baisse = bool(tendance and tendance.valeur == "baisse")
    if brouillon.classement:
        absolu = (phrase.de_role("monnaie") or phrase.tous("ecart")) and not phrase.tous("pourcent")
        ordre = "desc" if (demande.ordre == "desc") != baisse else "asc"
        return demande.avec(ordre=ordre, trier_par="ecart" if absolu else "variation")
    if tendance is None or demande.seuils:
        return demande
    if phrase.de_role("liste"):
        return demande.avec(
            seuils=[Seuil(mesure="ecart", operateur="<" if baisse else ">", valeur=0)]
        )
    # `combien de régions ont progressé`
    if any(nom.precedent.valeur in ("unites", "indifferent") for nom in phrase.de_role("compte")):
        raise Incompris(tendance)
    return demande


def completer_comparaison(brouillon: Brouillon, demande: Demande) -> Demande:
    """Adds what an analyst would: shares to a breakdown, the change between two periods."""
    phrase = brouillon.phrase
    temps = [axe for axe in demande.axes if est_temporel(brouillon, axe)]
    if (cumuls := phrase.prendre("cumul")) and temps:
        if demande.comparaison and not brouillon.suite:
            raise Incompris(*cumuls)
        return demande.avec(comparaison="cumul")
    if (
        demande.comparaison
        or demande.resume
        or demande.detail
        or demande.limite
        or len(demande.mesures) != 1
    ):
        return demande
    if (
        len(demande.periodes) > 1
        and demande.axes == [axe_des_periodes(demande)]
        and not demande.ordre
    ):
        return demande.avec(comparaison="variation")
    mesure = brouillon.mesure(demande.mesures[0])
    noms = [*demande.axes, *(filtre.axe for filtre in demande.filtres)]
    sommable = mesure.additive and all(
        brouillon.sans_lignes_multiples(mesure.definition.table, n) for n in noms
    )
    if phrase.tous("repartition") and demande.axes and sommable and not temps:
        return demande.avec(comparaison="part")
    return demande
