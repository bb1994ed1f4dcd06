"""The table that a question is about, and what it counts or adds up when it does not say."""

from collections.abc import Iterable, Sequence
from itertools import compress

from agent.connaissance import Connaissance
from agent.indicateurs import expressions as x
from agent.indicateurs.typage import fonction_naturelle
from agent.lecteur.notions import document_de
from agent.lecteur.phrase import Impasse, Phrase
from data.catalogue import Mesure
from data.catalogue.lexique import concepts_de
from data.catalogue.montants import est_de_l_argent

_MONNAIES = ("€", "$", "£", "k€", "CHF")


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
    lignes, axes = (
        lignes_de(phrase, table),
        [a for a in phrase.catalogue.axes.values() if a.table == table],
    )
    numerotees = any((axe.entite and axe.colonne) or axe.role == "document" for axe in axes)
    mensuelles = any(
        axe.temporel and (axe.precision == "mois" or "semaine" in concepts_de(axe.colonne))
        for axe in axes
    )
    dits = (phrase.axe(a).colonne for a in phrase.liens if a.nom in phrase.catalogue.axes)
    if numerotees or not mensuelles or "statut" in concepts_de(" ; ".join(dits)):
        return lignes
    options = [(0.15, x.Nom(nom)) for nom in de_role(phrase, table, "quantite")[:2]]
    return phrase.choisir(*options, (0.16 * bool(options), lignes), doute="suppose")


def est_monetaire(mesure: Mesure | None) -> bool:
    return bool(mesure and (est_de_l_argent(mesure) or mesure.unite in _MONNAIES))


def montant(phrase: Phrase, table: str) -> x.Expression:
    """The sum of money that the question does not name. The less it stands out, the more doubt."""
    catalogue, graphe = phrase.catalogue, phrase.connaissance.graphe
    defaut = catalogue.mesures.get(catalogue.mesure_par_defaut)
    if defaut and graphe.mene_a_une_ligne(defaut.table, table):
        return x.Nom(catalogue.mesure_par_defaut)
    principaux = {axe.montant for axe in catalogue.axes.values()}
    siens = _montants_des_filtres(phrase, table)
    # What was billed or earned is no cost.
    recette = any(concepts_de(jeton.mot) & {"facturer", "rapporte"} for jeton in phrase.jetons)
    couts = (catalogue.mesures[nom].defavorable for nom in principaux if nom in catalogue.mesures)
    phrase.douter(0.2 * (recette and all(couts)), "suppose")
    options = [
        (
            (0.03 if nom in siens else 0.02 + 0.1 * bool(siens) if nom in principaux else 0.24)
            + 0.03 * graphe.distance(mesure.table, table),
            x.Nom(nom),
        )
        for nom, mesure in catalogue.mesures.items()
        if est_monetaire(mesure) and graphe.mene_a_une_ligne(mesure.table, table)
    ]
    return phrase.choisir(*sorted(options, key=lambda option: option[0])[:4], doute="suppose")


def lignes_retenues(phrase: Phrase, table: str) -> list[list[bool]]:
    """For each value that the question names, which rows of the sample have it."""
    profil, axes = phrase.connaissance.profil(table), phrase.catalogue.axes
    return [
        [str(c) in parmi.valeurs for c in profil[axes[parmi.axe].colonne].echantillon]
        for parmi in (lien.cible.formule for lien in phrase.liens if lien.table == table)
        if isinstance(parmi, x.Parmi) and parmi.axe in axes
    ]


def _montants_des_filtres(phrase: Phrase, table: str) -> list[str]:
    """`Le montant des litiges` may be a column that only the disputed rows fill."""
    profil, retenues = phrase.connaissance.profil(table), lignes_retenues(phrase, table)
    montants = {
        nom: [c or None for c in profil[phrase.catalogue.mesures[nom].colonne].echantillon]
        for nom in de_role(phrase, table, "montant")
    }
    # Of `Encaissement` and `Décaissement`, bank charges fill only one.
    remplis = [
        nom
        for nom, cellules in montants.items()
        if all(any(compress(cellules, lignes)) for lignes in retenues)
    ]
    if len(remplis) == 1 < len(montants):
        return remplis
    return [
        n for n, cellules in montants.items() if any(vont_ensemble(r, cellules) for r in retenues)
    ]


def vont_ensemble(retenues: Sequence[bool], cellules: Sequence[object]) -> bool:
    """Whether those rows have a cell, and most others none."""
    paires = [*zip(retenues, cellules, strict=False)]
    avec = [cellule is not None for retenue, cellule in paires if retenue]
    sans = [cellule is None for retenue, cellule in paires if not retenue]
    return bool(avec and sans) and sum(avec) > 0.95 * len(avec) and sum(sans) > 0.5 * len(sans)


def de_role(phrase: Phrase, table: str, *roles: str) -> list[str]:
    return [n for n, m in phrase.catalogue.mesures.items() if m.table == table and m.role in roles]


def est_du_temps(mesure: Mesure) -> bool:
    temps = {"heure", "jour", "minute", "nuit", "arret", "absence", "anciennete"}
    return mesure.role == "duree" or (
        mesure.role in ("quantite", "note") and bool(concepts_de(mesure.colonne) & temps)
    )


def durees_de(phrase: Phrase, table: str) -> list[str]:
    return [
        nom for nom, m in phrase.catalogue.mesures.items() if m.table == table and est_du_temps(m)
    ]


def parmi_les_durees(phrase: Phrase, table: str) -> list[tuple[float, str]]:
    """With what it costs to assume each one. Time is that spent, sooner than that planned."""
    noms = durees_de(phrase, table)
    sens = {nom: concepts_de(phrase.catalogue.mesures[nom].colonne) for nom in noms}
    prevues = [n for n in noms if sens[n] & {"prevu", "budget", "standard", "objectif"}]
    # A `délai` runs between two dates sooner than it is a time of work, or a lateness.
    delai = any("delai" in concepts_de(jeton.mot) for jeton in phrase.jetons)
    return [
        (
            0.25
            if nom in prevues
            else 0.05 * (len(noms) - len(prevues) - 1)
            + 0.12 * (delai and not sens[nom] & {"delai", "attente", "reponse"}),
            nom,
        )
        for nom in noms
    ]


def mesure_de(phrase: Phrase, formule: x.Expression) -> Mesure | None:
    """The first measure that it reads."""
    return next(filter(None, map(phrase.catalogue.mesures.get, x.noms_lus(formule))), None)


def s_additionne(phrase: Phrase, formule: x.Expression) -> bool:
    match formule:
        case x.Nom(nom) if mesure := phrase.catalogue.mesures.get(nom):
            return fonction_naturelle(phrase.connaissance, mesure) in (
                "somme",
                "compte",
                "distincts",
            )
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
