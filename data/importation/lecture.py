"""Reads one file into typed tables. Its format is told by its content, whatever its name says."""

import hashlib
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from data.importation import sensibles
from data.importation.classeur import Classeur
from data.importation.colonnes import ColonneBrute, Rangs, en_parallele, rendre_la_memoire
from data.importation.conventions import Conventions
from data.importation.depliage import annoter_les_periodes
from data.importation.extraction import extraire_colonnes
from data.importation.limites import OCTETS_MAX, verifier_poids
from data.importation.modeles import (
    ColonneLue,
    ErreurImport,
    FichierLu,
    Grille,
    Options,
    Remarque,
    TableLue,
    TypeImporte,
)
from data.importation.parquet import a_retyper, lire_parquet
from data.importation.texte_delimite import lire_texte_delimite
from data.importation.typage import typer_colonnes
from data.importation.voisins import trouver_zones
from data.langue import _
from data.texte import plier

# Told the share done, from 0 to 1.
Progression = Callable[[float], object]

_BASE = re.compile(rb"SQLite format 3\0|.{8}DUCK", re.DOTALL)
_CLASSEUR = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_AUTRES_FORMATS = {
    "PDF": rb"%PDF-",
    "gzip": rb"\x1f\x8b",
    "HTML/XML": rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table|head|meta|body|div|style)",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"',
}
_FEUILLE_ANONYME = re.compile(r"(feuil|feuille|sheet|tabelle|hoja)_?\d*")


def identifiant(texte: str) -> str:
    """A table name that needs no quotes: `Ventes été (2)` gives `ventes_ete_2`."""
    nom = "_".join(re.findall(r"[^\W_]+", plier(texte)))[:60].rstrip("_") or "donnees"
    return f"table_{nom}" if nom[0].isdigit() else nom


@contextmanager
def _a_propos_de(lieu: str) -> Iterator[None]:
    try:
        yield
    except ErreurImport as cause:
        message = f"[{lieu}] {cause.message}"
        raise ErreurImport(cause.code, message, cause.conseil, cause.option) from cause


@contextmanager
def _ouvrir(chemin: Path) -> Iterator[io.BufferedIOBase]:
    try:
        with chemin.open("rb") as flux:
            # A pipe can be read only once.
            yield flux if flux.seekable() else io.BytesIO(flux.read(OCTETS_MAX + 1))
    except OSError as cause:
        raise ErreurImport(
            "introuvable",
            _("Impossible de lire {fichier} : {cause}.").format(
                fichier=chemin, cause=cause.strerror
            ),
            _("Vérifiez son chemin et ses droits d'accès."),
        ) from cause


def est_une_base(chemin: Path) -> bool:
    """A SQLite or DuckDB file, which is registered where it is rather than imported."""
    with _ouvrir(chemin) as flux:
        return bool(_BASE.match(flux.read(16)))


def lire_fichier(chemin: Path, options: Options, progression: Progression = float) -> FichierLu:
    with _a_propos_de(_nom_lisible(chemin.name)), _ouvrir(chemin) as flux:
        return _lire(_nom_lisible(chemin.name), flux, options, progression)


def lire_octets(
    nom: str, octets: bytes, options: Options, progression: Progression = float
) -> FichierLu:
    with _a_propos_de(_nom_lisible(nom)):
        return _lire(_nom_lisible(nom), io.BytesIO(octets), options, progression)


def _nom_lisible(nom: str) -> str:
    """A name that the system could not decode holds surrogates, which no file can store."""
    return nom.encode(errors="surrogateescape").decode(errors="replace")


def _lire(
    nom: str, flux: io.BufferedIOBase, options: Options, progression: Progression
) -> FichierLu:
    verifier_poids(taille := flux.seek(0, io.SEEK_END))
    flux.seek(max(0, taille - 4))
    fin = flux.read()
    flux.seek(0)
    debut = flux.read(1024)
    flux.seek(0)
    empreinte = hashlib.file_digest(flux, "sha256").hexdigest()
    flux.seek(0)
    lecteur = _TablesDuFichier(nom, options)
    feuilles: Sequence[str] = ()
    if debut.startswith(b"PAR1") and (fin == b"PAR1" or b"\0" in debut[:256]):
        lecteur.ajouter_parquet(flux.read())
    elif debut.startswith(_CLASSEUR):
        feuilles = lecteur.ajouter_classeur(Classeur(flux.read()), progression)
    else:
        _refuser_les_autres_formats(debut)
        remarques: list[Remarque] = []
        lecteur.ajouter_grille(
            lire_texte_delimite(flux, options, remarques), lecteur.racine, remarques
        )
    if not lecteur.tables:
        raise ErreurImport("vide", _("Le fichier est vide."), _("Exportez-le à nouveau."))
    rendre_la_memoire()
    progression(1)
    return FichierLu(
        tuple(lecteur.tables),
        tuple(lecteur.remarques),
        tuple(feuilles),
        empreinte,
        options,
        lecteur.conventions,
    )


def _refuser_les_autres_formats(octets: bytes) -> None:
    if _BASE.match(octets):
        raise ErreurImport(
            "format",
            _("Ce fichier est une base SQLite ou DuckDB : elle se connecte, sans être importée."),
            _("Dans « Connecter une base », donnez son chemin sur la machine de Vigie."),
        )
    for nom, signature in _AUTRES_FORMATS.items():
        if re.match(signature, octets, re.DOTALL):
            raise ErreurImport(
                "format",
                _("Ce fichier est au format {format}, qui ne s'importe pas.").format(format=nom),
                _("Enregistrez son tableau au format CSV, Excel ou Parquet."),
            )


