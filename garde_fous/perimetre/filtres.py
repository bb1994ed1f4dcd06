"""Spreads row filters to the tables whose rows belong to filtered rows, and writes their SQL."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from data.politique import Politique
from data.structure import citer
from garde_fous.catalogue import PREFIXE_RESERVE, CatalogueDuMoteur, Objet
from garde_fous.perimetre.liens import Attache, attaches
from garde_fous.perimetre.noms import NomsDePolitique

# Gives a table's written filter as checked SQL, and the table's own columns that it reads.
Redacteur = Callable[[Objet, str], tuple[str, set[str]]]


class FiltresDeLignes:
    def __init__(
        self, catalogue: CatalogueDuMoteur, politique: Politique, couche: str = ""
    ) -> None:
        self._catalogue = catalogue
        self._couche = couche
        noms = NomsDePolitique(catalogue)
        self.ecrits: dict[Objet, list[str]] = {}
        for nom, filtre in politique.filtres_lignes.items():
            self.ecrits.setdefault(noms.table(nom), []).append(filtre)
        self.entieres = {noms.table(nom) for nom in politique.tables_entieres}
        # Every narrowed table, with the ties that narrow it.
        self.suivies: dict[Objet, list[Attache]] = {
            objet: [] for objet in catalogue.objets if self._porteurs(objet)
        }
        if self.ecrits:
            self._propager(attaches(catalogue, politique.jointures))

    def _porteurs(self, objet: Objet) -> list[Objet]:
        return [o for o in (objet, *self._catalogue.ancetres(objet)) if o in self.ecrits]

    def _propager(self, toutes: Iterable[Attache]) -> None:
        vers: dict[Objet, list[Attache]] = defaultdict(list)
        for attache in toutes:
            if attache.table not in self.entieres:
                vers[attache.cible].append(attache)
        file = list(self.suivies)
        for cible in file:
            for attache in vers[cible]:
                # Where keys form a cycle, the table nearest to the filter is the owner.
                if attache.table in self._amont(cible):
                    continue
                if attache.table not in self.suivies:
                    file.append(attache.table)
                self.suivies.setdefault(attache.table, []).append(attache)

    def _amont(self, objet: Objet) -> list[Objet]:
        """The tables that narrow it, each after those that narrow it in turn."""
        ordre: dict[Objet, None] = {}

        def visiter(table: Objet) -> None:
            for attache in self.suivies.get(table, ()):
                if attache.cible not in ordre:
                    visiter(attache.cible)
                    ordre[attache.cible] = None

        visiter(objet)
        return list(ordre)

    def sql(
        self, objet: Objet, rediger: Redacteur, lues: dict[Objet, set[str]]
    ) -> tuple[list[str], list[str]]:
        """The CTEs of visible keys, then the conditions. Adds the columns that they read to `lues`.

        Nested subqueries would repeat a table once for each path that leads to it.
        """
        amont = self._amont(objet)
        etapes = {t: f"{PREFIXE_RESERVE}_lien{self._couche}{rang}" for rang, t in enumerate(amont)}
        cles: dict[Objet, dict[str, None]] = defaultdict(dict)
        for table in (*amont, objet):
            for attache in self.suivies.get(table, ()):
                cles[attache.cible] |= dict.fromkeys(attache.colonnes_cibles)
                lues[attache.cible] |= set(attache.colonnes_cibles)
                lues[table] |= set(attache.colonnes)
        une_fois = "" if self._catalogue.dialecte == "trino" else "MATERIALIZED "
        ctes = [
            f"{etapes[table]} AS {une_fois}(SELECT {_liste(cles[table])}"
            f" FROM {self._catalogue.chemin(table)}"
            f" WHERE {' AND '.join(self._conditions(table, etapes, rediger, lues))})"
            for table in amont
        ]
        return ctes, self._conditions(objet, etapes, rediger, lues)

    def _conditions(
        self,
        objet: Objet,
        etapes: dict[Objet, str],
        rediger: Redacteur,
        lues: dict[Objet, set[str]],
    ) -> list[str]:
        conditions = []
        for porteur in self._porteurs(objet):
            for filtre in self.ecrits[porteur]:
                condition, colonnes = rediger(porteur, filtre)
                if porteur != objet:
                    # The filter may call the row by its parent table's name.
                    ligne = f"(SELECT {_liste(sorted(colonnes)) or 1}) AS {citer(porteur.nom)}"
                    condition = f"EXISTS (SELECT 1 FROM {ligne} WHERE {condition})"
                    lues[objet] |= colonnes
                conditions.append(condition)
        # Columns that may name a row of several tables need to find it in one of them.
        trouvee: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for attache in self.suivies.get(objet, ()):
            trouvee[attache.colonnes].append(_appartient(attache, etapes[attache.cible]))
        if len(trouvee) == 1:
            conditions += map(_ou, trouvee.values())
        elif trouvee:
            # A row with several owners is shown when it names one, and all that it names are.
            vides = [_ou(f"{citer(nom)} IS NULL" for nom in colonnes) for colonnes in trouvee]
            conditions.append(f"NOT ({' AND '.join(vides)})")
            conditions += [
                _ou([v, *tests]) for v, tests in zip(vides, trouvee.values(), strict=True)
            ]
        return conditions


def _appartient(attache: Attache, etape: str) -> str:
    types = {c.nom: c.type for c in attache.table.colonnes}
    types_cibles = {c.nom: c.type for c in attache.cible.colonnes}
    gauche, droite = [], []
    for depart, arrivee in zip(attache.colonnes, attache.colonnes_cibles, strict=True):
        # One export may read as numbers the codes that another holds as text.
        deux = {types[depart], types_cibles[arrivee]}
        forme = "CAST({} AS VARCHAR)" if "texte" in deux and len(deux) > 1 else "{}"
        gauche.append(forme.format(citer(depart)))
        droite.append(forme.format(citer(arrivee)))
    return f"({', '.join(gauche)}) IN (SELECT {', '.join(droite)} FROM {etape})"


def _liste(noms: Iterable[str]) -> str:
    return ", ".join(map(citer, noms))


def _ou(conditions: Iterable[str]) -> str:
    return f"({' OR '.join(conditions)})"
