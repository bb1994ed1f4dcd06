"""Reads a file as its earlier editions were read: forgotten options would change its figures."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

from data.importation.empilement import PROCHE, Morceau, ressemblance
from data.importation.etiquettes import serie
from data.importation.existant import BaseImportee, TableStockee
from data.importation.lecture import designe
from data.importation.modeles import ErreurImport, FichierLu, Options, Remarque
from data.langue import _
from data.provenance import Provenance

Issue = FichierLu | ErreurImport
_CONVENTIONS = {"--decimale": "decimale", "--ordre-dates": "ordre_dates"}


def _reglees(options: Options) -> dict[str, Any]:
    valeurs, defauts = (json.loads(json.dumps(asdict(o))) for o in (options, Options()))
    return {nom: valeur for nom, valeur in valeurs.items() if valeur != defauts[nom]}


def retenir(provenance: Provenance, morceau: Morceau) -> None:
    """Types lose their table's name when it comes from the file's, which the next may not have."""
    table, options = morceau.table, morceau.lecture.options
    prefixe = f"{table.nom}." if table.nom_de_feuille else ""
    types = {
        prefixe + colonne.nom: type_
        for colonne in table.colonnes
        for designation, type_ in options.types.items()
        if designe(designation, table.nom, colonne.nom)
    }
    provenance.options = _reglees(replace(options, table="", types=types))
    provenance.conventions |= morceau.lecture.conventions


def relire(
    lire: Callable[[Options], FichierLu],
    fichier: str,
    demandees: Options,
    contenu: BaseImportee,
    voisines: Sequence[FichierLu] = (),
) -> FichierLu:
    """What is asked now wins over what is remembered. `voisines` come in the same import."""
    essais: dict[str, Issue] = {}

    def essayer(retenues: dict[str, Any]) -> Issue:
        options = _completer(demandees, retenues)
        if (cle := repr(options)) not in essais:
            try:
                essais[cle] = lire(options)
            except ErreurImport as cause:
                essais[cle] = cause
        return essais[cle]

    retenues = _reconnaitre(essayer, _souvenirs(contenu, fichier))
    issue = essayer(retenues)
    # The first days of a month do not tell a day from a month; its other files may.
    if doutes(issue) and (preuves := _preuves(issue, fichier, contenu, voisines)):
        issue = essayer(preuves | retenues)
    if isinstance(issue, ErreurImport):
        raise issue
    return _signaler(issue, demandees)


def _reconnaitre(
    essayer: Callable[[dict[str, Any]], Issue],
    souvenirs: Sequence[tuple[dict[str, Any], list[TableStockee]]],
) -> dict[str, Any]:
    """The options under which the file has the columns of the table that they were for."""
    for retenues, tables in souvenirs:
        colonnes = [table.colonnes for table in tables]
        issue = essayer(retenues)
        if _reconnue(issue, colonnes):
            return retenues
        if isinstance(issue, ErreurImport) and _reconnue(essayer({}), colonnes):
            conseil = _("Le fichier a été lu avec les options de son import précédent.")
            raise ErreurImport(issue.code, issue.message, conseil, "--oublier") from issue
    return {}


def doutes(issue: Issue) -> set[str]:
    """The conventions that a reading had to assume, or stopped at."""
    if isinstance(issue, ErreurImport):
        return set(_CONVENTIONS.values()) if issue.option in _CONVENTIONS else set()
    supposees = {_CONVENTIONS[r.option] for r in issue.remarques if r.option in _CONVENTIONS}
    return supposees - issue.conventions.keys()


def _preuves(
    issue: Issue, fichier: str, contenu: BaseImportee, voisines: Sequence[FichierLu]
) -> dict[str, Any]:
    temoins: list[tuple[str, list[str], Mapping[str, str]]] = [
        (table.provenance.fichiers[-1].fichier, table.colonnes, table.provenance.conventions)
        for table in contenu.tables.values()
    ]
    temoins += [(t.fichier, Morceau(t, v).noms, v.conventions) for v in voisines for t in v.tables]
    vues: dict[str, set[str]] = {option: set() for option in doutes(issue)}
    for nom, colonnes, conventions in temoins:
        lue = isinstance(issue, FichierLu)
        if _reconnue(issue, [colonnes]) if lue else serie(nom) == serie(fichier):
            for option in vues.keys() & conventions.keys():
                vues[option].add(conventions[option])
    return {option: valeurs.pop() for option, valeurs in vues.items() if len(valeurs) == 1}


def _souvenirs(
    contenu: BaseImportee, fichier: str
) -> list[tuple[dict[str, Any], list[TableStockee]]]:
    """The options of each file that the source holds, those of this file's series first."""
    par_fichier: dict[tuple[str, str], tuple[dict[str, Any], list[TableStockee]]] = {}
    for table in contenu.tables.values():
        dernier = table.provenance.fichiers[-1].fichier
        options = dict(table.provenance.options)
        types, feuilles = options.pop("types", {}), options.pop("feuilles", [])
        retenues, tables = par_fichier.setdefault((dernier, repr(options)), (options, []))
        retenues["types"] = retenues.get("types", {}) | types
        retenues["feuilles"] = list(dict.fromkeys([*retenues.get("feuilles", []), *feuilles]))
        tables.append(table)
    cles = sorted(par_fichier, key=lambda c: (c[0] != fichier, serie(c[0]) != serie(fichier)))
    return [par_fichier[cle] for cle in cles]


def _completer(demandees: Options, retenues: dict[str, Any]) -> Options:
    connus = {champ.name for champ in fields(Options)}
    valeurs = {nom: valeur for nom, valeur in retenues.items() if nom in connus}
    valeurs |= _reglees(demandees)
    # Of two designations of one column, the later wins.
    anciens = {n: t for n, t in retenues.get("types", {}).items() if n not in demandees.types}
    valeurs["types"] = anciens | dict(demandees.types)
    valeurs["feuilles"] = tuple(valeurs.get("feuilles", ()))
    return Options(**valeurs)


def _reconnue(issue: Issue, tables: Sequence[Sequence[str]]) -> bool:
    return isinstance(issue, FichierLu) and any(
        ressemblance(Morceau(lue, issue).noms, colonnes) >= PROCHE
        for lue in issue.tables
        for colonnes in tables
    )


def _signaler(lecture: FichierLu, demandees: Options) -> FichierLu:
    reprises = []
    for nom, valeur in _reglees(lecture.options).items():
        if nom == "types":
            reprises += [f"{c}={t}" for c, t in valeur.items() if c not in demandees.types]
        elif nom not in _reglees(demandees):
            option = nom.replace("_", "-")
            reprises.append(option if valeur is True else f"{option} {valeur}")
    if not reprises:
        return lecture
    message = _("Lu comme les autres fichiers de sa table : {options}.").format(
        options=", ".join(reprises)
    )
    remarque = Remarque(message, "--oublier", lecture.tables[0].fichier)
    return replace(lecture, remarques=(remarque, *lecture.remarques))
