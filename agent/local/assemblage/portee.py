"""Which rows a question is about, and how they are grouped: filters, periods and axes."""

from itertools import pairwise

from agent.indicateurs import calendrier
from agent.indicateurs.demande import JOUR_SEMAINE, PERIODE, Demande, Filtre, Periode
from agent.indicateurs.termes import choisir_axe
from agent.local.brouillon import Brouillon, Groupe
from agent.local.phrase import Incompris, Segment, incompatibles
from agent.local.regles.periodes import coordonnees
from data.catalogue.expressions import valeurs_exigees
from data.environnement import aujourdhui
from data.langue import _


def est_temporel(brouillon: Brouillon, axe: str) -> bool:
    choisi = choisir_axe(brouillon.connaissance, axe)
    return choisi.temporel and choisi.grain != JOUR_SEMAINE


def choisir_axes(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase = brouillon.phrase
    noms = phrase.de_role("axe", "classe", "liste")
    axes = [brouillon.nom_d_axe(nom) for nom in noms]
    if brouillon.date and not _date_d_office(brouillon, demande):
        axes = [f"{brouillon.date}:{axe}" if axe in calendrier.LIBELLES else axe for axe in axes]
    if not brouillon.suite:
        return demande.avec(axes=list(dict.fromkeys(axes)))
    if not axes:
        return _au_total(brouillon, demande)
    ajoute = not phrase.tous("plutot", "seulement") and bool(
        phrase.prendre("aussi") or phrase.tous("ventiler")
    )
    temporel = any(est_temporel(brouillon, axe) for axe in axes)
    selection = (demande.limite or demande.seuils) and not demande.resume
    if selection and not brouillon.classement and (ajoute or temporel):
        # The top five by month could be five per month, or the same five month by month.
        raise Incompris(
            *noms, message=_("Je ne sais pas détailler un classement ou une sélection.")
        )
    gardes = [
        axe
        for axe in demande.axes
        if _reste(brouillon, demande, axe, ajoute=ajoute, temporel=temporel)
    ]
    renommes = [groupe.axe for groupe in brouillon.groupes if not groupe.exclure]
    en_serie = temporel or any(est_temporel(brouillon, axe) for axe in gardes)
    return demande.avec(
        axes=list(dict.fromkeys([*gardes, *axes])),
        # `CA en Bretagne`, then `et par région ?`, would otherwise show that one region.
        filtres=[
            f
            for f in demande.filtres
            if f.exclure or f.axe not in axes or len(f.valeurs) > 1 or f.axe in renommes
        ],
        comparaison=None
        if demande.comparaison in ("variation", "cumul") and not en_serie
        else demande.comparaison,
        ordre=None if temporel and not brouillon.classement else demande.ordre,
        limite_par="",
        detail=False,
    )


def _reste(
    brouillon: Brouillon, demande: Demande, axe: str, *, ajoute: bool, temporel: bool
) -> bool:
    """Whether an axis of the previous question stays beside the new one."""
    croisee = {est_temporel(brouillon, a) for a in demande.axes} == {True, False}
    remplace_l_autre = croisee and not brouillon.phrase.tous("seulement")
    if est_temporel(brouillon, axe):
        return not temporel and (ajoute or remplace_l_autre or len(demande.periodes) > 1)
    compare = any(f.axe == axe and len(f.valeurs) > 1 and not f.exclure for f in demande.filtres)
    return ajoute or compare or (temporel and remplace_l_autre)


def _au_total(brouillon: Brouillon, demande: Demande) -> Demande:
    """`et au total ?` drops the axes; `et le CA total ?` too."""
    phrase = brouillon.phrase
    totaux = list(phrase.libres("total"))
    if not totaux or brouillon.conditions or phrase.tous("part", "pourcent"):
        return demande
    if demande.limite or (demande.seuils and demande.axes):
        raise Incompris(*totaux)
    comparaison = demande.comparaison if demande.cibles or demande.comparaison == "ecart" else None
    return demande.avec(axes=[], comparaison=comparaison, ordre=None, trier_par="")


def _date_d_office(brouillon: Brouillon, demande: Demande) -> bool:
    return (
        bool(demande.mesures)
        and brouillon.mesure(demande.mesures[0]).definition.date == brouillon.date
    )


def choisir_periodes(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase = brouillon.phrase
    segments = phrase.prendre("periode")
    if phrase.prendre("toujours") and not segments:
        return demande.avec(periodes=[])
    _verifier_periodes(brouillon, segments)
    dates = {brouillon.mesure(nom).definition.date for nom in demande.mesures}
    heritee = next((periode.axe for periode in demande.periodes if dates == {""}), "")
    periodes = []
    for segment in segments:
        axe = segment.valeur.periode.axe or brouillon.date or heritee
        periodes.append(
            segment.valeur.periode.model_copy(update={"axe": "" if dates == {axe} else axe})
        )
    if len(periodes) == 1 == len(demande.periodes):
        periodes = [_depuis_le_meme_debut(periodes[0], demande.periodes[0])]
    ajoute = (
        len(periodes) == 1
        and brouillon.suite
        and not segments[0].valeur.bornes
        and (
            phrase.tous("contre", "comparer", "ecart", "variation", "tendance", "evolution")
            or phrase.prendre("aussi")
        )
    )
    gardees = [p for p in demande.periodes if ajoute or p.axe not in {n.axe for n in periodes}]
    uniques = {(p.debut, p.fin, p.axe): p for p in (*gardees, *periodes)}
    if len(uniques) == 1 < len(demande.periodes) and demande.comparaison == "variation":
        demande = demande.avec(
            comparaison=None, axes=[a for a in demande.axes if not est_temporel(brouillon, a)]
        )
    return demande.avec(periodes=list(uniques.values()))


def _depuis_le_meme_debut(periode: Periode, precedente: Periode) -> Periode:
    """After 2026, `jusqu'à juin` moves the end and keeps the start."""
    if periode.debut or not (periode.fin and precedente.debut) or periode.axe != precedente.axe:
        return periode
    prolongee = precedente.debut <= periode.fin and periode.fin.year == precedente.debut.year
    return periode.model_copy(update={"debut": precedente.debut}) if prolongee else periode


def _verifier_periodes(brouillon: Brouillon, segments: list[Segment]) -> None:
    for premiere, seconde in pairwise(segments):
        a, b = premiere.valeur.periode, seconde.valeur.periode
        if (
            a.axe == b.axe
            and (a.debut, a.fin) != (b.debut, b.fin)
            and not coordonnees(premiere, seconde)
        ):
            raise incompatibles(premiere, seconde)
        if premiere.suivant.texte == "/" and premiere.suivant.suivant is seconde:
            premiere.suivant.sens = "contre"
    for segment in segments:
        debut = segment.valeur.periode.debut
        # An imported file may hold due dates; a written catalogue describes what happened.
        if debut and debut > aujourdhui() and not brouillon.catalogue.completer:
            message = _("« {texte} » est à venir : Vigie ne fait pas de prévision.")
            raise Incompris(
                segment, message=message.format(texte=segment.texte), code="hors_donnees"
            )


def choisir_filtres(brouillon: Brouillon, demande: Demande) -> Demande:
    filtres = [f for f in demande.filtres if f.axe not in brouillon.axes_ouverts]
    cibles = demande.cibles
    for groupe in brouillon.groupes:
        if len(cibles) == 1 and cibles[0].axe == groupe.axe and not groupe.exclure:
            cibles = [groupe.filtre]
        else:
            filtres = _appliquer(brouillon, demande, filtres, groupe)
    for nom in brouillon.axes_ouverts:
        d_office = any(brouillon.filtre_d_office(nom, m) for m in _mesures_lues(demande))
        if d_office and not any(f.axe == nom for f in filtres) and nom not in demande.axes:
            axe = brouillon.catalogue.axes[nom]
            stockees = brouillon.connaissance.valeurs(brouillon.contexte, axe.table, axe.colonne)
            if not stockees or len(stockees) > 200:
                raise Incompris(*brouillon.phrase.tous("ouvert"))
            filtres.append(Filtre(axe=nom, valeurs=list(stockees)))
    return demande.avec(filtres=filtres, cibles=cibles)


def _mesures_lues(demande: Demande) -> list[str]:
    return [
        *demande.mesures,
        *(s.mesure for s in demande.seuils if s.mesure not in ("ecart", "variation")),
    ]


def _appliquer(
    brouillon: Brouillon, demande: Demande, filtres: list[Filtre], groupe: Groupe
) -> list[Filtre]:
    """A follow-up's value replaces those of its axis, unless it adds to them or takes from them."""
    anciens = [f for f in filtres if f.axe == groupe.axe and f in brouillon.base.filtres]
    autres = [f for f in filtres if f not in anciens]
    inclus = [v for f in anciens if not f.exclure for v in f.valeurs]
    exclus = [v for f in anciens if f.exclure for v in f.valeurs]
    compare = (
        brouillon.suite
        and len(groupe.segments) == 1
        and brouillon.phrase.tous("contre", "comparer", "ecart")
        and not brouillon.phrase.tous("periode")
    )

    def filtre(valeurs: list[str], exclure: bool = False) -> list[Filtre]:
        return (
            [Filtre(axe=groupe.axe, valeurs=list(dict.fromkeys(valeurs)), exclure=exclure)]
            if valeurs
            else []
        )

    if groupe.exclure:
        restantes = [valeur for valeur in inclus if valeur not in groupe.valeurs]
        return autres + (filtre(restantes) or filtre([*exclus, *groupe.valeurs], True))
    if compare and inclus:
        groupe.opposees = True
        return autres + filtre([*inclus, *groupe.valeurs])
    if groupe.en_plus:
        if exclus:
            return autres + filtre([v for v in exclus if v not in groupe.valeurs], True)
        deja = inclus or _valeurs_d_office(brouillon, demande, groupe)
        memes = [f for f in autres if f.axe == groupe.axe and not f.exclure]
        deja = [*deja, *(v for f in memes for v in f.valeurs)]
        return [f for f in autres if f not in memes] + (
            filtre([*deja, *groupe.valeurs]) if deja else []
        )
    # `et à Lyon ?` after a region: a value replaces those above and below it.
    parentes = _lignee(brouillon, groupe.axe)
    if groupe.segments[0].role == "compte" and groupe.segments[0].precedent.lie("reprise"):
        parentes = set()  # `ça fait combien de vélos ?` only names the unit.
    return [
        f for f in autres if f.exclure or f not in brouillon.base.filtres or f.axe not in parentes
    ] + [groupe.filtre]


def _lignee(brouillon: Brouillon, nom: str) -> set[str]:
    axes = brouillon.catalogue.axes
    parent = axes[nom].parent if nom in axes else ""
    return {parent, *(autre for autre, axe in axes.items() if axe.parent == nom)}


def _valeurs_d_office(brouillon: Brouillon, demande: Demande, groupe: Groupe) -> list[str]:
    dialecte = brouillon.connaissance.structure.dialecte
    for nom in _mesures_lues(demande):
        if brouillon.filtre_d_office(groupe.axe, nom):
            if valeurs := valeurs_exigees(brouillon.mesure(nom).definition.filtre, dialecte):
                return list(valeurs)
            raise Incompris(*groupe.segments)
    # `commandes avec un vélo qui contiennent aussi un casque` wants both.
    if not brouillon.suite and not brouillon.filtre_d_office(groupe.axe):
        raise Incompris(*groupe.segments)
    return []


def axe_des_periodes(demande: Demande) -> str:
    grains = {calendrier.grain_de(periode) for periode in demande.periodes}
    if len(grains) > 1 or None in grains:
        return PERIODE
    return ":".join(filter(None, (demande.periodes[0].axe, grains.pop())))
