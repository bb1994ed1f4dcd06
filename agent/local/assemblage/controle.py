"""The last check: every span is accounted for, and the demand says what the question said."""

from agent.indicateurs.demande import PERIODE, Demande
from agent.local.assemblage.mesures import douter_de_la_mesure
from agent.local.assemblage.portee import est_temporel
from agent.local.brouillon import Brouillon
from agent.local.phrase import Doute, Incompris
from data.langue import _


def controler(brouillon: Brouillon, demande: Demande) -> Demande:
    _prendre_les_accessoires(brouillon, demande)
    if restes := [segment for segment in brouillon.phrase.segments if not segment.pris]:
        raise Incompris(*restes)
    _exiger_une_mesure(brouillon, demande)
    _exiger_une_date(brouillon, demande)
    _verifier_les_lignes_multiples(brouillon, demande)
    return demande


def _prendre_les_accessoires(brouillon: Brouillon, demande: Demande) -> None:
    """Words that are already true of the demand."""
    phrase = brouillon.phrase
    axes = brouillon.connaissance.catalogue.axes
    compare = demande.comparaison or len(demande.mesures) > 1
    cotes = len(demande.periodes) > 1 or any(len(f.valeurs) > 1 and f.axe in demande.axes for f in demande.filtres)
    conditions = {
        ("total", "seulement", "filtre", "courant"): True,
        ("plutot", "nouveau_sujet"): True,
        ("suite",): brouillon.suite or all(s.texte.lower() in ("maintenant", "now") for s in phrase.tous("suite")),
        ("meme", "aussi", "ce"): brouillon.suite,
        ("ventiler", "repartition", "separement"): bool(demande.axes) or len(demande.mesures) > 1,
        ("comparer",): bool(demande.axes or compare),
        ("contre", "entre"): cotes or demande.comparaison == "ecart",
        ("identifiant",): any(a in axes and axes[a].entite and axes[a].type == "nombre" for a in demande.axes),
        ("distinct",): any("DISTINCT" in brouillon.mesure(m).definition.expression[:15] for m in demande.mesures) or not demande.mesures,
        ("complet",): bool(demande.periodes) or bool(phrase.tous("liste", "top")),
    }
    for sens, vraie in conditions.items():
        if vraie:
            phrase.prendre(*sens)
    if brouillon.suite and phrase.tous("liste") and phrase.tous("complet"):
        raise Incompris(*phrase.tous("complet"))
    if not brouillon.suite and "reprise" in phrase.liens and any(s.lie("reprise") and s.est("axe") and s.pluriel and not s.lie("qui") for s in phrase.segments):
        raise Incompris(message=_("Cette question renvoie à un résultat que je n'ai pas."))


def _exiger_une_mesure(brouillon: Brouillon, demande: Demande) -> None:
    phrase, catalogue = brouillon.phrase, brouillon.connaissance.catalogue
    if demande.mesures or demande.seuils or demande.detail:
        return
    if phrase.de_role("liste") and not brouillon.classement and not phrase.de_role("axe"):
        return
    tables = [t for nom in (*demande.axes, *(f.axe for f in demande.filtres)) if (t := brouillon.table(nom))]
    if not (tables or demande.periodes or demande.axes):
        raise Incompris(message=_("Je n'ai reconnu aucune mesure dans cette question."))
    possibles = [n for n, m in catalogue.mesures.items() if all(brouillon.unique(m.table, t) for t in tables)]
    raise douter_de_la_mesure(brouillon, possibles[:4])


def _exiger_une_date(brouillon: Brouillon, demande: Demande) -> None:
    """`combien de clients en 2025` may mean new ones or active ones."""
    catalogue, phrase = brouillon.connaissance.catalogue, brouillon.phrase
    datee = any(not p.axe for p in demande.periodes) or any(
        est_temporel(brouillon, a) and ":" not in a and a not in catalogue.axes and (a != PERIODE) for a in demande.axes
    )
    for nom in demande.mesures if datee else ():
        mesure = brouillon.mesure(nom)
        if mesure.definition.date:
            continue
        table, sujets = mesure.definition.table, phrase.de_role("compte")
        dates = [a for a in catalogue.axes.values() if a.temporel and brouillon.unique(table, a.table)]
        periodes = phrase.tous("periode")
        choix = [phrase.remplacee(periodes[0], f"({date.libelle} {periodes[0].texte})") for date in dates if periodes]
        if sujets and not catalogue.completer:
            voisines = [m for m in catalogue.mesures.values() if m.date and m.expression.startswith("COUNT") and sujets[0].choisi.nom in {*"".join(m.libelle.fr.lower()).replace("s ", " ").rstrip("s").split()}]
            debut = sujets[0].precedent if sujets[0].precedent.est("nombre", "combien") else sujets[0]
            entier = phrase.fondre(debut, sujets[0], "", "")
            choix = [phrase.remplacee(entier, str(m.libelle)) for m in voisines] or choix
        raise Doute(_("« {mesure} » n'a pas de date : précisez laquelle compte.").format(mesure=mesure.libelle), choix)


def _verifier_les_lignes_multiples(brouillon: Brouillon, demande: Demande) -> None:
    """Of a customer's many orders, a filter means "at least one": not "only", nor "none"."""
    phrase = brouillon.phrase
    sujets = [a.table for s in phrase.de_role("compte", "liste", "porteur") if s.est("axe") and (a := brouillon.axe(s)) and a.entite]
    tables = [brouillon.mesure(nom).definition.table for nom in demande.mesures]
    for groupe in brouillon.groupes:
        table = brouillon.table(groupe.axe)
        if not table or brouillon.filtre_d_office(groupe.axe) and groupe.segments[0].precedent.est("axe", "sauf") | any(s.lie("virgule") for s in groupe.segments[0].precedents()):
            continue
        premier, dernier = groupe.segments[0], groupe.segments[-1]
        exclusif = [s for s in (premier.precedent, premier.precedent.precedent, dernier.suivant, dernier.suivant.suivant) if s.est("seulement")]
        restrictif = "ne" in phrase.texte.lower().replace("n'", "ne ").split() and any(m in ("que", "qu") for m in phrase.texte.lower().replace("'", " ").split()) and not brouillon.conditions
        if (exclusif or restrictif) and not brouillon.suite and any(not brouillon.unique(t, table) for t in sujets):
            raise Incompris(*(exclusif or groupe.segments))
        if groupe.exclure and any(not brouillon.unique(t, table) for t in tables):
            raise Incompris(premier.precedent, *groupe.segments)
    for support in phrase.de_role("support"):
        lues = [*tables, *sujets, *(brouillon.table(a) for a in demande.axes)]
        activite = [brouillon.mesure(s.mesure).definition.table for s in demande.seuils if s.mesure not in ("ecart", "variation")]
        if not any(brouillon.unique(t, support.choisi.table) for t in (*lues, *activite)) and not any(brouillon.unique(brouillon.table(g.axe), support.choisi.table) for g in brouillon.groupes):
            raise Incompris(support)
    if phrase.de_role("existence") and any(s.precedent.est("chaque") for s in phrase.de_role("axe") if s.debut > phrase.de_role("existence")[0].debut):
        raise Incompris(*phrase.tous("chaque"))
