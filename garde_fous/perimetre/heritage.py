"""How masks and row filters pass from tables to the columns, views and tables built on them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import realpath

from garde_fous.catalogue import CatalogueDuMoteur, Objet, minuscules
from garde_fous.erreurs import RequeteRefusee, forme_interdite
from garde_fous.perimetre.filtres import FiltresDeLignes
from garde_fous.perimetre.noms import NomsSql
from garde_fous.sql.champs import Sortie, TableLisible, combiner
from garde_fous.sql.definitions import noms_cites, requete_de_vue
from garde_fous.sql.fonctions import FONCTIONS
from garde_fous.sql.lexique import nettoyer
from garde_fous.sql.releve import ReleveDeRequete
from garde_fous.sql.resolution import resoudre
from garde_fous.sql.syntaxe import lire_arbre

# Grouping or removing duplicates sorts the rows, by masked columns too.
_MOTS_QUI_TRIENT = {"group", "distinct", "union", "over", "order"}
_MOTS_QUI_ECARTENT = {
    *("where", "join", "having", "qualify", "except", "intersect"),
    *("on", "limit", "offset", "fetch", "sample", "tablesample"),
}
_MOTS_QUI_SUIVENT_L_ORDRE = {
    *("limit", "offset", "fetch", "row_number", "lag", "lead"),
    *("group_concat", "string_agg", "array_agg", "json_agg", "json_group_array"),
}


@dataclass(frozen=True)
class Protection:
    # The table with its masks, before any subquery is put in its place.
    table: TableLisible
    # The order in which its rows come may follow a masked value.
    ordre_revelateur: bool = False


class Heritage:
    """Works on the whole catalogue: an allowed view may rest on a hidden table."""

    def __init__(
        self,
        catalogue: CatalogueDuMoteur,
        masques: Mapping[Objet, set[str]],
        filtres: Sequence[FiltresDeLignes],
    ) -> None:
        self._catalogue = catalogue
        self._masques = _masques_de_famille(catalogue, masques)
        self._filtrees = {objet for couche in filtres for objet in couche.suivies}
        # A filter of its own says what a view may reveal; one that spreads to it does not.
        self._reglees = {objet for couche in filtres for objet in couche.ecrits}
        self._trop_larges = {
            objet for couche in filtres for objet in _trop_larges(catalogue, couche)
        }
        self._noms = NomsSql(catalogue, catalogue.objets)
        self._externes = NomsSql(catalogue, catalogue.externes)
        self._connues: dict[Objet, Protection] = {}

    def protection(self, objet: Objet) -> Protection:
        if objet not in self._connues:
            table = TableLisible(
                objet=objet,
                nom=self._catalogue.nom_court(objet),
                sql=self._catalogue.chemin(objet),
                masquees=frozenset(self._masques.get(objet, ())),
                cle=objet.cle_primaire or _cle_presumee(objet),
                filtree=objet in self._filtrees,
            )
            # Stands while it is being worked out, in case views form a cycle.
            self._connues[objet] = Protection(replace(table, obstacle="opaque"))
            self._connues[objet] = self._vue(table) if objet.vue else self._table(table)
        return self._connues[objet]

    def ecarte_des_lignes(self, objet: Objet) -> bool:
        """A view that leaves rows out hides them, as a row filter does."""
        if not objet.vue or objet.materialisee:
            return False
        requete = requete_de_vue(objet.definition, self._catalogue.dialecte)
        if noms_cites(requete, self._catalogue.dialecte) & _MOTS_QUI_ECARTENT:
            return True
        try:
            _sortie, releve = self.lire(requete, objet.schema)
            return any(self.ecarte_des_lignes(table.objet) for table in releve.tables)
        except (RequeteRefusee, RecursionError):
            return True

    def lire(self, sql: str, schema: str) -> tuple[Sortie, ReleveDeRequete]:
        """Resolves SQL that an administrator wrote: any table and any function may appear."""

        def annuaire(noms: Sequence[str], ecrit: str) -> TableLisible:
            if objet := self._noms.chercher(noms, schema):
                return self.protection(objet).table
            if objet := self._externes.chercher(noms):
                # Its path would otherwise reach the provenance of results.
                return TableLisible(objet=objet, nom="parquet", sql=ecrit)
            raise forme_interdite(ecrit)

        dialecte = self._catalogue.dialecte
        texte = nettoyer(sql, dialecte, {})
        releve = ReleveDeRequete(dialecte, texte.sql, annuaire)
        return resoudre(lire_arbre(texte, dialecte), releve), releve

    def _table(self, table: TableLisible) -> Protection:
        objet, dialecte = table.objet, self._catalogue.dialecte
        refletees = (self.protection(self._catalogue.par_nom[nom]).table for nom in objet.reflete)
        if any(t.masquees or t.filtree or t.obstacle for t in refletees):
            table = replace(table, obstacle="opaque")
        elif objet in self._trop_larges:
            table = replace(table, obstacle="filtre")
        if not table.masquees:
            return Protection(table)
        noms = set(map(minuscules, table.masquees))
        calculees = {minuscules(nom): noms_cites(sql, dialecte) for nom, sql in objet.calculees}
        while derivees := {nom for nom, lus in calculees.items() if lus & noms} - noms:
            noms |= derivees
        masquees = table.masquees | {
            c.nom for c in objet.colonnes if minuscules(c.nom) in noms & calculees.keys()
        }
        cle_masquee = not masquees.isdisjoint(table.cle)
        indexee = any(noms & noms_cites(index, dialecte) for index in objet.index)
        return Protection(
            replace(table, masquees=masquees, cle=() if cle_masquee else table.cle),
            indexee or (cle_masquee and (objet.cle_est_rowid or objet.sans_rowid)),
        )

    def _vue(self, vue: TableLisible) -> Protection:
        sans_regle = not (self._masques or self._filtrees)
        objet, dialecte = vue.objet, self._catalogue.dialecte
        if objet.verrouillee:
            return Protection(replace(vue, obstacle="verrou"))
        requete = requete_de_vue(objet.definition, dialecte)
        try:
            sortie, releve = self.lire(requete, objet.schema)
        except (RequeteRefusee, RecursionError):
            return Protection(vue) if sans_regle else self._vue_opaque(vue)
        if any(table.obstacle == "verrou" for table in releve.tables):
            return Protection(replace(vue, obstacle="verrou"))
        champs = sortie.champs
        if sortie.ouverte or len(champs) != len(objet.colonnes):
            champs = [combiner(champs)] * len(objet.colonnes)
        provenances = {c.nom: champ for c, champ in zip(objet.colonnes, champs, strict=True)}
        vue = replace(vue, provenances=provenances, consultees=frozenset(releve.consultees))
        if sans_regle:
            return Protection(vue)
        masquees = vue.masquees | {nom for nom, champ in provenances.items() if champ.masques}
        vue = replace(vue, masquees=masquees, cle=vue.cle if masquees.isdisjoint(vue.cle) else ())
        mots = noms_cites(requete, dialecte)
        heritee = any(self.protection(table.objet).ordre_revelateur for table in releve.tables)
        obstacles = {table.obstacle for table in releve.tables}
        suit_l_ordre = heritee and "order" not in mots and mots & _MOTS_QUI_SUIVENT_L_ORDRE
        if releve.masques_filtrants or suit_l_ordre or "masque" in obstacles:
            vue = replace(vue, obstacle="masque")
        elif objet not in self._reglees and (
            "filtre" in obstacles or any(t.filtree for t in releve.tables)
        ):
            vue = replace(vue, obstacle="filtre")
        elif (
            "opaque" in obstacles
            # A user's function or macro may read any table. SQLite has none.
            or (dialecte != "sqlite" and releve.appels - FONCTIONS[dialecte])
            or self._lit_un_fichier_protege(objet)
        ):
            vue = self._vue_opaque(vue).table
        triee = releve.masques_triants or (masquees and mots & _MOTS_QUI_TRIENT)
        return Protection(vue, heritee or bool(triee))

    def _lit_un_fichier_protege(self, vue: Objet) -> bool:
        """Rules on one view of a file would be empty if another view gave the file whole."""
        fichiers = set(map(realpath, vue.fichiers))
        return bool(fichiers) and any(
            autre != vue and not fichiers.isdisjoint(map(realpath, autre.fichiers))
            for autre in (*self._masques, *self._filtrees)
        )

    def _vue_opaque(self, vue: TableLisible) -> Protection:
        """Readable only if the policy names the view itself, and so says what it may reveal."""
        voulue = vue.objet in self._masques and not self._filtrees
        reglee = vue.objet in self._reglees
        return Protection(vue if reglee or voulue else replace(vue, obstacle="opaque"))


def _masques_de_famille(
    catalogue: CatalogueDuMoteur, masques: Mapping[Objet, set[str]]
) -> dict[Objet, set[str]]:
    """A parent table shows its children's rows, and a child holds some of its parent's."""
    etendus: dict[Objet, set[str]] = defaultdict(set)
    for objet in catalogue.objets:
        etendus[objet] |= masques.get(objet, set())
        for ancetre in catalogue.ancetres(objet):
            etendus[objet] |= masques.get(ancetre, set())
    for objet in catalogue.objets:
        for ancetre in catalogue.ancetres(objet):
            etendus[ancetre] |= etendus[objet] & {c.nom for c in ancetre.colonnes}
    return {objet: colonnes for objet, colonnes in etendus.items() if colonnes}


def _trop_larges(catalogue: CatalogueDuMoteur, filtres: FiltresDeLignes) -> set[Objet]:
    """Parent tables that would show rows which a filter hides in one of their children."""
    return {
        ancetre
        for objet in filtres.suivies
        for ancetre in catalogue.ancetres(objet)
        if not set(filtres.ecrits.get(objet, ())) <= set(filtres.ecrits.get(ancetre, ()))
        or not (ancetre in filtres.suivies or ancetre in filtres.entieres)
    }


def _cle_presumee(objet: Objet) -> tuple[str, ...]:
    """Imported files, views and warehouses declare no key: `id` or `client_id` stands in for it."""
    table = objet.nom.casefold()
    for colonne in objet.colonnes:
        nom = colonne.nom.casefold()
        reste = re.sub(r"^(id|code|numero|num)(_|$)|_?(id|key)$", "", nom)
        if reste != nom and (not reste or (len(reste) > 2 and _designe(reste, table))):
            return (colonne.nom,)
    return ()


def _designe(mot: str, table: str) -> bool:
    """`client` designates `clients` and `cust` `customer`, but not `client_orders`."""
    return table.startswith(mot) and re.fullmatch(r"[a-z]{0,4}", table[len(mot) :]) is not None
