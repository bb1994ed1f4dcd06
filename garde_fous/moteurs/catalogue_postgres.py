"""Reads PostgreSQL's catalogue without waiting for any table.

`pg_get_indexdef`, `pg_get_expr` and `pg_partition_tree` lock the table that they describe, so the
stored expressions are searched instead. Only `pg_get_viewdef` cannot be avoided.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import psycopg

from data.structure import citer
from garde_fous.catalogue import CatalogueDuMoteur, CleDeclaree, Objet, colonne_de

HORS_SYSTEME = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"
# What each view reads or calls, itself included, and what each row security policy does.
_DEPENDANCES = """
    SELECT DISTINCT coalesce(r.ev_class, p.polrelid) AS objet, r.oid IS NOT NULL AS vue,
        CASE WHEN d.refclassid = 'pg_class'::regclass THEN d.refobjid END AS lue
    FROM pg_depend d
    LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
    LEFT JOIN pg_policy p ON d.classid = 'pg_policy'::regclass AND p.oid = d.objid
    WHERE coalesce(r.ev_class, p.polrelid) >= 16384
        AND d.refclassid IN ('pg_class'::regclass, 'pg_proc'::regclass, 'pg_operator'::regclass)"""
# A lock that is only waited for holds up later readers too.
VUES_VERROUILLEES = f"""
    SELECT ARRAY(SELECT DISTINCT objet FROM ({_DEPENDANCES}) d WHERE vue AND lue IN (
        SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock'
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    ) ORDER BY 1)"""
_OBJETS = f"""
    SELECT c.oid, n.nspname, c.relname, c.relkind IN ('v', 'm'),
        CASE WHEN c.relkind IN ('v', 'm') AND c.oid <> ALL (%s::oid[])
            THEN pg_get_viewdef(c.oid) END,
        obj_description(c.oid, 'pg_class'),
        ARRAY(SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid ORDER BY inhseqno),
        c.relispartition, c.relkind = 'm'
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND {HORS_SYSTEME}
    ORDER BY c.oid"""
_COLONNES = """
    SELECT a.attrelid, a.attname,
        CASE t.typtype WHEN 'e' THEN 'enum' WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod)
            ELSE format_type(a.atttypid, a.atttypmod) END,
        col_description(a.attrelid, a.attnum),
        CASE WHEN a.attgenerated <> '' THEN ARRAY(
            SELECT attname::text FROM pg_attribute WHERE attrelid = a.attrelid AND attnum > 0
                AND d.adbin::text ~ (':varattno (0|' || attnum || ') ') ORDER BY attnum) END,
        t.typbasetype >= 16384 OR (t.typtype = 'b' AND t.oid >= 16384)
    FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
    WHERE a.attrelid >= 16384 AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum"""
# Column 0 of an expression is the whole row.
_INDEX = """
    SELECT indrelid, ARRAY(
        SELECT attname::text FROM pg_attribute WHERE attrelid = indrelid AND attnum > 0
            AND (attnum = ANY (indkey)
                OR concat(indexprs, indpred) ~ (':varattno (0|' || attnum || ') '))
        ORDER BY attnum)
    FROM pg_index WHERE indrelid >= 16384 ORDER BY indexrelid"""
_CLES = """
    SELECT k.conrelid, n.nspname, c.relname,
        ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = k.conrelid
              AND attnum = ANY (k.conkey) ORDER BY array_position(k.conkey, attnum)),
        ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = k.confrelid
              AND attnum = ANY (k.confkey) ORDER BY array_position(k.confkey, attnum))
    FROM pg_constraint k LEFT JOIN pg_class c ON c.oid = k.confrelid
    LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE k.contype IN ('p', 'f') ORDER BY k.oid"""


def lire_catalogue(
    con: psycopg.Connection[Any], base: str, schemas: Iterable[str], verrouillees: list[int]
) -> CatalogueDuMoteur:
    """With no user schema on the path, so that the definitions of views name every schema."""
    lignes = con.execute(_OBJETS, [verrouillees]).fetchall()
    colonnes, cles, index, dependances = (
        _par_objet(con.execute(requete)) for requete in (_COLONNES, _CLES, _INDEX, _DEPENDANCES)
    )
    noms = {ligne[0]: (ligne[1], ligne[2]) for ligne in lignes}
    partitions, lues = defaultdict(list), defaultdict(list)
    for oid, *_debut, parents, est_une_partition, _materialisee in lignes:
        lues[oid] = [lue for _vue, lue in dependances[oid]]
        if est_une_partition:
            partitions[parents[0]].append(oid)
    # None stands for a function or an operator of the user's.
    a_chemin = {None, *(oid for oid in noms if any(colonne[4] for colonne in colonnes[oid]))}
    objets = tuple(
        Objet(
            schema=schema,
            nom=nom,
            # `money` has no average, no rounding, and cannot be compared with a number.
            colonnes=tuple(
                colonne_de(c[0], "numeric" if c[1] == "money" else c[1], c[2])
                for c in colonnes[oid]
            ),
            conversions=tuple(
                (c[0], f"CAST({citer(c[0])} AS numeric)") for c in colonnes[oid] if c[1] == "money"
            ),
            cle_primaire=next((tuple(c[2]) for c in cles[oid] if not c[1]), ()),
            liens=tuple(
                CleDeclaree(tuple(c[2]), c[0], c[1], tuple(c[3])) for c in cles[oid] if c[1]
            ),
            vue=vue,
            definition=definition or "",
            verrouillee=vue and oid in verrouillees,
            calculees=tuple((c[0], _liste(c[3])) for c in colonnes[oid] if c[3]),
            index=tuple(
                _liste(couvertes)
                for table in sorted(_atteints(oid, partitions))
                for (couvertes,) in index[table]
            ),
            description=description or "",
            parents=tuple(noms[parent] for parent in parents if parent in noms),
            partition=sorte[0],
            materialisee=sorte[1],
            exige_le_chemin=not a_chemin.isdisjoint(_atteints(oid, lues)),
        )
        for oid, schema, nom, vue, definition, description, parents, *sorte in lignes
    )
    return CatalogueDuMoteur(dialecte="postgres", nom=base, schemas=tuple(schemas), objets=objets)


def _par_objet(lignes: Iterable[Any]) -> dict[int, list[Any]]:
    groupes = defaultdict(list)
    for oid, *reste in lignes:
        groupes[oid].append(reste)
    return groupes


def _atteints(depart: int, suivants: Mapping[int, list[int]]) -> set[int]:
    atteints, file = {depart}, [depart]
    for oid in file:
        nouveaux = {*suivants.get(oid, ())} - atteints
        atteints |= nouveaux
        file += nouveaux
    return atteints


def _liste(noms: Iterable[str]) -> str:
    return ", ".join(map(citer, noms))
