"""What Vigie knows of a source, as one role may read it."""

import threading
import time
from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from rapidfuzz import fuzz, process

from audit import porte
from audit.contexte import Contexte
from data.catalogue import Catalogue, charger_catalogue, fichiers_du_catalogue
from data.catalogue.graphe import Graphe
from data.catalogue.mots import cle_de, developper, mots_de, singulier_anglais
from data.erreurs import Refus
from data.fichiers import etat_du_fichier
from data.langue import _
from data.sources import Source, source
from data.structure import Colonne, Structure, Table, citer
from data.texte import plier

VALEURS_MAX = 1000
VALIDITE_S = 600
# Letters that never bear an accent in French or English, and so survive in a LIKE pattern.
_LETTRES_SURES = "bdfghjklmpqrstvwxz0123456789"

Souvenir = TypeVar("Souvenir")


class Connaissance:
    def __init__(self, source: Source, structure: Structure) -> None:
        self.source = source
        self.structure = structure
        self.catalogue: Catalogue = charger_catalogue(source, structure)
        self.graphe = Graphe(self.catalogue.jointures)
        self.tables: dict[str, Table] = {table.nom: table for table in structure.tables}
        self._souvenirs: dict[Hashable, tuple[float, Any]] = {}
        self._verrou = threading.RLock()

    def retenir(
        self, cle: Hashable, produire: Callable[[], Souvenir], duree_s: float = VALIDITE_S
    ) -> Souvenir:
        """Keeps what is costly to work out, for this source and policy only."""

        def perime() -> bool:
            return self._souvenirs.get(cle, (0.0, None))[0] <= time.monotonic()

        if perime():
            with self._verrou:
                if perime():
                    produit = produire()
                    self._souvenirs[cle] = (time.monotonic() + duree_s, produit)
        souvenir: Souvenir = self._souvenirs[cle][1]
        return souvenir

    def colonne(self, table: str, nom: str) -> Colonne | None:
        colonnes = self.tables[table].colonnes if table in self.tables else ()
        return next((colonne for colonne in colonnes if colonne.nom == nom), None)

    def valeurs(self, contexte: Contexte, table: str, colonne: str) -> tuple[str, ...] | None:
        """All the values of an unmasked text column; None if it has more than VALEURS_MAX."""
        valeurs = self.echantillon(contexte, table, colonne)
        return tuple(sorted(valeurs)) if valeurs and len(valeurs) <= VALEURS_MAX else None

    def echantillon(self, contexte: Contexte, table: str, colonne: str) -> list[str]:
        """Some distinct values of an unmasked text column."""
        return self.retenir(
            ("valeurs", table, colonne), lambda: self._distinctes(contexte, table, colonne, "")
        )

    def chercher_valeur(
        self, contexte: Contexte, table: str, colonne: str, texte: str
    ) -> list[str]:
        """The stored values that look most like `texte`, whatever their case and accents."""
        if (valeurs := self.valeurs(contexte, table, colonne)) is None:
            mots = ["".join(c if c in _LETTRES_SURES else "_" for c in m) for m in mots_de(texte)]
            motif = f"%{'%'.join(mots[:6])[:150]}%"
            valeurs = tuple(self._distinctes(contexte, table, colonne, motif))
        proches = process.extract(
            texte,
            sorted(set(valeurs)),
            scorer=fuzz.WRatio,
            processor=plier,
            score_cutoff=75,
            limit=10,
        )
        return sorted((v for v, _score, _rang in proches), key=lambda v: cle_de(v) != cle_de(texte))

    def _distinctes(self, contexte: Contexte, table: str, colonne: str, motif: str) -> list[str]:
        decrite = self.colonne(table, colonne)
        if decrite is None or decrite.masquee or decrite.type != "texte":
            return []
        nom = citer(colonne)
        condition = f"LOWER(CAST({nom} AS VARCHAR)) LIKE :motif" if motif else f"{nom} IS NOT NULL"
        try:
            execution = porte.executer(
                contexte,
                f"SELECT DISTINCT {nom} FROM {self.tables[table].reference} "
                f"WHERE {condition} LIMIT {VALEURS_MAX + 1}",
                origine="echantillon",
                parametres={"motif": motif} if motif else None,
            )
        except Refus:
            # Too slow or too large to sample. The door logged it; the question may not need it.
            return []
        lignes = execution.resultat["lignes"]
        complet = not execution.resultat["tronque"]
        return [str(ligne[0]) for ligne in lignes] if complet else []

    @cached_property
    def _interdits(self) -> dict[str, str]:
        return {
            f" {' '.join(cle_de(phrase))} ": nom
            for nom, sujet in self.catalogue.interdits.items()
            for motif in sujet.synonymes.tous() or [nom]
            for phrase in developper(motif)
        }

    def sujet_interdit(self, question: str) -> Refus | None:
        formes = (question, singulier_anglais(question.lower()))
        mots = "|".join(f" {' '.join(cle_de(forme))} " for forme in formes)
        nom = next((nom for phrase, nom in self._interdits.items() if phrase in mots), None)
        if nom is None:
            return None
        return Refus(
            "sujet_interdit",
            _("Vigie ne répond pas sur ce sujet : {sujet}.").format(
                sujet=self.catalogue.interdits[nom].libelle or nom
            ),
            _("Posez une autre question, ou demandez un accès à un administrateur."),
        )


_connues: dict[Hashable, tuple[Hashable, Connaissance]] = {}
_verrou = threading.Lock()


def connaitre(contexte: Contexte) -> Connaissance:
    """Worked out again when the policy, the schema, the catalogue or a database file changes."""
    lue = source(contexte.source, contexte.utilisateur.role)
    structure = porte.structure(contexte)
    fichiers = [*fichiers_du_catalogue(lue), *([] if "://" in lue.base else [Path(lue.base)])]
    cle = (lue.nom, contexte.utilisateur.role)
    version = (lue, tuple(map(etat_du_fichier, fichiers)))
    with _verrou:
        ancienne, connue = _connues.get(cle, (None, None))
        if connue is None or ancienne != version or connue.structure != structure:
            connue = Connaissance(lue, structure)
            _connues[cle] = (version, connue)
        return connue
