"""Which rows a question is about, and how they are grouped: filters, periods and axes."""

from itertools import pairwise

from agent.indicateurs import calendrier
from agent.indicateurs.demande import JOUR_SEMAINE, PERIODE, Demande, Filtre
from agent.indicateurs.termes import choisir_axe
from agent.local.brouillon import Brouillon, Groupe
from agent.local.phrase import Doute, Incompris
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
    if brouillon.date:
        axes = [f"{brouillon.date}:{a}" if a in calendrier.LIBELLES and not _date_d_office(brouillon, demande) else a for a in axes]
    if not axes:
        total = brouillon.suite and not brouillon.conditions and [s for s in phrase.libres("total") if not s.precedent.est("mesure") and not s.suivant.est("mesure") or s.lie("a", "en")]
        if total and not phrase.tous("part", "pourcent"):
            if demande.limite or demande.seuils:
                raise Incompris(*total)
            return demande.avec(axes=[], comparaison=None if not demande.cibles else demande.comparaison, ordre=None, trier_par="")
        return demande
    if not brouillon.suite:
        return demande.avec(axes=list(dict.fromkeys(axes)))
    remplace = bool(phrase.tous("plutot", "seulement"))
    ajoute = not remplace and bool(phrase.prendre("aussi") or phrase.tous("ventiler"))
    comparees = {f.axe for f in demande.filtres if len(f.valeurs) > 1 and not f.exclure}
    temporel = any(est_temporel(brouillon, axe) for axe in axes)
    gardes = [
        axe
        for axe in demande.axes
        if (est_temporel(brouillon, axe) and not temporel and (ajoute or len(demande.periodes) > 1))
        or (not est_temporel(brouillon, axe) and (ajoute or axe in comparees))
        or (temporel and len(demande.axes) > 1 and not est_temporel(brouillon, axe) and any(est_temporel(brouillon, a) for a in demande.axes))
    ]
    if remplace and not temporel and len(demande.axes) > 1 and not phrase.tous("seulement") and len(axes) == 1:
        gardes = [axe for axe in demande.axes if est_temporel(brouillon, axe)]
    if (demande.limite or demande.seuils) and not brouillon.classement and (ajoute or temporel) and not demande.resume:
        # The top five by month could be five per month, or the same five month by month.
        raise Incompris(*noms, message=_("Je ne sais pas détailler un classement ou une sélection."))
    # `CA en Bretagne`, then `et par région ?`, would otherwise show that one region.
    filtres = [f for f in demande.filtres if f.exclure or f.axe not in axes or len(f.valeurs) > 1]
    comparaison = demande.comparaison
    if comparaison in ("variation", "cumul") and not temporel and not any(est_temporel(brouillon, a) for a in gardes):
        comparaison = None
    ordre = demande.ordre if not temporel or brouillon.classement else None
    return demande.avec(axes=list(dict.fromkeys([*gardes, *axes])), filtres=filtres, comparaison=comparaison, limite_par="", ordre=ordre, detail=False)


def _date_d_office(brouillon: Brouillon, demande: Demande) -> bool:
    return bool(demande.mesures) and brouillon.mesure(demande.mesures[0]).definition.date == brouillon.date


