"""The last check: every span is accounted for, and the demand says what the question said."""

from agent.indicateurs import calendrier
from agent.indicateurs.demande import Demande
from agent.indicateurs.plan import mesures_testees
from agent.local.assemblage.mesures import douter_de_la_mesure
from agent.local.brouillon import Brouillon
from agent.local.phrase import Doute, Incompris, Segment
from data.catalogue import glossaire
from data.catalogue.mots import cle_de
from data.langue import _


def controler(brouillon: Brouillon, demande: Demande) -> Demande:
    _prendre_les_accessoires(brouillon, demande)
    # `les colis sont-ils enregistrés ?` asks for a yes or a no, not for the list.
    segments, liens = brouillon.phrase.segments, brouillon.phrase.liens
    if (
        len(segments) == 1
        and segments[0].est("axe")
        and {"pivot", "pronom"} & {*liens}
        and not brouillon.suite
    ):
        raise Incompris(message=_("Je n'ai reconnu aucune mesure dans cette question."))
    if brouillon.phrase.tous("part", "pourcent"):
        _exiger_une_mesure(brouillon, demande)
    if restes := [segment for segment in brouillon.phrase.segments if not segment.pris]:
        raise Incompris(*restes)
    _exiger_une_mesure(brouillon, demande)
    if (vagues := brouillon.phrase.de_role("combien")) and demande == brouillon.base:
        raise Incompris(*vagues)
    if demande.limite and not (demande.axes or demande.detail):
        raise Incompris(message=_("Précisez ce qu'il faut classer."))
    _exiger_une_date(brouillon, demande)
    _verifier_filtres_multiples(brouillon, demande)
    _verifier_supports(brouillon, demande)
    return demande


def _prendre_les_accessoires(brouillon: Brouillon, demande: Demande) -> None:
    """Words that are already true of the demand."""
    phrase = brouillon.phrase
    axes = brouillon.catalogue.axes
    compare = demande.comparaison or len(demande.mesures) > 1
    cotes = len(demande.periodes) > 1 or any(
        len(f.valeurs) > 1 and f.axe in demande.axes for f in demande.filtres
    )
    conditions = {
        ("total", "seulement", "filtre", "la_periode"): True,
        # `les commandes en cours` are some of them only.
        ("courant",): not any(_datee(brouillon, s.precedent) for s in phrase.libres("courant")),
        ("plutot", "nouveau_sujet", "maintenant"): True,
        ("suite",): brouillon.suite,
        ("meme", "aussi", "ce"): brouillon.suite,
        ("ventiler", "repartition", "separement"): bool(demande.axes) or len(demande.mesures) > 1,
        ("comment",): bool(phrase.tous("repartition", "evolution", "variation", "comparer")),
        ("comparer",): bool(demande.axes or compare),
        ("contre", "entre"): cotes or demande.comparaison == "ecart",
        ("identifiant",): any(
            a in axes and axes[a].entite and glossaire.est_un_code(axes[a].colonne)
            for a in demande.axes
        ),
        ("distinct",): any(
            "DISTINCT" in brouillon.mesure(m).definition.expression[:15] for m in demande.mesures
        )
        or not demande.mesures,
        ("complet",): bool(demande.periodes) or bool(phrase.tous("liste", "top")),
    }
    for sens, vraie in conditions.items():
        if vraie:
            phrase.prendre(*sens)
    if brouillon.suite and phrase.tous("liste") and phrase.tous("complet"):
        raise Incompris(*phrase.tous("complet"))
    if not brouillon.suite and any(
        s.lie("reprise") and not s.lie("qui") and s.pluriel for s in phrase.tous("axe")
    ):
        raise Incompris(message=_("Cette question renvoie à un résultat que je n'ai pas."))


def _datee(brouillon: Brouillon, nom: Segment) -> bool:
    catalogue = brouillon.catalogue
    decompte = catalogue.decompte(nom.choisi.table) if nom.est("axe", "valeur") else None
    return bool(decompte and catalogue.mesures[decompte].date)


def _exiger_une_mesure(brouillon: Brouillon, demande: Demande) -> None:
    phrase, catalogue = brouillon.phrase, brouillon.catalogue
    if demande.mesures or demande.seuils or demande.detail:
        return
    chiffree = brouillon.classement or phrase.de_role("axe") or phrase.tous("repartition", "part")
    if phrase.de_role("liste") and not chiffree:
        return
    tables = [
        t
        for nom in (*demande.axes, *(f.axe for f in demande.filtres))
        if (t := brouillon.table(nom))
    ]
    if not (tables or demande.periodes or demande.axes):
        raise Incompris(message=_("Je n'ai reconnu aucune mesure dans cette question."))
    possibles = [
        n for n, m in catalogue.mesures.items() if all(brouillon.unique(m.table, t) for t in tables)
    ]
    raise douter_de_la_mesure(brouillon, possibles[:4])


