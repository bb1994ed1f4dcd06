"""The table that a question is about, the figures that it holds, and what kind each one is."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import TypeVar

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.indicateurs.libelles import Libelles
from agent.indicateurs.typage import fonction_naturelle
from agent.lecteur.lien import Lien
from agent.lecteur.notions import document_de, restes_dus
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue import Catalogue, Mesure
from data.catalogue.lexique import concepts_de
from data.catalogue.montants import est_de_l_argent

_MONNAIES = ("€", "$", "£", "k€", "CHF")
_PERSONNEL = {"salarie", "effectif", "salaire"}
Noeud = TypeVar("Noeud", bound=x.Expression)


def table_centrale(connaissance: Connaissance, tables: Iterable[str], *, sauf: str = "") -> str:
    """Of those whose rows lead to all of `tables`, the likeliest to hold what happened."""
    catalogue, graphe, voulues = connaissance.catalogue, connaissance.graphe, {*tables} - {""}
    defaut = catalogue.mesures.get(catalogue.mesure_par_defaut)
    datees = {mesure.table for mesure in catalogue.mesures.values() if mesure.date}
    chiffrees = {axe.table for axe in catalogue.axes.values() if axe.montant}

    def eloignement(table: str) -> tuple[object, ...]:
        distance = sum(graphe.distance(table, autre) for autre in voulues)
        ecrite = bool(defaut and defaut.table == table and not voulues)
        lignes = connaissance.profil(table).lignes
        return not ecrite, table not in datees, distance, table not in chiffrees, -lignes

    candidates = [
        table
        for table in dict.fromkeys(mesure.table for mesure in catalogue.mesures.values())
        if table != sauf and all(graphe.mene_a_une_ligne(table, autre) for autre in voulues)
    ]
    return min(candidates, key=eloignement, default="")


def lignes_de(phrase: Phrase, table: str) -> x.Nom:
    if not (nom := phrase.catalogue.decompte(table)):
        raise Impasse
    return x.Nom(nom)


def decompte(phrase: Phrase, table: str) -> x.Expression:
    """Where lines make up invoices, it is invoices that one counts."""
    lignes, document = lignes_de(phrase, table), document_de(phrase.connaissance, table)
    return x.Agregat("compte", lignes, document) if document else releves(phrase, table)


def releves(phrase: Phrase, table: str) -> x.Expression:
    """Its rows. If they sum up a month each, what they count may be meant instead."""
    lignes, axes = lignes_de(phrase, table), phrase.axes_dans(table).values()
    numerotees = any((axe.entite and axe.colonne) or axe.role == "document" for axe in axes)
    dates = (axe for axe in axes if axe.temporel)
    mensuelles = any(a.precision == "mois" or "semaine" in concepts_de(a.colonne) for a in dates)
    dits = (phrase.axe(a).colonne for a in phrase.liens if a.nom in phrase.catalogue.axes)
    if numerotees or not mensuelles or "statut" in concepts_de(" ; ".join(dits)):
        return lignes
    options = [(0.15, x.Nom(nom)) for nom in de_role(phrase, table, "quantite")[:2]]
    return phrase.supposer(*options, (0.16 * bool(options), lignes))


def est_du_personnel(phrase: Phrase, table: str) -> bool:
    entite = phrase.catalogue.axes.get(phrase.catalogue.entite(table) or "")
    return bool(entite and concepts_de(f"{table} {entite.cle or entite.colonne}") & _PERSONNEL)


def est_comptable(phrase: Phrase, table: str) -> bool:
    """In a ledger, a statement or a budget, `énergie` is a sum of money and no number of rows."""
    montants = (phrase.catalogue.mesures[nom].colonne for nom in de_role(phrase, table, "montant"))
    sens, entite = concepts_de(" ; ".join(montants)), phrase.catalogue.entite(table)
    numerotees = bool(entite and phrase.catalogue.axes[entite].colonne)
    return {"debit", "credit"} <= sens or ({"budget", "realise"} <= sens and not numerotees)


def chiffre_sous_entendu(phrase: Phrase, table: str) -> x.Expression:
    comptes = any(map(phrase.est_une_ligne, phrase.liens)) or not est_comptable(phrase, table)
    return decompte(phrase, table) if comptes else montant(phrase, table)


def est_monetaire(mesure: Mesure | None) -> bool:
    return bool(mesure and (est_de_l_argent(mesure) or mesure.unite in _MONNAIES))


def mesures_principales(catalogue: Catalogue) -> set[str]:
    """The source's default one, and the main amount of each table."""
    return {axe.montant for axe in catalogue.axes.values()} | {catalogue.mesure_par_defaut}


