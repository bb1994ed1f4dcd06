"""Resolves a FROM clause, and notes how each table name must be rewritten."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from sqlglot import exp

from data.structure import Dialecte
from garde_fous.catalogue import cle_de_nom
from garde_fous.erreurs import forme_interdite
from garde_fous.sql.champs import (
    INCONNU,
    Champ,
    Entier,
    Origine,
    Relation,
    Sortie,
    TableLisible,
    combiner,
    superposer,
)
from garde_fous.sql.expressions import Expressions
from garde_fous.sql.fonctions import FONCTIONS_DE_TABLE
from garde_fous.sql.formes import fonction_interdite
from garde_fous.sql.portee import PorteeDesNoms, choisir, colonne_inconnue
from garde_fous.sql.releve import ReleveDeRequete, Retouche


class Relations:
    """Fills one SELECT's scope from its FROM clause."""

    def __init__(
        self,
        releve: ReleveDeRequete,
        portee: PorteeDesNoms,
        expressions: Expressions,
        requete: Callable[[exp.Expr, PorteeDesNoms], Sortie],
        etape: Callable[[str, PorteeDesNoms], tuple[str, Sortie] | None],
    ) -> None:
        self._releve = releve
        self._portee = portee
        self._expressions = expressions
        self._requete = requete
        self._etape = etape
        self._conditions: list[tuple[exp.Expr, list[Champ]]] = []

    def lire(self, premiere: exp.Expr, jointures: list[exp.Join]) -> None:
        self._joindre(self._element(premiere), jointures)

    def lire_les_conditions(self) -> None:
        """Comes after the select list: SQLite lets ON name an alias, or a table that follows."""
        portee = self._portee
        for condition, colonnes in self._conditions:
            jointure = PorteeDesNoms(portee, colonnes=colonnes)
            jointure.egalites, jointure.fixees = portee.egalites, portee.fixees
            self._expressions.condition(condition, jointure)

    def _joindre(self, colonnes: list[Champ], jointures: list[exp.Join]) -> list[Champ]:
        """`colonnes` are the last ones of the scope; so are those returned."""
        portee = self._portee
        debut = len(portee.colonnes) - len(colonnes)
        for jointure in jointures:
            droite = self._element(jointure.this)
            if condition := jointure.args.get("on"):
                self._conditions.append((condition, colonnes + droite))
            jointes = self._fusionner(colonnes, droite, jointure)
            colonnes = colonnes if jointure.kind in ("SEMI", "ANTI") else jointes
            portee.colonnes[debut:] = colonnes
            colonnes = self._pivoter(jointure, colonnes)
        return colonnes

    def _fusionner(
        self, gauche: list[Champ], droite: list[Champ], jointure: exp.Join
    ) -> list[Champ]:
        """A join's columns, in the order of `*`. USING and NATURAL compare those they merge."""
        noms = {self._releve.cle(nom): nom for nom in jointure.args.get("using") or []}
        if jointure.method == "NATURAL":
            noms = {c.nom: exp.to_identifier(c.nom) for c in gauche if choisir(droite, c.nom)}
            noms.pop("", None)
            if self._portee.ouverte:
                self._releve.filtrer_sur(combiner(gauche + droite))
        communs = {}
        for nom, identifiant in noms.items():
            un, autre = (choisir(cote, nom) for cote in (gauche, droite))
            if not (un and autre):
                if not self._portee.ouverte:
                    raise colonne_inconnue(exp.column(identifiant.name), self._portee, "")
                un, autre = un or INCONNU._replace(nom=nom), autre or INCONNU._replace(nom=nom)
            self._releve.filtrer_sur(combiner([un, autre]))
            if un.place and autre.place:
                self._portee.egalites.append((un.place, autre.place))
            cotes = {"RIGHT": autre, "FULL": superposer(un, autre)}
            communs[nom] = cotes.get(jointure.side, un)
        reste = [champ for champ in droite if champ.nom not in communs]
        if self._releve.dialecte in ("sqlite", "duckdb"):
            return [communs.get(champ.nom, champ) for champ in gauche] + reste
        return [*communs.values(), *(c for c in gauche if c.nom not in communs), *reste]

    def _element(self, noeud: exp.Expr) -> list[Champ]:
        """Adds one FROM item, and what is joined to it inside brackets, to the scope."""
        if isinstance(noeud, exp.Table) and isinstance(noeud.this, exp.Identifier):
            colonnes = self._table(noeud)
        elif isinstance(noeud, exp.Subquery) and _est_une_jointure(noeud.this):
            colonnes = self._jointure_entre_parentheses(noeud)
        elif isinstance(noeud, exp.Subquery | exp.Values):
            # DuckDB needs no LATERAL to see the items on the left.
            laterale = self._releve.dialecte == "duckdb"
            portee = self._portee if laterale else PorteeDesNoms(self._portee.parent)
            colonnes = self._ajouter(noeud, self._requete(noeud, portee))
        elif isinstance(noeud, exp.Lateral) and isinstance(noeud.this, exp.Subquery):
            colonnes = self._ajouter(noeud, self._requete(noeud.this, self._portee))
        else:
            colonnes = self._fonction(noeud)
        if echantillon := noeud.args.get("sample"):
            self._expressions.condition(echantillon, self._portee)
        return self._joindre(self._pivoter(noeud, colonnes), noeud.args.get("joins") or [])

    def _table(self, noeud: exp.Table) -> list[Champ]:
        releve = self._releve
        if "etendue" not in noeud.meta:
            raise forme_interdite(noeud.sql(releve.dialecte))
        debut, fin = noeud.meta["etendue"]
        noms = [releve.cle(partie) for partie in noeud.parts]
        table = None
        if etape := self._etape(noms[0], self._portee) if len(noms) == 1 else None:
            sql, sortie = etape
        else:
            table = releve.annuaire(noms, ".".join(partie.name for partie in noeud.parts))
            releve.tables.append(table)
            releve.consultees |= table.consultees
            sql, sortie = table.sql, _sortie_de(table, releve.dialecte)
        if not noeud.args.get("alias"):
            nom = noeud.name if noeud.this.quoted else noms[-1]
            sql += ' AS "' + nom.replace('"', '""') + '"'
        # The spaces keep it from joining a neighbouring word or quotation.
        releve.retouches.append(Retouche(debut, fin, f" {sql} ", releve.sql[debut:fin]))
        return self._ajouter(noeud, sortie, noms[-1], table)

    def _jointure_entre_parentheses(self, noeud: exp.Subquery) -> list[Champ]:
        portee = self._portee
        premiere = len(portee.relations)
        colonnes = self._element(noeud.this)
        if not noeud.args.get("alias"):
            return colonnes
        sorties = [relation.sortie for relation in portee.relations[premiere:]]
        del portee.colonnes[len(portee.colonnes) - len(colonnes) :]
        ouverte = any(sortie.ouverte for sortie in sorties)
        return self._ajouter(noeud, Sortie(colonnes, ouverte, portee.lit_une_table))

    def _fonction(self, noeud: exp.Expr) -> list[Champ]:
        dialecte = self._releve.dialecte
        appel = noeud if isinstance(noeud, exp.Unnest) else noeud.this
        if not isinstance(appel, exp.Unnest | exp.Anonymous) or noeud.args.get("db"):
            raise forme_interdite(noeud.sql(dialecte))
        nom = "unnest" if isinstance(appel, exp.Unnest) else appel.name.lower()
        if nom not in FONCTIONS_DE_TABLE[dialecte]:
            raise fonction_interdite(nom, dialecte)
        valeur = combiner(self._expressions.lire(a, self._portee) for a in appel.expressions)
        self._releve.filtrer_sur(valeur)
        alias = noeud.args.get("alias") or appel.args.get("alias")
        nom_de_table = self._releve.cle(alias.this) if alias and alias.this else nom
        noms = [colonne or nom_de_table for colonne in FONCTIONS_DE_TABLE[dialecte][nom]]
        if nom == "unnest":
            # One column for each array; Trino gives more for a map or an array of rows.
            nommees = len(alias.columns) if alias and dialecte == "trino" else 0
            noms *= max(len(appel.expressions), nommees)
        rang = appel.args.get("offset") or noeud.args.get("ordinality")
        if rang:
            noms.append(self._releve.cle(rang) if isinstance(rang, exp.Expr) else "ordinality")
        champs = [Champ(n, constant=valeur.constant).avec_provenance(valeur) for n in noms]
        porteur = noeud if noeud.args.get("alias") else appel
        colonnes = self._ajouter(porteur, Sortie(champs, False, not valeur.constant), nom)
        self._portee.relations[-1].fonction = True
        return colonnes

    def _pivoter(self, noeud: exp.Expr, colonnes: list[Champ]) -> list[Champ]:
        for pivot in noeud.args.get("pivots") or []:
            sortie = self.sortie_du_pivot(pivot, colonnes)
            del self._portee.colonnes[len(self._portee.colonnes) - len(colonnes) :]
            colonnes = self._ajouter(pivot, sortie)
        return colonnes

    def sortie_du_pivot(self, pivot: exp.Expr, colonnes: list[Champ]) -> Sortie:
        """Its columns depend on the data. Without GROUP BY, it keeps every other column."""
        lus = [] if pivot.args.get("group") else list(colonnes)
        # The names that UNPIVOT gives to its new columns are parsed as columns too.
        portee = replace(self._portee, relations=[Relation(0, "", Sortie(ouverte=True))])
        portee.relations += self._portee.relations
        for partie in pivot.iter_expressions():
            if partie.arg_key not in ("this", "alias", "with_"):
                lus.append(self._expressions.lire(partie, portee))
        valeur = combiner(lus)
        self._releve.filtrer_sur(valeur)
        champ = Champ(constant=not self._portee.lit_une_table).avec_provenance(valeur)
        return Sortie([champ], ouverte=True, lit_une_table=not champ.constant)

    def _ajouter(
        self, noeud: exp.Expr, sortie: Sortie, nom: str = "", table: TableLisible | None = None
    ) -> list[Champ]:
        numero = self._releve.numeroter()
        alias = noeud.args.get("alias")
        champs = []
        for rang, champ in enumerate(renommer(sortie, alias, self._releve).champs):
            origine, place = champ.origine, (numero, rang)
            origine = origine and Origine((numero, *origine.chemin), *origine[1:])
            champs.append(
                champ._replace(
                    origine=origine, place=place, places=frozenset([place]), agrege=False
                )
            )
        nom = self._releve.cle(alias.this) if alias and alias.this else nom
        self._portee.relations.append(Relation(numero, nom, replace(sortie, champs=champs), table))
        self._portee.colonnes += champs
        return champs