def choisir_periodes(brouillon: Brouillon, demande: Demande) -> Demande:
    phrase = brouillon.phrase
    segments = phrase.prendre("periode")
    if phrase.prendre("toujours") and not segments:
        return demande.avec(periodes=[])
    if not segments:
        return demande
    for premiere, seconde in pairwise(segments):
        a, b = premiere.valeur.periode, seconde.valeur.periode
        if a.axe == b.axe and (a.debut, a.fin) != (b.debut, b.fin) and not coordonnees(premiere, seconde):
            raise Incompris(premiere, seconde, message=_("Je ne sais pas combiner « {a} » et « {b} » ainsi.").format(a=premiere.texte, b=seconde.texte))
        if premiere.suivant.texte == "/" and premiere.suivant.suivant is seconde:
            premiere.suivant.sens = "contre"
        elif premiere.precedent.libre("entre"):
            premiere.precedent.prendre()
    dates = {brouillon.mesure(nom).definition.date for nom in demande.mesures}
    heritee = next((p.axe for p in demande.periodes if dates == {""}), "")
    periodes = []
    for segment in segments:
        periode = segment.valeur.periode
        axe = periode.axe or brouillon.date or heritee
        periodes.append(periode.model_copy(update={"axe": "" if dates == {axe} else axe}))
        ecrit = not brouillon.connaissance.catalogue.completer
        if ecrit and periode.debut and periode.debut > aujourdhui():
            message = _("« {texte} » est à venir : Vigie ne fait pas de prévision.").format(texte=segment.texte)
            raise Incompris(segment, message=message, code="hors_donnees")
    ajoute = len(periodes) == 1 and brouillon.suite and (phrase.tous("contre", "comparer", "ecart", "variation", "evolution", "tendance") or phrase.prendre("aussi"))
    gardees = [p for p in demande.periodes if ajoute or p.axe not in {n.axe for n in periodes}]
    uniques = {(p.debut, p.fin, p.axe): p for p in (*gardees, *periodes)}
    if len(uniques) == 1 and len(demande.periodes) > 1 and demande.comparaison == "variation":
        demande = demande.avec(comparaison=None, axes=[a for a in demande.axes if not est_temporel(brouillon, a)])
    return demande.avec(periodes=list(uniques.values()))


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
            axe = brouillon.connaissance.catalogue.axes[nom]
            stockees = brouillon.connaissance.valeurs(brouillon.contexte, axe.table, axe.colonne)
            if not stockees or len(stockees) > 200:
                raise Incompris(*brouillon.phrase.tous("ouvert"))
            filtres.append(Filtre(axe=nom, valeurs=list(stockees)))
    return demande.avec(filtres=filtres, cibles=cibles)


def _mesures_lues(demande: Demande) -> list[str]:
    return [*demande.mesures, *(s.mesure for s in demande.seuils if s.mesure not in ("ecart", "variation"))]


def _appliquer(brouillon: Brouillon, demande: Demande, filtres: list[Filtre], groupe: Groupe) -> list[Filtre]:
    """A follow-up's value replaces those of its axis, unless it adds to them or takes from them."""
    anciens = [f for f in filtres if f.axe == groupe.axe and f in brouillon.base.filtres]
    autres = [f for f in filtres if f not in anciens]
    inclus = [v for f in anciens if not f.exclure for v in f.valeurs]
    exclus = [v for f in anciens if f.exclure for v in f.valeurs]
    compare = brouillon.suite and len(groupe.segments) == 1 and brouillon.phrase.tous("contre", "comparer", "ecart") and not brouillon.phrase.tous("periode")

    def filtre(valeurs: list[str], exclure: bool = False) -> list[Filtre]:
        return [Filtre(axe=groupe.axe, valeurs=list(dict.fromkeys(valeurs)), exclure=exclure)] if valeurs else []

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
        return [f for f in autres if f not in memes] + (filtre([*deja, *groupe.valeurs]) if deja else [])
    # `et à Lyon ?` after a region: a value replaces those above and below it.
    parentes = _lignee(brouillon, groupe.axe)
    return [f for f in autres if f.exclure or f not in brouillon.base.filtres or f.axe not in parentes] + [groupe.filtre]


def _lignee(brouillon: Brouillon, nom: str) -> set[str]:
    axes = brouillon.connaissance.catalogue.axes
    parent = axes[nom].parent if nom in axes else ""
    return {parent, *(autre for autre, axe in axes.items() if axe.parent == nom)}


def _valeurs_d_office(brouillon: Brouillon, demande: Demande, groupe: Groupe) -> list[str]:
    dialecte = brouillon.connaissance.structure.dialecte
    for nom in _mesures_lues(demande):
        if brouillon.filtre_d_office(groupe.axe, nom):
            if valeurs := valeurs_exigees(brouillon.mesure(nom).definition.filtre, dialecte):
                return list(valeurs)
            raise Incompris(*groupe.segments)
    if not brouillon.suite and not brouillon.filtre_d_office(groupe.axe) and len(brouillon.groupes) > 1:
        raise Incompris(*groupe.segments)
    return []


