"""Changes a TOML file as its owner would: comments and layout stay, and no mistake is saved."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock, Timeout
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from data.configuration import MOTIF_NOM, Configuration, configuration, fichier_configuration
from data.erreurs import ErreurConfiguration, ErreurVigie
from data.fichiers import lire_texte, remplacer_texte
from data.langue import _
from data.validation import valider

_ATTENTE_S = 60
_LARGEUR = 80


def conflit() -> ErreurVigie:
    return ErreurVigie(
        "conflit",
        _("Quelqu'un d'autre a modifié ces réglages entre-temps ; rien n'a été enregistré."),
        _("Rechargez la page, puis refaites votre modification."),
    )


def verifier_nom(nom: str, pris: Sequence[str]) -> None:
    """For a new source or role. Some disks do not tell `Ventes` from `ventes`."""
    if not re.fullmatch(MOTIF_NOM, nom):
        raise ErreurVigie(
            "nom_invalide",
            _("« {nom} » ne peut pas servir de nom.").format(nom=nom),
            _("Employez au plus 64 lettres, chiffres, tirets ou tirets bas, sans espace."),
        )
    if nom.casefold() in map(str.casefold, pris):
        raise ErreurVigie(
            "nom_pris",
            _("Le nom « {nom} » est déjà pris.").format(nom=nom),
            _("Choisissez-en un autre."),
        )


@contextmanager
def ecriture_exclusive(verrou: Path) -> Iterator[None]:
    """One writer at a time, across processes; disk failures become errors that we can explain."""
    try:
        with FileLock(verrou, timeout=_ATTENTE_S):
            yield
    except Timeout as cause:
        raise ErreurVigie(
            "occupe", _("Une autre modification est en cours."), _("Réessayez dans un instant.")
        ) from cause
    except OSError as cause:
        raise ErreurVigie(
            "ecriture",
            _("Impossible d'écrire dans {dossier} : {cause}.").format(
                dossier=verrou.parent, cause=cause.strerror or cause
            ),
            _("Vérifiez ses droits d'accès et la place disponible."),
        ) from cause


class FichierEnEdition:
    """A draft of a file. Nothing changes on disk before `enregistrer`."""

    def __init__(self, fichier: Path, *, neuf: bool = False) -> None:
        self.fichier = fichier
        self._initial = self._sur_disque = None if neuf else lire_texte(fichier)
        self._document = tomlkit.parse(self._initial or "")

    def definir(self, chemin: Sequence[str], valeur: object) -> None:
        """Sets a key, and removes it when `valeur` is None. What does not change is not touched."""
        try:
            if valeur is None:
                (self._chercher(chemin[:-1]) or {}).pop(chemin[-1], None)
            elif isinstance(valeur, Mapping):
                for cle in dict.fromkeys([*self._table(chemin), *valeur]):
                    self.definir([*chemin, cle], valeur.get(cle))
            else:
                _ecrire(self._table(chemin[:-1]), chemin[-1], valeur)
        except TOMLKitError as cause:
            raise self._disposition_refusee() from cause

    def lire(self, chemin: Sequence[str]) -> Any:
        """Plain values; None for a key that is absent."""
        valeur: Any = self._document.unwrap()
        for nom in chemin:
            valeur = valeur.get(nom) if isinstance(valeur, dict) else None
        return valeur

    def retirer_en_gardant_la_table(self, chemin: Sequence[str]) -> None:
        """For a role's `sources`: empty, it opens none of them; absent, it would open them all."""
        self.definir(chemin, None)
        # A table with no header of its own disappears from the text with its last child.
        self._document = tomlkit.parse(self._document.as_string())
        self._table(chemin[:-1])

    def _chercher(self, chemin: Sequence[str]) -> Any:
        table: Any = self._document
        for nom in chemin:
            table = None if table is None else table.get(nom)
        return table

    def _table(self, chemin: Sequence[str]) -> Any:
        if self._chercher(chemin) is None:
            parents = (self._chercher(chemin[:rang]) for rang in range(len(chemin)))
            if any(isinstance(parent, InlineTable) for parent in parents):
                self._table(chemin[:-1])[chemin[-1]] = tomlkit.inline_table()
            else:
                # At the end: beside its siblings, it would part the next table from its comment.
                titre = f"[{tomlkit.key(list(chemin)).as_string()}]"
                self._document = tomlkit.parse(
                    f"{self._document.as_string().rstrip()}\n\n{titre}\n"
                )
        return self._chercher(chemin)

    def _disposition_refusee(self) -> ErreurConfiguration:
        return ErreurConfiguration(
            _("La disposition de {fichier} ne permet pas cette modification.").format(
                fichier=self.fichier
            ),
            _("Écrivez chaque source et chaque rôle sous son propre titre entre crochets."),
        )

    @property
    def texte(self) -> str:
        return self._document.as_string()

    @property
    def contenu(self) -> dict[str, Any]:
        """What the draft says, read back as the next start would read it."""
        try:
            contenu = tomllib.loads(self.texte)
        except tomllib.TOMLDecodeError as cause:
            raise self._disposition_refusee() from cause
        if contenu != self._document.unwrap():
            raise self._disposition_refusee()
        return contenu

    def enregistrer(self) -> None:
        self._remplacer(self.texte)

    def annuler(self) -> None:
        if self._sur_disque != self._initial:
            self._remplacer(self._initial)

    def _remplacer(self, texte: str | None) -> None:
        # A text editor does not take our lock.
        existe = self.fichier.exists()
        if (lire_texte(self.fichier) if existe else None) != self._sur_disque:
            raise conflit()
        if texte is None:
            self.fichier.unlink()
        else:
            windows = existe and b"\r\n" in self.fichier.read_bytes()
            remplacer_texte(self.fichier, texte.replace("\n", "\r\n") if windows else texte)
        self._sur_disque = texte


class Edition(FichierEnEdition):
    """A draft of `vigie.toml`."""

    def __init__(self, fichier: Path) -> None:
        super().__init__(fichier)
        self.avant = configuration()

    @property
    def apres(self) -> Configuration:
        return valider(Configuration, self.contenu, self.fichier)

    def enregistrer(self) -> None:
        if self.apres != configuration():
            super().enregistrer()


def _ecrire(table: Any, cle: str, valeur: object) -> None:
    if isinstance(valeur, list):
        if cle not in table:
            table[cle] = tomlkit.aot() if valeur and type(valeur[0]) is dict else tomlkit.array()
        _ajuster(table[cle], valeur)
    elif table.get(cle) != valeur:
        table[cle] = valeur


def _ajuster(liste: Any, valeurs: list[Any]) -> None:
    """Item by item, so that the comments of the items that stay are kept."""
    for rang in reversed(range(len(liste))):
        if liste[rang] not in valeurs:
            del liste[rang]
    if ajouts := [valeur for valeur in valeurs if valeur not in liste]:
        liste.extend(ajouts)
        if len(texte := liste.as_string()) > _LARGEUR and "\n" not in texte:
            liste.multiline(True)


@contextmanager
def editer() -> Iterator[Edition]:
    fichier = fichier_configuration()
    with ecriture_exclusive(fichier.with_suffix(".lock")):
        yield Edition(fichier)
