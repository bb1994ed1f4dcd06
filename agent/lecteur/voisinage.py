"""The few words of the grammar whose sense hangs on the words around them."""

import re
from collections.abc import Sequence

from agent.lecteur.grammaire import liste, sens_de

_CROISSANCES = ("grow", "grew", "increas", "rising", "progress", "croi", "augment")
# Nouns that look like a word of the grammar once their accents or their plural are gone.
_FAUX_AMIS = {("entre", "entree"), ("entre", "entrees"), ("baisse", "chutes")}
_FAUX_AMIS |= {("argent", "chiffres"), ("petit", "avoirs"), ("petit", "biens")}
# `On a facturé combien ?` asks for a sum.
_SOMMES = ("facture", "facturees", "paye", "coute", "doit", "doivent", "encore")
_APRES_PARTIR = ("le", "bien", "a", "sans", "avec", "chez", "vers")
_AVONS_NOUS_DE = re.compile(r"(avons nous|a t on|ai je|compte t on|comptons nous) (de|d)\b")


def convient(sens: str, cout: float, mots: Sequence[str], debut: int, fin: int) -> bool:
    dit, suivant = " ".join(mots[debut:fin]), "".join(mots[fin : fin + 1])
    avant, niee = {*mots[max(0, debut - 2) : debut]}, bool({"ne", "n"} & {*mots[:debut]})
    if dit.endswith("combien"):
        return _est_ce_combien(sens, mots, debut, fin)
    if dit in ("que", "qu") and mots[fin + 1 : fin + 2] in (["seule"], ["seul"]):
        return sens == "petit"
    if dit in ("que", "qu"):
        restreint = niee and not {"plus", "moins", "pas"} & {*mots[:debut]}
        ordre = mots[0] == "ne" or (not debut and suivant in ("le", "la", "les", "ceux", "celles"))
        return sens == ("suite" if ordre else "exclusif" if restreint else "petit")
    if (decide := _selon_la_phrase(sens, cout, mots, debut, fin)) is not None:
        return decide
    quand = {"quand", "when"} & {*mots} and sens_de(dit).keys() & {"recent", "ancien"}
    if quand or (sens, dit) in _FAUX_AMIS:
        return False
    exclu = {
        ("baisse", "drop"): not debut,
        ("petit", "out"): suivant == "of",
        ("creux", "record"): not avant & liste("sujets"),
        ("part", "part"): suivant in _APRES_PARTIR or suivant == "en",
        **{("creux", part): suivant not in _APRES_PARTIR for part in ("part", "parts")},
        ("petit", "over"): "budget" in mots[fin : fin + 2] or "target" in mots[fin : fin + 2],
        ("<=", "sous"): not {"jours", "heures", "h", "j"} & {*mots[fin : fin + 2]},
        ("parmi", "out of"): avant & {"are", "is", "were", "was", "the"},
        ("petit", "chiffre"): suivant != "d",
        ("petit", "sous"): suivant in ("le", "la", "l", "leur", "son"),
        ("tendance", "suivi"): avant & liste("sujets"),
        ("part", "parts"): suivant not in ("de", "du", "des", "d", "respectives"),
        **{("creux", seul): avant & liste("restrictions") for seul in ("seul", "seule", "single")},
    }
    return not exclu.get((sens, dit)) and (sens != "exclusif" or len(dit) > 3)


def _selon_la_phrase(
    sens: str, cout: float, mots: Sequence[str], debut: int, fin: int
) -> bool | None:
    """None if the rest of the sentence has no bearing on it."""
    dit, avant = " ".join(mots[debut:fin]), {*mots[max(0, debut - 2) : debut]}
    niee = bool({"ne", "n"} & {*mots[:debut]})
    match sens, dit:
        case "max" | "rapide", "fastest" | "le plus vite":
            return (sens == "max") == any(mot.startswith(_CROISSANCES) for mot in mots)
        case "hausse" | "baisse", _ if cout:  # `a perdu entre 2024 et 2025`
            return sum(mot.isdigit() and len(mot) == 4 for mot in mots) > 1
        case "par", _ if cout:  # `saison après saison`
            return mots[debut - 1 : debut] == mots[fin : fin + 1]
        case "moyenne", _ if cout:  # `supérieur à celui du groupe`
            return any(mot.startswith(("superieur", "inferieur", "dess")) for mot in avant)
        case "souvent", _ if dit.startswith(("charge", "acti", "utilise", "demande")):
            return bool(avant & liste("superlatifs"))
        case "petit", "une seule fois" | "un seul" | "une seule":
            return "pas" in mots[:debut]
        case _, "jamais":  # `le plus gros don jamais reçu`
            return (sens == "petit") == (not niee and "plus" in mots[:debut])
        case "vs" | "max" | "min" | "meilleur", _ if dit in liste("comparatifs"):
            # `A-t-on embauché plus en 2026 qu'en 2025`, where nothing is ranked.
            annees = re.search(r"\d{4} (qu|than) (en|in) \d{4}", " ".join(mots[fin:]))
            oppose = bool(annees) and not liste("selections") & {*mots[:3]}
            return (sens == "vs") == oppose
        case "recent" | "ancien", _ if cout:  # `when did we last order`
            return not {"quand", "when"}.isdisjoint(mots)
        case _, "plus" if cout:
            return niee or "mais" in avant
    return None


def _est_ce_combien(sens: str, mots: Sequence[str], debut: int, fin: int) -> bool:
    """`Combien de` and `combien sont` count; `combien a coûté` asks for a sum."""
    suivant, verbe = ("".join(mots[rang : rang + 1]) for rang in (fin, fin + 1))
    if suivant in ("de", "d"):
        return (sens == "compte") != (verbe in ("%", "pourcent"))
    if fin > debut + 1:
        return mots[debut - 1] != "en"  # `il y en a combien`
    if mots[max(0, debut - 3) : debut] == ["en", "a", "eu"]:
        return sens == "compte"
    if _AVONS_NOUS_DE.match(" ".join(mots[fin:])):
        return sens == "compte"
    compte = mots[debut - 1] in ("est", "sommes") or suivant in ("sont", "y", "par", "en", "")
    compte |= (suivant, verbe) == ("ont", "ete")
    compte |= mots[max(0, debut - 2) : debut] == ["en", "a"]
    compte &= not (mots[:2] == ["on", "a"] and suivant == "en")
    if mots[debut - 1] in _SOMMES and suivant in ("en", ""):
        return sens == "combien"
    if mots[debut - 1] == "fait" and suivant in ("en", ""):
        return sens == "combien" or mots[fin + 1 : fin + 2] != ["tout"]
    douteux = suivant == "ont" and not verbe.startswith(("cout", "rapport"))
    douteux |= suivant in ("chaque", "chacun", "chacune")
    return (sens == "compte") == compte or douteux or "reste" in mots[max(0, debut - 2) : debut]