@dataclass
class _TablesDuFichier:
    """Gathers the tables of one file, and the remarks made about each."""

    fichier: str
    options: Options
    tables: list[TableLue] = field(default_factory=list)
    remarques: list[Remarque] = field(default_factory=list)
    conventions: dict[str, str] = field(default_factory=dict)
    # The sheet being read.
    feuille: str = ""

    @property
    def racine(self) -> str:
        return identifiant(self.options.table or PurePath(self.fichier).stem)

    def ajouter_parquet(self, octets: bytes) -> None:
        remarques: list[Remarque] = []
        colonnes = lire_parquet(octets, remarques)
        if not colonnes:
            return
        imposes = self._imposes(self.racine, [colonne.nom for colonne in colonnes])
        conventions = Conventions(self.options, "")
        retypees = typer_colonnes(a_retyper(colonnes, imposes), imposes, conventions, remarques)
        par_nom = {colonne.nom: colonne for colonne in [*colonnes, *retypees]}
        self._ajouter(self.racine, list(par_nom.values()), remarques)

    def ajouter_classeur(self, classeur: Classeur, progression: Progression) -> Sequence[str]:
        generales: list[Remarque] = []
        choisies = classeur.choisir(self.options, generales)
        self._noter(self.fichier, generales)
        for faites, feuille in enumerate(choisies):
            self.feuille, nom = feuille, identifiant(feuille)
            # The name does not depend on the other sheets' content, which next month's may change.
            anonyme = _FEUILLE_ANONYME.fullmatch(nom)
            seule = len(choisies if self.options.table else classeur.feuilles) == 1
            if seule or (anonyme and feuille == classeur.feuilles[0]):
                nom = self.racine
            elif self.options.table or anonyme:
                nom = f"{self.racine}_{nom}"
            with _a_propos_de(feuille):
                remarques: list[Remarque] = []
                if not self.ajouter_grille(classeur.lire(feuille, remarques), nom, remarques):
                    self._noter(feuille, [*remarques, Remarque(_("Feuille vide, ignorée."))])
            progression((faites + 1) / len(choisies))
        return classeur.feuilles

    def ajouter_grille(self, grille: Grille, racine: str, remarques: list[Remarque]) -> bool:
        separateur = grille.separateur
        extraits = list(_extraire(grille, self.options, remarques))
        rendre_la_memoire()
        del grille  # Its columns can then be freed one by one, as they are typed.
        for brutes, titre, remarques in extraits:
            nom = nom_libre(racine, [table.nom for table in self.tables])
            imposes = self._imposes(nom, [colonne.nom for colonne in brutes])
            conventions, numeros = Conventions(self.options, separateur), brutes[0].numeros
            colonnes = typer_colonnes(brutes, imposes, conventions, remarques)
            self.conventions |= conventions.prouvees()
            if not self.options.sans_depliage:
                titres = (titre, self.feuille, self.fichier)
                colonnes = annoter_les_periodes(colonnes, titres, remarques)
            self._ajouter(nom, colonnes, remarques, numeros)
        return bool(extraits)

    def _imposes(self, table: str, colonnes: Sequence[str]) -> Mapping[str, TypeImporte]:
        return {
            colonne: type_
            for colonne in colonnes
            for designation, type_ in self.options.types.items()
            if designe(designation, table, colonne)
        }

    def _ajouter(
        self,
        nom: str,
        colonnes: list[ColonneLue],
        remarques: list[Remarque],
        numeros: Rangs | None = None,
    ) -> None:
        examinees = tuple(en_parallele(sensibles.examiner, colonnes))
        de_feuille = not nom.startswith(self.racine)
        self.tables.append(
            TableLue(nom, self.fichier, examinees, de_feuille, self.feuille, numeros)
        )
        self._noter(nom, remarques)

    def _noter(self, lieu: str, remarques: list[Remarque]) -> None:
        self.remarques += [replace(remarque, lieu=lieu) for remarque in remarques]


def _extraire(
    grille: Grille, options: Options, remarques: list[Remarque]
) -> Iterator[tuple[list[ColonneBrute], str, list[Remarque]]]:
    """Each table's columns, title and remarks. The first table takes the grid's `remarques`."""
    for numero, zone in enumerate(trouver_zones(grille, options)):
        tableau = zone.tableau
        remarques = [*([] if numero else remarques), *zone.remarques]
        if numero and not zone.remarques:
            message = _("Un autre tableau commence à la ligne {ligne} : il a sa propre table.")
            debut = tableau.entete[0].rang if tableau.entete else tableau.donnees[0]
            ligne = grille.numeros([debut])[0]
            remarques.append(Remarque(message.format(ligne=ligne), "--ligne-entete"))
        titre = " ".join(texte for ligne in tableau.preambule for texte in ligne.cellules.values())
        yield extraire_colonnes(zone.grille, tableau, options, remarques), titre, remarques


def designe(designation: str, table: str, colonne: str) -> bool:
    return designation.casefold() in (colonne.casefold(), f"{table}.{colonne}".casefold())


def nom_libre(racine: str, pris: Sequence[str]) -> str:
    candidats = (racine, *(f"{racine}_{numero}" for numero in range(2, len(pris) + 2)))
    return next(nom for nom in candidats if nom not in pris)
