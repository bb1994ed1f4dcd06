"""The measures and axes that a demand names, looked up in the catalogue."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from sqlglot import exp

from agent.connaissance import Connaissance
from agent.indicateurs import calendrier
from agent.indicateurs.demande import PERIODE
from data.catalogue import Axe, Mesure, mots
from data.catalogue.expressions import analyser, colonne_sql
from data.catalogue.modele import Texte
from data.erreurs import Refus
from data.langue import N_, _
from garde_fous.erreurs import RequeteRefusee

# `compte:ville` counts distinct values; `compte:client:ventes`, among the rows of a measure.
COMPTE = "compte"
FONCTIONS = {"somme": "SUM", "moyenne": "AVG", "min": "MIN", "max": "MAX"}
LIBELLES_DES_FONCTIONS = {
    "somme": N_("{mesure} (total)"),
    "moyenne": N_("{mesure} (moyenne)"),
    "mediane": N_("{mesure} (médiane)"),
    "min": N_("{mesure} (minimum)"),
    "max": N_("{mesure} (maximum)"),
}


def invalide(message: str, conseil: str = "") -> Refus:
    return Refus("indicateur_invalide", message, conseil or _("Reformulez la demande."))


def inconnu(nom: str, connus: Iterable[str]) -> Refus:
    noms = list(connus)
    return invalide(
        _("« {nom} » n'est pas dans le catalogue.").format(nom=nom),
        _("Essayez : {noms}.").format(noms=", ".join(get_close_matches(nom, noms) or noms[:20])),
    )


def donnee_masquee(table: str, colonne: str) -> RequeteRefusee:
    return RequeteRefusee(
        "colonne_masquee",
        _("La colonne {colonne} est masquée : Vigie ne la lit pas et ne s'en sert pas.").format(
            colonne=f"{table}.{colonne}"
        ),
        _("Posez la question sans cette donnée, ou demandez un accès à un administrateur."),
        tables=[table],
        colonnes_masquees=[f"{table}.{colonne}"],
    )


def alias_du_terme(nom: str) -> str:
    return "_".join(nom.split(":")[:2])


@dataclass(frozen=True)
class MesureChoisie:
    """`fonction` is set for a measure that has variants, whose column is `argument`."""

    nom: str
    definition: Mesure
    arbre: exp.Expr
    fonction: str = ""
    argument: str = ""

    @property
    def alias(self) -> str:
        return alias_du_terme(self.nom)

    @property
    def libelle(self) -> str:
        libelle = str(self.definition.libelle)
        if not self.fonction:
            return libelle
        return _(LIBELLES_DES_FONCTIONS[self.fonction]).format(mesure=libelle)

    @property
    def decompte(self) -> bool:
        return isinstance(self.arbre, exp.Count)

    @property
    def nulle_si_vide(self) -> bool:
        """A total or a count: no rows means zero."""
        return isinstance(self.arbre, exp.Sum | exp.Count)

    @property
    def additive(self) -> bool:
        return self.nulle_si_vide and not self.arbre.find(exp.Distinct)


def choisir_mesure(connaissance: Connaissance, nom: str) -> MesureChoisie:
    mesures, dialecte = connaissance.catalogue.mesures, connaissance.structure.dialecte
    base, _separateur, fonction = nom.partition(":")
    if base == COMPTE and fonction and fonction not in FONCTIONS:
        return _decompte_distinct(connaissance, nom)
    if base not in mesures:
        raise _absent(connaissance, base, mesures)
    definition = mesures[base]
    arbre = analyser(definition.expression, dialecte)
    if fonction and not (definition.variantes and fonction in FONCTIONS):
        raise inconnu(nom, [base, *(f"{base}:{f}" for f in FONCTIONS if definition.variantes)])
    if not definition.variantes:
        return MesureChoisie(nom, definition, arbre)
    argument = arbre.this.sql(dialecte)
    fonction = fonction or next(f for f, sql in FONCTIONS.items() if sql.lower() == arbre.key)
    arbre = analyser(f"{FONCTIONS[fonction]}({argument})", dialecte)
    return MesureChoisie(nom, definition, arbre, fonction, argument)


@dataclass(frozen=True)
class AxeChoisi:
    """With a `grain` and no `definition`, it cuts each measure's own date."""

    nom: str
    definition: Axe | None
    grain: str = ""

    @property
    def alias(self) -> str:
        return alias_du_terme(self.nom)

    @property
    def temporel(self) -> bool:
        return bool(self.grain) or self.nom == PERIODE

    @property
    def libelle(self) -> str:
        if not self.grain:
            return str(self.definition.libelle) if self.definition else _("période")
        grain = _(calendrier.LIBELLES[self.grain])
        precise = self.definition and self.definition.type != "annee"
        return f"{grain} ({self.definition.libelle})" if self.definition and precise else grain

    def nommer(self, valeur: object) -> str:
        if valeur is None:
            return _("(non renseigné)")
        if self.grain:
            return calendrier.nommer(valeur, self.grain)
        if self.definition and self.definition.type == "booleen":
            return _("oui") if valeur in (True, "true") else _("non")
        return self.definition.libelle_de(valeur) if self.definition else str(valeur)


