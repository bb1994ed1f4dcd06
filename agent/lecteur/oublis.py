"""What it costs for a question to leave out each word of a name."""

from collections.abc import Sequence

from agent.lecteur.grammaire import liste
from agent.lecteur.lien import Cible
from data.catalogue.lexique import concepts_de, natures_de
from data.catalogue.mots import LIAISONS, mots_de

Sens = frozenset[str]
CHIFFRES = {"montants", "niveaux", "quantites", "durees", "notes"}
UNITES = {"heure", "jour", "minute", "seconde", "kwh", "m3", "litre", "tonne", "poids"}
UNITES |= {"distance", "surface"}
# By the nature of the word's concept.
_OUBLIS = {"generiques": 0.02, "calendrier": 0.07, "qualificatifs": 0.12}
_OUBLI, _OUBLI_INCONNU, _OUBLI_D_UNITE, _OUBLI_DANS_UNE_VALEUR = 0.16, 0.1, 0.03, 0.1
_OUBLI_D_UNE_NUANCE = 0.045
_TETES = {"mesure": {*CHIFFRES, "prix", "ratios"}, "axe": {"categories"}}
_ANNONCES = {"taux", "duree", "ca", "cout", "note", "quantite"}
# Words that make a column another thing than its head alone says.
_DISTINCTIFS = {"qualificatifs", "etats"}
_AUTRE_CHOSE = {"numero", "paiement", "unitaire", "seuil", "modification", "naissance"}


def oublis_de(
    texte: str, sens: Sequence[Sens], cible: Cible, sujets: Sens, *, code: bool
) -> tuple[float, ...]:
    """`sujets` go without saying. A `code` has a label, which is what its noun alone asks for."""
    mots = mots_de(texte)
    # A figure's header ends with its unit, in brackets.
    unite = len(mots_de(texte.partition("(")[0])) if cible.sens == "mesure" else len(mots)

    def cout(rang: int, concepts: Sens) -> float:
        if code and "numero" in concepts:
            return 2 * _OUBLI
        entendu = concepts & sujets or 0 < unite <= rang
        return min(_oubli(mots, rang, concepts, cible), _OUBLI_D_UNITE if entendu else 1)

    return tuple(cout(rang, concepts) for rang, concepts in enumerate(sens))


def autour_de_la_tete(
    sens: Sequence[Sens], oublis: Sequence[float], cible: Cible
) -> tuple[int, tuple[float, ...]]:
    """The bits of the words that say what a column is, and the costs once one of them is said.

    `Coût denrées` is a cost and `Ship Country` a country, but `Budget CA` is no revenue.
    """
    voulues = _TETES.get(cible.sens, set())
    tete = next((natures_de(s) & voulues for s in sens if natures_de(s) & voulues), set())
    # In `Note convives`, the second figure is only whose mark it is.
    rivales = (tete | {"montants", "prix", "taux"}) if cible.sens == "mesure" else voulues

    def nuance(concepts: Sens) -> bool:
        mesuree = cible.sens == "mesure" and concepts & {"duree", "note", "realise"}
        lieu = concepts & {"origine", "destination"}
        neutre = mesuree or lieu or not natures_de(concepts) & {*rivales, *_DISTINCTIFS}
        return bool(neutre and not concepts & _AUTRE_CHOSE)

    tetes = sum(1 << rang for rang, s in enumerate(sens) if natures_de(s) & tete)
    mots = zip(sens, oublis, strict=True)
    return tetes, tuple(min(cout, _OUBLI_D_UNE_NUANCE) if nuance(s) else cout for s, cout in mots)


def _oubli(mots: Sequence[str], rang: int, sens: Sens, cible: Cible) -> float:
    mot, dernier = mots[rang], rang == len(mots) - 1
    if not rang and len(mots) > 1 and (mot == "en" or (sens & UNITES and len(mot) == 1)):
        # `En vente` is no sale, and `H. facturées` no invoice.
        return _OUBLI_D_UNE_NUANCE if cible.sens == "valeur" and not cible.vague else _OUBLI
    if rang and dernier and sens & {"entree", "sortie"} and cible.sens == "mesure":
        return _OUBLI_INCONNU
    liaison = (mot in LIAISONS and not sens) if dernier else mot in liste("entre_les_mots")
    if liaison and len(mots) > 1 and not (mot == "a" and mots[-1].isdigit()):
        return 0
    if cible.sens == "valeur" and cible.formule is not None and not cible.vague:
        return _OUBLI_DANS_UNE_VALEUR
    if mot == "%" and "tva" in concepts_de(" ".join(mots)):
        return _OUBLI  # `TVA` is an amount before it is a rate.
    if (
        (rang and sens & UNITES)
        or not mot.isalpha()
        or len(mot) == 1
        or mot in liste("formes_d_un_entete")
    ):
        return _OUBLI_D_UNITE / 2
    # In `Pays client` or `Type contrat`, the rest of the name only makes it more precise.
    if "type" in sens or (cible.sens != "mesure" and rang and "entites" in natures_de(sens)):
        return _OUBLIS["calendrier"]
    return _selon_le_sens(mots, rang, sens, mesure=cible.sens == "mesure")


def _selon_le_sens(mots: Sequence[str], rang: int, sens: Sens, *, mesure: bool) -> float:
    entete = concepts_de(" ".join(mots))
    if mesure and sens & {"objectif", "budget", "precedent"}:
        return 2 * _OUBLI
    if "net" in sens and entete & {"poids", "ht"}:
        return _OUBLI_D_UNITE / 3
    if "quantite" in sens and "stock" in entete:
        return _OUBLI_D_UNITE
    if sens & {"brut", "net", "annuel", "mensuel", "journalier", "moyen"}:
        return _OUBLI_D_UNE_NUANCE
    # `Ponctualité` says enough of `Tx ponctualité`, but `TVA` is an amount before it is a rate.
    tarif = "taux" in sens and "montants" in natures_de(entete)
    if mesure and not rang and sens & _ANNONCES and not tarif:
        return _OUBLIS["calendrier"]
    if "cout" in sens and {"ht", "ttc"} & {*mots}:
        return _OUBLI_INCONNU
    return min((_OUBLIS.get(nature, _OUBLI) for nature in natures_de(sens)), default=_OUBLI_INCONNU)
