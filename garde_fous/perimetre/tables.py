"""The allowed tables, and the subquery that hides each one's masked columns and filtered rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from data.langue import _
from data.politique import Politique
from data.structure import Colonne, Dialecte, citer
from garde_fous.catalogue import CatalogueDuMoteur, Objet
from garde_fous.erreurs import RequeteRefusee, filtre_invalide, source_indisponible
from garde_fous.perimetre.depliees import avec_les_filtres_des_tables, sans_vues_orphelines
from garde_fous.perimetre.filtres import FiltresDeLignes
from garde_fous.perimetre.heritage import Heritage
from garde_fous.perimetre.noms import NomsDePolitique, NomsSql
from garde_fous.sql.champs import TableLisible
from garde_fous.sql.lexique import nettoyer
from garde_fous.sql.portee import suggerer
from garde_fous.sql.releve import retoucher

# Keeps the engine from trying the author's conditions on rows that the filter has not yet dropped:
# an error would quote a hidden value. DuckDB optimises a huge LIMIT away, and Trino an OFFSET 0.
_CLOTURES: dict[Dialecte, str] = {
    "sqlite": "LIMIT -1 OFFSET 0",
    "duckdb": "OFFSET 0",
    "postgres": "OFFSET 0",
    "trino": f"LIMIT {2**62 - 1}",
}


class Perimetre:
    def __init__(self, catalogue: CatalogueDuMoteur, politique: Politique) -> None:
        """Raises `ErreurConfiguration` if the policy names anything that is not there."""
        self.catalogue = catalogue
        # What the filters read, which a database role must be granted too.
        self.colonnes_des_filtres: dict[Objet, set[str]] = defaultdict(set)
        noms = NomsDePolitique(catalogue)
        politique = noms.sans_les_absentes(politique)
        politique = avec_les_filtres_des_tables(catalogue, noms, politique)
        autorises = sans_vues_orphelines({noms.table(nom): nom for nom in politique.tables})
        masques = defaultdict(set)
        for nom in politique.colonnes_masquees:
            for objet, colonne in noms.colonne(nom):
                masques[objet].add(colonne)
        self._filtres = [FiltresDeLignes(catalogue, politique)]
        if politique.socle:
            self._filtres.append(FiltresDeLignes(catalogue, politique.socle, "_socle"))
        self._heritage = Heritage(catalogue, masques, self._filtres)
        self._tables = {objet: self._proteger(objet, nom) for objet, nom in autorises.items()}
        self._noms = NomsSql(catalogue, autorises)

    @property
    def tables(self) -> list[TableLisible]:
        return list(self._tables.values())

    def tables_filtrees(self) -> dict[str, list[str]]:
        """Hidden ones too, each with the tables through which a filter reaches it."""
        nom = self.catalogue.nom_court
        filtrees: dict[str, list[str]] = {}
        for couche in self._filtres:
            for objet, attaches in couche.suivies.items():
                cibles = [*filtrees.get(nom(objet), ()), *(nom(a.cible) for a in attaches)]
                filtrees[nom(objet)] = list(dict.fromkeys(cibles))
        return filtrees

    def trouver(self, noms: Sequence[str], ecrit: str) -> TableLisible:
        """Only allowed tables are consulted, so a hidden table and an absent one look alike."""
        objet = self._noms.chercher(noms)
        if objet is None:
            reference = self.catalogue.reference
            lisibles = {t.nom: reference(t.objet) for t in self.tables if not t.obstacle}
            raise RequeteRefusee(
                "table_inconnue",
                _("La table « {nom} » n'existe pas ou n'est pas autorisée.").format(
                    nom=ecrit[:100]
                ),
                suggerer(ecrit, lisibles),
            )
        table = self._tables[objet]
        if table.obstacle == "verrou":
            raise source_indisponible(
                _("un autre traitement verrouille la vue « {nom} »").format(nom=table.nom)
            )
        if table.obstacle:
            raise _vue_non_protegee(table)
        return table

    def _proteger(self, objet: Objet, nom: str) -> TableLisible:
        protection = self._heritage.protection(objet)
        table = replace(protection.table, nom=nom)
        ecarte = table.filtree or self._heritage.ecarte_des_lignes(objet)
        if not (table.masquees or ecarte or protection.ordre_revelateur or objet.conversions):
            return table
        expressions = dict(objet.conversions) | {
            c.nom: f"CAST(NULL AS {type_neutre(c)})"
            for c in objet.colonnes
            if c.nom in table.masquees
        }
        colonnes = ", ".join(
            f"{expressions[c.nom]} AS {citer(c.nom)}" if c.nom in expressions else citer(c.nom)
            for c in objet.colonnes
        )
        sans_index, tri = (
            self._brouiller_l_ordre(table) if protection.ordre_revelateur else ("", "")
        )
        etapes, conditions = [], []
        for couche in self._filtres:
            ses_etapes, ses_conditions = couche.sql(
                objet, self._condition, self.colonnes_des_filtres
            )
            etapes += ses_etapes
            conditions += ses_conditions
        # The fence also keeps a sort, which only PostgreSQL would respect without it; and it gives
        # back to a join the temporary index that NOT INDEXED forbids.
        cloturee = (
            ecarte
            or (tri and self.catalogue.dialecte != "postgres")
            or (sans_index and not objet.cle_est_rowid)
        )
        morceaux = [
            f"WITH {', '.join(etapes)}" if etapes else "",
            f"SELECT {colonnes} FROM {table.sql}",
            sans_index,
            f"WHERE {' AND '.join(conditions)}" if conditions else "",
            tri,
            _CLOTURES[self.catalogue.dialecte] if cloturee else "",
        ]
        return replace(table, sql=f"({' '.join(filter(None, morceaux))})")

    def _brouiller_l_ordre(self, table: TableLisible) -> tuple[str, str]:
        """Read through an index on a masked column, rows would come sorted by that column."""
        objet = table.objet
        cle = objet.cle_primaire if table.cle else ()
        en_ordre_de_rowid = not (objet.vue or objet.sans_rowid)
        rowid_masque = objet.cle_est_rowid and not cle
        if self.catalogue.dialecte == "sqlite" and en_ordre_de_rowid and not rowid_masque:
            return "NOT INDEXED", ""
        visibles = [c for c in objet.colonnes if c.nom not in table.masquees]
        # PostgreSQL cannot sort every type, and Trino neither.
        en_texte = self.catalogue.dialecte in ("postgres", "trino")
        ordre = list(map(citer, cle)) or [
            f"CAST({citer(c.nom)} AS VARCHAR)" if en_texte and c.type == "autre" else citer(c.nom)
            for c in visibles
        ]
        return "", f"ORDER BY {', '.join(ordre)}" if ordre else ""

    def _condition(self, objet: Objet, filtre: str) -> tuple[str, set[str]]:
        """The filter with its tables in full. Each of its names must resolve inside it."""
        debut = f"SELECT 1 FROM {citer(objet.schema)}.{citer(objet.nom)} WHERE "
        try:
            # Alone first, so that it cannot close the bracket put around it.
            condition = nettoyer(filtre, self.catalogue.dialecte, {}).sql
            _sortie, releve = self._heritage.lire(f"{debut}({condition})", objet.schema)
        except RequeteRefusee as refus:
            raise filtre_invalide(self.catalogue.nom_court(objet), refus.message) from None
        for lue in releve.tables:
            self.colonnes_des_filtres[lue.objet] |= {c for t, c in releve.colonnes_lues if t is lue}
        retouches = [retouche for retouche in releve.retouches if retouche.debut >= len(debut)]
        propres = {colonne for table, colonne in releve.colonnes_lues if table.objet == objet}
        return retoucher(releve.sql, retouches)[len(debut) :], propres


def type_neutre(colonne: Colonne) -> str:
    """A type for a masked column's NULL. Its own may forbid NULL, or list its values."""
    return {
        "entier": "BIGINT",
        "decimal": "DECIMAL",
        "date": "DATE",
        "horodatage": "TIMESTAMP",
        "booleen": "BOOLEAN",
    }.get(colonne.type, "VARCHAR")


def _vue_non_protegee(vue: TableLisible) -> RequeteRefusee:
    causes = {
        "masque": _("La vue « {nom} » choisit ses lignes d'après une colonne masquée."),
        "filtre": _("La vue « {nom} » lit une table filtrée sans avoir son propre filtre."),
        "opaque": _("Vigie ne peut pas établir ce que lit la vue « {nom} »."),
    }
    reflet = _("La table « {nom} » contient les données d'une table protégée, sans ses règles.")
    return RequeteRefusee(
        "vue_non_protegee",
        (causes[vue.obstacle] if vue.objet.vue else reflet).format(nom=vue.nom),
        _("Interrogez directement les tables, ou demandez à l'administrateur de régler cette vue."),
    )
