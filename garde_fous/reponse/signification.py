"""What a column's name means, through the business lexicon: `spent` names a column `depenses`."""

from functools import lru_cache

from data.catalogue.lexique import concept, unites
from data.catalogue.mots import LIAISONS, mots_de
from garde_fous.reponse import vocabulaire as mots
from garde_fous.reponse.tableau import ColonneDuResultat

_SANS_SENS = {"a", "au", "en", "et", "par", "in", "is", "on", "per", "by", "to", "total", "nombre"}
_OPPOSES = "ht:ttc brut:net prevu:realise debit:credit gagne:perdu entree:sortie femme:homme"
_CIBLES = {"budget", "objectif", "prevu"}
_BONS = {"ca", "marge", "reussite", "ponctuel", "conforme", "conversion", "occupation", "note"}
_BONS |= {"respect", "satisfaction", "presence"}
_MAUVAIS = {"delai", "retard", "rebut", "defaut", "absence", "erreur", "impaye", "echec", "retour"}
_MAUVAIS |= {"annulation", "resiliation", "fraude", "endommage", "noshow", "abandon", "attente"}


@lru_cache(maxsize=8192)
def cles(texte: str, *, nom: bool = False) -> frozenset[str]:
    """What its words mean. Only a `nom` holds abbreviations."""
    termes = mots_de(texte.replace("_", " "))
    return frozenset(
        cle
        for unite in unites(termes, nom=nom)
        if unite.fin > unite.debut + 1 or termes[unite.debut] not in LIAISONS | _SANS_SENS
        if termes[unite.debut].isalpha()
        for cle in unite.cles
    )


def concepts(cles_lues: frozenset[str], nature: str = "") -> set[str]:
    trouves = {cle[2:] for cle in cles_lues if cle.startswith("c:")}
    return {nom for nom in trouves if nature in ("", concept(nom).nature)}


def noms(colonne: ColonneDuResultat) -> frozenset[str]:
    """Those of its name, of what it reads and of the values that it keeps."""
    gardees = (*colonne.filtres.valeurs.values(), *colonne.tableau.requete.filtres.valeurs.values())
    textes = [colonne.nom, *colonne.formule.colonnes_lues, *(v for liste in gardees for v in liste)]
    return frozenset[str]().union(*(cles(texte, nom=True) for texte in textes))


def est_une_cible(colonne: ColonneDuResultat) -> bool:
    return bool(concepts(cles(colonne.nom, nom=True)) & _CIBLES)


def sens_favorable(colonne: ColonneDuResultat) -> int:
    """1 if more of it is better, -1 if less is, 0 if its name does not say."""
    siens = concepts(cles(colonne.nom, nom=True))
    return bool(siens & _BONS) - bool(siens & _MAUVAIS)


def contraire(dit: str, colonne: ColonneDuResultat) -> bool:
    """`en retard` or `pas à l'heure` for a punctuality rate."""
    if mots.PRIVATIF.search(colonne.tableau.execution.requete.lower().replace("_", " ")):
        return False
    if nie := mots.PRIVATIF.search(dit):
        return bool(cles(" ".join(dit[nie.end() :].split()[:2])) & cles(colonne.nom, nom=True))
    propres = concepts(noms(colonne))
    dits = concepts(cles(dit).difference(*(cles(axe.nom) for axe in colonne.tableau.axes)))
    paires = [paire for a in dits - propres for b in propres - dits for paire in ((a, b), (b, a))]
    return any(a in concept(b).contraires or f"{a}:{b}" in _OPPOSES.split() for a, b in paires)
