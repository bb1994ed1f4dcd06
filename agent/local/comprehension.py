"""The pipeline, in order: recognise spans, apply the rules, assemble a demand, check it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from agent.connaissance import Connaissance
from agent.indicateurs.compilation import compiler
from agent.indicateurs.demande import Demande
from agent.indicateurs.plan import planifier
from agent.local.apartes import detacher_un_aparte
from agent.local.assemblage import (
    comparaisons,
    contresens,
    controle,
    mesures,
    parts,
    portee,
    renvois,
    resumes,
    separation,
    tri,
)
from agent.local.assemblage.seuils import choisir_seuils
from agent.local.brouillon import Brouillon
from agent.local.certifiees import reconnaitre_certifiee
from agent.local.phrase import Doute, Incompris, Phrase, Segment
from agent.local.reconnaissance import reconnaitre
from agent.local.regles import (
    classement,
    dates,
    homonymes,
    interdits,
    nombres,
    noms,
    periodes,
    retraits,
    seuils,
    totalites,
    valeurs,
)
from agent.local.verdicts import Comprise
from audit.contexte import Contexte
from data.erreurs import Refus
from data.langue import Langue, _

# Each rule may rely on what those before it have taken.
REGLES: tuple[Callable[[Brouillon], None], ...] = (
    interdits.refuser_ecritures,
    interdits.refuser_masques,
    interdits.ecarter_l_inconnu,
    homonymes.lever_homonymies,
    lambda brouillon: nombres.assembler_nombres(brouillon.phrase),
    totalites.ecarter_la_periode_englobante,
    lambda brouillon: periodes.lire_periodes(brouillon.phrase, brouillon.base.periodes),
    nombres.lire_cles,
    dates.lire_dates,
    retraits.lire_retraits,
    totalites.lire_totalites,
    seuils.lire_seuils,
    valeurs.lire_valeurs,
    classement.lire_classement,
    noms.lire_noms,
)
ASSEMBLAGE: tuple[Callable[[Brouillon, Demande], Demande], ...] = (
    mesures.choisir_mesures,
    portee.choisir_axes,
    portee.choisir_periodes,
    choisir_seuils,
    portee.choisir_filtres,
    resumes.compter_ou_lister,
    resumes.choisir_resume,
    tri.choisir_tri,
    comparaisons.choisir_ecart,
    parts.choisir_part,
    parts.viser_la_valeur,
    separation.separer_les_valeurs,
    separation.separer_les_periodes,
    comparaisons.completer_comparaison,
    resumes.lister_les_lignes,
    controle.controler,
    contresens.ecarter_les_contresens,
    renvois.ecarter_les_renvois,
)
_MOTS_MAX = 120
# The small words of a question that has no verb.
_NUS = {"de", "virgule"}


def comprendre(
    contexte: Contexte,
    connaissance: Connaissance,
    question: str,
    langue: Langue,
    precedente: Demande | None,
) -> Comprise:
    """Raises Incompris, Doute or a Refus."""
    if len(question.split()) > _MOTS_MAX:
        raise Incompris(
            message=_("Cette question est trop longue pour être lue sans modèle de langage.")
        )
    if demande := reconnaitre_certifiee(contexte, connaissance, question, langue):
        return Comprise(demande, langue)

    def lire(base: Demande, phrase: Phrase) -> Comprise:
        return _assembler(Brouillon(contexte, connaissance, phrase, base))

    phrase = reconnaitre(contexte, connaissance, question, langue)
    if aparte := detacher_un_aparte(phrase):
        texte, reste = aparte
        comprise = comprendre(contexte, connaissance, reste, langue, precedente)
        remarque = _("« {texte} » ne change pas le calcul.").format(texte=texte)
        return replace(comprise, remarques=(*comprise.remarques, remarque))
    if not precedente or precedente.question_certifiee or phrase.tous("nouveau_sujet"):
        return lire(Demande(), phrase)
    if _sans_sujet(phrase) or _elliptique(phrase, precedente):
        return lire(precedente, phrase)
    if not phrase.segments or (_autonome(phrase) and not _enchainee(phrase)):
        return lire(Demande(), phrase)
    seule = bool(phrase.tous("combien", "nombre")) and (
        not _enchainee(phrase) or bool(_autonome(phrase) and phrase.tous("valeur"))
    )
    try:
        return lire(precedente, phrase)
    except (Incompris, Doute) as cause:
        # `et combien de clients à Lyon ?` cannot take the year of a revenue: it may stand alone.
        if seule and (isinstance(cause, Doute) or cause.code == "indicateur_invalide"):
            with suppress(Incompris, Doute):
                return lire(Demande(), reconnaitre(contexte, connaissance, question, langue))
        raise


def est_une_suite(phrase: Phrase) -> bool:
    """Whether the question needs the one before it."""
    return not phrase.segments or _enchainee(phrase) or not _autonome(phrase)


def est_enchainee(phrase: Phrase) -> bool:
    """Whether it says so, and could not stand alone."""
    situee = phrase.tous("axe", "valeur", "entier", "grain", "frequence", "moment", "mois")
    return _enchainee(phrase) and not (situee and _autonome(phrase))


def _sans_sujet(phrase: Phrase) -> bool:
    """In `combien de commandes ont-ils passées ?`, only the last answer says who they are."""
    noms = phrase.tous("axe", "valeur")
    return "pronom" in phrase.liens and all(nom.precedent.est("combien") for nom in noms)


def _elliptique(phrase: Phrase, precedente: Demande) -> bool:
    """`pour quel montant ?`, `combien de clients concernés ?`: too short to stand alone."""
    segments = phrase.segments
    if not 1 < len(segments) < 4 or not segments[-2].est("quel", "combien", "nombre"):
        return False
    if segments[:-2] and not segments[0].est("par"):
        return False
    # After the best customer, `combien de commandes ?` counts that customer's.
    du_gagnant = precedente.limite == 1 and segments[0].est("combien") and segments[1].est("axe")
    return bool(
        segments[0].est("par")
        or (segments[0].lie("en") and segments[1].est("mesure"))
        or "concerne" in phrase.liens
        or (du_gagnant and segments[1].valeur not in precedente.axes and {*phrase.liens} <= _NUS)
    )


def _enchainee(phrase: Phrase) -> bool:
    """Whether the question says that it goes on from the last one."""
    premier = phrase.segments[0]
    renvoi = any(s.lie("reprise") and (s is premier or not s.lie("qui")) for s in phrase.segments)
    return bool(
        premier.lie("et", "avec", "possessif")
        or premier.est("seulement", "aussi", "sans", "sauf", "contre")
        or phrase.tous("suite", "plutot", "au_lieu", "retirer", "supprimer", "aussi")
        or (phrase.tous("maintenant") and not phrase.tous("entier", "combien", "quel"))
        or (phrase.tous("meme", "meme_periode") and not phrase.tous("contre", "comparer"))
        or renvoi
        or ("pronom" in phrase.liens and not phrase.tous("axe", "valeur"))
        or "reprise" in phrase.liens[-2:]
    )


def _autonome(phrase: Phrase) -> bool:
    """Whether it says what to work out, and more than a measure's bare name."""
    premier = phrase.segments[0]
    if premier.est("mesure", "nombre") and premier.lie("en"):
        return False
    if premier.est("trier", "ordre", "par") and not phrase.tous("axe"):
        return False
    precisions = [
        s
        for s in phrase.segments
        if not s.est("mesure", "nombre", "fonction") and not s.precedent.est("nombre")
    ]
    return bool(precisions) and any(_dit_quoi(phrase, segment) for segment in phrase.segments)


