"""The pipeline, in order: recognise spans, apply the rules, assemble a demand, check it."""

from collections.abc import Callable

from agent.connaissance import Connaissance
from agent.indicateurs.compilation import compiler
from agent.indicateurs.demande import Demande
from agent.indicateurs.plan import planifier
from agent.local.assemblage import comparaisons, conditions, controle, mesures, portee
from agent.local.brouillon import Brouillon
from agent.local.certifiees import reconnaitre_certifiee
from agent.local.phrase import Incompris, Phrase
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
    lambda brouillon: periodes.lire_periodes(brouillon.phrase, brouillon.base.periodes),
    nombres.lire_cles,
    dates.lire_dates,
    retraits.lire_retraits,
    noms.lire_totalites,
    seuils.lire_seuils,
    valeurs.lire_valeurs,
    classement.lire_classement,
    noms.lire_noms,
)
ASSEMBLAGE: tuple[Callable[[Brouillon, Demande], Demande], ...] = (
    mesures.choisir_mesures,
    portee.choisir_axes,
    portee.choisir_periodes,
    conditions.choisir_seuils,
    portee.choisir_filtres,
    conditions.choisir_resume,
    conditions.choisir_classement,
    comparaisons.choisir_ecart,
    comparaisons.choisir_part,
    portee.separer_les_valeurs,
    comparaisons.completer_comparaison,
    conditions.lister_les_lignes,
    controle.controler,
)
_MOTS_MAX = 120


def comprendre(
    contexte: Contexte,
    connaissance: Connaissance,
    question: str,
    langue: Langue,
    precedente: Demande | None,
) -> Comprise:
    """Raises Incompris, Doute or a Refus."""
    if len(question.split()) > _MOTS_MAX:
        raise Incompris(message=_("Cette question est trop longue pour être lue sans modèle de langage."))
    if demande := reconnaitre_certifiee(contexte, connaissance, question, langue):
        return Comprise(demande, langue)

    def lire(base: Demande, phrase: Phrase) -> Comprise:
        return _assembler(Brouillon(contexte, connaissance, phrase, base))

    phrase = reconnaitre(contexte, connaissance, question, langue)
    if not precedente or precedente.question_certifiee or phrase.tous("nouveau_sujet"):
        return lire(Demande(), phrase)
    autonome = _autonome(phrase)
    if autonome and not _enchainee(phrase):
        return lire(Demande(), phrase)
    try:
        return lire(precedente, phrase)
    except Incompris as cause:
        # `et combien de clients à Lyon ?` cannot take the year of a revenue: it stands alone.
        if not autonome or cause.code != "indicateur_invalide":
            raise
    return lire(Demande(), reconnaitre(contexte, connaissance, question, langue))


def _enchainee(phrase: Phrase) -> bool:
    """Whether the question says that it goes on from the last one."""
    premier = phrase.segments[0]
    renvoi = any(s.lie("reprise") and not s.lie("qui") or (s.lie("reprise") and s is premier) for s in phrase.segments)
    return bool(
        premier.lie("et", "avec", "possessif")
        or premier.est("seulement", "aussi", "sans", "sauf", "contre")
        or phrase.tous("suite", "plutot", "au_lieu", "retirer", "supprimer", "aussi")
        or (phrase.tous("meme", "meme_periode") and not phrase.tous("contre", "comparer"))
        or renvoi
        or "reprise" in phrase.liens[-2:]
    )


def _autonome(phrase: Phrase) -> bool:
    """Whether it says what to work out, and more than a measure's bare name."""
    segments = phrase.segments
    if not segments:
        return False
    nomme = [
        s
        for s in segments
        if (s.est("mesure") and not (s.precedent.est("par", "trier") and not phrase.tous("axe")))
        or (s.est("nombre", "combien") and s.suivant.est("axe", "valeur", "total", "fonction", "distinct") and (s.suivant.lie("de") or not s.suivant.liens))
        or (s.est("verbe", "jamais") and phrase.tous("axe", "valeur", "combien"))
        or (s.est("axe") and s is segments[0] and s.pluriel and phrase.tous("par", "chaque", "comparateur", "plus", "moins"))
        or (s.est("liste") and s.suivant.est("axe", "valeur"))
        or (s.est("part", "pourcent") and s.suivant.est("axe") and s.suivant.pluriel and phrase.tous("valeur") and phrase.tous("entier"))
    ]
    if not nomme or (segments[0].lie("en") and segments[0].est("mesure", "nombre")):
        return False
    reste = [s for s in segments if not s.est("mesure", "nombre", "fonction") and not s.precedent.est("nombre")]
    if segments[0].est("trier", "ordre") and not phrase.tous("axe"):
        return False
    return bool(reste)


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
