"""How masks and row filters pass from tables to the generated columns and views built on them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from garde_fous.catalogue import Catalogue, Objet, minuscules
from garde_fous.erreurs import RequeteRefusee, forme_interdite
from garde_fous.perimetre.noms import NomsSql
from garde_fous.sql.champs import Sortie, TableLisible, combiner
from garde_fous.sql.definitions import noms_cites, requete_de_vue
from garde_fous.sql.lexique import nettoyer
from garde_fous.sql.releve import Releve
from garde_fous.sql.resolution import resoudre
from garde_fous.sql.syntaxe import lire_arbre


@dataclass(frozen=True)
class Protection:
    # The table with its masks, before any subquery is put in its place.
    table: TableLisible
    # The order in which its rows come may follow a masked value.
    ordre_revelateur: bool = False


class Heritage:
    """Works on the whole catalogue: an allowed view may rest on a hidden table."""

    def __init__(
        self, catalogue: Catalogue, masques: Mapping[Objet, set[str]], filtrees: set[Objet]
    ) -> None:
        self._catalogue = catalogue
        self._masques = masques
        self._filtrees = filtrees
        self._noms = NomsSql(catalogue, catalogue.objets)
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

    def lire(self, sql: str, schema: str) -> tuple[Sortie, Releve]:
        """Resolves SQL that an administrator wrote: any table and any function may appear."""

        def annuaire(noms: Sequence[str], ecrit: str) -> TableLisible:
            if objet := self._noms.chercher(noms, schema):
                return self.protection(objet).table
            raise forme_interdite(ecrit)

        dialecte = self._catalogue.dialecte
        texte = nettoyer(sql, dialecte, {})
        releve = Releve(dialecte, texte.sql, annuaire)
        return resoudre(lire_arbre(texte, dialecte), releve), releve

    def _table(self, table: TableLisible) -> Protection:
        objet, dialecte = table.objet, self._catalogue.dialecte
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
        objet = vue.objet
        if not (self._masques or self._filtrees):
            return Protection(vue)
        try:
            requete = requete_de_vue(objet.definition, self._catalogue.dialecte)
            sortie, releve = self.lire(requete, objet.schema)
        except (RequeteRefusee, RecursionError):
            # Unless the policy names the view itself, nobody has said what it may reveal.
            decidee = vue.masquees or vue.filtree
            return Protection(vue if decidee else replace(vue, obstacle="opaque"))
        champs = sortie.champs
        if sortie.ouverte or len(champs) != len(objet.colonnes):
            champs = [combiner(champs)] * len(objet.colonnes)
        masquees = vue.masquees | {
            colonne.nom
            for colonne, champ in zip(objet.colonnes, champs, strict=True)
            if champ.masques
        }
        vue = replace(vue, masquees=masquees, cle=vue.cle if masquees.isdisjoint(vue.cle) else ())
        obstacles = {table.obstacle for table in releve.tables}
        if releve.masques_filtrants or "masque" in obstacles:
            vue = replace(vue, obstacle="masque")
        elif "opaque" in obstacles:
            vue = replace(vue, obstacle="opaque")
        elif not vue.filtree and any(t.filtree or t.obstacle for t in releve.tables):
            vue = replace(vue, obstacle="filtre")
        heritee = any(self.protection(table.objet).ordre_revelateur for table in releve.tables)
        # Grouping or removing duplicates sorts the rows, by masked columns too.
        triee = bool(masquees) and bool(noms_cites(requete, releve.dialecte) & _MOTS_QUI_TRIENT)
        return Protection(vue, heritee or triee or bool(releve.masques_triants))


_MOTS_QUI_TRIENT = {"group", "distinct", "union", "over", "order"}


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
