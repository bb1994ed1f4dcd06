"""What the resolver finds while it walks a query."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp

from data.structure import Dialecte
from garde_fous.catalogue import cle_de_nom
from garde_fous.resultat import Avertissement, Usage
from garde_fous.sql.champs import Champ, Sortie, TableLisible, ValeurCherchee, combiner

# Finds a table from the keys of its dotted name, or refuses the name as it was written.
Annuaire = Callable[[Sequence[str], str], TableLisible]


class Retouche(NamedTuple):
    debut: int
    fin: int
    texte: str
    # What the author should read in its place, in a header or an error.
    original: str = ""


@dataclass
class ReleveDeRequete:
    dialecte: Dialecte
    sql: str
    annuaire: Annuaire
    tables: list[TableLisible] = field(default_factory=list)
    colonnes_lues: set[tuple[TableLisible, str]] = field(default_factory=set)
    # The stored columns that choose, group or sort rows.
    consultees: set[str] = field(default_factory=set)
    appels: set[str] = field(default_factory=set)
    retouches: list[Retouche] = field(default_factory=list)
    # Masked columns that choose rows, that only sort them, and that only tell duplicates apart.
    masques_filtrants: set[str] = field(default_factory=set)
    masques_triants: set[str] = field(default_factory=set)
    masques_distinctifs: set[str] = field(default_factory=set)
    valeurs_cherchees: list[ValeurCherchee] = field(default_factory=list)
    avertissements: list[Avertissement] = field(default_factory=list)
    _compteur: int = 0

    def cle(self, identifiant: exp.Expr) -> str:
        cite = bool(identifiant.args.get("quoted"))
        return cle_de_nom(identifiant.name, self.dialecte, cite=cite)

    def numeroter(self) -> int:
        self._compteur += 1
        return self._compteur

    def filtrer_sur(self, champ: Champ) -> None:
        self.masques_filtrants |= champ.masques
        self.consulter(champ)

    def consulter(self, champ: Champ) -> None:
        self.consultees |= champ.montrees | champ.resumees

    def usages(self, sortie: Sortie) -> dict[str, Usage]:
        """Each column under the most revealing of its uses."""
        rendu = combiner(sortie.champs)
        usages: dict[str, Usage] = dict.fromkeys(self.consultees, "filtree")
        usages |= dict.fromkeys(rendu.resumees, "agregee")
        usages |= dict.fromkeys(rendu.montrees, "montree")
        return dict(sorted(usages.items()))

    def avertir(self, code: str, message: str) -> None:
        self.avertissements.append(Avertissement(code, message))


def retoucher(sql: str, retouches: Sequence[Retouche]) -> str:
    morceaux, fin = [], 0
    for retouche in sorted(set(retouches)):
        assert retouche.debut >= fin
        morceaux += [sql[fin : retouche.debut], retouche.texte]
        fin = retouche.fin
    return "".join(morceaux) + sql[fin:]
