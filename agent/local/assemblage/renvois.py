"""Follow-ups that speak of the last answer's rows, or of more than its demand remembers."""

from agent.indicateurs.demande import Demande
from agent.local.assemblage.portee import est_temporel
from agent.local.brouillon import Brouillon
from agent.local.phrase import Incompris, Segment, imbriquee
from data.langue import _


def ecarter_les_renvois(brouillon: Brouillon, demande: Demande) -> Demande:
    if segments := _sujet_tu(brouillon, demande):
        raise Incompris(*segments, message=_("Précisez ce qu'il faut compter."))
    if not brouillon.suite:
        return demande
    for controle in (_renvoi_a_la_selection, _sous_ensemble, _renvoi_au_gagnant, _renvoi_au_compte):
        if segments := controle(brouillon, demande):
            raise imbriquee(*segments)
    for controle in (_sans_effet, _ecart_sans_terme, _dernier_d_une_serie, _autre_face):
        if segments := controle(brouillon, demande):
            message = _(
                "Cette suite peut se lire de plusieurs façons : posez la question en entier."
            )
            raise Incompris(*segments, message=message)
    return demande


def _distincts(brouillon: Brouillon, demande: Demande) -> bool:
    return any(
        "DISTINCT" in brouillon.mesure(m).definition.expression[:15] for m in demande.mesures
    )


def _sujet_tu(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`combien ont commandé ?` counts those who did, not their orders."""
    phrase = brouillon.phrase
    if not demande.mesures or demande.mesures == brouillon.base.mesures or demande.resume:
        return []
    if brouillon.mesure(demande.mesures[0]).definition.unite or _distincts(brouillon, demande):
        return []
    for mot in phrase.tous("combien"):
        verbe = mot.suivant.suivant if mot.suivant.est("suite") else mot.suivant
        autre_sujet = verbe.lie("nous", "pivot", "de", "pronom") or mot.precedent.est("valeur")
        if verbe.est("verbe") and not autre_sujet and not verbe.suivant.lie("de"):
            return [mot, verbe]
    return []


def _renvoi_a_la_selection(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """After a top five, `leur CA en 2024` is about those five; a demand would pick five anew."""
    phrase, base = brouillon.phrase, brouillon.base
    choisis = base.limite or any(not seuil.par_ligne for seuil in base.seuils)
    renvoi = (
        "possessif" in phrase.liens
        or ("pronom" in phrase.liens and phrase.tous("mesure", "verbe", "combien", "nombre"))
        or (base.limite and phrase.segments[0].est("combien"))
    )
    autres = (
        demande.periodes != base.periodes
        or (base.limite and demande.filtres != base.filtres)
        or not {*base.axes} <= {*demande.axes, demande.resume_par}
    )
    return phrase.segments if choisis and base.axes and renvoi and autres else []


def _sous_ensemble(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`parmi eux, combien en 2025 ?` adds a condition, where a demand would replace one."""
    phrase, base = brouillon.phrase, brouillon.base
    mots = [mot for mot in phrase.tous("suite") if mot.valeur == "partie"]
    distincts = _distincts(brouillon, base)
    if distincts and (phrase.tous("combien") or any(s.lie("un") for s in phrase.tous("valeur"))):
        mots += phrase.tous("aussi")
    retenus = [*demande.filtres, *demande.cibles]
    elargi = any(
        not any(n.axe == f.axe and {*n.valeurs} <= {*f.valeurs} for n in retenus)
        for f in base.filtres
        if not f.exclure
    )
    deplace = any(
        not any(
            n.axe == p.axe
            and (not distincts or n == p)
            and str(n.debut or "") >= str(p.debut or "")
            and str(n.fin or "9") <= str(p.fin or "9")
            for n in demande.periodes
        )
        for p in base.periodes
    )
    return mots if elargi or deplace else []


def _renvoi_au_gagnant(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """After the best product, `dans quelle ville ?` is about that product."""
    phrase, base = brouillon.phrase, brouillon.base
    if base.limite != 1 or {*base.axes} <= {*demande.axes}:
        return []
    de_meme = (
        phrase.segments[0].lie("et")
        or phrase.tous("suite", "plutot", "au_lieu", "meme", "maintenant", "retirer")
        or brouillon.classement
    )
    return phrase.segments if "lieu" in phrase.liens or not de_meme else []


def _renvoi_au_compte(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """After the new customers of 2025, `leur CA` is theirs, not that of 2025."""
    phrase, base = brouillon.phrase, brouillon.base
    if not ({"possessif", "pronom"} & {*phrase.liens} and base.mesures and demande.mesures):
        return []
    avant, apres = (brouillon.mesure(d.mesures[-1]).definition for d in (base, demande))
    if avant == apres or base.axes or not avant.expression.startswith("COUNT"):
        return []
    redatee = avant.date != apres.date and any(not p.axe for p in base.periodes)
    # Those who bought a bike bought other things too.
    partielle = any(
        not brouillon.sans_lignes_multiples(avant.table, f.axe)
        or (_distincts(brouillon, base) and brouillon.table(f.axe) == avant.table)
        for f in base.filtres
    )
    return phrase.segments if redatee or partielle else []


def _sans_effet(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`qui l'achète ?`, `détaille les vélos`, `toute la région`: the same table is no answer."""
    phrase, axes = brouillon.phrase, brouillon.catalogue.axes
    herites = [f.axe for f in demande.filtres if f in brouillon.base.filtres and not f.exclure]
    if any(nom in axes and axes[nom].parent in brouillon.axes_ouverts for nom in herites):
        return phrase.tous("ouvert")
    if demande.axes == brouillon.base.axes and any(
        g.axe in demande.axes and len(g.valeurs) == 1 and not g.exclure for g in brouillon.groupes
    ):
        return [] if phrase.de_role("axe") else phrase.tous("ventiler")
    if demande != brouillon.base or not all(s.est("verbe", "total") for s in phrase.segments):
        return []
    return phrase.segments if demande.filtres or demande.axes or demande.resume else []


def _ecart_sans_terme(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """`la différence ?` is between the last two answers, not with the year before."""
    phrase = brouillon.phrase
    nue = all(segment.est("ecart", "quel") for segment in phrase.segments)
    return phrase.tous("ecart") if nue and demande.periodes != brouillon.base.periodes else []


def _dernier_d_une_serie(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """Of months shown in order, `le dernier` is the latest sooner than the lowest."""
    phrase, base = brouillon.phrase, brouillon.base
    serie = not base.ordre and base.axes == demande.axes and len(base.axes) == 1
    if serie and demande.limite and est_temporel(brouillon, base.axes[0]):
        return [] if phrase.tous("mesure") else phrase.de_role("rang")
    return []


def _autre_face(brouillon: Brouillon, demande: Demande) -> list[Segment]:
    """From a rate to its count, or from a count to its share, the value at stake must stay."""
    phrase, base = brouillon.phrase, brouillon.base
    if demande.comparaison == "part" != base.comparaison and not demande.cibles:
        return (
            phrase.tous("part", "pourcent")
            if len(demande.filtres) < len(base.filtres) and not phrase.de_role("axe")
            else []
        )
    if len(base.mesures) != 1 or demande.mesures == base.mesures or brouillon.groupes:
        return []
    taux = brouillon.mesure(base.mesures[0]).definition.unite == "%"
    return [s for s in phrase.tous("combien") if taux and s.lie("reprise", "represente")]
