"""The catalogue that a source's headers and values suggest by themselves."""

from collections import Counter
from collections.abc import Container, Iterator

from data.annotations import lire_annotation
from data.catalogue.axes_derives import axes_de
from data.catalogue.etude import Etude
from data.catalogue.grain import dates_plausibles, de_role
from data.catalogue.jointures import Profils, jointures
from data.catalogue.lexique import concepts_de, radicaux
from data.catalogue.mesures_derivees import annulations, mesures_de
from data.catalogue.modele import Axe, Catalogue, DescriptionTable, Jointure, Masque, Mesure
from data.catalogue.montants import montant_principal
from data.catalogue.mots import identifiant, mots_de
from data.catalogue.profil import ProfilTable
from data.structure import Structure

# What happens to a row later, and has a figure and a date of its own.
_SUITES = {"paiement", "remboursement", "reception"}


def deriver(structure: Structure, profils: Profils, ecrit: Catalogue) -> Catalogue:
    """`ecrit` gives the joins, roles and words that people set."""
    depliees = {lire_annotation(table.description).deplie for table in structure.tables}
    structure = Structure(
        structure.dialecte, tuple(t for t in structure.tables if t.nom not in depliees)
    )
    ecrites = {(jointure.table, jointure.table_cible) for jointure in ecrit.jointures}
    liens = [j for j in jointures(structure, profils) if (j.table, j.table_cible) not in ecrites]
    liens = [*ecrit.jointures, *liens]
    derive = Catalogue(jointures=liens, masques=_masques(structure))
    if not ecrit.completer:
        return derive
    homonymes = Counter(identifiant(c.nom) for table in structure.tables for c in table.colonnes)
    etudes = {e.table.nom: e for e in _etudes(structure, profils, ecrit, liens)}
    for etude in etudes.values():
        _ajouter(derive, etude, homonymes)
    _heriter(derive, etudes)
    return derive


def _masques(structure: Structure) -> list[Masque]:
    return [
        Masque(table=table.nom, colonne=colonne.nom)
        for table in structure.tables
        for colonne in table.colonnes
        if colonne.masquee
    ]


def _etudes(
    structure: Structure, profils: Profils, ecrit: Catalogue, liens: list[Jointure]
) -> Iterator[Etude]:
    cibles = {lien.table_cible for lien in liens}
    for table in structure.tables:
        yield Etude(
            table,
            structure.dialecte,
            profils.get(table.nom, ProfilTable()),
            ecrit.tables.get(table.nom, DescriptionTable()),
            frozenset(nom for lien in liens if lien.table == table.nom for nom in lien.colonnes),
            table.nom in cibles,
        )


def _ajouter(catalogue: Catalogue, etude: Etude, homonymes: Counter[str]) -> None:
    """Names the table's axes and measures, which until here go by their columns."""
    prefixe = identifiant(etude.table.nom) or "table"

    def nommer(colonne: str, pris: Container[str], sans_colonne: str) -> str:
        nom = (identifiant(colonne) or "colonne") if colonne else sans_colonne
        nom = f"{prefixe}_{nom}" if colonne and homonymes[nom] > 1 else nom
        while nom in pris:
            nom += "_bis"
        return nom

    axes, noms = axes_de(etude), {}
    for colonne, axe in axes.items():
        noms[colonne] = nommer(colonne, catalogue.axes, prefixe)
        catalogue.axes[noms[colonne]] = axe
    noms.setdefault(axes[""].colonne, noms[""])
    # Twelve months say more than their year does.
    date = next(
        (c for c, a in axes.items() if a.expression and etude.roles[a.colonne] != "date"),
        etude.date,
    )
    _sienne, *rivales = dates_plausibles(etude.table, etude.roles, etude.profil) or [""]
    if rivales and not etude.notice.date and date in noms:
        douteuse = {"rivales": [noms[nom] for nom in rivales if nom in noms]}
        catalogue.axes[noms[date]] = axes[date].model_copy(update=douteuse)
    mesures = mesures_de(etude, axes)
    principal = montant_principal(etude, {c: m for c, m in mesures.items() if c})
    for colonne, mesure in mesures.items():
        nom = nommer(colonne, catalogue.mesures, f"nombre_{prefixe}")
        sienne = _date_propre(etude, colonne) or date
        catalogue.mesures[nom] = mesure.model_copy(
            update={
                "date": noms.get(sienne, "") if sienne else "",
                "une_fois_par": noms.get(mesure.une_fois_par, "") if mesure.une_fois_par else "",
                "cloisons": [noms[cloison] for cloison in mesure.cloisons if cloison in noms],
                "hors": {noms[statut]: valeurs for statut, valeurs in mesure.hors.items()},
            }
        )
        if colonne and colonne == principal:
            catalogue.axes[noms[""]] = axes[""].model_copy(update={"montant": nom})


def _date_propre(etude: Etude, colonne: str) -> str:
    """`Mt réglé` goes by `Date de règlement`, and a fee that only a sale brings by the sale's."""
    sens, profil = concepts_de(colonne), etude.profil
    if etude.roles.get(colonne) not in ("montant", "prix", "quantite") or sens & {
        "reste",
        "impaye",
    }:
        return ""
    dates = de_role(etude.roles, "date")
    nommees = [nom for nom in dates if concepts_de(nom) & sens & _SUITES]
    familles = {famille for mot in mots_de(colonne) for famille in radicaux(mot)}
    tardives = (nom for nom in dates if profil.part_vide(nom) > 0.02)
    nommees += [nom for nom in tardives if any(radicaux(mot) & familles for mot in mots_de(nom))]
    rare = profil.part_vide(colonne) > 0.2 and etude.roles[colonne] != "quantite"
    liees = [nom for nom in dates if rare and profil.vides_ensemble(colonne, nom)]
    return next(iter(nommees or liees), "")


def _heriter(catalogue: Catalogue, etudes: dict[str, Etude]) -> None:
    """The lines of an invoice take its date and its status; its customer's are another matter."""
    for lien in catalogue.jointures:
        mere = etudes.get(lien.table_cible)
        if not mere or mere.titre_de_referentiel:
            continue
        heritage = _heritage(catalogue.mesures, catalogue.axes, mere)
        for nom, mesure in catalogue.mesures.items():
            if mesure.table == lien.table and not mesure.date:
                hors = heritage.hors if mesure.role in ("montant", "quantite") else {}
                catalogue.mesures[nom] = mesure.model_copy(
                    update={"date": heritage.date, "hors": mesure.hors | hors}
                )


def _heritage(mesures: dict[str, Mesure], axes: dict[str, Axe], mere: Etude) -> Mesure:
    decompte = next(m for m in mesures.values() if m.table == mere.table.nom)
    siens = {a.colonne: n for n, a in axes.items() if a.table == mere.table.nom}
    hors = annulations(mere, {colonne: axes[nom] for colonne, nom in siens.items()})
    return decompte.model_copy(update={"hors": {siens[c]: v for c, v in hors.items()}})
