"""Measures a table's values through the audited door, in a few queries whatever its width."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from audit import porte
from audit.contexte import Contexte
from audit.journal.evenements import Origine
from data.catalogue import grain
from data.catalogue.lexique import est_un_code
from data.catalogue.modele import Role
from data.catalogue.profil import ProfilColonne, ProfilTable
from data.erreurs import Refus
from data.structure import Colonne, Table, citer

VALEURS_MAX = 2000
# A language model is told the values of a text column that has no more than this.
CITEES_MAX = 25
_LIGNES_CITABLES = 40
# Whole numbers with more values than this are quantities, unless they are named as codes.
_NOMBRES_LISTES = 31
# These keep a query under the guard's limits on its text, and a result under those on its size.
_COLONNES_PAR_REQUETE = 40
_CELLULES_ECHANTILLONNEES = 40_000
_LIGNES_ECHANTILLONNEES = 2000
_SIGNES_PAR_CELLULE = 120


def profiler(contexte: Contexte, table: Table, corriges: Mapping[str, Role]) -> ProfilTable:
    """A table too slow to read is known by its headers alone. The door has logged why."""
    colonnes = [c for c in table.colonnes if not c.masquee and c.type != "autre"]
    lecteur = _Lecteur(contexte, table)
    try:
        profil = lecteur.compter(colonnes)
        if not profil.lignes:
            return ProfilTable()
        listees = [c for c in colonnes if _a_lister(c, profil[c.nom])]
        petites = [
            c for c in listees if c.type == "texte" and profil[c.nom].distinctes <= CITEES_MAX
        ]
        valeurs = lecteur.valeurs(_par_lots([c for c in listees if c not in petites]))
        valeurs |= lecteur.valeurs(_par_lignes_comptees(petites, profil), citable=True)
        cellules = lecteur.echantillon(colonnes)
        for nom, vu in profil.colonnes.items():
            profil.colonnes[nom] = replace(
                vu, valeurs=valeurs.get(nom, {}), echantillon=cellules.get(nom, ())
            )
        repetees = grain.repetitions(grain.roles_de(table, profil, corriges), profil)
        return replace(profil, repetees=lecteur.confirmer(repetees))
    except Refus:
        return ProfilTable()


def _a_lister(colonne: Colonne, vu: ProfilColonne) -> bool:
    if colonne.type == "entier" and not est_un_code(colonne.nom):
        return vu.distinctes <= _NOMBRES_LISTES
    return colonne.type in ("texte", "entier", "booleen") and vu.distinctes <= VALEURS_MAX


def _par_lots(colonnes: Sequence[Colonne]) -> Iterator[Sequence[Colonne]]:
    for debut in range(0, len(colonnes), _COLONNES_PAR_REQUETE):
        yield colonnes[debut : debut + _COLONNES_PAR_REQUETE]


def _par_lignes_comptees(colonnes: list[Colonne], profil: ProfilTable) -> Iterator[list[Colonne]]:
    """The log counts as sent to a model only the results that are short enough to be."""
    lot: list[Colonne] = []
    for colonne in colonnes:
        if sum(profil[c.nom].distinctes or 1 for c in (*lot, colonne)) > _LIGNES_CITABLES:
            yield lot
            lot = []
        lot.append(colonne)
    yield from filter(None, [lot])


class _Lecteur:
    def __init__(self, contexte: Contexte, table: Table) -> None:
        self.contexte, self.table = contexte, table.reference

    def _lire(self, sql: str, *, citable: bool = False) -> tuple[list[list[Any]], bool]:
        """The rows, and whether they are all there. A model may be told of `citable` ones."""
        origine: Origine = "echantillon" if citable else "sondage"
        execution = porte.executer(self.contexte, sql, origine=origine, lignes_max=100_000)
        return execution.resultat["lignes"], not execution.resultat["tronque"]

    def compter(self, colonnes: Sequence[Colonne]) -> ProfilTable:
        lignes, vues = 0, {}
        for lot in _par_lots(colonnes):
            agregats = ["COUNT(*)"]
            for colonne in lot:
                nom = citer(colonne.nom)
                bornee = colonne.type != "booleen"
                agregats += [
                    f"COUNT({nom})",
                    "0" if colonne.type == "decimal" else f"COUNT(DISTINCT {nom})",
                    *(f"{f}({nom})" if bornee else "NULL" for f in ("MIN", "MAX")),
                ]
            ((lignes, *chiffres),) = self._lire(f"SELECT {', '.join(agregats)} FROM {self.table}")[
                0
            ]
            for rang, colonne in enumerate(lot):
                remplies, distinctes, *bornes = chiffres[4 * rang : 4 * rang + 4]
                vues[colonne.nom] = ProfilColonne(
                    remplies, distinctes, *(_du_type(borne, colonne) for borne in bornes)
                )
        return ProfilTable(lignes, vues)

    def valeurs(
        self, lots: Iterator[Sequence[Colonne]], *, citable: bool = False
    ) -> dict[str, dict[str, int]]:
        valeurs: dict[str, dict[str, int]] = {}
        for lot in lots:
            lignes, entieres = self._lire(
                "\nUNION ALL ".join(
                    f"SELECT {rang}, CAST({nom} AS VARCHAR), COUNT(*) FROM {self.table} "
                    f"WHERE {nom} IS NOT NULL GROUP BY {nom}"
                    for rang, nom in enumerate(citer(colonne.nom) for colonne in lot)
                ),
                citable=citable,
            )
            # Half a list would pass for the whole of it.
            for rang, valeur, nombre in sorted(lignes * entieres, key=lambda v: (-v[2], v[1])):
                valeurs.setdefault(lot[rang].nom, {})[valeur] = nombre
        return valeurs

    def echantillon(self, colonnes: Sequence[Colonne]) -> dict[str, tuple[Any, ...]]:
        nombre = min(_LIGNES_ECHANTILLONNEES, _CELLULES_ECHANTILLONNEES // len(colonnes))
        cellules = [
            f"substr(CAST({citer(c.nom)} AS VARCHAR), 1, {_SIGNES_PAR_CELLULE})"
            if c.type == "texte"
            else citer(c.nom)
            for c in colonnes
        ]
        lignes = self._lire(f"SELECT {', '.join(cellules)} FROM {self.table} LIMIT {nombre}")[0]
        return {
            colonne.nom: tuple(_du_type(ligne[rang], colonne) for ligne in lignes)
            for rang, colonne in enumerate(colonnes)
        }

    def confirmer(self, repetees: dict[str, str]) -> dict[str, str]:
        def confirmee(nom: str, cle: str) -> bool:
            exceptions = f"GROUP BY {citer(cle)} HAVING COUNT(DISTINCT {citer(nom)}) > 1 LIMIT 1"
            return not self._lire(f"SELECT 1 FROM {self.table} {exceptions}")[0]

        return {nom: cle for nom, cle in repetees.items() if confirmee(nom, cle)}


def _du_type(cellule: Any, colonne: Colonne) -> Any:
    """SQLite lets text into a column of numbers."""
    intruse = colonne.type in ("entier", "decimal") and not isinstance(cellule, int | float)
    return None if intruse else cellule
