"""The names that one SELECT can see."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sqlglot import exp

from data.langue import _
from data.structure import Dialecte, citer
from data.texte import noms_proches, plier
from garde_fous.erreurs import RequeteRefusee
from garde_fous.sql.champs import INCONNU, Champ, Place, Relation, Sortie, combiner, superposer


@dataclass(eq=False)
class Cte:
    """A common table expression. It is resolved when first needed, as it may follow its reader."""

    noeud: exp.CTE
    nouveau_nom: str
    portee: "PorteeDesNoms"
    sortie: Sortie | None = None
    commencee: bool = False
    lue: bool = False


@dataclass(eq=False)
class PorteeDesNoms:
    parent: "PorteeDesNoms | None" = None
    etapes: dict[str, Cte] = field(default_factory=dict)
    relations: list[Relation] = field(default_factory=list)
    # What `*` stands for: a column of USING appears once.
    colonnes: list[Champ] = field(default_factory=list)
    # The aliases of the select list, or the variables of a lambda.
    alias: dict[str, Champ] = field(default_factory=dict)
    # What the joins and WHERE guarantee: columns that are equal, columns that have a single value.
    egalites: list[tuple[Place, Place]] = field(default_factory=list)
    fixees: set[Place] = field(default_factory=set)
    # Each aggregate, and the columns that it reads.
    agregats: list[tuple[exp.Anonymous, frozenset[Place]]] = field(default_factory=list)

    @property
    def ouverte(self) -> bool:
        return any(relation.sortie.ouverte for relation in self.relations)

    @property
    def lit_une_table(self) -> bool:
        return any(relation.sortie.lit_une_table for relation in self.relations)

    def remonter(self) -> Iterator["PorteeDesNoms"]:
        portee: PorteeDesNoms | None = self
        while portee:
            yield portee
            portee = portee.parent

    def relations_nommees(self, nom: str) -> list[Relation]:
        """The nearest first."""
        return [r for portee in self.remonter() for r in portee.relations if r.nom == nom]

    def colonne(self, nom: str) -> Champ | None:
        """A bare name: a column, else an alias, in the nearest SELECT that has one."""
        for portee in self.remonter():
            if champ := choisir(portee.colonnes, nom) or portee.alias.get(nom):
                return champ
        return None

    def colonne_de(self, table: str, nom: str, dialecte: Dialecte) -> Champ | None:
        relations = self.relations_nommees(table)
        trouves = [choisir(relation.sortie.champs, nom) for relation in relations]
        if dialecte == "postgres" and any(
            relation.fonction and not champ
            for relation, champ in zip(relations, trouves, strict=True)
        ):
            # There `x.f` calls f on the function's value, whichever x the engine chooses.
            return None
        if champ := next(filter(None, trouves), None):
            return champ
        return colonne_sans_nom(relations, nom) if dialecte != "postgres" else None


def choisir(champs: Iterable[Champ], nom: str) -> Champ | None:
    """The engine refuses an ambiguous name; until then it carries every candidate's masks."""
    trouve = None
    for champ in champs:
        if champ.nom == nom:
            trouve = superposer(trouve, champ) if trouve else champ
    return trouve


def colonne_sans_nom(relations: Iterable[Relation], nom: str) -> Champ | None:
    """A column that the engine names itself: a pivot's, or an expression's such as "count(*)"."""
    for relation in relations:
        anonymes = [champ for champ in relation.sortie.champs if not champ.nom]
        if relation.sortie.ouverte:
            return combiner([INCONNU, *anonymes])
        if anonymes and "(" in nom:
            return combiner(anonymes)
    return None


def suggerer(nom: str, candidats: dict[str, str]) -> str:
    """`candidats` maps each visible name to its SQL. A hint would reveal a hidden one."""
    plies = {plier(candidat): sql for candidat, sql in candidats.items()}
    proches = [plies[proche] for proche in noms_proches(plier(nom[:100]), plies)]
    if proches:
        return _("Vouliez-vous dire {noms} ?").format(noms=", ".join(proches))
    noms = list(candidats.values())
    return _("Noms disponibles : {noms}.").format(
        noms=", ".join(noms[:30]) + ("…" if noms[30:] else "") or "—"
    )


def colonne_inconnue(colonne: exp.Column, portee: PorteeDesNoms, table: str) -> RequeteRefusee:
    visibles = [r for p in portee.remonter() for r in p.relations]
    nommees = portee.relations_nommees(table) if table else []
    champs = [
        (relation, champ)
        for relation in nommees or visibles
        for champ in relation.sortie.champs
        if champ.nom and not champ.masques
    ]
    ailleurs = [
        f"{citer(relation.nom)}.{citer(champ.nom)}"
        for relation in visibles
        for champ in relation.sortie.champs
        if table and relation.nom and plier(champ.nom) == plier(colonne.name)
    ]
    if ailleurs:
        conseil = _("Vouliez-vous dire {noms} ?").format(noms=", ".join(ailleurs))
    else:
        conseil = suggerer(colonne.name, {champ.nom: citer(champ.nom) for _r, champ in champs})
    if not table and colonne.this.args.get("quoted"):
        conseil += " " + _("Un texte s'écrit entre apostrophes, non entre guillemets.")
    nom = ".".join(partie.name for partie in colonne.parts)[:100]
    message = _("La colonne « {nom} » n'existe pas dans les tables de la requête.").format(nom=nom)
    return RequeteRefusee("colonne_inconnue", message, conseil)
