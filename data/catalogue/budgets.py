"""Which measures have a budget, and where it is: a column, rows of a scenario, another table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from data.catalogue.jointures import Profils
from data.catalogue.lexique import concept, concepts_de
from data.catalogue.modele import Catalogue, Mesure
from data.catalogue.mots import LIAISONS, decouper, mots_de
from data.catalogue.profil import ProfilTable

PREVISIONS = frozenset({"budget", "prevu", "objectif"})
_COUTS = {"cout", "depense", "achat"}
_VERSIONS = {"scenario", "version", "phase"}
_MULTIPLES = {"k": 1000, "K": 1000, "M": 1_000_000}
ANNEE = re.compile(r"(?<!\d)20\d\d(?!\d)")


@dataclass(frozen=True)
class Budget:
    # What tells it from the measure's other budgets: `Budget révisé`, `Forecast`.
    nom: str
    realise: str
    # The measure that holds it, and what turns its unit into that of the actuals.
    mesure: str
    facteur: float = 1
    # Where it is only some rows: their axis, its values for the budget, and those for the actuals.
    scenario: str = ""
    valeurs: tuple[str, ...] = ()
    reelles: tuple[str, ...] = ()


def trouver_les_budgets(catalogue: Catalogue, profils: Profils) -> list[Budget]:
    mesures = catalogue.mesures
    budgets = [b for nom in mesures for b in _en_scenarios(catalogue, profils, nom)]
    avec_scenarios = {mesures[budget.mesure].table for budget in budgets}
    prevues = {
        nom: mesure
        for nom, mesure in mesures.items()
        if mesure.budget_de or (mesure.table not in avec_scenarios and _prevoit(catalogue, mesure))
    }
    reelles = {n: m for n, m in mesures.items() if n not in prevues and m.expression != "COUNT(*)"}
    for nom, mesure in prevues.items():
        realise = mesure.budget_de or _realise_de(catalogue, profils, mesure, reelles)
        if realise in mesures and (facteur := _facteur(mesure.unite, mesures[realise].unite)):
            axe, versions = _versions(catalogue, profils, mesure, mesures[realise])
            engages = (
                n for n, m in reelles.items() if m.table == mesure.table and "engage" in _sens(m)
            )
            budgets += [
                Budget(version, compare, nom, facteur, axe, valeurs)
                for compare in dict.fromkeys([realise, *engages])
                for version, valeurs in (versions or {_nom(mesure): ()}).items()
            ]
    return budgets


def _titre(table: str) -> str:
    return " ".join(j.brut for j in decouper(table.rpartition(".")[2]) if not j.mot[0].isdigit())


def _sens(mesure: Mesure) -> frozenset[str]:
    return concepts_de(mesure.colonne or mesure.libelle.fr)


def _prevoit(catalogue: Catalogue, mesure: Mesure) -> bool:
    """By its header; or by its table's name, unless other headers tell budget from actuals."""
    if mesure.expression == "COUNT(*)" or mesure.role in ("", "prix", "taux"):
        return False
    if _sens(mesure) & PREVISIONS:
        return not _sens(mesure) & {"reste", "ecart", "depense", "realise", "engage"}
    titre = concepts_de(_titre(mesure.table))
    voisines = (m for m in catalogue.mesures.values() if m.table == mesure.table and m.colonne)
    return (
        bool(titre & PREVISIONS)
        and not (
            "prevu" in titre and any(concept(c).nature == "entites" for c in titre - {"vente"})
        )
        and not any(_sens(voisine) & {*PREVISIONS, "realise"} for voisine in voisines)
    )


def _objet(concepts: frozenset[str]) -> set[str]:
    """What is counted, whether planned or not."""
    chiffres = (c for c in concepts if concept(c).nature in ("montants", "quantites"))
    return {"cout" if c in _COUTS else c for c in chiffres} - {*PREVISIONS, "realise"}


