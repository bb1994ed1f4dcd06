"""Scores the configured model on a set of questions, by comparing results and never text."""

import math
import os
import statistics
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError, model_validator

import agent
from audit import porte
from audit.contexte import Contexte
from data.erreurs import ErreurVigie, Refus
from data.fichiers import lire_texte
from data.langue import _
from data.validation import decrire_erreurs
from garde_fous.acces.utilisateur import utilisateur_local

Note = Literal["juste", "faux", "decline", "erreur"]
NOTES: tuple[Note, ...] = ("juste", "faux", "decline", "erreur")
# Cached tokens are already among those of the input.
_JETONS_FACTURES = ("entree", "sortie", "reflexion")
Lignes = Sequence[Sequence[Any]]


class Cas(BaseModel):
    """One line of a question file. Other keys are the author's own."""

    id: str | int = ""
    question: str
    avant: list[str] = []
    aujourdhui: date | None = None
    niveau: str = ""
    attendu: Literal["resultat", "abstention", "refus"] = "resultat"
    sql: str | None = None
    ordonne: bool = False
    source: str | None = None
    # In a folder of business files: its set, the expected rows, and those of other fair readings.
    jeu: str = ""
    lignes: list[list[Any]] | None = None
    autres: list[list[list[Any]]] = []

    @model_validator(mode="after")
    def _sql_present(self) -> Self:
        if self.attendu == "resultat" and not self.sql and self.lignes is None:
            raise ValueError(_("un résultat attendu demande la clé sql"))
        return self

    @property
    def acceptes(self) -> list[Lignes]:
        return [self.lignes, *self.autres] if self.attendu == "resultat" and self.lignes else []


@dataclass(frozen=True)
class Epreuve:
    cas: Cas
    note: Note
    statut: str
    texte: str
    duree_ms: float
    jetons: int
    cout: float | None


def lire_cas(fichier: Path) -> list[Cas]:
    cas = []
    for numero, ligne in enumerate(lire_texte(fichier).split("\n"), start=1):
        try:
            cas += [Cas.model_validate_json(ligne)] if ligne.strip() else []
        except ValidationError as cause:
            raise ErreurVigie(
                "cas_invalide",
                _("Erreur dans {fichier}, ligne {numero} : {details}.").format(
                    fichier=fichier, numero=numero, details=decrire_erreurs(cause)
                ),
                _("Écrivez un objet JSON par ligne, avec au moins question et sql."),
            ) from cause
    if not cas:
        raise ErreurVigie(
            "cas_invalide",
            _("{fichier} ne contient aucune question.").format(fichier=fichier),
            _("Écrivez un objet JSON par ligne, avec au moins question et sql."),
        )
    return cas


def resultat_attendu(cas: Cas, source: str | None) -> Lignes:
    """The rows of the reference query, which takes the audited door like any other."""
    if cas.attendu != "resultat" or not cas.sql:
        return []
    contexte = Contexte(utilisateur_local(), source or cas.source or "")
    try:
        return porte.executer(contexte, cas.sql, origine="analyste").resultat["lignes"]
    except Refus as cause:
        raise ErreurVigie(
            "cas_invalide",
            _("La requête de référence de « {question} » est refusée : {cause}").format(
                question=cas.question, cause=cause.message
            ),
            cause.conseil,
        ) from cause


async def eprouver(cas: Cas, attendu: Lignes, source: str | None) -> Epreuve:
    """Asks the case's questions in one conversation. Time is the last one's; cost is of all."""
    conversation, etats = None, []
    with _en_date_du(cas.aujourdhui):
        for question in (*cas.avant, cas.question):
            debut = time.perf_counter()
            texte, etat = await agent.demander(
                question, conversation=conversation, source=source or cas.source
            )
            conversation = etat["conversation"]
            etats.append(etat)
    resultat, couts = etat["dernier_resultat"], [etat["cout"] for etat in etats]
    return Epreuve(
        cas,
        noter(cas, etat["statut"], resultat["lignes"] if resultat else None, attendu),
        etat["statut"],
        texte,
        duree_ms=(time.perf_counter() - debut) * 1000,
        jetons=sum(etat["jetons"][sorte] for etat in etats for sorte in _JETONS_FACTURES),
        cout=None if None in couts else sum(cout or 0 for cout in couts),
    )


