"""Resolves an expression: the columns that it reads, whether it is constant or an integer."""

from collections.abc import Callable

from sqlglot import exp

from garde_fous.erreurs import forme_interdite
from garde_fous.sql import pieges
from garde_fous.sql.champs import INCONNU, Champ, Entier, Sortie, ValeurCherchee, combiner
from garde_fous.sql.fonctions import AGREGATS, COLLECTES, FONCTIONS_DE_SESSION, RANGS, mots
from garde_fous.sql.formes import fonction_interdite
from garde_fous.sql.portee import PorteeDesNoms, colonne_inconnue, colonne_sans_nom
from garde_fous.sql.releve import ReleveDeRequete, Retouche

_CALCULS = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Distinct)
_COMPTES = mots("count count_star count_if countif approx_count_distinct approx_distinct")
_ENTIERS = _COMPTES | mots("row_number rank dense_rank ntile length char_length instr strpos")
_GARDENT_LE_TYPE = mots("sum min max abs coalesce ifnull nullif greatest least lag lead")
_TYPES_ENTIERS = (exp.DType.INT, exp.DType.SMALLINT, exp.DType.TINYINT)


class Expressions:
    def __init__(
        self, releve: ReleveDeRequete, requete: Callable[[exp.Expr, PorteeDesNoms], Sortie]
    ) -> None:
        self._releve = releve
        self._requete = requete

    def lire(self, noeud: exp.Expr, portee: PorteeDesNoms) -> Champ:
        match noeud:
            case exp.Column():
                return self._colonne(noeud, portee)
            case exp.Literal():
                texte = noeud.name if noeud.is_string else ""
                return Champ(texte=texte, entier="court" if noeud.is_int else "")
            case exp.Anonymous():
                return self._appel(noeud, portee)
            case exp.Alias() | exp.Paren() | exp.Ordered():
                return self.lire(noeud.this, portee)
            case exp.Query() | exp.Values() | exp.Exists():
                return self._sous_requete(noeud, portee)
            case exp.Predicate():
                return self._comparaison(noeud, portee)
            case exp.Case() | exp.Filter() | exp.Window():
                return self._choix(noeud, portee)
            case exp.Lambda() | exp.Comprehension() | exp.Dot():
                return self._noms_locaux(noeud, portee)
            case exp.Star() | exp.Columns():
                # Inside an expression, these may stand for any column.
                return combiner([*portee.colonnes, *self._enfants(noeud, portee)])
        return self._operation(noeud, portee)

    def condition(self, noeud: exp.Expr, portee: PorteeDesNoms) -> None:
        """Reads what chooses rows, and notes the equalities that hold for each row kept."""
        self._releve.filtrer_sur(self.lire(noeud, portee))
        restantes = [noeud]
        while restantes:
            terme = restantes.pop()
            if isinstance(terme, exp.And | exp.Paren | exp.Where):
                restantes += terme.iter_expressions()
            elif isinstance(terme, exp.EQ) and (cotes := terme.meta.get("cotes")):
                gauche, droite = cotes
                if gauche.place and droite.place:
                    portee.egalites.append((gauche.place, droite.place))
                elif (place := gauche.place or droite.place) and len(combiner(cotes).places) == 1:
                    portee.fixees.add(place)

    def _enfants(self, noeud: exp.Expr, portee: PorteeDesNoms) -> list[Champ]:
        return [self.lire(enfant, portee) for enfant in noeud.iter_expressions()]

    def _colonne(self, noeud: exp.Column, portee: PorteeDesNoms) -> Champ:
        releve = self._releve
        noms = [releve.cle(partie) for partie in noeud.parts]
        if isinstance(noeud.this, exp.Star):
            champ = self._ligne_entiere(noms[-2], portee)
        elif len(noms) == 1:
            champ = self._nom_seul(noeud, noms[0], portee)
        else:
            champ = self._nom_qualifie(noeud, noms, portee)
        if champ is None:
            raise colonne_inconnue(noeud, portee, noms[-2] if noms[1:] else "")
        if champ.origine:
            releve.colonnes_lues.add((champ.origine.table, champ.origine.colonne.nom))
        return champ

    def _nom_seul(self, noeud: exp.Column, nom: str, portee: PorteeDesNoms) -> Champ | None:
        dialecte = self._releve.dialecte
        champ = portee.colonne(nom)
        # DuckDB lets a column take such a name over; SQLite has none of them.
        anodin = dialecte == "sqlite" or (dialecte == "duckdb" and champ and champ.place)
        if nom in FONCTIONS_DE_SESSION and not (anodin or noeud.this.quoted):
            raise fonction_interdite(nom, dialecte)
        return (
            champ
            or self._ligne_entiere(nom, portee)
            or colonne_sans_nom([r for p in portee.remonter() for r in p.relations], nom)
            or self._rowid(nom, portee, "")
        )

    def _nom_qualifie(
        self, noeud: exp.Column, noms: list[str], portee: PorteeDesNoms
    ) -> Champ | None:
        dialecte = self._releve.dialecte
        if champ := portee.colonne_de(noms[-2], noms[-1], dialecte):
            if len(noms) > 2:
                # `main.clients.id`: once replaced, the table is known by its bare name only.
                debut, fin = (noeud.parts[rang].meta["start"] for rang in (0, -2))
                self._releve.retouches.append(Retouche(debut, fin, " "))
            return champ
        if dialecte in ("duckdb", "trino"):
            structure = portee.colonne_de(noms[0], noms[1], dialecte) or portee.colonne(noms[0])
            if structure:
                return combiner([structure])._replace(nom=noms[-1])
        return self._rowid(noms[-1], portee, noms[-2])

    def _ligne_entiere(self, nom: str, portee: PorteeDesNoms) -> Champ | None:
        relations = portee.relations_nommees(nom)
        if not relations or self._releve.dialecte == "sqlite":
            return None
        return combiner(relations[0].sortie.champs)._replace(nom=nom)

    def _rowid(self, nom: str, portee: PorteeDesNoms, table: str) -> Champ | None:
        """Under a mask or a filter it would count hidden rows, or be the masked key itself."""
        relations = portee.relations_nommees(table)[:1] if table else portee.relations
        libres = [r.table and not (r.table.remplacee or r.table.masquees) for r in relations]
        return INCONNU._replace(nom=nom) if nom == "rowid" and libres and all(libres) else None

    def _sous_requete(self, noeud: exp.Expr, portee: PorteeDesNoms) -> Champ:
        existe = isinstance(noeud, exp.Exists)
        sortie = self._requete(noeud.this if existe else noeud, portee)
        if existe:
            return Champ(constant=not sortie.lit_une_table)
        champs = sortie.champs + [INCONNU] * sortie.ouverte
        champ = champs[0] if len(champs) == 1 else combiner(champs)
        return champ._replace(origine=None, place=None, places=frozenset(), agrege=False)

    def _comparaison(self, noeud: exp.Expr, portee: PorteeDesNoms) -> Champ:
        cotes = self._enfants(noeud, portee)
        champ = combiner(cotes)
        if isinstance(noeud, exp.Any | exp.All):
            return champ
        if isinstance(noeud, exp.EQ):
            noeud.meta["cotes"] = cotes
        if isinstance(noeud, exp.EQ | exp.NEQ | exp.In):
            self._noter_les_valeurs(cotes)
        return champ._replace(entier="court")

    def _noter_les_valeurs(self, cotes: list[Champ]) -> None:
        for origine in (cote.origine for cote in cotes if cote.origine and not cote.masques):
            if origine.colonne.type == "texte":
                self._releve.valeurs_cherchees += [
                    ValeurCherchee(origine.table, origine.colonne.nom, cote.texte)
                    for cote in cotes
                    if cote.texte
                ]

    def _choix(self, noeud: exp.Expr, portee: PorteeDesNoms) -> Champ:
        """CASE, FILTER and OVER: some parts give the value, and the others only choose it."""
        if isinstance(noeud, exp.Case):
            branches = noeud.args["ifs"]
            donnees = [*(branche.args["true"] for branche in branches), noeud.args.get("default")]
            criteres = [noeud.this, *(branche.this for branche in branches)]
        else:
            donnees = [noeud.this]
            criteres = [enfant for enfant in noeud.iter_expressions() if enfant is not noeud.this]
        valeurs = [self.lire(n, portee) for n in donnees if n and not isinstance(n, exp.Null)]
        choix = [self.lire(critere, portee) for critere in criteres if critere]
        if isinstance(noeud, exp.Case) and noeud.this:
            self._noter_les_valeurs(choix)
        critere = combiner(choix)
        if isinstance(noeud, exp.Filter):
            critere = critere._replace(places=frozenset())
        if not isinstance(noeud, exp.Case):
            self._releve.consulter(critere)
            critere = critere.sans_provenance()
        champ = combiner([*valeurs, critere])
        nom = valeurs[0].nom if valeurs and not isinstance(noeud, exp.Case) else ""
        return champ._replace(nom=nom, entier=_entier(valeurs))

    def _noms_locaux(self, noeud: exp.Expr, portee: PorteeDesNoms) -> Champ:
        """DuckDB's and Trino's lambdas, list comprehensions and `x.f()`."""
        if isinstance(noeud, exp.Dot):
            # The parser leaves the receiver of a chained call as bare identifiers.
            noms = list(noeud.this.flatten()) if isinstance(noeud.this, exp.Dot) else [noeud.this]
            simples = all(isinstance(nom, exp.Identifier) for nom in noms) and len(noms) <= 4
            cible = exp.column(*reversed(noms)) if simples else noeud.this
            return combiner([self.lire(cible, portee), self.lire(noeud.expression, portee)])
        variables = noeud.expressions or [noeud.expression, noeud.args.get("position")]
        locales = {self._releve.cle(variable): Champ() for variable in variables if variable}
        return combiner(self._enfants(noeud, PorteeDesNoms(portee, alias=locales)))

    def _appel(self, noeud: exp.Anonymous, portee: PorteeDesNoms) -> Champ:
        nom = noeud.name.lower()
        self._releve.appels.add(nom)
        arguments = [
            # `count(*)` and `count(c.*)` read no value.
            Champ() if nom == "count" and _est_une_etoile(argument) else self.lire(argument, portee)
            for argument in noeud.expressions
        ]
        champ = combiner(arguments)._replace(nom=nom, entier=self._type_rendu(nom, arguments))
        # Summing ones is counting.
        somme_de_uns = nom == "sum" and noeud.expressions == [exp.Literal.number(1)]
        if portee.lit_une_table and (nom in _COMPTES or nom in RANGS or somme_de_uns):
            champ = champ._replace(constant=False)
        if _est_un_agregat(noeud):
            portee.agregats.append((noeud, champ.places))
            if nom not in COLLECTES:
                champ = champ._replace(
                    montrees=frozenset(), resumees=champ.montrees | champ.resumees
                )
            return champ._replace(places=frozenset(), agrege=True)
        return champ

    def _type_rendu(self, nom: str, arguments: list[Champ]) -> Entier:
        if nom in _ENTIERS:
            return "long"
        if nom in ("iif", "if"):
            return _entier(arguments[1:])
        entier = _entier(arguments) if nom in _GARDENT_LE_TYPE else ""
        if nom == "sum" and entier:
            return "" if (entier, self._releve.dialecte) == ("long", "postgres") else "long"
        return entier

    def _operation(self, noeud: exp.Expr, portee: PorteeDesNoms) -> Champ:
        if isinstance(noeud, exp.Table | exp.Pivot):
            raise forme_interdite(noeud.sql(self._releve.dialecte))
        if isinstance(noeud, exp.DataType):
            return Champ()
        termes = self._enfants(noeud, portee)
        champ = combiner(termes)
        if isinstance(noeud, exp.Cast):
            return self._conversion(noeud, champ, self._nom_rendu(noeud, termes))
        if not isinstance(noeud, _CALCULS):
            return champ._replace(nom=self._nom_rendu(noeud, termes))
        if isinstance(noeud, exp.Div) and _entier(termes):
            pieges.signaler_division(self._releve, noeud)
        return champ._replace(entier=_entier(termes))

    def _conversion(self, noeud: exp.Cast, champ: Champ, nom: str) -> Champ:
        cible = noeud.to.this
        if self._releve.dialecte == "sqlite":
            pieges.signaler_conversion(self._releve, noeud)
        entier: Entier = "court" if cible in _TYPES_ENTIERS else ""
        return champ._replace(nom=nom, entier="long" if cible == exp.DType.BIGINT else entier)

    @staticmethod
    def _nom_rendu(noeud: exp.Expr, termes: list[Champ]) -> str:
        """The name that PostgreSQL gives to an expression without an alias."""
        if isinstance(noeud, exp.Extract | exp.Substring | exp.Array):
            return noeud.key
        garde_son_nom = exp.Cast | exp.WithinGroup | exp.Bracket | exp.Collate
        return termes[0].nom if isinstance(noeud, garde_son_nom) else ""


def _entier(champs: list[Champ]) -> Entier:
    genres = {champ.entier for champ in champs}
    return "" if "" in genres or not genres else "long" if "long" in genres else "court"


def _est_une_etoile(noeud: exp.Expr) -> bool:
    etoile = noeud.this if isinstance(noeud, exp.Column) else noeud
    return isinstance(etoile, exp.Star) and not any(etoile.args.values())


def _est_un_agregat(appel: exp.Anonymous) -> bool:
    nom = appel.name.lower()
    if nom not in AGREGATS or (nom in ("min", "max") and len(appel.expressions) > 1):
        return False
    noeud: exp.Expr = appel
    while isinstance(noeud.parent, exp.Filter | exp.IgnoreNulls) and noeud.arg_key == "this":
        noeud = noeud.parent
    return not (isinstance(noeud.parent, exp.Window) and noeud.arg_key == "this")
