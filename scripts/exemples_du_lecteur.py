"""Reads labelled questions and notes, for each reading, its doubts and whether it is right."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from agent.connaissance import Connaissance, connaitre
from agent.evaluation import Cas, lire_cas
from agent.evaluation_metier import correspond, fichiers_des_jeux, importer_le_jeu
from agent.indicateurs import Demande, calculer
from agent.lecteur.analyse import Analyse
from agent.lecteur.essais import Essai, resumer
from agent.lecteur.lecture import Lecteur
from agent.lecteur.propositions import Proposition
from agent.lecteur.verdicts import Comprise
from audit.contexte import Contexte
from data.catalogue import Axe, Mesure
from data.catalogue.mots import identifiant
from data.erreurs import Refus
from data.structure import Structure
from garde_fous.acces.utilisateur import utilisateur_local

_COLONNES_RETIREES = 3
_QUESTIONS_PAR_RETRAIT = 3


@dataclass(frozen=True)
class Exemple:
    jeu: str
    cas: Cas
    # The column that was taken away from the file, if any.
    retiree: str
    # Empty if it is declined whatever the weights.
    lectures: list[tuple[Proposition, Essai, bool]]
    # It could be answered at once.
    complete: bool


def exemples_de(dossier: Path) -> Iterator[Exemple]:
    tous = lire_cas(dossier / "questions.jsonl")
    for jeu, fichiers in fichiers_des_jeux(dossier).items():
        siens = [cas for cas in tous if cas.jeu == jeu]
        os.environ["VIGIE_AUJOURDHUI"] = str(siens[0].aujourdhui)
        source = importer_le_jeu(f"{dossier.name}_{jeu}", fichiers)
        contexte = Contexte(utilisateur_local(), source)
        lecteur = Lecteur(contexte, connaitre(contexte))
        yield from (_lire(lecteur, source, cas, "") for cas in siens)
        # Without a column that it needs, any answer to a question is wrong: no new label is needed.
        for colonne in _colonnes_employees(lecteur.connaissance, siens):
            ampute = sans_colonne(lecteur, colonne)
            besoins = [cas for cas in siens if a_besoin_de(cas, colonne) and not cas.avant]
            yield from (_lire(ampute, source, c, colonne) for c in besoins[:_QUESTIONS_PAR_RETRAIT])


def a_besoin_de(cas: Cas, colonne: str) -> bool:
    return bool(re.search(rf"\b{identifiant(colonne)}\b", cas.sql or ""))


def _colonnes_employees(connaissance: Connaissance, siens: list[Cas]) -> list[str]:
    """Figures and labels. With its date gone, a table rightly falls back on another."""
    catalogue = connaissance.catalogue
    termes: list[Mesure | Axe] = [
        *catalogue.mesures.values(),
        *(a for a in catalogue.axes.values() if a.role == "categorie"),
    ]
    hors = {catalogue.axes[a].colonne for m in catalogue.mesures.values() for a in m.hors}
    noms = {terme.colonne for terme in termes} - {"", *hors}
    emplois = Counter(nom for nom in sorted(noms) for cas in siens if a_besoin_de(cas, nom))
    return [nom for nom, _emplois in emplois.most_common(_COLONNES_RETIREES)]


def sans_colonne(lecteur: Lecteur, nom: str) -> Lecteur:
    entiere = lecteur.connaissance
    tables = tuple(
        replace(table, colonnes=tuple(c for c in table.colonnes if c.nom != nom))
        for table in entiere.structure.tables
    )
    connaissance = Connaissance(entiere.source, Structure(entiere.structure.dialecte, tables))
    connaissance.etudier(lecteur.contexte, connaissance.tables)
    return Lecteur(lecteur.contexte, connaissance)


def _lire(lecteur: Lecteur, jeu: str, cas: Cas, retiree: str) -> Exemple:
    precedente: Demande | None = None
    for question in cas.avant:
        if not isinstance(lue := lecteur.lire(question, precedente), Comprise):
            return Exemple(jeu, cas, retiree, [], False)
        precedente = lue.demande
    analyse, lectures = lecteur.examiner(cas.question, precedente), []
    if not isinstance(analyse, Analyse):
        return Exemple(jeu, cas, retiree, [], False)
    for proposition in analyse.propositions.valides[:4]:
        try:
            calcul = calculer(lecteur.contexte, lecteur.connaissance, proposition.demande)
        except Refus:
            continue
        juste = correspond(calcul.execution.resultat["lignes"], cas.acceptes)
        lectures.append((proposition, resumer(calcul), juste))
    return Exemple(jeu, cas, retiree, lectures, analyse.est_complete and bool(lectures))
