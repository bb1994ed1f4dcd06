"""The measures and axes that a demand names, looked up in the catalogue."""

from collections.abc import Iterable
from dataclasses import dataclass

from agent.connaissance import Connaissance
from agent.indicateurs import calendrier
from agent.indicateurs.demande import EXERCICE, GRAINS, PERIODE
from data.catalogue import Axe, Mesure, mots
from data.catalogue.roles import OUI
from data.erreurs import Refus
from data.langue import _
from data.texte import noms_proches, plier
from garde_fous.erreurs import RequeteRefusee


def invalide(message: str, conseil: str = "") -> Refus:
    return Refus("indicateur_invalide", message, conseil or _("Reformulez la demande."))


def inconnu(nom: str, connus: Iterable[str]) -> Refus:
    noms = list(connus)
    return invalide(
        _("« {nom} » n'est pas dans le catalogue.").format(nom=nom),
        _("Essayez : {noms}.").format(noms=", ".join(noms_proches(nom, noms) or noms[:20])),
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


def choisir_mesure(connaissance: Connaissance, nom: str) -> Mesure:
    if nom not in (mesures := connaissance.catalogue.mesures):
        raise _absent(connaissance, nom, mesures)
    return mesures[nom]


@dataclass(frozen=True)
class AxeChoisi:
    """With a `grain` and no `definition`, it cuts each measure's own date."""

    nom: str
    definition: Axe | None
    grain: str = ""

    @property
    def alias(self) -> str:
        return self.nom.replace(":", "_")

    @property
    def temporel(self) -> bool:
        """Its values follow one another, unlike days of the week."""
        return self.grain in (*GRAINS, EXERCICE) or (self.nom == PERIODE and not self.definition)

    @property
    def libelle(self) -> str:
        if not self.grain or (self.definition and self.definition.type == "annee"):
            return str(self.definition.libelle) if self.definition else _("période")
        grain = _(calendrier.LIBELLES[self.grain])
        return f"{grain} ({self.definition.libelle})" if self.definition else grain

    @property
    def pluriel(self) -> str:
        """Empty if it is not known."""
        if self.definition and self.definition.pluriel:
            return str(self.definition.pluriel)
        return mots.au_pluriel(self.libelle.lower())

    def nommer(self, valeur: object) -> str:
        if valeur is None:
            return _("(non renseigné)")
        if self.grain:
            return calendrier.nommer(valeur, self.grain)
        if self.definition and (
            self.definition.type == "booleen" or self.definition.role == "drapeau"
        ):
            return _("oui") if plier(str(valeur)).strip() in OUI else _("non")
        return self.definition.libelle_de(valeur) if self.definition else str(valeur)


def choisir_axe(connaissance: Connaissance, nom: str) -> AxeChoisi:
    axes = connaissance.catalogue.axes
    base, _separateur, grain = (nom, "", "") if nom in axes else nom.partition(":")
    if base in axes and axes[base].temporel:
        grain = grain or ("annee" if axes[base].type == "annee" else axes[base].precision)
    elif not base and grain in calendrier.LIBELLES:
        return AxeChoisi(grain, None, grain)  # `:mois`, where a column is called `mois`.
    elif not grain and base not in axes and (base == PERIODE or base in calendrier.LIBELLES):
        return AxeChoisi(nom, None, "" if base == PERIODE else base)
    if base not in axes:
        raise _absent(connaissance, base, [*axes, *calendrier.LIBELLES])
    if grain and not (axes[base].temporel and grain in calendrier.LIBELLES):
        raise inconnu(nom, [base, *calendrier.LIBELLES])
    return AxeChoisi(nom, axes[base], grain)


def choisir_date(connaissance: Connaissance, nom: str) -> Axe:
    axe = choisir_axe(connaissance, nom).definition
    if not (axe and axe.temporel):
        raise invalide(_("« {nom} » n'est pas un axe de date.").format(nom=nom))
    return axe


def cle_de_l_axe(connaissance: Connaissance, axe: Axe) -> str:
    """The column that tells two values apart: two products may share a name."""
    if not axe.colonne:
        raise invalide(
            _("Les lignes de {table} n'ont pas de clé pour les regrouper.").format(table=axe.table)
        )
    table = connaissance.tables[axe.table]
    cles = [c.nom for c in table.colonnes if (c.nom,) == table.cle_primaire and not c.masquee]
    return axe.cle or (cles[0] if axe.entite and cles else axe.colonne)


def decompte_de(connaissance: Connaissance, table: str) -> Mesure:
    """The measure that counts a table's rows, even where the catalogue has none."""
    nom = connaissance.catalogue.decompte(table)
    return (
        connaissance.catalogue.mesures[nom] if nom else Mesure(table=table, expression="COUNT(*)")
    )


def _absent(connaissance: Connaissance, nom: str, connus: Iterable[str]) -> Refus:
    for masque in connaissance.catalogue.masques:
        noms = (masque.colonne, f"{masque.table}.{masque.colonne}")
        if mots.identifiant(nom) in map(mots.identifiant, noms):
            return donnee_masquee(masque.table, masque.colonne)
    return inconnu(nom, connus)