def choisir_axe(connaissance: Connaissance, nom: str) -> AxeChoisi:
    axes = connaissance.catalogue.axes
    base, _separateur, grain = nom.partition(":")
    if base in axes and axes[base].temporel:
        grain = grain or ("annee" if axes[base].type == "annee" else "jour")
    elif not grain and base not in axes and (base == PERIODE or base in calendrier.LIBELLES):
        return AxeChoisi(nom, None, "" if base == PERIODE else base)
    if base not in axes:
        raise _absent(connaissance, base, [*axes, *calendrier.LIBELLES])
    if grain and not (axes[base].temporel and grain in calendrier.LIBELLES):
        raise inconnu(nom, [base, *calendrier.LIBELLES])
    return AxeChoisi(nom, axes[base], grain)


def cle_de_l_axe(connaissance: Connaissance, axe: Axe) -> str:
    """What tells two values apart: two products may share a name."""
    table = connaissance.tables[axe.table]
    cles = [c.nom for c in table.colonnes if (c.nom,) == table.cle_primaire and not c.masquee]
    if not axe.colonne:
        raise invalide(
            _("Les lignes de {table} n'ont pas de clé pour les regrouper.").format(table=axe.table)
        )
    return colonne_sql(axe.table, cles[0] if axe.entite and cles else axe.colonne)


def _decompte_distinct(connaissance: Connaissance, nom: str) -> MesureChoisie:
    nom_d_axe, _separateur, portee = nom.partition(":")[2].partition(":")
    axe = choisir_axe(connaissance, nom_d_axe)
    if axe.definition is None:
        raise inconnu(nom_d_axe, connaissance.catalogue.axes)
    table = axe.definition.table
    lue = choisir_mesure(connaissance, portee).definition if portee else None
    definition = Mesure(
        table=lue.table if lue else table,
        expression=f"COUNT(DISTINCT {cle_de_l_axe(connaissance, axe.definition)})",
        filtre=lue.filtre if lue else "",
        date=lue.date if lue else date_de_la_table(connaissance, table),
        libelle=Texte(fr=libelle_du_compte(axe)),
        description=Texte(
            fr=_("Valeurs distinctes présentes dans les lignes de {table}.").format(
                table=lue.table if lue else table
            )
        ),
    )
    arbre = analyser(definition.expression, connaissance.structure.dialecte)
    return MesureChoisie(nom, definition, arbre)


def date_de_la_table(connaissance: Connaissance, table: str) -> str:
    catalogue = connaissance.catalogue
    decompte = catalogue.decompte(table)
    return catalogue.mesures[decompte].date if decompte else ""


def au_pluriel(axe: AxeChoisi) -> str:
    if axe.definition and axe.definition.pluriel:
        return str(axe.definition.pluriel)
    return mots.au_pluriel(axe.libelle.lower())


def libelle_du_compte(axe: AxeChoisi) -> str:
    pluriel = au_pluriel(axe)
    modele = _("nombre d'{choses}") if pluriel[:1] in "aeéiou" else _("nombre de {choses}")
    return modele.format(choses=pluriel)


def _absent(connaissance: Connaissance, nom: str, connus: Iterable[str]) -> Refus:
    for masque in connaissance.catalogue.masques:
        noms = (masque.colonne, f"{masque.table}.{masque.colonne}")
        if nom.casefold() in map(str.casefold, noms):
            return donnee_masquee(masque.table, masque.colonne)
    return inconnu(nom, connus)
