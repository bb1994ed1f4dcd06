"""Which rows belong to which: declared keys, written joins, and columns named after a key."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from data.erreurs import ErreurConfiguration
from data.politique import Renvoi
from data.texte import libelle, plier
from garde_fous.catalogue import CatalogueDuMoteur, Objet
from garde_fous.perimetre.noms import NomsDePolitique

_CODES = {"id", "code", "numero", "num", "no", "n", "ref", "reference", "key", "cle", "sk", "fk"}
_VIDES = {"de", "du", "d", "la", "l", "des", "dim", "tbl", "t", "liste", "export", "fichier"}


@dataclass(frozen=True)
class Attache:
    """A row of `table` belongs to the row of `cible` that its `colonnes` name."""

    table: Objet
    colonnes: tuple[str, ...]
    cible: Objet
    colonnes_cibles: tuple[str, ...]


def attaches(catalogue: CatalogueDuMoteur, renvois: Sequence[Renvoi]) -> list[Attache]:
    """Over the whole database: a hidden table or a masked key still ties rows together."""
    connues = [*_declarees(catalogue), *_ecrites(catalogue, renvois)]
    prises = {(a.table, colonne) for a in connues for colonne in a.colonnes}
    presumees = [a for a in _presumees(catalogue) if (a.table, a.colonnes[0]) not in prises]
    heritees = [
        Attache(objet, attache.colonnes, attache.cible, attache.colonnes_cibles)
        for objet in catalogue.objets
        for ancetre in catalogue.ancetres(objet)
        for attache in connues
        if attache.table == ancetre
    ]
    # A customer's sponsor is another customer, not its owner.
    toutes = dict.fromkeys([*connues, *heritees, *presumees])
    return [a for a in toutes if a.cible not in (a.table, *catalogue.ancetres(a.table))]


def _declarees(catalogue: CatalogueDuMoteur) -> Iterator[Attache]:
    cle = catalogue.cle
    objets = {(cle(objet.schema), cle(objet.nom)): objet for objet in catalogue.objets}

    def colonnes(objet: Objet, noms: Sequence[str]) -> tuple[str, ...]:
        return tuple(c.nom for nom in noms for c in objet.colonnes if cle(c.nom) == cle(nom))

    for objet in catalogue.objets:
        for lien in objet.liens:
            # PostgreSQL repeats a key for each partition of its target.
            if (cible := objets.get((cle(lien.schema), cle(lien.table)))) and not cible.partition:
                depart = colonnes(objet, lien.colonnes)
                arrivee = colonnes(cible, lien.colonnes_cibles or cible.cle_primaire)
                if len(depart) == len(arrivee) > 0:
                    yield Attache(objet, depart, cible, arrivee)


def _ecrites(catalogue: CatalogueDuMoteur, renvois: Sequence[Renvoi]) -> Iterator[Attache]:
    noms = NomsDePolitique(catalogue)
    for renvoi in renvois:
        tables = []
        # A catalogue may describe a table that is not there yet.
        with suppress(ErreurConfiguration):
            tables = [noms.table(renvoi.table), noms.table(renvoi.table_cible)]
        if tables:
            depart = noms.colonnes_jointes(tables[0], renvoi.colonnes)
            arrivee = noms.colonnes_jointes(tables[1], renvoi.colonnes_cibles)
            yield Attache(tables[0], depart, tables[1], arrivee)


@cache
def _mots(nom: str) -> frozenset[str]:
    """In the singular, in any order: `id_client` and `ClientID` are alike."""
    aere = re.sub(r"(?<=[a-z])(?=ID$)|(?<=^ID)(?=[A-Z])|(?<=\w{3})(?=id$)", " ", nom)
    mots = re.findall(r"[^\W\d_]+", plier(libelle(aere)))
    return frozenset(re.sub(r"(?<=\w{3})(ies|ie|y|[sx])$", "", mot) for mot in mots) - _VIDES


def _cles(objet: Objet) -> list[str]:
    """The columns that name its rows: its key, `id`, `Code client` or `Client` in `clients`."""
    sujet = _mots(objet.nom)
    cles = list(objet.cle_primaire) if len(objet.cle_primaire) == 1 else []
    propres = [c.nom for c in objet.colonnes if _mots(c.nom) and _mots(c.nom) - _CODES == sujet]
    nues = [c.nom for c in objet.colonnes if _mots(c.nom) and _mots(c.nom) <= _CODES]
    return list(dict.fromkeys([*cles, *propres, *nues]))


def _presumees(catalogue: CatalogueDuMoteur) -> Iterator[Attache]:
    """Files, views and warehouses declare no key."""
    par_sujet: dict[frozenset[str], list[Objet]] = defaultdict(list)
    par_cle: dict[frozenset[str], list[Objet]] = defaultdict(list)
    for objet in catalogue.objets:
        if objet.partition or not _cles(objet):
            continue
        par_sujet[_mots(objet.nom)].append(objet)
        if len(objet.cle_primaire) == 1:
            par_cle[_mots(objet.cle_primaire[0])].append(objet)
    for objet in catalogue.objets:
        for colonne in objet.colonnes:
            mots = _mots(colonne.nom)
            if colonne.type not in ("texte", "entier", "decimal", "autre") or mots <= _CODES:
                continue
            # `Clients` as a number counts them, and `Produit` with decimals is an amount.
            compte = colonne.type == "entier" and colonne.nom.lower().endswith("s")
            if not mots & _CODES and (compte or colonne.type == "decimal"):
                continue
            cibles = par_sujet.get(mots - _CODES) or par_cle.get(mots, [])
            if objet in par_sujet.get(mots - _CODES, []):
                continue
            for cible in cibles:
                for arrivee in () if _meme_nature(objet, cible) else _arrivees(colonne.nom, cible):
                    yield Attache(objet, (colonne.nom,), cible, (arrivee,))


def _arrivees(nom: str, cible: Objet) -> list[str]:
    cles = _cles(cible)
    homonymes = [cle for cle in cles if _mots(cle) == _mots(nom)]
    codes = [cle for cle in cles if _mots(cle) & _CODES or cle in cible.cle_primaire]
    if _mots(nom) & _CODES:
        return (homonymes or codes)[:1]
    # A bare `Client` may hold the customer's name, or its code.
    noms = [c.nom for c in cible.colonnes if _mots(c.nom) - _mots(cible.nom) in ({"nom"}, {"name"})]
    return list(dict.fromkeys([*homonymes, *noms, *codes[:1]]))


def _meme_nature(un: Objet, autre: Objet) -> bool:
    """Two exports of the same thing: neither's rows belong to the other's."""
    return {_mots(c.nom) for c in un.colonnes} == {_mots(c.nom) for c in autre.colonnes}
