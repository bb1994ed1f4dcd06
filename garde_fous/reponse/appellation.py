"""Whether the words that go with a figure name something else more closely than its own cell.

Words are compared through the business lexicon, so `spent` names a column `depenses`.
"""

import re
from functools import lru_cache

from data.catalogue.lexique import concept, unites
from data.catalogue.mots import LIAISONS, mots_de
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.nombres import NombreEcrit
from garde_fous.reponse.tableau import ColonneDuResultat, ResultatLu

_SANS_SENS = {"a", "au", "en", "et", "par", "in", "is", "on", "per", "by", "to", "total", "nombre"}
_GENERIQUES = {"c:montant", "c:nombre", "c:eur", "c:numero", "c:date", "c:moyen", "c:taux"}
_OPPOSES = "ht:ttc brut:net prevu:realise debit:credit gagne:perdu entree:sortie femme:homme"
_PASSE_PARTOUT = {"realise", "ecart", "reste"}
_PROCHE = 0.7


@lru_cache(maxsize=8192)
def cles(texte: str, *, nom: bool = False) -> frozenset[str]:
    """What its words mean. Only a `nom` holds abbreviations."""
    termes = mots_de(texte.replace("_", " "))
    return frozenset(
        cle
        for unite in unites(termes, nom=nom)
        if unite.fin > unite.debut + 1 or termes[unite.debut] not in LIAISONS | _SANS_SENS
        if termes[unite.debut].isalpha() and _GENERIQUES.isdisjoint(unite.cles)
        for cle in unite.cles
    )


def noms(colonne: ColonneDuResultat) -> frozenset[str]:
    """Those of its name, of what it reads and of the values that it keeps."""
    gardees = (*colonne.filtres.valeurs.values(), *colonne.tableau.requete.filtres.valeurs.values())
    textes = [colonne.nom, *colonne.formule.colonnes_lues, *(v for liste in gardees for v in liste)]
    return frozenset[str]().union(*(cles(texte, nom=True) for texte in textes))


def mal_nommee(
    nombre: NombreEcrit, avant: str, apres: str, colonne: ColonneDuResultat, lus: list[ResultatLu]
) -> bool:
    """`avant` and `apres` are the words that belong to this figure and to no other."""
    dits, siens = cles(avant) | cles(apres), noms(colonne)
    voisins = dits | {f"c:{nom}" for nom in _proches(_concepts(dits, "verbes"))}
    for rivale in (c for tableau in lus for c in tableau.du_genre("mesure")):
        if _comparables(nombre, colonne, rivale) and voisins & noms(rivale) - siens:
            # `170 samples were rejected` names the whole too, but is about the part.
            tout = _est_une_partie(rivale, colonne) and not rivale.formule.sans_somme
            sienne = voisins & siens - noms(rivale) or _est_une_partie(colonne, rivale)
            if not (mots.BASE.search(avant) if tout else sienne):
                return True
    return _contraire(f"{avant} {apres}", dits, colonne) or _autre_chose(nombre, dits, colonne)


def autre_agregat(dit: str, sien: str) -> bool:
    """An average told as a total or as an extreme, or the other way round."""
    dits, siens = ({mot.lastgroup for mot in mots.AGREGAT.finditer(t)} for t in (dit, sien))
    return bool(dits and siens) and dits.isdisjoint(siens)


def _comparables(nombre: NombreEcrit, a: ColonneDuResultat, b: ColonneDuResultat) -> bool:
    if nombre.unite == "monnaie" and (b.decompte or _concepts(noms(b), "quantites")):
        return False
    ensemble = a.tableau is b.tableau or a.tableau.total == b.tableau.total == 1
    memes = (a.unite, a.unite_de_mesure) == (b.unite, b.unite_de_mesure)
    return bool(b.nombres) and ensemble and memes and a.formule.quotient == b.formule.quotient


def _est_une_partie(partie: ColonneDuResultat, tout: ColonneDuResultat) -> bool:
    entiers = dict(tout.nombres if tout.decompte and not tout.formule.conditions else ())
    return all(isinstance(n, int) and n <= entiers.get(ligne, -1) for ligne, n in partie.nombres)


def _concepts(cles_lues: frozenset[str], nature: str = "") -> set[str]:
    trouves = {cle[2:] for cle in cles_lues if cle.startswith("c:")}
    return {nom for nom in trouves if nature in ("", concept(nom).nature)}


def _proches(concepts: set[str]) -> set[str]:
    return {p for nom in concepts for p, force in concept(nom).proches.items() if force >= _PROCHE}


def _contraire(dit: str, dits: frozenset[str], colonne: ColonneDuResultat) -> bool:
    """`en retard` or `pas à l'heure` for a punctuality rate."""
    if mots.PRIVATIF.search(colonne.tableau.execution.requete.lower().replace("_", " ")):
        return False
    if nie := mots.PRIVATIF.search(dit):
        return bool(cles(" ".join(dit[nie.end() :].split()[:2])) & cles(colonne.nom, nom=True))
    propres = _concepts(noms(colonne))
    return not _concepts(dits) & propres and any(
        a in concept(b).contraires
        or b in concept(a).contraires
        or re.search(rf"\b({a}:{b}|{b}:{a})\b", _OPPOSES)
        for a in _concepts(dits)
        for b in propres
    )


def _autre_chose(nombre: NombreEcrit, dits: frozenset[str], colonne: ColonneDuResultat) -> bool:
    """A margin where the question and the query only speak of sales; clients for orders."""
    tableau = colonne.tableau
    nature = "montants" if nombre.unite == "monnaie" else "entites"
    if nature == "entites":
        dits = cles(nombre.texte.reste[nombre.fin :][1:].split(" ")[0] * colonne.decompte)
    nommes, siens = _concepts(dits, nature), noms(colonne)
    if not (nommes - _PASSE_PARTOUT - _concepts(siens) and _concepts(siens, nature)):
        return False
    # Of several amounts, the question does not say which one is which.
    seule = nature == "entites" or len(tableau.du_genre("mesure")) == 1
    contexte = [*tableau.preuves.questions[-2:]] * seule + [*tableau.execution.tables]
    connus = _concepts(siens | cles(" ".join(contexte)))
    return not (nommes | _proches(nommes) - {"montant"}) & (connus | _proches(connus))