def _realise_de(
    catalogue: Catalogue, profils: Profils, prevue: Mesure, reelles: dict[str, Mesure]
) -> str:
    objet = _objet(_sens(prevue))
    if not objet and prevue.role == "montant":
        objet = _objet(concepts_de(_titre(prevue.table)))
    principaux = {axe.montant for axe in catalogue.axes.values()} | {catalogue.mesure_par_defaut}

    def convient(nom: str) -> bool:
        mesure, sens = reelles[nom], _sens(reelles[nom])
        if "realise" in sens and mesure.table == prevue.table:
            return not (objet and _objet(sens)) or bool(objet & _objet(sens))
        sous_entendus = concepts_de(" ; ".join([*mesure.noms(), *mesure.indices.tous()]))
        taxes = {"ht", "ttc"} <= sens | _sens(prevue)
        nomme = objet & _objet(sens | sous_entendus)
        anonyme = nom in principaux and not (objet and _objet(sens | sous_entendus))
        # A bare `Forecast` does not show whether it is a sum or a number.
        pareille = mesure.role in ("", prevue.role) or not (objet or mesure.table == prevue.table)
        return pareille and not taxes and bool(nomme or anonyme)

    def eloignement(nom: str) -> tuple[object, ...]:
        mesure = reelles[nom]
        return (
            mesure.table != prevue.table,
            "realise" not in _sens(mesure),
            nom not in principaux,
            len(objet ^ _objet(_sens(mesure))),
            not mesure.date,
            -profils.get(mesure.table, ProfilTable()).lignes,
        )

    return min(filter(convient, reelles), key=eloignement, default="")


def _facteur(prevue: str, reelle: str) -> float:
    """Nought between two currencies."""

    def lire(unite: str) -> tuple[int, str]:
        multiple = _MULTIPLES.get(unite[:1], 1) if unite[1:] in ("€", "$", "£") else 1
        return multiple, unite[multiple > 1 :]

    (haut, une), (bas, autre) = lire(prevue), lire(reelle)
    return 0 if une and autre and une != autre else haut / bas


def _nom(mesure: Mesure) -> str:
    """`Budget révisé`, for `Budget CA révisé 2026 (€)`."""
    texte = mesure.colonne or mesure.libelle.fr
    texte = texte if _sens(mesure) & PREVISIONS else _titre(mesure.table).partition(" par ")[0]
    mots = [
        jeton.brut
        for jeton in decouper(re.sub(r"\(.*\)", "", ANNEE.sub("", texte)))
        if jeton.mot not in LIAISONS
        and not _objet(sens := concepts_de(jeton.brut))
        and not any(concept(c).nature == "generiques" for c in sens)
    ]
    return " ".join(mots) if concepts_de(" ".join(mots)) & PREVISIONS else "budget"


def _par_version(valeurs: list[str]) -> dict[str, tuple[str, ...]]:
    """`Budget 2025` and `Budget 2026` are one budget; `Budget V1` and `Budget V2` are two."""
    versions: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for valeur in sorted(valeurs):
        versions[ANNEE.sub("", valeur).strip(" _-") or "budget"] += (valeur,)
    return versions


def _valeurs(catalogue: Catalogue, profils: Profils, nom: str) -> list[str]:
    axe = catalogue.axes[nom]
    variantes = {autre for autres in axe.graphies.values() for autre in autres}
    return [
        v for v in profils.get(axe.table, ProfilTable())[axe.colonne].valeurs if v not in variantes
    ]


def est_une_colonne_de_versions(entete: str) -> bool:
    return bool(_VERSIONS & {*mots_de(entete)})


def _en_scenarios(catalogue: Catalogue, profils: Profils, nom: str) -> Iterator[Budget]:
    for axe in (a for a in catalogue.mesures[nom].cloisons if a in catalogue.axes):
        valeurs = _valeurs(catalogue, profils, axe)
        reelles = _par_version([v for v in valeurs if "realise" in concepts_de(v)])
        prevues = _par_version([v for v in valeurs if concepts_de(v) & PREVISIONS])
        for version, siennes in prevues.items() if reelles else ():
            # `Réel`, sooner than `Réel N-1`.
            yield Budget(version, nom, nom, 1, axe, siennes, reelles[min(reelles, key=len)])


def _versions(
    catalogue: Catalogue, profils: Profils, prevue: Mesure, reelle: Mesure
) -> tuple[str, dict[str, tuple[str, ...]]]:
    """A budget file may hold the first budget and its revisions, which must not be added up."""
    for nom, axe in catalogue.axes.items():
        if axe.table == prevue.table != reelle.table and axe.type == "texte":
            valeurs = _valeurs(catalogue, profils, nom)
            nommees = all(concepts_de(valeur) & PREVISIONS for valeur in valeurs)
            if len(valeurs) > 1 and (nommees or est_une_colonne_de_versions(axe.colonne)):
                return nom, _par_version(valeurs)
    return "", {}