def _exiger_une_date(brouillon: Brouillon, demande: Demande) -> None:
    """`combien de clients en 2025` may mean new ones or active ones."""
    grains = [
        axe
        for axe in demande.axes
        if axe in calendrier.LIBELLES and axe not in brouillon.catalogue.axes
    ]
    if not grains and all(periode.axe for periode in demande.periodes):
        return
    for mesure in map(brouillon.mesure, demande.mesures):
        if not mesure.definition.date:
            message = _("« {mesure} » n'a pas de date : précisez laquelle compte.")
            raise Doute(
                message.format(mesure=mesure.libelle),
                _questions_datees(brouillon, mesure.definition.table),
            )


def _questions_datees(brouillon: Brouillon, table: str) -> list[str]:
    """The question with a dated count of the same thing, or else with each date of the table."""
    catalogue, phrase = brouillon.catalogue, brouillon.phrase
    for nom in phrase.de_role("compte")[:1]:
        mots = {*cle_de(str(axe.libelle))} if (axe := brouillon.axe(nom)) else {""}
        voisines = [
            m
            for m in catalogue.mesures.values()
            if m.date and m.expression.startswith("COUNT") and mots <= {*cle_de(str(m.libelle))}
        ]
        if voisines:
            entier = phrase.fondre(
                nom.precedent if nom.precedent.est("nombre", "combien") else nom, nom, "", ""
            )
            return [phrase.remplacee(entier, str(mesure.libelle)) for mesure in voisines]
    dates = [
        axe.libelle
        for axe in catalogue.axes.values()
        if axe.temporel and brouillon.unique(table, axe.table)
    ]
    return [phrase.completee(_("selon {date}").format(date=date)) for date in dates]


def _verifier_filtres_multiples(brouillon: Brouillon, demande: Demande) -> None:
    """Of a customer's many orders, a filter means "at least one": not "only", nor "none"."""
    sujets = [axe.table for axe in brouillon.sujets("compte", "liste", "porteur") if axe.entite]
    tables = [brouillon.mesure(nom).definition.table for nom in demande.mesures]
    if any(
        brouillon.mesure(nom).additive and not brouillon.mesure(nom).decompte
        for nom in demande.mesures
    ) and not brouillon.phrase.de_role("liste"):
        sujets = []
    for groupe in (*brouillon.groupes, *brouillon.cibles):
        avant, apres = groupe.segments[0].precedent, groupe.segments[-1].suivant
        # `(commandes livrées uniquement)` and `hors annulées` choose which orders are looked at.
        if brouillon.filtre_d_office(groupe.axe) and (
            avant.est("sauf")
            or any(s.lie("virgule") for s in (avant, groupe.segments[0], avant.precedent))
        ):
            continue
        exclusifs = [
            s for s in (avant, avant.precedent, apres, apres.suivant) if s.est("seulement")
        ]
        ne_que = "negation" in brouillon.phrase.liens and any(
            s.lie("que") for s in (avant, groupe.segments[0])
        )
        multiple = not all(brouillon.sans_lignes_multiples(table, groupe.axe) for table in sujets)
        if (exclusifs or ne_que) and multiple and not brouillon.suite:
            raise Incompris(*exclusifs, *groupe.segments)
        if groupe.exclure and not all(
            brouillon.sans_lignes_multiples(table, groupe.axe) for table in tables
        ):
            raise Incompris(avant, *groupe.segments)


def _verifier_supports(brouillon: Brouillon, demande: Demande) -> None:
    """A table that is named must be one that the demand reads."""
    phrase = brouillon.phrase
    mesures = [*demande.mesures, *mesures_testees(demande)]
    lues = [brouillon.mesure(nom).definition.table for nom in mesures]
    lues += map(
        brouillon.table,
        (*demande.axes, *(filtre.axe for filtre in (*demande.filtres, *demande.cibles))),
    )
    for support in phrase.de_role("support"):
        if not any(brouillon.unique(table, support.choisi.table) for table in lues):
            raise Incompris(support)
    # `au moins une commande chaque année` is a condition on each year.
    for existence in phrase.de_role("existence"):
        if chacun := [s for s in existence.suivants() if s.est("chaque")]:
            raise Incompris(*chacun)
