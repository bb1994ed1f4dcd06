"""Everything in a source that a question can name, gathered into indexes."""

from collections.abc import Iterator

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.lecteur.index import Index
from agent.lecteur.lien import Cible
from agent.lecteur.notions import notions
from agent.lecteur.oublis import CHIFFRES
from data.catalogue import Axe, Mesure
from data.catalogue.lexique import concept, concepts_de, natures_de
from data.catalogue.modele import Terme
from data.catalogue.mots import cle_de, developper
from data.catalogue.roles import MESURES, OUI
from data.texte import plier

# Past this, values are names and codes: they have no word families, and stemming them is slow.
_VALEURS_FLECHIES = 60
_NEUTRES = frozenset({"libelle", "numero"})
_INDICE, _VERBE, _CHOSE = 0.04, 0.06, 0.14
_CHOSES = ("dossier", "opération", "transaction", "affaire", "job", "case", "matter", "deal")


def index_des_noms(connaissance: Connaissance) -> Index:
    return connaissance.retenir("noms", lambda: _noms(connaissance))


def index_des_valeurs(connaissance: Connaissance) -> Index:
    return connaissance.retenir("valeurs", lambda: _valeurs(connaissance))


def _phrases(motifs: list[str]) -> Iterator[str]:
    return (phrase for motif in motifs for phrase in developper(motif))


def _noms(connaissance: Connaissance) -> Index:
    index, catalogue = Index(), connaissance.catalogue
    lignes = (a for a in catalogue.axes.values() if a.role == "document" or (a.entite and a.role))
    titres = (nom for axe in lignes for nom in (axe.libelle.fr, *axe.indices.tous()))
    sujets = concepts_de(" ; ".join(titres))
    if len(connaissance.tables) <= 3:
        index.sujets = frozenset(nom for nom in sujets if concept(nom).nature == "entites")
    # Where no amount is before tax, none needs to say that it is after.
    if not any("ht" in concepts_de(mesure.colonne) for mesure in catalogue.mesures.values()):
        index.sujets |= {"ttc"}
    for nom, mesure in catalogue.mesures.items():
        _mesure(index, nom, mesure, catalogue.mesures.get(catalogue.mesure_par_defaut))
    for nom, axe in catalogue.axes.items():
        _axe(index, nom, axe, connaissance)
    for texte, cible, doute in notions(connaissance, index):
        index.ajouter(texte, cible, doute=doute, reversible=cible.sens == "valeur")
    for masque in catalogue.masques:
        cible = Cible("masque", masque.colonne, masque.table)
        index.ajouter(masque.colonne, cible)
        for phrase in _phrases([masque.colonne, *masque.noms()]):
            index.ajouter(phrase, cible, entier=phrase != masque.colonne, familles=False)
    for nom, absent in catalogue.absents.items():
        for phrase in _phrases(absent.synonymes.tous() or [nom]):
            index.ajouter(phrase, Cible("absent", nom), familles=False)
    for phrase in _phrases(catalogue.mots_neutres.tous()):
        index.ajouter(phrase, Cible("petit"), familles=False)
    return index


def _ecrits(terme: Terme, entete: str) -> Iterator[str]:
    return (phrase for phrase in _phrases(terme.noms()) if plier(phrase) != plier(entete))


def _mesure(index: Index, nom: str, mesure: Mesure, defaut: Mesure | None) -> None:
    cible = Cible("mesure", nom, mesure.table, x.Nom(nom))
    if mesure.colonne:
        index.ajouter(mesure.colonne, cible, entier=False)
    for phrase in _ecrits(mesure, mesure.colonne):
        # `nombre de clients` is read word by word, so that it can count those of a period.
        if mesure.expression != "COUNT(*)" or mesure.description or mesure.synonymes.tous():
            entier = not mesure.variantes or bool(mesure.colonne) or phrase != mesure.libelle.fr
            index.ajouter(phrase, cible, entier=entier)
    vague = Cible("mesure", nom, mesure.table, x.Nom(nom), vague=True)
    for phrase in _phrases(mesure.indices.tous()):
        # `Ventes`, said of two measures, is the source's default one.
        partage = defaut and defaut is not mesure and phrase in _phrases(defaut.indices.tous())
        index.ajouter(phrase, vague, doute=_INDICE + 0.1 * bool(partage))
    for phrase in _phrases(mesure.verbes.tous()):
        index.ajouter(phrase, vague, doute=_VERBE, familles=False)


def condition_du_drapeau(connaissance: Connaissance, nom: str) -> x.Parmi:
    axe = connaissance.catalogue.axes[nom]
    vraies = [valeur for valeur in connaissance.vu(axe).valeurs if plier(valeur).strip() in OUI]
    return x.Parmi(nom, tuple(vraies or ["true" if axe.type == "booleen" else "oui"]))


