"""Links for the words that name nothing in the source: grammar, verbs, unknown words."""

import re
from collections.abc import Iterator, Sequence

from agent.lecteur.grammaire import grammaire, liste, tournures_dans
from agent.lecteur.lien import Cible, Lien
from agent.lecteur.voisinage import convient
from data.catalogue.lexique import concepts_de
from data.catalogue.mots import Jeton, singulier

# What it costs to take a verb of each kind as true of every row.
VERBES = {"creux": 0.02, "action": 0.12}
_VERBE_ACTIF, _VERBE_INCONNU, _MOT_INCONNU = 0.06, 0.22, 1.0
# Senses that only mean something at the start of a request, or in a clause of their own.
_HORS_LECTURE = ("ecrire", "aparte", "maison")


def de_grammaire(jetons: Sequence[Jeton], nommes: list[Lien]) -> Iterator[Lien]:
    mots = [jeton.mot for jeton in jetons]
    # A word that may well be a filter is never dropped as if it were nothing.
    filtres = {
        (lien.debut, lien.fin)
        for lien in nommes
        if lien.cout < {"valeur": 0.2, "date": 0.15, "mesure": 0.035}.get(lien.sens, 0)
        and not lien.doutes.get("tournure")
    }
    filtres |= {(a.debut, a.fin) for a in nommes if a.cout < 0.2 and est_une_capitale(a, jetons)}
    surs = filtres & {(a.debut, a.fin) for a in nommes if a.synonyme < 0.1}
    # What was `received` is one kind of movement among others.
    sortes = {(a.debut, a.fin) for a in nommes if a.est("valeur") and "type" in concepts_de(a.nom)}
    valeurs = {lien.debut for lien in nommes if lien.est("valeur") and lien.cout < 0.25}
    motif = any(a.est("axe") and "motif" in concepts_de(mots[a.debut]) for a in nommes)
    for debut, fin, sens, cout in tournures_dans(mots):
        if sens == "pourquoi" and motif and fin == debut + 1:
            sens = "petit"  # `Pourquoi ? Le nombre par motif` asks for a stored reason.
        if sens == "cause":
            # `Retards dus à la météo` names a stored cause. Any other asks for an explanation.
            stockee = valeurs & {*range(fin, fin + 5)} and mots[0] not in ("est", "is", "are")
            sens = "petit" if stockee else "pourquoi"
        doutes = {"ignore" if sens == "petit" else "tournure": cout}
        if sens in VERBES:
            actif = sens == "action" and _est_actif(jetons, debut, fin)
            doutes = {"verbe": _VERBE_ACTIF if actif else VERBES[sens]}
        if sens in ("petit", *VERBES):
            doutes["ignore"] = (
                doutes.get("ignore", 0)
                + ((debut, fin) in (surs if sens == "petit" else filtres))
                * (0.1 if sens == "creux" and (debut, fin) not in sortes else 0.25)
                + 0.35 * _est_un_nom(jetons, debut, fin, verbe=sens != "petit")
                # Nor is what is counted or grouped by ever a mere manner of speaking.
                + 0.25 * bool(cout and liste("annonces") & {*mots[max(0, debut - 2) : debut]})
            )
        # `Rosé` is no English verb.
        etranger = jetons[debut].accentue and singulier(mots[debut]) not in grammaire().mots["fr"]
        exclu = sens in _HORS_LECTURE or (etranger and not cout)
        if not exclu and convient(sens, cout, mots, debut, fin):
            yield Lien(debut, fin, Cible(sens), doutes)


def _est_actif(jetons: Sequence[Jeton], debut: int, fin: int) -> bool:
    """`A-t-on livré` and `livre le plus` say who acts; `commandes livrées` may pick rows."""
    avant = jetons[debut - 1] if debut else None
    sujet = avant and avant.mot in liste("sujets") and not avant.accentue
    autour = {jeton.mot for jeton in jetons[max(0, debut - 1) : fin + 2]}
    return bool(sujet or autour & liste("superlatifs"))