def montant(phrase: Phrase, table: str) -> x.Expression:
    """The sum of money that the question does not name. The less it stands out, the more doubt."""
    catalogue, graphe = phrase.catalogue, phrase.graphe
    defaut = catalogue.mesures.get(catalogue.mesure_par_defaut)
    if defaut and graphe.mene_a_une_ligne(defaut.table, table):
        return x.Nom(catalogue.mesure_par_defaut)
    principaux = {axe.montant for axe in catalogue.axes.values()}
    siens = _montants_dus(phrase, table) or _montants_des_filtres(phrase, table)
    # What was billed or earned is no cost.
    recette = any(concepts_de(jeton.mot) & {"facturer", "rapporte"} for jeton in phrase.jetons)
    couts = (catalogue.mesures[nom].defavorable for nom in principaux if nom in catalogue.mesures)
    phrase.douter(0.2 * (recette and all(couts)), "suppose")
    doutes = dict.fromkeys(principaux, 0.02 + 0.1 * bool(siens)) | dict.fromkeys(siens, 0.03)
    options = [
        (doutes.get(nom, 0.24) + 0.03 * graphe.distance(mesure.table, table), x.Nom(nom))
        for nom, mesure in catalogue.mesures.items()
        if est_monetaire(mesure) and graphe.mene_a_une_ligne(mesure.table, table)
    ]
    return phrase.supposer(*sorted(options, key=lambda option: option[0])[:4])


def lignes_retenues(phrase: Phrase, table: str) -> list[list[bool]]:
    """For each value that the question names, which rows of the sample have it."""
    profil, axes = phrase.connaissance.profil(table), phrase.catalogue.axes
    return [
        [str(c) in parmi.valeurs for c in profil[axes[parmi.axe].colonne].echantillon]
        for parmi in (lien.cible.formule for lien in phrase.liens if lien.table == table)
        if isinstance(parmi, x.Parmi) and parmi.axe in axes
    ]


def est_negative(phrase: Phrase, mesure: Mesure) -> bool:
    """On all the rows that some value of the question picks."""
    cellules = phrase.echantillon(mesure) if mesure.colonne else ()
    return any(
        (siennes := [c for c in compress(cellules, lignes) if c]) and max(siennes) < 0
        for lignes in lignes_retenues(phrase, mesure.table)
    )


def _montants_dus(phrase: Phrase, table: str) -> list[str]:
    """The biggest debtor is the one who owes the most."""
    dits = phrase.concepts_mot_a_mot()
    return restes_dus(phrase.connaissance, table) if dits & {"debiteur", "impaye", "retard"} else []


def _montants_des_filtres(phrase: Phrase, table: str) -> list[str]:
    """`Le montant des litiges` may be a column that only the disputed rows fill."""
    retenues, mesures = lignes_retenues(phrase, table), phrase.catalogue.mesures
    noms = de_role(phrase, table, "montant")
    cellules = {nom: [c or None for c in phrase.echantillon(mesures[nom])] for nom in noms}
    # Of `Encaissement` and `Décaissement`, bank charges fill only one.
    remplis = [n for n in noms if all(any(compress(cellules[n], lignes)) for lignes in retenues)]
    if len(remplis) == 1 < len(noms):
        return remplis
    return [n for n in noms if any(vont_ensemble(lignes, cellules[n]) for lignes in retenues)]


def vont_ensemble(retenues: Sequence[bool], cellules: Sequence[object]) -> bool:
    """Whether those rows have a cell, and most others none."""
    paires = [*zip(retenues, cellules, strict=False)]
    avec = [cellule is not None for retenue, cellule in paires if retenue]
    sans = [cellule is None for retenue, cellule in paires if not retenue]
    return bool(avec and sans) and sum(avec) > 0.95 * len(avec) and sum(sans) > 0.5 * len(sans)


def de_role(phrase: Phrase, table: str, *roles: str) -> list[str]:
    return [n for n, m in phrase.catalogue.mesures.items() if m.table == table and m.role in roles]


def est_un_motif(phrase: Phrase, lien: Lien) -> bool:
    return "motif" in concepts_de(phrase.axe(lien).colonne)


def mesures_lues(phrase: Phrase, formules: Iterable[x.Expression]) -> list[Mesure]:
    """The first that each one reads."""
    return [*filter(None, map(phrase.mesure_de, formules))]


def noeuds(sorte: type[Noeud], *formules: x.Expression) -> list[Noeud]:
    return [n for formule in formules for n in formule.parcourir() if isinstance(n, sorte)]


def unite_de(phrase: Phrase, formule: x.Expression) -> str:
    return Libelles(phrase.connaissance).unite(formule)


def s_additionne(phrase: Phrase, formule: x.Expression) -> bool:
    match formule:
        case x.Nom(nom) if mesure := phrase.catalogue.mesures.get(nom):
            naturelle = fonction_naturelle(phrase.connaissance, mesure)
            return naturelle in ("somme", "compte", "distincts")
        case x.Operation("+" | "-", gauche, droite):
            return s_additionne(phrase, gauche) and s_additionne(phrase, droite)
        case x.Si(valeur) | x.Selon(valeur):
            return s_additionne(phrase, valeur)
    return isinstance(formule, x.Agregat) and formule.fonction in ("somme", "compte")


def est_un_decompte(phrase: Phrase, formule: x.Expression) -> bool:
    match formule:
        case x.Nom(nom) if mesure := phrase.catalogue.mesures.get(nom):
            return fonction_naturelle(phrase.connaissance, mesure) in ("compte", "distincts")
        case x.Si(valeur) | x.Selon(valeur):
            return est_un_decompte(phrase, valeur)
    return isinstance(formule, x.Agregat) and formule.fonction == "compte"