def _axe(index: Index, nom: str, axe: Axe, connaissance: Connaissance) -> None:
    cibles = [Cible("date" if axe.temporel else "axe", nom, axe.table)]
    if axe.role == "drapeau" or axe.type == "booleen":
        condition = condition_du_drapeau(connaissance, nom)
        cibles.append(Cible("valeur", nom, axe.table, condition, vague=True))
    # Any table has a `nom` or an `id`: it takes more than that to name its rows.
    entete = axe.colonne if axe.role else ""
    if axe.role in MESURES:
        index.ajouter(axe.colonne, Cible("palier", nom, axe.table), entier=False)
        return
    axes = connaissance.catalogue.axes.values()
    code = any((autre.table, autre.cle) == (axe.table, axe.colonne) for autre in axes)
    doute = 0.02 * axe.entite + 0.05 * code
    for cible in cibles:
        drapeau = cible.sens == "valeur"
        if entete:
            index.ajouter(entete, cible, entier=False, reversible=drapeau, doute=doute, code=code)
        for phrase in _ecrits(axe, entete):
            autre = axe.entite and axe.role and _nomme_autre_chose(phrase, axe, connaissance)
            index.ajouter(phrase, cible, reversible=drapeau, doute=0.2 * bool(autre))
        for phrase in _phrases(axe.indices.tous()):
            index.ajouter(phrase, cible, doute=_INDICE)
        for mot in _CHOSES if _est_un_registre(axe, connaissance) else ():
            index.ajouter(mot, cible, doute=_CHOSE, familles=False)


def _est_un_registre(axe: Axe, connaissance: Connaissance) -> bool:
    """Its rows are numbered events, which a trade calls by many names."""
    catalogue = connaissance.catalogue
    date = any(m.date for m in catalogue.mesures.values() if m.table == axe.table)
    referencee = any(jointure.table_cible == axe.table for jointure in catalogue.jointures)
    personnes = concepts_de(f"{axe.libelle.fr} {axe.colonne}") & {"salarie", "client", "produit"}
    numerotees = axe.role == "document" or (axe.entite and axe.role and axe.colonne)
    return bool(numerotees and date and not referencee and not personnes)


def _nomme_autre_chose(titre: str, lignes: Axe, connaissance: Connaissance) -> bool:
    """In `soldes.csv`, `solde` is the figure, and in `campagnes_par_jour.csv` a column has them."""
    jointures = connaissance.catalogue.jointures
    if any(j.table == lignes.table and cle_de(j.table_cible) == cle_de(titre) for j in jointures):
        return True  # The lines of an order are not orders.
    sens = concepts_de(titre)
    choses = {nom for nom in sens if natures_de(frozenset([nom])) == {"entites"}}
    # Rows that a `Payout ID` numbers are no sellers, even in `seller_payouts.csv`.
    cle = concepts_de(lignes.colonne) - _NEUTRES
    etrangere = not lignes.colonne or (cle and cle.isdisjoint(sens))
    colonnes = (
        concepts_de(axe.colonne) - _NEUTRES
        for axe in connaissance.catalogue.axes.values()
        if axe.table == lignes.table and axe.role == "categorie" and etrangere
    )
    if choses:
        return any(c & choses and c <= sens for c in colonnes)
    mesures = connaissance.catalogue.mesures.values()
    chiffree = any(concepts_de(m.colonne) & sens for m in mesures if m.table == lignes.table)
    return bool(natures_de(sens) & (CHIFFRES if chiffree else CHIFFRES - {"quantites"}))


def _valeurs(connaissance: Connaissance) -> Index:
    index = Index()
    for nom, axe in connaissance.catalogue.axes.items():
        if axe.temporel or axe.role == "drapeau" or axe.type == "booleen":
            continue
        variantes = {autre for autres in axe.graphies.values() for autre in autres}
        valeurs = [v for v in connaissance.vu(axe).valeurs if v not in variantes]
        nombreuses = len(valeurs) > _VALEURS_FLECHIES
        entier = axe.role in ("texte", "document") or (axe.role == "identifiant" and not axe.cle)
        doute = 0.25 * (axe.role == "texte") + 0.03 * nombreuses
        for valeur in valeurs if axe.type == "texte" else ():
            cible = Cible("valeur", nom, axe.table, x.Parmi(nom, (valeur,)))
            index.ajouter(valeur, cible, entier=entier, familles=not nombreuses, doute=doute)
        for valeur, terme in axe.valeurs.items():
            if valeurs and axe.type == "texte" and valeur not in valeurs:
                continue
            for phrase in _phrases([valeur, *terme.noms()]):
                index.ajouter(phrase, Cible("valeur", nom, axe.table, x.Parmi(nom, (valeur,))))
    return index
