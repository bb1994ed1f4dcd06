"""Resolves every name of a query in one pass, and follows masked columns to where they are used.

sqlglot's own `qualify` takes exponential time on some inputs, and misses names that engines see.
Here each table and CTE is renamed after what it was resolved to, so the engine cannot disagree.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from sqlglot import exp

from garde_fous.catalogue import PREFIXE_RESERVE
from garde_fous.erreurs import forme_interdite, trop_complexe
from garde_fous.sql import groupes, pieges
from garde_fous.sql.champs import INCONNU, Champ, Sortie, combiner, superposer
from garde_fous.sql.expressions import Expressions
from garde_fous.sql.portee import Cte, PorteeDesNoms, choisir, colonne_inconnue
from garde_fous.sql.relations import Relations, renommer
from garde_fous.sql.releve import ReleveDeRequete, Retouche
from garde_fous.sql.syntaxe import Arbre

# `SELECT *, *` doubles at each level.
COLONNES_MAX = 5000

_Ancrage = Callable[[Sortie], None] | None


def resoudre(arbre: Arbre, releve: ReleveDeRequete) -> Sortie:
    sortie = _Resolution(releve).requete(arbre.racine, PorteeDesNoms())
    # Whatever the parser dropped or the walk above missed, no table name goes out as written.
    if oublies := arbre.debuts_de_tables - {retouche.debut for retouche in releve.retouches}:
        raise forme_interdite(releve.sql[min(oublies) :])
    return sortie


class _Resolution:
    def __init__(self, releve: ReleveDeRequete) -> None:
        self._releve = releve
        self._expressions = Expressions(releve, self.requete)

    def requete(self, noeud: exp.Expr, parent: PorteeDesNoms, ancrer: _Ancrage = None) -> Sortie:
        """`ancrer` receives the first branch of a UNION, which the others may read recursively."""
        parent = self._declarer_les_etapes(noeud, parent)
        if isinstance(noeud, exp.Select):
            return self._select(noeud, PorteeDesNoms(parent))
        if isinstance(noeud, exp.SetOperation):
            sortie = self._ensemble(noeud, parent, ancrer)
        elif isinstance(noeud, exp.Subquery):
            sortie = self.requete(noeud.this, parent, ancrer)
        elif isinstance(noeud, exp.Values):
            sortie = self._valeurs(noeud, parent)
        elif isinstance(noeud, exp.Pivot):
            relations = self._relations(portee := PorteeDesNoms(parent))
            relations.lire(noeud.this, [])
            relations.lire_les_conditions()
            return relations.sortie_du_pivot(noeud, portee.colonnes)
        else:
            raise forme_interdite(noeud.sql(self._releve.dialecte))
        if any(noeud.args.get(clause) for clause in ("order", "limit", "offset")):
            self._trier(noeud, sortie, self._portee_du_tri(noeud, sortie, parent))
        return sortie

    def _relations(self, portee: PorteeDesNoms) -> Relations:
        return Relations(self._releve, portee, self._expressions, self.requete, self._etape)

    def _declarer_les_etapes(self, noeud: exp.Expr, parent: PorteeDesNoms) -> PorteeDesNoms:
        if not (clause := noeud.args.get("with_")):
            return parent
        portee = PorteeDesNoms(parent)
        # SQLite needs no RECURSIVE for a CTE to see itself and those that follow.
        mutuelles = clause.args.get("recursive") or self._releve.dialecte == "sqlite"
        for cte in clause.expressions:
            identifiant = cte.args["alias"].this
            nom = self._releve.cle(identifiant)
            if nom in portee.etapes or "start" not in identifiant.meta:
                raise forme_interdite(f"WITH {identifiant.name}")
            visibles = portee if mutuelles else PorteeDesNoms(parent, dict(portee.etapes))
            nouveau_nom = f"{PREFIXE_RESERVE}{self._releve.numeroter()}_"
            portee.etapes[nom] = Cte(cte, nouveau_nom, visibles)
            debut, fin = identifiant.meta["start"], identifiant.meta["end"] + 1
            self._releve.retouches.append(
                Retouche(debut, fin, f" {nouveau_nom} ", identifiant.name)
            )
        for nom in portee.etapes:
            self._etape(nom, portee)
        return portee

    def _etape(self, nom: str, portee: PorteeDesNoms) -> tuple[str, Sortie] | None:
        """The new name and the columns of the CTE that `nom` means here, if any."""
        for etape in (p.etapes[nom] for p in portee.remonter() if nom in p.etapes):
            if not etape.commencee:
                self._resoudre_l_etape(etape)
            # Until its first branch is resolved, its name still means what it meant outside.
            if etape.sortie:
                etape.lue = True
                return etape.nouveau_nom, etape.sortie
        return None

    def _resoudre_l_etape(self, etape: Cte) -> None:
        def retenir(sortie: Sortie) -> None:
            if etape.lue and etape.sortie:
                # The recursive branch was resolved without the masks that it adds itself.
                for avant, apres in zip(etape.sortie.champs, sortie.champs, strict=False):
                    self._releve.masques_filtrants |= apres.masques - avant.masques
            etape.sortie = renommer(sortie, etape.noeud.args["alias"], self._releve)

        etape.commencee = True
        retenir(self.requete(etape.noeud.this, etape.portee, retenir))

    def _ensemble(self, noeud: exp.SetOperation, parent: PorteeDesNoms, ancrer: _Ancrage) -> Sortie:
        gauche = self.requete(noeud.this, parent, ancrer)
        if ancrer:
            # Later rounds hold other values than the first.
            champs = [champ._replace(texte="") for champ in gauche.champs]
            ancrer(replace(gauche, champs=champs, cle=None))
        droite = self.requete(noeud.expression, parent)
        for branche in (gauche, droite):
            if not isinstance(noeud, exp.Union):
                self._releve.filtrer_sur(combiner(branche.champs))
            elif noeud.args.get("distinct"):
                groupes.verifier_distinction(self._releve, branche.champs, PorteeDesNoms())
        ouverte = gauche.ouverte or droite.ouverte
        if noeud.args.get("by_name") or ouverte:
            tous = gauche.champs + droite.champs
            champs = [choisir(tous, nom) or INCONNU for nom in dict.fromkeys(c.nom for c in tous)]
        else:
            # The engine refuses branches of different widths.
            champs = list(map(superposer, gauche.champs, droite.champs))
            champs += gauche.champs[len(champs) :]
        noeud.meta["autres_noms"] = noeud.this.meta.get("autres_noms", []) + [
            champ._replace(nom=autre.nom)
            for champ, autre in zip(champs, droite.champs, strict=False)
        ]
        return Sortie(champs, ouverte, gauche.lit_une_table or droite.lit_une_table)

    def _valeurs(self, noeud: exp.Values, parent: PorteeDesNoms) -> Sortie:
        lignes = [
            [self._expressions.lire(valeur, parent) for valeur in ligne.expressions or [ligne]]
            for ligne in noeud.expressions
        ]
        prefixe, premier = ("col", 0) if self._releve.dialecte == "duckdb" else ("column", 1)
        champs = [
            reduce(superposer, colonne)._replace(nom=f"{prefixe}{rang}")
            for rang, colonne in enumerate(zip(*lignes, strict=False), premier)
        ]
        return Sortie(champs, lit_une_table=not combiner(champs).constant)

    def _select(self, noeud: exp.Select, portee: PorteeDesNoms) -> Sortie:
        relations = self._relations(portee)
        if source := noeud.args.get("from_"):
            relations.lire(source.this, noeud.args.get("joins") or [])
        sortie = self._projeter(noeud, portee)
        relations.lire_les_conditions()
        for clause in ("where", "sample"):
            if condition := noeud.args.get(clause):
                self._expressions.condition(condition, portee)
        cles = self._cles_de_groupe(noeud, sortie, portee)
        apres_groupe = sortie.champs + self._apres_le_groupe(noeud, portee)
        apres_groupe += self._trier(noeud, sortie, portee)
        if distinct := noeud.args.get("distinct"):
            self._distinguer(distinct, sortie, portee)
        if cles is not None:
            groupes.verifier_groupe(self._releve, cles, portee)
            groupes.completer_groupe(self._releve, noeud, cles, apres_groupe, portee)
            pieges.signaler_colonnes_nues(self._releve, cles, sortie, portee)
            pieges.signaler_sommes_gonflees(self._releve, cles, portee)
        elif not distinct and not noeud.find(exp.Window):
            sortie.detail = portee, sortie.champs
        sortie.cle = groupes.cle_du_resultat(noeud, cles, sortie, portee)
        return sortie

    def _projeter(self, noeud: exp.Select, portee: PorteeDesNoms) -> Sortie:
        sortie = Sortie(lit_une_table=portee.lit_une_table)
        for element in noeud.expressions:
            if isinstance(element.this if isinstance(element, exp.Column) else element, exp.Star):
                self._etoile(element, portee, sortie)
                continue
            champ = self._expressions.lire(element, portee)
            if isinstance(element, exp.Alias):
                champ = champ._replace(nom=self._releve.cle(element.args["alias"]))
                portee.alias.setdefault(champ.nom, champ)
            elif self._releve.dialecte != "postgres" and not _est_une_colonne(element):
                champ = champ._replace(nom="")
            sortie.champs.append(champ)
            sortie.ouverte |= self._releve.dialecte == "duckdb" and _se_deploie(element)
            sortie.lit_une_table |= not champ.constant
        if len(sortie.champs) > COLONNES_MAX:
            raise trop_complexe()
        return sortie

    def _etoile(self, element: exp.Expr, portee: PorteeDesNoms, sortie: Sortie) -> None:
        cle = self._releve.cle
        champs, ouverte, etoile = portee.colonnes, portee.ouverte, element
        if isinstance(element, exp.Column):
            etoile, nom = element.this, cle(element.args["table"])
            if relations := portee.relations_nommees(nom):
                champs, ouverte = relations[0].sortie.champs, relations[0].sortie.ouverte
            elif structure := portee.colonne(nom):
                champs, ouverte = [combiner([structure])], True
            else:
                raise colonne_inconnue(element, portee, nom)
        for exclue in etoile.args.get("except_") or []:
            place = self._expressions.lire(exclue, portee).place if exclue.table else None
            champs = [
                c for c in champs if c.nom != cle(exclue.this) or place not in (None, c.place)
            ]
        for remplacee in etoile.args.get("replace") or []:
            nom = cle(remplacee.args.get("alias") or remplacee)
            valeur = self._expressions.lire(remplacee, portee)._replace(nom=nom)
            champs = [valeur if champ.nom == nom else champ for champ in champs]
        noms = {
            cle(renommee.this.this): cle(renommee.args["alias"])
            for renommee in etoile.args.get("rename") or []
            if isinstance(renommee, exp.Alias) and isinstance(renommee.this, exp.Column)
        }
        sortie.champs += [c._replace(nom=noms[c.nom]) if c.nom in noms else c for c in champs]
        sortie.ouverte |= ouverte

    def _cles_de_groupe(
        self, noeud: exp.Select, sortie: Sortie, portee: PorteeDesNoms
    ) -> list[Champ] | None:
        """None when the SELECT does not aggregate."""
        if not (groupe := noeud.args.get("group")):
            return [] if portee.agregats else None
        if groupe.args.get("all") and not groupe.expressions:
            return [champ for champ in sortie.champs if not champ.agrege]
        return self._deplier(groupe, sortie, portee)

    def _deplier(self, noeud: exp.Expr, sortie: Sortie, portee: PorteeDesNoms) -> list[Champ]:
        ensembles = exp.Rollup | exp.Cube | exp.GroupingSets
        if not isinstance(noeud, exp.Group | exp.Tuple | ensembles):
            return [self._designer(noeud, sortie, portee, sortie_d_abord=False)]
        parties = [self._deplier(partie, sortie, portee) for partie in noeud.iter_expressions()]
        if isinstance(noeud, ensembles):
            # Each may be grouped on without the others.
            for partie in parties:
                groupes.verifier_groupe(self._releve, partie, portee)
        return [cle for partie in parties for cle in partie]

    def _apres_le_groupe(self, noeud: exp.Select, portee: PorteeDesNoms) -> list[Champ]:
        clauses = [noeud.args.get("having"), noeud.args.get("qualify")]
        clauses += noeud.args.get("windows") or []
        champs = [self._expressions.lire(clause, portee) for clause in clauses if clause]
        self._releve.filtrer_sur(combiner(champs))
        return champs

    def _distinguer(self, distinct: exp.Distinct, sortie: Sortie, portee: PorteeDesNoms) -> None:
        if not (sur := distinct.args.get("on")):
            groupes.verifier_distinction(self._releve, sortie.champs, portee)
            return
        cles = [self._designer(cle, sortie, portee) for cle in sur.expressions or [sur]]
        groupes.verifier_groupe(self._releve, cles, portee)

    def _trier(self, noeud: exp.Expr, sortie: Sortie, portee: PorteeDesNoms) -> list[Champ]:
        ordre = noeud.args.get("order")
        cles = (
            [self._designer(cle.this, sortie, portee) for cle in ordre.expressions] if ordre else []
        )
        bornes = [noeud.args[clause] for clause in ("limit", "offset") if noeud.args.get(clause)]
        for borne in bornes:
            self._expressions.condition(borne, portee)
        choisit = bornes or noeud.parent or noeud.args.get("distinct")
        masques = self._releve.masques_filtrants if choisit else self._releve.masques_triants
        masques |= combiner(cles).masques
        self._releve.consulter(combiner(cles))
        return cles

    def _portee_du_tri(
        self, noeud: exp.Expr, sortie: Sortie, parent: PorteeDesNoms
    ) -> PorteeDesNoms:
        """After a UNION, SQLite and DuckDB accept the names of any branch, qualified or not."""
        colonnes = [*sortie.champs, *noeud.meta.get("autres_noms", [])]
        if (ordre := noeud.args.get("order")) and self._releve.dialecte != "postgres":
            for colonne in ordre.find_all(exp.Column):
                if colonne.parent_select is noeud.parent_select:
                    colonne.set("table", None)
        portee = PorteeDesNoms(parent, colonnes=colonnes)
        for select in noeud.find_all(exp.Select):
            for rang, element in enumerate(select.expressions[: len(sortie.champs)]):
                if isinstance(element, exp.Alias) and isinstance(element.this, exp.Column):
                    portee.alias.setdefault(
                        self._releve.cle(element.this.this), sortie.champs[rang]
                    )
        return portee

    def _designer(
        self, noeud: exp.Expr, sortie: Sortie, portee: PorteeDesNoms, *, sortie_d_abord: bool = True
    ) -> Champ:
        """An item of GROUP BY or ORDER BY, which may be an output column's rank or name."""
        nu = noeud
        while isinstance(nu, exp.Paren | exp.Collate):
            nu = nu.this
        if isinstance(nu, exp.Var) and nu.name.upper() == "ALL":
            return combiner(sortie.champs)
        if isinstance(nu, exp.Literal) and nu.is_int:
            rang = int(nu.name) - 1
            connu = not sortie.ouverte and 0 <= rang < len(sortie.champs)
            return sortie.champs[rang] if connu else INCONNU
        if isinstance(nu, exp.Column) and not nu.table:
            nom = self._releve.cle(nu.this)
            if sortie_d_abord or not choisir(portee.colonnes, nom):
                champ = choisir(sortie.champs, nom)
                if champ := champ or (INCONNU if sortie.ouverte else None):
                    return champ
        return self._expressions.lire(noeud, portee)


def _est_une_colonne(element: exp.Expr) -> bool:
    while isinstance(element, exp.Paren | exp.Collate):
        element = element.this
    return isinstance(element, exp.Column)


def _se_deploie(element: exp.Expr) -> bool:
    """In DuckDB one item may give several columns: COLUMNS, `* LIKE`, a structure's UNNEST."""
    nu = element.unalias()
    if isinstance(nu, exp.Unnest) or (
        isinstance(nu, exp.Anonymous) and nu.name.lower() == "unnest"
    ):
        return True
    return any(
        isinstance(noeud, exp.Columns)
        or (isinstance(noeud, exp.Star) and not isinstance(noeud.parent, exp.Anonymous))
        for noeud in element.walk(prune=lambda noeud: isinstance(noeud, exp.Query))
    )