@contextmanager
def _en_date_du(jour: date | None) -> Iterator[None]:
    avant = os.environ.get("VIGIE_AUJOURDHUI", "")
    os.environ["VIGIE_AUJOURDHUI"] = jour.isoformat() if jour else avant
    try:
        yield
    finally:
        os.environ["VIGIE_AUJOURDHUI"] = avant


def noter(cas: Cas, statut: str, obtenu: Lignes | None, attendu: Lignes) -> Note:
    if statut == "erreur" and obtenu is None:
        return "erreur"
    if cas.attendu != "resultat":
        if statut == "repondu" or obtenu is not None:
            return "faux"
        return "juste" if statut == cas.attendu else "decline"
    if obtenu is not None and memes_lignes(obtenu, attendu, ordonne=cas.ordonne):
        return "juste"
    return "faux" if statut == "repondu" else "decline"


def memes_lignes(obtenu: Lignes, attendu: Lignes, *, ordonne: bool) -> bool:
    """Whether each expected column is one of those obtained, row for row."""
    if len(obtenu) != len(attendu) or not attendu:
        return len(obtenu) == len(attendu)

    def concordent(rangs: list[int]) -> bool:
        gauche = [[ligne[rang] for rang in rangs] for ligne in obtenu]
        droite = [list(ligne[: len(rangs)]) for ligne in attendu]
        if not ordonne:
            textes = [
                r for r in range(len(rangs)) if not all(_decimal(ligne[r]) for ligne in droite)
            ]
            for lignes in (gauche, droite):
                lignes.sort(
                    key=lambda ligne: [_cle(ligne[r]) for r in (*textes, *range(len(ligne)))]
                )
        return all(all(map(_egales, a, b)) for a, b in zip(gauche, droite, strict=True))

    def appariements(rangs: list[int]) -> Iterator[list[int]]:
        if len(rangs) == len(attendu[0]):
            yield rangs
            return
        for rang in range(len(obtenu[0])):
            if concordent([*rangs, rang]):
                yield from appariements([*rangs, rang])

    return next(appariements([]), None) is not None


def _decimal(cellule: Any) -> bool:
    return isinstance(cellule, float)


def _cle(cellule: Any) -> tuple[int, float, str]:
    """A year is the same whether it comes as a number or as text."""
    if isinstance(cellule, int | float) or (
        isinstance(cellule, str) and cellule.isdecimal() and cellule[0] != "0"
    ):
        return (0, float(cellule), "")
    return (1 + (cellule is None), 0, str(cellule))


def _egales(gauche: Any, droite: Any) -> bool:
    a, b = _cle(gauche), _cle(droite)
    return a[::2] == b[::2] and math.isclose(a[1], b[1], rel_tol=1e-12, abs_tol=0.00501)


def bilan(epreuves: Sequence[Epreuve]) -> dict[str, Any]:
    def compter(choisies: Sequence[Epreuve]) -> dict[str, int]:
        notes = Counter(epreuve.note for epreuve in choisies)
        return {"total": len(choisies), **{note: notes[note] for note in NOTES}}

    couts = [epreuve.cout for epreuve in epreuves]
    return {
        **compter(epreuves),
        "niveaux": {
            niveau: compter([e for e in epreuves if e.cas.niveau == niveau])
            for niveau in dict.fromkeys(epreuve.cas.niveau for epreuve in epreuves)
        },
        "duree_mediane_ms": round(statistics.median(e.duree_ms for e in epreuves), 1),
        "jetons": sum(epreuve.jetons for epreuve in epreuves),
        "cout": None if None in couts else sum(cout or 0 for cout in couts),
        "echecs": [
            {
                "id": e.cas.id,
                "question": e.cas.question,
                "avant": e.cas.avant,
                "niveau": e.cas.niveau,
                "note": e.note,
                "statut": e.statut,
                "texte": e.texte,
            }
            for e in epreuves
            if e.note != "juste"
        ],
    }