def _est_un_nom(jetons: Sequence[Jeton], debut: int, fin: int, *, verbe: bool) -> bool:
    """`Nombre de places` and `part de marché` hold no verb, and `the US` no pronoun."""
    jeton, avant = jetons[debut], jetons[debut - 1].mot if debut else ""
    sigle = len(jeton.brut) > 1 and jeton.brut.isupper() and not _est_criee(jetons)
    infinitif = jeton.mot.endswith(("er", "ir", "re", "ing", "ed"))
    article = avant in ("de", "d", "of", "le", "un", "une", "the", "quel", "chaque")
    determine = avant in ("des", "du", "les", "par", "by", "which", "many") or (
        article and not infinitif
    )
    apres = jetons[fin].mot if fin < len(jetons) else ""
    # `Budget et réalisé par poste`.
    enumere = avant in ("et", "and") and apres in ("par", "by", "")
    enumere |= not debut and apres == "et"
    return fin == debut + 1 and (sigle or (verbe and (determine or enumere)))


def _est_criee(jetons: Sequence[Jeton]) -> bool:
    return all(jeton.brut.isupper() for jeton in jetons if jeton.brut.isalpha())


def est_une_capitale(lien: Lien, jetons: Sequence[Jeton]) -> bool:
    brut = jetons[lien.debut].brut
    ouvre = not lien.debut or jetons[lien.debut].pause or brut == "I"
    sigle = brut.isupper() and len(brut) > 1
    return brut[0].isupper() and (sigle or not ouvre) and not _est_criee(jetons)


def inconnus(jetons: Sequence[Jeton], liens: list[Lien]) -> Iterator[Lien]:
    """Any word can be left out, at a price that only a question back to the analyst can pay."""
    for rang in range(len(jetons)):
        # `Ont emménagé en 2026` may well name a date.
        date = any(lien.est("periode") and rang < lien.debut <= rang + 2 for lien in liens)
        date = date and not any(lien.est("mesure") and lien.cout < 0.1 for lien in liens)
        verbe = _est_un_verbe(jetons, rang, liens)
        doutes = {"verbe": _VERBE_INCONNU * (1 + date)} if verbe else {"ignore": _MOT_INCONNU}
        yield Lien(rang, rang + 1, Cible("inconnu"), doutes)


def _est_un_verbe(jetons: Sequence[Jeton], rang: int, liens: list[Lien]) -> bool:
    jeton, avant = jetons[rang], jetons[rang - 1].mot if rang else ""
    suivants = [suivant.mot for suivant in jetons[rang + 1 : rang + 3]]
    # `À Nantes` is neither the verb `a` nor its participle.
    propre = jeton.brut[0].isupper() or (avant == "a" and jetons[rang - 1].accentue)
    if propre or any(lien.couvre(rang) and lien.cout < 0.35 for lien in liens):
        return False
    # What the subject does to the figure, unlike `ont été assurés`, picks no rows.
    participe = re.search(r"(é|ée|és|ées|ent|ons|ed|ing)$", jeton.brut.lower())
    conjugue = participe or avant in ("we", "on") or jeton.mot[-1] in "iuste"
    agit = conjugue and avant in liste("sujets")
    inverse = rang and "".join(suivants) in ("on", "nous", "ton")
    # In `chauffés au fioul`, the value is the filter, and the verb only leads to it.
    valeur = any(a.est("valeur") and a.cout < 0.1 and 1 < a.debut - rang <= 3 for a in liens)
    introduit = participe and valeur and "".join(suivants[:1]) in liste("prepositions")
    # `Quel technicien suit le plus d'appareils`: what is compared comes after the verb.
    sujet = any(a.est("axe", "qui") and a.fin == rang for a in liens)
    classe = sujet and any(a.est("max", "min") and a.debut == rang + 1 for a in liens)
    return bool(agit or inverse or introduit or classe)
