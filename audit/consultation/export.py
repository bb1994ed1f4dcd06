"""Writes the log, or a filtered part of it. A file is logged, with its hash, before it leaves."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO, Any, Literal

from audit import porte
from audit.consultation import recherche
from audit.consultation.recherche import FiltreDuJournal
from audit.consultation.reference import empreinte
from audit.contexte import Contexte
from audit.journal import journal, reglages
from audit.journal.entree import a_plat
from audit.journal.evenements import ExportRealise
from data import tableur
from garde_fous.acces.utilisateur import Utilisateur

Format = Literal["csv", "xlsx", "jsonl"]
TYPES_MIME: dict[Format, str] = {
    "csv": tableur.TYPE_CSV,
    "xlsx": tableur.TYPE_XLSX,
    "jsonl": "application/x-ndjson",
}
# An event's other fields go in `details`, as JSON.
COLONNES = (
    *("id", "instant_utc", "type", "utilisateur", "role", "demo", "source", "question", "statut"),
    *("code", "message", "texte", "sql_propose", "sql_execute", "tables", "colonnes_masquees"),
    *("lignes", "duree_ms", "cout", "modele", "politique", "conversation", "trace"),
    *("point_de_controle", "details"),
)
# Unicode's own line breaks, which some readers split on.
_SAUTS = {point: f"\\u{point:04x}" for point in (0x85, 0x2028, 0x2029)}
_en_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def _en_lignes(evenements: Iterable[dict[str, Any]]) -> Iterator[list[Any]]:
    for champs in evenements:
        champs["instant_utc"] = champs.pop("instant").removesuffix("+00:00")[:19]
        for liste in ("tables", "colonnes_masquees"):
            champs[liste] = ", ".join(map(str, champs.get(liste) or ()))
        ligne = [champs.pop(colonne, None) for colonne in COLONNES[:-1]]
        details = {
            nom: valeur for nom, valeur in champs.items() if valeur not in ("", [], {}, None)
        }
        yield [*ligne, _en_json(details) if details else None]


def criteres(filtre: FiltreDuJournal) -> dict[str, Any]:
    return {nom: valeur for nom, valeur in asdict(filtre).items() if valeur}


def en_ligne_json(valeur: object) -> bytes:
    texte = _en_json(valeur)
    if any(chr(point) in texte for point in _SAUTS):
        texte = texte.translate(_SAUTS)
    return f"{texte}\n".encode(errors="replace")


def exporter(
    auditeur: Utilisateur, filtre: FiltreDuJournal, format_: Format, flux: IO[bytes]
) -> int:
    """Oldest event first. Returns how many it wrote."""
    porte.exiger(contexte := Contexte(auditeur), "auditer")
    reglages.constater()
    nombre, dernier = recherche.compter(filtre)
    evenements = map(a_plat, recherche.parcourir_lignes(filtre, dernier))
    annonce = ExportRealise(
        objet="journal", format=format_, lignes=nombre, details=criteres(filtre)
    )
    with a_livrer(contexte, annonce, flux) as fichier:
        if format_ == "jsonl":
            fichier.writelines(map(en_ligne_json, evenements))
        else:
            ecrire = tableur.ecrire_csv if format_ == "csv" else tableur.ecrire_xlsx
            ecrire(fichier, COLONNES, _en_lignes(evenements))
    return nombre


def livrer(contexte: Contexte, annonce: ExportRealise, octets: bytes) -> bytes:
    """Logs a file with its hash, by which it can be recognised later."""
    _inscrire(contexte, annonce, BytesIO(octets))
    return octets


@contextmanager
def a_livrer(contexte: Contexte, annonce: ExportRealise, flux: IO[bytes]) -> Iterator[IO[bytes]]:
    """As `livrer`, for a file of any size: it waits on disk until the log has its hash."""
    with TemporaryFile() as fichier:
        yield fichier
        fichier.seek(0)
        _inscrire(contexte, annonce, fichier)
        fichier.seek(0)
        shutil.copyfileobj(fichier, flux)


def _inscrire(contexte: Contexte, annonce: ExportRealise, fichier: IO[bytes]) -> None:
    journal.inscrire(contexte, annonce.model_copy(update={"empreinte_fichier": empreinte(fichier)}))