def _dit_quoi(phrase: Phrase, segment: Segment) -> bool:
    suivant = segment.suivant
    if segment.est("nombre", "combien"):
        gouverne = not suivant.liens or (suivant.lie("de") and not suivant.lie("pivot", "reprise"))
        return gouverne and suivant.est("axe", "valeur", "total", "fonction", "distinct")
    if segment.est("verbe", "jamais"):
        return bool(phrase.tous("axe", "valeur", "combien"))
    if segment.est("axe") and segment.pluriel:
        classe = phrase.tous("quel", "top") and segment.precedent.est("superlatif", "par")
        en_tete = not segment.precedent.precedent.sens and not segment.lie("article", "en")
        return bool(
            classe
            or (
                en_tete
                and phrase.tous("par", "chaque", "comparateur", "plus", "moins", "entier", "moment")
            )
        )
    if segment.est("part", "pourcent"):
        return suivant.est("axe") and suivant.pluriel and bool(phrase.tous("entier"))
    if segment.est("taux"):
        return suivant.est("valeur") and not segment.lie("en")
    return segment.est("mesure") or (segment.est("liste") and suivant.est("axe", "valeur"))


def _assembler(brouillon: Brouillon) -> Comprise:
    phrase, base, suite = brouillon.phrase, brouillon.base, brouillon.suite
    if not phrase.segments:
        raise Incompris(message=_("Je n'ai reconnu aucune mesure dans cette question."))
    for regle in REGLES:
        regle(brouillon)
    demande = brouillon.base
    try:
        for etape in ASSEMBLAGE:
            demande = etape(brouillon, demande)
        demande = Demande.model_validate(demande.model_dump())
        compiler(planifier(brouillon.connaissance, demande))
    except Refus as cause:
        raise Incompris(message=cause.message, code=cause.code) from cause
    except ValueError as cause:
        raise Incompris(message=_("Cette question demande trop de choses à la fois.")) from cause
    gardes = tuple(champ for champ, valeur in demande if valeur and valeur == getattr(base, champ))
    return Comprise(demande, phrase.langue, tuple(dict.fromkeys(phrase.remarques)), suite, gardes)