def renommer(sortie: Sortie, alias: exp.TableAlias | None, releve: ReleveDeRequete) -> Sortie:
    """Applies the column list of `t(a, b)`."""
    if not (alias and alias.columns):
        return sortie
    noms = [releve.cle(colonne) for colonne in alias.columns]
    if sortie.ouverte:
        commun = combiner(sortie.champs)
        return replace(sortie, champs=[commun._replace(nom=nom) for nom in noms] + sortie.champs)
    champs = [champ._replace(nom=nom) for champ, nom in zip(sortie.champs, noms, strict=False)]
    return replace(sortie, champs=champs + sortie.champs[len(champs) :])


def _est_une_jointure(noeud: exp.Expr) -> bool:
    """Tells `(a JOIN b)` and `(a)` from `(SELECT …)`."""
    if isinstance(noeud, exp.Subquery):
        return bool(noeud.args.get("joins") or noeud.alias) or _est_une_jointure(noeud.this)
    return isinstance(noeud, exp.Table | exp.Unnest | exp.Lateral)


@lru_cache(maxsize=256)
def _sortie_de(table: TableLisible, dialecte: Dialecte) -> Sortie:
    champs = []
    for colonne in table.objet.colonnes:
        entier: Entier = "long" if colonne.type_sql == "bigint" else "court"
        masquee = colonne.nom in table.masquees
        nom = frozenset([f"{table.nom}.{colonne.nom}"])
        source = table.provenances.get(colonne.nom, INCONNU)
        champs.append(
            Champ(
                cle_de_nom(colonne.nom, dialecte),
                masques=nom if masquee else frozenset(),
                montrees=frozenset() if masquee else nom | source.montrees,
                resumees=frozenset() if masquee else source.resumees,
                constant=False,
                entier=entier if colonne.type == "entier" else "",
                origine=Origine((), table, colonne),
            )
        )
    rangs = [rang for rang, c in enumerate(table.objet.colonnes) if c.nom in table.cle]
    return Sortie(champs, lit_une_table=True, cle=frozenset(rangs) or None)
