"""The views in which imports restate a cross table. Each follows that table's rules."""

from dataclasses import replace

from data.annotations import lire_annotation
from data.politique import Politique
from garde_fous.catalogue import CatalogueDuMoteur, Objet, minuscules
from garde_fous.perimetre.noms import NomsDePolitique
from garde_fous.sql.definitions import noms_cites


def _table_de(objet: Objet) -> tuple[str, str] | None:
    nom = lire_annotation(objet.description).deplie if objet.vue else ""
    return (objet.schema, nom) if nom else None


def sans_vues_orphelines(autorises: dict[Objet, str]) -> dict[Objet, str]:
    """Hiding a table hides its view."""
    permises = {None, *((objet.schema, objet.nom) for objet in autorises)}
    return {objet: nom for objet, nom in autorises.items() if _table_de(objet) in permises}


def avec_les_filtres_des_tables(
    catalogue: CatalogueDuMoteur, noms: NomsDePolitique, politique: Politique
) -> Politique:
    """A filter on a table's labels holds for its view. Any other leaves the view out."""
    filtres = dict(politique.filtres_lignes)
    ecrits = {noms.table(nom): filtre for nom, filtre in filtres.items()}
    for vue in catalogue.objets:
        table = catalogue.par_nom.get(_table_de(vue) or ("", ""))
        if table not in ecrits or not table:
            continue
        # An amount that the view drops may have the name of one of its measures.
        reprises = {(c.nom, c.type_sql) for c in vue.colonnes if c.type != "decimal"}
        perdues = {c.nom for c in table.colonnes if (c.nom, c.type_sql) not in reprises}
        if noms_cites(ecrits[table], catalogue.dialecte).isdisjoint(
            map(minuscules, {table.nom, *perdues})
        ):
            nom = f"{vue.schema}.{vue.nom}"
            filtres[nom] = (
                f"({filtres[nom]}\n) AND ({ecrits[table]}\n)" if nom in filtres else ecrits[table]
            )
    socle = politique.socle and avec_les_filtres_des_tables(catalogue, noms, politique.socle)
    return replace(politique, filtres_lignes=filtres, socle=socle)
