"""Gathers what an answer may rest on, writes out its references and has it checked."""

import json
import re
from typing import NamedTuple

from agent.jugement.brouillon import Brouillon
from agent.jugement.declin import question_en_retour
from agent.jugement.services import documents
from agent.question.issue import Obtenu
from agent.question.question import Question
from agent.resultats.colonnes import decrire_colonnes, ecrire_cellule
from data.environnement import aujourdhui
from garde_fous.reponse import Preuves, RenvoiEcrit, Verdict, developper, verifier_reponse
from garde_fous.reponse.conventions import UnitesDeclarees, conventions_de
from garde_fous.reponse.verdict import Justification

_SIGNES_CITES = 500
# In a question back, a year, a duration or the length of a ranking is an option, not a finding.
_OPTIONS = re.compile(
    r"\b(?:top[ -]?\d{1,3}|(?:en|in|de|ou|or|et|and) 20\d\d(?! ?[€$%\d])"
    r"|\d{1,3}(?: derni\w+| premi\w+)? (?:jours|semaines|mois|ans|days|weeks|months|years))\b",
    re.IGNORECASE,
)


class Examen(NamedTuple):
    # With its references written out.
    brouillon: Brouillon
    # The conversation's results, which the sources of `renvois` and `verdict` give by position.
    resultats: list[Obtenu]
    renvois: list[RenvoiEcrit]
    verdict: Verdict
    # Whatever stops it from being shown.
    obstacles: tuple[str, ...]

    @property
    def calculs(self) -> list[RenvoiEcrit]:
        """Those that the model asked for, and those that it typed."""
        return [*(renvoi for renvoi in self.renvois if renvoi.calcul), *self.verdict.calculs]


def examiner(question: Question, brouillon: Brouillon, seul: Obtenu | None = None) -> Examen:
    """Given `seul`, the text is Vigie's own wording of that result, and holds no reference."""
    anterieurs = [
        Obtenu(execution)
        for precedent in question.precedents
        if precedent.politique == question.politique
        for execution in precedent.executions
    ]
    resultats = [seul] if seul else anterieurs + question.parcours.obtenus
    preuves = _rassembler(question, resultats, affirme=brouillon.intention == "reponse")

    def ecrire(source: Justification) -> str:
        obtenu, colonne = resultats[source.execution or 0], source.colonne or 0
        resultat = obtenu.execution.resultat
        entete = decrire_colonnes(resultat, [*obtenu.entetes])[colonne]
        texte = ecrire_cellule(resultat["lignes"][source.ligne or 0][colonne], entete)
        return texte if len(texte) <= _SIGNES_CITES else texte[:_SIGNES_CITES] + "…"

    textes = [brouillon.reponse, brouillon.explication]
    textes, renvois, invalides = (textes, [], []) if seul else developper(textes, preuves, ecrire)
    brouillon = Brouillon(textes[0], textes[1], brouillon.intention)
    examine = "\n\n".join(textes)
    if not question.parcours.obtenus and question_en_retour(brouillon):
        examine = _OPTIONS.sub(lambda option: " " * len(option[0]), examine)
    verdict = verifier_reponse(examine, preuves, renvois)
    obstacles = (*invalides, *verdict.sans_preuve, *verdict.citations_inconnues)
    return Examen(brouillon, resultats, renvois, verdict, obstacles)


def conventions(question: Question) -> UnitesDeclarees:
    connue = question.connaissance
    return connue.retenir(
        "conventions",
        lambda: conventions_de(
            connue.catalogue, connue.structure.dialecte, [*connue.profils.values()]
        ),
    )


def _rassembler(question: Question, resultats: list[Obtenu], *, affirme: bool) -> Preuves:
    appels = question.parcours.appels
    return Preuves(
        questions=[*(precedent.question for precedent in question.precedents), question.texte],
        executions=[obtenu.execution for obtenu in resultats],
        documents={doc.id: f"{doc.question}\n{doc.reponse}" for doc in documents(question)},
        faits=[json.dumps([a.arguments, a.retour]) for a in appels if a.retour.get("found")],
        aujourdhui=aujourdhui(),
        valeurs=[
            *(valeur for appel in appels for valeur in appel.retour.get("valeurs", ())),
            *question.connaissance.retenir("noms_chiffres", lambda: _noms_chiffres(question)),
        ],
        conventions=conventions(question),
        unites={i: [entete.unite for entete in o.entetes] for i, o in enumerate(resultats)},
        numeros={a.numero: resultats.index(a.obtenu) for a in appels if a.obtenu in resultats},
        affirme=affirme,
    )


def _noms_chiffres(question: Question) -> list[str]:
    """Names such as `Pop 15-24 ans`, which an answer may quote."""
    tables = question.connaissance.structure.tables
    noms = {c.nom for table in tables for c in table.colonnes} | {table.nom for table in tables}
    return [nom for nom in noms if any(map(str.isdigit, nom)) and any(map(str.isalpha, nom))]