def separer_les_valeurs(brouillon: Brouillon, demande: Demande) -> Demande:
    """Several values, or several periods, are either set side by side or added up."""
    phrase = brouillon.phrase
    separes = phrase.tous("separement", "comparer", "ventiler", "repartition")
    reunis = [s for s in phrase.tous("total", "cumul") if not s.role]
    axes = list(demande.axes)
    for groupe in brouillon.groupes:
        filtre = next((f for f in demande.filtres if f.axe == groupe.axe and not f.exclure), None)
        if not filtre or len(filtre.valeurs) < 2 or groupe.axe in axes or groupe.en_plus:
            continue
        multiple = len(groupe.segments) > 1
        if any(len(s.choisi.valeurs) > 1 for s in groupe.segments) and (groupe.opposees or (multiple and separes)):
            raise Incompris(*groupe.segments)
        choix = multiple and brouillon.classement and not demande.axes
        contre = multiple and any(c.suivant.debut <= s.debut and c.debut > groupe.segments[0].debut for c in phrase.tous("contre") for s in groupe.segments[1:])
        if groupe.opposees or choix or contre or (multiple and (phrase.tous("separement", "comparer") or (separes and not axes))):
            axes.insert(0 if not any(est_temporel(brouillon, a) for a in axes) else len(axes), groupe.axe)
        elif multiple:
            _verifier_reunion(brouillon, demande, groupe, bool(reunis))
    if len({p.axe for p in demande.periodes}) == 1 < len(demande.periodes) and phrase.tous("periode"):
        oppose = phrase.tous("contre", "comparer", "separement")
        ou = any(s.lie("ou") for s in phrase.tous("periode")[1:]) and not brouillon.classement
        if not any(est_temporel(brouillon, a) for a in axes) and demande.comparaison != "ecart":
            if oppose or not (reunis or ou or (demande.axes and (demande.limite or demande.seuils)) or demande.resume):
                axes.append(axe_des_periodes(demande))
            elif not (reunis or ou):
                raise Doute(_("Voulez-vous le détail ou le total ?"), [phrase.completee(_("au total"))])
    return demande.avec(axes=axes)


def axe_des_periodes(demande: Demande) -> str:
    grains = {calendrier.grain_de(periode) for periode in demande.periodes}
    if len(grains) > 1 or None in grains:
        return PERIODE
    return ":".join(filter(None, (demande.periodes[0].axe, grains.pop())))


def _verifier_reunion(brouillon: Brouillon, demande: Demande, groupe: Groupe, reunis: bool) -> None:
    phrase = brouillon.phrase
    if any(s.lie("ou") for s in groupe.segments[1:]):
        return
    tables = [brouillon.mesure(nom).definition.table for nom in demande.mesures]
    comptes = [a.table for s in phrase.de_role("compte", "liste", "porteur") if (a := brouillon.axe(s))]
    table = brouillon.table(groupe.axe)
    # `commandes avec un vélo et un casque` wants both, where a filter would take either.
    if table and any(not brouillon.unique(t, table) for t in tables + comptes if not any(brouillon.mesure(m).additive and brouillon.unique(brouillon.mesure(m).definition.table, table) and not brouillon.mesure(m).decompte for m in demande.mesures) or demande.resume):
        if not brouillon.filtre_d_office(groupe.axe):
            raise Incompris(*groupe.segments)
    statuts = any(brouillon.filtre_d_office(groupe.axe, nom) for nom in demande.mesures)
    if not (reunis or statuts or demande.axes or demande.resume or demande.comparaison):
        axe = choisir_axe(brouillon.connaissance, groupe.axe)
        choix = [_("par {axe}").format(axe=axe.libelle), _("au total")]
        raise Doute(_("Voulez-vous le détail ou le total ?"), [phrase.completee(c) for c in choix])
